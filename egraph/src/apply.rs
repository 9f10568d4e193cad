//! Checks a match's types and guards, and adds its right side.
//!
//! A proof is about one lane, so where a matched constant differs from lane to lane, the guards and
//! the right side's constants are worked out for each.

use egg::Id;
use egret_rules::{Concrete, Expr, Field, Flags, Input, Relation, Scalar, Term, TermKind, Type, mask};
use smallvec::SmallVec;

use crate::analysis::narrow_index;
use crate::graph::Graph;
use crate::matcher::CompiledRule;
use crate::node::{Head, Node};
use crate::recording::Step;
use crate::refinements::{Refinements, is_equality};

/// Why a left side that fits in shape does not apply.
#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    /// Its types are not the rule's.
    Types,
    /// The proof does not cover this type.
    Unproved(Scalar),
    /// The guard of this number does not hold.
    Guard(usize),
    /// The right side is ill typed, or not the same at both widths of an index.
    RightSide,
}

/// The right side's constants and flags in the order of its terms: one row, or one for each lane.
#[derive(Default)]
struct Rows {
    cells: SmallVec<[u128; 8]>,
    /// The length of a row.
    stride: usize,
}

/// Applies `rule` to the classes in `registers`. Returns whether the graph learnt something.
pub(crate) fn apply(graph: &mut Graph, rule: &CompiledRule, registers: &[(Id, Flags)], exact: bool) -> bool {
    let Ok(instance) = Instance::new(graph, rule, registers) else { return false };
    if graph.refinements == Refinements::Ignored
        && (!is_equality(rule, registers) || instance.has_poison_lanes(graph))
    {
        return false;
    }
    let mut rows = Rows::default();
    if instance.fill(graph, &mut rows).is_err() {
        return false;
    }
    let size_before = graph.size();
    let ((root, root_flags), right) = (registers[0], rule.proved.rule().right());
    let mut step = graph.trail.as_ref().map(|trail| trail.prepare(graph, &instance));
    let exact = exact && !instance.has_poison_lanes(graph);
    let mut builder = Builder {
        instance: &instance,
        rows: &rows,
        next: 0,
        exact,
        detours: step.as_mut().map(|it| &mut it.needs),
    };
    let result = builder.build(graph, right);
    let is_literal = graph.class(result).literal.is_some();
    let collapses = is_literal || matches!(right.kind, TermKind::Variable(_));
    if collapses && graph.find(result) != graph.find(root) {
        hide_root(graph, &rule.terms[0], root_flags, registers);
    }
    let is_equal = !is_literal
        && (builder.exact && rule.proved.proof().relation == Relation::Equal
            || graph.refinements == Refinements::UnsoundUnions);
    let is_new = match (is_equal, collapses) {
        (true, _) => graph.union(root, result),
        (_, true) => graph.add_shortcut(root, result),
        _ => graph.add_edge(root, result),
    };
    if let (Some(trail), Some(step), true) = (&mut graph.trail, step, is_new) {
        trail.add_step(step, result, is_equal);
    }
    let made = size_before..graph.size();
    if let Some(steps) = graph.steps.as_mut().filter(|_| is_new || !made.is_empty()) {
        steps.push(Step::new(rule, registers, result, is_equal, made));
    }
    is_new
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

/// A match at types that the proof covers.
pub(crate) struct Instance<'a> {
    pub rule: &'a CompiledRule<'a>,
    pub registers: &'a [(Id, Flags)],
    pub types: SmallVec<[Scalar; 4]>,
    /// The types with an index at 32 bits, if there is one.
    narrow_types: Option<Vec<Scalar>>,
}

/// A lane, and the one that stands in for a constant which is poison there.
#[derive(Clone, Copy, Default)]
struct Lane {
    own: usize,
    spare: usize,
}

