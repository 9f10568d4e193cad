//! Converts kernels to a `spirv.module`.
//!
//! A value becomes one scalar for each of its lanes, since a GPU computes on scalars anyway. Only an aligned
//! access to a buffer stays a vector. What control flow carries lives in variables, which drivers promote.

mod arguments;
mod atomics;
mod branches;
mod code;
mod control;
mod floats;
mod integers;
mod memory;
mod ops;
mod vectors;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use egret_dialects::internals::{expand_math, gpu};
use egret_ir::{Attribute, Builder, Diagnostic, Module, Op, OpId, OpParts, Registry, Type, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{BuiltIn, Capability, ExecutionMode, StorageClass};

use self::code::{Code, I32};
use self::memory::Memory;
use crate::dialect::types::pointer;
use crate::dialect::{Requirements, keyword};
use crate::{Feature, Kernel, Options};

type Converted<T = ()> = Result<T, Diagnostic>;

/// SPIR-V 1.3 is what Vulkan 1.1 takes.
const MINOR_VERSION: u32 = 3;
/// A name must fit in an instruction.
const MAX_NAME_BYTES: usize = 1 << 16;

/// A `spirv.module`, in a module of its own.
pub struct Unit {
    module: Module,
    /// Without their words.
    pub kernels: Vec<Kernel>,
}

/// What the kernels of a unit share.
#[derive(Default)]
struct Globals {
    ops: Vec<(&'static str, OpParts)>,
    names: FxHashSet<String>,
    inputs: FxHashMap<BuiltIn, String>,
    block_sizes: Option<[String; 3]>,
}

/// The state of converting one kernel.
struct Converter<'a, 'm> {
    code: &'a Code<'m>,
    globals: &'a mut Globals,
    options: Options,
    kernel: Kernel,
    /// The `gpu.func`.
    source: Op<'a>,
    values: FxHashMap<ValueId, Vec<ValueId>>,
    memories: FxHashMap<ValueId, Memory>,
    /// The pointers to the variables that stand for a binding, by their element types.
    views: FxHashMap<(u32, Type), ValueId>,
    inputs: BTreeSet<BuiltIn>,
    features: BTreeSet<Feature>,
}

impl Unit {
    pub fn of(kernels: &[Op], options: Options) -> Converted<Self> {
        static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
            let mut registry = Registry::new();
            crate::dialect::register(&mut registry);
            registry
        });
        let (mut module, mut globals) = (Module::new(&REGISTRY), Globals::default());
        let names = entry_names(kernels, &mut globals)?;
        let (mut functions, mut entries, mut converted) = (Vec::new(), Vec::new(), Vec::new());
        for (&kernel, name) in kernels.iter().zip(names) {
            let (function, kernel, inputs) = convert(kernel, name, options, &mut module, &mut globals)?;
            entries.extend(entry_point(&kernel, inputs, options));
            functions.push(function);
            converted.push(kernel);
        }
        let body = module.body();
        let mut builder = Builder::new(&mut module, body);
        let region = builder.region(&[], |builder, _| {
            globals.ops.into_iter().for_each(|(name, parts)| _ = builder.op(name, parts));
            functions.into_iter().for_each(|function| builder.append(function));
            entries.into_iter().for_each(|(name, parts)| _ = builder.op(name, parts));
        });
        let parts = OpParts::default()
            .with("addressing_model", keyword("addressing_model", "Logical"))
            .with("memory_model", keyword("memory_model", "GLSL450"))
            .with("vce_triple", requirements(&converted, options).attribute());
        builder.op("spirv.module", parts.with_region(region));
        Ok(Self { module, kernels: converted })
    }

    pub fn op(&self) -> Op<'_> {
        self.module.op(self.module.ops(self.module.body())[0])
    }
}

impl Globals {
    /// `wanted`, or else that with a number.
    fn fresh_name(&mut self, wanted: &str) -> String {
        let mut names = std::iter::once(wanted.to_owned()).chain((1..).map(|it| format!("{wanted}_{it}")));
        names.find(|name| self.names.insert(name.clone())).expect("there is no end of numbers")
    }

    /// Adds an op that defines a symbol, and gives its name.
    fn define(&mut self, op: &'static str, wanted: &str, parts: OpParts) -> String {
        let name = self.fresh_name(wanted);
        self.ops.push((op, parts.with("sym_name", Attribute::string(&name))));
        name
    }
}

impl Converter<'_, '_> {
    /// Declares a variable of this kernel, and points to it.
    fn global(&mut self, role: &str, ty: Type, class: StorageClass, parts: OpParts) -> ValueId {
        let (ty, wanted) = (pointer(ty, class), format!("{}_{role}", self.kernel.name));
        let name = self.globals.define("spirv.GlobalVariable", &wanted, parts.with("type", ty.clone()));
        self.code.address_of(&name, ty)
    }

    /// One axis of a built-in input, as an `i32`.
    fn input(&mut self, input: BuiltIn, axis: usize) -> ValueId {
        let vector = Type::vector(3, I32);
        let ty = pointer(vector.clone(), StorageClass::Input);
        if !self.globals.inputs.contains_key(&input) {
            let parts = OpParts::default()
                .with("type", ty.clone())
                .with("built_in", Attribute::string(format!("{input:?}")));
            let name = self.globals.define("spirv.GlobalVariable", &format!("{input:?}"), parts);
            self.globals.inputs.insert(input, name);
        }
        self.inputs.insert(input);
        let address = self.code.address_of(&self.globals.inputs[&input], ty);
        self.code.extract(self.code.load(address, vector), axis, I32)
    }
}

