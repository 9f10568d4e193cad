//! Lowers the ops of `tosa` that move or combine elements.

use egret_ir::{Attribute, AttributeKind, Builder, DYNAMIC, OpParts, Type, ValueId};

use super::elements::{extreme, parameter};
use super::ignores_nans;
use crate::build::{
    Checked, Scalars, Size, Window, elementwise, is_float, is_number, literal, matmul, pad, reduce, require,
    reshape, sizes, transpose,
};
use crate::lowering::{integers, listed};

pub fn lower(builder: &mut Builder, name: &str, parts: &OpParts) -> Checked<ValueId> {
    if name == "const" {
        return Ok(literal(builder, parts.get("values").expect("the op is valid")));
    }
    let input = *parts.operands.first().ok_or("needs an input")?;
    let ty = builder.type_of(input);
    match name {
        "identity" => Ok(input),
        "transpose" => transpose(builder, input, &parts.get("perms").and_then(integers).unwrap_or_default()),
        "matmul" => batch_matmul(builder, parts),
        "conv2d" => convolution(builder, parts),
        "max_pool2d" => {
            let (window, least) =
                (window(parts, listed(parts, "kernel")?, [1, 1])?, identity(builder, true, &ty, parts));
            window.pool(builder, input, extreme(true, &ty, parts), least)
        }
        "reshape" => reshaped(builder, input, &shape(builder, parts.operands[1])?),
        "slice" => {
            slice(builder, input, &shape(builder, parts.operands[1])?, &shape(builder, parts.operands[2])?)
        }
        "pad" => {
            let amounts = shape(builder, parts.operands[1])?;
            require(
                amounts.len() == 2 * ty.sizes().len() && amounts.iter().all(|&it| it >= 0),
                "needs two amounts for each axis",
            )?;
            require(
                builder.type_of(parts.operands[2]).element() == ty.element(),
                "needs one type of element",
            )?;
            let border =
                parameter(builder, parts.operands[2])?.unwrap_or_else(|| builder.number(0.0, ty.element()));
            pad(builder, input, amounts.as_chunks().0, border)
        }
        "concat" => concatenate(builder, &parts.operands, axis(parts, &ty)?),
        "argmax" => argmax(builder, parts),
        _ => reduction(builder, name, parts),
    }
}

fn axis(parts: &OpParts, ty: &Type) -> Checked<usize> {
    let axis = parts.get("axis").and_then(|it| usize::try_from(it.as_integer()?).ok());
    axis.filter(|&axis| Some(axis) < ty.rank()).ok_or_else(|| format!("needs its `axis` to be one of `{ty}`"))
}

fn shape(builder: &Builder, value: ValueId) -> Checked<Vec<i64>> {
    let op = builder.module().defining_op(value).filter(|op| op.name() == "tosa.const_shape");
    match op.and_then(|op| op.property("values")).map(Attribute::kind) {
        // A splat holds one element. No rank comes near the limit.
        Some(AttributeKind::Dense(elements, ty)) if let [Some(length @ ..1024)] = ty.sizes()[..] => {
            let given: Vec<i64> = elements.iter().map(|bits| bits as i64).collect();
            Ok(given.into_iter().cycle().take(length as usize).collect())
        }
        _ => Err("needs a `tosa.const_shape`".into()),
    }
}

/// One size may be -1, for whatever is left.
fn reshaped(builder: &mut Builder, input: ValueId, wanted: &[i64]) -> Checked<ValueId> {
    let product =
        |sizes: Vec<i64>| sizes.into_iter().try_fold(1, i64::checked_mul).ok_or("has too many elements");
    let open: Vec<usize> = (0..wanted.len()).filter(|&axis| wanted[axis] < 0).collect();
    let mut shape: Vec<Size> = wanted.iter().map(|&size| Size::Fixed(size)).collect();
    if let Some(&axis) = open.first() {
        let (given, others) =
            (sizes(builder, input), product(wanted.iter().copied().filter(|&it| it >= 0).collect())?);
        require(
            open.len() == 1 && wanted[axis] == -1 && others > 0,
            "needs sizes that leave at most one open, as -1",
        )?;
        let known = product(given.iter().filter_map(|size| size.fixed()).collect())?;
        shape[axis] = Size::Fixed(known / others);
        if given.iter().any(|size| size.open().is_some()) {
            let [known, others] = [known, others].map(|it| builder.index(it));
            let count = given
                .iter()
                .filter_map(|it| it.open())
                .fold(known, |count, it| builder.arithmetic("mul", count, it));
            shape[axis] = Size::Open(builder.alike("arith.divui", &[count, others]));
        }
    }
    reshape(builder, input, &shape)
}

