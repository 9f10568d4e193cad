//! Makes terms that are the same polynomial the same term.
//!
//! The polynomial is only the key. A sum keeps the shape in which it was first built, because the
//! tests for its overflow speak of its parts.

use std::collections::BTreeMap;
use std::rc::Rc;

use egret_rules::Primitive::{self, *};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Number, Op, Term, Terms, ones};

/// A larger polynomial is taken for an unknown.
const MAX_MONOMIALS: usize = 24;
const MAX_DEGREE: usize = 8;

/// Its factors, ascending.
type Monomial = SmallVec<[Term; 4]>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Polynomial {
    width: u32,
    /// None is zero.
    coefficients: BTreeMap<Monomial, Number>,
}

#[derive(Default)]
pub(super) struct Polynomials {
    of_term: FxHashMap<Term, Rc<Polynomial>>,
    terms: FxHashMap<Rc<Polynomial>, Term>,
}

impl Polynomial {
    fn single(width: u32, monomial: &[Term], coefficient: Number) -> Self {
        let mut polynomial = Self { width, ..Self::default() };
        polynomial.add(monomial.into(), coefficient);
        polynomial
    }

    fn add(&mut self, monomial: Monomial, coefficient: Number) {
        let sum = (self.coefficients.remove(&monomial).unwrap_or_default() + coefficient) & ones(self.width);
        if sum.bits() > 0 {
            self.coefficients.insert(monomial, sum);
        }
    }

    fn plus(mut self, other: &Self, is_negated: bool) -> Self {
        for (monomial, coefficient) in &other.coefficients {
            let signed = if is_negated { ones(self.width) - coefficient + 1u8 } else { coefficient.clone() };
            self.add(monomial.clone(), signed);
        }
        self
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = Self { width: self.width, ..Self::default() };
        for (ours, our_coefficient) in &self.coefficients {
            for (theirs, their_coefficient) in &other.coefficients {
                let mut monomial: Monomial = ours.iter().chain(theirs).copied().collect();
                monomial.sort_unstable();
                product.add(monomial, our_coefficient * their_coefficient);
            }
        }
        product
    }

    fn is_small(&self) -> bool {
        self.coefficients.len() <= MAX_MONOMIALS && self.coefficients.keys().all(|it| it.len() <= MAX_DEGREE)
    }

    fn constant(&self) -> Option<Number> {
        let is_constant = self.coefficients.keys().all(|monomial| monomial.is_empty());
        is_constant.then(|| self.coefficients.values().next().cloned().unwrap_or_default())
    }

    fn unknowns(&self) -> impl Iterator<Item = Term> {
        self.coefficients.keys().flatten().copied()
    }
}

impl Terms {
    fn polynomial(&mut self, term: Term) -> Rc<Polynomial> {
        if let Some(known) = self.polynomials.of_term.get(&term) {
            return known.clone();
        }
        let (node, width) = (self[term].clone(), self.bits(term));
        let unknown = || Polynomial::single(width, &[term], 1u8.into());
        let found = match (node.op, &node.operands[..]) {
            (Op::Constant(number), _) => return Rc::new(Polynomial::single(width, &[], number)),
            (Op::Primitive(Not), &[inner]) => {
                Polynomial::single(width, &[], ones(width)).plus(&self.polynomial(inner), true)
            }
            (Op::Primitive(primitive @ (Urem | Srem)), &[a, b]) => {
                let quotient = self.binary(if primitive == Urem { Udiv } else { Sdiv }, a, b);
                self.less_a_multiple(a, quotient, b)
            }
            (Op::Primitive(And), &[a, mask])
                if self.value(mask).is_some_and(|it| it.count_ones() == it.bits()) =>
            {
                let (count, unit) = (self.value(mask).map_or(0, Number::bits), self.with(Add, mask, 1));
                let high = self.with(Lshr, a, count.into());
                self.less_a_multiple(a, high, unit)
            }
            _ => return Rc::new(unknown()),
        };
        let found = Rc::new(if found.is_small() { found } else { unknown() });
        self.polynomials.of_term.insert(term, found.clone());
        found
    }

