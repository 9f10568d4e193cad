//! The fields of structs and arrays.

use egret_rules::{InstKind, LaneOp, Type, ValueId};

use super::draft::{Drafter, Term};

/// How many insertions are looked past.
const MAX_CHAIN: usize = 64;

/// How many `select`s deep a field is followed.
const MAX_DEPTH: u32 = 2;

type Path = Vec<Option<u32>>;

impl Drafter<'_> {
    /// Takes a field from where it was put.
    pub fn forward_field(&mut self, root: ValueId) -> Option<Term> {
        let InstKind::Lanes(LaneOp::Field(path)) = self.inst(root).kind else { return None };
        self.field(self.operands(root)[0], self.tables[path].to_vec(), self.inst(root).ty, MAX_DEPTH)
    }

    /// The furthest value that has the part of `whole` at `path`, and the part's path in it.
    fn locate(&self, mut whole: ValueId, mut path: Path) -> (ValueId, Path) {
        for _ in 0..MAX_CHAIN {
            let (Some(&Some(first)), operands) = (path.first(), self.operands(whole)) else { break };
            (whole, path) = match self.inst(whole).kind {
                InstKind::Lanes(LaneOp::SetField(at)) => match path.strip_prefix(&self.tables[at][..]) {
                    Some(rest) => (operands[1], rest.to_vec()),
                    None if self.tables[at].starts_with(&path) => break,
                    None => (operands[0], path),
                },
                _ => match self.tables.fields.get(&whole) {
                    Some(fields) => (fields[first as usize], path[1..].to_vec()),
                    None => break,
                },
            };
        }
        (whole, path)
    }

    fn field(&mut self, whole: ValueId, path: Path, ty: Type, depth: u32) -> Option<Term> {
        let (whole, path) = self.locate(whole, path);
        let operands = self.operands(whole);
        let inner = match (self.inst(whole).kind, &path[..]) {
            (_, []) => return Some(Term::Old(whole)),
            (InstKind::Poison, _) => return Some(self.poison(ty)),
            (InstKind::Lanes(LaneOp::Checked(check)), [Some(0)]) if self.dies(whole) => {
                self.op(check.fields[0], 0, ty, &[Term::Old(operands[0]), Term::Old(operands[1])])
            }
            (InstKind::Op(op), _) if op == self.ops.select && depth > 0 => {
                let [yes, no] = [1, 2].map(|arm| self.field(operands[arm], path.clone(), ty, depth - 1));
                yes.zip(no).and_then(|(yes, no)| self.op(op, 0, ty, &[Term::Old(operands[0]), yes, no]))
            }
            _ => None,
        };
        let plain = (path.len() == 1).then(|| {
            let field = LaneOp::Field(self.tables.intern(&path));
            self.lane_op(field, ty, &[Term::Old(whole)])
        });
        self.cheapest([plain, inner])
    }

    /// Leaves out the insertions that are overwritten, or that put back what was there.
    pub fn rebuild_aggregate(&mut self, root: ValueId) -> Option<Term> {
        let (ty, mut base) = (self.inst(root).ty, root);
        let mut kept: Vec<(LaneOp, Path, ValueId)> = Vec::new();
        for _ in 0..MAX_CHAIN {
            let InstKind::Lanes(op @ LaneOp::SetField(at)) = self.inst(base).kind else { break };
            let (path, operands) = (self.tables[at].to_vec(), self.operands(base));
            if path.len() > 1 {
                break;
            }
            if kept.iter().all(|(_, later, _)| *later != path) {
                kept.push((op, path, operands[1]));
            }
            base = operands[0];
        }
        let taken_from = |(_, path, value): &(LaneOp, Path, ValueId)| match self.inst(*value).kind {
            InstKind::Lanes(LaneOp::Field(at)) if self.tables[at][..] == *path => {
                Some(self.operands(*value)[0])
            }
            _ => None,
        };
        // Any base will do if all that shows of this one is poison.
        let is_hidden = self.inst(base).kind == InstKind::Poison
            || self.tables.fields.get(&base).is_some_and(|fields| fields.len() == kept.len());
        let mut sources =
            kept.iter().filter_map(taken_from).filter(|&it| is_hidden && self.inst(it).ty == ty);
        let base = sources.next().unwrap_or(base);
        let is_needed = |it: &&(LaneOp, Path, ValueId)| {
            taken_from(it) != Some(base) && self.inst(it.2).kind != InstKind::Poison
        };
        let insertions: Vec<_> =
            kept.iter().rev().filter(is_needed).map(|&(op, _, value)| (op, value)).collect();
        let insert = |whole, (op, value)| self.lane_op(op, ty, &[whole, Term::Old(value)]);
        Some(insertions.into_iter().fold(Term::Old(base), insert))
    }
}
