//! Runs a function before and after optimising, on every input if there are few, and compares the runs.
//!
//! It shares the ops' definitions and the model of a function with the validator, and nothing else.
//! It never cries wolf: where it cannot go through all that the source may do, it decides nothing.

mod inputs;
mod machine;
mod memory;

use egret_rules::Library;
use egret_rules::model::Function;

use inputs::{Input, Inputs};
use machine::{Ending, Machine, Run};

/// What frozen poison may become is tried in at most this many ways for each input.
const MAX_CHOICES: usize = 64;

/// What the runs showed.
#[derive(Debug, PartialEq, Eq)]
pub enum Evaluation {
    /// The target refines the source on every input, poison too, under every choice.
    Everywhere,
    /// It does on some input at which the source is defined, and none was found at which it does not.
    Somewhere,
    /// No run told anything.
    Undecided,
    /// It does not, on this input.
    Differs(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    No,
    Open,
    Yes,
}

pub fn evaluate(library: &Library, source: &Function, target: &Function) -> Evaluation {
    let inputs = Inputs::new(source, target);
    let [mut old, mut new] = [source, target].map(|function| Machine::new(library, function));
    let (mut is_complete, mut has_told) = (inputs.are_all, false);
    for input in inputs.each() {
        let first = old.run(&input, &[]);
        if first.ending == Ending::Undefined && first.events.is_empty() {
            continue;
        }
        has_told |= first.ending == Ending::Returned;
        let (mut allowed, mut choices) = (vec![first], Some(Vec::new()));
        for _ in 0..MAX_CHOICES {
            let Some(prefix) = choices else { break };
            let run = new.run(&input, &prefix);
            match search(&mut old, &input, &mut allowed, &run) {
                Agreement::No => {
                    let (input, old, new) = (input.describe(source), &allowed[0], run);
                    return Evaluation::Differs(format!("at {input}:\n  before {old}\n  after  {new}"));
                }
                agreement => is_complete &= agreement == Agreement::Yes && run.is_exact,
            }
            choices = run.next_choices();
        }
        is_complete &= choices.is_none();
    }
    match (is_complete, has_told) {
        (true, _) => Evaluation::Everywhere,
        (_, true) => Evaluation::Somewhere,
        _ => Evaluation::Undecided,
    }
}

/// Looks for a run of the source that `run` may stand for. `allowed` has those made so far.
fn search(source: &mut Machine, input: &Input, allowed: &mut Vec<Run>, run: &Run) -> Agreement {
    let mut best = Agreement::No;
    for position in 0..MAX_CHOICES {
        if position == allowed.len() {
            let Some(choices) = allowed[position - 1].next_choices() else { return best };
            allowed.push(source.run(input, &choices));
        }
        best = best.max(agreement(&allowed[position], run));
        if best == Agreement::Yes {
            return best;
        }
    }
    Agreement::Open
}

fn agreement(old: &Run, new: &Run) -> Agreement {
    let refines = |(old, new): (&Vec<Option<u128>>, &Vec<Option<u128>>)| {
        old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.is_none() || old == new)
    };
    let lengths = new.events.len().cmp(&old.events.len());
    let found = match (old.ending, new.ending) {
        _ if !old.events.iter().zip(&new.events).all(refines) => Agreement::No,
        (Ending::Undefined, _) if lengths.is_ge() => Agreement::Yes,
        (Ending::Returned, Ending::Returned) if lengths.is_eq() => Agreement::Yes,
        (Ending::Unfinished, _) | (_, Ending::Unfinished) => Agreement::Open,
        _ => Agreement::No,
    };
    if old.is_exact { found } else { found.max(Agreement::Open) }
}
