//! Finds the ways in which a left side fits the instructions, from the last one read upwards.

use egret_rules::{Expr, ExprKind, Flags, Input, InstKind, Scalar, StepKind, Term, TermKind, Type, ValueId};
use smallvec::{SmallVec, smallvec};

use super::index::DirectedRule;
use super::instruction_of;
use super::scene::{Scene, Subject, View};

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
    /// A constant vector that is no splat.
    Lanes(ValueId),
}

/// A left side laid over instructions, wholly or so far.
#[derive(Clone)]
pub(super) struct Match<'a> {
    pub variables: SmallVec<[Option<Bound>; 12]>,
    pub types: SmallVec<[Option<Scalar>; 4]>,
    pub shape: Option<u32>,
    /// The constants of the pattern, each with the bits that it must turn out to have.
    pub constants: Vec<(&'a Expr, u128)>,
    /// The ops of the pattern, each with its instruction.
    pub ops: Vec<(&'a Term, ValueId)>,
    /// For each step, its position in [`Program::read`].
    pub steps: SmallVec<[Option<usize>; 4]>,
    pending: Vec<(&'a Term, Subject)>,
    /// The term that was laid over something last, and how many were before it.
    pub last: Option<(&'a Term, Subject, u32)>,
    /// The position that the search for steps has come up to.
    top: usize,
}

/// The first result that `accept` gives for a match of `rule`. A term is laid over `root`, with up
/// to `depth` views on each op; a sequence ends at the last instruction read.
pub(super) fn search<'a, T>(
    scene: &Scene,
    rule: &DirectedRule<'a>,
    root: ValueId,
    depth: usize,
    accept: &mut impl FnMut(&Match<'a>) -> Option<T>,
) -> Option<T> {
    search_with_misses(scene, rule, (root, depth), accept, &mut |_| {})
}

/// Like [`search`], and `miss` sees each attempt where it got stuck.
pub(super) fn search_with_misses<'a, T>(
    scene: &Scene,
    rule: &DirectedRule<'a>,
    (root, depth): (ValueId, usize),
    accept: &mut impl FnMut(&Match<'a>) -> Option<T>,
    miss: &mut impl FnMut(&Match<'a>),
) -> Option<T> {
    let (source, mut start) = (rule.proved.rule(), Match::new(rule));
    start.top = scene.program.read().len();
    start.pending.extend((!source.is_sequence()).then(|| (source.left(), Subject::Value(root))));
    let mut search = Search { scene, rule, depth, branches: vec![start] };
    for _ in 0..MAX_BRANCHES {
        let mut found = search.branches.pop()?;
        if search.fit_terms(&mut found).is_none() {
            miss(&found);
            continue;
        }
        if found.steps.contains(&None) {
            search.branch_on_steps(&found);
            found.last = found.last.map(|(_, subject, count)| (source.left(), subject, count + 1));
            miss(&found);
        } else if let Some(accepted) = accept(&found) {
            return Some(accepted);
        }
    }
    None
}

struct Search<'s, 'a> {
    scene: &'s Scene<'s>,
    depth: usize,
    rule: &'s DirectedRule<'a>,
    /// What is left to try, most promising last.
    branches: Vec<Match<'a>>,
}

impl<'a> Search<'_, 'a> {
    /// Whether the steps of a match may move past `value`: it comes back, and neither it nor they
    /// can tell the difference. It may trap, since nothing could then be seen of the steps.
    fn is_transparent(&self, value: ValueId) -> bool {
        match self.scene.program.body[value].kind {
            InstKind::Op(_) | InstKind::Pure(_) | InstKind::Lanes(_) | InstKind::Assume => true,
            InstKind::Load => !self.rule.writes(),
            _ => false,
        }
    }

    /// Adds a branch for each instruction above `found` that could be its next step upwards.
    fn branch_on_steps(&mut self, found: &Match<'a>) {
        let (program, steps, read) = (self.scene.program, &self.rule.steps, self.scene.program.read());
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
                    next.pending.extend(terms.iter().zip(values().map(Subject::Value)));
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
        let program = self.scene.program;
        while let Some((term, subject)) = found.pending.pop() {
            found.last = Some((term, subject, found.last.map_or(0, |it| it.2 + 1)));
            let value = match subject {
                Subject::Value(value) => value,
                Subject::Constant(bits, scalar) => {
                    term.sort.bind(scalar, &mut found.types).then_some(())?;
                    found.fit_constant(term, Bound::Bits(bits))?;
                    continue;
                }
            };
            let inst = program.meaning(value);
            // Each use of `undef` may see other bits, so a rule must not add one.
            (!program.maybe_undef(value) && found.fit_type(term, inst.ty)).then_some(())?;
            match (&term.kind, inst.kind) {
                (TermKind::Variable(number), _) => found.bind(*number, Bound::Value(value))?,
                (TermKind::Poison, InstKind::Poison) | (TermKind::Constant(_), InstKind::Null) => {}
                (TermKind::Constant(_), InstKind::Constant(bits)) => {
                    found.fit_constant(term, Bound::Bits(bits))?
                }
                (TermKind::Constant(_), _) if program.body[value].lanes().is_some() => {
                    found.fit_constant(term, Bound::Lanes(value))?
                }
                (&TermKind::Op { op, .. }, _) => {
                    let mut views = self.scene.views(value, op, self.depth);
                    if self.scene.library.op(op).is_commutative() {
                        let swapped = |view: View| View {
                            operands: view.operands.iter().rev().copied().collect(),
                            ..view
                        };
                        views.extend(views.clone().into_iter().map(swapped));
                    }
                    let (first, others) = views.split_first()?;
                    found.ops.push((term, value));
                    for view in others.iter().rev() {
                        let mut other = found.clone();
                        self.branches.extend(other.fit_view(term, view).map(|()| other));
                    }
                    found.fit_view(term, first)?;
                }
                _ => return None,
            }
        }
        Some(())
    }
}

impl<'a> Match<'a> {
    pub fn new(rule: &DirectedRule) -> Self {
        Self {
            variables: smallvec![None; rule.proved.rule().variables().len()],
            types: smallvec![None; rule.proved.rule().type_variables().len()],
            shape: None,
            constants: Vec::new(),
            ops: Vec::new(),
            steps: smallvec![None; rule.steps.len()],
            pending: Vec::new(),
            last: None,
            top: 0,
        }
    }

    pub fn fit_type(&mut self, term: &Term, ty: Type) -> bool {
        term.sort.bind(ty.scalar, &mut self.types) && *self.shape.get_or_insert(ty.shape) == ty.shape
    }

    pub fn fit_constant(&mut self, term: &'a Term, constant: Bound) -> Option<()> {
        let TermKind::Constant(expr) = &term.kind else { return None };
        match (&expr.kind, constant) {
            (&ExprKind::Input(Input::Variable(number)), _) => self.bind(number, constant)?,
            (_, Bound::Bits(bits)) => self.constants.push((expr, bits)),
            _ => return None,
        }
        Some(())
    }

    pub fn fit_flags(&mut self, term: &Term, actual: Flags) -> Option<()> {
        let TermKind::Op { flags, .. } = &term.kind else { return None };
        flags.iter().try_for_each(|(flag, set)| {
            let bit = u128::from(actual >> flag & 1);
            match set.kind {
                ExprKind::Input(Input::Variable(number)) => self.bind(number, Bound::Bits(bit)),
                _ => (bit == 1).then_some(()),
            }
        })
    }

    fn fit_view(&mut self, term: &'a Term, view: &View) -> Option<()> {
        self.pending.extend(term.operands().iter().zip(view.operands.iter().copied()));
        self.fit_flags(term, view.flags)
    }

    fn bind(&mut self, variable: usize, bound: Bound) -> Option<()> {
        (*self.variables[variable].get_or_insert(bound) == bound).then_some(())
    }

    /// The value that a variable of the left side stands for.
    pub fn value(&self, variable: usize) -> Option<ValueId> {
        if let Some(Bound::Value(value)) = self.variables[variable] { Some(value) } else { None }
    }
}
