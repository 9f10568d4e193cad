//! Prices a plan exactly, and decides whether it pays.

use std::cmp::Ordering;

use egret_rules::{InstKind, Type, ValueId};
use smallvec::SmallVec;

use super::editor::Editor;
use super::ledger::{Ledger, cost_in_place};
use super::placement::Strategy;
use super::plan::{Operand, Plan};
use super::window::Window;
use crate::cost::{Objective, Sketch, describe};

/// A cost, and the block that it is paid in.
type Outlay = (f64, u32);

impl Plan {
    /// Whether the function gets cheaper, or stays as cheap and keeps its flags and what directed
    /// rules made; and no loop around the root gets dearer. The critical path comes first, if it counts.
    pub fn pays(
        &self,
        editor: &Editor,
        strategy: Strategy,
        ledger: Option<&Ledger>,
        window: &Window,
    ) -> bool {
        let needed = self.needed_instructions(editor, window);
        let account = Account { plan: self, editor, strategy, ledger, needed: &needed };
        match account.timing() {
            Ordering::Equal => {}
            timing => return timing.is_lt(),
        }
        let [before, after] = account.outlays(&window.cone);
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
            // On a machine, reaching further up at equal cost mostly keeps a register busy for longer.
            || saved == 0.0
                && ledger.is_none()
                && !window.cone.iter().any(undoes)
                && flags_of(&needed) + new_flags >= flags_of(&window.cone) + cleared
    }

    /// What the instructions that would die with the root cost, and what the plan does.
    pub fn costs(
        &self,
        editor: &Editor,
        strategy: Strategy,
        ledger: Option<&Ledger>,
        window: &Window,
    ) -> [f64; 2] {
        let needed = &self.needed_instructions(editor, window);
        let outlays = Account { plan: self, editor, strategy, ledger, needed }.outlays(&window.cone);
        outlays.map(|all| all.iter().fold(0.0, |total, outlay| total + outlay.0))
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
}

/// The function as a plan would leave it.
struct Account<'a> {
    plan: &'a Plan,
    editor: &'a Editor<'a>,
    strategy: Strategy<'a>,
    ledger: Option<&'a Ledger>,
    /// The existing instructions that only the plan keeps alive.
    needed: &'a [ValueId],
}

