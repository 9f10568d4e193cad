//! Puts drafts to the prover.

use std::time::Duration;

use egret_ir::Source;
use egret_rules::{Library, Proof, ProofTable, Rule, Sort, Term};

use super::draft::{Draft, Part, Plan};
use super::tester::{Label, SCRUTINY, Tester};
use super::text::Writer;
use super::tree::Change;
use crate::inquiry::{Options, Verdict};

/// A question at the example's own types gets this fraction of the time for a proof.
const SIDE_QUESTION: u32 = 60;

pub(super) struct Judge<'a> {
    pub library: &'a Library,
    /// The library with every draft so far.
    pub scratch: Library,
    pub options: Options,
    stored: &'a ProofTable,
    /// Once a side question on integers has run out of time, samples alone answer the others.
    is_slow: bool,
}

impl<'a> Judge<'a> {
    pub fn new(library: &'a Library, stored: &'a ProofTable, options: Options) -> Self {
        let options = Options { explain: false, keep_queries: false, ..options };
        Self { library, scratch: library.clone(), options, stored, is_slow: false }
    }

    /// Reads `draft` as a rule, which becomes the last of [`Self::scratch`]. It must admit the example's types.
    pub fn load(&mut self, draft: &Draft) -> Result<Rule, String> {
        let (number, body) =
            (self.scratch.rules().len(), Writer::new(self.library, draft).clauses().join(" "));
        let loaded = self.scratch.load(&Source::new("draft", &format!("(rule draft-{number} {body})")));
        loaded.map_err(|errors| {
            let reason = errors.as_slice().first().map_or("", |error| error.message());
            format!("the rule language cannot state it: {reason}")
        })?;
        let rule = self.scratch.rules()[number].clone();
        let admits = |(term, part): (&Term, &Part)| match term.sort {
            Sort::Variable(number) => {
                rule.type_variables()[usize::from(number)].admits(draft.classes[part.class].example)
            }
            Sort::Fixed(_) => true,
        };
        match rule.terms().into_iter().zip(&draft.parts).all(admits) {
            true => Ok(rule),
            false => Err("a rule that is generic would not be about these types".to_owned()),
        }
    }

    pub fn prove(&self, rule: &Rule, timeout: Duration) -> Verdict<Proof> {
        match self.stored.get(rule) {
            Some(proved) => Verdict::Proved(proved.proof()),
            None => crate::prove(&self.scratch, rule, Options { timeout, ..self.options }).verdict,
        }
    }

    fn ask(&mut self, draft: &Draft) -> Option<Verdict<Proof>> {
        let rule = self.load(draft).ok()?;
        Some(self.prove(&rule, self.options.timeout / SIDE_QUESTION))
    }

    /// Whether `change` seems to hold as it is. The rule that comes of it is still to be proved.
    pub fn holds(&mut self, change: &Change) -> bool {
        let draft = Draft::new(self.library, change, Plan::EXACT);
        if !change.has_only_integers() {
            return self.holds_at_example(&draft);
        }
        if Tester::new(self.library, &draft).label(&draft, &draft.example(), SCRUTINY) == Label::Wrong {
            return false;
        }
        // A `freeze` on the right has yet to become a variable, and until then there is no rule to prove.
        match (!self.is_slow).then(|| self.ask(&draft)).flatten() {
            Some(Verdict::Refuted(_)) => return false,
            Some(Verdict::Unknown(_)) => self.is_slow = true,
            _ => {}
        }
        true
    }

    /// Whether the prover finds no fault with `draft` at the example's types.
    pub fn holds_at_example(&mut self, draft: &Draft) -> bool {
        let mut fixed = draft.clone();
        fixed.classes.iter_mut().for_each(|class| class.is_generic = false);
        let mut stated = Vec::new();
        for part in &mut fixed.parts {
            part.states_type |= !stated.contains(&part.class);
            stated.push(part.class);
        }
        match self.ask(&fixed) {
            Some(Verdict::Proved(_)) => true,
            Some(Verdict::Unknown(reason)) => reason.starts_with("timed out"),
            _ => false,
        }
    }
}
