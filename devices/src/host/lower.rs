//! Turns the `gpu` ops of host functions into calls.

use std::collections::HashMap;

use egret_ir::{
    Attribute, AttributeKind, Builder, Diagnostic, Module, Op, OpId, OpParts, Order, Step, Type, ValueId,
};

use super::types::{self, TOKEN};
use super::{CALL, Host, PUSH, Place, Request};
use crate::kernel::{Code, Element, Kernel, Parameter};

const WORD: Type = Type::integer(64);

const LAUNCH_SIZES: [&str; 6] =
    ["gridSizeX", "gridSizeY", "gridSizeZ", "blockSizeX", "blockSizeY", "blockSizeZ"];

pub fn lower<E: From<Diagnostic>>(
    module: &mut Module,
    mut compile: impl FnMut(Op) -> Result<Code, E>,
) -> Result<Host, E> {
    let (mut kernels, mut numbers) = (Vec::new(), HashMap::new());
    let defined: HashMap<Vec<&str>, Op> = module
        .walk(module.root())
        .filter(|op| op.name() == "gpu.func")
        .filter_map(|op| Some((path(op)?, op)))
        .collect();
    let mut launched = HashMap::new();
    for launch in module.walk(module.root()).filter(|op| op.name() == "gpu.launch_func") {
        let function = match launch.property("kernel").map(Attribute::kind) {
            Some(AttributeKind::Symbol(path)) => {
                defined.get(&path.iter().map(|part| &**part).collect::<Vec<_>>())
            }
            _ => None,
        };
        let &function = function.ok_or_else(|| launch.error("only a `gpu.func` can be launched"))?;
        let number = *numbers.entry(function.id()).or_insert(kernels.len());
        if number == kernels.len() {
            let (name, parameters) =
                (function.symbol_name().unwrap_or_default().to_owned(), parameters(function)?);
            kernels.push((Kernel { name, parameters, code: compile(function)? }, Place::of(launch)));
        }
        launched.insert(launch.id(), number);
    }
    let stays = |&op: &OpId| module.op(op).name() != "gpu.module";
    module.set_ops(module.body(), module.ops(module.body()).iter().copied().filter(stays).collect());
    module.set_attribute(module.root(), "gpu.container_module", None);
    types::convert_all(module);
    let mut lowering = Lowering { launched, sites: Vec::new() };
    module.rewrite(module.root(), Order::OuterFirst, |builder, op| lowering.replace(builder, op))?;
    if !lowering.sites.is_empty() {
        declare(module, PUSH, Vec::new())?;
        declare(module, CALL, vec![WORD])?;
    }
    Ok(Host { kernels, sites: lowering.sites })
}

fn path(function: Op<'_>) -> Option<Vec<&str>> {
    Some(vec![function.parent()?.symbol_name()?, function.symbol_name()?])
}

fn element(op: Op, memref: &Type) -> Result<Element, Diagnostic> {
    let is_strided = memref.shaped().is_some_and(|it| it.strided().is_some());
    let element = types::element(memref.element()).filter(|_| is_strided);
    element.ok_or_else(|| op.error(format!("`{}` cannot be run on `{memref}`", op.name())))
}

fn parameters(function: Op) -> Result<Vec<Parameter>, Diagnostic> {
    let inputs = match function.property("function_type").and_then(Attribute::as_type) {
        Some(Type::Function(signature)) => &signature.inputs[..],
        _ => &[],
    };
    let attributes = function.property("arg_attrs").and_then(Attribute::as_array).unwrap_or_default();
    let is_only_read = |position: usize| {
        let own = attributes.get(position).and_then(Attribute::as_dictionary).unwrap_or_default();
        own.iter().any(|entry| &*entry.0 == "llvm.readonly")
    };
    let parameter = |(position, ty): (usize, &Type)| match ty {
        Type::MemRef(_) if ty.rank() == Some(1) => {
            Ok(Parameter::Buffer { element: element(function, ty)?, may_be_written: !is_only_read(position) })
        }
        Type::Index => Ok(Parameter::Index),
        _ if fits_a_word(ty) => Ok(Parameter::Scalar),
        _ => Err(function.error(format!("a kernel cannot be given a value of type `{ty}`"))),
    };
    inputs.iter().enumerate().map(parameter).collect()
}

