//! Values for symbols, and the values of terms under them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Number, Op, Symbol, Term, Terms, fold};

/// What is not listed is 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    pub entries: FxHashMap<(Symbol, Vec<Number>), Number>,
}

impl Model {
    pub fn get(&self, symbol: Symbol, arguments: Vec<Number>) -> Option<&Number> {
        self.entries.get(&(symbol, arguments))
    }

    pub fn set(&mut self, symbol: Symbol, value: Number) {
        self.entries.insert((symbol, Vec::new()), value);
    }

    pub fn evaluate(&self, terms: &Terms, term: Term) -> Number {
        Evaluator::new(terms, &[term]).run(self).value(term).clone()
    }

    pub fn satisfies(&self, terms: &Terms, truth: Term) -> bool {
        self.evaluate(terms, truth).bit(0)
    }
}

/// Evaluates the same terms under one model after another.
pub(crate) struct Evaluator<'a> {
    terms: &'a Terms,
    cone: Vec<Term>,
    /// For each term of the cone, where its operands are in it.
    operands: Vec<SmallVec<[u32; 3]>>,
    values: Vec<Number>,
}

impl<'a> Evaluator<'a> {
    pub fn new(terms: &'a Terms, roots: &[Term]) -> Self {
        let cone = terms.cone(roots);
        let position = |term: &Term| cone.partition_point(|it| it < term) as u32;
        let operands = cone.iter().map(|&term| terms[term].operands.iter().map(position).collect()).collect();
        Self { terms, cone, operands, values: Vec::new() }
    }

    /// The roots and all below them, operands first.
    pub fn cone(&self) -> &[Term] {
        &self.cone
    }

    pub fn run(&mut self, model: &Model) -> &mut Self {
        self.run_with(|symbol, arguments| model.get(symbol, arguments).cloned().unwrap_or_default())
    }

    pub fn run_with(&mut self, mut lookup: impl FnMut(Symbol, Vec<Number>) -> Number) -> &mut Self {
        self.values.clear();
        for (&term, positions) in self.cone.iter().zip(&self.operands) {
            let node = &self.terms[term];
            let operands = positions.iter().map(|&position| &self.values[position as usize]);
            let value = match &node.op {
                Op::Constant(number) => number.clone(),
                Op::Symbol(symbol) => lookup(*symbol, operands.cloned().collect()),
                op => {
                    let width = self.terms.bits(node.operands[node.operands.len() - 1]);
                    fold::fold(op, width, node.width, &operands.collect::<SmallVec<[_; 3]>>())
                }
            };
            self.values.push(value);
        }
        self
    }

    /// The value of a term of the cone in the last run.
    pub fn value(&self, term: Term) -> &Number {
        &self.values[self.cone.partition_point(|&it| it < term)]
    }
}
