//! Addresses, and the instructions that make, read and write memory.

use egret_rules::Scalar;
use egret_rules::model::{Access, AccessKind, Action, Lane};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{
    LLVMAtomicOrdering, LLVMGEPFlagInBounds, LLVMGEPFlagNUSW, LLVMGEPFlagNUW, LLVMOpcode, LLVMTypeKind,
};

use super::{Reader, Result, unsupported};
use crate::handle::Handle;
use crate::patch::constants::integer;

pub(super) const SIZE: Scalar = Scalar::Int(64);

impl Reader<'_, '_> {
    /// `getelementptr`: each index is scaled and added by itself, and its flags are about every step.
    pub(super) fn address(&mut self, gep: Handle) -> Result<Vec<Lane>> {
        let (bits, count) =
            (unsafe { LLVMGEPGetNoWrapFlags(gep.0) }, self.shared.layout.lanes(gep.ty())?.len());
        let named = |names: &[(u32, &'static str)]| {
            names.iter().filter(|flag| bits & flag.0 != 0).map(|flag| flag.1).collect::<Vec<_>>()
        };
        let on_offsets = named(&[(LLVMGEPFlagNUSW, "nsw"), (LLVMGEPFlagNUW, "nuw")]);
        let on_address =
            named(&[(LLVMGEPFlagInBounds, "inbounds"), (LLVMGEPFlagNUSW, "nusw"), (LLVMGEPFlagNUW, "nuw")]);
        let (mut ty, mut steps) = (unsafe { LLVMGetGEPSourceElementType(gep.0) }, Vec::new());
        let (mut moves, mut has_idle_index) = (false, false);
        for (position, index) in gep.operands().skip(1).enumerate() {
            let is_zero = index.is(LLVMIsAConstant) && unsafe { LLVMIsNull(index.0) } != 0;
            let (factors, size) =
                if position > 0 && unsafe { LLVMGetTypeKind(ty) } == LLVMTypeKind::LLVMStructTypeKind {
                    let splat = || integer(Handle::new(unsafe { LLVMGetAggregateElement(index.0, 0) })?);
                    let field = integer(index).or_else(splat).unwrap_or(0) as u32;
                    let offset = self.shared.layout.offset(ty, field.into())?;
                    ty = unsafe { LLVMStructGetTypeAtIndex(ty, field) };
                    (vec![self.builder.constant(SIZE, 1)], offset)
                } else {
                    ty = if position == 0 { ty } else { unsafe { LLVMGetElementType(ty) } };
                    (self.operand(index)?, if is_zero { 0 } else { self.shared.layout.stride(ty)? })
                };
            (moves, has_idle_index) =
                (moves || size != 0 && index.is(LLVMIsAConstantInt), has_idle_index || size == 0 && !is_zero);
            steps.extend((!is_zero).then_some((factors, size)));
        }
        if has_idle_index && !moves && bits & LLVMGEPFlagInBounds != 0 {
            return unsupported("an `inbounds` index that moves by no bytes");
        }
        if let Some(text) =
            (!gep.is(LLVMIsAInstruction)).then(|| gep.text()).filter(|text| text.contains(" inrange("))
        {
            self.builder.function.promises.push(text);
        }
        let bases = self.operand(gep.operand(0))?;
        let lane = |position: usize| {
            let own = |lanes: &[Lane]| lanes[if lanes.len() == 1 { 0 } else { position }];
            let (mut pointer, mut total) = (own(&bases), None);
            for (factors, size) in &steps {
                let factors = [
                    self.builder.resize("sext", &on_offsets, own(factors), SIZE)?,
                    self.builder.constant(SIZE, (*size).into()),
                ];
                let mut offset = self.builder.op("mul", &on_offsets, &factors, SIZE)?;
                if let Some(so_far) = total.replace(offset).filter(|_| !on_offsets.is_empty()) {
                    // Only its poison counts.
                    let sum = *total.insert(self.builder.op("add", &on_offsets, &[so_far, offset], SIZE)?);
                    let nothing = self.builder.with_constant("and", sum, 0)?;
                    offset = self.builder.binary("or", offset, nothing)?;
                }
                pointer = self.builder.op("ptradd", &on_address, &[pointer, offset], Scalar::Pointer)?;
            }
            Ok(pointer)
        };
        (0..count).map(lane).collect()
    }

    pub(super) fn alloca(&mut self, instruction: Handle) -> Result<Vec<Lane>> {
        self.shared.layout.lanes(instruction.ty())?;
        let (count, stride) = (
            self.scalar(instruction.operand(0))?,
            self.shared.layout.stride(unsafe { LLVMGetAllocatedType(instruction.0) })?,
        );
        let factors =
            [self.builder.resize("zext", &[], count, SIZE)?, self.builder.constant(SIZE, stride.into())];
        let (size, align) =
            (self.builder.op("mul", &[], &factors, SIZE)?, unsafe { LLVMGetAlignment(instruction.0) }.into());
        Ok(vec![self.builder.push(Action::Allocate { align }, &[size], Scalar::Pointer)])
    }

    /// The check before `instruction` touches memory.
    pub(super) fn access(
        &mut self,
        instruction: Handle,
        kind: AccessKind,
        align: u64,
        [pointer, size]: [Lane; 2],
        tags: &[String],
    ) {
        let mut access = Access::new(kind, align);
        access.tags = [&self.shared.metadata.promises(instruction), tags].concat();
        self.builder.effect(Action::Access(access), &[pointer, size]);
    }

    pub(super) fn load_or_store(&mut self, instruction: Handle) -> Result<Vec<Lane>> {
        if unsafe {
            LLVMGetVolatile(instruction.0) != 0
                || LLVMGetOrdering(instruction.0) != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
        } {
            let lanes = self.opaque(instruction)?;
            return self.apply_metadata(instruction, lanes);
        }
        let is_load = instruction.opcode() == LLVMOpcode::LLVMLoad;
        let (ty, pointer) = (
            if is_load { instruction } else { instruction.operand(0) }.ty(),
            self.scalar(instruction.operand((!is_load).into()))?,
        );
        let layout = &self.shared.layout;
        let (size, _) = (layout.size(ty)?, layout.lanes(ty)?);
        let leaves: Vec<(u64, Vec<Scalar>)> = layout
            .leaves(ty)?
            .into_iter()
            .map(|(at, leaf)| Ok((at, layout.lanes(leaf)?)))
            .collect::<Result<_>>()?;
        let bits = |types: &[Scalar]| types.iter().map(|ty| ty.width()).sum::<u32>();
        if leaves.iter().any(|leaf| leaf.1[0].width() % 8 != 0 && leaf.1.len() > 1) {
            return unsupported("a vector in memory whose lanes are not whole bytes");
        }
        // A load of ragged bits is defined only after a store of the same type. So where there is one, the
        // target may not make up an access.
        let ragged = leaves
            .iter()
            .filter(|leaf| if is_load { bits(&leaf.1) % 8 != 0 } else { self.loads_ragged_bits })
            .map(|leaf| format!("{} bits", bits(&leaf.1)));
        let (tags, bytes): (Vec<String>, _) = (ragged.collect(), self.builder.constant(SIZE, size.into()));
        let kind = if is_load { AccessKind::Read } else { AccessKind::Write };
        self.builder.effect(Action::RequireDefined, &[pointer]);
        self.access(
            instruction,
            kind,
            unsafe { LLVMGetAlignment(instruction.0) }.into(),
            [pointer, bytes],
            &tags,
        );
        if is_load {
            let lanes = leaves
                .into_iter()
                .map(|(offset, types)| self.load(pointer, offset, types))
                .collect::<Result<Vec<_>>>()?;
            return self.apply_metadata(instruction, lanes.concat());
        }
        let (mut lanes, mut written) = (self.operand(instruction.operand(0))?, 0);
        for (offset, types) in leaves.into_iter().chain([(size, Vec::new())]) {
            for gap in written..offset {
                let padding = self.builder.outside(Action::Undef, Scalar::Int(8));
                self.builder.effect(Action::Store(gap), &[padding, pointer]);
            }
            written = offset + u64::from(bits(&types).div_ceil(8));
            self.store(pointer, offset, lanes.drain(..types.len()).collect())?;
        }
        Ok(Vec::new())
    }

    fn load(&mut self, pointer: Lane, offset: u64, types: Vec<Scalar>) -> Result<Vec<Lane>> {
        let lane = |(ty, position): (Scalar, u64)| {
            let whole =
                if ty.width() % 8 == 0 { ty } else { Scalar::Int(ty.width().next_multiple_of(8) as u16) };
            let bytes = self.builder.push(
                Action::Load(offset + position * u64::from(whole.width() / 8)),
                &[pointer],
                whole,
            );
            self.builder.resize("zext", &[], bytes, ty)
        };
        types.into_iter().zip(0..).map(lane).collect()
    }

    /// The bits that fill up the last byte may be anything.
    fn store(&mut self, pointer: Lane, offset: u64, lanes: Vec<Lane>) -> Result<()> {
        for (mut lane, position) in lanes.into_iter().zip(0..) {
            let width = self.builder.ty(lane).width() as u16;
            if !width.is_multiple_of(8) {
                let spare = self.builder.poison(Scalar::Int(8 - width % 8));
                let spare = self.builder.op("freeze", &[], &[spare], self.builder.ty(spare))?;
                lane = self.builder.regroup(&[lane, spare], &[Scalar::Int(width.next_multiple_of(8))])?[0];
            }
            self.builder.effect(Action::Store(offset + position * u64::from(width / 8)), &[lane, pointer]);
        }
        Ok(())
    }
}
