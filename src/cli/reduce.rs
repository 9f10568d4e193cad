//! `egret reduce`

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use clap::Args;
use egret_codegen::{Context, Format};
use egret_ir::{Attribute, Builder, Module, OpParts, Type, ValueId};
use indicatif::ProgressBar;

use super::args::{OptForm, seconds};
use super::failure::{Failure, Outcome};
use super::files;
use super::program::{Program, context, extension};

#[derive(Args)]
pub struct ReduceArgs {
    /// The file to shrink, or - for standard input
    input: PathBuf,
    /// A shell command that succeeds on the files that are of interest. The file is `$1` or `{}`, or else is
    /// added as its last word
    #[arg(long, value_name = "COMMAND")]
    test: String,
    /// Where to write; it always holds the smallest file so far [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How long one run of the command may take; a longer one has failed
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Files of dialects
    #[arg(long, value_name = "FILE")]
    pub dialect: Vec<PathBuf>,
}

/// Runs the command on candidates, and keeps the last that passed.
struct Judge<'a> {
    args: &'a ReduceArgs,
    script: String,
    path: PathBuf,
    best: Vec<u8>,
    /// The hashes of the candidates that were run.
    tried: (RandomState, HashSet<u64>),
    progress: ProgressBar,
}

impl Judge<'_> {
    /// `None` if it ran out of time.
    fn run(&self, candidate: &[u8]) -> Outcome<Option<bool>> {
        let failed = |error| Failure::bad_input(format!("cannot run the test: {error}"));
        std::fs::write(&self.path, candidate).map_err(failed)?;
        let mut shell = Command::new("sh");
        shell.args(["-c", &self.script, "sh"]).arg(&self.path).process_group(0);
        let mut child =
            shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map_err(failed)?;
        let (group, (sender, receiver)) = (child.id() as libc::pid_t, mpsc::channel());
        std::thread::spawn(move || sender.send(child.wait()));
        let Ok(status) = receiver.recv_timeout(self.args.timeout) else {
            // SAFETY: a plain system call, on the group of the child, which has not ended.
            unsafe { libc::killpg(group, libc::SIGKILL) };
            return Ok(None);
        };
        Ok(Some(status.map_err(failed)?.success()))
    }

    fn accepts(&mut self, candidate: Vec<u8>) -> Outcome<bool> {
        if !self.tried.1.insert(self.tried.0.hash_one(&candidate)) {
            return Ok(candidate == self.best);
        }
        let passes = self.run(&candidate)? == Some(true);
        if passes {
            self.best = candidate;
            files::destination(self.args.output.as_deref())
                .map_or(Ok(()), |it| files::write(Some(it), &self.best))?;
        }
        self.progress.set_message(format!("{} bytes after {} tests", self.best.len(), self.tried.1.len()));
        Ok(passes)
    }

    /// `false` if the test does not hold of the module as `write` gives it.
    fn by_ops(&mut self, mut module: Module, write: impl Fn(&Module) -> Option<Vec<u8>>) -> Outcome<bool> {
        let mut holds = |module: &Module| write(module).map_or(Ok(false), |bytes| self.accepts(bytes));
        Ok(holds(&module)? && egret_passes::reduce(&mut module, &zero, holds).map(|()| true)?)
    }

    fn by_lines(&mut self) -> Outcome<()> {
        let count = |text: &[u8]| text.split_inclusive(|&byte| byte == b'\n').count();
        while egret_passes::bisect(count(&self.best), |run| {
            let lines = self.best.split_inclusive(|&byte| byte == b'\n').enumerate();
            let rest =
                lines.filter(|(at, _)| !run.contains(at)).flat_map(|(_, line)| line).copied().collect();
            self.accepts(rest).map(|passes| passes.then(|| count(&self.best)))
        })? {}
        Ok(())
    }
}

/// A zero keeps a program runnable, as poison would not.
fn zero(builder: &mut Builder, ty: &Type) -> Option<ValueId> {
    let module = builder.module();
    let owner = module.op(module.owner(module.region_of(builder.block()))?);
    if std::iter::once(owner).chain(owner.ancestors()).any(|op| op.name().starts_with("llvm.")) {
        return Some(builder.value("llvm.mlir.zero", OpParts::new([], [ty.clone()])));
    }
    let value = Attribute::from_bits(ty, 0)?;
    Some(builder.value("arith.constant", OpParts::new([], [ty.clone()]).with("value", value)))
}

pub fn reduce(args: &ReduceArgs) -> Outcome<ExitCode> {
    let input = files::read(&args.input)?;
    super::dialects::registry()?;
    let folder =
        tempfile::tempdir().map_err(|error| Failure::bad_input(format!("cannot make a folder: {error}")))?;
    let name = args.input.file_name().filter(|name| *name != "-").unwrap_or("input".as_ref());
    let script = match args.test.replace("{}", "\"$1\"") {
        script if ["$1", "${1", "$@"].iter().any(|it| script.contains(it)) => script,
        script => format!("{} \"$1\"", script.trim_end()),
    };
    let (path, best, progress) = (folder.path().join(name), input.bytes.clone(), ProgressBar::new_spinner());
    let mut judge = Judge { args, script, path, best, tried: Default::default(), progress };
    match judge.run(&input.bytes)? {
        Some(true) => {}
        Some(false) => return Err(Failure::bad_input(format!("the test fails on {} itself", input.name))),
        None => {
            return Err(Failure::bad_input(format!(
                "the test takes too long on {} itself; raise --timeout",
                input.name
            )));
        }
    }
    let is_reduced = match Program::parse(context(), &input, extension(&args.input)) {
        Ok((Program::Mlir(module), OptForm::Mlir)) => {
            let print = |generic| {
                move |module: &Module| {
                    Some(module.print(egret_ir::PrintOptions::default().with_generic(generic)).into_bytes())
                }
            };
            judge.by_ops((*module).clone(), print(false))? || judge.by_ops(*module, print(true))?
        }
        Ok((Program::Llvm(module), form)) => {
            let format = if form == OptForm::Bitcode { Format::Bitcode } else { Format::Llvm };
            let write = |module: &Module| {
                let context = Context::create();
                let exported = egret_codegen::export(&context, module).ok()?;
                egret_codegen::emit(&exported, format, None).ok()
            };
            egret_codegen::import(&module).map_or(Ok(false), |module| judge.by_ops(module, write))?
        }
        _ => false,
    };
    if !is_reduced {
        judge.by_lines()?;
    }
    judge.progress.finish_and_clear();
    files::write(args.output.as_deref(), &judge.best)?;
    let way = if is_reduced { "ops" } else { "lines" };
    let remark =
        if judge.best.len() > input.bytes.len() { "; it is longer only as Egret prints it" } else { "" };
    egret_ir::tell_line!(
        "reduced {} bytes to {} by {way}, in {} tests{remark}",
        input.bytes.len(),
        judge.best.len(),
        judge.tried.1.len() + 1
    );
    Ok(ExitCode::SUCCESS)
}
