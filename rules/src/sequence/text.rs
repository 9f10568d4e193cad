//! Terms as text, for the labels of a counterexample.

use crate::expr::{Expr, ExprKind, Input};
use crate::library::Library;
use crate::rule::{Rule, Term, TermKind};
use crate::types::{Scalar, Sort};

impl Rule {
    /// `term` without its types, and with abbreviations expanded.
    pub(super) fn show(&self, library: &Library, term: &Term) -> String {
        let head = match &term.kind {
            TermKind::Variable(number) => return self.variables[*number].name.clone(),
            TermKind::Poison => return "poison".to_owned(),
            TermKind::Constant(expr) => return self.show_leaf(expr).unwrap_or("(const …)".to_owned()),
            TermKind::Sequence(_) => "seq".to_owned(),
            TermKind::Step(kind, _) => kind.name().to_owned(),
            TermKind::Op { op, flags, .. } => {
                let op = library.op(*op);
                let flag = |(number, set): &(usize, Expr)| match set.kind {
                    ExprKind::Literal(1) => format!(" :{}", op.flags[*number]),
                    _ => {
                        format!(" (:{} {})", op.flags[*number], self.show_leaf(set).as_deref().unwrap_or("…"))
                    }
                };
                op.name.clone() + &flags.iter().map(flag).collect::<String>()
            }
        };
        let operands = term.operands().iter().map(|operand| format!(" {}", self.show(library, operand)));
        format!("({head}{})", operands.collect::<String>())
    }

    fn show_leaf(&self, expr: &Expr) -> Option<String> {
        Some(match expr.kind {
            ExprKind::Literal(_) if expr.sort == Sort::Fixed(Scalar::Pointer) => "null".to_owned(),
            ExprKind::Literal(bits) => (bits as i128).to_string(),
            ExprKind::Decimal(bits) => format!("{:?}", f64::from_bits(bits)).to_lowercase(),
            ExprKind::Input(Input::Variable(number)) => self.variables[number].name.clone(),
            _ => return None,
        })
    }
}
