//! The domain of formulas. It folds constants and keeps truth values as Booleans, and leaves wider
//! values to a [`Theory`].

use egret_rules::{Arithmetic, Concrete, Domain, Primitive, Scalar};
use z3::Model;
use z3::ast::Bool;

/// A way to put bit-vectors of two or more bits to the solver.
pub(crate) trait Theory {
    type Word: Clone;

    fn solver() -> z3::Solver;
    fn literal(width: u32, bits: u128) -> Self::Word;
    /// A new unknown, and what it must satisfy to have `width` bits.
    fn unknown(width: u32) -> (Self::Word, Option<Bool>);
    fn choose(condition: &Bool, then: &Self::Word, otherwise: &Self::Word) -> Self::Word;
    fn is_odd(word: &Self::Word) -> Bool;
    /// `None` where the theory cannot say it. `known` is the last operand, if it is a constant.
    fn apply(
        primitive: Primitive,
        widths: (u32, u32),
        operands: &[Self::Word],
        known: Option<u128>,
    ) -> Option<Formula<Self::Word>>;
    fn read(model: &Model, word: &Self::Word) -> Option<u128>;
}

#[derive(Clone)]
pub(crate) enum Formula<W> {
    Known(u128),
    Truth(Bool),
    Word(W),
}

pub(crate) struct Encoder<T: Theory> {
    /// What the unknowns must satisfy.
    pub constraints: Vec<Bool>,
    /// Whether the theory could say everything. If not, the formulas mean nothing.
    pub complete: bool,
    theory: std::marker::PhantomData<T>,
}

impl<T: Theory> Encoder<T> {
    pub fn new() -> Self {
        Self { constraints: Vec::new(), complete: true, theory: std::marker::PhantomData }
    }

    pub fn unknown(&mut self, width: u32) -> Formula<T::Word> {
        if width == 1 {
            return Formula::Truth(Bool::fresh_const("bit"));
        }
        let (word, constraint) = T::unknown(width);
        self.constraints.extend(constraint);
        Formula::Word(word)
    }

    /// A formula of one bit, as a Boolean.
    pub fn truth(formula: &Formula<T::Word>) -> Bool {
        match formula {
            Formula::Known(bit) => Bool::from_bool(*bit == 1),
            Formula::Truth(truth) => truth.clone(),
            Formula::Word(word) => T::is_odd(word),
        }
    }

    pub fn read(model: &Model, formula: &Formula<T::Word>) -> Option<u128> {
        match formula {
            Formula::Known(bits) => Some(*bits),
            Formula::Truth(truth) => model.eval(truth, true)?.as_bool().map(u128::from),
            Formula::Word(word) => T::read(model, word),
        }
    }

    fn word(formula: &Formula<T::Word>, width: u32) -> T::Word {
        match formula {
            Formula::Known(bits) => T::literal(width, *bits),
            Formula::Truth(truth) => T::choose(truth, &T::literal(width, 1), &T::literal(width, 0)),
            Formula::Word(word) => word.clone(),
        }
    }

    fn propositional(primitive: Primitive, operands: &[Formula<T::Word>]) -> Option<Formula<T::Word>> {
        use Formula::Known;
        let truth = |position: usize| Self::truth(&operands[position]);
        Some(Formula::Truth(match (primitive, operands) {
            (Primitive::And, [Known(0), _] | [_, Known(0)]) => return Some(Known(0)),
            (Primitive::Or, [Known(1), _] | [_, Known(1)]) => return Some(Known(1)),
            (Primitive::And | Primitive::Or, [Known(_), other] | [other, Known(_)]) => {
                return Some(other.clone());
            }
            (Primitive::And, _) => truth(0) & truth(1),
            (Primitive::Or, _) => truth(0) | truth(1),
            (Primitive::Xor, _) => truth(0) ^ truth(1),
            (Primitive::Not, _) => !truth(0),
            (Primitive::Eq, _) => truth(0).iff(truth(1)),
            (Primitive::Ite, _) => truth(0).ite(&truth(1), &truth(2)),
            _ => return None,
        }))
    }
}

impl<T: Theory> Domain for Encoder<T> {
    type Bits = Formula<T::Word>;

    fn constant(&mut self, width: u32, bits: u128) -> Self::Bits {
        Formula::Known(Concrete.constant(width, bits))
    }

