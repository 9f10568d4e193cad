//! Local search: swaps one class's node at a time, and prices each swap by reference counts.

use fastrand::Rng;

use super::cycles::Components;
use super::graph::{Graph, Picks};
use crate::Budget;

/// A descent may take the work of this many passes over its graph, and so much more.
const DESCENT_PASSES: u64 = 32;
const MIN_DESCENT: u64 = 1 << 10;

/// A sweep that gains nothing still moves among ties, which can open a gain. So many in a row end a descent.
const MAX_STALLS: u32 = 2;

/// While annealing, the unused classes choose afresh once in this many sweeps.
const SWEEPS_PER_REFRESH: u32 = 4;

/// A choice for every class, used or not. It never has a cycle.
pub(super) struct Local<'a> {
    graph: &'a Graph,
    components: Components,
    may_gain: bool,
    choices: Vec<u32>,
    uses: Vec<u32>,
    cost: i64,
    /// The last walk that visited each class.
    visits: Vec<u64>,
    walk: u64,
    pending: Vec<u32>,
    work: usize,
}

impl<'a> Local<'a> {
    /// Starts from the cheapest trees by the costs that `guide` gives, which are not negative.
    pub fn guided(graph: &'a Graph, guide: impl Fn(u32) -> i64) -> Self {
        let mut local = Self {
            graph,
            components: Components::new(graph),
            may_gain: graph.has_negative_cost(),
            choices: graph.trees(|node, below| below.saturating_add(guide(node))).choices,
            uses: vec![0; graph.class_count()],
            cost: 0,
            visits: vec![0; graph.class_count()],
            walk: 0,
            pending: Vec::new(),
            work: 3 * graph.size(),
        };
        local.hold(&graph.roots);
        local
    }

    /// Starts from the nodes whose origin `is_liked`, as far as they go.
    pub fn near(graph: &'a Graph, is_liked: impl Fn(u32) -> bool) -> Self {
        let guide =
            |node| if is_liked(graph.nodes[node as usize].origin) { 0 } else { 1 + graph.cost(node).max(0) };
        Self::guided(graph, guide)
    }

    pub fn cost(&self) -> i64 {
        self.cost
    }

    /// The chosen nodes of the used classes.
    pub fn used(&self) -> impl Iterator<Item = u32> {
        self.choices.iter().zip(&self.uses).filter(|(_, uses)| **uses > 0).map(|(&node, _)| node)
    }

    pub fn picks(&self) -> Picks {
        Picks {
            cost: self.cost,
            origins: self.used().map(|it| self.graph.nodes[it as usize].origin).collect(),
        }
    }

    /// Swaps until no swap pays, or for [`DESCENT_PASSES`].
    pub fn descend(&mut self, budget: &mut Budget) {
        budget.share(DESCENT_PASSES * self.graph.size() as u64 + MIN_DESCENT, |budget| {
            let mut stalls = 0;
            while !budget.is_spent() && stalls < MAX_STALLS {
                let before = self.cost;
                self.refresh(|| 0);
                self.sweep(|| 0, budget);
                stalls = if self.cost < before { 0 } else { stalls + 1 };
            }
        });
    }

    /// Swaps under noise that fades over `sweeps`, and keeps in `best` the cheapest choice it passes.
    pub fn anneal(&mut self, sweeps: u32, random: &mut Rng, best: &mut Picks, budget: &mut Budget) {
        let costs = self.used().map(|node| self.graph.cost(node).abs()).filter(|&cost| cost > 0);
        let (sum, count) = costs.fold((0, 0), |(sum, count), cost| (sum + cost, count + 1));
        let heat = sum / count.max(1) * random.i64(1..=6);
        for sweep in 0..sweeps {
            let noise = (i128::from(heat) * i128::from(sweeps - sweep) / i128::from(sweeps)) as i64;
            if sweep % SWEEPS_PER_REFRESH == 0 {
                self.refresh(|| random.i64(0..=noise / 4));
            }
            self.sweep(|| random.i64(0..=noise), budget);
            if sweep + 1 == sweeps {
                self.descend(budget);
            }
            if self.cost < best.cost {
                *best = self.picks();
            }
            if budget.is_spent() {
                break;
            }
        }
    }

