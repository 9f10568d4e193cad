//! Executes one side on formulas, block by block, with the paths merged where they meet.

use std::collections::BTreeMap;
use std::time::Instant;

use egret_rules::Value;
use egret_rules::model::{Action, Exit, Function, Lane};
use rustc_hash::FxHashMap;

use super::escapes::Handed;
use super::induction::Induction;
use super::memory::Memory;
use super::objects::TIME_BITS;
use super::pair::{Code, Pair, Side};
use super::state::{Behaviour, Edge, Leave, Logged, Segment, State, World};
use crate::term::Term;

/// Execution gives up beyond this many terms, which bounds its memory.
const MAX_TERMS: usize = 6_000_000;

/// Why an execution was given up.
pub(super) type Stuck = String;

/// What is done about loops.
pub(super) enum Plan<'p> {
    /// Control may go back this often in all.
    Unroll(u32),
    Induct(&'p mut Induction),
}

pub(super) struct Executor<'a, 'w, 't> {
    pub pair: &'a Pair<'a>,
    pub side: Side,
    pub code: &'a Code<'a>,
    pub function: &'a Function,
    pub world: &'w mut World<'t>,
    pub plan: Plan<'w>,
    pub state: State,
    pub behaviour: Behaviour<'a>,
    pub segment: u32,
    /// How often control has gone back so far.
    pub round: u32,
    pub values: Vec<Option<Value<Term>>>,
    /// For each call, what its results are functions of.
    pub calls: FxHashMap<Lane, super::calls::Reply>,
    /// Whether a call may have freed less than the model allows.
    pub has_vague_frees: bool,
    pub handed: Handed,
    /// For the instruction that is about to be logged.
    remark: Option<&'static str>,
    /// The choice that each op made for its operands, so that a repeat of it can make the same.
    pub chosen: FxHashMap<(egret_rules::OpId, Vec<Term>), String>,
}

