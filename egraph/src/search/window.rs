//! An instruction with the ops that it is made of, the conditions that hold at it, and the values
//! nearby that are made of the same.

use egret_rules::{Body, ExprKind, Flags, InstKind, Library, OpId, Primitive, Scalar, ValueId};
use smallvec::{SmallVec, smallvec};

use super::Effort;
use crate::program::Program;

/// Sets of parts are words of 64 bits.
pub(super) const MAX_PARTS: usize = 64;

/// The samples are words of 64 bits too.
pub(super) const MAX_WIDTH: u32 = 64;

const MAX_CONDITIONS: usize = 4;

/// How far the window looks into ops that stay whatever becomes of the root.
const SHARED_DEPTH: u8 = 3;

/// For each leaf beyond these, a window needs a repeated value or a condition to be worth a search.
const FREE_LEAVES: usize = 2;

/// How many instructions before the root may be offered for reuse.
const NEARBY: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// Any value; poison too, unless it is `defined`.
    Leaf {
        defined: bool,
        range: Option<(u64, u64)>,
    },
    Constant(u64),
    Op(OpId, Flags, SmallVec<[u16; 3]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub form: Form,
    pub width: u8,
}

impl Part {
    pub fn operands(&self) -> impl Iterator<Item = usize> {
        let operands = if let Form::Op(_, _, operands) = &self.form { &operands[..] } else { &[] };
        operands.iter().map(|&operand| operand.into())
    }
}

/// All that the search depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    /// Operands first.
    pub parts: Vec<Part>,
    pub root: usize,
    pub effort: Effort,
    /// The root, and the parts that only it keeps alive.
    pub dying: u64,
    /// Parts that are known not to be poison, with their truth.
    pub conditions: SmallVec<[(usize, bool); 4]>,
}

impl Shape {
    /// The dying parts that stay if the part `number` is used. A new part keeps none by itself.
    pub fn kept_by(&self, number: usize) -> u64 {
        let mut kept = if number < self.parts.len() { self.dying & 1 << number } else { 0 };
        for (position, part) in self.parts.iter().enumerate().take(number + 1).rev() {
            if kept >> position & 1 == 1 {
                kept = part.operands().fold(kept, |kept, operand| kept | self.dying & 1 << operand);
            }
        }
        kept
    }

    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.parts.len()).filter(|&number| matches!(self.parts[number].form, Form::Leaf { .. }))
    }

    /// A term that uses each of several values once seldom gets smaller, and the rules see to those.
    fn is_promising(&self) -> bool {
        let (mut used, mut repeats) = (0u64, 0);
        for operand in self.parts[..=self.root].iter().flat_map(Part::operands) {
            repeats += usize::from(
                used >> operand & 1 == 1 && !matches!(self.parts[operand].form, Form::Constant(_)),
            );
            used |= 1 << operand;
        }
        let own_leaves = self.leaves().filter(|&leaf| leaf < self.root).count();
        let is_chain = own_leaves == 1 && self.dying.count_ones() > 1;
        let only_chooses =
            self.leaves().all(|leaf| self.parts[leaf].width == 1) && self.dying.count_ones() > 2;
        repeats + self.conditions.len() >= own_leaves.saturating_sub(FREE_LEAVES).max(1)
            || is_chain
            || only_chooses
    }
}

pub(super) struct Window {
    pub shape: Shape,
    /// What each part is.
    pub values: Vec<ValueId>,
}

/// Whether the search can see into `value`. Quotients and the products of two values are beyond its prover.
pub(super) fn is_open(body: &Body, library: &Library, value: ValueId) -> bool {
    let InstKind::Op(op) = body[value].kind else { return false };
    let is_word =
        |it: ValueId| matches!(body[it].ty.scalar, Scalar::Int(width) if u32::from(width) <= MAX_WIDTH);
    let op = library.op(op);
    let multiplies = matches!(op.value().kind, ExprKind::Apply(Primitive::Mul, _))
        && !body.operands(value).any(|operand| body[operand].kind.is_literal());
    is_word(value)
        && body.operands(value).all(is_word)
        && op.arity() <= 3
        && !(multiplies || op.undefined().is_some() || op.has_choice() || op.is_float_op())
}

