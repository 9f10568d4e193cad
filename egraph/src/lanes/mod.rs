//! Simplifies what no rule can state: the movement of lanes and fields.
//!
//! Each instruction that moves lanes, or is near one that does, is in turn the *root*. Several
//! terms that refine it are drafted and priced, and the cheapest replaces it if the function gains.
//! A term uses only values that the root depends on, or that repeat what it would make.
//!
//! [`trace`] finds where a lane comes from, and [`gather`] builds a value from such lanes, by
//! [`assemble`] or [`across`] an op. [`draft`] holds the terms, and [`price`] weighs them.
//! `docs/lanes.md` has the argument for why this is sound.

mod across;
mod assemble;
mod blend;
mod casts;
mod checked;
mod compare;
mod draft;
mod facts;
mod fields;
mod gather;
mod price;
mod reduce;
mod roots;
mod trace;
mod whole;

use egret_rules::{Body, InstKind, ValueId};

use crate::edit::{Flow, Strategy, remove_dead};
use crate::stats::Stats;
use draft::{Drafter, Term};
use roots::Roots;

/// A function takes this many changes for each of its instructions, whatever the cost model.
const CHANGES_PER_INSTRUCTION: usize = 4;

type Proposal<'a> = fn(&mut Drafter<'a>, ValueId) -> Option<Term>;

/// Rewrites `body`, which has no dead instructions and is left with none. Says whether it changed.
///
/// A pass of saturation and another call must follow the first call on a function: see [`checked`].
pub(crate) fn simplify(body: &mut Body, flow: &mut Flow, strategy: Strategy, stats: &mut Stats) -> bool {
    let Some(vocabulary) = body.lane_tables.vocabulary.clone() else { return false };
    let is_first = !std::mem::replace(&mut body.lane_tables.is_visited, true);
    let has_work = |value: ValueId| match body[value].kind {
        InstKind::Lanes(_) => true,
        InstKind::Op(op) => body[value].ty.shape != 0 || checked::tested_by(&vocabulary, op).is_some(),
        _ => false,
    };
    if !body.listed().any(has_work) {
        return false;
    }
    checked::lift_tolls(body);
    let (limit, mut changes) = (CHANGES_PER_INSTRUCTION * body.size(), 0);
    let mut roots = Roots::new(body);
    let mut drafter = Drafter::new(body, flow, strategy, &vocabulary);
    for &block in flow.dominators.preorder() {
        drafter.enter(block);
        while let Some(root) = drafter.program.advance() {
            let change = drafter.expand_check(root).or_else(|| {
                let is_root = roots.admits(&mut drafter, root) && changes < limit;
                is_root.then(|| drafter.improve(root))?
            });
            match change {
                Some((name, term)) => {
                    stats.note(root, name);
                    drafter.commit(root, term);
                    changes += 1;
                }
                None => drafter.keep(root),
            }
        }
    }
    drafter.finish();
    if changes > 0 {
        remove_dead(body, flow);
    }
    if is_first {
        checked::raise_tolls(body);
    }
    changes > 0
}

impl<'a> Drafter<'a> {
    /// The cheapest replacement for `root` and the name of that change, if the function gains by it.
    fn improve(&mut self, root: ValueId) -> Option<(&'static str, Term)> {
        let proposals: [(&'static str, Proposal<'a>); 18] = [
            ("known-lanes", Self::known_constant),
            ("fold-bitcast", Self::cast_once),
            ("regather-lanes", Self::regather),
            ("shuffle-last", Self::shuffle_last),
            ("extract-at-index", Self::extract_at_index),
            ("insert-at-index", Self::insert_at_index),
            ("move-vector-once", Self::move_once),
            ("bitcast-last", Self::cast_last),
            ("blend-as-select", Self::blend),
            ("compare-splat-once", Self::compare_splat),
            ("compare-before-extension", Self::compare_unextended),
            ("forward-slice", Self::forward_slice),
            ("resize-vscale", Self::resize_scale),
            ("simplify-reduction", Self::simplify_reduction),
            ("reduce-once", Self::reduce_once),
            ("forward-field", Self::forward_field),
            ("rebuild-aggregate", Self::rebuild_aggregate),
            ("fold-checked-op", Self::fold_checked),
        ];
        let (mut best, mut least) = (None, self.price(Term::Old(root)) - price::LEAST_GAIN);
        for (name, propose) in proposals {
            let Some(term) = propose(self, root) else { continue };
            let price = self.price(term);
            if price < least {
                (best, least) = (Some((name, term)), price - price::LEAST_GAIN);
            }
        }
        best
    }
}
