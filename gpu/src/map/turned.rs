//! The kernel of transposes. An input that is contiguous along another loop than the output is read in squares,
//! which are turned in workgroup memory, so that both the reads and the writes are coalesced.

use std::slice::from_ref;

use egret_dialects::internals::Mixed;
use egret_dialects::internals::Mixed::Static;
use egret_ir::Builder;

use super::launch::{Thread, barrier, launch, load, store};
use super::nest::{Loop, Nest, Point, likely_volume, volume};
use crate::Limits;
use crate::layout::bytes_of;
use crate::numbers::{Arithmetic, Numbers};

const SIDE: i64 = 32;
/// The odd length of a row spreads each column over all banks.
const PITCH: i64 = SIDE + 1;
/// Along a shorter loop, most of a square would be empty.
const MIN_COUNT: i64 = 16;

pub struct Turned<'a> {
    nest: &'a Nest,
    limits: &'a Limits,
    /// The loop along which the `inputs` are contiguous, and the one along which the output is.
    sides: [&'a Loop; 2],
    others: Vec<Loop>,
    inputs: Vec<usize>,
}

impl<'a> Turned<'a> {
    pub fn of(nest: &'a Nest, limits: &'a Limits) -> Option<Self> {
        let is_long = |it: &Loop| likely_volume(from_ref(it)) >= MIN_COUNT;
        let (inner, outer) = nest.parallel.split_last().filter(|it| is_long(it.0))?;
        let is_turned = |across: &Loop, buffer: usize| {
            let it = &nest.buffers[buffer];
            it.is_loaded && !it.is_stored && across.paces[buffer] == 1 && inner.paces[buffer] > 1
        };
        let all = || 0..nest.buffers.len();
        let across = outer.iter().position(|it| is_long(it) && all().any(|buffer| is_turned(it, buffer)))?;
        let mut room = limits.shared_bytes();
        let fits = |&buffer: &usize| {
            room -= SIDE * PITCH * bytes_of(&nest.buffers[buffer].element).max(4);
            room >= 0
        };
        let inputs = all().filter(|&buffer| is_turned(&outer[across], buffer)).take_while(fits).collect();
        let others = [&outer[..across], &outer[across + 1..]].concat();
        Some(Self { nest, limits, sides: [&outer[across], inner], others, inputs })
    }

    pub fn build(&self, builder: &mut Builder) {
        let [down, along] = self.sides.map(|it| builder.covering(it.count, Static(SIDE)));
        let counts = [volume(builder, &self.others), down, along];
        let squares = builder.volume(counts);
        let shared: Vec<_> =
            self.inputs.iter().map(|&it| (SIDE * PITCH, self.nest.buffers[it].element.clone())).collect();
        launch(builder, self.limits, (squares, self.limits.group()), &shared, |builder, thread| {
            thread.pieces(builder, squares, |builder, square| {
                let digits = builder.digits(square, &counts);
                let first = self.nest.first_point().advanced(builder, &self.others, digits[0]);
                let corner = [digits[1], digits[2]].map(|it| builder.product(it, Static(SIDE)));
                self.square(builder, thread, &first, corner);
            });
        });
    }

    fn point(&self, builder: &mut Builder, first: &Point, trips: [Mixed; 2]) -> Point {
        let partly = first.advanced(builder, from_ref(self.sides[0]), trips[0]);
        partly.advanced(builder, from_ref(self.sides[1]), trips[1])
    }

    fn square(&self, builder: &mut Builder, thread: &Thread, first: &Point, corner: [Mixed; 2]) {
        let (nest, rows) = (self.nest, self.limits.group() / SIDE);
        let (slow, fast) =
            (builder.quotient(thread.id, Static(SIDE)), builder.remainder(thread.id, Static(SIDE)));
        for step in (0..SIDE).step_by(rows as usize) {
            let within = [fast, builder.sum(slow, Static(step))];
            // Past an edge the last element is read again, so that no branch stands between the loads.
            let trips = [0, 1].map(|side| {
                let (trip, last) = (
                    builder.sum(corner[side], within[side]),
                    builder.difference(self.sides[side].count, Static(1)),
                );
                builder.least(trip, last)
            });
            let (point, place) =
                (self.point(builder, first, trips), builder.stepped(within[1], within[0], Static(PITCH)));
            for (&input, &shared) in self.inputs.iter().zip(&thread.shared) {
                let value = nest.load(builder, input, &point);
                store(builder, value, shared, place);
            }
        }
        barrier(builder);
        builder.each([Static(0), Static(SIDE), Static(rows)], |builder, step| {
            let within = [builder.sum(slow, step), fast];
            let trips = [0, 1].map(|side| builder.sum(corner[side], within[side]));
            let [is_above, is_left] = [0, 1].map(|side| builder.less(trips[side], self.sides[side].count));
            let is_inside = builder.both(is_above, is_left);
            builder.when(is_inside, |builder| {
                let (point, place) =
                    (self.point(builder, first, trips), builder.stepped(within[1], within[0], Static(PITCH)));
                let mut elements = nest.load_all(builder, &point, |buffer| !self.inputs.contains(&buffer));
                for (&input, &shared) in self.inputs.iter().zip(&thread.shared) {
                    elements[input] = Some(load(builder, shared, place));
                }
                nest.compute(builder, &mut elements, &point);
                nest.store_all(builder, &elements, &point, |_| true);
            });
        });
        barrier(builder);
    }
}
