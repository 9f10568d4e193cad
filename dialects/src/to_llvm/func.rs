//! Functions, calls and returns, and the wrappers for C.

use egret_ir::{Attribute, Builder, FunctionType, Module, Op, OpParts, RegionId, Type, ValueId};
use egret_passes::{Conversion, Converting, cast};
use rustc_hash::FxHashSet;

use super::Converted;
use super::code::Code;
use super::convention::{Crossing, Parameter, Signature, move_descriptors};
use super::runtime::{Runtime, linkage};
use super::types::{function, packed, pointer};
use crate::build::Mixed;

const C_INTERFACE: &str = "llvm.emit_c_interface";
pub const LINKAGE: &str = "llvm.linkage";

pub fn patterns<'a>(conversion: Conversion<'a>, runtime: &'a Runtime) -> Conversion<'a> {
    conversion
        .pattern("func.func", |builder, it| define(builder, it, runtime))
        .pattern("func.return", |builder, it| leave(builder, it, runtime))
        .pattern("func.call", |builder, it| call(builder, it, runtime))
        .pattern("func.call_indirect", |builder, it| call(builder, it, runtime))
        .pattern("func.constant", |builder, it| {
            let op = builder.module().op(it.op);
            let (Type::Function(ty), Some(name)) = (op.result_type(0), op.property("value")) else {
                return Ok(None);
            };
            let parts = OpParts::new([], [pointer()]).with("global_name", name.clone());
            Ok(Signature::of(op, ty, runtime)?.map(|_| builder.values("llvm.mlir.addressof", parts)))
        })
}

fn define(builder: &mut Builder, it: &Converting, runtime: &Runtime) -> Converted {
    let op = builder.module().op(it.op);
    let Some(Type::Function(ty)) = op.property("function_type").and_then(Attribute::as_type) else {
        return Ok(None);
    };
    let Some(signature) = Signature::of(op, ty, runtime)? else { return Ok(None) };
    let name = op.symbol_name().filter(|name| !name.is_empty() && !name.contains('\0'));
    let name = name.ok_or_else(|| op.error("LLVM cannot have a function of this name"))?.to_owned();
    let (mut parts, has_body) = (header(op, &signature), op.entry(0).is_some());
    let wants_wrapper = op.attribute(C_INTERFACE).is_some() && !runtime.options.bare_pointers;
    let wrapper =
        wants_wrapper.then(|| Wrapper { name: format!("_mlir_ciface_{name}"), signature: &signature });
    if let Some(wrapper) = &wrapper
        && runtime.lookup(builder, it.op, &wrapper.name).is_some()
    {
        let message = format!("the C interface is called `@{}`, but that name is taken", wrapper.name);
        return Err(builder.module().op(it.op).error(message));
    }
    match &wrapper {
        _ if has_body => convert_body(builder, it, &signature)?,
        Some(wrapper) => {
            parts.regions[0] = wrapper.call_of_c(builder);
            parts.set("linkage", linkage("private"));
        }
        None => {}
    }
    builder.op("llvm.func", parts);
    if let Some(wrapper) = wrapper {
        let body =
            if has_body { wrapper.call_from_c(builder, &name) } else { builder.module_mut().create_region() };
        let mut parts = OpParts::default().with_region(body).with("function_type", wrapper.ty());
        parts.attributes.push((C_INTERFACE.into(), Attribute::unit()));
        builder.op("llvm.func", parts.with("sym_name", Attribute::string(&wrapper.name)));
    }
    Ok(Some(Vec::new()))
}

/// The parts of the `llvm.func` for a function.
fn header(op: Op, signature: &Signature) -> OpParts {
    let mut parts = op.parts().with("function_type", signature.ty());
    parts.attributes.retain(|entry| &*entry.0 != LINKAGE);
    parts.properties.extend(op.attribute(LINKAGE).map(|it| ("linkage".into(), it.clone())));
    parts.properties.retain(|entry| &*entry.0 != "res_attrs" || signature.results.len() == 1);
    if let Some(all) = op.property("arg_attrs").and_then(Attribute::as_array) {
        // What is said of a memref does not hold of each of its fields.
        let spread = |(parameter, own): (&Parameter, &Attribute)| match parameter.pieces.len() {
            1 => vec![own.clone()],
            several => vec![Attribute::dictionary(Vec::new()); several],
        };
        let all: Vec<_> = signature.parameters.iter().zip(all).flat_map(spread).collect();
        parts.properties.retain(|entry| &*entry.0 != "arg_attrs");
        if all.iter().any(|own| own.as_dictionary().is_some_and(|entries| !entries.is_empty())) {
            parts.set("arg_attrs", Attribute::array(all));
        }
    }
    parts
}

fn convert_body(
    builder: &mut Builder,
    it: &Converting,
    signature: &Signature,
) -> Result<(), egret_ir::Diagnostic> {
    let region = builder.module().op(it.op).regions()[0];
    let entry = builder.module().blocks(region)[0];
    let (old, mut new) = (builder.module().arguments(entry).to_vec(), Vec::new());
    for (parameter, old) in signature.parameters.iter().zip(old) {
        if parameter.original == parameter.converted {
            new.push(old);
            continue;
        }
        let module = builder.module_mut();
        let passed: Vec<_> =
            parameter.pieces.iter().map(|it| module.append_argument(entry, it.1.clone())).collect();
        let back = builder.at_start(entry, |builder| {
            let value = parameter.pack(builder, &passed);
            cast(builder, value, &parameter.original)
        });
        builder.module_mut().replace(old, back);
        new.extend(passed);
    }
    builder.module_mut().set_arguments(entry, new);
    // Any other block is converted with the branches to it.
    orphans(builder.module(), region).into_iter().try_for_each(|block| it.convert_block(builder, block))
}

