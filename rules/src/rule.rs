//! A rule and its terms.

use egret_ir::{Diagnostic, Source};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use crate::expr::{Expr, Fact, Input};
use crate::fingerprint::Fingerprint;
use crate::index::Deferred;
use crate::library::Library;
use crate::op::{OpDef, OpId};
use crate::outline::Outline;
use crate::parse::Sexp;
use crate::sequence::StepKind;
use crate::types::{Kinds, Scalar, Sort};

/// What a rule's variable stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// Any value, poison too.
    Value,
    /// A constant that is not poison.
    Constant,
    /// Whether an op has a flag.
    Flag,
}

/// A variable that a rule's left side binds.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name, with the `?`.
    pub name: String,
    /// What it stands for.
    pub kind: VariableKind,
    /// Its type.
    pub sort: Sort,
}

/// A side of a rule, or a part of one.
#[derive(Clone, Debug)]
pub struct Term {
    /// Its type.
    pub sort: Sort,
    /// Its form.
    pub kind: TermKind,
}

/// The forms of a [`Term`]. On the left side each [`Expr`] is a literal or a variable.
#[derive(Clone, Debug)]
pub enum TermKind {
    /// The value variable of this number.
    Variable(usize),
    /// A constant.
    Constant(Expr),
    /// Poison.
    Poison,
    /// An op.
    Op {
        /// Which op.
        op: OpId,
        /// The flags that are mentioned, by number, with whether each is set.
        flags: Vec<(usize, Expr)>,
        /// The operands.
        operands: Vec<Term>,
    },
    /// Steps, in order. Only a whole side has this form. It has no value, and its sort is `i1`.
    Sequence(Vec<Term>),
    /// A step of a sequence, with its operands. It has no value either.
    Step(StepKind, Vec<Term>),
}

impl Term {
    /// The terms directly below this one.
    pub fn operands(&self) -> &[Term] {
        match &self.kind {
            TermKind::Op { operands, .. } | TermKind::Sequence(operands) | TermKind::Step(_, operands) => {
                operands
            }
            _ => &[],
        }
    }

    /// Whether `test` holds for this term or one below it.
    pub fn any(&self, test: &impl Fn(&Term) -> bool) -> bool {
        test(self) || self.operands().iter().any(|operand| operand.any(test))
    }

    /// All terms below this one and then itself, operands first.
    pub fn postorder(&self) -> Vec<&Term> {
        self.operands().iter().flat_map(Term::postorder).chain([self]).collect()
    }

    /// Whether each op accepts the types that it has under `types`, and memory holds whole bytes.
    pub fn is_well_typed(&self, library: &Library, types: &[Scalar]) -> bool {
        !self.any(&|term| match &term.kind {
            TermKind::Op { op, .. } => {
                library.op(*op).instantiate(&term.operand_types(types), term.sort.resolve(types)).is_none()
            }
            TermKind::Step(StepKind::Load | StepKind::Store, operands) => {
                operands[0].sort.resolve(types).bytes().is_none()
            }
            _ => false,
        })
    }

    pub(crate) fn operand_types(&self, types: &[Scalar]) -> SmallVec<[Scalar; 4]> {
        self.operands().iter().map(|term| term.sort.resolve(types)).collect()
    }

    pub(crate) fn map_sorts(&mut self, map: &mut impl FnMut(Sort) -> Sort) {
        self.sort = map(self.sort);
        match &mut self.kind {
            TermKind::Constant(expr) => expr.map_sorts(map),
            TermKind::Op { flags, operands, .. } => {
                flags.iter_mut().for_each(|(_, set)| set.map_sorts(map));
                operands.iter_mut().for_each(|operand| operand.map_sorts(map));
            }
            TermKind::Sequence(parts) | TermKind::Step(_, parts) => {
                parts.iter_mut().for_each(|part| part.map_sorts(map))
            }
            TermKind::Variable(_) | TermKind::Poison => {}
        }
    }
}

/// What the optimiser does with a directed rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// It replaces its left side by its right.
    Rewrite,
    /// A pattern for the op of its right side may match its left.
    View,
    /// Where another rule asks for its left side, its right side is written.
    Spelling,
    /// Saturation ignores it. Dialect conversion replaces its left side by its right, whatever that costs.
    Lowering,
}

/// A well-typed rule. Whether it is right is the verifier's business.
#[derive(Clone, Debug)]
pub struct Rule {
    pub(crate) name: Cow<'static, str>,
    pub(crate) fingerprint: Fingerprint,
    pub(crate) outline: Outline,
    /// Empty only if the rule is deferred, and has not been used yet.
    pub(crate) parts: OnceLock<Box<Parts>>,
    pub(crate) deferred: Option<Deferred>,
}

/// What only the text of a rule can tell.
#[derive(Clone, Debug)]
pub(crate) struct Parts {
    pub source: Source,
    pub span: Range<usize>,
    pub variables: Vec<Variable>,
    pub type_variables: Vec<Kinds>,
    pub left: Term,
    pub guards: Vec<Expr>,
    /// The forms of the guards, each with the number of guards up to its end, since an abbreviation may stand for several.
    pub guard_forms: Vec<(Sexp, usize)>,
    pub right: Term,
    pub max_width: u32,
    pub is_over_reals: bool,
    pub keeps_flags: bool,
}

impl Parts {
    pub fn has_floats(&self) -> bool {
        let is_float = |term: &Term| match term.sort {
            Sort::Fixed(scalar) => scalar.format().is_some(),
            Sort::Variable(number) => self.type_variables[usize::from(number)] == Kinds::FLOAT,
        };
        self.left.any(&is_float) || self.right.any(&is_float)
    }