impl Window {
    /// The window of `root`, which was just read, if it is worth a search. `holding` gives the
    /// conditions that hold there and are about a value.
    pub fn cut<C: Iterator<Item = (ValueId, bool)>>(
        program: &Program,
        library: &Library,
        root: ValueId,
        effort: Effort,
        holding: impl Fn(ValueId) -> C,
    ) -> Option<Self> {
        if !is_open(program.body, library, root) || program.maybe_undef(root) {
            return None;
        }
        let mut cutter = Cutter {
            program,
            library,
            effort,
            opened: Values::new(),
            met: Values::new(),
            dying: smallvec![root],
        };
        cutter.find_dying();
        cutter.open(root);
        let mut conditions: SmallVec<[(ValueId, bool); 4]> = SmallVec::new();
        // A condition can settle a choice or a truth value, and seldom anything else.
        if cutter.decides(root) {
            for condition in cutter.met.iter().flat_map(|&value| holding(value)) {
                if conditions.len() < MAX_CONDITIONS && !conditions.contains(&condition) {
                    conditions.push(condition);
                }
            }
        }
        conditions.retain(|&mut (condition, _)| cutter.open_condition(condition));
        // Most roots are one op on different leaves, which is not promising.
        if conditions.is_empty()
            && cutter.opened.len() < 2
            && cutter.dying.len() < 2
            && !cutter.repeats_operand(root)
        {
            return None;
        }
        let shape = Shape { parts: Vec::with_capacity(16), effort, ..Shape::default() };
        let mut window = Self { shape, values: Vec::with_capacity(16) };
        window.shape.root = window.add(&cutter, root)?;
        for (condition, truth) in conditions {
            let part = window.add(&cutter, condition)?;
            window.shape.conditions.push((part, truth));
        }
        let dying = window.values.iter().enumerate().filter(|(_, value)| cutter.dying.contains(value));
        window.shape.dying = dying.fold(0, |all, (number, _)| all | 1 << number);
        if !window.shape.is_promising() {
            return None;
        }
        window.add_nearby(&mut cutter);
        Some(window)
    }

    fn add(&mut self, cutter: &Cutter, value: ValueId) -> Option<usize> {
        if let Some(known) = self.values.iter().position(|&known| known == value) {
            return Some(known);
        }
        let (body, inst) = (&*cutter.program.body, &cutter.program.body[value]);
        let form = match inst.kind {
            InstKind::Constant(bits) => Form::Constant(bits as u64),
            InstKind::Op(op) if cutter.opened.contains(&value) => {
                let operands = body.operands(value).map(|operand| Some(self.add(cutter, operand)? as u16));
                Form::Op(op, inst.flags, operands.collect::<Option<_>>()?)
            }
            _ => {
                let (defined, range) =
                    inst.promises.as_ref().map_or((false, None), |it| (it.defined, it.range));
                Form::Leaf { defined, range: range.map(|(low, high)| (low as u64, high as u64)) }
            }
        };
        (self.values.len() < MAX_PARTS).then_some(())?;
        self.shape.parts.push(Part { form, width: inst.ty.scalar.width() as u8 });
        self.values.push(value);
        Some(self.values.len() - 1)
    }

    fn add_nearby(&mut self, cutter: &mut Cutter) {
        let (program, read) = (cutter.program, cutter.program.read());
        for &value in &read[read.len().saturating_sub(NEARBY)..] {
            let body = &*program.body;
            let is_known =
                |it: ValueId| self.values.contains(&it) || matches!(body[it].kind, InstKind::Constant(_));
            let is_offered = program.is_here(value)
                && self.values.len() + 4 <= MAX_PARTS
                && !self.values.contains(&value)
                && !cutter.dying.contains(&value)
                && body.operands(value).all(is_known)
                && body[value].ty.shape == body[self.values[0]].ty.shape
                && is_open(body, cutter.library, value);
            if is_offered {
                cutter.opened.push(value);
                self.add(cutter, value);
            }
        }
    }
}

