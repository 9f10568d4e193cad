//! Optimises one function after another with a fixed set of rules.

use std::any::Any;
use std::time::Instant;

use egret_extract::{Extractor, Greedy};
use egret_rules::{Body, Inst, Library, ProvedRule, ValueId};
use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, OpAnalysis, consult};
use crate::cost::{CostModel, Host, Objective, Size};
use crate::directed::{Directed, Rewriter};
use crate::dump::dump;
use crate::edit::{Editor, Flow, Saturated, Strategy, function_cost, number_values, place, remove_dead};
use crate::explain::{Inquest, Questions};
use crate::extract::Chooser;
use crate::focus::Digests;
use crate::graph::{Changes, Graph};
use crate::import::import;
use crate::recording::Camera;
use crate::refinements::Refinements;
use crate::saturate::{Limits, Matchers, Scheduled, saturate};
use crate::schedule::Scheduler;
use crate::search::{self, Findings};
use crate::stats::{Stats, Stop};
use crate::{control, demand, lanes, memory};

/// Placement can show two leaves to be one value, which opens new matches, or shrink a function
/// that was too large for its budget. It is then saturated again, up to this many times in all.
const MAX_PASSES: usize = 4;

/// A function with fewer instructions goes round again whenever it has shrunk, and as a whole, since that costs little.
const SMALL: usize = 64;

/// Compiled rules and a strategy. Threads share one.
pub struct Engine<'a> {
    pub(crate) library: &'a Library,
    pub(crate) analyses: Vec<OpAnalysis<'a>>,
    pub(crate) matchers: Matchers<'a>,
    directed: Directed<'a>,
    pub(crate) limits: Limits,
    costs: &'a dyn CostModel,
    extractor: Chooser<'a>,
    wants_dumps: bool,
    wants_growth: bool,
    /// Picks the functions to record, by name.
    recorded: Option<&'a (dyn Fn(&str) -> bool + Sync)>,
    refinements: Refinements,
    scheduler: Option<&'a dyn Scheduler>,
    custom_analyses: Vec<&'a dyn Analysis>,
    rules: Vec<ProvedRule<'a>>,
    /// `None` if rules alone are to simplify terms.
    findings: Option<Findings>,
    restructures: bool,
    questions: Option<(Questions, Inquest<'a>)>,
    extensions: Vec<&'a (dyn Any + Sync)>,
}

