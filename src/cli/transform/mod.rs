//! `egret opt`

mod args;
mod checked;
mod expected;
mod flags;
mod job;
mod lit;
mod watching;

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

pub use args::OptArgs;
use checked::Checked;
use egret_codegen::Format;
use egret_passes::Pipeline;
pub use flags::pass_flags;
use job::Job;

use super::args::OptForm;
use super::failure::{Failure, Outcome};
use super::files;
use super::optimise::{self, Optimiser};
use super::program::{Program, context, extension, form_by_extension, is_clif, language};

pub fn opt(args: &OptArgs) -> Outcome<ExitCode> {
    let (context, output) = (context(), args.output.as_deref());
    if args.list_passes {
        files::write(None, super::dialects::passes().reference().as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let pipeline = &Pipeline::parse(&args.passes.join(","), super::dialects::passes())?;
    args.watching.check(pipeline)?;
    let input = files::read(&args.input)?;
    let asked = args.form().or(output.and_then(extension).and_then(form_by_extension));
    if is_clif(&input, extension(&args.input)) {
        return super::clif::opt(args, &input, asked, &pipeline.names());
    }
    if asked == Some(OptForm::Clif) {
        return Err(Failure::bad_input("only CLIF is written as CLIF"));
    }
    if asked == Some(OptForm::Ast) {
        let no_tree = || Failure::bad_input("`--emit ast` needs a .toy, .mysv or .lattice file");
        let language = language(&input, extension(&args.input)).ok_or_else(no_tree)?;
        let source = egret_ir::Source::from_bytes(&input.name, &input.bytes)?;
        files::write(output, language.ast(&source)?.as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let parsed = match args.lit.is_on() {
        true => None,
        false => Some(Program::parse(context, &input, extension(&args.input))?),
    };
    let needs_rules = pipeline.needs_rules() || args.validate;
    let setup = needs_rules.then(|| optimise::load(&args.saturation)).transpose()?;
    // The rules are never freed: the process is about to end, and that takes long.
    let optimiser = setup
        .map(|it| &*Box::leak(Box::new(it)))
        .map(|setup| Optimiser::new(setup, &args.saturation))
        .transpose()?;
    let job = Job { args, pipeline, optimiser: optimiser.as_ref() };
    let Some((mut program, input_form)) = parsed else { return lit::run(job, &input, asked) };
    // The text of a large module is a fair part of the memory that it takes.
    let input = args.validate.then_some(input);

    let form = asked.unwrap_or(input_form);
    refuse_terminal(output, form == OptForm::Bitcode)?;
    job.adapt(&mut program)?;
    let status = match job.optimiser.zip(input.as_ref()) {
        Some((optimiser, input)) => Checked { job, optimiser, input }.run(&mut program)?,
        None => job.run(&mut program).map(|_| 0)?,
    };
    if form.is_mlir() {
        program.make_mlir()?;
    }
    let bytes = match (program, form) {
        // It is never freed: the process is about to end, and that takes long.
        (Program::Mlir(module), _) if form.is_mlir() => {
            Box::leak(module).print(args.printing(form)).into_bytes()
        }
        (program, OptForm::Bitcode) => {
            egret_codegen::emit(program.into_llvm(context)?, Format::Bitcode, None)?
        }
        (program, _) => egret_codegen::emit(program.into_llvm(context)?, Format::Llvm, None)?,
    };
    files::write(output, &bytes)?;
    Ok(status.into())
}

pub fn refuse_terminal(output: Option<&Path>, is_binary: bool) -> Outcome<()> {
    if is_binary && files::destination(output).is_none() && std::io::stdout().is_terminal() {
        return Err(Failure::bad_input("this output is binary; give `-o FILE`, or `--emit llvm` for text"));
    }
    Ok(())
}
