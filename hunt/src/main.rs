//! The `hunt` command, which `scripts/hunt` builds and runs.

mod campaign;
mod finds;
mod report;

use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use egret_hunt::{Fault, Hunter, Result};

/// Hunts for miscompiles, crashes and hangs of `egret opt`. Ends with 1 if the folder holds a find.
#[derive(Parser)]
struct Args {
    /// The seeds of the generated functions, as FIRST..END [default: 0..100000, unless --programs is given]
    #[arg(long, value_name = "SEEDS", value_parser = seeds)]
    functions: Option<Range<u64>>,
    /// The seeds of Csmith's programs [default: 0..3000, unless --functions is given]
    #[arg(long, value_name = "SEEDS", value_parser = seeds)]
    programs: Option<Range<u64>>,
    /// Holds the log and the finds. Seeds that its log has are not tried again
    #[arg(long, value_name = "FOLDER", default_value = "target/hunt")]
    folder: PathBuf,
    /// The program to test
    #[arg(long, value_name = "FILE")]
    egret: PathBuf,
    /// What the log calls that program, such as its commit
    #[arg(long, value_name = "NAME", default_value = "unnamed")]
    build: String,
    /// How many batches run at once
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: std::num::NonZeroUsize,
    /// A case that takes the optimiser longer is a hang
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// A proof that takes longer is unknown
    #[arg(long, value_name = "SECONDS", default_value = "0.25", value_parser = seconds)]
    proof_timeout: Duration,
    /// How long each find is reduced; 0 only keeps it
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    reduce: Duration,
    /// Examine this .ll or .c file alone, and print what goes wrong
    #[arg(long, value_name = "FILE", conflicts_with_all = ["functions", "programs"])]
    check: Option<PathBuf>,
    /// With --check, succeed only if this goes wrong
    #[arg(long, value_name = "FAULT", requires = "check")]
    expect: Option<Fault>,
    /// Options for `egret opt`, in place of those that change from batch to batch
    #[arg(last = true)]
    options: Vec<String>,
}

fn seeds(text: &str) -> std::result::Result<Range<u64>, &'static str> {
    let range = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.filter(|range| range.start <= range.end).ok_or("expected two numbers in order, as in 0..1000")
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|it| Duration::try_from_secs_f64(it).ok())
        .ok_or("expected a number of seconds")
}

fn hunt(args: &Args) -> Result<bool> {
    let egret = args.egret.canonicalize().map_err(|error| format!("{}: {error}", args.egret.display()))?;
    let (options, timeout, proof_timeout) = (args.options.clone(), args.timeout, args.proof_timeout);
    let hunter = Hunter { egret, options, timeout, proof_timeout };
    // Otherwise a mistyped option would be taken for a crash on every case.
    if args.expect.is_none()
        && let Some(find) = hunter.functions("", &[])?.finds.first()
    {
        return Err(format!("`egret opt` fails even on an empty module: {}", find.detail).into());
    }
    match &args.check {
        Some(file) => finds::check(&hunter, file, args.expect),
        None => campaign::run(&hunter, args),
    }
}

fn main() -> ExitCode {
    match hunt(&Args::parse()) {
        Ok(is_well) => u8::from(!is_well).into(),
        Err(error) => {
            eprintln!("error: {error}");
            2.into()
        }
    }
}
