//! Carries back what has changed along the edges: incoming values, cases, and the order of successors.

use egret_rules::{Block, InstKind, Role, ValueId};
use inkwell::llvm_sys::core::*;
use rustc_hash::FxHashMap;

use super::constants;
use super::writer::Writer;
use crate::handle::{BlockHandle, Handle};

impl Writer<'_> {
    pub fn update_edges(&self) {
        let body = self.body;
        let ends: Vec<ValueId> = body.blocks.iter().filter_map(|block| block.insts.last().copied()).collect();
        let handles: Vec<BlockHandle> = ends.iter().map(|&end| self.handle(end).block()).collect();
        let numbers: FxHashMap<BlockHandle, u32> = handles.iter().copied().zip(0..).collect();
        // A phi lists a predecessor once for each edge from it.
        let mut sources = vec![Vec::new(); handles.len()];
        body.edges().for_each(|(from, to)| sources[to as usize].push(handles[from as usize]));
        for (((block, end), sources), predecessors) in
            body.blocks.iter().zip(ends).zip(sources).zip(body.predecessors())
        {
            for &phi in block.insts.iter().filter(|&&value| body[value].kind == InstKind::Phi) {
                let incoming = |from: BlockHandle| {
                    let edge = predecessors.partition_point(|&other| other < numbers[&from]);
                    self.handle(body.resolve(body[phi].operands[edge]))
                };
                self.update_phi(self.handle(phi), &sources, incoming);
            }
            match (body[end].kind, body[end].role, &block.successors[..]) {
                (_, Role::Switch, _) => self.update_cases(block, end),
                (InstKind::Branch, _, &[first, _]) => {
                    self.order_successors(self.handle(end), handles[first as usize])
                }
                _ => {}
            }
        }
    }

    fn update_phi(&self, phi: Handle, sources: &[BlockHandle], incoming: impl Fn(BlockHandle) -> Handle) {
        if phi.operands().len() == 0 {
            for &(mut from) in sources {
                unsafe { LLVMAddIncoming(phi.0, &mut incoming(from).0, &mut from.0, 1) }
            }
        }
        for ((from, old), index) in phi.incoming().zip(0..) {
            Some(incoming(from)).filter(|&new| new != old).inspect(|&new| phi.set_operand(index, new));
        }
    }

    fn update_cases(&self, block: &Block, switch: ValueId) {
        let ty = self.body[self.body[switch].operands[0]].ty;
        for (&case, successor) in block.cases.iter().zip(1..) {
            unsafe {
                LLVMSetSwitchCaseValue(
                    self.handle(switch).0,
                    successor,
                    constants::make(self.types, case, ty).0,
                )
            }
        }
    }

    /// The last two operands of `!prof` are the weights of the successors.
    fn order_successors(&self, branch: Handle, first: BlockHandle) {
        let Some(old_first) = branch.successors().next().filter(|&old| old != first) else { return };
        unsafe {
            LLVMSetSuccessor(branch.0, 0, first.0);
            LLVMSetSuccessor(branch.0, 1, old_first.0);
            let kind = LLVMGetMDKindIDInContext(self.types.context, c"prof".as_ptr(), 4);
            let Some(profile) = Handle::new(LLVMGetMetadata(branch.0, kind)) else { return };
            let mut parts: Vec<_> = profile.operands().map(|part| LLVMValueAsMetadata(part.0)).collect();
            if let [_, .., taken, not_taken] = &mut parts[..] {
                std::mem::swap(taken, not_taken);
                let node = LLVMMDNodeInContext2(self.types.context, parts.as_mut_ptr(), parts.len());
                LLVMSetMetadata(branch.0, kind, LLVMMetadataAsValue(self.types.context, node));
            }
        }
    }
}
