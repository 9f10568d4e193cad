//! The options of `run` and `compile` for fast CPU code.

use clap::{Args, ValueEnum};
use egret_ir::{Module, Op, OpId};
use egret_kernels::{Cpu, Options};

use super::failure::{Failure, Outcome};

#[derive(Args)]
pub struct KernelArgs {
    /// Lower linalg to plain loops, and run parallel loops in order
    #[arg(long)]
    no_kernels: bool,
    /// The vector instructions that linalg's kernels and lattice models may use [default: native; with --triple, its baseline]
    #[arg(long, value_name = "NAME")]
    cpu: Option<CpuName>,
    #[arg(from_global)]
    jobs: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum CpuName {
    Native,
    #[value(name = "x86-64")]
    V1,
    #[value(name = "x86-64-v2")]
    V2,
    #[value(name = "x86-64-v3")]
    V3,
    #[value(name = "x86-64-v4")]
    V4,
}

impl KernelArgs {
    /// `None` if there are to be no kernels, or the machine is no CPU of 64 bits.
    pub fn options(&self, triple: Option<&str>, fast_math: bool) -> Outcome<Option<Options>> {
        let host = std::env::consts::ARCH;
        let architecture = match triple.and_then(|triple| triple.split('-').next()).unwrap_or(host) {
            "amd64" => "x86_64",
            "arm64" => "aarch64",
            other => other,
        };
        let cpu = match (self.cpu.or(triple.is_none().then_some(CpuName::Native)), architecture) {
            _ if self.no_kernels => return Ok(None),
            (Some(CpuName::Native), _) if architecture == host => Cpu::host(),
            (None | Some(CpuName::V1), "x86_64") => Cpu::X86V1,
            (Some(CpuName::V2), "x86_64") => Cpu::X86V2,
            (Some(CpuName::V3), "x86_64") => Cpu::X86V3,
            (Some(CpuName::V4), "x86_64") => Cpu::X86V4,
            (None, "aarch64") => Cpu::Aarch64,
            (None, "riscv64") => Cpu::Other,
            _ if self.cpu.is_none() => return Ok(None),
            _ => return Err(Failure::bad_input(format!("`--cpu` names no processor of `{architecture}`"))),
        };
        let is_linux = triple.map_or(cfg!(target_os = "linux"), |triple| triple.contains("linux"));
        let mut options = Options::new(cpu);
        (options.threads, options.fast_math) = (if is_linux { self.jobs } else { Some(1) }, fast_math);
        Ok(Some(options))
    }

    /// For code that is only a GPU's.
    pub fn refuse_cpu(&self) -> Outcome<()> {
        match self.cpu.is_some() && !self.no_kernels {
            true => Err(Failure::bad_input("`--cpu` names no processor of a GPU; `--chip` does")),
            false => Ok(()),
        }
    }

    /// Refuses a processor whose instructions this one lacks.
    pub fn check_runs_here(&self) -> Outcome<()> {
        let levels = [Cpu::X86V1, Cpu::X86V2, Cpu::X86V3, Cpu::X86V4, Cpu::X86V4Vbmi];
        let level = |cpu| levels.iter().position(|&known| known == cpu);
        match self.options(None, false)? {
            Some(options) if level(options.cpu) > level(Cpu::host()) => {
                Err(Failure::bad_input("this machine lacks instructions of the one that `--cpu` names"))
            }
            _ => Ok(()),
        }
    }
}

/// Lets the functions that evaluate a lattice model use the vector instructions of `cpu`.
pub fn aim_lattices(module: &mut Module, cpu: Cpu) {
    let evaluates = |function: &Op| {
        function.attribute("passthrough").is_none()
            && module.walk(function.id()).any(|op| op.is_known() && op.name().starts_with("lattice."))
    };
    let functions = module.ops(module.body()).iter().map(|&op| module.op(op));
    let functions: Vec<OpId> = functions.filter(evaluates).map(Op::id).collect();
    functions
        .into_iter()
        .for_each(|function| module.set_attribute(function, "passthrough", cpu.attributes()));
}