    fn arithmetic(&mut self, _: Arithmetic, _: Scalar, _: Scalar, _: &[Self::Bits]) -> Self::Bits {
        self.complete = false;
        Formula::Known(0)
    }

    fn apply(
        &mut self,
        primitive: Primitive,
        width: u32,
        result_width: u32,
        operands: &[Self::Bits],
    ) -> Self::Bits {
        let known =
            |formula: &Self::Bits| if let Formula::Known(bits) = formula { Some(*bits) } else { None };
        if let Some(numbers) = operands.iter().map(known).collect::<Option<Vec<_>>>() {
            return Formula::Known(Concrete.apply(primitive, width, result_width, &numbers));
        }
        if let (Primitive::Ite, [Formula::Known(condition), then, otherwise]) = (primitive, operands) {
            return if *condition == 1 { then } else { otherwise }.clone();
        }
        if let Some(formula) = (width == 1).then(|| Self::propositional(primitive, operands)).flatten() {
            return formula;
        }
        if let (Primitive::Ite, [condition, then, otherwise]) = (primitive, operands) {
            let arms = [then, otherwise].map(|arm| Self::word(arm, width));
            return Formula::Word(T::choose(&Self::truth(condition), &arms[0], &arms[1]));
        }
        let words: Vec<T::Word> = operands.iter().map(|operand| Self::word(operand, width)).collect();
        match T::apply(primitive, (width, result_width), &words, operands.last().and_then(known)) {
            Some(Formula::Word(word)) if result_width == 1 => Formula::Truth(T::is_odd(&word)),
            Some(formula) => formula,
            None => {
                self.complete = false;
                Formula::Known(0)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use egret_rules::{Concrete, Domain, Primitive, mask};
    use z3::SatResult;

    use super::{Encoder, Formula, Theory};
    use crate::bit_vectors::BitVectors;
    use crate::integers::Integers;

    fn sample(random: &mut fastrand::Rng, width: u32) -> u128 {
        let corners =
            [0, 1, 2, u128::MAX, 1 << (width - 1), mask(width - 1), width.into(), (width - 1).into()];
        (if random.bool() { corners[random.usize(..corners.len())] } else { random.u128(..) }) & mask(width)
    }

    /// Pins unknowns to samples, and returns how many results were compared.
    fn agrees_with_the_interpreter<T: Theory>() -> usize {
        let mut random = fastrand::Rng::with_seed(1);
        let mut compared = 0;
        for (&primitive, width) in
            Primitive::ALL.iter().flat_map(|p| [1, 2, 3, 8, 16, 33, 128].map(|w| (p, w)))
        {
            let solver = z3::Solver::new();
            let mut results = Vec::new();
            for round in 0..12 {
                let mut encoder = Encoder::<T>::new();
                let result_width = primitive.result_width(width).unwrap_or([1, 2, 8, 40, 128][round % 5]);
                let (mut numbers, mut formulas) = (Vec::new(), Vec::new());
                for position in 0..primitive.arity() {
                    let width = if primitive == Primitive::Ite && position == 0 { 1 } else { width };
                    let number = sample(&mut random, width);
                    let constant = position == 1 && round % 3 == 0;
                    let formula = if constant { Formula::Known(number) } else { encoder.unknown(width) };
                    let pinned =
                        encoder.apply(Primitive::Eq, width, 1, &[formula.clone(), Formula::Known(number)]);
                    solver.assert(Encoder::<T>::truth(&pinned));
                    numbers.push(number);
                    formulas.push(formula);
                }
                let formula = encoder.apply(primitive, width, result_width, &formulas);
                if encoder.complete {
                    results.push((
                        formula,
                        Concrete.apply(primitive, width, result_width, &numbers),
                        numbers,
                    ));
                }
            }
            assert_eq!(solver.check(), SatResult::Sat);
            let model = solver.get_model().unwrap();
            for (formula, expected, numbers) in results {
                assert_eq!(
                    Encoder::<T>::read(&model, &formula),
                    Some(expected),
                    "{primitive:?} i{width} {numbers:?}"
                );
                compared += 1;
            }
        }
        compared
    }

    #[test]
    fn bit_vectors_agree_with_the_interpreter() {
        assert_eq!(agrees_with_the_interpreter::<BitVectors>(), Primitive::ALL.len() * 7 * 12);
    }

    #[test]
    fn integers_agree_with_the_interpreter() {
        assert!(agrees_with_the_interpreter::<Integers>() > 2000);
    }
}
