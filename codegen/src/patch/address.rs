//! Reads and makes the ops on addresses.

use egret_egraph::Host;
use egret_rules::{Flags, Inst, InstKind, Library, OpId, Role, Scalar, Type, ValueId};
use inkwell::llvm_sys::LLVMIntPredicate::{LLVMIntEQ, LLVMIntNE};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMGEPFlagInBounds, LLVMOpcode};

use super::layout::Steps;
use super::ops::OpTable;
use super::reader::{Operands, Reader};
use super::writer::Writer;
use super::{constants, flags};
use crate::handle::Handle;

const OFFSET: Type = Type { scalar: Scalar::Int(64), shape: 0 };

/// An element of this many bytes or more is not written as a type.
const MAX_ELEMENT_SIZE: u64 = 1 << 32;

/// This many uses of a pointer are searched for one that orders it.
const MAX_USES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct AddressOps {
    ptradd: OpId,
    ptrindex: OpId,
    ptrfield: OpId,
    ptrtoint: OpId,
    is_null: OpId,
    is_not_null: OpId,
}

impl AddressOps {
    pub fn new(library: &Library) -> Option<Self> {
        let op = |name| library.op_named(name);
        Some(Self {
            ptradd: op("ptradd")?,
            ptrindex: op("ptrindex")?,
            ptrfield: op("ptrfield")?,
            ptrtoint: op("ptrtoint")?,
            is_null: op("is-null")?,
            is_not_null: op("is-not-null")?,
        })
    }
}

/// LLVM's instructions, with those on addresses that are no row of the table.
pub(super) struct WithAddresses<'a> {
    pub ops: &'a OpTable,
    pub addresses: Option<AddressOps>,
}

impl Host for WithAddresses<'_> {
    fn supported_flags(&self, op: OpId, operands: &[Scalar], result: Type) -> Option<Flags> {
        match self.addresses.filter(|_| result.shape == 0) {
            Some(it) if op == it.ptrindex => {
                Some((1 << flags::names(LLVMOpcode::LLVMGetElementPtr).len()) - 1)
            }
            Some(it) if [it.ptrtoint, it.is_null, it.is_not_null].contains(&op) => Some(0),
            _ => self.ops.supported_flags(op, operands, result),
        }
    }

    fn has_memory(&self) -> bool {
        self.ops.has_memory()
    }
}

impl Reader<'_> {
    fn offset(&mut self, bytes: u64) -> ValueId {
        self.value(constants::make(&self.types, bytes.into(), OFFSET))
    }

    fn steps(&mut self, gep: Handle, ty: Type) -> Option<Steps> {
        let is_gep = gep.opcode() == LLVMOpcode::LLVMGetElementPtr && ty.scalar == Scalar::Pointer;
        is_gep.then(|| self.layout.steps(gep))?
    }

    /// The operands of the `ptradd` that `gep` is.
    pub(super) fn base_and_offset(&mut self, gep: Handle) -> Option<Operands> {
        let steps = self.layout.steps(gep).filter(Steps::is_one_step)?;
        let offset = match steps.variables[..] {
            [] => self.offset(steps.offset() as u64),
            [(index, 1)] => self.value(index),
            _ => return None,
        };
        Some(smallvec::smallvec![self.value(gep.operand(0)), offset])
    }

    pub(super) fn address_op(&mut self, instruction: Handle, ty: Type) -> Option<Inst> {
        let ops = self.addresses?;
        if instruction.opcode() == LLVMOpcode::LLVMPtrToInt {
            let pointer = self.value(instruction.operand(0));
            return self.body.typed_op(self.library, ops.ptrtoint, 0, ty, &[pointer]);
        }
        let steps = self.steps(instruction, ty).filter(Steps::is_one_step)?;
        let &(index, size) = steps.variables.first().filter(|(_, size)| *size < MAX_ELEMENT_SIZE)?;
        let operands = [self.value(instruction.operand(0)), self.value(index), self.offset(size)];
        self.body.typed_op(self.library, ops.ptrindex, flags::get(instruction), ty, &operands)
    }

    /// A rule cannot name the null pointer. So a test for it is an op of its own where rules may combine
    /// it with an order, and else the comparison that all other rules know.
    pub(super) fn null_test(&mut self, test: Handle, ty: Type) -> Option<Inst> {
        let predicate = |it: Handle| it.is(LLVMIsAICmpInst).then(|| unsafe { LLVMGetICmpPredicate(it.0) });
        let op = match (predicate(test)?, self.addresses?) {
            (LLVMIntEQ, ops) => ops.is_null,
            (LLVMIntNE, ops) => ops.is_not_null,
            _ => return None,
        };
        let pointer = test.operand(1).is(LLVMIsAConstantPointerNull).then(|| test.operand(0))?;
        let is_order = |user| predicate(user).is_some_and(|it| it != LLVMIntEQ && it != LLVMIntNE);
        let is_variable = !pointer.is(LLVMIsAConstant) && flags::get(test) == 0;
        (is_variable && pointer.users().take(MAX_USES).any(is_order)).then_some(())?;
        let pointer = self.value(pointer);
        self.body.typed_op(self.library, op, 0, ty, &[pointer])
    }

    /// The op without flags that refines a `getelementptr` of several steps.
    pub(super) fn plain_address(&mut self, gep: Handle, ty: Type) -> Option<Inst> {
        let (steps, ops) = (self.steps(gep, ty)?, self.addresses?);
        let (base, offset) = (self.value(gep.operand(0)), self.offset(steps.offset() as u64));
        match steps.variables[..] {
            [] => self.body.typed_op(self.library, ops.ptradd, 0, ty, &[base, offset]),
            [(index, size)] if size < MAX_ELEMENT_SIZE => {
                let operands = [base, self.value(index), self.offset(size), offset];
                self.body.typed_op(self.library, ops.ptrfield, 0, ty, &operands)
            }
            _ => None,
        }
    }

    /// The bytes that `gep`, which yields one pointer, adds, if that is a constant.
    pub(super) fn constant_step(&mut self, gep: Handle) -> Option<i64> {
        let offset = self.layout.steps(gep).filter(|steps| steps.variables.is_empty())?.offset();
        (offset == 0 || self.layout.has_wide_offsets(gep.ty())).then_some(offset)
    }

    /// Says of a constant what it is the address of.
    pub(super) fn locate_constant(&mut self, constant: Handle, inst: &mut Inst) {
        if constant.is(LLVMIsAGlobalVariable) || constant.is(LLVMIsAFunction) {
            inst.role = self.global(constant).map_or(Role::Unknown, |object| self.object_role(object));
        } else if inst.kind == InstKind::External && constant.is(LLVMIsAConstantExpr) {
            let plain = self.address_expression(constant, inst);
            inst.promise().refined_by = plain.map(|plain| self.add(plain, None));
        }
    }

    /// Only a step from a global and the address of either are looked into, so nesting costs nothing.
    fn address_expression(&mut self, constant: Handle, inst: &mut Inst) -> Option<Inst> {
        let opcode = |it: Handle| it.is(LLVMIsAConstantExpr).then(|| unsafe { LLVMGetConstOpcode(it.0) });
        let is_step = |it: Handle| {
            opcode(it) == Some(LLVMOpcode::LLVMGetElementPtr) && it.operand(0).is(LLVMIsAGlobalObject)
        };
        let source = constant.operand(0);
        if opcode(constant) == Some(LLVMOpcode::LLVMPtrToInt)
            && (source.is(LLVMIsAGlobalObject) || is_step(source))
        {
            let pointer = self.value(source);
            return self.body.typed_op(self.library, self.addresses?.ptrtoint, 0, inst.ty, &[pointer]);
        }
        let offset =
            (is_step(constant) && source.ty() == constant.ty()).then(|| self.constant_step(constant))??;
        let operands = [self.value(source), self.offset(offset as u64)];
        if let Role::Object(_) = self.body[operands[0]].role {
            inst.role = Role::Offset(operands[0], offset);
        }
        self.body.typed_op(self.library, self.addresses?.ptradd, 0, inst.ty, &operands)
    }
}