impl<'a> Engine<'a> {
    /// An engine for `rules`, which are of `library`, that extracts greedily for size.
    pub fn new(library: &'a Library, rules: &[ProvedRule<'a>]) -> Self {
        let analyses = library.ops().map(|(_, op)| OpAnalysis::new(op)).collect();
        let (directed, others) =
            rules.iter().copied().enumerate().partition(|(_, proved)| proved.rule().is_directed());
        let (matchers, directed) = (Matchers::new(library, others), Directed::new(library, directed));
        Self {
            library,
            analyses,
            matchers,
            directed,
            limits: Limits::default(),
            costs: &Size,
            extractor: Chooser { extractor: &Greedy, work: 0 },
            wants_dumps: false,
            wants_growth: false,
            recorded: None,
            refinements: Refinements::Edges,
            scheduler: None,
            custom_analyses: Vec::new(),
            rules: rules.to_vec(),
            findings: Some(Findings::default()),
            restructures: true,
            questions: None,
            extensions: Vec::new(),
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

    /// Sets the extractor, and the [`crate::Budget::work`] that it gets for each instruction.
    pub fn with_extractor(self, extractor: &'a dyn Extractor, work: u64) -> Self {
        Self { extractor: Chooser { extractor, work }, ..self }
    }

    /// Sets the scheduler of the rules in the graph. The default acts as [`crate::Simple`] does.
    pub fn with_scheduler(self, scheduler: &'a dyn Scheduler) -> Self {
        Self { scheduler: Some(scheduler), ..self }
    }

    /// Adds an analysis, which is trusted.
    pub fn with_analysis(mut self, analysis: &'a dyn Analysis) -> Self {
        self.custom_analyses.push(analysis);
        self
    }

    /// Adds something for the passes that run the engine, such as the rules on tensors.
    pub fn with_extension(mut self, extension: &'a (dyn Any + Sync)) -> Self {
        self.extensions.push(extension);
        self
    }

    /// The last extension of the type `T`.
    pub fn extension<T: Any>(&self) -> Option<&'a T> {
        self.extensions.iter().rev().find_map(|&it| (it as &dyn Any).downcast_ref())
    }

    /// Asks for [`Stats::dumps`].
    pub fn with_dumps(self) -> Self {
        Self { wants_dumps: true, ..self }
    }

    /// Asks for [`Stats::growth`].
    pub fn with_growth(self) -> Self {
        Self { wants_growth: true, ..self }
    }

    /// Asks for a recording of each saturation of the functions whose name `is_wanted` picks.
    #[doc(hidden)]
    pub fn with_recordings(self, is_wanted: &'a (dyn Fn(&str) -> bool + Sync)) -> Self {
        Self { recorded: Some(is_wanted), ..self }
    }

    /// Sets what becomes of refinements, for experiments. [`Refinements::UnsoundUnions`] miscompiles.
    pub fn with_refinements(self, refinements: Refinements) -> Self {
        Self { refinements, ..self }
    }

    /// Leaves terms to the rules: no demanded bits, no conditions, and no search for smaller terms.
    pub fn without_search(self) -> Self {
        Self { findings: None, ..self }
    }

    /// Like [`Self::without_search`], and makes no change to lanes, memory or control flow either.
    pub fn with_rules_alone(self) -> Self {
        Self { restructures: false, ..self.without_search() }
    }

    /// Asks for [`Stats::remarks`].
    pub fn with_questions(self, questions: Questions) -> Self {
        let asked = questions.why_not.iter().filter_map(|&number| Some((number, *self.rules.get(number)?)));
        let inquest = Inquest::new(self.library, asked.filter(|(_, proved)| !proved.rule().is_directed()));
        Self { questions: Some((questions, inquest)), ..self }
    }

    /// Whether a reader should fill in [`Body::names`].
    pub fn needs_names(&self) -> bool {
        self.questions.is_some() || self.wants_dumps || self.recorded.is_some()
    }

    /// The definitions that functions must be read with.
    pub fn library(&self) -> &'a Library {
        self.library
    }

    /// Whether it makes the changes that are no rules too.
    pub fn restructures(&self) -> bool {
        self.restructures
    }

    /// The rules that it was given. Lowerings are among them, though it applies none.
    pub fn rules(&self) -> &[ProvedRule<'a>] {
        &self.rules
    }

    /// Whether some rule could look into a float. If not, a reader should leave floats opaque.
    pub fn needs_floats(&self) -> bool {
        !self.directed.is_empty()
    }

    /// Returns a function that refines `body`, if it finds one that is cheaper, or that a directed
    /// rule asks for and is no dearer.
    pub fn optimise(&self, mut body: Body, host: &dyn Host) -> (Option<Body>, Stats) {
        let start = Instant::now();
        let (Self { library, costs, extractor, .. }, shape_sizes) = (self, &body.shape_sizes.clone());
        let strategy = Strategy {
            library,
            costs: *costs,
            objective: costs.objective(),
            shape_sizes,
            extractor: *extractor,
            host,
        };
        let cost_before = function_cost(&mut body, strategy);
        let journal = self.questions.as_ref().map(|_| Box::default());
        let stats = Stats { before: body.size(), journal, ..Stats::default() };
        let asked = self.questions.as_ref().map_or(&[][..], |(questions, _)| &questions.why_not);
        let mut rewriter = Rewriter::new(&self.directed, &self.analyses, strategy, stats.before, asked);
        let (mut body, mut stats, stop) = match body.blocks.is_empty() {
            true => (body, stats, Stop::Saturated),
            false => Run { engine: self, strategy, flow: Flow::new(&body), body, stats, seen: None }
                .finish(&mut rewriter),
        };
        let cost = function_cost(&mut body, strategy);
        let has_gained =
            cost.iter().zip(cost_before).any(|(&new, old)| new < old * (1.0 - costs.least_gain()));
        let is_kept = cost <= cost_before && (has_gained || rewriter.has_fired());
        if let (Some(journal), Some((questions, _))) = (stats.journal.take(), &self.questions) {
            stats.remarks =
                journal.remarks(body.names.as_ref().map_or("", |it| &it.function), questions, is_kept);
        }
        stats.stops.insert(stop, 1);
        stats.improved = is_kept.into();
        stats.after = if is_kept { body.size() } else { stats.before };
        let measure = usize::from(strategy.objective != Objective::CriticalPath);
        stats.cost_before = cost_before[measure];
        stats.cost_after = if is_kept { cost[measure] } else { stats.cost_before };
        stats.placement_time = start.elapsed().saturating_sub(stats.saturation_time + stats.search_time);
        (is_kept.then_some(body), stats)
    }
}

