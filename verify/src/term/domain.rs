//! Terms as a domain, and the shorthands for building them. Primitives that no solver has a better
//! way with are spelt out in the others here.

use egret_rules::Primitive::{self, *};
use egret_rules::{Arithmetic, Domain, Format, Scalar};

use super::{Op, STAND_IN, Term, Terms};

impl Domain for Terms {
    type Bits = Term;

    fn constant(&mut self, width: u32, bits: u128) -> Term {
        self.int(width, bits as i128)
    }

    fn width(&mut self, width: u32, measured: u32) -> Term {
        if measured < STAND_IN {
            self.int(width, measured.into())
        } else {
            self.intern(Op::Width(measured), &[], width)
        }
    }

    fn apply(&mut self, primitive: Primitive, width: u32, result_width: u32, operands: &[Term]) -> Term {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let is_symbolic = width.max(result_width) >= STAND_IN;
        match primitive {
            Zext | Sext if width == result_width => a,
            Zext | Sext | Bswap | Bitreverse | UmulHigh | SmulHigh if is_symbolic => {
                self.intern(Op::Primitive(primitive), operands, result_width)
            }
            Zext | Sext if result_width < width => self.truncate(a, result_width),
            Zext => self.zext(a, result_width),
            Ite => self.ite(a, operands[1], b),
            Neg => self.negate(a),
            Abs => {
                let (is_negative, negated) = (self.is_negative(a), self.negate(a));
                self.ite(is_negative, negated, a)
            }
            Bswap if !width.is_multiple_of(8) => a,
            Bswap => self.reverse(a, 8),
            Bitreverse => self.reverse(a, 1),
            Umin | Umax | Smin | Smax => {
                let is_less = self.binary(if matches!(primitive, Umin | Umax) { Ult } else { Slt }, a, b);
                if matches!(primitive, Umin | Smin) {
                    self.ite(is_less, a, b)
                } else {
                    self.ite(is_less, b, a)
                }
            }
            UmulHigh | SmulHigh => {
                let extension = if primitive == UmulHigh { Zext } else { Sext };
                let [a, b] = [a, b].map(|factor| self.apply(extension, width, 2 * width, &[factor]));
                let product = self.binary(Mul, a, b);
                self.extract(product, width, width)
            }
            UsubOverflows => self.binary(Ult, a, b),
            UaddOverflows => {
                let sum = self.binary(Add, a, b);
                self.binary(Ult, sum, a.min(b))
            }
            SaddOverflows | SsubOverflows => {
                let result = self.binary(if primitive == SaddOverflows { Add } else { Sub }, a, b);
                let [a, b, result] = [a, b, result].map(|word| self.is_negative(word));
                let (mixed, flipped) = (self.binary(Xor, a, b), self.binary(Xor, a, result));
                if primitive == SaddOverflows {
                    self.unless(flipped, mixed)
                } else {
                    self.and(flipped, mixed)
                }
            }
            UshlOverflows | SshlOverflows => {
                let shifted = self.binary(Shl, a, b);
                let back = self.binary(if primitive == UshlOverflows { Lshr } else { Ashr }, shifted, b);
                self.differ(back, a)
            }
            _ => self.build(Op::Primitive(primitive), operands, result_width),
        }
    }

    fn arithmetic(&mut self, operation: Arithmetic, from: Scalar, to: Scalar, operands: &[Term]) -> Term {
        self.float_operation(operation, from, to, operands)
    }

    fn approximation(
        &mut self,
        function: egret_rules::FloatPrimitive,
        format: Format,
        operands: &[Term],
    ) -> Term {
        self.unknown(&format!("{} at {format}", function.name()), super::plain(format.width()), operands)
    }

    fn replace_nan(&mut self, format: Format, float: Term, nan: Term) -> Term {
        self.build(Op::ReplaceNan(format), &[float, nan], format.width())
    }

    fn any_nan(&mut self, format: Format, float: &Term) -> Term {
        self.without_nan(format, *float)
    }
}

impl Terms {
    /// A primitive of two operands that is not spelt out in others.
    pub fn binary(&mut self, primitive: Primitive, a: Term, b: Term) -> Term {
        let width = self.bits(a);
        debug_assert_eq!(width, self.bits(b), "{primitive:?}");
        self.build(Op::Primitive(primitive), &[a, b], primitive.result_width(width).unwrap_or(width))
    }

    /// [`Self::binary`] with a constant.
    pub fn with(&mut self, primitive: Primitive, a: Term, value: i128) -> Term {
        let constant = self.int(self.bits(a), value);
        self.binary(primitive, a, constant)
    }

    pub fn not(&mut self, a: Term) -> Term {
        self.build(Op::Primitive(Not), &[a], self.bits(a))
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.binary(And, a, b)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.binary(Or, a, b)
    }

    pub fn unless(&mut self, a: Term, exception: Term) -> Term {
        let usual = self.not(exception);
        self.and(a, usual)
    }

    pub fn implies(&mut self, a: Term, b: Term) -> Term {
        let not_a = self.not(a);
        self.or(not_a, b)
    }

    pub fn all(&mut self, truths: impl IntoIterator<Item = Term>) -> Term {
        truths.into_iter().fold(Term::TRUE, |all, truth| self.and(all, truth))
    }

    pub fn any(&mut self, truths: impl IntoIterator<Item = Term>) -> Term {
        truths.into_iter().fold(Term::FALSE, |any, truth| self.or(any, truth))
    }

    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match condition {
            Term::TRUE => then,
            Term::FALSE => otherwise,
            _ => self.build(Op::Primitive(Ite), &[condition, then, otherwise], self.bits(then)),
        }
    }

    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        self.binary(Eq, a, b)
    }

    pub fn differ(&mut self, a: Term, b: Term) -> Term {
        let same = self.equal(a, b);
        self.not(same)
    }

    /// Unsigned.
    pub fn at_most(&mut self, a: Term, b: Term) -> Term {
        let is_greater = self.binary(Ult, b, a);
        self.not(is_greater)
    }

    pub fn is_negative(&mut self, a: Term) -> Term {
        self.with(Slt, a, 0)
    }

    pub fn negate(&mut self, a: Term) -> Term {
        let zero = self.int(self.bits(a), 0);
        self.binary(Sub, zero, a)
    }

    pub fn extract(&mut self, a: Term, low: u32, width: u32) -> Term {
        self.build(Op::Extract(low), &[a], width)
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        self.build(Op::Concat, &[high, low], self.bits(high) + self.bits(low))
    }

    /// `a` at `width` bits, which are no fewer than it has.
    pub fn zext(&mut self, a: Term, width: u32) -> Term {
        if width == self.bits(a) {
            return a;
        }
        let zeros = self.int(width - self.bits(a), 0);
        self.concat(zeros, a)
    }

    fn reverse(&mut self, a: Term, unit: u32) -> Term {
        let first = self.extract(a, 0, unit);
        (1..self.bits(a) / unit).fold(first, |high, part| {
            let low = self.extract(a, part * unit, unit);
            self.concat(high, low)
        })
    }
}
