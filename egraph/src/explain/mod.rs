//! Says why a function changed, or why a rule did not change it.
//!
//! Nothing here bears on the result. With no question asked, none of it runs.

mod partial;
mod text;
mod trail;
mod why_not;

use egret_rules::{Body, Library, ValueId};

pub(crate) use text::{name_of, show_bindings, show_bits, show_rule};
pub(crate) use trail::Trail;
pub(crate) use why_not::{Inquest, Stage};

/// What an [`crate::Engine`] is to report, in [`crate::Stats::remarks`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Questions {
    /// The steps behind each change.
    pub explain: bool,
    /// How near these rules came to changing each function, by their positions among the engine's.
    pub why_not: Vec<usize>,
}

/// An answer about one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// The function's name.
    pub function: String,
    /// For [`Questions::why_not`] the rule, and a number that is greater the nearer it came.
    pub miss: Option<(usize, u32)>,
    /// One or more lines.
    pub text: String,
    /// For a change, the rules that it took, by their positions among the engine's.
    pub rules: Vec<usize>,
    /// The value of the input that was changed.
    #[doc(hidden)]
    pub value: Option<ValueId>,
}

impl Remark {
    /// What was changed in `function`.
    pub fn new(function: &str, text: String) -> Self {
        Self { function: function.into(), miss: None, text, rules: Vec::new(), value: None }
    }
}

/// One step of a change.
#[derive(Clone, Debug)]
pub(crate) struct Reason {
    /// Its position among the engine's rules, if it is one.
    pub rule: Option<usize>,
    pub text: String,
}

/// The changes to one function.
#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    /// The instructions that the present stage has replaced or removed.
    pub pending: Vec<(ValueId, Vec<Reason>)>,
    /// The earlier changes, still without their function's name.
    pub changes: Vec<Remark>,
    /// For each rule that was asked about, how near it has come so far.
    pub misses: Vec<(usize, Stage, String)>,
}

impl Journal {
    /// Puts the pending changes into words. `before` is the function as the stage found it.
    pub fn settle(&mut self, library: &Library, before: &Body, after: &Body) {
        if self.pending.is_empty() {
            return;
        }
        let scene = text::Scene::new(library, before, after);
        for (value, reasons) in self.pending.drain(..) {
            let steps = reasons
                .iter()
                .zip(1..)
                .map(|(it, number)| format!("\n  {number}. {}", it.text.replace('\n', "\n     ")));
            let text = scene.show_change(value) + &steps.collect::<String>();
            let rules = reasons.iter().filter_map(|it| it.rule).collect();
            let value = std::iter::successors(Some(value), |&it| after[it].origin).last();
            self.changes.push(Remark { rules, value, ..Remark::new("", text) });
        }
    }

    pub fn note(&mut self, value: ValueId, name: &str) {
        self.pending.push((value, vec![Reason { rule: None, text: name.to_owned() }]));
    }

    /// Adds `text` to the last note.
    pub fn elaborate(&mut self, text: &str) {
        self.pending.last_mut().into_iter().flat_map(|it| &mut it.1).for_each(|reason| reason.text += text);
    }

    pub fn miss(&mut self, rule: usize, stage: Stage, text: impl FnOnce() -> String) {
        match self.misses.iter_mut().find(|known| known.0 == rule) {
            Some(known) if known.1 >= stage => {}
            Some(known) => *known = (rule, stage, text()),
            None => self.misses.push((rule, stage, text())),
        }
    }

    /// `is_kept` says whether the function keeps its changes.
    pub fn remarks(mut self, function: &str, questions: &Questions, is_kept: bool) -> Vec<Remark> {
        let changes = std::mem::take(&mut self.changes);
        for Remark { text, rules, .. } in &changes {
            for &rule in questions.why_not.iter().filter(|rule| rules.contains(rule)) {
                match is_kept {
                    true => self.miss(rule, Stage::Used, || format!("it did fire: {text}")),
                    false => self.miss(rule, Stage::Undone, || {
                        format!("the function got no cheaper, so this was undone: {text}")
                    }),
                }
            }
        }
        let told = changes.into_iter().filter(|_| questions.explain && is_kept);
        let miss = |(rule, stage, text): (_, Stage, _)| Remark {
            miss: Some((rule, stage.nearness())),
            ..Remark::new("", text)
        };
        let all = told.chain(self.misses.into_iter().map(miss));
        all.map(|remark| Remark { function: function.to_owned(), ..remark }).collect()
    }
}
