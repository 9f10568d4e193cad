//! The canonicalizers.

use egret_ir::{
    AffineExpr, AffineOp, Builder, IntegerSet, Module, Op, OpDefinition, OpId, OpParts, Step, Type, ValueId,
};

use super::compose::Variables;
use super::ops::basis;
use super::scope::{Role, may_be};
use super::views::{condition, set_parallel_spans};
use super::{APPLY, Applied, BuildAffine, DELINEARIZE, FOR, IF, LINEARIZE, Loop, MAX, MIN, PARALLEL, Span};
use crate::build::{Build, Mixed};
use crate::folders::Folder;

pub fn attach(op: OpDefinition) -> OpDefinition {
    let folders: &[Folder] = match op.name() {
        APPLY | MIN | MAX => &[value, maps],
        FOR => &[short_loop, empty_loop, maps],
        IF => &[constant_condition, maps],
        LINEARIZE | DELINEARIZE => &[constant_digits, constant_basis],
        _ => &[maps],
    };
    folders
        .iter()
        .fold(op, |op, &fold| op.canonicalizer(move |builder, op| fold(builder, op).unwrap_or(Step::Keep)))
}

/// The map of an access, an `affine.apply`, a `min` or a `max`, in its canonical form.
fn canonical_map(op: Op) -> Option<(Applied, Applied)> {
    let operands = if op.group("memref").is_empty() { op.operands() } else { op.group("indices") };
    let old = Applied::held(op, "map", operands)?;
    let new = old.canonical(op);
    Some(match op.name() {
        MIN => (old, new.pruned(1)),
        MAX => (old, new.pruned(-1)),
        _ => (old, new),
    })
}

/// Puts the maps and sets of an op in their canonical form.
pub fn maps(builder: &mut Builder, id: OpId) -> Option<Step> {
    let module = builder.module_mut();
    let op = module.op(id);
    match op.name() {
        FOR => {
            let old = Loop::of(op)?;
            let new = Some(old.span.canonical(op)).filter(|new| *new != old.span)?;
            old.set_span(module, &new);
        }
        PARALLEL => {
            let old = Span::of_parallel(op)?;
            let before = (op.operands().to_vec(), op.properties().to_vec());
            let new: Vec<_> = old.iter().map(|span| span.canonical(op)).collect();
            set_parallel_spans(module, id, &new);
            (module.op(id).operands() != before.0 || module.op(id).properties() != before.1).then_some(())?;
        }
        IF => {
            let (old, is_equality) = condition(op)?;
            let (sides, is_equality) = open_constraints(&old.canonical(op), is_equality)?;
            (sides != old && !is_equality.is_empty()).then_some(())?;
            module.set_operands(id, &sides.operands);
            module.set_property(id, "condition", Some(IntegerSet { sides: sides.map, is_equality }.into()));
        }
        _ => {
            let (old, new) = canonical_map(op).filter(|(old, new)| old != new)?;
            let operands =
                [&op.operands()[..op.operands().len() - old.operands.len()], &new.operands].concat();
            module.set_operands(id, &operands);
            module.set_property(id, "map", Some(new.attribute()));
        }
    }
    Some(Step::Changed)
}

/// The only result of `value`: a constant, an operand, or an `affine.apply`.
pub fn materialize(builder: &mut Builder, value: &Applied) -> ValueId {
    match value.as_constant() {
        Some(number) => builder.index(number),
        None => builder.affine_apply(value),
    }
}

fn value(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let (_, new) = canonical_map(op)?;
    let [result] = &new.map.results[..] else { return None };
    // Unlike `min` and `max`, `affine.apply` cares what its symbols are.
    let is_symbol = |&value: &ValueId| may_be(Role::Symbol, value, op) == Some(true);
    let is_simpler = !matches!(result, AffineExpr::Binary(..))
        || op.name() != APPLY && new.symbols().iter().all(is_symbol);
    is_simpler.then(|| Step::Replace(vec![materialize(builder, &new)]))
}

