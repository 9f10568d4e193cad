//! What egg calls as the graph changes: both analyses, and the records of what changed and why.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use egg::{DidMerge, EGraph, Id, Justification};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::node::Node;
use crate::analysis::Analysis;
use crate::known::Known;
use crate::number::Number;
use crate::steps::Trail;
use crate::term::Operator;

/// A user's facts may sharpen without end around a cycle, so a class passes on only so many changes.
const MAX_FACT_UPDATES: u8 = 32;

pub(crate) struct Class<F> {
    pub known: Known,
    pub fact: F,
    /// That of one of its nodes, which gives its sort.
    pub operator: u32,
    updates: u8,
}

impl<F> fmt::Debug for Class<F> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.known.fmt(f)
    }
}

pub(crate) struct Hooks<'a, A> {
    pub analysis: &'a A,
    pub operators: IndexSet<Arc<Operator>, FxBuildHasher>,
    /// By id: the `clock` when the class last changed.
    pub stamps: Vec<usize>,
    pub clock: usize,
    /// Nodes with the value that they were found to have. Those of a node's operands come before it.
    pub folds: VecDeque<(Id, Arc<Number>)>,
    /// Whether a union may be due to an assumption.
    pub has_assumed: bool,
    /// The first two values that were made equal and are not.
    pub conflict: Option<String>,
    pub trail: Option<RefCell<Trail>>,
    /// Whether unions are egg's own, by congruence.
    pub is_rebuilding: bool,
}

impl<A: Analysis> egg::Analysis<Node> for Hooks<'_, A> {
    type Data = Class<A::Fact>;

    fn make(egraph: &mut EGraph<Node, Self>, node: &Node, _: Id) -> Self::Data {
        let operator = &egraph.analysis.operators[node.operator as usize];
        let (known, facts): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
            node.children.iter().map(|&child| &egraph[child].data).map(|it| (&it.known, &it.fact)).unzip();
        let (own, fact) = (Known::of(operator, &known), egraph.analysis.analysis.make(operator, &facts));
        let folded = own.constant.clone().filter(|_| operator.is_computed());
        drop((known, facts));
        egraph.analysis.folds.extend(folded.map(|value| (node.id, value)));
        Class { known: own, fact, operator: node.operator, updates: 0 }
    }

    fn merge(&mut self, kept: &mut Self::Data, gone: Self::Data) -> DidMerge {
        if self.conflict.is_none() {
            self.conflict = kept.known.conflict(&gone.known, &self.operators[kept.operator as usize].sort);
        }
        let (known, fact) =
            (kept.known.meet(&gone.known, self.has_assumed), self.analysis.merge(&kept.fact, &gone.fact));
        let is_lively = kept.updates.max(gone.updates) < MAX_FACT_UPDATES;
        let differs = |old: &Self::Data| old.known != known || is_lively && old.fact != fact;
        let changed = DidMerge(differs(kept), differs(&gone));
        let updates = kept.updates.max(gone.updates).saturating_add((kept.fact != fact).into());
        *kept = Class { known, fact, operator: kept.operator, updates };
        changed
    }

    fn pre_union(egraph: &EGraph<Node, Self>, a: Id, b: Id, _: &Option<Justification>) {
        if let (Some(trail), true) = (&egraph.analysis.trail, egraph.analysis.is_rebuilding)
            && egraph.find(a) != egraph.find(b)
        {
            trail.borrow_mut().add_congruence(a, b);
        }
    }

    fn modify(egraph: &mut EGraph<Node, Self>, id: Id) {
        let (index, hooks) = (usize::from(id), &mut egraph.analysis);
        if hooks.stamps.len() <= index {
            hooks.stamps.resize(index + 1, 0);
        }
        hooks.stamps[index] = hooks.clock;
    }
}