/// One function on its way through the stages.
struct Run<'a> {
    engine: &'a Engine<'a>,
    strategy: Strategy<'a>,
    body: Body,
    flow: Flow,
    stats: Stats,
    /// What the last saturation has seen all of.
    seen: Option<Digests>,
}

impl Run<'_> {
    fn finish(mut self, rewriter: &mut Rewriter) -> (Body, Stats, Stop) {
        self.stage(Self::remove_dead);
        // Directed rules see the function as it was written, and again after each change.
        let mut rewrite = |run: &mut Self| rewriter.run(&mut run.body, &mut run.flow, &mut run.stats);
        self.stage(&mut rewrite);
        self.stage(Self::number);
        self.stage(&mut rewrite);
        self.restructure();
        let mut worst_stop = Stop::Saturated;
        for _ in 0..MAX_PASSES {
            let size = self.body.size();
            let (stop, found_more) = self.stage(Self::saturate);
            worst_stop = worst_stop.max(stop);
            let has_more_room = self.body.size() < size && (stop != Stop::Saturated || size < SMALL);
            if !(found_more | has_more_room | self.stage(&mut rewrite) | self.restructure() | self.search()) {
                break;
            }
        }
        (self.body, self.stats, worst_stop)
    }

    /// Runs `change`, and lets the journal put what it did into words.
    fn stage<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.stats.journal.is_some().then(|| self.body.clone());
        let result = change(self);
        if let (Some(journal), Some(before)) = (&mut self.stats.journal, before) {
            journal.settle(self.engine.library, &before, &self.body);
        }
        result
    }

    fn remove_dead(&mut self) {
        self.note_losses("it is unused", |run| remove_dead(&mut run.body, &run.flow), |_| true);
    }

    fn number(&mut self) {
        let number = |run: &mut Self| {
            let mut editor = Editor::new(&mut run.body, &run.flow);
            number_values(&mut editor, run.engine.library);
            editor.finish();
        };
        self.note_losses("value numbering", number, |inst| inst.replacement.is_some());
    }

    /// Runs `change`, and notes the instructions that it takes out and `is_noted` picks.
    fn note_losses(&mut self, name: &str, change: impl FnOnce(&mut Self), is_noted: fn(&Inst) -> bool) {
        let listed: Option<Vec<ValueId>> = self.stats.journal.is_some().then(|| self.body.listed().collect());
        change(self);
        if let (Some(journal), Some(listed)) = (&mut self.stats.journal, listed) {
            let staying: FxHashSet<ValueId> = self.body.listed().collect();
            let gone =
                listed.into_iter().filter(|value| !staying.contains(value) && is_noted(&self.body[*value]));
            gone.for_each(|value| journal.note(value, name));
        }
    }

    /// The changes that no rule can state, since they span lanes, objects or blocks.
    fn restructure(&mut self) -> bool {
        if !self.engine.restructures {
            return false;
        }
        [lanes::simplify, memory::simplify, control::simplify].into_iter().fold(false, |changed, simplify| {
            self.stage(|run| simplify(&mut run.body, &mut run.flow, run.strategy, &mut run.stats)) | changed
        })
    }

    /// What holds only for some uses or places, and what the rules have left.
    fn search(&mut self) -> bool {
        let (Engine { library, analyses, findings: Some(findings), .. }, start) =
            (self.engine, Instant::now())
        else {
            return false;
        };
        let changed = self
            .stage(|run| demand::simplify(&mut run.body, &run.flow, library, analyses, &mut run.stats))
            | self.stage(|run| {
                search::simplify(findings, &mut run.body, &run.flow, run.strategy, &mut run.stats)
            });
        self.stats.search_time += start.elapsed();
        changed
    }

    /// Also says whether placement found something that the graph did not know.
    fn saturate(&mut self) -> (Stop, bool) {
        let (engine, stats, start) = (self.engine, &mut self.stats, Instant::now());
        let inquest = engine.questions.as_ref().map(|(_, inquest)| inquest);
        let mut graph = Graph::new(engine.library, &engine.analyses);
        graph.trail = inquest.map(|_| Box::default());
        graph.refinements = engine.refinements;
        let is_recorded = engine
            .recorded
            .zip(self.body.names.as_ref())
            .is_some_and(|(is_wanted, names)| is_wanted(&names.function));
        graph.steps = is_recorded.then(Vec::new);
        let classes = import(&mut graph, &self.body, self.flow.dominators.preorder());
        consult(&engine.custom_analyses, &mut graph, &self.body, &classes);
        let examine = |graph: &Graph, stop, stats: &mut Stats| {
            inquest
                .iter()
                .zip(&mut stats.journal)
                .for_each(|(inquest, journal)| inquest.examine(graph, stop, journal))
        };
        graph.rebuild();
        let digests = (self.body.size() >= SMALL).then(|| Digests::new(&self.body));
        if let (Some(now), Some(seen)) = (&digests, &self.seen) {
            graph.changes =
                Changes { grown: now.changed_since(seen, &self.body, &classes), informed: Vec::new() };
        }
        examine(&graph, None, stats);
        let scheduled = engine.scheduler.map(|scheduler| Scheduled::new(scheduler, self.strategy));
        let mut camera = is_recorded.then(|| Camera {
            body: &self.body,
            nodes: &classes,
            strategy: self.strategy,
            frames: Vec::new(),
        });
        let mut growth = (engine.wants_growth && stats.growth.is_empty()).then(Vec::new);
        let stop = saturate(&mut graph, &engine.matchers, engine.limits, scheduled, stats, &mut |graph| {
            camera.iter_mut().for_each(|camera| camera.shoot(graph));
            growth.iter_mut().for_each(|growth| growth.push(graph.size()));
        });
        stats.recordings.extend(camera.map(|camera| camera.finish(&mut graph, stop)));
        stats.growth.extend(growth.into_iter().flatten());
        self.seen = digests.filter(|_| stop != Stop::NodeLimit);
        examine(&graph, Some(stop), stats);
        stats.nodes += graph.size();
        stats.edges += graph.edge_count;
        stats.saturation_time += start.elapsed();
        if engine.wants_dumps && stats.dumps.is_empty() {
            stats.dumps.extend(dump(&graph, &self.body, &classes, self.strategy));
        }
        let offers = inquest.map(|inquest| inquest.offers(&graph)).unwrap_or_default();
        let mut editor = Editor::new(&mut self.body, &self.flow);
        let saturated = Saturated { graph: &graph, classes: &classes, offers: &offers };
        let found_more = place(&mut editor, saturated, self.strategy, stats.journal.as_deref_mut());
        editor.finish();
        (stop, found_more)
    }
}
