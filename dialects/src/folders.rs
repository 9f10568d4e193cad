//! Canonicalizers as lists of small functions.

use egret_ir::{Builder, Canonicalizer, OpId, Registry, Step, ValueId};

/// It builds nothing if it gives `None`.
pub type Folder = fn(&mut Builder, OpId) -> Option<Step>;

/// Ops by name. The first of an op's folders that gives a step counts.
pub type Folders = &'static [(&'static str, &'static [Folder])];

pub fn attach(registry: &mut Registry, table: Folders) {
    for &(name, folders) in table {
        let fold = move |builder: &mut Builder, op| folders.iter().find_map(|fold| fold(builder, op));
        registry.attach(name, Canonicalizer::new(move |builder, op| fold(builder, op).unwrap_or(Step::Keep)));
    }
}

pub fn becomes(value: ValueId) -> Option<Step> {
    Some(Step::Replace(vec![value]))
}
