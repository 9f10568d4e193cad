//! Decides which instructions are worth a search.

use std::hash::BuildHasher;

use egret_rules::{Body, InstKind, LaneOp, ValueId};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::draft::Drafter;

/// An op is a root if a lane op is at most this many steps below it, or an uneven constant fewer.
const NEAR: u8 = 3;

/// In a vector with more lanes, only the last of a chain of insertions is a root.
const FEW_LANES: u32 = 8;

pub(super) struct Roots {
    /// How near each value that has been read is to a lane op; 0 if it is not.
    nearness: Vec<u8>,
    /// The vectors that a long chain inserts into.
    links: FxHashSet<ValueId>,
}

impl Roots {
    pub fn new(body: &Body) -> Self {
        let inserts = body.listed().filter(|&value| {
            body[value].kind == InstKind::Lanes(LaneOp::Insert) && body[value].ty.lanes() > FEW_LANES
        });
        Self {
            nearness: Vec::new(),
            links: inserts.filter_map(|value| body.operands(value).next()).collect(),
        }
    }

    /// Must be asked of each instruction in turn. If it is a root, `drafter` is started on it.
    pub fn admits(&mut self, drafter: &mut Drafter, value: ValueId) -> bool {
        let body = &*drafter.program.body;
        self.nearness.resize(body.insts.len(), 0);
        let of = |operand: ValueId| body[operand].lanes().map_or(self.nearness[operand.index()], |_| NEAR);
        self.nearness[value.index()] = match body[value].kind {
            InstKind::Lanes(LaneOp::Field(_) | LaneOp::SetField(_) | LaneOp::Checked(_)) => 1,
            InstKind::Lanes(_) => NEAR + 1,
            InstKind::Op(_) => body.operands(value).map(of).max().unwrap_or(0).saturating_sub(1),
            _ => 0,
        };
        let is_link = body[value].kind == InstKind::Lanes(LaneOp::Insert)
            && drafter.program.uses(value) == 1
            && self.links.contains(&value);
        if self.nearness[value.index()] == 0 || is_link {
            return false;
        }
        drafter.start(value);
        drafter.has_lanes_to_save() && drafter.has_news()
    }
}

impl Drafter<'_> {
    /// Whether a lane op or the use of an uneven constant would go with the root.
    fn has_lanes_to_save(&self) -> bool {
        let body = &*self.program.body;
        self.cone.iter().any(|&value| {
            matches!(body[value].kind, InstKind::Lanes(_))
                || body.operands(value).any(|it| body[it].lanes().is_some())
        })
    }

    /// Whether what dies with the root has changed since it was last searched.
    fn has_news(&mut self) -> bool {
        let digest = |&value: &ValueId| FxBuildHasher.hash_one((value, self.operands(value)));
        let digest = self.cone.iter().map(digest).fold(0, u64::wrapping_add);
        self.tables.searched.insert(self.root, digest) != Some(digest)
    }
}
