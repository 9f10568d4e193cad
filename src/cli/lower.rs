//! `egret compile` and `egret run`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use egret_codegen::{Context, Format, Returned};
use egret_ir::{Module, Type};
use egret_kernels::Kernels;

use super::args::SaturationArgs;
use super::devices::DeviceName;
use super::failure::{Failure, Outcome};
use super::files;
use super::gpu::{self, Gpu, GpuForm, RecordingArgs};
use super::kernels::KernelArgs;
use super::optimise::{self, Optimiser};
use super::program::{Program, context, extension, is_clif};
use super::transform::refuse_terminal;

#[derive(Args)]
pub struct CompileArgs {
    /// An .ll, .bc, .mlir, .toy, .mysv or .lattice file, or - for standard input
    input: PathBuf,
    /// Where to write, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The output form [default: by the output's extension, else llvm]
    #[arg(long, value_name = "FORM")]
    emit: Option<CompileForm>,
    /// The machine to compile for [default: the module's own, else this one]
    #[arg(long)]
    triple: Option<String>,
    /// The GPU that ptx or amdgcn is for [default: sm_90, or gfx90a]
    #[arg(long, value_name = "NAME")]
    chip: Option<String>,
    #[command(flatten)]
    pub effort: EffortArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum CompileForm {
    /// LLVM IR as text
    Llvm,
    /// LLVM bitcode
    Bitcode,
    /// Assembly
    Asm,
    /// An object file
    Obj,
    /// The kernels as PTX, for NVIDIA's GPUs; without any, the functions
    Ptx,
    /// The kernels as an object file for AMD's GPUs, or as assembly if the output ends in .s
    Amdgcn,
    /// The kernels as SPIR-V, for Vulkan
    Spirv,
}

#[derive(Args)]
pub struct RunArgs {
    /// An .ll, .bc, .mlir, .clif, .toy, .mysv or .lattice file, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The entry's arguments
    #[arg(allow_negative_numbers = true, value_name = "ARG")]
    arguments: Vec<String>,
    /// The function to call
    #[arg(short, long, value_name = "NAME", default_value = "main")]
    entry: String,
    /// Expect this result, and print it as mlir-runner does
    #[arg(long, value_name = "TYPE")]
    entry_point_result: Option<ResultType>,
    /// Where to run: cpu, interpreter, vulkan, cuda, or one that `egret devices` lists, such as cuda:1
    #[arg(long, default_value = "cpu", value_parser = DeviceName::parse)]
    device: DeviceName,
    #[command(flatten)]
    recording: RecordingArgs,
    /// Shared libraries whose symbols the program may use, separated by commas
    #[arg(long, value_name = "FILES", value_delimiter = ',')]
    shared_libs: Vec<PathBuf>,
    #[command(flatten)]
    pub effort: EffortArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum ResultType {
    Void,
    I32,
    I64,
    F32,
}

#[derive(Args)]
pub struct EffortArgs {
    /// Skip the e-graph
    #[arg(long)]
    no_saturate: bool,
    /// Run LLVM's own optimisations of this level last
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=3))]
    level: u8,
    #[command(flatten)]
    kernels: KernelArgs,
    #[command(flatten)]
    pub saturation: SaturationArgs,
}

/// mlir-runner takes each of its options with one dash or two.
pub fn runner_spellings(words: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut are_options = true;
    words.map(move |word| {
        are_options &= word != "--";
        let Some(text) = word.to_str().filter(|_| are_options) else { return word };
        match text.split('=').next().unwrap_or_default() {
            "-entry-point-result" | "-shared-libs" => format!("-{text}").into(),
            "--e" | "--O0" | "--O1" | "--O2" | "--O3" => text[1..].into(),
            _ => word,
        }
    })
}

/// Takes out of a bufferized module what a GPU is to do.
type Offload<'a, T> = &'a dyn Fn(&mut Module) -> Outcome<T>;

impl EffortArgs {
    fn saturation(&self) -> Option<&SaturationArgs> {
        Some(&self.saturation).filter(|_| !self.no_saturate)
    }

