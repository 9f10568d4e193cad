//! Takes from a change all that it does not need, at the example's own types and constants.

use egret_rules::{Library, Scalar, mask};

use super::draft::{Draft, Plan};
use super::judge::Judge;
use super::tape::apply;
use super::tester::Tester;
use super::tree::{Bound, Change, Known, Node, Tree};

/// The bounds on the values of the left side, as far as samples show them. Trivial ones are left out.
pub(super) fn bounds(library: &Library, change: &Change) -> Vec<(Bound, u128)> {
    let (draft, width) = (Draft::new(library, change, Plan::EXACT), change.left.ty.width());
    let values = Tester::new(library, &draft).values(&draft.example());
    let trivial = [
        (Bound::MaybeOnes, mask(width)),
        (Bound::KnownOnes, 0),
        (Bound::UnsignedMin, 0),
        (Bound::UnsignedMax, mask(width)),
        (Bound::SignedMin, 1 << (width - 1)),
        (Bound::SignedMax, mask(width - 1)),
    ];
    let tightest = |(bound, trivial): (Bound, u128)| {
        let widened = values.iter().copied().reduce(|a, b| apply(bound.widen(), width, width, [a, b, 0]));
        Some((bound, widened.filter(|&value| value != trivial)?))
    };
    trivial.into_iter().filter_map(tightest).collect()
}

/// Takes the first of `steps` that holds, and again from there, until none does.
fn shrink(judge: &mut Judge, mut change: Change, steps: impl Fn(&Change) -> Vec<Change>) -> Change {
    while let Some(next) = steps(&change).into_iter().find(|next| next.is_rule() && judge.holds(next)) {
        change = next;
    }
    change
}

/// The different ops and constants below the root of the left side, outermost first.
fn subterms(change: &Change) -> Vec<&Tree> {
    let mut found = Vec::new();
    for tree in change.left.preorder().into_iter().skip(1) {
        if matches!(tree.node, Node::Op(..) | Node::Constant(_)) && !found.contains(&tree) {
            found.push(tree);
        }
    }
    found.sort_by_key(|tree| !tree.is_op());
    found
}

fn with_variable(change: &Change, subterm: &Tree) -> (Change, usize) {
    let variable = change.fresh_variable();
    (change.replace(subterm, &Tree::leaf(Node::Variable(variable), subterm.ty)), variable)
}

fn without_knowledge(change: &Change) -> Vec<Change> {
    let mut all = Vec::new();
    if change.known.len() + change.defined.len() > 1 {
        all.push(Change { known: Vec::new(), defined: Vec::new(), ..change.clone() });
        all.extend(change.known.iter().rev().map(|&known| Change {
            known: vec![known],
            defined: Vec::new(),
            ..change.clone()
        }));
    }
    for position in 0..change.known.len() + change.defined.len() {
        let mut next = change.clone();
        match position.checked_sub(next.known.len()) {
            Some(position) => drop(next.defined.remove(position)),
            None => drop(next.known.remove(position)),
        }
        all.push(next);
    }
    all
}

/// Puts a variable for each subterm that may be anything, and forgets what need not be known.
pub(super) fn subterms_to_variables(judge: &mut Judge, change: Change) -> Change {
    let library = judge.library;
    shrink(judge, change, |change| {
        let mut all = without_knowledge(change);
        for subterm in subterms(change) {
            let (mut next, variable) = with_variable(change, subterm);
            if matches!(subterm.node, Node::Op(op, _) if library.op(op).has_choice()) {
                all.push(next.clone());
                next.defined.push(variable);
            }
            all.push(next);
        }
        all
    })
}

pub(super) fn drop_flags(judge: &mut Judge, change: Change) -> Change {
    let without = |change: &Change, tree: &Tree, dropped: u16| match tree.node {
        Node::Op(op, flags) if flags & dropped != 0 => {
            Some(change.replace(tree, &Tree { node: Node::Op(op, flags & !dropped), ..tree.clone() }))
        }
        _ => None,
    };
    shrink(judge, change, |change| {
        let masks = std::iter::once(!0).chain((0..u16::BITS).map(|bit| 1 << bit));
        let trees = change.left.preorder();
        let mut all: Vec<Change> = Vec::new();
        for next in masks.flat_map(|mask| trees.iter().filter_map(move |tree| without(change, tree, mask))) {
            all.extend((!all.contains(&next)).then_some(next));
        }
        all
    })
}

/// Puts a variable for each subterm of which only its known bits or its range matter.
pub(super) fn subterms_to_facts(judge: &mut Judge, change: Change) -> Change {
    let library = judge.library;
    let cut = shrink(judge, change, |change| {
        let mut all = Vec::new();
        for subterm in subterms(change).into_iter().filter(|it| it.is_op() && it.ty != Scalar::BOOL) {
            let (next, variable) = with_variable(change, subterm);
            for facts in useful_facts(bounds(library, &change.about(subterm)), change.left.ty, subterm.ty) {
                let known = facts.into_iter().map(|(bound, value)| Known { variable, bound, value });
                all.push(Change { known: next.known.iter().copied().chain(known).collect(), ..next.clone() });
            }
        }
        all
    });
    shrink(judge, cut, without_knowledge)
}

/// Sets of facts to try, the most natural first: a comparison is about ranges, and the rest about bits.
fn useful_facts(mut bounds: Vec<(Bound, u128)>, root: Scalar, ty: Scalar) -> Vec<Vec<(Bound, u128)>> {
    let find = |wanted| bounds.iter().copied().find(|&(bound, _)| bound == wanted);
    let is_natural = find(Bound::SignedMin).is_some_and(|(_, least)| least <= mask(ty.width() - 1));
    let signed = find(Bound::SignedMin).zip(find(Bound::SignedMax)).filter(|_| !is_natural);
    let mut all: Vec<Vec<(Bound, u128)>> = Vec::new();
    all.extend(is_natural.then(|| vec![(Bound::SignedMin, 0)]));
    all.extend(find(Bound::UnsignedMin).map(|_| vec![(Bound::UnsignedMin, 1)]));
    if root == Scalar::BOOL {
        bounds.sort_by_key(|(bound, _)| matches!(bound, Bound::MaybeOnes | Bound::KnownOnes));
    }
    all.extend(bounds.into_iter().map(|fact| vec![fact]));
    all.extend(signed.map(|(least, most)| vec![least, most]));
    all
}
