//! Packs what somebody else needs to repeat an experiment, as a tar file.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::files::{self, cannot};
use crate::plan::paths_in;
use crate::provenance::short_hash;
use crate::record::Record;
use crate::run::{output, output_bytes};
use crate::spec::{Recipe, Spec};
use crate::{Build, Plan, Result, error, journal};

/// That of `manifest.json`.
const VERSION: u32 = 1;

/// The Debian packages that bear on results, beside those that the tools name.
const PINNED: [&str; 2] = ["llvm-22-dev", "coinor-libcbc-dev"];

/// Each file by its path, with whether it is a program.
type Contents = BTreeMap<PathBuf, (Vec<u8>, bool)>;

/// `build` is this program, and `source` a repository of Egret. All files are in one folder, `name`.
pub fn bundle(plan: &Plan, build: &Build, source: &Path, name: &str) -> Result<Vec<u8>> {
    let records: Vec<Record> = plan.records()?.into_iter().flatten().collect();
    let build = records.first().map_or(build, |record| &record.provenance.build);
    if records.len() < plan.cells.len() {
        egret_ir::tell_line!(
            "warning: {} of {} cells have no result to pack",
            plan.cells.len() - records.len(),
            plan.cells.len()
        );
    }
    if records.iter().any(|record| record.provenance.build != *build) {
        egret_ir::tell_line!(
            "warning: the results are of several builds; that of {} is pinned",
            build.commit
        );
    }
    let (mut contents, file) = experiment(plan)?;
    let mut add = |path: &str, bytes: Vec<u8>| contents.insert(path.into(), (bytes, path == "repeat"));
    if !records.is_empty() {
        add("original.jsonl", records.iter().map(journal::line).collect::<String>().into());
    }
    match sources(source, &build.commit) {
        Ok(files) => files.into_iter().for_each(|(path, bytes)| drop(add(path, bytes))),
        Err(cause) => egret_ir::tell_line!(
            "warning: Egret's source is not in the bundle; `--source` names its repository: {cause}"
        ),
    }
    let named = plan.spec.tools.iter().flat_map(|tool| &tool.packages).map(String::as_str);
    let packages: BTreeMap<&str, Option<String>> =
        named.chain(PINNED).map(|it| (it, installed(it))).collect();
    add("Containerfile", recipe(build, &packages).into());
    add("README.md", include_str!("README.md").into());
    let quoted = format!("'{}'", file.to_string_lossy().replace('\'', "'\\''"));
    add("repeat", include_str!("repeat").replace("@FILE@", &quoted).into());
    let tools: BTreeMap<_, _> =
        records.iter().filter_map(|it| Some((&it.tool, it.provenance.tool_version.as_ref()?))).collect();
    let hashes: BTreeMap<_, _> =
        contents.iter().map(|(path, (bytes, _))| (path, short_hash(bytes))).collect();
    let manifest = json!({
        "version": VERSION, "experiment": file, "build": build, "packages": packages, "tools": tools, "files": hashes,
    });
    contents.insert("manifest.json".into(), (format!("{manifest:#}\n").into(), false));
    pack(&contents, name).map_err(|cause| error(format!("cannot pack the bundle: {cause}")))
}

