//! The rules that the options ask for.

use std::path::PathBuf;

use egret_ir::{Diagnostics, Source};
use egret_rules::{Library, Rule};
use globset::{Glob, GlobMatcher};

use super::args::RuleArgs;
use super::failure::{Failure, Outcome};
use super::files;

pub struct RuleSet {
    pub library: Library,
    /// How many of the library's rules are built in. They come first.
    built_in: usize,
    selected: Vec<bool>,
}

impl RuleSet {
    /// Reads the files of the options, then `more`.
    pub fn load(args: &RuleArgs, with_built_in: bool, more: &[PathBuf]) -> Outcome<Self> {
        match with_built_in {
            true => Self::extend(egret_dialects::library_for_targets().0, args, more),
            false => Self::extend(egret_dialects::definitions(), args, more),
        }
    }

    /// The same, on top of these built-in rules.
    pub fn extend(mut library: Library, args: &RuleArgs, more: &[PathBuf]) -> Outcome<Self> {
        let built_in = library.rules().len();
        load_files(&mut library, &[&args.dialect, &args.rules, more].concat())?;
        let (only, disabled) =
            (matchers(&args.only_rules, &library)?, matchers(&args.disable_rules, &library)?);
        let is_selected = |rule: &Rule| {
            (only.is_empty() || only.iter().any(|glob| matches(glob, rule)))
                && !disabled.iter().any(|glob| matches(glob, rule))
        };
        let selected = library.rules().iter().map(is_selected).collect();
        Ok(Self { library, built_in, selected })
    }

    /// Leaves out the rules from the one at `first` on whose switch is off.
    pub fn switch(&mut self, first: usize, switches: &[bool]) {
        self.selected[first..]
            .iter_mut()
            .zip(switches)
            .for_each(|(is_selected, is_on)| *is_selected &= is_on);
    }

    fn selected(&self, range: std::ops::Range<usize>) -> Vec<&Rule> {
        range.filter(|&number| self.selected[number]).map(|number| &self.library.rules()[number]).collect()
    }

    pub fn built_in(&self) -> Vec<&Rule> {
        self.selected(0..self.built_in)
    }

    pub fn users(&self) -> Vec<&Rule> {
        self.selected(self.built_in..self.selected.len())
    }

    pub fn all(&self) -> Vec<&Rule> {
        self.selected(0..self.selected.len())
    }
}

pub fn load_files(library: &mut Library, paths: &[PathBuf]) -> Outcome<()> {
    let mut errors = Vec::new();
    for path in paths {
        let input = files::read(path)?;
        if let Err(found) = library.load(&Source::from_bytes(&input.name, &input.bytes)?) {
            errors.extend_from_slice(found.as_slice());
        }
    }
    Ok(Diagnostics::check(errors)?)
}

/// A family's name stands for all its members.
pub fn matches(glob: &GlobMatcher, rule: &Rule) -> bool {
    glob.is_match(rule.name()) || rule.name().split_once('/').is_some_and(|(family, _)| glob.is_match(family))
}

/// A pattern that matches no rule is most likely a typing error.
pub fn matchers(patterns: &[String], library: &Library) -> Outcome<Vec<GlobMatcher>> {
    let compile = |pattern: &String| {
        let glob = Glob::new(pattern).map_err(Failure::bad_input)?.compile_matcher();
        match library.rules().iter().any(|rule| matches(&glob, rule)) {
            true => Ok(glob),
            false => Err(Failure::bad_input(format!(
                "no rule matches `{pattern}`; `egret rules list` shows their names"
            ))),
        }
    };
    patterns.iter().map(compile).collect()
}
