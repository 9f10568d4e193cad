//! Variants of a rule, for trying what would mend it.

use super::expression::{BOOL, Checker, Context};
use super::sexp;
use crate::expr::{Expr, ExprKind, Input};
use crate::fingerprint::Fingerprint;
use crate::library::Library;
use crate::rule::{Parts, Rule, Term, TermKind, Variable};
use crate::types::Sort;

impl Rule {
    /// This rule with one more guard, if `guard` is one and leaves the rule's types as general.
    /// No proof is found for it by its fingerprint.
    #[doc(hidden)]
    pub fn with_guard(&self, library: &Library, guard: &str) -> Option<Self> {
        let [form] = &sexp::read(guard).ok()?[..] else { return None };
        let mut checker = Checker::new(library, Context::Rule);
        let slots: Vec<Sort> = self
            .type_variables()
            .iter()
            .map(|&kinds| checker.slots.fresh(form, kinds).ok())
            .collect::<Option<_>>()?;
        for variable in self.variables() {
            let sort = if let Sort::Variable(number) = variable.sort {
                slots[usize::from(number)]
            } else {
                variable.sort
            };
            let named = checker.slots.name(form, &variable.name).ok()?;
            checker.slots.unify(form, named, sort).ok()?;
            checker.variables.push(Variable { sort, ..variable.clone() });
        }
        let mut guard = checker.expr(form, BOOL).ok()?;
        for &slot in &slots {
            checker.slots.generalise(slot);
            checker.slots.determine(slot);
        }
        checker
            .slots
            .check_determined()
            .ok()
            .filter(|()| checker.slots.variables == self.type_variables())?;
        guard.map_sorts(&mut |sort| checker.slots.settle(sort));
        let mut parts = self.parts().clone();
        parts.guards.push(guard);
        Some(self.with_parts(parts))
    }

    /// This rule with a flag of the op at `position` in [`Self::terms`] required, or taken away.
    #[doc(hidden)]
    pub fn with_flag(&self, position: usize, flag: usize, is_set: bool) -> Self {
        fn find<'a>(term: &'a mut Term, before: &mut usize) -> Option<&'a mut Vec<(usize, Expr)>> {
            let (flags, operands) = match &mut term.kind {
                TermKind::Op { flags, operands, .. } => (Some(flags), &mut operands[..]),
                TermKind::Sequence(parts) | TermKind::Step(_, parts) => (None, &mut parts[..]),
                _ => (None, &mut [][..]),
            };
            let below = operands.iter_mut().find_map(|operand| find(operand, before));
            *before = before.wrapping_sub(1);
            below.or(flags.filter(|_| *before == usize::MAX))
        }
        let (mut parts, mut before) = (self.parts().clone(), position);
        if let Some(flags) =
            find(&mut parts.left, &mut before).or_else(|| find(&mut parts.right, &mut before))
        {
            let bound = flags.extract_if(.., |(mentioned, _)| *mentioned == flag).map(|(_, set)| set).last();
            flags.extend(is_set.then_some((flag, Expr { sort: BOOL, kind: ExprKind::Literal(1) })));
            parts.guards.extend(
                bound.filter(|set| is_set && matches!(set.kind, ExprKind::Input(Input::Variable(_)))),
            );
        }
        self.with_parts(parts)
    }

    /// Neither guards nor flags are in the outline.
    fn with_parts(&self, parts: Parts) -> Self {
        let (name, fingerprint) = (self.name.clone(), Fingerprint::default());
        Self { name, fingerprint, outline: self.outline, parts: Box::new(parts).into(), deferred: None }
    }
}
