//! The parts that a user's own program adds to the command line.

use std::process::ExitCode;
use std::sync::OnceLock;

use egret_egraph::{Analysis, CostModel, Scheduler};
use egret_extract::{Extractor, Strategy};
use egret_ir::{OpDefinition, Source};
use egret_passes::Pass;

use super::schedule::NamedScheduler;

/// The whole `egret` command, with parts of your own in it. Of two parts with one name, the later counts, and
/// the built-in ones come first.
///
/// ```no_run
/// use egret::egraph::Backoff;
///
/// fn main() -> std::process::ExitCode {
///     let shy = &Backoff { matches: 10, rounds: 2 };
///     egret::Extensions::new().scheduler("shy", "Put off a rule with over 10 matches", shy).main()
/// }
/// ```
#[derive(Default)]
#[must_use = "nothing runs until `main` is called"]
pub struct Extensions {
    pub(super) dialects: Vec<Source>,
    pub(super) ops: Vec<OpDefinition>,
    pub(super) passes: Vec<Pass>,
    pub(super) analyses: Vec<&'static dyn Analysis>,
    pub(super) schedulers: Vec<NamedScheduler>,
    pub(super) cost_models: Vec<(&'static str, &'static dyn CostModel)>,
    pub(super) extractors: Vec<Strategy>,
}

static INSTALLED: OnceLock<Extensions> = OnceLock::new();

pub(super) fn installed() -> &'static Extensions {
    INSTALLED.get_or_init(Extensions::new)
}

impl Extensions {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A dialect or rules, read as if `--dialect` named them first. Its rules are proved before they fire.
    pub fn dialect(mut self, source: Source) -> Self {
        self.dialects.push(source);
        self
    }

    /// An op that Rust defines.
    pub fn op(mut self, op: OpDefinition) -> Self {
        self.ops.push(op);
        self
    }

    /// A pass for `--passes`.
    pub fn pass(mut self, pass: Pass) -> Self {
        self.passes.push(pass);
        self
    }

    /// An analysis, which always runs. **It is trusted**; `--validate` does not rely on it.
    pub fn analysis(mut self, analysis: &'static dyn Analysis) -> Self {
        self.analyses.push(analysis);
        self
    }

    /// A scheduler for `--scheduler`. `summary` is its line in the help.
    pub fn scheduler(
        mut self,
        name: &'static str,
        summary: &'static str,
        scheduler: &'static dyn Scheduler,
    ) -> Self {
        self.schedulers.push(NamedScheduler { name, summary, scheduler });
        self
    }

    /// A cost model for `--target`. It switches on none of the rules that are only for some targets.
    pub fn cost_model(mut self, name: &'static str, costs: &'static dyn CostModel) -> Self {
        self.cost_models.push((name, costs));
        self
    }

    /// An extractor for `--extractor`. `summary` is its line in the help.
    pub fn extractor(
        mut self,
        name: &'static str,
        summary: &'static str,
        extractor: &'static dyn Extractor,
    ) -> Self {
        self.extractors.push(Strategy::new(name, summary, extractor));
        self
    }

    /// Runs the command on the arguments of this process. A process can do that once.
    pub fn main(self) -> ExitCode {
        match INSTALLED.set(self) {
            Ok(()) => super::start(),
            Err(_) => super::Failure::bad_input("the command has already run in this process").report(),
        }
    }
}
