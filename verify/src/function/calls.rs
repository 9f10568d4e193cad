//! Calls.
//!
//! One that writes is an event: the two sides must make the same in the same order, and the n-th gets
//! the same answer on both, whatever that is. One that does not write leaves no trace, and is an
//! unknown function of its arguments and of what it reads.

use egret_rules::Primitive::Add;
use egret_rules::model::{Call, Lane, Reach};
use egret_rules::{Scalar, Value};

use super::execute::{Executor, Stuck};
use super::memory::{Change, Exposure};
use super::objects::object_of;
use super::state::{Event, Leave};
use crate::term::{Role, Term};

/// What a call's results are made from.
#[derive(Clone)]
pub(super) struct Reply {
    name: String,
    arguments: Vec<Term>,
    exposure: Exposure,
    /// Whether they are poison, where that follows from the arguments.
    poison: Option<Term>,
}

impl<'a> Executor<'a, '_, '_> {
    pub fn call(&mut self, lane: Lane, call: &'a Call, arguments: &[Value<Term>]) {
        arguments.iter().for_each(|argument| self.escape(argument));
        let (effects, own) = (call.effects, self.function.effects);
        let reply =
            if effects.is_observable() { self.number(call) } else { self.function_of(call, arguments) };
        let (terms, reached) = (&mut *self.world.terms, self.state.reached);
        let mut happens =
            |what: &str| terms.unknown(&format!("{} {what}", reply.name), Role::Exception, &reply.arguments);
        let is_total = !effects.is_observable() && !effects.may_hang && !effects.may_unwind;
        let (stops, would_throw) =
            (if is_total { Term::FALSE } else { happens("does not return") }, happens("throws"));
        // An event is undefined on both sides or on neither.
        let traps =
            if effects.may_trap && !effects.is_observable() { happens("is undefined") } else { Term::FALSE };
        let (throws, hangs, returns) =
            (terms.and(stops, would_throw), terms.unless(stops, would_throw), terms.not(stops));
        let ways = [
            (throws, effects.may_unwind && own.may_unwind),
            (hangs, effects.may_hang && own.may_hang),
            (returns, effects.may_return),
        ];
        let is_undefined = terms.any(ways.into_iter().filter(|way| !way.1).map(|way| way.0).chain([traps]));
        let (leaves, goes_on) = (terms.and(reached, throws), terms.and(reached, returns));
        let (faults, logged) = (self.segment().faults.len(), self.behaviour.log.len());
        self.remark(traps, "the callee is undefined on these arguments");
        self.remark(hangs, "the callee never returns");
        self.remark(throws, "the callee throws");
        self.remark(if effects.may_return { Term::FALSE } else { returns }, "the callee returns");
        self.fault(is_undefined);
        self.suspect(throws, "it goes wrong only if a call throws");
        let (memory, follows_choice) = (self.state.memory, !self.behaviour.choices.is_empty());
        if effects.is_observable() {
            self.check_reach(call, arguments, &reply.exposure);
            let reach = |reach: Reach| {
                let only = arguments
                    .iter()
                    .filter(|argument| argument.provenance.is_some() && reach == Reach::Arguments)
                    .map(object_of);
                Exposure {
                    only: (reach != Reach::Anything).then(|| only.collect()),
                    ..reply.exposure.clone()
                }
            };
            let (time, exposure) = (self.state.time, reach(effects.reads.max(effects.writes)));
            let locals = self
                .state
                .locals
                .iter()
                .filter(|it| it.1.has_escaped != Term::FALSE)
                .map(|(&object, &local)| (object, local))
                .collect();
            self.segment().events.push(Event {
                logged,
                locals,
                faults,
                follows_choice,
                lane,
                call,
                reached,
                time,
                arguments: arguments.to_vec(),
                memory,
                exposure,
                throws,
            });
            if effects.writes != Reach::Nothing {
                let is_vague = !(call.promises.is_empty()
                    || reply.exposure.escaped.is_empty() && call.promises == ["tail"]);
                self.has_vague_frees |= is_vague && effects.may_free;
                self.change(Change::Call { time, exposure: reach(effects.writes), is_vague });
            }
        } else if leaves != Term::FALSE {
            self.segment().leaves.push(Leave { reached: leaves, results: None, memory });
        }
        if !effects.is_observable() && !self.function.promises.is_empty() {
            self.suspect(hangs, "it goes wrong only if a call without effects never returns");
        }
        // Where only a return is defined, the path needs no condition.
        if ways[0].1 || ways[1].1 {
            self.state.reached = goes_on;
        }
        self.calls.insert(lane, reply);
    }

    fn number(&mut self, call: &Call) -> Reply {
        self.state.time = self.world.terms.with(Add, self.state.time, 1);
        if call.effects.may_free {
            self.state.last_free = self.state.time;
        }
        Reply {
            name: "call".to_owned(),
            arguments: vec![self.state.time],
            exposure: self.state.exposure(),
            poison: None,
        }
    }

    fn function_of(&mut self, call: &'a Call, arguments: &[Value<Term>]) -> Reply {
        let (terms, mut inputs) = (&mut *self.world.terms, Vec::new());
        let has_poison = terms.any(arguments.iter().map(|argument| argument.poison));
        for argument in arguments {
            let fields =
                [argument.bits].into_iter().chain(argument.provenance.is_some().then(|| object_of(argument)));
            let poison = if call.propagates_poison { Term::FALSE } else { argument.poison };
            for field in fields {
                let zero = terms.int(terms.bits(field), 0);
                inputs.push(terms.ite(poison, zero, field));
            }
            inputs.push(poison);
        }
        let reads = call.effects.reads != Reach::Nothing;
        let time = if reads || call.effects.reads_hidden {
            self.state.time
        } else {
            terms.int(terms.bits(self.state.time), 0)
        };
        let versions = self.world.versions.entry(call.key.clone()).or_default();
        versions.extend((reads && !versions.contains(&self.state.memory)).then_some(self.state.memory));
        let version = versions.iter().position(|&memory| reads && memory == self.state.memory);
        inputs.extend([time, terms.int(32, version.map_or(-1, |it| it as i128))]);
        if version > Some(0) {
            self.suspect(Term::TRUE, "what a call reads from memory has no exact model");
        }
        if !call.propagates_poison {
            self.suspect(has_poison, "what a call without effects makes of poison has no exact model");
        }
        Reply {
            name: call.key.clone(),
            arguments: inputs,
            exposure: self.state.exposure(),
            poison: call.propagates_poison.then_some(has_poison),
        }
    }

    pub fn result(&mut self, call: Lane, position: usize, ty: Scalar) -> Result<Value<Term>, Stuck> {
        let reply = self.calls.get(&call).ok_or("a result is used before its call")?.clone();
        let name = format!("result {position} of {}", reply.name);
        let value = self.unknown(&name, ty, &reply.arguments, |terms, raw| reply.exposure.object(terms, raw));
        self.behaviour
            .intruders
            .extend(value.provenance.is_some().then(|| (object_of(&value), self.state.reached)));
        Ok(Value { poison: reply.poison.unwrap_or(value.poison), ..value })
    }
}
