//! What each step does to an execution: values, choices and defined ops.

use egret_rules::model::{Action, Lane};
use egret_rules::{Domain, Flags, OpId, Scalar, Sort, Value};

use super::execute::{Executor, Plan, Stuck};
use super::objects::{self, OBJECT_BITS, Objects, object_of};
use super::pair::Side;
use crate::solve::Choice;
use crate::term::{Role, Term, Terms, plain};

/// Any value, poison too, as a function of `arguments`. `restrict` says what a pointer may reach.
pub(super) fn unknown(
    terms: &mut Terms,
    objects: &mut Objects,
    name: &str,
    ty: Scalar,
    arguments: &[Term],
    restrict: impl FnOnce(&mut Terms, Term) -> Term,
) -> Value<Term> {
    let bits = terms.unknown(&format!("{name}: {ty}"), Role::Value(ty), arguments);
    let poison = terms.unknown(&format!("{name} is poison"), Role::Exception, arguments);
    if ty != Scalar::Pointer {
        return Value::integer(bits, poison);
    }
    let raw = terms.unknown(&format!("object of {name}"), plain(OBJECT_BITS), arguments);
    let object = restrict(terms, raw);
    objects.pointer(terms, bits, object, poison)
}

impl Executor<'_, '_, '_> {
    /// A step that is in no block.
    pub fn leaf(&mut self, lane: Lane) -> Result<Value<Term>, Stuck> {
        let (step, terms) = (&self.function[lane], &mut *self.world.terms);
        match step.action {
            Action::Constant(bits) => Ok(self.constant(step.ty, bits, Term::FALSE)),
            Action::Poison => Ok(self.constant(step.ty, 0, Term::TRUE)),
            Action::Undef => Ok(self.undef(lane)),
            Action::Global(position) => {
                let object = self
                    .world
                    .objects
                    .global(terms, &self.function.globals[position])
                    .ok_or("unsupported: so many or so large globals")?;
                Ok(self.start_of(object))
            }
            Action::Parameter(position) => {
                let value =
                    self.unknown(&format!("argument lane {position}"), step.ty, &[], objects::foreign);
                // A promise is about the pointer that an access is based on, so equal addresses must not
                // make two pointers one.
                if step.ty == Scalar::Pointer && !self.pair.has_promises_about_memory() {
                    self.world.objects.set_apart(self.world.terms, object_of(&value));
                }
                if step.ty == Scalar::Pointer && !self.pair.source.function.effects.may_free {
                    self.world.objects.keep(self.world.terms, object_of(&value));
                }
                Ok(value)
            }
            _ => Err("a value is used where it is not defined".to_owned()),
        }
    }

    pub fn constant(&mut self, ty: Scalar, bits: u128, poison: Term) -> Value<Term> {
        let terms = &mut *self.world.terms;
        let (bits, none) = (terms.constant(ty.width(), bits), objects::numbered(terms, 0));
        if ty == Scalar::Pointer {
            self.world.objects.pointer(terms, bits, none, poison)
        } else {
            Value::integer(bits, poison)
        }
    }

    pub fn unknown(
        &mut self,
        name: &str,
        ty: Scalar,
        arguments: &[Term],
        restrict: impl FnOnce(&mut Terms, Term) -> Term,
    ) -> Value<Term> {
        unknown(self.world.terms, &mut self.world.objects, name, ty, arguments, restrict)
    }

    /// Only in lockstep is it known that both sides do the same with it.
    pub fn shares_undef(&self) -> bool {
        self.pair.from_undef.is_some()
            && matches!(&self.plan, Plan::Induct(induction) if induction.is_lockstep)
    }

    /// The source may take `undef` for any value. The target must allow for all at once, as for poison.
    fn undef(&mut self, lane: Lane) -> Value<Term> {
        let (ty, partner) = (self.function[lane].ty, self.code.partners[lane.index()]);
        self.suspect(Term::TRUE, "`undef` has no exact model");
        match (self.side, partner.filter(|_| self.shares_undef())) {
            (side, Some(partner)) => {
                let name = format!(
                    "undef {} in round {}",
                    if side == Side::Source { lane } else { partner }.0,
                    self.round
                );
                self.unknown(&name, ty, &[], objects::foreign)
            }
            (Side::Source, None) => {
                self.choice(&format!("choice {} of the source in round {}", lane.0, self.round), None, ty)
            }
            (Side::Target, None) => self.constant(ty, 0, Term::TRUE),
        }
    }

    /// What is chosen under `name`. The source makes the choice `model` if it has one, or else 0;
    /// where loops are unrolled, that is only its first try.
    fn choice(&mut self, name: &str, model: Option<&str>, ty: Scalar) -> Value<Term> {
        let mut named =
            |name: &str| Value { poison: Term::FALSE, ..self.unknown(name, ty, &[], objects::foreign) };
        let (own, guess) = (named(name), model.map(&mut named));
        let guess = guess.unwrap_or_else(|| self.constant(ty, 0, Term::FALSE));
        match (self.side, &self.plan) {
            (Side::Target, _) => own,
            (_, Plan::Induct(_)) => guess,
            _ => {
                self.behaviour.choices.push(Choice { unknown: own.bits, guess: guess.bits });
                if ty == Scalar::Pointer {
                    let unknown =
                        self.world.terms.unknown(&format!("object of {name}"), plain(OBJECT_BITS), &[]);
                    self.behaviour.choices.push(Choice { unknown, guess: object_of(&guess) });
                }
                own
            }
        }
    }

    /// `None` for a step without a result.
    pub fn step(&mut self, lane: Lane, operands: &[Value<Term>]) -> Result<Option<Value<Term>>, Stuck> {
        let (function, terms) = (self.function, &mut *self.world.terms);
        let step = &function[lane];
        let bits = || operands.iter().map(|operand| operand.bits).collect::<Vec<_>>();
        let total = |bits| Ok(Some(Value::integer(bits, Term::FALSE)));
        match &step.action {
            &Action::Op(op, flags) => return self.op(lane, op, flags, operands).map(Some),
            &Action::Primitive(primitive) => {
                let width = terms.bits(operands[operands.len() - 1].bits);
                return total(terms.apply(primitive, width, step.ty.width(), &bits()));
            }
            &Action::Arithmetic(operation) => {
                return total(terms.arithmetic(operation, function[step.operands[0]].ty, step.ty, &bits()));
            }
            Action::IsPoison => return total(operands[0].poison),
            Action::Require => {
                let fails = terms.implies(operands[0].bits, operands[0].poison);
                self.fault(fails);
            }
            Action::RequireDefined => self.fault(operands[0].poison),
            Action::Inexact(reason) => {
                self.suspect(operands.first().map_or(Term::TRUE, |when| when.bits), reason)
            }
            Action::Nothing => {}
            Action::Call(call) => self.call(lane, call, operands),
            &Action::Result(position) => return self.result(step.operands[0], position, step.ty).map(Some),
            _ => return self.memory_step(lane, operands),
        }
        Ok(None)
    }

    fn op(
        &mut self,
        lane: Lane,
        op: OpId,
        flags: Flags,
        operands: &[Value<Term>],
    ) -> Result<Value<Term>, Stuck> {
        let (step, definition) = (&self.function[lane], self.pair.library.op(op));
        let operand_types: Vec<Scalar> =
            step.operands.iter().map(|&operand| self.function[operand].ty).collect();
        let types = definition
            .instantiate(&operand_types, step.ty)
            .ok_or_else(|| format!("`{}` is ill typed", definition.name()))?;
        if step.ty != Scalar::Pointer && operand_types.contains(&Scalar::Pointer) {
            self.see_addresses(operands);
        }
        let choice = definition
            .choice_type(Sort::Fixed(step.ty))
            .map(|sort| self.choice_of(lane, op, operands, sort.resolve(&[])));
        let flags: Vec<Term> =
            (0..definition.flags().len()).map(|bit| Term(u32::from(flags >> bit & 1))).collect();
        let outcome = definition.evaluate(self.world.terms, &types, &flags, operands, choice.as_ref());
        self.fault(outcome.undefined);
        Ok(outcome.value)
    }

    fn choice_of(&mut self, lane: Lane, op: OpId, operands: &[Value<Term>], ty: Scalar) -> Value<Term> {
        let name = |side: Side, lane: Lane| {
            format!("choice {} of the {side:?} in round {}", lane.0, self.round).to_lowercase()
        };
        if self.side == Side::Target {
            return self.choice(&name(Side::Target, lane), None, ty);
        }
        // In an induction, a choice inside a loop is a new one in each round.
        let loop_around =
            |side: Side, lane: Lane| self.pair[side].flow.loop_around(self.pair[side].blocks[lane.index()]?);
        let is_in_step = |partner: &Lane| {
            matches!(self.plan, Plan::Unroll(_))
                || loop_around(Side::Target, *partner) == loop_around(Side::Source, lane)
        };
        let partner =
            self.code.partners[lane.index()].filter(is_in_step).map(|partner| name(Side::Target, partner));
        let (own, mut key) =
            (name(Side::Source, lane), (op, operands.iter().map(|operand| operand.bits).collect::<Vec<_>>()));
        if self.pair.library.op(op).is_commutative() {
            key.1.sort_unstable();
        }
        let model = match partner {
            Some(partner) => {
                self.chosen.insert(key, partner.clone());
                Some(partner)
            }
            None => self.chosen.get(&key).cloned(),
        };
        self.choice(&own, model.as_deref(), ty)
    }
}
