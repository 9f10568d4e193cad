//! Operands: constants, constant expressions, and globals with their contents.

use std::hash::{DefaultHasher, Hash, Hasher};

use egret_rules::Scalar;
use egret_rules::model::{Action, Global, Lane};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};
use num_bigint::BigInt;

use super::types::{self, Layout};
use super::{Reader, Result, name_of, unsupported};
use crate::handle::Handle;
use crate::patch::constants::integer;

/// The contents of a larger constant are not read.
const MAX_CONTENTS: u64 = 4096;

/// Nor are those of any more constants, once a function has named this many globals.
const MAX_GLOBALS: usize = 48;

fn element(aggregate: Handle, position: usize) -> Result<Handle> {
    let element = Handle::new(unsafe { LLVMGetAggregateElement(aggregate.0, position as u32) });
    element.map_or_else(|| unsupported(format!("the constant `{}`", aggregate.text())), Ok)
}

fn count_elements(value: Handle) -> Option<usize> {
    let is_vector = types::is_vector(value.ty());
    types::members(value.ty())
        .map(Iterator::count)
        .or(is_vector.then(|| unsafe { LLVMGetVectorSize(value.ty()) } as usize))
}

impl Reader<'_, '_> {
    pub(super) fn scalar(&mut self, value: Handle) -> Result<Lane> {
        self.operand(value)?.first().copied().map_or_else(|| unsupported("an empty operand"), Ok)
    }

    /// A constant is written out anew at each use, since that can take steps.
    pub(super) fn operand(&mut self, value: Handle) -> Result<Vec<Lane>> {
        if let Some(known) = self.values.get(&value) {
            return Ok(known.clone());
        }
        let types = self.shared.layout.lanes(value.ty())?;
        if value.is(LLVMIsAUndefValue) {
            let action = if value.is(LLVMIsAPoisonValue) { Action::Poison } else { Action::Undef };
            return Ok(types.into_iter().map(|ty| self.builder.outside(action.clone(), ty)).collect());
        }
        if value.is(LLVMIsAConstant) && unsafe { LLVMIsNull(value.0) } != 0 {
            return Ok(types.into_iter().map(|ty| self.builder.constant(ty, 0)).collect());
        }
        if value.is(LLVMIsAConstantExpr) {
            return self.operation(value, unsafe { LLVMGetConstOpcode(value.0) });
        }
        if let Some(count) = count_elements(value).filter(|_| value.is(LLVMIsAConstant)) {
            return Ok((0..count)
                .map(|position| self.operand(element(value, position)?))
                .collect::<Result<Vec<_>>>()?
                .concat());
        }
        if value.is(LLVMIsAGlobalVariable) || value.is(LLVMIsAFunction) {
            let position = self.global(value)?;
            return Ok(vec![self.builder.outside(Action::Global(position), Scalar::Pointer)]);
        }
        match types[..] {
            [ty] if value.is(LLVMIsAConstantInt) || value.is(LLVMIsAConstantFP) => {
                self.number(value, ty).map(|lane| vec![lane])
            }
            _ if value.is(LLVMIsAGlobalValue) => {
                unsupported(format!("the alias @{}", String::from_utf8_lossy(&value.name())))
            }
            _ => unsupported(format!("the operand `{}`", value.text())),
        }
    }

    fn number(&mut self, value: Handle, ty: Scalar) -> Result<Lane> {
        let bits = Handle(unsafe {
            LLVMConstBitCast(value.0, LLVMIntTypeInContext(LLVMGetTypeContext(value.ty()), ty.width()))
        });
        if let Some(bits) = integer(bits) {
            return Ok(self.builder.constant(ty, bits));
        }
        let text = value.text();
        let Some(number) = text
            .rsplit(' ')
            .next()
            .and_then(|digits| digits.parse::<BigInt>().ok())
            .filter(|_| ty.width() > 128)
        else {
            return unsupported(format!("the constant `{text}`"));
        };
        let word = |position: u32| {
            u128::try_from((&number >> (64 * position)) & BigInt::from(u64::MAX)).unwrap_or_default()
        };
        let words: Vec<Lane> = (0..ty.width().div_ceil(64))
            .map(|position| self.builder.constant(Scalar::Int(64), word(position)))
            .collect();
        Ok(self.builder.regroup(&words, &[ty])?[0])
    }

