//! Writes a rule's terms as S-expressions, with abbreviations spelt out and without types.

use crate::expr::{Expr, ExprKind, Input};
use crate::library::Library;
use crate::rule::{Rule, Term, TermKind};
use crate::types::{Scalar, Sort};

fn list(head: &str, parts: impl Iterator<Item = String>) -> String {
    format!("({head}{})", parts.map(|part| format!(" {part}")).collect::<String>())
}

impl Rule {
    /// `term`, which is a part of this rule.
    #[doc(hidden)]
    pub fn show(&self, library: &Library, term: &Term) -> String {
        match &term.kind {
            TermKind::Variable(number) => self.variables()[*number].name.clone(),
            TermKind::Poison => "poison".to_owned(),
            TermKind::Constant(expr) if expr.operands().is_empty() => self.show_expr(expr),
            TermKind::Constant(expr) => format!("(const {})", self.show_expr(expr)),
            TermKind::Sequence(steps) => list("seq", steps.iter().map(|step| self.show(library, step))),
            TermKind::Step(kind, operands) => {
                list(kind.name(), operands.iter().map(|it| self.show(library, it)))
            }
            TermKind::Op { op, flags, operands } => {
                let definition = library.op(*op);
                let flags = flags.iter().map(|(flag, set)| match set.kind {
                    ExprKind::Literal(1) => format!(":{}", definition.flags[*flag]),
                    _ => format!("(:{} {})", definition.flags[*flag], self.show_expr(set)),
                });
                list(
                    definition.name(),
                    flags.chain(operands.iter().map(|operand| self.show(library, operand))),
                )
            }
        }
    }

    /// The guards at these positions in [`Self::guards`], as they were written.
    #[doc(hidden)]
    pub fn show_guards(&self, numbers: std::ops::Range<usize>) -> Vec<String> {
        let form = |number| self.parts().guard_forms.iter().find(|&&(_, end)| number < end);
        let mut texts: Vec<String> = numbers.filter_map(form).map(|(form, _)| form.to_string()).collect();
        texts.dedup();
        texts
    }

    fn show_expr(&self, expr: &Expr) -> String {
        let operands = expr.operands().iter().map(|operand| self.show_expr(operand));
        match &expr.kind {
            ExprKind::Literal(_) if expr.sort == Sort::Fixed(Scalar::Pointer) => "null".to_owned(),
            ExprKind::Literal(bits) => (*bits as i128).to_string(),
            ExprKind::Decimal(bits) => format!("{:?}", f64::from_bits(*bits)).to_lowercase(),
            ExprKind::Width(Sort::Fixed(scalar)) => format!("(width {scalar})"),
            ExprKind::Width(sort) => {
                let example = self.variables().iter().find(|variable| variable.sort == *sort);
                format!("(width {})", example.map_or("…", |variable| &variable.name))
            }
            ExprKind::Input(Input::Variable(number)) => self.variables()[*number].name.clone(),
            ExprKind::Input(Input::Fact(fact, number)) => {
                format!("({} {})", fact.name(), self.variables()[*number].name)
            }
            ExprKind::Apply(primitive, _) => list(primitive.name(), operands),
            ExprKind::Float(primitive, _) => list(primitive.name(), operands),
            ExprKind::Input(_) | ExprKind::Project(..) | ExprKind::WithAddress(_) => list("…", operands),
        }
    }
}
