//! Clears the code that no defined execution runs, or whose effect none can show.

use egret_rules::{InstKind, Role, ValueId};
use smallvec::SmallVec;

use super::Draft;

impl Draft<'_> {
    /// Says for each block whether its end may be reached.
    pub(super) fn clear_dead_code(&mut self) -> Vec<bool> {
        let count = self.body.blocks.len();
        let (mut is_entered, mut is_left) = (vec![false; count], vec![false; count]);
        let (mut taken, mut pending) = (vec![SmallVec::<[u32; 2]>::new(); count], vec![0u32]);
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut is_entered[block as usize], true) {
                continue;
            }
            match self.listed(block).iter().position(|&value| self.is_undefined(value)) {
                Some(position) => {
                    self.clear_before(block, position);
                    self.clear_from(block, position + 1);
                }
                None => {
                    is_left[block as usize] = true;
                    taken[block as usize] = SmallVec::from_slice(self.destinations(block));
                    pending.extend_from_slice(&taken[block as usize]);
                }
            }
        }
        for block in 0..count as u32 {
            match is_entered[block as usize] {
                true => self.clear_dead_edges(block, &taken),
                false => self.clear_from(block, 0),
            }
        }
        is_left
    }

    fn is_undefined(&self, value: ValueId) -> bool {
        let operand = |position| self.body[self.operand(value, position)].kind;
        match self.body[value].kind {
            InstKind::Assume => matches!(operand(0), InstKind::Constant(0) | InstKind::Poison),
            InstKind::Store => {
                let is_empty = || self.body.storage.size_of(self.body[self.operand(value, 0)].ty) == Some(0);
                operand(1) == InstKind::Poison
                    || operand(1) == InstKind::Null && !self.body.may_access_null && !is_empty()
            }
            _ => self.body[value].role == Role::Unreachable,
        }
    }

    /// The successors that the end of `block` can go to.
    fn destinations(&self, block: u32) -> &[u32] {
        let (last, own) = (self.terminator(block), &self.body.blocks[block as usize]);
        let is_switch = self.body[last].role == Role::Switch;
        let test =
            self.body.operands(last).next().filter(|_| is_switch || self.body[last].kind == InstKind::Branch);
        let taken = match test.map(|test| self.body[test].kind) {
            Some(InstKind::Poison) => return &[],
            _ if test.is_some_and(|test| self.body[test].is_undef()) => return &[],
            Some(InstKind::Constant(bits)) if is_switch => {
                own.cases.iter().position(|&case| case == bits).map_or(0, |case| case + 1)
            }
            Some(InstKind::Constant(bits)) => usize::from(bits == 0),
            _ => return &own.successors,
        };
        &own.successors[taken..=taken]
    }

    /// What surely goes on to undefined behaviour need not write anything first.
    fn clear_before(&mut self, block: u32, end: usize) {
        for position in (0..end).rev() {
            let value = self.listed(block)[position];
            match (self.body[value].kind, self.body[value].role) {
                (InstKind::Store | InstKind::Assume, _) | (_, Role::Copy | Role::Fill) => {
                    self.erase(value, "effect-before-undefined-behaviour")
                }
                (kind, _) if kind.is_removable() => {}
                _ => break,
            }
        }
    }

    /// Leaves the last instruction, and what others are tied to, such as an object that a call is given.
    fn clear_from(&mut self, block: u32, start: usize) {
        let (last, rest) = (self.terminator(block), &self.listed(block)[start..]);
        let is_tied = |&value: &ValueId| matches!(self.body[value].role, Role::Head | Role::Tied);
        let is_plain = matches!(self.body[last].kind, InstKind::Branch | InstKind::Return)
            || matches!(self.body[last].role, Role::Switch | Role::Unreachable);
        if !is_plain || rest.is_empty() || rest.iter().any(is_tied) {
            return;
        }
        if let Some(&operand) = self.operands(last).first().filter(|&&it| self.block_of(it).is_some()) {
            let poison = self.literal(InstKind::Poison, self.body[operand].ty);
            self.set_operand(last, 0, poison, "dead-code");
        }
        for position in (start..self.listed(block).len() - 1).rev() {
            let value = self.listed(block)[position];
            if self.uses(value) == 0 {
                self.erase(value, "dead-code");
            } else if !matches!(self.body[value].role, Role::Object(_)) {
                let poison = self.literal(InstKind::Poison, self.body[value].ty);
                self.replace(value, poison, "dead-code");
            }
        }
    }

    /// `taken` has the successors that each block can go to: none, one, or all.
    fn clear_dead_edges(&mut self, block: u32, taken: &[SmallVec<[u32; 2]>]) {
        for (edge, &from) in self.predecessors[block as usize].iter().enumerate() {
            let is_taken = |only: &[u32]| only.len() > 1 || only == [block];
            if is_taken(&taken[from as usize][..]) {
                continue;
            }
            for position in 0..self.listed(block).len() {
                let phi = self.listed(block)[position];
                if self.body[phi].kind != InstKind::Phi {
                    break;
                }
                if self.block_of(phi).is_some() && self.body[self.operand(phi, edge)].kind != InstKind::Poison
                {
                    let poison = self.literal(InstKind::Poison, self.body[phi].ty);
                    self.set_operand(phi, edge, poison, "dead-edge");
                }
            }
        }
    }
}
