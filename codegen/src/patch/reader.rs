//! Reads an LLVM function into a [`Body`].

use egret_rules::{Block, Body, Inst, InstKind, Library, Scalar, Type, ValueId};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMOpcode, LLVMTypeKind};
use inkwell::module::Module;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::address::AddressOps;
use super::calls::{self, Call, Effects};
use super::layout::Layout;
use super::ops::{Form, OpTable};
use super::roles::Knowledge;
use super::types::Types;
use super::{constants, flags};
use crate::handle::{BlockHandle, Handle};

pub(super) type Operands = SmallVec<[ValueId; 4]>;

/// All that the result of a pure instruction depends on, beside its operands and its type.
type PureKey = SmallVec<[u64; 4]>;

pub(super) struct Reader<'a> {
    pub types: Types,
    pub library: &'a Library,
    pub ops: &'a OpTable,
    pub addresses: Option<AddressOps>,
    pub layout: Layout,
    pub knowledge: Knowledge,
    pub pure_keys: FxHashMap<PureKey, u32>,
    pub range_metadata: u32,
    pub noundef_metadata: u32,
    pub nonnull_metadata: u32,
    pub accuracy_metadata: u32,
    // The rest is about the current function.
    pub body: Body,
    pub handles: Vec<Option<Handle>>,
    pub values: FxHashMap<Handle, ValueId>,
    pub blocks: FxHashMap<BlockHandle, u32>,
    pub may_merge_calls: bool,
    pub checks_lifetimes: bool,
}

impl<'a> Reader<'a> {
    pub fn new(module: &Module, library: &'a Library, ops: &'a OpTable) -> Self {
        let mut types = Types::new(module);
        types.floats = ops.floats;
        Self {
            types,
            library,
            ops,
            addresses: AddressOps::new(library),
            layout: Layout::new(module),
            knowledge: Knowledge::new(module, library),
            pure_keys: FxHashMap::default(),
            range_metadata: module.get_context().get_kind_id("range"),
            noundef_metadata: module.get_context().get_kind_id("noundef"),
            nonnull_metadata: module.get_context().get_kind_id("nonnull"),
            accuracy_metadata: module.get_context().get_kind_id("fpmath"),
            body: Body::default(),
            handles: Vec::new(),
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
            may_merge_calls: false,
            checks_lifetimes: false,
        }
    }

    /// The body, whose first values are the parameters, and what each of its values is in LLVM.
    pub fn read(&mut self, function: Handle) -> (Body, Vec<Option<Handle>>) {
        let (mut instructions, mut ends) = (Vec::new(), Vec::new());
        for block in function.blocks() {
            instructions.extend(block.instructions());
            ends.push((block, instructions.len()));
        }
        // Constants and globals come on top.
        let room = instructions.len() + instructions.len() / 2 + 8;
        self.values = FxHashMap::with_capacity_and_hasher(room, Default::default());
        self.handles.reserve(room);
        self.body.insts.reserve(room);
        self.body.blocks.reserve(ends.len());
        self.blocks = ends.iter().map(|&(block, _)| block).zip(0..).collect();
        self.may_merge_calls = !calls::is_unsplit_coroutine(function);
        self.checks_lifetimes = calls::checks_lifetimes(function);
        self.body.may_access_null = calls::may_access_null(function);
        self.body.has_second_returns = calls::has_second_returns(&instructions);
        self.body.has_float_modes = calls::has_float_modes(function);
        for (parameter, position) in function.parameters().zip(0..) {
            let value = self.declare(parameter);
            self.body[value].promise().defined = calls::is_noundef_parameter(function, position);
            self.body[value].promise().non_null = calls::is_nonnull_parameter(function, position);
        }
        let (first, mut start) = (self.body.insts.len() as u32, 0);
        for (_, end) in ends {
            let mut block = Block::default();
            block.insts =
                instructions[start..end].iter().map(|&instruction| self.declare(instruction)).collect();
            start = end;
            if let Some(terminator) = block.insts.last().and_then(|last| self.handles[last.index()]) {
                block.successors = terminator.successors().map(|successor| self.blocks[&successor]).collect();
                block.sealed = terminator.opcode() == LLVMOpcode::LLVMCatchSwitch;
            }
            self.body.blocks.push(block);
        }
        for (instruction, value) in instructions.into_iter().zip((first..).map(ValueId)) {
            self.body[value] = self.instruction(instruction, self.body[value].ty);
        }
        self.assign_roles(function);
        self.promise_float_classes(function);
        (std::mem::take(&mut self.body), std::mem::take(&mut self.handles))
    }

