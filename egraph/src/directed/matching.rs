//! Finds the ways in which a left side fits the instructions, from the last one read upwards.

use egret_rules::{Expr, ExprKind, Input, InstKind, Library, Scalar, StepKind, Term, TermKind, ValueId};
use smallvec::{SmallVec, smallvec};

use super::{DirectedRule, instruction_of};
use crate::program::Program;

/// The steps of a match lie within this many instructions.
const MAX_SPAN: usize = 64;

/// One rule at one instruction tries at most this many operand orders and candidates for steps.
const MAX_BRANCHES: usize = 512;

/// What a variable stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    Value(ValueId),
    /// A constant or a flag.
    Bits(u128),
}

/// A left side laid over instructions, wholly or so far.
#[derive(Clone)]
pub(super) struct Match<'a> {
    pub variables: SmallVec<[Option<Bound>; 8]>,
    pub types: SmallVec<[Option<Scalar>; 4]>,
    pub shape: Option<u32>,
    /// The constants of the pattern, each with the bits that it must turn out to have.
    pub constants: Vec<(&'a Expr, u128)>,
    /// The ops of the pattern, each with its instruction.
    pub ops: Vec<(&'a Term, ValueId)>,
    /// For each step, its position in [`Program::read`].
    pub steps: SmallVec<[Option<usize>; 4]>,
    pending: Vec<(&'a Term, ValueId)>,
    /// The position that the search for steps has come up to.
    top: usize,
}

/// The first result that `accept` gives for a match of `rule`.
pub(super) fn search<'a, T>(
    program: &Program,
    library: &Library,
    rule: &DirectedRule<'a>,
    accept: &mut impl FnMut(&Match<'a>) -> Option<T>,
) -> Option<T> {
    let (source, read) = (rule.proved.rule(), program.read());
    let root = read.last().filter(|_| !source.is_sequence()).map(|&last| (source.left(), last));
    let start = Match {
        variables: smallvec![None; source.variables().len()],
        types: smallvec![None; source.type_variables().len()],
        shape: None,
        constants: Vec::new(),
        ops: Vec::new(),
        steps: smallvec![None; rule.steps.len()],
        pending: root.into_iter().collect(),
        top: read.len(),
    };
    let mut search = Search { program, library, rule, branches: vec![start] };
    for _ in 0..MAX_BRANCHES {
        let mut found = search.branches.pop()?;
        if search.fit_terms(&mut found).is_none() {
            continue;
        }
        if found.steps.contains(&None) {
            search.branch_on_steps(&found);
        } else if let Some(accepted) = accept(&found) {
            return Some(accepted);
        }
    }
    None
}

struct Search<'s, 'a> {
    program: &'s Program<'s>,
    library: &'s Library,
    rule: &'s DirectedRule<'a>,
    /// What is left to try, most promising last.
    branches: Vec<Match<'a>>,
}

impl<'a> Search<'_, 'a> {
    /// Whether the steps of a match may move past `value`: it comes back, and neither it nor they
    /// can tell the difference. It may trap, since nothing could then be seen of the steps.
    fn is_transparent(&self, value: ValueId) -> bool {
        match self.program.body[value].kind {
            InstKind::Op(_) | InstKind::Pure(_) | InstKind::Lanes(_) | InstKind::Assume => true,
            InstKind::Load => !self.rule.writes(),
            _ => false,
        }
    }

    /// Adds a branch for each instruction above `found` that could be its next step upwards.
    fn branch_on_steps(&mut self, found: &Match<'a>) {
        let (program, steps, read) = (self.program, &self.rule.steps, self.program.read());
        let Some(last) = found.steps.iter().rposition(Option::is_none) else { return };
        // Adjacent loads commute, so the program may have them in any order.
        let loads = steps[..=last].iter().rev().take_while(|(kind, _)| *kind == StepKind::Load).count();
        let candidates = (last + 1 - loads.max(1)..=last).filter(|&step| found.steps[step].is_none());
        let span = if found.top == read.len() { 1 } else { MAX_SPAN };
        let first_branch = self.branches.len();
        for position in (read.len().saturating_sub(span)..found.top).rev() {
            let value = read[position];
            if !program.is_here(value) {
                continue;
            }
            for step in candidates.clone().rev() {
                let (kind, terms) = steps[step];
                let result = (kind == StepKind::Load).then_some(value);
                let values = || result.into_iter().chain(program.body.operands(value));
                if instruction_of(kind) == Some(program.body[value].kind) && values().count() == terms.len() {
                    let mut next = found.clone();
                    (next.steps[step], next.top) = (Some(position), position);
                    next.pending.extend(terms.iter().zip(values()));
                    self.branches.push(next);
                }
            }
            if !self.is_transparent(value) {
                break;
            }
        }
        self.branches[first_branch..].reverse();
    }

    fn fit_terms(&mut self, found: &mut Match<'a>) -> Option<()> {
        while let Some((term, value)) = found.pending.pop() {
            let inst = self.program.meaning(value);
            // Each use of `undef` may see other bits, so a rule must not add one.
            let fits = !self.program.maybe_undef(value)
                && term.sort.bind(inst.ty.scalar, &mut found.types)
                && *found.shape.get_or_insert(inst.ty.shape) == inst.ty.shape;
            fits.then_some(())?;
            match (&term.kind, inst.kind) {
                (TermKind::Variable(number), _) => found.bind(*number, Bound::Value(value))?,
                (TermKind::Poison, InstKind::Poison) | (TermKind::Constant(_), InstKind::Null) => {}
                (TermKind::Constant(expr), InstKind::Constant(bits)) => match expr.kind {
                    ExprKind::Input(Input::Variable(number)) => found.bind(number, Bound::Bits(bits))?,
                    _ => found.constants.push((expr, bits)),
                },
                (TermKind::Op { op, flags, operands }, InstKind::Op(actual)) if *op == actual => {
                    for (flag, set) in flags {
                        let bit = u128::from(inst.flags >> flag & 1);
                        match set.kind {
                            ExprKind::Input(Input::Variable(number)) => {
                                found.bind(number, Bound::Bits(bit))?
                            }
                            _ => (bit == 1).then_some(())?,
                        }
                    }
                    found.ops.push((term, value));
                    let values = inst.operands.iter().map(|&operand| self.program.body.resolve(operand));
                    if self.library.op(actual).is_commutative() {
                        let mut swapped = found.clone();
                        swapped.pending.extend(operands.iter().zip(values.clone().rev()));
                        self.branches.push(swapped);
                    }
                    found.pending.extend(operands.iter().zip(values));
                }
                _ => return None,
            }
        }
        Some(())
    }
}

impl Match<'_> {
    fn bind(&mut self, variable: usize, bound: Bound) -> Option<()> {
        (*self.variables[variable].get_or_insert(bound) == bound).then_some(())
    }

    /// The value that a variable of the left side stands for.
    pub fn value(&self, variable: usize) -> Option<ValueId> {
        if let Some(Bound::Value(value)) = self.variables[variable] { Some(value) } else { None }
    }
}
