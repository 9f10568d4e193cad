//! Tells hosts apart by the ops that they hold, so that what is remembered for one does not serve another.

use std::hash::Hash;

use egret_rules::{Library, OpId, Scalar};

use super::Host;
use crate::memo::Digest;

const HALF: Scalar = Scalar::Int(16);
const WORD: Scalar = Scalar::Int(32);

/// The operands and the result of each kind of op on integers.
pub(crate) const SIGNATURES: [(&[Scalar], Scalar); 6] = [
    (&[WORD, WORD], WORD),
    (&[WORD, WORD], Scalar::BOOL),
    (&[Scalar::BOOL, WORD, WORD], WORD),
    (&[WORD], WORD),
    (&[HALF], WORD),
    (&[WORD], HALF),
];

const OTHER_SIGNATURES: [(&[Scalar], Scalar); 3] = [
    (&[Scalar::Index, Scalar::Index], Scalar::Index),
    (&[Scalar::Pointer, Scalar::Int(64)], Scalar::Pointer),
    (&[Scalar::Pointer], Scalar::Int(64)),
];

/// Each op of the graph, at the signatures that it has.
pub(crate) struct Probes(Vec<(OpId, &'static [Scalar], Scalar)>);

impl Probes {
    pub fn new(library: &Library) -> Self {
        let probes = library.ops().filter(|(_, op)| !op.is_float_op()).flat_map(|(id, op)| {
            let signatures = SIGNATURES.into_iter().chain(OTHER_SIGNATURES);
            signatures.filter(|it| op.instantiate(it.0, it.1).is_some()).map(move |it| (id, it.0, it.1))
        });
        Self(probes.collect())
    }

    pub fn identify(&self, host: &dyn Host) -> Digest {
        let mut digest = Digest::of(());
        for &(op, operands, result) in &self.0 {
            host.supported_flags(op, operands, result.into()).map_or(u32::MAX, u32::from).hash(&mut digest);
        }
        digest
    }
}
