//! Reads, proves and reports rules on bare terms, for `egret saturate` and `egret verify`.

use std::process::ExitCode;
use std::time::Duration;

use egret_dialects::choice::{Filter, Pattern};
use egret_ir::Source;
use egret_terms::{Admitted, Counterexample, Judgement, Rule, Theory, Verdict};
use serde_json::{Value, json};

use super::args::VerifyArgs;
use super::failure::{Failure, Outcome, UNKNOWN};
use super::files;
use super::verdicts::{Tally, in_parallel};

/// The verdict on each rule that the globs select, with the seconds that it took.
pub fn judge<'a>(
    theory: &'a Theory,
    only: &[String],
    disabled: &[String],
    timeout: Duration,
) -> Outcome<Vec<(Judgement<'a>, f64)>> {
    let is_used = |pattern: &Pattern| theory.rules().iter().any(|rule| pattern.matches(rule.name()));
    let filter = Filter::read(only, disabled, is_used, "").map_err(Failure::bad_input)?;
    let rules: Vec<&Rule> = theory.rules().iter().filter(|rule| filter.admits(rule.name())).collect();
    in_parallel(&rules, |&rule| Ok(rule.prove(timeout)))
}

/// An assumed rule counts as none of these.
fn tally(judged: &[(Judgement, f64)]) -> Tally {
    let count = |wanted| judged.iter().filter(|(it, _)| word(it.verdict()) == wanted).count();
    Tally { proved: count("proved"), refuted: count("refuted"), unknown: count("unknown") }
}

/// The rules that may fire, unless one stops the run.
pub fn admit<'a>(judged: &[(Judgement<'a>, f64)], trusts: bool) -> Outcome<Vec<Admitted<'a>>> {
    let status = tally(judged).status();
    if status != 0 && !(status == UNKNOWN && trusts) {
        let complaint = |(judgement, _): &(Judgement, f64)| {
            let (rule, name) = (judgement.rule(), judgement.rule().name());
            match judgement.verdict() {
                Verdict::Refuted(example) => Some(format!(
                    "{}{}",
                    rule.error(format!("the rule `{name}` is wrong")),
                    indented(example)
                )),
                Verdict::Unknown(reason) => {
                    Some(rule.error(format!("the rule `{name}` is not proved: {reason}")).to_string())
                }
                Verdict::Proved | Verdict::Assumed(_) => None,
            }
        };
        let advice = (status == UNKNOWN)
            .then(|| "Raise --timeout, or give --trust to let it fire unproved.".to_owned());
        let complaints: Vec<String> = judged.iter().filter_map(complaint).chain(advice).collect();
        return Err(Failure { status, message: complaints.join("\n\n") });
    }
    let trusted = |rule: &'a Rule| {
        egret_ir::tell_line!("warning: trusting the rule `{}`, which is not proved", rule.name());
        Admitted::assumed(rule)
    };
    Ok(judged.iter().map(|(it, _)| it.admitted().unwrap_or_else(|| trusted(it.rule()))).collect())
}

pub fn verify(sources: &[Source], args: &VerifyArgs) -> Outcome<ExitCode> {
    let (rules, proofs) = (&args.rules, &args.rules.proofs);
    if args.save_proofs.is_some() || proofs.smtlib.is_some() {
        return Err(Failure::bad_input("--save-proofs and --smtlib do not apply to rules on terms"));
    }
    let theory = Theory::read(sources)?;
    let judged = judge(&theory, &rules.only_rules, &rules.disable_rules, proofs.timeout)?;
    if judged.is_empty() {
        return Err(Failure::bad_input("there is no rule to prove"));
    }
    let line = |(judgement, seconds): &(Judgement, f64)| {
        let mut object = as_json(judgement);
        object["seconds"] = json!((seconds * 1e4).round() / 1e4);
        if args.json { format!("{object}\n") } else { as_text(judgement) }
    };
    files::write(None, judged.iter().map(line).collect::<String>().as_bytes())?;
    let tally = tally(&judged);
    let assumed = judged.len() - tally.proved - tally.refuted - tally.unknown;
    egret_ir::tell_line!("{}", tally.summary(&format!(", {assumed} assumed")));
    Ok(tally.status().into())
}

fn word(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::Assumed(_) => "assumed",
        Verdict::Refuted(_) => "refuted",
        Verdict::Unknown(_) => "unknown",
    }
}

pub fn indented(example: &Counterexample) -> String {
    format!("\n{example}").replace('\n', "\n    ")
}

fn as_text(judgement: &Judgement) -> String {
    let detail = match judgement.verdict() {
        Verdict::Proved => String::new(),
        Verdict::Assumed(reason) | Verdict::Unknown(reason) => format!(": {reason}"),
        Verdict::Refuted(example) => format!(": {}{}", judgement.rule().place(), indented(example)),
    };
    format!("{:7} {}{detail}\n", word(judgement.verdict()), judgement.rule().name())
}

pub fn as_json(judgement: &Judgement) -> Value {
    let (rule, verdict) = (judgement.rule(), judgement.verdict());
    let mut object = json!({"name": rule.name(), "verdict": word(verdict), "place": rule.place()});
    match verdict {
        Verdict::Proved => {}
        Verdict::Assumed(reason) | Verdict::Unknown(reason) => object["reason"] = json!(reason),
        Verdict::Refuted(example) => object["counterexample"] = example_as_json(example),
    }
    object
}

pub fn example_as_json(example: &Counterexample) -> Value {
    let inputs: Value = example.inputs.iter().map(|(name, value)| (name, &value[..])).collect();
    let mends: Vec<&String> = example.mend.iter().collect();
    json!({"inputs": inputs, "left": example.sides[0], "right": example.sides[1], "mends": mends})
}
