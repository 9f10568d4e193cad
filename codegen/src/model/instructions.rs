//! The instructions that only compute, lane by lane or across lanes.

use egret_rules::Scalar;
use egret_rules::model::{Action, Lane};
use inkwell::llvm_sys::LLVMOpcode::{self, *};
use inkwell::llvm_sys::core::*;

use super::{Reader, Result, types, unsupported};
use crate::handle::Handle;
use crate::patch::constants::integer;
use crate::patch::flags;

/// In the order of LLVM's bits for them.
const FAST_MATH: [&str; 7] = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];

/// By predicate, from `eq`: the op, with `>` where its operands are swapped.
const INTEGER_PREDICATES: [&str; 10] =
    ["eq", "ne", ">ult", ">ule", "ult", "ule", ">slt", ">sle", "slt", "sle"];
const FLOAT_PREDICATES: [&str; 16] = [
    "funo", "foeq", ">folt", ">fole", "folt", "fole", "fone", "ford", "funo", "fueq", ">fult", ">fule",
    "fult", "fule", "fune", "funo",
];

pub(super) fn fast_math(instruction: Handle) -> Vec<&'static str> {
    let has_any =
        instruction.is(LLVMIsAInstruction) && unsafe { LLVMCanValueUseFastMathFlags(instruction.0) } != 0;
    let bits = if has_any { unsafe { LLVMGetFastMathFlags(instruction.0) } } else { 0 };
    FAST_MATH.into_iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 == 1).map(|(name, _)| name).collect()
}

fn flags_of(value: Handle, opcode: LLVMOpcode) -> Vec<&'static str> {
    let names = flags::names(opcode).iter().copied();
    if !value.is(LLVMIsAInstruction) {
        // The C interface does not give those of a constant expression.
        let text = if names.len() == 0 { String::new() } else { value.text() };
        let words: Vec<&str> = text.split('(').next().unwrap_or_default().split(' ').collect();
        return names.filter(|name| words.contains(name)).collect();
    }
    let bits = flags::get(value);
    names
        .zip(0..)
        .filter(|(_, bit)| bits >> bit & 1 == 1)
        .map(|(name, _)| name)
        .chain(fast_math(value))
        .collect()
}

fn op_name(opcode: LLVMOpcode) -> Option<&'static str> {
    let table = [
        (LLVMAdd, "add"),
        (LLVMSub, "sub"),
        (LLVMMul, "mul"),
        (LLVMUDiv, "udiv"),
        (LLVMSDiv, "sdiv"),
        (LLVMURem, "urem"),
        (LLVMSRem, "srem"),
        (LLVMAnd, "and"),
        (LLVMOr, "or"),
        (LLVMXor, "xor"),
        (LLVMShl, "shl"),
        (LLVMLShr, "lshr"),
        (LLVMAShr, "ashr"),
        (LLVMZExt, "zext"),
        (LLVMSExt, "sext"),
        (LLVMTrunc, "trunc"),
        (LLVMFreeze, "freeze"),
        (LLVMFNeg, "fneg"),
        (LLVMFAdd, "fadd"),
        (LLVMFSub, "fsub"),
        (LLVMFMul, "fmul"),
        (LLVMFDiv, "fdiv"),
        (LLVMFRem, "frem"),
        (LLVMFPExt, "fpext"),
        (LLVMFPTrunc, "fptrunc"),
        (LLVMSIToFP, "sitofp"),
        (LLVMUIToFP, "uitofp"),
        (LLVMFPToSI, "fptosi"),
        (LLVMFPToUI, "fptoui"),
        (LLVMSelect, "select"),
    ];
    table.into_iter().find(|entry| entry.0 == opcode).map(|entry| entry.1)
}

impl Reader<'_, '_> {
    /// Any instruction that does not end its block.
    pub(super) fn instruction(&mut self, instruction: Handle) -> Result<Vec<Lane>> {
        match instruction.opcode() {
            LLVMPHI => self.under_fast_math(instruction, self.values[&instruction].clone()),
            LLVMCall => self.call(instruction),
            LLVMAlloca => self.alloca(instruction),
            LLVMLoad | LLVMStore => self.load_or_store(instruction),
            LLVMFence | LLVMAtomicCmpXchg | LLVMAtomicRMW | LLVMVAArg | LLVMLandingPad => {
                self.opaque(instruction)
            }
            opcode => self.operation(instruction, opcode),
        }
    }

