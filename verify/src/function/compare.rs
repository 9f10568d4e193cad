//! The ways in which the target could fail to refine the source.

use egret_rules::Primitive::Eq;
use egret_rules::model::{Call, Lane};
use egret_rules::{Scalar, Value};
use rustc_hash::FxHashMap;

use super::access::VAGUE;
use super::memory::{Exposure, Memory, Place};
use super::objects::{self, OBJECT_BITS, object_of};
use super::pair::{Pair, Side};
use super::state::{Edge, Event, Leave, Segment, World};
use crate::term::{Role, Term, Terms, plain};

/// What goes wrong. A lane is of the target, except where the source has a call that it lacks.
#[derive(Clone)]
pub(super) enum Failure {
    Undefined,
    /// Whether it is the source that returns.
    OnlyOneReturns(bool),
    Result(usize, [Value<Term>; 2]),
    /// Memory differs at a call, or else on leaving. The bytes are their bits and poison.
    Memory(Option<Lane>, [Value<Term>; 2]),
    MissingCall(Lane),
    ExtraCall(Lane),
    OtherCallee(Lane, Lane),
    Argument(Lane, usize, [Value<Term>; 2]),
    /// The states do not correspond where the sides meet; if so, in this phi.
    Meeting(Option<(Side, Lane)>, bool),
    /// It cannot be called proved, nor refuted, for this reason.
    Doubt(String),
}

#[derive(Clone)]
pub(super) struct Obligation {
    /// It fails if this and the context hold.
    pub goal: Term,
    pub context: Term,
    pub failure: Failure,
    /// The position in the target's log of the call that it is about.
    pub logged: Option<usize>,
}

/// Where `ours` is poison and `theirs` is not, and where it is another value. A pointer without
/// provenance can do nothing that one with cannot.
pub(super) fn fails_to_refine(terms: &mut Terms, theirs: &Value<Term>, ours: &Value<Term>) -> [Term; 2] {
    let mut differs = terms.differ(theirs.bits, ours.bits);
    if theirs.provenance.is_some() {
        let (is_other, has_none) =
            (terms.differ(object_of(theirs), object_of(ours)), terms.with(Eq, object_of(theirs), 0));
        let loses_object = terms.unless(is_other, has_none);
        differs = terms.or(differs, loses_object);
    }
    let has_poison = terms.or(theirs.poison, ours.poison);
    [terms.unless(ours.poison, theirs.poison), terms.unless(differs, has_poison)]
}

/// The byte at which memories are compared.
pub(super) fn probe(terms: &mut Terms) -> Place {
    [
        terms.unknown("object that differs", plain(OBJECT_BITS), &[]),
        terms.unknown("address that differs", Role::Value(Scalar::Pointer), &[]),
    ]
}

pub(super) struct Comparison<'c, 'a, 't> {
    pub pair: &'a Pair<'a>,
    pub world: &'c mut World<'t>,
    pub obligations: Vec<Obligation>,
    /// That the source is defined in the present segment.
    is_defined: Term,
    pub context: Term,
    has_several_calls: bool,
}

impl<'c, 'a, 't> Comparison<'c, 'a, 't> {
    pub fn new(pair: &'a Pair<'a>, world: &'c mut World<'t>) -> Self {
        Self {
            pair,
            world,
            obligations: Vec::new(),
            is_defined: Term::TRUE,
            context: Term::TRUE,
            has_several_calls: false,
        }
    }
}

