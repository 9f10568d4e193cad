//! `egret extract`, and the options of the other commands that are about extraction.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::TypedValueParser;
use egret_egraph::{Dump, Engine};
use egret_extract::{Budget, STRATEGIES, Serialized, Strategy};
use serde_json::{Map, Value, json};

use super::args::seconds;
use super::choices::one_of;
use super::extensions::installed;
use super::failure::{Failure, Outcome};
use super::files;

/// The work for each instruction, where the user has asked for more than `greedy`. It is some milliseconds.
const WORK_PER_INSTRUCTION: u64 = 1_000_000;

/// A function's name is cut to this length in the name of its file.
const MAX_STEM: usize = 200;

#[derive(Args)]
pub struct ExtractArgs {
    /// An e-graph in the egraph-serialize format, or - for standard input
    input: PathBuf,
    /// Where to write, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How terms are picked
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = strategy())]
    extractor: Strategy,
    /// When to stop and write the best answer so far
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// Stop after so much work instead, for the same answer on every machine
    #[arg(long, value_name = "N", conflicts_with = "timeout")]
    work_limit: Option<u64>,
}

#[derive(Args)]
pub struct ExtractorArgs {
    /// How terms are picked
    #[arg(long, value_name = "NAME", default_value = "greedy", value_parser = strategy())]
    extractor: Strategy,
    /// Work on each instruction's term, after a first answer [default: 0 for greedy, else 1000000]
    #[arg(long, value_name = "N")]
    work_limit: Option<u64>,
    /// Write each function's e-graph to FOLDER, in the egraph-serialize format
    #[arg(long, value_name = "FOLDER")]
    dump_egraphs: Option<PathBuf>,
}

pub fn strategy() -> impl TypedValueParser<Value = Strategy> {
    one_of([STRATEGIES, &installed().extractors].concat(), |it| (it.name, it.summary))
        .try_map(|it| if it.name == "ilp" { egret_extract::Ilp::load().map(|()| it) } else { Ok(it) })
}

pub fn extract(args: &ExtractArgs) -> Outcome<ExitCode> {
    let input = files::read(&args.input)?;
    let refuse = |message: String| Failure::bad_input(format!("{}: {message}", input.name));
    let graph = Serialized::from_json(&input.bytes).map_err(|error| refuse(error.to_string()))?;
    let (problem, start) = (graph.problem(), Instant::now());
    let budget = args.work_limit.map_or_else(|| Budget::time(args.timeout), Budget::work);
    let found =
        problem.extract(args.extractor.extractor, budget).map_err(|error| refuse(graph.describe(error)))?;
    let micros = start.elapsed().as_micros() as u64;
    let choice =
        |&node: &u32| (graph.class_id(problem.class_of(node)).to_owned(), graph.node_id(node).into());
    let choices: Map<String, Value> = found.nodes.iter().map(choice).collect();
    let answer = json!({
        "choices": choices,
        "dag": found.dag,
        "tree": found.tree,
        "lower_bound": found.lower_bound,
        "optimal": found.optimal,
        "extractor": args.extractor.name,
        "micros": micros,
    });
    files::write(args.output.as_deref(), format!("{answer:#}\n").as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

impl ExtractorArgs {
    pub fn configure<'a>(&self, engine: Engine<'a>) -> Engine<'a> {
        let default_work = if self.extractor.name == "greedy" { 0 } else { WORK_PER_INSTRUCTION };
        let engine = engine.with_extractor(self.extractor.extractor, self.work_limit.unwrap_or(default_work));
        if self.dump_egraphs.is_some() { engine.with_dumps() } else { engine }
    }

    pub fn write_dumps(&self, dumps: &[Dump]) -> Outcome<()> {
        self.dump_egraphs.as_deref().map_or(Ok(()), |folder| write_dumps(folder, dumps))
    }
}

/// A name may hold anything, and two modules within one file may share it.
fn write_dumps(folder: &Path, dumps: &[Dump]) -> Outcome<()> {
    files::create_folder(folder)?;
    let mut taken = HashSet::new();
    for (position, dump) in dumps.iter().enumerate() {
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let stem: String = dump.function.chars().take(MAX_STEM).map(plain).collect();
        let name = if stem.is_empty() {
            format!("unnamed-{position}.json")
        } else if taken.insert(stem.clone()) {
            format!("{stem}.json")
        } else {
            format!("{stem}-{position}.json")
        };
        files::write(Some(&folder.join(name)), dump.json.as_bytes())?;
    }
    Ok(())
}
