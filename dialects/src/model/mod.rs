//! Reads the functions of a module into the verifier's model.
//!
//! A value is its lanes. One whose type has no model is a single lane that only names it, and no
//! defined op may look into that. Regions become blocks, and their arguments phis.

mod branches;
mod globals;
mod ops;
mod structured;
mod types;

use egret_ir::{BlockId, Module, Op, Outline, PrintOptions, Traits, ValueId};
use egret_passes::Spellings;
use egret_rules::model::{Builder, Function, Lane, Unsupported};
use egret_rules::{Library, Scalar};
use rustc_hash::FxHashMap;

use globals::Globals;
use types::Types;

/// A label shows at most this many characters of its op.
const MAX_TEXT: usize = 160;

type Result<T> = std::result::Result<T, Unsupported>;

/// The model of each function of `module` that has a body, with `index` at `index_width` bits.
///
/// `module` must be valid. A function in a nested module is named as `outer::inner::f`, where a
/// module without a name counts as `builtin.module#0`, `builtin.module#1` and so on.
pub fn models(module: &Module, library: &Library, index_width: u32) -> Vec<(String, Result<Function>)> {
    let spellings = Spellings::new(library).map_err(|error| Unsupported(error.message().to_owned()));
    let (mut outline, mut functions) = (Outline::new(module), Vec::new());
    find_functions(module.op(module.root()), "", &mut functions);
    let mut globals = Globals::new(module);
    let read = |(name, function): (String, Op<'_>)| {
        let model = spellings.as_ref().map_err(Clone::clone).and_then(|spellings| {
            let (builder, types) = (Builder::new(library, &name), Types { index_width });
            let (outline, globals, values) = (&mut outline, &mut globals, FxHashMap::default());
            Reader { module, library, spellings, outline, globals, types, builder, values }
                .function(module.op(function.id()))
        });
        (name, model)
    };
    functions.into_iter().map(read).collect()
}

/// The text of each function that [`models`] has, which tells whether a pass changed it.
pub fn function_texts(module: &Module) -> Vec<String> {
    let mut functions = Vec::new();
    find_functions(module.op(module.root()), "", &mut functions);
    let options = PrintOptions::GENERIC.with_inline_maps(true);
    functions.into_iter().map(|(_, function)| module.fork(&[function.id()]).print(options)).collect()
}

fn find_functions<'m>(owner: Op<'m>, prefix: &str, functions: &mut Vec<(String, Op<'m>)>) {
    let module = owner.module();
    let blocks = owner.regions().iter().flat_map(|&region| module.blocks(region));
    let mut unnamed = 0..;
    for op in blocks.flat_map(|&block| module.ops(block)).map(|&op| module.op(op)) {
        if op.regions().iter().all(|&region| module.blocks(region).is_empty()) {
            continue;
        }
        let name = match op.symbol_name() {
            Some(name) if name.contains([':', '#', '"']) => format!("{prefix}{name:?}"),
            Some(name) => format!("{prefix}{name}"),
            None => format!("{prefix}{}#{}", op.name(), unnamed.next().unwrap_or(0)),
        };
        if op.traits().contains(Traits::FUNCTION_LIKE) {
            functions.push((name.clone(), op));
        }
        find_functions(op, &(name + "::"), functions);
    }
}

/// Only an op that the verifier has checked is sure to have the parts that its name suggests.
fn checked_name(op: Op<'_>) -> &str {
    if op.is_known() { op.name() } else { "" }
}

fn unsupported(op: Op) -> Unsupported {
    Unsupported(format!("`{}`", op.name()))
}

/// A block of the model that receives values.
struct Target {
    block: u32,
    phis: Vec<Vec<Lane>>,
}

struct Reader<'a, 'm> {
    module: &'m Module,
    library: &'a Library,
    spellings: &'a Spellings<'a>,
    outline: &'a mut Outline<'m>,
    globals: &'a mut Globals<'m>,
    types: Types,
    builder: Builder<'a>,
    values: FxHashMap<ValueId, Vec<Lane>>,
}

