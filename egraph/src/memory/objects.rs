//! Drops the objects that a function allocates and does not need.

use egret_rules::{Home, InstKind, Role, Scalar, ValueId};

use super::places::{Places, Uses};
use crate::control::Draft;

/// Says whether an object was replaced by another.
pub(super) fn simplify(draft: &mut Draft, places: &Places) -> bool {
    for (root, uses) in places.locals.iter().filter(|(_, uses)| !uses.escapes) {
        let Some(home) = draft.object(*root).map(|object| object.home) else { continue };
        if home == Home::Stack || uses.reads.is_empty() {
            decide_comparisons(draft, uses);
        }
        if uses.reads.is_empty() {
            for &value in uses.writes.iter().chain(&uses.markers).chain([root]) {
                draft.erase(value, "object-never-read");
            }
        } else if home == Home::Stack && uses.writes.is_empty() {
            for &load in &uses.reads {
                if draft.body[load].kind == InstKind::Load && draft.block_of(load).is_some() {
                    // Any value will do, and rules can do more with a number than with `undef`.
                    let ty = draft.body[load].ty;
                    let is_number = matches!(ty.scalar, Scalar::Int(_) | Scalar::Float(_));
                    let any =
                        draft.literal(if is_number { InstKind::Constant(0) } else { InstKind::Undef }, ty);
                    draft.replace(load, any, "object-never-written");
                }
            }
        }
    }
    let copies = places.locals.iter().filter(|(_, uses)| !uses.escapes);
    copies.fold(false, |found, (root, uses)| read_the_original(draft, *root, uses).is_some() | found)
}

/// Nothing else shows where the object is, so it may as well be where no such test finds it. One on
/// the heap could be null instead, unless it goes altogether.
fn decide_comparisons(draft: &mut Draft, uses: &Uses) {
    for &test in &uses.comparisons {
        if draft.block_of(test).is_some() {
            let answer = draft.truth(draft.is_op(test, draft.ops.ne));
            draft.replace(test, answer, "address-of-private-object");
        }
    }
}

/// An object that is only ever a copy of a constant can be that constant.
fn read_the_original(draft: &mut Draft, root: ValueId, uses: &Uses) -> Option<()> {
    let [copy] = uses.writes[..] else { return None };
    let is_whole = draft.body[copy].role == Role::Copy && draft.operand(copy, 0) == root;
    draft.block_of(root).and(draft.block_of(copy)).filter(|_| is_whole)?;
    let source = draft.operand(copy, 1);
    let (ours, theirs) = (draft.object(root)?, draft.object(source)?);
    // Bytes that were never written may become any number, but not poison.
    let is_plain = theirs.contents.as_ref().is_some_and(|bytes| !bytes.contains(&None));
    let is_filled = is_plain || draft.bits(draft.operand(copy, 2)) >= Some(ours.size?.into());
    let fits = is_filled && ours.size? <= theirs.size? && ours.alignment <= theirs.alignment;
    let is_alike = draft.body[root].ty == draft.body[source].ty;
    (ours.home == Home::Stack && theirs.is_constant && fits && is_alike).then_some(())?;
    draft.replace(root, source, "copy-of-constant");
    uses.markers.iter().chain([&copy]).for_each(|&value| draft.erase(value, "copy-of-constant"));
    Some(())
}
