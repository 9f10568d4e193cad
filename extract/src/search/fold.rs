//! One sweep from the leaves up, in which a class that has nothing left to decide dissolves into its
//! users. A part without sharing is solved by this alone.

use std::ops::Range;

use super::cycles::Components;
use super::graph::{Graph, Picks};
use super::scale::BITS;

/// A node with more children is not copied into its users.
const MAX_COPIED: usize = 16;

/// A cost that is copied into several classes adds to the graph's magnitude, which stays below this.
const MAX_MAGNITUDE: i64 = 4 << BITS;

/// What a class's users make of it.
#[derive(Clone, Copy)]
enum Fate {
    Stays,
    /// It costs them nothing more, and cannot lead back to them.
    Free,
    /// They take on the cost and children of this new node.
    Absorbed(u32),
}

struct Draft {
    origin: u32,
    cost: i64,
    children: Range<usize>,
}

/// All roots of `graph` are used in every choice, and no choice has two users of an `unshared` class.
pub(super) fn fold(
    graph: &Graph,
    components: &Components,
    unshared: &[bool],
    picks: &mut Picks,
) -> Option<Graph> {
    let order = components.members.joined(0..components.members.len() as u32);
    let mut numbers = vec![0; graph.class_count()];
    order.iter().zip(0..).for_each(|(&class, number)| numbers[class as usize] = number);
    let (is_root, may_gain) = (graph.root_marks(), graph.has_negative_cost());
    let (mut folded, mut roots, mut fates) = (Graph::default(), Vec::new(), vec![Fate::Stays; order.len()]);
    let (mut drafts, mut pool, mut children) = (Vec::new(), Vec::new(), Vec::new());
    let mut room = MAX_MAGNITUDE - graph.magnitude();
    for &class in order {
        for node in graph.members(class) {
            let mut cost = graph.cost(node);
            for &child in &graph.children[node] {
                match fates[child as usize] {
                    Fate::Free => {}
                    Fate::Stays if is_root[child as usize] && !components.joins(class, child) => {}
                    Fate::Stays => children.push(numbers[child as usize]),
                    Fate::Absorbed(only) => {
                        cost += folded.cost(only);
                        children.extend(&folded.children[only]);
                    }
                }
            }
            children.sort_unstable();
            children.dedup();
            let (origin, start) = (graph.nodes[node as usize].origin, pool.len());
            pool.append(&mut children);
            drafts.push(Draft { origin, cost, children: start..pool.len() });
        }
        drop_repeats(&mut drafts, &pool, may_gain);
        let is_root = is_root[class as usize];
        let certain = drafts.iter().map(|draft| draft.cost).min().filter(|_| is_root).unwrap_or(0);
        picks.cost += certain;
        let growth =
            |only: &Draft| only.cost.abs().saturating_mul(graph.user_groups(class).skip(1).count() as i64);
        let fate = match &drafts[..] {
            [only] if only.children.is_empty() && only.cost == certain => Fate::Free,
            _ if is_root || !unshared[class as usize] || components.is_on_cycle(class) => Fate::Stays,
            [only] if only.children.len() <= MAX_COPIED && growth(only) <= room => {
                room -= growth(only);
                Fate::Absorbed(folded.nodes.len() as u32)
            }
            _ => Fate::Stays,
        };
        match fate {
            Fate::Stays => roots.extend(is_root.then_some(numbers[class as usize])),
            Fate::Free | Fate::Absorbed(_) => picks.origins.push(drafts[0].origin),
        }
        fates[class as usize] = fate;
        for Draft { origin, cost, children } in drafts.drain(..) {
            folded.add_node(origin, cost - certain, pool[children].iter().copied());
        }
        folded.end_class();
        pool.clear();
    }
    folded.finish(roots).keeping(|_| true)
}

/// Keeps the cheapest of the nodes that have the same children, and none that a leaf beats.
fn drop_repeats(drafts: &mut Vec<Draft>, pool: &[u32], may_gain: bool) {
    let children = |draft: &Draft| &pool[draft.children.clone()];
    drafts.sort_by_key(|draft| (children(draft), draft.cost));
    drafts.dedup_by_key(|draft| children(draft));
    if let Some(leaf) =
        drafts.first().filter(|first| first.children.is_empty() && !may_gain).map(|it| it.cost)
    {
        drafts.retain(|draft| draft.children.is_empty() || draft.cost < leaf);
    }
}
