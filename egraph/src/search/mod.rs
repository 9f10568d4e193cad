//! Searches for a smaller term where no list of rules could be complete: logic on three or four
//! values, tests of one value against many constants, bits that are moved about, and whatever the
//! conditions around an instruction decide.
//!
//! [`window`] cuts out an instruction with what it is made of. [`propose`] looks for a cheaper term
//! that agrees with it on samples, and is not trusted. [`prove`] then decides, from the ops'
//! definitions, whether that term refines the instruction; a counterexample becomes a sample.
//! Every budget counts work, and the answer for a window depends on nothing else, so threads share them.

mod conditions;
mod constants;
mod effort;
mod formula;
mod menu;
mod mutate;
mod pool;
mod propose;
mod prove;
mod samples;
#[cfg(test)]
mod tests;
mod window;

use std::sync::Arc;

use egret_rules::{Body, Inst, InstKind, Library, Scalar, Type};

use crate::cost::Objective;
use crate::edit::{Flow, Strategy, remove_dead};
use crate::explain::name_of;
use crate::memo::{Digest, Memo};
use crate::program::Program;
use crate::stats::Stats;
use conditions::Conditions;
pub(crate) use effort::Effort;
use formula::Formula;
use menu::Menu;
use prove::{Answer, Prover};
use samples::Samples;
use window::{Form, Part, Shape, Window};

/// A term over a window's parts.
#[derive(Clone, Debug)]
struct Recipe {
    /// They are numbered after the window's own.
    parts: Vec<Part>,
    result: usize,
}

impl Recipe {
    fn constant(shape: &Shape, bits: u64) -> Self {
        let part = Part { form: Form::Constant(bits), width: shape.parts[shape.root].width };
        Self { parts: vec![part], result: shape.parts.len() }
    }
}

/// What was found for each window so far.
#[derive(Default)]
pub(crate) struct Findings {
    /// By host.
    menus: Memo<Menu>,
    recipes: Memo<Option<Arc<(Shape, Recipe)>>>,
}

impl Findings {
    fn get(&self, strategy: Strategy, host: Digest, shape: &Shape) -> Option<Arc<(Shape, Recipe)>> {
        let found = self.recipes.get(Digest::of((host, shape)), || {
            let menu = self.menus.get(host, || Menu::new(strategy));
            Some(Arc::new((shape.clone(), search(strategy.library, &menu, shape)?)))
        });
        // A proof is of its own window, and not of another with the same digest.
        found.filter(|it| it.0 == *shape)
    }
}

fn search(library: &Library, menu: &Menu, shape: &Shape) -> Option<Recipe> {
    let mut formula = Formula::new(library, shape);
    let mut samples = Samples::new(shape);
    // Most windows have nothing to gain, and random samples alone show that.
    propose::cheapest(menu, &mut formula, &mut samples)?;
    let mut prover = Prover::new(&formula);
    if !prover.seed(&formula, &mut samples)? {
        // Nothing depends on a value that is poison wherever it is reached.
        return Some(Recipe::constant(shape, 0));
    }
    for _ in 0..shape.effort.budgets().proposals {
        let recipe = propose::cheapest(menu, &mut formula, &mut samples)?;
        let value = formula.add(&recipe);
        match prover.judge(&formula, value, &mut samples) {
            Answer::Refines => return Some(recipe),
            Answer::Differs => {}
            Answer::Unknown => return None,
        }
    }
    None
}

/// Rewrites `body`, which has no dead instructions, and says whether it changed.
pub(crate) fn simplify(
    (findings, host): (&Findings, Digest),
    effort: Effort,
    body: &mut Body,
    flow: &Flow,
    strategy: Strategy,
    stats: &mut Stats,
) -> bool {
    let mut conditions = Conditions::default();
    let (mut program, mut changed) = (Program::new(body), false);
    for &block in flow.dominators.preorder() {
        conditions.enter(&program, strategy.library, flow, block);
        program.enter(block);
        while let Some(value) = program.advance() {
            conditions.pass(&program, strategy.library, flow, value, block);
            let holding = |subject| conditions.about(subject, flow, block);
            let Some(window) = Window::cut(&program, strategy.library, value, effort, holding) else {
                continue;
            };
            let Some(found) = findings.get(strategy, host, &window.shape) else { continue };
            if apply(&mut program, strategy, &window, &found.1).is_some() {
                let name =
                    if window.shape.conditions.is_empty() { "search" } else { "search under conditions" };
                stats.note(value, name);
                stats
                    .journal
                    .iter_mut()
                    .for_each(|journal| journal.elaborate(&describe(program.body, &window)));
                changed = true;
            }
        }
    }
    if changed {
        remove_dead(body, flow);
    }
    changed
}