/// A kernel's own name, after that of its module if another kernel has it too.
fn entry_names(kernels: &[Op], globals: &mut Globals) -> Converted<Vec<String>> {
    let mut counts: FxHashMap<_, u32> = FxHashMap::default();
    kernels.iter().for_each(|kernel| *counts.entry(kernel.symbol_name()).or_default() += 1);
    let name = |kernel: &Op| {
        let own = kernel.symbol_name().unwrap_or_default();
        let holder = kernel.parent().and_then(Op::symbol_name).filter(|_| counts[&kernel.symbol_name()] > 1);
        let name = holder.map_or_else(|| own.to_owned(), |holder| format!("{holder}.{own}"));
        if own.is_empty() || name.contains('\0') || name.len() > MAX_NAME_BYTES {
            return Err(kernel.error(format!(
                "an entry point needs a name of 1 to {MAX_NAME_BYTES} bytes of UTF-8, without NUL"
            )));
        }
        Ok(globals.fresh_name(&name))
    };
    kernels.iter().map(name).collect()
}

/// Gives the function, its interface, and the built-in inputs that it reads.
fn convert(
    kernel: Op,
    name: String,
    options: Options,
    target: &mut Module,
    globals: &mut Globals,
) -> Converted<(OpId, Kernel, Vec<Attribute>)> {
    let mut copy = kernel.module().fork(&[kernel.id()]);
    gpu::lower_all_reduce(&mut copy)?;
    let source = copy.ops(copy.body())[0];
    expand_math(&mut copy, source, &|op| floats::approximation(op).is_none())?;
    let code = Code::new(target);
    let mut converter = Converter {
        code: &code,
        globals,
        options,
        kernel: Kernel { name, ..Kernel::default() },
        source: copy.op(source),
        values: FxHashMap::default(),
        memories: FxHashMap::default(),
        views: FxHashMap::default(),
        inputs: BTreeSet::new(),
        features: BTreeSet::new(),
    };
    converter.read_block_size()?;
    converter.bind_arguments()?;
    converter.region(converter.source, 0)?;
    converter.watch_loops();
    let Converter { mut kernel, mut features, inputs, .. } = converter;
    let function = code.finish(&kernel.name);
    let types = target.walk(function).flat_map(|op| target.types_of(op.results()));
    features.extend(types.filter_map(|ty| feature_for(ty.element())));
    kernel.features = features.into_iter().collect();
    Ok((function, kernel, inputs.iter().map(|input| Attribute::symbol(&globals.inputs[input])).collect()))
}

fn feature_for(scalar: &Type) -> Option<Feature> {
    Some(match (matches!(scalar, Type::Float(_)), scalar.width()?) {
        (false, 8) => Feature::Int8,
        (false, 16) => Feature::Int16,
        (false, 64) => Feature::Int64,
        (true, 16) => Feature::Float16,
        (true, 64) => Feature::Float64,
        _ => return None,
    })
}

/// The modes that `options` ask for, each with a width of floats.
fn float_modes(kernel: &Kernel, options: Options) -> Vec<(ExecutionMode, Capability, i32)> {
    let modes = [
        (
            options.signed_zero_inf_nan_preserve,
            ExecutionMode::SignedZeroInfNanPreserve,
            Capability::SignedZeroInfNanPreserve,
        ),
        (options.denorm_preserve, ExecutionMode::DenormPreserve, Capability::DenormPreserve),
        (options.rounding_mode_rte, ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE),
    ];
    let width_for = |feature, width| kernel.features.contains(&feature).then_some(width);
    let widths =
        [width_for(Feature::Float16, 16), Some(32), width_for(Feature::Float64, 64)].into_iter().flatten();
    let wanted = modes.into_iter().filter(|mode| mode.0);
    wanted
        .flat_map(|(_, mode, capability)| widths.clone().map(move |width| (mode, capability, width)))
        .collect()
}

fn entry_point(kernel: &Kernel, inputs: Vec<Attribute>, options: Options) -> Vec<(&'static str, OpParts)> {
    let about = || OpParts::default().with("fn", Attribute::symbol(&kernel.name));
    let mode = |mode: ExecutionMode, values: &[i32]| {
        let values = Attribute::array(values.iter().copied().map(Attribute::i32).collect());
        let mode = keyword("execution_mode", &format!("{mode:?}"));
        ("spirv.ExecutionMode", about().with("execution_mode", mode).with("values", values))
    };
    let entry = about().with("execution_model", keyword("execution_model", "GLCompute"));
    let mut ops = vec![("spirv.EntryPoint", entry.with("interface", Attribute::array(inputs)))];
    ops.extend(kernel.block.map(|sizes| mode(ExecutionMode::LocalSize, &sizes.map(u32::cast_signed))));
    ops.extend(float_modes(kernel, options).into_iter().map(|(it, _, width)| mode(it, &[width])));
    ops
}

fn requirements(kernels: &[Kernel], options: Options) -> Requirements {
    let modes: Vec<_> = kernels.iter().flat_map(|kernel| float_modes(kernel, options)).collect();
    let mut capabilities = BTreeSet::from([Capability::Shader]);
    capabilities.extend(kernels.iter().flat_map(|kernel| &kernel.features).map(|it| it.capability()));
    capabilities.extend(modes.iter().map(|mode| mode.1));
    let extensions = [
        capabilities.contains(&Capability::StorageBuffer8BitAccess).then_some("SPV_KHR_8bit_storage"),
        (!modes.is_empty()).then_some("SPV_KHR_float_controls"),
    ];
    Requirements {
        minor_version: MINOR_VERSION,
        capabilities: capabilities.into_iter().collect(),
        extensions: extensions.into_iter().flatten().map(String::from).collect(),
    }
}
