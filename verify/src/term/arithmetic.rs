//! Takes the easy cases out of products, quotients, shifts and counts.

use egret_rules::Primitive::{self, *};

use super::{Term, Terms, ones};

impl Terms {
    pub(super) fn simplify_numeric(&mut self, primitive: Primitive, a: Term, b: Term) -> Option<Term> {
        let width = self.bits(a);
        match primitive {
            Add | Sub if width == 1 => return Some(self.binary(Xor, a, b)),
            Mul if width == 1 => return Some(self.and(a, b)),
            Ctpop | Ctlz | Cttz => return None,
            Shl | Lshr | Ashr if self.small_value(a) == Some(0) => return Some(a),
            Add | Sub if self.value(a).or(self.value(b)).is_none() => return None,
            _ => {}
        }
        if let Some(cases) = self.in_each_case(b, |terms, case| terms.binary(primitive, a, case)) {
            return Some(cases);
        }
        if let Some(cases) = self.in_each_case(a, |terms, case| terms.binary(primitive, case, b)) {
            return Some(cases);
        }
        let number = self.value(b)?;
        let power = (number.count_ones() == 1).then(|| number.bits() as u32 - 1);
        let (is_zero, is_minus_one) = (number.bits() == 0, self.is_ones(b));
        Some(match (primitive, power) {
            (Shl | Lshr | Ashr, _) if is_zero => a,
            (Shl | Lshr, _) if *number >= width.into() => self.int(width, 0),
            (Ashr, _) if *number >= (width - 1).into() => {
                let (is_negative, zero, all) = (self.is_negative(a), self.int(width, 0), self.int(width, -1));
                self.ite(is_negative, all, zero)
            }
            (Lshr, _) if *number == (width - 1).into() => {
                let is_negative = self.is_negative(a);
                self.zext(is_negative, width)
            }
            (Udiv, Some(power)) => self.with(Lshr, a, power.into()),
            (Urem, Some(power)) => {
                let low = self.number(width, ones(power));
                self.and(a, low)
            }
            (Sdiv, _) if is_minus_one => self.negate(a),
            (Sdiv, Some(0)) => a,
            (Srem, _) if is_minus_one || power == Some(0) => self.int(width, 0),
            (UmulOverflows | SmulOverflows, _) if is_zero => Term::FALSE,
            (UmulOverflows, _) => {
                let most = self.number(width, ones(width) / number);
                self.binary(Ult, most, a)
            }
            (SmulOverflows, _) => self.signed_product_overflows(a, b),
            _ => return None,
        })
    }

    /// With a constant factor other than 0, that is a test of range.
    fn signed_product_overflows(&mut self, a: Term, factor: Term) -> Term {
        let width = self.bits(a);
        let greatest = self.number(width, ones(width - 1));
        let least = self.not(greatest);
        if self.is_ones(factor) {
            return self.equal(a, least);
        }
        let mut bounds = [least, greatest].map(|limit| self.binary(Sdiv, limit, factor));
        if self.is_negative(factor) == Term::TRUE {
            bounds.reverse();
        }
        let outside = [self.binary(Slt, a, bounds[0]), self.binary(Slt, bounds[1], a)];
        self.any(outside)
    }
}
