//! Turns a right side into instructions with places.
//!
//! Every matched load, store and assumption goes, with its metadata, and the right side's are new.
//! Each new step stands right before a matched one, in the rule's order. Up to the last that binds
//! a loaded name again they come as early as their operands allow, since the program may use that
//! name between the steps. The others take the place of the last.

use egret_rules::{
    ExprKind, FAST_MATH_FLAGS, Flags, FloatPrimitive, Inst, InstKind, OpDef, OpId, Scalar, StepKind, Term,
    TermKind, Type, ValueId,
};
use smallvec::SmallVec;

use super::index::DirectedRule;
use super::instance::Instance;
use super::matching::{Bound, Match};
use super::plan::{Binding, Operand, Operands, Plan, Planned};
use super::{fold, instruction_of};
use crate::edit::Strategy;

/// A spelling may use an op that has a spelling itself, to this depth.
const SPELLING_DEPTH: usize = 3;

/// Bits for [`FAST_MATH_FLAGS`], in its order.
const NNAN: Flags = 0b001;
const NINF: Flags = 0b010;
const NSZ: Flags = 0b100;

/// `None` if the host cannot hold the right side, or no order of the instructions would do.
pub(super) fn plan(instance: &Instance, strategy: Strategy) -> Option<Plan> {
    let (body, rule, start) = (&instance.program.body, instance.rule, instance.positions[0]);
    let removed = instance.instructions().filter(|&it| body[it].kind != InstKind::Return).collect();
    let plan = Plan { start, removed, ..Plan::default() };
    let (names, inherited) = (vec![None; rule.variables().len()], inherited_flags(instance, strategy));
    let mut planner = Planner { instance, strategy, plan, names, position: start, inherited, depth: 0 };
    if rule.is_sequence() {
        planner.steps()?;
    } else {
        let new = planner.term(rule.right())?;
        planner.plan.bindings.push(Binding { old: instance.instructions().next(), new, position: start });
    }
    Some(planner.plan)
}

fn first_fast_math_flag(op: &OpDef) -> Option<usize> {
    (op.fast_math_flags() != 0).then(|| op.flags().len() - FAST_MATH_FLAGS.len())
}

/// The fast-math flags that each new op gets from the matched ones.
///
/// Over the reals, the left side was free to compute as the right does. A NaN on the way would
/// have reached its root, and so would an infinity, unless a quotient or a function hid it.
fn inherited_flags(instance: &Instance, strategy: Strategy) -> Flags {
    let (library, rule) = (strategy.library, instance.rule);
    let flags_of = |&(_, value): &(&Term, ValueId)| {
        let inst = instance.program.meaning(value);
        let InstKind::Op(op) = inst.kind else { return None };
        Some(inst.flags >> first_fast_math_flag(library.op(op))?)
    };
    let common = instance.found.ops.iter().filter_map(flags_of).reduce(|a, b| a & b).unwrap_or(0);
    let may_hide_infinity = |term: &Term| matches!(term.kind, TermKind::Op { op, .. } if library.op(op).sees_signs() || library.op(op).is_approximate());
    match rule.is_over_reals() {
        true if common & NNAN != 0 && !rule.right().any(&may_hide_infinity) => common,
        true => common & !NINF,
        false if rule.keeps_rewrite_flags() => common & !(NNAN | NINF | NSZ),
        false => 0,
    }
}

struct Planner<'a> {
    instance: &'a Instance<'a>,
    strategy: Strategy<'a>,
    plan: Plan,
    /// What the right side has bound each variable to.
    names: Vec<Option<Operand>>,
    /// Where the next instruction goes. It never moves up.
    position: usize,
    /// The fast-math flags that every new op gets.
    inherited: Flags,
    /// How many spellings have led here.
    depth: usize,
}

