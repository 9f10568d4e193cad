//! Where the elements of a memref lie in its buffer.

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::memref::row_major_strides;
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{Attribute, Builder, DYNAMIC, OpParts, Signedness, Type, ValueId};
use egret_kernels::internals::flat;

use crate::numbers::{Arithmetic, FALSE, Numbers, TRUE, Truth};

/// In elements. Strides may be negative.
#[derive(Clone)]
pub struct Layout {
    /// A memref whose buffer holds the elements.
    pub memref: ValueId,
    pub offset: Mixed,
    pub sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
}

pub fn is_memref(ty: &Type) -> bool {
    matches!(ty, Type::MemRef(_))
}

pub fn is_strided(ty: &Type) -> bool {
    is_memref(ty) && ty.shaped().and_then(|it| it.strided()).is_some()
}

pub fn is_row_major(ty: &Type) -> bool {
    ty.shaped().is_some_and(|it| it.layout().is_none())
}

/// Whether each back end has this type.
pub fn is_scalar(ty: &Type) -> bool {
    match ty {
        Type::Integer(width, Signedness::Signless) => [1, 8, 16, 32, 64].contains(width),
        Type::Float(_) => ["f16", "f32", "f64"].contains(&&*ty.to_string()),
        _ => *ty == Type::Index,
    }
}

pub fn bytes_of(element: &Type) -> i64 {
    element.width().map_or(1, |width| width.div_ceil(8).into())
}

pub fn address(builder: &mut Builder, memref: ValueId) -> ValueId {
    builder.convert("memref.extract_aligned_pointer_as_index", memref, &Type::Index)
}

impl Layout {
    /// `number` gives each that the type leaves open, by its place among the offset, the sizes and the strides.
    /// The type [has strides](is_strided).
    pub fn of_type(
        builder: &mut Builder,
        memref: ValueId,
        ty: &Type,
        mut number: impl FnMut(&mut Builder, usize) -> Mixed,
    ) -> Self {
        let known = ty.shaped().and_then(|it| it.strided()).expect("the type has strides");
        let mut list = |builder: &mut Builder, first: usize, stated: Vec<Option<i64>>| -> Vec<Mixed> {
            let one = |(place, it): (usize, Option<i64>)| it.map_or_else(|| number(builder, place), Static);
            (first..).zip(stated).map(one).collect()
        };
        let (offset, sizes) = (list(builder, 0, vec![known.offset])[0], list(builder, 1, ty.sizes()));
        let strides = match is_row_major(ty) {
            true => row_major_strides(builder, &sizes),
            false => list(builder, 1 + sizes.len(), known.strides),
        };
        Self { memref, offset, sizes, strides }
    }

    /// On the host.
    pub fn read(builder: &mut Builder, memref: ValueId) -> Self {
        let mut numbers = None;
        Self::of_type(builder, memref, &builder.type_of(memref), |builder, place| {
            Dynamic(numbers.get_or_insert_with(|| metadata(builder, memref))[place])
        })
    }

    /// The place of the element at `indices`.
    pub fn place(&self, builder: &mut Builder, indices: impl IntoIterator<Item = Mixed>) -> Mixed {
        let terms = indices.into_iter().zip(&self.strides);
        terms.fold(self.offset, |sum, (index, &stride)| builder.stepped(sum, index, stride))
    }

    /// The distance from the first element along an axis to the last.
    fn reach(&self, builder: &mut Builder, axis: usize) -> Mixed {
        let last = builder.difference(self.sizes[axis], Static(1));
        builder.product(last, self.strides[axis])
    }

    /// The lowest place of an element, and one past the highest. They are equal if there is none.
    fn span(&self, builder: &mut Builder) -> [Mixed; 2] {
        if is_row_major(&builder.type_of(self.memref)) {
            return [Static(0), builder.volume(self.sizes.iter().copied())];
        }
        let (mut start, mut end, mut is_empty) = (self.offset, builder.sum(self.offset, Static(1)), FALSE);
        for axis in 0..self.sizes.len() {
            let reach = self.reach(builder, axis);
            let (back, forth) = (builder.least(reach, Static(0)), builder.greatest(reach, Static(0)));
            let lacks = builder.less(self.sizes[axis], Static(1));
            (start, end) = (builder.sum(start, back), builder.sum(end, forth));
            is_empty = builder.either(is_empty, lacks);
        }
        [start, end].map(|place| builder.choose(is_empty, Static(0), place))
    }

    /// On the host: its buffer as one row, up to its last element.
    pub fn flatten(&self, builder: &mut Builder) -> ValueId {
        let (mut memref, ty) = (self.memref, builder.type_of(self.memref));
        if ty == flat(ty.element()) {
            return memref;
        }
        if let Some(shaped) = ty.shaped().filter(|it| it.memory_space().is_some()) {
            let plain = Type::memref(ty.sizes(), ty.element().clone(), shaped.layout().cloned(), None);
            memref = builder.convert("memref.memory_space_cast", memref, &plain);
        }
        let [_, end] = self.span(builder);
        let size = builder.mixed(end);
        let parts = OpParts::grouped(&[&[memref], &[], &[size], &[]], [flat(ty.element())])
            .with("static_offsets", Attribute::i64_array([0]))
            .with("static_sizes", Attribute::i64_array([DYNAMIC]))
            .with("static_strides", Attribute::i64_array([1]));
        builder.value("memref.reinterpret_cast", parts)
    }

