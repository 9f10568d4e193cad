//! Which LLVM instruction each defined op is.

use std::sync::OnceLock;

use egret_egraph::Host;
use egret_rules::{Flags, Format, Library, OpId, Scalar, Type};
use inkwell::llvm_sys::LLVMIntPredicate::{self, *};
use inkwell::llvm_sys::LLVMOpcode::{self, *};
use inkwell::llvm_sys::LLVMRealPredicate::{self, *};
use inkwell::llvm_sys::core::LLVMLookupIntrinsicID;
use rustc_hash::FxHashSet;

use super::flags;
use super::types::Floats;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Instruction(LLVMOpcode),
    /// A predicate, and the one that means the same with the operands swapped.
    Compare(LLVMIntPredicate, LLVMIntPredicate),
    /// Likewise on floats.
    FloatCompare(LLVMRealPredicate, LLVMRealPredicate),
    /// A call of the intrinsic with this number. If an integer op has a flag, it is a last argument.
    Intrinsic(u32),
}

const INSTRUCTIONS: [(&str, LLVMOpcode); 19] = [
    ("add", LLVMAdd),
    ("sub", LLVMSub),
    ("mul", LLVMMul),
    ("udiv", LLVMUDiv),
    ("sdiv", LLVMSDiv),
    ("urem", LLVMURem),
    ("srem", LLVMSRem),
    ("and", LLVMAnd),
    ("or", LLVMOr),
    ("xor", LLVMXor),
    ("shl", LLVMShl),
    ("lshr", LLVMLShr),
    ("ashr", LLVMAShr),
    ("zext", LLVMZExt),
    ("sext", LLVMSExt),
    ("trunc", LLVMTrunc),
    ("select", LLVMSelect),
    ("freeze", LLVMFreeze),
    ("ptradd", LLVMGetElementPtr),
];

const COMPARES: [(&str, LLVMIntPredicate, LLVMIntPredicate); 6] = [
    ("eq", LLVMIntEQ, LLVMIntEQ),
    ("ne", LLVMIntNE, LLVMIntNE),
    ("ult", LLVMIntULT, LLVMIntUGT),
    ("ule", LLVMIntULE, LLVMIntUGE),
    ("slt", LLVMIntSLT, LLVMIntSGT),
    ("sle", LLVMIntSLE, LLVMIntSGE),
];

/// Each is `llvm.` and the op's name, with a dot for a dash.
const INTRINSICS: &str = "abs umin umax smin smax ctpop ctlz cttz bswap bitreverse fshl fshr \
    uadd-sat sadd-sat usub-sat ssub-sat ushl-sat sshl-sat ucmp scmp";

const FLOAT_INSTRUCTIONS: [(&str, LLVMOpcode); 14] = [
    ("fneg", LLVMFNeg),
    ("fadd", LLVMFAdd),
    ("fsub", LLVMFSub),
    ("fmul", LLVMFMul),
    ("fdiv", LLVMFDiv),
    ("frem", LLVMFRem),
    ("fpext", LLVMFPExt),
    ("fptrunc", LLVMFPTrunc),
    ("sitofp", LLVMSIToFP),
    ("uitofp", LLVMUIToFP),
    ("fptosi", LLVMFPToSI),
    ("fptoui", LLVMFPToUI),
    ("bitcast", LLVMBitCast),
    ("fselect", LLVMSelect),
];

const FLOAT_COMPARES: [(&str, LLVMRealPredicate, LLVMRealPredicate); 10] = [
    ("foeq", LLVMRealOEQ, LLVMRealOEQ),
    ("fone", LLVMRealONE, LLVMRealONE),
    ("ford", LLVMRealORD, LLVMRealORD),
    ("folt", LLVMRealOLT, LLVMRealOGT),
    ("fole", LLVMRealOLE, LLVMRealOGE),
    ("fueq", LLVMRealUEQ, LLVMRealUEQ),
    ("fune", LLVMRealUNE, LLVMRealUNE),
    ("funo", LLVMRealUNO, LLVMRealUNO),
    ("fult", LLVMRealULT, LLVMRealUGT),
    ("fule", LLVMRealULE, LLVMRealUGE),
];

/// Named as [`INTRINSICS`] are.
const FLOAT_INTRINSICS: &str = "sqrt fma fmuladd fabs copysign canonicalize floor ceil round roundeven \
    minimum maximum minimumnum maximumnum minnum maxnum fptosi-sat fptoui-sat is-fpclass \
    sin cos tan exp exp2 exp10 log log2 log10 pow";

/// Ops, and intrinsics of another name. An op is written in the first form that it has.
const RENAMED_INTRINSICS: [(&str, &str); 3] =
    [("ftrunc", "trunc"), ("roundeven", "rint"), ("roundeven", "nearbyint")];

/// In the order of LLVM's bits.
const FAST_MATH: [&str; 7] = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];

pub(super) struct Entry {
    pub op: OpId,
    pub form: Form,
    pub arity: usize,
    pub is_commutative: bool,
    /// Whether the result's type is independent of the operands'.
    pub resizes: bool,
    /// Whether its flags are the fast-math ones.
    pub is_fast_math: bool,
    /// Whether its last operand is a scalar constant, even where the others are vectors.
    pub has_immediate: bool,
    /// The op's bit for each of the instruction's flags.
    flags: Vec<Flags>,
}

impl Entry {
    pub fn read_flags(&self, llvm: Flags) -> Flags {
        self.flags
            .iter()
            .zip(0..)
            .filter(|(_, bit)| llvm >> bit & 1 == 1)
            .fold(0, |all, (flag, _)| all | flag)
    }

    pub fn write_flags(&self, ours: Flags) -> Flags {
        self.flags.iter().rev().fold(0, |all, flag| all << 1 | Flags::from(ours & flag != 0))
    }

