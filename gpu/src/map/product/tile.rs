//! The kernel of a product, for one size of tile.
//!
//! The threads form rows of sixteen. Each has one or two runs of four rows of the tile, half a tile apart, and likewise
//! of columns. So the threads of a warp read neighbouring vectors of a panel, and no two meet in a bank.

use egret_dialects::internals::Mixed::Static;
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{Attribute, Builder, Type, ValueId};

use super::Product;
use super::panel::{Panel, direction};
use crate::Limits;
use crate::layout::bytes_of;
use crate::map::launch::{LANES, Thread, barrier, launch, load, load_lanes, store, store_lanes, zero};
use crate::map::nest::volume;
use crate::numbers::{Arithmetic, Numbers, Truth};

const THREADS_PER_ROW: i64 = 16;

pub struct Tiling<'a> {
    pub product: &'a Product<'a>,
    pub threads: i64,
    /// The rows and the columns of a tile, and of the whole output.
    pub sides: [i64; 2],
    pub extents: [Mixed; 2],
    /// The terms of a panel.
    pub depth: i64,
    pub tiles: Mixed,
    /// For each factor, as [`direction`] gives it.
    pub directions: [(bool, Truth); 2],
    /// How many runs of rows a thread has, and as many of columns.
    runs: i64,
    /// With two panels of each factor in workgroup memory, one is written while the other is read.
    stages: i64,
    /// The batches, and the tiles down and across one.
    counts: [Mixed; 3],
    stores_vectors: Truth,
}

impl<'a> Tiling<'a> {
    pub fn new(builder: &mut Builder, product: &'a Product, limits: &Limits, is_large: bool) -> Self {
        let (threads, (runs, depth)) = (limits.group(), if is_large { (2, 8) } else { (1, 16) });
        let sides = [threads / THREADS_PER_ROW, THREADS_PER_ROW].map(|threads| threads * runs * LANES);
        let extents = [0, 1].map(|side| volume(builder, &product.factors[side].loops));
        let [down, across] = [0, 1].map(|side| builder.covering(extents[side], Static(sides[side])));
        let counts = [volume(builder, &product.batch), down, across];
        let bytes = (sides[0] + sides[1] + 2 * LANES) * depth * bytes_of(&product.element).max(4);
        Self {
            product,
            threads,
            sides,
            extents,
            depth,
            tiles: builder.volume(counts),
            directions: [0, 1].map(|side| direction(builder, product, side)),
            runs,
            stages: if 2 * bytes <= limits.shared_bytes() { 2 } else { 1 },
            counts,
            stores_vectors: product.has_vectors(builder, product.output, &product.factors[1].loops),
        }
    }

    /// The length of a term in workgroup memory. The slack moves the lanes of a run along the terms to other banks.
    pub fn pitch(&self, side: usize) -> i64 {
        self.sides[side] + LANES
    }

    /// Adds a run of the terms to the output.
    pub fn launch(&self, builder: &mut Builder, limits: &Limits, terms: [Mixed; 2]) {
        let shared =
            [0, 1].map(|side| (self.stages * self.depth * self.pitch(side), self.product.element.clone()));
        launch(builder, limits, (self.tiles, self.threads), &shared, |builder, thread| {
            thread.pieces(builder, self.tiles, |builder, tile| self.tile(builder, thread, tile, terms));
        });
    }

    fn tile(&self, builder: &mut Builder, thread: &Thread, tile: Mixed, [from, to]: [Mixed; 2]) {
        let (product, digits) = (self.product, builder.digits(tile, &self.counts));
        let origins = product.nest.first_point().advanced(builder, &product.batch, digits[0]).places;
        let corner = [0, 1].map(|side| builder.product(digits[1 + side], Static(self.sides[side])));
        let panels = [0, 1].map(|side| {
            Panel::new(builder, self, thread, side, [origins[product.factors[side].buffer], corner[side], to])
        });
        let own = position(builder, thread.id).map(|it| builder.product(it, Static(LANES)));
        for panel in &panels {
            let fetched = panel.fetch(builder, from);
            panel.keep(builder, &fetched, from, Static(0));
        }
        barrier(builder);
        let nothing = match Attribute::float(&product.element, -0.0) {
            Some(negative) => builder.constant(negative),
            None => zero(builder, &product.element),
        };
        let sums = vec![nothing; (self.runs * LANES).pow(2) as usize];
        let sums = builder.fold([from, to, Static(self.depth)], &sums, |builder, first, sums| {
            let next = builder.sum(first, Static(self.depth));
            // Each run of terms starts at an even panel.
            let [stage, next_stage] = [first, next].map(|term| {
                let panel = builder.quotient(term, Static(self.depth));
                builder.remainder(panel, Static(self.stages))
            });
            let fetched = panels.each_ref().map(|panel| panel.fetch(builder, next));
            let sums = self.multiply(builder, thread, own, stage, sums);
            if self.stages == 1 {
                barrier(builder);
            }
            panels
                .iter()
                .zip(&fetched)
                .for_each(|(panel, fetched)| panel.keep(builder, fetched, next, next_stage));
            barrier(builder);
            sums
        });
        let first = [0, 1].map(|side| builder.sum(corner[side], own[side]));
        self.add_to_output(builder, origins[product.output], first, &sums);
    }

