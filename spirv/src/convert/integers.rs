//! Integers of 1 to 64 bits.
//!
//! An `i1` is a boolean, and one of a width that SPIR-V lacks is held in 32 or 64 bits with zeros above it. An op
//! extends such operands as it needs them, and cuts its result down again.

use egret_ir::{Type, ValueId};
use spirv::{GlslStd450Op as Gl, Op as Core};

use super::code::{BOOL, Code, I32};
use crate::dialect::types::Compound;

/// By the numbers of `arith.cmpi`.
const PREDICATES: [Core; 10] = [
    Core::IEqual,
    Core::INotEqual,
    Core::SLessThan,
    Core::SLessThanEqual,
    Core::SGreaterThan,
    Core::SGreaterThanEqual,
    Core::ULessThan,
    Core::ULessThanEqual,
    Core::UGreaterThan,
    Core::UGreaterThanEqual,
];

/// The type that holds an integer of `width` bits.
pub fn holder(width: u32) -> Type {
    Type::integer(if matches!(width, 1 | 8 | 16) { width } else { width.next_multiple_of(32) })
}

impl Code<'_> {
    /// `value` as a number that is no boolean, extended with zeros.
    pub fn unsigned(&self, value: ValueId) -> ValueId {
        match self.width(value) {
            1 => self.select(value, self.constant(&I32, 1), self.constant(&I32, 0)),
            _ => value,
        }
    }

    /// Likewise, extended with the sign of its `width` bits.
    pub fn signed(&self, value: ValueId, width: u32) -> ValueId {
        let value = self.unsigned(value);
        let spare = i64::from(self.width(value) - width);
        if spare == 0 {
            return value;
        }
        self.shift(Core::ShiftRightArithmetic, self.shift(Core::ShiftLeftLogical, value, spare), spare)
    }

    pub fn shift(&self, code: Core, value: ValueId, amount: i64) -> ValueId {
        self.alike(code, &[value, self.like(value, amount)])
    }

    /// The low `width` bits of a number, in their [`holder`]. A narrower number is extended with zeros.
    pub fn wrap(&self, number: ValueId, width: u32) -> ValueId {
        let masked = |value| self.alike(Core::BitwiseAnd, &[value, self.like(value, !(-1 << width))]);
        if width == 1 {
            return self.test(Core::INotEqual, &[masked(number), self.like(number, 0)]);
        }
        let held = self.cast(Core::UConvert, number, holder(width));
        if self.width(held) == width { held } else { masked(held) }
    }

    pub fn resize(&self, value: ValueId, [from, to]: [u32; 2], is_signed: bool) -> ValueId {
        match is_signed && to > from {
            true => self.wrap(self.cast(Core::SConvert, self.signed(value, from), holder(to)), to),
            false => self.wrap(self.unsigned(value), to),
        }
    }

    pub fn compare_integers(&self, predicate: usize, operands: &[ValueId], width: u32) -> ValueId {
        let extend = |value| {
            if (2..6).contains(&predicate) { self.signed(value, width) } else { self.unsigned(value) }
        };
        self.test(PREDICATES[predicate], &[extend(operands[0]), extend(operands[1])])
    }

    /// The op of `arith` or `math` called `name`, whose one result is like its operands.
    pub fn integer_op(&self, name: &str, operands: &[ValueId], width: u32) -> Option<ValueId> {
        let unsigned = || operands.iter().map(|&it| self.unsigned(it)).collect::<Vec<_>>();
        let signed = || operands.iter().map(|&it| self.signed(it, width)).collect::<Vec<_>>();
        let bitwise = |on_booleans, code| self.alike(if width == 1 { on_booleans } else { code }, operands);
        let number = match name {
            "andi" => return Some(bitwise(Core::LogicalAnd, Core::BitwiseAnd)),
            "ori" => return Some(bitwise(Core::LogicalOr, Core::BitwiseOr)),
            "xori" => return Some(bitwise(Core::LogicalNotEqual, Core::BitwiseXor)),
            "addi" => self.alike(Core::IAdd, &unsigned()),
            "subi" => self.alike(Core::ISub, &unsigned()),
            "muli" => self.alike(Core::IMul, &unsigned()),
            "divui" => self.alike(Core::UDiv, &unsigned()),
            "remui" => self.alike(Core::UMod, &unsigned()),
            "divsi" => self.alike(Core::SDiv, &signed()),
            "remsi" => self.divide(&signed()).1,
            "ceildivui" => {
                let operands = unsigned();
                let rest = self.alike(Core::UMod, &operands);
                let is_inexact = self.test(Core::INotEqual, &[rest, self.like(rest, 0)]);
                self.add_if(is_inexact, self.alike(Core::UDiv, &operands), 1)
            }
            "ceildivsi" => self.rounded_quotient(&signed(), Core::SGreaterThanEqual, 1),
            "floordivsi" => self.rounded_quotient(&signed(), Core::SLessThan, -1),
            "shli" => self.alike(Core::ShiftLeftLogical, &unsigned()),
            "shrui" => self.alike(Core::ShiftRightLogical, &unsigned()),
            "shrsi" => self.alike(
                Core::ShiftRightArithmetic,
                &[self.signed(operands[0], width), self.unsigned(operands[1])],
            ),
            "minui" => self.call(Gl::UMin, &unsigned()),
            "maxui" => self.call(Gl::UMax, &unsigned()),
            "minsi" => self.call(Gl::SMin, &signed()),
            "maxsi" => self.call(Gl::SMax, &signed()),
            "absi" => self.call(Gl::SAbs, &signed()),
            "ctpop" => self.count_ones(unsigned()[0]),
            "ctlz" => self.alike(
                Core::ISub,
                &[self.constant(&I32, (width - 1).into()), self.highest_bit(unsigned()[0])],
            ),
            "cttz" => {
                let value = unsigned()[0];
                let less = self.alike(Core::ISub, &[value, self.like(value, 1)]);
                let below = self.alike(Core::BitwiseAnd, &[self.alike(Core::Not, &[value]), less]);
                self.count_ones(self.unsigned(self.wrap(below, width)))
            }
            _ => return None,
        };
        Some(self.wrap(number, width))
    }

    /// The op of `arith` called `name`, which has two results.
    pub fn extended_op(&self, name: &str, operands: &[ValueId], width: u32) -> Option<Vec<ValueId>> {
        let (code, is_signed) = match name {
            "addui_extended" => {
                let sum = self.integer_op("addi", operands, width)?;
                return Some(vec![
                    sum,
                    self.test(Core::ULessThan, &[self.unsigned(sum), self.unsigned(operands[0])]),
                ]);
            }
            "mulsi_extended" => (Core::SMulExtended, true),
            "mului_extended" => (Core::UMulExtended, false),
            _ => return None,
        };
        let full = width.next_multiple_of(32);
        let factors = [0, 1].map(|at| self.resize(operands[at], [width, full], is_signed));
        let pair = Compound::Struct { members: vec![(holder(full), None); 2], is_block: false };
        let product = self.typed(code, &factors, pair.ty());
        let [low, mut high] = [0, 1].map(|at| self.extract(product, at, holder(full)));
        if width < full {
            let upper = self.shift(Core::ShiftLeftLogical, high, (full - width).into());
            high =
                self.alike(Core::BitwiseOr, &[upper, self.shift(Core::ShiftRightLogical, low, width.into())]);
        }
        Some(vec![self.wrap(low, width), self.wrap(high, width)])
    }

    fn add_if(&self, condition: ValueId, value: ValueId, amount: i64) -> ValueId {
        self.select(condition, self.alike(Core::IAdd, &[value, self.like(value, amount)]), value)
    }

    /// The signed quotient and remainder. Vulkan leaves `OpSRem` undefined for negative operands.
    fn divide(&self, operands: &[ValueId]) -> (ValueId, ValueId) {
        let quotient = self.alike(Core::SDiv, operands);
        (quotient, self.alike(Core::ISub, &[operands[0], self.alike(Core::IMul, &[quotient, operands[1]])]))
    }

    /// Adds `step` to an inexact quotient if the product of the signs compares to zero as `side` says.
    fn rounded_quotient(&self, operands: &[ValueId], side: Core, step: i64) -> ValueId {
        let ((quotient, rest), zero) = (self.divide(operands), self.like(operands[0], 0));
        let is_on_side = self.test(side, &[self.alike(Core::BitwiseXor, operands), zero]);
        let moves = self.test(Core::LogicalAnd, &[self.test(Core::INotEqual, &[rest, zero]), is_on_side]);
        self.add_if(moves, quotient, step)
    }

    /// The words of a number, the low one first. Vulkan counts bits only in 32.
    fn words(&self, number: ValueId) -> (ValueId, Option<ValueId>) {
        let high = (self.width(number) == 64).then(|| self.shift(Core::ShiftRightLogical, number, 32));
        (self.wrap(number, 32), high.map(|high| self.wrap(high, 32)))
    }

    fn count_ones(&self, number: ValueId) -> ValueId {
        let ((low, high), count) = (self.words(number), |word| self.alike(Core::BitCount, &[word]));
        high.into_iter().fold(count(low), |sum, high| self.alike(Core::IAdd, &[sum, count(high)]))
    }

    /// -1 for zero.
    fn highest_bit(&self, number: ValueId) -> ValueId {
        let ((low, high), find) = (self.words(number), |word| self.call(Gl::FindUMsb, &[word]));
        let Some(high) = high else { return find(low) };
        let in_high = self.alike(Core::IAdd, &[find(high), self.like(high, 32)]);
        self.select(self.test(Core::IEqual, &[high, self.like(high, 0)]), find(low), in_high)
    }

    pub fn not(&self, condition: ValueId) -> ValueId {
        self.typed(Core::LogicalNot, &[condition], BOOL)
    }
}
