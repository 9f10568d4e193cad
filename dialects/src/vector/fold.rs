//! The folders of the vector ops.

use egret_ir::{Attribute, AttributeKind, Builder, Module, Op, OpId, OpParts, Step, Type, ValueId};

use super::build::BuildVector;
use super::ops::{Layout, masked_op};
use super::shape::{axes, flat, is_scalable, is_vector, numbers, shape, type_of};
use crate::build::{Build, Mixed};
use crate::folders::{Folders, becomes};

/// How many insertions are searched for the part that an extraction wants.
const MAX_INSERTIONS: usize = 64;

pub const FOLDERS: Folders = &[
    ("vector.broadcast", &[same_type, of_splat, chained]),
    ("vector.shape_cast", &[same_type, of_splat, reshaped_constant, chained]),
    ("vector.bitcast", &[same_type]),
    ("vector.transpose", &[unmoved, of_splat, transposed_twice]),
    ("vector.extract_strided_slice", &[same_type, of_splat]),
    ("vector.insert_strided_slice", &[same_type]),
    ("vector.extract", &[same_type, constant_position, extracted]),
    ("vector.insert", &[same_type, constant_position]),
    ("vector.from_elements", &[from_like_elements]),
    ("vector.to_elements", &[to_known_elements]),
    ("vector.create_mask", &[constant_bounds]),
    ("vector.mask", &[all_on]),
    ("vector.maskedload", &[all_off]),
    ("vector.maskedstore", &[all_off]),
    ("vector.expandload", &[all_off]),
    ("vector.compressstore", &[all_off]),
    ("vector.transfer_read", &[known_bounds]),
    ("vector.transfer_write", &[known_bounds]),
];

/// The op called `name` that gives `value`.
fn maker<'m>(module: &'m Module, value: ValueId, name: &str) -> Option<Op<'m>> {
    module.defining_op(module.resolved(value)).filter(|op| op.name() == name)
}

fn constant(module: &Module, value: ValueId) -> Option<&Attribute> {
    maker(module, value, "arith.constant")?.property("value")
}

/// For the ops that give their first operand if it has the type of their result.
fn same_type(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    (op.operand_type(0) == op.result_type(0)).then(|| becomes(op.operands()[0]))?
}

/// For the ops that only move lanes, when all are alike.
fn of_splat(builder: &mut Builder, id: OpId) -> Option<Step> {
    let (module, op) = (builder.module(), builder.module().op(id));
    let (source, ty) = (op.operands()[0], op.result_type(0).clone());
    if let Some(bits) = constant(module, source).and_then(Attribute::as_bits) {
        return becomes(builder.constant(Attribute::from_bits(&ty, bits)?));
    }
    let scalar =
        maker(module, source, "vector.broadcast").filter(|it| !is_vector(it.operand_type(0)))?.operands()[0];
    becomes(builder.splat(scalar, &ty))
}

/// For the ops of which two in a row make one.
fn chained(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let first =
        maker(op.module(), op.operands()[0], op.name()).filter(|first| first.id() != id)?.operands()[0];
    builder.module_mut().set_operand(id, 0, first);
    Some(Step::Changed)
}

fn reshaped_constant(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let AttributeKind::Dense(lanes, _) = constant(op.module(), op.operands()[0])?.kind() else { return None };
    let reshaped = Attribute::dense(op.result_type(0), lanes.iter())?;
    becomes(builder.constant(reshaped))
}

fn unmoved(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    numbers(op, "permutation").is_sorted().then(|| becomes(op.operands()[0]))?
}

fn transposed_twice(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let first =
        numbers(maker(op.module(), op.operands()[0], op.name()).filter(|it| it.id() != id)?, "permutation");
    let both = Attribute::i64_array(numbers(op, "permutation").into_iter().map(|axis| first[axis as usize]));
    builder.module_mut().set_property(id, "permutation", Some(both));
    chained(builder, id)
}