impl<'a, 'w, 't> Executor<'a, 'w, 't> {
    pub fn run(
        pair: &'a Pair<'a>,
        side: Side,
        world: &'w mut World<'t>,
        plan: Plan<'w>,
        deadline: Instant,
    ) -> Result<Behaviour<'a>, Stuck> {
        let (code, start) = (&pair[side], world.terms.int(TIME_BITS, 0));
        let (locals, values) = Default::default();
        let state = State {
            reached: Term::TRUE,
            memory: Memory::INITIAL,
            time: start,
            last_free: start,
            locals,
            values,
        };
        let (function, values, (behaviour, calls, chosen)) =
            (code.function, vec![None; code.function.steps.len()], Default::default());
        let mut executor = Self {
            pair,
            side,
            code,
            function,
            world,
            plan,
            state,
            behaviour,
            segment: 0,
            round: 0,
            has_vague_frees: pair.may_hinder_frees(),
            handed: Handed::default(),
            remark: None,
            values,
            calls,
            chosen,
        };
        executor.declare_globals()?;
        let mut pending =
            BTreeMap::from([((0, 0), vec![Edge { state: executor.state.clone(), phis: Vec::new() }])]);
        while let Some(((round, position), edges)) = pending.pop_first() {
            if Instant::now() >= deadline {
                return Err("timed out".to_owned());
            }
            if executor.world.terms.len() > MAX_TERMS {
                return Err(format!("too large: it takes more than {MAX_TERMS} terms"));
            }
            let block = code.flow.order[position];
            let Some(edge) = executor.world.merge(edges) else { continue };
            executor.round = round;
            for (next, edge) in executor.block(block, edge)? {
                let goes_back = code.flow.goes_back(block, next);
                let round = round + u32::from(goes_back);
                let onward = match executor.plan {
                    Plan::Unroll(bound) if round > bound => {
                        executor.behaviour.overruns.push(edge.state.reached);
                        continue;
                    }
                    Plan::Unroll(_) => Some(edge),
                    Plan::Induct(_) => executor.arrive((block, next), edge),
                };
                pending.entry((round, code.flow.position(next))).or_default().extend(onward);
            }
        }
        if let (Plan::Induct(induction), Side::Source) = (executor.plan, side) {
            induction.source_values = executor.values;
            for (&block, segment) in &executor.behaviour.segments {
                let is_undefined = executor.world.terms.any(segment.faults.iter().copied());
                induction.is_defined.insert(block, executor.world.terms.not(is_undefined));
            }
        }
        Ok(executor.behaviour)
    }

    pub fn segment(&mut self) -> &mut Segment<'a> {
        self.behaviour.segments.entry(self.segment).or_default()
    }

    /// Whether steps run more than once.
    fn is_unrolling(&self) -> bool {
        matches!(self.plan, Plan::Unroll(_)) && !self.code.flow.loops.is_empty()
    }

    pub fn set(&mut self, lane: Lane, value: Value<Term>) {
        if self.is_unrolling() {
            self.state.values.insert(lane, value);
        } else {
            self.values[lane.index()] = Some(value);
        }
    }

    pub fn get(&mut self, lane: Lane) -> Result<Value<Term>, Stuck> {
        if let Some(known) = self.values[lane.index()].as_ref().or_else(|| self.state.values.get(&lane)) {
            return Ok(known.clone());
        }
        let value = self.leaf(lane)?;
        if self.function[lane].action != Action::Undef || !self.is_unrolling() {
            self.values[lane.index()] = Some(value.clone());
        }
        Ok(value)
    }

    fn get_all(&mut self, lanes: &[Lane]) -> Result<Vec<Value<Term>>, Stuck> {
        lanes.iter().map(|&lane| self.get(lane)).collect()
    }

    /// Notes that the behaviour is undefined here if `condition` holds.
    pub fn fault(&mut self, condition: Term) {
        let fault = self.world.terms.and(self.state.reached, condition);
        if fault != Term::FALSE {
            self.segment().faults.push(fault);
        }
    }

    /// In a run on numbers, explains the present instruction if `condition` holds.
    pub fn remark(&mut self, condition: Term, remark: &'static str) {
        self.remark =
            self.remark.or((condition == Term::TRUE && self.state.reached == Term::TRUE).then_some(remark));
    }

    /// Notes that a counterexample is not to be believed if `condition` holds here.
    pub fn suspect(&mut self, condition: Term, reason: &str) {
        let condition = self.world.terms.and(self.state.reached, condition);
        if condition != Term::FALSE && matches!(self.plan, Plan::Unroll(_)) {
            self.behaviour.suspicions.push((condition, reason.to_owned()));
        }
    }

    /// Returns the edges out of the block that control may take.
    fn block(&mut self, number: u32, edge: Edge) -> Result<Vec<(u32, Edge)>, Stuck> {
        let (function, code) = (self.function, self.code);
        let (Edge { state, phis }, block) = (self.meet(number, edge)?, &function.blocks[number as usize]);
        self.state = state;
        code.phis(number).zip(phis).for_each(|(lane, value)| self.set(lane, value));
        for run in block.steps.chunk_by(|&a, &b| function[a].label == function[b].label) {
            let was_reached = self.state.reached;
            for &lane in run.iter().filter(|&&lane| !matches!(function[lane].action, Action::Phi(_))) {
                let operands = self.get_all(&function[lane].operands)?;
                let operands = self.like_partners(lane, operands)?;
                let value = self.step(lane, &operands)?;
                self.set(lane, value.unwrap_or(Value::integer(Term::FALSE, Term::FALSE)));
            }
            self.log(function[run[0]].label, was_reached, run[0] != block.steps[0]);
        }
        let (mut edges, was_reached) = (Vec::new(), self.state.reached);
        match &block.exit {
            Exit::Return(lanes) if function.effects.may_return => {
                let (reached, results, memory) =
                    (self.state.reached, self.get_all(lanes)?, self.state.memory);
                results.iter().for_each(|result| self.escape(result));
                self.segment().leaves.push(Leave { reached, results: Some(results), memory });
            }
            Exit::Branch(cases, otherwise) => {
                let (mut rest, mut ways) = (self.state.reached, BTreeMap::new());
                for &(lane, next) in cases {
                    let condition = self.get(lane)?;
                    let (is_poison, taken) = (
                        self.world.terms.and(rest, condition.poison),
                        self.world.terms.and(rest, condition.bits),
                    );
                    self.fault(is_poison);
                    ways.entry(next)
                        .and_modify(|way| *way = self.world.terms.or(*way, taken))
                        .or_insert(taken);
                    rest = self.world.terms.unless(rest, condition.bits);
                }
                ways.entry(*otherwise)
                    .and_modify(|way| *way = self.world.terms.or(*way, rest))
                    .or_insert(rest);
                for (next, taken) in ways.into_iter().filter(|way| way.1 != Term::FALSE) {
                    edges.push((next, self.edge(number, next, taken)?));
                }
            }
            _ => self.fault(Term::TRUE),
        }
        self.log(block.label, was_reached, !block.steps.is_empty());
        Ok(edges)
    }

    fn edge(&mut self, from: u32, to: u32, reached: Term) -> Result<Edge, Stuck> {
        let mut phis = Vec::new();
        for phi in self.code.phis(to) {
            let value =
                self.get(self.code.incoming(phi, from).ok_or("a phi lacks a value for a predecessor")?)?;
            phis.push(self.like_incoming(phi, from, value));
        }
        Ok(Edge { phis, state: State { reached, ..self.state.clone() } })
    }

    /// In a run on numbers, notes what an instruction gave. If it `was_split`, the last entry may be of
    /// an earlier part of it.
    fn log(&mut self, label: Option<usize>, was_reached: Term, was_split: bool) {
        let has_ended = self.behaviour.log.last().is_some_and(|last| last.is_undefined);
        let (Some(label), Term::TRUE, true) =
            (label, was_reached, self.world.terms.pinned.is_some() && !has_ended)
        else {
            return;
        };
        let values = self.get_all(&self.function.labels[label].lanes).unwrap_or_default();
        let is_undefined = self.segment().faults.contains(&Term::TRUE);
        let earlier = self.behaviour.log.pop_if(|last| last.label == label && was_split);
        let remark = self.remark.take().or(earlier.and_then(|it| it.remark));
        self.behaviour.log.push(Logged { label, values, is_undefined, remark });
    }
}
