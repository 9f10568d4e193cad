//! A structured op whose terms may be regrouped, as a [`Tree`].

use std::cmp::Reverse;

use egret_dialects::internals::Build;
use egret_ir::{Builder, Module, Type, ValueId};

use super::launch::store;
use super::nest::{Loop, Nest, likely_volume, volume};
use super::stage::Combiner;
use super::tree::{Terms, Tree};
use crate::Limits;

/// One thread does so many terms of an output faster.
const FEW_TERMS: i64 = 32;
/// The totals of a workgroup must fit its memory.
pub const MAX_TOTALS: usize = 8;

pub struct Reduction<'a> {
    nest: &'a Nest,
    combiners: Vec<Combiner>,
}

impl<'a> Reduction<'a> {
    pub fn of(module: &Module, nest: &'a Nest) -> Option<Self> {
        let combiners = nest.stages[0].combiners(module).filter(|all| all.len() <= MAX_TOTALS)?;
        (likely_volume(&nest.reductions) > FEW_TERMS).then_some(Self { nest, combiners })
    }

    /// The input through which most loops move, and so the one whose reads should be coalesced.
    fn largest_input(&self) -> Option<usize> {
        let nest = self.nest;
        let inputs = (0..nest.buffers.len()).filter(|&buffer| !nest.buffers[buffer].is_stored);
        inputs.min_by_key(|&buffer| Reverse(nest.own_loops.iter().filter(|it| it.paces[buffer] > 0).count()))
    }

    pub fn build(&self, builder: &mut Builder, limits: &Limits) {
        let (nest, stage, input) = (self.nest, &self.nest.stages[0], self.largest_input());
        let pace =
            |it: &Loop| input.map(|input| it.paces[input]).filter(|&pace| pace > 0).unwrap_or(i64::MAX);
        let [parallel, reductions] = [&nest.parallel, &nest.reductions].map(|loops| {
            let mut loops = loops.clone();
            loops.sort_by_key(|it| Reverse(pace(it)));
            loops
        });
        let [across, along] = [&parallel, &reductions].map(|loops| loops.last().map_or(i64::MAX, pace));
        let types: Vec<Type> =
            stage.targets.iter().map(|&buffer| nest.buffers[buffer].element.clone()).collect();
        let wanted: Vec<ValueId> = self.combiners.iter().map(|it| it.term).collect();
        let (reductions, wanted) = (&reductions, &wanted);
        let start = |builder: &mut Builder, output| -> Terms {
            let first = nest.first_point().advanced(builder, &parallel, output);
            Box::new(move |builder, term| {
                let point = first.advanced(builder, reductions, term);
                let elements = nest.load_all(builder, &point, |buffer| !nest.buffers[buffer].is_stored);
                stage.build(builder, wanted, &elements, &point.counters)
            })
        };
        // The op's flags need not hold of other partial results, so they are dropped.
        let combine = |builder: &mut Builder, a: &[ValueId], b: &[ValueId]| -> Vec<ValueId> {
            self.combiners
                .iter()
                .zip(a.iter().zip(b))
                .map(|(it, (&a, &b))| builder.alike(&it.op, &[a, b]))
                .collect()
        };
        let finish = |builder: &mut Builder, output, totals: &[ValueId]| {
            let point = nest.first_point().advanced(builder, &parallel, output);
            let old: Vec<ValueId> =
                stage.targets.iter().map(|&buffer| nest.load(builder, buffer, &point)).collect();
            for (&buffer, new) in stage.targets.iter().zip(combine(builder, &old, totals)) {
                store(builder, new, nest.buffers[buffer].flat, point.places[buffer]);
            }
        };
        let (outputs, terms) = (volume(builder, &parallel), volume(builder, reductions));
        Tree {
            outputs,
            terms,
            types: &types,
            is_along_rows: along <= across,
            start: &start,
            combine: &combine,
            finish: &finish,
        }
        .build(builder, limits);
    }
}
