//! Asks Z3, in SMT-LIB.

use std::time::Instant;

use egret_ir::Diagnostic;
use z3::ast::{BV, Int};
use z3::{Params, SatResult};

use super::Answer;
use super::smtlib::symbol_name;
use crate::term::{Model, Number, Term, Terms};

/// Older versions link without complaint, but lack functions that the bindings call.
const OLDEST: (u32, u32, u32) = (4, 13, 3);

/// Fails if the Z3 that was loaded is too old.
pub fn check_solver() -> Result<(), Diagnostic> {
    let text = z3::full_version();
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).skip(usize::from(text.starts_with("Z3")) * 2);
    let mut next = || numbers.find_map(|number| number.parse().ok()).unwrap_or(0);
    if (next(), next(), next()) >= OLDEST {
        return Ok(());
    }
    let (major, minor, patch) = OLDEST;
    let advice = "run scripts/setup, then `cargo clean -p z3-sys --release`, and build again";
    Err(Diagnostic::new(format!("proofs need Z3 {major}.{minor}.{patch} or later, not {text}; {advice}")))
}

/// How a script declares the unknowns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Theory {
    Bits,
    Integers,
}

/// Decides `script`, which is about `goal`, within `steps` of Z3's own count. Unlike time, that is
/// repeatable.
pub(super) fn decide(
    terms: &Terms,
    goal: Term,
    theory: Theory,
    script: &str,
    steps: u64,
    deadline: Instant,
) -> Answer {
    let remaining = deadline.saturating_duration_since(Instant::now());
    let unknown = |term| Some((terms.as_unknown(term)?, terms.bits(term)));
    let unknowns: Vec<_> = terms.cone(&[goal]).into_iter().filter_map(unknown).collect();
    // A context of its own, so that an answer does not depend on what the thread asked before.
    z3::with_z3_config(&z3::Config::new(), || {
        let solver =
            if theory == Theory::Integers { z3::Tactic::new("smt").solver() } else { z3::Solver::new() };
        let mut params = Params::new();
        params.set_u32("timeout", u32::try_from(remaining.as_millis() + 1).unwrap_or(u32::MAX));
        params.set_u32("rlimit", u32::try_from(steps).unwrap_or(0));
        // Z3 would take Ctrl-C as the end of one query, and the run would go on.
        params.set_bool("ctrl_c", false);
        solver.set_params(&params);
        solver.from_string(script);
        debug_assert!(!solver.get_assertions().is_empty(), "Z3 cannot read\n{script}");
        let found = match solver.check() {
            SatResult::Unsat => return Answer::Impossible,
            SatResult::Sat => solver.get_model(),
            SatResult::Unknown => None,
        };
        let read = |found: z3::Model| {
            let mut model = Model::default();
            for &(symbol, width) in &unknowns {
                let text = match theory {
                    Theory::Bits => {
                        found.eval(&BV::new_const(symbol_name(symbol), width).to_int(false), true)?
                    }
                    Theory::Integers => {
                        found.eval(&Int::new_const(symbol_name(symbol)).modulo(power(width)?), true)?
                    }
                };
                model.set(symbol, text.to_string().parse().ok()?);
            }
            Some(model)
        };
        found.and_then(read).map_or(Answer::Unknown, Answer::Found)
    })
}

fn power(exponent: u32) -> Option<Int> {
    (exponent < crate::term::STAND_IN).then(|| (Number::from(1u8) << exponent).to_string().parse().ok())?
}
