//! A saturated graph, and what can be read from it.

use egg::Id;
use egret_extract::{Budget, EggProblem, Extractor, Serialized};
use egret_ir::Diagnostic;
use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::graph::{Graph, Node};
use crate::prove::Admitted;
use crate::steps::{self, Step};
use crate::term::{Head, Part, Term};

/// A term that shares its parts can be vast as text. One of more bytes than this is refused.
const MAX_TEXT: usize = 1 << 28;

/// Why a saturation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// No rule had anything to add that the scheduler would take.
    Saturated,
    /// The two terms of [`Engine::join`](crate::Engine::join) are equal.
    Equal,
    /// No rule had anything to add, but a search had been cut short.
    MatchLimit,
    /// The rounds were used up.
    IterationLimit,
    /// The graph was full.
    NodeLimit,
}

/// What a saturation did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// Why it ended.
    pub stop: Stop,
    /// Rounds.
    pub iterations: usize,
    /// E-nodes at the end.
    pub nodes: usize,
    /// Classes at the end.
    pub classes: usize,
    /// Matches whose guards held.
    pub matches: usize,
    /// How often the scheduler put a rule off.
    pub postponements: usize,
    /// Whether an assumed rule fired, or one whose condition may be assumed. If not, all is proved.
    pub has_assumed: bool,
    /// How often each rule joined two classes, by its position among the engine's.
    pub applications: Vec<usize>,
}

impl Stats {
    pub(crate) fn new(rules: usize) -> Self {
        let applications = vec![0; rules];
        Self {
            stop: Stop::Saturated,
            iterations: 0,
            nodes: 0,
            classes: 0,
            matches: 0,
            postponements: 0,
            has_assumed: false,
            applications,
        }
    }
}

/// An extracted term.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Best {
    /// The term.
    pub term: Term,
    /// Its cost if a repeated subterm is paid once.
    pub shared_cost: f64,
    /// Whether it is proved that no term of the graph has a lower `shared_cost`.
    pub is_optimal: bool,
}

/// The graph that an [`Engine`](crate::Engine) has built.
pub struct Saturation<'a, A: Analysis = ()> {
    graph: Graph<'a, A>,
    rules: Vec<Admitted<'a>>,
    input: Term,
    roots: Vec<Id>,
    stats: Stats,
}

impl<'a, A: Analysis> Saturation<'a, A> {
    pub(crate) fn new(
        graph: Graph<'a, A>,
        rules: Vec<Admitted<'a>>,
        input: Term,
        roots: Vec<Id>,
        stats: Stats,
    ) -> Self {
        let stats = Stats {
            nodes: graph.egg.total_number_of_nodes(),
            classes: graph.egg.number_of_classes(),
            has_assumed: graph.egg.analysis.has_assumed,
            ..stats
        };
        Self { graph, rules, input, roots, stats }
    }

    /// Counts, and why it ended.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// What the analysis knows of the first term.
    pub fn fact(&self) -> &A::Fact {
        &self.graph.class(self.roots[0]).fact
    }

    fn problem(&self, roots: &[Id]) -> EggProblem<'_, Node> {
        EggProblem::new(&self.graph.egg, roots, |_, node| self.graph.operator(node.operator).cost)
    }

    /// What `extractor` picks for the first term. If that is cheaper neither as a tree nor with
    /// sharing, it is the term as it went in.
    pub fn extract(&self, extractor: &dyn Extractor, budget: Budget) -> Result<Best, Diagnostic> {
        let graph = self.problem(&self.roots[..1]);
        let found =
            graph.problem().extract(extractor, budget).map_err(|error| Diagnostic::new(error.to_string()))?;
        let part = |node: &Node| Part {
            head: Head::Operator(self.graph.operator(node.operator).clone()),
            children: node.children.iter().map(|&it| it.into()).collect(),
        };
        let term = Term { parts: graph.terms(&found).0.iter().map(part).collect() };
        let before = shared_cost(&self.input);
        if found.dag >= before && term.cost() >= self.input.cost() {
            return Ok(Best { term: self.input.clone(), shared_cost: before, is_optimal: found.optimal });
        }
        let length = term.fold(|head, below: &[&usize]| {
            below
                .iter()
                .fold(head.operator().map_or(0, |it| it.name().len()) + 2, |sum, it| sum.saturating_add(**it))
        });
        if length > MAX_TEXT {
            return Err(Diagnostic::new(
                "the extracted term shares so much that it is too long to write; try the extractor `tree`",
            ));
        }
        Ok(Best { term, shared_cost: found.dag, is_optimal: found.optimal })
    }

    /// The steps from one term to another; `None` if the graph does not have them as equal. It needs
    /// [`Engine::with_steps`](crate::Engine::with_steps).
    pub fn steps(&mut self, terms: [&Term; 2]) -> Result<Option<Vec<Step<'a>>>, Diagnostic> {
        let nodes = terms.map(|term| self.graph.add_term(term));
        self.graph.rebuild();
        let graph = &self.graph;
        let (Some(trail), Some(start), Some(end)) =
            (&graph.egg.analysis.trail, graph.spell(terms[0], &nodes[0]), graph.spell(terms[1], &nodes[1]))
        else {
            return Err(Diagnostic::new("the steps were not kept; call `Engine::with_steps`"));
        };
        let [first, second] = nodes.map(|ids| graph.egg.find(ids[ids.len() - 1]));
        (first == second)
            .then(|| steps::between(graph, &trail.borrow(), &self.rules, [start, end]))
            .transpose()
    }

    /// The graph below the terms, in the `egraph-serialize` format.
    pub fn to_json(&self) -> String {
        let graph = self.problem(&self.roots);
        let label = |node| self.graph.operator(graph.node(node).operator).name().to_owned();
        Serialized::new(graph.problem().clone(), label).to_json()
    }
}

fn shared_cost(term: &Term) -> f64 {
    let (mut numbers, mut total) = (FxHashMap::default(), 0.0);
    term.fold(|head, below: &[&usize]| {
        let (key, fresh) =
            ((head.operator().cloned(), below.iter().map(|it| **it).collect::<Vec<_>>()), numbers.len());
        *numbers.entry(key).or_insert_with(|| {
            total += head.operator().map_or(0.0, |it| it.cost);
            fresh
        })
    });
    total
}
