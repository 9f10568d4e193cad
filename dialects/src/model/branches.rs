//! Regions of several blocks, and the ops that end those.

use egret_ir::{AttributeKind, Op, RegionId};
use egret_rules::model::{Action, Exit, Lane};
use rustc_hash::FxHashSet;

use super::{Reader, Result, Target, checked_name, unsupported};

impl Reader<'_, '_> {
    /// Reads the reachable blocks of `region`, starting in the current block. The arguments of its
    /// entry have their lanes already. An `scf.yield` goes to `exit`.
    pub(super) fn region(&mut self, region: RegionId, exit: Option<&Target>) -> Result<()> {
        let (blocks, dominators) = (self.module.blocks(region), self.module.dominators(region));
        let mut targets: Vec<Option<Target>> = blocks.iter().map(|_| None).collect();
        for position in (1..blocks.len()).filter(|&position| dominators.is_reachable(position as u32)) {
            targets[position] = Some(self.entry_of(blocks[position])?);
        }
        for position in dominators.preorder().iter().map(|&position| position as usize) {
            if let Some(target) = &targets[position] {
                self.builder.block = target.block;
            }
            let terminator = self.block(blocks[position])?;
            self.terminate(terminator, &targets, exit)?;
        }
        Ok(())
    }

    fn terminate(&mut self, op: Op, targets: &[Option<Target>], exit: Option<&Target>) -> Result<()> {
        let operands = self.operands(op)?;
        let conditions = match (checked_name(op), exit) {
            ("func.return", None) => {
                self.builder.exit(Exit::Return(operands.concat()));
                return Ok(());
            }
            ("scf.yield", Some(exit)) => {
                self.jump(exit, &operands);
                return Ok(());
            }
            ("ub.unreachable", _) => {
                self.builder.exit(Exit::Unreachable);
                return Ok(());
            }
            ("cf.br", _) => Vec::new(),
            ("cf.cond_br", _) => operands[0].clone(),
            ("cf.switch", _) => {
                let cases: Vec<u128> = match op.property("case_values").map(|values| values.kind()) {
                    None => Vec::new(),
                    Some(AttributeKind::Dense(values, _)) => values.iter().collect(),
                    Some(_) => return Err(unsupported(op)),
                };
                self.types.model(op.operand_type(0)).ok_or_else(|| unsupported(op))?;
                // A splat stores one element.
                self.cases(operands[0][0], cases.into_iter().cycle().take(op.successors().len() - 1))?
            }
            _ => return Err(unsupported(op)),
        };
        let passed = op.successor_operands().ok_or_else(|| unsupported(op))?;
        let (here, mut seen, mut blocks) = (self.builder.block, FxHashSet::default(), Vec::new());
        for (&successor, range) in op.successors().iter().zip(passed) {
            let target = targets[self.module.position(successor) as usize].as_ref();
            let (target, values) = (target.ok_or_else(|| unsupported(op))?, &operands[range]);
            // A phi has one value for each predecessor, so a second edge needs a block of its own.
            if seen.insert(successor) || values.is_empty() {
                self.pass(target, values);
                blocks.push(target.block);
            } else {
                self.builder.block = self.builder.new_block();
                self.jump(target, values);
                blocks.push(std::mem::replace(&mut self.builder.block, here));
            }
        }
        let otherwise = blocks.remove(if op.name() == "cf.cond_br" { 1 } else { 0 });
        self.builder.exit(Exit::Branch(conditions.into_iter().zip(blocks).collect(), otherwise));
        Ok(())
    }

    /// Whether `selector` is each of `cases`. To switch on poison is undefined, even without any.
    pub(super) fn cases(&mut self, selector: Lane, cases: impl Iterator<Item = u128>) -> Result<Vec<Lane>> {
        self.builder.effect(Action::RequireDefined, &[selector]);
        cases.map(|bits| self.builder.test("eq", selector, bits)).collect()
    }

    /// Gives `values` to the phis of `target`, for the edge from the current block.
    pub(super) fn pass(&mut self, target: &Target, values: &[Vec<Lane>]) {
        for (&phi, &value) in target.phis.iter().flatten().zip(values.iter().flatten()) {
            self.builder.incoming(phi, self.builder.block, value);
        }
    }

    pub(super) fn jump(&mut self, target: &Target, values: &[Vec<Lane>]) {
        self.pass(target, values);
        self.builder.exit(Exit::Branch(Vec::new(), target.block));
    }
}
