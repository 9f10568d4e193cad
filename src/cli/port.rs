//! `egret port`

mod checks;
mod examples;
mod report;
mod trial;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use egret_ir::Source;
use egret_rules::{Library, ProofTable, ProvedRule};
use egret_verify::port::Ported;
use egret_verify::{ProofCache, Verdict, covering_rule};

use super::args::ProofArgs;
use super::failure::{Outcome, REFUTED};
use super::verdicts::{self, Tally};
use super::{files, proving};
use examples::{Example, Examples};
use report::{Report, Sizes};
use trial::Trial;

/// The check of the example itself gets this fraction of the time for a proof.
const VALIDATION: u32 = 20;

#[derive(Args)]
pub struct PortArgs {
    /// An .ll, .bc or .mlir file with @src and @tgt; a test file with CHECK lines; or the functions before
    #[arg(required_unless_present = "to")]
    pub input: Option<PathBuf>,
    /// The same functions after the rewrite
    #[arg(conflicts_with = "opt")]
    pub after: Option<PathBuf>,
    /// Get the functions after the rewrite from COMMAND, with the passes of the RUN line if it names none
    #[arg(long, value_name = "COMMAND")]
    pub opt: Option<String>,
    /// Restate the rules in another dialect, and prove them again. INPUT may then be a .rules file
    /// [default INPUT: the built-in library]
    #[arg(long, value_name = "DIALECT", value_parser = ["clif"])]
    pub to: Option<String>,
    /// With --to, carry only the rules whose name matches
    #[arg(long, value_name = "GLOB", requires = "to")]
    pub only_rules: Vec<String>,
    /// Where to write the rules, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Print one JSON object for each example, with its rules
    #[arg(long)]
    pub json: bool,
    /// Files of dialects
    #[arg(long, value_name = "FILE")]
    pub dialect: Vec<PathBuf>,
    #[command(flatten)]
    pub proofs: ProofArgs,
}

pub fn port(args: &PortArgs) -> Outcome<ExitCode> {
    let retarget = |sources: &[Source]| {
        super::clif::retarget::port(args, &[&super::rule_set::read_files(&args.dialect)?, sources].concat())
    };
    let is_example = |path: &&PathBuf| args.to.is_none() || path.extension().is_some_and(|it| it != "rules");
    let Some(input) = args.input.as_ref().filter(is_example) else {
        return retarget(&super::rule_set::read_files(args.input.as_slice())?);
    };
    let (mut definitions, mut library) = (egret_dialects::definitions(), egret_dialects::library());
    super::rule_set::load_files(&mut definitions, &args.dialect)?;
    super::rule_set::load_files(&mut library, &args.dialect)?;
    let examples = Examples::read(input, args, &definitions)?;
    let (pairs, stored) = (examples.pairs(), proving::stored_proofs(&args.proofs));
    let (negatives, idle) = (examples.negatives(), trial::optimise(&examples.before, &definitions, &[]));
    let port_one = |example: &Example| {
        let trial = Trial { text: &examples.before, example, negatives: &negatives, idle: &idle };
        generalise(args, &definitions, &trial, &stored)
    };
    let mut reports: Vec<Report> = verdicts::in_parallel(&pairs, port_one)?
        .into_iter()
        .zip(&pairs)
        .map(|(((verdict, rules), seconds), example)| Report::new(example, verdict, rules, seconds))
        .collect();
    let (built_in, mut proofs) = (library.rules().len(), egret_dialects::proofs());
    let text = gather(&mut reports, &mut library, &mut proofs)?;
    let [old, new] = [&library.rules()[..built_in], &library.rules()[built_in..]]
        .map(|rules| rules.iter().filter_map(|rule| proofs.get(rule)).collect::<Vec<ProvedRule>>());
    let after = [
        trial::optimise_fully(&examples.before, &library, &old),
        trial::optimise(&examples.before, &library, &new),
        trial::optimise_fully(&examples.before, &library, &[&old[..], &new].concat()),
    ];
    for report in &mut reports {
        let [library, alone, both] =
            after.each_ref().map(|all| all.get(&report.name).and_then(|it| it.size()));
        report.sizes = Sizes { library, alone, both, ..report.sizes };
    }
    if let Some(cache) = ProofCache::of_user().filter(|_| args.proofs.uses_stored_proofs()) {
        let mut fresh = new.iter().filter(|proved| stored.get(proved.rule()).is_none());
        if let Err(error) = fresh.try_for_each(|proved| cache.add(proved.rule(), proved.proof())) {
            egret_ir::tell_line!("warning: cannot write the proof cache: {error}");
        }
    }
    let tally = Tally::of(reports.iter().map(|report| &report.verdict));
    if args.to.is_some() && tally.status() != REFUTED && !new.is_empty() {
        reports.iter().for_each(|report| egret_ir::tell_line!("{}", report.as_text()));
        return retarget(&[Source::new("<ported>", &text)]);
    }
    match args.json {
        true => {
            files::write(None, reports.iter().map(|it| it.as_json() + "\n").collect::<String>().as_bytes())?
        }
        false => reports.iter().for_each(|report| egret_ir::tell_line!("{}", report.as_text())),
    }
    let has_place = !args.json || files::destination(args.output.as_deref()).is_some();
    if has_place && tally.status() != REFUTED && !new.is_empty() {
        files::write(args.output.as_deref(), text.as_bytes())?;
    }
    let spared = if negatives.is_empty() {
        String::new()
    } else {
        format!("; {} negative test(s) left alone", negatives.len())
    };
    egret_ir::tell_line!("{}{spared}", tally.summary(""));
    Ok(tally.status().into())
}

