//! The rules that the options ask for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use egret_ir::{Diagnostics, Registry, Source};
use egret_rules::{Library, Rule};
use globset::{Glob, GlobMatcher};

use super::args::RuleArgs;
use super::extensions::installed;
use super::failure::{Failure, Outcome};
use super::files;
use super::tensor_rules::TensorRules;

pub struct RuleSet {
    pub library: Library,
    /// How many of the library's rules are built in. They come first.
    built_in: usize,
    selected: Vec<bool>,
    pub tensors: TensorRules,
}

impl RuleSet {
    /// Reads the files of the options, then `more`.
    pub fn load(args: &RuleArgs, with_built_in: bool, more: &[PathBuf]) -> Outcome<Self> {
        Self::of(args, with_built_in, &read_files(&[&args.dialect, &args.rules, more].concat())?)
    }

    /// The same, of files that have been read.
    pub fn of(args: &RuleArgs, with_built_in: bool, sources: &[Source]) -> Outcome<Self> {
        let library = if with_built_in {
            egret_dialects::library_for_targets().0
        } else {
            egret_dialects::definitions()
        };
        Self::on_top_of(library, args, sources)
    }

    /// The files of the options, on top of these built-in rules.
    pub fn extend(library: Library, args: &RuleArgs) -> Outcome<Self> {
        Self::on_top_of(library, args, &read_files(&[&args.dialect[..], &args.rules].concat())?)
    }

    /// All the rules of `library`, as the user's.
    pub fn whole(library: Library) -> Outcome<Self> {
        let (selected, tensors) = (vec![true; library.rules().len()], TensorRules::read(&[], false)?);
        Ok(Self { library, built_in: 0, selected, tensors })
    }

    fn on_top_of(mut library: Library, args: &RuleArgs, sources: &[Source]) -> Outcome<Self> {
        let built_in = library.rules().len();
        load_sources(&mut library, sources)?;
        let mut tensors = TensorRules::read(sources, built_in > 0)?;
        let known = |patterns| matchers_among(patterns, &library, &|glob| tensors.has(glob));
        let (only, disabled) = (known(&args.only_rules)?, known(&args.disable_rules)?);
        (tensors.only, tensors.disabled) = (only.clone(), disabled.clone());
        let is_selected = |rule: &Rule| {
            (only.is_empty() || only.iter().any(|glob| matches(glob, rule)))
                && !disabled.iter().any(|glob| matches(glob, rule))
        };
        let selected = library.rules().iter().map(is_selected).collect();
        Ok(Self { library, built_in, selected, tensors })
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

/// What stands among the files for a dialect that is part of the program. No argument can hold a NUL.
pub fn own_path(number: usize) -> PathBuf {
    format!("\0{number}").into()
}

/// Each is read once, however often it is asked for, since it may be a pipe.
pub fn read_files(paths: &[PathBuf]) -> Outcome<Vec<Source>> {
    static READ: Mutex<BTreeMap<PathBuf, Source>> = Mutex::new(BTreeMap::new());
    let mut known = READ.lock().expect("reading cannot panic");
    let read = |path: &PathBuf| {
        if let Some(own) = installed().dialects.iter().enumerate().find(|it| own_path(it.0) == *path) {
            return Ok(own.1.clone());
        }
        if !known.contains_key(path) {
            let input = files::read(path)?;
            known.insert(path.clone(), Source::from_bytes(&input.name, &input.bytes)?);
        }
        Ok(known[path].clone())
    };
    paths.iter().map(read).collect()
}

pub fn load_files(library: &mut Library, paths: &[PathBuf]) -> Outcome<()> {
    load_sources(library, &read_files(paths)?)
}

fn load_sources(library: &mut Library, sources: &[Source]) -> Outcome<()> {
    if sources.is_empty() { Ok(()) } else { load_dialects(library, sources).map(drop) }
}

/// Also returns the built-in ops with those that the files declare.
pub fn load_dialects(library: &mut Library, sources: &[Source]) -> Outcome<Registry> {
    let (mut registry, mut errors) = (egret_dialects::registry().clone(), Vec::new());
    installed().ops.iter().for_each(|op| registry.define(op.clone()));
    // Cranelift's ops cost start-up time, so they are there only for a file that may name one.
    if sources.iter().any(|it| it.text().contains("clif.")) {
        egret_clif::define(library);
    }
    for source in sources.iter().filter(|it| !egret_tensors::Rule::recognises(it)) {
        if let Err(found) = egret_dialects::load_dialect(source, &mut registry, library) {
            errors.extend_from_slice(found.as_slice());
        }
    }
    errors.dedup();
    Diagnostics::check(errors)?;
    Ok(registry)
}

/// A family's name stands for all its members.
pub fn matches(glob: &GlobMatcher, rule: &Rule) -> bool {
    glob.is_match(rule.name()) || rule.name().split_once('/').is_some_and(|(family, _)| glob.is_match(family))
}

/// A pattern that matches no rule is most likely a typing error.
pub fn matchers(patterns: &[String], library: &Library) -> Outcome<Vec<GlobMatcher>> {
    matchers_among(patterns, library, &|_| false)
}

fn matchers_among(
    patterns: &[String],
    library: &Library,
    matches_another: &dyn Fn(&GlobMatcher) -> bool,
) -> Outcome<Vec<GlobMatcher>> {
    let compile = |pattern: &String| {
        let glob = Glob::new(pattern).map_err(Failure::bad_input)?.compile_matcher();
        match library.rules().iter().any(|rule| matches(&glob, rule)) || matches_another(&glob) {
            true => Ok(glob),
            false => Err(Failure::bad_input(format!(
                "no rule matches `{pattern}`; `egret rules list` shows their names"
            ))),
        }
    };
    patterns.iter().map(compile).collect()
}
