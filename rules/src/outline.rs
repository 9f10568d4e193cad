//! What the optimiser needs to file a rule. A built-in rule has it before it is read.

use crate::expr::{ExprKind, Input};
use crate::library::Library;
use crate::op::{OpDef, OpId};
use crate::rule::{Parts, Purpose, Rule, Term, TermKind};

/// A rule at a glance.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    /// The op at the root of the left side. A sequence has none.
    pub root: Option<OpId>,
    /// The op at the root of the right side.
    pub result: Option<OpId>,
    /// How many ops deep the left side is.
    pub depth: u8,
    /// Whether a term is a float and nothing else.
    pub has_floats: bool,
    /// See [`Rule::is_directed`].
    pub is_directed: bool,
    pub(crate) purpose: Purpose,
}

/// A term of a left side, without its type, its flags and its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// An op.
    Op(OpId),
    /// The value variable of this number.
    Variable(usize),
    /// The constant variable of this number.
    Constant(usize),
    /// This number.
    Literal(u128),
    /// Poison.
    Poison,
    /// What only a directed rule has: a float literal, a sequence or a step.
    Other,
}

impl Piece {
    /// Its op, if it is one.
    pub fn op(self) -> Option<OpId> {
        if let Self::Op(op) = self { Some(op) } else { None }
    }

    fn of(term: &Term) -> Self {
        match &term.kind {
            TermKind::Op { op, .. } => Self::Op(*op),
            TermKind::Variable(number) => Self::Variable(*number),
            TermKind::Poison => Self::Poison,
            TermKind::Constant(constant) => match constant.kind {
                ExprKind::Literal(bits) => Self::Literal(bits),
                ExprKind::Input(Input::Variable(number)) => Self::Constant(number),
                _ => Self::Other,
            },
            TermKind::Sequence(_) | TermKind::Step(..) => Self::Other,
        }
    }
}

impl Outline {
    pub(crate) fn new(library: &Library, parts: &Parts, purpose: Purpose) -> Self {
        let (root, has_floats) = (Piece::of(&parts.left).op(), parts.has_floats());
        Self {
            root,
            result: Piece::of(&parts.right).op(),
            depth: depth(&parts.left),
            has_floats,
            is_directed: purpose != Purpose::Rewrite
                || root.is_none()
                || has_floats
                || parts.has_op(library, OpDef::is_float_op),
            purpose,
        }
    }
}

fn depth(term: &Term) -> u8 {
    term.operands().iter().map(|operand| depth(operand).saturating_add(1)).max().unwrap_or(0)
}

impl Term {
    /// This term and all below it, level by level.
    #[doc(hidden)]
    pub fn breadth_first(&self) -> Vec<&Term> {
        let (mut terms, mut next) = (vec![self], 0);
        while let Some(&term) = terms.get(next) {
            terms.extend(term.operands());
            next += 1;
        }
        terms
    }
}

impl Rule {
    /// Like [`Self::name`], [`Self::purpose`] and [`Self::fingerprint`], this reads no built-in rule.
    #[doc(hidden)]
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The left side, in the order of [`Term::breadth_first`]. This reads no built-in rule either.
    #[doc(hidden)]
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        let terms = if self.deferred.is_some() { Vec::new() } else { self.left().breadth_first() };
        self.deferred.iter().flat_map(|it| it.pieces()).chain(terms.into_iter().map(Piece::of))
    }
}
