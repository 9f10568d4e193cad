//! Gives each kernel its flat form: scalars and buffers of one axis as arguments, static flat attributions, and a
//! body without calls, views, `affine`, `linalg` or parallel loops.
//!
//! Offsets, sizes and strides become arguments where the kernel needs them, and each launch is changed to match.

mod attributions;
mod launches;
mod serial;
mod transfers;
mod views;

use egret_dialects::internals::gpu::{Kernel, known_block_size, launch_sizes, launched, lower_all_reduce};
use egret_ir::{Attribute, Diagnostic, Mapping, Module, Op, OpId, Order, Step, Type, Uses, ValueId};
use rustc_hash::FxHashMap;

pub use self::serial::{copy_as_linalg, initial_values, is_plain_copy, reduce};
use crate::stages::{self, members, on_kernels, top_level};

const LAUNCH: &str = "gpu.launch_func";
const OPERANDS: &str = "kernelOperands";
const GLOBAL: &str = "memref.global";
const LOWERINGS: &str =
    "convert-linalg-to-loops,lower-affine,convert-vector-to-scf,inline,expand-strided-metadata";

/// What a launch passes for a parameter of a flat kernel.
#[derive(Clone)]
enum Source {
    /// Its old operand at this position, flattened if that is a memref.
    Operand(usize),
    /// Of such an operand, the number at this place among its offset, sizes and strides.
    Number(usize, usize),
    /// The `memref.global` of this name in the kernel's module.
    Global(String),
}

/// The kernels in the order they are printed, each with its launches.
fn kernels(module: &Module) -> Vec<(OpId, Vec<OpId>)> {
    let mut launches: FxHashMap<OpId, Vec<OpId>> = FxHashMap::default();
    for launch in module.walk(module.root()).filter(|op| op.name() == LAUNCH) {
        launched(launch).into_iter().for_each(|it| launches.entry(it.id()).or_default().push(launch.id()));
    }
    let all = top_level(module, "gpu.module").into_iter().flat_map(|parent| members(module, parent));
    let all = all.filter(|op| op.name() == "gpu.func" && op.attribute("gpu.kernel").is_some());
    all.map(|op| (op.id(), launches.remove(&op.id()).unwrap_or_default())).collect()
}

pub fn run(module: &mut Module) -> Result<(), Diagnostic> {
    on_kernels(module, |kernels| {
        serial::spell_out_copies(kernels)?;
        stages::run(kernels, LOWERINGS)?;
        serial::run(kernels)?;
        lower_all_reduce(kernels)
    })?;
    let mut sources = Vec::new();
    for (kernel, launches) in kernels(module) {
        state_block_size(module, kernel, &launches);
        sources.push(views::flatten(module, kernel, &launches)?);
    }
    on_kernels(module, |kernels| stages::run(kernels, "canonicalize,cse"))?;
    let (mut wanted, mut globals) = (FxHashMap::default(), Globals::new(module));
    for ((kernel, launches), sources) in kernels(module).into_iter().zip(sources) {
        let mut sources = prune(module, kernel, sources, launches.is_empty());
        for source in &mut sources {
            if let (Source::Global(name), false) = (source, launches.is_empty()) {
                *name = globals.on_host(module, kernel, name);
            }
        }
        wanted.extend(launches.into_iter().map(|launch| (launch, sources.clone())));
    }
    remove_helpers(module);
    let symbols = module.symbols();
    module.rewrite::<Diagnostic>(module.root(), Order::OuterFirst, |builder, launch| {
        Ok(wanted
            .get(&launch)
            .map_or(Step::Keep, |sources| launches::pass(builder, launch, sources, &symbols)))
    })?;
    Ok(())
}

/// If all launches have one constant size.
fn state_block_size(module: &mut Module, kernel: OpId, launches: &[OpId]) {
    let size = |&launch: &OpId| -> Option<Vec<i32>> {
        let [_, block] = launch_sizes(module.op(launch));
        block
            .iter()
            .map(|&it| i32::try_from(module.constant_integer(it)?).ok().filter(|&it| it > 0))
            .collect()
    };
    let sizes: Vec<_> = launches.iter().map(size).collect();
    if let Some(Some(first)) = sizes.first()
        && sizes.iter().all(|size| size.as_ref() == Some(first))
        && known_block_size(module.op(kernel)).is_none()
    {
        module.set_property(kernel, "known_block_size", Some(Attribute::i32_array(first.clone())));
    }
}

