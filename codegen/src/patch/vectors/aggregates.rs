//! Reads `extractvalue`, `insertvalue`, and the constants that they look into.

use egret_rules::{Check, Inst, InstKind, LaneOp, Scalar, Type, Value, ValueId};
use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;

use crate::handle::Handle;
use crate::patch::calls::Call;
use crate::patch::constants;
use crate::patch::reader::Reader;

/// This many parts of a constant aggregate are looked at.
const MAX_PARTS: usize = 64;

impl Reader<'_> {
    pub(super) fn field_op(&mut self, instruction: Handle, ty: Type) -> Inst {
        let path: Vec<_> = instruction.indices().into_iter().map(Some).collect();
        let path = self.body.lane_tables.intern(&path);
        let is_extract = instruction.opcode() == LLVMOpcode::LLVMExtractValue;
        let op = if is_extract { LaneOp::Field(path) } else { LaneOp::SetField(path) };
        for operand in instruction.operands() {
            self.note_fields(operand);
            if operand.is(LLVMIsASelectInst) {
                operand.operands().for_each(|arm| self.note_fields(arm));
            }
        }
        let mut inst = Inst::new(InstKind::Lanes(op), ty, self.operands(instruction));
        if let Some(field) = self.checked_field(instruction, ty) {
            inst.promise().refined_by = Some(self.add(field, None));
        }
        inst
    }

    /// The op that a field of a `with.overflow` intrinsic's result is.
    pub(in crate::patch) fn checked_field(&mut self, extract: Handle, ty: Type) -> Option<Inst> {
        let call = (extract.opcode() == LLVMOpcode::LLVMExtractValue).then(|| extract.operand(0))?;
        let fields =
            self.ops.checked_fields(call.is(LLVMIsACallInst).then(|| Call::new(call).intrinsic())?)?;
        let operands = [0, 1].map(|index| self.value(call.operand(index)));
        self.body.typed_op(self.library, fields[extract.indices()[0] as usize], 0, ty, &operands)
    }

    /// Records the fields of a constant aggregate, and theirs.
    fn note_fields(&mut self, value: Handle) {
        let (mut pending, mut room) = (vec![value], MAX_PARTS as u64);
        while let Some(whole) = pending.pop() {
            let count = if whole.is(LLVMIsAConstant) { field_count(whole) } else { 0 };
            if count == 0 || count > room {
                continue;
            }
            room -= count;
            let field = |index| Handle::new(unsafe { LLVMGetAggregateElement(whole.0, index) });
            if let Some(fields) = (0..count as u32).map(field).collect::<Option<Vec<_>>>() {
                let (whole, values) = (self.value(whole), fields.iter().map(|&it| self.value(it)).collect());
                self.body.lane_tables.fields.insert(whole, values);
                pending.extend(fields);
            }
        }
    }

    /// The pair that `check` gives for two constants. Only a reader can make a constant aggregate.
    pub(super) fn constant_pair(&mut self, check: Check, operands: [ValueId; 2]) -> Option<ValueId> {
        let ty = self.body[operands[0]].ty;
        let count =
            Some(if ty.is_scalable() { 1 } else { ty.lanes() }).filter(|&it| it <= constants::MAX_LANES)?;
        let lane = |operand: ValueId, index: u32| match self.body[operand].kind {
            InstKind::Constant(bits) => Some(Value::integer(bits, 0)),
            InstKind::Poison => Some(Value::integer(0, 1)),
            _ => self.body[operand]
                .lanes()
                .map(|lanes| lanes[index as usize])
                .map(|bits| Value::integer(bits.unwrap_or(0), bits.is_none().into())),
        };
        let inputs = (0..count).map(|index| Some([lane(operands[0], index)?, lane(operands[1], index)?]));
        let inputs: Vec<_> = inputs.collect::<Option<_>>()?;
        let types = [ty, Type { scalar: Scalar::BOOL, ..ty }];
        let mut fields = [0, 1].map(|field| {
            let fold =
                |input: &[_; 2]| self.library.op(check.fields[field]).fold(&[ty.scalar], 0, input).value;
            let lanes: Vec<_> =
                inputs.iter().map(fold).map(|it| (it.poison == 0).then_some(it.bits)).collect();
            match lanes[..] {
                [only] => constants::make(&self.types, only.unwrap_or(0), types[field]).0,
                _ => constants::make_lanes(&self.types, &lanes, types[field]).0,
            }
        });
        let pair = Handle(unsafe { LLVMConstStructInContext(self.types.context, fields.as_mut_ptr(), 2, 0) });
        self.note_fields(pair);
        Some(self.value(pair))
    }
}

fn field_count(value: Handle) -> u64 {
    use inkwell::llvm_sys::LLVMTypeKind::*;
    unsafe {
        match LLVMGetTypeKind(value.ty()) {
            LLVMStructTypeKind => LLVMCountStructElementTypes(value.ty()).into(),
            LLVMArrayTypeKind => LLVMGetArrayLength2(value.ty()),
            _ => 0,
        }
    }
}