fn fits_a_word(ty: &Type) -> bool {
    let is_number =
        matches!(ty, Type::Float(_)) || ty.width().is_some_and(|width| *ty == Type::integer(width));
    *ty == Type::Index || is_number && ty.width().is_some_and(|width| width <= 64)
}

fn declare(module: &mut Module, name: &str, results: Vec<Type>) -> Result<(), Diagnostic> {
    if let Some(&taken) = module.symbols().get(name) {
        return Err(module.op(taken).error(format!("the name `{name}` is reserved")));
    }
    let parts = OpParts::default()
        .with_region(module.create_region())
        .with("sym_name", Attribute::string(name))
        .with("sym_visibility", Attribute::string("private"))
        .with("function_type", Type::function(vec![WORD], results));
    let top = module.body();
    Builder::new(module, top).op("func.func", parts);
    Ok(())
}

struct Lowering {
    /// The number of each launch's kernel.
    launched: HashMap<OpId, usize>,
    sites: Vec<(Request, Place)>,
}

/// What is handed to the runtime.
enum Word {
    Number(i64),
    /// A scalar's bits, or a memref's view.
    Value(ValueId),
    AddressOf(ValueId),
}

impl Lowering {
    fn replace(&mut self, builder: &mut Builder, id: OpId) -> Result<Step, Diagnostic> {
        let op = builder.module().op(id);
        let value = |name| Word::Value(op.value(name));
        let element_of = |name| element(op, builder.module().type_of(op.value(name)));
        let mut results: Vec<Type> = builder.module().types_of(op.results()).cloned().collect();
        let call = match op.name() {
            "gpu.alloc" => Some(allocation(op)?),
            "gpu.dealloc" => Some((Request::Free, vec![Word::AddressOf(op.value("memref"))])),
            "gpu.memcpy" => {
                element_of("src")?;
                Some((Request::Copy(element_of("dst")?), vec![value("dst"), value("src")]))
            }
            "gpu.memset" => match builder.module().type_of(op.value("value")) {
                ty if fits_a_word(ty) => {
                    Some((Request::Fill(element_of("dst")?), vec![value("value"), value("dst")]))
                }
                ty => return Err(op.error(format!("`gpu.memset` cannot be run with a value of type `{ty}`"))),
            },
            "gpu.launch_func"
                if !op.group("clusterSizeX").is_empty() || !op.group("asyncObject").is_empty() =>
            {
                return Err(op.error("a launch with clusters or a stream of its own cannot be run"));
            }
            "gpu.launch_func" => {
                let shared = op
                    .group("dynamicSharedMemorySize")
                    .first()
                    .map_or(Word::Number(0), |&it| Word::Value(it));
                let arguments = op.group("kernelOperands").iter().copied().map(Word::Value);
                let words = LAUNCH_SIZES.map(value).into_iter().chain([shared]).chain(arguments).collect();
                Some((Request::Launch { kernel: self.launched[&id] }, words))
            }
            "gpu.wait" if results.is_empty() => Some((Request::Wait, Vec::new())),
            // A launch copies what it needs of the host's memory, registered or not.
            "gpu.wait" | "gpu.host_register" | "gpu.host_unregister" => None,
            _ => return Ok(Step::Keep),
        };
        let (place, mut values) = (Place::of(op), Vec::new());
        if let Some((request, words)) = call {
            let sizes = if op.name() == "gpu.alloc" { op.group("dynamicSizes").to_vec() } else { Vec::new() };
            words.into_iter().for_each(|word| push(builder, word));
            let site = constant(builder, Attribute::i64(self.sites.len() as i64));
            let answer = builder
                .value("func.call", OpParts::new([site], [WORD]).with("callee", Attribute::symbol(CALL)));
            if let Request::Allocate { .. } = request {
                values.push(memref_at(builder, answer, &sizes, results.remove(0)));
            }
            self.sites.push((request, place));
        }
        values.extend(
            results.iter().filter(|&ty| *ty == TOKEN).map(|_| constant(builder, Attribute::boolean(false))),
        );
        Ok(Step::Replace(values))
    }
}

