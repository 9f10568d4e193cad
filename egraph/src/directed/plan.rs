//! A right side as instructions with places: what it saves, and how it is made.

use egret_rules::{Inst, InstKind, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::instance::Instance;
use super::planner;
use crate::cost::describe;
use crate::edit::Strategy;
use crate::program::Program;

/// At most this many instructions are counted as dying with a match.
const MAX_DYING: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Existing(ValueId),
    Literal(InstKind, Type),
    /// The position in [`Plan::new`].
    Planned(usize),
    /// The position in [`Plan::vectors`].
    Vector(usize),
}

pub(super) type Operands = SmallVec<[Operand; 3]>;

/// An instruction without its operands, and the position in [`Program::read`] that it goes before.
pub(super) struct Planned {
    pub inst: Inst,
    pub operands: Operands,
    pub position: usize,
}

/// A value that the right side gives to a name or to the root.
pub(super) struct Binding {
    pub old: Option<ValueId>,
    pub new: Operand,
    /// It is there for all from this position on.
    pub position: usize,
}

#[derive(Default)]
pub(super) struct Plan {
    /// By how much the block gets cheaper. No other gets dearer.
    pub saving: f64,
    pub start: usize,
    pub new: Vec<Planned>,
    /// New constants that are no splats.
    pub vectors: Vec<Inst>,
    pub bindings: Vec<Binding>,
    /// The matched ops that the right side has too.
    pub kept: Vec<ValueId>,
    /// The root, or the matched steps but a `ret`.
    pub removed: Vec<ValueId>,
    /// The matched `ret`, and what it is to return.
    pub returns: Option<(ValueId, Operands)>,
}

impl Plan {
    /// `None` if the host cannot hold the right side, or no order of the instructions would do.
    pub fn new(instance: &Instance, strategy: Strategy) -> Option<Self> {
        let mut plan = planner::plan(instance, strategy)?;
        plan.saving = plan.price(instance, strategy)?;
        Some(plan)
    }

    /// Replaces `value`, which is the last instruction read, by a constant.
    pub fn folding(program: &Program, value: ValueId, constant: Inst) -> Self {
        let position = program.read().len() - 1;
        let mut plan = Self { start: position, removed: vec![value], ..Self::default() };
        let new = plan.constant(constant);
        plan.bindings.push(Binding { old: Some(value), new, position });
        plan
    }

    pub fn constant(&mut self, constant: Inst) -> Operand {
        if constant.kind.is_literal() {
            return Operand::Literal(constant.kind, constant.ty);
        }
        self.vectors.push(constant);
        Operand::Vector(self.vectors.len() - 1)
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
        let describe = |operand: Operand| match operand {
            Operand::Existing(value) => describe(&body[value]),
            Operand::Literal(kind, ty) => describe(&Inst::new(kind, ty, [])),
            Operand::Planned(number) => describe(&self.new[number].inst),
            Operand::Vector(number) => describe(&self.vectors[number]),
        };
        let sketch =
            |it: &Planned| strategy.sketch(it.inst.kind, it.inst.ty, it.operands.iter().copied(), describe);
        let spent: f64 = self.new.iter().map(|it| strategy.cost(&sketch(it))).sum();
        Some(saved.map(|&it| program.cost(strategy, it)).sum::<f64>() - spent)
    }

    /// Returns the instructions that the right side consists of.
    pub fn commit(self, program: &mut Program) -> Vec<ValueId> {
        let mut made: Vec<(usize, ValueId)> = Vec::new();
        let outside_the_blocks = |vector| {
            let value = program.create(vector);
            program.remove(value);
            value
        };
        let vectors: Vec<ValueId> = self.vectors.into_iter().map(outside_the_blocks).collect();
        let value_of = |operand: Operand, program: &mut Program, made: &[(usize, ValueId)]| match operand {
            Operand::Existing(value) => value,
            Operand::Literal(kind, ty) => program.literal(kind, ty),
            Operand::Planned(number) => made[number].1,
            Operand::Vector(number) => vectors[number],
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
