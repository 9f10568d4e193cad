//! Puts a function's defined ops into an e-graph. Everything else that they use is a leaf.

use egg::Id;
use egret_rules::{Body, Inst, InstKind, Scalar, ValueId};
use smallvec::SmallVec;

use crate::analysis::{Facts, facts_near};
use crate::explain::Trail;
use crate::graph::Graph;
use crate::islands::Standing;
use crate::node::{Head, Node};
use crate::refinements::Refinements;

/// After this many sweeps, `undef` is followed from use to use.
const UNDEF_SWEEPS: usize = 4;

/// Adds the instructions of `blocks`, which come dominators first, but for the settled ones. Returns the
/// class of each value.
pub(crate) fn import(
    graph: &mut Graph,
    body: &Body,
    blocks: &[u32],
    standings: &[Standing],
) -> Vec<Option<Id>> {
    let mut importer = Importer {
        graph,
        body,
        standings,
        classes: vec![None; body.insts.len()],
        maybe_undef: maybe_undef(body),
    };
    for &value in blocks.iter().flat_map(|&block| &body.blocks[block as usize].insts) {
        let inst = &body[value];
        let plain = inst.promises.as_ref().and_then(|promises| promises.refined_by);
        if !importer.is_settled(value) && importer.is_visible(plain.unwrap_or(value)) {
            importer.class(value);
        }
    }
    importer.classes
}

/// The values that may come from a literal `undef`. Each use of one may see different bits, so no
/// rule may look at an instruction that uses one.
pub(crate) fn maybe_undef(body: &Body) -> Vec<bool> {
    let mut tainted: Vec<bool> = body.insts.iter().map(|inst| inst.kind == InstKind::Undef).collect();
    let mut pending: Vec<ValueId> =
        (0..).map(ValueId).zip(&tainted).filter(|(_, is)| **is).map(|(id, _)| id).collect();
    if pending.is_empty() {
        return tainted;
    }
    let passes_on = |&user: &ValueId| body[user].kind != InstKind::Load;
    // Blocks mostly come before those that use their values, so a few sweeps are nearly always enough.
    for _ in 0..UNDEF_SWEEPS {
        let known = pending.len();
        for user in body.listed().filter(passes_on) {
            if !tainted[user.index()] && body.operands(user).any(|used| tainted[used.index()]) {
                tainted[user.index()] = true;
                pending.push(user);
            }
        }
        if pending.len() == known {
            return tainted;
        }
    }
    let mut uses: Vec<(ValueId, ValueId)> = body
        .listed()
        .filter(passes_on)
        .flat_map(|user| body.operands(user).map(move |used| (used, user)))
        .collect();
    uses.sort_unstable();
    while let Some(value) = pending.pop() {
        let first = uses.partition_point(|&(used, _)| used < value);
        for &(_, user) in uses[first..].iter().take_while(|&&(used, _)| used == value) {
            if !std::mem::replace(&mut tainted[user.index()], true) {
                pending.push(user);
            }
        }
    }
    tainted
}

/// Whether a constant is of integers, and is no splat even if its poison lanes are filled in.
fn is_plain_vector(constant: &Inst) -> bool {
    matches!(constant.ty.scalar, Scalar::Int(_))
        && constant.promises.as_ref().is_some_and(|it| it.range.is_some_and(|(least, most)| least != most))
}

struct Importer<'a, 'g> {
    graph: &'a mut Graph<'g>,
    body: &'a Body,
    standings: &'a [Standing],
    classes: Vec<Option<Id>>,
    maybe_undef: Vec<bool>,
}

impl Importer<'_, '_> {
    fn is_settled(&self, value: ValueId) -> bool {
        self.standings.get(value.index()) == Some(&Standing::Settled)
    }

    /// A float op is a leaf: the graph would copy and merge its choices.
    fn is_visible(&self, value: ValueId) -> bool {
        match self.body[value].kind {
            InstKind::Op(op) => !self.graph.library.op(op).is_float_op(),
            kind => kind.is_literal(),
        }
    }

    /// An op's operands that are ops have their classes already, so this recurses only shallowly.
    fn class(&mut self, value: ValueId) -> Id {
        if let Some(class) = self.classes[value.index()] {
            return class;
        }
        let (body, inst) = (self.body, &self.body[value]);
        let class = match inst.kind {
            _ if self.maybe_undef[value.index()] => {
                self.graph.add_leaf(value, inst.ty, Facts::unknown(inst.ty.scalar.width()))
            }
            InstKind::Constant(bits) => self.graph.add(Node::leaf(Head::constant(bits), inst.ty)),
            _ if let Some(lanes) = inst.lanes().filter(|_| is_plain_vector(inst)) => {
                self.graph.add_constant(lanes, inst.ty)
            }
            InstKind::Poison => self.graph.add(Node::leaf(Head::Poison, inst.ty)),
            InstKind::Op(op) if self.is_visible(value) => {
                let children: SmallVec<_> = body.operands(value).map(|operand| self.class(operand)).collect();
                let identity = self.graph.library.op(op).has_choice().then_some(value);
                self.graph.add(Node::new(Head::Op(op, inst.flags, identity), inst.ty, children))
            }
            _ => {
                let leaf = self.graph.add_leaf(value, inst.ty, self.leaf_facts(value));
                let plain = inst.promises.as_ref().and_then(|promises| promises.refined_by);
                if let Some(plain) = plain.filter(|&plain| self.is_visible(plain))
                    && self.graph.refinements != Refinements::Ignored
                {
                    let plain = self.class(plain);
                    self.graph.add_edge(leaf, plain);
                    self.graph
                        .trail
                        .iter_mut()
                        .for_each(|trail| trail.add_step(Trail::given(leaf), plain, false));
                }
                leaf
            }
        };
        self.graph.trail.iter_mut().for_each(|trail| trail.add_name(class, body, value));
        self.classes[value.index()] = Some(class);
        class
    }

    fn leaf_facts(&self, value: ValueId) -> Facts {
        let inst = &self.body[value];
        let width = inst.ty.scalar.width();
        let mut facts = Facts::promised(inst);
        if inst.kind == InstKind::Phi && matches!(inst.ty.scalar, Scalar::Int(_)) {
            let incoming = |operand: ValueId| match (self.body[operand].kind, self.classes[operand.index()]) {
                (InstKind::Constant(bits), _) => Facts { never_poison: true, ..Facts::exactly(bits, width) },
                (_, Some(class)) => self.graph.class(class).facts,
                _ if self.is_settled(operand) => {
                    facts_near(self.body, self.graph.library, self.graph.analyses, operand)
                }
                _ => Facts::unknown(width),
            };
            facts = self.body.operands(value).map(incoming).reduce(|a, b| a.join(&b)).unwrap_or(facts);
        }
        facts
    }
}
