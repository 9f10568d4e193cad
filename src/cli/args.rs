//! The commands and their options.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// Optimises LLVM and MLIR programs by equality saturation, with rules that are proved sound.
#[derive(Parser)]
#[command(name = "egret", version, after_help = EXIT_STATUS)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use, also in the code of run and compile [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
}

const EXIT_STATUS: &str =
    "Exit status: 0 done, 1 something was refuted, 2 bad input or usage, 3 something is unknown.";

#[derive(Subcommand)]
pub enum Command {
    /// Saturate and extract every function, or run other passes
    Opt(super::transform::OptArgs),
    /// Saturate a bare term, or ask whether two are equal
    Saturate(super::saturate::SaturateArgs),
    /// Prove rules
    Verify(VerifyArgs),
    /// Prove that one function refines another
    Validate(ValidateArgs),
    /// Turn examples of a rewrite into general, proved rules
    Port(super::port::PortArgs),
    /// Pick the cheapest terms from an e-graph in a file
    Extract(super::extract::ExtractArgs),
    /// Optimise, lower and run a function in the JIT or on a GPU
    Run(super::lower::RunArgs),
    /// Optimise and lower to LLVM IR, machine code or GPU code
    Compile(super::lower::CompileArgs),
    /// List the devices that `run` can use
    Devices(super::devices::DevicesArgs),
    /// Go between the llvm dialect and LLVM IR
    Translate(super::translate::TranslateArgs),
    /// Shrink a file while a test still succeeds on it
    Reduce(super::reduce::ReduceArgs),
    /// Write a page on which to step through a saturation
    Explore(super::explore::ExploreArgs),
    /// Run a grid of experiments, and report on it
    #[command(subcommand)]
    Experiment(super::experiment::ExperimentCommand),
    /// Show dialects and their ops
    Dialects(super::dialects::DialectsArgs),
    /// Measure Egret on folders of Cranelift's tests
    #[command(hide = true)]
    ScoreClif(super::clif::score::ScoreArgs),
    /// Show rules
    #[command(subcommand)]
    Rules(RulesCommand),
    /// Check the installation, and say how to get what is missing
    Doctor,
    /// Write the script that completes commands and options in a shell
    Completions(super::manual::CompletionsArgs),
    /// Write the man pages
    Man(super::manual::ManArgs),
}

#[derive(Subcommand)]
pub enum RulesCommand {
    /// List or search the rules, with what is proved of each and how often it fires
    List(Box<super::list::ListArgs>),
    /// Write rules in another form
    Export(super::export::ExportArgs),
    /// List the rules that Cranelift's optimiser lacks, each with its ISLE and a filetest
    Gaps(super::clif::gaps::GapsArgs),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OptForm {
    /// MLIR, in custom syntax where it is known
    Mlir,
    /// MLIR's generic form
    Generic,
    /// LLVM IR as text
    Llvm,
    /// LLVM bitcode
    Bitcode,
    /// Cranelift's IR, from a .clif file
    Clif,
    /// The syntax tree of Toy, MYSV or a lattice model
    Ast,
}

impl OptForm {
    pub fn is_mlir(self) -> bool {
        matches!(self, Self::Mlir | Self::Generic)
    }
}

#[derive(Args)]
pub struct VerifyArgs {
    /// Files of rules [default: the built-in library]
    pub files: Vec<PathBuf>,
    /// Print one JSON object for each rule
    #[arg(long)]
    pub json: bool,
    /// Also write the proofs to FILE, in the form of the built-in library's
    #[arg(long, value_name = "FILE")]
    pub save_proofs: Option<PathBuf>,
    #[command(flatten)]
    pub rules: RuleArgs,
}

#[derive(Args)]
pub struct ValidateArgs {
    /// An .ll, .bc, .mlir or .clif file with @src and @tgt, or @src_x and @tgt_x; or the sources alone
    pub source: PathBuf,
    /// A file with the targets, which are paired with the sources by name
    pub target: Option<PathBuf>,
    /// Print one JSON object for each function
    #[arg(long)]
    pub json: bool,
    /// Files of dialects
    #[arg(long, value_name = "FILE")]
    pub dialect: Vec<PathBuf>,
    #[command(flatten)]
    pub loops: LoopArgs,
    #[command(flatten)]
    pub proofs: ProofArgs,
}

#[derive(Args)]
pub struct LoopArgs {
    /// How often loops may go round in all, where no induction is found
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(..=100_000))]
    pub unroll: u32,
}