    /// How far each of a thread's rows or columns is from its first.
    fn offsets(&self, side: usize) -> impl Iterator<Item = i64> {
        let apart = self.sides[side] / self.runs;
        (0..self.runs * LANES).map(move |index| index / LANES * apart + index % LANES)
    }

    /// Adds the terms of a stage to the `sums`, which go row by row.
    fn multiply(
        &self,
        builder: &mut Builder,
        thread: &Thread,
        own: [Mixed; 2],
        stage: Mixed,
        sums: &[ValueId],
    ) -> Vec<ValueId> {
        let starts =
            [0, 1].map(|side| builder.stepped(own[side], stage, Static(self.depth * self.pitch(side))));
        let add_term = |builder: &mut Builder, term: Mixed, sums: &[ValueId]| -> Vec<ValueId> {
            let [rows, columns] = [0, 1].map(|side| {
                let mut values = Vec::new();
                for offset in self.offsets(side).step_by(LANES as usize) {
                    let distance = builder.stepped(Static(offset), term, Static(self.pitch(side)));
                    let place = builder.sum(starts[side], distance);
                    values.extend(load_lanes(builder, thread.shared[side], place));
                }
                values
            });
            let pairs = rows.iter().flat_map(|&a| columns.iter().map(move |&b| (a, b)));
            pairs.zip(sums).map(|((a, b), &sum)| multiply_add(builder, a, b, sum)).collect()
        };
        if self.runs == 1 {
            return builder.fold([Static(0), Static(self.depth), Static(1)], sums, add_term);
        }
        (0..self.depth).fold(sums.to_vec(), |sums, term| add_term(builder, Static(term), &sums))
    }

    /// `first` is the thread's first row and column.
    fn add_to_output(&self, builder: &mut Builder, origin: Mixed, first: [Mixed; 2], sums: &[ValueId]) {
        let (product, flat) = (self.product, self.product.nest.buffers[self.product.output].flat);
        let add = if matches!(product.element, Type::Float(_)) { "arith.addf" } else { "arith.addi" };
        let line = |builder: &mut Builder, side: usize, offset: i64| {
            let index = builder.sum(first[side], Static(offset));
            let is_full = self.extents[side].number().is_some_and(|extent| extent % self.sides[side] == 0);
            let exists = if is_full { crate::numbers::TRUE } else { builder.less(index, self.extents[side]) };
            (exists, Product::distance(builder, &product.factors[side].loops, product.output, index))
        };
        builder.branch(self.stores_vectors, &mut |builder, has_vectors| {
            let width = if has_vectors { LANES as usize } else { 1 };
            let columns: Vec<_> =
                self.offsets(1).step_by(width).map(|offset| line(builder, 1, offset)).collect();
            for (offset, sums) in self.offsets(0).zip(sums.chunks((self.runs * LANES) as usize)) {
                let (has_row, down) = line(builder, 0, offset);
                let start = builder.sum(origin, down);
                for (&(has_column, across), sums) in columns.iter().zip(sums.chunks(width)) {
                    let exists = builder.both(has_row, has_column);
                    builder.when(exists, |builder| {
                        let place = builder.sum(start, across);
                        let old = if has_vectors {
                            load_lanes(builder, flat, place)
                        } else {
                            vec![load(builder, flat, place)]
                        };
                        let new: Vec<ValueId> = old
                            .into_iter()
                            .zip(sums)
                            .map(|(old, &sum)| builder.alike(add, &[old, sum]))
                            .collect();
                        match has_vectors {
                            true => store_lanes(builder, &new, flat, place),
                            false => store(builder, new[0], flat, place),
                        }
                    });
                }
            }
            Vec::new()
        });
    }
}

/// The row and the column of a thread. A warp is four rows of eight, in which neighbours share a row or a column, so
/// that workgroup memory serves them with one read.
fn position(builder: &mut Builder, id: Mixed) -> [Mixed; 2] {
    let digits = builder.digits(id, &[4, 2, 2, 8, 2].map(Static));
    let pair = builder.stepped(digits[4], digits[2], Static(2));
    [builder.stepped(pair, digits[0], Static(4)), builder.stepped(digits[3], digits[1], Static(8))]
}

fn multiply_add(builder: &mut Builder, a: ValueId, b: ValueId, sum: ValueId) -> ValueId {
    if matches!(builder.type_of(a), Type::Float(_)) {
        return builder.alike("math.fma", &[a, b, sum]);
    }
    let term = builder.alike("arith.muli", &[a, b]);
    builder.alike("arith.addi", &[sum, term])
}
