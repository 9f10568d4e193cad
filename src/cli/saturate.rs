//! `egret saturate`

mod report;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Args;
use egret_extract::{Budget, Strategy};
use egret_ir::Source;
use egret_terms::{Engine, Error, Saturation, Step, Stop, Term, Theory, Verdict};
use serde_json::{Value, json};

use super::args::seconds;
use super::failure::{Failure, Outcome, REFUTED, UNKNOWN};
use super::rule_set::read_files;
use super::schedule::{self, NamedScheduler};
use super::{extract, files, term_rules};

/// That of the object of `--json`.
const JSON_VERSION: u32 = 1;

#[derive(Args)]
pub struct SaturateArgs {
    /// A file with one S-expression, - for standard input, or the term itself if it starts with (
    term: PathBuf,
    /// Files of rules and declarations; rules with a meaning are proved before they fire
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// Ask whether the term is equal to this one, and print the steps
    #[arg(long, value_name = "TERM")]
    equal: Option<PathBuf>,
    /// Where to write, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write one JSON object
    #[arg(long)]
    json: bool,
    /// Print the steps from the term to the result
    #[arg(long)]
    explain: bool,
    /// Print counts and times, and why saturation stopped
    #[arg(long)]
    stats: bool,
    /// Write the e-graph to FILE, in the egraph-serialize format
    #[arg(long, value_name = "FILE")]
    dump_egraph: Option<PathBuf>,
    /// Which matches are applied, and when
    #[arg(long, value_name = "NAME", default_value = "backoff", value_parser = schedule::scheduler())]
    scheduler: NamedScheduler,
    /// Rounds of rewriting [default: 30]
    #[arg(long, value_name = "N")]
    iter_limit: Option<usize>,
    /// E-nodes [default: 10000, and 4 for each that the graph starts with]
    #[arg(long, value_name = "N")]
    node_limit: Option<usize>,
    /// How the result is picked
    #[arg(long, value_name = "NAME", default_value = "tree", value_parser = extract::strategy())]
    extractor: Strategy,
    /// The extractor's work after its first answer
    #[arg(long, value_name = "N", default_value_t = 20_000_000)]
    work_limit: u64,
    /// Use only the rules whose name matches
    #[arg(long, value_name = "GLOB")]
    only_rules: Vec<String>,
    /// Leave out the rules whose name matches
    #[arg(long, value_name = "GLOB")]
    disable_rules: Vec<String>,
    /// How long the proof of one rule may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Let a rule fire whose proof is unknown; a refuted one never does
    #[arg(long)]
    trust: bool,
    /// Accepted as elsewhere; proofs of rules on terms are never stored
    #[arg(long)]
    no_cache: bool,
}

/// The result in both forms.
struct Answer {
    text: String,
    object: Value,
    status: u8,
}

pub fn saturate(args: &SaturateArgs) -> Outcome<ExitCode> {
    let theory = Theory::read(&read_files(&args.rules)?)?;
    let first = source(&args.term)?;
    let terms: Vec<Term> = match &args.equal {
        Some(other) => theory.terms([&first, &source(other)?])?.into(),
        None => theory.terms([&first])?.into(),
    };
    let start = Instant::now();
    let judged = term_rules::judge(&theory, &args.only_rules, &args.disable_rules, args.timeout)?;
    let rules = term_rules::admit(&judged, args.trust)?;
    let (engine, proved) = (configure(Engine::new(&theory, rules.clone()), args), start.elapsed());
    let mut saturation = match &terms[..] {
        [first, second] => engine.join([first, second]),
        _ => engine.saturate(&terms[0]),
    }
    .map_err(failure)?;
    let (stats, saturated) = (saturation.stats().clone(), start.elapsed());
    if let Some(path) = &args.dump_egraph {
        files::write(Some(path), saturation.to_json().as_bytes())?;
    }
    let mut answer = match &terms[..] {
        [first, second] => compare(&theory, &mut saturation, [first, second], args)?,
        _ => simplify(&mut saturation, &terms[0], args)?,
    };
    if args.json {
        let with_count = |(judgement, count)| {
            let mut rule = term_rules::as_json(judgement);
            rule["applications"] = json!(count);
            rule
        };
        answer.object["version"] = json!(JSON_VERSION);
        answer.object["stop"] = json!(report::stop_name(stats.stop));
        answer.object["has_assumed"] = json!(stats.has_assumed);
        answer.object["stats"] = report::stats_as_json(&stats);
        answer.object["rules"] =
            judged.iter().map(|(it, _)| it).zip(&stats.applications).map(with_count).collect();
        answer.text = format!("{:#}\n", answer.object);
    }
    files::write(args.output.as_deref(), answer.text.as_bytes())?;
    if args.stats {
        egret_ir::tell!(
            "{}",
            report::stats(&stats, &rules, [proved, saturated - proved, start.elapsed() - saturated])
        );
    }
    if args.equal.is_none() && !args.json {
        egret_ir::tell!("{}", report::notes(&stats, &rules));
    }
    Ok(answer.status.into())
}

