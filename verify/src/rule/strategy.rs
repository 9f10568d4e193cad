//! A first guess at how the float ops of a left side should choose, so as to give what the right does.
//!
//! Nothing rests on it. But a poor guess is mended one NaN at a time, and each step needs a search.

use egret_rules::Primitive::*;
use egret_rules::{
    Assignment, Decision, Domain, Evaluation, ExprKind, Format, Input, Term as Pattern, TermKind,
};

use super::instance::Instance;
use crate::solve::Choice;
use crate::term::{Term, Terms};

fn decide(terms: &mut Terms, word: Term, decision: Decision, truth: Term) -> Term {
    let bit = 1i128 << decision.position();
    let (set, clear) = (terms.with(Or, word, bit), terms.with(And, word, !bit));
    terms.ite(truth, set, clear)
}

/// Whether `nan` is a NaN that can become `wanted`.
fn can_become(terms: &mut Terms, nan: (Term, Format), wanted: (Term, Format)) -> Term {
    let length = nan.1.fraction_bits().min(wanted.1.fraction_bits()) - 1;
    let [ours, theirs] = [nan, wanted].map(|(float, format)| {
        let high = terms.with(Lshr, float, (format.fraction_bits() - 1 - length).into());
        terms.apply(Zext, format.width(), length, &[high])
    });
    let (is_loud, wants_loud) = (is_signalling(terms, nan), is_signalling(terms, wanted));
    let conditions =
        [terms.is_nan(nan.1, nan.0), terms.equal(ours, theirs), terms.implies(wants_loud, is_loud)];
    terms.all(conditions)
}

fn is_signalling(terms: &mut Terms, (float, format): (Term, Format)) -> Term {
    let quiet_bit = terms.with(And, float, 1 << (format.fraction_bits() - 1));
    terms.with(Eq, quiet_bit, 0)
}

impl Instance<'_> {
    /// Improves the guesses in `choices`, each of which comes with its op's position in the left side.
    /// Each op passes on the NaN that has the right side's payload, and the last that can sets the sign.
    pub(super) fn aim(
        &self,
        terms: &mut Terms,
        unknowns: &Assignment<Term>,
        evaluation: &Evaluation<Term>,
        choices: &mut [(usize, Choice)],
    ) -> Option<()> {
        let (left, format_of) =
            (self.rule.left().postorder(), |term: &Pattern| term.sort.resolve(self.types).format());
        let wanted = (evaluation.right.value.bits, format_of(self.rule.left())?);
        let stays = is_signalling(terms, wanted);
        let value_of = |term: &Pattern| {
            let position = left.iter().position(|&it| std::ptr::eq(it, term))?;
            Some((evaluation.steps[position].value.bits, format_of(term)?))
        };
        for (position, choice) in choices.iter_mut() {
            let mut word = decide(terms, choice.guess, Decision::StaysSignalling, stays);
            for (number, operand) in left[*position].operands().iter().enumerate() {
                let leaves = operand.postorder().into_iter().filter(|it| it.operands().is_empty());
                let sources: Vec<Term> =
                    leaves.filter_map(value_of).map(|it| can_become(terms, it, wanted)).collect();
                let is_source = terms.any(sources);
                word = decide(terms, word, Decision::PayloadOf(number), is_source);
            }
            choice.guess = terms.with(
                And,
                word,
                !(1 << Decision::NegativeNan.position() | 1 << Decision::FlipsResult.position()),
            );
        }
        let so_far = choices.iter().map(|(_, it)| (it.unknown, it.guess)).collect();
        let signs =
            [terms.substitute(evaluation.left.value.bits, &so_far), wanted.0].map(|it| terms.is_negative(it));
        let is_wrong = terms.binary(Xor, signs[0], signs[1]);
        let (mut nan_is_wrong, mut zero_is_wrong) = (is_wrong, is_wrong);
        for (position, choice) in choices.iter_mut().rev() {
            let TermKind::Op { op, flags, .. } = &left[*position].kind else { continue };
            let op = self.library.op(*op);
            if op.is_math() {
                choice.guess = decide(terms, choice.guess, Decision::NegativeNan, nan_is_wrong);
                nan_is_wrong = Term::FALSE;
            }
            if let Some((_, nsz)) = flags.iter().find(|(flag, _)| op.flags()[*flag] == "nsz") {
                let has_nsz = match nsz.kind {
                    ExprKind::Input(Input::Variable(it)) => unknowns.variables[it].bits,
                    _ => Term::TRUE,
                };
                choice.guess = decide(terms, choice.guess, Decision::FlipsResult, zero_is_wrong);
                zero_is_wrong = terms.unless(zero_is_wrong, has_nsz);
            }
        }
        Some(())
    }
}
