//! Formulas over bit-vectors of any width, shared and simplified as they are built.
//!
//! A truth value is one bit. [`Terms`] is a [`egret_rules::Domain`], so ops and guards are evaluated
//! straight into it. Operands always have lower numbers than their users.

mod arithmetic;
mod bitwise;
mod domain;
mod floats;
mod fold;
mod model;
mod polynomial;
mod rewrite;
mod slices;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use egret_rules::{Arithmetic, Format, Primitive, Scalar};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use fold::{ones, small};
pub(crate) use model::{Evaluator, Model};
use polynomial::Polynomials;

pub(crate) type Number = BigUint;
pub(crate) type Operands = SmallVec<[Term; 3]>;

/// Widths from here up stand for type variables. Terms of such a width are not simplified.
pub(crate) const STAND_IN: u32 = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(pub u32);

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
}

/// An unknown, or with operands an unknown function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol(pub u32);

/// What a symbol stands for, which guides the search for a readable model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Value(Scalar),
    /// One bit that is usually clear, such as whether an input is poison.
    Exception,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(Number),
    Symbol(Symbol),
    /// One of those that [`domain`] does not spell out in others.
    Primitive(Primitive),
    /// The bits from this one up.
    Extract(u32),
    /// The high part, then the low.
    Concat,
    Arithmetic(Arithmetic, Scalar, Scalar),
    /// The first operand, or if that is a NaN, the second, which is one.
    ReplaceNan(Format),
    /// A signed number, wrapped to a stand-in width.
    Literal(i128),
    /// The width that a stand-in stands for.
    Width(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub op: Op,
    pub operands: Operands,
    pub width: u32,
}

pub(crate) struct Terms {
    nodes: Vec<Node>,
    numbers: FxHashMap<Node, Term>,
    symbols: Vec<(String, Role)>,
    symbol_numbers: FxHashMap<String, Symbol>,
    polynomials: Polynomials,
    without_nans: FxHashMap<(Term, Format), Term>,
    /// Whether only constants are folded, so that a solver can check what the rest would simplify.
    pub is_verbatim: bool,
    /// While there is one, symbols yield their values in it, so that building is interpreting.
    pub pinned: Option<Model>,
}

impl std::ops::Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }
}

impl Terms {
    pub fn new() -> Self {
        let (nodes, numbers, symbols, symbol_numbers, polynomials, without_nans) = Default::default();
        let mut terms = Self {
            nodes,
            numbers,
            symbols,
            symbol_numbers,
            polynomials,
            without_nans,
            is_verbatim: false,
            pinned: None,
        };
        terms.int(1, 0);
        terms.int(1, 1);
        terms
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn bits(&self, term: Term) -> u32 {
        self[term].width
    }

    fn intern(&mut self, op: Op, operands: &[Term], width: u32) -> Term {
        let node = Node { op, operands: operands.into(), width };
        if let Some(&known) = self.numbers.get(&node) {
            return known;
        }
        let term = Term(self.nodes.len() as u32);
        self.nodes.push(node.clone());
        self.numbers.insert(node, term);
        term
    }

    /// Makes a term of any op that has operands, as simple as the builders know how.
    pub fn build(&mut self, op: Op, operands: &[Term], width: u32) -> Term {
        if let Op::Symbol(symbol) = op {
            return self.apply_symbol(symbol, operands);
        }
        if width >= STAND_IN || operands.iter().any(|&operand| self.bits(operand) >= STAND_IN) {
            return self.intern(op, operands, width);
        }
        let values =
            operands.iter().map(|&operand| self.value(operand)).collect::<Option<SmallVec<[_; 3]>>>();
        if let Some(folded) =
            values.map(|values| fold::fold(&op, self.bits(operands[operands.len() - 1]), width, &values))
        {
            return self.number(width, folded);
        }
        let simplified = match op {
            Op::Primitive(Primitive::And | Primitive::Or) if self.is_verbatim && width == 1 => {
                self.fold_logic(&op, operands)
            }
            _ if self.is_verbatim => None,
            Op::Primitive(primitive) => return self.primitive(primitive, operands, width),
            Op::Extract(low) => self.simplify_extract(operands[0], low, width),
            Op::Concat => self.simplify_concat(operands[0], operands[1]),
            Op::Arithmetic(operation, from, to) => {
                return self.simplify_arithmetic(operation, from, to, operands);
            }
            Op::ReplaceNan(format) => return self.simplify_replace_nan(format, operands[0], operands[1]),
            _ => None,
        };
        simplified.unwrap_or_else(|| self.intern(op, operands, width))
    }

    fn fold_logic(&self, op: &Op, operands: &[Term]) -> Option<Term> {
        let neutral = if *op == Op::Primitive(Primitive::And) { Term::TRUE } else { Term::FALSE };
        let known = operands.iter().position(|&operand| operand <= Term::TRUE)?;
        Some(operands[if operands[known] == neutral { 1 - known } else { known }])
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Term], width: u32) -> Term {
        use Primitive::*;
        let mut operands = Operands::from(operands);
        if primitive.is_commutative() {
            operands.sort_by_key(|&operand| (self.value(operand).is_some(), operand));
        }
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let simplified = match primitive {
            Not => self.operands_of(a, Not).map(|[inner]| inner),
            And | Or => self.simplify_lattice(primitive, a, b),
            Xor => self.simplify_xor(a, b),
            Ite => self.simplify_ite(a, operands[1], b),
            Eq => self.simplify_equality(a, b),
            Ult | Slt => self.simplify_order(primitive, a, b),
            Sext => self.simplify_sext(a, width),
            _ => self.simplify_numeric(primitive, a, b),
        };
        match (simplified, primitive) {
            (Some(term), _) => term,
            (None, Add | Sub | Mul | Shl) => self.ring_term(primitive, a, b),
            (None, _) => self.intern(Op::Primitive(primitive), &operands, width),
        }
    }

