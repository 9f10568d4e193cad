//! The rules that the options ask for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use egret_dialects::choice::{Choice, Filter, Pattern, SEE_THE_LIST};
use egret_ir::{Diagnostics, Registry, Source};
use egret_rules::{Library, Rule};

use super::args::RuleArgs;
use super::extensions::installed;
use super::failure::{Failure, Outcome};
use super::files;
use super::tensor_rules::TensorRules;

pub struct RuleSet {
    pub library: Library,
    /// How many of the library's rules are built in. They come first.
    built_in: usize,
    pub choice: Choice,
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
        let (choice, tensors) = (Choice::new(&library, &Filter::default()), TensorRules::read(&[], false)?);
        Ok(Self { library, built_in: 0, choice, tensors })
    }

    fn on_top_of(mut library: Library, args: &RuleArgs, sources: &[Source]) -> Outcome<Self> {
        let built_in = library.rules().len();
        load_sources(&mut library, sources)?;
        let mut tensors = TensorRules::read(sources, built_in > 0)?;
        let is_used = |pattern: &Pattern| pattern.is_used_in(&library) || tensors.has(pattern);
        tensors.filter = Filter::read(&args.only_rules, &args.disable_rules, is_used, SEE_THE_LIST)
            .map_err(Failure::bad_input)?;
        Ok(Self { choice: Choice::new(&library, &tensors.filter), library, built_in, tensors })
    }

    pub fn built_in(&self) -> Vec<&Rule> {
        self.choice.among(&self.library, 0..self.built_in)
    }

    pub fn users(&self) -> Vec<&Rule> {
        self.choice.among(&self.library, self.built_in..self.library.rules().len())
    }

    pub fn all(&self) -> Vec<&Rule> {
        self.choice.among(&self.library, 0..self.library.rules().len())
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

pub fn patterns(texts: &[String], library: &Library) -> Outcome<Vec<Pattern>> {
    Pattern::read_all(texts, |pattern| pattern.is_used_in(library), SEE_THE_LIST).map_err(Failure::bad_input)
}
