//! Moves a few terms of one factor, for all rows or columns of a tile, from the device's memory to the workgroup's.
//!
//! In workgroup memory the elements of one term are contiguous. Each thread moves runs of four elements, which lie
//! along whichever way the factor is contiguous. Past an edge the first element is read again, so that no branch stands
//! between the loads; such rows and columns are never stored, and such terms are replaced by zeros.

use egret_dialects::internals::Mixed::Static;
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{Attribute, Builder, ValueId};

use super::Product;
use super::tile::Tiling;
use crate::map::launch::{LANES, Thread, load, load_lanes, store, store_lanes, zero};
use crate::map::nest::Loop;
use crate::numbers::{Arithmetic, Numbers, Truth};

/// Whether a factor is read along its terms, and when that is done in vectors.
pub fn direction(builder: &mut Builder, product: &Product, side: usize) -> (bool, Truth) {
    let (factor, terms) = (&product.factors[side], &product.nest.reductions);
    let pace = |loops: &[Loop]| {
        Some(loops[loops.len() - 1].paces[factor.buffer]).filter(|&it| it > 0).unwrap_or(i64::MAX)
    };
    let is_along_terms = pace(terms) < pace(&factor.loops);
    (
        is_along_terms,
        product.has_vectors(builder, factor.buffer, if is_along_terms { terms } else { &factor.loops }),
    )
}

pub struct Panel<'a> {
    tiling: &'a Tiling<'a>,
    side: usize,
    shared: ValueId,
    /// For each run of this thread, its first row or column within the tile, and its first term within the panel.
    runs: Vec<[Mixed; 2]>,
    /// For each run, the place of its rows or columns at the first term: one if it lies along the terms, else four.
    starts: Vec<Vec<Mixed>>,
    /// One past the last term.
    end: Mixed,
}

impl<'a> Panel<'a> {
    /// The tile starts at the row or column `corner`, and its batch at `origin`.
    pub fn new(
        builder: &mut Builder,
        tiling: &'a Tiling,
        thread: &Thread,
        side: usize,
        [origin, corner, end]: [Mixed; 3],
    ) -> Self {
        let (factor, (is_along_terms, _)) = (&tiling.product.factors[side], tiling.directions[side]);
        let (length, last) = (tiling.sides[side], builder.difference(tiling.extents[side], Static(1)));
        let (mut runs, mut starts) = (Vec::new(), Vec::new());
        for skipped in (0..length * tiling.depth / LANES).step_by(tiling.threads as usize) {
            let (run, per_line) = (
                builder.sum(thread.id, Static(skipped)),
                if is_along_terms { tiling.depth } else { length } / LANES,
            );
            let (line, within) =
                (builder.quotient(run, Static(per_line)), builder.remainder(run, Static(per_line)));
            let within = builder.product(within, Static(LANES));
            let run = if is_along_terms { [line, within] } else { [within, line] };
            let first = builder.sum(corner, run[0]);
            let start = |lane| {
                let index = builder.sum(first, Static(lane));
                let is_past = builder.less(last, index);
                // The first rows are always there, and aligned if any are.
                let index = builder.choose(is_past, Static(0), index);
                let distance = Product::distance(builder, &factor.loops, factor.buffer, index);
                builder.sum(origin, distance)
            };
            starts.push((0..if is_along_terms { 1 } else { LANES }).map(start).collect());
            runs.push(run);
        }
        Self { tiling, side, shared: thread.shared[side], runs, starts, end }
    }

    /// The term of a lane of a run, and whether it is before the end.
    fn term(&self, builder: &mut Builder, first: Mixed, run: usize, lane: i64) -> (Mixed, Truth) {
        let (is_along_terms, _) = self.tiling.directions[self.side];
        let within = builder.sum(self.runs[run][1], Static(if is_along_terms { lane } else { 0 }));
        let term = builder.sum(first, within);
        (term, builder.less(term, self.end))
    }

    /// Reads the panel that starts at the term `first` into registers.
    pub fn fetch(&self, builder: &mut Builder, first: Mixed) -> Vec<ValueId> {
        let (nest, buffer) = (self.tiling.product.nest, self.tiling.product.factors[self.side].buffer);
        let place = |builder: &mut Builder, run: usize, lane: i64| {
            let (term, exists) = self.term(builder, first, run, lane);
            let term = builder.choose(exists, term, Static(0));
            let (distance, starts) =
                (Product::distance(builder, &nest.reductions, buffer, term), &self.starts[run]);
            builder.sum(starts[lane as usize % starts.len()], distance)
        };
        builder.branch(self.tiling.directions[self.side].1, &mut |builder, has_vectors| {
            let mut values = Vec::new();
            for run in 0..self.runs.len() {
                for lane in 0..if has_vectors { 1 } else { LANES } {
                    let (flat, place) = (nest.buffers[buffer].flat, place(builder, run, lane));
                    values.extend(if has_vectors {
                        load_lanes(builder, flat, place)
                    } else {
                        vec![load(builder, flat, place)]
                    });
                }
            }
            values
        })
    }

    /// Writes what [`Self::fetch`] gave for `first` to a stage of the workgroup's memory.
    pub fn keep(&self, builder: &mut Builder, fetched: &[ValueId], first: Mixed, stage: Mixed) {
        let (tiling, product) = (self.tiling, self.tiling.product);
        let (factor, pitch) = (&product.factors[self.side], tiling.pitch(self.side));
        // -0 times 0 is -0, which added to anything changes nothing.
        let padding = match Attribute::float(&product.element, -0.0).filter(|_| self.side == 0) {
            Some(negative) => builder.constant(negative),
            None => zero(builder, &product.element),
        };
        for (run, fetched) in fetched.chunks(LANES as usize).enumerate() {
            let mut values = Vec::new();
            for (lane, &element) in (0..).zip(fetched) {
                let mut elements = vec![None; product.nest.buffers.len()];
                elements[factor.buffer] = Some(element);
                let value = product.nest.stages[0].build(builder, &[factor.value], &elements, &[])[0];
                let (_, exists) = self.term(builder, first, run, lane);
                values.push(
                    builder.branch(exists, &mut |_, exists| vec![if exists { value } else { padding }])[0],
                );
            }
            let line = builder.stepped(self.runs[run][1], stage, Static(tiling.depth));
            let place = builder.stepped(self.runs[run][0], line, Static(pitch));
            if !tiling.directions[self.side].0 {
                store_lanes(builder, &values, self.shared, place);
                continue;
            }
            for (lane, value) in (0..).zip(values) {
                let place = builder.sum(place, Static(lane * pitch));
                store(builder, value, self.shared, place);
            }
        }
    }
}
