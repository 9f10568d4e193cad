//! Turns an extractor's answer into instructions with places, and decides whether to make them.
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
enum Operand {
    Existing(ValueId),
    /// The position in [`Plan::steps`].
    Planned(usize),
}

struct Step {
    op: OpId,
    flags: Flags,
    ty: Type,
    operands: SmallVec<[Operand; 3]>,
    place: Place,
}

pub(super) struct Plan {
    root: ValueId,
    place: Place,
    steps: Vec<Step>,
    /// Existing instructions that must lose all flags but these.
    weakened: Vec<(ValueId, Flags)>,
    result: Operand,
}

/// A cost, and the block that it is paid in.
type Outlay = (f64, u32);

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
        let place = editor.place(root)?;
        let mut plan =
            Self { root, place, steps: Vec::new(), weakened: Vec::new(), result: Operand::Existing(root) };
        let mut results = vec![plan.result; window.problem.class_count()];
        for &node in nodes {
            let operands: SmallVec<[Operand; 3]> =
                window.problem.children(node).iter().map(|&it| results[it as usize]).collect();
            plan.result = match window.actions[node as usize] {
                Action::Reuse(value) if value == root => return None,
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
            let key = numbering.key(InstKind::Op(step.op), step.ty, step.flags, &operands, self.place.block);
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

    /// Whether the function gets cheaper, or stays as cheap and keeps its flags and what directed
    /// rules made; and no loop around the root gets dearer.
    pub fn pays(&self, editor: &Editor, strategy: Strategy, window: &Window) -> bool {
        let needed = self.needed_instructions(editor, window);
        let [before, after] = self.outlays(editor, strategy, window, &needed);
        let saving = |is_in: &dyn Fn(u32) -> bool| {
            let total =
                |outlays: &[Outlay]| outlays.iter().filter(|it| is_in(it.1)).map(|it| it.0).sum::<f64>();
            total(&before) - total(&after)
        };
        let flow = editor.flow;
        if flow
            .loops
            .around(self.place.block)
            .any(|header| saving(&|block| flow.loops.contains(header, block)) < 0.0)
        {
            return false;
        }
        let flags_of =
            |values: &[ValueId]| values.iter().map(|&it| editor.body[it].flags.count_ones()).sum::<u32>();
        let cleared: u32 =
            self.weakened.iter().map(|&(it, kept)| (editor.body[it].flags & !kept).count_ones()).sum();
        let new_flags: u32 = self.steps.iter().map(|step| step.flags.count_ones()).sum();
        let saved = saving(&|_| true);
        let undoes = |value: &ValueId| editor.body[*value].is_directed && !needed.contains(value);
        saved > 0.0
            || saved == 0.0
                && !window.cone.iter().any(undoes)
                && flags_of(&needed) + new_flags >= flags_of(&window.cone) + cleared
    }

    /// What the instructions that would die with the root cost, and what the plan does.
    pub fn costs(&self, editor: &Editor, strategy: Strategy, window: &Window) -> [f64; 2] {
        let outlays = self.outlays(editor, strategy, window, &self.needed_instructions(editor, window));
        outlays.map(|all| all.iter().fold(0.0, |total, outlay| total + outlay.0))
    }

    fn outlays(
        &self,
        editor: &Editor,
        strategy: Strategy,
        window: &Window,
        needed: &[ValueId],
    ) -> [SmallVec<[Outlay; 8]>; 2] {
        let outlay =
            |&value: &ValueId| Some((strategy.cost_of(&editor.body[value]), editor.place(value)?.block));
        let created = self.steps.iter().map(|step| (strategy.cost(Some(step.op), step.ty), step.place.block));
        [
            window.cone.iter().filter_map(outlay).collect(),
            needed.iter().filter_map(outlay).chain(created).collect(),
        ]
    }

    /// The existing instructions that the plan keeps alive, or brings back.
    fn needed_instructions(&self, editor: &Editor, window: &Window) -> SmallVec<[ValueId; 8]> {
        let operands = self.steps.iter().flat_map(|step| &step.operands).chain([&self.result]);
        let mut pending: Vec<ValueId> = operands
            .filter_map(|it| if let Operand::Existing(value) = it { Some(*value) } else { None })
            .collect();
        let mut needed = SmallVec::new();
        while let Some(value) = pending.pop() {
            if !window.is_free(editor, value) && !needed.contains(&value) {
                needed.push(value);
                pending.extend(editor.body.operands(value));
            }
        }
        needed
    }

    pub fn commit(self, editor: &mut Editor, numbering: &mut Numbering) {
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
    }
}