    /// `number` must fit in `width` bits.
    pub fn number(&mut self, width: u32, number: Number) -> Term {
        self.intern(Op::Constant(number), &[], width)
    }

    /// `value`, wrapped to `width` bits.
    pub fn int(&mut self, width: u32, value: i128) -> Term {
        match width {
            STAND_IN.. => self.intern(Op::Literal(value), &[], width),
            ..=128 => self.number(width, (value as u128 & egret_rules::mask(width)).into()),
            _ if value < 0 => self.number(width, ones(width) - (!value) as u128),
            _ => self.number(width, (value as u128).into()),
        }
    }

    pub fn value(&self, term: Term) -> Option<&Number> {
        if let Op::Constant(number) = &self[term].op { Some(number) } else { None }
    }

    /// The value of a constant that fits in 128 bits.
    pub fn small_value(&self, term: Term) -> Option<u128> {
        u128::try_from(self.value(term)?).ok()
    }

    fn is_ones(&self, term: Term) -> bool {
        self.value(term).is_some_and(|number| number.count_ones() == u64::from(self.bits(term)))
    }

    pub fn operands_of<const N: usize>(&self, term: Term, primitive: Primitive) -> Option<[Term; N]> {
        (self[term].op == Op::Primitive(primitive)).then(|| self[term].operands[..].try_into().ok())?
    }

    /// The symbol of this name. The same name always gives the same one.
    pub fn symbol(&mut self, name: &str, role: Role) -> Symbol {
        if let Some(&known) = self.symbol_numbers.get(name) {
            debug_assert_eq!(self.role(known), role, "{name}");
            return known;
        }
        self.symbols.push((name.to_owned(), role));
        let symbol = Symbol(self.symbols.len() as u32 - 1);
        self.symbol_numbers.insert(name.to_owned(), symbol);
        symbol
    }

    /// A symbol that no other term has.
    pub fn fresh_symbol(&mut self, role: Role) -> Symbol {
        self.symbols.push((String::new(), role));
        Symbol(self.symbols.len() as u32 - 1)
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol.0 as usize].0
    }

    pub fn role(&self, symbol: Symbol) -> Role {
        self.symbols[symbol.0 as usize].1
    }

    pub fn apply_symbol(&mut self, symbol: Symbol, operands: &[Term]) -> Term {
        let width = if let Role::Value(scalar) = self.role(symbol) { scalar.width() } else { 1 };
        if let Some(model) = &self.pinned {
            let arguments = operands.iter().map(|&it| self.value(it).cloned().unwrap_or_default()).collect();
            let value = model.get(symbol, arguments).cloned().unwrap_or_default();
            return self.number(width, value);
        }
        self.intern(Op::Symbol(symbol), operands, width)
    }

    /// The unknown function `name` at `operands`; without any, an unknown.
    pub fn unknown(&mut self, name: &str, role: Role, operands: &[Term]) -> Term {
        let symbol = self.symbol(name, role);
        self.apply_symbol(symbol, operands)
    }

    pub fn fresh(&mut self, role: Role) -> Term {
        let symbol = self.fresh_symbol(role);
        self.apply_symbol(symbol, &[])
    }

    /// The symbol that `term` is, if it is an unknown and no function.
    pub fn as_unknown(&self, term: Term) -> Option<Symbol> {
        match self[term].op {
            Op::Symbol(symbol) if self[term].operands.is_empty() => Some(symbol),
            _ => None,
        }
    }
}

/// The role of `width` bits that mean nothing in particular.
pub(crate) fn plain(width: u32) -> Role {
    Role::Value(Scalar::Int(width as u16))
}