/// The experiment's files as they lie to each other, and the path of its own among them.
fn experiment(plan: &Plan) -> Result<(Contents, PathBuf)> {
    let spec = &plan.spec;
    if let Some(input) = spec.inputs.iter().find(|input| input.starts_with('/')) {
        return Err(error(format!(
            "the input {input} would not be found elsewhere; give it by a relative path"
        )));
    }
    let of_versions = version_files(spec);
    let read = plan.variants.iter().flat_map(|variant| variant.files.keys()).chain(&of_versions);
    let all: BTreeSet<&String> = read.chain(&spec.inputs).chain([&spec.file_name]).collect();
    let (absolute, relative): (Vec<&String>, Vec<&String>) =
        all.into_iter().partition(|it| it.starts_with('/'));
    absolute
        .iter()
        .for_each(|path| egret_ir::tell_line!("warning: {path} is not packed, since its path is absolute"));
    let places: Vec<PathBuf> = relative.iter().map(|path| normal(&spec.folder.join(path))).collect();
    let climb =
        |path: &&String| Path::new(path).components().filter(|it| *it == Component::ParentDir).count();
    let levels = relative.iter().map(climb).max().unwrap_or(0);
    let root = spec.folder.ancestors().take(levels + 1).last().unwrap_or(&spec.folder);
    let inside = |place: &Path| Path::new("files").join(place.strip_prefix(root).unwrap_or(place));
    let mut contents = Contents::new();
    for (name, place) in relative.iter().zip(&places) {
        let path = spec.folder.join(name);
        let is_program = path.metadata().map_err(cannot("read", &path))?.permissions().mode() & 0o100 != 0;
        contents.insert(inside(place), (files::read(&path)?, is_program));
    }
    Ok((contents, inside(&spec.folder.join(&spec.file_name))))
}

/// Those that the `version` commands name. No cell reads them, but a run does not start without them.
fn version_files(spec: &Spec) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    for template in spec.tools.iter().filter_map(|tool| tool.version.as_ref()) {
        let command = template.expand(&|_| Vec::new());
        let recipe = Recipe { prepare: None, command, measure: None, exits: Vec::new(), is_egret: false };
        found.extend(paths_in(&recipe).into_iter().map(str::to_owned));
    }
    found.retain(|name| spec.folder.join(name).is_file());
    found
}

/// Without `..`, by the text alone: a bundle has no links.
fn normal(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        if part == Component::ParentDir {
            _ = path.pop()
        } else {
            path.push(part)
        }
        path
    })
}

fn sources(repository: &Path, commit: &str) -> std::result::Result<Vec<(&'static str, Vec<u8>)>, String> {
    let clean = commit.trim_end_matches("-dirty");
    if clean.is_empty() || !clean.bytes().all(|it| it.is_ascii_hexdigit()) {
        return Err("this build does not know its commit".to_owned());
    }
    let git = |words: &[&str]| output_bytes(Command::new("git").arg("-C").arg(repository).args(words));
    let mut files = vec![("source/egret.tar", git(&["archive", "--format=tar", clean])?)];
    if clean != commit {
        egret_ir::tell_line!(
            "warning: Egret was built with uncommitted changes; they are packed as they are now"
        );
        files.push((
            "source/changes.patch",
            git(&["diff", "--no-ext-diff", "--no-color", "--binary", clean])?,
        ));
    }
    Ok(files)
}

fn installed(package: &str) -> Option<String> {
    output(Command::new("dpkg-query").args(["-Wf", "${Version}", package])).ok().filter(|it| !it.is_empty())
}

fn recipe(build: &Build, packages: &BTreeMap<&str, Option<String>>) -> String {
    // These come from a file of results, and go into commands.
    let plain = |text: &str| text.replace(|it: char| !it.is_ascii_alphanumeric() && !".-".contains(it), "");
    let pin = |(name, version): (&&str, &Option<String>)| Some(format!("'{name}={}'", version.as_ref()?));
    include_str!("Containerfile")
        .replace("@RUST@", &plain(&build.rust))
        .replace("@COMMIT@", &plain(&build.commit))
        .replace("@PINS@", &packages.iter().filter_map(pin).collect::<Vec<_>>().join(" "))
        .replace("@PACKAGES@", &packages.keys().copied().collect::<Vec<_>>().join(" "))
}

/// Without dates or owners, so that the same contents give the same file.
fn pack(contents: &Contents, name: &str) -> std::io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, (bytes, is_program)) in contents {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(if *is_program { 0o755 } else { 0o644 });
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(1);
        archive.append_data(&mut header, Path::new(name).join(path), &bytes[..])?;
    }
    archive.into_inner()
}
