//! Joins all device code of a program in one module of `llvm` alone, for LLVM's back ends.

use std::convert::Infallible;

use egret_ir::{Attribute, Diagnostic, Diagnostics, Module, Op, OpId, Order, Step, Traits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Vendor, convert};
use crate::gpu::MODULE;
use crate::gpu::function::KERNEL;
use crate::to_llvm::runtime::linkage;

/// The names that `ptxas` takes as keywords.
const PTX_WORDS: [&str; 3] = ["WARP_SZ", "function_name", "inlined_at"];

/// A kernel, and what it is called in machine code.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The name of its `gpu.module`.
    pub module: String,
    /// Its name there.
    pub kernel: String,
    /// Its symbol.
    pub symbol: String,
}

/// The code of each `gpu.module` of a valid module, with a bare pointer for each buffer that a kernel takes.
pub fn link(module: &Module, vendor: &dyn Vendor) -> Result<(Module, Vec<Entry>), Diagnostics> {
    let (mut code, entries) = merge(module, vendor);
    if entries.is_empty() {
        return Err(Diagnostic::new("this program has no kernel").into());
    }
    convert(&mut code, vendor, true)?;
    check_calls(&code, vendor)?;
    let Ok(_) = code.rewrite::<Infallible>(code.root(), Order::InnerFirst, |builder, op| {
        Ok(vendor.translate(builder, op).map_or(Step::Keep, Step::Replace))
    });
    let members = code.ops(code.body()).to_vec().into_iter().map(|id| {
        let (op, mut parts) = (code.op(id), code.op(id).parts());
        if op.name() != "llvm.func" || op.entry(0).is_none() {
            return id;
        }
        // Any function may hold a barrier.
        parts.set("convergent", Attribute::unit());
        parts.set("no_unwind", Attribute::unit());
        parts.set("linkage", linkage(if op.attribute(KERNEL).is_some() { "external" } else { "internal" }));
        vendor.translate_marks(op, &mut parts);
        code.create_op("llvm.func", parts)
    });
    let members = members.collect();
    code.set_ops(code.body(), members);
    Ok((code, entries))
}

fn is_declaration(op: Op) -> bool {
    op.traits().contains(Traits::FUNCTION_LIKE) && op.entry(0).is_none()
}

/// A name that is not `taken`, and that the assemblers of both vendors read as a plain symbol.
fn fresh_symbol(name: &str, taken: &mut FxHashSet<String>) -> String {
    let mut stem = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
        stem.insert(0, 'k');
    }
    let mut candidates = [stem.clone()].into_iter().chain((taken.len()..).map(|it| format!("{stem}_{it}")));
    candidates.find(|it| taken.insert(it.clone())).expect("numbers do not run out")
}

fn merge(module: &Module, vendor: &dyn Vendor) -> (Module, Vec<Entry>) {
    let holders: Vec<Op> = module.walk(module.root()).filter(|op| op.name() == MODULE).collect();
    let members =
        |holder: &Op| holder.entry(0).map_or(&[][..], |it| module.ops(it)).iter().map(|&it| module.op(it));
    let foreign =
        holders.iter().flat_map(members).filter(|&op| is_declaration(op)).filter_map(Op::symbol_name);
    let reserved = vendor.supplied().iter().copied().chain(PTX_WORDS);
    let mut taken: FxHashSet<String> = foreign.chain(reserved).map(str::to_owned).collect();
    let (mut code, mut entries, mut declared) = (module.fork(&[]), Vec::new(), FxHashSet::default());
    for holder in &holders {
        let defined = members(holder).filter(|&op| !is_declaration(op)).filter_map(Op::symbol_name);
        let symbols: FxHashMap<&str, String> = defined.map(|it| (it, fresh_symbol(it, &mut taken))).collect();
        for member in members(holder).filter(|&op| !is_declaration(op) || declared.insert(op.symbol_name())) {
            let copy = code.import(module, member.id());
            code.append_op(code.body(), copy);
            rename(&mut code, copy, &symbols);
            let name = member.symbol_name().filter(|_| member.attribute(KERNEL).is_some());
            if let Some((kernel, symbol)) = name.and_then(|name| symbols.get_key_value(name)) {
                let module = holder.symbol_name().unwrap_or_default().into();
                entries.push(Entry { module, kernel: (*kernel).into(), symbol: symbol.clone() });
            }
        }
    }
    (code, entries)
}

fn rename(code: &mut Module, member: OpId, symbols: &FxHashMap<&str, String>) {
    let op = code.op(member);
    match op.symbol_name().and_then(|name| symbols.get(name)).map(Attribute::string) {
        Some(name) if op.property("sym_name").is_some() => code.set_property(member, "sym_name", Some(name)),
        Some(name) => code.set_attribute(member, "sym_name", Some(name)),
        None => {}
    }
    for user in code.walk(member).map(Op::id).collect::<Vec<_>>() {
        for (property, value) in code.op(user).properties().to_vec() {
            if let Some(symbol) = value.as_symbol().and_then(|name| symbols.get(name)) {
                code.set_property(user, &property, Some(Attribute::symbol(symbol)));
            }
        }
    }
}

/// There is no library to link with.
fn check_calls(code: &Module, vendor: &dyn Vendor) -> Result<(), Diagnostic> {
    let symbols = code.symbols();
    for op in code.walk(code.root()) {
        let names = op.properties().iter().filter_map(|entry| entry.1.as_symbol());
        let is_missing = |name: &&str| symbols.get(*name).is_some_and(|&it| is_declaration(code.op(it)));
        let is_supplied = |name: &&str| name.starts_with("llvm.") || vendor.supplied().contains(name);
        if let Some(name) = names.filter(is_missing).find(|name| !is_supplied(name)) {
            return Err(op.error(format!("this needs the function `@{name}`, which a GPU does not have")));
        }
    }
    Ok(())
}
