//! Finds the instruction of the target to mark in a counterexample.

use egret_rules::model::{Action, Exit, Function, Lane, Step};
use rustc_hash::FxHashSet;

use super::compare::Failure;
use super::pair::Pair;
use super::state::Logged;
use crate::counterexample::Counterexample;
use crate::term::Term;

/// The instructions of the target that `failure`, which shows at the instruction `label`, depends on.
fn causes(target: &Function, failure: &Failure, label: usize) -> FxHashSet<usize> {
    let exit = target.blocks.iter().find(|block| block.label == Some(label)).map(|block| &block.exit);
    let of_steps = |is_wanted: &dyn Fn(&Step) -> bool| {
        target.steps.iter().filter(|it| is_wanted(it)).flat_map(|it| it.operands.clone()).collect()
    };
    let mut pending: Vec<Lane> = match (failure, exit) {
        (Failure::Result(position, _), Some(Exit::Return(lanes))) => vec![lanes[*position]],
        (Failure::Argument(call, position, _), _) => vec![target[*call].operands[*position]],
        (Failure::Memory(..), _) => of_steps(&|step| matches!(step.action, Action::Store(_) | Action::Fill)),
        (Failure::Undefined, Some(Exit::Branch(cases, _))) => cases.iter().map(|case| case.0).collect(),
        (Failure::Undefined, _) => of_steps(&|step| step.label == Some(label)),
        _ => Vec::new(),
    };
    let mut seen = FxHashSet::default();
    while let Some(lane) = pending.pop() {
        pending.extend(target[lane].operands.iter().filter(|_| !seen.contains(&lane)));
        seen.insert(lane);
    }
    seen.into_iter().filter_map(|lane| target[lane].label).collect()
}

/// The first of those that gives new poison, or another value than the source's of that name. If there
/// is none, the last of `ours`, where the failure shows.
pub(super) fn parting(
    pair: &Pair,
    failure: &Failure,
    [theirs, ours]: [&[&Logged]; 2],
    example: &Counterexample,
) -> usize {
    let (source, target, last) = (pair.source.function, pair.target.function, ours.len() - 1);
    let causes = causes(target, failure, ours[last].label);
    let spreads_poison = match failure {
        Failure::Result(_, values) | Failure::Argument(_, _, values) | Failure::Memory(_, values) => {
            values[1].poison == Term::TRUE
        }
        _ => matches!(failure, Failure::Undefined),
    };
    let differs = |(position, logged): (usize, &&Logged)| {
        let name = &target.labels[logged.label].name;
        let is_named = name.bytes().skip(1).any(|byte| !byte.is_ascii_digit());
        let earlier = || ours[..position].iter().filter(|it| it.label == logged.label).count();
        let namesake = || {
            theirs
                .iter()
                .zip(&example.source)
                .filter(|(it, _)| is_named && source.labels[it.label].name == *name)
                .nth(earlier())
        };
        match logged.has_poison() {
            _ if !causes.contains(&logged.label) => false,
            true => spreads_poison && !example.source.contains(&example.target[position]),
            false => {
                !spreads_poison
                    && namesake().is_some_and(|(theirs, line)| {
                        !theirs.has_poison() && line.value != example.target[position].value
                    })
            }
        }
    };
    ours.iter().enumerate().position(differs).unwrap_or(last)
}
