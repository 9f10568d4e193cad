//! Lets a scheduler put off, skip and destructively apply the matches in a function's graph.
//!
//! The matcher reports a match only once, so those of a rule that is put off wait here. They stay
//! true meanwhile, since unions and edges are never undone, and guards are checked on applying.

use std::collections::BTreeMap;

use egg::Id;
use egret_rules::{Flags, InstKind, Term, TermKind, Type};

use crate::apply::{Instance, apply};
use crate::edit::Strategy;
use crate::graph::Graph;
use crate::matcher::{CompiledRule, Match, Matcher, Matches};
use crate::node::Head;
use crate::schedule::{Agenda, Choice, Scheduler};

/// Savings below this are rounding.
const LEAST_SAVING: f64 = 1e-9;

struct Waiting {
    registers: Box<[(Id, Flags)]>,
    exact: bool,
}

pub(crate) struct Scheduled<'a> {
    agenda: Agenda<'a>,
    strategy: Strategy<'a>,
    /// By a rule's position among the engine's: that in its matcher, and its matches.
    backlog: BTreeMap<usize, (u32, Vec<Waiting>)>,
}

impl<'a> Scheduled<'a> {
    pub fn new(scheduler: &'a dyn Scheduler, strategy: Strategy<'a>) -> Self {
        Self { agenda: Agenda::new(scheduler), strategy, backlog: BTreeMap::new() }
    }

    /// Returns whether any match is waiting.
    pub(super) fn begin_round(&mut self, round: usize, is_idle: bool) -> bool {
        self.agenda.begin_round(round, is_idle);
        !self.backlog.is_empty()
    }

    /// Leaves in `found` the matches, old and new, whose turn it is. Up to `limit` of a rule's others wait.
    pub(super) fn sift(&mut self, matcher: &Matcher, found: &mut Matches, limit: usize) {
        self.backlog.retain(|&number, (rule, waiting)| {
            let is_ours = matcher.rules.get(*rule as usize).is_some_and(|it| it.number == number);
            for Waiting { registers, exact } in waiting.iter().filter(|_| is_ours) {
                found.matches.push(Match {
                    rule: *rule,
                    registers: found.registers.len() as u32,
                    exact: *exact,
                });
                found.registers.extend(registers);
            }
            !is_ours
        });
        let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
        found.matches.iter().for_each(|it| *counts.entry(it.rule).or_default() += 1);
        for (rule, count) in counts {
            let compiled = &matcher.rules[rule as usize];
            match self.agenda.turn(compiled.number, compiled.proved.rule().name()) {
                Some(turn) if count <= self.agenda.scheduler.match_limit(turn) => continue,
                Some(turn) => self.agenda.postpone(compiled.number, turn),
                None => {}
            }
            found.truncated |= count > limit;
            self.backlog.insert(compiled.number, (rule, Vec::new()));
        }
        found.matches.retain(|it| {
            let compiled = &matcher.rules[it.rule as usize];
            let Some((_, waiting)) = self.backlog.get_mut(&compiled.number) else { return true };
            let registers = &found.registers[it.registers as usize..][..compiled.terms.len()];
            waiting.extend(
                (waiting.len() < limit).then(|| Waiting { registers: registers.into(), exact: it.exact }),
            );
            false
        });
    }

    /// Does with a match what the scheduler chooses. Returns whether the graph learnt something.
    pub(super) fn apply(
        &self,
        graph: &mut Graph,
        rule: &CompiledRule,
        registers: &[(Id, Flags)],
        exact: bool,
    ) -> bool {
        let Some(turn) = self.agenda.turn(rule.number, rule.proved.rule().name()) else { return false };
        let choice = self.agenda.scheduler.choose(turn, &|| self.saving(graph, rule, registers));
        let is_new = choice != Choice::Skip && apply(graph, rule, registers, exact);
        if is_new && choice == Choice::Replace {
            forget_root(graph, &rule.terms[0], registers);
        }
        is_new
    }

    /// Compares the ops of the two sides. Placement later finds which of them have other uses.
    fn saving(&self, graph: &Graph, rule: &CompiledRule, registers: &[(Id, Flags)]) -> f64 {
        let Ok(instance) = Instance::new(graph, rule, registers) else { return 0.0 };
        let shape = graph.class(registers[0].0).ty.shape;
        let ty = |term: &Term| Type { scalar: term.sort.resolve(&instance.types), shape };
        let sides = rule.proved.rule();
        let saving = self.cost(sides.left(), &ty) - self.cost(sides.right(), &ty);
        if saving.abs() < LEAST_SAVING { 0.0 } else { saving }
    }

    fn cost(&self, term: &Term, ty: &impl Fn(&Term) -> Type) -> f64 {
        let TermKind::Op { op, operands, .. } = &term.kind else { return 0.0 };
        // A pattern does not say what its constants are, so each operand is priced as a value.
        let sketch = self
            .strategy
            .sketch(InstKind::Op(*op), ty(term), 0..operands.len(), |at| (ty(&operands[at]), None));
        self.strategy.cost(&sketch) + operands.iter().map(|operand| self.cost(operand, ty)).sum::<f64>()
    }
}

/// Hides the node that was matched at the root, with its operands in either order if they commute.
fn forget_root(graph: &mut Graph, pattern: &Term, registers: &[(Id, Flags)]) {
    let TermKind::Op { op, operands, .. } = &pattern.kind else { return };
    let ((root, flags), matched) = (registers[0], &registers[1..=operands.len()]);
    graph.hide(root, |graph, node| {
        let is_same =
            |(&child, &(class, _)): (&Id, &(Id, Flags))| graph.simplest(child) == graph.simplest(class);
        node.head == Head::Op(*op, flags, None)
            && (node.children.iter().zip(matched).all(is_same)
                || graph.library.op(*op).is_commutative()
                    && node.children.iter().rev().zip(matched).all(is_same))
    });
}
