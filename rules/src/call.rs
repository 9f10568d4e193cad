//! Evaluates one lane of an op.
//!
//! How poison flows is fixed here and not left to each definition. That makes every op without a
//! free choice monotone: a less poisonous operand never gives a more poisonous result, nor new
//! undefined behaviour. Matching through refinement edges rests on this.

use smallvec::SmallVec;

use crate::expr::{Domain, Expr, ExprKind, Field, Input};
use crate::float::{Decision, FAST_MATH_FLAGS, Floats, Freedom};
use crate::op::{OpDef, Outcome, Value};
use crate::primitive::Primitive;
use crate::types::{Scalar, Sort};

/// Whether a false conjunct, or a true disjunct, hides poison in the other.
#[derive(Clone, Copy, PartialEq)]
enum Logic {
    Strict,
    ShortCircuit,
}

pub(crate) struct Call<'a, B> {
    pub op: &'a OpDef,
    pub types: &'a [Scalar],
    pub flags: &'a [B],
    pub operands: &'a [Value<B>],
    pub choice: Option<&'a Value<B>>,
}

impl<B: Clone> Call<'_, B> {
    pub fn outcome<D: Domain<Bits = B>>(&self, domain: &mut D) -> Outcome<B> {
        let mut poison = self.poison_of(domain, &self.op.value, Logic::Strict);
        if !self.op.lazy {
            for operand in self.operands {
                poison = domain.logic(Primitive::Or, &[poison, operand.poison.clone()]);
            }
        }
        if let Some(condition) = &self.op.poison {
            let holds = self.may_hold(domain, condition);
            poison = domain.logic(Primitive::Or, &[poison, holds]);
        }
        let undefined = match &self.op.undefined {
            Some(condition) => self.may_hold(domain, condition),
            None => domain.constant(1, 0),
        };
        let provenance = (self.op.result.resolve(self.types) == Scalar::Pointer)
            .then(|| Box::new(Field::PROVENANCE.map(|field| self.evaluate(domain, &self.op.value, field))));
        let bits = self.evaluate(domain, &self.op.value, Field::Bits);
        Outcome { value: Value { bits, poison, provenance }, undefined }
    }

    /// [`Self::outcome`] within the fast-math flags, and with the NaN that was chosen.
    pub fn with_float_choice<D: Domain<Bits = B>>(&self, domain: &mut D) -> Outcome<B> {
        let (traits, freedom) = (self.op.floats, self.freedom());
        let format_of = |sort: Sort| sort.resolve(self.types).format();
        let float_operands = || {
            let typed = self.op.operands.iter().zip(self.operands).enumerate();
            typed.filter_map(|(position, (&sort, value))| {
                Some((position, format_of(sort)?, value.bits.clone()))
            })
        };
        let no = domain.constant(1, 0);
        let [nnan, ninf, nsz] = [0, 1, 2].map(|flag| match traits.fast_math {
            true => &self.flags[self.flags.len() - FAST_MATH_FLAGS.len() + flag],
            false => &no,
        });
        let mut operands = self.operands.to_vec();
        for (position, format, bits) in float_operands().filter(|_| traits.sees_zero_signs) {
            let decision = Decision::FlipsOperand(position);
            operands[position].bits = freedom.loosen_zero(Floats(domain, format), decision, nsz, &bits);
        }
        let Outcome { mut value, undefined } = Call { operands: &operands, ..*self }.outcome(domain);
        let result = format_of(self.op.result).map(|format| (format, value.bits.clone()));
        // The flags of a lazy op promise nothing of an operand that it does not take.
        let promised = float_operands().filter(|_| !self.op.lazy).map(|(_, format, bits)| (format, bits));
        for (format, bits) in promised.chain(result.clone()) {
            let mut floats = Floats(domain, format);
            for broken in [[nnan.clone(), floats.is_nan(&bits)], [ninf.clone(), floats.is_infinite(&bits)]] {
                let broken = domain.logic(Primitive::And, &broken);
                value.poison = domain.logic(Primitive::Or, &[value.poison, broken]);
            }
        }
        if let Some((format, bits)) = result {
            value.bits = freedom.loosen_zero(Floats(domain, format), Decision::FlipsResult, nsz, &bits);
            if traits.any_nan {
                value.bits = freedom.loosen_nan(domain, format, value.bits, float_operands(), traits);
            }
        }
        Outcome { value, undefined }
    }

    fn freedom(&self) -> Freedom<B> {
        Freedom(self.choice.map(|choice| choice.bits.clone()))
    }

    fn evaluate<D: Domain<Bits = B>>(&self, domain: &mut D, expr: &Expr, field: Field) -> B {
        expr.evaluate(domain, self.types, field, &|domain, input, field| match input {
            Input::Flag(flag) => self.flags[flag].clone(),
            Input::Frozen(operand) => {
                let width = self.op.operands[operand].resolve(self.types).width();
                let chosen =
                    self.choice.map_or_else(|| domain.constant(width, 0), |choice| choice.field(field));
                let operand = &self.operands[operand];
                domain.apply(
                    Primitive::Ite,
                    width,
                    width,
                    &[operand.poison.clone(), chosen, operand.field(field)],
                )
            }
            Input::Free => self.freedom().decides(domain, Decision::Second),
            Input::Variable(operand) | Input::Fact(_, operand) => self.operands[operand].field(field),
        })
    }

    /// Whether `condition` is true, or could be for some value in place of a poison operand.
    fn may_hold<D: Domain<Bits = B>>(&self, domain: &mut D, condition: &Expr) -> B {
        let holds = self.evaluate(domain, condition, Field::Bits);
        let undecided = self.poison_of(domain, condition, Logic::ShortCircuit);
        domain.logic(Primitive::Or, &[holds, undecided])
    }

    fn poison_of<D: Domain<Bits = B>>(&self, domain: &mut D, expr: &Expr, logic: Logic) -> B {
        use Primitive::{And, Ite, Not, Or};
        let operands = expr.operands();
        if let (ExprKind::Apply(And, _), Logic::ShortCircuit) = (&expr.kind, logic)
            && let ExprKind::Input(Input::Flag(flag)) = operands[0].kind
            && domain.truth(&self.flags[flag]) == Some(false)
        {
            return domain.constant(1, 0);
        }
        let inner: SmallVec<[B; 3]> =
            operands.iter().map(|part| self.poison_of(domain, part, logic)).collect();
        match expr.kind {
            ExprKind::Input(Input::Variable(operand)) => self.operands[operand].poison.clone(),
            ExprKind::Apply(Ite, _) => {
                let condition = self.evaluate(domain, &operands[0], Field::Bits);
                let taken = domain.logic(Ite, &[condition, inner[1].clone(), inner[2].clone()]);
                domain.logic(Or, &[inner[0].clone(), taken])
            }
            ExprKind::Apply(connective @ (And | Or), _)
                if logic == Logic::ShortCircuit && expr.sort == Sort::Fixed(Scalar::BOOL) =>
            {
                let mut poison = domain.logic(Or, &inner);
                for (operand, operand_poison) in operands.iter().zip(inner) {
                    let bit = self.evaluate(domain, operand, Field::Bits);
                    let neutral = if connective == And { bit } else { domain.logic(Not, &[bit]) };
                    let leaves_open = domain.logic(Or, &[neutral, operand_poison]);
                    poison = domain.logic(And, &[poison, leaves_open]);
                }
                poison
            }
            _ => {
                let any = inner.into_iter().reduce(|a, b| domain.logic(Or, &[a, b]));
                any.unwrap_or_else(|| domain.constant(1, 0))
            }
        }
    }
}
