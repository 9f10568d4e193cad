//! How the engine's passes put a question to the cost model.

use egret_rules::{Body, Inst, InstKind, OpId, Type, ValueId};
use smallvec::SmallVec;

use super::{CostOperand, CostQuery, Objective};
use crate::edit::Strategy;
use crate::graph::Graph;
use crate::node::{Head, Node};

/// An instruction, real or planned, as far as its cost depends on it.
pub(crate) struct Sketch {
    kind: InstKind,
    ty: Type,
    operands: SmallVec<[CostOperand; 3]>,
}

/// The type of a value, and its bits if it is a constant.
pub(crate) fn describe(inst: &Inst) -> (Type, Option<u128>) {
    match inst.kind {
        InstKind::Constant(bits) => (inst.ty, Some(bits)),
        InstKind::Null => (inst.ty, Some(0)),
        _ => (inst.ty, None),
    }
}

impl Strategy<'_> {
    pub fn sketch<T: Copy + PartialEq>(
        &self,
        kind: InstKind,
        ty: Type,
        operands: impl Iterator<Item = T>,
        describe: impl Fn(T) -> (Type, Option<u128>),
    ) -> Sketch {
        use InstKind::{Branch, Lanes, Load, Op, Store};
        let mut sketch = Sketch { kind, ty, operands: SmallVec::new() };
        if self.objective != Objective::Count && matches!(kind, Op(_) | Lanes(_) | Load | Store | Branch) {
            let mut first = None;
            for operand in operands {
                let (ty, constant) = describe(operand);
                sketch.operands.push(CostOperand { ty, constant, repeats_first: first == Some(operand) });
                first.get_or_insert(operand);
            }
        }
        sketch
    }

    pub fn sketch_of(&self, body: &Body, inst: &Inst) -> Sketch {
        let operands = inst.operands.iter().map(|&operand| body.resolve(operand));
        self.sketch(inst.kind, inst.ty, operands, |operand| describe(&body[operand]))
    }

    /// `node` is of `op`.
    pub fn sketch_of_node(&self, graph: &Graph, op: OpId, node: &Node) -> Sketch {
        let children = node.children.iter().map(|&child| graph.simplest(child));
        self.sketch(InstKind::Op(op), node.ty, children, |child| {
            (graph.class(child).ty, graph.class(child).literal.and_then(Head::bits))
        })
    }

    /// The cost of an instruction by itself.
    pub fn cost(&self, sketch: &Sketch) -> f64 {
        self.costs.cost(self.query(sketch))
    }

    pub fn cost_of(&self, body: &Body, inst: &Inst) -> f64 {
        self.cost(&self.sketch_of(body, inst))
    }

    /// The least cost of an instruction that may fuse with the `source` of any one operand.
    pub fn fused_cost(&self, sketch: &Sketch, source: impl Fn(usize) -> Option<Sketch>) -> f64 {
        let query = self.query(sketch);
        (0..sketch.operands.len()).fold(self.costs.cost(query), |least, position| {
            let fused =
                |it| self.costs.cost(CostQuery { source: Some((position, &self.query(&it))), ..query });
            source(position).map_or(least, |it| least.min(fused(it)))
        })
    }

    /// The cost of `value`, where `is_own` says which operands are of its block and have no other use.
    pub fn cost_among(&self, body: &Body, value: ValueId, is_own: impl Fn(ValueId) -> bool) -> f64 {
        self.fused_cost(&self.sketch_of(body, &body[value]), |position| {
            let operand = body.resolve(body[value].operands[position]);
            is_own(operand).then(|| self.sketch_of(body, &body[operand]))
        })
    }

    /// In how many of the `depth` loops around it an instruction must run, given that of its operands.
    /// A back end takes an op that cannot trap out of the loops in which its operands stay the same.
    pub fn level(&self, kind: InstKind, depth: u32, operands: impl Iterator<Item = u32>) -> u32 {
        match kind {
            InstKind::Op(op) if self.library.op(op).undefined().is_none() => {
                operands.max().unwrap_or(0).min(depth)
            }
            _ => depth,
        }
    }

    fn query<'q>(&'q self, sketch: &'q Sketch) -> CostQuery<'q> {
        let Sketch { kind, ty, ref operands } = *sketch;
        let op = if let InstKind::Op(op) = kind { Some(self.library.op(op)) } else { None };
        let elements = operands.iter().fold(self.elements(ty), |most, it| most.max(self.elements(it.ty)));
        CostQuery { kind, op, ty, elements, operands, source: None }
    }

    fn elements(&self, ty: Type) -> u64 {
        let listed = ty.shape.checked_sub(1).and_then(|shape| self.shape_sizes.get(shape as usize));
        listed.copied().unwrap_or_else(|| ty.lanes().into())
    }
}
