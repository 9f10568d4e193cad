//! How the engine calls an extractor.

use egret_extract::{Budget, Extractor, Problem};

/// An extractor and its budget for each problem. That counts work and not time, so that the output is
/// the same on every machine.
#[derive(Clone, Copy)]
pub(crate) struct Chooser<'a> {
    pub extractor: &'a dyn Extractor,
    pub work: u64,
}

impl Chooser<'_> {
    /// The chosen nodes, children first; `None` if there is no term, or the answer is invalid.
    pub fn choose(&self, problem: &Problem) -> Option<Vec<u32>> {
        problem.check(&self.extractor.extract(problem, &mut Budget::work(self.work)).choices).ok()
    }
}
