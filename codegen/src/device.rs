//! Machine code for the kernels of a program: PTX for NVIDIA's GPUs, and AMDGCN for AMD's.

use egret_dialects::internals::gpu::{Amd, Entry, Nvidia, link};
use egret_ir::{Attribute, Diagnostic, Diagnostics};
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, FileType, RelocMode, Target, TargetMachine, TargetTriple};

use crate::backend;

/// LLVM only warns of a chip that it does not know, and goes on with its oldest.
#[rustfmt::skip]
const NVIDIA_CHIPS: &[&str] = &[
    "sm_90", "sm_50", "sm_52", "sm_53", "sm_60", "sm_61", "sm_62", "sm_70", "sm_72", "sm_75", "sm_80", "sm_86",
    "sm_87", "sm_88", "sm_89", "sm_90a", "sm_100", "sm_101", "sm_103", "sm_110", "sm_120", "sm_121",
];
#[rustfmt::skip]
const AMD_CHIPS: &[&str] = &[
    "gfx90a", "gfx900", "gfx906", "gfx908", "gfx90c", "gfx942", "gfx950", "gfx1010", "gfx1011", "gfx1012",
    "gfx1030", "gfx1031", "gfx1032", "gfx1034", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102", "gfx1103",
    "gfx1150", "gfx1151", "gfx1200", "gfx1201",
];

/// What [`device_code`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceFormat {
    /// PTX, by default for `sm_90`.
    Ptx,
    /// AMDGCN assembly, by default for `gfx90a`.
    Amdgcn,
    /// The same as a relocatable object, of which `ld.lld -shared` makes a code object.
    AmdgcnObject,
}

/// All kernels of a program, compiled.
#[derive(Clone, Debug)]
pub struct DeviceCode {
    /// The file.
    pub bytes: Vec<u8>,
    entries: Vec<Entry>,
}

impl DeviceCode {
    /// The symbol of the kernel `@module::@kernel`. It is the kernel's name, if that is plain and unique.
    pub fn entry(&self, module: &str, kernel: &str) -> Option<&str> {
        self.entries.iter().find(|it| it.module == module && it.kernel == kernel).map(|it| it.symbol.as_str())
    }
}

#[derive(Clone, Copy)]
struct Machine {
    triple: &'static str,
    chip: &'static str,
}

impl Machine {
    fn new(format: DeviceFormat, chip: Option<&str>) -> Result<Self, Diagnostic> {
        let (triple, chips) = match format {
            DeviceFormat::Ptx => ("nvptx64-nvidia-cuda", NVIDIA_CHIPS),
            _ => ("amdgcn-amd-amdhsa", AMD_CHIPS),
        };
        let wanted = chip.unwrap_or(chips[0]);
        let unknown =
            || Diagnostic::new(format!("there is no chip `{wanted}`; there are {}", chips.join(", ")));
        Ok(Self { triple, chip: chips.iter().find(|&&it| it == wanted).ok_or_else(unknown)? })
    }

    fn create(self) -> Result<TargetMachine, Diagnostic> {
        crate::target::initialise();
        // Else LLVM writes the oldest PTX that has the chip, which may lack `shfl.sync`.
        let is_old =
            self.chip.strip_prefix("sm_").and_then(|it| it.parse().ok()).is_some_and(|it: u32| it < 75);
        let (triple, features) = (TargetTriple::create(self.triple), if is_old { "+ptx63" } else { "" });
        let machine = Target::from_triple(&triple).ok().and_then(|target| {
            let level = OptimizationLevel::Aggressive;
            target.create_target_machine(
                &triple,
                self.chip,
                features,
                level,
                RelocMode::PIC,
                CodeModel::Default,
            )
        });
        machine.ok_or_else(|| Diagnostic::new(format!("this LLVM has no back end for `{}`", self.triple)))
    }
}

/// Compiles all that the `gpu.module`s of a valid module hold, with LLVM's `-O3`, for `chip` or the default.
///
/// A kernel has one parameter for each argument. A buffer must be static or `memref<?xT>`, and is passed as a
/// pointer. The code needs no library.
pub fn device_code(
    module: &egret_ir::Module,
    format: DeviceFormat,
    chip: Option<&str>,
) -> Result<DeviceCode, Diagnostics> {
    let machine = Machine::new(format, chip)?;
    let (mut code, entries) = match format {
        DeviceFormat::Ptx => link(module, &Nvidia)?,
        _ => link(module, &Amd::new(machine.chip)?)?,
    };
    // LLVM gives each access its alignment as it reads it, so it needs the layout by then.
    let layout = machine.create()?.get_target_data().get_data_layout();
    code.set_attribute(code.root(), "llvm.data_layout", Some(Attribute::string(layout.as_str().to_bytes())));
    code.set_attribute(code.root(), "llvm.target_triple", Some(Attribute::string(machine.triple)));
    let context = Context::create();
    let bytes = backend::with_copy(&crate::export(&context, &code)?, move |_, module| {
        let (machine, options) = (machine.create()?, PassBuilderOptions::create());
        let refused = |error| Diagnostic::new(format!("LLVM cannot compile the kernels: {error}"));
        options.set_loop_unrolling(true);
        module.run_passes("default<O3>", &machine, options).map_err(refused)?;
        let kind = if format == DeviceFormat::AmdgcnObject { FileType::Object } else { FileType::Assembly };
        Ok(machine.write_to_memory_buffer(&module, kind).map_err(refused)?.as_slice().to_vec())
    })?;
    Ok(DeviceCode { bytes, entries })
}

/// What [`emit`](crate::emit) writes as PTX, but for `chip`.
pub fn ptx_for_chip(module: &inkwell::module::Module, chip: &str) -> Result<Vec<u8>, Diagnostic> {
    let machine = Machine::new(DeviceFormat::Ptx, Some(chip))?;
    backend::with_copy(module, move |_, module| {
        crate::target::retarget(&module, machine.triple)?;
        let written = machine.create()?.write_to_memory_buffer(&module, FileType::Assembly);
        let refused =
            |error| Diagnostic::new(format!("LLVM cannot write this for `{}`: {error}", machine.chip));
        Ok(written.map_err(refused)?.as_slice().to_vec())
    })
}
