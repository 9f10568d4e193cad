//! Proofs by induction: the sides meet at each loop header, in states that correspond.
//!
//! Each function is executed once, without its back edges. At a header, all that the loop can change
//! becomes unknown, and the same unknown on both sides. What is left to show is that on every edge
//! into a header the target's state refines the source's. The target may then go on from the
//! source's state, since refining a function's inputs refines all that it does.
//!
//! In lockstep they meet in this way at every block, and even before each instruction that both
//! have. A large function then falls into many small questions.

use egret_rules::Value;
use egret_rules::model::{Action, Lane};
use rustc_hash::FxHashMap;

use super::compare::fails_to_refine;
use super::execute::{Executor, Plan, Stuck};
use super::memory::Change;
use super::objects::TIME_BITS;
use super::pair::{Pair, Side};
use super::state::{Edge, State, choose};
use crate::solve::{Answer, Effort, Solver};
use crate::term::{Role, Term};

/// A block's calls are numbered from its position times this, which no path through one exceeds.
const CALLS_PER_BLOCK: i128 = 1 << 22;

pub(super) struct Induction {
    pub is_lockstep: bool,
    /// For a phi of a loop header, the phi of the source whose value it shares.
    pub leaders: FxHashMap<(Side, Lane), Lane>,
    /// What the source has at the start of each block where the sides meet, and when it gets there.
    starts: FxHashMap<u32, (State, Term)>,
    /// In lockstep, when the source takes each edge, and when it is defined in each block.
    edges: FxHashMap<(u32, u32), Term>,
    pub is_defined: FxHashMap<u32, Term>,
    pub source_values: Vec<Option<Value<Term>>>,
    /// For whether two values may be taken for one.
    solver: Solver,
    /// The goals that it has ruled out to that end.
    pub settled: Vec<Term>,
}

/// What a loop may change, on either side.
#[derive(Clone, Copy, Default)]
pub(super) struct Changes {
    pub memory: bool,
    /// Memory, or which objects are alive or have escaped.
    pub anything: bool,
    pub allocates: bool,
}

impl Pair<'_> {
    pub fn changes(&self, number: usize) -> Changes {
        let mut changes = Changes::default();
        for code in [&self.source, &self.target] {
            for &lane in code.flow.loops[number]
                .1
                .iter()
                .flat_map(|&block| &code.function.blocks[block as usize].steps)
            {
                match &code.function[lane].action {
                    Action::Allocate { .. } => changes.allocates = true,
                    Action::Store(_) | Action::Copy { .. } | Action::Fill | Action::Lifetime { .. } => {
                        changes.memory = true
                    }
                    Action::Address => changes.anything = true,
                    Action::Call(call) => {
                        let takes_pointer = code.function[lane]
                            .operands
                            .iter()
                            .any(|&it| code.function[it].ty == egret_rules::Scalar::Pointer);
                        changes.memory |= call.effects.writes != egret_rules::model::Reach::Nothing;
                        changes.anything |= call.effects.may_free || takes_pointer;
                    }
                    _ => {}
                }
            }
        }
        Changes { anything: changes.anything || changes.memory, ..changes }
    }

    /// Whether loops correspond closely enough for an induction, which does not show that they end.
    pub fn allows_induction(&self) -> bool {
        let (source, target) = (&self.source.flow, &self.target.flow);
        let promises_an_end = self.source.function.effects.may_hang && !self.target.function.effects.may_hang;
        (!promises_an_end || target.loops.is_empty())
            && source.is_reducible
            && target.is_reducible
            && source.loops.len() == target.loops.len()
            && !(0..source.loops.len()).any(|number| self.changes(number).allocates)
    }

    pub fn has_same_blocks(&self) -> bool {
        let edges = |side: Side, block: u32| {
            self[side].function.blocks[block as usize].successors().collect::<std::collections::BTreeSet<_>>()
        };
        self.source.flow.order == self.target.flow.order
            && self.source.flow.order.iter().all(|&it| edges(Side::Source, it) == edges(Side::Target, it))
    }
}

impl Induction {
    pub fn new(is_lockstep: bool, leaders: FxHashMap<(Side, Lane), Lane>, solver: Solver) -> Self {
        Self {
            is_lockstep,
            leaders,
            starts: FxHashMap::default(),
            edges: FxHashMap::default(),
            is_defined: FxHashMap::default(),
            source_values: Vec::new(),
            solver,
            settled: Vec::new(),
        }
    }
}

