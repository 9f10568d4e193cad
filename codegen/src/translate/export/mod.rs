//! Writes the `llvm` dialect as LLVM's text, and has LLVM read that.
//!
//! Each line remembers its op, so that what LLVM refuses is reported there. Start reading at [`export`].

mod attributes;
mod bulk;
mod calls;
mod constants;
mod function;
mod globals;
mod initialisers;
mod instructions;
mod layout;
mod locate;
mod types;

use std::cell::{Cell, RefCell};

use egret_ir::{Attribute, AttributeKind, BlockId, Diagnostic, Op, OpId, Outline};
use inkwell::context::Context;
use inkwell::module::Module;
use rustc_hash::FxHashMap;

use super::names::quoted;

/// The error follows the name of the op at fault.
type Written<T = String> = Result<T, String>;

struct Exporter<'m> {
    context: &'m Context,
    module: &'m egret_ir::Module,
    text: String,
    /// The op behind each line of `text`.
    origins: Vec<OpId>,
    types: RefCell<types::Table>,
    /// LLVM's number for each value that is no constant, by its index.
    numbers: Vec<u32>,
    labels: FxHashMap<BlockId, String>,
    /// How many members of aggregate constants have been written.
    members: Cell<u64>,
    bulk: RefCell<Vec<bulk::Bulk>>,
    /// Present if the promises that have no translation are to be written for the verifier.
    outline: Option<Outline<'m>>,
}

/// Translates a module of the `llvm` dialect, which is verified first, to LLVM IR.
///
/// Debug info, alias metadata and loop annotations are left out. The error names the first op that cannot
/// be translated, or that LLVM refuses.
pub fn export<'c>(context: &'c Context, module: &egret_ir::Module) -> Result<Module<'c>, Diagnostic> {
    write(context, module, None)
}

/// Like [`export`], but each promise that it leaves out becomes metadata that only the verifier can read.
pub fn export_for_proof<'c>(
    context: &'c Context,
    module: &egret_ir::Module,
) -> Result<Module<'c>, Diagnostic> {
    write(context, module, Some(Outline::new(module)))
}

fn write<'c, 'm>(
    context: &'c Context,
    module: &'m egret_ir::Module,
    outline: Option<Outline<'m>>,
) -> Result<Module<'c>, Diagnostic>
where
    'c: 'm,
{
    module.verify().map_err(|errors| errors.as_slice()[0].clone())?;
    let mut exporter = Exporter {
        context,
        module,
        text: String::new(),
        origins: Vec::new(),
        types: RefCell::default(),
        numbers: vec![0; module.value_count()],
        labels: FxHashMap::default(),
        members: Cell::new(0),
        bulk: RefCell::default(),
        outline,
    };
    let root = module.op(module.root());
    exporter.line(root, layout::header(root))?;
    // LLVM wants the target first, and a struct before its use.
    let after_header = exporter.text.len();
    exporter.whole_module()?;
    let definitions = exporter.types.take().definitions;
    exporter.origins.splice(..0, definitions.lines().map(|_| module.root()));
    exporter.text.insert_str(after_header, &definitions);
    let exported = locate::read(context, module, &exporter.text, &exporter.origins)?;
    exporter.bulk.take().iter().for_each(|bulk| bulk.give_to(&exported));
    Ok(exported)
}

fn blame(op: Op, message: String) -> Diagnostic {
    op.error(format!("`{}` {message}", op.name()))
}

/// The name of an op of the dialect, without its prefix.
fn short_name(op: Op<'_>) -> Written<&str> {
    let name = op.name().strip_prefix("llvm.").filter(|_| op.is_known());
    name.ok_or_else(|| {
        "cannot be translated to LLVM IR; it must be lowered to the `llvm` dialect first".into()
    })
}

fn string(value: &Attribute) -> Written {
    match value.kind() {
        AttributeKind::String(bytes, _) => Ok(quoted(bytes)),
        _ => Err(format!("has `{value}` where a string is needed")),
    }
}

fn symbol(value: &Attribute) -> Written {
    Ok(format!(
        "@{}",
        quoted(value.as_symbol().ok_or_else(|| format!("has `{value}` where a symbol is needed"))?)
    ))
}

/// A property that the verifier has seen to be there.
fn property<'m>(op: Op<'m>, name: &str) -> Written<&'m Attribute> {
    op.property(name).ok_or_else(|| format!("needs the property `{name}`"))
}

fn list<'m>(op: Op<'m>, name: &str) -> &'m [Attribute] {
    op.property(name).and_then(Attribute::as_array).unwrap_or_default()
}

/// `text` if the op has the property `name`.
fn marked(op: Op, name: &str, text: &'static str) -> &'static str {
    if op.property(name).is_some() { text } else { "" }
}

/// `before` and the number in the property `name`, unless that is absent or zero.
fn numbered(op: Op, name: &str, before: &str) -> String {
    let number = op.property(name).and_then(Attribute::as_bits).filter(|&number| number != 0);
    number.map(|number| format!("{before}{number}")).unwrap_or_default()
}

fn joined(items: impl IntoIterator<Item = Written>) -> Written {
    Ok(items.into_iter().collect::<Written<Vec<_>>>()?.join(", "))
}

impl Exporter<'_> {
    fn line(&mut self, op: Op, text: Written) -> Result<(), Diagnostic> {
        for line in text.map_err(|message| blame(op, message))?.lines() {
            self.text.extend([line, "\n"]);
            self.origins.push(op.id());
        }
        Ok(())
    }

    fn whole_module(&mut self) -> Result<(), Diagnostic> {
        let module = self.module;
        let (root, ops) =
            (module.op(module.root()), module.ops(module.body()).iter().map(|&op| module.op(op)));
        let mut metadata = globals::Metadata::new(root);
        for op in ops.clone() {
            match short_name(op).map_err(|message| blame(op, message))? {
                "func" => self.function(op)?,
                "mlir.global_ctors" | "mlir.global_dtors" => {}
                _ => self.line(op, self.global(op, &mut metadata))?,
            }
        }
        for kind in ["ctors", "dtors"] {
            let name = format!("llvm.mlir.global_{kind}");
            let all: Vec<Op> = ops.clone().filter(|op| op.name() == name).collect();
            if let Some(&first) = all.first() {
                self.line(first, globals::routines(kind, &all))?;
            }
        }
        self.line(root, Ok(metadata.text()))
    }
}
