//! What a function costs, and what a cost model needs to know of its values beyond each instruction:
//! the loops that it must run in, when it is ready, and who uses it.

use egret_rules::{Body, InstKind, ValueId};

use super::editor::Editor;
use super::flow::Flow;
use super::placement::Strategy;
use crate::cost::Objective;

#[derive(Clone, Copy, Default)]
struct Line {
    cost: f64,
    /// See [`Strategy::level`].
    level: u32,
    /// The cost of the dearest chain in its block that ends in it.
    ready: f64,
    /// Whether it was on a dearest chain of its block when the ledger was opened.
    is_critical: bool,
    /// The last instruction that was seen to use it.
    user: Option<ValueId>,
}

pub(super) struct Ledger(Vec<Line>);

/// The critical path, if it counts, and then the total. Less is better.
pub(crate) fn function_cost(body: &mut Body, strategy: Strategy) -> [f64; 2] {
    if strategy.objective == Objective::Count || body.blocks.is_empty() {
        return [0.0, body.listed().map(|value| strategy.cost_of(body, &body[value])).sum()];
    }
    let flow = Flow::new(body);
    let Ledger(lines) = Ledger::new(&Editor::new(body, &flow), strategy);
    let (mut path, mut total) = (0.0, 0.0);
    for (block, number) in body.blocks.iter().zip(0..) {
        let lines = block.insts.iter().map(|value| &lines[value.index()]);
        total += lines.clone().map(|line| line.cost * strategy.costs.weight(line.level)).sum::<f64>();
        path +=
            lines.map(|line| line.ready).fold(0.0, f64::max) * strategy.costs.weight(flow.loop_depth(number));
    }
    [if strategy.objective == Objective::CriticalPath { path } else { 0.0 }, total]
}

/// What an instruction costs each time that it runs.
pub(super) fn cost_in_place(editor: &Editor, strategy: Strategy, value: ValueId) -> f64 {
    let is_own = |operand| editor.uses(operand) == 1 && block_of(editor, operand) == block_of(editor, value);
    strategy.cost_among(editor.body, value, is_own)
}

fn block_of(editor: &Editor, value: ValueId) -> Option<u32> {
    Some(editor.place(value)?.block)
}

/// The operands that `value` waits for in its own block.
fn awaited(editor: &Editor, value: ValueId) -> impl Iterator<Item = ValueId> {
    let waits = editor.body[value].kind != InstKind::Phi;
    editor.body.operands(value).filter(move |&it| waits && block_of(editor, it) == block_of(editor, value))
}

impl Ledger {
    pub fn new(editor: &Editor, strategy: Strategy) -> Self {
        let (body, dominators) = (&*editor.body, &editor.flow.dominators);
        let mut ledger = Self(vec![Line::default(); body.insts.len()]);
        let unreachable = (0..body.blocks.len() as u32).filter(|&block| !dominators.is_reachable(block));
        for block in dominators.preorder().iter().copied().chain(unreachable) {
            let values = &body.blocks[block as usize].insts;
            values.iter().for_each(|&value| ledger.update(editor, strategy, value));
            if strategy.objective == Objective::CriticalPath {
                ledger.mark_critical(editor, values);
            }
        }
        ledger
    }

    fn mark_critical(&mut self, editor: &Editor, block: &[ValueId]) {
        let end = block.iter().map(|&value| self.ready(value)).fold(0.0, f64::max);
        for &value in block.iter().rev() {
            if self.ready(value) == end || self.is_critical(value) {
                self.0[value.index()].is_critical = true;
                let start = self.start(editor, value);
                for operand in awaited(editor, value) {
                    self.0[operand.index()].is_critical |= self.ready(operand) == start;
                }
            }
        }
    }

    fn start(&self, editor: &Editor, value: ValueId) -> f64 {
        awaited(editor, value).map(|operand| self.ready(operand)).fold(0.0, f64::max)
    }

    /// Catches up with the operands that `value` has now.
    pub fn update(&mut self, editor: &Editor, strategy: Strategy, value: ValueId) {
        self.0.resize(editor.body.insts.len(), Line::default());
        let depth = block_of(editor, value).map_or(0, |block| editor.flow.loop_depth(block));
        let levels = editor.body.operands(value).map(|operand| self.level(operand));
        let level = strategy.level(editor.body[value].kind, depth, levels);
        let cost = cost_in_place(editor, strategy, value);
        let ready = self.start(editor, value) + cost;
        self.0[value.index()] = Line { cost, level, ready, ..self.0[value.index()] };
        editor.body.operands(value).for_each(|operand| self.0[operand.index()].user = Some(value));
    }

    /// Takes in the instructions that were `made` to replace `old`.
    pub fn enter(&mut self, editor: &Editor, strategy: Strategy, old: ValueId, made: &[ValueId]) {
        self.0.resize(editor.body.insts.len(), Line::default());
        made.iter().for_each(|&value| self.update(editor, strategy, value));
        self.0[editor.body.resolve(old).index()].user = self.0[old.index()].user;
    }

    pub fn level(&self, value: ValueId) -> u32 {
        self.0.get(value.index()).map_or(0, |line| line.level)
    }

    pub fn ready(&self, value: ValueId) -> f64 {
        self.0.get(value.index()).map_or(0.0, |line| line.ready)
    }

    pub fn is_critical(&self, value: ValueId) -> bool {
        self.0[value.index()].is_critical
    }

    pub fn only_user(&self, editor: &Editor, value: ValueId) -> Option<ValueId> {
        self.0[value.index()].user.filter(|_| editor.uses(value) == 1)
    }
}
