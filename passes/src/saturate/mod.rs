//! Saturation as a pass: each function is flattened, optimised, and edited to match.

mod attributes;
mod idiom;
mod reader;
mod snapshot;
mod spellings;
mod types;
mod undef;
mod writer;

use std::time::Instant;

use egret_egraph::{Engine, Stats};
use egret_ir::{Diagnostic, Module, OpId, Traits};
use rayon::prelude::*;

use crate::generic::{hoist_invariants, simplify_regions};
use crate::{Context, Pass, Scope};
pub use attributes::Defaults;
use idiom::Idiom;
use snapshot::Snapshot;
pub use spellings::{Literal, Spellings};
pub use types::scalar;

/// Each round but the last ends by simplifying region ops, which may open new matches.
const MAX_ROUNDS: usize = 4;

type Stage = dyn Fn(&mut Module, &[OpId], &Engine) -> Vec<Stats> + Send + Sync;

/// What [`saturate`] does first, if the engine has it as an [extension](Engine::with_extension). It is given the
/// functions, and returns the figures of each, or none.
pub struct Prelude(pub Box<Stage>);

/// Optimises every function of `module`, which must be valid, on rayon's current pool.
///
/// Fails only if a `spell` of the engine's library has an attribute that does not parse.
pub fn saturate(module: &mut Module, engine: &Engine) -> Result<Stats, Diagnostic> {
    let (start, spellings) = (Instant::now(), Spellings::new(engine.library())?);
    let is_definition = |op: &egret_ir::Op| {
        op.traits().contains(Traits::FUNCTION_LIKE | Traits::ISOLATED_FROM_ABOVE) && op.entry(0).is_some()
    };
    let functions: Vec<OpId> = module.walk(module.root()).filter(is_definition).map(|op| op.id()).collect();
    let mut each = engine.extension().map_or(Vec::new(), |Prelude(run)| run(module, &functions, engine));
    each.resize(functions.len(), Stats::default());
    let mut open: Vec<usize> = (0..functions.len()).collect();
    for round in 1..=MAX_ROUNDS {
        let optimise = |&position: &usize| {
            let function = module.op(functions[position]);
            let (idiom, (mut body, origins)) =
                (Idiom::of(function, &spellings), reader::read(function, engine, &spellings));
            body.names = engine.needs_names().then(|| origins.names(function).into());
            let (improved, stats) = engine.optimise(body, &idiom);
            (position, improved.map(|body| (body, origins, idiom)), stats)
        };
        let results: Vec<_> = open.par_iter().with_max_len(1).map(optimise).collect();
        open.clear();
        for (position, improved, mut stats) in results {
            let function = functions[position];
            if let Some((body, origins, idiom)) = improved {
                let snapshot = Snapshot::new(module, function);
                let is_writable = attributes::are_constant(&body, engine.library());
                if is_writable {
                    writer::write(module, function, &idiom, &body, origins);
                }
                // An op may refuse what its operands have become.
                if !is_writable || module.walk(function).any(|op| op.check().is_err()) {
                    snapshot.restore(module);
                    (stats.improved, stats.after) = (0, stats.before);
                }
            }
            if round < MAX_ROUNDS && engine.restructures() && restructure(module, function, &mut stats) {
                open.push(position);
            }
            add_round(&mut each[position], stats);
        }
    }
    let mut total = Stats::default();
    for (position, stats) in each.iter().enumerate() {
        total.add(stats);
        total.changed.extend((stats.improved > 0).then_some(position));
    }
    total.elapsed = start.elapsed();
    Ok(total)
}

/// Applies the rules on region ops themselves, and hoists what is invariant. Says whether anything changed.
fn restructure(module: &mut Module, function: OpId, stats: &mut Stats) -> bool {
    if module.walk(function).skip(1).all(|op| op.regions().is_empty()) {
        return false;
    }
    let counts = [
        ("region-op-simplified", simplify_regions(module, function)),
        ("invariant-hoisted", hoist_invariants(module, function)),
    ];
    for (name, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
        *stats.built_in.entry(name).or_default() += count;
        stats.improved = 1;
    }
    counts.iter().any(|&(_, count)| count > 0)
}

/// The figures of one function over several rounds.
fn add_round(sum: &mut Stats, round: Stats) {
    let before = if sum.stops.is_empty() { round.before } else { sum.before };
    let improved = sum.improved.max(round.improved);
    sum.add(&round);
    (sum.before, sum.after, sum.improved, sum.stops) = (before, round.after, improved, round.stops);
}

pub(crate) fn pass() -> Pass {
    let summary = "Rewrites each function with the proved rules, and keeps the cheapest result.";
    let run = |module: &mut Module, context: &Context| {
        let engine = context.engine().ok_or_else(|| Diagnostic::new("`saturate` was given no engine"))?;
        let stats = saturate(module, engine)?;
        context.stats.lock().expect("adding cannot panic").add(&stats);
        Ok(())
    };
    Pass::new("saturate", Scope::Any, summary, run).needing_rules()
}
