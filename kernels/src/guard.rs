//! Where the elements of a memref lie, and the test that lets a kernel reorder the iterations.

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{Attribute, Builder, DYNAMIC, Definition, Module, Op, OpParts, Type, ValueId};

use crate::index::Arithmetic;
use crate::nest::flat;

/// The ops whose result lies in the buffer of their first operand.
const VIEWS: [&str; 7] =
    ["subview", "cast", "expand_shape", "collapse_shape", "reinterpret_cast", "transpose", "view"];

/// In elements. No number is negative where the guard holds.
pub struct Layout {
    memref: ValueId,
    pub offset: Mixed,
    sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
    /// One past the last element.
    end: Mixed,
}

impl Layout {
    /// An unknown last stride is required to be 1, as it mostly is.
    pub fn read(builder: &mut Builder, memref: ValueId, guard: &mut Guard) -> Option<Self> {
        let ty = builder.type_of(memref);
        let known = ty.shaped().filter(|it| it.memory_space().is_none())?.strided()?;
        let rank = known.strides.len();
        let known: Vec<Option<i64>> = [vec![known.offset], ty.sizes(), known.strides].concat();
        let mut numbers: Vec<Mixed> = known.iter().flatten().copied().map(Static).collect();
        if known.contains(&None) {
            let base = Type::memref([], ty.element().clone(), None, None);
            let types = [base].into_iter().chain(known.iter().map(|_| Type::Index));
            let values = builder.values("memref.extract_strided_metadata", OpParts::new([memref], types));
            numbers = known
                .iter()
                .zip(&values[1..])
                .map(|(it, &value)| it.map_or(Dynamic(value), Static))
                .collect();
        }
        let (offset, sizes, mut strides) =
            (numbers[0], numbers[1..=rank].to_vec(), numbers[1 + rank..].to_vec());
        if ty.shaped()?.layout().is_some() {
            if let Some(last @ Dynamic(_)) = strides.last_mut() {
                guard.require_less(builder, *last, Static(2))?;
                guard.require_less(builder, Static(0), std::mem::replace(last, Static(1)))?;
            }
            strides
                .iter()
                .chain([&offset])
                .try_for_each(|&it| guard.require_less(builder, Static(-1), it))?;
        }
        let mut layout = Self { memref, offset, sizes, strides, end: builder.sum(offset, Static(1)) };
        for axis in 0..rank {
            let reach = layout.reach(builder, axis);
            layout.end = builder.sum(layout.end, reach);
        }
        Some(layout)
    }

    /// The distance from the first element along an axis to the last.
    fn reach(&self, builder: &mut Builder, axis: usize) -> Mixed {
        let last = builder.difference(self.sizes[axis], Static(1));
        builder.product(last, self.strides[axis])
    }

    /// Its buffer as one row.
    pub fn flatten(&self, builder: &mut Builder) -> ValueId {
        let (size, ty) = (builder.mixed(self.end), flat(builder.type_of(self.memref).element()));
        let parts = OpParts::grouped(&[&[self.memref], &[], &[size], &[]], [ty])
            .with("static_offsets", Attribute::i64_array([0]))
            .with("static_sizes", Attribute::i64_array([DYNAMIC]))
            .with("static_strides", Attribute::i64_array([1]));
        builder.value("memref.reinterpret_cast", parts)
    }

    /// The addresses of its first byte, and of the one after its last.
    fn bounds(&self, builder: &mut Builder) -> [Mixed; 2] {
        let bytes = builder.type_of(self.memref).element().width().map_or(1, |width| width.div_ceil(8));
        let base = builder.convert("memref.extract_aligned_pointer_as_index", self.memref, &Type::Index);
        [self.offset, self.end].map(|place| builder.stepped(Dynamic(base), place, Static(bytes.into())))
    }
}

/// What must hold when the program runs. A requirement gives `None` if it is known to fail.
#[derive(Default)]
pub struct Guard {
    pub condition: Option<ValueId>,
}