    /// Saturates the program as it is written, and again if its tensors, `linalg` or `affine` became loops.
    /// Kernels get their bodies last, for their own ops were saturated in `linalg`.
    fn saturate<T>(
        &self,
        program: &mut Program,
        kernels: Option<egret_kernels::Options>,
        offload: Offload<T>,
        keeps_tensors: bool,
    ) -> Outcome<Option<T>> {
        if let (Program::Mlir(module), Some(options)) = (&mut *program, &kernels) {
            super::kernels::aim_lattices(module, options.cpu);
        }
        let simplifies = !self.no_saturate && !self.saturation.rules.no_default_rules;
        super::dialects::lower_front_ends(program, simplifies)?;
        let setup = (!self.no_saturate).then(|| optimise::load_to_lower(&self.saturation)).transpose()?;
        let optimiser = setup.as_ref().map(|setup| Optimiser::new(setup, &self.saturation)).transpose()?;
        let optimise = |program: &mut Program| optimiser.iter().try_for_each(|it| it.run(program).map(drop));
        if !keeps_tensors {
            optimise(program)?;
        }
        super::dialects::lower(program, &self.saturation)?;
        let Program::Mlir(module) = program else { return Ok(None) };
        let had_tensors = egret_dialects::internals::lower_to_buffers(module)?;
        let taken = offload(module)?;
        let kernels = kernels.map(|options| Kernels::outline(module, options)).transpose()?;
        if egret_dialects::lower_to_loops(module)? || had_tensors {
            optimise(program)?;
        }
        if let (Program::Mlir(module), Some(kernels)) = (program, kernels) {
            kernels.define(module)?;
        }
        Ok(Some(taken))
    }

    fn optimise_for_cpu(&self, program: &mut Program, triple: Option<&str>) -> Outcome<()> {
        let kernels = self.kernels.options(triple, self.saturation.fast_math)?;
        self.saturate(program, kernels, &|module| gpu::refuse_on_cpu(module), false).map(drop)
    }

    /// Gives what `offload` took, or `None` for LLVM IR. `kernels` are for what stays on the host.
    fn optimise_for_gpu<T>(
        &self,
        program: &mut Program,
        mut kernels: Option<egret_kernels::Options>,
        offload: Offload<T>,
    ) -> Outcome<Option<T>> {
        // A buffer goes to a GPU and back as a whole, which would undo the work of other threads.
        kernels.iter_mut().for_each(|options| options.threads = Some(1));
        // A Toy program has only literals, so saturating its tensors would leave a GPU nothing to do.
        let keeps_tensors = program.is_toy();
        self.saturate(program, kernels, offload, keeps_tensors)
    }

    /// The optimised program as LLVM IR, in which `entries` can be called.
    fn lower<'c>(
        &self,
        context: &'c Context,
        program: Program<'c>,
        (format, triple): (Format, Option<&str>),
        entries: &[&str],
    ) -> Outcome<&'c egret_codegen::Module<'c>> {
        let module = program.into_llvm(context)?;
        if self.level > 0 {
            egret_codegen::prepare(module, format, triple)?;
            egret_codegen::run_llvm_pipeline(module, self.level, entries)?;
        }
        Ok(module)
    }
}

pub fn compile(args: &CompileArgs) -> Outcome<ExitCode> {
    let output = args.output.as_deref();
    let bytes = match (args.emit, output.and_then(extension)) {
        (Some(CompileForm::Ptx), _) | (None, Some("ptx")) => args.for_gpu(GpuForm::Ptx),
        (Some(CompileForm::Amdgcn), Some("s")) => args.for_gpu(GpuForm::AmdgcnText),
        (Some(CompileForm::Amdgcn), _) => args.for_gpu(GpuForm::AmdgcnObject),
        (Some(CompileForm::Spirv), _) | (None, Some("spv")) => args.for_gpu(GpuForm::Spirv),
        (Some(CompileForm::Bitcode), _) | (None, Some("bc")) => args.for_cpu(Format::Bitcode),
        (Some(CompileForm::Asm), _) | (None, Some("s")) => args.for_cpu(Format::Assembly),
        (Some(CompileForm::Obj), _) | (None, Some("o")) => args.for_cpu(Format::Object),
        _ => args.for_cpu(Format::Llvm),
    }?;
    files::write(output, &bytes)?;
    Ok(ExitCode::SUCCESS)
}

