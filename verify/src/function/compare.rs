//! The ways in which the target could fail to refine the source.

use egret_rules::Primitive::Eq;
use egret_rules::model::Lane;
use egret_rules::{Scalar, Value};

use super::access::VAGUE;
use super::memory::{Exposure, Memory, Place};
use super::objects::{self, OBJECT_BITS, object_of};
use super::pair::{Pair, Side};
use super::state::{Leave, Segment, World};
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
    pub is_defined: Term,
    pub context: Term,
    pub has_several_calls: bool,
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

    pub fn values(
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
    pub fn memories(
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

    pub fn covers(&mut self, exposure: &Exposure) -> Term {
        let [object, _] = probe(self.world.terms);
        exposure.covers(self.world.terms, object)
    }
}
