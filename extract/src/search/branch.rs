//! Branch and bound on one part, depth first. It can stop and go on at any time.

use fastrand::Rng;

use super::bound::Bound;
use super::graph::{Graph, Picks};
use super::local::Local;
use super::reduce::reduce;
use crate::Budget;

/// The search gives up rather than keep open cases of more nodes and edges than this.
const MAX_HELD: usize = 1 << 25;

/// A case is bounded again, and not split, if its bound took away one node in this many.
const LEAST_GAIN: usize = 16;

/// A round of the bound stalls if it closes less than one part in this many of the gap. So many stalls
/// in a row end the rounds.
const LEAST_PROGRESS: f64 = 16.0;
const MAX_STALLS: u32 = 2;

/// Some of the choices: those of `graph`, each together with `picks`.
struct Case {
    graph: Graph,
    picks: Picks,
    /// None of them costs less.
    bound: i64,
}

pub(super) struct Search {
    /// Any choice that is cheaper than `best` has one as cheap in these.
    open: Vec<Case>,
    pub best: Picks,
    random: Rng,
}

impl Search {
    pub fn new(graph: Graph, best: Picks) -> Self {
        let whole = Case { bound: graph.floor(), graph, picks: Picks::default() };
        Self { open: vec![whole], best, random: Rng::with_seed(0) }
    }

    pub fn bound(&self) -> i64 {
        self.open.iter().map(|case| case.bound).fold(self.best.cost, i64::min)
    }

    pub fn is_closed(&self) -> bool {
        self.bound() == self.best.cost
    }

    /// Takes a choice that was found in another way.
    pub fn offer(&mut self, picks: Picks) {
        if picks.cost < self.best.cost {
            self.best = picks;
        }
    }

    /// Takes a lower bound that was proved in another way.
    #[cfg(feature = "cbc")]
    pub fn raise_bound(&mut self, bound: i64) {
        self.open.iter_mut().for_each(|case| case.bound = case.bound.max(bound));
    }

    fn is_full(&self) -> bool {
        self.open.iter().map(|case| case.graph.size() + case.picks.origins.len()).sum::<usize>() > MAX_HELD
    }

    pub fn run(&mut self, budget: &mut Budget) {
        while !budget.is_spent()
            && !self.is_full()
            && let Some(case) = self.open.pop()
        {
            budget.spend(case.graph.size() + case.picks.origins.len() + self.open.len());
            if case.bound < self.best.cost {
                self.examine(case, budget);
            }
        }
    }

    /// Puts back what is left of the case, whole or in halves. `None` if nothing is.
    fn examine(&mut self, mut case: Case, budget: &mut Budget) -> Option<()> {
        let reduced = reduce(case.graph, &mut case.picks, budget)?;
        case.graph = close_small_parts(reduced, &mut case.picks, budget);
        let (is_promising, liked) = self.tighten(&mut case, budget)?;
        let rest = case.graph.keeping(|node| is_promising[node as usize])?;
        let count = case.graph.nodes.len();
        if rest.nodes.len() + count / LEAST_GAIN < count || budget.is_spent() {
            self.open.push(Case { graph: rest, ..case });
        } else {
            let halves = halves(&rest, &liked).into_iter().flatten();
            self.open.extend(halves.map(|graph| Case {
                graph,
                picks: case.picks.clone(),
                bound: case.bound,
            }));
        }
        Some(())
    }

    /// Raises the case's bound in rounds, each of which also suggests a choice. Returns which nodes may
    /// still lead to a better one, and the best suggestion; `None` if no better one is left.
    fn tighten(&mut self, case: &mut Case, budget: &mut Budget) -> Option<(Vec<bool>, Picks)> {
        let (graph, paid) = (&case.graph, case.picks.cost);
        let (mut lower, mut is_promising) =
            (Bound::new(graph, &mut self.random), vec![true; graph.nodes.len()]);
        let mut liked = Picks { cost: i64::MAX, origins: Vec::new() };
        let (mut last_gap, mut stalls) = (f64::INFINITY, 0);
        for round in 0.. {
            lower.raise(self.best.cost - paid, budget, |_| {});
            case.bound = case.bound.max(paid + lower.value());
            (case.bound < self.best.cost).then_some(())?;
            let mut local = Local::guided(graph, |node| lower.guide(node));
            local.descend(budget);
            if local.cost() < liked.cost {
                liked = local.picks();
                let mut whole = case.picks.clone();
                whole.add(&liked);
                self.offer(whole);
                (case.bound < self.best.cost).then_some(())?;
            }
            lower.rule_out(self.best.cost - paid, &mut is_promising, budget);
            let gap = (self.best.cost - paid) as f64 - lower.unrounded();
            (last_gap, stalls) =
                if gap + gap / LEAST_PROGRESS < last_gap { (gap, 0) } else { (last_gap, stalls + 1) };
            let is_halved = 2 * is_promising.iter().filter(|&&it| it).count() < graph.nodes.len();
            if is_halved || stalls >= MAX_STALLS || budget.is_spent() {
                break;
            }
            lower.relax(2 + round / 2, &mut self.random);
        }
        Some((is_promising, liked))
    }
}

/// Solves all parts but the largest by themselves, and returns the rest. Each is at most half of the
/// whole, so the searches nest only as deep as the logarithm of its size.
fn close_small_parts(graph: Graph, picks: &mut Picks, budget: &mut Budget) -> Graph {
    let mut parts = graph.into_parts();
    let mut left: Vec<Graph> = parts.pop().into_iter().collect();
    for part in parts {
        let mut search = Search::new(part.clone(), Local::near(&part, |_| false).picks());
        search.run(budget);
        if search.is_closed() { picks.add(&search.best) } else { left.push(part) }
    }
    Graph::joined(left)
}

/// Two graphs that have the best choice between them. The second, which has `liked`, is searched first.
fn halves(graph: &Graph, liked: &Picks) -> [Option<Graph>; 2] {
    let (is_liked, is_root) = (liked.test(), graph.root_marks());
    let is_liked = |node: u32| is_liked(graph.nodes[node as usize].origin);
    // To make a class a root is to pay for it. That is safe only if no choice can gain by it.
    if !graph.has_negative_cost() {
        let weight = |&class: &u32| {
            let least = graph.members(class).map(|node| graph.cost(node)).min().unwrap_or(0);
            (graph.members(class).any(is_liked), graph.users[class].len() as i128 * (i128::from(least) + 1))
        };
        if let Some(class) = graph.classes().filter(|&class| !is_root[class as usize]).max_by_key(weight) {
            let mut with = graph.clone();
            with.roots.push(class);
            return [graph.keeping(|node| graph.class_of(node) != class), Some(with)];
        }
    }
    let undecided = graph.roots.iter().copied().filter(|&root| graph.members(root).len() > 1);
    // With one node in each root, the next reduction makes their children roots.
    let Some(class) = undecided.max_by_key(|&root| graph.below(root).len()) else {
        return [None, Some(graph.clone())];
    };
    let chosen = graph.members(class).find(|&node| is_liked(node)).unwrap_or(graph.members(class).start);
    [
        graph.keeping(|node| node != chosen),
        graph.keeping(|node| node == chosen || graph.class_of(node) != class),
    ]
}