impl Guard {
    pub fn require_less(&mut self, builder: &mut Builder, a: Mixed, b: Mixed) -> Option<()> {
        self.require_any(builder, "slt", &[[a, b]])
    }

    /// That the first of some pair is less than the second.
    fn require_any(&mut self, builder: &mut Builder, less: &str, pairs: &[[Mixed; 2]]) -> Option<()> {
        let known = |[a, b]: &[Mixed; 2]| Some(a.number()? < b.number()?);
        if pairs.iter().any(|pair| known(pair) == Some(true)) {
            return Some(());
        }
        let mut any = None;
        for pair in pairs.iter().filter(|pair| known(pair).is_none()) {
            let [a, b] = pair.map(|it| builder.mixed(it));
            let test = builder.compare(less, a, b);
            any = Some(any.map_or(test, |any| builder.alike("arith.ori", &[any, test])));
        }
        let any = any?;
        self.condition = Some(self.condition.map_or(any, |all| builder.alike("arith.andi", &[all, any])));
        Some(())
    }

    /// That none of the first `outputs` layouts overlaps itself or another.
    pub fn require_apart(&mut self, builder: &mut Builder, layouts: &[Layout], outputs: usize) -> Option<()> {
        for (place, output) in layouts[..outputs].iter().enumerate() {
            self.require_distinct_elements(builder, output)?;
            for other in &layouts[place + 1..] {
                if !are_apart(builder.module(), output.memref, other.memref, |_| false) {
                    let ([start, end], [other_start, other_end]) =
                        (output.bounds(builder), other.bounds(builder));
                    let [last, other_last] = [end, other_end].map(|end| builder.difference(end, Static(1)));
                    self.require_any(builder, "ult", &[[last, other_start], [other_last, start]])?;
                }
            }
        }
        Some(())
    }

    /// That each axis steps over all those after it. Known strides are sorted first.
    fn require_distinct_elements(&mut self, builder: &mut Builder, layout: &Layout) -> Option<()> {
        if builder.type_of(layout.memref).shaped()?.layout().is_none() {
            return Some(());
        }
        let mut axes: Vec<usize> = (0..layout.sizes.len()).rev().collect();
        axes.sort_by_key(|&axis| layout.strides[axis].number().unwrap_or(i64::MAX));
        let mut inner = Static(0);
        for axis in axes {
            self.require_any(
                builder,
                "slt",
                &[[layout.sizes[axis], Static(2)], [inner, layout.strides[axis]]],
            )?;
            let reach = layout.reach(builder, axis);
            inner = builder.sum(inner, reach);
        }
        Some(())
    }
}

/// Whether one lies in an allocation that the other cannot point into. `allocates` may know of more ops whose
/// result is a new buffer.
pub fn are_apart(module: &Module, a: ValueId, b: ValueId, allocates: impl Fn(Op) -> bool) -> bool {
    let root = |mut value: ValueId| loop {
        value = module.resolved(value);
        let is_view = |name: &str| name.strip_prefix("memref.").is_some_and(|name| VIEWS.contains(&name));
        match module.defining_op(value).filter(|op| is_view(op.name())) {
            Some(view) => value = view.operands()[0],
            None => return value,
        }
    };
    let is_made_by =
        |value, names: &[&str]| module.defining_op(value).is_some_and(|op| names.contains(&op.name()));
    let is_new = |value| {
        is_made_by(value, &["memref.alloc", "memref.alloca"])
            || module.defining_op(value).is_some_and(&allocates)
    };
    let is_older = |value| match module.definition(value) {
        Definition::Argument(block, _) => {
            let owner = module.owner(module.region_of(block)).map(|op| module.op(op));
            owner.is_some_and(|op| op.name() == "func.func" && op.entry(0) == Some(block))
        }
        _ => is_made_by(value, &["memref.get_global"]),
    };
    let (a, b) = (root(a), root(b));
    a != b && (is_new(a) && (is_new(b) || is_older(b)) || is_new(b) && is_older(a))
}
