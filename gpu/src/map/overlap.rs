//! The test that lets a kernel do the iterations of a nest in any order.

use egret_ir::Builder;

use super::nest::Nest;
use crate::classes::Classes;
use crate::numbers::{FALSE, Numbers, TRUE, Truth};

/// Whether no output overlaps itself or anything else. A single elementwise op may also read an output's own element.
pub fn is_absent(builder: &mut Builder, nest: &Nest, classes: &Classes) -> Truth {
    let (mut all, is_in_place) = (TRUE, nest.stages.len() == 1 && nest.reductions.is_empty());
    for (position, output) in nest.buffers.iter().enumerate().filter(|it| it.1.is_stored) {
        let is_distinct = output.layout.has_distinct_elements(builder);
        all = builder.both(all, is_distinct);
        let others = nest
            .buffers
            .iter()
            .enumerate()
            .filter(|&(own, it)| if it.is_stored { own > position } else { it.is_loaded });
        let others = others.map(|(_, it)| {
            (&it.layout, !it.is_stored && it.map == output.map && it.element == output.element)
        });
        for (other, is_alike) in others.chain(nest.gathered.iter().map(|it| (it, false))) {
            if classes.are_apart(builder.module(), output.layout.memref, other.memref) {
                continue;
            }
            let is_same = output.layout.memref == other.memref;
            let is_apart = if is_same { FALSE } else { output.layout.lies_apart_from(builder, other) };
            let coincides =
                if is_alike && is_in_place { output.layout.coincides_with(builder, other) } else { FALSE };
            let is_beside = if is_same { FALSE } else { output.layout.lies_beside(builder, other) };
            let is_safe =
                [is_beside, coincides].into_iter().fold(is_apart, |any, it| builder.either(any, it));
            all = builder.both(all, is_safe);
        }
    }
    all
}
