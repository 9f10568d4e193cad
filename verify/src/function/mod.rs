//! Proves that one function refines another.
//!
//! Wherever the source is defined, the target must be too. It must make the same observable calls in
//! the same order, and end in the same way. What it passes, returns and leaves in memory must refine
//! what the source does.

mod access;
mod arrivals;
mod calls;
mod compare;
mod escapes;
mod events;
mod execute;
mod flow;
mod induction;
mod inductive;
mod memory;
mod mend;
mod objects;
mod pair;
mod parting;
mod promises;
mod replay;
mod state;
mod steps;
mod unrolled;

use egret_rules::Library;
use egret_rules::model::{Action, Function};

use self::pair::Pair;
use self::unrolled::Unrolled;
use crate::inquiry::{Finding, Inquiry, Options, Verdict, joined};
use crate::solve::{Answer, Effort};
use crate::term::Term;

/// A function with more steps is tried in lockstep even if it has no loop.
const LARGE_FUNCTION: usize = 60;

/// The effort for an induction before a counterexample has been looked for.
const FIRST_TRY: Effort = Effort(3);

/// How a proof dealt with loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loops {
    /// There are none.
    None,
    /// By induction, for any number of rounds.
    Induction,
    /// They were unrolled, and it was shown that none runs longer.
    Unrolled,
}

/// That one function refines another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refinement {
    /// How their loops were dealt with.
    pub loops: Loops,
    /// Whether the source was seen to be undefined on every input, so that anything refines it.
    pub is_vacuous: bool,
}

/// Proves that `target` refines `source`. Both must have been read with `library`.
pub fn validate(
    library: &Library,
    source: &Function,
    target: &Function,
    options: Options,
) -> Finding<Refinement> {
    let mut inquiry = Inquiry::new(options);
    let verdict = judge(library, source, target, &mut inquiry);
    inquiry.conclude(verdict)
}

pub(crate) fn judge(
    library: &Library,
    source: &Function,
    target: &Function,
    inquiry: &mut Inquiry,
) -> Verdict<Refinement> {
    if let Some(reason) = mismatch(source, target) {
        return Verdict::Unknown(reason);
    }
    let pair = Pair::new(library, source, target);
    match (refine(&pair, inquiry), pair.added_promise()) {
        (Verdict::Proved(_), Some(reason)) => Verdict::Unknown(reason),
        (Verdict::Refuted(mut example), _) if inquiry.options.explain => {
            example.mends = mend::suggest(&pair, inquiry);
            Verdict::Refuted(example)
        }
        (verdict, _) => verdict,
    }
}

fn mismatch(source: &Function, target: &Function) -> Option<String> {
    if source.signature != target.signature || source.is_big_endian != target.is_big_endian {
        return Some(format!("the source is `{}`, and the target `{}`", source.signature, target.signature));
    }
    let theirs: rustc_hash::FxHashMap<&str, _> =
        source.globals.iter().map(|global| (&global.name[..], global)).collect();
    let facts = |it: &egret_rules::model::Global| {
        (it.size, it.may_be_larger, it.align, it.may_overlap, it.is_constant, it.digest)
    };
    let changed = target
        .globals
        .iter()
        .find(|ours| theirs.get(&ours.name[..]).is_some_and(|theirs| facts(theirs) != facts(ours)));
    changed.map(|global| format!("the two sides define @{} differently", global.name))
}

/// For a small function that only computes, one question is better than many.
fn suits_lockstep(pair: &Pair) -> bool {
    let steps = &pair.source.function.steps;
    let has_undef = pair.from_undef.as_ref().is_some_and(|steps| !steps.is_empty());
    steps.len() > LARGE_FUNCTION
        || has_undef
        || steps.iter().any(|step| matches!(step.action, Action::Load(_)))
}

