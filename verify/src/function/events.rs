//! Compares the observable calls of the two sides.

use egret_rules::model::Call;
use rustc_hash::FxHashMap;

use super::compare::{Comparison, Failure, probe};
use super::objects;
use super::pair::Side;
use super::state::Event;
use crate::term::Term;

impl Comparison<'_, '_, '_> {
    /// Matches those of `source` with those of `target`. If that `is_all` of them, the target may have no other.
    pub fn events<'e>(
        &mut self,
        source: impl Iterator<Item = &'e Event<'e>>,
        target: &[Event],
        is_all: bool,
    ) {
        let mut by_time: FxHashMap<Option<u128>, Vec<usize>> = FxHashMap::default();
        target.iter().enumerate().for_each(|(at, event)| {
            by_time.entry(self.world.terms.small_value(event.time)).or_default().push(at)
        });
        let mut is_matched = vec![Term::FALSE; target.len()];
        for theirs in source {
            let candidates: Vec<usize> = match self.world.terms.small_value(theirs.time) {
                None => (0..target.len()).collect(),
                known => {
                    [known, None].iter().filter_map(|time| by_time.get(time)).flatten().copied().collect()
                }
            };
            // One that is made under the same condition and at the same time leaves room for no other.
            let twin = candidates
                .iter()
                .copied()
                .find(|&at| (target[at].reached, target[at].time) == (theirs.reached, theirs.time));
            let mut has_match = Term::FALSE;
            for at in twin.map_or(candidates, |twin| vec![twin]) {
                let (terms, ours) = (&mut *self.world.terms, &target[at]);
                let is_now = terms.equal(theirs.time, ours.time);
                let together = terms.all([is_now, theirs.reached, ours.reached]);
                (has_match, is_matched[at]) =
                    (terms.or(has_match, together), terms.or(is_matched[at], together));
                if together != Term::FALSE {
                    let first = self.obligations.len();
                    self.calls(together, theirs, ours);
                    self.qualify(first, theirs.call, Some(ours.logged));
                }
            }
            let is_missing = self.world.terms.unless(theirs.reached, has_match);
            let first = self.obligations.len();
            self.forbid(&[is_missing], || Failure::MissingCall(theirs.lane));
            self.qualify(first, theirs.call, None);
        }
        for (ours, is_matched) in target.iter().zip(is_matched).filter(|_| is_all) {
            let is_extra = self.world.terms.unless(ours.reached, is_matched);
            let first = self.obligations.len();
            self.forbid(&[is_extra], || Failure::ExtraCall(ours.lane));
            self.qualify(first, ours.call, Some(ours.logged));
        }
    }

    /// Says which call the obligations from `first` on are about, and which of them it may excuse.
    fn qualify(&mut self, first: usize, call: &Call, logged: Option<usize>) {
        for obligation in &mut self.obligations[first..] {
            let excuse = match obligation.failure {
                Failure::Doubt(_) => None,
                Failure::Memory(..)
                    if call.effects.reads < call.effects.writes
                        || super::promises::is_about_arguments(call) =>
                {
                    Some("what it can read")
                }
                Failure::MissingCall(_) | Failure::ExtraCall(_) | Failure::OtherCallee(..)
                    if call.has_body =>
                {
                    Some("its body")
                }
                _ if !call.effects.writes_hidden && self.has_several_calls => {
                    Some("whether its order among other calls matters")
                }
                _ => None,
            };
            obligation.logged = logged;
            if let Some(excuse) = excuse {
                obligation.failure =
                    Failure::Doubt(format!("a call of {} differs, and {excuse} has no model", call.name));
            }
        }
    }

    fn calls(&mut self, together: Term, theirs: &Event, ours: &Event) {
        if theirs.call.key != ours.call.key {
            let is_itself = |event: &Event, side| {
                event.call.name.strip_prefix('@') == Some(&self.pair[side].function.name)
            };
            let is_same_callee = theirs.call.name == ours.call.name
                || theirs.call.is_indirect
                || ours.call.is_indirect
                || is_itself(theirs, Side::Source) && is_itself(ours, Side::Target);
            return self.forbid(&[together], || match is_same_callee {
                true => Failure::Doubt(format!(
                    "the target's call of {} may not be the source's of {}",
                    ours.call.name, theirs.call.name
                )),
                false => Failure::OtherCallee(theirs.lane, ours.lane),
            });
        }
        for (position, (their_argument, our_argument)) in
            theirs.arguments.iter().zip(&ours.arguments).enumerate()
        {
            self.values(together, their_argument, our_argument, |values| {
                Failure::Argument(ours.lane, position, values)
            });
        }
        let [object, _] = probe(self.world.terms);
        let is_local = objects::is_local(self.world.terms, object);
        let ways = [
            self.covers(&theirs.exposure),
            self.covers(&ours.exposure),
            self.world.terms.unless(theirs.throws, is_local),
        ];
        let is_seen = self.world.terms.any(ways);
        self.memories(together, [theirs.memory, ours.memory], is_seen, |bytes| {
            Failure::Memory(Some(ours.lane), bytes)
        });
        for (object, local) in theirs.locals.iter().filter(|(_, local)| local.has_escaped != Term::FALSE) {
            let Some(our_local) = ours.locals.get(object) else { continue };
            let is_lost = self.world.terms.unless(local.is_alive, our_local.is_alive);
            let reason = || {
                Failure::Doubt(format!(
                    "the target calls {} outside the lifetime of an object that it can reach",
                    ours.call.name
                ))
            };
            self.forbid(&[together, local.has_escaped, is_lost], reason);
        }
        if let Some(promise) = super::promises::added_by_call(theirs.call, ours.call) {
            self.forbid(&[together], || Failure::Doubt(promise));
        }
    }
}