impl Writer<'_> {
    pub fn constant_address(&self, global: ValueId, offset: i64) -> Handle {
        let size = match self.body[global].role {
            Role::Object(number) => self.body.storage.objects[number as usize].size,
            _ => None,
        };
        let is_inside = u64::try_from(offset).ok().zip(size).is_some_and(|(offset, size)| offset <= size);
        let mut offset = constants::make(self.types, (offset as u64).into(), OFFSET).0;
        let (byte, flags) =
            (self.types.write(Scalar::Int(8).into()), if is_inside { LLVMGEPFlagInBounds } else { 0 });
        Handle(unsafe { LLVMConstGEPWithNoWrapFlags(byte, self.handle(global).0, &mut offset, 1, flags) })
    }

    /// One of the ops that [`WithAddresses`] adds.
    pub fn address_op(&self, op: OpId, value: ValueId, operands: &[Handle]) -> Handle {
        let (builder, pointer, name) = (self.maker.builder, operands[0], c"".as_ptr());
        let compare = |predicate| unsafe {
            LLVMBuildICmp(builder, predicate, pointer.0, LLVMConstPointerNull(pointer.ty()), name)
        };
        Handle(match self.host.addresses {
            Some(ops) if op == ops.is_null => compare(LLVMIntEQ),
            Some(ops) if op == ops.is_not_null => compare(LLVMIntNE),
            Some(ops) if op == ops.ptrindex => return self.element(value, operands),
            _ => unsafe {
                LLVMBuildPtrToInt(builder, pointer.0, self.types.write(self.body[value].ty), name)
            },
        })
    }

    /// The built-in rules give an element a size that a type can have. For others the offset is worked out.
    fn element(&self, value: ValueId, operands: &[Handle]) -> Handle {
        let (builder, name) = (self.maker.builder, c"".as_ptr());
        let (mut element, mut index) = (self.types.write(Scalar::Int(8).into()), operands[1].0);
        unsafe {
            match self.body[self.body.resolve(self.body[value].operands[2])].kind {
                InstKind::Constant(1) => {}
                InstKind::Constant(size @ 2..) if size < MAX_ELEMENT_SIZE.into() => {
                    element = LLVMArrayType2(element, size as u64)
                }
                _ => {
                    let wide = LLVMBuildIntCast2(builder, index, operands[2].ty(), 1, name);
                    index = LLVMBuildMul(builder, wide, operands[2].0, name);
                }
            }
            Handle(LLVMBuildGEP2(builder, element, operands[0].0, &mut index, 1, name))
        }
    }
}