impl<'a> Instance<'a> {
    #[inline]
    pub fn new(
        graph: &Graph,
        rule: &'a CompiledRule<'a>,
        registers: &'a [(Id, Flags)],
    ) -> Result<Self, Refusal> {
        let (layout, mut types) = (&**rule, SmallVec::<[Scalar; 4]>::new());
        let scalar = |register: u8| graph.ty(registers[usize::from(register)].0).scalar;
        for &register in &layout.type_sources {
            types.push(scalar(register.ok_or(Refusal::Types)?));
        }
        if !layout.type_checks.iter().all(|&(register, sort)| sort.resolve(&types) == scalar(register)) {
            return Err(Refusal::Types);
        }
        for (&ty, kinds) in types.iter().zip(rule.proved.rule().type_variables()) {
            // No op in the graph looks into a float, so it is as good as opaque.
            let seen = if ty.format().is_some() { Scalar::Opaque(0) } else { ty };
            kinds.admits(seen).then_some(()).ok_or(Refusal::Types)?;
            rule.proved.proof().scope.contains(seen).then_some(()).ok_or(Refusal::Unproved(ty))?;
        }
        Ok(Self { rule, registers, narrow_types: Scalar::with_narrow_index(&types), types })
    }

    /// The matched constants that are no splats.
    fn vectors<'g>(&self, graph: &'g Graph) -> impl Iterator<Item = &'g [Option<u128>]> {
        let constants = self
            .rule
            .terms
            .iter()
            .zip(self.registers)
            .filter(|(term, _)| matches!(term.kind, TermKind::Constant(_)));
        constants.filter_map(|(_, &(class, _))| graph.lanes(class))
    }

    fn has_poison_lanes(&self, graph: &Graph) -> bool {
        graph.has_vectors() && self.vectors(graph).any(|lanes| lanes.contains(&None))
    }

    /// Why it would not be applied.
    pub fn refusal(&self, graph: &Graph) -> Option<Refusal> {
        self.fill(graph, &mut Rows::default()).err()
    }

    /// The rows are computed before the graph changes, so that they rest on the same facts as the guards.
    fn fill(&self, graph: &Graph, rows: &mut Rows) -> Result<(), Refusal> {
        let Some(count) = graph.has_vectors().then(|| self.vectors(graph).next()).flatten().map(<[_]>::len)
        else {
            return self.add_row(graph, Lane::default(), rows);
        };
        // Filling in a poison lane beneath a `freeze` would make its choice for this use alone.
        if self.rule.needs_exact && self.has_poison_lanes(graph) {
            return Err(Refusal::Types);
        }
        let is_whole = |&lane: &usize| self.vectors(graph).all(|lanes| lanes[lane].is_some());
        let spare = (0..count).find(is_whole).ok_or(Refusal::Types)?;
        let row = |own| match self.add_row(graph, Lane { own, spare }, rows) {
            Err(_) if !is_whole(&own) && self.passes_poison_on(graph) => {
                self.add_row(graph, Lane { own: spare, spare }, rows)
            }
            row => row,
        };
        (0..count).try_for_each(row)
    }

    /// Whether a lane with a poison constant is poison on the left, and harmless whatever it is on the right.
    fn passes_poison_on(&self, graph: &Graph) -> bool {
        let has = |side: &Term, test: fn(&egret_rules::OpDef) -> bool| {
            side.any(&|term| matches!(term.kind, TermKind::Op { op, .. } if test(graph.library.op(op))))
        };
        let rule = self.rule.proved.rule();
        !has(rule.left(), |op| op.is_lazy()) && !has(rule.right(), |op| op.undefined().is_some())
    }

    fn add_row(&self, graph: &Graph, lane: Lane, rows: &mut Rows) -> Result<(), Refusal> {
        let (rule, start) = (self.rule.proved.rule(), rows.cells.len());
        if let Some(failed) =
            rule.guards().iter().position(|guard| self.evaluate(graph, guard, lane) != Some(1))
        {
            return Err(Refusal::Guard(failed));
        }
        if !self.rule.is_well_typed(graph.library, &self.types)
            || self.compute(graph, rule.right(), lane, &mut rows.cells).is_none()
        {
            rows.cells.truncate(start);
            return Err(Refusal::RightSide);
        }
        rows.stride = rows.cells.len() - start;
        Ok(())
    }

    /// `None` if the two widths of an index disagree.
    fn evaluate(&self, graph: &Graph, expr: &Expr, lane: Lane) -> Option<u128> {
        let wide = self.evaluate_at(graph, expr, lane, &self.types, false);
        let Some(narrow_types) = &self.narrow_types else { return Some(wide) };
        let narrow = self.evaluate_at(graph, expr, lane, narrow_types, true);
        (wide & mask(expr.sort.resolve(narrow_types).width()) == narrow).then_some(wide)
    }

    fn evaluate_at(&self, graph: &Graph, expr: &Expr, lane: Lane, types: &[Scalar], narrow: bool) -> u128 {
        let variables = &self.rule.variables[..];
        expr.evaluate(&mut Concrete, types, Field::Bits, &|_, input, _| {
            let (Input::Variable(variable) | Input::Fact(_, variable)) = input else {
                unreachable!("only a definition has other inputs")
            };
            let (register, flag) = variables[variable];
            let (id, flags) = self.registers[usize::from(register)];
            let class = graph.class(id);
            let width = || if narrow { class.ty.scalar.narrow() } else { class.ty.scalar }.width();
            match (input, class.literal) {
                (Input::Fact(fact, _), _) if narrow => {
                    narrow_index(&class.facts, class.ty.scalar).read(fact, width())
                }
                (Input::Fact(fact, _), _) => class.facts.read(fact, width()),
                _ if flag != 0 => (flags & flag != 0).into(),
                (_, Some(Head::Lanes(_))) => {
                    graph.lanes(id).and_then(|it| it[lane.own].or(it[lane.spare])).unwrap_or(0)
                }
                _ if narrow => class.facts.ones & mask(width()),
                _ => class.facts.ones,
            }
        })
    }

    fn compute(&self, graph: &Graph, term: &Term, lane: Lane, row: &mut SmallVec<[u128; 8]>) -> Option<()> {
        match &term.kind {
            TermKind::Constant(expr) => row.push(self.evaluate(graph, expr, lane)?),
            TermKind::Op { flags, operands, .. } => {
                let set =
                    |all, (flag, set): &(usize, Expr)| Some(all | self.evaluate(graph, set, lane)? << flag);
                row.push(flags.iter().try_fold(0, set)?);
                operands.iter().try_for_each(|operand| self.compute(graph, operand, lane, row))?;
            }
            _ => {}
        }
        Some(())
    }
}

