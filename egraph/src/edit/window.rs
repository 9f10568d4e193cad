//! The extraction problem for one instruction: the part of the graph below its class, cut down to
//! what is available at its place.
//!
//! A value that stays alive whatever happens to this instruction is free. One that would die with
//! it, or is dead already, costs what it and its operands cost. That is what makes the choice aware
//! of sharing with the rest of the function.

use egg::Id;
use egret_extract::Problem;
use egret_rules::{Flags, OpId, Scalar, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::editor::{Editor, Place};
use super::ledger::{Ledger, cost_in_place};
use super::placement::{Holders, Strategy};
use crate::graph::Graph;
use crate::node::{Head, Node};

/// At most this many instructions are counted as dying with the root.
const MAX_CONE: usize = 32;

/// Once a problem has this many nodes, further classes offer only the values that exist.
const MAX_NODES: usize = 192;

/// Few problems have more, so there is room for these from the start.
const USUAL_NODES: usize = 48;

/// [`MAX_NODES`] where a term may grow. An expanded remainder is ten ops deep.
const MAX_NODES_FOR_TARGETS: usize = 640;

/// An op is offered fused with at most this many nodes of each operand's class.
const MAX_FUSIONS: usize = 2;

/// Ties go to the term that reaches further up, since that may leave a shared value unused…
const PER_DEPTH: f64 = 1.0 / (1u64 << 26) as f64;

/// …then to instructions that exist…
const PER_NEW: f64 = PER_DEPTH / 64.0;

/// …and then to more flags.
const PER_FLAG: f64 = PER_NEW / 16.0;

/// What picking a node of the problem means.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// Use this instruction, with the operands it has.
    Reuse(ValueId),
    /// Use the child, keeping only these of its flags.
    Forward(Flags),
    /// Use the constant or poison that this class is.
    Literal(Id),
    Create(OpId, Flags, Type),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Class(Id),
    Value(ValueId),
    /// The node at this position of a class, for a user that fuses with it.
    Node(Id, usize),
}

impl Subject {
    pub fn class(self) -> Option<Id> {
        match self {
            Self::Class(class) | Self::Node(class, _) => Some(class),
            Self::Value(_) => None,
        }
    }
}

pub(super) struct Window<'a> {
    pub graph: &'a Graph<'a>,
    pub problem: Problem,
    /// One for each node of the problem.
    pub actions: Vec<Action>,
    /// One for each class of the problem.
    pub subjects: Vec<Subject>,
    /// The root, and the instructions that only it keeps alive.
    pub cone: SmallVec<[ValueId; 8]>,
}

impl Window<'_> {
    /// Whether using `value` adds nothing to the function once the root is gone.
    pub fn is_free(&self, editor: &Editor, value: ValueId) -> bool {
        !editor.is_counted(value) || editor.uses(value) > 0 && !self.cone.contains(&value)
    }
}

pub(super) struct Builder<'a, 'g> {
    pub editor: &'a Editor<'a>,
    pub graph: &'g Graph<'g>,
    pub holders: &'a Holders,
    pub strategy: Strategy<'a>,
    pub ledger: Option<&'a Ledger>,
    pub place: Place,
}

struct Draft<'a> {
    window: Window<'a>,
    numbers: FxHashMap<Subject, u32>,
    /// The nodes that stand for an instruction, with its cost free of tie-breaking. Only a ledger needs them.
    prices: Vec<(u32, f64)>,
}

impl Draft<'_> {
    fn number(&mut self, subject: Subject) -> u32 {
        *self.numbers.entry(subject).or_insert_with(|| {
            self.window.subjects.push(subject);
            self.window.problem.add_class()
        })
    }

    fn offer(&mut self, class: u32, action: Action, cost: f64, children: impl IntoIterator<Item = Subject>) {
        let children: SmallVec<[u32; 4]> = children.into_iter().map(|child| self.number(child)).collect();
        self.window.problem.add_node(class, cost, &children);
        self.window.actions.push(action);
    }
}

