//! Finds the verdicts on rules: in the stored proofs, or else from the solver.

use std::sync::Once;

use egret_rules::{Library, Proof, ProofTable, Rule};
use egret_verify::{ProofCache, Verdict};

use super::args::ProofArgs;
use super::failure::Outcome;
use super::verdicts::{self, indented};

pub struct Judged<'a> {
    pub rule: &'a Rule,
    pub verdict: Verdict<Proof>,
    /// How long it took; `None` if the proof was made earlier.
    pub seconds: Option<f64>,
}

/// The proofs that are checked in, and those in the user's cache.
pub fn stored_proofs(args: &ProofArgs) -> ProofTable {
    if !args.uses_stored_proofs() {
        return ProofTable::default();
    }
    let mut table = ProofCache::of_user().map(|cache| cache.read()).unwrap_or_default();
    table.extend(egret_dialects::proofs());
    table
}

/// Each proof goes to the cache as soon as it is made, so that Ctrl-C loses none.
pub fn judge<'a>(library: &Library, rules: &[&'a Rule], args: &ProofArgs) -> Outcome<Vec<Judged<'a>>> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let (mut stored, cache, warning) =
        (stored_proofs(args), ProofCache::of_user().filter(|_| args.uses_stored_proofs()), Once::new());
    if args.uses_stored_proofs() && egret_clif::is_defined(library) {
        stored.extend(egret_clif::proofs());
    }
    let open: Vec<&Rule> = rules.iter().copied().filter(|rule| stored.get(rule).is_none()).collect();
    let prove = |rule: &&Rule| {
        let finding = egret_verify::prove(library, rule, args.options());
        if let (Verdict::Proved(proof), Some(cache)) = (&finding.verdict, &cache)
            && let Err(error) = cache.add(rule, *proof)
        {
            warning.call_once(|| egret_ir::tell_line!("warning: cannot write the proof cache: {error}"));
        }
        verdicts::export(args, rule.name(), &finding.queries).map(|()| finding.verdict)
    };
    let mut fresh = verdicts::in_parallel(&open, prove)?.into_iter();
    let judged = rules.iter().filter_map(|&rule| match stored.get(rule) {
        Some(proved) => Some(Judged { rule, verdict: Verdict::Proved(proved.proof()), seconds: None }),
        None => fresh.next().map(|(verdict, seconds)| Judged { rule, verdict, seconds: Some(seconds) }),
    });
    Ok(judged.collect())
}

pub fn proofs_of(judged: &[Judged]) -> ProofTable {
    let mut table = ProofTable::default();
    for judged in judged {
        if let Verdict::Proved(proof) = judged.verdict {
            table.insert(judged.rule, proof);
        }
    }
    table
}

impl Judged<'_> {
    /// What is wrong, with the rule's line; `None` if it is proved.
    pub fn complaint(&self) -> Option<String> {
        let name = self.rule.name();
        match &self.verdict {
            Verdict::Refuted(example) => Some(format!(
                "{}{}",
                self.rule.error(format!("the rule `{name}` is wrong")),
                indented(example)
            )),
            Verdict::Unknown(reason) => {
                Some(self.rule.error(format!("the rule `{name}` is not proved: {reason}")).to_string())
            }
            Verdict::Proved(_) => None,
        }
    }
}
