//! Conditions and loops.

use std::convert::Infallible;

use egret_ir::{Op, Type, ValueId};
use spirv::{Op as Core, StorageClass};

use super::code::{Code, I32};
use super::ops::unsupported;
use super::{Converted, Converter};
use crate::Argument;

/// A variable, and the type that it holds.
pub type Cell = (ValueId, Type);

impl Code<'_> {
    /// Variables that start as `values`.
    pub fn cells(&self, values: &[ValueId]) -> Vec<Cell> {
        let cells = self.empty_cells(values.iter().map(|&value| self.type_of(value)).collect());
        self.write(&cells, values);
        cells
    }

    pub fn empty_cells(&self, types: Vec<Type>) -> Vec<Cell> {
        types.into_iter().map(|ty| (self.variable(ty.clone()), ty)).collect()
    }

    pub fn read(&self, cells: &[Cell]) -> Vec<ValueId> {
        cells.iter().map(|(address, ty)| self.load(*address, ty.clone())).collect()
    }

    pub fn write(&self, cells: &[Cell], values: &[ValueId]) {
        cells.iter().zip(values).for_each(|(cell, &value)| self.store(cell.0, value));
    }
}

impl Converter<'_, '_> {
    /// Converts a region of `owner`, and gives the lanes that its terminator passes on.
    pub fn region(&mut self, owner: Op, position: usize) -> Converted<Vec<ValueId>> {
        let module = owner.module();
        let Some(block) = owner.entry(position) else { return Ok(Vec::new()) };
        if module.blocks(module.region_of(block)).len() > 1 {
            return self.branching(owner);
        }
        let (&last, others) = module.ops(block).split_last().expect("a block has a terminator");
        others.iter().try_for_each(|&op| self.op(module.op(op)))?;
        self.passed(module.op(last))
    }

    /// The lanes that `end` gives to the op around it.
    pub fn passed(&self, end: Op) -> Converted<Vec<ValueId>> {
        match end.name() {
            "scf.yield" | "scf.condition" | "gpu.return" | "memref.atomic_yield" => {
                self.lanes(end.operands(), end)
            }
            _ => Err(unsupported(end)),
        }
    }

    /// Like [`Self::region`], with `lanes` for the region's arguments.
    pub fn region_on(&mut self, owner: Op, position: usize, lanes: Vec<ValueId>) -> Converted<Vec<ValueId>> {
        self.define(owner.entry(position).map_or(&[], |block| owner.module().arguments(block)), lanes);
        self.region(owner, position)
    }

    pub fn result_cells(&self, op: Op) -> Converted<Vec<Cell>> {
        let types =
            op.results().iter().map(|&result| self.lane_types(result, op)).collect::<Converted<Vec<_>>>()?;
        Ok(self.code.empty_cells(types.concat()))
    }

    pub fn conditional(&mut self, op: Op) -> Converted<Vec<ValueId>> {
        let (code, results) = (self.code, self.result_cells(op)?);
        code.selection(self.lanes(op.operands(), op)?[0], |holds| {
            self.region(op, usize::from(!holds)).map(|lanes| code.write(&results, &lanes))
        })?;
        Ok(code.read(&results))
    }

    pub fn switch(&mut self, op: Op) -> Converted<Vec<ValueId>> {
        let (code, results) = (self.code, self.result_cells(op)?);
        for (position, condition) in self.conditions(op)?.into_iter().enumerate() {
            code.only_if(condition, || self.region(op, position).map(|lanes| code.write(&results, &lanes)))?;
        }
        Ok(code.read(&results))
    }

    pub fn counted_loop(&mut self, op: Op) -> Converted<Vec<ValueId>> {
        let (code, operands) = (self.code, self.lanes(op.operands(), op)?);
        let (end, step, width) = (operands[1], operands[2], self.width(op.operand_type(0)));
        let state = code.cells(&[&operands[..1], &operands[3..]].concat());
        code.repeat(|go_on_if| {
            let current = code.read(&state);
            let counter = current[0];
            go_on_if(match op.property("unsignedCmp") {
                Some(_) => code.test(Core::ULessThan, &[counter, end].map(|it| code.unsigned(it))),
                None => code.test(Core::SLessThan, &[counter, end].map(|it| code.signed(it, width))),
            });
            let mut next = self.region_on(op, 0, current)?;
            next.splice(..0, code.integer_op("addi", &[counter, step], width));
            code.write(&state, &next);
            Converted::Ok(())
        })?;
        Ok(code.read(&state[1..]))
    }

    pub fn general_loop(&mut self, op: Op) -> Converted<Vec<ValueId>> {
        let (code, results) = (self.code, self.result_cells(op)?);
        let state = code.cells(&self.lanes(op.operands(), op)?);
        code.repeat(|go_on_if| {
            let mut passed = self.region_on(op, 0, code.read(&state))?;
            let condition = passed.remove(0);
            code.write(&results, &passed);
            go_on_if(condition);
            self.region_on(op, 1, passed).map(|next| code.write(&state, &next))
        })?;
        Ok(code.read(&results))
    }

    /// Ends the kernel with a loop that adds 1 to the status, and takes it away in its second iteration. A driver
    /// that has used up its allowance of iterations leaves out the second.
    pub fn watch_loops(&mut self) {
        let code = self.code;
        if !self.options.watches_loops || !code.has_loops() {
            return;
        }
        let buffers = self.kernel.arguments.iter().filter(|it| matches!(it, Argument::Buffer { .. })).count();
        let binding = self.kernel.scalar_binding.map_or(buffers as u32, |last| last + 1);
        self.kernel.status_binding = Some(binding);
        let (status, [zero, one]) =
            (self.view(binding, &I32, false), [0, 1].map(|it| code.constant(&I32, it)));
        let word = |at| code.chain(status, &[zero, at], I32, StorageClass::StorageBuffer);
        // The second word is zero, which the driver cannot know. So it does not unroll the loop.
        let (amount, minus_one) =
            (code.cells(&[code.alike(Core::IAdd, &[code.load(word(one), I32), one])]), code.like(one, -1));
        let Ok(()) = code.repeat::<Infallible>(|go_on_if| {
            let current = code.read(&amount)[0];
            code.update(Core::AtomicIAdd, word(zero), current, StorageClass::StorageBuffer);
            go_on_if(code.test(Core::INotEqual, &[current, minus_one]));
            code.write(&amount, &[code.alike(Core::ISub, &[current, code.like(one, 2)])]);
            Ok(())
        });
    }
}
