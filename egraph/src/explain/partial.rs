//! Finds how much of a left side fits a class, and where it stops fitting.

use egg::Id;
use egret_rules::{ExprKind, Input, Rule, Term, TermKind, mask};

use super::text::show_class;
use crate::graph::Graph;
use crate::node::Head;

/// The search at one class gives up after this many steps.
const MAX_STEPS: usize = 2000;

/// A pattern is compared with this many of the classes that refine one.
const MAX_REFINEMENTS: usize = 12;

#[derive(Clone, Default)]
pub(super) struct Fit<'r> {
    /// How many of the pattern's terms and flags fit.
    pub score: u32,
    /// The first that does not.
    fault: Option<Fault<'r>>,
    variables: Vec<(usize, Id)>,
}

#[derive(Clone, Copy)]
enum Fault<'r> {
    Shape(&'r Term, Id),
    /// The op lacks the flag of this number.
    Flag(&'r Term, Id, usize),
    /// The variable is the first class already.
    Repeat(usize, Id, Id),
}

impl Fit<'_> {
    /// `None` if all of it fits.
    pub fn describe(&self, graph: &Graph, rule: &Rule) -> Option<String> {
        let (show, pattern) = (|class| show_class(graph, class, 0), |term| rule.show(graph.library, term));
        Some(match self.fault? {
            Fault::Shape(term, class) => {
                let wanted = match &term.kind {
                    TermKind::Constant(expr) if matches!(expr.kind, ExprKind::Input(_)) => {
                        format!("a constant for {}", pattern(term))
                    }
                    _ => pattern(term),
                };
                let op = graph
                    .nodes(class)
                    .iter()
                    .find_map(|it| if let Head::Op(op, ..) = it.head { Some(op) } else { None });
                let kind =
                    op.map_or(String::new(), |op| format!(", which is a `{}`", graph.library.op(op).name()));
                format!("it wants {wanted}, and finds {}{kind}", show(class))
            }
            Fault::Flag(term, class, flag) => {
                let TermKind::Op { op, .. } = term.kind else { return None };
                format!(
                    "it wants {}, and {} lacks `{}`",
                    pattern(term),
                    show(class),
                    graph.library.op(op).flags()[flag]
                )
            }
            Fault::Repeat(variable, first, second) => {
                format!(
                    "{} would have to be both {} and {}",
                    rule.variables()[variable].name,
                    show(first),
                    show(second)
                )
            }
        })
    }
}

/// The best fit of `term` at `class`.
pub(super) fn fit<'r>(graph: &Graph, term: &'r Term, class: Id) -> Fit<'r> {
    Fitter { graph, steps: 0 }.extend(Fit::default(), term, class)
}

struct Fitter<'a> {
    graph: &'a Graph<'a>,
    steps: usize,
}

impl Fitter<'_> {
    fn extend<'r>(&mut self, mut fit: Fit<'r>, term: &'r Term, class: Id) -> Fit<'r> {
        let (graph, simplest) = (self.graph, self.graph.simplest(class));
        let (literal, width) = (graph.class(simplest).literal, graph.class(class).ty.scalar.width());
        let is_constant = literal.is_some_and(|head| head != Head::Poison);
        let (fits, variable) = match &term.kind {
            TermKind::Variable(number) => (true, Some(*number)),
            TermKind::Poison => (literal == Some(Head::Poison), None),
            TermKind::Constant(expr) => match expr.kind {
                ExprKind::Input(Input::Variable(number)) => (is_constant, Some(number)),
                ExprKind::Literal(bits) => (literal == Some(Head::constant(bits & mask(width))), None),
                _ => (is_constant, None),
            },
            TermKind::Op { .. } => match self.best_node(&fit, term, class) {
                Some(best) => return best,
                None => (false, None),
            },
            TermKind::Sequence(_) | TermKind::Step(..) => (false, None),
        };
        let earlier = fit.variables.iter().find(|known| Some(known.0) == variable && known.1 != simplest);
        match (fits, earlier) {
            (false, _) => fit.fault = fit.fault.or(Some(Fault::Shape(term, simplest))),
            (_, Some(&(number, first))) => {
                fit.fault = fit.fault.or(Some(Fault::Repeat(number, first, simplest)))
            }
            _ => {
                fit.score += 1;
                fit.variables.extend(variable.map(|number| (number, simplest)));
            }
        }
        fit
    }

    fn best_node<'r>(&mut self, so_far: &Fit<'r>, term: &'r Term, class: Id) -> Option<Fit<'r>> {
        let (graph, TermKind::Op { op, flags, operands }) = (self.graph, &term.kind) else { return None };
        let mut classes = vec![graph.find(class)];
        for next in 0..MAX_REFINEMENTS {
            let Some(&from) = classes.get(next) else { break };
            let further: Vec<Id> = graph
                .class(from)
                .edges
                .iter()
                .map(|&to| graph.find(to))
                .filter(|to| !classes.contains(to))
                .collect();
            classes.extend(further);
        }
        let mut best: Option<Fit> = None;
        for node in classes.iter().take(MAX_REFINEMENTS).flat_map(|&class| graph.nodes(class)) {
            let Head::Op(found, set, _) = node.head else { continue };
            let orders = if graph.library.op(found).is_commutative() { 2 } else { 1 };
            for turn in (0..orders).filter(|_| found == *op) {
                self.steps += 1;
                if self.steps > MAX_STEPS {
                    return best;
                }
                let mut fit = Fit { score: so_far.score + 1, ..so_far.clone() };
                for (position, operand) in operands.iter().enumerate() {
                    fit = self.extend(fit, operand, node.children[position ^ turn]);
                }
                for (flag, _) in
                    flags.iter().filter(|(_, wanted)| matches!(wanted.kind, ExprKind::Literal(_)))
                {
                    let is_set = set >> flag & 1 == 1;
                    fit.score += u32::from(is_set);
                    fit.fault = fit.fault.or((!is_set).then_some(Fault::Flag(term, class, *flag)));
                }
                best = best.filter(|best| best.score >= fit.score).or(Some(fit));
            }
        }
        best
    }
}
