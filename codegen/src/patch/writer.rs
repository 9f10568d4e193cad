//! Carries the changes in an optimised [`Body`] back into its LLVM function.

use egret_rules::{Body, Inst, InstKind, Scalar, Type, ValueId};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};
use inkwell::module::Module;
use smallvec::SmallVec;

use super::build::Maker;
use super::ops::{Entry, Form, OpTable};
use super::types::Types;
use super::{constants, flags};
use crate::handle::Handle;

/// `handles` says what each value of the body as it was read is in LLVM.
pub(super) fn write(
    module: &Module,
    types: &Types,
    ops: &OpTable,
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
    let mut writer = Writer { maker, types, ops, body, handles };
    writer.drop_unshared_metadata();
    writer.create_instructions();
    let mut is_listed = vec![false; body.insts.len()];
    body.listed().for_each(|value| is_listed[value.index()] = true);
    let (kept, gone): (Vec<_>, Vec<_>) =
        originals.into_iter().partition(|(value, _)| is_listed[value.index()]);
    kept.into_iter().for_each(|(value, handle)| writer.update(&body[value], handle));
    gone.iter().for_each(|&(value, handle)| writer.hand_over(value, handle, &is_listed));
    gone.iter().for_each(|(_, handle)| unsafe { LLVMInstructionEraseFromParent(handle.0) });
}

struct Writer<'a> {
    maker: Maker<'a>,
    types: &'a Types,
    ops: &'a OpTable,
    body: &'a Body,
    handles: Vec<Option<Handle>>,
}

impl Writer<'_> {
    /// Literals that the optimiser made are the only live values without a handle.
    fn handle(&self, value: ValueId) -> Handle {
        let inst = &self.body[value];
        self.handles[value.index()].unwrap_or_else(|| match inst.kind {
            InstKind::Constant(bits) => constants::make(self.types, bits, inst.ty),
            InstKind::Null => Handle(unsafe { LLVMConstPointerNull(self.types.write(inst.ty)) }),
            _ => match inst.lanes() {
                Some(lanes) => constants::make_lanes(self.types, lanes, inst.ty),
                None => self.poison(inst.ty),
            },
        })
    }

    fn poison(&self, ty: Type) -> Handle {
        Handle(unsafe { LLVMGetPoison(self.types.write(ty)) })
    }

    fn entry(&self, inst: &Inst) -> Option<&Entry> {
        if let InstKind::Op(op) = inst.kind { self.ops.of_op(op) } else { None }
    }

    /// Metadata such as `!range` and `!tbaa` is a promise, which the other instruction did not make.
    fn drop_unshared_metadata(&self) {
        for &(kept, gone) in
            self.body.merges.iter().filter(|(kept, _)| self.entry(&self.body[*kept]).is_none())
        {
            if let Some(kept) = self.handles[kept.index()] {
                // One that a rule made has none.
                let theirs = self.handles[gone.index()].map(Handle::metadata).unwrap_or_default();
                for (kind, _) in kept.metadata().into_iter().filter(|ours| !theirs.contains(ours)) {
                    unsafe { LLVMSetMetadata(kept.0, kind, std::ptr::null_mut()) }
                }
            }
        }
    }

    /// Each is built on stand-ins and gets its operands afterwards. So the order of blocks does not
    /// matter, and LLVM's builder never folds anything.
    fn create_instructions(&mut self) {
        let body = self.body;
        let mut created = Vec::new();
        let mut stand_ins = Vec::new();
        for block in &body.blocks {
            for &value in &block.insts {
                let (inst, last) = (&body[value], block.insts[block.insts.len() - 1]);
                let (Some(origin), entry) = (inst.origin, self.entry(inst)) else { continue };
                let (origin, terminator) = (self.handle(origin), self.handle(last));
                let is_hoisted = origin.block() != terminator.block();
                unsafe {
                    LLVMPositionBuilderBefore(
                        self.maker.builder,
                        if is_hoisted { terminator } else { origin }.0,
                    )
                };
                let mut operands: SmallVec<[ValueId; 4]> = body.operands(value).collect();
                let is_constant = |operand: &ValueId| {
                    matches!(body[*operand].kind, InstKind::Constant(_)) || body[*operand].lanes().is_some()
                };
                let may_swap = entry.is_some_and(|entry| {
                    entry.is_commutative || matches!(entry.form, Form::Compare(..) | Form::FloatCompare(..))
                });
                let swapped = may_swap && is_constant(&operands[0]);
                if swapped {
                    operands.reverse();
                }
                let first = stand_ins.len();
                let stand_in = |it: &ValueId| {
                    Handle(unsafe {
                        LLVMBuildFreeze(self.maker.builder, self.poison(body[*it].ty).0, c"".as_ptr())
                    })
                };
                stand_ins.extend(operands.iter().map(stand_in));
                let handle = match (entry, inst.kind) {
                    (Some(entry), _) => self.maker.op(entry, inst, &stand_ins[first..], swapped),
                    (_, InstKind::Lanes(op)) => self.maker.lane_op(op, body, inst, &stand_ins[first..]),
                    _ => self.maker.step(inst, &stand_ins[first..]),
                };
                let location = if is_hoisted {
                    std::ptr::null_mut()
                } else {
                    unsafe { LLVMInstructionGetDebugLoc(origin.0) }
                };
                unsafe { LLVMInstructionSetDebugLoc(handle.0, location) };
                self.update(inst, handle);
                self.handles[value.index()] = Some(handle);
                created.push((handle, operands));
            }
        }
        for (handle, operands) in created {
            operands
                .iter()
                .zip(0..)
                .for_each(|(&operand, index)| handle.set_operand(index, self.handle(operand)));
        }
        stand_ins.iter().for_each(|stand_in| unsafe { LLVMInstructionEraseFromParent(stand_in.0) });
    }

    fn truth(&self, truth: bool) -> Handle {
        constants::make(self.types, truth.into(), Scalar::BOOL.into())
    }

    /// Brings the flags up to date, and what a `ret` returns.
    fn update(&self, inst: &Inst, handle: Handle) {
        match (self.entry(inst), inst.kind) {
            (Some(entry), _) if entry.has_flag_argument() => {
                handle.set_operand(entry.arity as u32, self.truth(inst.flags != 0))
            }
            (None, InstKind::Return) => {
                inst.operands.iter().for_each(|&it| handle.set_operand(0, self.handle(self.body.resolve(it))))
            }
            (Some(entry), _) => flags::set(handle, entry.write_flags(inst.flags)),
            (None, InstKind::Pure(_)) => flags::set(handle, inst.flags),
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
        if self.body[heir].origin == Some(value) {
            let name = handle.name();
            handle.set_name(b"");
            new.set_name(&name);
        }
    }
}