impl CompileArgs {
    fn for_cpu(&self, format: Format) -> Outcome<Vec<u8>> {
        let (context, triple) = (context(), self.triple.as_deref());
        gpu::check_options(None, triple, self.chip.as_deref())?;
        refuse_terminal(self.output.as_deref(), matches!(format, Format::Bitcode | Format::Object))?;
        let (mut program, _) = Program::read(context, &self.input)?;
        program.prepare(format, triple)?;
        let (is_toy, is_mlir) = (program.is_toy(), matches!(program, Program::Mlir(_)));
        self.effort.optimise_for_cpu(&mut program, triple)?;
        let module = self.effort.lower(context, program, (format, triple), &[])?;
        // As LLVM IR, other programs keep the signature that `mlir-translate` would give them.
        if is_toy || is_mlir && matches!(format, Format::Assembly | Format::Object) {
            super::exit_status::add(context, module, is_toy);
        }
        Ok(egret_codegen::emit(module, format, triple)?)
    }

    fn for_gpu(&self, form: GpuForm) -> Outcome<Vec<u8>> {
        let (context, triple, chip) = (context(), self.triple.as_deref(), self.chip.as_deref());
        gpu::check_options(Some(form), triple, chip)?;
        self.effort.kernels.refuse_cpu()?;
        refuse_terminal(self.output.as_deref(), matches!(form, GpuForm::AmdgcnObject | GpuForm::Spirv))?;
        let (mut program, _) = Program::read(context, &self.input)?;
        if form != GpuForm::Ptx && matches!(program, Program::Llvm(_)) {
            return Err(gpu::only_mlir());
        }
        program.prepare(Format::Ptx, triple)?;
        let offload = |module: &mut Module| form.take_kernels(module, self.effort.saturation(), chip);
        if let Some(code) = self.effort.optimise_for_gpu(&mut program, None, &offload)?.flatten() {
            return match triple.is_none_or(|triple| triple.starts_with("nvptx64")) {
                true => Ok(code),
                false => Err(Failure::bad_input("kernels are written for `nvptx64` only")),
            };
        }
        // Only PTX does without kernels, and then has the functions.
        let module = self.effort.lower(context, program, (Format::Ptx, triple), &[])?;
        Ok(match chip {
            Some(chip) => egret_codegen::ptx_for_chip(module, chip)?,
            None => egret_codegen::emit(module, Format::Ptx, triple)?,
        })
    }
}

