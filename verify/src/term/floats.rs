//! Simplifies float arithmetic, so that what differs only in signs, order or NaNs is one term.

use egret_rules::Primitive::*;
use egret_rules::{Arithmetic, Domain, Format, Rounding, Scalar};

use super::{Op, Operands, Term, Terms};

impl Terms {
    pub fn magnitude(&mut self, format: Format, float: Term) -> Term {
        let unsigned = self.signed_by_condition(format, float).map_or(float, |[_, size]| size);
        self.with(And, unsigned, (format.sign() - 1) as i128)
    }

    /// The operands of the [`Self::negate_if`] that made `float`.
    fn signed_by_condition(&self, format: Format, float: Term) -> Option<[Term; 2]> {
        let [condition, negated, plain] = self.operands_of(float, Ite)?;
        let flips = |from, to| {
            self.operands_of(to, Xor)
                .is_some_and(|[inner, mask]| inner == from && self.small_value(mask) == Some(format.sign()))
        };
        (flips(plain, negated) || flips(negated, plain)).then_some([condition, plain])
    }

    pub fn is_nan(&mut self, format: Format, float: Term) -> Term {
        let plain = self.without_nan(format, float);
        let (infinity, size) =
            (self.constant(format.width(), format.infinity()), self.magnitude(format, plain));
        self.binary(Ult, infinity, size)
    }

    /// `float` without the choices of NaN that were made on the way to it.
    pub(super) fn without_nan(&mut self, format: Format, float: Term) -> Term {
        if self.is_verbatim {
            return float;
        }
        if let Some(&known) = self.without_nans.get(&(float, format)) {
            return known;
        }
        let node = self[float].clone();
        let constant = node.operands.last().and_then(|&last| self.small_value(last));
        let plain = match (&node.op, &node.operands[..]) {
            (Op::ReplaceNan(found), &[inner, _]) if *found == format => inner,
            (Op::Primitive(Ite), &[condition, then, otherwise]) => {
                let (then, otherwise) = (self.without_nan(format, then), self.without_nan(format, otherwise));
                self.ite(condition, then, otherwise)
            }
            (&Op::Primitive(primitive), &[inner, mask])
                if [(Xor, format.sign()), (And, format.sign() - 1)]
                    .map(|(p, c)| (p, Some(c)))
                    .contains(&(primitive, constant)) =>
            {
                let inner = self.without_nan(format, inner);
                self.binary(primitive, inner, mask)
            }
            _ => return float,
        };
        self.without_nans.insert((float, format), plain);
        plain
    }

    pub(super) fn simplify_replace_nan(&mut self, format: Format, float: Term, nan: Term) -> Term {
        let plain = self.without_nan(format, float);
        match self.small_value(plain) {
            Some(bits) if format.is_nan(bits) => nan,
            Some(_) => plain,
            None if matches!(
                self[plain].op,
                Op::Arithmetic(Arithmetic::FromSigned | Arithmetic::FromUnsigned, ..)
            ) =>
            {
                plain
            }
            None => self.intern(Op::ReplaceNan(format), &[plain, nan], format.width()),
        }
    }

    /// Where rounding treats both signs alike, it is done on magnitudes and the sign put back.
    pub(super) fn float_operation(
        &mut self,
        operation: Arithmetic,
        from: Scalar,
        to: Scalar,
        operands: &[Term],
    ) -> Term {
        use Arithmetic::*;
        let op = Op::Arithmetic(operation, from, to);
        let Some(format) = from.format().filter(|_| !self.is_verbatim) else {
            return self.build(op, operands, to.width());
        };
        let mut operands: Operands = operands.iter().map(|&float| self.without_nan(format, float)).collect();
        let signed = match operation {
            Mul | Div => 2,
            Rem | Convert | Round(Rounding::Inwards | Rounding::Nearest | Rounding::NearestEven) => 1,
            Fma => {
                let is_negative = self.sign_of_product(format, &operands[..2]);
                let mut sizes = [0, 1].map(|factor| self.magnitude(format, operands[factor]));
                sizes.sort_by_key(|&size| (self.value(size).is_some(), size));
                (operands[0], operands[1]) = (self.negate_if(format, is_negative, sizes[0]), sizes[1]);
                0
            }
            _ => 0,
        };
        let (Some(result), 1..) = (to.format(), signed) else { return self.build(op, &operands, to.width()) };
        let is_negative = self.sign_of_product(format, &operands[..signed]);
        let sizes: Operands = operands.iter().map(|&float| self.magnitude(format, float)).collect();
        let size = self.build(op, &sizes, to.width());
        let size = self.without_nan(result, size);
        let size = self.magnitude(result, size);
        let float = self.negate_if(result, is_negative, size);
        self.with_plain_nan(result, float)
    }

