//! Makes the instructions that the optimiser has added, each at its place.

use egret_rules::{Block, Inst, InstKind, ValueId};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};

use super::constants;
use super::ops::Form;
use super::reader::Operands;
use super::writer::Writer;
use crate::handle::Handle;

/// What is left to do once every instruction is there.
#[derive(Default)]
struct Pending {
    /// Each new instruction, with its operands in LLVM's order.
    made: Vec<(ValueId, Operands)>,
    stand_ins: Vec<(Handle, ValueId)>,
}

impl Writer<'_> {
    /// Each is built on stand-ins and gets its operands afterwards. So the order of blocks does not
    /// matter, and LLVM's builder never folds anything. Phis get theirs with the edges.
    pub fn create_instructions(&mut self) {
        let (body, mut pending) = (self.body, Pending::default());
        body.blocks.iter().for_each(|block| self.fill(block, &mut pending));
        for (value, operands) in pending.made {
            let handle = self.handle(value);
            operands
                .iter()
                .zip(0..)
                .for_each(|(&operand, index)| handle.set_operand(index, self.handle(operand)));
            self.update(&body[value], handle);
        }
        for (stand_in, operand) in pending.stand_ins {
            stand_in.replace_uses_with(self.handle(operand));
            unsafe { LLVMInstructionEraseFromParent(stand_in.0) }
        }
    }

    /// A new instruction goes before its origin, where the debug records about that follow it. If the
    /// order does not allow that, it goes before the next one that stays.
    fn fill(&mut self, block: &Block, pending: &mut Pending) {
        let (body, mut earliest) = (self.body, ValueId(0));
        for run in block.insts.split_inclusive(|&value| body[value].origin.is_none()) {
            let Some((&next, new)) = run.split_last() else { continue };
            for &value in new {
                let origins = std::iter::successors(Some(value), |&it| body[it].origin);
                let origin = origins.last().unwrap_or(value);
                let (old, own_block) = (self.handle(origin), self.handle(next).block());
                let is_at_home = old.is(LLVMIsAInstruction) && old.block() == own_block;
                if body[value].kind == InstKind::Phi {
                    let first = own_block.instructions().next().unwrap_or(old);
                    unsafe { LLVMPositionBuilderBeforeInstrAndDbgRecords(self.maker.builder, first.0) }
                } else {
                    let fits = is_at_home && (earliest..=next).contains(&origin) && !old.is(LLVMIsAPHINode);
                    earliest = if fits { origin } else { next };
                    unsafe { LLVMPositionBuilderBefore(self.maker.builder, self.handle(earliest).0) }
                }
                let handle = self.create(value, old, pending);
                let location = is_at_home.then(|| unsafe { LLVMInstructionGetDebugLoc(old.0) });
                unsafe { LLVMInstructionSetDebugLoc(handle.0, location.unwrap_or_default()) };
                self.handles[value.index()] = Some(handle);
            }
            earliest = ValueId(next.0 + 1);
        }
    }

    fn create(&self, value: ValueId, origin: Handle, pending: &mut Pending) -> Handle {
        let (body, builder, inst) = (self.body, self.maker.builder, &self.body[value]);
        let (mut operands, entry): (Operands, _) = (body.operands(value).collect(), self.entry(inst));
        if inst.kind == InstKind::Phi {
            return Handle(unsafe { LLVMBuildPhi(builder, self.types.write(inst.ty), c"".as_ptr()) });
        }
        if inst.is_copy {
            pending.made.push((value, operands));
            return self.copy(inst, origin);
        }
        let is_constant =
            |it: ValueId| matches!(body[it].kind, InstKind::Constant(_)) || body[it].lanes().is_some();
        let may_swap = entry.is_some_and(|entry| {
            entry.is_commutative || matches!(entry.form, Form::Compare(..) | Form::FloatCompare(..))
        });
        let swapped = may_swap && is_constant(operands[0]);
        if swapped {
            operands.reverse();
        }
        let immediate = entry.filter(|entry| entry.has_immediate).and_then(|_| operands.pop());
        let stand_in = |it: &ValueId| {
            Handle(unsafe { LLVMBuildFreeze(builder, self.poison(body[*it].ty).0, c"".as_ptr()) })
        };
        let mut stand_ins: Vec<Handle> = operands.iter().map(stand_in).collect();
        pending.stand_ins.extend(stand_ins.iter().copied().zip(operands.iter().copied()));
        // To LLVM it is a scalar, even beside vectors.
        stand_ins.extend(immediate.map(|it| match body[it].kind {
            InstKind::Constant(bits) => constants::make(self.types, bits, body[it].ty.scalar.into()),
            _ => self.handle(it),
        }));
        let handle = match (entry, inst.kind) {
            (Some(entry), _) => self.maker.op(entry, inst, &stand_ins, swapped),
            (_, InstKind::Lanes(op)) => self.maker.lane_op(op, body, inst, &stand_ins),
            (_, InstKind::Op(op)) => {
                // Its operands are not LLVM's, so they arrive by way of the stand-ins alone.
                operands.clear();
                self.address_op(op, value, &stand_ins)
            }
            _ => self.maker.step(inst, &stand_ins),
        };
        pending.made.push((value, operands));
        handle
    }

    fn copy(&self, inst: &Inst, origin: Handle) -> Handle {
        unsafe {
            let copy = LLVMInstructionClone(origin.0);
            LLVMInsertIntoBuilder(self.maker.builder, copy);
            if matches!(inst.kind, InstKind::Load | InstKind::Store) {
                LLVMSetAlignment(copy, 1 << inst.alignment);
            }
            Handle(copy)
        }
    }
}
