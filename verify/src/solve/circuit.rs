//! Terms as circuits, over any kind of gate. Words are lists of wires, lowest bit first.

use egret_rules::Primitive::{Ite, Ult};
use egret_rules::logic::{Gates, Wire, Words};
use rustc_hash::FxHashMap;

use crate::term::{Model, Number, Op, Symbol, Term, Terms};

/// Gates that can stand for the bits of symbols.
pub(super) trait Inputs {
    type Gates: Gates;

    fn input(&mut self, symbol: Symbol, bit: u32) -> Wire;
    fn gates(&mut self) -> &mut Self::Gates;
}

pub(super) fn model_of(set_bits: impl Iterator<Item = (Symbol, u32)>) -> Model {
    let mut model = Model::default();
    for (symbol, bit) in set_bits {
        model.entries.entry((symbol, Vec::new())).or_insert(Number::ZERO).set_bit(bit.into(), true);
    }
    model
}

pub(super) struct Circuit<I> {
    pub inputs: I,
    words: FxHashMap<Term, Vec<Wire>>,
}

impl<I: Inputs> Circuit<I> {
    pub fn new(inputs: I) -> Self {
        Self { inputs, words: FxHashMap::default() }
    }

    /// `None` if the gates are exhausted, or the term has float arithmetic or an unknown function.
    pub fn word(&mut self, terms: &Terms, root: Term) -> Option<Vec<Wire>> {
        for term in terms.cone(&[root]) {
            if !self.words.contains_key(&term) {
                let word = self.node(terms, term).filter(|_| !self.inputs.gates().is_exhausted())?;
                self.words.insert(term, word);
            }
        }
        Some(self.words[&root].clone())
    }

    fn node(&mut self, terms: &Terms, term: Term) -> Option<Vec<Wire>> {
        let node = &terms[term];
        let operands: Vec<&[Wire]> = node.operands.iter().map(|operand| &self.words[operand][..]).collect();
        let width = node.width as usize;
        Some(match node.op {
            Op::Constant(ref number) => (0..width).map(|bit| number.bit(bit as u64).into()).collect(),
            Op::Symbol(symbol) if operands.is_empty() => {
                (0..node.width).map(|bit| self.inputs.input(symbol, bit)).collect()
            }
            Op::Extract(low) => operands[0][low as usize..][..width].to_vec(),
            Op::Concat => [operands[1], operands[0]].concat(),
            Op::Primitive(primitive) => Words(self.inputs.gates()).apply(primitive, width, &operands),
            Op::ReplaceNan(format) => {
                let mut words = Words(self.inputs.gates());
                let infinity: Vec<Wire> =
                    (0..width - 1).map(|bit| (format.infinity() >> bit) as Wire & 1).collect();
                let is_nan = words.apply(Ult, 1, &[&infinity, &operands[0][..width - 1]]);
                words.apply(Ite, width, &[&is_nan, operands[1], operands[0]])
            }
            Op::Symbol(_) | Op::Arithmetic(..) | Op::Literal(_) | Op::Width(_) => return None,
        })
    }
}
