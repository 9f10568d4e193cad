//! `egret validate`

use std::collections::HashMap;
use std::path::Path;
use std::process::ExitCode;

use egret_rules::Library;
use egret_verify::{Refinement, Verdict};

use super::args::ValidateArgs;
use super::failure::{Failure, Outcome};
use super::program::{self, Program};
use super::subjects::{self, Subject};
use super::verdicts::{self, Tally};
use super::{files, rule_set};

pub fn validate(args: &ValidateArgs) -> Outcome<ExitCode> {
    let mut library = egret_dialects::definitions();
    rule_set::load_files(&mut library, &args.dialect)?;
    let (sources, kind) = read(&args.source, &mut library)?;
    let targets = args.target.as_deref().map(|path| read(path, &mut library)).transpose()?;
    if targets.as_ref().is_some_and(|targets| targets.1 != kind) {
        return Err(Failure::bad_input("the two files must both be LLVM, both MLIR or both CLIF"));
    }
    let pairs = match &targets {
        Some((targets, _)) => by_name(&sources, targets),
        None => within(&sources, &args.source),
    }?;
    let mut options = args.proofs.options();
    options.unroll = args.loops.unroll;
    let judge = |&(source, target): &Pair| match target {
        Some(target) => source.judge(target, &library, options, &args.proofs),
        None => Ok(Verdict::Unknown("the second file does not define it".to_owned())),
    };
    let found = verdicts::in_parallel(&pairs, judge)?;
    let line = |((source, _), (verdict, seconds)): (&Pair, &(Verdict<Refinement>, f64))| match args.json {
        true => as_json(&source.name, verdict, *seconds) + "\n",
        false => subjects::describe(&source.name, verdict) + "\n",
    };
    files::write(None, pairs.iter().zip(&found).map(line).collect::<String>().as_bytes())?;
    let tally = Tally::of(found.iter().map(|(verdict, _)| verdict));
    egret_ir::tell_line!("{}", tally.summary(""));
    Ok(tally.status().into())
}

type Pair<'a> = (&'a Subject, Option<&'a Subject>);

/// Also names the file's IR.
fn read(path: &Path, library: &mut Library) -> Outcome<(Vec<Subject>, &'static str)> {
    let (input, extension) = (files::read(path)?, program::extension(path));
    if program::is_clif(&input, extension) {
        egret_clif::define(library);
        return Ok((subjects::of_clif(&super::clif::parse(&input)?, library), "CLIF"));
    }
    // A context of its own, or the second file's named types would be renamed.
    let (program, _) = Program::parse(program::context(), &input, extension)?;
    let (mut all, is_llvm) = (subjects::read(&program, library), matches!(program, Program::Llvm(_)));
    all.iter_mut().for_each(Subject::forget_identities);
    std::mem::forget(program);
    Ok((all, if is_llvm { "LLVM" } else { "MLIR" }))
}

fn by_name<'a>(sources: &'a [Subject], targets: &'a [Subject]) -> Outcome<Vec<Pair<'a>>> {
    let targets: HashMap<&str, &Subject> = targets.iter().map(|target| (&target.name[..], target)).collect();
    let pairs: Vec<Pair> =
        sources.iter().map(|source| (source, targets.get(&source.name[..]).copied())).collect();
    if pairs.iter().all(|pair| pair.1.is_none()) {
        return Err(Failure::bad_input("the two files define no function of the same name"));
    }
    let added = targets.len() - pairs.iter().filter(|pair| pair.1.is_some()).count();
    if added > 0 {
        egret_ir::tell_line!("note: {added} function(s) are only in the second file, and are not looked at");
    }
    Ok(pairs)
}

/// `@src` goes with `@tgt`, and `@src_x` with `@tgt_x`.
fn within<'a>(all: &'a [Subject], path: &Path) -> Outcome<Vec<Pair<'a>>> {
    let named: HashMap<&str, &Subject> = all.iter().map(|subject| (&subject.name[..], subject)).collect();
    let mut pairs = Vec::new();
    for subject in all {
        let (scope, name) = subject.name.split_at(subject.name.rfind("::").map_or(0, |at| at + 2));
        for (own, other) in [("src", "tgt"), ("tgt", "src")] {
            let Some(suffix) = name.strip_prefix(own) else { continue };
            let wanted = format!("{scope}{other}{suffix}");
            match named.get(&wanted[..]) {
                Some(&target) => pairs.extend((own == "src").then_some((subject, Some(target)))),
                None if suffix.starts_with(char::is_alphabetic) => {}
                None => {
                    return Err(Failure::bad_input(format!(
                        "{} defines @{} but no @{wanted}",
                        path.display(),
                        subject.name
                    )));
                }
            }
        }
    }
    if pairs.is_empty() {
        let advice = "name a pair of functions so, or give two files to pair their functions by name";
        return Err(Failure::bad_input(format!("{} defines no @src and @tgt; {advice}", path.display())));
    }
    Ok(pairs)
}

fn as_json(name: &str, verdict: &Verdict<Refinement>, seconds: f64) -> String {
    let mut object = verdicts::as_json(name, verdict, Some(seconds));
    if let Verdict::Proved(Refinement { loops, is_vacuous, .. }) = verdict {
        object["vacuous"] = (*is_vacuous).into();
        object["loops"] = format!("{loops:?}").to_lowercase().into();
    }
    object.to_string()
}
