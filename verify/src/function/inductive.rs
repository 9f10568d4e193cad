//! Searches for an induction that goes through: which phis of the loop headers hold the same values.

use std::cmp::Reverse;

use egret_rules::model::Lane;
use rustc_hash::FxHashMap;

use super::compare::{Comparison, Failure, Obligation};
use super::execute::{Executor, Plan};
use super::induction::Induction;
use super::pair::{Pair, Side};
use super::state::World;
use crate::inquiry::Inquiry;
use crate::solve::{Answer, Effort, Problem, Solver};
use crate::term::{Term, Terms};

/// How often the guess about phis is revised.
const MAX_GUESSES: usize = 24;

/// For each phi, those of the source that it may follow, the likeliest last.
type Candidates = FxHashMap<(Side, Lane), Vec<Lane>>;

/// Whether an induction shows that the target refines the source. If not, that says nothing.
pub(super) fn prove(pair: &Pair, inquiry: &mut Inquiry, is_lockstep: bool, effort: Effort) -> bool {
    let (mut candidates, deadline) = (candidates(pair), inquiry.solver.deadline);
    for _ in 0..MAX_GUESSES {
        let pose = |terms: &mut Terms| {
            obligations(
                pair,
                terms,
                Induction::new(is_lockstep, leaders(&candidates), Solver::new(deadline, false)),
                deadline,
            )
        };
        let mut terms = inquiry.terms();
        let Some((mut open, _)) = pose(&mut terms) else { return false };
        // A wrong guess shows most surely on the way into a loop. Later it can make a right one fail,
        // so the guess that has been revised least goes first.
        open.sort_by_key(|obligation| match obligation.failure {
            Failure::Meeting(Some(phi), goes_back) => {
                (u8::from(goes_back), Reverse(candidates.get(&phi).map_or(0, Vec::len)))
            }
            _ => (2, Reverse(0)),
        });
        let Some(failed) =
            open.into_iter().find(|obligation| !holds(inquiry, &mut terms, obligation, effort))
        else {
            inquiry.record(
                if is_lockstep { "lockstep" } else { "induction" },
                &Answer::Impossible,
                |terms| {
                    let (all, mut goals) = pose(terms)?;
                    goals.extend(all.iter().map(|obligation| terms.and(obligation.goal, obligation.context)));
                    Some(Problem { goals, ..Problem::default() })
                },
            );
            return true;
        };
        match failed.failure {
            Failure::Meeting(Some(phi), _) if !inquiry.solver.is_late() => {
                _ = candidates.get_mut(&phi).and_then(Vec::pop)
            }
            _ => return false,
        }
    }
    false
}

/// The context is large and seldom needed.
fn holds(inquiry: &mut Inquiry, terms: &mut Terms, obligation: &Obligation, effort: Effort) -> bool {
    let in_context = terms.and(obligation.goal, obligation.context);
    let mut is_impossible =
        |goal, effort| matches!(inquiry.solver.find(terms, goal, effort), Answer::Impossible);
    in_context != obligation.goal && is_impossible(obligation.goal, Effort::QUICK)
        || is_impossible(in_context, effort)
}

fn candidates(pair: &Pair) -> Candidates {
    let mut candidates = Candidates::default();
    for (theirs, ours) in pair.source.flow.loops.iter().zip(&pair.target.flow.loops) {
        let all: Vec<Lane> = pair.source.phis(theirs.0).collect();
        for (side, header) in [(Side::Source, theirs.0), (Side::Target, ours.0)] {
            for phi in pair[side].phis(header) {
                let partner = pair[side].partners[phi.index()];
                // A phi of the source that the target has dropped may be a repeat of another.
                let may_lead = |other: &Lane| side == Side::Target || partner.is_none() && *other < phi;
                let mut alike: Vec<Lane> = all
                    .iter()
                    .copied()
                    .filter(|&it| pair.source.function[it].ty == pair[side].function[phi].ty)
                    .filter(may_lead)
                    .rev()
                    .collect();
                alike.sort_by_key(|&other| side == Side::Target && Some(other) == partner);
                candidates.insert((side, phi), alike);
            }
        }
    }
    candidates
}

/// No leader follows another.
fn leaders(candidates: &Candidates) -> FxHashMap<(Side, Lane), Lane> {
    let next = |leader: &Lane| candidates.get(&(Side::Source, *leader))?.last().copied();
    candidates
        .iter()
        .filter_map(|(&phi, rest)| Some((phi, std::iter::successors(rest.last().copied(), next).last()?)))
        .collect()
}

/// What is left to show, and what was shown on the way.
fn obligations(
    pair: &Pair,
    terms: &mut Terms,
    mut induction: Induction,
    deadline: std::time::Instant,
) -> Option<(Vec<Obligation>, Vec<Term>)> {
    let mut world = World::new(terms);
    let source =
        Executor::run(pair, Side::Source, &mut world, Plan::Induct(&mut induction), deadline).ok()?;
    let mut target =
        Executor::run(pair, Side::Target, &mut world, Plan::Induct(&mut induction), deadline).ok()?;
    let assumptions = world.objects.all_assumptions(world.terms);
    let mut comparison = Comparison::new(pair, &mut world);
    let (mut source, mut ours) = (source.segments, std::mem::take(&mut target.segments));
    ours.keys().for_each(|&number| _ = source.entry(number).or_default());
    for (number, mut theirs) in source {
        // The target does not get here, so it must be shown that the source does not either.
        let mut ours = ours.remove(&number).unwrap_or_default();
        comparison.context = comparison.world.terms.and(theirs.entered.unwrap_or(Term::TRUE), assumptions);
        comparison.segments(&theirs, &ours);
        comparison.touches(&theirs, &ours);
        let meetings: std::collections::BTreeSet<_> =
            theirs.arrivals.keys().chain(ours.arrivals.keys()).copied().collect();
        for meeting in meetings {
            let edges =
                [&mut theirs, &mut ours].map(|segment| segment.arrivals.remove(&meeting).unwrap_or_default());
            comparison.arrivals(meeting, edges, &induction);
        }
    }
    Some((comparison.obligations, induction.settled))
}