/// A verdict is "proved" if each change in the example has a proved rule.
fn generalise(
    args: &PortArgs,
    library: &Library,
    trial: &Trial,
    stored: &ProofTable,
) -> Outcome<(Verdict<()>, Vec<Ported>)> {
    let Example { source, target } = trial.example;
    let pair = match (source.model(), target.model()) {
        (Ok(source), Ok(target)) => [source, target],
        (Err(construct), _) | (_, Err(construct)) => {
            return Ok((Verdict::Unknown(construct.to_string()), Vec::new()));
        }
    };
    let (mut options, mut brief) = (args.proofs.options(), args.proofs.options());
    (options.keep_queries, brief.timeout) = (false, options.timeout / VALIDATION);
    // An unknown is no obstacle: each rule has a proof of its own.
    if let Verdict::Refuted(example) = source.judge(target, library, brief, &args.proofs)? {
        return Ok((Verdict::Refuted(example), Vec::new()));
    }
    let outcomes = egret_verify::port::port(library, pair, trial, stored, options);
    let verdict = match outcomes.iter().find_map(|outcome| outcome.as_ref().err()) {
        Some(reason) => Verdict::Unknown(reason.clone()),
        None if outcomes.is_empty() => Verdict::Unknown(
            "the two differ in nothing that a rule on values can state, as in dead code, calls or memory"
                .to_owned(),
        ),
        None => Verdict::Proved(()),
    };
    Ok((verdict, outcomes.into_iter().flatten().collect()))
}

/// Gives each rule a name of its own and adds it to `library`, unless an earlier one covers it.
/// Returns the file of the rules that were added.
fn gather(reports: &mut [Report], library: &mut Library, proofs: &mut ProofTable) -> Outcome<String> {
    let mut text = "(version 1)\n".to_owned();
    let (mut scratch, mut kept): (_, Vec<(usize, Ported)>) = (library.clone(), Vec::new());
    for report in reports {
        for ported in &mut report.rules {
            let is_taken = |name: &String| scratch.rules().iter().any(|rule| rule.name() == name);
            let numbered = (2..).map(|number| format!("{}-{number}", ported.name));
            ported.name = std::iter::once(ported.name.clone())
                .chain(numbered)
                .find(|it| !is_taken(it))
                .unwrap_or_default();
            let (number, source) = (scratch.rules().len(), Source::new("<ported>", &ported.text()));
            scratch.load(&source)?;
            let (all, rule) = (scratch.rules(), &scratch.rules()[number]);
            let covers = |(earlier, other): &&(usize, Ported)| {
                other.clauses == ported.clauses || covering_rule(&scratch, rule, [&all[*earlier]]).is_some()
            };
            if let Some((_, other)) = kept.iter().find(covers) {
                *ported = other.clone();
                continue;
            }
            library.load(&source)?;
            proofs.insert(rule, ported.proof);
            text += &format!("\n{}{}\n", report::comment(&report.name, ported), ported.text());
            kept.push((number, ported.clone()));
        }
    }
    Ok(text)
}
