//! Tries corner values and random inputs. Most wrong rewrites fail here, before any solver starts.

use egret_rules::{Format, Scalar};
use fastrand::Rng;

use crate::term::{Evaluator, Model, Number, Role, Term, Terms, ones};

const FLOATS: [f64; 10] = [0.0, 1.0, 2.0, 3.0, 0.5, 0.1, 10.0, f64::INFINITY, f64::NAN, 1e30];

/// A model of `goal` among `rounds` guesses. The same arguments give the same guesses.
pub(super) fn find(terms: &Terms, goal: Term, rounds: u32, seed: u64) -> Option<Model> {
    let mut evaluator = Evaluator::new(terms, &[goal]);
    let constant = |&term: &Term| Some((terms.bits(term), terms.value(term)?.clone()));
    let (mut hints, mut random): (Vec<_>, _) =
        (evaluator.cone().iter().filter_map(constant).collect(), Rng::with_seed(seed));
    let constants = hints.len();
    let mut model = Model::default();
    for round in 0..rounds {
        model.entries.clear();
        hints.truncate(constants);
        evaluator.run_with(|symbol, arguments| {
            let guess = || match terms.role(symbol) {
                Role::Exception => (round % 4 == 3 && random.u8(..3) == 0).into(),
                Role::Value(scalar) => {
                    let number = guess(&mut random, scalar, &hints);
                    hints.push((scalar.width(), number.clone()));
                    number
                }
            };
            model.entries.entry((symbol, arguments)).or_insert_with(guess).clone()
        });
        if evaluator.value(goal).bit(0) {
            return Some(model);
        }
    }
    None
}

/// `hints` are the constants of the goal and the guesses so far, with their widths.
fn guess(random: &mut Rng, scalar: Scalar, hints: &[(u32, Number)]) -> Number {
    let (width, all) = (scalar.width(), ones(scalar.width()));
    let hint = random.choice(hints).filter(|hint| hint.0 == width).map(|hint| hint.1.clone());
    let near = |number: Number, random: &mut Rng| number + &all + random.u8(..3);
    let number = match (random.u8(..10), scalar.format(), hint) {
        (0..3, _, Some(hint)) => near(hint, random),
        (0..8, Some(format), _) => float(random, format).into(),
        (0..4, ..) => random.u8(..9).into(),
        (4, ..) => &all ^ Number::from(random.u8(..4)),
        (5, ..) => near(Number::from(1u8) << (width - 1), random),
        (6, ..) => near(Number::from(1u8) << random.u32(..width), random),
        (7, ..) => random.u32(..=width).into(),
        _ => Number::new((0..width.div_ceil(32)).map(|_| random.u32(..)).collect()),
    };
    number & all
}

fn float(random: &mut Rng, format: Format) -> u128 {
    let extremes =
        [1, format.infinity() - 1, format.infinity() + 1, format.nan() + 1, 1 << format.fraction_bits()];
    let size = match random.usize(..FLOATS.len() + extremes.len()) {
        position @ ..10 => format.encode(FLOATS[position]) & !format.sign(),
        position => extremes[position - FLOATS.len()],
    };
    if random.u8(..3) == 0 { size | format.sign() } else { size }
}