    pub fn has_flag_argument(&self) -> bool {
        matches!(self.form, Form::Intrinsic(_)) && !self.flags.is_empty() && !self.is_fast_math
    }
}

pub(super) struct OpTable {
    pub floats: Floats,
    /// The names of the module's functions that are the C library's, once a call has raised the question.
    pub library_functions: OnceLock<FxHashSet<Vec<u8>>>,
    entries: Vec<Entry>,
    /// The position in `entries`, by op.
    positions: Vec<Option<usize>>,
    /// The `with.overflow` intrinsics by number, with the ops that their two fields are.
    checked: Vec<(u32, [OpId; 2])>,
}

pub(super) fn intrinsic_number(name: &str) -> u32 {
    unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) }
}

impl OpTable {
    /// Ops that `library` does not define are left opaque.
    pub fn new(library: &Library, floats: Floats) -> Self {
        let instructions = INSTRUCTIONS.map(|(name, opcode)| (name, Form::Instruction(opcode)));
        let compares = COMPARES.map(|(name, predicate, swapped)| (name, Form::Compare(predicate, swapped)));
        let number = |name: &str| intrinsic_number(&format!("llvm.{}", name.replace('-', ".")));
        let intrinsics = INTRINSICS.split(' ').map(|name| (name, Form::Intrinsic(number(name))));
        let float_forms = (FLOAT_INSTRUCTIONS
            .map(|(name, opcode)| (name, Form::Instruction(opcode)))
            .into_iter())
        .chain(FLOAT_COMPARES.map(|(name, plain, swapped)| (name, Form::FloatCompare(plain, swapped))))
        .chain(FLOAT_INTRINSICS.split(' ').map(|name| (name, Form::Intrinsic(number(name)))))
        .chain(RENAMED_INTRINSICS.map(|(name, theirs)| (name, Form::Intrinsic(number(theirs)))))
        .take_while(|_| floats == Floats::Read);
        let mut table = Self {
            floats,
            library_functions: OnceLock::new(),
            entries: Vec::new(),
            positions: vec![None; library.ops().len()],
            checked: Vec::new(),
        };
        for (name, form) in instructions.into_iter().chain(compares).chain(intrinsics).chain(float_forms) {
            let Some((op, definition)) = library.op_named(name).map(|op| (op, library.op(op))) else {
                continue;
            };
            let is_fast_math = definition.fast_math_flags() != 0;
            let flags = match form {
                _ if is_fast_math => FAST_MATH.iter().map(|name| definition.flag(name)).collect(),
                Form::Instruction(opcode) => {
                    flags::names(opcode).iter().map(|name| definition.flag(name)).collect()
                }
                Form::Compare(..) | Form::FloatCompare(..) => {
                    flags::names(LLVMICmp).iter().map(|name| definition.flag(name)).collect()
                }
                Form::Intrinsic(_) => definition.flags().iter().map(|name| definition.flag(name)).collect(),
            };
            table.positions[op.index()].get_or_insert(table.entries.len());
            let resizes = [Scalar::Int(16), Scalar::Float(Format::Half)].into_iter().any(|operand| {
                definition.instantiate(&vec![operand; definition.arity()], Scalar::Int(8)).is_some()
            });
            table.entries.push(Entry {
                op,
                form,
                arity: definition.arity(),
                is_commutative: definition.is_commutative(),
                resizes,
                is_fast_math,
                has_immediate: definition.immediate().is_some(),
                flags,
            });
        }
        for name in ["uadd", "sadd", "usub", "ssub", "umul", "smul"] {
            if let Some(ops) =
                library.op_named(&name[1..]).zip(library.op_named(&format!("{name}-overflows")))
            {
                table.checked.push((intrinsic_number(&format!("llvm.{name}.with.overflow")), ops.into()));
            }
        }
        table
    }

    pub fn of_op(&self, op: OpId) -> Option<&Entry> {
        Some(&self.entries[self.positions[op.index()]?])
    }

    pub fn of_form(&self, form: Form) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.form == form)
    }

    /// The op for a predicate, and whether its operands come swapped.
    pub fn of_predicate(&self, wanted: LLVMIntPredicate) -> Option<(&Entry, bool)> {
        self.entries.iter().find_map(|entry| match entry.form {
            Form::Compare(predicate, swapped) if wanted == predicate || wanted == swapped => {
                Some((entry, wanted != predicate))
            }
            _ => None,
        })
    }

    /// [`Self::of_predicate`] on floats.
    pub fn of_float_predicate(&self, wanted: LLVMRealPredicate) -> Option<(&Entry, bool)> {
        self.entries.iter().find_map(|entry| match entry.form {
            Form::FloatCompare(predicate, swapped) if wanted == predicate || wanted == swapped => {
                Some((entry, wanted != predicate))
            }
            _ => None,
        })
    }

    pub fn checked_fields(&self, intrinsic: u32) -> Option<[OpId; 2]> {
        self.checked.iter().find(|(number, _)| *number == intrinsic).map(|&(_, ops)| ops)
    }
}

impl Host for OpTable {
    fn supported_flags(&self, op: OpId, operands: &[Scalar], result: Type) -> Option<Flags> {
        let entry = self.of_op(op)?;
        let fits = match entry.form {
            _ if entry.has_immediate => result.shape == 0,
            Form::Intrinsic(_) => operands.iter().all(|it| matches!(it, Scalar::Int(_) | Scalar::Float(_))),
            // LLVM's builder makes no cast to the same type.
            Form::Instruction(LLVMBitCast) => operands != [result.scalar],
            _ => true,
        };
        fits.then(|| entry.read_flags(Flags::MAX))
    }

    fn has_memory(&self) -> bool {
        true
    }
}
