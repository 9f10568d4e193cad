//! Optimises one function after another with a fixed set of rules.

use std::any::Any;
use std::sync::OnceLock;
use std::time::Instant;

use egret_extract::{Extractor, Greedy};
use egret_rules::{Body, Library, ProvedRule};

use crate::analysis::{Analysis, OpAnalysis};
use crate::cost::{CostModel, Host, Objective, Probes, Size};
use crate::directed::{Directed, Rewriter};
use crate::edit::{Strategy, function_cost};
use crate::explain::{Inquest, Questions};
use crate::extract::Chooser;
use crate::islands::Trials;
use crate::refinements::Refinements;
use crate::run::Run;
use crate::saturate::{Limits, Matchers};
use crate::schedule::Scheduler;
use crate::search::Findings;
use crate::stats::{Stats, Stop};

/// A function that branches is hurried from this many instructions on.
const LEAST_HURRIED: usize = 24;

/// And any function from this many on, since the full budgets may take milliseconds for each.
const LEAST_HURRIED_BLOCK: usize = 1000;

/// Compiled rules and a strategy. Threads share one.
pub struct Engine<'a> {
    pub(crate) library: &'a Library,
    pub(crate) analyses: Vec<OpAnalysis<'a>>,
    pub(crate) matchers: Matchers<'a>,
    directed: Directed<'a>,
    pub(crate) limits: Limits,
    costs: &'a dyn CostModel,
    extractor: Chooser<'a>,
    pub(crate) wants_dumps: bool,
    pub(crate) wants_growth: bool,
    /// Picks the functions to record, by name.
    pub(crate) recorded: Option<&'a (dyn Fn(&str) -> bool + Sync)>,
    pub(crate) refinements: Refinements,
    pub(crate) scheduler: Option<&'a dyn Scheduler>,
    pub(crate) custom_analyses: Vec<&'a dyn Analysis>,
    rules: Vec<ProvedRule<'a>>,
    /// `None` if rules alone are to simplify terms.
    pub(crate) findings: Option<Findings>,
    pub(crate) trials: Trials,
    pub(crate) probes: OnceLock<Probes>,
    pub(crate) restructures: bool,
    pub(crate) questions: Option<(Questions, Inquest<'a>)>,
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
            trials: Trials::default(),
            probes: OnceLock::new(),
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
    #[doc(hidden)]
    pub fn with_extension(mut self, extension: &'a (dyn Any + Sync)) -> Self {
        self.extensions.push(extension);
        self
    }

    /// The last extension of the type `T`.
    #[doc(hidden)]
    pub fn extension<T: Any>(&self) -> Option<&'a T> {
        self.extensions.iter().rev().find_map(|&it| (it as &dyn Any).downcast_ref())
    }

    /// Asks for [`Stats::dumps`].
    #[doc(hidden)]
    pub fn with_dumps(self) -> Self {
        Self { wants_dumps: true, ..self }
    }

    /// Asks for [`Stats::growth`].
    #[doc(hidden)]
    pub fn with_growth(self) -> Self {
        Self { wants_growth: true, ..self }
    }

    /// Asks for a recording of each saturation of the functions whose name `is_wanted` picks.
    #[doc(hidden)]
    pub fn with_recordings(self, is_wanted: &'a (dyn Fn(&str) -> bool + Sync)) -> Self {
        Self { recorded: Some(is_wanted), ..self }
    }

    /// Sets what becomes of refinements, for experiments. [`Refinements::UnsoundUnions`] miscompiles.
    #[doc(hidden)]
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
    #[doc(hidden)]
    pub fn needs_names(&self) -> bool {
        self.questions.is_some() || self.wants_dumps || self.recorded.is_some()
    }

    /// The definitions that functions must be read with.
    pub fn library(&self) -> &'a Library {
        self.library
    }

    /// Whether it makes the changes that are no rules too.
    #[doc(hidden)]
    pub fn restructures(&self) -> bool {
        self.restructures
    }

    /// The rules that it was given. Lowerings are among them, though it applies none.
    pub fn rules(&self) -> &[ProvedRule<'a>] {
        &self.rules
    }

    /// Whether some rule could look into a float. If not, a reader should leave floats opaque.
    #[doc(hidden)]
    pub fn needs_floats(&self) -> bool {
        !self.directed.is_empty()
    }

    /// Whether a function is of the kind that programs are made of: many blocks, with short terms in them.
    /// Those get smaller budgets, unless the user sets their own or wants to see the whole graph.
    pub(crate) fn hurries(&self, body: &Body) -> bool {
        let is_watched = self.wants_dumps || self.recorded.is_some();
        let is_plain = self.limits.iterations.or(self.limits.nodes).is_none()
            && self.scheduler.is_none()
            && self.custom_analyses.is_empty();
        let least = if body.blocks.len() > 1 { LEAST_HURRIED } else { LEAST_HURRIED_BLOCK };
        is_plain && !is_watched && body.size() >= least
    }

    /// Returns a function that refines `body`, if it finds one that is cheaper by the model's least gain.
    /// Without one, it is enough that a directed rule asks for it and it is no dearer.
    #[doc(hidden)]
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
            false => Run::new(self, strategy, body, stats).finish(&mut rewriter),
        };
        let cost = function_cost(&mut body, strategy);
        let has_gained =
            cost.iter().zip(cost_before).any(|(&new, old)| new < old * (1.0 - costs.least_gain()));
        let is_asked_for = rewriter.has_fired() && costs.least_gain() == 0.0;
        let is_kept = cost <= cost_before && (has_gained || is_asked_for);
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
