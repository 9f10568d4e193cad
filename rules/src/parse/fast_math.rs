//! Checks what only rules on floats have: `:keep`, `:under` and `:as`.

use super::Result;
use super::expression::BOOL;
use super::sexp::Sexp;
use super::term::{Sides, read};
use crate::expr::{Expr, ExprKind};
use crate::float::FAST_MATH_FLAGS;
use crate::library::Library;
use crate::op::OpDef;
use crate::primitive::Primitive;
use crate::rule::{Purpose, Rule, Term, TermKind, VariableKind};

const SET: Expr = Expr { sort: BOOL, kind: ExprKind::Literal(1) };

impl Sides<'_> {
    /// Adds those of `nnan`, `ninf` and `nsz` that `flags` does not mention. On the left they are
    /// bound, and on the right each is set if all ops with `:keep` on the left had it.
    pub(super) fn keep_flags(&mut self, at: &Sexp, op: &OpDef, flags: &mut Vec<(usize, Expr)>) -> Result<()> {
        if !self.on_left && self.kept.is_none() {
            return Err(at.error("no op on the left has `:keep`"));
        }
        let (first, mut kept) =
            (op.flags.len() - FAST_MATH_FLAGS.len(), self.kept.take().unwrap_or_default());
        for (settings, number) in kept.iter_mut().zip(first..) {
            let mentioned = flags.iter().find(|(flag, _)| *flag == number).map(|(_, set)| set.clone());
            match (self.on_left, mentioned) {
                (true, Some(set)) => settings.push(set),
                (true, None) => {
                    let name = format!("{} {}", op.flags[number], settings.len() + 1);
                    let bound = read(self.declare(at, &name, VariableKind::Flag, BOOL)?, BOOL);
                    settings.push(bound.clone());
                    flags.push((number, bound));
                }
                (false, Some(_)) => {}
                (false, None) => {
                    let both = |a, b| Expr { sort: BOOL, kind: ExprKind::Apply(Primitive::And, vec![a, b]) };
                    flags.extend(settings.iter().cloned().reduce(both).map(|set| (number, set)));
                }
            }
        }
        self.kept = Some(kept);
        Ok(())
    }
}

/// Makes each fast-math op of `term` require the flags that `names` lists.
pub(super) fn require_everywhere(library: &Library, term: &mut Term, names: &Sexp) -> Result<()> {
    let TermKind::Op { op, flags, operands } = &mut term.kind else { return Ok(()) };
    let op = library.op(*op);
    for name in names.expect_list("fast-math flags")? {
        let known = name.atom().filter(|name| FAST_MATH_FLAGS.contains(name));
        let known = known.ok_or_else(|| name.error("expected a fast-math flag, without its colon"))?;
        let Some(number) = op.flags.iter().position(|flag| flag == known) else { continue };
        if flags.iter().any(|(flag, _)| *flag == number) {
            return Err(name.error(format!("`:{known}` is given twice")));
        }
        flags.push((number, SET));
    }
    operands.iter_mut().try_for_each(|operand| require_everywhere(library, operand, names))
}

pub(super) fn purpose(form: &Sexp) -> Result<Purpose> {
    match form.atom() {
        Some("view") => Ok(Purpose::View),
        Some("spelling") => Ok(Purpose::Spelling),
        _ => Err(form.error("expected `view` or `spelling`")),
    }
}

pub(super) fn check_purpose(rule: &Rule, at: &Sexp) -> Result<()> {
    let is_op = |term: &Term| matches!(term.kind, TermKind::Op { .. });
    let is_flat = |term: &Term| is_op(term) && !term.operands().iter().any(is_op);
    let is_exact = !rule.is_over_reals() && is_flat(rule.left());
    match rule.purpose() {
        Purpose::View if !is_exact || !is_flat(rule.right()) => {
            Err(at.error("a view is an exact rule with one op on each side"))
        }
        Purpose::Spelling if !is_exact || !rule.facts().is_empty() => {
            Err(at.error("a spelling is an exact rule with one op on the left and no facts"))
        }
        _ => Ok(()),
    }
}
