//! `egret experiment`

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::{Args, CommandFactory, Subcommand};
use egret_experiments::{Backend, Build, Plan, RunOptions};

use super::args::Cli;
use super::failure::Outcome;
use super::files;

/// Where this program was built.
const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Subcommand)]
pub enum ExperimentCommand {
    /// Run the cells that have no result yet, and write the report
    Run {
        #[command(flatten)]
        experiment: ExperimentArgs,
        /// Where the cells run
        #[arg(long, value_name = "NAME", default_value = "local")]
        backend: Backend,
        /// Run only the first cell of each configuration
        #[arg(long)]
        quick: bool,
        /// Also run the cells again that did not end ok
        #[arg(long)]
        retry_failed: bool,
    },
    /// Write a page, figures and tables of the results that there are
    Report(ExperimentArgs),
    /// Show how two runs differ
    Compare {
        /// A folder of results, or a results.jsonl
        first: PathBuf,
        /// Another
        second: PathBuf,
    },
    /// Pack what somebody else needs to repeat an experiment
    Bundle {
        #[command(flatten)]
        experiment: ExperimentArgs,
        /// The tar file [default: bundle.tar among the results]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Egret's repository [default: where this program was built]
        #[arg(long, value_name = "FOLDER")]
        source: Option<PathBuf>,
    },
    /// What `run` starts to do its work
    #[command(hide = true)]
    Work { file: Option<PathBuf> },
}

#[derive(Args)]
pub struct ExperimentArgs {
    /// The experiment, in TOML
    file: PathBuf,
    /// The folder of the results and the report [default: NAME.results beside NAME.toml]
    #[arg(long, value_name = "FOLDER")]
    results: Option<PathBuf>,
}

impl ExperimentArgs {
    fn plan(&self) -> Outcome<Plan> {
        Ok(Plan::new(&self.file, self.results.as_deref(), &Cli::command())?)
    }
}

pub fn experiment(command: ExperimentCommand, jobs: Option<u16>) -> Outcome<ExitCode> {
    let report = |plan: &Plan| {
        files::write(None, format!("{}\n", egret_experiments::report(plan)?.display()).as_bytes())
    };
    match command {
        ExperimentCommand::Run { experiment, backend, quick: is_quick, retry_failed: retries_failures } => {
            let (plan, jobs) = (experiment.plan()?, jobs.map(usize::from));
            let options = RunOptions { backend, jobs, is_quick, retries_failures, build: build() };
            egret_ir::tell_line!("{}", egret_experiments::run(&plan, &options)?);
            report(&plan)?;
        }
        ExperimentCommand::Report(experiment) => report(&experiment.plan()?)?,
        ExperimentCommand::Compare { first, second } => {
            files::write(None, egret_experiments::compare([&first, &second])?.as_bytes())?;
        }
        ExperimentCommand::Bundle { experiment, output, source } => {
            let plan = experiment.plan()?;
            let output = output.map_or_else(|| plan.in_results("bundle.tar"), Ok)?;
            let name = files::destination(Some(&output)).and_then(Path::file_stem).and_then(|it| it.to_str());
            let source = source.unwrap_or(SOURCE.into());
            let bundle = egret_experiments::bundle(&plan, &build(), &source, name.unwrap_or("bundle"))?;
            files::write(Some(&output), &bundle)?;
            egret_ir::tell_line!("wrote {}", output.display());
        }
        ExperimentCommand::Work { file } => egret_experiments::work(file.as_deref())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn build() -> Build {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    let commit = option_env!("EGRET_COMMIT").map(str::to_owned).or_else(commit_of_source);
    Build {
        egret: env!("CARGO_PKG_VERSION").to_owned(),
        commit: commit.unwrap_or("unknown".to_owned()),
        profile: if cfg!(debug_assertions) { "debug" } else { "release" }.to_owned(),
        rust: env!("EGRET_RUST").to_owned(),
        llvm: format!("{major}.{minor}.{patch}"),
        z3: z3::full_version().trim_start_matches("Z3 ").to_owned(),
        library: egret_experiments::short_hash(egret_dialects::proofs().to_string()),
    }
}

/// `build.rs` says why a debug build does not know it.
fn commit_of_source() -> Option<String> {
    let words = ["--git-dir=.git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"];
    let output = Command::new("git").current_dir(SOURCE).args(words).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
