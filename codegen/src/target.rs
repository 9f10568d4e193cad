//! Points a module at a machine.
//!
//! The optimiser takes the offsets of fields and the width of pointers from a module's data layout.
//! So the layout must be the final one before it runs.

use std::sync::Once;

use egret_ir::Diagnostic;
use inkwell::OptimizationLevel;
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};

use crate::backend::{architecture, triple_text};

pub(crate) fn initialise() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| Target::initialize_all(&InitializationConfig::default()));
}

pub(crate) fn has_layout(module: &Module) -> bool {
    !module.get_data_layout().as_str().is_empty()
}

/// The address spaces that compute offsets in fewer than 32 bits. Those not named are like space 0.
pub(crate) fn narrow_address_spaces(module: &Module) -> Vec<u32> {
    let layout = module.get_data_layout().as_str().to_string_lossy().into_owned();
    let narrow = |spec: &str| {
        let fields: Vec<_> = spec.strip_prefix('p')?.split(':').collect();
        let bits: u32 = fields.get(4).or(fields.get(1))?.parse().ok()?;
        (bits < 32).then(|| fields[0].trim_start_matches(char::is_alphabetic).parse().unwrap_or(0))
    };
    layout.split('-').filter_map(narrow).collect()
}

/// Whether a pointer of address space 0 is what `ptr` means in rules: 64 bits, all of them an address.
pub(crate) fn has_plain_pointers(module: &Module) -> bool {
    let layout = module.get_data_layout().as_str().to_string_lossy().into_owned();
    let pointer = layout.split('-').map(|spec| spec.split(':').collect::<Vec<_>>()).rfind(|fields| {
        let space = fields[0].strip_prefix('p').map(|rest| rest.trim_start_matches(char::is_alphabetic));
        matches!(space, Some("" | "0"))
    });
    pointer.is_none_or(|fields| {
        matches!(fields[..], ["p" | "p0", "64", ..]) && fields.get(4).is_none_or(|&index| index == "64")
    })
}

/// Gives a module that has a triple but no layout that of its triple, as LLVM's own tools do.
pub(crate) fn infer_layout(module: &Module) {
    let triple = triple_text(&module.get_triple());
    if !has_layout(module)
        && !triple.is_empty()
        && let Ok(machine) = machine_for(&triple)
    {
        module.set_data_layout(&machine.get_target_data().get_data_layout());
    }
}

fn machine_for(triple: &str) -> Result<TargetMachine, Diagnostic> {
    initialise();
    let unknown = || Diagnostic::new(format!("LLVM has no back end for the triple `{triple}`"));
    let normal = TargetMachine::normalize_triple(&TargetTriple::create(triple));
    let target = Target::from_triple(&normal).map_err(|_| unknown())?;
    let (cpu, features) = match architecture(triple) {
        "nvptx" | "nvptx64" => ("sm_90", "+ptx78"),
        // What Linux assumes; the bare default cannot even multiply.
        "riscv64" => ("", "+m,+a,+f,+d,+c"),
        _ => ("", ""),
    };
    let level = OptimizationLevel::Default;
    target
        .create_target_machine(&normal, cpu, features, level, RelocMode::PIC, CodeModel::Default)
        .ok_or_else(unknown)
}

/// Points `module` at `triple`, and returns the machine to compile it with.
pub(crate) fn retarget(module: &Module, triple: &str) -> Result<TargetMachine, Diagnostic> {
    let machine = machine_for(triple)?;
    let own = triple_text(&module.get_triple());
    if !own.is_empty() && architecture(&own) != architecture(triple) {
        for function in module.get_functions() {
            for name in ["target-cpu", "target-features", "tune-cpu"] {
                function.remove_string_attribute(AttributeLoc::Function, name);
            }
        }
    }
    module.set_triple(&machine.get_triple());
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    Ok(machine)
}
