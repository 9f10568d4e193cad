//! Classes, signs and order of floats, in the integer primitives.

use super::format::Format;
use crate::expr::Domain;
use crate::primitive::Primitive::{self, *};

/// A domain, for floats of one format.
pub(crate) struct Floats<'a, D>(pub &'a mut D, pub Format);

impl<D: Domain> Floats<'_, D> {
    pub fn constant(&mut self, bits: u128) -> D::Bits {
        self.0.constant(self.1.width(), bits)
    }

    pub fn binary(&mut self, primitive: Primitive, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let width = self.1.width();
        self.0.apply(
            primitive,
            width,
            primitive.result_width(width).unwrap_or(width),
            &[a.clone(), b.clone()],
        )
    }

    pub fn with(&mut self, primitive: Primitive, a: &D::Bits, bits: u128) -> D::Bits {
        let constant = self.constant(bits);
        self.binary(primitive, a, &constant)
    }

    pub fn choose(&mut self, condition: D::Bits, then: D::Bits, otherwise: D::Bits) -> D::Bits {
        self.0.apply(Ite, self.1.width(), self.1.width(), &[condition, then, otherwise])
    }

    pub fn negate(&mut self, a: &D::Bits) -> D::Bits {
        self.with(Xor, a, self.1.sign())
    }

    pub fn magnitude(&mut self, a: &D::Bits) -> D::Bits {
        self.with(And, a, self.1.sign() - 1)
    }

    pub fn sign_bit(&mut self, a: &D::Bits) -> D::Bits {
        self.with(Slt, a, 0)
    }

    pub fn with_sign(&mut self, a: &D::Bits, sign_bit: D::Bits) -> D::Bits {
        let magnitude = self.magnitude(a);
        let negative = self.negate(&magnitude);
        self.choose(sign_bit, negative, magnitude)
    }

    /// The magnitude, where it does not matter which NaN that is.
    fn size(&mut self, a: &D::Bits) -> D::Bits {
        let plain = self.0.any_nan(self.1, a);
        self.magnitude(&plain)
    }

    pub fn is_nan(&mut self, a: &D::Bits) -> D::Bits {
        let (infinity, size) = (self.constant(self.1.infinity()), self.size(a));
        self.binary(Ult, &infinity, &size)
    }

    pub fn is_infinite(&mut self, a: &D::Bits) -> D::Bits {
        let size = self.size(a);
        self.with(Eq, &size, self.1.infinity())
    }

    pub fn is_zero(&mut self, a: &D::Bits) -> D::Bits {
        let size = self.size(a);
        self.with(Eq, &size, 0)
    }

    pub fn is_subnormal(&mut self, a: &D::Bits) -> D::Bits {
        let (size, is_zero) = (self.size(a), self.is_zero(a));
        let is_small = self.with(Ult, &size, 1 << self.1.fraction_bits());
        self.unless(is_small, is_zero)
    }

    pub fn is_signalling(&mut self, a: &D::Bits) -> D::Bits {
        let (is_nan, quiet_bit) = (self.is_nan(a), self.with(And, a, self.1.quiet_bit()));
        let is_loud = self.with(Eq, &quiet_bit, 0);
        self.0.logic(And, &[is_nan, is_loud])
    }

    /// Whether `classes`, of 32 bits, has the bit of `llvm.is.fpclass` that `a` belongs to.
    pub fn is_among(&mut self, a: &D::Bits, classes: &D::Bits) -> D::Bits {
        let has: [D::Bits; 10] = std::array::from_fn(|bit| {
            let operands = [classes.clone(), self.0.constant(32, bit as u128)];
            let shifted = self.0.apply(Lshr, 32, 32, &operands);
            self.0.apply(Zext, 32, 1, &[shifted])
        });
        let (is_negative, is_signalling) = (self.sign_bit(a), self.is_signalling(a));
        let cases = [
            (self.is_subnormal(a), &is_negative, 4, 7),
            (self.is_zero(a), &is_negative, 5, 6),
            (self.is_infinite(a), &is_negative, 2, 9),
            (self.is_nan(a), &is_signalling, 0, 1),
        ];
        let normal = self.0.logic(Ite, &[is_negative.clone(), has[3].clone(), has[8].clone()]);
        cases.into_iter().fold(normal, |otherwise, (is_such, is_first, first, second)| {
            let such = self.0.logic(Ite, &[is_first.clone(), has[first].clone(), has[second].clone()]);
            self.0.logic(Ite, &[is_such, such, otherwise])
        })
    }

    fn unless(&mut self, holds: D::Bits, exception: D::Bits) -> D::Bits {
        let is_usual = self.0.logic(Not, &[exception]);
        self.0.logic(And, &[holds, is_usual])
    }

    fn are_unordered(&mut self, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let nans = [self.is_nan(a), self.is_nan(b)];
        self.0.logic(Or, &nans)
    }

    fn are_zeros(&mut self, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let zeros = [self.is_zero(a), self.is_zero(b)];
        self.0.logic(And, &zeros)
    }

    /// The order of numbers in which -0 comes before +0.
    pub fn precedes(&mut self, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let (a, b) = (&self.0.any_nan(self.1, a), &self.0.any_nan(self.1, b));
        let signs = [self.sign_bit(a), self.sign_bit(b)];
        let both_negative = self.0.logic(And, &signs);
        let orders = [both_negative, self.binary(Slt, b, a), self.binary(Slt, a, b)];
        self.0.logic(Ite, &orders)
    }

    pub fn is_less(&mut self, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let (precedes, exceptions) = (self.precedes(a, b), [self.are_unordered(a, b), self.are_zeros(a, b)]);
        let exception = self.0.logic(Or, &exceptions);
        self.unless(precedes, exception)
    }

    pub fn is_equal(&mut self, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let (a, b) = (&self.0.any_nan(self.1, a), &self.0.any_nan(self.1, b));
        let (ways, unordered) = ([self.binary(Eq, a, b), self.are_zeros(a, b)], self.are_unordered(a, b));
        let same = self.0.logic(Or, &ways);
        self.unless(same, unordered)
    }

    /// The first of `a` and `b` if `a_wins`, else the second; a NaN if either is one.
    pub fn pick(&mut self, a_wins: D::Bits, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let (plain_a, plain_b) = (self.0.any_nan(self.1, a), self.0.any_nan(self.1, b));
        let (winner, nan) = (self.choose(a_wins, plain_a, plain_b), self.constant(self.1.nan()));
        let unordered = self.are_unordered(a, b);
        self.choose(unordered, nan, winner)
    }
}