/// What `--explain` says of a term that the search found.
fn describe(body: &Body, window: &Window) -> String {
    let held =
        |&(part, truth): &(usize, bool)| format!("\nheld: {} is {truth}", name_of(body, window.values[part]));
    ": a smaller term, proved for this place".to_owned()
        + &window.shape.conditions.iter().map(held).collect::<String>()
}

/// Puts `recipe` in the place of the instruction just read, if the host can hold it and it is cheaper.
fn apply(program: &mut Program, strategy: Strategy, window: &Window, recipe: &Recipe) -> Option<()> {
    let (shape, root) = (&window.shape, window.values[window.shape.root]);
    let lanes = program.body[root].ty.shape;
    let type_of = |part: &Part| Type { scalar: Scalar::Int(part.width.into()), shape: lanes };
    let part =
        |number: usize| shape.parts.get(number).unwrap_or_else(|| &recipe.parts[number - shape.parts.len()]);
    let describe = |number: usize| match part(number) {
        part @ &Part { form: Form::Constant(bits), .. } => (type_of(part), Some(bits.into())),
        part => (type_of(part), None),
    };
    // When each part is ready, counted from the window's leaves.
    let mut ready: Vec<f64> = Vec::new();
    let start = |ready: &[f64], part: &Part| part.operands().map(|it| ready[it]).fold(0.0, f64::max);
    let is_timed = strategy.objective == Objective::CriticalPath;
    for (old, &value) in shape.parts.iter().zip(&window.values).take_while(|_| is_timed) {
        let is_op = matches!(old.form, Form::Op(..));
        ready.push(if is_op { start(&ready, old) + program.cost(strategy, value) } else { 0.0 });
    }
    let (mut spent, mut kept) = (0.0, shape.kept_by(recipe.result));
    for new in &recipe.parts {
        let spent_before = spent;
        if let Form::Op(op, flags, operands) = &new.form {
            let scalars: Vec<Scalar> = operands.iter().map(|&it| type_of(part(it.into())).scalar).collect();
            strategy
                .host
                .supported_flags(*op, &scalars, type_of(new))
                .filter(|supported| flags & !supported == 0)?;
            let numbers = operands.iter().map(|&it| usize::from(it));
            spent += strategy.cost(&strategy.sketch(InstKind::Op(*op), type_of(new), numbers, describe));
            kept = operands.iter().fold(kept, |kept, &operand| kept | shape.kept_by(operand.into()));
        }
        if is_timed {
            ready.push(start(&ready, new) + (spent - spent_before));
        }
    }
    if is_timed && ready[recipe.result] > ready[shape.root] {
        return None;
    }
    let gone = (0..shape.parts.len()).filter(|number| (shape.dying & !kept) >> number & 1 == 1);
    if gone.map(|number| program.cost(strategy, window.values[number])).sum::<f64>() <= spent {
        return None;
    }
    let (mut values, mut made, position) = (window.values.clone(), Vec::new(), program.read().len() - 1);
    for new in &recipe.parts {
        values.push(match &new.form {
            Form::Op(op, flags, operands) => {
                let operands = operands.iter().map(|&it| values[usize::from(it)]);
                let mut inst = Inst::new(InstKind::Op(*op), type_of(new), operands);
                (inst.flags, inst.origin) = (*flags, Some(program.body[root].origin.unwrap_or(root)));
                made.push((position, program.create(inst)));
                made[made.len() - 1].1
            }
            &Form::Constant(bits) => program.literal(InstKind::Constant(bits.into()), type_of(new)),
            Form::Leaf { .. } => unreachable!("a recipe has no leaves of its own"),
        });
    }
    let released = program.body.operands(root).collect();
    program.remove(root);
    program.replace(root, values[recipe.result]);
    program.release(released);
    program.reread(position, made);
    Some(())
}
