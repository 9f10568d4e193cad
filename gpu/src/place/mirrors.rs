//! Calls the functions of `mirrors.mlir`, and adds them to the module for each type of element.

use egret_dialects::internals::Build;
use egret_ir::{
    Attribute, Builder, Diagnostic, Location, Module, Op, OpId, OpParts, Order, Source, Step, Type, ValueId,
};
use egret_kernels::internals::flat;

use super::accesses::Need;
use crate::classes::{callee, parameters, returns};
use crate::layout::{address, flattened};

pub struct Mirrors {
    /// No symbol of the module starts with it.
    prefix: String,
    elements: Vec<Type>,
}

fn call(builder: &mut Builder, name: &str, operands: &[ValueId], results: Vec<Type>) -> Vec<ValueId> {
    builder
        .values("func.call", OpParts::new(operands.to_vec(), results).with("callee", Attribute::symbol(name)))
}

impl Mirrors {
    pub fn new(module: &Module, mut elements: Vec<Type>) -> Self {
        let (symbols, mut prefix) = (module.symbols(), String::from("egret_gpu."));
        while symbols.keys().any(|name| name.starts_with(&prefix)) {
            prefix.insert(0, '_');
        }
        elements.sort_by_cached_key(Type::to_string);
        elements.dedup();
        Self { prefix, elements }
    }

    /// `None` if no buffer of such elements is ever mirrored.
    fn name(&self, builder: &Builder, memref: ValueId, function: &str) -> Option<String> {
        let element = builder.module().type_of(memref).element();
        self.elements.contains(element).then(|| format!("{}{element}.{function}", self.prefix))
    }

    /// Makes the table cover a memref with strides. A new one has no elements worth copying.
    pub fn note(&self, builder: &mut Builder, memref: ValueId, is_new: bool) {
        if let Some(name) = self.name(builder, memref, "note") {
            let operands = [flattened(builder, memref), builder.constant(Attribute::boolean(is_new))];
            call(builder, &name, &operands, Vec::new());
        }
    }

    /// The mirror of a flat buffer that has been noted.
    pub fn to_device(&self, builder: &mut Builder, buffer: ValueId, writes: bool) -> ValueId {
        let name = self.name(builder, buffer, "to_device").expect("the elements of each launch are listed");
        let operands = [address(builder, buffer), builder.constant(Attribute::boolean(writes))];
        call(builder, &name, &operands, vec![flat(builder.type_of(buffer).element())])[0]
    }

    pub fn to_host(&self, builder: &mut Builder, memref: ValueId, need: Need) {
        if let Some(name) = self.name(builder, memref, "to_host") {
            let operands = [address(builder, memref), builder.index(need as i64)];
            call(builder, &name, &operands, Vec::new());
        }
    }

    /// Each of the `entries` is made to leave no mirror behind.
    pub fn define(&self, module: &mut Module, entries: Vec<OpId>) -> Result<(), Diagnostic> {
        for entry in entries {
            let outer = self.separate(module, entry);
            let ends: Vec<Op> = returns(module, outer).collect();
            for (block, end) in
                ends.into_iter().filter_map(|end| Some((end.block()?, end.id()))).collect::<Vec<_>>()
            {
                module.set_ops(block, module.ops(block).iter().copied().filter(|&op| op != end).collect());
                let mut builder = Builder::new(module, block);
                for element in &self.elements {
                    call(&mut builder, &format!("{}{element}.release_all", self.prefix), &[], Vec::new());
                }
                builder.append(end);
            }
        }
        for element in &self.elements {
            let text =
                include_str!("mirrors.mlir").replace("@mirrors.", &format!("@{}{element}.", self.prefix));
            let source = Source::new("mirrors.mlir", &text.replace("xf32", &format!("x{element}")));
            let mut helpers = Module::parse(&source, module.registry())?;
            forget_places(&mut helpers)?;
            for &op in helpers.ops(helpers.body()) {
                let copy = module.import(&helpers, op);
                module.append_op(module.body(), copy);
            }
        }
        Ok(())
    }

    /// The function that outside callers enter. If the module calls `entry` too, those calls go past it.
    fn separate(&self, module: &mut Module, entry: OpId) -> OpId {
        let name = module.op(entry).symbol_name().unwrap_or_default();
        let is_call = |op: &Op| callee(*op) == Some(name);
        let calls: Vec<OpId> = module.walk(module.root()).filter(is_call).map(Op::id).collect();
        if calls.is_empty() {
            return entry;
        }
        let (inner, mut parts) = (format!("{}inner.{name}", self.prefix), module.op(entry).parts());
        let types: Vec<Type> = module.types_of(parameters(module, entry)).cloned().collect();
        let results = match parts.get("function_type").and_then(Attribute::as_type) {
            Some(Type::Function(signature)) => signature.results.clone(),
            _ => Vec::new(),
        };
        calls.into_iter().for_each(|op| module.set_property(op, "callee", Some(Attribute::symbol(&inner))));
        module.set_property(entry, "sym_name", Some(Attribute::string(&inner)));
        module.set_property(entry, "sym_visibility", Some(Attribute::string("private")));
        module.set_attribute(entry, "llvm.emit_c_interface", None);
        let top = module.body();
        let mut builder = Builder::new(module, top);
        parts.regions[0] = builder.region(&types, |builder, arguments| {
            let results = call(builder, &inner, arguments, results);
            builder.op("func.return", OpParts::new(results, []));
        });
        builder.op("func.func", parts)
    }
}

/// The helpers' places would be read as places in the user's file, when one of their ops fails at run time.
fn forget_places(helpers: &mut Module) -> Result<bool, Diagnostic> {
    helpers.rewrite(helpers.root(), Order::InnerFirst, |builder, op| {
        let op = builder.module().op(op);
        if op.location().offset().is_none() {
            return Ok(Step::Keep);
        }
        let (name, parts) = (op.name().to_owned(), op.parts().at(Location::default()));
        let copy = builder.module_mut().create_op(&name, parts);
        builder.append(copy);
        Ok(Step::Replace(builder.module().op(copy).results().to_vec()))
    })
}
