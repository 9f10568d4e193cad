//! Finds how near a rule came to changing a function.

use egg::Id;
use egret_rules::{Library, ProvedRule, TermKind};

use super::text::{show_class, show_instance};
use super::{Journal, partial};
use crate::apply::{Instance, Refusal};
use crate::graph::{Changes, Graph};
use crate::matcher::{Matcher, search};
use crate::node::Head;
use crate::stats::Stop;

/// Matches are looked at up to this many.
const MAX_MATCHES: usize = 10_000;

/// What kept a rule from changing a function, earliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// With how many parts of the left side fit.
    Shape(u32),
    Types,
    Guard,
    Proof,
    /// The right side cannot be had here.
    RightSide,
    /// Another rule got there first.
    Forestalled,
    /// It added a term that no instruction is directly replaced by.
    Remote,
    Limit,
    Extraction,
    /// It changed the function, which was no cheaper in the end.
    Undone,
    Used,
}

impl Stage {
    pub fn nearness(self) -> u32 {
        use Stage::*;
        let later = [Types, Guard, Proof, RightSide, Forestalled, Remote, Limit, Extraction, Undone, Used];
        match self {
            Shape(score) => score,
            _ => u32::MAX - later.iter().filter(|&&stage| stage > self).count() as u32,
        }
    }
}

/// The rules in the graph that were asked about.
pub(crate) struct Inquest<'a>(Matcher<'a>);

impl<'a> Inquest<'a> {
    pub fn new(library: &'a Library, rules: impl IntoIterator<Item = (usize, ProvedRule<'a>)>) -> Self {
        Self(Matcher::new(library, rules))
    }

    /// Looks at the graph before saturation, or with `stop` after it. Before, nothing has been hidden.
    pub fn examine(&self, graph: &Graph, stop: Option<Stop>, journal: &mut Journal) {
        let classes: Vec<Id> = (0..graph.size()).map(Id::from).filter(|&id| graph.find(id) == id).collect();
        for compiled in &self.0.rules {
            near_misses(graph, compiled.number, compiled.proved, &classes, journal);
        }
        let found = search(&self.0, graph, &Changes::everything(graph), MAX_MATCHES);
        for it in &found.matches {
            let compiled = &self.0.rules[it.rule as usize];
            let registers = &found.registers[it.registers as usize..][..compiled.terms.len()];
            let instance = Instance::new(graph, compiled, registers);
            let refusal = instance.as_ref().map_or_else(|refusal| Some(*refusal), |it| it.refusal(graph));
            let has_fired =
                || graph.trail.iter().flat_map(|trail| trail.uses_of(compiled.number)).next().is_some();
            let (stage, reason) = match (refusal, stop) {
                (Some(Refusal::Types), _) => (Stage::Types, "its types are not the rule's".to_owned()),
                (Some(Refusal::Unproved(ty)), _) => (
                    Stage::Proof,
                    format!("the rule is not proved at {ty}, only at {}", compiled.proved.proof().scope),
                ),
                (Some(Refusal::Guard(_)), _) => (Stage::Guard, "a guard does not hold".to_owned()),
                (Some(Refusal::RightSide), _) => {
                    (Stage::RightSide, "the right side is ill typed there".to_owned())
                }
                (None, Some(_)) if has_fired() => {
                    (Stage::Remote, "what it added led to nothing cheaper".to_owned())
                }
                (None, Some(Stop::NodeLimit)) => {
                    (Stage::Limit, "saturation met the node limit first; see --node-limit".to_owned())
                }
                (None, Some(Stop::IterationLimit)) => {
                    (Stage::Limit, "saturation met the iteration limit first; see --iter-limit".to_owned())
                }
                (None, Some(Stop::MatchLimit)) => {
                    (Stage::Limit, "the search for matches was cut short".to_owned())
                }
                (None, _) => (Stage::Forestalled, "other rules had done as much by then".to_owned()),
            };
            journal.miss(compiled.number, stage, || {
                let guards =
                    if let Some(Refusal::Guard(number)) = refusal { number..number + 1 } else { 0..0 };
                let bindings =
                    instance.map(|it| show_instance(graph, &it, (guards, "failed"))).unwrap_or_default();
                format!(
                    "it matches at {}, but {reason}{}",
                    show_class(graph, registers[0].0, 0),
                    bindings.replace('\n', "\n  ")
                )
            });
        }
    }

    /// The terms that the rules have added: each rule, the class that it matched, and the top node of its right side.
    pub fn offers(&self, graph: &Graph) -> Vec<(usize, Id, Id)> {
        let uses = |rule| {
            graph
                .trail
                .iter()
                .flat_map(move |trail| trail.uses_of(rule))
                .map(move |(from, to)| (rule, from, to))
        };
        let all = self.0.rules.iter().flat_map(|compiled| uses(compiled.number));
        all.map(|(rule, from, to)| (rule, graph.find(from), to)).collect()
    }
}

/// Records the best partial match of a rule whose left side is a term.
pub(crate) fn near_misses(
    graph: &Graph,
    number: usize,
    proved: ProvedRule,
    classes: &[Id],
    journal: &mut Journal,
) {
    let (rule, TermKind::Op { op, .. }) = (proved.rule(), &proved.rule().left().kind) else { return };
    journal.miss(number, Stage::Shape(0), || format!("there is no `{}`", graph.library.op(*op).name()));
    let has_op = |&&class: &&Id| {
        graph.nodes(class).iter().any(|it| matches!(it.head, Head::Op(found, ..) if found == *op))
    };
    for &class in classes.iter().filter(has_op) {
        let fit = partial::fit(graph, rule.left(), class);
        if let Some(fault) = fit.describe(graph, rule) {
            journal.miss(number, Stage::Shape(fit.score), || {
                format!("the nearest match is at {}: {fault}", show_class(graph, class, 0))
            });
        }
    }
}
