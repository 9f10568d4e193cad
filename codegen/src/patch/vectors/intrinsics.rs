//! Reads the intrinsics that span lanes or give a pair.

use std::sync::LazyLock;

use egret_rules::{Flags, Inst, InstKind, LaneOp, OpId, Scalar, Type, ValueId, mask};
use inkwell::llvm_sys::LLVMAttributeFunctionIndex;
use inkwell::llvm_sys::core::*;
use rustc_hash::FxHashMap;

use super::vocabulary::REDUCTIONS;
use crate::handle::Handle;
use crate::patch::calls::{Call, Effects};
use crate::patch::flags;
use crate::patch::ops::intrinsic_number;
use crate::patch::reader::{Operands, Reader};

/// LLVM's bit for the fast-math flag `reassoc`.
const REASSOC: Flags = 1;

#[derive(Clone, Copy)]
enum Intrinsic {
    /// By the op of this name.
    Reduce(&'static str),
    Reverse,
    /// Its last argument is where the run of lanes starts.
    Slice(fn(u32) -> LaneOp),
    Scale,
    /// Its last arguments are a mask, and what the lanes are that it leaves out.
    MaskedRead,
    /// Its last argument is a mask.
    MaskedWrite,
}

static INTRINSICS: LazyLock<FxHashMap<u32, Intrinsic>> = LazyLock::new(|| {
    use Intrinsic::*;
    let reductions = REDUCTIONS.map(|(op, name)| (format!("vector.reduce.{name}"), Reduce(op)));
    let reads = ["load", "gather", "expandload"].map(|name| (format!("masked.{name}"), MaskedRead));
    let writes = ["store", "scatter", "compressstore"].map(|name| (format!("masked.{name}"), MaskedWrite));
    let others = [
        ("vector.extract", Slice(LaneOp::Slice)),
        ("vector.insert", Slice(LaneOp::SetSlice)),
        ("vector.reverse", Reverse),
        ("vscale", Scale),
    ];
    let others = others.map(|(name, intrinsic)| (name.into(), intrinsic));
    let all = reductions.into_iter().chain(reads).chain(writes).chain(others);
    all.map(|(name, intrinsic)| (intrinsic_number(&format!("llvm.{name}")), intrinsic)).collect()
});

impl Reader<'_> {
    pub(super) fn lane_intrinsic(&mut self, instruction: Handle, ty: Type) -> Option<Inst> {
        let call = Call::new(instruction);
        let number = Some(call.intrinsic()).filter(|&number| number != 0)?;
        let (known, fields) = (INTRINSICS.get(&number).copied(), self.ops.checked_fields(number));
        if known.is_none() && fields.is_none() {
            return None;
        }
        let count = unsafe { LLVMGetNumArgOperands(instruction.0) } as usize;
        let mut operands: Operands = instruction.operands().take(count).map(|it| self.value(it)).collect();
        let is_off = |position: usize| self.body[operands[position]].kind == InstKind::Constant(0);
        let has_bundles = unsafe { LLVMGetNumOperandBundles(instruction.0) } > 0;
        let op = match known {
            // With no lane to access, a write is dead, and a read picks its last argument.
            Some(Intrinsic::MaskedWrite) if is_off(count - 1) && !has_bundles => {
                return Some(Inst::new(InstKind::Unique, ty, self.operands(instruction)));
            }
            Some(Intrinsic::MaskedRead) if is_off(count - 2) && !has_bundles => {
                let mut inst = Inst::new(InstKind::Unique, ty, self.operands(instruction));
                let arms = [operands[count - 2], operands[count - 1], operands[count - 1]];
                let select =
                    self.body.typed_op(self.library, self.library.op_named("select")?, 0, ty, &arms)?;
                inst.promise().refined_by = Some(self.add(select, None));
                return Some(inst);
            }
            _ if call.effects() != Effects::None || call.is_annotated() => return None,
            Some(Intrinsic::Reduce(name)) => {
                let (op, flags) = (self.library.op_named(name)?, flags::get(instruction));
                let is_in_order = count == 2 && flags & REASSOC == 0;
                let is_number = matches!(ty.scalar, Scalar::Int(_) | Scalar::Float(_));
                let is_vector = self.body[operands[count - 1]].ty.shape != 0;
                (is_number && is_vector && !is_in_order).then_some(LaneOp::Reduce(op, flags))?
            }
            Some(Intrinsic::Scale) => return self.scale(instruction, ty),
            Some(_) if flags::get(instruction) != 0 || ty.shape == 0 => return None,
            Some(Intrinsic::Slice(op)) => {
                let InstKind::Constant(start) = self.body[operands.pop()?].kind else { return None };
                let are_vectors = operands.iter().all(|&it| self.body[it].ty.shape != 0);
                op(u32::try_from(start).ok().filter(|&start| are_vectors && start < Type::SCALABLE)?)
            }
            Some(Intrinsic::Reverse) => LaneOp::Reverse,
            Some(_) => return None,
            None => return self.checked(fields?, ty, [operands[0], operands[1]]),
        };
        Some(Inst::new(InstKind::Lanes(op), ty, operands))
    }

    fn checked(&mut self, fields: [OpId; 2], ty: Type, operands: [ValueId; 2]) -> Option<Inst> {
        let checks = &self.body.lane_tables.vocabulary.as_ref()?.checks;
        let check = *checks.iter().find(|check| check.fields == fields)?;
        ty.first_of_pair()?;
        let mut inst = Inst::new(InstKind::Lanes(LaneOp::Checked(check)), ty, operands);
        if let Some(pair) = self.constant_pair(check, operands) {
            inst.promise().refined_by = Some(pair);
        }
        Some(inst)
    }

    /// `llvm.vscale`, within the function's `vscale_range`.
    fn scale(&mut self, instruction: Handle, ty: Type) -> Option<Inst> {
        let Scalar::Int(width) = ty.scalar else { return None };
        let name = "vscale_range";
        let packed = unsafe {
            let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
            let function = LLVMGetBasicBlockParent(instruction.block().0);
            let attribute = LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
            if attribute.is_null() { 0 } else { LLVMGetEnumAttributeValue(attribute) }
        };
        // The upper half is the least value, and the lower the greatest, or 0 if there is none.
        let least = u128::from(packed >> 32).max(1);
        let most = u128::from(packed as u32).wrapping_sub(1).min(mask(width.into()) - 1) + 1;
        let mut inst = Inst::new(InstKind::Lanes(LaneOp::Scale), ty, []);
        match least <= most {
            true => inst.promise().range = Some((least, most)),
            false => {
                inst.promise().refined_by =
                    Some(self.value(Handle(unsafe { LLVMGetPoison(instruction.ty()) })))
            }
        }
        Some(inst)
    }
}