    /// `whole - count * unit`
    fn less_a_multiple(&mut self, whole: Term, count: Term, unit: Term) -> Polynomial {
        let multiple = self.polynomial(count).times(&self.polynomial(unit));
        Rc::unwrap_or_clone(self.polynomial(whole)).plus(&multiple, true)
    }

    /// `a - b`, if that does not depend on any unknown.
    pub fn constant_difference(&mut self, a: Term, b: Term) -> Option<Number> {
        let is_sum = |term: Term| matches!(self[term].op, Op::Primitive(Add | Sub | Mul | Shl));
        if !is_sum(a) && !is_sum(b) {
            return None;
        }
        Rc::unwrap_or_clone(self.polynomial(a)).plus(&self.polynomial(b), true).constant()
    }

    /// `a - b`, with the constants that they add gathered last. So all distances between the bytes
    /// at two addresses share one subtraction.
    pub fn distance(&mut self, a: Term, b: Term) -> Term {
        let zero = self.int(self.bits(a), 0);
        let [[a, ours], [b, theirs]] = [a, b].map(|sum| {
            self.operands_of(sum, Add).filter(|it| self.value(it[1]).is_some()).unwrap_or([sum, zero])
        });
        let (rest, constant) = (self.binary(Sub, a, b), self.binary(Sub, ours, theirs));
        self.binary(Add, rest, constant)
    }

    /// A sum, a difference, a product or a left shift.
    pub(super) fn ring_term(&mut self, primitive: Primitive, a: Term, b: Term) -> Term {
        let width = self.bits(a);
        let verbatim = |terms: &mut Self| terms.intern(Op::Primitive(primitive), &[a, b], width);
        let mut factor = b;
        if primitive == Shl {
            let one = self.int(width, 1);
            if a == one {
                return verbatim(self);
            }
            factor = self.binary(Shl, one, b);
        }
        let (left, right) = (self.polynomial(a), self.polynomial(factor));
        let whole = match primitive {
            Add | Sub => (*left).clone().plus(&right, primitive == Sub),
            _ => left.times(&right),
        };
        if let Some(number) = whole.constant() {
            return self.number(width, number);
        }
        if let Some(&known) = self.polynomials.terms.get(&whole) {
            return known;
        }
        if !whole.is_small() {
            return verbatim(self);
        }
        let survives = |unknown| whole.unknowns().any(|it| it == unknown);
        let is_lone = whole.unknowns().count() == 1 && whole.coefficients.len() == 1 && primitive != Shl;
        let is_shorter = whole.coefficients.len() <= left.coefficients.len().max(right.coefficients.len());
        let term = match is_lone || is_shorter && !left.unknowns().chain(right.unknowns()).all(survives) {
            _ if *left == whole => a,
            true => self.spell(&whole),
            false => verbatim(self),
        };
        if !whole.unknowns().any(|unknown| unknown == term) {
            let whole = Rc::new(whole);
            self.polynomials.of_term.insert(term, whole.clone());
            self.polynomials.terms.insert(whole, term);
        }
        term
    }

    /// A term without the unknowns that have cancelled.
    fn spell(&mut self, polynomial: &Polynomial) -> Term {
        let width = polynomial.width;
        let mut parts: Vec<(bool, bool, Term)> = Vec::new();
        for (monomial, coefficient) in &polynomial.coefficients {
            let negated = ones(width) - coefficient + 1u8;
            let is_negative = !monomial.is_empty() && negated < *coefficient;
            let size = if is_negative { negated } else { coefficient.clone() };
            let scale = (size.bits() > 1 || monomial.is_empty()).then(|| self.number(width, size));
            let factors = monomial.iter().copied().chain(scale);
            let product = factors.reduce(|a, b| self.intern(Op::Primitive(Mul), &[a, b], width));
            parts.extend(product.map(|product| (monomial.is_empty(), is_negative, product)));
        }
        parts.sort_unstable();
        let zero = self.int(width, 0);
        parts.into_iter().fold(zero, |sum, (_, is_negative, part)| match (is_negative, sum == zero) {
            (false, true) => part,
            _ => self.intern(Op::Primitive(if is_negative { Sub } else { Add }), &[sum, part], width),
        })
    }
}
