//! Checks the steps of a `seq`.

use super::expression::BOOL;
use super::sexp::Sexp;
use super::term::{Sides, variable_name};
use super::{Result, expect_count};
use crate::rule::{Rule, Term, TermKind, VariableKind};
use crate::sequence::StepKind;
use crate::types::{Kinds, Scalar, Sort};

/// The matcher tries the orders of adjacent loads, so their number must stay small.
const MAX_STEPS: usize = 16;

/// How the name of a `Load` that is nested in a `rewrite` starts. No atom can have its space.
pub(super) const UNNAMED: &str = "?load ";

const POINTER: Sort = Sort::Fixed(Scalar::Pointer);

impl Sides<'_> {
    /// `returned` is the type of what a `ret` takes.
    pub fn sequence(&mut self, form: &Sexp, returned: Sort) -> Result<Term> {
        let Some(("seq", forms)) = form.call() else {
            return Err(form.error("the left side is a `seq`, so this must be one too"));
        };
        if forms.len() > MAX_STEPS || forms.is_empty() && self.on_left {
            return Err(
                form.error(format!("a sequence has at most {MAX_STEPS} steps, and on the left at least one"))
            );
        }
        let mut steps: Vec<Term> = Vec::new();
        for form in forms {
            if matches!(steps.last(), Some(Term { kind: TermKind::Step(StepKind::Return, _), .. })) {
                return Err(form.error("no step may follow a `ret`"));
            }
            steps.push(self.step(form, returned)?);
        }
        let mut unbound = self.unbound.iter().map(|&number| &self.checker.variables[number].name);
        if let Some(name) = unbound.find(|name| !self.on_left && !name.starts_with(UNNAMED)) {
            return Err(form
                .error(format!("the program may go on using `{name}`; bind it again with `load` or `let`")));
        }
        Ok(Term { sort: BOOL, kind: TermKind::Sequence(steps) })
    }

    fn step(&mut self, form: &Sexp, returned: Sort) -> Result<Term> {
        let step = form.call().and_then(|(name, arguments)| Some((StepKind::named(name)?, arguments)));
        let Some((kind, arguments)) = step else {
            return Err(form.error("expected a step: `store`, `load`, `let`, `assume` or `ret`"));
        };
        let count = match kind {
            StepKind::Store | StepKind::Load | StepKind::Let => 2,
            StepKind::Assume => 1,
            StepKind::Return => arguments.len().min(1),
        };
        expect_count(form, kind.name(), count, arguments.len())?;
        let sort = self.checker.slots.fresh(form, Kinds::ANY)?;
        let operands = match kind {
            StepKind::Store => vec![self.term(&arguments[0], sort)?, self.term(&arguments[1], POINTER)?],
            StepKind::Let if self.on_left => return Err(form.error("only the right side may have a `let`")),
            StepKind::Load | StepKind::Let => {
                let source = self.term(&arguments[1], if kind == StepKind::Load { POINTER } else { sort })?;
                vec![self.binder(&arguments[0], sort)?, source]
            }
            StepKind::Assume => vec![self.term(&arguments[0], BOOL)?],
            StepKind::Return => {
                arguments.iter().map(|value| self.term(value, returned)).collect::<Result<_>>()?
            }
        };
        Ok(Term { sort: BOOL, kind: TermKind::Step(kind, operands) })
    }

    /// The name that a `load` or a `let` binds, perhaps with its type.
    fn binder(&mut self, form: &Sexp, sort: Sort) -> Result<Term> {
        if let Some((":", [name, stated])) = form.call() {
            self.state_type(form, sort, stated)?;
            return self.binder(name, sort);
        }
        let name = variable_name(form).ok_or_else(|| form.error("expected a variable, such as `?v`"))?;
        self.checker.slots.need(form, sort);
        let number = match self.checker.variable(name) {
            None => self.declare(form, name, VariableKind::Value, sort)?,
            Some(number) if !self.on_left && self.unbound.contains(&number) => number,
            Some(_) => return Err(form.error(format!("`{name}` is already bound"))),
        };
        self.checker.slots.unify(form, sort, self.checker.variables[number].sort)?;
        self.unbound.retain(|&other| other != number);
        self.unbound.extend(self.on_left.then_some(number));
        Ok(Term { sort, kind: TermKind::Variable(number) })
    }
}

/// What can be checked only of the whole rule, whose name is `at`.
pub(super) fn check(rule: &Rule, at: &Sexp, right: &Sexp) -> Result<()> {
    if !rule.is_sequence() {
        return Ok(());
    }
    let ending = |side: &Term| match side.steps().next_back() {
        Some((StepKind::Return, values)) => Some(values.len()),
        _ => None,
    };
    if ending(rule.left()) != ending(rule.right()) {
        return Err(right.error("the sides must end alike: in `(ret VALUE)`, in `(ret)`, or in neither"));
    }
    let facts = rule.facts();
    let mut bound = rule.left().bound_variables().chain(rule.right().bound_variables());
    match bound.find(|&number| facts.iter().any(|&(_, subject)| subject == number)) {
        Some(number) => Err(at.error(format!(
            "there are no facts about `{}`, which a step binds",
            rule.variables()[number].name
        ))),
        None => Ok(()),
    }
}
