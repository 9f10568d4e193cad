//! Makes the instructions that move lanes and fields about.

use egret_rules::{Body, Inst, LaneOp, Scalar, Type};
use inkwell::llvm_sys::core::*;

use super::vocabulary::REDUCTIONS;
use crate::handle::Handle;
use crate::patch::build::Maker;
use crate::patch::constants;
use crate::patch::ops::intrinsic_number;

impl Maker<'_> {
    pub fn lane_op(&self, op: LaneOp, body: &Body, inst: &Inst, operands: &[Handle]) -> Handle {
        let (builder, name, result) = (self.builder, c"".as_ptr(), self.types.write(inst.ty));
        let tables = &body.lane_tables;
        let vocabulary = tables.vocabulary.as_deref().expect("only a function with one has lane ops");
        let mut raw: Vec<_> = operands.iter().map(|operand| operand.0).collect();
        let call = |name: &str, overloads: &mut [_], arguments: &mut [_]| {
            self.intrinsic(intrinsic_number(&format!("llvm.{name}")), overloads, arguments)
        };
        // The C interface makes only paths of one step, and the optimiser asks for no others.
        let step = |path| tables[path][0].unwrap_or(0);
        Handle(unsafe {
            match op {
                LaneOp::Extract => LLVMBuildExtractElement(builder, raw[0], raw[1], name),
                LaneOp::Insert => LLVMBuildInsertElement(builder, raw[0], raw[1], raw[2], name),
                LaneOp::Shuffle(mask) => {
                    let mask = self.mask(&tables[mask], inst.ty);
                    LLVMBuildShuffleVector(builder, raw[0], raw[1], mask.0, name)
                }
                LaneOp::Slice(start) | LaneOp::SetSlice(start) => {
                    raw.push(constants::make(self.types, start.into(), Scalar::Int(64).into()).0);
                    call(op.name(), &mut [result, operands[operands.len() - 1].ty()], &mut raw)
                }
                LaneOp::Reverse | LaneOp::Scale => call(op.name(), &mut [result], &mut raw),
                LaneOp::Bitcast => LLVMBuildBitCast(builder, raw[0], result, name),
                LaneOp::Pick => LLVMBuildSelect(builder, raw[0], raw[1], raw[2], name),
                LaneOp::Address(source, flags) => {
                    let (source, count) = (self.types.numbered(source), raw.len() as u32 - 1);
                    let indices = raw[1..].as_mut_ptr();
                    LLVMBuildGEPWithNoWrapFlags(builder, source, raw[0], indices, count, name, flags.into())
                }
                LaneOp::Reduce(op, flags) => {
                    let position = vocabulary.reductions.iter().position(|&known| known == op);
                    let name = REDUCTIONS[position.expect("the reader named it")].1;
                    let made =
                        call(&format!("vector.reduce.{name}"), &mut [operands[raw.len() - 1].ty()], &mut raw);
                    if flags != 0 {
                        LLVMSetFastMathFlags(made, flags.into());
                    }
                    made
                }
                LaneOp::Field(path) => LLVMBuildExtractValue(builder, raw[0], step(path), name),
                LaneOp::SetField(path) => LLVMBuildInsertValue(builder, raw[0], raw[1], step(path), name),
                LaneOp::Checked(check) => {
                    let sign = if check.is_signed { 's' } else { 'u' };
                    let op = match check.fields[0] {
                        op if op == vocabulary.add => "add",
                        op if op == vocabulary.sub => "sub",
                        _ => "mul",
                    };
                    call(&format!("{sign}{op}.with.overflow"), &mut [operands[0].ty()], &mut raw)
                }
                LaneOp::Toll => LLVMBuildFreeze(builder, raw[0], name),
            }
        })
    }

    fn mask(&self, mask: &[Option<u32>], result: Type) -> Handle {
        let ty = Type { scalar: Scalar::Int(32), ..result };
        match ty.is_scalable() {
            true => Handle(unsafe { LLVMConstNull(self.types.write(ty)) }),
            false => {
                let lanes: Vec<_> = mask.iter().map(|index| index.map(u128::from)).collect();
                constants::make_lanes(self.types, &lanes, ty)
            }
        }
    }
}