/// Prints the entry's results. An LLVM module's `main` is a C program's, whose result is its status.
pub fn run(args: &RunArgs) -> Outcome<ExitCode> {
    let context = context();
    let input = files::read(&args.input)?;
    if is_clif(&input, extension(&args.input)) {
        if let DeviceName::Gpu(_) = args.device {
            return Err(gpu::only_mlir());
        }
        return super::clif::run(&input, args.effort.saturation(), &args.entry, &args.arguments);
    }
    let (mut program, _) = Program::parse(context, &input, extension(&args.input))?;
    program.prepare(Format::Object, None)?;
    let is_c_main = matches!(program, Program::Llvm(_)) && args.entry == "main";
    let entry = entry(&program, &args.entry);
    let caller = bind_arguments(&mut program, entry, &args.arguments)?;
    let (entry, arguments) = caller.as_deref().map_or((entry, &args.arguments[..]), |caller| (caller, &[]));
    let types = result_types(&program, entry).unwrap_or_default();
    let lower = |program| {
        let module = args.effort.lower(context, program, (Format::Object, None), &[entry])?;
        egret_heap::cpp::use_malloc_from_now_on();
        args.shared_libs.iter().try_for_each(|library| egret_codegen::load_library(library))?;
        Outcome::Ok(module)
    };
    let call = |module| Ok(egret_codegen::run_lowered(module, entry, arguments, &types)?);
    let results = match args.device {
        DeviceName::Interpreter => super::interpret::run(program, &args.effort.saturation, entry, arguments)?,
        DeviceName::Cpu => {
            args.effort.kernels.check_runs_here()?;
            args.effort.optimise_for_cpu(&mut program, None)?;
            call(lower(program)?)?
        }
        DeviceName::Gpu(_) if matches!(program, Program::Llvm(_)) => return Err(gpu::only_mlir()),
        DeviceName::Gpu(choice) => {
            let gpu = Gpu::open(choice, &args.recording)?;
            args.effort.kernels.check_runs_here()?;
            let kernels = args.effort.kernels.options(None, args.effort.saturation.fast_math)?;
            let offload = |module: &mut Module| gpu.take_kernels(module, entry, args.effort.saturation());
            let host =
                args.effort.optimise_for_gpu(&mut program, kernels, &offload)?.ok_or_else(gpu::only_mlir)?;
            let module = lower(program)?;
            gpu.serve(host, || call(module))?
        }
    };
    let text = match (args.entry_point_result, &results[..]) {
        (Some(expected), _) => expected.show(&results).ok_or_else(|| {
            Failure::bad_input(format!("`{}` does not return what `--entry-point-result` says", args.entry))
        })?,
        (None, &[Returned::Integer(status)]) if is_c_main && i32::try_from(status).is_ok() => {
            return Ok((status as u8).into());
        }
        (None, _) => results.iter().map(|result| format!("{result}\n")).collect(),
    };
    files::write(None, text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// A lattice model has no `main`, which would clash with that of the program it is linked to.
fn entry<'a>(program: &Program, name: &'a str) -> &'a str {
    let Program::Mlir(module) = program else { return name };
    let symbols = module.symbols();
    let is_model = ["predict", "predict_batch"].into_iter().all(|it| symbols.contains_key(it));
    if is_model && name == "main" && !symbols.contains_key(name) { "predict" } else { name }
}

/// If `entry` takes tensors or memrefs, gives a function that calls it on `words`.
fn bind_arguments(program: &mut Program, entry: &str, words: &[String]) -> Outcome<Option<String>> {
    let Program::Mlir(module) = program else { return Ok(None) };
    if !module.symbols().contains_key(entry) {
        // A graph outside any function becomes `main` only now.
        egret_frontends::lower(module)?;
    }
    Ok(egret_dialects::runner::bind_arguments(module, entry, words)?)
}

/// Once it is lowered, a tensor or a memref is a bare descriptor.
fn result_types(program: &Program, entry: &str) -> Option<Vec<Type>> {
    let Program::Mlir(module) = program else { return None };
    match module.op(*module.symbols().get(entry)?).property("function_type")?.as_type()? {
        Type::Function(signature) => Some(signature.results.to_vec()),
        _ => None,
    }
}

impl ResultType {
    /// `None` if the results are of another kind.
    fn show(self, results: &[Returned]) -> Option<String> {
        match (self, results) {
            (Self::Void, []) => Some(String::new()),
            (Self::I32, &[Returned::Integer(value)]) => Some(format!("{}\n", i32::try_from(value).ok()?)),
            (Self::I64, &[Returned::Integer(value)]) => Some(format!("{}\n", i64::try_from(value).ok()?)),
            (Self::F32, &[Returned::F32(value)]) => Some(scientific(value) + "\n"),
            _ => None,
        }
    }
}

/// As LLVM's streams write a float: C's `%e`, but `INF` for an infinity.
fn scientific(value: f32) -> String {
    let text = format!("{value:.6e}");
    match text.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None if value.is_nan() => "nan".into(),
        None => text.to_uppercase(),
    }
}