    pub(super) fn declare(&mut self, handle: Handle) -> ValueId {
        let inst = Inst::new(InstKind::External, self.types.read(handle.ty()), []);
        self.add(inst, Some(handle))
    }

    pub(super) fn add(&mut self, inst: Inst, handle: Option<Handle>) -> ValueId {
        let value = self.body.add(inst);
        self.handles.push(handle);
        if let Some(handle) = handle {
            self.values.insert(handle, value);
        }
        value
    }

    pub(super) fn value(&mut self, handle: Handle) -> ValueId {
        if let Some(&known) = self.values.get(&handle) {
            return known;
        }
        let ty = self.types.read(handle.ty());
        let (mut inst, whole_splat) = constants::read(handle, ty);
        if let Some(bits) = whole_splat {
            inst.promise().refined_by = Some(self.value(constants::make(&self.types, bits, ty)));
        }
        self.locate_constant(handle, &mut inst);
        self.add(inst, Some(handle))
    }

    pub(super) fn operands(&mut self, instruction: Handle) -> Operands {
        let values = instruction.operands().filter(|operand| !operand.is(LLVMIsABasicBlock));
        values.map(|operand| self.value(operand)).collect()
    }

    pub(super) fn instruction(&mut self, instruction: Handle, ty: Type) -> Inst {
        use LLVMOpcode::*;
        if let Some(inst) = self.lane_op(instruction, ty).or_else(|| self.float_instruction(instruction, ty))
        {
            return inst;
        }
        let opcode = instruction.opcode();
        let is_plain_access = || unsafe {
            LLVMGetVolatile(instruction.0) == 0
                && LLVMGetOrdering(instruction.0) == LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
        };
        let kind = match opcode {
            LLVMPHI => return self.phi(instruction, ty),
            LLVMCall => return self.call(instruction, ty),
            LLVMLoad if is_plain_access() => InstKind::Load,
            LLVMStore if is_plain_access() => InstKind::Store,
            LLVMAlloca => InstKind::Unique,
            LLVMBr => InstKind::Branch,
            LLVMRet if !calls::ends_a_tail_call(instruction) => InstKind::Return,
            LLVMRet | LLVMSwitch | LLVMIndirectBr | LLVMUnreachable => InstKind::Pinned,
            LLVMFNeg | LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFRem | LLVMFCmp | LLVMFPToUI
            | LLVMFPToSI | LLVMUIToFP | LLVMSIToFP | LLVMFPTrunc | LLVMFPExt | LLVMPtrToInt
            | LLVMPtrToAddr | LLVMIntToPtr | LLVMBitCast | LLVMAddrSpaceCast | LLVMExtractElement
            | LLVMInsertElement | LLVMShuffleVector | LLVMExtractValue | LLVMInsertValue | LLVMICmp => {
                return self.pure(instruction, ty);
            }
            _ if self.ops.of_form(Form::Instruction(opcode)).is_some() => return self.pure(instruction, ty),
            _ => InstKind::Effect,
        };
        let mut inst = Inst::new(kind, ty, self.operands(instruction));
        if matches!(kind, InstKind::Load | InstKind::Store) {
            inst.alignment = unsafe { LLVMGetAlignment(instruction.0) }.max(1).trailing_zeros() as u8;
        }
        if opcode == LLVMLoad {
            self.read_metadata(instruction, &mut inst);
        }
        inst
    }

    pub(super) fn phi(&mut self, phi: Handle, ty: Type) -> Inst {
        let mut incoming: SmallVec<[(u32, Handle); 4]> =
            phi.incoming().map(|(from, it)| (self.blocks[&from], it)).collect();
        incoming.sort_by_key(|&(block, _)| block);
        incoming.dedup_by_key(|&mut (block, _)| block);
        let kind = if flags::fast_math(phi) == 0 { InstKind::Phi } else { InstKind::Pinned };
        Inst::new(kind, ty, incoming.into_iter().map(|(_, value)| self.value(value)))
    }

