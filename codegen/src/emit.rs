//! Writes an LLVM module as text, bitcode or machine code. LLVM's IR optimisations run only on request.

use egret_ir::Diagnostic;
use inkwell::module::{Linkage, Module};
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{FileType, TargetMachine};

use crate::backend::{self, triple_text};
use crate::target::retarget;

const PTX_TRIPLE: &str = "nvptx64-nvidia-cuda";

/// What [`emit`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// LLVM IR as text.
    Llvm,
    /// LLVM bitcode.
    Bitcode,
    /// Position-independent assembly.
    Assembly,
    /// A position-independent object file.
    Object,
    /// PTX for `sm_90`.
    Ptx,
}

/// The bytes of `module` in `format`. The module is left as it is.
///
/// Machine code is for `triple`, else for the module's own triple, else for the host. Text and bitcode
/// change their triple only if one is given.
pub fn emit(module: &Module, format: Format, triple: Option<&str>) -> Result<Vec<u8>, Diagnostic> {
    let Some(triple) = final_triple(module, format, triple)? else { return Ok(serialise(module, format)) };
    backend::with_copy(module, move |_, module| {
        let machine = retarget(&module, &triple)?;
        let file_type = match format {
            Format::Object if triple.starts_with("nvptx") => {
                return Err(Diagnostic::new(
                    "LLVM writes no object file for NVIDIA's GPUs; write PTX and run `ptxas` on it",
                ));
            }
            Format::Llvm | Format::Bitcode => return Ok(serialise(&module, format)),
            Format::Assembly | Format::Ptx => FileType::Assembly,
            Format::Object => FileType::Object,
        };
        crate::limits::check_for_machine(&module)?;
        let buffer = machine.write_to_memory_buffer(&module, file_type);
        let refused = |error| Diagnostic::new(format!("LLVM cannot write this for `{triple}`: {error}"));
        buffer.map(|buffer| buffer.as_slice().to_vec()).map_err(|error| refused(error.to_string()))
    })
}

/// Gives `module` the triple and data layout that [`emit`] would. Call it before optimising a module
/// that is to be emitted or run, so that addresses are computed for the right machine.
pub fn prepare(module: &Module, format: Format, triple: Option<&str>) -> Result<(), Diagnostic> {
    final_triple(module, format, triple)?.map_or(Ok(()), |triple| retarget(module, &triple).map(drop))
}

/// Runs LLVM's own pipeline for `-O1`, `-O2` or `-O3`, for the module's triple or else the host's. The
/// functions in `entries` stay callable, even if they are internal.
pub fn run_llvm_pipeline(module: &Module, level: u8, entries: &[&str]) -> Result<(), Diagnostic> {
    let machine = retarget(module, &final_triple(module, Format::Object, None)?.unwrap_or_default())?;
    for entry in entries.iter().filter_map(|name| module.get_function(name)) {
        entry.set_linkage(Linkage::External);
    }
    let ran = module.run_passes(&format!("default<O{level}>"), &machine, PassBuilderOptions::create());
    ran.map_err(|error| Diagnostic::new(format!("LLVM cannot optimise this: {}", error.to_string_lossy())))
}

/// `None` if the module is to stay as it is.
fn final_triple(module: &Module, format: Format, triple: Option<&str>) -> Result<Option<String>, Diagnostic> {
    Ok(Some(match (format, triple) {
        (Format::Llvm | Format::Bitcode, None) => return Ok(None),
        (Format::Ptx, Some(other)) if !other.starts_with("nvptx") => {
            return Err(Diagnostic::new(format!("PTX cannot be written for `{other}`")));
        }
        (_, Some(triple)) => triple.to_owned(),
        (Format::Ptx, None) => PTX_TRIPLE.to_owned(),
        (_, None) => Some(triple_text(&module.get_triple()))
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| triple_text(&TargetMachine::get_default_triple())),
    }))
}

fn serialise(module: &Module, format: Format) -> Vec<u8> {
    match format {
        Format::Bitcode => module.write_bitcode_to_memory().as_slice().to_vec(),
        _ => module.print_to_string().to_bytes().to_vec(),
    }
}
