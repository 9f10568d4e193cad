//! Terms that might replace the root, and how one enters the function.

use std::cell::Cell;

use egret_rules::{
    Body, Flags, Inst, InstKind, LaneOp, LaneTables, LaneVocabulary, OpDef, OpId, Scalar, Type, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::trace::Lanes;
use crate::edit::{Flow, Strategy};
use crate::program::Program;

/// A type, and lanes of which `None` is poison.
type Constant = (Type, Box<[Option<u128>]>);

/// The steps of tracing and drafting that one root may take…
const MAX_FUEL: u32 = 20_000;

/// …and those that a run of roots may take on average.
const FUEL_PER_ROOT: u32 = 1_000;

/// What a function starts with, so that a small one is never short.
const FIRST_RESERVE: u32 = 10 * MAX_FUEL;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// A value of the function, or a constant.
    Old(ValueId),
    /// A position in [`Drafter::drafts`].
    New(u32),
}

/// A lane of an instruction with a free choice, or all its lanes.
pub(super) type Choice = (ValueId, Option<u32>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Draft {
    pub kind: InstKind,
    pub ty: Type,
    pub flags: Flags,
    pub operands: SmallVec<[Term; 3]>,
    /// What it takes over. Each choice may be made only once, so the original must go.
    pub choices: Vec<Choice>,
}

pub(super) struct Drafter<'a> {
    pub program: Program<'a>,
    pub strategy: Strategy<'a>,
    pub ops: &'a LaneVocabulary,
    pub tables: LaneTables,
    flow: &'a Flow,
    block: u32,
    /// The instructions that have been read and may be used again, with their blocks.
    twins: FxHashMap<Draft, (ValueId, u32)>,
    constants: FxHashMap<Constant, ValueId>,
    // The rest is about the current root.
    pub root: ValueId,
    pub cone: FxHashSet<ValueId>,
    /// Operands come before their users.
    pub drafts: Vec<Draft>,
    numbers: FxHashMap<Draft, u32>,
    pub gathered: FxHashMap<(Lanes, Type), Option<Term>>,
    fuel: Cell<u32>,
    reserve: u32,
}

impl<'a> Drafter<'a> {
    pub fn new(body: &'a mut Body, flow: &'a Flow, strategy: Strategy<'a>, ops: &'a LaneVocabulary) -> Self {
        let constants = body.insts.iter().zip(0..);
        let constants =
            constants.filter_map(|(inst, number)| Some(((inst.ty, inst.lanes()?.into()), ValueId(number))));
        Self {
            constants: constants.collect(),
            tables: std::mem::take(&mut body.lane_tables),
            program: Program::new(body),
            strategy,
            ops,
            flow,
            block: 0,
            twins: FxHashMap::default(),
            root: ValueId(0),
            cone: FxHashSet::default(),
            drafts: Vec::new(),
            numbers: FxHashMap::default(),
            gathered: FxHashMap::default(),
            fuel: Cell::new(0),
            reserve: FIRST_RESERVE,
        }
    }

    pub fn finish(self) {
        self.program.body.lane_tables = self.tables;
    }

    pub fn enter(&mut self, block: u32) {
        self.block = block;
        self.program.enter(block);
    }

    /// Forgets the last root.
    pub fn start(&mut self, root: ValueId) {
        self.drafts.clear();
        (self.numbers, self.gathered) = Default::default();
        let available = (self.reserve + self.fuel.get() + FUEL_PER_ROOT).min(FIRST_RESERVE);
        self.fuel.set(available.min(MAX_FUEL));
        self.reserve = available - self.fuel.get();
        (self.root, self.cone) = (root, self.cone(root));
    }

    /// Leaves `value` as it is, for later terms to use.
    pub fn keep(&mut self, value: ValueId) {
        let inst = self.inst(value);
        if matches!(inst.kind, InstKind::Lanes(_)) && !self.chooses(value) {
            let operands = self.operands(value).into_iter().map(Term::Old).collect();
            let draft = Draft { kind: inst.kind, ty: inst.ty, flags: 0, operands, choices: Vec::new() };
            self.twins.insert(draft, (value, self.block));
            self.refresh_field(value);
        }
    }

    /// Takes `steps` from the root's budget. `None` once it is spent.
    pub fn burn(&self, steps: u32) -> Option<()> {
        self.fuel.set(self.fuel.get().saturating_sub(steps));
        (self.fuel.get() > 0).then_some(())
    }

    pub fn inst(&self, value: ValueId) -> &Inst {
        &self.program.body[value]
    }

    pub fn operands(&self, value: ValueId) -> SmallVec<[ValueId; 4]> {
        self.program.body.operands(value).collect()
    }

    /// The operands of `value`, if it is of this kind.
    pub fn parts<const N: usize>(&self, value: ValueId, kind: InstKind) -> Option<[ValueId; N]> {
        (self.inst(value).kind == kind).then(|| self.operands(value)[..].try_into().ok())?
    }

