//! From a program on memrefs to GPU kernels, and the host code that feeds them.
//!
//! `map` turns `linalg` and parallel loops into launches on the program's own memrefs. Once those are outlined,
//! `flatten` leaves each kernel with scalars and flat buffers only, which is all that the back ends take. `place`
//! then decides where each buffer lives. Start reading at [`lower`].

mod classes;
mod flatten;
mod layout;
mod limits;
mod map;
mod numbers;
mod place;
mod stages;

use egret_dialects::internals::gpu::outline_kernels;
use egret_egraph::Engine;
use egret_ir::{Diagnostic, Diagnostics, Module};
use egret_passes::{Context, Pass, Scope};
pub use limits::Limits;

/// Moves the work of a valid `module`, whose tensors have been bufferized, into flat kernels. With an `engine`,
/// which should have a GPU's cost model, those are saturated.
///
/// Returns a remark for each thing that stays on the host.
pub fn lower(
    module: &mut Module,
    limits: &Limits,
    engine: Option<&Engine>,
) -> Result<Vec<Diagnostic>, Diagnostics> {
    // What a hand-written launch calls is copied before it gets launches of its own.
    outline_kernels(module)?;
    let mut remarks = map::run(module, limits)?;
    outline_kernels(module)?;
    flatten::run(module)?;
    if let Some(engine) = engine {
        stages::on_kernels(module, |kernels| egret_passes::saturate(kernels, engine).map(drop))?;
    }
    remarks.extend(place::run(module)?);
    module.verify()?;
    Ok(remarks)
}

/// The steps of [`lower`] as passes. They print their remarks to standard error.
pub fn passes() -> Vec<Pass> {
    let tell = |remarks: Vec<Diagnostic>| {
        remarks.iter().for_each(|it| egret_ir::tell_line!("{}", describe_remark(it)))
    };
    let map = move |module: &mut Module, context: &Context| {
        let mut limits = match context.text("device") {
            "nvptx" => Limits::NVPTX,
            "amdgpu" => Limits::AMDGPU,
            _ => Limits::VULKAN,
        };
        for (name, limit) in [("grid", &mut limits.grid), ("processors", &mut limits.processors)] {
            match u32::try_from(context.number(name)) {
                Ok(0) => {}
                Ok(number) => *limit = number,
                Err(_) => return Err(Diagnostic::new(format!("`{name}` must be from 0 to {}", u32::MAX))),
            }
        }
        map::run(module, &limits).map(tell)
    };
    vec![
        Pass::new(
            "gpu-map-to-launches",
            Scope::Module,
            "Turns `linalg` on memrefs, and parallel loops, into `gpu.launch`.",
            map,
        )
        .choice("device", &["vulkan", "nvptx", "amdgpu"], "Whose limits the kernels keep to.")
        .number("grid", 0, "The most workgroups of a launch; 0 is the device's limit.")
        .number(
            "processors",
            0,
            "How many workgroups run side by side, which steers tiles; 0 is a guess.",
        ),
        Pass::new(
            "gpu-flatten-kernels",
            Scope::Module,
            "Leaves each kernel with scalars and flat buffers, and without calls, views, `affine` or `linalg`.",
            |module, _| flatten::run(module),
        ),
        Pass::new(
            "gpu-place-data",
            Scope::Module,
            "Keeps the buffers of flat kernels on the device, and copies them when the host needs them.",
            move |module, _| place::run(module).map(tell),
        ),
        Pass::pipeline(
            "lower-to-gpu",
            "Moves the work of a program on memrefs into flat kernels.",
            "gpu-kernel-outlining,gpu-map-to-launches,gpu-kernel-outlining,gpu-flatten-kernels,gpu-place-data",
        ),
    ]
}

/// A remark of [`lower`] as a note for the user, with its place.
pub fn describe_remark(remark: &Diagnostic) -> String {
    remark.to_string().replacen("error", "note", 1)
}
