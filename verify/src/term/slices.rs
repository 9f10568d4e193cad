//! Simplifies taking words apart and putting them together.

use egret_rules::Primitive::*;

use super::{Op, Operands, Term, Terms};

/// A truncation moves down through at most this many ops.
const MAX_PUSH: u32 = 4;

impl Terms {
    pub(super) fn simplify_extract(&mut self, word: Term, low: u32, width: u32) -> Option<Term> {
        let (node, end) = (&self[word], low + width);
        if width == node.width {
            return Some(word);
        }
        let (first, last) = (*node.operands.first()?, *node.operands.last()?);
        let amount = self.small_value(last).and_then(|amount| u32::try_from(amount).ok());
        let (inner, from) = match (&node.op, amount) {
            (Op::Extract(below), _) => (first, low + below),
            (Op::Concat, _) if end <= self.bits(last) => (last, low),
            (Op::Concat, _) if low >= self.bits(last) => (first, low - self.bits(last)),
            (Op::Concat, _) => {
                let seam = self.bits(last);
                let (upper, lower) =
                    (self.extract(first, 0, end - seam), self.extract(last, low, seam - low));
                return Some(self.concat(upper, lower));
            }
            (Op::Primitive(Sext), _) if end <= self.bits(first) => (first, low),
            (Op::Primitive(Sext), _) if low == 0 => {
                return Some(self.build(Op::Primitive(Sext), &[first], width));
            }
            (Op::Primitive(Lshr | Ashr), Some(amount)) if end + amount <= node.width => (first, low + amount),
            (Op::Primitive(Shl), Some(amount)) if low >= amount => (first, low - amount),
            (Op::Primitive(Shl), Some(amount)) if end <= amount => return Some(self.int(width, 0)),
            _ => return self.in_each_case(word, |terms, case| terms.extract(case, low, width)),
        };
        Some(self.extract(inner, from, width))
    }

    pub(super) fn simplify_concat(&mut self, high: Term, low: Term) -> Option<Term> {
        let width = self.bits(high) + self.bits(low);
        if let (Op::Extract(upper), Op::Extract(lower)) = (&self[high].op, &self[low].op)
            && self[high].operands == self[low].operands
            && *upper == lower + self.bits(low)
        {
            return Some(self.extract(self[low].operands[0], *lower, width));
        }
        self.value(high)?;
        if self[low].op == Op::Concat && self.value(self[low].operands[0]).is_some() {
            let (middle, rest) = (self[low].operands[0], self[low].operands[1]);
            let constant = self.concat(high, middle);
            return Some(self.concat(constant, rest));
        }
        if self.bits(low) == 1 {
            let cases = [Term::TRUE, Term::FALSE].map(|case| self.concat(high, case));
            return Some(self.ite(low, cases[0], cases[1]));
        }
        self.in_each_case(low, |terms, case| terms.concat(high, case))
    }

    pub(super) fn simplify_sext(&mut self, word: Term, width: u32) -> Option<Term> {
        let extend = |terms: &mut Self, word| terms.build(Op::Primitive(Sext), &[word], width);
        match self[word].op {
            _ if self.bits(word) == width => Some(word),
            _ if self.bits(word) == 1 => {
                let (all, none) = (self.int(width, -1), self.int(width, 0));
                Some(self.ite(word, all, none))
            }
            Op::Primitive(Sext) => Some(extend(self, self[word].operands[0])),
            Op::Concat if self.small_value(self[word].operands[0]) == Some(0) => Some(self.zext(word, width)),
            _ => self.in_each_case(word, extend),
        }
    }

    /// The low bits. They are computed narrowly, so that they meet code that does the same.
    pub(super) fn truncate(&mut self, word: Term, width: u32) -> Term {
        self.truncate_within(word, width, if self.is_verbatim { 0 } else { MAX_PUSH })
    }

    fn truncate_within(&mut self, word: Term, width: u32, depth: u32) -> Term {
        let node = self[word].clone();
        if depth == 0 || !matches!(node.op, Op::Primitive(Add | Sub | Mul | And | Or | Xor | Not)) {
            return self.extract(word, 0, width);
        }
        let operands: Operands =
            node.operands.iter().map(|&it| self.truncate_within(it, width, depth - 1)).collect();
        self.build(node.op, &operands, width)
    }
}
