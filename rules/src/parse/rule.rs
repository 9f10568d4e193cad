//! Checks a `rule`.

use egret_ir::Source;

use super::expression::{BOOL, Checker, Context};
use super::sexp::Sexp;
use super::term::Sides;
use super::{Result, fast_math, options};
use crate::expr::{Expr, ExprKind, Input};
use crate::fingerprint::Fingerprint;
use crate::float::REWRITE_FLAGS;
use crate::library::Library;
use crate::outline::Outline;
use crate::primitive::Primitive;
use crate::rule::{Parts, Purpose, Rule, Term, TermKind};
use crate::types::{Kinds, MAX_WIDTH};

/// The verifier proves each combination of their types.
const MAX_TYPE_VARIABLES: usize = 4;

pub(super) fn define(
    library: &mut Library,
    source: &Source,
    name: String,
    at: &Sexp,
    items: &[Sexp],
    purpose: Purpose,
) -> Result<()> {
    let rule = check(library, source, name, at, items, purpose)?;
    library.rule_numbers.insert(rule.name().to_owned(), library.rules.len());
    library.rules.push(rule);
    Ok(())
}

pub(super) fn check(
    library: &Library,
    source: &Source,
    name: String,
    at: &Sexp,
    items: &[Sexp],
    mut purpose: Purpose,
) -> Result<Rule> {
    let arrow = items.iter().position(|item| item.atom() == Some("=>"));
    if let Some(extra) = arrow.and_then(|arrow| items.get(arrow + 2)) {
        return Err(extra.error("a rule ends with its right side; guards go before the `=>`"));
    }
    let Some(([left_form, settings @ ..], [_, right_form])) = arrow.map(|arrow| items.split_at(arrow)) else {
        return Err(at.error(
            "expected `(rule name pattern :when guard => replacement)`, where the guard is optional",
        ));
    };
    if let Some(&earlier) = library.rule_numbers.get(&name) {
        return Err(
            at.error(format!("there is already a rule `{name}`, at {}", library.rules[earlier].place()))
        );
    }
    let is_sequence = matches!(left_form.call(), Some(("seq", _))) && library.op_named("seq").is_none();
    let mut sides = Sides::new(Checker::new(library, Context::Rule), is_sequence);
    let side = if is_sequence { Sides::sequence } else { Sides::term };
    let sort = sides.checker.slots.fresh(at, Kinds::ANY)?;
    let mut left = side(&mut sides, left_form, sort)?;
    if !matches!(left.kind, TermKind::Op { .. } | TermKind::Sequence(_)) {
        return Err(left_form.error("a left side is an op with its operands"));
    }
    let computed = sides.guards_for_computed_constants()?.into_iter().zip(1..);
    let (mut guards, mut guard_forms): (Vec<_>, Vec<_>) =
        computed.map(|((guard, form), end)| (guard, (form, end))).unzip();
    let (mut max_width, mut is_over_reals) = (MAX_WIDTH, false);
    let keys = [":when", ":max-width", ":as", ":under"];
    for (key, value) in options(settings, if purpose == Purpose::Lowering { &keys[..2] } else { &keys })? {
        match key {
            ":when" => {
                let forms = match value.call() {
                    Some(("and", conjuncts)) if conjuncts.len() > 1 => conjuncts,
                    _ => std::slice::from_ref(value),
                };
                for form in forms {
                    guards
                        .extend(sides.checker.expr(form, BOOL)?.flatten(Primitive::And).into_iter().cloned());
                    guard_forms.push((form.clone(), guards.len()));
                }
            }
            ":as" => purpose = fast_math::purpose(value)?,
            ":under" => {
                fast_math::require_everywhere(library, &mut left, value)?;
                is_over_reals = true;
            }
            _ => max_width = value.expect_number(1..=MAX_WIDTH)?,
        }
    }
    sides.turn_right();
    let mut right = side(&mut sides, right_form, sort)?;
    if let Some(flag) = unearned_flag(library, &left, &right) {
        return Err(right_form.error(format!(
            "`:{flag}` may be on the right only where the left has fast-math ops, and each of them has it"
        )));
    }

    let keeps_flags = sides.kept.is_some();
    let Checker { mut slots, mut variables, .. } = sides.checker;
    left.map_sorts(&mut |sort| {
        slots.determine(sort);
        sort
    });
    slots.check_determined()?;
    if slots.variables.len() > MAX_TYPE_VARIABLES {
        return Err(left_form.error(format!("a rule has at most {MAX_TYPE_VARIABLES} independent types")));
    }
    let settle = &mut |sort| slots.settle(sort);
    left.map_sorts(settle);
    right.map_sorts(settle);
    guards.iter_mut().for_each(|guard| guard.map_sorts(settle));
    variables.iter_mut().for_each(|variable| variable.sort = settle(variable.sort));
    let parts = Parts {
        source: source.clone(),
        span: at.span.clone(),
        variables,
        type_variables: slots.variables,
        left,
        guards,
        guard_forms,
        right,
        max_width,
        is_over_reals,
        keeps_flags,
    };
    let (outline, fingerprint) = (Outline::new(library, &parts, purpose), Fingerprint::default());
    let mut rule =
        Rule { name: name.into(), fingerprint, outline, parts: Box::new(parts).into(), deferred: None };
    // An outcome has one bit for both, and a sequence is proved as a function.
    if rule.has_traps(library)
        && (is_sequence || rule.parts().has_op(library, |op| op.undefined.is_some() && !op.traps))
    {
        return Err(at.error("an op that traps cannot be in a sequence, or beside one that may be undefined"));
    }
    super::sequence::check(&rule, at, right_form)?;
    fast_math::check_purpose(&rule, at)?;
    super::lowering::check(&rule, left_form)?;
    rule.fingerprint = Fingerprint::of_rule(&rule, library);
    Ok(rule)
}

/// A rewrite flag that the right side may have where the left lacks it. Such a flag changes no
/// result, so no proof would notice.
fn unearned_flag(library: &Library, left: &Term, right: &Term) -> Option<&'static str> {
    if !right.any(&|term| matches!(term.kind, TermKind::Op { op, .. } if library.op(op).floats.fast_math)) {
        return None;
    }
    REWRITE_FLAGS.into_iter().find(|flag| {
        let before = settings(library, left, flag);
        let is_earned = |set: &Expr| {
            let conjuncts = set.flatten(Primitive::And);
            let is_implied = |setting: &Option<&Expr>| match setting.map(|expr| &expr.kind) {
                Some(bound @ ExprKind::Input(Input::Variable(_))) => {
                    conjuncts.iter().any(|it| it.kind == *bound)
                }
                required => required.is_some(),
            };
            !before.is_empty() && before.iter().all(is_implied)
        };
        !settings(library, right, flag).into_iter().flatten().all(is_earned)
    })
}

/// What each fast-math op of `side` says about `flag`.
fn settings<'a>(library: &Library, side: &'a Term, flag: &str) -> Vec<Option<&'a Expr>> {
    let setting = |term: &'a Term| {
        let TermKind::Op { op, flags, .. } = &term.kind else { return None };
        let op = Some(library.op(*op)).filter(|op| op.floats.fast_math)?;
        Some(flags.iter().find(|(number, _)| op.flags[*number] == flag).map(|(_, set)| set))
    };
    side.postorder().into_iter().filter_map(setting).collect()
}
