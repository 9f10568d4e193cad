//! Saturates and places what a program repeats only once.
//!
//! An *island* is a set of ops that are joined by their operands. A program has the same few again
//! and again: an address, a test of a bit, an index that is widened and scaled. [`chart`] finds them.
//! Each kind gets a [`trial`] as a function by itself, and the [`script`] of what changed there is
//! played wherever it occurs. The function's own graph gets only the rest.
//!
//! A trial sees nothing but the island's [`Part`]s, and a graph holds nothing that depends on a place.
//! So its edits refine every island with those parts, if the values that they use are available there.

mod chart;
mod script;
mod trial;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use egret_rules::{Body, Flags, Inst, InstKind, OpId, Scalar, ValueId};
use smallvec::SmallVec;

use crate::analysis::Facts;
use crate::edit::{Editor, Flow, Strategy};
use crate::engine::Engine;
use crate::memo::{Digest, Memo};
use crate::stats::{Stats, Stop};
use chart::Chart;
use trial::{Outcome, Trial};

/// A value of an island.
#[derive(Clone, PartialEq)]
enum Part {
    Literal(InstKind, Scalar),
    /// With whether it is never poison, and its facts if there are more.
    Leaf(Scalar, bool, Option<Box<Facts>>),
    Op {
        op: OpId,
        scalar: Scalar,
        flags: Flags,
        /// Earlier parts.
        operands: SmallVec<[u16; 4]>,
        /// If not, the instruction is another, which this op refines.
        is_itself: bool,
        is_directed: bool,
        is_used_outside: bool,
    },
}

/// Each word costs two products, so the small fields share one.
impl Hash for Part {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let word = |fields: [u16; 4]| fields.iter().fold(0, |all, &field| all << 16 | u64::from(field));
        match *self {
            Self::Literal(kind, scalar) => (0u8, kind, scalar).hash(state),
            Self::Leaf(scalar, is_defined, ref facts) => {
                state.write_u64(word([1, is_defined.into(), facts.is_some().into(), 0]));
                scalar.hash(state);
                facts.iter().for_each(|facts| facts.hash(state));
            }
            Self::Op { op, scalar, flags, ref operands, is_itself, is_directed, is_used_outside } => {
                let marks =
                    u16::from(is_itself) << 2 | u16::from(is_directed) << 1 | u16::from(is_used_outside);
                state.write_u64(word([2, op.index() as u16, flags, marks]));
                scalar.hash(state);
                operands.iter().for_each(|&operand| state.write_u64(operand.into()));
            }
        }
    }
}

#[derive(Default)]
struct Island {
    /// The ops are in the order of the function.
    parts: Vec<Part>,
    /// What each part is.
    values: Vec<ValueId>,
}

/// What a value is to its function's graph.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    Open,
    /// An op that a trial has dealt with.
    Settled,
    /// A leaf that such an op uses.
    Shore,
}

/// What [`Trials::settle`] did.
pub(crate) struct Settlement {
    /// By value.
    pub standings: Vec<Standing>,
    pub has_changed: bool,
    /// The worst reason for which a trial ended.
    pub stop: Stop,
}

/// The trials of all functions so far.
#[derive(Default)]
pub(crate) struct Trials {
    outcomes: Memo<Arc<Outcome>>,
    /// That of a function of one block.
    flow: OnceLock<Flow>,
}

impl Trials {
    /// Rewrites the islands of `body` that can be tried. Costs must not depend on a place, and `host`
    /// identifies that of `strategy`.
    pub fn settle(
        &self,
        engine: &Engine,
        (strategy, host): (Strategy, Digest),
        (body, flow): (&mut Body, &Flow),
        stats: &mut Stats,
    ) -> Settlement {
        let (trial, mut scripts) = (Trial { engine, strategy, flow: &self.flow }, Vec::new());
        let (mut standings, mut stop) = (vec![Standing::Open; body.insts.len()], Stop::Saturated);
        let wants_misses = engine.questions.as_ref().is_some_and(|it| !it.0.why_not.is_empty());
        let is_first = stats.growth.is_empty();
        // An island that is left to the function's own graph is counted there.
        let mut count = |outcome: &Outcome, stats: &mut Stats| {
            outcome.count(stats);
            stats.add_growth(if is_first { &outcome.growth } else { &[] });
            stop = stop.max(outcome.stop);
        };
        Chart::new(body, flow, engine).for_each_island(|Island { parts, values }| {
            let outcome = self.outcomes.get(Digest::of((host, parts)), || trial.run(parts, None).into());
            match &outcome.script {
                None => {
                    mark(&mut standings, parts, values);
                    count(&outcome, stats);
                    if let Some(journal) = stats.journal.as_mut().filter(|_| wants_misses) {
                        trial.retell(parts, (body, values), journal);
                    }
                }
                Some(script) if script.parts[..] == parts[..] => {
                    scripts.push((outcome.clone(), values.clone()))
                }
                Some(_) => {}
            }
        });
        if scripts.is_empty() {
            return Settlement { standings, has_changed: false, stop };
        }
        let mut editor = Editor::new(body, flow);
        for (outcome, values) in &scripts {
            let Some(script) = outcome.script.as_ref().filter(|it| it.fits(&editor, strategy, values)) else {
                continue;
            };
            if let Some(journal) = &mut stats.journal {
                trial.retell(&script.parts, (editor.body, values), journal);
            }
            script.play(&mut editor, values);
            mark(&mut standings, &script.parts, values);
            count(outcome, stats);
        }
        let has_changed = editor.finish();
        let is_made = |inst: &Inst| if inst.kind.is_literal() { Standing::Open } else { Standing::Settled };
        standings.extend(body.insts[standings.len()..].iter().map(is_made));
        Settlement { standings, has_changed, stop }
    }
}

fn mark(standings: &mut [Standing], parts: &[Part], values: &[ValueId]) {
    for (part, value) in parts.iter().zip(values) {
        standings[value.index()] =
            if let Part::Op { .. } = part { Standing::Settled } else { Standing::Shore };
    }
}
