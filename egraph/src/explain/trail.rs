//! Remembers why each union and edge was made, and finds the steps that lead from one node to another.
//!
//! egg's own explanations know only equalities. Here an id stands for the node that it was made for, and
//! a link joins two. Its match may itself have gone through earlier links, which are explained before it.

use std::collections::{BTreeSet, VecDeque};

use egg::Id;
use egret_rules::{Body, OpId, TermKind, ValueId};
use rustc_hash::FxHashMap;

use super::Reason;
use super::text::{name_of, show_class, show_instance, show_rule};
use crate::apply::Instance;
use crate::graph::Graph;
use crate::node::Head;

/// A reason, the node that it starts from, and the pairs of nodes that it took to be joined.
pub(crate) struct Step {
    from: Id,
    reason: Option<Reason>,
    pub needs: Vec<(Id, Id)>,
}

#[derive(Default)]
pub(crate) struct Trail {
    steps: Vec<Step>,
    /// For a node, where each link leads and by which step.
    links: FxHashMap<Id, Vec<(Id, usize)>>,
    names: FxHashMap<Id, String>,
}

impl Trail {
    pub fn add_name(&mut self, node: Id, body: &Body, value: ValueId) {
        self.names.entry(node).or_insert_with(|| name_of(body, value));
    }

    pub(super) fn name(&self, graph: &Graph, class: Id) -> Option<&str> {
        let equal = self
            .reach(class, usize::MAX)
            .into_iter()
            .map(|it| it.0)
            .filter(|&it| graph.find(it) == graph.find(class));
        equal.filter(|it| self.names.contains_key(it)).min().map(|it| self.names[&it].as_str())
    }

