//! Runs the engine on the examples' module, to see what rules make of it. The result is only looked at.

use std::collections::HashMap;

use egret_codegen::Context;
use egret_egraph::Engine;
use egret_rules::model::Function;
use egret_rules::{Library, ProvedRule, Rule};
use egret_verify::port::Surroundings;

use super::examples::{Example, Text};
use crate::cli::program::Program;
use crate::cli::subjects::{self, Subject};

pub type Functions = HashMap<String, Subject>;

/// The functions of `text`, which has been read before, as the engine leaves them with `rules`. The
/// search is off, since it would hide what a rule does.
pub fn optimise(text: &Text, library: &Library, rules: &[ProvedRule]) -> Functions {
    run(text, Engine::new(library, rules).without_search())
}

/// Likewise, as `egret opt` leaves them.
pub fn optimise_fully(text: &Text, library: &Library, rules: &[ProvedRule]) -> Functions {
    run(text, Engine::new(library, rules))
}

fn run(text: &Text, engine: Engine) -> Functions {
    let (context, library) = (Context::create(), engine.library());
    let program = match text.is_llvm {
        true => egret_codegen::read(&context, &text.input.name, &text.input.bytes).ok().map(Program::Llvm),
        false => Program::parse(&context, &text.input, Some("mlir")).ok().map(|parsed| parsed.0),
    };
    let Some(mut program) = program else { return Functions::new() };
    let is_valid = match &mut program {
        Program::Llvm(module) => {
            egret_codegen::optimise(module, &engine);
            module.verify().is_ok()
        }
        Program::Mlir(module) => egret_passes::saturate(module, &engine).is_ok() && module.verify().is_ok(),
    };
    let all = if is_valid { subjects::read(&program, library) } else { Vec::new() };
    all.into_iter().map(|subject| (subject.name.clone(), subject)).collect()
}

pub struct Trial<'a> {
    pub text: &'a Text,
    pub example: &'a Example<'a>,
    pub negatives: &'a [&'a Function],
    /// The functions as the engine leaves them without any rule.
    pub idle: &'a Functions,
}

impl Trial<'_> {
    fn is_changed(&self, after: &Functions, name: &str) -> bool {
        let [before, after] =
            [self.idle, after].map(|all| all.get(name).and_then(|it| it.model().ok()).map(|it| &it.steps));
        before != after
    }
}

impl Surroundings for Trial<'_> {
    fn applies(&self, library: &Library, rule: &Rule) -> bool {
        let (name, target) = (&self.example.source.name, self.example.target.size());
        // Where the analyses do it all, a rule has nothing left to show.
        let idle = self.idle.get(name).and_then(Subject::size);
        idle <= target && idle < self.example.source.size()
            || self.is_changed(&optimise(self.text, library, &[ProvedRule::trusted(rule)]), name)
    }

    fn disturbed(&self, library: &Library, rule: &Rule) -> Option<&Function> {
        self.negatives.first()?;
        let after = optimise(self.text, library, &[ProvedRule::trusted(rule)]);
        self.negatives.iter().copied().find(|negative| self.is_changed(&after, &negative.name))
    }
}
