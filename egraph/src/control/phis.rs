//! Finds phis that are another value: the only one that reaches them, or the test that chose the way.

use egret_rules::{Inst, InstKind, OpId, Role, Scalar, ValueId};

use super::{Draft, Values};

/// Phis that feed one another are looked at in groups of at most this many.
const MAX_WEB: usize = 16;

/// A phi with more predecessors is not compared with a switch.
const MAX_EDGES: usize = 64;

impl Draft<'_> {
    pub(super) fn simplify_phi(&mut self, phi: ValueId, block: u32) -> Option<()> {
        match self.only_source(phi, block) {
            Some(only) => self.replace(phi, only, "phi-of-one-value"),
            None => self.repeat_test(phi, block)?,
        }
        Some(())
    }

    /// The one value beside poison that can reach `phi`, also through other phis. `undef` may be
    /// taken for any value that is not poison.
    fn only_source(&mut self, phi: ValueId, block: u32) -> Option<ValueId> {
        let (mut web, mut next) = (Values::from_slice(&[phi]), 0);
        let (mut only, mut undef) = (None, None);
        while let Some(&member) = web.get(next) {
            for source in self.body.operands(member) {
                match self.body[source].kind {
                    InstKind::Poison => {}
                    _ if self.body[source].is_undef() && self.body[source].ty.shape == 0 => {
                        undef = Some(source)
                    }
                    _ if web.contains(&source) => {}
                    InstKind::Phi if web.len() < MAX_WEB && !self.is_above(source, block) => web.push(source),
                    _ if *only.get_or_insert(source) != source => return None,
                    _ => {}
                }
            }
            next += 1;
        }
        let Some(only) = only else {
            return undef.is_none().then(|| self.literal(InstKind::Poison, self.body[phi].ty));
        };
        let inst = &self.body[only];
        let is_defined =
            matches!(inst.kind, InstKind::Constant(_)) || inst.promises.as_ref().is_some_and(|it| it.defined);
        let fills_undef = is_defined && !matches!(inst.ty.scalar, Scalar::Opaque(_));
        // A phi of the web that is not below `only` could hold it from an earlier round of a loop.
        let is_current =
            web.iter().filter_map(|&member| self.block_of(member)).all(|it| self.is_above(only, it));
        (is_current && (undef.is_none() || fills_undef)).then_some(only)
    }

    /// A phi whose constants say which way the block above it went is the value that was tested.
    fn repeat_test(&mut self, phi: ValueId, block: u32) -> Option<()> {
        let (fork, ty) = (self.flow.dominators.parent(block)?, self.body[phi].ty);
        let (last, own) = (self.terminator(fork), &self.body.blocks[fork as usize]);
        let test = self.body.operands(last).next().filter(|&test| self.body[test].ty == ty)?;
        let cases = match self.body[last].kind {
            InstKind::Branch => &[1, 0][..],
            _ if self.body[last].role == Role::Switch && own.cases.len() <= MAX_EDGES => &own.cases,
            _ => return None,
        };
        let destinations = &own.successors[own.successors.len() - cases.len()..];
        let leads_to = |next: u32, from: u32| {
            let is_only_way = match next == block {
                true => from == fork,
                false => {
                    self.predecessors[next as usize].len() == 1 && self.flow.dominators.dominates(next, from)
                }
            };
            is_only_way && own.successors.iter().filter(|&&other| other == next).count() == 1
        };
        let repeats = |flipped: u128| {
            self.body.operands(phi).zip(&self.predecessors[block as usize]).all(|(value, &from)| {
                let case =
                    self.bits(value).and_then(|bits| cases.iter().position(|&it| it == bits ^ flipped));
                self.body[value].kind == InstKind::Poison
                    || case.is_some_and(|it| leads_to(destinations[it], from))
            })
        };
        if repeats(0) {
            self.replace(phi, test, "phi-repeats-test");
            return Some(());
        }
        let top = self.top(block).filter(|_| ty == Scalar::BOOL.into() && repeats(1))?;
        let negated = Inst::new(InstKind::Op(self.ops.xor), ty, [test, self.truth(true)]);
        (self.strategy.cost_of(self.body, &negated) <= self.cost(phi)).then_some(())?;
        let negated = self.insert(negated, (block, top), phi);
        self.replace(phi, negated, "phi-repeats-test");
        Some(())
    }

    /// In `x = op(phi(start, x), k)` with an idempotent op, the first round gives the last result.
    pub(super) fn settle(&mut self, value: ValueId, op: OpId, has_undef: bool) -> Option<()> {
        self.ops.idempotent.contains(&op).then_some(())?;
        let (a, b) = (self.operand(value, 0), self.operand(value, 1));
        let (start, step) = [(a, b), (b, a)].into_iter().find_map(|(phi, step)| {
            let header = self.block_of(phi).filter(|_| self.body[phi].kind == InstKind::Phi)?;
            let mut starts = self.body.operands(phi).filter(|&incoming| incoming != value);
            let start = starts.next().filter(|&start| starts.all(|other| other == start))?;
            // With `undef` in it, `k` may differ from round to round.
            let is_fixed = !has_undef || self.bits(step).is_some();
            let is_above = self.is_above(start, header) && self.is_above(step, header);
            (self.uses(phi) == 1 && is_fixed && is_above).then_some((start, step))
        })?;
        let settled = Inst::new(InstKind::Op(op), self.body[value].ty, [start, step]);
        self.rewrite(value, self.block_of(value)?, settled, "idempotent-recurrence");
        Some(())
    }
}
