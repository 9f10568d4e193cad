//! Writes a function. Its nested regions become one list of blocks.

use egret_ir::{BlockId, Op, Type, ValueId};
use rustc_hash::FxHashMap;
use spirv::{Decoration, MemorySemantics, Op as Core, Scope, StorageClass, Word};

use super::{EXTENDED_SET, Section, Writer, enumerant, members, number};
use crate::dialect::{Encoding, word_of};

struct Function<'w, 'm> {
    writer: &'w mut Writer<'m>,
    values: FxHashMap<ValueId, Word>,
    labels: FxHashMap<BlockId, Word>,
}

pub fn write(writer: &mut Writer, op: Op, id: Word) {
    let operands = [writer.ty(&Type::None), id, 0, writer.ty(&Type::function(Vec::new(), Vec::new()))];
    let mut function = Function { writer, values: FxHashMap::default(), labels: FxHashMap::default() };
    function.emit(Core::Function, &operands);
    let label = function.writer.id();
    function.emit(Core::Label, &[label]);
    function.region(op);
    function.emit(Core::FunctionEnd, &[]);
}

impl Function<'_, '_> {
    fn emit(&mut self, code: Core, operands: &[Word]) {
        self.writer.emit(Section::Functions, code, operands);
    }

    /// The first block continues the one before `owner`, and what follows `owner` continues the last.
    fn region(&mut self, owner: Op) {
        let module = owner.module();
        let blocks = module.blocks(owner.regions()[0]);
        let labels: Vec<Word> = blocks[1..].iter().map(|_| self.writer.id()).collect();
        self.labels.extend(blocks[1..].iter().copied().zip(labels.iter().copied()));
        for (position, &block) in blocks.iter().enumerate() {
            if position > 0 {
                self.emit(Core::Label, &[labels[position - 1]]);
            }
            let (&last, others) = module.ops(block).split_last().expect("a block has a terminator");
            others.iter().for_each(|&op| self.op(module.op(op)));
            match (owner.name(), position, &labels[..]) {
                ("spirv.mlir.selection", 0, &[.., merge]) => self.emit(Core::SelectionMerge, &[merge, 0]),
                ("spirv.mlir.loop", 1, &[.., latch, merge]) => self.emit(Core::LoopMerge, &[merge, latch, 0]),
                _ => {}
            }
            self.op(module.op(last));
        }
    }

    fn op(&mut self, op: Op) {
        let mut operands: Vec<Word> = op.operands().iter().map(|value| self.values[value]).collect();
        operands.extend(op.successors().iter().map(|block| self.labels[block]));
        let id = match op.name() {
            "spirv.mlir.selection" | "spirv.mlir.loop" => return self.region(op),
            "spirv.mlir.merge" => return,
            "spirv.Branch" => return self.emit(Core::Branch, &operands),
            "spirv.BranchConditional" => return self.emit(Core::BranchConditional, &operands),
            "spirv.Return" => return self.emit(Core::Return, &[]),
            "spirv.Constant" | "spirv.Undef" => {
                let bits = op.property("value").and_then(|value| value.as_bits());
                self.writer.constant(op.result_type(0), bits.map(|bits| bits as u64))
            }
            "spirv.mlir.addressof" | "spirv.mlir.referenceof" => self.writer.symbol(&op.properties()[0].1),
            _ => return self.instruction(op, operands),
        };
        self.values.insert(op.results()[0], id);
    }

    fn instruction(&mut self, op: Op, mut operands: Vec<Word>) {
        let code = match *op.interface().expect("the other ops are instructions") {
            Encoding::Core(code) => code,
            Encoding::Extended(code) => {
                operands.splice(..0, [EXTENDED_SET, code as Word]);
                Core::ExtInst
            }
        };
        match code {
            Core::Variable => operands.insert(0, StorageClass::Function as Word),
            Core::CompositeExtract => operands.extend(members(op, "indices").iter().map(number)),
            // An atomic has them after its pointer.
            _ if op.property("memory_scope").is_some() => {
                let at = operands.len().min(1);
                operands.splice(at..at, self.ordering(op));
            }
            _ => {}
        }
        if let [result] = *op.results() {
            let id = self.writer.id();
            self.values.insert(result, id);
            operands.splice(..0, [self.writer.ty(op.result_type(0)), id]);
            if op.attribute("no_contraction").is_some() {
                self.writer.decorate(id, Decoration::NoContraction, None);
            }
        }
        self.emit(code, &operands);
    }

    /// The constants for the scopes and the semantics of a barrier or an atomic.
    fn ordering(&mut self, op: Op) -> Vec<Word> {
        let scopes =
            ["execution_scope", "memory_scope"].into_iter().filter(|name| op.property(name).is_some());
        let scopes = scopes.map(|name| enumerant::<Scope>(op, name, "scope") as Word);
        let flag = |word| match word {
            "None" => MemorySemantics::empty(),
            "AcquireRelease" => MemorySemantics::ACQUIRE_RELEASE,
            "UniformMemory" => MemorySemantics::UNIFORM_MEMORY,
            "WorkgroupMemory" => MemorySemantics::WORKGROUP_MEMORY,
            _ => unreachable!("the conversion uses no other semantics"),
        };
        let semantics = ["memory_semantics", "semantics", "equal_semantics", "unequal_semantics"]
            .into_iter()
            .filter_map(|name| word_of(op, name, "memory_semantics"))
            .map(|flags| flags.split('|').map(flag).collect::<MemorySemantics>().bits());
        scopes.chain(semantics).map(|value| self.writer.word(value)).collect()
    }
}
