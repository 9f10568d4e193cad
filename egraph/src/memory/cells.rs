//! What memory is known to hold at one place in the function.

use egret_rules::{Inst, Type, ValueId};

use super::bytes;
use super::places::Span;
use crate::control::{Draft, Values};

/// The oldest cell is forgotten for one more than this.
const MAX_CELLS: usize = 24;

/// How a cell came to be known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Stored,
    Loaded,
    /// Its value is a byte, which is there all over.
    Filled,
}

#[derive(Clone, Copy, PartialEq)]
struct Cell {
    span: Span,
    value: ValueId,
    source: Source,
}

/// What a load would find.
pub(super) enum Content {
    Value(ValueId, Source),
    Constant(Inst),
    /// This cast of a stored value.
    Cast(Inst),
}

/// Latest last. Each value and base is defined on every way here, and has not been defined again since.
#[derive(Clone, Default)]
pub(super) struct Cells(Vec<Cell>);

impl Cells {
    pub fn learn(&mut self, span: Span, value: ValueId, source: Source) {
        if self.0.len() == MAX_CELLS {
            self.0.remove(0);
        }
        self.0.push(Cell { span, value, source });
    }

    pub fn forget(&mut self, is_stale: impl Fn(&Span) -> bool) {
        self.0.retain(|cell| !is_stale(&cell.span));
    }

    /// Keeps what `other` knows too.
    pub fn meet(&mut self, other: &Self) {
        self.0.retain(|cell| other.0.contains(cell));
    }

    pub fn content(&self, draft: &Draft, span: &Span, ty: Type) -> Option<Content> {
        let known = || self.0.iter().rev().filter(|cell| cell.span.place.base == span.place.base);
        known().find_map(|cell| cell.content(draft, span, ty))
    }

    /// The value last stored at just these bytes.
    pub fn stored(&self, span: &Span) -> Option<ValueId> {
        self.0.iter().rfind(|cell| cell.span == *span && cell.source == Source::Stored).map(|cell| cell.value)
    }
}

impl Cell {
    fn content(&self, draft: &Draft, span: &Span, ty: Type) -> Option<Content> {
        let value = draft.body.resolve(self.value);
        let inst = &draft.body[value];
        // A load may have gone with its last use.
        if draft.has_gone(value) {
            return None;
        }
        if self.source != Source::Filled && inst.ty == ty && self.span.place.offset == span.place.offset {
            return Some(Content::Value(value, self.source));
        }
        let start = self.span.position_of(span)?;
        let constant = match self.source {
            Source::Loaded => return None,
            Source::Filled => {
                return bytes::constant(draft, ty, |_| draft.bits(value).map(|it| it as u8))
                    .map(Content::Constant);
            }
            Source::Stored => bytes::constant(draft, ty, |at| bytes::byte_of(draft, inst, start + at)),
        };
        let cast = || {
            let (from, to) = (inst.ty.scalar.bytes()?, ty.scalar.bytes()?);
            let low_end = if draft.body.storage.is_big_endian { from.checked_sub(to)? } else { 0 };
            let op = if from == to { draft.ops.bitcast } else { draft.ops.trunc };
            let is_whole = start == u64::from(low_end) && (from == to || ty.shape == 0);
            let flags = draft.strategy.host.supported_flags(op, &[inst.ty.scalar], ty).filter(|_| is_whole);
            flags.and(draft.body.typed_op(draft.strategy.library, op, 0, ty, &[value]))
        };
        constant.map(Content::Constant).or_else(|| cast().map(Content::Cast))
    }
}

/// The value stored at `span` in each of `all`, if it has the type `ty`.
pub(super) fn stored_in_each<'a>(
    draft: &Draft,
    all: impl Iterator<Item = Option<&'a Cells>>,
    span: &Span,
    ty: Type,
) -> Option<Values> {
    let stored = |cells: Option<&Cells>| match cells?.content(draft, span, ty)? {
        Content::Value(value, Source::Stored) => Some(value),
        _ => None,
    };
    all.map(stored).collect()
}
