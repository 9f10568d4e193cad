//! Combines the terms of each of some outputs as a tree.
//!
//! A workgroup has several *lanes* for each of its outputs. Each lane combines its share of the terms, and the
//! lanes are then halved in workgroup memory. With few outputs and many terms, each output is *split* over several
//! workgroups, and a second launch combines what those give. No neutral element is needed: the lanes that have a
//! term are always the first ones.

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{Builder, OpParts, Type, ValueId};
use egret_kernels::internals::flat;

use super::launch::{Thread, barrier, launch, load, store, zero};
use crate::Limits;
use crate::numbers::{Arithmetic, Numbers, Truth};

/// A lane is not worth its part of the tree for fewer terms, nor a split its second launch.
const TERMS_PER_LANE: i64 = 4;
const TERMS_PER_SPLIT_LANE: i64 = 32;
/// More terms than this are split, however many workgroups there are.
const MAX_TERMS_PER_LANE: i64 = 1 << 12;
/// How many workgroups each processor should get.
const GROUPS_PER_PROCESSOR: i64 = 8;
/// So many neighbouring outputs fill a line of memory.
const COALESCED: i64 = 32;

/// Gives the term of each total at a position.
pub type Terms<'a> = Box<dyn Fn(&mut Builder, Mixed) -> Vec<ValueId> + 'a>;
pub type Combine<'a> = dyn Fn(&mut Builder, &[ValueId], &[ValueId]) -> Vec<ValueId> + 'a;

#[derive(Clone, Copy)]
pub struct Tree<'a> {
    /// Both are positive.
    pub outputs: Mixed,
    pub terms: Mixed,
    /// An output has a total of each type.
    pub types: &'a [Type],
    /// Whether the terms of an output lie next to one another, and not the outputs.
    pub is_along_rows: bool,
    /// Does what the terms of an output share.
    pub start: &'a dyn Fn(&mut Builder, Mixed) -> Terms<'a>,
    pub combine: &'a Combine<'a>,
    /// Takes an output, and the combination of all its terms.
    pub finish: &'a dyn Fn(&mut Builder, Mixed, &[ValueId]),
}

/// The least power of two that is at least `wanted`, but at most the power of two `most`.
fn power_of_two(builder: &mut Builder, wanted: Mixed, most: i64) -> Mixed {
    (0..most.ilog2()).fold(Static(1), |power, exponent| {
        let is_short = builder.less(Static(1 << exponent), wanted);
        builder.choose(is_short, Static(2 << exponent), power)
    })
}

/// How the threads are spread.
#[derive(Clone, Copy)]
struct Shape {
    lanes: Mixed,
    /// The outputs of a workgroup.
    width: Mixed,
    /// How many workgroups cover the outputs once.
    blocks: Mixed,
    splits: Mixed,
}

