//! Simplifies logic, choices and comparisons. Of commutative operands, a constant is the second.

use egret_rules::Primitive::{self, *};

use super::{Op, Term, Terms};

impl Terms {
    fn are_opposites(&self, a: Term, b: Term) -> bool {
        self.operands_of(a, Not) == Some([b]) || self.operands_of(b, Not) == Some([a])
    }

    pub(super) fn simplify_lattice(&mut self, primitive: Primitive, a: Term, b: Term) -> Option<Term> {
        let (is_zero, is_ones) = (self.small_value(b) == Some(0), self.is_ones(b));
        let (is_neutral, absorbs, dual) =
            if primitive == And { (is_ones, is_zero, Or) } else { (is_zero, is_ones, And) };
        if a == b || is_neutral {
            return Some(a);
        }
        if absorbs {
            return Some(b);
        }
        let contradicts = |terms: &Self, outer, other| {
            let parts = terms.operands_of::<2>(outer, primitive);
            parts.is_some_and(|parts| parts.iter().any(|&part| terms.are_opposites(part, other)))
        };
        if self.are_opposites(a, b) || contradicts(self, a, b) || contradicts(self, b, a) {
            return Some(self.int(self.bits(a), if primitive == And { 0 } else { -1 }));
        }
        for (outer, other) in [(a, b), (b, a)] {
            if self.operands_of::<2>(outer, primitive).is_some_and(|parts| parts.contains(&other)) {
                return Some(outer);
            }
            if self.operands_of::<2>(outer, dual).is_some_and(|parts| parts.contains(&other)) {
                return Some(other);
            }
            // The two ways out of a branch, joined again.
            if let (Or, Some([p, q]), Some([r, s])) =
                (primitive, self.operands_of(outer, And), self.operands_of(other, And))
            {
                let splits = [(p, q, r, s), (p, q, s, r), (q, p, s, r)];
                if let Some(split) = splits.iter().find(|it| it.0 == it.2 && self.are_opposites(it.1, it.3)) {
                    return Some(split.0);
                }
            }
        }
        if let (And, Some([inner, flipped]), Some(kept)) =
            (primitive, self.operands_of(a, Xor), self.value(b))
            && self.value(flipped).is_some_and(|flipped| (flipped & kept).bits() == 0)
        {
            return Some(self.and(inner, b));
        }
        self.merge_constants(primitive, a, b)
    }

    pub(super) fn simplify_xor(&mut self, a: Term, b: Term) -> Option<Term> {
        if a == b {
            return Some(self.int(self.bits(a), 0));
        }
        if self.small_value(b) == Some(0) {
            return Some(a);
        }
        if self.is_ones(b) {
            return Some(self.not(a));
        }
        for (outer, other) in [(a, b), (b, a)] {
            if let Some([inner]) = self.operands_of(outer, Not) {
                let plain = self.binary(Xor, inner, other);
                return Some(self.not(plain));
            }
            if let Some([x, y]) = self.operands_of(outer, Xor).filter(|parts| parts.contains(&other)) {
                return Some(if x == other { y } else { x });
            }
        }
        self.merge_constants(Xor, a, b)
    }

    /// For an associative primitive with the constant `b`.
    fn merge_constants(&mut self, primitive: Primitive, a: Term, b: Term) -> Option<Term> {
        self.value(b)?;
        if let Some([inner, constant]) =
            self.operands_of(a, primitive).filter(|it| self.value(it[1]).is_some())
        {
            let merged = self.binary(primitive, constant, b);
            return Some(self.binary(primitive, inner, merged));
        }
        self.in_each_case(a, |terms, case| terms.binary(primitive, case, b))
    }

    /// Applies `rest` to both arms of `term`, if it chooses between two constants.
    pub(super) fn in_each_case(
        &mut self,
        term: Term,
        rest: impl Fn(&mut Self, Term) -> Term,
    ) -> Option<Term> {
        let [condition, then, otherwise] = self.operands_of(term, Ite)?;
        self.value(then).and(self.value(otherwise))?;
        let (then, otherwise) = (rest(self, then), rest(self, otherwise));
        Some(self.ite(condition, then, otherwise))
    }

    pub(super) fn simplify_ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        if then == otherwise || condition == Term::TRUE {
            return Some(then);
        }
        if let Some([positive]) = self.operands_of(condition, Not) {
            return Some(self.ite(positive, otherwise, then));
        }
        if let Some([_, taken, _]) = self.operands_of(then, Ite).filter(|it| it[0] == condition) {
            return Some(self.ite(condition, taken, otherwise));
        }
        if let Some([_, _, taken]) = self.operands_of(otherwise, Ite).filter(|it| it[0] == condition) {
            return Some(self.ite(condition, then, taken));
        }
        Some(match (condition, then, otherwise) {
            (Term::FALSE, ..) => otherwise,
            (_, Term::TRUE, _) => self.or(condition, otherwise),
            (_, Term::FALSE, _) => self.unless(otherwise, condition),
            (_, _, Term::TRUE) => self.implies(condition, then),
            (_, _, Term::FALSE) => self.and(condition, then),
            _ => return None,
        })
    }

    pub(super) fn simplify_equality(&mut self, a: Term, b: Term) -> Option<Term> {
        if a == b {
            return Some(Term::TRUE);
        }
        if self.bits(a) == 1 {
            let differs = self.binary(Xor, a, b);
            return Some(self.not(differs));
        }
        if let Some(difference) = self.constant_difference(a, b) {
            return Some(if difference.bits() == 0 { Term::TRUE } else { Term::FALSE });
        }
        let is_concat = |term: Term| self[term].op == Op::Concat;
        let splits_alike = is_concat(b) && is_concat(a) && self[a].operands[0] == self[b].operands[0];
        if splits_alike || is_concat(a) && self.value(b).and(self.value(self[a].operands[0])).is_some() {
            let (high, low) = (self[a].operands[0], self[a].operands[1]);
            let parts = [(high, self.bits(low)), (low, 0)].map(|(part, from)| {
                let other = self.extract(b, from, self.bits(part));
                self.equal(part, other)
            });
            return Some(self.all(parts));
        }
        self.value(b)?;
        for (primitive, inverse) in [(Add, Sub), (Sub, Add), (Xor, Xor)] {
            if let Some([inner, constant]) =
                self.operands_of(a, primitive).filter(|it| self.value(it[1]).is_some())
            {
                let moved = self.binary(inverse, b, constant);
                return Some(self.equal(inner, moved));
            }
        }
        self.in_each_case(a, |terms, case| terms.equal(case, b))
    }

    pub(super) fn simplify_order(&mut self, order: Primitive, a: Term, b: Term) -> Option<Term> {
        if a == b || order == Ult && (self.small_value(b) == Some(0) || self.is_ones(a)) {
            return Some(Term::FALSE);
        }
        if self.bits(a) == 1 {
            return Some(if order == Ult { self.unless(b, a) } else { self.unless(a, b) });
        }
        match (self.value(a), self.value(b)) {
            (Some(_), _) => self.in_each_case(b, |terms, case| terms.binary(order, a, case)),
            (_, Some(_)) => self.in_each_case(a, |terms, case| terms.binary(order, case, b)),
            _ => None,
        }
    }
}