    /// Gives each unused class the tree that adds least to what is in use.
    fn refresh(&mut self, mut noise: impl FnMut() -> i64) {
        let graph = self.graph;
        let trees = graph.trees(|node, below| match graph.class_of(node) as usize {
            class if self.uses[class] == 0 => below.saturating_add(graph.cost(node).max(0) + noise()),
            class if self.choices[class] == node => 0,
            _ => i64::MAX,
        });
        self.choices = trees.choices;
        self.work += 2 * graph.size();
    }

    fn sweep(&mut self, mut noise: impl FnMut() -> i64, budget: &mut Budget) {
        self.work += self.graph.class_count();
        for class in self.graph.classes() {
            if self.uses[class as usize] > 0 && self.graph.members(class).len() > 1 {
                self.choose_again(class, &mut noise, budget);
            }
        }
        budget.spend(std::mem::take(&mut self.work));
    }

    fn choose_again(&mut self, class: u32, noise: &mut impl FnMut() -> i64, budget: &mut Budget) {
        if budget.is_spent() {
            return;
        }
        let (graph, old, before) = (self.graph, self.choices[class as usize], self.cost);
        self.cost -= graph.cost(old);
        self.release(&graph.children[old]);
        // A tie goes to the newcomer.
        let (mut best, mut to_beat) = (old, before - self.cost + noise() + 1);
        for node in graph.members(class).filter(|&node| node != old) {
            let handicap = noise();
            let price = self.price(node, to_beat - handicap) + handicap;
            if price < to_beat && !self.leads_to(node, class) {
                (best, to_beat) = (node, price);
            }
            budget.spend(std::mem::take(&mut self.work));
            if budget.is_spent() {
                break;
            }
        }
        self.choices[class as usize] = best;
        self.cost += graph.cost(best);
        self.hold(&graph.children[best]);
    }

    fn hold(&mut self, classes: &[u32]) {
        self.pending.extend(classes);
        while let Some(class) = self.pending.pop() {
            self.work += 1;
            self.uses[class as usize] += 1;
            if self.uses[class as usize] == 1 {
                self.cost += self.open(class);
            }
        }
    }

    fn release(&mut self, classes: &[u32]) {
        self.pending.extend(classes);
        while let Some(class) = self.pending.pop() {
            self.work += 1;
            self.uses[class as usize] -= 1;
            if self.uses[class as usize] == 0 {
                self.cost -= self.open(class);
            }
        }
    }

    /// Queues the children of the node that `class` has chosen, and returns that node's cost.
    fn open(&mut self, class: u32) -> i64 {
        let node = self.choices[class as usize];
        self.pending.extend(&self.graph.children[node]);
        self.graph.cost(node)
    }

    fn is_first_visit(&mut self, class: u32) -> bool {
        self.work += 1;
        std::mem::replace(&mut self.visits[class as usize], self.walk) != self.walk
    }

    /// What using `node` would add; or anything from `limit` up, if it is that much.
    fn price(&mut self, node: u32, limit: i64) -> i64 {
        let mut price = self.graph.cost(node);
        (self.walk, self.work) = (self.walk + 1, self.work + 1);
        self.pending.extend(&self.graph.children[node]);
        while (price < limit || self.may_gain)
            && let Some(class) = self.pending.pop()
        {
            if self.is_first_visit(class) && self.uses[class as usize] == 0 {
                price += self.open(class);
            }
        }
        self.pending.clear();
        price
    }

    fn leads_to(&mut self, node: u32, target: u32) -> bool {
        self.walk += 1;
        self.pending.extend(&self.graph.children[node]);
        while let Some(class) = self.pending.pop() {
            if class == target {
                self.pending.clear();
                return true;
            }
            if self.components.joins(class, target) && self.is_first_visit(class) {
                self.open(class);
            }
        }
        false
    }
}
