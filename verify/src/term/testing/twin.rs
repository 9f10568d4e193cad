//! A domain that builds a term and, beside it, what the interpreter computes for many inputs.
//!
//! The numbers never pass through a term, so they are an oracle for all that is done to terms.

use std::rc::Rc;

use egret_rules::{Arithmetic, Concrete, Domain, Format, Primitive, Scalar, mask};
use smallvec::SmallVec;

use crate::term::{Model, Op, Role, STAND_IN, Term, Terms};

#[derive(Clone)]
pub(crate) struct Word {
    pub term: Term,
    /// One for each of [`Twin::inputs`].
    pub values: Rc<[u128]>,
}

pub(crate) struct Twin {
    pub terms: Terms,
    pub inputs: Vec<Model>,
    /// The widths that the interpreter takes the stand-ins for.
    pub stand_ins: Vec<u32>,
}

impl Twin {
    pub fn new(inputs: usize) -> Self {
        Self { terms: Terms::new(), inputs: vec![Model::default(); inputs], stand_ins: Vec::new() }
    }

    pub fn actual(&self, width: u32) -> u32 {
        width.checked_sub(STAND_IN).map_or(width, |number| self.stand_ins[number as usize])
    }

    pub fn bits(&self, word: &Word) -> u32 {
        self.terms.bits(word.term)
    }

    /// `value` gets the number of an input.
    pub fn unknown(&mut self, scalar: Scalar, mut value: impl FnMut(usize) -> u128) -> Word {
        let symbol = self.terms.symbol(&format!("x{}", self.terms.len()), Role::Value(scalar));
        let all = mask(self.actual(scalar.width()));
        let values: Rc<[u128]> = (0..self.inputs.len()).map(|input| value(input) & all).collect();
        self.inputs.iter_mut().zip(&*values).for_each(|(input, &value)| input.set(symbol, value.into()));
        Word { term: self.terms.apply_symbol(symbol, &[]), values }
    }

    pub fn extract(&mut self, word: &Word, low: u32, width: u32) -> Word {
        let term = self.terms.extract(word.term, low, width);
        self.pair(term, std::slice::from_ref(word), |values| values[0] >> low & mask(width))
    }

    pub fn concat(&mut self, high: &Word, low: &Word) -> Word {
        let (term, seam) = (self.terms.concat(high.term, low.term), self.bits(low));
        self.pair(term, &[high.clone(), low.clone()], |values| values[0] << seam | values[1])
    }

    /// Extends with zeros, or truncates.
    pub fn resize(&mut self, word: &Word, width: u32) -> Word {
        self.apply(Primitive::Zext, self.bits(word), width, std::slice::from_ref(word))
    }

    /// A primitive that does not resize.
    pub fn op(&mut self, primitive: Primitive, operands: &[Word]) -> Word {
        let width = self.bits(&operands[operands.len() - 1]);
        self.apply(primitive, width, primitive.result_width(width).unwrap(), operands)
    }

    /// The truth that `word` is `value`.
    pub fn is(&mut self, word: &Word, value: u128) -> Word {
        let constant = self.constant(self.bits(word), value);
        self.op(Primitive::Eq, &[word.clone(), constant])
    }

    /// `term` and all below it, for a failure's message.
    pub fn listing(&self, term: Term) -> String {
        let line = |term: Term| {
            let node = &self.terms[term];
            let operands: String = node.operands.iter().map(|operand| format!(" t{}", operand.0)).collect();
            let op = match &node.op {
                Op::Constant(number) => format!("{number:#x}"),
                op => format!("{op:?}"),
            };
            format!("\n  t{}: i{} = {op}{operands}", term.0, node.width)
        };
        self.terms.cone(&[term]).into_iter().map(line).collect()
    }

    fn pair(&self, term: Term, operands: &[Word], compute: impl Fn(&[u128]) -> u128) -> Word {
        let at = |input: usize| operands.iter().map(|word| word.values[input]).collect::<SmallVec<[_; 3]>>();
        Word { term, values: (0..self.inputs.len()).map(|input| compute(&at(input))).collect() }
    }
}

fn terms_of(words: &[Word]) -> Vec<Term> {
    words.iter().map(|word| word.term).collect()
}

impl Domain for Twin {
    type Bits = Word;

    fn constant(&mut self, width: u32, bits: u128) -> Word {
        let (term, value) = (self.terms.constant(width, bits), Concrete.constant(self.actual(width), bits));
        self.pair(term, &[], |_| value)
    }

    fn width(&mut self, width: u32, measured: u32) -> Word {
        let term = self.terms.width(width, measured);
        self.pair(term, &[], |_| Concrete.width(self.actual(width), self.actual(measured)))
    }

    fn apply(&mut self, primitive: Primitive, width: u32, result_width: u32, operands: &[Word]) -> Word {
        let term = self.terms.apply(primitive, width, result_width, &terms_of(operands));
        assert_eq!(self.terms.bits(term), result_width, "{primitive:?}");
        let [width, result_width] = [width, result_width].map(|it| self.actual(it));
        self.pair(term, operands, |values| Concrete.apply(primitive, width, result_width, values))
    }

    fn arithmetic(&mut self, operation: Arithmetic, from: Scalar, to: Scalar, operands: &[Word]) -> Word {
        let term = self.terms.arithmetic(operation, from, to, &terms_of(operands));
        self.pair(term, operands, |values| Concrete.arithmetic(operation, from, to, values))
    }

    fn replace_nan(&mut self, format: Format, float: Word, nan: Word) -> Word {
        let term = self.terms.replace_nan(format, float.term, nan.term);
        self.pair(term, &[float, nan], |values| Concrete.replace_nan(format, values[0], values[1]))
    }

    /// The one place where the term and the numbers may part: in which NaN they are.
    fn any_nan(&mut self, format: Format, float: &Word) -> Word {
        Word { term: self.terms.any_nan(format, &float.term), values: float.values.clone() }
    }
}