impl<'m> Reader<'_, 'm> {
    fn function(mut self, function: Op<'m>) -> Result<Function> {
        let (module, region) = (self.module, function.regions()[0]);
        // An attribute of a parameter may say how it is passed.
        let parts = ["function_type", "arg_attrs", "res_attrs"].map(|name| function.property(name));
        let parts: Vec<String> = parts.into_iter().flatten().map(ToString::to_string).collect();
        self.builder.function.signature = self.outline.self_contained(parts.join(" "));
        let promise = |(name, value): &(_, _)| self.outline.self_contained(format!("{name} = {value}"));
        self.builder.function.promises = function.attributes().iter().map(promise).collect();
        for &argument in module.arguments(module.blocks(region)[0]) {
            let types = self.types.lanes(module.type_of(argument));
            self.values.insert(argument, self.builder.parameter(self.outline.value(argument), &types)?);
        }
        self.region(region, None)?;
        Ok(self.builder.function)
    }

    /// Reads all of `block` but its terminator, and returns that with its label started.
    fn block(&mut self, block: BlockId) -> Result<Op<'m>> {
        let module = self.module;
        let Some((&last, ops)) = module.ops(block).split_last() else {
            return Err(Unsupported("an empty block".to_owned()));
        };
        for op in ops.iter().map(|&op| module.op(op)) {
            let label = self.label(op)?;
            let results = if op.regions().is_empty() { self.plain(op)? } else { self.structured(op, label)? };
            self.builder.function.labels[label].lanes = results.concat();
            self.values.extend(op.results().iter().copied().zip(results));
        }
        self.label(module.op(last))?;
        Ok(module.op(last))
    }

    fn label(&mut self, op: Op<'m>) -> Result<usize> {
        let names: Vec<String> = op.results().iter().map(|&result| self.outline.value(result)).collect();
        let mut text = self.outline.op(op);
        if let Some((end, _)) = text.char_indices().nth(MAX_TEXT) {
            text.replace_range(end.., "…");
        }
        let label = self.builder.label(names.join(", "), text)?;
        self.builder.function.labels[label].identity = self.module.op_identity(op.id()).unwrap_or(0);
        Ok(label)
    }

    /// Makes `arguments` stand for `values`, each under a label of its own.
    fn bind(&mut self, arguments: &[ValueId], values: &[Vec<Lane>]) -> Result<()> {
        for (&argument, lanes) in arguments.iter().zip(values) {
            let label = self.label_argument(argument)?;
            self.builder.function.labels[label].lanes.clone_from(lanes);
            self.values.insert(argument, lanes.clone());
        }
        Ok(())
    }

    fn label_argument(&mut self, argument: ValueId) -> Result<usize> {
        let text = format!("block argument : {}", self.module.type_of(argument));
        let label = self.builder.label(self.outline.value(argument), text)?;
        self.builder.function.labels[label].identity = self.module.value_identity(argument).unwrap_or(0);
        Ok(label)
    }

    /// The lanes of each operand.
    fn operands(&self, op: Op) -> Result<Vec<Vec<Lane>>> {
        let lanes = op.operands().iter().map(|operand| self.values.get(operand).cloned());
        lanes.collect::<Option<_>>().ok_or_else(|| Unsupported("a use before its definition".to_owned()))
    }

    fn result_types(&self, op: Op) -> Vec<Vec<Scalar>> {
        self.module.types_of(op.results()).map(|ty| self.types.lanes(ty)).collect()
    }

    /// A new block whose phis, under the current label, are the results of `op`.
    fn exit_of(&mut self, op: Op) -> Target {
        let (here, block) = (self.builder.block, self.builder.new_block());
        self.builder.block = block;
        let phis = self.result_types(op).iter().map(|types| self.phis(types)).collect();
        self.builder.block = here;
        Target { block, phis }
    }

    /// A new block whose phis are the arguments of `block`.
    fn entry_of(&mut self, block: BlockId) -> Result<Target> {
        let (here, mut target) =
            (self.builder.block, Target { block: self.builder.new_block(), phis: Vec::new() });
        self.builder.block = target.block;
        for &argument in self.module.arguments(block) {
            let label = self.label_argument(argument)?;
            let phis = self.phis(&self.types.lanes(self.module.type_of(argument)));
            self.builder.function.labels[label].lanes.clone_from(&phis);
            self.values.insert(argument, phis.clone());
            target.phis.push(phis);
        }
        self.builder.block = here;
        Ok(target)
    }

    fn phis(&mut self, types: &[Scalar]) -> Vec<Lane> {
        types.iter().map(|&ty| self.builder.phi(ty)).collect()
    }
}
