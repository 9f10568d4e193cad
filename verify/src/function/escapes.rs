//! Which objects on the stack a callee can get at for certain.
//!
//! A proof lets it reach any whose address was ever stored or passed. A counterexample may not count on that:
//! the store may have gone to an object that is itself hidden, or have been overwritten.

use egret_rules::Value;
use egret_rules::model::{Call, Reach};

use super::execute::{Executor, Plan};
use super::memory::{Exposure, Place};
use super::objects::{self, object_of};
use crate::term::Term;

/// Each call looks at the latest stores of pointers, so many at most.
const MAX_STORES: usize = 16;

#[derive(Default)]
pub(super) struct Handed {
    /// The objects that a callee may have kept, each with the executions in which it could.
    kept: Exposure,
    /// Where pointers were stored that may be to the stack.
    stores: Vec<Place>,
}

impl Executor<'_, '_, '_> {
    pub fn note_stored(&mut self, value: &Value<Term>, place: Place) {
        if value.provenance.is_some() && objects::is_local(self.world.terms, object_of(value)) != Term::FALSE
        {
            self.handed.stores.push(place);
        }
    }

    /// Puts an execution in doubt if `call` gets at an object there only by the model's caution.
    pub fn check_reach(&mut self, call: &Call, arguments: &[Value<Term>], exposure: &Exposure) {
        let escaped = &exposure.escaped;
        if escaped.is_empty() || !matches!(self.plan, Plan::Unroll(_)) {
            return;
        }
        let (world, reached, effects) = (&mut *self.world, self.state.reached, call.effects);
        let (terms, mut known) = (&mut *world.terms, Exposure::default());
        let passed: Vec<Term> =
            arguments.iter().filter(|it| it.provenance.is_some()).map(object_of).collect();
        for &(local, _) in escaped {
            let ways: Vec<Term> = passed.iter().map(|&object| terms.equal(local, object)).collect();
            let was_kept = self.handed.kept.has_escaped(terms, local);
            known.escaped.push((local, terms.any(ways.into_iter().chain([was_kept]))));
        }
        let mut doubts = Vec::new();
        if effects.reads.max(effects.writes) == Reach::Anything {
            let stores = &self.handed.stores[self.handed.stores.len().saturating_sub(MAX_STORES)..];
            // Both ways round, so that a chain of pointers is followed in whichever order it was stored.
            for &place in stores.iter().chain(stores.iter().rev()) {
                let byte = world.histories.read(terms, &world.objects, self.state.memory, place);
                let is_seen = known.covers(terms, place[0]);
                for (local, is_reached) in &mut known.escaped {
                    let ways = [is_seen, byte.is_pointer, terms.equal(byte.object, *local)];
                    let is_found = terms.all(ways);
                    *is_reached = terms.or(*is_reached, is_found);
                }
            }
            doubts.extend(
                escaped.iter().zip(&known.escaped).map(|(escaped, known)| terms.unless(escaped.1, known.1)),
            );
        }
        let may_keep = effects.writes_hidden || effects.writes == Reach::Anything;
        if may_keep && !super::promises::is_about_arguments(call) {
            for (local, is_reached) in known.escaped {
                let is_kept = terms.and(reached, is_reached);
                match self.handed.kept.escaped.iter_mut().find(|it| it.0 == local) {
                    Some((_, was_kept)) => *was_kept = terms.or(*was_kept, is_kept),
                    None => self.handed.kept.escaped.push((local, is_kept)),
                }
            }
        }
        let is_in_doubt = terms.any(doubts);
        self.suspect(is_in_doubt, "whether a call can reach an object on the stack has no exact model");
    }
}
