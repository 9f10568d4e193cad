//! Puts a program's own `scf.parallel` and `scf.forall` on threads.
//!
//! A loop stays in order if that could be seen: if it reduces, prints, calls a function or is atomic.

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{
    Attribute, BlockId, Builder, Diagnostic, Mapping, Module, Op, OpId, Order, Step, Type, ValueId,
};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::cursor::Share;
use crate::index::Arithmetic;
use crate::nest::GUESSED_COUNT;
use crate::threads::{Threads, part_of};
use crate::{function, functions};

/// About how many ops are worth a thread.
const OPS_PER_THREAD: i64 = 1 << 19;
/// What a call of a kernel counts as.
const KERNEL_OPS: i64 = 1 << 13;
const PARTS_PER_THREAD: i64 = 8;
/// A shorter axis is divided only if there is no other.
const ENOUGH_TRIPS: i64 = 8;

/// A lower bound, an upper bound and a step.
type Range = [Mixed; 3];

pub fn is_parallel(op: Op) -> bool {
    matches!(op.name(), "scf.parallel" | "scf.forall" | "affine.parallel")
}

/// Whether only ordinary control flow stands around it, and not the launch of a device, say.
pub fn is_on_host(op: Op) -> bool {
    let dialects = ["builtin.", "func.", "scf.", "affine.", "memref.", "linalg."];
    op.ancestors().all(|outer| dialects.iter().any(|dialect| outer.name().starts_with(dialect)))
}

/// The axes of a loop of `scf`; none for another op.
pub fn ranges(op: Op) -> Vec<Range> {
    let known = |value: ValueId| op.module().constant_integer(value).map_or(Dynamic(value), Static);
    let bounds: Vec<Mixed> = match op.name() {
        "scf.for" => op.operands()[..3].iter().copied().map(known).collect(),
        "scf.parallel" => {
            op.operands()[..op.operands().len() - op.results().len()].iter().copied().map(known).collect()
        }
        "scf.forall" => {
            let lists = ["staticLowerBound", "staticUpperBound", "staticStep"];
            let numbers = lists
                .map(|name| op.property(name).and_then(|it| it.as_integer_array(64)).unwrap_or_default());
            Mixed::join(&numbers.concat(), op.operands())
        }
        _ => Vec::new(),
    };
    let rank = bounds.len() / 3;
    (0..rank).map(|axis| [0, 1, 2].map(|list| bounds[list * rank + axis])).collect()
}

fn likely_trips([lower, upper, step]: Range) -> i64 {
    let known = || upper.number()?.checked_sub(lower.number()?)?.checked_div(step.number()?);
    known().unwrap_or(GUESSED_COUNT).max(1)
}

/// About how many ops run in one trip of a loop.
fn weight(op: Op) -> i64 {
    let module = op.module();
    let inner =
        op.regions().iter().flat_map(|&region| module.blocks(region)).flat_map(|&block| module.ops(block));
    let one = |op: Op| match op.name() {
        "func.call" => KERNEL_OPS,
        _ => ranges(op).into_iter().map(likely_trips).fold(weight(op), i64::saturating_mul),
    };
    inner.map(|&op| one(module.op(op))).fold(1, i64::saturating_add)
}

fn hides_its_order(op: Op, prefix: &str) -> bool {
    match op.name().split_once('.') {
        Some(("func", "call")) => {
            op.property("callee").and_then(Attribute::as_symbol).is_some_and(|name| name.starts_with(prefix))
        }
        Some(("vector", "print") | ("memref", "atomic_rmw" | "generic_atomic_rmw")) => false,
        Some(("arith" | "math" | "memref" | "scf" | "ub" | "vector", _)) => op.is_known(),
        _ => false,
    }
}

/// The values from outside that `op` and all inside it use.
pub fn captures(op: Op) -> IndexSet<ValueId> {
    let module = op.module();
    let regions = module.walk(op.id()).flat_map(Op::regions);
    let blocks: FxHashSet<BlockId> = regions.flat_map(|&region| module.blocks(region)).copied().collect();
    let used = module.walk(op.id()).flat_map(Op::operands).map(|&value| module.resolved(value));
    used.filter(|&value| module.defining_block(value).is_none_or(|block| !blocks.contains(&block))).collect()
}

pub fn trips(builder: &mut Builder, [lower, upper, step]: Range) -> Mixed {
    let lower = builder.least(lower, upper);
    let span = builder.difference(upper, lower);
    let slack = builder.difference(step, Static(1));
    let rounded = builder.sum(span, slack);
    builder.quotient(rounded, step)
}

