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
mod reader;
mod roles;
mod routines;
mod site;
mod steps;
mod strings;
mod types;
mod vectors;
mod writer;

use egret_egraph::{Engine, Stats};
use egret_rules::{Body, Library, ValueId};
use inkwell::module::Module;
use rayon::prelude::*;

use crate::handle::Handle;
use address::WithAddresses;
use ops::OpTable;
use reader::Reader;
pub use site::Site;
use types::Floats;

/// Functions are read until a batch has this many values, which bounds the memory in use.
const BATCH_VALUES: usize = 100_000;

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
    let ops =
        OpTable::new(engine.library(), if engine.needs_floats() { Floats::Read } else { Floats::Opaque });
    let mut reader = Reader::new(module, engine.library(), &ops);
    let host = WithAddresses { ops: &ops, addresses: reader.addresses };
    let mut report = Report::default();
    let mut functions = Handle::definitions(module).collect::<Vec<_>>().into_iter().enumerate().peekable();
    while functions.peek().is_some() {
        let (mut bodies, mut handles, mut size) = (Vec::new(), Vec::new(), 0);
        while let Some((position, function)) = functions.next_if(|_| size < BATCH_VALUES) {
            if calls::is_optnone(function) {
                report.skipped += 1;
                continue;
            }
            let (mut body, values) = reader.read(function);
            body.names = engine.needs_names().then(|| names::of(function, &values).into());
            size += values.len();
            bodies.push(body);
            handles.push((position, function, values));
        }
        let results: Vec<_> =
            bodies.into_par_iter().with_max_len(1).map(|body| engine.optimise(body, &host)).collect();
        for ((improved, stats), (position, function, values)) in results.into_iter().zip(handles) {
            report.stats.add(&stats);
            report.sites.extend(stats.remarks.iter().map(|remark| Site::of(remark, function, &values)));
            if let Some(body) = improved {
                report.stats.changed.push(position);
                writer::write(module, &reader.types, &host, &body, values);
            }
        }
    }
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