fn refine(pair: &Pair, inquiry: &mut Inquiry) -> Verdict<Refinement> {
    let has_loops = !pair.source.flow.loops.is_empty() || !pair.target.flow.loops.is_empty();
    let (allows_induction, suits_lockstep) = (pair.allows_induction(), has_loops || suits_lockstep(pair));
    let induct = |inquiry: &mut Inquiry, effort| {
        let in_lockstep = allows_induction
            && suits_lockstep
            && pair.has_same_blocks()
            && inductive::prove(pair, inquiry, true, effort);
        let is_proved =
            in_lockstep || allows_induction && has_loops && inductive::prove(pair, inquiry, false, effort);
        is_proved.then_some(Verdict::Proved(Refinement {
            loops: if has_loops { Loops::Induction } else { Loops::None },
            is_vacuous: false,
        }))
    };
    if let Some(proved) = induct(inquiry, if has_loops { FIRST_TRY } else { Effort::QUICK }) {
        return proved;
    }
    let most = if has_loops { inquiry.options.unroll } else { 0 };
    let (mut bound, mut holds_to) = (most.min(1), None);
    let reason = loop {
        match unroll(pair, inquiry, bound) {
            Ok(Some(is_vacuous)) => {
                return Verdict::Proved(Refinement {
                    loops: if has_loops { Loops::Unrolled } else { Loops::None },
                    is_vacuous,
                });
            }
            Ok(None) if bound == most => break None,
            Ok(None) => (holds_to, bound) = (Some(bound), bound.saturating_mul(2).min(most)),
            Err(Verdict::Unknown(reason)) => break Some(reason),
            Err(refuted) => return refuted,
        }
    };
    let bounded = |bound| {
        format!(
            "it holds while loops go round at most {bound} time{} in all",
            if bound == 1 { "" } else { "s" }
        )
    };
    has_loops.then(|| induct(inquiry, Effort::FULL)).flatten().unwrap_or(Verdict::Unknown(
        match (reason, holds_to) {
            (None, _) => format!("{}, but no induction covers more", bounded(most)),
            (Some(reason), Some(bound)) => format!("{reason}; {}", bounded(bound)),
            (Some(reason), None) => reason,
        },
    ))
}

/// `Ok` if it holds within `bound`. If that covers every execution, with whether the source is always
/// undefined.
fn unroll(pair: &Pair, inquiry: &mut Inquiry, bound: u32) -> Result<Option<bool>, Verdict<Refinement>> {
    let (mut terms, deadline) = (inquiry.terms(), inquiry.solver.deadline);
    let run = Unrolled::new(pair, &mut terms, bound, deadline).map_err(Verdict::Unknown)?;
    let name = if bound == 0 { String::new() } else { format!("unrolled-{bound}") };
    let problem = run.any_failure(&mut terms, false);
    let answer = inquiry.solver.win(&mut terms, &problem, Effort::FULL);
    inquiry.record(&name, &answer, |terms| {
        Some(Unrolled::new(pair, terms, bound, deadline).ok()?.any_failure(terms, false))
    });
    let model = match answer {
        Answer::Found(model) => model,
        Answer::Unknown => return Err(Verdict::Unknown(inquiry.why_unknown())),
        Answer::Impossible if run.overruns == Term::FALSE => {
            let execution = run.any_execution(&mut terms);
            return Ok(Some(matches!(
                inquiry.solver.find(&mut terms, execution, Effort(0)),
                Answer::Impossible
            )));
        }
        Answer::Impossible => {
            let problem = run.any_failure(&mut terms, true);
            let answer = inquiry.solver.win(&mut terms, &problem, FIRST_TRY);
            inquiry.record(&joined(&[&name, "is-enough"]), &answer, |terms| {
                Some(Unrolled::new(pair, terms, bound, deadline).ok()?.any_failure(terms, true))
            });
            return Ok(matches!(answer, Answer::Impossible).then_some(false));
        }
    };
    let problem = run.certain_failure(&mut terms);
    let certain = match inquiry.solver.win(&mut terms, &problem, Effort::FULL) {
        Answer::Found(model) if inquiry.options.explain => {
            inquiry.solver.make_readable(&mut terms, &problem, model)
        }
        Answer::Found(model) => model,
        _ => {
            let reason = run.doubt(&terms, &model);
            return Err(Verdict::Unknown(
                reason.unwrap_or_else(|| "timed out on a possible counterexample".to_owned()),
            ));
        }
    };
    Err(replay::replay(pair, &mut terms, bound, certain)
        .map_or_else(Verdict::Unknown, |example| Verdict::Refuted(Box::new(example))))
}
