//! An e-graph of terms, on egg's.
//!
//! The terms of a class are undefined at the same values of the symbols, and are equal elsewhere.

mod hooks;
mod node;

use std::sync::Arc;

use egg::{EGraph, Id};
use egret_extract::{Budget, EggProblem, Tree};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::Analysis;
use crate::number::Number;
use crate::steps::{Cause, Ref};
use crate::term::{Head, Operator, Term};
use crate::theory::Theory;
use hooks::{Class, Hooks};
pub(crate) use node::Node;

/// What a node that is to be forgotten costs, so that it stays only if its class has no other term.
const PROHIBITIVE: f64 = 1e18;

pub(crate) struct Graph<'a, A: Analysis> {
    pub theory: &'a Theory,
    pub egg: EGraph<Node, Hooks<'a, A>>,
}

impl<'a, A: Analysis> Graph<'a, A> {
    pub fn new(theory: &'a Theory, analysis: &'a A, keeps_trail: bool) -> Self {
        let hooks = Hooks {
            analysis,
            operators: Default::default(),
            stamps: Vec::new(),
            clock: 0,
            folds: Default::default(),
            has_assumed: false,
            conflict: None,
            trail: keeps_trail.then(Default::default),
            is_rebuilding: false,
        };
        Self { theory, egg: EGraph::new(hooks) }
    }

    /// How many nodes were ever added.
    pub fn size(&self) -> usize {
        self.egg.nodes().len()
    }

    pub fn class(&self, id: Id) -> &Class<A::Fact> {
        &self.egg[id].data
    }

    pub fn operator(&self, number: u32) -> &Arc<Operator> {
        &self.egg.analysis.operators[number as usize]
    }

    pub fn intern(&mut self, operator: &Arc<Operator>) -> u32 {
        self.egg.analysis.operators.insert_full(operator.clone()).0 as u32
    }

    /// Returns the id of a node that is congruent to this one.
    pub fn add(&mut self, operator: u32, children: SmallVec<[Id; 4]>) -> Id {
        self.egg.add_uncanonical(Node { operator, children, id: self.size().into() })
    }

    /// Returns the node of each part.
    pub fn add_term(&mut self, term: &Term) -> Vec<Id> {
        let mut ids: Vec<Id> = Vec::with_capacity(term.parts.len());
        for part in &term.parts {
            let operator = self.intern(part.head.operator().expect("only rules have variables"));
            ids.push(self.add(operator, part.children.iter().map(|&it| ids[it]).collect()));
        }
        ids
    }

    /// A name on the trail for exactly `term`, whose parts are congruent to the nodes `ids`.
    pub fn spell(&self, term: &Term, ids: &[Id]) -> Option<Ref> {
        let (mut trail, mut ids) = (self.egg.analysis.trail.as_ref()?.borrow_mut(), ids.iter());
        term.fold(|head, children: &[&Option<Ref>]| {
            let id = *ids.next()?;
            match head {
                Head::Variable(_) => Some(Ref::Node(id)),
                Head::Operator(_) => Some(
                    trail.variant(self.egg.id_to_node(id), children.iter().flat_map(|it| **it).collect()),
                ),
            }
        })
    }

    /// `ends` are the two terms on the trail, if one is kept.
    pub fn union(&mut self, nodes: [Id; 2], ends: Option<(Ref, Ref)>, cause: Cause) {
        if let (Some(trail), Some((from, to))) = (&self.egg.analysis.trail, ends) {
            trail.borrow_mut().add_step(from, to, cause);
        }
        self.egg.union(nodes[0], nodes[1]);
    }

    /// Restores congruence, brings the facts up to date, and gives each constant class its literal.
    pub fn rebuild(&mut self) {
        let mut constants = Vec::new();
        while !self.egg.clean && self.egg.analysis.conflict.is_none() {
            self.egg.analysis.is_rebuilding = true;
            // egg times each rebuild with a clock that takes milliseconds to calibrate.
            quanta::with_clock(&quanta::Clock::mock().0, || self.egg.rebuild());
            self.egg.analysis.is_rebuilding = false;
            while let Some((id, value)) = self.egg.analysis.folds.pop_front() {
                self.fold(id, &value);
                constants.push(id);
            }
        }
        // Rules such as associativity would split a constant into ever more sums.
        let classes: FxHashSet<Id> = constants.into_iter().map(|id| self.egg.find(id)).collect();
        classes
            .into_iter()
            .for_each(|class| self.retain(class, |graph, node| !graph.operator(node.operator).is_computed()));
    }

    fn literal(&mut self, value: &Number, class: Id) -> Id {
        let sort = self.operator(self.class(class).operator).sort.clone();
        let operator = self.intern(&Arc::new(self.theory.literal(value.clone(), sort)));
        self.add(operator, SmallVec::new())
    }

    fn fold(&mut self, id: Id, value: &Number) {
        let literal = self.literal(value, id);
        if self.egg.find(literal) == self.egg.find(id) {
            return;
        }
        let mut ends = None;
        if self.egg.analysis.trail.is_some() {
            let node = self.egg.id_to_node(id).clone();
            let operand = |&child: &Id| {
                self.class(child).known.constant.clone().map(|it| Ref::Node(self.literal(&it, child)))
            };
            let operands = node.children.iter().filter_map(operand).collect();
            ends = self
                .egg
                .analysis
                .trail
                .as_ref()
                .map(|it| (it.borrow_mut().variant(&node, operands), Ref::Node(literal)));
        }
        self.union([id, literal], ends, Cause::Folding);
    }

    fn retain(&mut self, class: Id, keeps: impl Fn(&Self, &Node) -> bool) {
        let mut nodes = std::mem::take(&mut self.egg[class].nodes);
        nodes.retain(|node| keeps(self, node));
        self.egg[class].nodes = nodes;
    }

    /// Hides these nodes from matching and extraction, except literals, and those without which a class
    /// would have no term.
    pub fn forget(&mut self, ids: &[Id]) {
        let canonical =
            |&id: &Id| egg::Language::map_children(self.egg.id_to_node(id).clone(), |it| self.egg.find(it));
        let is_literal = |node: &Node| self.operator(node.operator).is_literal();
        let mut doomed: FxHashSet<Node> = ids.iter().map(canonical).filter(|it| !is_literal(it)).collect();
        let price =
            |node: &Node| if doomed.contains(node) { PROHIBITIVE } else { self.operator(node.operator).cost };
        for (needed, _) in self.cheapest(price).into_values() {
            doomed.remove(needed);
        }
        let classes: FxHashSet<Id> = ids.iter().map(|&id| self.egg.find(id)).collect();
        classes.into_iter().for_each(|class| self.retain(class, |_, node| !doomed.contains(node)));
    }

    /// The top node and the cost of each class's cheapest tree.
    pub fn cheapest(&self, price: impl Fn(&Node) -> f64) -> FxHashMap<Id, (&Node, f64)> {
        let classes: Vec<Id> = self.egg.classes().map(|class| class.id).collect();
        let graph = EggProblem::new(&self.egg, &classes, |_, node| price(node));
        let mut found: FxHashMap<Id, (&Node, f64)> = FxHashMap::default();
        for number in
            graph.problem().extract(&Tree, Budget::unlimited()).map(|it| it.nodes).unwrap_or_default()
        {
            let node = graph.node(number);
            let cost = price(node) + node.children.iter().map(|child| found[child].1).sum::<f64>();
            found.insert(self.egg.find(node.id), (node, cost));
        }
        found
    }
}
