//! The kernel of elementwise ops. Neighbouring threads take neighbouring elements of the output: four each where
//! the buffers are aligned, and one each for the rest.

use egret_dialects::internals::Mixed::Static;
use egret_ir::{Builder, ValueId};

use super::launch::{LANES, launch, load_lanes, store_lanes};
use super::nest::{Loop, Nest, Point, volume};
use super::stage::Elements;
use crate::Limits;
use crate::numbers::{Arithmetic, FALSE, Numbers, TRUE, Truth};

/// Fewer elements are better spread over more threads.
const MIN_POINTS_FOR_VECTORS: i64 = 1024;

pub fn build(builder: &mut Builder, nest: &Nest, limits: &Limits) {
    let points = volume(builder, &nest.parallel);
    let is_large = points.number().is_none_or(|points| points >= MIN_POINTS_FOR_VECTORS);
    let (is_vector, condition) = if is_large { vectors(builder, nest) } else { (Vec::new(), FALSE) };
    let whole = builder.quotient(points, Static(LANES));
    let runs = builder.choose(condition, whole, Static(0));
    let done = builder.product(runs, Static(LANES));
    let rest = builder.difference(points, done);
    let threads = builder.greatest(runs, rest);
    let pieces = builder.covering(threads, Static(limits.group()));
    launch(builder, limits, (pieces, limits.group()), &[], |builder, thread| {
        thread.items(builder, [Static(0), runs], |builder, run| {
            let index = builder.product(run, Static(LANES));
            let first = nest.first_point().advanced(builder, &nest.parallel, index);
            run_lanes(builder, nest, &is_vector, &first);
        });
        thread.items(builder, [done, points], |builder, index| {
            let point = nest.first_point().advanced(builder, &nest.parallel, index);
            nest.run(builder, &point);
        });
    });
}

/// Which buffers may be accessed as vectors, and when all of those are.
fn vectors(builder: &mut Builder, nest: &Nest) -> (Vec<bool>, Truth) {
    let Some((inner, outer)) = nest.parallel.split_last() else { return (Vec::new(), FALSE) };
    let others: Vec<&Loop> = outer.iter().collect();
    let mut all = if outer.is_empty() { TRUE } else { builder.is_multiple(inner.count, LANES) };
    let mut is_vector = vec![false; nest.buffers.len()];
    for (buffer, _) in nest.buffers.iter().enumerate().filter(|(_, it)| it.is_loaded || it.is_stored) {
        let holds = nest.has_vectors(builder, buffer, inner, &others);
        if holds != FALSE {
            (is_vector[buffer], all) = (true, builder.both(all, holds));
        }
    }
    let is_worthwhile = is_vector.contains(&true);
    (is_vector, if is_worthwhile { all } else { FALSE })
}

/// All loads come first, so that they are under way together.
fn run_lanes(builder: &mut Builder, nest: &Nest, is_vector: &[bool], first: &Point) {
    let inner = &nest.parallel[nest.parallel.len() - 1..];
    let points: Vec<Point> = (0..LANES).map(|lane| first.advanced(builder, inner, Static(lane))).collect();
    let mut lanes: Vec<Elements> =
        points.iter().map(|it| nest.load_all(builder, it, |buffer| !is_vector[buffer])).collect();
    let vectors = || nest.buffers.iter().enumerate().filter(|it| is_vector[it.0]);
    for (buffer, it) in vectors().filter(|it| it.1.is_loaded) {
        let loaded = load_lanes(builder, it.flat, first.places[buffer]);
        lanes.iter_mut().zip(loaded).for_each(|(elements, value)| elements[buffer] = Some(value));
    }
    for (elements, point) in lanes.iter_mut().zip(&points) {
        nest.compute(builder, elements, point);
        nest.store_all(builder, elements, point, |buffer| !is_vector[buffer]);
    }
    for (buffer, it) in vectors().filter(|it| it.1.is_stored) {
        let values: Vec<ValueId> = lanes.iter().filter_map(|elements| elements[buffer]).collect();
        store_lanes(builder, &values, it.flat, first.places[buffer]);
    }
}