    fn global(&mut self, value: Handle) -> Result<usize> {
        if let Some(&known) = self.globals.get(&value) {
            return Ok(known);
        }
        let (mut global, linkage) = (Global::default(), unsafe { LLVMGetLinkage(value.0) });
        global.name = name_of(value);
        if linkage == LLVMLinkage::LLVMExternalWeakLinkage {
            return unsupported(format!("@{}, which may be null", global.name));
        }
        let (ty, is_variable) = (unsafe { LLVMGlobalGetValueType(value.0) }, value.is(LLVMIsAGlobalVariable));
        let is_final = unsafe { LLVMIsDeclaration(value.0) } == 0
            && !matches!(
                linkage,
                LLVMLinkage::LLVMWeakAnyLinkage
                    | LLVMLinkage::LLVMLinkOnceAnyLinkage
                    | LLVMLinkage::LLVMCommonLinkage
            );
        let layout = &self.shared.layout;
        (global.size, global.may_be_larger) =
            if is_variable { (layout.stride(ty).unwrap_or(0), !is_final) } else { (1, true) };
        global.align = match unsafe { LLVMGetAlignment(value.0) } {
            0 if is_variable => layout.align(ty).unwrap_or(1),
            stated => stated.max(1).into(),
        };
        global.may_overlap =
            unsafe { LLVMGetUnnamedAddress(value.0) } == LLVMUnnamedAddr::LLVMGlobalUnnamedAddr;
        global.is_constant = !is_variable || unsafe { LLVMIsGlobalConstant(value.0) } != 0;
        let is_known = is_variable
            && global.is_constant
            && is_final
            && unsafe { LLVMIsExternallyInitialized(value.0) } == 0;
        let contents = is_known.then(|| Handle(unsafe { LLVMGetInitializer(value.0) }));
        global.digest = contents.map_or(0, |contents| self.digest(contents) | 1);
        let (position, is_small) = (self.builder.function.globals.len(), global.size <= MAX_CONTENTS);
        self.builder.function.globals.push(global);
        self.globals.insert(value, position);
        if let Some(contents) = contents.filter(|_| is_small && position < MAX_GLOBALS) {
            let mut lanes = Vec::new();
            self.list_contents(contents, 0, &mut lanes)?;
            self.builder.function.globals[position].contents = lanes;
        }
        Ok(position)
    }

    /// What would take steps to write out is left as a gap.
    fn list_contents(&mut self, value: Handle, start: u64, lanes: &mut Vec<(u64, Lane)>) -> Result<()> {
        let is_whole = |ty: &Scalar| ty.bytes().is_some() && ty.width() <= 128;
        if self.shared.layout.stride(value.ty())? == 0 {
            return Ok(());
        }
        if types::members(value.ty()).is_some() {
            for position in 0..count_elements(value).unwrap_or(0) {
                let offset = self.shared.layout.offset(value.ty(), position as u64)?;
                self.list_contents(element(value, position)?, start + offset, lanes)?;
            }
        } else if let Ok(types) = self
            .shared
            .layout
            .lanes(value.ty())
            .map(|types| types.into_iter().filter(is_whole).collect::<Vec<_>>())
        {
            for (position, ty) in types.iter().enumerate() {
                let lane =
                    if types::is_vector(value.ty()) { element(value, position).ok() } else { Some(value) };
                let is_plain = |lane: &Handle| {
                    !lane.is(LLVMIsAConstantExpr)
                        && (!lane.is(LLVMIsAUndefValue) || lane.is(LLVMIsAPoisonValue))
                };
                let offset = start + position as u64 * u64::from(ty.width() / 8);
                lanes.extend(
                    lane.filter(is_plain).and_then(|lane| self.scalar(lane).ok()).map(|lane| (offset, lane)),
                );
            }
        }
        Ok(())
    }

    fn digest(&mut self, value: Handle) -> u64 {
        if let Some(&known) = self.shared.digests.get(&value) {
            return known;
        }
        let mut hasher = DefaultHasher::new();
        if value.is(LLVMIsAGlobalValue) {
            (if value.is(LLVMIsAGlobalObject) { name_of(value).into_bytes() } else { value.name() })
                .hash(&mut hasher);
        } else if value.is(LLVMIsAConstantStruct) || value.is(LLVMIsAConstantArray) {
            value.operands().for_each(|part| self.digest(part).hash(&mut hasher));
        } else if unsafe { LLVMIsNull(value.0) } != 0 {
            Layout::spell(value.ty()).hash(&mut hasher);
        } else {
            value.text().hash(&mut hasher);
        }
        *self.shared.digests.entry(value).or_insert(hasher.finish())
    }
}
