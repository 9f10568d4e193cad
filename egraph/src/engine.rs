//! Optimises one function after another with a fixed set of rules.

use std::time::Instant;

use egret_rules::{Body, Library, ProvedRule};

use crate::analysis::OpAnalysis;
use crate::cost::{CostModel, Host, Size};
use crate::directed::{Directed, Rewriter};
use crate::edit::{Editor, Flow, Strategy, number_values, place, remove_dead};
use crate::extract::{Extractor, Greedy};
use crate::graph::Graph;
use crate::import::import;
use crate::saturate::{Limits, Matchers, saturate};
use crate::stats::{Stats, Stop};
use crate::{control, lanes, memory};

/// Placement can show two leaves to be one value, which opens new matches, or shrink a function
/// that was too large for its budget. It is then saturated again, up to this many times in all.
const MAX_PASSES: usize = 3;

/// Compiled rules and a strategy. Threads share one.
pub struct Engine<'a> {
    pub(crate) library: &'a Library,
    pub(crate) analyses: Vec<OpAnalysis<'a>>,
    pub(crate) matchers: Matchers<'a>,
    directed: Directed<'a>,
    pub(crate) limits: Limits,
    costs: &'a dyn CostModel,
    extractor: &'a dyn Extractor,
}

impl<'a> Engine<'a> {
    /// An engine for `rules`, which are of `library`, that extracts greedily for size.
    pub fn new(library: &'a Library, rules: &[ProvedRule<'a>]) -> Self {
        let analyses = library.ops().map(|(_, op)| OpAnalysis::new(op)).collect();
        let (directed, others) =
            rules.iter().copied().enumerate().partition(|(_, proved)| proved.rule().is_directed(library));
        let (matchers, directed) = (Matchers::new(library, others), Directed::new(library, directed));
        Self {
            library,
            analyses,
            matchers,
            directed,
            limits: Limits::default(),
            costs: &Size,
            extractor: &Greedy,
        }
    }

    /// Sets the budgets.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the cost model.
    pub fn with_costs(self, costs: &'a dyn CostModel) -> Self {
        Self { costs, ..self }
    }

    /// Sets the extractor.
    pub fn with_extractor(self, extractor: &'a dyn Extractor) -> Self {
        Self { extractor, ..self }
    }

    /// The definitions that functions must be read with.
    pub fn library(&self) -> &'a Library {
        self.library
    }

    /// Whether some rule could look into a float. If not, a reader should leave floats opaque.
    pub fn needs_floats(&self) -> bool {
        !self.directed.is_empty()
    }

    /// Returns a function that refines `body`, if it finds one that is cheaper, or that a directed
    /// rule asks for and is no dearer.
    pub fn optimise(&self, mut body: Body, host: &dyn Host) -> (Option<Body>, Stats) {
        let start = Instant::now();
        let strategy = Strategy { library: self.library, costs: self.costs, extractor: self.extractor, host };
        let total_cost = |body: &Body| body.listed().map(|value| strategy.cost_of(&body[value])).sum::<f64>();
        let cost_before = total_cost(&body);
        let mut stats = Stats { before: body.size(), ..Stats::default() };
        let mut worst_stop = Stop::Saturated;
        let mut rewriter = Rewriter::new(&self.directed, &self.analyses, strategy, stats.before);
        if !body.blocks.is_empty() {
            let mut flow = Flow::new(&body);
            remove_dead(&mut body, &flow);
            // Directed rules see the function as it was written, and again after each change.
            rewriter.run(&mut body, &mut flow, &mut stats);
            let mut editor = Editor::new(&mut body, &flow);
            number_values(&mut editor, self.library);
            editor.finish();
            rewriter.run(&mut body, &mut flow, &mut stats);
            restructure(&mut body, &mut flow, strategy, &mut stats);
            for _ in 0..MAX_PASSES {
                let size = body.size();
                let (stop, found_more) = self.pass(&mut body, &flow, strategy, &mut stats);
                worst_stop = worst_stop.max(stop);
                let has_more_room = stop == Stop::NodeLimit && body.size() < size;
                let rewrote = rewriter.run(&mut body, &mut flow, &mut stats)
                    | restructure(&mut body, &mut flow, strategy, &mut stats);
                if !rewrote && !found_more && !has_more_room {
                    break;
                }
            }
        }
        let cost = total_cost(&body);
        let improved = (cost < cost_before || cost == cost_before && rewriter.has_fired()).then_some(body);
        stats.stops.insert(worst_stop, 1);
        stats.improved = improved.is_some().into();
        stats.after = improved.as_ref().map_or(stats.before, Body::size);
        stats.placement_time = start.elapsed().saturating_sub(stats.saturation_time);
        (improved, stats)
    }

    fn pass(&self, body: &mut Body, flow: &Flow, strategy: Strategy, stats: &mut Stats) -> (Stop, bool) {
        let start = Instant::now();
        let mut graph = Graph::new(self.library, &self.analyses);
        let classes = import(&mut graph, body, flow.dominators.preorder());
        let stop = saturate(&mut graph, &self.matchers, self.limits, stats);
        stats.nodes += graph.size();
        stats.edges += graph.edge_count;
        stats.saturation_time += start.elapsed();
        let mut editor = Editor::new(body, flow);
        let found_more = place(&mut editor, &graph, &classes, strategy);
        editor.finish();
        (stop, found_more)
    }
}

/// The changes that no rule can state, since they span lanes, objects or blocks.
fn restructure(body: &mut Body, flow: &mut Flow, strategy: Strategy, stats: &mut Stats) -> bool {
    let passes = [lanes::simplify, memory::simplify, control::simplify];
    passes.iter().fold(false, |changed, simplify| simplify(body, flow, strategy, stats) | changed)
}
