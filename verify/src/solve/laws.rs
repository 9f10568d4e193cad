//! Theorems about several roundings at once, which no circuit of 64 bits could be searched for.
//!
//! Each is true of IEEE 754's operations, so a goal may take it as a further conjunct. It then
//! survives when those operations become unknown functions.

use egret_rules::Primitive::{self, *};
use egret_rules::{Arithmetic, Domain, Format, Scalar};

use crate::term::{Op, Term, Terms};

/// Only a goal with at most this many roundings gets laws, since they relate several each.
const MAX_ROUNDINGS: usize = 12;

#[derive(Clone, Copy)]
struct Rounded {
    term: Term,
    operation: Arithmetic,
    from: Scalar,
    to: Scalar,
}

impl Rounded {
    /// Whether it is the same operation on the same types.
    fn has_the_types_of(&self, other: &Self) -> bool {
        (self.operation, self.from, self.to) == (other.operation, other.from, other.to)
    }
}

/// `goal`, and the laws that are about its roundings.
pub(super) fn with_laws(terms: &mut Terms, goal: Term) -> Term {
    let rounded = |term: Term| match terms[term].op {
        Op::Arithmetic(operation, from, to) => Some(Rounded { term, operation, from, to }),
        _ => None,
    };
    let all: Vec<Rounded> = terms.cone(&[goal]).into_iter().filter_map(rounded).collect();
    if all.len() > MAX_ROUNDINGS {
        return goal;
    }
    let mut laws = vec![goal];
    for first in &all {
        for second in &all {
            let operands = terms[first.term].operands.to_vec();
            match (first.to, second.from, second.operation) {
                (Scalar::Float(narrow), Scalar::Float(wide), Arithmetic::Convert)
                    if second.to == first.to =>
                {
                    laws.extend(double_rounding(terms, first.operation, [narrow, wide], &operands));
                }
                (_, _, Arithmetic::FromSigned | Arithmetic::FromUnsigned)
                    if first.has_the_types_of(second) =>
                {
                    let pair = [operands[0], terms[second.term].operands[0]];
                    for (float, integer) in
                        [(Arithmetic::Add, Add), (Arithmetic::Add, Sub), (Arithmetic::Mul, Mul)]
                    {
                        if all.iter().any(|it| (it.operation, it.to) == (float, first.to)) {
                            laws.extend(exact_operands(terms, first.operation, first.to, integer, pair));
                        }
                    }
                }
                _ => {}
            }
        }
    }
    terms.all(laws)
}

/// Computing in a format with twice the precision and two bits more, and with a wider range, and
/// then rounding again, gives what computing in the narrow one does. A remainder is always exact.
pub(super) fn double_rounding(
    terms: &mut Terms,
    operation: Arithmetic,
    [narrow, wide]: [Format; 2],
    operands: &[Term],
) -> Option<Term> {
    let holds = match operation {
        Arithmetic::Add | Arithmetic::Mul | Arithmetic::Div | Arithmetic::Sqrt => {
            wide.fraction_bits() >= 2 * narrow.fraction_bits() + 3
                && wide.exponent_bits() > narrow.exponent_bits()
        }
        Arithmetic::Rem => wide.width() > narrow.width(),
        _ => false,
    };
    let (narrow, wide) = holds.then_some((Scalar::Float(narrow), Scalar::Float(wide)))?;
    let extended: Vec<Term> =
        operands.iter().map(|&it| terms.arithmetic(Arithmetic::Convert, narrow, wide, &[it])).collect();
    let precise = terms.arithmetic(operation, wide, wide, &extended);
    let twice = terms.arithmetic(Arithmetic::Convert, wide, narrow, &[precise]);
    let once = terms.arithmetic(operation, narrow, narrow, operands);
    Some(terms.equal(once, twice))
}

/// If two integers become floats exactly, an operation on those rounds the true result once, as
/// converting that result does. Only the sign of a zero product may differ.
pub(super) fn exact_operands(
    terms: &mut Terms,
    conversion: Arithmetic,
    to: Scalar,
    operation: Primitive,
    [a, b]: [Term; 2],
) -> Option<Term> {
    let (format, width, is_signed) = (to.format()?, terms.bits(a), conversion == Arithmetic::FromSigned);
    let (from, precision) = (Scalar::int(width)?, format.fraction_bits() + 1);
    let overflow = match (operation, is_signed) {
        (Add, true) => SaddOverflows,
        (Add, false) => UaddOverflows,
        (Sub, true) => SsubOverflows,
        (Sub, false) => UsubOverflows,
        (_, true) => SmulOverflows,
        (_, false) => UmulOverflows,
    };
    let overflows = terms.binary(overflow, a, b);
    let mut conditions = vec![terms.not(overflows)];
    for integer in [a, b].into_iter().filter(|_| width > precision) {
        let high = terms.with(if is_signed { Ashr } else { Lshr }, integer, precision.into());
        let ways = [0, if is_signed { -1 } else { 0 }].map(|fill| terms.with(Eq, high, fill));
        conditions.push(terms.any(ways));
    }
    let result = terms.binary(operation, a, b);
    if operation == Mul && is_signed {
        let (negatives, zeros) =
            ([a, b].map(|it| terms.is_negative(it)), [a, b].map(|it| terms.with(Eq, it, 0)));
        let signs = [terms.any(negatives), terms.any(zeros)];
        let is_minus_zero = terms.all(signs);
        conditions.push(terms.not(is_minus_zero));
    }
    let [x, mut y, expected] = [a, b, result].map(|it| terms.arithmetic(conversion, from, to, &[it]));
    if operation == Sub {
        y = terms.with(Xor, y, format.sign() as i128);
    }
    let found =
        terms.arithmetic(if operation == Mul { Arithmetic::Mul } else { Arithmetic::Add }, to, to, &[x, y]);
    let (applies, agree) = (terms.all(conditions), terms.equal(found, expected));
    Some(terms.implies(applies, agree))
}