impl Planner<'_> {
    fn steps(&mut self) -> Option<()> {
        let (instance, right) = (self.instance, self.instance.rule.right());
        let (last, end) = (instance.instructions().next_back()?, *instance.positions.last()?);
        let old_value = |(kind, operands): (StepKind, &[Term])| match kind {
            StepKind::Load | StepKind::Let => instance.found.value(operands[0].variable()?),
            _ => None,
        };
        for (number, (kind, operands)) in right.steps().enumerate() {
            if right.steps().skip(number).all(|step| old_value(step).is_none()) {
                self.position = end;
            }
            let binds = matches!(kind, StepKind::Load | StepKind::Let);
            let inputs = self.terms(&operands[usize::from(binds)..])?;
            let new = match instruction_of(kind) {
                None => inputs[0],
                Some(InstKind::Return) => {
                    self.plan.returns = Some((last, inputs));
                    break;
                }
                Some(kind) => {
                    self.strategy.host.has_memory().then_some(())?;
                    let ty = if binds { instance.ty(operands[0].sort) } else { self.no_result() };
                    let mut inst = Inst::new(kind, ty, []);
                    inst.alignment = instance.alignment(number);
                    self.add(inst, inputs)
                }
            };
            if binds {
                self.names[operands[0].variable()?] = Some(new);
                self.plan.bindings.push(Binding {
                    old: old_value((kind, operands)),
                    new,
                    position: self.position,
                });
            }
        }
        Some(())
    }

    /// The type that the host gives to a store, for the cost model's sake.
    fn no_result(&self) -> Type {
        let mut matched = self.instance.instructions().map(|value| &self.instance.program.body[value]);
        matched.find(|inst| inst.kind != InstKind::Load).map_or(Scalar::BOOL.into(), |inst| inst.ty)
    }

    fn add(&mut self, inst: Inst, operands: Operands) -> Operand {
        self.plan.new.push(Planned { inst, operands, position: self.position });
        Operand::Planned(self.plan.new.len() - 1)
    }

    /// `value` as an operand, which moves the place below it. A matched load stands for its heir.
    fn existing(&mut self, value: ValueId) -> Option<Operand> {
        if self.plan.removed.contains(&value) {
            return self.plan.bindings.iter().find(|binding| binding.old == Some(value)).map(|it| it.new);
        }
        if let Some((defined, _)) = self.instance.window().find(|&(_, other)| other == value) {
            self.position = self.position.max(*self.instance.positions.iter().find(|&&step| step > defined)?);
        }
        Some(Operand::Existing(value))
    }

    fn terms(&mut self, terms: &[Term]) -> Option<Operands> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    fn term(&mut self, term: &Term) -> Option<Operand> {
        let (instance, host, ty) = (self.instance, self.strategy.host, self.instance.ty(term.sort));
        match &term.kind {
            TermKind::Variable(number) => {
                self.names[*number].or_else(|| self.existing(instance.found.value(*number)?))
            }
            TermKind::Poison => Some(Operand::Literal(InstKind::Poison, ty)),
            TermKind::Constant(_) if ty.scalar == Scalar::Pointer => {
                (ty.shape == 0 && host.has_memory()).then_some(Operand::Literal(InstKind::Null, ty))
            }
            TermKind::Constant(expr) => {
                let lanes = instance.evaluate_lanes(expr).collect::<Option<SmallVec<[u128; 1]>>>()?;
                Some(self.plan.constant(fold::constant(ty, lanes.into_iter().map(Some))))
            }
            TermKind::Op { op, flags, operands } => {
                let inherited =
                    first_fast_math_flag(self.strategy.library.op(*op)).map(|it| self.inherited << it);
                let mut inst = Inst::new(InstKind::Op(*op), ty, []);
                inst.flags = instance.flags(flags)? | inherited.unwrap_or(0);
                let types: SmallVec<[Type; 3]> = operands.iter().map(|it| instance.ty(it.sort)).collect();
                let operands = self.terms(operands)?;
                if instance.rule.is_over_reals() && self.is_ordinary(*op, &inst, &operands) == Some(false) {
                    return None;
                }
                self.folded(*op, &inst, &operands)
                    .or_else(|| {
                        let mut spellings = instance.scene.rules.spellings(*op);
                        spellings.find_map(|rule| self.spelt(rule, &inst, &operands, &types))
                    })
                    .or_else(|| self.op(*op, inst, operands, &types))
            }
            TermKind::Sequence(_) | TermKind::Step(..) => None,
        }
    }

    fn op(&mut self, op: OpId, mut inst: Inst, operands: Operands, types: &[Type]) -> Option<Operand> {
        let (definition, scalars): (_, SmallVec<[Scalar; 4]>) =
            (self.strategy.library.op(op), types.iter().map(|it| it.scalar).collect());
        inst.flags &= self.strategy.host.supported_flags(op, &scalars, inst.ty)?;
        if let Some(greatest) = definition.immediate() {
            self.bits(*operands.last()?).filter(|&bits| bits <= greatest)?;
        }
        match self.matched_twin(&inst, &operands).filter(|_| !definition.chooses(inst.flags)) {
            Some(twin) => {
                self.plan.kept.push(twin);
                self.existing(twin)
            }
            None => Some(self.add(inst, operands)),
        }
    }

    fn bits(&self, operand: Operand) -> Option<u128> {
        let kind = match operand {
            Operand::Literal(kind, _) => kind,
            Operand::Existing(value) => self.instance.program.body[value].kind,
            _ => return None,
        };
        if let InstKind::Constant(bits) = kind { Some(bits) } else { None }
    }

    fn folded(&mut self, op: OpId, inst: &Inst, operands: &[Operand]) -> Option<Operand> {
        let constant = |operand: &Operand| match *operand {
            Operand::Literal(kind, ty) => Some(Inst::new(kind, ty, [])),
            Operand::Vector(number) => Some(self.plan.vectors[number].clone()),
            _ => None,
        };
        let constants = operands.iter().map(constant).collect::<Option<Vec<Inst>>>()?;
        let result = fold::fold(self.strategy.library.op(op), inst, &constants.iter().collect::<Vec<_>>())?;
        Some(self.plan.constant(result))
    }

    /// For an op on constants, whether it gives normal numbers, or is a sum that is exactly zero.
    /// Variables may stand for constants too, and a proof over the reals knows of no overflow.
    fn is_ordinary(&self, op: OpId, inst: &Inst, operands: &[Operand]) -> Option<bool> {
        let (op, format) = (self.strategy.library.op(op), inst.ty.scalar.format()?);
        let known = |operand: &Operand| match *operand {
            Operand::Literal(kind, ty) => Some(Inst::new(kind, ty, [])),
            Operand::Vector(number) => Some(self.plan.vectors[number].clone()),
            Operand::Existing(value) => Some(self.instance.program.body[value].clone()),
            Operand::Planned(_) => None,
        };
        let known = operands.iter().map(known).collect::<Option<Vec<Inst>>>()?;
        let result = fold::fold(op, inst, &known.iter().collect::<Vec<_>>())?;
        let is_sum = matches!(op.ideal().kind, ExprKind::Float(FloatPrimitive::Add | FloatPrimitive::Sub, _));
        let is_fine = |bits: u128| {
            let size = bits & !format.sign();
            (1 << format.fraction_bits()..format.infinity()).contains(&size) || size == 0 && is_sum
        };
        Some(match result.kind {
            InstKind::Constant(bits) => is_fine(bits),
            _ => result.lanes().is_some_and(|lanes| lanes.iter().all(|&lane| lane.is_some_and(is_fine))),
        })
    }

    /// The right side of `spelling`, if its left side is `inst` on these operands.
    fn spelt(
        &mut self,
        spelling: &DirectedRule,
        inst: &Inst,
        operands: &[Operand],
        types: &[Type],
    ) -> Option<Operand> {
        let (rule, mut found) = (spelling.proved.rule(), Match::new(spelling));
        let mut names = vec![None; rule.variables().len()];
        (self.depth < SPELLING_DEPTH && found.fit_type(rule.left(), inst.ty)).then_some(())?;
        found.fit_flags(rule.left(), inst.flags)?;
        for ((term, &operand), &ty) in rule.left().operands().iter().zip(operands).zip(types) {
            found.fit_type(term, ty).then_some(())?;
            match term.variable() {
                Some(number) => (*names[number].get_or_insert(operand) == operand).then_some(())?,
                None => found.fit_constant(term, Bound::Bits(self.bits(operand)?))?,
            }
        }
        let instance = Instance::new(self.instance.scene, spelling, &found)?;
        let (planned, plan) = (self.plan.new.len(), std::mem::take(&mut self.plan));
        let mut inner = Planner { instance: &instance, plan, names, depth: self.depth + 1, ..*self };
        let result = inner.term(rule.right());
        self.plan = inner.plan;
        if result.is_none() {
            self.plan.new.truncate(planned);
        }
        result
    }

    /// A matched op, other than the root, that is just what the right side asks for.
    fn matched_twin(&self, inst: &Inst, operands: &[Operand]) -> Option<ValueId> {
        let body = &self.instance.program.body;
        let is = |(value, operand): (ValueId, &Operand)| {
            [Operand::Existing(value), Operand::Literal(body[value].kind, body[value].ty)].contains(operand)
        };
        self.instance.found.ops.iter().map(|&(_, value)| value).find(|&value| {
            (body[value].kind, body[value].ty, body[value].flags) == (inst.kind, inst.ty, inst.flags)
                && body.operands(value).zip(operands).all(is)
                && !self.plan.removed.contains(&value)
        })
    }
}
