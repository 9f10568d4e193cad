//! Reads the examples, in each of the forms that they come in.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use egret_rules::Library;
use egret_rules::model::Function;

use super::PortArgs;
use super::checks::TestFile;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::files::{self, Input};
use crate::cli::program::{self, Program};
use crate::cli::subjects::{self, Subject};

/// A module, kept so that it can be read again.
pub struct Text {
    pub input: Input,
    pub is_llvm: bool,
}

pub struct Example<'a> {
    pub source: &'a Subject,
    pub target: &'a Subject,
}

pub struct Examples {
    pub before: Text,
    /// Those of `before`, and then those of the module after, if there is one.
    functions: Vec<Subject>,
    pairs: Vec<(usize, usize)>,
    negatives: Vec<usize>,
}

/// Also says whether the module is LLVM.
fn functions(input: &Input, extension: Option<&str>, library: &Library) -> Outcome<(Vec<Subject>, bool)> {
    // A context of its own, or the second module's named types would be renamed.
    let (program, _) = Program::parse(program::context(), input, extension)?;
    let mut all = subjects::read(&program, library);
    all.iter_mut().for_each(Subject::forget_identities);
    Ok((all, matches!(program, Program::Llvm(_))))
}

fn positions(functions: &[Subject]) -> HashMap<&str, usize> {
    functions.iter().enumerate().map(|(position, function)| (&function.name[..], position)).collect()
}

/// `@src` goes with `@tgt`, and `@src_x` with `@tgt_x`.
fn named_pairs(functions: &[Subject]) -> Vec<(usize, usize)> {
    let positions = positions(functions);
    let pair = |(source, function): (usize, &Subject)| {
        let (scope, name) = function.name.split_at(function.name.rfind("::").map_or(0, |at| at + 2));
        Some((source, *positions.get(&format!("{scope}tgt{}", name.strip_prefix("src")?)[..])?))
    };
    functions.iter().enumerate().filter_map(pair).collect()
}

/// What `command` prints when it reads `input`. Of the file, only the list of passes reaches it.
fn run(command: &str, input: &Input, passes: Option<String>) -> Outcome<Input> {
    let names_passes =
        command.split(' ').any(|word| ["-O", "-p", "--p"].iter().any(|it| word.starts_with(it)));
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{command} \"$@\""), "sh"]).args(passes.filter(|_| !names_passes));
    let cannot = |error| Failure::bad_input(format!("cannot run `{command}`: {error}"));
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(cannot)?;
    let pipe = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // A command that stops reading shows its fault in its status or its output.
        scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(&input.bytes)));
        child.wait_with_output().map_err(cannot)
    })?;
    match output.status.success() {
        true => Ok(Input { name: format!("<output of {command}>"), bytes: output.stdout }),
        false => Err(Failure::bad_input(format!("`{command}` failed ({})", output.status))),
    }
}

/// The module that the CHECK lines describe, without the functions whose lines are no whole body.
fn from_checks(test: &TestFile, name: &str, library: &Library) -> Outcome<Vec<Subject>> {
    let read = |wanted: &dyn Fn(&str) -> bool| {
        let input =
            Input { name: format!("<CHECK lines of {name}>"), bytes: test.expected(wanted).into_bytes() };
        let mut all = functions(&input, Some("ll"), library).ok()?.0;
        all.retain(|function| wanted(&function.name) && test.checked().any(|it| it == function.name));
        Some(all)
    };
    let alone = |function: &str| {
        read(&|other| other == function).unwrap_or_else(|| {
            egret_ir::tell_line!(
                "note: the CHECK lines of @{function} are no whole function; give --opt to port it"
            );
            Vec::new()
        })
    };
    let all = read(&|_| true).unwrap_or_else(|| test.checked().flat_map(alone).collect());
    if all.is_empty() {
        let advice = "name a pair of functions so, or give the functions after the rewrite as a second file, \
                      as whole CHECK lines, or by --opt";
        return Err(Failure::bad_input(format!("{name} defines no @src and @tgt; {advice}")));
    }
    Ok(all)
}

impl Examples {
    pub fn read(path: &Path, args: &PortArgs, library: &Library) -> Outcome<Self> {
        let input = files::read(path)?;
        let (functions, is_llvm) = functions(&input, program::extension(path), library)?;
        let pairs =
            if args.after.is_none() && args.opt.is_none() { named_pairs(&functions) } else { Vec::new() };
        let mut examples = Self { before: Text { input, is_llvm }, functions, pairs, negatives: Vec::new() };
        if examples.pairs.is_empty() {
            examples.pair_by_name(args.after.as_deref(), args.opt.as_deref(), library)?;
        }
        Ok(examples)
    }

    fn pair_by_name(&mut self, after: Option<&Path>, opt: Option<&str>, library: &Library) -> Outcome<()> {
        let (before, text) = (&self.before.input, String::from_utf8_lossy(&self.before.input.bytes));
        let test = TestFile::new(if self.before.is_llvm { &text } else { "" });
        let (targets, is_llvm) = match (after, opt) {
            (Some(path), _) => functions(&files::read(path)?, program::extension(path), library)?,
            (_, Some(command)) => functions(&run(command, before, test.passes())?, None, library)?,
            _ => (from_checks(&test, &before.name, library)?, true),
        };
        if is_llvm != self.before.is_llvm {
            return Err(Failure::bad_input(
                "the functions before and after must both be LLVM or both be MLIR",
            ));
        }
        let (positions, mut is_shared) = (positions(&targets), false);
        for (position, source) in self.functions.iter().enumerate() {
            let Some(&other) = positions.get(&source.name[..]) else { continue };
            let is_changed = match (source.model(), targets[other].model()) {
                (Ok(before), Ok(after)) => {
                    source.size() != targets[other].size()
                        || egret_verify::port::differ(library, [before, after])
                }
                _ => true,
            };
            is_shared = true;
            if is_changed && !test.calls_negative(&source.name) {
                self.pairs.push((position, self.functions.len() + other));
            } else if after.is_none() || test.is_test() {
                self.negatives.push(position);
            }
        }
        self.functions.extend(targets);
        match (self.pairs.is_empty(), is_shared) {
            (false, _) => Ok(()),
            (_, true) => Err(Failure::bad_input("no function is changed, so there is nothing to port")),
            _ => Err(Failure::bad_input("the two modules define no function of the same name")),
        }
    }

    pub fn pairs(&self) -> Vec<Example<'_>> {
        let example = |&(source, target): &(usize, usize)| Example {
            source: &self.functions[source],
            target: &self.functions[target],
        };
        self.pairs.iter().map(example).collect()
    }

    pub fn negatives(&self) -> Vec<&Function> {
        self.negatives.iter().filter_map(|&position| self.functions[position].model().ok()).collect()
    }
}
