//! Compares the states in which the two sides meet in an induction.

use egret_rules::model::Lane;

use super::compare::{Comparison, Failure};
use super::induction::Induction;
use super::memory::Exposure;
use super::pair::Side;
use super::state::Edge;
use crate::term::Term;

impl Comparison<'_, '_, '_> {
    /// The edges into the source's `block`, and into the target's that corresponds.
    pub fn arrivals(
        &mut self,
        (block, goes_back): (u32, bool),
        edges: [Vec<Edge>; 2],
        induction: &Induction,
    ) {
        let [theirs, ours] = edges.map(|edges| self.world.merge(edges));
        let [they_do, we_do] =
            [&theirs, &ours].map(|edge| edge.as_ref().map_or(Term::FALSE, |edge| edge.state.reached));
        let (parts, apart) = (self.world.terms.differ(they_do, we_do), || Failure::Meeting(None, goes_back));
        self.forbid(&[parts], apart);
        let (Some(theirs), Some(ours)) = (theirs, ours) else { return };
        let (pair, header) = (self.pair, self.pair.source.flow.loop_headed_by(block));
        if let Some(number) = header {
            let position = |leader: Lane| pair.source.phis(block).position(|phi| phi == leader);
            for (side, edge) in [(Side::Source, &theirs), (Side::Target, &ours)] {
                for (phi, value) in pair[side].phis(pair[side].flow.loops[number].0).zip(&edge.phis) {
                    let Some(leading) = induction
                        .leaders
                        .get(&(side, phi))
                        .and_then(|&leader| theirs.phis.get(position(leader)?))
                    else {
                        continue;
                    };
                    let (less, more) = if side == Side::Source { (value, leading) } else { (leading, value) };
                    // Whether the source is defined was worked out under this very guess about it.
                    let usual = self.is_defined;
                    self.is_defined = if side == Side::Source { Term::TRUE } else { usual };
                    self.values(they_do, less, more, |_| Failure::Meeting(Some((side, phi)), goes_back));
                    self.is_defined = usual;
                }
            }
        }
        if !induction.is_lockstep && !header.is_some_and(|number| pair.changes(number).anything) {
            return;
        }
        let (theirs, ours, terms) = (theirs.state, ours.state, &mut *self.world.terms);
        let mut faults = vec![terms.differ(theirs.last_free, ours.last_free)];
        for (our_local, their_local) in
            ours.locals.iter().filter_map(|(object, local)| Some((local, theirs.locals.get(object)?)))
        {
            faults.extend([
                terms.unless(their_local.is_alive, our_local.is_alive),
                terms.unless(our_local.has_escaped, their_local.has_escaped),
            ]);
        }
        let fault = terms.any(faults);
        self.forbid(&[they_do, fault], apart);
        let shared = Exposure {
            only: None,
            escaped: self.world.shared_locals.iter().map(|&object| (object, Term::TRUE)).collect(),
        };
        let is_seen = self.covers(&shared);
        self.memories(they_do, [theirs.memory, ours.memory], is_seen, |_| apart());
    }
}
