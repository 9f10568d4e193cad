//! Tells the journal what placement decided, and why.

use egg::Id;
use egret_rules::ValueId;

use super::editor::Editor;
use super::numbering::Numbering;
use super::placement::Placer;
use super::plan::Plan;
use super::window::{Action, Subject, Window};
use crate::cost::Objective;
use crate::explain::{Journal, Reason, Stage};
use crate::node::Head;

impl Placer<'_> {
    /// The steps from the root's node to the term that `nodes` spell, children first.
    pub(super) fn reasons(&self, window: &Window, nodes: &[u32]) -> Vec<Reason> {
        let (graph, problem) = (self.graph, &window.problem);
        let (Some(trail), Some(root)) = (&graph.trail, self.node_of(window.cone[0])) else {
            return Vec::new();
        };
        // For each class of the problem, the node that its user has as a child.
        let (mut starts, mut pairs) = (vec![None; problem.class_count()], Vec::new());
        starts[problem.roots()[0] as usize] = Some(root);
        for &node in nodes.iter().rev() {
            let (number, children) = (problem.class_of(node) as usize, problem.children(node));
            let (Some(from), Some(class)) = (starts[number], window.subjects[number].class()) else {
                continue;
            };
            let subject = |child: u32| window.subjects[child as usize];
            match (window.actions[node as usize], children.first().map(|&child| subject(child))) {
                (Action::Forward(_), Some(Subject::Class(_))) => starts[children[0] as usize] = Some(from),
                (Action::Forward(_), Some(Subject::Value(value))) => {
                    let own = self.node_of(value).filter(|&own| graph.find(own) == class);
                    pairs.extend(
                        own.or_else(|| trail.nearest(from, |it| graph.find(it) == class))
                            .map(|to| (from, to)),
                    );
                }
                (Action::Create(op, ..), _) => {
                    let child_in = |id: Id, child: u32| {
                        graph
                            .original(id)
                            .children
                            .iter()
                            .copied()
                            .find(|&it| Some(graph.find(it)) == subject(child).class())
                    };
                    let is_chosen = |id| {
                        matches!(graph.original(id).head, Head::Op(found, ..) if found == op)
                            && graph.find(id) == class
                            && children.iter().all(|&child| child_in(id, child).is_some())
                    };
                    let to = trail.nearest(from, is_chosen).unwrap_or(class);
                    pairs.push((from, to));
                    children.iter().for_each(|&child| starts[child as usize] = child_in(to, child));
                }
                _ => pairs.push((from, class)),
            }
        }
        let reasons = trail.reasons(pairs);
        let reuse = || vec![Reason { rule: None, text: "a value that is there already".to_owned() }];
        if reasons.is_empty() { reuse() } else { reasons }
    }

    /// For each rule that was asked about and offers a term for `root`, records what that term costs
    /// beside `winner`, or beside the root itself.
    pub(super) fn weigh_offers(
        &self,
        journal: &mut Journal,
        (editor, numbering): (&mut Editor, &Numbering),
        root: ValueId,
        winner: Option<f64>,
    ) {
        let (Some(class), Some(place), strategy) = (self.class_of(root), editor.place(root), self.strategy)
        else {
            return;
        };
        for &(rule, _, offered) in self.offers.iter().filter(|offer| offer.1 == class) {
            let window = self.builder(editor, place).build_other(root, offered);
            let nodes = strategy.extractor.choose(&window.problem);
            let plan = nodes.and_then(|nodes| Plan::new(editor, numbering, strategy, &window, &nodes));
            let name = crate::explain::name_of(editor.body, root);
            let Some([old, new]) =
                plan.map(|plan| plan.costs(editor, strategy, self.ledger.as_ref(), &window))
            else {
                let text = || {
                    format!(
                        "it matches at {name}, but its right side has no form in this IR, or needs a later value"
                    )
                };
                journal.miss(rule, Stage::RightSide, text);
                continue;
            };
            journal.miss(rule, Stage::Extraction, || {
                let verdict = match winner {
                    Some(other) => format!("another term that costs {other:.3}"),
                    None if new < old => {
                        let is_timed = strategy.objective == Objective::CriticalPath;
                        let or_sooner = if is_timed { ", or is ready sooner" } else { "" };
                        format!("what is there, which costs {old:.3} but less inside a loop{or_sooner}")
                    }
                    None => format!("what is there, which costs {old:.3}"),
                };
                format!(
                    "it fired at {name}, but its result costs {new:.3}, and lost the extraction to {verdict}"
                )
            });
        }
    }
}
