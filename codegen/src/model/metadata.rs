//! Metadata on instructions: what makes poison becomes steps, and other promises become text.

use std::hash::{DefaultHasher, Hash, Hasher};

use egret_rules::model::Lane;
use inkwell::llvm_sys::LLVMOpcode::{LLVMCall, LLVMInvoke, LLVMLoad, LLVMStore};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMContextRef;
use inkwell::module::Module;
use rustc_hash::FxHashMap;

use super::{Reader, Result};
use crate::handle::Handle;

/// In the order in which they apply.
const MODELLED: [&str; 7] =
    ["range", "nonnull", "align", "nofpclass", "noundef", "dereferenceable", "dereferenceable_or_null"];

/// These promise something. All others are advice, or describe the source.
const PROMISES: [&str; 12] = [
    "tbaa",
    "tbaa.struct",
    "alias.scope",
    "noalias",
    "noalias.addrspace",
    "invariant.load",
    "invariant.group",
    "fpmath",
    "callees",
    "llvm.access.group",
    "llvm.mem.parallel_loop_access",
    "llvm.loop",
];

/// What lies deeper in a node is not told apart.
const MAX_DEPTH: u32 = 24;

pub(super) struct Metadata {
    context: LLVMContextRef,
    names: FxHashMap<u32, &'static str>,
    hashes: FxHashMap<Handle, u64>,
}

impl Metadata {
    pub fn new(module: &Module) -> Self {
        let names = MODELLED
            .into_iter()
            .chain(PROMISES)
            .map(|name| (module.get_context().get_kind_id(name), name))
            .collect();
        Self {
            context: unsafe { LLVMGetModuleContext(module.as_mut_ptr()) },
            names,
            hashes: FxHashMap::default(),
        }
    }

    fn of(&self, instruction: Handle) -> Vec<(&'static str, Handle)> {
        let named = |(kind, node)| {
            Some((*self.names.get(&kind)?, Handle(unsafe { LLVMMetadataAsValue(self.context, node) })))
        };
        instruction.metadata().into_iter().filter_map(named).collect()
    }

    /// The promises without a model, as text that is the same for the same promise in another module.
    pub fn promises(&mut self, instruction: Handle) -> Vec<String> {
        let promises = self.of(instruction).into_iter().filter(|(name, _)| PROMISES.contains(name));
        let text = |(name, node): (&str, Handle)| match name {
            "llvm.loop" => strings(node, 2)
                .into_iter()
                .find(|it| it.ends_with("mustprogress") || it.ends_with("parallel_accesses")),
            _ => Some(format!("!{name} {}", self.digest(node))),
        };
        promises.filter_map(text).collect()
    }

    pub fn digest(&mut self, node: Handle) -> String {
        format!("{:x}", self.hash(node, MAX_DEPTH))
    }

    fn hash(&mut self, node: Handle, depth: u32) -> u64 {
        if let Some(&known) = self.hashes.get(&node) {
            return known;
        }
        let (mut hasher, parts) = (DefaultHasher::new(), operands(node));
        match string(node) {
            Some(text) => text.hash(&mut hasher),
            None if node.is(LLVMIsAConstant) => node.text().hash(&mut hasher),
            // Only its identity sets it apart, so it gets a number.
            None if parts.contains(&node) && strings(node, 1).is_empty() => {
                self.hashes.len().hash(&mut hasher)
            }
            None => parts
                .into_iter()
                .filter(|&part| part != node && depth > 0)
                .for_each(|part| self.hash(part, depth - 1).hash(&mut hasher)),
        }
        *self.hashes.entry(node).or_insert(hasher.finish())
    }
}

fn string(node: Handle) -> Option<String> {
    let mut length = 0;
    let start = node.is(LLVMIsAMDString).then(|| unsafe { LLVMGetMDString(node.0, &mut length) })?;
    Some(
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length as usize) })
            .into_owned(),
    )
}

fn operands(node: Handle) -> Vec<Handle> {
    if !node.is(LLVMIsAMDNode) {
        return Vec::new();
    }
    let mut all = vec![std::ptr::null_mut(); unsafe { LLVMGetMDNodeNumOperands(node.0) } as usize];
    unsafe { LLVMGetMDNodeOperands(node.0, all.as_mut_ptr()) };
    all.into_iter().filter_map(Handle::new).collect()
}

fn strings(node: Handle, depth: u32) -> Vec<String> {
    let below = operands(node)
        .into_iter()
        .filter(|&part| part != node && depth > 0)
        .flat_map(|part| strings(part, depth - 1));
    string(node).into_iter().chain(below).collect()
}

impl Reader<'_, '_> {
    /// The result of a load or a call, as it is under its metadata.
    pub(super) fn apply_metadata(&mut self, instruction: Handle, mut lanes: Vec<Lane>) -> Result<Vec<Lane>> {
        let all = self.shared.metadata.of(instruction);
        for (name, node) in
            MODELLED.into_iter().filter_map(|name| all.iter().copied().find(|it| it.0 == name))
        {
            let numbers = operands(node);
            let value =
                numbers.first().and_then(|&number| crate::patch::constants::integer(number)).unwrap_or(0)
                    as u64;
            let bounds: Vec<Lane> = numbers
                .into_iter()
                .filter(|_| name == "range")
                .map(|bound| self.scalar(bound))
                .collect::<Result<_>>()?;
            for lane in &mut lanes {
                *lane = if name == "range" {
                    self.within(*lane, &bounds)
                } else {
                    self.constrain(*lane, name, value)
                }?;
            }
        }
        Ok(lanes)
    }

    /// What an instruction promises that is neither an access nor a call, the function promises of its block.
    pub(super) fn promise_metadata(&mut self, instruction: Handle) -> Result<()> {
        let is_carried = matches!(instruction.opcode(), LLVMLoad | LLVMStore | LLVMCall | LLVMInvoke);
        for promise in self.shared.metadata.promises(instruction) {
            if promise.starts_with("!fpmath") {
                return super::unsupported("`!fpmath`");
            }
            if promise.starts_with("!invariant") {
                self.builder.inexact("invariant memory has no exact model");
            }
            self.builder
                .function
                .promises
                .extend((!is_carried).then(|| format!("{promise} in block {}", self.builder.block)));
        }
        Ok(())
    }
}
