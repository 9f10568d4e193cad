//! The pass manager: pipelines in MLIR's nested form, and how they run.

mod catalogue;
mod parse;
mod run;
mod split;

use std::time::Duration;

pub use catalogue::Passes;
use egret_egraph::{Engine, Stats};

use crate::Pass;

/// A pass with the values of all its options.
#[derive(Clone)]
struct Invocation {
    pass: Pass,
    options: Vec<(&'static str, String)>,
}

#[derive(Clone)]
enum Stage {
    Pass(Invocation),
    /// Stages for each op of this name that is directly inside the current one; `any` is every isolated op.
    Nested(String, Vec<Stage>),
}

/// Passes in the order that they run.
#[derive(Clone, Default)]
pub struct Pipeline(Vec<Stage>);

/// When a pass is shown to [`Settings::watcher`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// It is about to run.
    Before,
    /// It has run.
    After,
    /// It failed, or left the module invalid.
    Failed,
}

/// Sees the module around each pass, whose name it is told.
pub type Watcher<'a> = dyn Fn(Moment, &str, &egret_ir::Module) + Sync + 'a;

/// How to run a pipeline.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Settings<'a> {
    /// For the passes that [need rules](Pipeline::needs_rules).
    pub engine: Option<&'a Engine<'a>>,
    /// Verify only in the end, and not after each pass.
    #[doc(hidden)]
    pub verifies_once: bool,
    /// With one, each pass runs on all its functions before the next starts.
    #[doc(hidden)]
    pub watcher: Option<&'a Watcher<'a>>,
}

/// What a pipeline did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The name of each pass in order, and its time, summed over threads.
    pub times: Vec<(String, Duration)>,
    /// The time spent verifying, summed over threads.
    pub verification: Duration,
    /// What saturation did.
    pub stats: Stats,
}

fn invocations<'a>(stages: &'a [Stage], all: &mut Vec<&'a Invocation>) {
    for stage in stages {
        match stage {
            Stage::Pass(invocation) => all.push(invocation),
            Stage::Nested(_, inner) => invocations(inner, all),
        }
    }
}

impl Pipeline {
    fn invocations(&self) -> Vec<&Invocation> {
        let mut all = Vec::new();
        invocations(&self.0, &mut all);
        all
    }

    /// The names of its passes, in order.
    #[doc(hidden)]
    pub fn names(&self) -> Vec<&str> {
        self.invocations().into_iter().map(|invocation| invocation.pass.name()).collect()
    }

    /// Whether a pass of it uses [`Settings::engine`].
    pub fn needs_rules(&self) -> bool {
        self.invocations().iter().any(|invocation| invocation.pass.needs_rules)
    }
}
