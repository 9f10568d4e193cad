//! Finding, reading and writing files, with errors that name them.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use egret_ir::Diagnostics;
use globset::GlobBuilder;

use crate::{Result, error};

/// For `map_err`.
pub fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Diagnostics + 'a {
    move |cause| error(format!("cannot {verb} {}: {cause}", path.display()))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::File::open(path).and_then(egret_ir::read_input).map_err(cannot("read", path))
}

/// Whole or not at all.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let replace = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        file.as_file_mut().write_all(bytes.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    replace().map_err(cannot("write", path))
}

/// The files that `pattern` matches from `folder`, sorted. A file of that very name comes before any match.
pub fn matching(folder: &Path, pattern: &str) -> std::result::Result<Vec<String>, String> {
    if folder.join(pattern).is_file() {
        return Ok(vec![pattern.to_owned()]);
    }
    let mut found = vec![if pattern.starts_with('/') { "/" } else { "" }.to_owned()];
    let join = |path: &str, name: &str| {
        format!("{path}{}{name}", if path.is_empty() || path.ends_with('/') { "" } else { "/" })
    };
    let entries = |path: &str| {
        let entries = fs::read_dir(folder.join(path)).into_iter().flatten().flatten();
        entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    };
    let name = |entry: &fs::DirEntry| {
        entry.file_name().into_string().map_err(|name| format!("the name {name:?} is not UTF-8"))
    };
    let parts = pattern.split('/').filter(|part| !part.is_empty() && *part != ".");
    for part in parts.chain((pattern.rsplit('/').next() == Some("**")).then_some("*")) {
        if part == "**" {
            let mut next = 0;
            while let Some(path) = found.get(next).cloned() {
                // Links are not followed, so this ends.
                for entry in entries(&path).filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())) {
                    found.push(join(&path, &name(&entry)?));
                }
                next += 1;
            }
        } else if part.contains(['*', '?', '[', '{']) {
            let glob = GlobBuilder::new(part).build().map_err(|cause| cause.to_string())?.compile_matcher();
            for path in std::mem::take(&mut found) {
                for entry in entries(&path).filter(|entry| glob.is_match(entry.file_name())) {
                    found.push(join(&path, &name(&entry)?));
                }
            }
        } else {
            found.iter_mut().for_each(|path| *path = join(path, part));
        }
    }
    found.retain(|path| folder.join(path).is_file());
    found.sort();
    if found.is_empty() { Err(format!("no file matches `{pattern}`")) } else { Ok(found) }
}