fn source(argument: &Path) -> Outcome<Source> {
    match argument.to_str().filter(|text| text.trim_start().starts_with('(') && !argument.exists()) {
        Some(text) => Ok(Source::new("<argument>", text)),
        None => read_files(&[argument.to_owned()]).map(|mut all| all.remove(0)).map_err(|mut failure| {
            if !argument.exists() && argument != Path::new("-") {
                failure.message += "\n\nA term in an argument starts with `(`, so write `x` as `(x)`.";
            }
            failure
        }),
    }
}

fn configure<'a>(engine: Engine<'a>, args: &SaturateArgs) -> Engine<'a> {
    let mut engine = engine.with_scheduler(args.scheduler.scheduler);
    if let Some(limit) = args.iter_limit {
        engine = engine.with_iteration_limit(limit);
    }
    if let Some(limit) = args.node_limit {
        engine = engine.with_node_limit(limit);
    }
    if args.explain || args.equal.is_some() { engine.with_steps() } else { engine }
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Unanswered(error) => {
            let failure = Failure::from(error);
            Failure {
                message: failure.message + "\n\nA `fact` needs an `Analysis`, in a program of your own.",
                ..failure
            }
        }
        other => Failure { status: REFUTED, message: other.to_string() },
    }
}

fn simplify(saturation: &mut Saturation, input: &Term, args: &SaturateArgs) -> Outcome<Answer> {
    let best = saturation.extract(args.extractor.extractor, Budget::work(args.work_limit))?;
    let text = best.term.to_string();
    let mut object = json!({
        "term": text, "input_cost": input.cost(), "tree": best.term.cost(), "dag": best.shared_cost,
        "optimal": best.is_optimal, "extractor": args.extractor.name,
    });
    if let Some(steps) = args.explain.then(|| steps(saturation, [input, &best.term])).flatten() {
        match args.json {
            true => object["steps"] = report::steps_as_json(&steps),
            false => egret_ir::tell!("{}", report::steps(input, &steps)),
        }
    }
    if args.stats {
        egret_ir::tell_line!(
            "cost          {} -> {} ({} with sharing)",
            input.cost(),
            best.term.cost(),
            best.shared_cost
        );
    }
    Ok(Answer { text: text + "\n", object, status: 0 })
}

/// Steps that are too long to show do not hold up the answer.
fn steps<'a>(saturation: &mut Saturation<'a>, terms: [&Term; 2]) -> Option<Vec<Step<'a>>> {
    saturation
        .steps(terms)
        .inspect_err(|error| egret_ir::tell_line!("warning: {}", error.message()))
        .ok()
        .flatten()
}

fn compare(
    theory: &Theory,
    saturation: &mut Saturation,
    terms: [&Term; 2],
    args: &SaturateArgs,
) -> Outcome<Answer> {
    let stop = saturation.stats().stop;
    if stop == Stop::Equal {
        let steps = steps(saturation, terms);
        let is_proved =
            steps.as_ref().map_or(!saturation.stats().has_assumed, |it| it.iter().all(Step::is_proved));
        let shown = steps.as_ref().map_or(String::new(), |steps| report::steps(terms[0], steps));
        let text = format!("equal, {}\n{shown}", if is_proved { "proved" } else { "on assumptions" });
        let object = json!({"verdict": "equal", "proved": is_proved, "steps": steps.as_deref().map(report::steps_as_json)});
        return Ok(Answer { text, object, status: 0 });
    }
    let aside = match theory.compare(terms, args.timeout) {
        Verdict::Refuted(example) => {
            let object =
                json!({"verdict": "different", "counterexample": term_rules::example_as_json(&example)});
            return Ok(Answer {
                text: format!("different{}\n", term_rules::indented(&example)),
                object,
                status: REFUTED,
            });
        }
        Verdict::Proved => "; Z3 finds that they are, so more rules or higher limits would show it",
        Verdict::Assumed(_) | Verdict::Unknown(_) => "",
    };
    let reason = format!("not shown equal: {}{aside}", report::stop_reason(stop));
    Ok(Answer {
        text: format!("unknown: {reason}\n"),
        object: json!({"verdict": "unknown", "reason": reason}),
        status: UNKNOWN,
    })
}
