//! Applies directed rules, which are sequences and rules on floats, to the function itself.
//!
//! Neither kind fits an e-graph: a sequence has effects, and a float rule narrows a choice. Each
//! block is read from top to bottom, and the rules are tried that end at the instruction just
//! read. What a rewrite makes is read again. [`matching`] finds a left side, [`instance`] checks
//! that the proof covers it, [`planner`] places the right side, and [`plan`] prices and makes it.

mod classes;
mod conditions;
mod explain;
mod fold;
mod index;
mod instance;
mod matching;
mod plan;
mod planner;
mod scene;

use egret_rules::{Body, Inst, InstKind, StepKind, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::OpAnalysis;
use crate::edit::{Flow, Strategy, remove_dead};
use crate::program::Program;
use crate::stats::Stats;
use conditions::Conditions;
pub(crate) use index::Directed;
use index::DirectedRule;
use instance::Instance;
use plan::Plan;
use scene::Scene;

/// A function takes this many rewrites for each instruction that it starts with, so any rules end.
const REWRITES_PER_INSTRUCTION: usize = 8;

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
    /// The rules whose misses are wanted.
    asked: Vec<&'a DirectedRule<'a>>,
    /// The rules that have led to an instruction. Each fires on it again only for a gain.
    history: FxHashMap<ValueId, SmallVec<[usize; 2]>>,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        rules: &'a Directed,
        analyses: &'a [OpAnalysis],
        strategy: Strategy<'a>,
        size: usize,
        asked: &[usize],
    ) -> Self {
        let asked = asked.iter().filter_map(|&number| rules.numbered(number)).collect();
        let limit = REWRITES_PER_INSTRUCTION * size;
        Self { rules, analyses, strategy, limit, rewrites: 0, asked, history: FxHashMap::default() }
    }

    pub fn has_fired(&self) -> bool {
        self.rewrites > 0
    }

    /// Rewrites `body`, which has no dead instructions, and says whether anything changed.
    pub fn run(&mut self, body: &mut Body, flow: &mut Flow, stats: &mut Stats) -> bool {
        if let Some(journal) = &mut stats.journal {
            self.asked.iter().for_each(|rule| explain::note_absence(self.strategy.library, rule, journal));
        }
        let has_floats = || body.insts.iter().any(|inst| inst.ty.scalar.format().is_some());
        if self.rules.is_empty()
            || self.asked.is_empty() && !has_floats() && !self.rules.may_apply_without_floats(body)
        {
            return false;
        }
        let mut conditions = Conditions::new(body, &flow.dominators);
        let (mut program, before) = (Program::new(body), self.rewrites);
        for &block in flow.dominators.preorder() {
            program.enter(block);
            conditions.block = block;
            while let Some(value) = program.advance() {
                if let Some(constant) = self.fold(&program, value) {
                    stats.note(value, "fold-float-constants");
                    Plan::folding(&program, value, constant).commit(&mut program);
                    self.rewrites += 1;
                } else if let Some((rule, plan)) = self.find(&program, &conditions, value, stats) {
                    let mut history = self.history.get(&value).cloned().unwrap_or_default();
                    if !history.contains(&rule) {
                        history.push(rule);
                    }
                    let made = plan.commit(&mut program);
                    self.history.extend(made.into_iter().map(|value| (value, history.clone())));
                    *stats.applications.entry(rule).or_default() += 1;
                    self.rewrites += 1;
                } else {
                    conditions.note(&program, self.strategy.library, value);
                }
            }
        }
        if self.rewrites > before {
            remove_dead(body, flow);
            flow.refresh_memory(body);
        }
        self.rewrites > before
    }

    fn fold(&self, program: &Program, value: ValueId) -> Option<Inst> {
        let inst = program.meaning(value);
        let InstKind::Op(op) = inst.kind else { return None };
        let op = Some(self.strategy.library.op(op))
            .filter(|op| op.is_float_op() && !program.body.has_float_modes)?;
        let operands: SmallVec<[&Inst; 3]> =
            inst.operands.iter().map(|&it| &program.body[program.body.resolve(it)]).collect();
        fold::fold(op, inst, &operands)
    }

    /// The first rule that applies with `last` as the end of its left side.
    fn find(
        &self,
        program: &Program,
        conditions: &Conditions,
        last: ValueId,
        stats: &mut Stats,
    ) -> Option<(usize, Plan)> {
        let (library, analyses, rules) = (self.strategy.library, self.analyses, self.rules);
        let scene = Scene { program, library, analyses, rules, conditions, known_views: Default::default() };
        if let Some(journal) = &mut stats.journal {
            self.asked.iter().for_each(|rule| explain::examine(&scene, rule, last, self.strategy, journal));
        }
        rules.rewrites(program.body, last).take_while(|_| self.rewrites < self.limit).find_map(|rule| {
            let plan = matching::search(&scene, rule, last, index::VIEW_DEPTH, &mut |found| {
                stats.matches += 1;
                let instance = Instance::new(&scene, rule, found)?;
                let plan = Plan::new(&instance, self.strategy)?;
                let is_repeat =
                    || self.history.get(&last).is_some_and(|history| history.contains(&rule.number));
                (plan.saving > 0.0 || plan.saving == 0.0 && !is_repeat()).then(|| {
                    stats
                        .journal
                        .iter_mut()
                        .for_each(|journal| explain::note_use(&instance, rule, last, journal));
                    plan
                })
            });
            Some((rule.number, plan?))
        })
    }
}
