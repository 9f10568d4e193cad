//! Ops' definitions, unfolded once into a list of primitives that runs quickly on many inputs.

use egret_rules::{Arithmetic, Concrete, Domain, Primitive, Scalar, mask};
use rustc_hash::FxHashMap;

/// [`Concrete::apply`], without a call for the primitives that searches spend their time in.
#[inline]
pub(super) fn apply(primitive: Primitive, width: u32, result_width: u32, [a, b, c]: [u128; 3]) -> u128 {
    use Primitive::*;
    match primitive {
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Eq => (a == b).into(),
        Ult => (a < b).into(),
        Slt => (a ^ 1 << (width - 1) < b ^ 1 << (width - 1)).into(),
        Ite if a == 1 => b,
        Ite => c,
        Not => !a & u128::MAX >> (128 - width),
        _ => Concrete.apply(primitive, width, result_width, &[a, b, c]),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    primitive: Primitive,
    width: u32,
    result_width: u32,
    operands: [usize; 3],
}

/// A domain whose values are registers.
#[derive(Default)]
pub(super) struct Tape {
    pub registers: Vec<u128>,
    is_constant: Vec<bool>,
    steps: Vec<(Step, usize)>,
    constants: FxHashMap<u128, usize>,
    results: FxHashMap<Step, usize>,
}

impl Tape {
    pub fn input(&mut self) -> usize {
        self.registers.push(0);
        self.is_constant.push(false);
        self.registers.len() - 1
    }

    pub fn run(&mut self) {
        let registers = &mut self.registers[..];
        for &(Step { primitive, width, result_width, operands: [a, b, c] }, result) in &self.steps {
            registers[result] =
                apply(primitive, width, result_width, [registers[a], registers[b], registers[c]]);
        }
    }
}

impl Domain for Tape {
    type Bits = usize;

    fn constant(&mut self, width: u32, bits: u128) -> usize {
        let bits = bits & mask(width);
        self.constants.get(&bits).copied().unwrap_or_else(|| {
            let register = self.input();
            (self.registers[register], self.is_constant[register]) = (bits, true);
            self.constants.insert(bits, register);
            register
        })
    }

    fn apply(&mut self, primitive: Primitive, width: u32, result_width: u32, operands: &[usize]) -> usize {
        let operands = [0, 1, 2].map(|position| operands[position.min(operands.len() - 1)]);
        let known = operands.map(|register| self.is_constant[register].then(|| self.registers[register]));
        match (primitive, known) {
            (_, [Some(a), Some(b), Some(c)]) => {
                return self.constant(result_width, apply(primitive, width, result_width, [a, b, c]));
            }
            (Primitive::Or, [Some(0), ..]) | (Primitive::And, [_, Some(0), _]) => return operands[1],
            (Primitive::Or, [_, Some(0), _]) | (Primitive::And, [Some(0), ..]) => return operands[0],
            _ => {}
        }
        let step = Step { primitive, width, result_width, operands };
        self.results.get(&step).copied().unwrap_or_else(|| {
            let result = self.input();
            self.steps.push((step, result));
            self.results.insert(step, result);
            result
        })
    }

    /// Changes with floats go to the prover. A user's op that computes with them inside reads 0 here,
    /// which can mislead the search but not the proof.
    fn arithmetic(&mut self, _: Arithmetic, _: Scalar, to: Scalar, _: &[usize]) -> usize {
        self.constant(to.width(), 0)
    }
}