struct Builder<'a> {
    instance: &'a Instance<'a>,
    rows: &'a Rows,
    /// The next position in a row.
    next: usize,
    /// Whether what is built is the right side itself, and not a refinement of it.
    exact: bool,
    /// The shortcuts that were taken, if anyone is to be told.
    detours: Option<&'a mut Vec<(Id, Id)>>,
}

impl<'a> Builder<'a> {
    fn column(&mut self) -> impl Iterator<Item = u128> + Clone + use<'a> {
        self.next += 1;
        self.rows.cells[self.next - 1..].iter().step_by(self.rows.stride).copied()
    }

    fn build(&mut self, graph: &mut Graph, term: &Term) -> Id {
        let Instance { rule, registers, types, .. } = self.instance;
        let ty = Type { scalar: term.sort.resolve(types), shape: graph.ty(registers[0].0).shape };
        let class = match &term.kind {
            TermKind::Variable(variable) => registers[usize::from(rule.variables[*variable].0)].0,
            TermKind::Constant(_) => {
                graph.add_constant(&self.column().map(Some).collect::<SmallVec<[_; 1]>>(), ty)
            }
            TermKind::Poison => graph.add(Node::leaf(Head::Poison, ty)),
            TermKind::Sequence(_) | TermKind::Step(..) => unreachable!("a sequence is applied in place"),
            TermKind::Op { op, operands, .. } => {
                let mut by_lane = self.column();
                let flags = by_lane.clone().fold(u128::MAX, |all, flags| all & flags);
                self.exact &= by_lane.all(|own| own == flags);
                let children = operands.iter().map(|operand| self.build(graph, operand)).collect();
                graph.add(Node::new(Head::Op(*op, flags as Flags, None), ty, children))
            }
        };
        let simplest = graph.simplest(class);
        if simplest != graph.find(class) {
            self.exact = false;
            self.detours.iter_mut().for_each(|detours| detours.push((class, simplest)));
        }
        simplest
    }
}
