//! Narrows a later saturation of a large function to what has changed since the last.

use std::hash::{Hash, Hasher};

use egg::Id;
use egret_rules::{Body, InstKind, ValueId};
use rustc_hash::FxHasher;

/// Rules see an op in other forms only once those are added, so this many levels below a change are matched too.
const DEPTH: usize = 3;

/// For each value, a digest of all that decided what became of it: its flags, its operands, and
/// whether it is their only user.
#[derive(Default)]
pub(crate) struct Digests(Vec<u64>);

impl Digests {
    pub fn new(body: &Body) -> Self {
        let mut uses = vec![0u32; body.insts.len()];
        body.listed().flat_map(|value| body.operands(value)).for_each(|operand| uses[operand.index()] += 1);
        let mut digests = vec![0; body.insts.len()];
        for value in body.listed() {
            let mut hasher = FxHasher::default();
            (value, body[value].flags).hash(&mut hasher);
            let is_shared = |it: ValueId| uses[it.index()] > 1 || body[it].operands.is_empty();
            body.operands(value).for_each(|operand| (operand, is_shared(operand)).hash(&mut hasher));
            digests[value.index()] = hasher.finish();
        }
        Self(digests)
    }

    /// The classes of the values that differ from `earlier`, of their users, and of what those are made of.
    pub fn changed_since(&self, earlier: &Self, body: &Body, classes: &[Option<Id>]) -> Vec<Id> {
        let differs =
            |value: ValueId| self.0[value.index()] != earlier.0.get(value.index()).copied().unwrap_or(0);
        let is_near = |&value: &ValueId| differs(value) || body.operands(value).any(differs);
        let mut level: Vec<ValueId> = body.listed().filter(is_near).collect();
        let (mut is_taken, mut changed) = (vec![false; classes.len()], Vec::new());
        for _ in 0..=DEPTH {
            level.retain(|it| {
                classes[it.index()].is_some() && !std::mem::replace(&mut is_taken[it.index()], true)
            });
            // A leaf that is marked would bring in all its users.
            level.retain(|&it| differs(it) || matches!(body[it].kind, InstKind::Op(_)));
            changed.extend(level.iter().filter_map(|value| classes[value.index()]));
            level = level.iter().flat_map(|&value| body.operands(value)).collect();
        }
        changed
    }
}