/// A loop that has left its function.
struct Outlined {
    op: OpId,
    /// What it is passed, and the constants that it repeats.
    passed: Vec<ValueId>,
    constants: Vec<OpId>,
}

pub fn outline(module: &mut Module, prefix: &str, threads: &mut Threads) -> Result<(), Diagnostic> {
    let (mut loops, name) = (Vec::new(), |number: usize| format!("{prefix}loop.{number}"));
    for function in functions(module) {
        if module.walk(function).any(is_parallel) {
            module.rewrite(function, Order::OuterFirst, |builder, op| {
                let Some(outlined) = call(builder, op, prefix, &name(loops.len())) else {
                    return Ok(Step::Keep);
                };
                loops.push(outlined);
                Ok::<_, Diagnostic>(Step::ERASE)
            })?;
        }
    }
    for (number, outlined) in loops.iter().enumerate() {
        let types: Vec<Type> = module.types_of(&outlined.passed).cloned().collect();
        let parameters = [&types[..], &[Type::Index, Type::Index]].concat();
        function::define(module, &part_of(&name(number)), &parameters, |builder, own| {
            outlined.build(builder, own)
        });
        threads.launch(module, &name(number), &types, PARTS_PER_THREAD)?;
    }
    Ok(())
}

fn call(builder: &mut Builder, id: OpId, prefix: &str, name: &str) -> Option<Outlined> {
    let (module, op) = (builder.module(), builder.module().op(id));
    let is_free = || module.walk(id).all(|inner| hides_its_order(inner, prefix));
    (is_parallel(op) && op.results().is_empty() && is_on_host(op) && is_free()).then_some(())?;
    let (ranges, weight) = (ranges(op), weight(op));
    let (constants, passed): (Vec<_>, Vec<_>) =
        captures(op).into_iter().partition(|&value| module.constant(value).is_some());
    let constants = constants.into_iter().filter_map(|value| module.defining_op(value)).map(Op::id).collect();
    let is_forward = |range: &Range| range[2].number().is_none_or(|step| step > 0);
    (module.types_of(&passed).all(Threads::can_pass) && ranges.iter().all(is_forward)).then_some(())?;
    let counts: Vec<Mixed> = ranges.into_iter().map(|range| trips(builder, range)).collect();
    let points = counts.into_iter().reduce(|all, count| builder.product(all, count))?;
    let wanted = builder.quotient(points, Static(OPS_PER_THREAD / weight + 1));
    wanted.number().is_none_or(|threads| threads > 1).then_some(())?;
    let arguments = [passed.clone(), vec![builder.mixed(wanted)]].concat();
    function::call(builder, name, &arguments);
    Some(Outlined { op: id, passed, constants })
}

impl Outlined {
    /// Builds one part of the loop, from the passed values and the two numbers of a share.
    fn build(&self, builder: &mut Builder, own: &[ValueId]) {
        let mut mapping: Mapping = self.passed.iter().copied().zip(own.iter().copied()).collect();
        for &constant in &self.constants {
            builder.copy(constant, &mut mapping);
        }
        let inside = |bound| if let Dynamic(value) = bound { Dynamic(mapping[&value]) } else { bound };
        let op = builder.module().op(self.op);
        let mut ranges: Vec<Range> = ranges(op).into_iter().map(|range| range.map(inside)).collect();
        let body = op.entry(0).expect("a loop has a body");
        let axis = ranges.iter().position(|&range| likely_trips(range) >= ENOUGH_TRIPS).unwrap_or(0);
        let share = Share { part: Dynamic(own[own.len() - 2]), parts: Dynamic(own[own.len() - 1]) };
        let ([lower, _, step], count) = (ranges[axis], trips(builder, ranges[axis]));
        let [from, to] = share.of(builder, count).map(|trips| builder.stepped(lower, trips, step));
        ranges[axis] = [from, to, step];
        nest(builder, &ranges, 0, body, &mut mapping);
    }
}

fn nest(builder: &mut Builder, ranges: &[Range], axis: usize, body: BlockId, mapping: &mut Mapping) {
    let Some(range) = ranges.get(axis) else {
        let ops = builder.module().ops(body).to_vec();
        for &op in &ops[..ops.len() - 1] {
            builder.copy(op, mapping);
        }
        return;
    };
    let bounds = range.map(|bound| builder.mixed(bound));
    builder.for_loop(bounds, &[], |builder, counter, _| {
        mapping.insert(builder.module().arguments(body)[axis], counter);
        nest(builder, ranges, axis + 1, body, mapping);
        Vec::new()
    });
}
