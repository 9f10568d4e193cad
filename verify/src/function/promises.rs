//! Promises that have no model, such as `noalias`, alias tags and `reassoc`.
//!
//! They only take behaviours away. So a proof that ignores the source's is sound, though a
//! counterexample may break one. The target may make no new one, and may not give an old one anything
//! new to be about.

use egret_rules::REWRITE_FLAGS;
use egret_rules::model::{AccessKind, Action, Call, Function, Lane, PointerPromise, Reach};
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

pub(super) fn is_about_arguments(call: &Call) -> bool {
    call.promises.iter().any(|promise| promise.contains(" on argument ") || promise.starts_with("memory("))
}

fn call_at(function: &Function, lane: Lane) -> Option<&Call> {
    if let Action::Call(call) = &function[lane].action { Some(call) } else { None }
}

fn calls(function: &Function) -> impl Iterator<Item = &Call> {
    (0..function.steps.len() as u32).filter_map(|lane| call_at(function, Lane(lane)))
}

fn parameter_promises(function: &Function) -> Vec<(usize, PointerPromise)> {
    let position = |&(lane, promise): &(_, _)| {
        if let Action::Parameter(at) = function[lane].action { Some((at, promise)) } else { None }
    };
    function.pointer_promises.iter().filter_map(position).collect()
}

/// Whether it limits its accesses in a way that [`Reach`] cannot say.
fn has_odd_reach(function: &Function) -> bool {
    function.promises.iter().any(|promise| promise.starts_with("memory("))
}

impl Pair<'_> {
    pub fn has_promises_about_memory(&self) -> bool {
        let function = self.target.function;
        let has_limits =
            function.effects.reads.min(function.effects.writes) != Reach::Anything || has_odd_reach(function);
        has_limits || !function.pointer_promises.is_empty()
    }

    /// Whether the source is `nofree`, or promises that something can be read, perhaps for good.
    pub fn may_hinder_frees(&self) -> bool {
        let is_promise = |step: &egret_rules::model::Step| matches!(&step.action, Action::Access(it) if it.kind == AccessKind::Promise);
        !self.source.function.effects.may_free || self.source.function.steps.iter().any(is_promise)
    }

    fn has_flag(&self, code: &Code, lane: Lane, flag: &str) -> bool {
        matches!(code.function[lane].action, Action::Op(op, flags) if flags != 0 && self.library.op(op).flag(flag) & flags != 0)
    }

    /// The source's step that the target's `lane` surely is, and is not only taken for.
    fn original(&self, lane: Lane) -> Option<Lane> {
        let (source, target, partner) =
            (self.source.function, self.target.function, self.target.partners[lane.index()]?);
        let identities = [(source, partner), (target, lane)]
            .map(|(function, lane)| function[lane].label.map_or(0, |it| function.labels[it].identity));
        let corresponds = |(&ours, &theirs): (&Lane, &Lane)| match &target[ours].action {
            leaf @ (Action::Parameter(_) | Action::Constant(_)) => *leaf == source[theirs].action,
            _ => self.target.partners[ours.index()] == Some(theirs),
        };
        let has_same_operands = target[lane].operands.iter().zip(&source[partner].operands).all(corresponds);
        (has_same_operands || identities[0] == identities[1] && identities[0] != 0).then_some(partner)
    }

    /// An op may have a rewrite flag if it had it before, or if all that rounds in the source has it.
    fn added_flag(&self) -> Option<&'static str> {
        let rounds = |&lane: &Lane| matches!(self.source.function[lane].action, Action::Op(op, _) if self.library.op(op).is_math());
        REWRITE_FLAGS.into_iter().find(|flag| {
            let has_it = |lane| self.has_flag(&self.source, lane, flag);
            let mut flagged = self.target.lanes().filter(|&lane| self.has_flag(&self.target, lane, flag));
            flagged.any(|lane| !self.original(lane).is_some_and(has_it))
                && !(self.source.lanes().any(has_it) && self.source.lanes().filter(rounds).all(has_it))
        })
    }

    /// Why the target cannot be called proved, whatever it does.
    pub fn added_promise(&self) -> Option<String> {
        let (source, target) = (self.source.function, self.target.function);
        let mut allowed = target.effects;
        (allowed.may_return, allowed.may_unwind, allowed.may_hang) = (true, true, true);
        let their_pointers = parameter_promises(source);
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
        .or(self.added_flag().map(|flag| format!("`{flag}`")));
        let mut by_key: FxHashMap<&str, Vec<&Call>> = FxHashMap::default();
        calls(source).for_each(|call| by_key.entry(&call.key).or_default().push(call));
        // Events are compared one by one. Other calls may be any of the source's.
        let on_call = self.target.lanes().find_map(|lane| {
            let ours = call_at(target, lane).filter(|call| !call.effects.is_observable())?;
            let original = self.original(lane).and_then(|original| call_at(source, original));
            let theirs = original
                .as_slice()
                .iter()
                .chain(by_key.get(&ours.key[..]).filter(|_| original.is_none()).into_iter().flatten());
            let bare = Call::default();
            let is_new = theirs.clone().next().is_none() && !ours.promises.is_empty();
            theirs.copied().chain(is_new.then_some(&bare)).find_map(|theirs| added_by_call(theirs, ours))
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
        let mut digests = FxHashSet::default();
        let twin = source
            .globals
            .iter()
            .find(|global| global.may_overlap && global.digest != 0 && !digests.insert(global.digest));
        let new_constant = target
            .globals
            .iter()
            .find(|ours| ours.is_constant && !source.globals.iter().any(|theirs| theirs.name == ours.name));
        (REWRITE_FLAGS
            .into_iter()
            .find(|flag| self.source.lanes().any(|lane| self.has_flag(&self.source, lane, flag)))
            .map(|flag| format!("it is not exact, and what `{flag}` allows has no model")))
        .or(other_effects.map(|call| format!("the two sides differ on the effects of {}", call.name)))
        .or(twin.map(|global| format!("@{} may be merged with an equal constant", global.name)))
        .or(new_constant.map(|global| format!("only the target names the constant @{}", global.name)))
    }
}

impl Comparison<'_, '_, '_> {
    /// Where the target's promises bear on an access, the source must make the same access.
    pub fn touches(&mut self, source: &Segment, target: &Segment) {
        let is_bound = self.pair.has_promises_about_memory();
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
        let reach = if has_odd_reach(function) { Reach::Nothing } else { reach };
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
