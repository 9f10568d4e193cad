//! Decides what follows from knowing the objects that pointers point into.

use egret_rules::{Home, Inst, InstKind, Role, Scalar, Type, ValueId};

use super::accesses::Walk;
use super::places::{Place, step};

impl Walk<'_, '_> {
    pub(super) fn simplify_address(&mut self, value: ValueId) -> Option<()> {
        if let Some(offset) = step(self.draft, value) {
            return self.fold_step(value, offset?);
        }
        let ops = self.draft.ops;
        let InstKind::Op(op) = self.draft.body[value].kind else { return None };
        if op == ops.ptrtoint {
            let address = self.number_behind(self.draft.operand(value, 0), self.draft.body[value].ty)?;
            self.draft.replace(value, address, "address-of-number");
            return Some(());
        }
        let is_equality = op == ops.eq || op == ops.ne;
        if is_equality && self.draft.body[self.draft.operand(value, 0)].ty.scalar == Scalar::Pointer {
            return self.compare_addresses(value).or_else(|| self.compare_numbers(value));
        }
        (self.draft.body[value].ty == Scalar::BOOL.into()).then(|| self.test_index(value))?
    }

    fn fold_step(&mut self, value: ValueId, offset: i64) -> Option<()> {
        let place = self.places.of(self.draft, value);
        let simpler = match offset {
            0 => self.draft.operand(value, 0),
            _ if self.draft.object(place.base)?.home == Home::Global => {
                self.constant_address(place.base, place.offset)
            }
            _ => return None,
        };
        self.draft.replace(value, simpler, "constant-address");
        Some(())
    }

    pub(super) fn constant_address(&mut self, global: ValueId, offset: i64) -> ValueId {
        if offset == 0 {
            return global;
        }
        if let Some(&known) = self.constant_addresses.get(&(global, offset)) {
            return known;
        }
        let ty = self.draft.body[global].ty;
        let mut address = Inst::new(InstKind::External, ty, []);
        address.role = Role::Offset(global, offset);
        if ty.scalar == Scalar::Pointer {
            let operands = [global, self.draft.number(offset as u128, Scalar::Int(64).into())];
            let plain = Inst::new(InstKind::Op(self.draft.ops.ptradd), ty, operands);
            address.promise().refined_by = Some(self.draft.outside(plain));
        }
        *self.constant_addresses.entry((global, offset)).or_insert(self.draft.outside(address))
    }

    /// The address of `pointer`, if it is null or was made from a number of type `ty` that fits in it.
    fn number_behind(&mut self, pointer: ValueId, ty: Type) -> Option<ValueId> {
        if self.draft.body[pointer].kind == InstKind::Null {
            return Some(self.draft.number(0, ty));
        }
        let number = self.source_number(pointer)?;
        (self.draft.body[number].ty == ty && ty.scalar.width() <= Scalar::Pointer.width()).then_some(number)
    }

    fn source_number(&self, pointer: ValueId) -> Option<ValueId> {
        let number =
            (self.draft.body[pointer].role == Role::FromNumber).then(|| self.draft.operand(pointer, 0));
        number.filter(|&number| matches!(self.draft.body[number].ty.scalar, Scalar::Int(_)))
    }

    fn compare_numbers(&mut self, test: ValueId) -> Option<()> {
        let pointers = [0, 1].map(|position| self.draft.operand(test, position));
        let dying =
            pointers.iter().filter(|&&it| self.draft.uses(it) == 1).find_map(|&it| self.source_number(it))?;
        let [a, b] = pointers.map(|pointer| self.number_behind(pointer, self.draft.body[dying].ty));
        let inst = Inst::new(self.draft.body[test].kind, self.draft.body[test].ty, [a?, b?]);
        self.draft.rewrite(test, self.block, inst, "address-of-number");
        Some(())
    }

    fn compare_addresses(&mut self, test: ValueId) -> Option<()> {
        let (a, b) = (self.draft.operand(test, 0), self.draft.operand(test, 1));
        let is_null = |it: ValueId| self.draft.body[it].kind == InstKind::Null;
        let (pointer, null) = match (a, b) {
            _ if self.are_apart(a, b) => return self.decide_unequal(test),
            _ if self.draft.body.may_access_null => return None,
            _ if is_null(b) => (a, b),
            _ => is_null(a).then_some((b, a))?,
        };
        let place = self.places.of(self.draft, pointer);
        let is_promised = self.draft.body[pointer].promises.as_ref().is_some_and(|it| it.non_null);
        let has_address = self.draft.object(place.base).is_some_and(|it| it.is_never_null);
        if is_promised || has_address && (place.offset == 0 || self.is_inside(place)) {
            return self.decide_unequal(test);
        }
        // A step that stays in its object neither reaches null nor leaves it.
        let (offset, inst) = (step(self.draft, pointer)?, &self.draft.body[pointer]);
        let InstKind::Op(op) = inst.kind else { return None };
        (inst.flags & self.draft.strategy.library.op(op).flag("inbounds") != 0).then_some(())?;
        if offset.is_some_and(|offset| offset != 0) {
            return self.decide_unequal(test);
        }
        let (kind, ty) = (self.draft.body[test].kind, self.draft.body[test].ty);
        let of_base = Inst::new(kind, ty, [self.draft.operand(pointer, 0), null]);
        (self.draft.uses(pointer) == 1)
            .then(|| _ = self.draft.rewrite(test, self.block, of_base, "step-from-null"))
    }

    fn decide_unequal(&mut self, test: ValueId) -> Option<()> {
        let answer = self.draft.truth(self.draft.is_op(test, self.draft.ops.ne));
        self.draft.replace(test, answer, "distinct-addresses");
        Some(())
    }

    fn is_inside(&self, place: Place) -> bool {
        let size = self.draft.object(place.base).and_then(|object| object.size);
        u64::try_from(place.offset).ok().zip(size).is_some_and(|(offset, size)| offset < size)
    }

    /// Two objects on the stack may share an address, if their lives do not overlap.
    fn are_apart(&self, a: ValueId, b: ValueId) -> bool {
        let (a, b) = (self.places.of(self.draft, a), self.places.of(self.draft, b));
        let home = |place: Place| {
            self.draft
                .object(place.base)
                .filter(|it| it.has_own_address && self.is_inside(place))
                .map(|it| it.home)
        };
        a.base != b.base && home(a).zip(home(b)).is_some_and(|(a, b)| a == Home::Global || b == Home::Global)
    }
}