/// A size of -1 takes the rest of its axis.
fn slice(builder: &mut Builder, input: ValueId, start: &[i64], size: &[i64]) -> Checked<ValueId> {
    let (ty, whole) = (builder.type_of(input), sizes(builder, input));
    let extent = |((&start, &size), &whole): ((&i64, &i64), &Size)| match (size, whole) {
        _ if start < 0 => None,
        (-1, Size::Fixed(whole)) => (start < whole).then(|| Size::Fixed(whole - start)),
        (-1, Size::Open(whole)) => {
            let start = builder.index(start);
            Some(Size::Open(builder.arithmetic("sub", whole, start)))
        }
        _ => {
            let end = start.checked_add(size)?;
            (size > 0 && whole.fixed().is_none_or(|whole| end <= whole)).then_some(Size::Fixed(size))
        }
    };
    let shape: Option<Vec<Size>> = start.iter().zip(size).zip(&whole).map(extent).collect();
    let shape = shape
        .filter(|_| [start.len(), size.len()] == [whole.len(); 2])
        .ok_or_else(|| format!("needs a box that lies within `{ty}`"))?;
    let open: Vec<ValueId> = shape.iter().filter_map(|it| it.open()).collect();
    let result = Type::tensor(shape.iter().map(|it| it.fixed()), ty.element().clone());
    let parts = OpParts::grouped(&[&[input], &[], &open, &[]], [result])
        .with("static_offsets", Attribute::i64_array(start.iter().copied()))
        .with("static_sizes", Attribute::i64_array(shape.iter().map(|it| it.fixed().unwrap_or(DYNAMIC))))
        .with("static_strides", Attribute::i64_array(size.iter().map(|_| 1)));
    Ok(builder.value("tensor.extract_slice", parts))
}

fn concatenate(builder: &mut Builder, inputs: &[ValueId], axis: usize) -> Checked<ValueId> {
    let first = builder.type_of(inputs[0]);
    let mut shape = first.sizes();
    for ty in builder.module().types_of(&inputs[1..]) {
        let misfit = || format!("cannot join `{first}` and `{ty}`");
        (ty.rank() == first.rank() && ty.element() == first.element()).then_some(()).ok_or_else(misfit)?;
        for (position, size) in ty.sizes().into_iter().enumerate() {
            shape[position] = match shape[position].zip(size) {
                both if position == axis => both.and_then(|(a, b)| a.checked_add(b)),
                Some((a, b)) if a != b => return Err(misfit()),
                _ => shape[position].or(size),
            };
        }
    }
    let parts = OpParts::new(inputs.iter().copied(), [Type::tensor(shape, first.element().clone())]);
    Ok(builder.value("tensor.concat", parts.with("dim", Attribute::i64(axis as i64))))
}

/// What changes nothing as an operand of [`extreme`].
fn identity(builder: &mut Builder, is_maximum: bool, ty: &Type, parts: &OpParts) -> ValueId {
    let far = if is_maximum { f64::NEG_INFINITY } else { f64::INFINITY };
    builder.number(if is_float(ty) && ignores_nans(parts) { f64::NAN } else { far }, ty.element())
}

fn reduction(builder: &mut Builder, name: &str, parts: &OpParts) -> Checked<ValueId> {
    let (input, ty) = (parts.operands[0], builder.type_of(parts.operands[0]));
    let (axis, element) = (axis(parts, &ty)?, ty.element());
    let by_kind = |float, integer| if is_float(element) { float } else { integer };
    let (op, start) = match name {
        "reduce_sum" => (by_kind("arith.addf", "arith.addi"), builder.number(0.0, element)),
        "reduce_product" if element.width() > Some(1) => {
            (by_kind("arith.mulf", "arith.muli"), builder.number(1.0, element))
        }
        "reduce_all" if element.width() == Some(1) => ("arith.andi", builder.integer(1, element)),
        "reduce_any" if element.width() == Some(1) => ("arith.ori", builder.integer(0, element)),
        "reduce_max" | "reduce_min" => {
            (extreme(name == "reduce_max", &ty, parts), identity(builder, name == "reduce_max", &ty, parts))
        }
        _ => return Err(format!("is not defined on `{element}`")),
    };
    let reduced =
        reduce(builder, (input, axis), start, |builder, next, so_far| builder.alike(op, &[next, so_far]));
    let mut shape = sizes(builder, input);
    shape[axis] = Size::Fixed(1);
    reshape(builder, reduced, &shape)
}