    /// The rule's applications so far, each as the node that it matched and the one that it made.
    pub(super) fn uses_of(&self, rule: usize) -> Vec<(Id, Id)> {
        let own = self
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.reason.as_ref().is_some_and(|it| it.rule == Some(rule)));
        let end = |number, from| {
            self.links.get(&from)?.iter().find(|link| link.1 == number).map(|link| (from, link.0))
        };
        own.filter_map(|(number, step)| end(number, step.from)).collect()
    }

    pub fn add_step(&mut self, step: Step, to: Id, both_ways: bool) {
        self.links.entry(step.from).or_default().push((to, self.steps.len()));
        if both_ways {
            self.links.entry(to).or_default().push((step.from, self.steps.len()));
        }
        self.steps.push(step);
    }

    /// An edge that came with the program.
    pub fn given(from: Id) -> Step {
        Step { from, reason: None, needs: Vec::new() }
    }

    /// An edge to the one literal that the analyses allow.
    pub fn folding(graph: &Graph, from: Id, literal: Id) -> Step {
        let children = graph.original(from).children.iter().map(|&child| (child, graph.simplest(child)));
        let is_folded = children.clone().all(|(_, simplest)| graph.class(simplest).literal.is_some());
        let how = if is_folded { "constant folding" } else { "known bits and ranges" };
        let text = format!("{how}: {} is {}", show_class(graph, from, 0), show_class(graph, literal, 0));
        Step { from, reason: Some(Reason { rule: None, text }), needs: children.collect() }
    }

    /// The step for a union that egg made, unless a rule asked for it, and the node that it leads to.
    pub fn congruence(&self, graph: &Graph, kept: Id, gone: Id) -> Option<(Step, Id)> {
        let joined = |from| {
            self.reach(from, usize::MAX)
                .into_iter()
                .map(|it| it.0)
                .filter(|&it| graph.find(it) == graph.find(kept))
        };
        let (ours, theirs): (Vec<Id>, Vec<Id>) = (joined(gone).collect(), joined(kept).collect());
        if ours.contains(&kept) && theirs.contains(&gone) {
            return None;
        }
        let twins = ours.iter().flat_map(|&a| theirs.iter().map(move |&b| (a, b))).find_map(|(a, b)| {
            let (first, second) = (graph.original(a), graph.original(b));
            let partner = |&child: &Id| {
                Some((child, *second.children.iter().find(|&&it| graph.find(it) == graph.find(child))?))
            };
            let needs = first
                .children
                .iter()
                .map(partner)
                .collect::<Option<_>>()
                .filter(|_| a != b && first.head == second.head)?;
            Some((Step { from: a, reason: None, needs }, b))
        });
        twins.or(Some((Self::given(gone), kept)))
    }

    /// The step for a match, made before the graph changes.
    pub fn prepare(&self, graph: &Graph, instance: &Instance) -> Step {
        let (compiled, registers, rule) = (instance.rule, instance.registers, instance.rule.proved.rule());
        let (mut nodes, mut children, mut next) =
            (registers.iter().map(|it| it.0).collect::<Vec<_>>(), Vec::new(), 1);
        for (register, term) in compiled.terms.iter().enumerate() {
            let TermKind::Op { op, operands, .. } = &term.kind else { continue };
            let wanted: Vec<Id> =
                registers[next..next + operands.len()].iter().map(|it| graph.simplest(it.0)).collect();
            if let Some((node, operands)) = self.matched_node(graph, *op, registers[register], &wanted) {
                nodes[register] = node;
                children.extend(operands.into_iter().zip(next..));
            }
            next += operands.len();
        }
        let text = show_rule(rule) + &show_instance(graph, instance, (0..rule.guards().len(), "held"));
        let needs = children.into_iter().map(|(child, register)| (child, nodes[register])).collect();
        Step { from: nodes[0], reason: Some(Reason { rule: Some(compiled.number), text }), needs }
    }

    /// The node of `op` that a match saw in a class, with its children in the order of `wanted`.
    fn matched_node(
        &self,
        graph: &Graph,
        op: OpId,
        (class, flags): (Id, u16),
        wanted: &[Id],
    ) -> Option<(Id, Vec<Id>)> {
        let candidates = self.reach(class, usize::MAX).into_iter().map(|it| it.0);
        let alike = candidates.filter(
            |&id| matches!(graph.original(id).head, Head::Op(found, set, _) if (found, set) == (op, flags)),
        );
        let agreement = |children: &[Id]| {
            children.iter().zip(wanted).filter(|(it, wanted)| graph.simplest(**it) == **wanted).count()
        };
        let orders = |id: Id| {
            let children = graph.original(id).children.to_vec();
            let swapped =
                graph.library.op(op).is_commutative().then(|| children.iter().rev().copied().collect());
            [children].into_iter().chain(swapped).map(move |children| (id, children))
        };
        alike.flat_map(orders).min_by_key(|(_, children)| wanted.len() - agreement(children))
    }

    /// The nearest node to `from` that `is_it` picks.
    pub fn nearest(&self, from: Id, is_it: impl Fn(Id) -> bool) -> Option<Id> {
        self.reach(from, usize::MAX).into_iter().map(|it| it.0).find(|&id| is_it(id))
    }

    /// The nodes that the steps before `end` lead to, nearest first, each with the position of the one
    /// before it and the step between.
    fn reach(&self, from: Id, end: usize) -> Vec<(Id, usize, usize)> {
        let (mut found, mut seen) = (vec![(from, 0, 0)], rustc_hash::FxHashSet::from_iter([from]));
        let mut next = 0;
        while let Some(&(node, ..)) = found.get(next) {
            let links = self.links.get(&node).into_iter().flatten();
            found.extend(
                links
                    .filter(|&&(to, step)| step < end && seen.insert(to))
                    .map(|&(to, step)| (to, next, step)),
            );
            next += 1;
        }
        found
    }

    /// The steps that join each pair, with all that those needed, in the order that they were taken.
    pub fn reasons(&self, pairs: Vec<(Id, Id)>) -> Vec<Reason> {
        let mut pending: VecDeque<_> = pairs.into_iter().map(|(from, to)| (from, to, usize::MAX)).collect();
        let mut taken = BTreeSet::new();
        while let Some((from, to, end)) = pending.pop_front() {
            let found = self.reach(from, end);
            let mut position = found.iter().position(|it| it.0 == to).unwrap_or(0);
            while position > 0 {
                let (_, earlier, step) = found[position];
                if taken.insert(step) {
                    pending.extend(self.steps[step].needs.iter().map(|&(from, to)| (from, to, step)));
                }
                position = earlier;
            }
        }
        taken.into_iter().filter_map(|step| self.steps[step].reason.clone()).collect()
    }
}
