//! Promises that have no model, such as `noalias`, alias tags and `reassoc`.
//!
//! They only take behaviours away. So a proof that ignores the source's is sound, though a
//! counterexample may break one. The target may make no new one, and may not give an old one anything
//! new to be about.

use egret_rules::REWRITE_FLAGS;
use egret_rules::model::{AccessKind, Action, Call, Function, PointerPromise, Reach};
use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::{Comparison, Failure};
use super::objects::{self, foreign};
use super::pair::{Code, Pair};
use super::state::{Behaviour, Segment, Touch};
use crate::term::{Term, Terms, plain};

/// With more accesses, alias tags put every counterexample in doubt.
const MAX_TAGGED: usize = 200;

pub(super) fn added_by_call(theirs: &Call, ours: &Call) -> Option<String> {
    let added = ours
        .promises
        .iter()
        .find(|promise| !theirs.promises.contains(promise))
        .map(|promise| format!("`{promise}`"));
    let mut allowed = ours.effects;
    // These three have a model.
    (allowed.may_return, allowed.may_unwind, allowed.may_hang) = (true, true, true);
    let added = added.or((!allowed.include(theirs.effects)).then(|| "a limit on its effects".to_owned()));
    added.map(|added| format!("the target adds {added} to a call of {}, which has no model", ours.name))
}

fn calls(function: &Function) -> impl Iterator<Item = &Call> {
    function
        .steps
        .iter()
        .filter_map(|step| if let Action::Call(call) = &step.action { Some(&**call) } else { None })
}

fn parameter_promises(function: &Function) -> Vec<(usize, PointerPromise)> {
    let position = |&(lane, promise): &(_, _)| {
        if let Action::Parameter(at) = function[lane].action { Some((at, promise)) } else { None }
    };
    function.pointer_promises.iter().filter_map(position).collect()
}

impl Pair<'_> {
    /// The rewrite flags of those ops of `code` that the other side does not have with the same flag.
    fn rewrite_flags(&self, code: &Code, other: Option<&Code>) -> Vec<&'static str> {
        let flags_of = |function: &Function, lane| match function[lane].action {
            Action::Op(op, flags) => {
                REWRITE_FLAGS.map(|name| flags != 0 && self.library.op(op).flag(name) & flags != 0)
            }
            _ => [false; 4],
        };
        let mut found = [false; 4];
        for lane in code.lanes() {
            let theirs = other
                .zip(code.partners[lane.index()])
                .map_or([false; 4], |(other, partner)| flags_of(other.function, partner));
            flags_of(code.function, lane)
                .into_iter()
                .enumerate()
                .for_each(|(flag, is_set)| found[flag] |= is_set && !theirs[flag]);
        }
        REWRITE_FLAGS.into_iter().zip(found).filter(|flag| flag.1).map(|flag| flag.0).collect()
    }

    /// Why the target cannot be called proved, whatever it does.
    pub fn added_promise(&self) -> Option<String> {
        let (source, target) = (self.source.function, self.target.function);
        let mut allowed = target.effects;
        (allowed.may_return, allowed.may_unwind, allowed.may_hang) = (true, true, true);
        let (their_pointers, their_flags) =
            (parameter_promises(source), self.rewrite_flags(&self.source, None));
        let added = (target
            .promises
            .iter()
            .find(|promise| !source.promises.contains(promise))
            .map(|promise| format!("`{promise}`")))
        .or((!allowed.include(source.effects)).then(|| "a limit on its effects".to_owned()))
        .or(parameter_promises(target)
            .iter()
            .any(|it| !their_pointers.contains(it))
            .then(|| "a promise about a pointer".to_owned()))
        .or(self
            .rewrite_flags(&self.target, Some(&self.source))
            .into_iter()
            .find(|it| !their_flags.contains(it))
            .map(|it| format!("`{it}`")));
        let mut theirs: FxHashMap<&str, Vec<&Call>> = FxHashMap::default();
        calls(source).for_each(|call| theirs.entry(&call.key).or_default().push(call));
        let on_call = calls(target).filter(|call| !call.effects.is_observable()).find_map(|ours| {
            let alike = theirs.get(&ours.key[..]).into_iter().flatten();
            alike.map(|theirs| added_by_call(theirs, ours)).min().flatten()
        });
        added.map(|added| format!("the target adds {added}, which has no model")).or(on_call)
    }

    /// Why no counterexample is to be believed.
    pub fn general_suspicion(&self) -> Option<String> {
        let (source, target) = (self.source.function, self.target.function);
        let effects: FxHashMap<&str, _> = calls(source).map(|call| (&call.name[..], call.effects)).collect();
        let reach = |it: egret_rules::model::Effects| {
            (it.reads, it.writes, it.is_observable(), it.may_free, it.may_trap)
        };
        let other_effects = calls(target).find(|call| {
            effects.get(&call.name[..]).is_some_and(|&theirs| reach(theirs) != reach(call.effects))
        });
        let new_constant = target
            .globals
            .iter()
            .find(|ours| ours.is_constant && !source.globals.iter().any(|theirs| theirs.name == ours.name));
        (self
            .rewrite_flags(&self.source, None)
            .first()
            .map(|flag| format!("it is not exact, and what `{flag}` allows has no model")))
        .or(other_effects.map(|call| format!("the two sides differ on the effects of {}", call.name)))
        .or(new_constant.map(|global| format!("only the target names the constant @{}", global.name)))
    }
}

