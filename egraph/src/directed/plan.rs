//! Turns a right side into instructions with places, prices them, and makes them.
//!
//! Every matched load, store and assumption goes, with its metadata, and the right side's are new.
//! Each new step stands right before a matched one, in the rule's order. Up to the last that binds
//! a loaded name again they come as early as their operands allow, since the program may use that
//! name between the steps. The others take the place of the last.

use egret_rules::{Expr, Flags, Inst, InstKind, Scalar, StepKind, Term, TermKind, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::instance::Instance;
use super::instruction_of;
use crate::edit::Strategy;
use crate::program::Program;

/// At most this many instructions are counted as dying with a match.
const MAX_DYING: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Existing(ValueId),
    Literal(InstKind, Type),
    /// The position in [`Plan::new`].
    Planned(usize),
}

type Operands = SmallVec<[Operand; 3]>;

/// An instruction without its operands, and the position in [`Program::read`] that it goes before.
struct Planned {
    inst: Inst,
    operands: Operands,
    position: usize,
}

/// A value that the right side gives to a name or to the root.
struct Binding {
    old: Option<ValueId>,
    new: Operand,
    /// It is there for all from this position on.
    position: usize,
}

#[derive(Default)]
pub(super) struct Plan {
    /// By how much the block gets cheaper. No other gets dearer.
    pub saving: f64,
    start: usize,
    new: Vec<Planned>,
    bindings: Vec<Binding>,
    /// The matched ops that the right side has too.
    kept: Vec<ValueId>,
    /// The root, or the matched steps but a `ret`.
    removed: Vec<ValueId>,
    /// The matched `ret`, and what it is to return.
    returns: Option<(ValueId, Operands)>,
}

impl Plan {
    /// `None` if the host cannot hold the right side, or no order of the instructions would do.
    pub fn new(instance: &Instance, strategy: Strategy) -> Option<Self> {
        let (body, rule, start) = (&instance.program.body, instance.rule, instance.positions[0]);
        let removed = instance.instructions().filter(|&it| body[it].kind != InstKind::Return).collect();
        let plan = Self { start, removed, ..Self::default() };
        let names = vec![None; rule.variables().len()];
        let mut planner = Planner { instance, strategy, plan, names, position: start };
        if rule.is_sequence() {
            planner.steps()?;
        } else {
            let new = planner.term(rule.right())?;
            planner.plan.bindings.push(Binding { old: instance.instructions().next(), new, position: start });
        }
        let mut plan = planner.plan;
        plan.saving = plan.price(instance, strategy)?;
        Some(plan)
    }

    /// The saving, unless something that stays would use a matched load where it has no heir.
    fn price(&self, instance: &Instance, strategy: Strategy) -> Option<f64> {
        let (program, body) = (instance.program, &instance.program.body);
        let operands =
            self.new.iter().flat_map(|it| &it.operands).chain(self.returns.iter().flat_map(|it| &it.1));
        let needed: Vec<Operand> = operands.chain(self.bindings.iter().map(|it| &it.new)).copied().collect();
        let mut gone: Vec<ValueId> = instance.instructions().collect();
        let mut lost: FxHashMap<ValueId, u32> = FxHashMap::default();
        let mut next = 0;
        while let Some(&dying) = gone.get(next) {
            for operand in body.operands(dying) {
                let lost = lost.entry(operand).or_default();
                *lost += 1;
                let is_unused =
                    *lost == program.uses(operand) && !needed.contains(&Operand::Existing(operand));
                if is_unused
                    && program.is_mortal(operand)
                    && gone.len() < MAX_DYING
                    && !gone.contains(&operand)
                {
                    gone.push(operand);
                }
            }
            next += 1;
        }
        for &old in &self.removed {
            let is_served = match self.bindings.iter().find(|binding| binding.old == Some(old)) {
                Some(heir) => instance.window().all(|(position, user)| {
                    position >= heir.position
                        || gone.contains(&user)
                        || body.operands(user).all(|it| it != old)
                }),
                None => program.uses(old) == lost.get(&old).copied().unwrap_or(0),
            };
            is_served.then_some(())?;
        }
        let saved = gone.iter().filter(|&&it| program.is_here(it) && body[it].kind != InstKind::Return);
        let spent: f64 = self.new.iter().map(|it| strategy.cost_of(&it.inst)).sum();
        Some(saved.map(|&it| strategy.cost_of(&body[it])).sum::<f64>() - spent)
    }

    /// Returns the instructions that the right side consists of.
    pub fn commit(self, program: &mut Program) -> Vec<ValueId> {
        let mut made: Vec<(usize, ValueId)> = Vec::new();
        let value_of = |operand: Operand, program: &mut Program, made: &[(usize, ValueId)]| match operand {
            Operand::Existing(value) => value,
            Operand::Literal(kind, ty) => program.literal(kind, ty),
            Operand::Planned(number) => made[number].1,
        };
        for Planned { mut inst, operands, position } in self.new {
            let neighbour = program.read()[position];
            inst.origin = Some(program.body[neighbour].origin.unwrap_or(neighbour));
            inst.operands = operands.iter().map(|&it| value_of(it, program, &made)).collect();
            made.push((position, program.create(inst)));
        }
        let mut released: Vec<ValueId> =
            self.removed.iter().flat_map(|&it| program.body.operands(it)).collect();
        let mut result = self.kept;
        if let Some((ret, operands)) = self.returns {
            let values: SmallVec<[ValueId; 4]> =
                operands.iter().map(|&it| value_of(it, program, &made)).collect();
            values.iter().for_each(|&value| program.hold(value));
            released.extend(std::mem::replace(&mut program.body[ret].operands, values));
            result.push(ret);
        }
        self.removed.iter().for_each(|&value| program.remove(value));
        for Binding { old, new, .. } in self.bindings {
            // Held and then released, so that a value which nobody wants goes too.
            let new = value_of(new, program, &made);
            program.hold(new);
            released.push(new);
            old.into_iter().for_each(|old| program.replace(old, new));
        }
        program.release(released);
        result.extend(made.iter().map(|&(_, value)| value));
        result.iter().for_each(|&value| program.body[value].is_directed = true);
        program.reread(self.start, made);
        result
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
                Some(Operand::Literal(InstKind::Constant(instance.evaluate(expr)?), ty))
            }
            TermKind::Op { op, flags, operands } => {
                let scalars: SmallVec<[Scalar; 4]> =
                    operands.iter().map(|it| instance.ty(it.sort).scalar).collect();
                let set = |all: Flags, (flag, set): &(usize, Expr)| {
                    Some(all | (instance.evaluate(set)? as Flags) << flag)
                };
                let mut inst = Inst::new(InstKind::Op(*op), ty, []);
                inst.flags = flags.iter().try_fold(0, set)? & host.supported_flags(*op, &scalars, ty)?;
                let operands = self.terms(operands)?;
                let chooses = self.strategy.library.op(*op).chooses(inst.flags);
                match self.matched_twin(&inst, &operands).filter(|_| !chooses) {
                    Some(twin) => {
                        self.plan.kept.push(twin);
                        self.existing(twin)
                    }
                    None => Some(self.add(inst, operands)),
                }
            }
            TermKind::Sequence(_) | TermKind::Step(..) => None,
        }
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