impl Executor<'_, '_, '_> {
    /// The source's block, if the sides meet at `block`.
    fn meeting(&self, block: u32) -> Option<u32> {
        match &self.plan {
            Plan::Induct(induction) if induction.is_lockstep => Some(block),
            Plan::Induct(_) => Some(self.pair.source.flow.loops[self.code.flow.loop_headed_by(block)?].0),
            Plan::Unroll(_) => None,
        }
    }

    /// Records an edge for comparison. Returns it if execution goes on along it.
    pub fn arrive(&mut self, (from, to): (u32, u32), mut edge: Edge) -> Option<Edge> {
        let goes_back = self.code.flow.goes_back(from, to);
        if let Some(meeting) = self.meeting(to) {
            self.segment().arrivals.entry((meeting, goes_back)).or_default().push(edge.clone());
        }
        let (entered, faults) = (self.segment().entered, self.segment().faults.clone());
        if let (Some(entered), Plan::Induct(induction)) = (entered, &mut self.plan) {
            if self.side == Side::Source {
                let terms = &mut *self.world.terms;
                let (is_undefined, is_taken) = (terms.any(faults), terms.and(entered, edge.state.reached));
                induction.edges.insert((from, to), terms.unless(is_taken, is_undefined));
            }
            edge.state.reached = *induction.edges.get(&(from, to))?;
        }
        (!goes_back).then_some(edge)
    }

    /// In lockstep, what the partner of `phi` gets from the block `from`, if `value` refines that.
    pub fn like_incoming(&mut self, phi: Lane, from: u32, value: Value<Term>) -> Value<Term> {
        let source = &self.pair.source;
        let is_here = |partner: &Lane| {
            self.side == Side::Target && source.blocks[partner.index()] == self.code.blocks[phi.index()]
        };
        let theirs = self.code.partners[phi.index()]
            .filter(is_here)
            .and_then(|partner| source.incoming(partner, from));
        self.like_source(theirs, value)
    }

    /// What `block` starts with, given what its forward edges bring.
    pub fn meet(&mut self, block: u32, mut edge: Edge) -> Result<Edge, Stuck> {
        let (Some(meeting), Plan::Induct(induction)) = (self.meeting(block), &self.plan) else {
            return Ok(edge);
        };
        let (is_lockstep, theirs, header) = (
            induction.is_lockstep,
            induction.starts.get(&meeting).cloned(),
            self.code.flow.loop_headed_by(block),
        );
        let (mut entered, changes_state) =
            (edge.state.reached, header.is_some_and(|number| self.pair.changes(number).anything));
        match (self.side, theirs) {
            (Side::Source, _) => self.generalise(meeting, header.filter(|_| changes_state), &mut edge.state),
            (_, Some((state, condition))) if is_lockstep || changes_state => {
                if edge.state.locals.keys().any(|local| !state.locals.contains_key(local)) {
                    return Err("the target has an object on its stack that the source lacks".to_owned());
                }
                (edge.state, entered) = (State { reached: entered, ..state }, condition);
            }
            (_, Some((state, _))) => edge.state.time = state.time,
            (_, None) => return Err("the target reaches a block that the source does not".to_owned()),
        }
        if is_lockstep {
            (self.segment, edge.state.reached) = (meeting, Term::TRUE);
            self.segment().entered = Some(entered);
        }
        let phis: Vec<Lane> = self.code.phis(block).collect();
        for (position, &phi) in phis.iter().enumerate() {
            if let Some(number) = header {
                edge.phis[position] = self.loop_phi(phi, number, &edge.phis[position])?;
            }
            self.set(phi, edge.phis[position].clone());
        }
        if let (Plan::Induct(induction), Side::Source) = (&mut self.plan, self.side) {
            induction.starts.insert(meeting, (edge.state.clone(), entered));
        }
        Ok(edge)
    }

    fn generalise(&mut self, block: u32, changing_loop: Option<usize>, state: &mut State) {
        let terms = &mut *self.world.terms;
        state.time = terms.int(TIME_BITS, self.code.flow.position(block) as i128 * CALLS_PER_BLOCK);
        let Some(number) = changing_loop else { return };
        let has_lifetimes =
            self.function.steps.iter().any(|step| matches!(step.action, Action::Lifetime { .. }));
        state.last_free = state.time;
        if self.pair.changes(number).memory {
            state.memory = self.world.histories.after(state.memory, Change::Loop(number));
        }
        for (&object, local) in &mut state.locals {
            let mut unknown =
                |what: &str| terms.unknown(&format!("{what} in loop {number}"), Role::Exception, &[object]);
            let (is_alive, escapes) = (unknown("is alive"), unknown("has escaped"));
            local.is_alive = if has_lifetimes { is_alive } else { local.is_alive };
            local.has_escaped = terms.or(local.has_escaped, escapes);
        }
    }

    /// A phi that only picks among values from before the loop is one of those.
    fn loop_phi(&mut self, phi: Lane, number: usize, on_entry: &Value<Term>) -> Result<Value<Term>, Stuck> {
        if let Plan::Induct(induction) = &self.plan
            && let Some(&leader) = induction.leaders.get(&(self.side, phi))
        {
            let values = if self.side == Side::Source { &self.values } else { &induction.source_values };
            return Ok(values[leader.index()].clone().ok_or("a phi follows one that has no value")?);
        }
        let (step, (header, body)) = (&self.function[phi], &self.code.flow.loops[number]);
        let Action::Phi(blocks) = &step.action else { return Ok(on_entry.clone()) };
        let from_inside = blocks
            .iter()
            .zip(&step.operands)
            .filter(|&(from, &lane)| body.contains(from) && lane != phi)
            .map(|(_, &lane)| lane);
        let (from_inside, name): (Vec<Lane>, _) =
            (from_inside.collect(), format!("phi {} of the {:?}", phi.0, self.side));
        let is_invariant = |lane: &Lane| {
            self.code.blocks[lane.index()].is_none_or(|block| !self.code.flow.goes_back(block, *header))
        };
        if !from_inside.iter().all(is_invariant) {
            return Ok(self.unknown(&name, step.ty, &[], |_, raw| raw));
        }
        from_inside.into_iter().try_fold(on_entry.clone(), |otherwise, lane| {
            let (value, is_taken) = (
                self.get(lane)?,
                self.world.terms.unknown(&format!("{name} is {}", lane.0), Role::Exception, &[]),
            );
            Ok(choose(self.world.terms, is_taken, &value, &otherwise))
        })
    }

    /// In lockstep, the operands of the same step of the source, as far as `operands` refine them.
    pub fn like_partners(
        &mut self,
        lane: Lane,
        operands: Vec<Value<Term>>,
    ) -> Result<Vec<Value<Term>>, Stuck> {
        let source = &self.pair.source;
        let is_here = |partner: &Lane| {
            self.side == Side::Target && source.blocks[partner.index()] == self.code.blocks[lane.index()]
        };
        let Some(partner) = self.code.partners[lane.index()].filter(is_here) else { return Ok(operands) };
        let theirs = &source.function[partner].operands;
        let operands: Vec<_> =
            theirs.iter().zip(operands).map(|(&theirs, ours)| self.like_source(Some(theirs), ours)).collect();
        let mixes_undef =
            self.shares_undef() && self.pair.from_undef.as_ref().is_some_and(|steps| steps.contains(&lane));
        match &self.plan {
            Plan::Induct(induction)
                if mixes_undef
                    && theirs
                        .iter()
                        .zip(&operands)
                        .any(|(it, ours)| induction.source_values[it.index()].as_ref() != Some(ours)) =>
            {
                Err("the target does something else with `undef`".to_owned())
            }
            _ => Ok(operands),
        }
    }

    fn like_source(&mut self, theirs: Option<Lane>, ours: Value<Term>) -> Value<Term> {
        let entered = self.segment().entered;
        let (Plan::Induct(induction), Side::Target, Some(entered), Some(theirs)) =
            (&mut self.plan, self.side, entered, theirs)
        else {
            return ours;
        };
        let terms = &mut *self.world.terms;
        let is_alike = |theirs: &Value<Term>| {
            terms.bits(theirs.bits) == terms.bits(ours.bits)
                && theirs.provenance.is_some() == ours.provenance.is_some()
        };
        let Some(theirs) =
            induction.source_values[theirs.index()].clone().filter(is_alike).filter(|theirs| *theirs != ours)
        else {
            return ours;
        };
        let ways = fails_to_refine(terms, &theirs, &ours);
        for goal in ways {
            let in_context = terms.all([
                goal,
                entered,
                induction.is_defined.get(&self.segment).copied().unwrap_or(Term::TRUE),
            ]);
            let mut is_impossible =
                |goal| matches!(induction.solver.find(terms, goal, Effort::QUICK), Answer::Impossible);
            match [goal, in_context].into_iter().find(|&goal| is_impossible(goal)) {
                Some(settled) => induction.settled.push(settled),
                None => return ours,
            }
        }
        theirs
    }
}
