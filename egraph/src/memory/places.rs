//! Where pointers point, and which accesses cannot touch the same bytes.

use egret_rules::{Home, InstKind, Role, ValueId};
use rustc_hash::FxHashMap;

use crate::control::Draft;

/// Constant steps are summed below this, so that no sum wraps a pointer of 32 bits.
const MAX_OFFSET: u64 = 1 << 30;

/// A pointer is `offset` bytes from `base`, and was made from `root` by steps within one object.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    pub root: ValueId,
    pub base: ValueId,
    pub offset: i64,
}

/// The bytes of an access. Without a size it may touch any that its root can reach.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Span {
    pub place: Place,
    pub size: Option<u64>,
}

impl Span {
    /// How far into this span `inner` starts, if it lies wholly within.
    pub fn position_of(&self, inner: &Self) -> Option<u64> {
        let start = u64::try_from(inner.place.offset - self.place.offset).ok()?;
        (self.place.base == inner.place.base && start.checked_add(inner.size?)? <= self.size?)
            .then_some(start)
    }
}

/// All that is done with the address of an object that the function allocates.
#[derive(Default)]
pub(super) struct Uses {
    /// Something else than the lists below has the address, and may reach the object by it.
    pub escapes: bool,
    pub reads: Vec<ValueId>,
    pub writes: Vec<ValueId>,
    /// Where its life begins and ends.
    pub markers: Vec<ValueId>,
    /// Tests for equality between a fixed place in it and a pointer of another root.
    pub comparisons: Vec<ValueId>,
}

pub(super) struct Places {
    /// For the steps that there were when the sweep began.
    steps: Vec<Option<Place>>,
    /// In the order of the function, and each with its position there.
    pub locals: Vec<(ValueId, Uses)>,
    positions: FxHashMap<ValueId, usize>,
}

/// If `value` moves its first operand, by how many bytes.
pub(super) fn step(draft: &Draft, value: ValueId) -> Option<Option<i64>> {
    match (draft.body[value].kind, draft.body[value].role) {
        (_, Role::Step(offset)) => Some(offset),
        (InstKind::Op(op), _) if op == draft.ops.ptradd => {
            Some(draft.bits(draft.operand(value, 1)).map(|it| it as i64))
        }
        (InstKind::Op(op), _) if op == draft.ops.ptrindex => Some(None),
        _ => None,
    }
}

impl Places {
    pub fn new(draft: &Draft) -> Self {
        let mut places = Self {
            steps: vec![None; draft.body.insts.len()],
            locals: Vec::new(),
            positions: FxHashMap::default(),
        };
        for &value in draft.flow.dominators.preorder().iter().flat_map(|&block| draft.listed(block)) {
            if let Some(offset) = step(draft, value) {
                let from = places.of(draft, draft.operand(value, 0));
                let offset = offset
                    .and_then(|it| it.checked_add(from.offset))
                    .filter(|it| it.unsigned_abs() < MAX_OFFSET);
                let unknown = Place { base: value, offset: 0, ..from };
                places.steps[value.index()] = Some(offset.map_or(unknown, |offset| Place { offset, ..from }));
            } else if draft.object(value).is_some() {
                places.positions.insert(value, places.locals.len());
                // Between two returns of a call, the function itself may have written any object.
                let uses = Uses { escapes: draft.body.has_second_returns, ..Uses::default() };
                places.locals.push((value, uses));
            }
        }
        if !places.locals.is_empty() {
            draft.body.listed().for_each(|user| places.note_uses(draft, user));
        }
        places
    }

    fn note_uses(&mut self, draft: &Draft, user: ValueId) {
        let inst = &draft.body[user];
        for (position, operand) in draft.body.operands(user).enumerate() {
            let place = self.steps[operand.index()];
            let root = place.map_or(operand, |place| place.root);
            let Some(&number) = draft.object(root).and_then(|_| self.positions.get(&root)) else { continue };
            let is_equality = draft.is_op(user, draft.ops.eq) || draft.is_op(user, draft.ops.ne);
            let is_comparison = is_equality
                && place.is_none_or(|place| place.base == root)
                && self.of(draft, draft.operand(user, 1 - position)).root != root;
            let uses = &mut self.locals[number].1;
            match (inst.kind, inst.role, position) {
                (InstKind::Load, _, 0) | (_, Role::Copy, 1) => uses.reads.push(user),
                (InstKind::Store, _, 1) | (_, Role::Copy | Role::Fill, 0) => uses.writes.push(user),
                (_, Role::Begin | Role::End | Role::Free, 0) => uses.markers.push(user),
                (_, _, 0) if self.steps[user.index()].is_some() => {}
                _ if is_comparison => uses.comparisons.push(user),
                _ => uses.escapes = true,
            }
        }
    }

    pub fn of(&self, draft: &Draft, pointer: ValueId) -> Place {
        let own = Place { root: pointer, base: pointer, offset: 0 };
        match (self.steps.get(pointer.index()).copied().flatten(), draft.body[pointer].role) {
            (Some(place), _) => Place { base: draft.body.resolve(place.base), ..place },
            (_, Role::Offset(root, offset)) if offset.unsigned_abs() < MAX_OFFSET => {
                Place { root, base: root, offset }
            }
            _ => own,
        }
    }

    /// Whether only pointers with this root can reach the object.
    pub fn is_private(&self, draft: &Draft, root: ValueId) -> bool {
        let number = draft.object(root).and_then(|_| self.positions.get(&root));
        number.is_some_and(|&number| !self.locals[number].1.escapes)
    }

    pub fn may_overlap(&self, draft: &Draft, a: &Span, b: &Span) -> bool {
        if a.place.base == b.place.base {
            let ends_before = |a: &Span, b: &Span| {
                let gap = u64::try_from(b.place.offset - a.place.offset).ok();
                a.size.zip(gap).is_some_and(|(size, gap)| size <= gap)
                    && b.size.is_some_and(|size| size < MAX_OFFSET)
            };
            return !ends_before(a, b) && !ends_before(b, a);
        }
        let excludes = |root: ValueId, other: ValueId| {
            draft.object(root).is_some_and(|own| {
                draft.object(other).is_some()
                    || own.home != Home::Global && draft.body[other].role == Role::Argument
                    || self.is_private(draft, root)
            })
        };
        let (a, b) = (a.place.root, b.place.root);
        a == b || !excludes(a, b) && !excludes(b, a)
    }
}
