//! Forgets what the hard parts of a goal mean. If even so it cannot hold, it cannot hold.

use egret_rules::Primitive::*;
use egret_rules::{Arithmetic, Domain, Format, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::{Op, Term, Terms, plain};

/// Whether `term` makes a circuit hard: a product, a quotient, a shift by an unknown, or rounding.
pub(super) fn is_hard(terms: &Terms, term: Term) -> bool {
    let node = &terms[term];
    match node.op {
        Op::Primitive(Shl | Lshr | Ashr) => terms.value(node.operands[1]).is_none(),
        Op::Arithmetic(..) => true,
        _ => is_nonlinear(terms, term),
    }
}

pub(super) fn is_nonlinear(terms: &Terms, term: Term) -> bool {
    let is_shift = terms
        .operands_of::<2>(term, Mul)
        .is_some_and(|it| terms.value(it[1]).is_some_and(|it| it.count_ones() == 1));
    !is_shift
        && matches!(
            terms[term].op,
            Op::Primitive(Mul | Udiv | Urem | Sdiv | Srem | UmulOverflows | SmulOverflows)
        )
}

/// Whether no diagram can hold `term`.
pub(super) fn is_wide_product(terms: &Terms, term: Term) -> bool {
    let is_wide = |&operand: &Term| {
        let low = if terms[operand].op == Op::Concat || terms[operand].op == Op::Primitive(Sext) {
            *terms[operand].operands.last().unwrap_or(&operand)
        } else {
            operand
        };
        terms.value(operand).is_none() && terms.bits(low) > 12
    };
    is_nonlinear(terms, term) && terms[term].operands.iter().all(is_wide)
}

/// `goal` with an unknown function for each hard op, of which a few facts are kept.
pub(super) fn forget_hard_ops(terms: &mut Terms, goal: Term) -> Term {
    let (mut functions, mut facts) = (FxHashMap::default(), Vec::new());
    let rebuilt = terms.rewrite(&[goal], |terms, term, operands| {
        if !is_hard(terms, term) {
            return None;
        }
        let (op, width) = (terms[term].op.clone(), terms.bits(term));
        let key = (op.clone(), terms.bits(operands[0]));
        let function = *functions.entry(key).or_insert_with(|| terms.fresh_symbol(plain(width)));
        let mut arguments = operands.to_vec();
        if matches!(
            op,
            Op::Primitive(Mul | UmulOverflows | SmulOverflows) | Op::Arithmetic(Arithmetic::Mul, ..)
        ) {
            let (a, b) = (operands[0], operands[1]);
            let in_order = terms.binary(Ult, a, b);
            arguments = vec![terms.ite(in_order, a, b), terms.ite(in_order, b, a)];
        }
        let result = match op {
            Op::Arithmetic(Arithmetic::Add, Scalar::Float(format), _) => {
                sum(terms, format, operands, |terms, pair| terms.apply_symbol(function, pair))
            }
            _ => terms.apply_symbol(function, &arguments),
        };
        match op {
            Op::Primitive(primitive) => facts.extend(integer_facts(terms, primitive, operands, result)),
            Op::Arithmetic(operation, from, to) => {
                if let Some(to) = to.format() {
                    facts.extend(float_facts(terms, operation, from.format(), to, operands, result));
                }
            }
            _ => {}
        }
        Some(result)
    });
    facts.push(rebuilt[&goal]);
    terms.all(facts)
}

/// A sum of floats by way of one whose first operand is positive and the larger, so that `add` is
/// asked the same for either order and for the negated operands.
fn sum(
    terms: &mut Terms,
    format: Format,
    operands: &[Term],
    add: impl FnOnce(&mut Terms, &[Term]) -> Term,
) -> Term {
    let (a, b) = (operands[0], operands[1]);
    let sizes = [a, b].map(|float| terms.magnitude(format, float));
    let (in_order, cancel) = (terms.binary(Ult, sizes[1], sizes[0]), terms.equal(sizes[0], sizes[1]));
    let (large, small) = (terms.ite(in_order, a, b), terms.ite(in_order, b, a));
    let sign = terms.with(And, large, format.sign() as i128);
    let pair = [large, small].map(|float| terms.binary(Xor, float, sign));
    let (size, signs_differ) = (add(terms, &pair), terms.is_negative(pair[1]));
    let unsigned = [terms.and(cancel, signs_differ), terms.is_nan(format, size)];
    let (has_no_sign, signed) = (terms.any(unsigned), terms.binary(Xor, size, sign));
    terms.ite(has_no_sign, size, signed)
}

fn integer_facts(
    terms: &mut Terms,
    primitive: egret_rules::Primitive,
    operands: &[Term],
    result: Term,
) -> Vec<Term> {
    let (a, b) = (operands[0], operands[1]);
    let zero = terms.int(terms.bits(result), 0);
    let [a_is_zero, b_is_zero, b_is_one] =
        [(a, 0), (b, 0), (b, 1)].map(|(operand, value)| terms.with(Eq, operand, value));
    let (is_zero, has_zero) = (terms.equal(result, zero), terms.or(a_is_zero, b_is_zero));
    let is_first = if terms.bits(result) == terms.bits(a) { terms.equal(result, a) } else { Term::FALSE };
    let cases = match primitive {
        Mul => vec![(has_zero, is_zero), (b_is_one, is_first)],
        UmulOverflows | SmulOverflows => vec![(has_zero, is_zero)],
        Udiv => {
            let (divides, is_less) = (terms.not(b_is_zero), terms.binary(Ult, a, b));
            vec![
                (divides, terms.at_most(result, a)),
                (b_is_one, is_first),
                (is_less, is_zero),
                (is_zero, is_less),
            ]
        }
        Urem => {
            let (divides, is_less) = (terms.not(b_is_zero), terms.binary(Ult, a, b));
            vec![
                (divides, terms.binary(Ult, result, b)),
                (Term::TRUE, terms.at_most(result, a)),
                (is_less, is_first),
            ]
        }
        Lshr => vec![(has_zero, is_first), (Term::TRUE, terms.at_most(result, a))],
        Shl | Ashr | Srem => vec![(has_zero, is_first)],
        _ => vec![],
    };
    cases.into_iter().map(|(when, then)| terms.implies(when, then)).collect()
}

/// Exactly when the result is a NaN, which one, and what signs follow from signs.
fn float_facts(
    terms: &mut Terms,
    operation: Arithmetic,
    from: Option<Format>,
    to: Format,
    operands: &[Term],
    result: Term,
) -> Vec<Term> {
    let (is_nan, is_negative) = (terms.is_nan(to, result), terms.is_negative(result));
    let Some(from) = from else {
        let signed =
            if operation == Arithmetic::FromSigned { terms.is_negative(operands[0]) } else { Term::FALSE };
        let size = terms.magnitude(to, result);
        let zeros = [operands[0], size].map(|word| terms.with(Eq, word, 0));
        return vec![terms.not(is_nan), terms.equal(is_negative, signed), terms.equal(zeros[0], zeros[1])];
    };
    let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
    let is = |terms: &mut Terms, format: Format, float, bits: u128| {
        let size = terms.magnitude(format, float);
        terms.with(Eq, size, bits as i128)
    };
    let [infinite, zero] = [from.infinity(), 0].map(|bits| [a, b].map(|float| is(terms, from, float, bits)));
    let signs = [a, b].map(|float| terms.is_negative(float));
    let signs_differ = terms.binary(Xor, signs[0], signs[1]);
    let mut invalid: Vec<Term> = operands.iter().map(|&float| terms.is_nan(from, float)).collect();
    invalid.extend(match operation {
        Arithmetic::Add => vec![terms.all([infinite[0], infinite[1], signs_differ])],
        Arithmetic::Mul | Arithmetic::Fma => {
            vec![terms.and(infinite[0], zero[1]), terms.and(zero[0], infinite[1])]
        }
        Arithmetic::Div => vec![terms.all(infinite), terms.all(zero)],
        Arithmetic::Rem => vec![infinite[0], zero[1]],
        Arithmetic::Sqrt => vec![terms.unless(signs[0], zero[0])],
        _ => vec![],
    });
    let (invalid, nan) = (terms.any(invalid), terms.constant(to.width(), to.nan()));
    let (is_plain_nan, is_number) = (terms.equal(result, nan), terms.not(is_nan));
    let mut cases = vec![(invalid, is_nan), (is_nan, is_plain_nan)];
    let (keeps_sign, is_infinite, is_zero) =
        (terms.equal(is_negative, signs[0]), is(terms, to, result, to.infinity()), is(terms, to, result, 0));
    let (one, sizes) = (from.encode(1.0), [a, b].map(|float| terms.magnitude(from, float)));
    let same_size = terms.equal(sizes[0], sizes[1]);
    let by_one = |terms: &mut Terms, factor: usize| {
        let size = terms.magnitude(to, result);
        (terms.with(Eq, sizes[factor], one as i128), terms.equal(size, sizes[1 - factor]))
    };
    let when_number = match operation {
        Arithmetic::Fma => {
            let (addend, vanishes) = (operands[2], terms.any(zero));
            let is_idle = is(terms, from, addend, 0);
            let (stays, is_zero_sum) = (terms.unless(vanishes, is_idle), terms.and(vanishes, is_idle));
            vec![(stays, terms.equal(result, addend)), (is_zero_sum, is_zero)]
        }
        Arithmetic::Add => {
            let (same_sign, either) = (terms.not(signs_differ), terms.any(infinite));
            let only_first = terms.unless(zero[1], zero[0]);
            let only_second = terms.unless(zero[0], zero[1]);
            let (cancel, both_zero) = (terms.and(same_size, signs_differ), terms.all(zero));
            let (vanishes, first_is_larger) =
                (terms.or(cancel, both_zero), terms.binary(Ult, sizes[1], sizes[0]));
            let second_is_larger = terms.binary(Ult, sizes[0], sizes[1]);
            vec![
                (Term::TRUE, terms.equal(is_zero, vanishes)),
                (cancel, terms.not(is_negative)),
                (first_is_larger, keeps_sign),
                (second_is_larger, terms.equal(is_negative, signs[1])),
                (same_sign, keeps_sign),
                (either, is_infinite),
                (only_first, terms.equal(result, a)),
                (only_second, terms.equal(result, b)),
            ]
        }
        Arithmetic::Mul => vec![
            (Term::TRUE, terms.equal(is_negative, signs_differ)),
            (terms.any(zero), is_zero),
            by_one(terms, 0),
            by_one(terms, 1),
            (terms.any(infinite), is_infinite),
        ],
        Arithmetic::Div => vec![
            (Term::TRUE, terms.equal(is_negative, signs_differ)),
            (terms.or(zero[0], infinite[1]), is_zero),
            (same_size, is(terms, to, result, one)),
            by_one(terms, 1),
            (terms.or(infinite[0], zero[1]), is_infinite),
        ],
        Arithmetic::Convert if from.width() < to.width() => {
            vec![
                (Term::TRUE, keeps_sign),
                (Term::TRUE, terms.equal(zero[0], is_zero)),
                (Term::TRUE, terms.equal(infinite[0], is_infinite)),
            ]
        }
        _ => vec![(Term::TRUE, keeps_sign), (zero[0], is_zero), (infinite[0], is_infinite)],
    };
    cases.extend(when_number.into_iter().map(|(when, then)| (terms.and(is_number, when), then)));
    // A product may also be infinite, and meet the other infinity.
    let may_cancel = if operation == Arithmetic::Fma { terms.any(infinite) } else { Term::FALSE };
    cases.push((is_nan, terms.or(invalid, may_cancel)));
    cases.into_iter().map(|(when, then)| terms.implies(when, then)).collect()
}

/// `goal` with an unknown for each term that lies `depth` ops below its conjuncts, at the least.
pub(super) fn forget_below(terms: &mut Terms, goal: Term, depth: u32) -> Term {
    let mut layer: Vec<Term> = terms.literals(goal, true).into_iter().map(|(term, _)| term).collect();
    let mut seen: FxHashSet<Term> = layer.iter().copied().collect();
    for _ in 0..depth {
        layer = layer
            .iter()
            .flat_map(|&term| &terms[term].operands)
            .copied()
            .filter(|&it| seen.insert(it))
            .collect();
    }
    layer.retain(|&term| !terms[term].operands.is_empty());
    let unknowns = layer.into_iter().map(|term| (term, terms.fresh(plain(terms.bits(term))))).collect();
    terms.substitute(goal, &unknowns)
}
