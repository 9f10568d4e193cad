//! Which terms of a change must have one type, and which of those types may vary.

use egret_rules::{Expr, ExprKind, Input, Library, OpDef, Scalar, Sort};

use super::tree::{Node, Tree};

/// The class of truth values.
pub(super) const BOOL: usize = 0;

/// The class of arithmetic on widths alone.
pub(super) const COUNTING: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Class {
    pub example: Scalar,
    pub is_generic: bool,
}

/// From the most general to the least.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Typing {
    /// Types are equal only where an op says so.
    Free,
    /// Likewise, but `i1` stays.
    FreeButBool,
    /// Types that are equal in the example stay equal.
    Tied,
    Fixed,
}

fn sort_of_operand(expr: &Expr, operand: usize) -> Option<Sort> {
    match expr.kind {
        ExprKind::Input(Input::Variable(read) | Input::Frozen(read)) if read == operand => Some(expr.sort),
        _ => expr.operands().iter().find_map(|part| sort_of_operand(part, operand)),
    }
}

/// The sorts of the operands, and then of the result.
fn signature(op: &OpDef) -> Vec<Option<Sort>> {
    let definition = || [Some(op.value()), op.poison(), op.undefined()].into_iter().flatten();
    let operand = |number| definition().find_map(|expr| sort_of_operand(expr, number));
    (0..op.arity()).map(operand).chain([Some(op.value().sort)]).collect()
}

/// For each term the first that must have its type, and whether an op fixes that type.
fn unify(library: &Library, terms: &[(&Tree, Vec<usize>)]) -> Vec<(usize, bool)> {
    let (mut first, mut fixed): (Vec<usize>, Vec<usize>) = ((0..terms.len()).collect(), Vec::new());
    let mut join = |a: usize, b: usize| {
        let (kept, gone) = (first[a].min(first[b]), first[a].max(first[b]));
        first.iter_mut().filter(|it| **it == gone).for_each(|it| *it = kept);
    };
    let root_of_left = (0..terms.len()).find(|number| terms.iter().all(|term| !term.1.contains(number)));
    join(root_of_left.unwrap_or(0), terms.len() - 1);
    for (number, (tree, operands)) in terms.iter().enumerate() {
        if let Node::Variable(_) = tree.node {
            join(number, terms.iter().position(|other| other.0.node == tree.node).unwrap_or(number));
        }
        let Node::Op(op, _) = tree.node else { continue };
        let sorted: Vec<_> =
            operands.iter().copied().chain([number]).zip(signature(library.op(op))).collect();
        for &(term, sort) in &sorted {
            match sort {
                Some(Sort::Fixed(_)) => fixed.push(term),
                Some(_) => {
                    sorted.iter().filter(|other| other.1 == sort).for_each(|other| join(term, other.0))
                }
                None => {}
            }
        }
    }
    first.iter().map(|&head| (head, fixed.iter().any(|&term| first[term] == head))).collect()
}

/// The classes, and for each term its class and whether the text must state that.
pub(super) fn infer(
    library: &Library,
    terms: &[(&Tree, Vec<usize>)],
    last_of_left: usize,
    typing: Typing,
) -> (Vec<Class>, Vec<(usize, bool)>) {
    let groups = unify(library, terms);
    let fixed = |example| Class { example, is_generic: false };
    let mut classes = vec![fixed(Scalar::BOOL), fixed(Scalar::Int(32))];
    let mut typed: Vec<(usize, bool)> = Vec::new();
    for (number, &(head, is_fixed_by_op)) in groups.iter().enumerate() {
        if head < number {
            typed.push((typed[head].0, false));
            continue;
        }
        let example = terms[number].0.ty;
        let may_vary = match example {
            Scalar::BOOL => typing == Typing::Free,
            Scalar::Int(_) | Scalar::Float(_) => typing < Typing::Fixed,
            _ => false,
        };
        let class = Class { example, is_generic: may_vary && !is_fixed_by_op };
        let earlier = |class| (0..classes.len()).find(|&it| it != COUNTING && classes[it] == class);
        // The left side must determine each type of the right.
        let (class, joined) = match (number > last_of_left, earlier(class)) {
            (true, None) => (fixed(example), earlier(fixed(example))),
            (false, _) if class.is_generic && typing < Typing::Tied => (class, None),
            (_, joined) => (class, joined),
        };
        classes.extend(joined.is_none().then_some(class));
        let states_type = !is_fixed_by_op && (joined.is_some() || !class.is_generic);
        typed.push((joined.unwrap_or(classes.len() - 1), states_type));
    }
    (classes, typed)
}