    fn sign_of_product(&mut self, format: Format, factors: &[Term]) -> Term {
        factors.iter().fold(Term::FALSE, |product, &factor| {
            let sign = self.sign(format, factor);
            self.binary(Xor, product, sign)
        })
    }

    /// The top bit, seen through negations and magnitudes.
    fn sign(&mut self, format: Format, float: Term) -> Term {
        if let Some([is_flipped, plain]) = self.signed_by_condition(format, float) {
            let sign = self.sign(format, plain);
            return self.binary(Xor, sign, is_flipped);
        }
        let node = self[float].clone();
        match (&node.op, &node.operands[..]) {
            (&Op::Primitive(primitive @ (Xor | And)), &[inner, mask]) if self.value(mask).is_some() => {
                let signs = [self.sign(format, inner), self.is_negative(mask)];
                self.binary(primitive, signs[0], signs[1])
            }
            _ => self.is_negative(float),
        }
    }

    fn negate_if(&mut self, format: Format, condition: Term, float: Term) -> Term {
        let negated = self.with(Xor, float, format.sign() as i128);
        self.ite(condition, negated, float)
    }

    fn with_plain_nan(&mut self, format: Format, float: Term) -> Term {
        let nan = self.constant(format.width(), format.nan());
        self.replace_nan(format, float, nan)
    }

    pub(super) fn simplify_arithmetic(
        &mut self,
        operation: Arithmetic,
        from: Scalar,
        to: Scalar,
        operands: &[Term],
    ) -> Term {
        let mut operands = Operands::from(operands);
        if matches!(operation, Arithmetic::Add | Arithmetic::Mul) {
            operands.sort_by_key(|&operand| (self.value(operand).is_some(), operand));
        }
        let op = Op::Arithmetic(operation, from, to);
        for position in 0..operands.len() {
            let with_case = |terms: &mut Self, case| {
                let mut operands = operands.clone();
                operands[position] = case;
                terms.build(op.clone(), &operands, to.width())
            };
            if let Some(cases) = self.in_each_case(operands[position], with_case) {
                return cases;
            }
        }
        let simplified = from.format().filter(|_| from == to).and_then(|format| {
            let plain = self.with_constant_operand(operation, format, &operands)?;
            Some(self.with_plain_nan(format, plain))
        });
        simplified.unwrap_or_else(|| self.intern(op, &operands, to.width()))
    }

    /// The result up to the choice of a NaN, where a constant makes it easy.
    fn with_constant_operand(
        &mut self,
        operation: Arithmetic,
        format: Format,
        operands: &[Term],
    ) -> Option<Term> {
        use Arithmetic::*;
        let (ty, a) = (Scalar::Float(format), operands[0]);
        let apply = |terms: &mut Self, operation, operands: &[Term]| {
            terms.float_operation(operation, ty, ty, operands)
        };
        if let Some(&nan) =
            operands.iter().find(|&&it| self.small_value(it).is_some_and(|bits| format.is_nan(bits)))
        {
            return Some(nan);
        }
        if operation == Convert {
            return Some(a);
        }
        if operation == Fma && self.small_value(operands[2]) == Some(format.sign()) {
            return Some(apply(self, Mul, &operands[..2]));
        }
        if operation == Add && a == operands[1] {
            let two = self.constant(format.width(), format.encode(2.0));
            return Some(apply(self, Mul, &[a, two]));
        }
        let (constant, one) = (self.small_value(*operands.get(1)?)?, format.encode(1.0));
        let reciprocal = Div.fold(ty, ty, &[one, constant]);
        let is_normal_power =
            |bits: u128| bits & !format.infinity() == 0 && bits != 0 && bits != format.infinity();
        Some(match operation {
            Mul | Div if constant == one => a,
            Add if constant == format.sign() => a,
            Add if constant == 0 => {
                let is_negative_zero = self.with(Eq, a, format.sign() as i128);
                self.ite(is_negative_zero, operands[1], a)
            }
            Fma if constant == one => apply(self, Add, &[a, operands[2]]),
            Div if is_normal_power(constant) && is_normal_power(reciprocal) => {
                let factor = self.constant(format.width(), reciprocal);
                apply(self, Mul, &[a, factor])
            }
            _ => return None,
        })
    }
}
