//! Memrefs as values of the `llvm` dialect.
//!
//! A ranked memref is the struct `(allocated, aligned, offset, sizes, strides)`, without the two arrays at
//! rank 0. An unranked one is `(rank, pointer to a ranked descriptor)`. What a type states is taken from the
//! type, but a descriptor holds it too, so that a cast changes nothing.

use egret_ir::{Builder, Strided, Type, ValueId};

use super::code::{Code, known};
use super::types::{I64, address_space, convert_type, pointer, pointer_in, structure};
use crate::build::Mixed;
use crate::memref::Arithmetic;

const CONVERTS: &str = "patterns see only types that convert";

/// The converted value of a ranked memref.
pub struct Descriptor {
    value: ValueId,
    sizes: Vec<Option<i64>>,
    layout: Strided,
    pointer: Type,
    /// The converted type of an element.
    pub element: Type,
}

/// The fields of a descriptor, each on its own.
#[derive(Clone)]
pub struct View {
    pub allocated: ValueId,
    pub aligned: ValueId,
    pub offset: Mixed,
    pub sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
}

/// The type of the pointers into a memref of this type.
pub fn pointer_into(memref: &Type) -> Type {
    pointer_in(memref.shaped().and_then(address_space).expect(CONVERTS))
}

/// The converted type of the elements of a memref of this type.
pub fn element_type(memref: &Type) -> Type {
    convert_type(memref.element()).expect(CONVERTS)
}

pub fn is_unranked(ty: &Type) -> bool {
    matches!(ty, Type::MemRef(memref) if memref.shape.is_none())
}

impl Descriptor {
    /// `memref` is the type that `value` was converted from.
    pub fn new(value: ValueId, memref: &Type) -> Self {
        Self {
            value,
            sizes: memref.sizes(),
            layout: memref.shaped().and_then(|shaped| shaped.strided()).expect(CONVERTS),
            pointer: pointer_into(memref),
            element: element_type(memref),
        }
    }

    pub fn allocated(&self, builder: &mut Builder) -> ValueId {
        builder.extract(self.value, &[0], &self.pointer)
    }

    pub fn aligned(&self, builder: &mut Builder) -> ValueId {
        builder.extract(self.value, &[1], &self.pointer)
    }

    fn field(&self, builder: &mut Builder, stated: Option<i64>, position: &[i64]) -> Mixed {
        stated.map(Mixed::Static).unwrap_or_else(|| {
            let value = builder.extract(self.value, position, &I64);
            known(builder.module(), value)
        })
    }

    pub fn offset(&self, builder: &mut Builder) -> Mixed {
        self.field(builder, self.layout.offset, &[2])
    }

    pub fn size(&self, builder: &mut Builder, axis: usize) -> Mixed {
        self.field(builder, self.sizes[axis], &[3, axis as i64])
    }

    pub fn stride(&self, builder: &mut Builder, axis: usize) -> Mixed {
        self.field(builder, self.layout.strides[axis], &[4, axis as i64])
    }

    /// The address of the element at `indices`, which are converted. Those left out at the end are 0.
    pub fn address(&self, builder: &mut Builder, indices: &[ValueId]) -> ValueId {
        // The offset has a step of its own, which is the same in each round of a loop.
        let (aligned, offset) = (self.aligned(builder), self.offset(builder));
        let first = builder.advance(aligned, &self.element, offset);
        let mut distance = Mixed::Static(0);
        for (axis, &index) in indices.iter().enumerate() {
            let stride = self.stride(builder, axis);
            let term = builder.times(known(builder.module(), index), stride);
            distance = builder.plus(distance, term);
        }
        builder.advance(first, &self.element, distance)
    }

    pub fn view(&self, builder: &mut Builder) -> View {
        let axes = 0..self.sizes.len();
        View {
            allocated: self.allocated(builder),
            aligned: self.aligned(builder),
            offset: self.offset(builder),
            sizes: axes.clone().map(|axis| self.size(builder, axis)).collect(),
            strides: axes.map(|axis| self.stride(builder, axis)).collect(),
        }
    }
}

/// With the ops of `llvm`, on `i64`.
pub const WORDS: Arithmetic = Arithmetic {
    sum: |builder, a, b| builder.plus(a, b),
    product: |builder, a, b| builder.times(a, b),
    if_one: |builder, value, [then, otherwise]| {
        let [one, then, otherwise] = [Mixed::Static(1), then, otherwise].map(|it| builder.word(it));
        let is_one = builder.test("eq", value, one);
        builder.choose(is_one, then, otherwise)
    },
};