#[derive(Args)]
#[command(next_help_heading = "Proofs")]
pub struct ProofArgs {
    /// How long the proof of one rule or function may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
    /// Neither read nor write stored proofs
    #[arg(long)]
    pub no_cache: bool,
    /// Prove afresh, and write each query to FOLDER as SMT-LIB
    #[arg(long, value_name = "FOLDER")]
    pub smtlib: Option<PathBuf>,
    /// Prove afresh with Z3 alone, as a second opinion; much slower
    #[arg(long)]
    pub only_z3: bool,
}

impl ProofArgs {
    pub fn uses_stored_proofs(&self) -> bool {
        !self.no_cache && !self.only_z3 && self.smtlib.is_none()
    }

    pub fn options(&self) -> egret_verify::Options {
        let mut options = egret_verify::Options::default();
        (options.timeout, options.only_z3, options.keep_queries) =
            (self.timeout, self.only_z3, self.smtlib.is_some());
        options
    }
}

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleArgs {
    /// Files of rules, which are proved before they fire
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    /// Files of dialects, read before the rules
    #[arg(long, value_name = "FILE")]
    pub dialect: Vec<PathBuf>,
    /// Leave out the built-in rules
    #[arg(long)]
    pub no_default_rules: bool,
    /// Use only the rules whose name matches
    #[arg(long, value_name = "GLOB")]
    pub only_rules: Vec<String>,
    /// Leave out the rules whose name matches
    #[arg(long, value_name = "GLOB")]
    pub disable_rules: Vec<String>,
    #[command(flatten)]
    pub proofs: ProofArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Saturation")]
pub struct SaturationArgs {
    /// The cost model: size (each instruction counts 1), x86-64, aarch64, riscv64, nvptx, amdgpu, or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "size")]
    pub target: PathBuf,
    #[command(flatten)]
    pub extraction: super::extract::ExtractorArgs,
    /// Which matches are applied, and when [default: simple]
    #[arg(long, value_name = "NAME", value_parser = super::schedule::scheduler())]
    pub scheduler: Option<super::schedule::NamedScheduler>,
    /// Rounds of rewriting for each function [default: 4 to 10; 3 if it branches and has 24 instructions, or has 10000]
    #[arg(long, value_name = "N")]
    pub iter_limit: Option<usize>,
    /// E-nodes for each function [default: 1500, and 9 for each that it starts with]
    #[arg(long, value_name = "N")]
    pub node_limit: Option<usize>,
    /// Try the rules in an order that this number picks
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// What the e-graph does with a rewrite that holds one way only
    #[arg(long, value_name = "HOW", default_value = "edges")]
    pub refinements: super::schedule::RefinementsName,
    /// Let float arithmetic on tensors be regrouped and contracted, as if it had the flags for that
    #[arg(long)]
    pub fast_math: bool,
    /// Let a rule fire whose proof is unknown; a refuted one never does
    #[arg(long)]
    pub trust: bool,
    /// Leave terms to the rules: no demanded bits, no conditions, no search for smaller terms
    #[arg(long)]
    pub no_search: bool,
    /// Print the rules and guards behind each change
    #[arg(long)]
    pub explain: bool,
    /// Print how near the rules whose name matches came to changing something
    #[arg(long, value_name = "RULE")]
    pub why_not: Vec<String>,
    /// Print counts and times, and which limit stopped saturation
    #[arg(long)]
    pub stats: bool,
    /// Write counts and times to FILE, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats_json: Option<PathBuf>,
    /// Accepted as in mlir-opt; unknown dialects pass through anyway
    #[arg(long)]
    pub allow_unregistered_dialect: bool,
    #[command(flatten)]
    pub rules: RuleArgs,
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| "expected a positive number of seconds".to_owned())
}

impl Cli {
    pub fn from_environment() -> Self {
        let mut words = repeat_list_options(super::lower::runner_spellings(std::env::args_os()));
        let is_name = |word: &OsString| word.as_encoded_bytes().first().is_some_and(u8::is_ascii_alphabetic);
        if let Some(at) = words.iter().skip(1).position(is_name).filter(|&at| words[at + 1] == "opt") {
            let options = words.split_off(at + 2).into_iter();
            let opt = super::transform::OptArgs::augment_args(clap::Command::new("opt"));
            words.extend(super::transform::pass_flags(&opt, options));
        }
        Self::parse_from(words)
    }
}

/// Reads `--rules a.rules b.rules in.ll` as two files of rules and an input: a list goes on while
/// the extension stays the same.
fn repeat_list_options(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut result: Vec<OsString> = Vec::new();
    for word in words {
        if let [.., option, previous] = &result[..]
            && (option == "--rules" || option == "--dialect")
            && !word.as_encoded_bytes().starts_with(b"-")
            && Path::new(&word)
                .extension()
                .is_some_and(|extension| Path::new(previous).extension() == Some(extension))
        {
            result.push(option.clone());
        }
        result.push(word);
    }
    result
}