    /// `lanes`, as the fast-math flags of a `select`, a `phi` or a call leave them.
    pub(super) fn under_fast_math(&mut self, instruction: Handle, lanes: Vec<Lane>) -> Result<Vec<Lane>> {
        let flags = fast_math(instruction);
        let loosen = |lane| match self.builder.ty(lane) {
            ty @ Scalar::Float(_) if !flags.is_empty() => self.builder.op("fast-math", &flags, &[lane], ty),
            _ if !flags.is_empty() && types::has_exotic_float(instruction.ty()) => {
                unsupported("fast-math flags on this type")
            }
            _ => Ok(lane),
        };
        lanes.into_iter().map(loosen).collect()
    }

    /// LLVM 22's reference lets `minnum` make a NaN of a signalling one, but its own passes rewrite as if
    /// that never happened. A counterexample that rests on this is no verdict on a rewrite.
    pub(super) fn op(&mut self, name: &str, flags: &[&str], operands: &[Lane], ty: Scalar) -> Result<Lane> {
        for &operand in operands.iter().filter(|_| matches!(name, "minnum" | "maxnum")) {
            let signalling = self.builder.constant(Scalar::Int(32), 1);
            let is_signalling = self.builder.op("is-fpclass", &[], &[operand, signalling], Scalar::BOOL)?;
            let reason = format!(
                "it goes wrong only where `{name}` gets a signalling NaN, on which LLVM's reference and its passes differ"
            );
            self.builder.effect(Action::Inexact(reason), &[is_signalling]);
        }
        self.builder.op(name, flags, operands, ty)
    }

    /// Applies an op to each lane. A scalar operand goes to all.
    pub(super) fn lanewise(
        &mut self,
        name: &str,
        flags: &[&str],
        operands: &[Vec<Lane>],
        types: &[Scalar],
    ) -> Result<Vec<Lane>> {
        let lane = |(position, &ty): (usize, &Scalar)| {
            let operands: Vec<Lane> =
                operands.iter().map(|lanes| lanes[if lanes.len() == 1 { 0 } else { position }]).collect();
            self.op(name, flags, &operands, ty)
        };
        types.iter().enumerate().map(lane).collect()
    }