    fn addresses<const N: usize>(&self, builder: &mut Builder, places: [Mixed; N]) -> [Mixed; N] {
        let (base, bytes) = (address(builder, self.memref), bytes_of(builder.type_of(self.memref).element()));
        places.map(|place| builder.stepped(Dynamic(base), place, Static(bytes)))
    }

    /// Whether one ends before the other starts.
    pub fn lies_apart_from(&self, builder: &mut Builder, other: &Self) -> Truth {
        let [[start, end], [other_start, other_end]] = [self, other].map(|layout| {
            let span = layout.span(builder);
            layout.addresses(builder, span).map(|it| builder.mixed(it))
        });
        let [before, after] = [(end, other_start), (other_end, start)]
            .map(|(end, start)| Truth::Tested(builder.compare("ule", end, start)));
        builder.either(before, after)
    }

    /// Whether both are matrices that take different columns of the same rows, or of others as long.
    pub fn lies_beside(&self, builder: &mut Builder, other: &Self) -> Truth {
        let [own, others] = [self, other].map(|it| builder.type_of(it.memref));
        let ([pitch, _], [other_pitch, _]) = (&self.strides[..], &other.strides[..]) else { return FALSE };
        if own.element() != others.element() || is_row_major(&own) || is_row_major(&others) {
            return FALSE;
        }
        let [base, other_base] = [self, other].map(|it| Dynamic(address(builder, it.memref)));
        let mut tests = vec![builder.equal(base, other_base), builder.equal(*pitch, *other_pitch)];
        let divisor = builder.greatest(*pitch, Static(1));
        let [[first, last], [other_first, other_last]] = [self, other].map(|it| {
            let (first, reach) = (builder.remainder(it.offset, divisor), it.reach(builder, 1));
            let last = builder.sum(first, reach);
            tests.extend([
                builder.less(Static(-1), reach),
                builder.less(Static(-1), it.offset),
                builder.less(last, *pitch),
            ]);
            [first, last]
        });
        let (is_left, is_right) = (builder.less(last, other_first), builder.less(other_last, first));
        tests.into_iter().fold(builder.either(is_left, is_right), |all, test| builder.both(all, test))
    }

    /// Whether equal indices name the same element in both, which have one rank and one type of element.
    pub fn coincides_with(&self, builder: &mut Builder, other: &Self) -> Truth {
        let [[first], [other_first]] = [self, other].map(|it| it.addresses(builder, [it.offset]));
        let pairs = self.strides.iter().zip(&other.strides).chain([(&first, &other_first)]);
        pairs.fold(TRUE, |all, (&a, &b)| {
            let same = builder.equal(a, b);
            builder.both(all, same)
        })
    }

    /// Whether each axis steps over all those whose strides are no longer.
    pub fn has_distinct_elements(&self, builder: &mut Builder) -> Truth {
        if is_row_major(&builder.type_of(self.memref)) {
            return TRUE;
        }
        let strides = self.strides.iter().map(|&stride| builder.magnitude(stride)).collect();
        let forwards = Self { strides, ..self.clone() };
        let reaches: Vec<Mixed> = (0..self.sizes.len()).map(|axis| forwards.reach(builder, axis)).collect();
        let mut all = TRUE;
        for (axis, &stride) in forwards.strides.iter().enumerate() {
            let mut inner = Static(0);
            for other in (0..reaches.len()).filter(|&other| other != axis) {
                let is_outer = builder.less(stride, forwards.strides[other]);
                let reach = builder.choose(is_outer, Static(0), reaches[other]);
                inner = builder.sum(inner, reach);
            }
            let (is_single, steps_over) =
                (builder.less(self.sizes[axis], Static(2)), builder.less(inner, stride));
            let holds = builder.either(is_single, steps_over);
            all = builder.both(all, holds);
        }
        all
    }
}

/// The offset, the sizes and the strides.
pub fn metadata(builder: &mut Builder, memref: ValueId) -> Vec<ValueId> {
    let ty = builder.type_of(memref);
    let space = ty.shaped().and_then(|it| it.memory_space()).cloned();
    let numbers = std::iter::repeat_n(Type::Index, 1 + 2 * ty.sizes().len());
    let types = [Type::memref([], ty.element().clone(), None, space)].into_iter().chain(numbers);
    builder.values("memref.extract_strided_metadata", OpParts::new([memref], types)).split_off(1)
}

/// On the host: a memref with strides as a flat buffer, and any other value as it is.
pub fn flattened(builder: &mut Builder, value: ValueId) -> ValueId {
    match builder.type_of(value) {
        ty @ Type::MemRef(_) if ty != flat(ty.element()) => Layout::read(builder, value).flatten(builder),
        _ => value,
    }
}
