//! The laws of rounding hold on numbers.

use egret_rules::Primitive::{Add, Mul, Sub};
use egret_rules::{Arithmetic, Format, Scalar, mask};
use fastrand::Rng;

use crate::solve::laws::{double_rounding, exact_operands};
use crate::term::testing::{corner_floats, sample_of, seeds};
use crate::term::{Evaluator, Role, Term, Terms};

/// Evaluates the law that `state` makes of two unknowns, if it makes one, at each pair.
fn assert_holds(
    scalar: Scalar,
    pairs: impl Iterator<Item = [u128; 2]>,
    what: &str,
    state: impl FnOnce(&mut Terms, [Term; 2]) -> Option<Term>,
) -> bool {
    let mut terms = Terms::new();
    let unknowns = [(); 2].map(|()| terms.fresh(Role::Value(scalar)));
    let Some(law) = state(&mut terms, unknowns) else { return false };
    let mut evaluator = Evaluator::new(&terms, &[law]);
    for pair in pairs {
        evaluator
            .run_with(|symbol, _| pair[usize::from(terms.as_unknown(unknowns[1]) == Some(symbol))].into());
        assert!(evaluator.value(law).bit(0), "{what} of {scalar} at {pair:x?}");
    }
    true
}

#[test]
fn rounding_twice_is_harmless_where_the_law_says() {
    use Arithmetic::{Add, Div, Mul, Rem, Sqrt};
    let mut stated = 0;
    for formats @ [narrow, _] in Format::ALL.into_iter().flat_map(|a| Format::ALL.map(|b| [a, b])) {
        for (operation, arity) in [(Add, 2), (Mul, 2), (Div, 2), (Rem, 2), (Sqrt, 1)] {
            let (scalar, corners) = (Scalar::Float(narrow), corner_floats(narrow));
            let sampled =
                seeds(300).map(Rng::with_seed).map(|mut it| [(); 2].map(|()| sample_of(&mut it, scalar)));
            let pairs = corners.iter().flat_map(|&a| corners.iter().map(move |&b| [a, b])).chain(sampled);
            let state = |terms: &mut Terms, pair: [Term; 2]| {
                double_rounding(terms, operation, formats, &pair[..arity])
            };
            stated += u32::from(assert_holds(scalar, pairs, &format!("{operation:?} in {formats:?}"), state));
        }
    }
    assert_eq!(stated, 8 * 4 + 9);
}

#[test]
fn exact_operands_round_once() {
    for (format, width) in
        Format::ALL.into_iter().flat_map(|it| [1, 4, 9, 12, 13, 26, 64, 128].map(|width| (it, width)))
    {
        for conversion in [Arithmetic::FromSigned, Arithmetic::FromUnsigned] {
            for operation in [Add, Sub, Mul] {
                let number = |random: &mut Rng| {
                    (random.i128(..) >> random.u32(127 - width.min(127)..128)) as u128 & mask(width)
                };
                let pairs = seeds(200).map(Rng::with_seed).map(|mut it| [(); 2].map(|()| number(&mut it)));
                let state = |terms: &mut Terms, pair| {
                    exact_operands(terms, conversion, Scalar::Float(format), operation, pair)
                };
                let what = format!("{operation:?} after {conversion:?} to {format}");
                assert!(assert_holds(Scalar::Int(width as u16), pairs, &what, state));
            }
        }
    }
}
