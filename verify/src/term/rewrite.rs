//! Walks terms, and builds them again with parts replaced.

use egret_rules::Primitive::{And, Not, Or};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Op, Operands, Term, Terms};

impl Terms {
    /// `roots` and all below them, operands first.
    pub fn cone(&self, roots: &[Term]) -> Vec<Term> {
        self.cone_down_to(roots, |_| false)
    }

    /// Whether the cone of `root` has more than `count` terms, found in about that many steps.
    pub fn has_more_than(&self, root: Term, count: usize) -> bool {
        let mut seen = 0..;
        self.cone_down_to(&[root], |_| seen.next() > Some(count)).len() > count
    }

    fn cone_down_to(&self, roots: &[Term], mut is_leaf: impl FnMut(Term) -> bool) -> Vec<Term> {
        let mut seen: FxHashSet<Term> = FxHashSet::default();
        let mut pending = roots.to_vec();
        while let Some(term) = pending.pop() {
            if seen.insert(term) && !is_leaf(term) {
                pending.extend(&self[term].operands);
            }
        }
        let mut cone: Vec<Term> = seen.into_iter().collect();
        cone.sort_unstable();
        cone
    }

    /// Builds the cone of `roots` again. `replace` gets each term and its new operands, and may say
    /// what becomes of it. Returns what became of every term.
    pub fn rewrite(
        &mut self,
        roots: &[Term],
        mut replace: impl FnMut(&mut Self, Term, &[Term]) -> Option<Term>,
    ) -> FxHashMap<Term, Term> {
        let cone = self.cone(roots);
        let mut rebuilt = FxHashMap::with_capacity_and_hasher(cone.len(), Default::default());
        for term in cone {
            let operands: Operands = self[term].operands.iter().map(|operand| rebuilt[operand]).collect();
            let new = replace(self, term, &operands).unwrap_or_else(|| self.with_operands(term, &operands));
            rebuilt.insert(term, new);
        }
        rebuilt
    }

    pub fn with_operands(&mut self, term: Term, operands: &[Term]) -> Term {
        let node = &self[term];
        if node.operands[..] == *operands { term } else { self.build(node.op.clone(), operands, node.width) }
    }

    pub fn substitute(&mut self, root: Term, replacements: &FxHashMap<Term, Term>) -> Term {
        let mut rebuilt = replacements.clone();
        for term in self.cone_down_to(&[root], |term| replacements.contains_key(&term)) {
            if !replacements.contains_key(&term) {
                let operands: Operands = self[term].operands.iter().map(|operand| rebuilt[operand]).collect();
                rebuilt.insert(term, self.with_operands(term, &operands));
            }
        }
        rebuilt[&root]
    }

    /// What must all be so for `truth` to have the value `wanted`: terms, each with its value. None is
    /// a negation.
    pub fn literals(&self, truth: Term, wanted: bool) -> Vec<(Term, bool)> {
        let (mut pending, mut seen, mut literals) = (vec![(truth, wanted)], FxHashSet::default(), Vec::new());
        while let Some((term, wanted)) = pending.pop() {
            let operands = self[term].operands.iter();
            match (&self[term].op, wanted) {
                _ if !seen.insert((term, wanted)) => {}
                (Op::Primitive(Not), _) => pending.extend(operands.map(|&it| (it, !wanted))),
                (Op::Primitive(And), true) | (Op::Primitive(Or), false) => {
                    pending.extend(operands.map(|&it| (it, wanted)))
                }
                _ => literals.push((term, wanted)),
            }
        }
        literals.sort_unstable();
        literals
    }

    /// The truth that `term` has the value `wanted`.
    pub fn literal(&mut self, (term, wanted): (Term, bool)) -> Term {
        if wanted { term } else { self.not(term) }
    }
}
