//! The ops that give another view of the same buffer.

use egret_ir::{Builder, Module, Type, ValueId};
use egret_passes::{Conversion, Converting};

use super::{descriptor, operand_type, pointers, result_sizes, result_type};
use crate::build::{Build, Mixed};
use crate::memref::{Axes, dropped_axes, has_identity_layout, permutation, reassociation};
use crate::scf::to_cf::may_split_block;
use crate::to_llvm::Converted;
use crate::to_llvm::arith::resize;
use crate::to_llvm::cf::branch_on;
use crate::to_llvm::code::{Code, known};
use crate::to_llvm::descriptor::{Unranked, View, WORDS, is_unranked, pointer_into};
use crate::to_llvm::types::I64;

type Change = fn(&mut Builder, &Converting, View) -> View;

pub fn patterns(conversion: Conversion) -> Conversion {
    let changes: [(&str, Change); 5] = [
        ("memref.subview", subview),
        ("memref.expand_shape", expand),
        ("memref.collapse_shape", collapse),
        ("memref.transpose", transpose),
        ("memref.view", view),
    ];
    let conversion = changes.into_iter().fold(conversion, |conversion, (name, change)| {
        conversion.pattern(name, move |builder, it| {
            let source = descriptor(builder.module(), it, 0).view(builder);
            let view = change(builder, it, source);
            finish(builder, it, &view)
        })
    });
    conversion
        .pattern("memref.cast", cast)
        .pattern("memref.memory_space_cast", space_cast)
        .pattern("memref.reshape", reshape)
        .pattern("memref.reinterpret_cast", |builder, it| {
            let ([allocated, aligned], [offsets, sizes, strides]) =
                (pointers(builder, it), window(builder.module(), it));
            finish(builder, it, &View { allocated, aligned, offset: offsets[0], sizes, strides })
        })
        .pattern("memref.extract_strided_metadata", |builder, it| {
            let View { allocated, aligned, offset, sizes, strides } =
                descriptor(builder.module(), it, 0).view(builder);
            let base = View::contiguous(builder, allocated, aligned, Vec::new());
            let base = base.pack(builder, &result_type(builder.module(), it));
            let numbers = [offset].into_iter().chain(sizes).chain(strides).map(|number| builder.word(number));
            Ok(Some([base].into_iter().chain(numbers).collect()))
        })
        // These two are promises, which need not be passed on.
        .pattern("memref.assume_alignment", |_, it| Ok(Some(it.operands.clone())))
        .pattern("memref.distinct_objects", |_, it| Ok(Some(it.operands.clone())))
}

fn finish(builder: &mut Builder, it: &Converting, view: &View) -> Converted {
    Ok(Some(vec![view.pack(builder, &result_type(builder.module(), it))]))
}

/// The list that the property `static_NAME` and the operands `NAME` give together.
fn list(module: &Module, it: &Converting, name: &str) -> Vec<Mixed> {
    let numbers = it.property(module, &format!("static_{name}")).and_then(|it| it.as_integer_array(64));
    let known = |member| if let Mixed::Dynamic(value) = member { known(module, value) } else { member };
    Mixed::join(&numbers.unwrap_or_default(), it.group(module, name)).into_iter().map(known).collect()
}

fn window(module: &Module, it: &Converting) -> [Vec<Mixed>; 3] {
    ["offsets", "sizes", "strides"].map(|name| list(module, it, name))
}

impl View {
    fn with_axes(self, change: impl FnOnce(Axes) -> Axes) -> Self {
        let Self { allocated, aligned, offset, sizes, strides } = self;
        let Axes { offset, sizes, strides } = change(Axes { offset, sizes, strides });
        Self { allocated, aligned, offset, sizes, strides }
    }
}

fn subview(builder: &mut Builder, it: &Converting, source: View) -> View {
    let (window, dropped) = (window(builder.module(), it), dropped_axes(builder.module().op(it.op)));
    source.with_axes(|whole| WORDS.subview(builder, whole, window, &dropped))
}

/// The groups of axes, and whether the result has the identity layout.
fn grouping(module: &Module, it: &Converting) -> (Vec<Vec<usize>>, bool) {
    (reassociation(module.op(it.op)), has_identity_layout(&result_type(module, it)))
}

fn expand(builder: &mut Builder, it: &Converting, source: View) -> View {
    let (sizes, (groups, is_packed)) =
        (list(builder.module(), it, "output_shape"), grouping(builder.module(), it));
    source.with_axes(|whole| WORDS.expanded(builder, whole, sizes, &groups, is_packed))
}

fn collapse(builder: &mut Builder, it: &Converting, source: View) -> View {
    let (groups, is_packed) = grouping(builder.module(), it);
    source.with_axes(|whole| WORDS.collapsed(builder, whole, &groups, is_packed))
}

