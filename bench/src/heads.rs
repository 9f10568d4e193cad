//! What a node of a left side asks of an e-node, for the peers' matchers.

use egret_rules::{ExprKind, Flags, Input, OpId, Term, TermKind};

pub enum Head {
    /// Any class, by the variable's number.
    Variable(usize),
    Poison,
    Literal(u128),
    /// Any constant, by the variable's number.
    Constant(usize),
    /// With each flag that it must have.
    Op(OpId, Vec<Flags>),
}

impl Head {
    pub fn of(term: &Term) -> Self {
        match &term.kind {
            TermKind::Sequence(_) | TermKind::Step(..) => unreachable!("no e-graph matches a sequence"),
            TermKind::Variable(number) => Self::Variable(*number),
            TermKind::Poison => Self::Poison,
            TermKind::Constant(constant) => match constant.kind {
                ExprKind::Literal(bits) => Self::Literal(bits),
                ExprKind::Input(Input::Variable(number)) => Self::Constant(number),
                _ => unreachable!("a constant on the left side is a literal or a variable"),
            },
            TermKind::Op { op, flags, .. } => {
                let required = flags.iter().filter(|(_, set)| matches!(set.kind, ExprKind::Literal(_)));
                Self::Op(*op, required.map(|(flag, _)| 1 << flag).collect())
            }
        }
    }
}
