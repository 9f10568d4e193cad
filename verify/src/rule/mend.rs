//! Looks for small changes that make a wrong rule right: one flag, or one simple guard.

use std::time::{Duration, Instant};

use egret_rules::{ExprKind, Library, REWRITE_FLAGS, Relation, Rule, Sort, TermKind, VariableKind};

use crate::inquiry::{Inquiry, Options, Verdict};

/// The time for all candidates together.
const TIME: Duration = Duration::from_secs(5);

const MAX_MENDS: usize = 3;

/// Guards in `$a` and `$b`, the weaker first. Those that are ill typed for a variable drop out.
const ON_WIDTHS: [&str; 2] = ["(ugt (width $a) 1)", "(ugt (width $a) 2)"];
const ON_CONSTANT: [&str; 9] = [
    "(ne $a 0)",
    "(ne $a int-min)",
    "(ne $a -1)",
    "(ne $a 1)",
    "(in-width $a $a)",
    "(sge $a 0)",
    "(sgt $a 0)",
    "(is-power-of-two $a)",
    "(is-low-mask $a)",
];
const ON_CONSTANTS: [&str; 12] = [
    "(not (sadd-overflows $a $b))",
    "(not (uadd-overflows $a $b))",
    "(not (ssub-overflows $a $b))",
    "(not (smul-overflows $a $b))",
    "(not (umul-overflows $a $b))",
    "(in-width (add $a $b) $a)",
    "(ne $a $b)",
    "(ule $a $b)",
    "(sle $a $b)",
    "(is-disjoint $a $b)",
    "(is-subset $a $b)",
    "(eq (urem $a $b) 0)",
];
const ON_VALUE: [&str; 4] =
    ["(never-poison $a)", "(non-zero $a)", "(non-negative $a)", "(ult (unsigned-max $a) (width $a))"];
const ON_VALUES: [&str; 2] = ["(no-common-bits $a $b)", "(and (non-negative $a) (non-negative $b))"];

/// Each is proved in full, and completes the sentence "it holds …".
pub(super) fn suggest(library: &Library, rule: &Rule, inquiry: &Inquiry) -> Vec<String> {
    let options = inquiry.aside(TIME);
    let deadline = Instant::now() + options.timeout;
    let holds = |(_, candidate): &(String, Rule)| {
        let timeout = deadline.saturating_duration_since(Instant::now());
        !timeout.is_zero()
            && matches!(
                super::prove_at_best(library, candidate, Relation::Refines, Options { timeout, ..options })
                    .verdict,
                Verdict::Proved(_)
            )
    };
    let guarded = guards(rule)
        .into_iter()
        .filter_map(|guard| Some((format!("with `:when {guard}`"), rule.with_guard(library, &guard)?)));
    let by_flag = flag_changes(library, rule).into_iter().filter(holds).take(MAX_MENDS - 1);
    by_flag.chain(guarded.filter(holds).take(1)).map(|(words, _)| words).collect()
}

fn flag_changes(library: &Library, rule: &Rule) -> Vec<(String, Rule)> {
    let (terms, first_right) = (rule.terms(), rule.left().postorder().len());
    let mut changes = Vec::new();
    for (position, term) in terms.iter().enumerate().rev() {
        let TermKind::Op { op, flags, .. } = &term.kind else { continue };
        let (text, is_left) = (rule.show(library, term), position < first_right);
        for (flag, name) in library.op(*op).flags().iter().enumerate() {
            let set = flags.iter().find(|(mentioned, _)| *mentioned == flag).map(|(_, set)| &set.kind);
            let words = match (is_left, set) {
                (false, Some(_)) => format!("without `:{name}` on the right side's `{text}`"),
                (true, set) if set != Some(&ExprKind::Literal(1)) && !REWRITE_FLAGS.contains(&&name[..]) => {
                    format!("with `:{name}` on the left side's `{text}`")
                }
                _ => continue,
            };
            changes.push((words, rule.with_flag(position, flag, is_left)));
        }
    }
    changes
}

fn guards(rule: &Rule) -> Vec<String> {
    let named = |kind| -> Vec<(&str, Sort)> {
        let variables = rule.variables().iter().filter(|it| it.kind == kind && it.name.starts_with('?'));
        variables.map(|it| (&it.name[..], it.sort)).collect()
    };
    let (constants, values) = (named(VariableKind::Constant), named(VariableKind::Value));
    let mut guards = Vec::new();
    let tables = [
        (&ON_WIDTHS[..], &values),
        (&ON_CONSTANT, &constants),
        (&ON_CONSTANTS, &constants),
        (&ON_VALUE, &values),
        (&ON_VALUES, &values),
    ];
    for (template, variables) in
        tables.into_iter().flat_map(|(templates, variables)| templates.iter().map(move |it| (it, variables)))
    {
        for (a, b) in variables.iter().flat_map(|a| variables.iter().map(move |b| (a, b))) {
            if a.1 == b.1 && (a.0 != b.0) == template.contains("$b") {
                guards.push(template.replace("$a", a.0).replace("$b", b.0));
            }
        }
    }
    guards
}
