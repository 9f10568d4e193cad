//! Searches for the cheapest value that has given lanes.

use egret_rules::{LaneOp, Scalar, Type, ValueId};
use smallvec::SmallVec;

use super::draft::{Drafter, Term};
use super::trace::{Lane, Lanes, Reach};

/// How many ops and casts deep the search goes.
pub(super) const MAX_DEPTH: u32 = 6;

/// What one search costs of the root's fuel, beside its traces.
const FUEL_PER_SEARCH: u32 = 100;

impl Drafter<'_> {
    pub fn regather(&mut self, root: ValueId) -> Option<Term> {
        self.gather(self.lanes_of(root)?, self.inst(root).ty, MAX_DEPTH)
    }

    /// A value of type `ty`, which is not scalable, whose lanes refine `lanes`.
    pub fn gather(&mut self, lanes: Lanes, ty: Type, depth: u32) -> Option<Term> {
        // While it is open, a search that comes back to it finds nothing.
        let key = (lanes, ty);
        if let Some(&known) = self.gathered.get(&key) {
            return known;
        }
        self.gathered.insert(key.clone(), None);
        let depth = depth.checked_sub(1).filter(|_| self.burn(FUEL_PER_SEARCH).is_some());
        // Tracing further may find more sources than it saves instructions, so each stage has its turn.
        let mut stages: SmallVec<[Lanes; 5]> = smallvec::smallvec![key.0.clone()];
        for (shared, casts) in [(false, false), (true, false), (false, true), (true, true)] {
            let traced = self.trace_all(&key.0, ty.scalar.width(), Reach { shared, casts });
            if !stages.contains(&traced) {
                stages.push(traced);
            }
        }
        let mut terms: SmallVec<[Option<Term>; 8]> = SmallVec::new();
        for lanes in &stages {
            terms.push(self.assemble(lanes, ty, depth));
            if let Some(depth) = depth {
                terms.extend([self.across(lanes, ty, depth), self.regroup(lanes, ty, depth)]);
            }
        }
        let best = self.cheapest(terms);
        self.gathered.insert(key, best);
        best
    }

    /// `value`, or something cheaper that has the lanes which `wanted` touch.
    pub fn demanded(&mut self, value: ValueId, wanted: &[Lane], width: u32, depth: Option<u32>) -> Term {
        let (ty, plain) = (self.inst(value).ty, Term::Old(value));
        let whole = ty.scalar.width();
        let is_open = ty.shape != 0 && self.dies(value);
        let Some((depth, mut lanes)) = depth.filter(|_| is_open).zip(self.lanes_of(value)) else {
            return plain;
        };
        for (lane, index) in lanes.iter_mut().zip(0..) {
            let touches = |it: &Lane| match *it {
                Lane::Of(source, at) => {
                    source == value && at < (index + 1) * whole && index * whole < at + width
                }
                _ => false,
            };
            if !wanted.iter().any(touches) {
                *lane = Lane::Poison;
            }
        }
        let rebuilt = lanes.contains(&Lane::Poison).then(|| self.gather(lanes, ty, depth)).flatten();
        self.cheapest([Some(plain), rebuilt]).unwrap_or(plain)
    }

    /// The one lane as a scalar.
    pub fn scalar(&mut self, lane: Lane, scalar: Scalar, depth: Option<u32>) -> Option<Term> {
        let (ty, width) = (Type::from(scalar), scalar.width());
        let Lane::Of(value, position) = lane else { return Some(self.constant(&[lane.bits()], ty)) };
        let source = self.demanded(value, &[lane], width, depth);
        let from = self.ty(source);
        let whole = from.scalar.width();
        let cut = (position % whole + width <= whole).then(|| {
            let element = self.extract(source, position / whole);
            self.cut(element, self.significance(position % whole, width, whole), ty)
        });
        let recast = (from.scalar != scalar && position.is_multiple_of(width)).then(|| {
            let view = self.view(source, scalar)?;
            Some(self.extract(view, position / width))
        });
        self.cheapest([cut.flatten(), recast.flatten()])
    }

    /// A scalar is its own lane.
    pub fn extract(&mut self, vector: Term, index: u32) -> Term {
        let ty = self.ty(vector);
        if ty.shape == 0 {
            return vector;
        }
        let index = self.literal(index.into(), Scalar::Int(64).into());
        self.lane_op(LaneOp::Extract, ty.scalar.into(), &[vector, index])
    }

    pub fn insert(&mut self, vector: Term, element: Term, index: u32) -> Term {
        let index = self.literal(index.into(), Scalar::Int(64).into());
        self.lane_op(LaneOp::Insert, self.ty(vector), &[vector, element, index])
    }

    /// `second` is poison if it is missing.
    pub fn shuffle(&mut self, first: Term, second: Option<Term>, mask: &[Option<u32>]) -> Term {
        let ty = self.ty(first);
        let second = second.unwrap_or_else(|| self.poison(ty));
        let op = LaneOp::Shuffle(self.tables.intern(mask));
        self.lane_op(op, Type { shape: mask.len() as u32, ..ty }, &[first, second])
    }
}
