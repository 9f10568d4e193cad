//! The ops of `scf`, as the blocks that MLIR lowers them to.

use egret_ir::{Op, RegionId};
use egret_rules::Scalar;
use egret_rules::model::{Action, Exit, Lane};

use super::{Reader, Result, checked_name, unsupported};

impl<'m> Reader<'_, 'm> {
    /// Reads an op with regions, whose label is `label`, and goes on in the block after it.
    pub(super) fn structured(&mut self, op: Op<'m>, label: usize) -> Result<Vec<Vec<Lane>>> {
        let (operands, regions) = (self.operands(op)?, op.regions());
        match checked_name(op) {
            "scf.execute_region" => self.choice(op, &[], regions[0]),
            "scf.if" => self.choice(op, &[(operands[0][0], regions[0])], regions[1]),
            "scf.index_switch" => {
                let cases = op.property("cases").and_then(|cases| cases.as_integer_array(64));
                let cases = cases.ok_or_else(|| unsupported(op))?.into_iter().map(|case| case as u128);
                let arms: Vec<_> =
                    self.cases(operands[0][0], cases)?.into_iter().zip(regions[1..].to_vec()).collect();
                self.choice(op, &arms, regions[0])
            }
            "scf.for" => self.counted_loop(op, label, &operands),
            "scf.while" => self.conditional_loop(op, label, &operands),
            _ => Err(unsupported(op)),
        }
    }

    /// Runs the region of the first true condition, else `otherwise`, which may be empty.
    fn choice(
        &mut self,
        op: Op<'m>,
        arms: &[(Lane, RegionId)],
        otherwise: RegionId,
    ) -> Result<Vec<Vec<Lane>>> {
        let regions: Vec<RegionId> = arms.iter().map(|arm| arm.1).chain([otherwise]).collect();
        let blocks: Vec<u32> = regions.iter().map(|_| self.builder.new_block()).collect();
        let cases = arms.iter().map(|arm| arm.0).zip(blocks.iter().copied()).collect();
        self.builder.exit(Exit::Branch(cases, blocks[arms.len()]));
        let exit = self.exit_of(op);
        for (region, block) in regions.into_iter().zip(blocks) {
            self.builder.block = block;
            match self.module.blocks(region) {
                [] => self.jump(&exit, &[]),
                _ => self.region(region, Some(&exit))?,
            }
        }
        self.builder.block = exit.block;
        Ok(exit.phis)
    }

    /// Reads a region of one block, and returns the operands of its terminator.
    fn body(&mut self, region: RegionId) -> Result<Vec<Vec<Lane>>> {
        let terminator = self.block(self.module.blocks(region)[0])?;
        self.operands(terminator)
    }

    /// The step must be positive, and the counter wraps.
    fn counted_loop(&mut self, op: Op<'m>, label: usize, operands: &[Vec<Lane>]) -> Result<Vec<Vec<Lane>>> {
        let (ty, _) = self.types.model(op.operand_type(0)).ok_or_else(|| unsupported(op))?;
        let (upper, step, zero) = (operands[1][0], operands[2][0], self.builder.constant(ty, 0));
        let less = if op.property("unsignedCmp").is_some() { "ult" } else { "slt" };
        let is_positive = self.builder.op(less, &[], &[zero, step], Scalar::BOOL)?;
        self.builder.effect(Action::RequireDefined, &[is_positive]);
        self.builder.effect(Action::Require, &[is_positive]);
        let header = self.entry_of(self.module.blocks(op.regions()[0])[0])?;
        self.builder.resume(label);
        self.jump(&header, &[&operands[..1], &operands[3..]].concat());
        self.builder.block = header.block;
        let counter = header.phis[0][0];
        let goes_on = self.builder.op(less, &[], &[counter, upper], Scalar::BOOL)?;
        let exit = self.enter_if(goes_on);
        let mut next = self.body(op.regions()[0])?;
        next.insert(0, vec![self.builder.binary("add", counter, step)?]);
        self.jump(&header, &next);
        self.builder.block = exit;
        Ok(header.phis[1..].to_vec())
    }

    fn conditional_loop(
        &mut self,
        op: Op<'m>,
        label: usize,
        initial: &[Vec<Lane>],
    ) -> Result<Vec<Vec<Lane>>> {
        let (module, regions) = (self.module, op.regions());
        let header = self.entry_of(module.blocks(regions[0])[0])?;
        self.builder.resume(label);
        self.jump(&header, initial);
        self.builder.block = header.block;
        let mut passed = self.body(regions[0])?;
        let exit = self.enter_if(passed.remove(0)[0]);
        self.bind(module.arguments(module.blocks(regions[1])[0]), &passed)?;
        let next = self.body(regions[1])?;
        self.jump(&header, &next);
        self.builder.block = exit;
        Ok(passed)
    }

    /// Goes on in a new block for `condition`, and returns the one for its opposite.
    fn enter_if(&mut self, condition: Lane) -> u32 {
        let (body, exit) = (self.builder.new_block(), self.builder.new_block());
        self.builder.exit(Exit::Branch(vec![(condition, body)], exit));
        self.builder.block = body;
        exit
    }
}
