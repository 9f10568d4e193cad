//! Which of a library's rules are wanted: by their names, and by the switches of a cost model.

use std::ops::Range;

use egret_egraph::Target;
use egret_ir::Diagnostics;
use egret_rules::{Library, Rule};
use globset::{Glob, GlobMatcher};

/// What to say of a pattern that matches no rule of a library.
pub const SEE_THE_LIST: &str = "; `egret rules list` shows their names";

/// The family of the rule `name`. A rule without one is its own.
pub fn family(name: &str) -> &str {
    name.split_once('/').map_or(name, |(family, _)| family)
}

/// A glob for the names of rules.
#[derive(Clone)]
pub struct Pattern(GlobMatcher);

impl Pattern {
    /// One that is not used is most likely a typing error, and is refused with `advice`.
    pub fn read_all(
        texts: &[String],
        is_used: impl Fn(&Self) -> bool,
        advice: &str,
    ) -> Result<Vec<Self>, String> {
        let read = |text: &String| {
            let pattern = Self(Glob::new(text).map_err(|error| error.to_string())?.compile_matcher());
            if is_used(&pattern) { Ok(pattern) } else { Err(format!("no rule matches `{text}`{advice}")) }
        };
        texts.iter().map(read).collect()
    }

    /// A family's name stands for all its members.
    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name) || self.0.is_match(family(name))
    }

    /// Whether it matches a rule of `library`.
    pub fn is_used_in(&self, library: &Library) -> bool {
        library.rules().iter().any(|rule| self.matches(rule.name()))
    }
}

/// Lets through the names that match one of `only`, if there are any, and none of `disabled`.
#[derive(Clone, Default)]
pub struct Filter {
    only: Vec<Pattern>,
    disabled: Vec<Pattern>,
}

impl Filter {
    /// Reads both lists as [`Pattern::read_all`] does.
    pub fn read(
        only: &[String],
        disabled: &[String],
        is_used: impl Fn(&Pattern) -> bool,
        advice: &str,
    ) -> Result<Self, String> {
        let read = |texts| Pattern::read_all(texts, &is_used, advice);
        Ok(Self { only: read(only)?, disabled: read(disabled)? })
    }

    /// Whether the rule `name` gets through.
    pub fn admits(&self, name: &str) -> bool {
        let matches = |pattern: &Pattern| pattern.matches(name);
        (self.only.is_empty() || self.only.iter().any(matches)) && !self.disabled.iter().any(matches)
    }
}

/// For each rule of a library, whether it is wanted.
pub struct Choice(Vec<bool>);

impl Choice {
    /// The rules that `filter` admits.
    pub fn new(library: &Library, filter: &Filter) -> Self {
        Self(library.rules().iter().map(|rule| filter.admits(rule.name())).collect())
    }

    /// Leaves out those of the `optional` rules that `target` does not switch on.
    pub fn switch(
        &mut self,
        library: &Library,
        optional: Range<usize>,
        target: &Target,
    ) -> Result<(), Diagnostics> {
        let switches = target.switches(&library.rules()[optional.clone()])?;
        self.0[optional].iter_mut().zip(switches).for_each(|(is_wanted, is_on)| *is_wanted &= is_on);
        Ok(())
    }

    /// The wanted rules at these positions.
    pub fn among<'a>(&self, library: &'a Library, positions: Range<usize>) -> Vec<&'a Rule> {
        positions.filter(|&number| self.0[number]).map(|number| &library.rules()[number]).collect()
    }
}
