//! Where an execution stands, and what it has done that the other side must match.

use std::collections::BTreeMap;

use egret_rules::Value;
use egret_rules::model::{Access, Call, Lane};
use rustc_hash::FxHashMap;

use super::memory::{Change, Exposure, Histories, Memory, Place};
use super::objects::Objects;
use crate::solve::Choice;
use crate::term::{Term, Terms};

/// What the two sides share.
pub(super) struct World<'t> {
    pub terms: &'t mut Terms,
    pub objects: Objects,
    pub histories: Histories,
    /// For each call that reads without a trace, by its key, the memories that it has been given.
    pub versions: FxHashMap<String, Vec<Memory>>,
    /// The objects on the stack that both sides have.
    pub shared_locals: Vec<Term>,
    /// Whether the source stores an integer back where it loaded it from.
    pub writes_back: bool,
}

/// An object on the stack.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Local {
    pub is_alive: Term,
    pub has_escaped: Term,
}

#[derive(Clone)]
pub(super) struct State {
    /// Whether control is here, given that it entered the segment.
    pub reached: Term,
    pub memory: Memory,
    /// The number of the last observable call.
    pub time: Term,
    /// That of the last one which may have freed something.
    pub last_free: Term,
    pub locals: BTreeMap<Term, Local>,
    /// While loops are unrolled, a step has a value for each path, and it is kept here.
    pub values: FxHashMap<Lane, Value<Term>>,
}

/// Control on its way into a block.
#[derive(Clone)]
pub(super) struct Edge {
    pub state: State,
    /// What the block's phis get.
    pub phis: Vec<Value<Term>>,
}

pub(super) struct Event<'a> {
    pub lane: Lane,
    pub call: &'a Call,
    pub reached: Term,
    pub time: Term,
    pub arguments: Vec<Value<Term>>,
    pub memory: Memory,
    /// What the callee can see of it.
    pub exposure: Exposure,
    /// Whether it throws, so that the caller's caller sees all of it.
    pub throws: Term,
    /// The objects on the stack that may have escaped.
    pub locals: BTreeMap<Term, Local>,
    /// Its position in [`Behaviour::log`].
    pub logged: usize,
    /// How many of its segment's faults come before it.
    pub faults: usize,
    /// Whether the source was free to choose something before it.
    pub follows_choice: bool,
}

/// A way out of the function, after which its caller sees memory.
pub(super) struct Leave {
    pub reached: Term,
    /// `None` where a call throws.
    pub results: Option<Vec<Value<Term>>>,
    pub memory: Memory,
}

pub(super) struct Touch<'a> {
    pub reached: Term,
    pub access: &'a Access,
    pub place: Place,
    pub size: Term,
}

/// A part of an execution that is compared by itself.
#[derive(Default)]
pub(super) struct Segment<'a> {
    /// Whether control enters it, and nothing was undefined before; `None` for always.
    pub entered: Option<Term>,
    /// The ways in which its behaviour can be undefined.
    pub faults: Vec<Term>,
    pub events: Vec<Event<'a>>,
    pub leaves: Vec<Leave>,
    pub touches: Vec<Touch<'a>>,
    /// The edges into the blocks where the sides meet, by the block and by whether they go back.
    pub arrivals: BTreeMap<(u32, bool), Vec<Edge>>,
}

/// One instruction of a run on numbers.
pub(super) struct Logged {
    pub label: usize,
    pub values: Vec<Value<Term>>,
    pub is_undefined: bool,
    /// Why it is undefined, or how else it ends.
    pub remark: Option<&'static str>,
}

impl Logged {
    pub fn has_poison(&self) -> bool {
        self.values.iter().any(|value| value.poison == Term::TRUE)
    }
}

/// All that one side does.
#[derive(Default)]
pub(super) struct Behaviour<'a> {
    pub segments: BTreeMap<u32, Segment<'a>>,
    /// The ways of going round loops more often than they were unrolled.
    pub overruns: Vec<Term>,
    /// Conditions under which a counterexample is not to be believed, each with the reason.
    pub suspicions: Vec<(Term, String)>,
    pub choices: Vec<Choice>,
    /// The objects of the pointers that are handed out, or that come in, each with whether that happens.
    pub escapes: Vec<(Term, Term)>,
    pub intruders: Vec<(Term, Term)>,
    pub log: Vec<Logged>,
}

pub(super) fn choose(
    terms: &mut Terms,
    condition: Term,
    then: &Value<Term>,
    otherwise: &Value<Term>,
) -> Value<Term> {
    let fields = then.provenance.as_ref().zip(otherwise.provenance.as_ref());
    Value {
        bits: terms.ite(condition, then.bits, otherwise.bits),
        poison: terms.ite(condition, then.poison, otherwise.poison),
        provenance: fields
            .map(|(a, b)| Box::new([0, 1, 2].map(|field| terms.ite(condition, a[field], b[field])))),
    }
}

impl State {
    pub fn exposure(&self) -> Exposure {
        let escaped = self.locals.iter().map(|(&object, local)| (object, local.has_escaped));
        Exposure {
            only: None,
            escaped: escaped.filter(|&(_, has_escaped)| has_escaped != Term::FALSE).collect(),
        }
    }
}

impl World<'_> {
    /// One edge for several, of which control takes at most one.
    pub fn merge(&mut self, edges: Vec<Edge>) -> Option<Edge> {
        edges.into_iter().reduce(|mut all, Edge { state: new, phis }| {
            let (terms, old, is_new) = (&mut *self.terms, &mut all.state, new.reached);
            all.phis = phis.iter().zip(&all.phis).map(|(new, old)| choose(terms, is_new, new, old)).collect();
            old.reached = terms.or(old.reached, is_new);
            old.memory = self.histories.after(old.memory, Change::Unless(is_new, new.memory));
            (old.time, old.last_free) =
                (terms.ite(is_new, new.time, old.time), terms.ite(is_new, new.last_free, old.last_free));
            let absent = Local { is_alive: Term::FALSE, has_escaped: Term::FALSE };
            new.locals.keys().for_each(|&object| _ = old.locals.entry(object).or_insert(absent));
            for (object, old) in &mut old.locals {
                let new = new.locals.get(object).unwrap_or(&absent);
                *old = Local {
                    is_alive: terms.ite(is_new, new.is_alive, old.is_alive),
                    has_escaped: terms.ite(is_new, new.has_escaped, old.has_escaped),
                };
            }
            old.values.retain(|lane, old| {
                new.values.get(lane).map(|new| *old = choose(terms, is_new, new, old)).is_some()
            });
            all
        })
    }
}
