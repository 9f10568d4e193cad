//! A user's analysis of functions.
//!
//! It speaks only of leaves. A leaf's class is that one value, whereas an op's class stands for the
//! op at every place, and a fact that an analysis of the function finds may hold at only one of them.

use egg::Id;
use egret_rules::{Body, Library, Scalar, ValueId, mask};

use super::Facts;
use crate::graph::Graph;
use crate::import::maybe_undef;
use crate::node::Head;

/// What holds of an integer, in each of its lanes, unless it is poison. The default says nothing.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Known {
    /// The bits that are clear.
    pub zeros: u128,
    /// The bits that are set.
    pub ones: u128,
    /// Its least and its greatest value, unsigned.
    pub range: Option<(u128, u128)>,
}

/// Finds facts about the values that rules cannot see into: arguments, phis, loads and calls.
///
/// The built-in analyses carry them through the ops, and guards read them as `known-zeros`,
/// `unsigned-max` and the rest. **It is trusted: a false fact miscompiles.**
pub trait Analysis: Sync {
    /// Facts that hold whenever their value is computed, and so at all its uses. Those about other
    /// values, or about anything but an integer of fixed width, are ignored. It is called before each
    /// saturation, with the function as it then is.
    fn analyse(&self, body: &Body, library: &Library) -> Vec<(ValueId, Known)>;
}

/// `classes` has the node of each value.
pub(crate) fn consult(analyses: &[&dyn Analysis], graph: &mut Graph, body: &Body, classes: &[Option<Id>]) {
    for analysis in analyses {
        let undefs = maybe_undef(body);
        for (value, known) in analysis.analyse(body, graph.library) {
            let Some(&Some(class)) = classes.get(value.index()) else { continue };
            let scalar @ Scalar::Int(_) = body[value].ty.scalar else { continue };
            let width = scalar.width();
            if graph.original(class).head == Head::Leaf(value) && !undefs[value.index()] {
                let (all, (umin, umax)) = (mask(width), known.range.unwrap_or((0, u128::MAX)));
                let (zeros, ones) = (known.zeros & all, known.ones & all);
                let facts =
                    Facts { zeros, ones, umin: umin.min(all), umax: umax.min(all), ..Facts::unknown(width) };
                graph.learn(class, facts.tightened(width));
            }
        }
    }
}