impl<'g> Builder<'_, 'g> {
    /// The problem of the best term for `root`, which is in `class`.
    pub fn build(&self, root: ValueId, class: Id) -> Window<'g> {
        let mut draft = self.begin(root, class);
        draft.offer(0, Action::Forward(Flags::MAX), 0.0, [Subject::Value(root)]);
        self.finish(draft, 0)
    }

    /// The best term for `root` that has the node `top` at its top.
    pub fn build_other(&self, root: ValueId, top: Id) -> Window<'g> {
        let (mut draft, node) = (self.begin(root, top), self.graph.original(top));
        if !matches!(node.head, Head::Op(_, _, None)) || self.graph.simplest(top) != self.graph.find(top) {
            return self.finish(draft, 0);
        }
        self.offer_node(&mut draft, 0, node);
        self.finish(draft, 1)
    }

    fn max_nodes(&self) -> usize {
        if self.ledger.is_some() { MAX_NODES_FOR_TARGETS } else { MAX_NODES }
    }

    fn begin(&self, root: ValueId, class: Id) -> Draft<'g> {
        let (actions, subjects) = (Vec::with_capacity(USUAL_NODES), Vec::with_capacity(USUAL_NODES));
        let numbers = FxHashMap::with_capacity_and_hasher(USUAL_NODES / 2, Default::default());
        let (problem, prices) = (Problem::with_capacity(USUAL_NODES), Vec::new());
        let mut draft = Draft {
            window: Window { graph: self.graph, problem, actions, subjects, cone: self.cone(root) },
            numbers,
            prices,
        };
        let top = draft.number(Subject::Class(self.graph.find(class)));
        draft.window.problem.add_root(top);
        draft
    }

    /// Opens the subjects from the one at `number` on.
    fn finish(&self, mut draft: Draft<'g>, mut number: u32) -> Window<'g> {
        while let Some(&subject) = draft.window.subjects.get(number as usize) {
            match subject {
                Subject::Class(class) => self.open_class(&mut draft, number, class),
                Subject::Value(value) => self.open_value(&mut draft, number, value),
                Subject::Node(class, at) => self.offer_node(&mut draft, number, &self.graph.nodes(class)[at]),
            }
            number += 1;
        }
        if let Some(ledger) = self.ledger {
            self.weigh(ledger, &mut draft.window, &draft.prices);
        }
        draft.window
    }

    fn cone(&self, root: ValueId) -> SmallVec<[ValueId; 8]> {
        let mut cone: SmallVec<[ValueId; 8]> = smallvec::smallvec![root];
        let mut released: SmallVec<[ValueId; 16]> = SmallVec::new();
        let mut next = 0;
        while let Some(&dying) = cone.get(next) {
            for operand in self.editor.body.operands(dying).filter(|&operand| self.editor.is_counted(operand))
            {
                released.push(operand);
                let lost = released.iter().filter(|&&value| value == operand).count();
                if lost == self.editor.uses(operand) as usize && cone.len() < MAX_CONE {
                    cone.push(operand);
                }
            }
            next += 1;
        }
        cone
    }

    fn open_value(&self, draft: &mut Draft, number: u32, value: ValueId) {
        if draft.window.is_free(self.editor, value) {
            draft.offer(
                number,
                Action::Reuse(value),
                PER_DEPTH * f64::from(self.editor.depth(value).saturating_sub(1)),
                [],
            );
        } else if draft.window.problem.node_count() < 2 * self.max_nodes()
            || draft.window.cone.contains(&value)
        {
            let cost = cost_in_place(self.editor, self.strategy, value);
            self.note_price(draft, cost);
            draft.offer(
                number,
                Action::Reuse(value),
                cost,
                self.editor.body.operands(value).map(Subject::Value),
            );
        }
    }

    fn open_class(&self, draft: &mut Draft, number: u32, id: Id) {
        let (graph, editor, class) = (self.graph, self.editor, self.graph.class(id));
        if class.literal.is_some() {
            return draft.offer(number, Action::Literal(id), 0.0, []);
        }
        let nodes = graph.nodes(id);
        let leaves = nodes
            .iter()
            .filter_map(|node| if let Head::Leaf(value) = node.head { Some(value) } else { None });
        let mut has_free_value = false;
        for (value, flags) in
            self.holders.of(id).chain(leaves.map(|leaf| (editor.body.resolve(leaf), Flags::MAX)))
        {
            if editor.is_available(value, self.place) {
                let lost = (editor.body[value].flags & !flags).count_ones();
                draft.offer(
                    number,
                    Action::Forward(flags),
                    PER_FLAG * f64::from(lost),
                    [Subject::Value(value)],
                );
                has_free_value |= lost == 0 && draft.window.is_free(editor, value);
            }
        }
        let forward = |draft: &mut Draft, to: Id| {
            draft.offer(number, Action::Forward(Flags::MAX), 0.0, [Subject::Class(graph.find(to))]);
        };
        if class.shortcut.is_some() {
            forward(draft, graph.simplest(id));
        }
        if has_free_value || draft.window.problem.node_count() >= self.max_nodes() {
            return;
        }
        class.edges.iter().for_each(|&to| forward(draft, to));
        nodes.iter().for_each(|node| self.offer_node(draft, number, node));
    }

    fn offer_node(&self, draft: &mut Draft, number: u32, node: &Node) {
        let (graph, Head::Op(op, flags, None)) = (self.graph, node.head) else { return };
        let scalars: SmallVec<[Scalar; 4]> =
            node.children.iter().map(|&it| graph.class(it).ty.scalar).collect();
        let Some(supported) = self.strategy.host.supported_flags(op, &scalars, node.ty) else { return };
        let (flags, sketch) = (flags & supported, self.strategy.sketch_of_node(graph, op, node));
        let mut offer = |cost: f64, fused: Option<(usize, Subject)>| {
            let children = node.children.iter().enumerate().map(|(position, &child)| match fused {
                Some((at, source)) if at == position => source,
                _ => Subject::Class(graph.find(child)),
            });
            self.note_price(draft, cost);
            let cost = cost + PER_NEW - PER_FLAG * f64::from(flags.count_ones());
            draft.offer(number, Action::Create(op, flags, node.ty), cost, children);
        };
        let alone = self.strategy.cost(&sketch);
        offer(alone, None);
        for (position, &child) in node.children.iter().enumerate().take_while(|_| self.ledger.is_some()) {
            let class = graph.find(child);
            let fusions = graph.nodes(class).iter().enumerate().filter_map(|(at, source)| {
                let Head::Op(op, _, None) = source.head else { return None };
                let source = |it| (it == position).then(|| self.strategy.sketch_of_node(graph, op, source));
                Some((at, self.strategy.fused_cost(&sketch, source))).filter(|&(_, cost)| cost < alone)
            });
            fusions
                .take(MAX_FUSIONS)
                .for_each(|(at, cost)| offer(cost, Some((position, Subject::Node(class, at)))));
        }
    }

    /// Gives the next node of the problem this price.
    fn note_price(&self, draft: &mut Draft, price: f64) {
        draft.prices.extend(self.ledger.map(|_| (draft.window.problem.node_count() as u32, price)));
    }
}