/// A loop that runs never or once.
pub fn short_loop(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let Loop { span, body, initial, .. } = Loop::of(op)?;
    let span = span.canonical(op);
    Some(Step::Replace(match span.trips()? {
        0 => initial,
        1 => {
            let first = materialize(builder, &span.lower);
            builder.inline_block(body, &[vec![first], initial].concat())
        }
        _ => return None,
    }))
}

fn empty_loop(builder: &mut Builder, id: OpId) -> Option<Step> {
    let module = builder.module();
    let Loop { span, body, initial, .. } = Loop::of(module.op(id))?;
    let &[last] = module.ops(body) else { return None };
    let runs = span.canonical(module.op(id)).trips() > Some(0);
    let result = |((&next, &argument), first): ((&ValueId, &ValueId), ValueId)| match module.resolved(next) {
        next if next == argument || next == first => Some(first),
        next => (runs && module.defining_block(next) != Some(body)).then_some(next),
    };
    let carried = module.op(last).operands().iter().zip(&module.arguments(body)[1..]).zip(initial);
    carried.map(result).collect::<Option<_>>().map(Step::Replace)
}

/// The constraints that are not constant; `None` if one is false.
fn open_constraints(sides: &Applied, is_equality: &[bool]) -> Option<(Applied, Vec<bool>)> {
    let mut variables = Variables::default();
    let (mut open, mut kinds) = (Vec::new(), Vec::new());
    for (side, &is_equality) in variables.import(sides).into_iter().zip(is_equality) {
        match side.as_constant() {
            Some(value) => (value == 0 || value > 0 && !is_equality).then_some(())?,
            None => {
                open.push(side);
                kinds.push(is_equality);
            }
        }
    }
    Some((variables.export(open), kinds))
}

fn constant_condition(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let (sides, is_equality) = condition(op)?;
    let taken = match open_constraints(&sides.canonical(op), is_equality) {
        None => op.entry(1),
        Some((_, open)) if open.is_empty() => op.entry(0),
        Some(_) => return None,
    };
    Some(Step::Replace(taken.map(|block| builder.inline_block(block, &[])).unwrap_or_default()))
}

fn known_size(module: &Module, size: Mixed) -> Mixed {
    let Mixed::Dynamic(value) = size else { return size };
    module.constant_integer(value).filter(|&number| number > 0).map_or(size, Mixed::Static)
}

fn constant_basis(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let old = basis(op);
    let new: Vec<_> = old.iter().map(|&size| known_size(op.module(), size)).collect();
    (new != old).then_some(())?;
    let (numbers, values) = Mixed::split(&new);
    let inputs = &op.operands()[..op.operand_range("dynamic_basis")?.start];
    let mut parts = OpParts::grouped(&[inputs, &values], vec![Type::Index; op.results().len()]);
    (parts.properties, parts.attributes) = (op.properties().to_vec(), op.attributes().to_vec());
    let name = if op.name() == LINEARIZE { LINEARIZE } else { DELINEARIZE };
    Some(Step::Replace(builder.values(name, parts.with("static_basis", numbers))))
}

fn constant_digits(builder: &mut Builder, id: OpId) -> Option<Step> {
    let (module, op) = (builder.module(), builder.module().op(id));
    let digits = op.group("multi_index");
    if digits.len() == 1 {
        return Some(Step::Replace(vec![op.operands()[0]]));
    }
    let basis = basis(op);
    let sizes = basis[basis.len() - digits.len().checked_sub(1)?..].iter().map(|size| size.number());
    let mut linear = module.constant_integer(op.operands()[0])?;
    let mut results = Vec::new();
    if op.name() == LINEARIZE {
        for (&digit, size) in digits[1..].iter().zip(sizes) {
            linear = linear.checked_mul(size?)?.checked_add(module.constant_integer(digit)?)?;
        }
    } else {
        for size in sizes.rev() {
            results.push(AffineOp::Mod.apply(linear, size?)?);
            linear = AffineOp::FloorDiv.apply(linear, size?)?;
        }
    }
    results.push(linear);
    Some(Step::Replace(results.into_iter().rev().map(|number| builder.index(number)).collect()))
}
