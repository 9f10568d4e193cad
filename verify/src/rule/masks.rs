//! Makes the widths of a problem unknowns of it.
//!
//! A word of a stand-in width is carried in a word of the greatest width, and an unknown mask says
//! which of its bits count. The others hold anything, so that sums, products and bitwise ops stay as
//! they are; only an op that would see them clears them first.

use egret_rules::Primitive::*;
use egret_rules::Scalar;
use rustc_hash::FxHashMap;

use crate::solve::Problem;
use crate::term::{Model, Op, STAND_IN, Term, Terms, plain};

pub(super) fn stand_ins(count: usize) -> Vec<Scalar> {
    (STAND_IN as u16..).take(count).map(Scalar::Int).collect()
}

pub(super) struct Masks {
    carrier: u32,
    /// For each type variable: at least one bit, and all below the highest.
    masks: Vec<Term>,
}

impl Masks {
    pub fn new(terms: &mut Terms, count: usize, carrier: u32) -> Self {
        let mask = |variable| {
            let seed = terms.unknown(
                &format!("its highest bit is the top bit of type {variable}"),
                plain(carrier),
                &[],
            );
            let start = terms.with(Or, seed, 1);

            (0..carrier.next_power_of_two().ilog2()).fold(start, |smeared, stage| {
                let shifted = terms.with(Lshr, smeared, 1 << stage);
                terms.or(smeared, shifted)
            })
        };
        Self { carrier, masks: (0..count).map(mask).collect() }
    }

    pub fn types(&self, terms: &Terms, model: &Model) -> Vec<Scalar> {
        self.masks.iter().map(|&mask| Scalar::Int(model.evaluate(terms, mask).bits() as u16)).collect()
    }

    /// `None` if the problem has an op that cannot be carried.
    pub fn translate(&self, terms: &mut Terms, problem: &Problem) -> Option<Problem> {
        let mut carried: FxHashMap<Term, Term> = FxHashMap::default();
        for term in terms.cone(&problem.goals) {
            let operands: Vec<Word> = terms[term]
                .operands
                .iter()
                .map(|it| Word { bits: carried[it], width: terms.bits(*it) })
                .collect();
            carried.insert(term, self.carry(terms, term, &operands)?);
        }
        Some(Problem {
            goals: problem.goals.iter().map(|goal| carried[goal]).collect(),
            ..Problem::default()
        })
    }

    fn mask(&self, width: u32) -> Option<Term> {
        self.masks.get(width.checked_sub(STAND_IN)? as usize).copied()
    }

    fn top_bit(terms: &mut Terms, mask: Term) -> Term {
        let below = terms.with(Lshr, mask, 1);
        terms.unless(mask, below)
    }

    fn has_any(terms: &mut Terms, word: Term, bits: Term) -> Term {
        let shared = terms.and(word, bits);
        let has_none = terms.with(Eq, shared, 0);
        terms.not(has_none)
    }

    fn unsigned(&self, terms: &mut Terms, word: Word) -> Term {
        self.mask(word.width).map_or(word.bits, |mask| terms.and(word.bits, mask))
    }

    fn signed(&self, terms: &mut Terms, word: Word) -> Term {
        let Some(mask) = self.mask(word.width) else { return word.bits };
        let top = Self::top_bit(terms, mask);
        let (is_negative, beyond) = (Self::has_any(terms, word.bits, top), terms.not(mask));
        let (filled, cleared) = (terms.or(word.bits, beyond), terms.and(word.bits, mask));
        terms.ite(is_negative, filled, cleared)
    }

    /// The number of bits in `mask`, digit by digit from its top bit.
    fn count(&self, terms: &mut Terms, mask: Term, width: u32) -> Term {
        let top = Self::top_bit(terms, mask);
        let digits: Vec<Term> = (0..8)
            .map(|digit| {
                let places = (0..self.carrier)
                    .filter(|place| (place + 1) >> digit & 1 == 1)
                    .fold(0, |all, place| all | 1u128 << place);
                let places = terms.number(self.carrier, places.into());
                Self::has_any(terms, top, places)
            })
            .collect();
        let count = digits.into_iter().reduce(|low, high| terms.concat(high, low)).unwrap_or(top);
        resize(terms, Zext, count, width)
    }

