//! Carries the changes in an optimised [`Body`] back into its LLVM function.

use egret_rules::{Body, Inst, InstKind, Role, Scalar, Type, ValueId};
use inkwell::llvm_sys::core::*;
use inkwell::module::Module;

use super::address::WithAddresses;
use super::build::Maker;
use super::ops::Entry;
use super::types::Types;
use super::{constants, flags};
use crate::handle::Handle;

/// `handles` says what each value of the body as it was read is in LLVM.
pub(super) fn write(
    module: &Module,
    types: &Types,
    host: &WithAddresses,
    body: &Body,
    mut handles: Vec<Option<Handle>>,
) {
    let is_instruction = |handle: &Handle| handle.is(LLVMIsAInstruction);
    let originals: Vec<(ValueId, Handle)> = handles
        .iter()
        .zip(0..)
        .filter_map(|(handle, id)| Some((ValueId(id), handle.filter(is_instruction)?)))
        .collect();
    handles.resize(body.insts.len(), None);
    let builder = module.get_context().create_builder();
    let maker = Maker { module: module.as_mut_ptr(), builder: builder.as_mut_ptr(), types };
    let mut writer = Writer { maker, types, host, body, handles };
    writer.drop_unshared_metadata();
    writer.create_instructions();
    let mut is_listed = vec![false; body.insts.len()];
    body.listed().for_each(|value| is_listed[value.index()] = true);
    let (kept, gone): (Vec<_>, Vec<_>) =
        originals.into_iter().partition(|(value, _)| is_listed[value.index()]);
    kept.into_iter().for_each(|(value, handle)| writer.update(&body[value], handle));
    writer.update_edges();
    gone.iter().for_each(|&(value, handle)| writer.hand_over(value, handle, &is_listed));
    gone.iter().for_each(|(_, handle)| unsafe { LLVMInstructionEraseFromParent(handle.0) });
}

pub(super) struct Writer<'a> {
    pub maker: Maker<'a>,
    pub types: &'a Types,
    pub host: &'a WithAddresses<'a>,
    pub body: &'a Body,
    pub handles: Vec<Option<Handle>>,
}

fn has_own_operands(kind: InstKind) -> bool {
    matches!(kind, InstKind::Return | InstKind::Branch | InstKind::Load | InstKind::Store)
}

impl Writer<'_> {
    /// Literals that the optimiser made are the only live values without a handle.
    pub fn handle(&self, value: ValueId) -> Handle {
        let inst = &self.body[value];
        self.handles[value.index()].unwrap_or_else(|| match inst.kind {
            InstKind::Constant(bits) => constants::make(self.types, bits, inst.ty),
            InstKind::Null => Handle(unsafe { LLVMConstPointerNull(self.types.write(inst.ty)) }),
            InstKind::Undef => Handle(unsafe { LLVMGetUndef(self.types.write(inst.ty)) }),
            _ => match (inst.lanes(), inst.role) {
                (Some(lanes), _) => constants::make_lanes(self.types, lanes, inst.ty),
                (_, Role::Offset(global, offset)) => self.constant_address(global, offset),
                _ => self.poison(inst.ty),
            },
        })
    }

    pub fn poison(&self, ty: Type) -> Handle {
        Handle(unsafe { LLVMGetPoison(self.types.write(ty)) })
    }

    pub fn entry(&self, inst: &Inst) -> Option<&Entry> {
        if let InstKind::Op(op) = inst.kind { self.host.ops.of_op(op) } else { None }
    }

    /// Metadata such as `!range` and `!tbaa` is a promise, which the other instruction did not make.
    fn drop_unshared_metadata(&self) {
        for &(kept, gone) in
            self.body.merges.iter().filter(|(kept, _)| self.entry(&self.body[*kept]).is_none())
        {
            // A copy is made later, with the metadata that its origin has then.
            let template = self.body[kept].origin.filter(|_| self.body[kept].is_copy).unwrap_or(kept);
            if let Some(kept) = self.handles[template.index()] {
                // One that a rule made has none.
                let theirs = self.handles[gone.index()].map(Handle::metadata).unwrap_or_default();
                for (kind, _) in kept.metadata().into_iter().filter(|ours| !theirs.contains(ours)) {
                    unsafe { LLVMSetMetadata(kept.0, kind, std::ptr::null_mut()) }
                }
            }
        }
    }

    fn truth(&self, truth: bool) -> Handle {
        constants::make(self.types, truth.into(), Scalar::BOOL.into())
    }

    /// Brings the flags up to date, and the operands of what may have had them changed in place.
    pub fn update(&self, inst: &Inst, handle: Handle) {
        match (self.entry(inst), inst.kind) {
            (Some(entry), _) if entry.has_flag_argument() => {
                handle.set_operand(entry.arity as u32, self.truth(inst.flags != 0))
            }
            (None, kind) if has_own_operands(kind) || inst.role == Role::Switch => {
                for (&operand, index) in inst.operands.iter().zip(0..) {
                    let operand = self.handle(self.body.resolve(operand));
                    (handle.operand(index) != operand).then(|| handle.set_operand(index, operand));
                }
            }
            (Some(entry), _) => flags::set(handle, entry.write_flags(inst.flags)),
            (None, InstKind::Pure(_) | InstKind::Op(_)) => flags::set(handle, inst.flags),
            _ => {}
        }
    }

    /// Moves the uses of an instruction that is about to go, and its name, to what replaces it.
    fn hand_over(&self, value: ValueId, handle: Handle, is_listed: &[bool]) {
        let heir = self.body.resolve(value);
        let is_outside = matches!(
            self.body[heir].kind,
            InstKind::External | InstKind::Null | InstKind::Constant(_) | InstKind::Poison | InstKind::Undef
        );
        if !is_listed[heir.index()] && !is_outside {
            // Only other instructions that go can still use it.
            if !unsafe { LLVMGetFirstUse(handle.0) }.is_null() {
                handle.replace_uses_with(self.poison(self.body[value].ty));
            }
            return;
        }
        let new = self.handle(heir);
        handle.replace_uses_with(new);
        if self.body[heir].origin == Some(value) || self.body[heir].is_copy && new.name().is_empty() {
            let name = handle.name();
            handle.set_name(b"");
            new.set_name(&name);
        }
    }
}