/// The blocks after the entry that nothing branches to.
fn orphans(module: &Module, region: RegionId) -> Vec<egret_ir::BlockId> {
    let blocks = module.blocks(region);
    let targets: FxHashSet<_> =
        blocks.iter().filter_map(|&it| module.last_op(it)).flat_map(Op::successors).collect();
    blocks[1..].iter().filter(|block| !targets.contains(block)).copied().collect()
}

fn leave(builder: &mut Builder, it: &Converting, runtime: &Runtime) -> Converted {
    if builder.module().op(it.op).parent().is_none_or(|parent| parent.name() != "llvm.func") {
        return Ok(None);
    }
    let mut values = it.operands.clone();
    move_descriptors(builder, runtime, it.op, Crossing::Leaving, &mut values)?;
    let types: Vec<Type> = builder.module().types_of(&values).cloned().collect();
    if let Some(ty) = packed(&types).filter(|_| values.len() > 1) {
        values = vec![builder.aggregate(&ty, &values)];
    }
    Ok(Some(builder.values("llvm.return", OpParts::new(values, []))))
}

fn call(builder: &mut Builder, it: &Converting, runtime: &Runtime) -> Converted {
    let op = builder.module().op(it.op);
    let name = op.property("callee").and_then(Attribute::as_symbol).map(str::to_owned);
    let first = usize::from(name.is_none());
    let types = |values| op.module().types_of(values).cloned().collect();
    let ty = FunctionType { inputs: types(&op.operands()[first..]), results: types(op.results()) };
    let Some(signature) = Signature::of(op, &ty, runtime)? else { return Ok(None) };
    let operands = [&it.operands[..first], &signature.unpack(builder, &it.operands[first..])].concat();
    let mut results = match builder.call(name.as_deref(), &operands, signature.result()) {
        Some(all) if it.results.len() > 1 => {
            it.results.iter().zip(0..).map(|(ty, at)| builder.extract(all, &[at], ty)).collect()
        }
        at_most_one => Vec::from_iter(at_most_one),
    };
    move_descriptors(builder, runtime, it.op, Crossing::Arriving, &mut results)?;
    Ok(Some(results))
}

/// A function as C sees it: a memref is a pointer to its descriptor, and a struct is returned through a
/// pointer before the other parameters.
struct Wrapper<'s> {
    name: String,
    signature: &'s Signature,
}

impl Wrapper<'_> {
    /// The result, if it goes through memory.
    fn indirect_result(&self) -> Option<Type> {
        self.signature.result().filter(|ty| ty.dialect_body("!llvm.struct").is_some())
    }

    fn direct_result(&self) -> Option<Type> {
        self.signature.result().filter(|_| self.indirect_result().is_none())
    }

    fn inputs(&self) -> Vec<Type> {
        let passed = |it: &Parameter| if it.is_memref() { pointer() } else { it.converted.clone() };
        self.indirect_result()
            .map(|_| pointer())
            .into_iter()
            .chain(self.signature.parameters.iter().map(passed))
            .collect()
    }

    fn ty(&self) -> Type {
        function(&self.inputs(), self.direct_result().as_ref())
    }

    /// The body of the wrapper, which calls `callee`.
    fn call_from_c(&self, builder: &mut Builder, callee: &str) -> RegionId {
        builder.region(&self.inputs(), |builder, passed| {
            let (slot, passed) = passed.split_at(usize::from(self.indirect_result().is_some()));
            let argument = |(parameter, &value): (&Parameter, &ValueId)| {
                if parameter.is_memref() { builder.read(value, &parameter.converted) } else { value }
            };
            let arguments: Vec<_> = self.signature.parameters.iter().zip(passed).map(argument).collect();
            let operands = self.signature.unpack(builder, &arguments);
            let mut result = builder.call(Some(callee), &operands, self.signature.result());
            if let Some(&slot) = slot.first() {
                builder.write(result.take().expect("the slot is for a result"), slot);
            }
            builder.op("llvm.return", OpParts::new(result, []));
        })
    }

    /// A body for the declared function, which calls the wrapper that C defines.
    fn call_of_c(&self, builder: &mut Builder) -> RegionId {
        builder.region(&self.signature.inputs(), |builder, passed| {
            let slot = self.indirect_result().map(|ty| (builder.reserve(&ty, Mixed::Static(1)), ty));
            let mut operands = Vec::from_iter(slot.as_ref().map(|slot| slot.0));
            for (parameter, value) in
                self.signature.parameters.iter().zip(self.signature.pack(builder, passed))
            {
                operands.push(if parameter.is_memref() { builder.spill(value) } else { value });
            }
            let result = builder.call(Some(&self.name), &operands, self.direct_result());
            let result = result.or_else(|| slot.map(|(slot, ty)| builder.read(slot, &ty)));
            builder.op("llvm.return", OpParts::new(result, []));
        })
    }
}
