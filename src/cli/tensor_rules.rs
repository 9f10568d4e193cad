//! Reads, proves and reports rules on tensors, and hands them to the pass `saturate`.

use egret_dialects::choice::{Filter, Pattern};
use egret_ir::Source;
use egret_passes::Prelude;
use egret_tensors::{Options, Rule, Verdict};
use serde_json::json;

use super::args::{ProofArgs, SaturationArgs};
use super::failure::{Failure, Outcome, UNKNOWN};
use super::verdicts::{Tally, in_parallel};

/// The built-in ones are read only when they are asked for.
#[derive(Clone)]
pub struct TensorRules {
    has_built_in: bool,
    users: Vec<Rule>,
    pub filter: Filter,
}

pub struct Judged<'a> {
    rule: &'a Rule,
    verdict: Verdict,
    seconds: f64,
}

impl TensorRules {
    /// Of those `sources` that are in their language.
    pub fn read(sources: &[Source], has_built_in: bool) -> Outcome<Self> {
        let mut users = Vec::new();
        for source in sources.iter().filter(|it| Rule::recognises(it)) {
            users.extend(Rule::read(source)?);
        }
        Ok(Self { has_built_in, users, filter: Filter::default() })
    }

    pub fn all(&self) -> Vec<&Rule> {
        let built_in = if self.has_built_in { Rule::built_in() } else { &[] };
        built_in.iter().chain(&self.users).filter(|rule| self.filter.admits(rule.name())).collect()
    }

    pub fn has(&self, pattern: &Pattern) -> bool {
        self.all().iter().any(|rule| pattern.matches(rule.name()))
    }

    /// Proves the user's rules. The tests prove the built-in ones.
    pub fn prelude(&self, args: &SaturationArgs, will_lower: bool) -> Outcome<Prelude> {
        let users: Vec<&Rule> = self.users.iter().filter(|rule| self.filter.admits(rule.name())).collect();
        admit(&judge(&users, &args.rules.proofs)?, args.trust)?;
        let (rules, mut options) = (self.clone(), Options::default());
        (options.fast_math, options.explain, options.node_limit) =
            (args.fast_math, args.explain, args.node_limit);
        options.introduces_linalg = will_lower;
        Ok(Prelude(Box::new(move |module, functions, engine| {
            egret_tensors::optimise(module, functions, engine, || rules.all(), &options)
        })))
    }
}

pub fn judge<'a>(rules: &[&'a Rule], args: &ProofArgs) -> Outcome<Vec<Judged<'a>>> {
    let verdicts = in_parallel(rules, |rule| Ok(rule.prove(args.options())))?;
    Ok(rules
        .iter()
        .zip(verdicts)
        .map(|(rule, (verdict, seconds))| Judged { rule, verdict, seconds })
        .collect())
}

fn admit(judged: &[Judged], trusts: bool) -> Outcome<()> {
    let mut tally = Tally::default();
    judged.iter().for_each(|it| it.count(&mut tally));
    let status = tally.status();
    if status != 0 && !(status == UNKNOWN && trusts) {
        let advice = (status == UNKNOWN).then(|| "Give --trust to let it fire unproved.".to_owned());
        let complaints: Vec<String> = judged.iter().filter_map(Judged::complaint).chain(advice).collect();
        return Err(Failure { status, message: complaints.join("\n\n") });
    }
    for judged in judged.iter().filter(|it| matches!(it.verdict, Verdict::Unknown(_))) {
        egret_ir::tell_line!("warning: trusting the rule `{}`, which is not proved", judged.rule.name());
    }
    Ok(())
}

fn indented(example: &str) -> String {
    format!("\n{example}").replace('\n', "\n    ")
}

impl Judged<'_> {
    pub fn count(&self, tally: &mut Tally) {
        *match self.verdict {
            Verdict::Proved(_) => &mut tally.proved,
            Verdict::Refuted(_) => &mut tally.refuted,
            Verdict::Unknown(_) => &mut tally.unknown,
        } += 1;
    }

    fn complaint(&self) -> Option<String> {
        let error =
            |what: &str| self.rule.error(format!("the rule `{}` is {what}", self.rule.name())).to_string();
        match &self.verdict {
            Verdict::Proved(_) => None,
            Verdict::Refuted(example) => Some(error("wrong") + &indented(example)),
            Verdict::Unknown(reason) => Some(error(&format!("not proved: {reason}"))),
        }
    }

    /// What `egret verify` prints of it.
    pub fn line(&self, is_json: bool) -> String {
        let (name, place) = (self.rule.name(), self.rule.place());
        let (word, key, detail) = match &self.verdict {
            Verdict::Proved(extent) => ("proved", "extent", extent),
            Verdict::Refuted(example) => ("refuted", "example", example),
            Verdict::Unknown(reason) => ("unknown", "reason", reason),
        };
        let seconds = (self.seconds * 1e4).round() / 1e4;
        match self.verdict {
            _ if is_json => format!(
                "{}\n",
                json!({"name": name, "verdict": word, "seconds": seconds, "place": place, key: detail})
            ),
            Verdict::Refuted(_) => format!("{word:7} {name}: {place}{}\n", indented(detail)),
            _ => format!("{word:7} {name}: {detail}\n"),
        }
    }
}