    pub fn has_op(&self, library: &Library, test: fn(&OpDef) -> bool) -> bool {
        let is_it = |term: &Term| matches!(term.kind, TermKind::Op { op, .. } if test(library.op(op)));
        self.left.any(&is_it) || self.right.any(&is_it)
    }
}

impl Rule {
    #[inline]
    pub(crate) fn parts(&self) -> &Parts {
        self.parts.get_or_init(|| self.deferred.as_ref().expect("any other rule has its parts").check())
    }

    /// The rule's name, unique in its library.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its file and line, as `file:line`.
    pub fn place(&self) -> String {
        format!(
            "{}:{}",
            self.parts().source.name(),
            self.parts().source.line_and_column(self.parts().span.start).0
        )
    }

    /// An error that points at the rule's name.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.parts().source.error(self.parts().span.clone(), message)
    }

    /// The variables that the left side binds, and then any other that a step on the right does.
    #[inline]
    #[doc(hidden)]
    pub fn variables(&self) -> &[Variable] {
        &self.parts().variables
    }

    /// What each type variable may stand for.
    #[inline]
    #[doc(hidden)]
    pub fn type_variables(&self) -> &[Kinds] {
        &self.parts().type_variables
    }

    /// The pattern.
    #[inline]
    #[doc(hidden)]
    pub fn left(&self) -> &Term {
        &self.parts().left
    }

    /// The conditions, which must all hold.
    #[inline]
    #[doc(hidden)]
    pub fn guards(&self) -> &[Expr] {
        &self.parts().guards
    }

    /// The replacement.
    #[inline]
    #[doc(hidden)]
    pub fn right(&self) -> &Term {
        &self.parts().right
    }

    /// The widest integer that the rule is meant for.
    #[doc(hidden)]
    pub fn max_width(&self) -> u32 {
        self.parts().max_width
    }

    /// What it is for.
    #[doc(hidden)]
    pub fn purpose(&self) -> Purpose {
        self.outline.purpose
    }

    /// Whether it claims only an identity of real numbers, which fast-math flags allow it to use.
    #[doc(hidden)]
    pub fn is_over_reals(&self) -> bool {
        self.parts().is_over_reals
    }

    /// Whether new ops get those of [`crate::REWRITE_FLAGS`] that each matched fast-math op has.
    #[doc(hidden)]
    pub fn keeps_rewrite_flags(&self) -> bool {
        self.parts().keeps_flags || self.parts().is_over_reals
    }

    /// A hash of all that a proof depends on: the rule's meaning, its ops', and the encoding.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Whether the right side still uses every value variable. Otherwise the sides are not equal,
    /// for the variable may stand for a term with undefined behaviour.
    #[doc(hidden)]
    pub fn keeps_all_variables(&self) -> bool {
        let used = |number| {
            self.parts().right.any(&|term| matches!(term.kind, TermKind::Variable(used) if used == number))
        };
        self.parts()
            .variables
            .iter()
            .enumerate()
            .all(|(number, variable)| variable.kind != VariableKind::Value || used(number))
    }

    /// The facts that the rule reads, each with the number of its variable.
    #[doc(hidden)]
    pub fn facts(&self) -> Vec<(Fact, usize)> {
        let is_read = |&(fact, variable): &(Fact, usize)| {
            let reads = |expr: &Expr| expr.reads(&|input| input == Input::Fact(fact, variable));
            self.parts().guards.iter().any(reads)
                || self.parts().right.any(&|term| match &term.kind {
                    TermKind::Constant(expr) => reads(expr),
                    TermKind::Op { flags, .. } => flags.iter().any(|(_, set)| reads(set)),
                    _ => false,
                })
        };
        (0..self.parts().variables.len())
            .flat_map(|variable| Fact::ALL.map(|fact| (fact, variable)))
            .filter(is_read)
            .collect()
    }

    /// The terms of the left side and then of the right, operands first.
    #[doc(hidden)]
    pub fn terms(&self) -> Vec<&Term> {
        [self.parts().left.postorder(), self.parts().right.postorder()].concat()
    }

    /// The terms that choose something, by their position in [`Self::terms`], with the choice's type.
    #[doc(hidden)]
    pub fn choices(&self, library: &Library) -> Vec<(usize, Sort)> {
        let choice = |(position, term): (usize, &Term)| match term.kind {
            TermKind::Op { op, .. } => Some((position, library.op(op).choice_type(term.sort)?)),
            _ => None,
        };
        self.terms().into_iter().enumerate().filter_map(choice).collect()
    }

    /// Whether a term is a float and nothing else.
    #[doc(hidden)]
    pub fn has_floats(&self) -> bool {
        self.outline.has_floats
    }

    /// Whether an op of either side may trap. The right side must then trap just where the left does.
    #[doc(hidden)]
    pub fn has_traps(&self, library: &Library) -> bool {
        self.parts().has_op(library, OpDef::traps)
    }

    /// Whether its sides are sequences. Its meaning is then [`Self::functions`], not [`Self::evaluate`].
    #[doc(hidden)]
    pub fn is_sequence(&self) -> bool {
        self.outline.root.is_none()
    }

    /// Whether it is applied to the program in place, from left to right, and not in the e-graph.
    #[doc(hidden)]
    pub fn is_directed(&self) -> bool {
        self.outline.is_directed
    }
}
