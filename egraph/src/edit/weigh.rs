//! Fits an extraction problem, whose costs only add up, to loops and to the critical path.
//!
//! Each node is weighted by the fewest loops that it could run in. For a root on the critical path,
//! only the nodes stay that make their class as early as it can be.

use egret_extract::Problem;
use egret_rules::InstKind;

use super::ledger::Ledger;
use super::window::{Action, Builder, Window};
use crate::cost::Objective;

impl Builder<'_, '_> {
    /// `prices` has the nodes that stand for an instruction, in order, each with its cost.
    pub(super) fn weigh(&self, ledger: &Ledger, window: &mut Window, prices: &[(u32, f64)]) {
        let (strategy, problem, actions) = (self.strategy, &window.problem, &window.actions);
        let price = |node: u32| prices.binary_search_by_key(&node, |it| it.0).map_or(0.0, |at| prices[at].1);
        let depth = self.editor.flow.loop_depth(self.place.block);
        let (_, levels) = least(problem, |node, below| match actions[node as usize] {
            Action::Reuse(value) => ledger.level(value).into(),
            Action::Create(op, ..) => {
                strategy.level(InstKind::Op(op), depth, [below as u32].into_iter()).into()
            }
            Action::Forward(_) | Action::Literal(_) => below,
        });
        let is_urgent = strategy.objective == Objective::CriticalPath && ledger.is_critical(window.cone[0]);
        let is_here = |value| self.editor.place(value).is_some_and(|it| it.block == self.place.block);
        let times = is_urgent.then(|| {
            least(problem, |node, start| match actions[node as usize] {
                Action::Reuse(value) if is_here(value) => ledger.ready(value),
                Action::Reuse(_) => 0.0,
                _ => start + price(node),
            })
        });
        let (mut weighed, mut kept) = (Problem::default(), Vec::new());
        (0..problem.class_count()).for_each(|_| _ = weighed.add_class());
        weighed.add_root(problem.roots()[0]);
        for (node, &level) in (0..).zip(&levels).filter(|(_, level)| level.is_finite()) {
            let class = problem.class_of(node);
            if times.as_ref().is_none_or(|(classes, nodes)| nodes[node as usize] <= classes[class as usize]) {
                let repeats = price(node) * (strategy.costs.weight(level as u32) - 1.0);
                weighed.add_node(class, problem.cost(node) + repeats, problem.children(node));
                kept.push(actions[node as usize]);
            }
        }
        (window.problem, window.actions) = (weighed, kept);
    }
}

/// The least figure of each class and of each node, where `figure` makes a node's from the greatest
/// among its children. It is infinite where there is no finite term.
fn least(problem: &Problem, figure: impl Fn(u32, f64) -> f64) -> (Vec<f64>, Vec<f64>) {
    let mut classes = vec![f64::INFINITY; problem.class_count()];
    let mut nodes = vec![f64::INFINITY; problem.node_count()];
    let mut is_stable = false;
    while !std::mem::replace(&mut is_stable, true) {
        // Children mostly come after their users.
        for node in (0..problem.node_count() as u32).rev() {
            let below = problem.children(node).iter().map(|&it| classes[it as usize]).fold(0.0, f64::max);
            if below.is_finite() {
                let (own, class) = (figure(node, below), &mut classes[problem.class_of(node) as usize]);
                is_stable &= own >= *class;
                (nodes[node as usize], *class) = (own, class.min(own));
            }
        }
    }
    (classes, nodes)
}
