//! What a pass is: a name, options, and a function on a module.

use std::sync::{Arc, Mutex};

use egret_egraph::{Engine, Stats};
use egret_ir::{Diagnostic, Module};

/// What a pass looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// One function at a time. It may be given a module that has only some of the functions, in parallel with
    /// others, so it neither looks symbols up nor adds any.
    Function,
    /// The whole module.
    Module,
    /// Whatever it is given: the whole module, or under `func.func(…)` the functions alone.
    Any,
}

#[derive(Clone, Copy)]
pub(crate) enum OptionKind {
    Flag,
    Number,
    Numbers,
    Choice(&'static [&'static str]),
    Text,
}

#[derive(Clone)]
pub(crate) struct PassOption {
    pub name: &'static str,
    pub kind: OptionKind,
    pub default: String,
    pub help: &'static str,
}

type Run = dyn Fn(&mut Module, &Context) -> Result<(), Diagnostic> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Action {
    Run(Scope, Arc<Run>),
    Pipeline(String),
}

/// A named transformation, built by chaining. It is given a valid module, and leaves one or fails.
#[derive(Clone)]
pub struct Pass {
    pub(crate) name: String,
    pub(crate) summary: String,
    pub(crate) options: Vec<PassOption>,
    pub(crate) needs_rules: bool,
    pub(crate) action: Action,
}

impl Pass {
    /// The pass `name`, which does `run`. `summary` is a sentence for lists of passes.
    pub fn new(
        name: &str,
        scope: Scope,
        summary: &str,
        run: impl Fn(&mut Module, &Context) -> Result<(), Diagnostic> + Send + Sync + 'static,
    ) -> Self {
        Self::of(name, summary, Action::Run(scope, Arc::new(run)))
    }

    /// A name for a pipeline of other passes.
    pub fn pipeline(name: &str, summary: &str, passes: &str) -> Self {
        Self::of(name, summary, Action::Pipeline(passes.into()))
    }

    fn of(name: &str, summary: &str, action: Action) -> Self {
        Self { name: name.into(), summary: summary.into(), options: Vec::new(), needs_rules: false, action }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// It uses [`Context::engine`], so the rules must be loaded for it.
    pub fn needing_rules(self) -> Self {
        Self { needs_rules: true, ..self }
    }

    fn option(mut self, name: &'static str, kind: OptionKind, default: String, help: &'static str) -> Self {
        self.options.push(PassOption { name, kind, default, help });
        self
    }

    /// An option that is `true` or `false`; its name alone means `true`.
    pub fn flag(self, name: &'static str, default: bool, help: &'static str) -> Self {
        self.option(name, OptionKind::Flag, default.to_string(), help)
    }

    /// An option that is an integer.
    pub fn number(self, name: &'static str, default: i64, help: &'static str) -> Self {
        self.option(name, OptionKind::Number, default.to_string(), help)
    }

    /// An option that is a list of integers, empty by default.
    pub fn numbers(self, name: &'static str, help: &'static str) -> Self {
        self.option(name, OptionKind::Numbers, String::new(), help)
    }

    /// An option that is one of `choices`, by default the first.
    pub fn choice(self, name: &'static str, choices: &'static [&'static str], help: &'static str) -> Self {
        self.option(
            name,
            OptionKind::Choice(choices),
            choices.first().copied().unwrap_or_default().into(),
            help,
        )
    }

    /// An option that is any text.
    pub fn text(self, name: &'static str, default: &str, help: &'static str) -> Self {
        self.option(name, OptionKind::Text, default.into(), help)
    }
}

/// What a running pass is told. Asking for an option that the pass did not declare panics.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(crate) options: &'a [(&'static str, String)],
    pub(crate) engine: Option<&'a Engine<'a>>,
    pub(crate) stats: &'a Mutex<Stats>,
}

impl<'a> Context<'a> {
    /// The value of an option, as text.
    pub fn text(&self, name: &str) -> &'a str {
        let option = self.options.iter().find(|(known, _)| *known == name);
        &option.unwrap_or_else(|| panic!("the pass has no option `{name}`")).1
    }

    /// The value of a [flag](Pass::flag).
    pub fn flag(&self, name: &str) -> bool {
        self.text(name) == "true"
    }

    /// The value of a [number](Pass::number).
    pub fn number(&self, name: &str) -> i64 {
        self.text(name).parse().expect("the option is a number")
    }

    /// The value of a [list](Pass::numbers).
    pub fn numbers(&self, name: &str) -> Vec<i64> {
        self.text(name).split(',').filter_map(|number| number.trim().parse().ok()).collect()
    }

    /// The engine with the proved rules, if the pipeline was given one.
    pub fn engine(&self) -> Option<&'a Engine<'a>> {
        self.engine
    }
}