/// Gives a kernel these parameters, which are arguments of its first block, and marks those that it never writes.
fn set_parameters(module: &mut Module, kernel: OpId, parameters: &[ValueId], attributions: &[ValueId]) {
    let uses = Uses::new(module, kernel);
    let only_reads = |&(user, _): &(OpId, usize)| {
        let effects = module.op(user).effects();
        effects.is_some_and(|all| all.iter().all(|effect| matches!(effect, egret_ir::Effect::Read(_))))
    };
    let marks = |&parameter: &ValueId| {
        let is_read_only =
            module.type_of(parameter).rank().is_some() && uses.of(parameter).iter().all(only_reads);
        Attribute::dictionary(
            is_read_only.then(|| ("llvm.readonly".into(), Attribute::unit())).into_iter().collect(),
        )
    };
    let marks: Vec<Attribute> = parameters.iter().map(marks).collect();
    let marks = marks.iter().any(|it| it.as_dictionary() != Some(&[])).then(|| Attribute::array(marks));
    let ty = Type::function(module.types_of(parameters).cloned().collect(), Vec::new());
    module.set_property(kernel, "function_type", Some(ty.into()));
    module.set_property(kernel, "arg_attrs", marks);
    let entry = module.op(kernel).entry(0).expect("a kernel has a body");
    module.set_arguments(entry, [parameters, attributions].concat());
}

/// Drops the unused parameters. A kernel that is launched from elsewhere keeps those that it was written with.
fn prune(module: &mut Module, kernel: OpId, sources: Vec<Source>, keeps_own: bool) -> Vec<Source> {
    let (uses, Kernel { parameters, workgroup, private, .. }) =
        (Uses::new(module, kernel), Kernel::of(module.op(kernel)));
    let is_kept = |(value, source): &(ValueId, Source)| {
        !uses.of(*value).is_empty() || keeps_own && matches!(source, Source::Operand(_))
    };
    let (parameters, sources): (Vec<_>, Vec<_>) =
        parameters.iter().copied().zip(sources).filter(is_kept).unzip();
    let attributions = [workgroup, private].concat();
    set_parameters(module, kernel, &parameters, &attributions);
    sources
}

/// What kernels called has been inlined, and their globals are arguments.
fn remove_helpers(module: &mut Module) {
    for parent in top_level(module, "gpu.module") {
        let is_helper = |op: &Op| {
            ["func.func", GLOBAL].contains(&op.name())
                || op.name() == "gpu.func" && op.attribute("gpu.kernel").is_none()
        };
        let kept = members(module, parent).filter(|op| !is_helper(op)).map(Op::id).collect();
        module.op(parent).entry(0).into_iter().for_each(|body| module.set_ops(body, Vec::clone(&kept)));
    }
}

/// Finds or makes the host's global for each of a kernel's.
struct Globals {
    symbols: FxHashMap<String, OpId>,
    moved: FxHashMap<OpId, String>,
}

impl Globals {
    fn new(module: &Module) -> Self {
        Self { symbols: module.symbols(), moved: FxHashMap::default() }
    }

    /// Outlining copies the host's constants, so one that equals the host's is that.
    fn on_host(&mut self, module: &mut Module, kernel: OpId, name: &str) -> String {
        let own = views::global(module.op(kernel), name).expect("the kernel is valid");
        let is_copy = |&host: &OpId| module.op(host).properties() == own.properties();
        if own.property("constant").is_some() && self.symbols.get(name).is_some_and(is_copy) {
            return name.into();
        }
        let own = own.id();
        let moved = self.moved.entry(own).or_insert_with(|| {
            let mut name = name.to_owned();
            while self.symbols.contains_key(&name) {
                name.push('_');
            }
            let copy = module.copy_op(own, &mut Mapping::default());
            module.set_property(copy, "sym_name", Some(Attribute::string(&name)));
            module.append_op(module.body(), copy);
            self.symbols.insert(name.clone(), copy);
            name
        });
        moved.clone()
    }
}
