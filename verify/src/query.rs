//! One question to the solver: can a rule, at given types, be caught out?

use std::time::Instant;

use egret_rules::Primitive::{And, Eq, Not, Or, Xor};
use egret_rules::{
    Assignment, Concrete, Domain, Evaluation, Fact, Library, Relation, Rule, Scalar, Sort, Value,
    VariableKind,
};
use z3::{Params, SatResult};

use crate::encoder::{Encoder, Formula, Theory};

/// A rule with a type for each of its type variables, under which both sides are well typed.
#[derive(Clone, Copy)]
pub(crate) struct Instance<'a> {
    pub library: &'a Library,
    pub rule: &'a Rule,
    pub types: &'a [Scalar],
}

/// What a query looks for.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// An input where the relation fails.
    Violation(Relation),
    /// An input where the guards hold.
    Application,
}

/// The part of the inputs that a query covers, by the bits of one variable.
#[derive(Clone, Copy)]
pub(crate) enum Case<'a> {
    All,
    Is(usize, u128),
    IsNoneOf(usize, &'a [u128]),
}

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// Z3's count of its own steps, which unlike time is repeatable. 0 is no limit.
    pub steps: u32,
    pub deadline: Instant,
}

pub(crate) enum Answer {
    None,
    Found(Assignment<u128>),
    Unknown,
}

impl Instance<'_> {
    pub fn width(&self, sort: Sort) -> u32 {
        sort.resolve(self.types).width()
    }

    pub fn ask<T: Theory>(&self, goal: Goal, case: Case, budget: Budget) -> Answer {
        let mut encoder = Encoder::<T>::new();
        let mut unknowns = self.unknowns(&mut encoder);
        let mut in_case = Formula::Known(1);
        match case {
            Case::All => {}
            Case::Is(variable, bits) => unknowns.variables[variable].bits = Formula::Known(bits),
            Case::IsNoneOf(variable, excluded) => {
                let (width, bits) =
                    (self.width(self.rule.variables()[variable].sort), &unknowns.variables[variable].bits);
                for &number in excluded {
                    let same = encoder.apply(Eq, width, 1, &[bits.clone(), Formula::Known(number)]);
                    let differs = encoder.logic(Not, &[same]);
                    in_case = encoder.logic(And, &[in_case, differs]);
                }
            }
        }
        let Some(reached) = self.reaches(&mut encoder, goal, &unknowns) else { return Answer::Unknown };
        let wanted = encoder.logic(And, &[in_case, reached]);
        let remaining = budget.deadline.saturating_duration_since(Instant::now());
        if !encoder.complete || remaining.is_zero() {
            return Answer::Unknown;
        }
        if matches!(wanted, Formula::Known(0)) {
            return Answer::None;
        }
        let solver = T::solver();
        let mut params = Params::new();
        params.set_u32("timeout", u32::try_from(remaining.as_millis() + 1).unwrap_or(u32::MAX));
        params.set_u32("rlimit", budget.steps);
        // Z3 would take Ctrl-C as the end of one query, and the run would go on.
        params.set_bool("ctrl_c", false);
        solver.set_params(&params);
        encoder.constraints.iter().for_each(|constraint| solver.assert(constraint));
        solver.assert(Encoder::<T>::truth(&wanted));
        match solver.check() {
            SatResult::Unsat => Answer::None,
            SatResult::Unknown => Answer::Unknown,
            SatResult::Sat => solver
                .get_model()
                .and_then(|model| map_assignment(&unknowns, &|formula| Encoder::<T>::read(&model, formula)))
                .filter(|numbers| self.reaches(&mut Concrete, goal, numbers) == Some(1))
                .map_or(Answer::Unknown, Answer::Found),
        }
    }

    fn unknowns<T: Theory>(&self, encoder: &mut Encoder<T>) -> Assignment<Formula<T::Word>> {
        let mut value = |sort: Sort, may_be_poison: bool| Value {
            bits: encoder.unknown(self.width(sort)),
            poison: if may_be_poison { encoder.unknown(1) } else { Formula::Known(0) },
            provenance: (sort.resolve(self.types) == Scalar::Pointer)
                .then(|| Box::new([(); 3].map(|()| encoder.unknown(64)))),
        };
        let declared = self.rule.variables();
        let variables = declared.iter().map(|it| value(it.sort, it.kind == VariableKind::Value)).collect();
        let choices =
            self.rule.choices(self.library).into_iter().map(|(_, sort)| value(sort, false)).collect();
        let fact_width = |(fact, variable): (Fact, usize)| match fact {
            Fact::NeverPoison => 1,
            _ => self.width(declared[variable].sort),
        };
        let facts = self.rule.facts().into_iter().map(|fact| encoder.unknown(fact_width(fact))).collect();
        Assignment { variables, facts, choices }
    }

    /// Whether `assignment` is what `goal` looks for.
    fn reaches<D: Domain>(
        &self,
        domain: &mut D,
        goal: Goal,
        assignment: &Assignment<D::Bits>,
    ) -> Option<D::Bits> {
        let Evaluation { applies, left, right, .. } =
            self.rule.evaluate(self.library, domain, self.types, assignment)?;
        let Goal::Violation(relation) = goal else { return Some(applies) };
        let width = self.width(self.rule.left().sort);
        let mut same = domain.apply(Eq, width, 1, &[left.value.bits, right.value.bits]);
        if let (Some(left), Some(right)) = (left.value.provenance, right.value.provenance) {
            for (left, right) in left.into_iter().zip(*right) {
                let same_field = domain.apply(Eq, 64, 1, &[left, right]);
                same = domain.logic(And, &[same, same_field]);
            }
        }
        let differs = domain.logic(Not, &[same]);
        let poison = fails(domain, relation, left.value.poison, right.value.poison, differs);
        let violated = fails(domain, relation, left.undefined, right.undefined, poison);
        Some(domain.logic(And, &[applies, violated]))
    }
}

/// Whether the relation fails, given for each side whether it has a fault (poison, or undefined
/// behaviour) and whether it fails when neither has.
fn fails<D: Domain>(
    domain: &mut D,
    relation: Relation,
    left: D::Bits,
    right: D::Bits,
    otherwise: D::Bits,
) -> D::Bits {
    let left_is_sound = domain.logic(Not, std::slice::from_ref(&left));
    let worse = domain.logic(Or, &[right.clone(), otherwise]);
    let not_refined = domain.logic(And, &[left_is_sound, worse]);
    if relation == Relation::Refines {
        return not_refined;
    }
    let one_sided = domain.logic(Xor, &[left, right]);
    domain.logic(Or, &[not_refined, one_sided])
}

fn map_assignment<A, B>(from: &Assignment<A>, map: &impl Fn(&A) -> Option<B>) -> Option<Assignment<B>> {
    let value = |value: &Value<A>| {
        let provenance = match value.provenance.as_deref() {
            Some([object, start, end]) => Some(Box::new([map(object)?, map(start)?, map(end)?])),
            None => None,
        };
        Some(Value { bits: map(&value.bits)?, poison: map(&value.poison)?, provenance })
    };
    Some(Assignment {
        variables: from.variables.iter().map(value).collect::<Option<_>>()?,
        facts: from.facts.iter().map(map).collect::<Option<_>>()?,
        choices: from.choices.iter().map(value).collect::<Option<_>>()?,
    })
}
