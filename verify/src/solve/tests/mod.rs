//! Holds each procedure to the interpreter: on all inputs of small goals, and on some of wide ones.

mod choices;
mod deciders;
mod goals;
mod integers;
mod laws;
mod reductions;
mod weakening;

use std::time::{Duration, Instant};

use super::z3::{self, Theory};
use super::{Answer, sat, smtlib};
use crate::term::{Term, Terms};

/// Far enough that only the budgets of work end a search.
fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(600)
}

fn ask_sat(terms: &Terms, goal: Term) -> Answer {
    sat::decide(terms, goal, 1_000_000, deadline())
}

fn ask_z3(terms: &Terms, goal: Term) -> Answer {
    z3::decide(terms, goal, Theory::Bits, &smtlib::script(terms, goal, &[]), 200_000_000, deadline())
}
