//! Optimises an LLVM module in place.
//!
//! Each function is read into a [`egret_rules::Body`], the bodies are optimised in parallel, and
//! the differences are written back. An instruction that stays is never rebuilt, so it keeps its
//! name, metadata, attributes and debug info. Only the calling thread touches LLVM.

mod address;
mod build;
mod calls;
pub(crate) mod constants;
mod creation;
mod defined;
mod edges;
pub(crate) mod flags;
mod floats;
mod globals;
mod layout;
mod names;
mod ops;
mod queue;
mod reader;
mod roles;
mod routines;
mod site;
mod steps;
mod strings;
mod types;
mod vectors;
mod writer;

use std::cmp::Reverse;
use std::time::Instant;

use egret_egraph::{Engine, Stats};
use egret_rules::{Body, Library, ValueId};
use inkwell::module::Module;

use crate::handle::Handle;
use address::WithAddresses;
use ops::OpTable;
use reader::Reader;
pub use site::Site;
use types::Floats;

/// For each further thread, functions of this many values are read before they are due.
const VALUES_AHEAD: usize = 20_000;

/// A function of this many blocks may keep one thread busy when the others are done, so it starts early.
const MANY_BLOCKS: usize = 400;

/// At most this many do, which bounds the memory in use.
const MAX_EARLY: usize = 4;

/// What [`optimise`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The sum over the functions that were optimised.
    pub stats: Stats,
    /// Functions left alone because they are marked `optnone`.
    pub skipped: usize,
    /// For each of [`Stats::remarks`], where it belongs.
    #[doc(hidden)]
    pub sites: Vec<Site>,
}

/// Optimises every function of `module`, which must be valid, on rayon's current pool.
pub fn optimise(module: &Module, engine: &Engine) -> Report {
    let start = Instant::now();
    let ops =
        OpTable::new(engine.library(), if engine.needs_floats() { Floats::Read } else { Floats::Opaque });
    let mut reader = Reader::new(module, engine.library(), &ops);
    let host = WithAddresses { ops: &ops, addresses: reader.addresses };
    let (skipped, functions): (Vec<_>, Vec<_>) =
        Handle::definitions(module).enumerate().partition(|&(_, function)| calls::is_optnone(function));
    let mut report = Report { skipped: skipped.len(), ..Report::default() };
    // The orders of reading and of writing are fixed, and no write changes what a later read finds.
    let mut unread: Vec<usize> = (0..functions.len()).collect();
    unread.sort_by_cached_key(|&number| Reverse(functions[number].1.blocks().count() / MANY_BLOCKS));
    let early = MAX_EARLY.min(unread.len());
    unread[early..].sort_unstable();
    let (mut unread, mut handles) = (unread.into_iter(), vec![None; functions.len()]);
    let helpers = rayon::current_num_threads().min(functions.len()).saturating_sub(1);
    let (mut ahead, most_ahead) = (0, VALUES_AHEAD * helpers);
    let work = |body| engine.optimise(body, &host);
    queue::with_helpers(helpers, work, |queue| {
        for (due, &(position, function)) in functions.iter().enumerate() {
            while (handles[due].is_none() || ahead < most_ahead)
                && let Some(number) = unread.next()
            {
                let (mut body, values) = reader.read(functions[number].1);
                body.names = engine.needs_names().then(|| names::of(functions[number].1, &values).into());
                // The early ones wait for their turn, and must not hold up the rest meanwhile.
                let weight = if functions.len() - unread.len() > early { values.len() } else { 0 };
                (ahead, handles[number]) = (ahead + weight, Some((values, weight)));
                queue.start(number, body);
            }
            let ((improved, stats), (values, weight)) =
                (queue.finish(due), handles[due].take().unwrap_or_default());
            ahead -= weight;
            report.stats.add(&stats);
            report.sites.extend(stats.remarks.iter().map(|remark| Site::of(remark, function, &values)));
            if let Some(body) = improved {
                report.stats.changed.push(position);
                writer::write(module, &reader.types, &host, &body, values);
            }
        }
    });
    report.stats.elapsed = start.elapsed();
    report
}

/// A function as the optimiser sees it.
#[non_exhaustive]
pub struct Function {
    /// Its name, without the `@`.
    pub name: String,
    /// Its instructions.
    pub body: Body,
    /// Its parameters.
    pub parameters: Vec<ValueId>,
}

/// The functions that `module` defines.
pub fn functions(module: &Module, library: &Library) -> Vec<Function> {
    let ops = OpTable::new(library, Floats::Opaque);
    let mut reader = Reader::new(module, library, &ops);
    let read = |function: Handle| {
        let parameters = (0..function.parameters().count() as u32).map(ValueId).collect();
        Function {
            name: String::from_utf8_lossy(&function.name()).into_owned(),
            body: reader.read(function).0,
            parameters,
        }
    };
    Handle::definitions(module).map(read).collect()
}
