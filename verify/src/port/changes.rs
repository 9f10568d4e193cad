//! Finds the places where two functions differ, each as deep down as it holds by itself.

use egret_rules::model::Function;
use egret_rules::{Library, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::bounds;
use super::graph::{Graph, Sameness};
use super::judge::Judge;
use super::tree::{Change, Known, Node};

/// How many ops that both sides have are passed on the way to a difference.
const MAX_DEPTH: usize = 256;

/// The changes from `source` to `target`, or for each why no rule can state it.
pub(super) fn find(
    library: &Library,
    source: &Function,
    target: &Function,
    judge: &mut Judge,
) -> Vec<Result<Change, String>> {
    for sameness in [Sameness::NoFewerFlags, Sameness::EqualFlags] {
        let mut graph = Graph::new(library, sameness);
        let roots = roots(&mut graph, source, target);
        let (seen, undone, found) = Default::default();
        let mut finder = Finder { graph, judge, seen, undone, found };
        roots.into_iter().for_each(|(left, right)| finder.root(left, right));
        if !finder.found.is_empty() {
            return finder.found;
        }
    }
    Vec::new()
}

/// Whether some value is computed otherwise, and not just with the operands in another order.
pub fn differ(library: &Library, [source, target]: [&Function; 2]) -> bool {
    !roots(&mut Graph::new(library, Sameness::EqualFlags), source, target).is_empty()
}

/// The pairs of values that the same use gets. Of the lanes of a vector, one stands for all.
fn roots(graph: &mut Graph, source: &Function, target: &Function) -> Vec<(usize, usize)> {
    let before = graph.read(source);
    let after: FxHashMap<_, _> = graph.read(target).into_iter().collect();
    let (mut roots, vertices) = (Vec::new(), &graph.vertices);
    for (key, lefts) in before {
        let Some(rights) = after.get(&key).filter(|rights| rights.len() == lefts.len()) else { continue };
        let mut pairs: Vec<(usize, usize)> = lefts.into_iter().zip(rights.iter().copied()).collect();
        pairs.retain(|&(left, right)| left != right && vertices[left].ty == vertices[right].ty);
        pairs.sort_by_key(|&(left, right)| vertices[left].has_poison || vertices[right].has_poison);
        let mut skeletons = FxHashSet::default();
        roots.extend(pairs.into_iter().filter(|&(left, _)| skeletons.insert(vertices[left].skeleton)));
    }
    roots
}

struct Finder<'a, 'b> {
    graph: Graph<'a>,
    judge: &'a mut Judge<'b>,
    seen: FxHashSet<(usize, usize)>,
    /// For a vertex of the target, what it is without the changes so far.
    undone: FxHashMap<usize, usize>,
    found: Vec<Result<Change, String>>,
}

impl Finder<'_, '_> {
    fn root(&mut self, left: usize, right: usize) {
        let rest = self.undo(right, 0, &mut FxHashMap::default());
        if rest != left {
            let right = if rest != right && self.holds(left, rest) { rest } else { right };
            self.descend(left, right, 0);
        }
    }

    fn undo(&mut self, at: usize, depth: usize, done: &mut FxHashMap<usize, usize>) -> usize {
        if let Some(&earlier) = self.undone.get(&at).or(done.get(&at)) {
            return earlier;
        }
        if depth == MAX_DEPTH || self.is_old(at) {
            return at;
        }
        let vertex = &self.graph.vertices[at];
        let (node, ty, operands) = (vertex.node, vertex.ty, vertex.operands.clone());
        let operands = operands.into_iter().map(|operand| self.undo(operand, depth + 1, done)).collect();
        let rebuilt = self.graph.add(node, ty, operands);
        done.insert(at, rebuilt);
        rebuilt
    }

    fn is_old(&self, vertex: usize) -> bool {
        Some(vertex) < self.graph.source_size
    }

    fn descend(&mut self, left: usize, right: usize, depth: usize) {
        if !self.seen.insert((left, right)) {
            return;
        }
        let change = self.change(left, right);
        for pairs in self.alignments(left, right).into_iter().filter(|_| depth < MAX_DEPTH) {
            let mut stands_alone = |&(left, right): &(usize, usize)| {
                self.holds(left, right) || change.is_none() && self.change(left, right).is_none()
            };
            if pairs.iter().all(&mut stands_alone) {
                return pairs.into_iter().for_each(|(left, right)| self.descend(left, right, depth + 1));
            }
        }
        let outcome = match change {
            None => Err("the part that changed is too large for a rule"),
            Some(change) if change.is_rule() && self.judge.holds(&change) => Ok(change),
            Some(_) => Err("a change rests on more than the ops that compute the value, \
                            such as memory, a branch, an assumption or other lanes"),
        };
        if outcome.is_ok() && !self.is_old(right) && !self.graph.vertices[right].operands.is_empty() {
            self.undone.insert(right, left);
        }
        self.found.push(outcome.map_err(str::to_owned));
    }

    /// If both have one op, the operands that differ, for each way of pairing them.
    fn alignments(&self, left: usize, right: usize) -> Vec<Vec<(usize, usize)>> {
        let vertices = &self.graph.vertices;
        let (Node::Op(op, _), Node::Op(other, _)) = (vertices[left].node, vertices[right].node) else {
            return Vec::new();
        };
        let mut orders = vec![vertices[right].operands.clone()];
        if self.graph.library.op(op).is_commutative() {
            orders.push(orders[0].iter().rev().copied().collect());
        }
        let differing = |order: Vec<usize>| {
            let pairs = vertices[left].operands.iter().copied().zip(order);
            pairs.filter(|(left, right)| left != right).collect::<Vec<_>>()
        };
        let mut all: Vec<_> = orders.into_iter().filter(|_| op == other).map(differing).collect();
        all.retain(|pairs| !pairs.is_empty() && pairs.iter().all(|&(a, b)| vertices[a].ty == vertices[b].ty));
        all.sort_by_key(Vec::len);
        all
    }

    fn holds(&mut self, left: usize, right: usize) -> bool {
        self.change(left, right).is_some_and(|change| change.is_rule() && self.judge.holds(&change))
    }

    /// The whole terms if they are small enough, and else down to what the target has kept.
    fn change(&self, left: usize, right: usize) -> Option<Change> {
        let graph = &self.graph;
        let whole = || Some((graph.tree(left, &|_| false)?, graph.tree(right, &|_| false)?));
        let upper = || {
            let right = graph.tree(right, &|vertex| self.is_old(vertex))?;
            let kept: Vec<usize> = right.variables().collect();
            Some((graph.tree(left, &|vertex| kept.contains(&vertex))?, right))
        };
        let (left, right) = whole().or_else(upper)?;
        let mut variables: Vec<usize> = left.variables().collect();
        variables.sort_unstable();
        variables.dedup();
        let defined = variables.iter().copied().filter(|it| graph.defined.contains(it)).collect();
        let only_sets_flags = graph.sameness == Sameness::EqualFlags;
        let mut change = Change { left, right, known: Vec::new(), defined, only_sets_flags };
        for variable in variables.into_iter().filter(|&it| matches!(graph.vertices[it].ty, Scalar::Int(_))) {
            let promise = graph.promises.get(&variable).and_then(|&it| graph.tree(it, &|it| it == variable));
            let all =
                promise.map(|promise| bounds(graph.library, &change.about(&promise))).unwrap_or_default();
            change.known.extend(all.into_iter().map(|(bound, value)| Known { variable, bound, value }));
        }
        Some(change)
    }
}
