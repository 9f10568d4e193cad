//! The command line.

mod args;
mod choices;
mod clif;
mod crash_guard;
mod devices;
mod dialects;
mod doctor;
mod exit_status;
mod experiment;
mod explore;
mod export;
mod extensions;
mod extract;
mod failure;
mod files;
mod gpu;
mod interpret;
mod kernels;
mod list;
mod lower;
mod manual;
mod optimise;
mod port;
mod program;
mod proving;
mod reduce;
mod remarks;
mod rule_set;
mod saturate;
mod schedule;
mod stats;
mod subjects;
mod tensor_rules;
mod term_rules;
mod transform;
mod translate;
mod validate;
mod verdicts;
mod verify;

use std::process::ExitCode;

use args::{Cli, Command, RulesCommand};
pub use extensions::Extensions;
use failure::{Failure, Outcome};

/// LLVM's parser recurses as deep as its input nests. Untouched pages cost nothing.
const STACK_SIZE: usize = 256 << 20;

/// Enough for any text within the limits.
const LEAST_STACK_SIZE: usize = 16 << 20;

/// How many threads there are, and the stack of each. Under `ulimit -v`, stacks get an eighth of the addresses.
fn threads(cli: &Cli) -> (usize, usize) {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: it only writes to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    let (room, asked) =
        (usize::try_from(limit.rlim_cur / 8).unwrap_or(usize::MAX), cli.jobs.map(usize::from));
    if limit.rlim_cur == libc::RLIM_INFINITY {
        return (asked.unwrap_or(0), STACK_SIZE);
    }
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let count = asked.filter(|&it| it > 0).unwrap_or_else(|| cores().min(room / LEAST_STACK_SIZE).max(1));
    (count, (room / count).clamp(LEAST_STACK_SIZE, STACK_SIZE))
}

/// Runs the `egret` command on the arguments of this process.
pub fn main() -> ExitCode {
    Extensions::new().main()
}

fn start() -> ExitCode {
    let cli = Cli::from_environment();
    let (count, stack_size) = threads(&cli);
    let worker =
        std::thread::Builder::new().stack_size(stack_size).spawn(move || run(cli, count, stack_size));
    let outcome = match worker {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(Failure::bad_input(format!("cannot start a thread: {error}"))),
    };
    outcome.unwrap_or_else(Failure::report)
}

fn run(mut cli: Cli, threads: usize, stack_size: usize) -> Outcome<ExitCode> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(stack_size);
    pool.use_current_thread()
        .build_global()
        .map_err(|error| Failure::bad_input(format!("cannot start threads: {error}")))?;
    dialects::select(&mut cli.command);
    match cli.command {
        Command::Opt(args) => transform::opt(&args),
        Command::Compile(args) => lower::compile(&args),
        Command::Run(args) => lower::run(&args),
        Command::Devices(args) => devices::devices(&args),
        Command::Translate(args) => translate::translate(&args),
        Command::Saturate(args) => saturate::saturate(&args),
        Command::Verify(args) => verify::verify(&args),
        Command::Validate(args) => validate::validate(&args),
        Command::Port(args) => port::port(&args),
        Command::Reduce(args) => reduce::reduce(&args),
        Command::Dialects(args) => dialects::dialects(&args),
        Command::Explore(args) => explore::explore(&args),
        Command::Experiment(command) => experiment::experiment(command, cli.jobs),
        Command::Doctor => doctor::doctor(),
        Command::Completions(args) => manual::completions(&args),
        Command::Man(args) => manual::man(&args),
        Command::Extract(args) => extract::extract(&args),
        Command::Rules(RulesCommand::Export(args)) => export::export(&args),
        Command::ScoreClif(args) => clif::score::score(&args),
        Command::Rules(RulesCommand::Gaps(args)) => clif::gaps::gaps(&args),
        Command::Rules(RulesCommand::List(args)) => list::list(&args),
    }
}
