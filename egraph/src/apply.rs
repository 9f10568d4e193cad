//! Checks a match's types and guards, and adds its right side.

use egg::Id;
use egret_rules::{Concrete, Expr, Field, Flags, Input, Relation, Scalar, Term, TermKind, Type, mask};
use smallvec::SmallVec;

use crate::analysis::narrow_index;
use crate::graph::Graph;
use crate::matcher::CompiledRule;
use crate::node::{Head, Node};

/// Applies `rule` to the classes in `registers`. Returns whether the graph learnt something.
pub(crate) fn apply(graph: &mut Graph, rule: &CompiledRule, registers: &[(Id, Flags)], exact: bool) -> bool {
    let (root, root_flags) = registers[0];
    let Some(types) = bind_types(graph, rule, registers) else { return false };
    let narrow_types = Scalar::with_narrow_index(&types);
    let shape = graph.class(root).ty.shape;
    let mut instance =
        Instance { rule, registers, types, narrow_types, shape, exact, values: SmallVec::new() };
    let (right, guards) = (rule.proved.rule().right(), rule.proved.rule().guards());
    if !guards.iter().all(|guard| instance.evaluate(graph, guard) == Some(1))
        || !right.is_well_typed(graph.library, &instance.types)
        || instance.compute(graph, right).is_none()
    {
        return false;
    }
    instance.values.reverse();
    let result = instance.build(graph, right);
    let is_literal = graph.class(result).literal.is_some();
    let collapses = is_literal || matches!(right.kind, TermKind::Variable(_));
    if collapses && graph.find(result) != graph.find(root) {
        hide_root(graph, rule.terms[0], root_flags, registers);
    }
    if instance.exact && rule.proved.proof().relation == Relation::Equal && !is_literal {
        graph.union(root, result)
    } else if collapses {
        graph.add_shortcut(root, result)
    } else {
        graph.add_edge(root, result)
    }
}

/// The rule's types, if the match is well typed and within the scope of the proof.
fn bind_types(
    graph: &Graph,
    rule: &CompiledRule,
    registers: &[(Id, Flags)],
) -> Option<SmallVec<[Scalar; 4]>> {
    let kinds = rule.proved.rule().type_variables();
    let mut bound: SmallVec<[Option<Scalar>; 4]> = smallvec::smallvec![None; kinds.len()];
    for (term, &(class, _)) in rule.terms.iter().zip(registers) {
        if !term.sort.bind(graph.class(class).ty.scalar, &mut bound) {
            return None;
        }
    }
    let scope = rule.proved.proof().scope;
    // No op in the graph looks into a float, so it is as good as opaque.
    let seen = |ty: Scalar| if ty.format().is_some() { Scalar::Opaque(0) } else { ty };
    bound
        .iter()
        .zip(kinds)
        .map(|(ty, kinds)| ty.filter(|&ty| kinds.admits(seen(ty)) && scope.contains(seen(ty))))
        .collect()
}

/// An op that equals a part of itself would close a cycle that matches without end, to no use.
fn hide_root(graph: &mut Graph, pattern: &Term, flags: Flags, registers: &[(Id, Flags)]) {
    let TermKind::Op { op, operands, .. } = &pattern.kind else { return };
    let matched = &registers[1..=operands.len()];
    graph.hide(registers[0].0, |graph, node| {
        let is_operand =
            |&child: &Id| matched.iter().any(|&(class, _)| graph.simplest(class) == graph.simplest(child));
        matches!(node.head, Head::Op(found, set, _) if found == *op && set == flags)
            && node.children.iter().all(is_operand)
    });
}

struct Instance<'a> {
    rule: &'a CompiledRule<'a>,
    registers: &'a [(Id, Flags)],
    types: SmallVec<[Scalar; 4]>,
    /// The types with an index at 32 bits, if there is one.
    narrow_types: Option<Vec<Scalar>>,
    shape: u32,
    exact: bool,
    /// The right side's constants and flags. They are computed before the graph changes, so that
    /// they rest on the same facts as the guards.
    values: SmallVec<[u128; 8]>,
}

impl Instance<'_> {
    /// `None` if the two widths of an index disagree.
    fn evaluate(&self, graph: &Graph, expr: &Expr) -> Option<u128> {
        let wide = self.evaluate_at(graph, expr, &self.types, false);
        let Some(narrow_types) = &self.narrow_types else { return Some(wide) };
        let narrow = self.evaluate_at(graph, expr, narrow_types, true);
        (wide & mask(expr.sort.resolve(narrow_types).width()) == narrow).then_some(wide)
    }

    fn evaluate_at(&self, graph: &Graph, expr: &Expr, types: &[Scalar], narrow: bool) -> u128 {
        expr.evaluate(&mut Concrete, types, Field::Bits, &|_, input, _| {
            let (Input::Variable(variable) | Input::Fact(_, variable)) = input else {
                unreachable!("only a definition has other inputs")
            };
            let (register, flag) = self.rule.variables[variable];
            let (class, flags) = self.registers[usize::from(register)];
            let class = graph.class(class);
            let width = if narrow { class.ty.scalar.narrow() } else { class.ty.scalar }.width();
            match input {
                Input::Fact(fact, _) if narrow => {
                    narrow_index(&class.facts, class.ty.scalar).read(fact, width)
                }
                Input::Fact(fact, _) => class.facts.read(fact, width),
                _ if flag != 0 => (flags & flag != 0).into(),
                _ => class.facts.ones & mask(width),
            }
        })
    }

    fn compute(&mut self, graph: &Graph, term: &Term) -> Option<()> {
        match &term.kind {
            TermKind::Constant(expr) => self.values.push(self.evaluate(graph, expr)?),
            TermKind::Op { flags, operands, .. } => {
                let set = |all, (flag, set): &(usize, Expr)| Some(all | self.evaluate(graph, set)? << flag);
                self.values.push(flags.iter().try_fold(0, set)?);
                operands.iter().try_for_each(|operand| self.compute(graph, operand))?;
            }
            _ => {}
        }
        Some(())
    }

    fn build(&mut self, graph: &mut Graph, term: &Term) -> Id {
        let ty = Type { scalar: term.sort.resolve(&self.types), shape: self.shape };
        let mut next_value = || self.values.pop().expect("`compute` visits the same terms");
        let class = match &term.kind {
            TermKind::Variable(variable) => self.registers[usize::from(self.rule.variables[*variable].0)].0,
            TermKind::Constant(_) => graph.add(Node::leaf(Head::constant(next_value()), ty)),
            TermKind::Poison => graph.add(Node::leaf(Head::Poison, ty)),
            TermKind::Sequence(_) | TermKind::Step(..) => unreachable!("a sequence is applied in place"),
            TermKind::Op { op, operands, .. } => {
                let head = Head::Op(*op, next_value() as Flags, None);
                let children = operands.iter().map(|operand| self.build(graph, operand)).collect();
                graph.add(Node { head, ty, children })
            }
        };
        let simplest = graph.simplest(class);
        self.exact &= simplest == graph.find(class);
        simplest
    }
}