impl Account<'_> {
    /// Those of `cone`, and those of the plan.
    fn outlays(&self, cone: &[ValueId]) -> [SmallVec<[Outlay; 8]>; 2] {
        let (editor, strategy) = (self.editor, self.strategy);
        let weight = |level: u32| self.ledger.map_or(1.0, |_| strategy.costs.weight(level));
        let level_of = |value: ValueId| self.ledger.map_or(0, |ledger| ledger.level(value));
        let old = |&value: &ValueId| {
            Some((
                cost_in_place(editor, strategy, value) * weight(level_of(value)),
                editor.place(value)?.block,
            ))
        };
        let mut levels = SmallVec::<[u32; 8]>::new();
        for step in self.plan.steps.iter().take_while(|_| self.ledger.is_some()) {
            let operands = step.operands.iter().map(|&it| match it {
                Operand::Existing(value) => level_of(value),
                Operand::Planned(step) => levels[step],
            });
            let depth = editor.flow.loop_depth(step.place.block);
            let level = strategy.level(InstKind::Op(step.op), depth, operands);
            levels.push(level);
        }
        let new = |part: Operand| {
            let level = match part {
                Operand::Existing(value) => level_of(value),
                Operand::Planned(step) => levels.get(step).copied().unwrap_or(0),
            };
            Some((self.cost(part) * weight(level), self.block(part)?))
        };
        let mut outlays: [SmallVec<[Outlay; 8]>; 2] =
            [cone.iter().filter_map(old).collect(), self.parts().filter_map(new).collect()];
        // What the root's user saves by fusing with one side is a cost of the other.
        if let Some(user) = self.ledger.and_then(|ledger| ledger.only_user(editor, self.plan.root)) {
            let result = Some(self.plan.result).filter(|&it| self.has(it));
            for (outlays, side) in outlays.iter_mut().zip([result, Some(Operand::Existing(self.plan.root))]) {
                let saving = side.map_or(0.0, |side| self.fusion_saving(user, side));
                outlays.push((saving * weight(level_of(user)), self.plan.place.block));
            }
        }
        outlays
    }

    /// Less if the plan shortens the critical path, and greater if it delays the root.
    fn timing(&self) -> Ordering {
        let Some(ledger) = self.ledger.filter(|_| self.strategy.objective == Objective::CriticalPath) else {
            return Ordering::Equal;
        };
        let (block, mut times) = (self.plan.place.block, SmallVec::<[f64; 8]>::new());
        let ready = |part: Operand, times: &[f64]| match part {
            _ if self.block(part) != Some(block) => 0.0,
            Operand::Existing(value) => ledger.ready(value),
            Operand::Planned(step) => times[step],
        };
        for (number, step) in self.plan.steps.iter().enumerate() {
            let start = step.operands.iter().map(|&it| ready(it, &times)).fold(0.0, f64::max);
            times.push(start + self.cost(Operand::Planned(number)));
        }
        match ready(self.plan.result, &times).total_cmp(&ledger.ready(self.plan.root)) {
            Ordering::Less if !ledger.is_critical(self.plan.root) => Ordering::Equal,
            timing => timing,
        }
    }

    fn parts(&self) -> impl Iterator<Item = Operand> {
        let planned = (0..self.plan.steps.len()).map(Operand::Planned);
        self.needed.iter().copied().map(Operand::Existing).chain(planned)
    }

    fn has(&self, part: Operand) -> bool {
        self.parts().any(|it| it == part)
    }

    fn block(&self, part: Operand) -> Option<u32> {
        match part {
            Operand::Existing(value) => Some(self.editor.place(value)?.block),
            Operand::Planned(step) => Some(self.plan.steps[step].place.block),
        }
    }

    fn operands(&self, part: Operand) -> SmallVec<[Operand; 3]> {
        match part {
            Operand::Existing(value) => self.editor.body.operands(value).map(Operand::Existing).collect(),
            Operand::Planned(step) => self.plan.steps[step].operands.clone(),
        }
    }

    fn describe(&self, part: Operand) -> (Type, Option<u128>) {
        match part {
            Operand::Existing(value) => describe(&self.editor.body[value]),
            Operand::Planned(step) => (self.plan.steps[step].ty, None),
        }
    }

    fn sketch(&self, part: Operand) -> Sketch {
        let step = match part {
            Operand::Existing(value) => {
                return self.strategy.sketch_of(self.editor.body, &self.editor.body[value]);
            }
            Operand::Planned(step) => &self.plan.steps[step],
        };
        let operands = step.operands.iter().copied();
        self.strategy.sketch(InstKind::Op(step.op), step.ty, operands, |it| self.describe(it))
    }

    fn cost(&self, part: Operand) -> f64 {
        self.strategy.fused_cost(&self.sketch(part), |position| {
            let operand = self.operands(part)[position];
            let uses = self.parts().flat_map(|it| self.operands(it)).filter(|&it| it == operand);
            let is_own = self.has(operand) && self.block(operand) == self.block(part) && uses.count() == 1;
            is_own.then(|| self.sketch(operand))
        })
    }

    /// What `user` saves by fusing with `source`, where it has the root.
    fn fusion_saving(&self, user: ValueId, source: Operand) -> f64 {
        let (user, root) = (Operand::Existing(user), Operand::Existing(self.plan.root));
        let (sketch, operands) = (self.sketch(user), self.operands(user));
        let is_beside = self.block(source) == self.block(user);
        let source = |position: usize| (is_beside && operands[position] == root).then(|| self.sketch(source));
        self.strategy.cost(&sketch) - self.strategy.fused_cost(&sketch, source)
    }
}
