//! Refuses what LLVM would take hours or all memory over: it has no limits of its own.

use std::ops::Range;

use egret_ir::Diagnostic;
use inkwell::llvm_sys::LLVMTypeKind::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMTypeRef;
use inkwell::llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};
use inkwell::module::Module;
use inkwell::values::AsValueRef;
use rustc_hash::FxHashMap;

use crate::handle::{BlockHandle, Handle};

/// The reader recurses over brackets, and searches all of a struct for each that holds it.
const MAX_NESTING: usize = 1024;

/// The reader spells out splats and masks.
pub(crate) const MAX_LANES: u64 = 1 << 20;

/// A back end splits a value into its scalars, and a wide integer into words.
const MAX_PIECES: u64 = 1 << 17;
const MAX_COMPILED_WIDTH: u32 = 1 << 16;

/// An object file is built in memory.
const MAX_DATA_GIB: u64 = 4;

/// The place and the reason, if LLVM's text is past a limit.
pub(crate) fn excess_in_text(text: &[u8]) -> Option<(Range<usize>, String)> {
    let too_deep = |at| Some((at..at + 1, format!("this is nested past the limit of {MAX_NESTING} levels")));
    let length = |from: usize, holds: fn(&u8) -> bool| text[from..].iter().take_while(|it| holds(it)).count();
    // The depth of each named type, and the one that is being defined.
    let (mut named, mut defining) = (FxHashMap::<&[u8], usize>::default(), None);
    let (mut at, mut depth) = (0, 0usize);
    while let Some(&byte) = text.get(at) {
        let start = at;
        at += 1;
        match byte {
            b';' => at += length(at, |&it| it != b'\n'),
            b'"' => at += length(at, |&it| it != b'"') + 1,
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            b'(' | b'[' | b'{' | b'<' => {
                depth += 1;
                if depth > MAX_NESTING {
                    return too_deep(start);
                }
                if byte == b'<' && lanes(&text[at..]) > MAX_LANES {
                    return Some((start..at, format!("this vector is past the limit of {MAX_LANES} lanes")));
                }
            }
            b'\n' if depth == 0 => defining = None,
            b'%' if depth == 0 || defining.is_some() => {
                at += match text.get(at) {
                    Some(b'"') => (length(at + 1, |&it| it != b'"') + 2).min(text.len() - at),
                    _ => length(at, |it| it.is_ascii_alphanumeric() || b"-$._".contains(it)),
                };
                if let Some(outer) = defining {
                    let below = depth + named.get(&text[start..at]).copied().unwrap_or(0);
                    if below > MAX_NESTING {
                        return too_deep(start);
                    }
                    named.entry(outer).and_modify(|it| *it = below.max(*it)).or_insert(below);
                } else if text[at..].trim_ascii_start().starts_with(b"=") {
                    defining = Some(&text[start..at]);
                }
            }
            _ => {}
        }
    }
    None
}

/// The number at the start of a vector type's inside, or 0.
fn lanes(inside: &[u8]) -> u64 {
    let inside = inside.trim_ascii_start();
    let digits =
        inside.strip_prefix(b"vscale x ").unwrap_or(inside).iter().take_while(|it| it.is_ascii_digit());
    digits.fold(0, |number: u64, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()))
}

/// Fails if `module` is too much for a back end.
pub(crate) fn check_for_machine(module: &Module) -> Result<(), Diagnostic> {
    let mut known = FxHashMap::default();
    for function in Handle::definitions(module) {
        let instructions = function.blocks().flat_map(BlockHandle::instructions);
        let mut values = instructions.flat_map(|it| it.operands().chain([it])).chain(function.parameters());
        if values.any(|value| pieces(value.ty(), &mut known) > MAX_PIECES) {
            return Err(Diagnostic::new(format!(
                "`{}` has a value past the limits for machine code: {MAX_PIECES} scalars or words, and integers of \
                 {MAX_COMPILED_WIDTH} bits",
                String::from_utf8_lossy(&function.name())
            )));
        }
    }
    let mut bytes = 0u64;
    for global in module.get_globals() {
        let Some(value) = global.get_initializer().map(|it| Handle(it.as_value_ref())) else { continue };
        // SAFETY: the value is a live constant, whose type has a size.
        unsafe {
            // Variables that start as zero or as nothing take no room in the file.
            if global.is_constant() || LLVMIsNull(value.0) == 0 && LLVMIsUndef(value.0) == 0 {
                bytes = bytes.saturating_add(LLVMABISizeOfType(
                    LLVMGetModuleDataLayout(module.as_mut_ptr()),
                    value.ty(),
                ));
            }
        }
        if bytes > MAX_DATA_GIB << 30 {
            let name = global.get_name().to_string_lossy();
            return Err(Diagnostic::new(format!(
                "`{name}` takes the module's data past the limit of {MAX_DATA_GIB} GiB"
            )));
        }
    }
    Ok(())
}

/// How many scalars or words a value of the type has.
fn pieces(ty: LLVMTypeRef, known: &mut FxHashMap<LLVMTypeRef, u64>) -> u64 {
    if let Some(&count) = known.get(&ty) {
        return count;
    }
    // SAFETY: the type is live, and is asked only what its kind has.
    let count = unsafe {
        match LLVMGetTypeKind(ty) {
            LLVMIntegerTypeKind if LLVMGetIntTypeWidth(ty) > MAX_COMPILED_WIDTH => u64::MAX,
            LLVMIntegerTypeKind => LLVMGetIntTypeWidth(ty).div_ceil(64).into(),
            LLVMVectorTypeKind | LLVMScalableVectorTypeKind => {
                pieces(LLVMGetElementType(ty), known).saturating_mul(LLVMGetVectorSize(ty).into())
            }
            LLVMArrayTypeKind => {
                pieces(LLVMGetElementType(ty), known).max(1).saturating_mul(LLVMGetArrayLength2(ty))
            }
            LLVMStructTypeKind => (0..LLVMCountStructElementTypes(ty))
                .map(|at| pieces(LLVMStructGetTypeAtIndex(ty, at), known).max(1))
                .fold(0, u64::saturating_add),
            _ => 1,
        }
    };
    known.insert(ty, count);
    count
}
