//! What `run` and `compile` do for GPUs.

use std::path::{Path, PathBuf};

use clap::Args;
use egret_codegen::{DeviceCode, DeviceFormat};
use egret_devices::{Api, Choice, Code, Description, Device, Host, Ptx, Slot, Spirv};
use egret_gpu::Limits;
use egret_ir::{Diagnostic, Module, Op};

use super::args::SaturationArgs;
use super::failure::{Failure, Outcome};
use super::files;
use super::optimise::{self, Optimiser};

/// PTX runs on all later chips too, so a driver need not know a later version of PTX than the last of these does.
const CHIPS: [u32; 10] = [50, 52, 60, 61, 70, 75, 80, 86, 89, 90];

/// Of a recording, which is to run on any GPU that NVIDIA's drivers still support.
const OLDEST_CURRENT_CHIP: u32 = 75;

/// What kernels are made for.
struct GpuTarget {
    limits: Limits,
    cost_model: &'static str,
}

impl GpuTarget {
    const NVPTX: Self = Self { limits: Limits::NVPTX, cost_model: "nvptx" };
    const AMDGPU: Self = Self { limits: Limits::AMDGPU, cost_model: "amdgpu" };
    const VULKAN: Self = Self { limits: Limits::VULKAN, cost_model: "nvptx" };

    /// Makes kernels of a bufferized module, and saturates them if there are options for that. Gives a remark for
    /// each thing that stays on the host.
    fn lower(&self, module: &mut Module, saturation: Option<&SaturationArgs>) -> Outcome<Vec<Diagnostic>> {
        let setup = saturation.map(|args| optimise::load_for_kernels(args, self.cost_model)).transpose()?;
        let optimiser = setup.as_ref().zip(saturation).map(|(setup, args)| Optimiser::new(setup, args));
        let engine = optimiser.transpose()?.map(|optimiser| optimiser.engine());
        Ok(egret_gpu::lower(module, &self.limits, engine.as_ref())?)
    }
}

fn tell(remarks: &[Diagnostic]) {
    remarks.iter().for_each(|remark| egret_ir::tell_line!("{}", egret_gpu::describe_remark(remark)));
}

fn has_kernels(module: &Module) -> bool {
    module.walk(module.root()).any(|op| op.name() == "gpu.func" || op.attribute("gpu.kernel").is_some())
}

/// Says how to run an op that the CPU has no code for.
pub fn refuse_on_cpu(module: &Module) -> Outcome<()> {
    let Some(op) = module.walk(module.root()).find(|op| op.name().starts_with("gpu.")) else { return Ok(()) };
    let advice =
        "run it with `--device vulkan`, `cuda` or `interpreter`, or give `--emit ptx`, `spirv` or `amdgcn`";
    Err(op.error(format!("`{}` has no code for the CPU; {advice}", op.name())).into())
}

pub fn only_mlir() -> Failure {
    Failure::bad_input(
        "kernels for a GPU are made of MLIR and the languages above it, and not of LLVM IR or CLIF",
    )
}

/// What `compile` writes for a GPU.
#[derive(Clone, Copy, PartialEq)]
pub enum GpuForm {
    Ptx,
    AmdgcnText,
    AmdgcnObject,
    Spirv,
}

pub fn check_options(form: Option<GpuForm>, triple: Option<&str>, chip: Option<&str>) -> Outcome<()> {
    match (form, triple, chip) {
        (None | Some(GpuForm::Spirv), _, Some(_)) => {
            Err(Failure::bad_input("`--chip` is for `--emit ptx` and `amdgcn`"))
        }
        (Some(GpuForm::Ptx), Some(triple), _) if !triple.starts_with("nvptx") => {
            Err(Failure::bad_input(format!("PTX cannot be written for `{triple}`")))
        }
        (_, Some(_), Some(_)) => Err(Failure::bad_input("`--triple` does not go with `--chip`")),
        (None | Some(GpuForm::Ptx), ..) | (_, None, _) => Ok(()),
        _ => Err(Failure::bad_input("`--triple` does not go with `--emit amdgcn` or `spirv`")),
    }
}

impl GpuForm {
    /// The code of the module's kernels, after which it is empty. PTX can do without any, and then gives `None`.
    pub fn take_kernels(
        self,
        module: &mut Module,
        saturation: Option<&SaturationArgs>,
        chip: Option<&str>,
    ) -> Outcome<Option<Vec<u8>>> {
        let (target, format) = match self {
            Self::Ptx => (GpuTarget::NVPTX, Some(DeviceFormat::Ptx)),
            Self::AmdgcnText => (GpuTarget::AMDGPU, Some(DeviceFormat::Amdgcn)),
            Self::AmdgcnObject => (GpuTarget::AMDGPU, Some(DeviceFormat::AmdgcnObject)),
            Self::Spirv => (GpuTarget::VULKAN, None),
        };
        let remarks = target.lower(module, saturation)?;
        if self == Self::Ptx && !has_kernels(module) {
            return Ok(None);
        }
        tell(&remarks);
        let code = match (has_kernels(module), format) {
            (false, _) => {
                let sources = "they come from `linalg`, parallel loops and the `gpu` dialect";
                return Err(Failure::bad_input(format!("the program has no kernel to write; {sources}")));
            }
            (true, Some(format)) => egret_codegen::device_code(module, format, chip)?.bytes,
            (true, None) => egret_spirv::compile(module, Default::default())?,
        };
        module.set_ops(module.body(), Vec::new());
        Ok(Some(code))
    }
}

