//! `egret explore`: a page on which to step through saturations, or their graphs for Graphviz.

mod dot;
mod page;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use egret_egraph::recording::Recording;
use globset::Glob;

use super::args::SaturationArgs;
use super::failure::{Failure, Outcome};
use super::files;
use super::optimise::{self, Optimiser};
use super::program::{Program, context, extension};

#[derive(Args)]
pub struct ExploreArgs {
    /// A program, as for `opt`
    input: PathBuf,
    /// Where to write, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The form [default: dot for a .dot or .gv file, else html]
    #[arg(long, value_name = "FORM")]
    emit: Option<Form>,
    /// Only the functions whose name matches
    #[arg(long, value_name = "GLOB")]
    function: Vec<String>,
    /// For DOT, the graph after so many iterations [default: the last]
    #[arg(long, value_name = "N")]
    iteration: Option<usize>,
    #[command(flatten)]
    pub saturation: SaturationArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    /// One page, which needs no network
    Html,
    /// Each function's first saturation, for Graphviz
    Dot,
}

pub fn explore(args: &ExploreArgs) -> Outcome<ExitCode> {
    let names_dot = matches!(args.output.as_deref().and_then(extension), Some("dot" | "gv"));
    let form = args.emit.unwrap_or(if names_dot { Form::Dot } else { Form::Html });
    if let (Form::Html, Some(_)) = (form, args.iteration) {
        return Err(Failure::bad_input("`--iteration` goes with `--emit dot`; the page has all iterations"));
    }
    let names: Vec<&str> = args.function.iter().map(|it| it.strip_prefix('@').unwrap_or(it)).collect();
    // A name that is no glob still stands for itself.
    let globs: Vec<_> = names.iter().filter_map(|it| Some(Glob::new(it).ok()?.compile_matcher())).collect();
    let is_wanted = |name: &str| {
        names.is_empty() || names.contains(&name) || globs.iter().any(|glob| glob.is_match(name))
    };
    let setup = optimise::load(&args.saturation)?;
    let (optimiser, (mut program, _)) =
        (Optimiser::new(&setup, &args.saturation)?, Program::read(context(), &args.input)?);
    let (stats, skipped) =
        Optimiser::run_engine(&optimiser.engine().with_recordings(&is_wanted), &mut program)?;
    optimiser.report(&stats, skipped)?;
    let recordings: Vec<&Recording> = stats.recordings.iter().filter(|it| !it.nodes.is_empty()).collect();
    if recordings.is_empty() {
        let which =
            if names.is_empty() { "no function" } else { "none of the functions that `--function` picks" };
        return Err(Failure::bad_input(format!(
            "{}: {which} has an op that enters the e-graph",
            args.input.display()
        )));
    }
    let text = match form {
        Form::Html => {
            let title = args.input.file_name().unwrap_or_default().to_string_lossy();
            page::write(&title, &recordings, &optimiser)
        }
        Form::Dot => dot::write(&recordings, args.iteration, &optimiser.rules),
    };
    files::write(args.output.as_deref(), text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
