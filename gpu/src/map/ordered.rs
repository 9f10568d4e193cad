//! Kernels in which each output sees its terms in the order of the op's own loops.

use egret_dialects::internals::Mixed::Static;
use egret_ir::{Builder, ValueId};

use super::launch::{for_each_item, in_runs, launch, zero};
use super::nest::{Nest, volume};
use crate::Limits;
use crate::numbers::Numbers;

/// For operands that overlap.
pub fn in_one_thread(builder: &mut Builder, nest: &Nest, limits: &Limits) {
    let points = volume(builder, &nest.own_loops);
    in_runs(builder, points, |builder, [from, to]| {
        launch(builder, limits, (Static(1), 1), &[], |builder, _| {
            builder.each([from, to, Static(1)], |builder, index| {
                let point = nest.first_point().advanced(builder, &nest.own_loops, index);
                nest.run(builder, &point);
            });
        });
    });
}

/// A thread for each point of the parallel loops, which keeps its outputs in registers.
pub fn by_output(builder: &mut Builder, nest: &Nest, limits: &Limits) {
    let (points, terms) = (volume(builder, &nest.parallel), volume(builder, &nest.reductions));
    let is_output = |buffer: usize| nest.buffers[buffer].is_stored;
    let outputs: Vec<usize> = (0..nest.buffers.len()).filter(|&buffer| is_output(buffer)).collect();
    in_runs(builder, terms, |builder, [from, to]| {
        for_each_item(builder, limits, points, |builder, index| {
            let point = nest.first_point().advanced(builder, &nest.parallel, index);
            let mut elements = nest.load_all(builder, &point, is_output);
            let initial = |&buffer: &usize| {
                elements[buffer].unwrap_or_else(|| zero(builder, &nest.buffers[buffer].element))
            };
            let initial: Vec<ValueId> = outputs.iter().map(initial).collect();
            let totals = builder.fold([from, to, Static(1)], &initial, |builder, term, totals| {
                let point = point.advanced(builder, &nest.reductions, term);
                let mut elements = nest.load_all(builder, &point, |buffer| !is_output(buffer));
                outputs.iter().zip(totals).for_each(|(&buffer, &total)| elements[buffer] = Some(total));
                nest.compute(builder, &mut elements, &point);
                outputs.iter().filter_map(|&buffer| elements[buffer]).collect()
            });
            outputs.iter().zip(totals).for_each(|(&buffer, total)| elements[buffer] = Some(total));
            nest.store_all(builder, &elements, &point, |_| true);
        });
    });
}