fn transpose(builder: &mut Builder, it: &Converting, source: View) -> View {
    let order = permutation(builder.module().op(it.op)).expect("the op is valid");
    let permuted = |list: &[Mixed]| order.iter().map(|&axis| list[axis]).collect();
    View { sizes: permuted(&source.sizes), strides: permuted(&source.strides), ..source }
}

fn view(builder: &mut Builder, it: &Converting, source: View) -> View {
    let shift = builder.plus(source.offset, known(builder.module(), it.operands[1]));
    let aligned = builder.advance(source.aligned, &Type::integer(8), shift);
    View::contiguous(builder, source.allocated, aligned, result_sizes(builder.module(), it, "sizes"))
}

fn cast(builder: &mut Builder, it: &Converting) -> Converted {
    let (from, to) = (operand_type(builder.module(), it, 0), result_type(builder.module(), it));
    Ok(Some(vec![match (from.rank(), to.rank()) {
        (Some(rank), None) => Unranked::around(builder, it.operands[0], rank).pack(builder),
        (None, Some(_)) => {
            let source = Unranked::of(builder, it.operands[0]);
            builder.read(source.address, &it.results[0])
        }
        _ => it.operands[0],
    }]))
}

fn space_cast(builder: &mut Builder, it: &Converting) -> Converted {
    let ty = result_type(builder.module(), it);
    if pointer_into(&ty) == pointer_into(&operand_type(builder.module(), it, 0)) {
        return Ok(Some(it.operands.clone()));
    }
    let moved =
        pointers(builder, it).map(|old| builder.convert("llvm.addrspacecast", old, &pointer_into(&ty)));
    if !is_unranked(&ty) {
        let source = descriptor(builder.module(), it, 0).view(builder);
        return finish(builder, it, &View { allocated: moved[0], aligned: moved[1], ..source });
    }
    let source = Unranked::of(builder, it.operands[0]);
    let room = source.room(builder);
    let copy = source.moved_to(builder, room);
    moved.into_iter().zip(0..).for_each(|(pointer, field)| copy.set(builder, Mixed::Static(field), pointer));
    Ok(Some(vec![copy.pack(builder)]))
}

/// The size that the shape of a `memref.reshape` has for `axis`.
fn wanted_size(builder: &mut Builder, it: &Converting, axis: ValueId) -> ValueId {
    let shape = descriptor(builder.module(), it, 1);
    let address = shape.address(builder, &[axis]);
    let size = builder.read(address, &shape.element);
    resize(builder, "llvm.sext", size, &I64)
}

fn reshape(builder: &mut Builder, it: &Converting) -> Converted {
    let ty = result_type(builder.module(), it);
    if is_unranked(&ty) {
        return Ok(
            may_split_block(builder.module().op(it.op)).then(|| vec![reshape_to_any_rank(builder, it)])
        );
    }
    let [allocated, aligned] = pointers(builder, it);
    let size = |(stated, axis): (Option<i64>, i64)| {
        stated.map(Mixed::Static).unwrap_or_else(|| {
            let axis = builder.number(axis, &I64);
            Mixed::Dynamic(wanted_size(builder, it, axis))
        })
    };
    let sizes = ty.sizes().into_iter().zip(0..).map(size).collect();
    let view = View::contiguous(builder, allocated, aligned, sizes);
    finish(builder, it, &view)
}

/// Fills a new descriptor in a loop, from the last axis to the first.
fn reshape_to_any_rank(builder: &mut Builder, it: &Converting) -> ValueId {
    let rank = descriptor(builder.module(), it, 1).size(builder, 0);
    let [allocated, aligned] = pointers(builder, it);
    let result = Unranked { rank, address: Unranked { rank, address: aligned }.room(builder) };
    let [zero, one, rank_value] = [Mixed::Static(0), Mixed::Static(1), rank].map(|it| builder.word(it));
    for (value, field) in [allocated, aligned, zero].into_iter().zip(0..) {
        result.set(builder, Mixed::Static(field), value);
    }
    let (header, body, done) =
        (builder.new_block(&[I64, I64]), builder.new_block(&[]), builder.new_block(&[]));
    builder.jump(header, &[rank_value, one]);
    builder.continue_in(header);
    let [left, stride] = [0, 1].map(|position| builder.module().arguments(header)[position]);
    let goes_on = builder.test("sgt", left, zero);
    branch_on(builder, goes_on, [(body, &[]), (done, &[])]);
    builder.continue_in(body);
    let axis = builder.alike("llvm.sub", &[left, one]);
    let size = wanted_size(builder, it, axis);
    let size_field = builder.plus(Mixed::Dynamic(axis), Mixed::Static(3));
    let stride_field = builder.plus(size_field, rank);
    result.set(builder, size_field, size);
    result.set(builder, stride_field, stride);
    let next = builder.alike("llvm.mul", &[stride, size]);
    builder.jump(header, &[axis, next]);
    builder.continue_in(done);
    result.pack(builder)
}
