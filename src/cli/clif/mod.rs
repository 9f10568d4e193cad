//! What the commands do with Cranelift's IR. `opt` and `run` are here.

pub mod gaps;
pub mod retarget;
pub mod score;

use std::path::Path;
use std::process::ExitCode;

use egret_clif::{File, Instructions};
use egret_egraph::Engine;
use egret_ir::Source;
use egret_verify::Verdict;

use super::args::{OptForm, SaturationArgs};
use super::failure::{Failure, Outcome, REFUTED};
use super::files::{self, Input};
use super::optimise::{self, Optimiser};
use super::subjects;
use super::transform::OptArgs;
use super::verdicts::{self, Tally};

pub fn parse(input: &Input) -> Outcome<File> {
    Ok(File::parse(Source::from_bytes(&input.name, &input.bytes)?)?)
}

fn is_for_size(args: &SaturationArgs) -> bool {
    args.target == Path::new("size")
}

fn engine<'a>(optimiser: &Optimiser<'a>, args: &SaturationArgs) -> Engine<'a> {
    for rule in optimiser.users_rules().iter().map(|it| it.rule()) {
        if !egret_clif::is_native(optimiser.library, rule) {
            let advice = "`egret port --to clif` restates it";
            egret_ir::tell_line!("warning: the rule `{}` is not in Cranelift's ops; {advice}", rule.name());
        }
    }
    if is_for_size(args) { optimiser.engine().with_costs(&Instructions) } else { optimiser.engine() }
}

/// Also returns the positions of the functions that changed.
fn optimise(file: &File, optimiser: &Optimiser, args: &SaturationArgs) -> Outcome<(File, Vec<usize>)> {
    let (optimised, stats) = file.optimise(&engine(optimiser, args), is_for_size(args))?;
    optimiser.report(&stats, 0)?;
    Ok((optimised, stats.changed))
}

/// `passes` are the names in the pipeline.
pub fn opt(args: &OptArgs, input: &Input, form: Option<OptForm>, passes: &[&str]) -> Outcome<ExitCode> {
    if form.is_some_and(|it| it != OptForm::Clif)
        || passes.iter().any(|&it| it != "saturate")
        || args.lit.is_on()
    {
        return Err(Failure::bad_input("CLIF is written only as CLIF, and takes no pass but `saturate`"));
    }
    let (mut file, mut status) = (parse(input)?, 0);
    if !passes.is_empty() {
        let setup = optimise::load_for_clif(&args.saturation)?;
        let optimiser = Optimiser::new(&setup, &args.saturation)?;
        let (optimised, changed) = optimise(&file, &optimiser, &args.saturation)?;
        if args.validate {
            status = validate(args, &optimiser, [&file, &optimised], &changed)?;
        }
        file = optimised;
    }
    files::write(args.output.as_deref(), file.text().as_bytes())?;
    Ok(status.into())
}

/// Fails on a refutation, and otherwise returns the exit status.
fn validate(args: &OptArgs, optimiser: &Optimiser, files: [&File; 2], changed: &[usize]) -> Outcome<u8> {
    let (library, proofs) = (optimiser.library, &args.saturation.rules.proofs);
    let [before, after] = files.map(|file| subjects::of_clif(file, library));
    let mut options = proofs.options();
    options.unroll = args.loops.unroll;
    let found = verdicts::in_parallel(changed, |&it| before[it].judge(&after[it], library, options, proofs))?;
    let open = changed.iter().zip(&found).filter(|(_, found)| !matches!(found.0, Verdict::Proved(_)));
    let mut lines: Vec<String> =
        open.map(|(&it, found)| subjects::describe(&before[it].name, &found.0)).collect();
    let tally = Tally::of(found.iter().map(|it| &it.0));
    lines.push(format!("validated the {} changed function(s): {}", changed.len(), tally.summary("")));
    if tally.status() == REFUTED {
        return Err(Failure { status: REFUTED, message: lines.join("\n") + "; nothing was written" });
    }
    egret_ir::tell_line!("{}", lines.join("\n"));
    Ok(tally.status())
}

/// Calls `entry` in Cranelift's interpreter. A file without a `main` has its `run` lines tried instead.
pub fn run(
    input: &Input,
    saturation: Option<&SaturationArgs>,
    entry: &str,
    arguments: &[String],
) -> Outcome<ExitCode> {
    let mut file = parse(input)?;
    let has_call = entry != "main" || file.defines(entry) || !arguments.is_empty();
    if !has_call {
        file.check_run_lines()?;
    }
    if let Some(args) = saturation {
        let setup = optimise::load_for_clif(args)?;
        file = optimise(&file, &Optimiser::new(&setup, args)?, args)?.0;
    }
    if has_call {
        let results = file.call(entry, arguments).map_err(Failure::bad_input)?;
        files::write(None, results.iter().map(|it| format!("{it}\n")).collect::<String>().as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let lines = file.run_lines(None);
    if lines.is_empty() {
        let advice = "name a function with --entry";
        return Err(Failure::bad_input(format!(
            "{} has no `main` and no `; run:` line; {advice}",
            input.name
        )));
    }
    let shown = lines.iter().filter(|line| !line.holds || line.text.starts_with("print"));
    let text = shown.map(|line| match &line.results {
        Ok(results) => format!("{}  gives {results}\n", line.text),
        Err(reason) => format!("{}  fails: {reason}\n", line.text),
    });
    files::write(None, text.collect::<String>().as_bytes())?;
    let held = lines.iter().filter(|line| line.holds).count();
    egret_ir::tell_line!("{held} of {} lines hold", lines.len());
    Ok(if held == lines.len() { ExitCode::SUCCESS } else { REFUTED.into() })
}
