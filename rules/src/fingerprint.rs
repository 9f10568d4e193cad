//! Hashes of meaning, which key proofs. Names of variables, layout and comments are left out.

use std::fmt;

use sha2::{Digest, Sha256};

use crate::expr::{Expr, ExprKind, Input};
use crate::library::Library;
use crate::op::OpDef;
use crate::rule::{Purpose, Rule, Term, TermKind};
use crate::types::{Kinds, Scalar, Sort};

/// Raise this when a change to evaluation or to the solver's encoding could alter a verdict.
const ENCODING_VERSION: u128 = 2;

/// The first 128 bits of a SHA-256.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint(pub(crate) u128);

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl Fingerprint {
    pub(crate) const DIGITS: usize = 32;

    /// Every start reads thousands. The digits are random, so a branch on each would be mispredicted.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (mut rest, mut bits, mut is_hex) = (text.as_bytes(), 0, text.len() == Self::DIGITS);
        while let [digit, after @ ..] = rest {
            is_hex &= (digit.wrapping_sub(b'0') < 10) | (digit.wrapping_sub(b'a') < 6);
            (rest, bits) = (after, bits << 4 | u128::from((digit & 15) + 9 * (digit >> 6)));
        }
        is_hex.then_some(Self(bits))
    }

    /// Of the text itself, and not of its meaning.
    pub(crate) fn of_text(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        Self(u128::from_be_bytes(*Sha256::digest(bytes).first_chunk().expect("a SHA-256 has 32 bytes")))
    }

    /// Of a list of texts, given that of all but its last.
    pub(crate) fn followed_by(self, last: Self) -> Self {
        let mut writer = Writer::default();
        [ENCODING_VERSION, self.0, last.0].into_iter().for_each(|number| writer.number(number));
        writer.finish()
    }

    pub(crate) fn of_op(op: &OpDef) -> Self {
        let mut writer = Writer::default();
        writer.kinds(&op.type_variables);
        writer.count(op.operands.len());
        op.operands.iter().chain([&op.result]).for_each(|&sort| writer.sort(sort));
        writer.count(op.flags.len());
        [op.lazy, op.floats.any_nan, op.floats.fast_math].into_iter().for_each(|it| writer.count(it.into()));
        for part in [op.constraint.as_ref(), Some(&op.value), op.poison.as_ref(), op.undefined.as_ref()] {
            writer.count(part.is_some().into());
            part.into_iter().for_each(|expr| writer.expr(expr));
        }
        op.ideal.iter().for_each(|ideal| writer.expr(ideal));
        if op.traps || op.floats.quiets {
            writer.tagged("traps", op.traps.into());
        }
        writer.finish()
    }

    pub(crate) fn of_rule(rule: &Rule, library: &Library) -> Self {
        let mut writer = Writer::default();
        writer.number(ENCODING_VERSION);
        writer.number(rule.max_width().into());
        writer.kinds(rule.type_variables());
        writer.term(rule.left(), library);
        writer.term(rule.right(), library);
        rule.guards().iter().for_each(|guard| writer.expr(guard));
        if rule.purpose() != Purpose::Rewrite {
            writer.tagged("as", rule.purpose() as usize);
        }
        if rule.is_over_reals() {
            writer.tagged("reals", 0);
        }
        writer.finish()
    }
}

/// Writes a prefix code, so that different meanings give different bytes.
#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn finish(self) -> Fingerprint {
        Fingerprint::of_bytes(&self.0)
    }

    fn number(&mut self, mut number: u128) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    fn count(&mut self, count: usize) {
        self.number(count as u128);
    }

    fn tagged(&mut self, tag: &str, number: usize) {
        self.0.extend(tag.bytes().chain([0]));
        self.count(number);
    }

    fn kinds(&mut self, variables: &[Kinds]) {
        self.count(variables.len());
        self.0.extend(variables.iter().map(|kinds| kinds.0));
    }

    fn sort(&mut self, sort: Sort) {
        match sort {
            Sort::Variable(number) => self.tagged("t", number.into()),
            Sort::Fixed(Scalar::Int(width)) => self.tagged("i", width.into()),
            Sort::Fixed(other) => self.tagged(&other.to_string(), 0),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        self.sort(expr.sort);
        match &expr.kind {
            ExprKind::Literal(bits) => {
                self.tagged("#", 0);
                self.number(*bits);
            }
            ExprKind::Decimal(bits) => {
                self.tagged(".", 0);
                self.number((*bits).into());
            }
            ExprKind::Width(sort) => {
                self.tagged("width", 0);
                self.sort(*sort);
            }
            ExprKind::Input(Input::Variable(number)) => self.tagged("?", *number),
            ExprKind::Input(Input::Flag(number)) => self.tagged(":", *number),
            ExprKind::Input(Input::Fact(fact, number)) => self.tagged(fact.name(), *number),
            ExprKind::Input(Input::Frozen(number)) => self.tagged("freeze", *number),
            ExprKind::Apply(primitive, operands) => self.tagged(primitive.name(), operands.len()),
            ExprKind::Input(Input::Free) => self.tagged("either", 0),
            ExprKind::Float(primitive, operands) => self.tagged(primitive.name(), operands.len()),
            ExprKind::Project(field, _) => self.tagged("field", *field as usize),
            ExprKind::WithAddress(_) => self.tagged("with-address", 0),
        }
        expr.operands().iter().for_each(|operand| self.expr(operand));
    }

    fn term(&mut self, term: &Term, library: &Library) {
        self.sort(term.sort);
        match &term.kind {
            TermKind::Variable(number) => self.tagged("?", *number),
            TermKind::Poison => self.tagged("poison", 0),
            TermKind::Constant(expr) => {
                self.tagged("const", 0);
                self.expr(expr);
            }
            TermKind::Sequence(steps) => {
                self.tagged("seq", steps.len());
                steps.iter().for_each(|step| self.term(step, library));
            }
            TermKind::Step(kind, operands) => {
                self.tagged(kind.name(), operands.len());
                operands.iter().for_each(|operand| self.term(operand, library));
            }
            TermKind::Op { op, flags, operands } => {
                self.tagged("op", flags.len());
                self.number(library.op(*op).fingerprint.0);
                for (flag, set) in flags {
                    self.count(*flag);
                    self.expr(set);
                }
                operands.iter().for_each(|operand| self.term(operand, library));
            }
        }
    }
}
