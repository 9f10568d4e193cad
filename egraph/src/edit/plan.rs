//! Turns an extractor's answer into instructions with places, and makes them.
//!
//! A new instruction goes right before the one it replaces, or above the loops in which its
//! operands do not change. One that may trap never moves up: it is safe only because the replaced
//! instruction, with all that it depends on, has run there.

use egret_rules::{Flags, Inst, InstKind, OpId, Type, ValueId};
use smallvec::SmallVec;

use super::editor::{Editor, Place};
use super::numbering::Numbering;
use super::placement::Strategy;
use super::window::{Action, Window};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Existing(ValueId),
    /// The position in [`Plan::steps`].
    Planned(usize),
}

pub(super) struct Step {
    pub op: OpId,
    pub flags: Flags,
    pub ty: Type,
    pub operands: SmallVec<[Operand; 3]>,
    pub place: Place,
}

pub(super) struct Plan {
    pub root: ValueId,
    pub place: Place,
    pub steps: Vec<Step>,
    /// Existing instructions that must lose all flags but these.
    pub weakened: Vec<(ValueId, Flags)>,
    pub result: Operand,
}

impl Plan {
    /// `nodes` are the chosen ones, children first.
    pub fn new(
        editor: &mut Editor,
        numbering: &Numbering,
        strategy: Strategy,
        window: &Window,
        nodes: &[u32],
    ) -> Option<Self> {
        let root = window.cone[0];
        if nodes
            .iter()
            .any(|&node| matches!(window.actions[node as usize], Action::Reuse(value) if value == root))
        {
            return None;
        }
        let place = editor.place(root)?;
        let mut plan =
            Self { root, place, steps: Vec::new(), weakened: Vec::new(), result: Operand::Existing(root) };
        let mut results = vec![plan.result; window.problem.class_count()];
        for &node in nodes {
            let operands: SmallVec<[Operand; 3]> =
                window.problem.children(node).iter().map(|&it| results[it as usize]).collect();
            plan.result = match window.actions[node as usize] {
                Action::Reuse(value) => Operand::Existing(value),
                Action::Literal(class) => Operand::Existing(editor.literal_of(window.graph, class)),
                Action::Forward(flags) => {
                    if let Operand::Existing(value) = operands[0] {
                        plan.weakened.push((value, flags));
                    }
                    operands[0]
                }
                Action::Create(op, flags, ty) => {
                    let may_trap = strategy.library.op(op).undefined().is_some();
                    let before_root = Place { order: place.order - 1, ..place };
                    let place =
                        if may_trap { before_root } else { plan.hoisted(editor, &operands, before_root) };
                    plan.add_step(editor, numbering, Step { op, flags, ty, operands, place })
                }
            };
            results[window.problem.class_of(node) as usize] = plan.result;
        }
        Some(plan)
    }

    /// Reuses an instruction that does the same, if there is one.
    fn add_step(&mut self, editor: &Editor, numbering: &Numbering, step: Step) -> Operand {
        let existing =
            |operand: &Operand| if let Operand::Existing(value) = operand { Some(*value) } else { None };
        if let Some(operands) = step.operands.iter().map(existing).collect::<Option<SmallVec<[ValueId; 4]>>>()
        {
            let key = numbering.key(InstKind::Op(step.op), step.ty, step.flags, operands, self.place.block);
            if let Some(twin) = numbering.find(editor, &key, self.place) {
                self.weakened.push((twin, step.flags));
                return Operand::Existing(twin);
            }
        }
        let is_twin =
            |other: &Step| (other.op, other.ty, &other.operands) == (step.op, step.ty, &step.operands);
        if let Some(twin) = self.steps.iter().position(is_twin) {
            self.steps[twin].flags &= step.flags;
            return Operand::Planned(twin);
        }
        self.steps.push(step);
        Operand::Planned(self.steps.len() - 1)
    }

    /// The place outside the most loops at which all `operands` are available.
    fn hoisted(&self, editor: &Editor, operands: &[Operand], mut best: Place) -> Place {
        let flow = editor.flow;
        for header in flow.loops.around(best.block) {
            let mut above =
                std::iter::successors(Some(header), |&block| flow.dominators.parent(block)).skip(1);
            let is_outside =
                |&block: &u32| flow.loops.around(block).next() == flow.loops.around(header).nth(1);
            let Some(block) = above.find(is_outside) else { break };
            let target = &editor.body.blocks[block as usize];
            let place = Place { block, order: 2 * (target.insts.len() as u32).saturating_sub(1) };
            let is_ready = |operand: &Operand| match *operand {
                Operand::Existing(value) => editor.is_available(value, place),
                Operand::Planned(step) => editor.precedes(self.steps[step].place, place),
            };
            if target.sealed || !editor.precedes(place, best) || !operands.iter().all(is_ready) {
                break;
            }
            best = place;
        }
        best
    }

    /// Returns the new instructions, operands first.
    pub fn commit(self, editor: &mut Editor, numbering: &mut Numbering) -> Vec<ValueId> {
        self.weakened.iter().for_each(|&(value, flags)| editor.keep_only_flags(value, flags));
        let mut made: Vec<ValueId> = Vec::new();
        let value_of = |operand: Operand, made: &[ValueId]| match operand {
            Operand::Existing(value) => value,
            Operand::Planned(step) => made[step],
        };
        let origin = editor.body[self.root].origin.unwrap_or(self.root);
        for step in self.steps {
            let mut inst = Inst::new(
                InstKind::Op(step.op),
                step.ty,
                step.operands.iter().map(|&it| value_of(it, &made)),
            );
            (inst.flags, inst.origin) = (step.flags, Some(origin));
            let value = editor.create(inst, step.place);
            numbering.record(editor, value);
            made.push(value);
        }
        editor.replace(self.root, value_of(self.result, &made));
        made
    }
}