fn allocation(op: Op) -> Result<(Request, Vec<Word>), Diagnostic> {
    let ty = op.result_type(0);
    if ty.shaped().is_some_and(|memref| memref.layout().is_some()) {
        return Err(op.error("`gpu.alloc` cannot be run for a memref with a layout"));
    }
    let mut dynamic = op.group("dynamicSizes").iter().copied().map(Word::Value);
    let sizes = ty.sizes().into_iter().filter_map(|size| size.map(Word::Number).or_else(|| dynamic.next()));
    Ok((
        Request::Allocate { element: element(op, ty)?, is_shared: op.property("hostShared").is_some() },
        sizes.collect(),
    ))
}

fn constant(builder: &mut Builder, value: Attribute) -> ValueId {
    builder.value("arith.constant", OpParts::new([], value.ty().cloned()).with("value", value))
}

fn convert(builder: &mut Builder, name: &str, value: ValueId, ty: Type) -> ValueId {
    builder.value(name, OpParts::new([value], [ty]))
}

fn push(builder: &mut Builder, word: Word) {
    let value = match word {
        Word::Number(number) => constant(builder, Attribute::i64(number)),
        Word::AddressOf(memref) => {
            convert(builder, "memref.extract_aligned_pointer_as_index", memref, Type::Index)
        }
        Word::Value(value) => value,
    };
    let ty = builder.type_of(value);
    let nearer = match &ty {
        Type::MemRef(memref) => {
            let base = Type::memref([], memref.element.clone(), None, memref.memory_space().cloned());
            let results = [vec![base], vec![Type::Index; 1 + 2 * memref.sizes().len()]].concat();
            let fields = builder.values("memref.extract_strided_metadata", OpParts::new([value], results));
            push(builder, Word::AddressOf(value));
            return fields[1..].iter().for_each(|&field| push(builder, Word::Value(field)));
        }
        Type::Index => convert(builder, "arith.index_cast", value, WORD),
        Type::Float(format) => convert(builder, "arith.bitcast", value, Type::integer(format.width())),
        _ if ty != WORD => convert(builder, "arith.extui", value, WORD),
        _ => {
            builder.op("func.call", OpParts::new([value], []).with("callee", Attribute::symbol(PUSH)));
            return;
        }
    };
    push(builder, Word::Value(nearer));
}

/// A view of bytes that start at `address`. No op asks for their number, so the descriptor leaves it out.
fn memref_at(builder: &mut Builder, address: ValueId, sizes: &[ValueId], ty: Type) -> ValueId {
    let space = ty.shaped().and_then(|memref| memref.memory_space()).cloned();
    let pointer =
        space.as_ref().and_then(Attribute::as_integer).map_or("ptr".into(), |it| format!("ptr<{it}>"));
    let fields =
        Type::dialect(&format!("!llvm.struct<({pointer}, {pointer}, i64, array<1 x i64>, array<1 x i64>)>"));
    let pointer = convert(builder, "llvm.inttoptr", address, Type::dialect(&format!("!llvm.{pointer}")));
    let mut descriptor = builder.value("llvm.mlir.zero", OpParts::new([], [fields.clone()]));
    for field in [0, 1] {
        let parts = OpParts::new([descriptor, pointer], [fields.clone()]);
        descriptor = builder.value("llvm.insertvalue", parts.with("position", Attribute::i64_array([field])));
    }
    let bytes = Type::memref([None], Type::integer(8), None, space);
    let bytes = convert(builder, "builtin.unrealized_conversion_cast", descriptor, bytes);
    let shift = constant(builder, Attribute::index(0));
    builder.value("memref.view", OpParts::grouped(&[&[bytes], &[shift], sizes], [ty]))
}
