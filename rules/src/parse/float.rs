//! Checks the primitives on floats.

use super::expression::{BOOL, Checker, Context};
use super::sexp::Sexp;
use super::{Result, expect_count};
use crate::expr::{Expr, ExprKind};
use crate::float::{FloatPrimitive, FloatSignature};
use crate::types::{Kinds, Sort};

impl Checker<'_> {
    pub(super) fn float_primitive(
        &mut self,
        form: &Sexp,
        primitive: FloatPrimitive,
        arguments: &[Sexp],
        sort: Sort,
    ) -> Result<ExprKind> {
        let signature = primitive.signature();
        let (count, takes, gives) = match signature {
            FloatSignature::Approximate(_) if self.context == Context::Rule => {
                return Err(form.error(format!("only a definition may use `{}`", primitive.name())));
            }
            FloatSignature::Closed(count) | FloatSignature::Approximate(count) => {
                (count, Kinds::FLOAT, Some(Kinds::FLOAT))
            }
            FloatSignature::Test(count) => (count, Kinds::FLOAT, None),
            FloatSignature::Conversion => (1, Kinds::FLOAT, Some(Kinds::FLOAT)),
            FloatSignature::FromInteger => (1, Kinds::INTEGER, Some(Kinds::FLOAT)),
            FloatSignature::ToInteger => (1, Kinds::FLOAT, Some(Kinds::INTEGER)),
            FloatSignature::Reinterpretation => (1, Kinds::NUMBER, Some(Kinds::NUMBER)),
            FloatSignature::Fit => (2, Kinds::FLOAT, None),
        };
        expect_count(form, primitive.name(), count, arguments.len())?;
        match gives {
            Some(kinds) => self.slots.restrict(form, sort, kinds)?,
            None => self.slots.unify(form, sort, BOOL)?,
        }
        let operand_sort = match signature {
            FloatSignature::Closed(_) | FloatSignature::Approximate(_) => sort,
            _ => self.slots.fresh(form, takes)?,
        };
        self.slots.need(form, sort);
        self.slots.need(form, operand_sort);
        if signature != FloatSignature::Fit {
            let operands = arguments.iter().map(|argument| self.expr(argument, operand_sort));
            return Ok(ExprKind::Float(primitive, operands.collect::<Result<_>>()?));
        }
        // The type rides on a zero.
        let integer = self.slots.parse(&arguments[1])?;
        self.slots.restrict(&arguments[1], integer, Kinds::INTEGER)?;
        self.slots.need(&arguments[1], integer);
        let zero = Expr { sort: integer, kind: ExprKind::Literal(0) };
        Ok(ExprKind::Float(primitive, vec![self.expr(&arguments[0], operand_sort)?, zero]))
    }
}