/// The position of an extraction or an insertion, with numbers for the constants that lie in the vector.
pub fn known_position(op: Op) -> Vec<Mixed> {
    let whole = type_of(op, if op.name() == "vector.insert" { "dest" } else { "source" });
    let known = |(at, size)| match at {
        Mixed::Dynamic(value) => {
            op.module().constant_integer(value).filter(|at| (0..size).contains(at)).map_or(at, Mixed::Static)
        }
        fixed => fixed,
    };
    Mixed::list(op, "static_position", "dynamic_position").into_iter().zip(shape(whole)).map(known).collect()
}

fn constant_position(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let ((numbers, values), old) = (Mixed::split(&known_position(op)), op.operand_range("dynamic_position")?);
    (values.len() < old.len()).then_some(())?;
    let operands = [&op.operands()[..old.start], &values].concat();
    builder.module_mut().set_operands(id, &operands);
    builder.module_mut().set_property(id, "static_position", Some(numbers));
    Some(Step::Changed)
}

/// The position of an extraction or an insertion, if it is all numbers and none is poison.
pub fn fixed_position(op: Op) -> Option<Vec<i64>> {
    Some(numbers(op, "static_position")).filter(|position| position.iter().all(|&at| at >= 0))
}

fn part_or_whole(builder: &mut Builder, whole: ValueId, position: &[i64], ty: &Type) -> Option<Step> {
    becomes(if builder.type_of(whole) == *ty { whole } else { builder.part(whole, position) })
}

fn extracted(builder: &mut Builder, id: OpId) -> Option<Step> {
    let (module, op) = (builder.module(), builder.module().op(id));
    let (position, source, ty) = (fixed_position(op)?, op.operand_type(0), op.result_type(0).clone());
    let sizes = shape(source);
    source.shaped()?.count().filter(|&count| i64::try_from(count).is_ok())?;
    (position.len() + axes(&ty).len() == sizes.len()).then_some(())?;
    let lanes: i64 = sizes[position.len()..].iter().product();
    let first = (flat(position.iter().copied(), &sizes) * lanes) as usize;
    let from = module.defining_op(op.operands()[0])?;
    let operands = from.operands();
    match from.name() {
        "arith.constant" => {
            let AttributeKind::Dense(all, _) = from.property("value")?.kind() else { return None };
            let (first, lanes) = if all.iter().len() == 1 { (0, 1) } else { (first, lanes as usize) };
            let own: Vec<u128> = all.iter().skip(first).take(lanes).collect();
            let value = if is_vector(&ty) {
                Attribute::dense(&ty, own)
            } else {
                Attribute::from_bits(&ty, *own.first()?)
            };
            becomes(builder.constant(value?))
        }
        "vector.from_elements" if !is_vector(&ty) => becomes(operands[first]),
        "vector.extract" if from.id() != id => {
            let (whole, outer) = (operands[0], fixed_position(from)?);
            (outer.len() + sizes.len() == axes(from.operand_type(0)).len()).then_some(())?;
            becomes(builder.part(whole, &[outer, position].concat()))
        }
        "vector.broadcast" => {
            let (repeated, own) = (operands[0], shape(from.operand_type(0)));
            let added = sizes.len() - own.len();
            let inner: Vec<_> =
                position.iter().skip(added).zip(&own).map(|(&at, &size)| at.min(size - 1)).collect();
            (inner.is_empty() || !is_scalable(source)).then_some(())?;
            let is_whole = inner.is_empty() && (is_vector(&ty) || !is_vector(from.operand_type(0)));
            let part = if is_whole { repeated } else { builder.part(repeated, &inner) };
            becomes(if builder.type_of(part) == ty { part } else { builder.splat(part, &ty) })
        }
        "vector.insert" => {
            let (whole, position) = past_insertions(module, op.operands()[0], &position);
            (whole != op.operands()[0]).then_some(())?;
            part_or_whole(builder, whole, &position, &ty)
        }
        _ => None,
    }
}