/// For `scripts/gpu-bundle`.
#[derive(Args)]
pub struct RecordingArgs {
    /// Run the kernels that CUDA would get, and write all the device's work to FILE
    #[arg(long, hide = true, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Do none of the work, and record no data
    #[arg(long, hide = true, requires = "record")]
    rehearse: bool,
}

/// An open device, and how to compile for it.
pub struct Gpu<'a> {
    device: Device,
    api: Api,
    target: GpuTarget,
    record: Option<&'a Path>,
}

impl<'a> Gpu<'a> {
    pub fn open(choice: Choice, args: &'a RecordingArgs) -> Outcome<Self> {
        let (device, record) = (Device::open(choice).map_err(Failure::bad_input)?, args.record.as_deref());
        let device = match record {
            Some(_) if args.rehearse => device.rehearsed(),
            Some(_) => device.recorded(),
            None => device,
        };
        let mut target =
            if choice.api == Api::Cuda || record.is_some() { GpuTarget::NVPTX } else { GpuTarget::VULKAN };
        let (own, limits) = (device.description(), &mut target.limits);
        limits.threads = own.limits.threads.min(own.limits.block[0]);
        (limits.workgroup_bytes, limits.grid) = (own.limits.workgroup_bytes, own.limits.grid[0]);
        limits.processors = own.processors.unwrap_or(limits.processors);
        Ok(Self { device, api: choice.api, target, record })
    }

    /// Compiles the kernels, and leaves the host's functions in the module.
    pub fn take_kernels(
        &self,
        module: &mut Module,
        entry: &str,
        saturation: Option<&SaturationArgs>,
    ) -> Outcome<Host> {
        // Only a public function brings its results back from the device.
        if let Some(&function) = module.symbols().get(entry).filter(|&&it| module.op(it).entry(0).is_some()) {
            module.set_property(function, "sym_visibility", None);
        }
        tell(&self.target.lower(module, saturation)?);
        let (device, mut all_ptx) = (self.device.description(), None);
        let capability = self.record.map(|_| OLDEST_CURRENT_CHIP).or(device.capability);
        Host::lower(module, |kernel| {
            let ptx = capability.map(|capability| ptx(kernel, capability, &mut all_ptx)).transpose()?;
            Ok(Code { ptx, spirv: (self.api == Api::Vulkan).then(|| spirv(kernel, device)).transpose()? })
        })
    }

    /// `run` calls a function of the module that `host` is from.
    pub fn serve<T>(self, host: Host, run: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        Host::symbols().into_iter().for_each(|(name, function)| egret_codegen::bind_function(name, function));
        let (result, device) = host.serve(self.device, run)?;
        if let (Ok(_), Some(recording)) = (&result, device.recording()) {
            files::write(self.record, &recording)?;
        }
        result
    }
}

/// `all` keeps the code of all kernels, which are compiled together.
fn ptx(kernel: Op, capability: u32, all: &mut Option<DeviceCode>) -> Outcome<Ptx> {
    let Some(chip) = CHIPS.iter().rfind(|&&chip| chip <= capability) else {
        return Err(Failure::bad_input(format!(
            "the device is an sm_{capability}, and Egret needs sm_{}",
            CHIPS[0]
        )));
    };
    let code = match all {
        Some(code) => code,
        None => all.insert(egret_codegen::device_code(
            kernel.module(),
            DeviceFormat::Ptx,
            Some(&format!("sm_{chip}")),
        )?),
    };
    let names = kernel.parent().and_then(Op::symbol_name).zip(kernel.symbol_name());
    let entry = names.and_then(|(module, name)| code.entry(module, name));
    let entry = entry.ok_or_else(|| kernel.error("this function is launched, but is no kernel"))?;
    Ok(Ptx { entry: entry.to_owned(), text: String::from_utf8_lossy(&code.bytes).into_owned() })
}

fn spirv(kernel: Op, device: &Description) -> Outcome<Spirv> {
    let mut options = egret_spirv::Options::default();
    options.index_bits = if device.has("shaderInt64") { 64 } else { 32 };
    options.signed_zero_inf_nan_preserve = device.has("shaderSignedZeroInfNanPreserve");
    options.denorm_preserve = device.has("shaderDenormPreserve");
    options.rounding_mode_rte = device.has("shaderRoundingModeRTE");
    options.watches_loops = device.is_software();
    let code = egret_spirv::compile_kernel(kernel.module(), kernel.id(), options)?;
    let slot = |argument: &egret_spirv::Argument| match *argument {
        egret_spirv::Argument::Buffer { binding } => Slot::Buffer { binding },
        egret_spirv::Argument::Scalar { offset, bytes } => Slot::Scalar { offset, bytes },
    };
    Ok(Spirv {
        slots: code.arguments.iter().map(slot).collect(),
        features: code.features.iter().map(|it| (it.vulkan_name().into(), it.purpose().into())).collect(),
        entry: code.name,
        words: code.words,
        scalar_bytes: code.scalar_bytes,
        scalar_binding: code.scalar_binding,
        status_binding: code.status_binding,
        block: code.block,
        workgroup_bytes: code.workgroup_bytes,
    })
}