impl Tree<'_> {
    fn shape(&self, builder: &mut Builder, limits: &Limits, may_split: bool) -> Shape {
        let (threads, wanted) = (limits.group(), builder.covering(self.terms, Static(TERMS_PER_LANE)));
        let mut lanes = power_of_two(builder, wanted, threads);
        if !self.is_along_rows {
            let width = power_of_two(builder, self.outputs, COALESCED);
            let most = builder.quotient(Static(threads), width);
            lanes = builder.least(lanes, most);
        }
        let width = builder.quotient(Static(threads), lanes);
        let blocks = builder.covering(self.outputs, width);
        let mut splits = Static(1);
        if may_split {
            let filling =
                builder.covering(Static(i64::from(limits.processors.max(1)) * GROUPS_PER_PROCESSOR), blocks);
            let rounds = builder.quotient(self.terms, lanes);
            let worthwhile = builder.quotient(rounds, Static(TERMS_PER_SPLIT_LANE));
            let (wanted, needed) =
                (builder.least(filling, worthwhile), builder.quotient(rounds, Static(MAX_TERMS_PER_LANE)));
            let needed = builder.sum(needed, Static(1));
            splits = builder.greatest(wanted, needed);
        }
        Shape { lanes, width, blocks, splits }
    }

    pub fn build(&self, builder: &mut Builder, limits: &Limits) {
        let shape = self.shape(builder, limits, true);
        if shape.splits == Static(1) {
            return self.launch(builder, limits, shape, &|builder, output, _, totals| {
                (self.finish)(builder, output, totals)
            });
        }
        let (is_split, all) =
            (builder.less(Static(1), shape.splits), builder.product(self.outputs, shape.splits));
        let length = builder.choose(is_split, all, Static(0));
        let length = builder.mixed(length);
        let allocate = |ty| builder.value("memref.alloc", OpParts::grouped(&[&[length], &[]], [flat(ty)]));
        let partials: Vec<ValueId> = self.types.iter().map(allocate).collect();
        self.launch(builder, limits, shape, &|builder, output, split, totals| {
            builder.branch(is_split, &mut |builder, is_split| {
                let place = builder.stepped(split, output, shape.splits);
                match is_split {
                    true => totals
                        .iter()
                        .zip(&partials)
                        .for_each(|(&total, &it)| store(builder, total, it, place)),
                    false => (self.finish)(builder, output, totals),
                }
                Vec::new()
            });
        });
        builder.when(is_split, |builder| self.join(builder, limits, &partials, shape.splits));
        for partial in partials {
            builder.op("memref.dealloc", OpParts::new([partial], []));
        }
    }

    fn join(&self, builder: &mut Builder, limits: &Limits, partials: &[ValueId], splits: Mixed) {
        let start = |builder: &mut Builder, output| -> Terms {
            let first = builder.product(output, splits);
            Box::new(move |builder, split| {
                let place = builder.sum(first, split);
                partials.iter().map(|&partial| load(builder, partial, place)).collect()
            })
        };
        let Self { outputs, types, combine, finish, .. } = *self;
        let last =
            Tree { outputs, terms: splits, types, is_along_rows: true, start: &start, combine, finish };
        let shape = last.shape(builder, limits, false);
        last.launch(builder, limits, shape, &|builder, output, _, totals| finish(builder, output, totals));
    }

    /// `give` takes an output, a split and its totals.
    fn launch(
        &self,
        builder: &mut Builder,
        limits: &Limits,
        Shape { lanes, width, blocks, splits }: Shape,
        give: &impl Fn(&mut Builder, Mixed, Mixed, &[ValueId]),
    ) {
        let (pieces, stride) = (builder.product(blocks, splits), builder.product(lanes, splits));
        let shared: Vec<_> = self.types.iter().map(|ty| (limits.group(), ty.clone())).collect();
        launch(builder, limits, (pieces, limits.group()), &shared, |builder, thread| {
            let own =
                builder.digits(thread.id, &if self.is_along_rows { [width, lanes] } else { [lanes, width] });
            let (column, lane, distance) =
                if self.is_along_rows { (own[0], own[1], Static(1)) } else { (own[1], own[0], width) };
            thread.pieces(builder, pieces, |builder, piece| {
                let digits = builder.digits(piece, &[blocks, splits]);
                let (output, skipped) =
                    (builder.stepped(column, digits[0], width), builder.product(digits[1], lanes));
                // An output past the last has no terms, and its threads only keep the barriers.
                let (exists, last) =
                    (builder.less(output, self.outputs), builder.difference(self.outputs, Static(1)));
                let (end, output) =
                    (builder.choose(exists, self.terms, Static(0)), builder.least(output, last));
                let first = builder.sum(skipped, lane);
                let totals = self.share(builder, output, [first, end, stride]);
                let busy = builder.difference(end, skipped);
                let totals =
                    self.halve(builder, thread, totals, [lane, lanes, busy, distance], limits.group());
                let is_first = builder.equal(lane, Static(0));
                let has_result = builder.both(exists, is_first);
                builder.when(has_result, |builder| give(builder, output, digits[1], &totals));
            });
        });
    }

    fn share(&self, builder: &mut Builder, output: Mixed, range: [Mixed; 3]) -> Vec<ValueId> {
        let terms = (self.start)(builder, output);
        let unused: Vec<ValueId> = self.types.iter().map(|ty| zero(builder, ty)).collect();
        builder.fold(range, &unused, |builder, position, totals| {
            let (terms, is_first) = (terms(builder, position), builder.equal(position, range[0]));
            builder.branch(is_first, &mut |builder, is_first| match is_first {
                true => terms.clone(),
                false => (self.combine)(builder, totals, &terms),
            })
        })
    }

    /// Gives lane 0 the totals of the first `busy` lanes, whose threads are `distance` apart.
    fn halve(
        &self,
        builder: &mut Builder,
        thread: &Thread,
        totals: Vec<ValueId>,
        [lane, lanes, busy, distance]: [Mixed; 4],
        threads: i64,
    ) -> Vec<ValueId> {
        let levels = lanes.number().unwrap_or(threads).ilog2();
        let publish = |builder: &mut Builder, totals: &[ValueId]| {
            totals
                .iter()
                .zip(&thread.shared)
                .for_each(|(&total, &shared)| store(builder, total, shared, thread.id));
        };
        if levels == 0 {
            return totals;
        }
        publish(builder, &totals);
        barrier(builder);
        builder.fold(
            [Static(1), Static(i64::from(levels) + 1), Static(1)],
            &totals,
            |builder, level, totals| {
                let operands = [lanes, level].map(|it| builder.mixed(it));
                let half = Dynamic(builder.alike("arith.shrui", &operands));
                let partner = builder.sum(lane, half);
                let (is_low, has_partner): (Truth, Truth) =
                    (builder.less(lane, half), builder.less(partner, busy));
                let takes = builder.both(is_low, has_partner);
                let totals = builder.branch(takes, &mut |builder, takes| {
                    if !takes {
                        return totals.to_vec();
                    }
                    let place = builder.stepped(thread.id, half, distance);
                    let others: Vec<ValueId> =
                        thread.shared.iter().map(|&shared| load(builder, shared, place)).collect();
                    let totals = (self.combine)(builder, totals, &others);
                    publish(builder, &totals);
                    totals
                });
                barrier(builder);
                totals
            },
        )
    }
}