    pub fn definition(&self, op: OpId) -> &'a OpDef {
        self.strategy.library.op(op)
    }

    pub fn dies(&self, value: ValueId) -> bool {
        self.cone.contains(&value)
    }

    /// Whether two executions of `value` may differ.
    pub fn chooses(&self, value: ValueId) -> bool {
        match self.inst(value).kind {
            InstKind::Op(op) => self.definition(op).chooses(self.inst(value).flags),
            InstKind::Lanes(LaneOp::Reduce(op, _)) => self.definition(op).is_float_op(),
            _ => false,
        }
    }

    /// The bits in each lane of a constant, where they are not poison.
    pub fn splat(&self, value: ValueId) -> Option<u128> {
        if let InstKind::Constant(bits) = self.inst(value).kind {
            return Some(bits);
        }
        let mut present = self.inst(value).lanes()?.iter().flatten();
        present.next().copied().filter(|first| present.all(|other| other == first))
    }

    pub fn ty(&self, term: Term) -> Type {
        match term {
            Term::Old(value) => self.inst(value).ty,
            Term::New(number) => self.drafts[number as usize].ty,
        }
    }

    pub fn poison(&mut self, ty: Type) -> Term {
        Term::Old(self.program.literal(InstKind::Poison, ty))
    }

    pub fn literal(&mut self, bits: u128, ty: Type) -> Term {
        Term::Old(self.program.literal(InstKind::Constant(bits), ty))
    }

    /// A constant that refines `lanes`. It is a splat if it can be, since more rules match those.
    pub fn constant(&mut self, lanes: &[Option<u128>], ty: Type) -> Term {
        let mut present = lanes.iter().flatten();
        let Some(&first) = present.next() else { return self.poison(ty) };
        if present.all(|&other| other == first) {
            return self.literal(first, ty);
        }
        let program = &mut self.program;
        Term::Old(*self.constants.entry((ty, lanes.into())).or_insert_with(|| {
            let value = program.create(Inst::of_lanes(ty, lanes));
            program.remove(value);
            value
        }))
    }

    pub fn add(&mut self, draft: Draft) -> Term {
        if let Some(&(twin, block)) = self.twins.get(&draft)
            && self.program.uses(twin) > 0
            && self.flow.dominators.dominates(block, self.block)
        {
            return Term::Old(twin);
        }
        Term::New(*self.numbers.entry(draft).or_insert_with_key(|draft| {
            self.drafts.push(draft.clone());
            self.drafts.len() as u32 - 1
        }))
    }

    pub fn lane_op(&mut self, op: LaneOp, ty: Type, operands: &[Term]) -> Term {
        let (kind, operands) = (InstKind::Lanes(op), operands.into());
        self.add(Draft { kind, ty, flags: 0, operands, choices: Vec::new() })
    }

    /// A defined op that takes over no choice, if the host can hold it.
    pub fn op(&mut self, op: OpId, flags: Flags, ty: Type, operands: &[Term]) -> Option<Term> {
        self.add_op(Draft {
            kind: InstKind::Op(op),
            ty,
            flags,
            operands: operands.into(),
            choices: Vec::new(),
        })
    }

    /// [`Self::add`] for a draft that may be a defined op.
    pub fn add_op(&mut self, mut draft: Draft) -> Option<Term> {
        if let InstKind::Op(op) = draft.kind {
            let types: SmallVec<[Type; 3]> = draft.operands.iter().map(|&it| self.ty(it)).collect();
            if op == self.ops.select && types[0].shape != draft.ty.shape {
                return Some(self.lane_op(LaneOp::Pick, draft.ty, &draft.operands));
            }
            let scalars: SmallVec<[Scalar; 3]> = types.iter().map(|ty| ty.scalar).collect();
            let is_lanewise = types.iter().all(|ty| ty.shape == draft.ty.shape);
            self.definition(op).instantiate(&scalars, draft.ty.scalar).filter(|_| is_lanewise)?;
            draft.flags &= self.strategy.host.supported_flags(op, &scalars, draft.ty)?;
        }
        Some(self.add(draft))
    }

    /// Replaces the root, which was read last. The new instructions are read next.
    pub fn commit(&mut self, root: ValueId, term: Term) {
        let mut is_needed = vec![false; self.drafts.len()];
        let mut pending = vec![term];
        while let Some(part) = pending.pop() {
            if let Term::New(number) = part
                && !std::mem::replace(&mut is_needed[number as usize], true)
            {
                pending.extend(&self.drafts[number as usize].operands);
            }
        }
        let (position, origin) = (self.program.read().len() - 1, self.inst(root).origin.unwrap_or(root));
        let (mut values, mut placed) = (vec![root; self.drafts.len()], Vec::new());
        let value_of = |term: Term, values: &[ValueId]| match term {
            Term::Old(value) => value,
            Term::New(number) => values[number as usize],
        };
        for (number, draft) in self.drafts.iter().enumerate().filter(|(number, _)| is_needed[*number]) {
            let mut inst =
                Inst::new(draft.kind, draft.ty, draft.operands.iter().map(|&it| value_of(it, &values)));
            (inst.flags, inst.origin) = (draft.flags, Some(origin));
            values[number] = self.program.create(inst);
            placed.push((position, values[number]));
        }
        let operands = self.operands(root).to_vec();
        self.program.replace(root, value_of(term, &values));
        self.program.remove(root);
        self.program.release(operands);
        self.program.reread(position, placed);
    }
}
