//! Applies directed rules, which are sequences and rules on floats, to the function itself.
//!
//! Neither kind fits an e-graph: a sequence has effects, and a float rule narrows a choice. Each
//! block is read from top to bottom, and the rules are tried that end at the instruction just
//! read. What a rewrite makes is read again. [`matching`] finds a left side, [`instance`] checks
//! that the proof covers it, and [`plan`] places and prices the right side.

mod instance;
mod matching;
mod plan;

use egret_rules::{Body, InstKind, Library, ProvedRule, Reference, StepKind, Term, TermKind, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::OpAnalysis;
use crate::edit::{Flow, Strategy, remove_dead};
use crate::program::Program;
use crate::stats::Stats;
use instance::Instance;
use plan::Plan;

/// A function takes this many rewrites for each instruction that it starts with, so any rules end.
const REWRITES_PER_INSTRUCTION: usize = 8;

struct DirectedRule<'a> {
    proved: ProvedRule<'a>,
    /// Its position among the engine's rules.
    number: usize,
    /// The steps of its left side; none if that is a term.
    steps: Vec<(StepKind, &'a [Term])>,
    references: [Vec<Reference>; 2],
}

impl DirectedRule<'_> {
    fn writes(&self) -> bool {
        self.references.iter().flatten().any(|reference| reference.writes)
    }
}

/// The directed rules, by the kind of the last instruction that they match.
pub(crate) struct Directed<'a>(FxHashMap<InstKind, Vec<DirectedRule<'a>>>);

impl<'a> Directed<'a> {
    /// Each rule comes with its position among the engine's.
    pub fn new(library: &Library, rules: Vec<(usize, ProvedRule<'a>)>) -> Self {
        let mut by_kind: FxHashMap<InstKind, Vec<DirectedRule>> = FxHashMap::default();
        for (number, proved) in rules {
            let (left, references) = (proved.rule().left(), proved.rule().references(library));
            let steps: Vec<_> = left.steps().collect();
            let kind = match left.kind {
                TermKind::Op { op, .. } => Some(InstKind::Op(op)),
                _ => steps.last().and_then(|&(kind, _)| instruction_of(kind)),
            };
            if let Some(kind) = kind {
                by_kind.entry(kind).or_default().push(DirectedRule { proved, number, steps, references });
            }
        }
        Self(by_kind)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn instruction_of(step: StepKind) -> Option<InstKind> {
    match step {
        StepKind::Store => Some(InstKind::Store),
        StepKind::Load => Some(InstKind::Load),
        StepKind::Assume => Some(InstKind::Assume),
        StepKind::Return => Some(InstKind::Return),
        StepKind::Let => None,
    }
}

/// The directed rules at work on one function.
pub(crate) struct Rewriter<'a> {
    rules: &'a Directed<'a>,
    analyses: &'a [OpAnalysis<'a>],
    strategy: Strategy<'a>,
    limit: usize,
    rewrites: usize,
    /// The rules that have led to an instruction. Each fires on it again only for a gain.
    history: FxHashMap<ValueId, SmallVec<[usize; 2]>>,
}

impl<'a> Rewriter<'a> {
    pub fn new(rules: &'a Directed, analyses: &'a [OpAnalysis], strategy: Strategy<'a>, size: usize) -> Self {
        let limit = REWRITES_PER_INSTRUCTION * size;
        Self { rules, analyses, strategy, limit, rewrites: 0, history: FxHashMap::default() }
    }

    pub fn has_fired(&self) -> bool {
        self.rewrites > 0
    }

    /// Rewrites `body`, which has no dead instructions, and says whether anything changed.
    pub fn run(&mut self, body: &mut Body, flow: &mut Flow, stats: &mut Stats) -> bool {
        if self.rules.is_empty() {
            return false;
        }
        let (mut program, before) = (Program::new(body), self.rewrites);
        for &block in flow.dominators.preorder() {
            program.enter(block);
            while let Some(value) = program.advance() {
                if let Some((rule, plan)) = self.find(&program, value, stats) {
                    let mut history = self.history.get(&value).cloned().unwrap_or_default();
                    if !history.contains(&rule) {
                        history.push(rule);
                    }
                    let made = plan.commit(&mut program);
                    self.history.extend(made.into_iter().map(|value| (value, history.clone())));
                    *stats.applications.entry(rule).or_default() += 1;
                    self.rewrites += 1;
                }
            }
        }
        if self.rewrites > before {
            remove_dead(body, flow);
            *flow = Flow::new(body);
        }
        self.rewrites > before
    }

    /// The first rule that applies with `last` as the end of its left side.
    fn find(&self, program: &Program, last: ValueId, stats: &mut Stats) -> Option<(usize, Plan)> {
        let rules = self.rules.0.get(&program.meaning(last).kind).filter(|_| self.rewrites < self.limit)?;
        rules.iter().find_map(|rule| {
            let is_repeat = self.history.get(&last).is_some_and(|history| history.contains(&rule.number));
            let plan = matching::search(program, self.strategy.library, rule, &mut |found| {
                stats.matches += 1;
                let instance = Instance::new(program, self.strategy.library, self.analyses, rule, found)?;
                Plan::new(&instance, self.strategy)
                    .filter(|it| it.saving > 0.0 || it.saving == 0.0 && !is_repeat)
            });
            Some((rule.number, plan?))
        })
    }
}