type Values = SmallVec<[ValueId; 32]>;

struct Cutter<'a> {
    program: &'a Program<'a>,
    library: &'a Library,
    effort: Effort,
    opened: Values,
    /// The opened ops and their operands, without constants.
    met: Values,
    dying: Values,
}

impl Cutter<'_> {
    fn find_dying(&mut self) {
        let (program, mut released) = (self.program, SmallVec::<[ValueId; 32]>::new());
        let mut next = 0;
        while let Some(&value) = self.dying.get(next) {
            next += 1;
            if !is_open(program.body, self.library, value) {
                continue;
            }
            for operand in
                program.body.operands(value).filter(|&it| program.is_here(it) && program.is_mortal(it))
            {
                released.push(operand);
                let lost = released.iter().filter(|&&it| it == operand).count();
                if lost == program.uses(operand) as usize && self.dying.len() < self.effort.budgets().dying {
                    self.dying.push(operand);
                }
            }
        }
    }

    /// Opens `top`, and the ops below it, nearest first.
    fn open(&mut self, top: ValueId) {
        let (body, budgets) = (&*self.program.body, self.effort.budgets());
        let (mut pending, mut next): (SmallVec<[(ValueId, u8); 32]>, _) = (smallvec![(top, 0)], 0);
        self.met.extend((!self.met.contains(&top)).then_some(top));
        while let Some(&(value, depth)) = pending.get(next) {
            next += 1;
            let is_new = |it: &ValueId| !self.met.contains(it) && !body[*it].kind.is_literal();
            let leaves = self.met.len() - self.opened.len() + body.operands(value).filter(is_new).count();
            let has_room =
                self.opened.len() < budgets.ops && leaves <= budgets.leaves + 1 && depth < SHARED_DEPTH;
            if !has_room || self.opened.contains(&value) || !is_open(body, self.library, value) {
                continue;
            }
            self.opened.push(value);
            for operand in body.operands(value).filter(|&it| !body[it].kind.is_literal()) {
                self.met.extend((!self.met.contains(&operand)).then_some(operand));
                pending.push((operand, if self.dying.contains(&operand) { 0 } else { depth + 1 }));
            }
        }
    }

    /// Opens what ties `condition` to the values met so far. The rest of it may as well be leaves.
    /// Says whether it is taken: a quick search leaves out one that brings leaves of its own.
    fn open_condition(&mut self, condition: ValueId) -> bool {
        let (body, opened, met) = (&*self.program.body, self.opened.len(), self.met.len());
        self.open(condition);
        if self.effort == Effort::Quick && self.met[met..].iter().any(|it| !self.opened.contains(it)) {
            self.opened.truncate(opened);
            self.met.truncate(met);
            return false;
        }
        let mut tied = Values::from_slice(&self.met[..met]);
        for &value in self.opened[opened..].iter().rev() {
            tied.extend(body.operands(value).any(|it| tied.contains(&it)).then_some(value));
        }
        let is_unary =
            |value: ValueId| body.operands(value).filter(|&it| !body[it].kind.is_literal()).count() < 2;
        self.opened.retain(|&mut value| tied.contains(&value) || is_unary(value));
        true
    }

    fn repeats_operand(&self, root: ValueId) -> bool {
        let operands = || self.program.body.operands(root);
        operands().enumerate().any(|(position, it)| operands().take(position).any(|other| other == it))
    }

    fn decides(&self, root: ValueId) -> bool {
        let InstKind::Op(op) = self.program.body[root].kind else { return false };
        use Primitive::{Abs, And, Ite, Smax, Smin, Umax, Umin};
        self.program.body[root].ty.shape == 0
            && (self.program.body[root].ty.scalar == Scalar::BOOL
                || self.dying.len() > 1 && self.effort == Effort::Thorough
                || matches!(
                    self.library.op(op).value().kind,
                    ExprKind::Apply(Ite | Abs | And | Umin | Umax | Smin | Smax, _)
                ))
    }
}
