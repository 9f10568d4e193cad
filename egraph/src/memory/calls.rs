//! The calls whose meaning the reader has told: copies, fills, marks of lifetimes, and routines.

use egret_rules::{Answer, Given, Inst, InstKind, Role, Routine, Scalar, Type, ValueId};
use smallvec::SmallVec;

use super::accesses::Walk;
use super::bytes;
use super::cells::{Content, Source};
use crate::control::Values;

/// The lengths at which a copy or a fill of a known value is a store.
const WORD_SIZES: [u64; 4] = [1, 2, 4, 8];

/// The beginning of a life is looked for this far above its end.
const MAX_DISTANCE: usize = 16;

impl Walk<'_, '_> {
    pub(super) fn copy_or_fill(&mut self, call: ValueId) {
        let [to, from, length] = [0, 1, 2].map(|position| self.draft.operand(call, position));
        let length = self.draft.bits(length).and_then(|bits| u64::try_from(bits).ok());
        let (target, is_copy) = (self.span(to, length), self.draft.body[call].role == Role::Copy);
        let is_idle = if is_copy { to == from } else { self.draft.body[from].kind == InstKind::Poison };
        if is_idle || length == Some(0) || self.is_constant(&target) {
            return self.draft.erase(call, "write-changes-nothing");
        }
        let word = length.filter(|length| WORD_SIZES.contains(length));
        if let Some(value) = word.and_then(|length| self.word_written(call, from, length)) {
            let mut store = Inst::new(InstKind::Store, self.draft.body[call].ty, [value, to]);
            store.alignment = self.draft.body[call].alignment;
            let store = self.draft.rewrite(call, self.block, store, "small-write-as-store");
            self.last_effect = Some(store);
            return self.store(store);
        }
        if is_copy {
            self.read(&self.span(from, length));
        }
        self.write(target, call);
        if !is_copy && self.draft.bits(from).is_some() {
            self.cells.learn(target, from, Source::Filled);
        }
    }

    fn word_written(&mut self, call: ValueId, from: ValueId, length: u64) -> Option<ValueId> {
        let ty = Type::from(Scalar::int(8 * length as u32)?);
        if self.draft.body[call].role == Role::Fill {
            let repeated = self.draft.bits(from).map(|byte| self.draft.number(byte * (u128::MAX / 255), ty));
            return repeated.or((length == 1).then_some(from));
        }
        if let Some(Content::Constant(constant)) = self.content(from, ty) {
            return Some(self.draft.outside(constant));
        }
        // The other types may have bits or bytes that a store leaves open.
        let stored = self.draft.body.resolve(self.cells.stored(&self.span(from, Some(length)))?);
        (self.draft.body[stored].ty.scalar.bytes().is_some() && !self.draft.has_gone(stored))
            .then_some(stored)
    }

    /// Drops `end` and the mark that begins the same life, if nothing between can use the object.
    pub(super) fn drop_empty_life(&mut self, end: ValueId, object: ValueId) -> Option<()> {
        let (draft, body) = (&*self.draft, &*self.draft.body);
        let is_marker = |it: ValueId| matches!(body[it].role, Role::Begin | Role::End);
        (body[end].role == Role::End && is_marker(self.last_effect?)).then_some(())?;
        let above = draft.listed(self.block)[..self.position].iter().copied().rev().take(MAX_DISTANCE);
        let is_idle = |&it: &ValueId| match body[it].kind {
            InstKind::Op(_) | InstKind::Pure(_) => true,
            // What replaces an instruction is not listed yet.
            _ if draft.has_gone(it) => body[it].replacement.is_none(),
            _ => is_marker(it) && draft.operand(it, 0) != object,
        };
        let begin = { above }.find(|it| !is_idle(it)).filter(|&it| body[it].role == Role::Begin)?;
        self.draft.erase(begin, "empty-lifetime");
        self.draft.erase(end, "empty-lifetime");
        Some(())
    }

    /// Drops `restore` if the stack has not grown since it was saved.
    pub(super) fn restore_stack(&mut self, restore: ValueId) -> Option<()> {
        self.drop_last_restore();
        let saved = self.draft.operand(restore, 0);
        (self.draft.body[saved].role == Role::SaveStack && self.last_on_stack == Some(saved)).then_some(())?;
        self.draft.erase(restore, "stack-unchanged");
        Some(())
    }

    /// A restoration is needless right before another, or before the function is left.
    pub(super) fn drop_last_restore(&mut self) {
        if let Some(last) = self.last_on_stack.filter(|&it| self.draft.body[it].role == Role::RestoreStack) {
            self.draft.erase(last, "stack-restored-again");
        }
    }

    pub(super) fn fold_call(&mut self, call: ValueId, routine: Routine) -> Option<()> {
        let (operands, ty, name) = (self.draft.operands(call), self.draft.body[call].ty, routine.0.0);
        let Some(answer) = self.answer(call, routine, &operands) else {
            return self.fold_call_on_either(call, routine, operands);
        };
        let value = match answer {
            _ if self.draft.uses(call) == 0 => {
                self.draft.erase(call, name);
                return Some(());
            }
            Answer::Number(bits) => {
                matches!(ty.scalar, Scalar::Int(_)).then(|| self.draft.number(bits, ty))?
            }
            Answer::Unknown => return None,
            Answer::Null => self.draft.literal(InstKind::Null, ty),
            Answer::Argument(position) => operands[position],
            Answer::Found(distance) => {
                let place = self.places.of(self.draft, operands[0]);
                self.constant_address(place.base, place.offset + distance as i64)
            }
        };
        (self.draft.body[value].ty == ty).then(|| self.draft.replace(call, value, name))
    }

    /// A call on one of two constants gives one of two numbers.
    fn fold_call_on_either(&mut self, call: ValueId, routine: Routine, mut operands: Values) -> Option<()> {
        let (select, either, ty) = (self.draft.ops.select, *operands.first()?, self.draft.body[call].ty);
        let is_owned = self.draft.is_op(either, select) && self.draft.uses(either) == 1;
        (is_owned && matches!(ty.scalar, Scalar::Int(_)) && self.draft.body[either].ty.shape == ty.shape)
            .then_some(())?;
        let [yes, no] = [1, 2].map(|arm| {
            operands[0] = self.draft.operand(either, arm);
            self.answer(call, routine, &operands)
        });
        let (Some(Answer::Number(yes)), Some(Answer::Number(no))) = (yes, no) else { return None };
        let operands = [self.draft.operand(either, 0), self.draft.number(yes, ty), self.draft.number(no, ty)];
        self.draft.rewrite(call, self.block, Inst::new(InstKind::Op(select), ty, operands), routine.0.0);
        Some(())
    }

    fn answer(&self, call: ValueId, routine: Routine, operands: &[ValueId]) -> Option<Answer> {
        let draft = &*self.draft;
        let argument = |&value: &ValueId| {
            let number = draft.bits(value).or((draft.body[value].kind == InstKind::Null).then_some(0));
            Given { value, number, data: bytes::data(draft, self.places.of(draft, value)) }
        };
        let arguments: SmallVec<[Given; 4]> = operands.iter().map(argument).collect();
        routine.0.1(&arguments, draft.body[call].ty.scalar.width())
    }
}