    fn carry(&self, terms: &mut Terms, term: Term, operands: &[Word]) -> Option<Term> {
        let node = terms[term].clone();
        let width = if node.width >= STAND_IN { self.carrier } else { node.width };
        let bits: Vec<Term> = operands.iter().map(|word| word.bits).collect();
        let (primitive, a, b) = match (node.op, operands.first(), operands.last()) {
            (Op::Literal(value), ..) => return Some(terms.int(width, value)),
            (Op::Width(measured), ..) => return Some(self.count(terms, self.mask(measured)?, width)),
            (Op::Symbol(symbol), ..) if node.width >= STAND_IN => {
                return Some(terms.unknown(&format!("{} (carried)", terms.name(symbol)), plain(width), &[]));
            }
            _ if node.width < STAND_IN && operands.iter().all(|word| word.width < STAND_IN) => {
                return Some(
                    self.compare_widths(terms, term).unwrap_or_else(|| terms.with_operands(term, &bits)),
                );
            }
            (Op::Primitive(primitive), Some(&a), Some(&b)) => (primitive, a, b),
            _ => return None,
        };
        let operands = match primitive {
            Not | And | Or | Xor | Add | Sub | Mul | Ite => bits,
            Zext | Sext => {
                let whole = if primitive == Zext { self.unsigned(terms, a) } else { self.signed(terms, a) };
                return Some(resize(terms, primitive, whole, width));
            }
            Slt => {
                let top = Self::top_bit(terms, self.mask(a.width)?);
                if terms.small_value(b.bits) == Some(0) {
                    return Some(Self::has_any(terms, a.bits, top));
                }
                let [a, b] = [a, b].map(|word| Word { bits: terms.binary(Xor, word.bits, top), ..word });
                let [a, b] = [a, b].map(|word| self.unsigned(terms, word));
                return Some(terms.binary(Ult, a, b));
            }
            Ctlz => {
                let (word, beyond) = (self.unsigned(terms, a), terms.not(self.mask(a.width)?));
                let [all, spare] = [(Ctlz, word), (Ctpop, beyond)]
                    .map(|(count, word)| terms.build(Op::Primitive(count), &[word], width));
                return Some(terms.binary(Sub, all, spare));
            }
            Cttz => {
                let beyond = terms.not(self.mask(a.width)?);
                vec![terms.or(a.bits, beyond)]
            }
            Ctpop => vec![self.unsigned(terms, a)],
            Eq | Ult | Udiv | Urem | Lshr => vec![self.unsigned(terms, a), self.unsigned(terms, b)],
            Shl => vec![a.bits, self.unsigned(terms, b)],
            Ashr => vec![self.signed(terms, a), self.unsigned(terms, b)],
            Sdiv | Srem => vec![self.signed(terms, a), self.signed(terms, b)],
            _ => return None,
        };
        Some(terms.build(Op::Primitive(primitive), &operands, width))
    }

    /// Widths are in the order of their masks, which is much cheaper to ask.
    fn compare_widths(&self, terms: &mut Terms, term: Term) -> Option<Term> {
        let (&Op::Primitive(order @ (Ult | Eq)), &[a, b]) = (&terms[term].op, &terms[term].operands[..])
        else {
            return None;
        };
        let (&Op::Width(first), &Op::Width(second), 8..) = (&terms[a].op, &terms[b].op, terms.bits(a)) else {
            return None;
        };
        Some(terms.binary(order, self.mask(first)?, self.mask(second)?))
    }
}

/// A carried term, and the width that it had.
#[derive(Clone, Copy)]
struct Word {
    bits: Term,
    width: u32,
}

fn resize(terms: &mut Terms, extension: egret_rules::Primitive, word: Term, width: u32) -> Term {
    egret_rules::Domain::apply(terms, extension, terms.bits(word), width, &[word])
}