/// The least of the positions at which the maximum stands.
fn argmax(builder: &mut Builder, parts: &OpParts) -> Checked<ValueId> {
    let (input, to) = (parts.operands[0], parts.results[0].element());
    let ty = builder.type_of(input);
    let axis = axis(parts, &ty)?;
    require(!is_float(to), "needs a result of integers")?;
    let (largest, nowhere) = (reduction(builder, "reduce_max", parts)?, builder.number(f64::INFINITY, to));
    let positions = elementwise(builder, &[input, largest], to, |builder, both| {
        let mut is_largest = builder.compare(if is_float(&ty) { "oeq" } else { "eq" }, both[0], both[1]);
        if is_float(&ty) {
            // A NaN is the largest. If NaNs are ignored, it is so only where there is nothing else.
            let tested = both[usize::from(ignores_nans(parts))];
            let is_nan = builder.compare("uno", tested, tested);
            is_largest = builder.alike("arith.ori", &[is_largest, is_nan]);
        }
        let counter = OpParts::new([], [Type::Index]).with("dim", Attribute::i64(axis as i64));
        let counter = builder.value("linalg.index", counter);
        let position = builder.convert("arith.index_cast", counter, to);
        Ok(builder.select(is_largest, position, nowhere))
    })?;
    Ok(reduce(builder, (positions, axis), nowhere, |builder, a, b| builder.arithmetic("min", a, b)))
}

/// `tensor` with elements of the type `to`, less its zero point if it has one.
fn centred(
    builder: &mut Builder,
    tensor: ValueId,
    zero_point: Option<ValueId>,
    to: &Type,
) -> Checked<ValueId> {
    let from = builder.type_of(tensor);
    let kinds_agree =
        [tensor].into_iter().chain(zero_point).all(|it| is_float(&builder.type_of(it)) == is_float(to));
    require(kinds_agree && is_number(to), &format!("cannot compute on `{}` in `{to}`", from.element()))?;
    let point = zero_point.filter(|_| !is_float(to)).map(|it| parameter(builder, it)).transpose()?.flatten();
    if point.is_none() && from.element() == to {
        return Ok(tensor);
    }
    let point = point.map(|point| builder.resize(point, to));
    elementwise(builder, &[tensor], to, |builder, elements| {
        let value = builder.resize(elements[0], to);
        Ok(point.map_or(value, |point| builder.arithmetic("sub", value, point)))
    })
}

fn batch_matmul(builder: &mut Builder, parts: &OpParts) -> Checked<ValueId> {
    let (operands, to) = (&parts.operands, parts.results[0].element());
    let [a, b] = [
        centred(builder, operands[0], Some(operands[2]), to)?,
        centred(builder, operands[1], Some(operands[3]), to)?,
    ];
    let [left, right] = [a, b].map(|it| sizes(builder, it));
    match (&left[..], &right[..]) {
        // Plain matrices are what the later rules and kernels know best.
        (&[Size::Fixed(1), rows, inner], &[Size::Fixed(1), other, columns]) => {
            let [a, b] = [reshape(builder, a, &[rows, inner])?, reshape(builder, b, &[other, columns])?];
            let product = matmul(builder, a, b)?;
            reshape(builder, product, &[Size::Fixed(1), rows, columns])
        }
        ([_, _, _], [_, _, _]) => matmul(builder, a, b),
        _ => Err("needs operands of three axes".into()),
    }
}

fn window(parts: &OpParts, kernel: [i64; 2], dilations: [i64; 2]) -> Checked<Window> {
    let [top, bottom, left, right] = listed(parts, "pad")?;
    Ok(Window {
        kernel,
        strides: listed(parts, "stride")?,
        dilations,
        padding: [[top, bottom], [left, right]],
    })
}

fn convolution(builder: &mut Builder, parts: &OpParts) -> Checked<ValueId> {
    let (operands, sum) =
        (&parts.operands, parts.get("acc_type").and_then(Attribute::as_type).expect("the op is valid"));
    let window = window(parts, Window::extents(&builder.type_of(operands[1]))?, listed(parts, "dilation")?)?;
    let image = centred(builder, operands[0], Some(operands[3]), sum)?;
    let filter = centred(builder, operands[1], Some(operands[4]), sum)?;
    let bias = centred(builder, operands[2], None, sum)?;
    let result = window.convolve(builder, image, (filter, "fhwc"), Some(bias))?;
    centred(builder, result, None, parts.results[0].element())
}