impl View {
    /// Row-major order from `aligned` on.
    pub fn contiguous(
        builder: &mut Builder,
        allocated: ValueId,
        aligned: ValueId,
        sizes: Vec<Mixed>,
    ) -> Self {
        let strides = WORDS.packed_strides(builder, &sizes, Mixed::Static(1));
        Self { allocated, aligned, offset: Mixed::Static(0), sizes, strides }
    }

    /// The view from `address` on that the type describes, if it leaves nothing open.
    pub fn stated(memref: &Type, address: ValueId) -> Option<Self> {
        let layout = memref.shaped()?.strided()?;
        let all =
            |list: Vec<Option<i64>>| list.into_iter().map(|it| it.map(Mixed::Static)).collect::<Option<_>>();
        let (sizes, strides) = (all(memref.sizes())?, all(layout.strides)?);
        Some(Self {
            allocated: address,
            aligned: address,
            offset: Mixed::Static(layout.offset?),
            sizes,
            strides,
        })
    }

    /// The descriptor of a memref of the type `memref`.
    pub fn pack(&self, builder: &mut Builder, memref: &Type) -> ValueId {
        let members = [self.allocated, self.aligned, builder.word(self.offset)];
        let mut all = builder.aggregate(&convert_type(memref).expect(CONVERTS), &members);
        let strides = memref.shaped().and_then(|shaped| shaped.strided()).expect(CONVERTS).strides;
        for (field, list, stated) in [(3, &self.sizes, memref.sizes()), (4, &self.strides, strides)] {
            for ((&member, stated), axis) in list.iter().zip(stated).zip(0..) {
                let member = builder.word(stated.map_or(member, Mixed::Static));
                all = builder.insert(all, &[field, axis], member);
            }
        }
        all
    }
}

/// The converted value of an unranked memref.
#[derive(Clone, Copy)]
pub struct Unranked {
    pub rank: Mixed,
    /// Where the ranked descriptor lies.
    pub address: ValueId,
}

impl Unranked {
    pub fn of(builder: &mut Builder, value: ValueId) -> Self {
        let rank = builder.extract(value, &[0], &I64);
        Self { rank: known(builder.module(), rank), address: builder.extract(value, &[1], &pointer()) }
    }

    /// Puts a ranked descriptor on the stack.
    pub fn around(builder: &mut Builder, descriptor: ValueId, rank: usize) -> Self {
        Self { rank: Mixed::Static(rank as i64), address: builder.spill(descriptor) }
    }

    pub fn pack(self, builder: &mut Builder) -> ValueId {
        let members = [builder.word(self.rank), self.address];
        builder.aggregate(&structure(&[I64, pointer()]), &members)
    }

    /// How many fields the ranked descriptor has. Each takes 8 bytes.
    fn fields(self, builder: &mut Builder) -> Mixed {
        let lists = builder.times(self.rank, Mixed::Static(2));
        builder.plus(lists, Mixed::Static(3))
    }

    /// The address of a field of the ranked descriptor, counting each size and stride as one.
    pub fn field(self, builder: &mut Builder, position: Mixed) -> ValueId {
        builder.advance(self.address, &I64, position)
    }

    pub fn set(self, builder: &mut Builder, position: Mixed, value: ValueId) {
        let field = self.field(builder, position);
        builder.write(value, field);
    }

    /// Room on the stack for a ranked descriptor of the same rank.
    pub fn room(self, builder: &mut Builder) -> ValueId {
        let fields = self.fields(builder);
        builder.reserve(&I64, fields)
    }

    /// The allocated and the aligned pointer, which have the type `ty`.
    pub fn pointers(self, builder: &mut Builder, ty: &Type) -> [ValueId; 2] {
        [0, 1].map(|position| {
            let field = self.field(builder, Mixed::Static(position));
            builder.read(field, ty)
        })
    }

    /// The same memref, with its ranked descriptor copied to `address`.
    pub fn moved_to(self, builder: &mut Builder, address: ValueId) -> Self {
        let bytes = self.bytes(builder);
        builder.copy_bytes(address, self.address, bytes);
        Self { address, ..self }
    }

    pub fn bytes(self, builder: &mut Builder) -> Mixed {
        let fields = self.fields(builder);
        builder.times(fields, Mixed::Static(8))
    }
}
