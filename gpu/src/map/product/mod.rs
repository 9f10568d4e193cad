//! Sums of products of two operands: matrix products, batched or not, any contraction, and convolutions.
//!
//! The loops fall into four groups: those of the batch, of the rows, of the columns and of the terms. Each group
//! counts as one long loop, so a convolution is a matrix product whose left operand is never laid out.
//!
//! A workgroup computes a tile of the output. It takes the terms a few at a time: a *panel* of each operand goes to
//! workgroup memory, and each thread multiplies four or eight rows of it by as many columns, in registers. The next
//! panels are read from the device's memory meanwhile.

mod panel;
mod tile;

use egret_dialects::internals::Mixed;
use egret_dialects::internals::Mixed::Static;
use egret_ir::{Builder, Module, Type, ValueId};

use self::tile::Tiling;
use super::launch::{LANES, has_vectors, in_runs};
use super::nest::{Loop, Nest, likely_volume, volume};
use crate::Limits;
use crate::numbers::{Arithmetic, Numbers, Truth};

/// With fewer rows, columns or terms, most of a tile would be empty.
const MIN_SIDE: i64 = 8;
const MIN_TERMS: i64 = 4;
/// So few outputs with so many terms are better done as a reduction, which splits the terms.
const FEW_OUTPUTS: i64 = 1024;
const MANY_TERMS: i64 = 4096;

/// An operand, and the loops that move through it and the output alone.
struct Factor {
    buffer: usize,
    /// What the body makes of its element before the multiplication.
    value: ValueId,
    loops: Vec<Loop>,
}

pub struct Product<'a> {
    nest: &'a Nest,
    /// That of the rows, and that of the columns. The output is most nearly contiguous along the columns.
    factors: [Factor; 2],
    batch: Vec<Loop>,
    output: usize,
    element: Type,
}

impl<'a> Product<'a> {
    pub fn of(module: &Module, nest: &'a Nest) -> Option<Self> {
        let stage = &nest.stages[0];
        let ([combiner], &[output]) = (&stage.combiners(module)?[..], &stage.targets[..]) else {
            return None;
        };
        let (times, element) = (module.defining_op(combiner.term)?, nest.buffers[output].element.clone());
        let is_ring = matches!(
            (&*combiner.op, times.name()),
            ("arith.addf", "arith.mulf") | ("arith.addi", "arith.muli")
        );
        (is_ring && has_vectors(&element) && nest.gathered.is_empty()).then_some(())?;
        let operand = |position: usize| {
            let value = module.resolved(times.operands()[position]);
            let slice = stage.slice(module, &[value]);
            let &[buffer] = &slice.buffers[..] else { return None };
            (!slice.reads_counters && nest.buffers[buffer].origin.is_some()).then_some((buffer, value))
        };
        let operands = [operand(0)?, operand(1)?];
        let moved = |it: &Loop| operands.map(|(buffer, _)| it.strides[buffer] != Static(0));
        let those = |wanted: &[[bool; 2]]| {
            nest.parallel.iter().filter(|it| wanted.contains(&moved(it))).cloned().collect()
        };
        let mut factors = [0, 1].map(|side| Factor {
            buffer: operands[side].0,
            value: operands[side].1,
            loops: those(&[[side == 0, side == 1]]),
        });
        factors.sort_by_key(|it| std::cmp::Reverse(it.loops.last().map(|inner| inner.paces[output])));
        let is_wide = factors.iter().all(|it| likely_volume(&it.loops) >= MIN_SIDE);
        let (outputs, terms) = (likely_volume(&nest.parallel), likely_volume(&nest.reductions));
        (is_wide && terms >= MIN_TERMS && (outputs > FEW_OUTPUTS || terms < MANY_TERMS)).then(|| Self {
            nest,
            factors,
            batch: those(&[[true; 2], [false; 2]]),
            output,
            element,
        })
    }

    /// The large tiles are taken where they are mostly full, and enough to keep the device busy.
    pub fn build(&self, builder: &mut Builder, limits: &Limits) {
        let [small, large] = [false, true].map(|is_large| Tiling::new(builder, self, limits, is_large));
        let enough = Static(i64::from(limits.processors) * 3 / 4);
        let mut is_large = builder.less(enough, large.tiles);
        for side in 0..2 {
            let fills = builder.less(Static(large.sides[side] * 3 / 4), large.extents[side]);
            is_large = builder.both(is_large, fills);
        }
        let terms = volume(builder, &self.nest.reductions);
        in_runs(builder, terms, |builder, run| {
            builder.branch(is_large, &mut |builder, is_large| {
                if is_large { &large } else { &small }.launch(builder, limits, run);
                Vec::new()
            });
        });
    }

    /// When four trips of the last of `loops` are always a vector of `buffer`. `loops` is one of the groups.
    fn has_vectors(&self, builder: &mut Builder, buffer: usize, loops: &[Loop]) -> Truth {
        let inner = &loops[loops.len() - 1];
        let groups = [&self.batch, &self.factors[0].loops, &self.factors[1].loops, &self.nest.reductions];
        let others: Vec<&Loop> =
            groups.into_iter().flatten().filter(|&it| !std::ptr::eq(it, inner)).collect();
        let (is_aligned, is_whole) =
            (self.nest.has_vectors(builder, buffer, inner, &others), builder.is_multiple(inner.count, LANES));
        builder.both(is_aligned, is_whole)
    }

    /// How far the trip `index` of `loops` moves through `buffer`.
    fn distance(builder: &mut Builder, loops: &[Loop], buffer: usize, index: Mixed) -> Mixed {
        let counts: Vec<Mixed> = loops.iter().map(|it| it.count).collect();
        let trips = builder.digits(index, &counts).into_iter().zip(loops);
        trips.fold(Static(0), |sum, (trips, it)| builder.stepped(sum, trips, it.strides[buffer]))
    }
}