impl Comparison<'_, '_, '_> {
    pub fn forbid(&mut self, conditions: &[Term], failure: impl FnOnce() -> Failure) {
        let goal = self.world.terms.all(conditions.iter().copied().chain([self.is_defined]));
        if goal != Term::FALSE {
            self.obligations.push(Obligation {
                goal,
                context: self.context,
                failure: failure(),
                logged: None,
            });
        }
    }

    fn values(
        &mut self,
        when: Term,
        theirs: &Value<Term>,
        ours: &Value<Term>,
        failure: impl Fn([Value<Term>; 2]) -> Failure,
    ) {
        for way in fails_to_refine(self.world.terms, theirs, ours) {
            self.forbid(&[when, way], || failure([theirs.clone(), ours.clone()]));
        }
    }

    /// `is_seen` is about the object of the [`probe`].
    fn memories(
        &mut self,
        when: Term,
        memories: [Memory; 2],
        is_seen: Term,
        failure: impl Fn([Value<Term>; 2]) -> Failure,
    ) {
        let world = &mut *self.world;
        let (when, place) = (world.terms.and(when, is_seen), probe(world.terms));
        if memories[0] == memories[1] || when == Term::FALSE {
            return;
        }
        let bytes = memories.map(|memory| world.histories.read(world.terms, &world.objects, memory, place));
        let terms = &mut *world.terms;
        let (none, has_poison) = (objects::numbered(terms, 0), terms.any(bytes.map(|byte| byte.poison)));
        let [theirs, ours] = bytes.map(|byte| {
            let object = terms.ite(byte.is_pointer, byte.object, none);
            Value { bits: byte.bits, poison: byte.poison, provenance: Some(Box::new([object; 3])) }
        });
        let [plain, exact] =
            [bytes.map(|byte| Value::integer(byte.bits, byte.poison)), [theirs.clone(), ours.clone()]].map(
                |[theirs, ours]| {
                    let ways = fails_to_refine(terms, &theirs, &ours);
                    terms.any(ways)
                },
            );
        let loses_provenance = terms.unless(exact, plain);
        let (fails, is_vague) = (plain, terms.any(bytes.map(|byte| byte.is_vague)));
        let (is_clear, becomes_pointer, is_whole) = (
            terms.not(is_vague),
            terms.unless(bytes[1].is_pointer, bytes[0].is_pointer),
            terms.not(has_poison),
        );
        self.forbid(&[when, fails, is_clear], || failure([theirs, ours]));
        self.forbid(&[when, fails, is_vague], || Failure::Doubt(VAGUE.to_owned()));
        let reason = "a pointer in memory loses its provenance, as when it is copied as an integer; LLVM has not settled that";
        self.forbid(&[when, loses_provenance], || Failure::Doubt(reason.to_owned()));
        let reason =
            "the target has a pointer in memory where the source has an integer, which has no exact model";
        self.forbid(&[when, becomes_pointer, is_whole], || Failure::Doubt(reason.to_owned()));
    }

    pub fn segments(&mut self, source: &Segment, target: &Segment) {
        let terms = &mut *self.world.terms;
        let (is_undefined, theirs): (_, rustc_hash::FxHashSet<_>) =
            (terms.any(source.faults.iter().copied()), source.faults.iter().collect());
        let new_fault = terms.any(target.faults.iter().copied().filter(|fault| !theirs.contains(fault)));
        self.is_defined = terms.not(is_undefined);
        self.forbid(&[new_fault], || Failure::Undefined);
        // What the target does after undefined behaviour means nothing.
        self.is_defined = self.world.terms.unless(self.is_defined, new_fault);
        self.has_several_calls = source.events.len().max(target.events.len()) > 1;
        self.events(source.events.iter(), &target.events, true);
        // The source must not choose an argument for the sake of an answer that only another would get.
        for event in
            source.events.iter().filter(|event| event.follows_choice && event.faults < source.faults.len())
        {
            let (terms, first, usual) = (&mut *self.world.terms, self.obligations.len(), self.is_defined);
            let before = terms.any(source.faults[..event.faults].iter().copied());
            self.is_defined = terms.unless(is_undefined, before);
            self.events([event].into_iter(), &target.events, false);
            let doubt = Failure::Doubt(
                "the source is undefined only for some choices and answers of a call".to_owned(),
            );
            self.obligations[first..].iter_mut().for_each(|obligation| obligation.failure = doubt.clone());
            self.is_defined = usual;
        }
        self.leaves(&source.leaves, &target.leaves);
    }

    fn leaves(&mut self, source: &[Leave], target: &[Leave]) {
        for returns in [true, false] {
            let [theirs, ours] = [source, target].map(|all| {
                let mut alike = all.iter().filter(|leave| leave.results.is_some() == returns);
                let first = alike
                    .next()
                    .map(|first| (first.reached, first.results.clone().unwrap_or_default(), first.memory));
                first.map(|first| {
                    alike.fold(first, |(reached, results, memory), leave| {
                        let (terms, theirs) = (&mut *self.world.terms, leave.results.iter().flatten());
                        let results = theirs
                            .zip(&results)
                            .map(|(new, old)| super::state::choose(terms, leave.reached, new, old))
                            .collect();
                        (
                            terms.or(reached, leave.reached),
                            results,
                            self.world
                                .histories
                                .after(memory, super::memory::Change::Unless(leave.reached, leave.memory)),
                        )
                    })
                })
            });
            let [they_do, we_do] =
                [&theirs, &ours].map(|leave| leave.as_ref().map_or(Term::FALSE, |leave| leave.0));
            for (does, other, is_source) in [(they_do, we_do, true), (we_do, they_do, false)] {
                let is_alone = self.world.terms.unless(does, other);
                self.forbid(&[is_alone], || Failure::OnlyOneReturns(is_source));
            }
            let (Some(theirs), Some(ours)) = (theirs, ours) else { continue };
            let both = self.world.terms.and(they_do, we_do);
            for (position, (theirs, ours)) in theirs.1.iter().zip(&ours.1).enumerate() {
                self.values(both, theirs, ours, |values| Failure::Result(position, values));
            }
            let is_seen = self.covers(&Exposure::default());
            self.memories(both, [theirs.2, ours.2], is_seen, |bytes| Failure::Memory(None, bytes));
        }
    }

    fn covers(&mut self, exposure: &Exposure) -> Term {
        let [object, _] = probe(self.world.terms);
        exposure.covers(self.world.terms, object)
    }

    fn events<'e>(&mut self, source: impl Iterator<Item = &'e Event<'e>>, target: &[Event], is_all: bool) {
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

    /// The edges into the source's `block`, and into the target's that corresponds.
    pub fn arrivals(
        &mut self,
        (block, goes_back): (u32, bool),
        edges: [Vec<Edge>; 2],
        induction: &super::induction::Induction,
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
