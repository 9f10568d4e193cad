//! Shrinks a graph without changing its least cost. `docs/extraction.md` says why each step is exact.

use super::cycles::Components;
use super::fold::fold;
use super::graph::{Graph, Picks};
use super::relations::{self, MAX_CLASSES, Relation};
use crate::Budget;

/// A node is compared with at most this many others of its class.
const MAX_RIVALS: usize = 48;

/// Two wide nodes take long to compare, so the budget hears of it after this much work.
const MAX_UNREPORTED: usize = 1 << 16;

/// Rounds go on while each takes away one part in this many.
const LEAST_GAIN: usize = 16;

/// Returns what is left to decide, and adds what is decided to `picks`. `None` if there is no choice.
pub(super) fn reduce(mut graph: Graph, picks: &mut Picks, budget: &mut Budget) -> Option<Graph> {
    graph.roots = relations::plainly_needed(&graph);
    graph = fold(&graph, &Components::new(&graph), &relations::plainly_unshared(&graph), picks)?;
    budget.spend(graph.size());
    while !graph.roots.is_empty() && !budget.is_spent() {
        let size = graph.size();
        let needs = (graph.class_count() <= MAX_CLASSES).then(|| relations::needs(&graph, budget)).flatten();
        graph.roots =
            needs.as_ref().map_or_else(|| relations::plainly_needed(&graph), |it| it.union(&graph.roots));
        let is_useful = useful_nodes(&graph, needs.as_ref(), budget);
        graph = graph.keeping(|node| is_useful[node as usize])?;
        if budget.is_spent() {
            break;
        }
        let components = Components::new(&graph);
        let unshared = match needs {
            Some(_) => relations::unshared(&graph, &components, budget),
            None => relations::plainly_unshared(&graph),
        };
        graph = fold(&graph, &components, &unshared, picks)?;
        budget.spend(8 * size);
        if graph.size() + size / LEAST_GAIN >= size {
            break;
        }
    }
    Some(graph)
}

/// Strikes out the nodes that need their own class, and those that another can replace at no loss.
fn useful_nodes(graph: &Graph, needs: Option<&Relation>, budget: &mut Budget) -> Vec<bool> {
    let is_below = |node: u32, class: u32| match needs {
        Some(needs) => needs.any_has(&graph.children[node], class),
        None => graph.children[node].iter().take(MAX_RIVALS).any(|&child| child == class),
    };
    let mut is_useful: Vec<bool> =
        graph.all_nodes().map(|node| !is_below(node, graph.class_of(node))).collect();
    if graph.has_negative_cost() {
        return is_useful;
    }
    let (trees, mut nodes, mut rivals) = (graph.cheapest_trees(), Vec::new(), Vec::new());
    for class in graph.classes() {
        // The cheapest trees stay, since the replacements are made of them.
        let (kept, mut work) = (trees.choices[class as usize], 0usize);
        nodes.clear();
        nodes.extend(graph.members(class).filter(|&node| node != kept && is_useful[node as usize]));
        nodes.sort_by_key(|&node| (graph.cost(node), graph.children[node].len()));
        rivals.clear();
        rivals.push(kept);
        for &node in &nodes {
            let mut replaces = |&rival: &u32| {
                let mut room = graph.cost(node) - graph.cost(rival);
                room >= 0
                    && graph.children[rival].iter().all(|&child| {
                        work += 1 + graph.children[node].len();
                        if work > MAX_UNREPORTED {
                            budget.spend(std::mem::take(&mut work) / 2);
                        }
                        room -= if is_below(node, child) { 0 } else { trees.totals[child as usize] };
                        room >= 0 && !budget.is_spent()
                    })
            };
            if rivals.iter().any(&mut replaces) {
                is_useful[node as usize] = false;
            } else if rivals.len() < MAX_RIVALS {
                rivals.push(node);
            }
            budget.spend(std::mem::take(&mut work) / 2);
            if budget.is_spent() {
                return is_useful;
            }
        }
    }
    is_useful
}