    /// An instruction without effects, or a constant expression.
    pub(super) fn operation(&mut self, value: Handle, opcode: LLVMOpcode) -> Result<Vec<Lane>> {
        if opcode == LLVMGetElementPtr {
            return self.address(value);
        }
        let has_exotic_floats =
            value.operands().chain([value]).any(|part| types::has_exotic_float(part.ty()));
        let only_moves = matches!(
            opcode,
            LLVMBitCast
                | LLVMFreeze
                | LLVMExtractElement
                | LLVMInsertElement
                | LLVMShuffleVector
                | LLVMExtractValue
                | LLVMInsertValue
        ) || opcode == LLVMSelect && fast_math(value).is_empty();
        if has_exotic_floats && !only_moves {
            return self.opaque(value);
        }
        let mut operands: Vec<Vec<Lane>> =
            value.operands().map(|operand| self.operand(operand)).collect::<Result<_>>()?;
        let (types, flags) = (self.shared.layout.lanes(value.ty())?, flags_of(value, opcode));
        let first = operands.first().cloned().unwrap_or_default();
        match opcode {
            LLVMSelect => {
                let chosen = self.lanewise("select", &[], &operands, &types)?;
                self.under_fast_math(value, chosen)
            }
            LLVMICmp | LLVMFCmp => {
                let predicate = unsafe {
                    if opcode == LLVMICmp {
                        LLVMGetICmpPredicate(value.0) as usize
                    } else {
                        LLVMGetFCmpPredicate(value.0) as usize
                    }
                };
                let name = if opcode == LLVMICmp {
                    INTEGER_PREDICATES[predicate - 32]
                } else {
                    FLOAT_PREDICATES[predicate]
                };
                if name.starts_with('>') {
                    operands.reverse();
                }
                let truths = self.lanewise(name.trim_start_matches('>'), &flags, &operands, &types)?;
                // `false` and `true` still pass poison on.
                let settle = |truth| match predicate {
                    0 => self.builder.with_constant("and", truth, 0),
                    15 => self.builder.with_constant("or", truth, 1),
                    _ => Ok(truth),
                };
                truths.into_iter().map(settle).collect()
            }
            LLVMBitCast => self.bitcast(first, types),
            LLVMPtrToInt | LLVMIntToPtr => {
                first.into_iter().zip(types).map(|(lane, ty)| self.convert_pointer(lane, ty)).collect()
            }
            LLVMExtractElement => {
                let nothing = self.builder.poison(types[0]);
                let tests = self.index_tests(value.operand(1), operands[1][0], first.len())?;
                tests
                    .into_iter()
                    .try_fold(nothing, |rest, (position, is_it)| {
                        self.builder.select(is_it, first[position], rest)
                    })
                    .map(|lane| vec![lane])
            }
            LLVMInsertElement => {
                let (tests, mut lanes) =
                    (self.index_tests(value.operand(2), operands[2][0], first.len())?, first);
                let mut is_inside = self.builder.constant(Scalar::BOOL, 0);
                for (position, is_it) in tests {
                    lanes[position] = self.builder.select(is_it, operands[1][0], lanes[position])?;
                    is_inside = self.builder.binary("or", is_inside, is_it)?;
                }
                lanes.into_iter().map(|lane| self.builder.poison_unless(is_inside, lane)).collect()
            }
            LLVMShuffleVector if value.is(LLVMIsAInstruction) => {
                let both = operands.concat();
                let lane =
                    |(&ty, position)| match usize::try_from(unsafe { LLVMGetMaskValue(value.0, position) }) {
                        Ok(source) => both[source],
                        Err(_) => self.builder.poison(ty),
                    };
                Ok(types.iter().zip(0..).map(lane).collect())
            }
            LLVMExtractValue => Ok(first[self.first_lane(value)?..][..types.len()].to_vec()),
            LLVMInsertValue => {
                let start = self.first_lane(value)?;
                Ok([&first[..start], &operands[1], &first[start + operands[1].len()..]].concat())
            }
            _ => match op_name(opcode) {
                Some(name) => self.lanewise(name, &flags, &operands, &types),
                None if value.is(LLVMIsAInstruction) => unsupported(format!("`{}`", self.mnemonic())),
                None => unsupported(format!("the constant `{}`", value.text())),
            },
        }
    }

    pub(super) fn bitcast(&mut self, mut lanes: Vec<Lane>, mut types: Vec<Scalar>) -> Result<Vec<Lane>> {
        if lanes.len() == types.len() {
            return lanes
                .into_iter()
                .zip(types)
                .map(|(lane, ty)| self.builder.reinterpret(lane, ty))
                .collect();
        }
        if !self.shared.layout.is_big_endian {
            return self.builder.regroup(&lanes, &types);
        }
        lanes.reverse();
        types.reverse();
        Ok(self.builder.regroup(&lanes, &types)?.into_iter().rev().collect())
    }

    fn convert_pointer(&mut self, lane: Lane, to: Scalar) -> Result<Lane> {
        if to == Scalar::Pointer {
            let address = self.builder.resize("zext", &[], lane, Scalar::Int(64))?;
            return Ok(self.builder.push(Action::FromAddress, &[address], to));
        }
        let address = self.builder.push(Action::Address, &[lane], Scalar::Int(64));
        self.builder.resize("zext", &[], address, to)
    }

    /// The lanes that `index`, which is `lane`, may name, each with whether it does.
    fn index_tests(&mut self, index: Handle, lane: Lane, count: usize) -> Result<Vec<(usize, Lane)>> {
        let (known, width) = (integer(index), self.builder.ty(lane).width());
        let possible = (0..count).filter(|&position| {
            known.is_none_or(|it| it == position as u128) && (width >= 16 || position >> width == 0)
        });
        possible.map(|position| Ok((position, self.builder.test("eq", lane, position as u128)?))).collect()
    }

    /// Where the member that an `extractvalue` or `insertvalue` names starts among the lanes.
    fn first_lane(&self, instruction: Handle) -> Result<usize> {
        let (mut ty, mut start) = (instruction.operand(0).ty(), 0);
        for index in instruction.indices() {
            for (member, position) in types::members(ty).into_iter().flatten().zip(0..=index) {
                start += if position < index { self.shared.layout.lanes(member)?.len() } else { 0 };
                ty = member;
            }
        }
        Ok(start)
    }
}