    pub(super) fn pure(&mut self, instruction: Handle, ty: Type) -> Inst {
        let null_test = self.null_test(instruction, ty);
        if let Some(op) = null_test
            .or_else(|| self.defined_op(instruction, ty))
            .or_else(|| self.address_op(instruction, ty))
        {
            return op;
        }
        let mut inst = Inst::new(self.pure_kind(instruction), ty, self.operands(instruction));
        inst.flags = flags::get(instruction);
        if let Some(plain) =
            self.checked_field(instruction, ty).or_else(|| self.plain_address(instruction, ty))
        {
            inst.promise().refined_by = Some(self.add(plain, None));
        }
        inst
    }

    pub(super) fn pure_kind(&mut self, instruction: Handle) -> InstKind {
        use LLVMOpcode::*;
        let (raw, opcode) = (instruction.0, instruction.opcode());
        let mut key: PureKey = smallvec::smallvec![opcode as u64, flags::fast_math(instruction).into()];
        unsafe {
            match opcode {
                LLVMICmp => key.push(LLVMGetICmpPredicate(raw) as u64),
                LLVMFCmp => key.push(LLVMGetFCmpPredicate(raw) as u64),
                LLVMGetElementPtr => key.push(LLVMGetGEPSourceElementType(raw) as u64),
                LLVMCall => key.push(LLVMGetInstructionCallConv(raw).into()),
                LLVMExtractValue | LLVMInsertValue => {
                    key.extend(instruction.indices().into_iter().map(u64::from))
                }
                LLVMShuffleVector => {
                    key.extend((0..LLVMGetNumMaskElements(raw)).map(|it| LLVMGetMaskValue(raw, it) as u64))
                }
                _ => {}
            }
        }
        let next = self.pure_keys.len() as u32;
        InstKind::Pure(*self.pure_keys.entry(key).or_insert(next))
    }

    pub(super) fn call(&mut self, instruction: Handle, ty: Type) -> Inst {
        let call = Call::new(instruction);
        if call.is_assumption() {
            return Inst::new(InstKind::Assume, ty, [self.value(instruction.operand(0))]);
        }
        let is_token = unsafe { LLVMGetTypeKind(instruction.ty()) } == LLVMTypeKind::LLVMTokenTypeKind;
        let effects = if is_token { Effects::Any } else { call.effects() };
        let op = (effects == Effects::None).then(|| self.intrinsic_op(instruction, call, ty)).flatten();
        let is_plain = effects == Effects::None && !call.is_annotated();
        let (kind, refinement) = match (effects, op) {
            (_, Some(op)) if is_plain => return op,
            _ if is_plain && self.may_merge_calls => (self.pure_kind(instruction), None),
            (Effects::None | Effects::Reads, op) => (InstKind::Unique, op),
            (Effects::Invisible, _) => (InstKind::Pinned, None),
            (Effects::Any, _) => (InstKind::Effect, None),
        };
        let mut inst = Inst::new(kind, ty, self.operands(instruction));
        if let Some(op) = refinement {
            inst.promise().refined_by = Some(self.add(op, None));
        }
        if call.returns_noundef() {
            inst.promise().defined = true;
        }
        if call.returns_nonnull() {
            inst.promise().non_null = true;
        }
        self.read_metadata(instruction, &mut inst);
        inst
    }

    pub(super) fn read_metadata(&self, instruction: Handle, inst: &mut Inst) {
        let node = |kind| Handle::new(unsafe { LLVMGetMetadata(instruction.0, kind) });
        if node(self.noundef_metadata).is_some() {
            inst.promise().defined = true;
        }
        if node(self.nonnull_metadata).is_some() {
            inst.promise().non_null = true;
        }
        let bounds = node(self.range_metadata)
            .and_then(|node| node.operands().map(constants::integer).collect::<Option<Vec<_>>>());
        if let (Some(&[start, end]), Scalar::Int(_)) = (bounds.as_deref(), inst.ty.scalar)
            && start < end
        {
            inst.promise().range = Some((start, end - 1));
        }
    }
}