/// An earlier value and a position in it that hold what `whole` holds at `position`.
fn past_insertions(module: &Module, mut whole: ValueId, position: &[i64]) -> (ValueId, Vec<i64>) {
    for _ in 0..MAX_INSERTIONS {
        let Some(insertion) = maker(module, whole, "vector.insert") else { break };
        let Some(written) = fixed_position(insertion) else { break };
        if let Some(rest) = position.strip_prefix(&written[..]) {
            return (insertion.operands()[0], rest.to_vec());
        }
        if written.starts_with(position) {
            break;
        }
        whole = insertion.operands()[1];
    }
    (whole, position.to_vec())
}

fn from_like_elements(builder: &mut Builder, id: OpId) -> Option<Step> {
    let (module, op) = (builder.module(), builder.module().op(id));
    let (elements, ty) = (op.operands(), op.result_type(0).clone());
    let bits: Option<Vec<_>> = elements.iter().map(|&element| constant(module, element)?.as_bits()).collect();
    if let Some(value) = bits.and_then(|bits| Attribute::dense(&ty, bits)) {
        return becomes(builder.constant(value));
    }
    let first = elements[0];
    if let Some(split) = maker(module, first, "vector.to_elements")
        && split.results() == elements
        && *split.operand_type(0) == ty
    {
        return becomes(split.operands()[0]);
    }
    elements.iter().all(|&element| element == first).then_some(())?;
    becomes(builder.splat(first, &ty))
}

fn to_known_elements(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    Some(Step::Replace(maker(op.module(), op.operands()[0], "vector.from_elements")?.operands().to_vec()))
}

fn constant_bounds(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let ty = Some(op.result_type(0).clone()).filter(|ty| !is_scalable(ty))?;
    let clamp = |(&bound, size)| Some(op.module().constant_integer(bound)?.clamp(0, size));
    let mut bounds: Vec<i64> =
        op.operands().iter().zip(shape(&ty).into_iter().chain([1])).map(clamp).collect::<Option<_>>()?;
    if bounds.contains(&0) {
        bounds.fill(0);
    }
    let parts = OpParts::new([], [ty]).with("mask_dim_sizes", Attribute::i64_array(bounds));
    becomes(builder.value("vector.constant_mask", parts))
}

/// Whether all lanes of a mask are on, if they are known to be alike.
fn uniform(module: &Module, mask: ValueId) -> Option<bool> {
    let Some(op) = maker(module, mask, "vector.constant_mask") else {
        return constant(module, mask)?.as_bits().map(|bit| bit == 1);
    };
    let bounds = numbers(op, "mask_dim_sizes");
    let is_full = bounds.iter().zip(shape(op.result_type(0))).all(|(&bound, size)| bound == size);
    if bounds.contains(&0) { Some(false) } else { is_full.then_some(true) }
}

fn all_on(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let is_idle = masked_op(op).is_none() && op.group("passthru").is_empty();
    (is_idle || uniform(op.module(), op.operands()[0])?).then_some(())?;
    let body = op.entry(0)?;
    Some(Step::Replace(builder.inline_block(body, &[])))
}

fn all_off(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    (!uniform(op.module(), op.value("mask"))?).then(|| Step::Replace(op.group("pass_thru").to_vec()))
}

fn known_bounds(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let moved = if op.name() == "vector.transfer_read" { op.result_type(0) } else { op.operand_type(0) };
    let layout = Layout::of(op).ok()?;
    let known: Vec<_> = (0..layout.along.len()).map(|axis| layout.stays_inside(op, moved, axis)).collect();
    (known != layout.in_bounds).then_some(())?;
    let flags = Attribute::array(known.into_iter().map(Attribute::boolean).collect());
    builder.module_mut().set_property(id, "in_bounds", Some(flags));
    Some(Step::Changed)
}
