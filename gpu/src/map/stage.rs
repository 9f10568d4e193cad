//! The body of a structured op, of which any value can be built again for given elements.

use egret_dialects::internals::{Build, Mixed};
use egret_ir::{Attribute, BlockId, Builder, Definition, Mapping, Module, Op, OpId, ValueId};
use egret_kernels::internals::captures;
use rustc_hash::FxHashSet;

use crate::layout::is_memref;

/// The ops whose terms a GPU takes in any order and grouping.
const COMBINERS: [&str; 15] = [
    "addi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui", "addf", "mulf", "maximumf",
    "minimumf", "maxnumf", "minnumf",
];

/// What an argument of a body is.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Buffer(usize),
    Scalar(ValueId),
    Unused,
}

pub struct Stage {
    pub body: BlockId,
    pub sources: Vec<Source>,
    /// The buffer of each value that it yields.
    pub targets: Vec<usize>,
}

/// An output that becomes `op(output, term)`, and that nothing else reads.
pub struct Combiner {
    pub op: String,
    pub term: ValueId,
}

/// The element of each buffer, where it is known.
pub type Elements = Vec<Option<ValueId>>;

/// The memrefs from outside that a body uses.
pub fn read_by_body(module: &Module, body: BlockId) -> Vec<ValueId> {
    let used = module.ops(body).iter().flat_map(|&op| captures(module.op(op)));
    used.filter(|&it| is_memref(module.type_of(it)) && module.defining_block(it) != Some(body)).collect()
}

fn counter_of(op: Op) -> Option<usize> {
    (op.name() == "linalg.index")
        .then(|| op.property("dim").and_then(Attribute::as_bits).unwrap_or_default() as usize)
}

/// The loops whose counters a body reads.
pub fn counters_of(module: &Module, body: BlockId) -> impl Iterator<Item = usize> {
    module.ops(body).iter().filter_map(|&op| counter_of(module.op(op)))
}

/// What some values of a body depend on.
pub struct Slice {
    ops: Vec<OpId>,
    pub buffers: Vec<usize>,
    pub reads_counters: bool,
}

impl Stage {
    pub fn yielded(&self, module: &Module) -> Vec<ValueId> {
        module
            .last_op(self.body)
            .map_or(&[][..], Op::operands)
            .iter()
            .map(|&it| module.resolved(it))
            .collect()
    }

    pub fn slice(&self, module: &Module, wanted: &[ValueId]) -> Slice {
        let (mut needed, mut ops) = (wanted.iter().copied().collect::<FxHashSet<_>>(), Vec::new());
        for op in module.ops(self.body).iter().rev().map(|&op| module.op(op)) {
            if op.results().iter().any(|result| needed.contains(result)) {
                needed.extend(module.walk(op.id()).flat_map(Op::operands).map(|&it| module.resolved(it)));
                ops.push(op.id());
            }
        }
        ops.reverse();
        let buffer = |(argument, source): (&ValueId, &Source)| match *source {
            Source::Buffer(buffer) if needed.contains(argument) => Some(buffer),
            _ => None,
        };
        let mut buffers: Vec<usize> =
            module.arguments(self.body).iter().zip(&self.sources).filter_map(buffer).collect();
        buffers.sort_unstable();
        buffers.dedup();
        let reads_counters = ops.iter().any(|&op| counter_of(module.op(op)).is_some());
        Slice { ops, buffers, reads_counters }
    }

    /// Builds the `wanted` values. `elements` and `counters` have at least what those depend on.
    pub fn build(
        &self,
        builder: &mut Builder,
        wanted: &[ValueId],
        elements: &Elements,
        counters: &[Mixed],
    ) -> Vec<ValueId> {
        let module = builder.module();
        let given = |(&argument, source): (&ValueId, &Source)| match *source {
            Source::Buffer(buffer) => Some((argument, elements[buffer]?)),
            Source::Scalar(value) => Some((argument, value)),
            Source::Unused => None,
        };
        let mut mapping: Mapping =
            module.arguments(self.body).iter().zip(&self.sources).filter_map(given).collect();
        for id in self.slice(module, wanted).ops {
            let op = builder.module().op(id);
            match counter_of(op).map(|axis| (op.results()[0], axis)) {
                Some((result, axis)) => drop(mapping.insert(result, builder.mixed(counters[axis]))),
                None => drop(builder.copy(id, &mut mapping)),
            }
        }
        wanted.iter().map(|value| *mapping.get(value).unwrap_or(value)).collect()
    }

    /// One for each output, if all have one.
    pub fn combiners(&self, module: &Module) -> Option<Vec<Combiner>> {
        let is_element_of = |value: ValueId, buffer: usize| {
            matches!(module.definition(value), Definition::Argument(block, position)
                if block == self.body && self.sources[position as usize] == Source::Buffer(buffer))
        };
        let combiner = |(position, (value, &target)): (usize, (ValueId, &usize))| {
            let op = module.defining_op(value).filter(|op| op.block() == Some(self.body))?;
            COMBINERS.contains(&op.name().strip_prefix("arith.")?).then_some(())?;
            let operands = [0, 1].map(|at| module.resolved(op.operands()[at]));
            let term = operands[1 - operands.iter().position(|&it| is_element_of(it, target))?];
            let is_free = self.slice(module, &[term]).buffers.iter().all(|it| !self.targets.contains(it));
            (is_free && !self.targets[..position].contains(&target))
                .then(|| Combiner { op: op.name().into(), term })
        };
        self.yielded(module).into_iter().zip(&self.targets).enumerate().map(combiner).collect()
    }
}
