//! Splits a goal into cases that are each much easier.

use egret_rules::Domain;
use egret_rules::Primitive::{Eq, Ite, Urem};
use rustc_hash::FxHashSet;

use super::diagram;
use super::weaken::is_hard;
use crate::term::{Op, Term, Terms};

/// The work that listing the values of a term may take, for each square of its width.
const LISTING_STEPS: u64 = 100;

/// How many operands of hard ops are looked at.
const MAX_CANDIDATES: usize = 12;

const MAX_ALTERNATIVES: usize = 24;

/// One case for each alternative of the disjunction that has most of the hard ops.
pub(super) fn by_alternative(terms: &mut Terms, goal: Term) -> Option<Vec<Term>> {
    let weighed = terms.literals(goal, true).into_iter().filter_map(|(term, wanted)| {
        let alternatives = terms.literals(term, !wanted);
        let hard = terms.cone(&[term]).into_iter().filter(|&it| is_hard(terms, it)).count();
        (hard > 0 && (2..=MAX_ALTERNATIVES).contains(&alternatives.len())).then_some((hard, alternatives))
    });
    let (_, alternatives) = weighed.max()?;
    // Each case may assume that the earlier ones have failed.
    let mut rest = goal;
    let case = |literal| {
        let fails = terms.literal(literal);
        let case = terms.unless(rest, fails);
        rest = terms.and(rest, fails);
        case
    };
    Some(alternatives.into_iter().map(case).collect())
}

/// One case for each value of something that a hard op depends on and that has few: a condition, a
/// shift amount, a power of two.
pub(super) fn by_value(terms: &mut Terms, goal: Term) -> Option<Vec<Term>> {
    let hard: Vec<Term> = terms.cone(&[goal]).into_iter().filter(|&term| is_hard(terms, term)).collect();
    let operands: Vec<Term> = hard.iter().flat_map(|&term| terms[term].operands.iter().copied()).collect();
    let is_choice = |term: &Term| terms[*term].op == Op::Primitive(Ite);
    let (term, values) = match operands.iter().copied().find(is_choice) {
        Some(choice) => (terms[choice].operands[0], vec![0, 1]),
        None => with_fewest_values(terms, goal, &operands)?,
    };
    let case = |value| {
        let constant = terms.constant(terms.bits(term), value);
        let (is_so, rest) = (
            terms.binary(Eq, term, constant),
            terms.substitute(goal, &[(term, constant)].into_iter().collect()),
        );
        terms.and(is_so, rest)
    };
    Some(values.into_iter().map(case).collect())
}

fn with_fewest_values(terms: &Terms, goal: Term, operands: &[Term]) -> Option<(Term, Vec<u128>)> {
    let unknowns_of = |term: Term| {
        let cone = terms.cone(&[term]);
        let is_small_remainder = |term: Term| {
            terms
                .operands_of::<2>(term, Urem)
                .is_some_and(|it| terms.value(it[1]).is_some_and(|it| it.bits() <= 8))
        };
        let is_easy = !cone.iter().any(|&it| is_hard(terms, it) && !is_small_remainder(it));
        is_easy.then(|| {
            cone.into_iter().filter(|&it| terms.as_unknown(it).is_some()).collect::<FxHashSet<Term>>()
        })
    };
    let easy_literals: Vec<_> =
        terms.literals(goal, true).into_iter().filter_map(|it| Some((it, unknowns_of(it.0)?))).collect();
    let mut candidates: Vec<Term> =
        terms.cone(operands).into_iter().filter(|&term| terms.as_unknown(term).is_some()).collect();
    candidates.extend(operands.iter().filter(|&&term| terms.value(term).is_none()));
    candidates.sort_unstable();
    candidates.dedup();
    let listed = candidates.into_iter().take(MAX_CANDIDATES).filter_map(|term| {
        let (own, most) = (unknowns_of(term)?, 2 * terms.bits(term) as usize + 2);
        let list = |is_relevant: &dyn Fn(&FxHashSet<Term>) -> bool| {
            let literals: Vec<_> =
                easy_literals.iter().filter(|it| is_relevant(&it.1)).map(|it| it.0).collect();
            diagram::values(
                terms,
                term,
                &literals,
                most,
                LISTING_STEPS
                    * u64::from(terms.bits(term).max(32)).pow(2)
                    * u64::from(terms.bits(term).div_ceil(64)),
            )
        };
        Some((
            term,
            list(&|theirs| theirs.is_subset(&own)).or_else(|| list(&|theirs| !theirs.is_disjoint(&own)))?,
        ))
    });
    listed.min_by_key(|(_, values)| values.len())
}