impl Comparison<'_, '_, '_> {
    /// Where the target's promises bear on an access, the source must make the same access.
    pub fn touches(&mut self, source: &Segment, target: &Segment) {
        let function = self.pair.target.function;
        let is_bound = function.effects.reads.min(function.effects.writes) != Reach::Anything
            || !function.pointer_promises.is_empty();
        let key = |touch: &Touch| {
            (touch.reached, touch.place, touch.size, touch.access.kind as u8, touch.access.tags.clone())
        };
        let same: FxHashSet<_> = source.touches.iter().map(key).collect();
        for ours in target
            .touches
            .iter()
            .filter(|touch| touch.access.kind != AccessKind::Promise && !same.contains(&key(touch)))
        {
            let terms = &mut *self.world.terms;
            let is_private = [
                objects::is_local(terms, ours.place[0]),
                self.world.objects.may_be_constant(terms, ours.place[0]),
            ];
            let mut excuses = match (ours.access.tags.is_empty(), is_bound) {
                (true, false) => continue,
                (true, true) => is_private.to_vec(),
                (false, _) => Vec::new(),
            };
            let is_alike = |theirs: &&Touch| {
                theirs.access.kind == ours.access.kind
                    && ours.access.tags.iter().all(|tag| theirs.access.tags.contains(tag))
            };
            for theirs in source.touches.iter().filter(is_alike) {
                let conditions = [
                    theirs.reached,
                    terms.equal(theirs.place[0], ours.place[0]),
                    terms.equal(theirs.place[1], ours.place[1]),
                    terms.at_most(ours.size, theirs.size),
                ];
                excuses.push(terms.all(conditions));
            }
            let is_excused = terms.any(excuses);
            let is_new = terms.unless(ours.reached, is_excused);
            self.forbid(&[is_new], || {
                Failure::Doubt(
                    "the target has a new access to memory, about which it makes a promise that has no model"
                        .to_owned(),
                )
            });
        }
    }
}

/// When an execution of the source may break one of its promises.
pub(super) fn may_be_broken(
    terms: &mut Terms,
    function: &Function,
    source: &Behaviour,
    globals: usize,
) -> Term {
    let touches: Vec<&Touch> = source
        .segments
        .values()
        .flat_map(|it| &it.touches)
        .filter(|it| it.access.kind != AccessKind::Promise)
        .collect();
    let mut ways = Vec::new();
    let mut meets = |terms: &mut Terms, a: Term, b: Term, when: Term| {
        let is_same = terms.equal(a, b);
        ways.push(terms.and(is_same, when));
    };
    let object_of = |terms: &mut Terms, position: usize| {
        let raw =
            terms.unknown(&format!("object of argument lane {position}"), plain(objects::OBJECT_BITS), &[]);
        foreign(terms, raw)
    };
    let is_pointer = |step: &&egret_rules::model::Step| step.ty == egret_rules::Scalar::Pointer;
    let positions = function
        .steps
        .iter()
        .filter(is_pointer)
        .filter_map(|step| if let Action::Parameter(at) = step.action { Some(at) } else { None });
    let arguments: Vec<(usize, Term)> =
        positions.map(|position| (position, object_of(terms, position))).collect();
    for (position, promise) in parameter_promises(function) {
        let of_kind = |kind| {
            touches
                .iter()
                .filter(move |touch| touch.access.kind == kind)
                .map(|touch| (touch.place[0], touch.reached))
        };
        let (object, mut others): (_, Vec<(Term, Term)>) = (object_of(terms, position), Vec::new());
        match promise {
            PointerPromise::NoRead => others.extend(of_kind(AccessKind::Read)),
            PointerPromise::NoWrite => {
                others.extend(of_kind(AccessKind::Write).chain(source.escapes.iter().copied()))
            }
            PointerPromise::NoAlias => {
                others.extend(
                    arguments.iter().filter(|other| other.0 != position).map(|other| (other.1, Term::TRUE)),
                );
                others.extend(
                    (1..=globals).map(|number| (objects::numbered(terms, number as u16), Term::TRUE)),
                );
                others.extend(
                    source.segments.values().flat_map(|it| &it.events).map(|event| (object, event.reached)),
                );
                others.extend(&source.intruders);
            }
            _ => others.extend(&source.escapes),
        }
        others.into_iter().for_each(|(other, when)| meets(terms, object, other, when));
    }
    let tagged: Vec<&&Touch> = touches.iter().filter(|touch| !touch.access.tags.is_empty()).collect();
    for (position, a) in tagged.iter().enumerate().take(MAX_TAGGED) {
        for b in tagged[..position].iter().filter(|b| {
            a.access.tags != b.access.tags && [a, b].iter().any(|it| it.access.kind == AccessKind::Write)
        }) {
            let both = terms.and(a.reached, b.reached);
            meets(terms, a.place[0], b.place[0], both);
        }
    }
    ways.extend((tagged.len() > MAX_TAGGED).then_some(Term::TRUE));
    for touch in &touches {
        let reach = if touch.access.kind == AccessKind::Read {
            function.effects.reads
        } else {
            function.effects.writes
        };
        let mut excuses: Vec<Term> = arguments
            .iter()
            .filter(|_| reach == Reach::Arguments)
            .map(|it| terms.equal(it.1, touch.place[0]))
            .collect();
        excuses.push(if reach == Reach::Anything {
            Term::TRUE
        } else {
            objects::is_local(terms, touch.place[0])
        });
        let is_excused = terms.any(excuses);
        ways.push(terms.unless(touch.reached, is_excused));
    }
    terms.any(ways)
}
