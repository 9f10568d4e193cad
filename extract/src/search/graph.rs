//! The form of a problem that the search works on: integer costs, and each class's nodes in a row.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::Problem;
use crate::lists::Lists;

pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub class: u32,
    /// The node of the problem that it stands for.
    pub origin: u32,
    pub cost: i64,
}

/// No node has a child twice. After [`Self::keeping`], each node has a finite term, and each class is
/// below a root.
#[derive(Clone, Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub children: Lists,
    /// For each class, the nodes that have it as a child.
    pub users: Lists,
    pub roots: Vec<u32>,
    /// For each class, where its nodes end.
    ends: Vec<u32>,
}

/// Nodes of the problem, and what they cost.
#[derive(Clone, Default)]
pub(super) struct Picks {
    pub cost: i64,
    pub origins: Vec<u32>,
}

impl Picks {
    pub fn add(&mut self, other: &Self) {
        self.cost += other.cost;
        self.origins.extend(&other.origins);
    }

    /// Tells whether a node of the problem is among these.
    pub fn test(&self) -> impl Fn(u32) -> bool + use<> {
        let origins: FxHashSet<u32> = self.origins.iter().copied().collect();
        move |origin| origins.contains(&origin)
    }
}

/// A node for every class, without a cycle.
pub(super) struct Trees {
    pub choices: Vec<u32>,
    pub totals: Vec<i64>,
}

impl Graph {
    /// The useful nodes of `problem` that `keep` accepts, as yet without costs.
    pub fn of(problem: &Problem, keep: impl Fn(u32) -> bool) -> Option<Self> {
        let (mut graph, members, mut children) = (Self::default(), problem.members(), Vec::new());
        for (nodes, class) in members.iter().zip(0..) {
            for &origin in nodes.iter().filter(|&&node| keep(node)) {
                problem.children(origin).clone_into(&mut children);
                children.sort_unstable();
                children.dedup();
                if !children.contains(&class) {
                    graph.add_node(origin, 0, children.iter().copied());
                }
            }
            graph.end_class();
        }
        graph.finish(problem.roots().to_vec()).keeping(|_| true)
    }

    /// Adds a node to the class that is being built.
    pub fn add_node(&mut self, origin: u32, cost: i64, children: impl IntoIterator<Item = u32>) {
        self.nodes.push(Node { class: self.ends.len() as u32, origin, cost });
        self.children.push(children);
    }

    pub fn end_class(&mut self) {
        self.ends.push(self.nodes.len() as u32);
    }

    pub fn finish(mut self, roots: Vec<u32>) -> Self {
        self.users = self.children.inverse(self.class_count());
        Self { roots, ..self }
    }

    pub fn class_count(&self) -> usize {
        self.ends.len()
    }

    pub fn classes(&self) -> Range<u32> {
        0..self.ends.len() as u32
    }

    pub fn all_nodes(&self) -> Range<u32> {
        0..self.nodes.len() as u32
    }

    #[inline]
    pub fn members(&self, class: u32) -> Range<u32> {
        class.checked_sub(1).map_or(0, |previous| self.ends[previous as usize])..self.ends[class as usize]
    }

    /// The children of all nodes of `class`, with repeats.
    pub fn below(&self, class: u32) -> &[u32] {
        self.children.joined(self.members(class))
    }

    #[inline]
    pub fn class_of(&self, node: u32) -> u32 {
        self.nodes[node as usize].class
    }

    #[inline]
    pub fn cost(&self, node: u32) -> i64 {
        self.nodes[node as usize].cost
    }

    /// Nodes and edges: the work of one pass.
    pub fn size(&self) -> usize {
        self.nodes.len() + self.children.item_count()
    }

    /// Without one, to use more classes never pays. Several reductions rest on that.
    pub fn has_negative_cost(&self) -> bool {
        self.nodes.iter().any(|node| node.cost < 0)
    }

    /// What all the negative costs can save together.
    pub fn floor(&self) -> i64 {
        self.classes().map(|class| self.members(class).map(|node| self.cost(node)).fold(0, i64::min)).sum()
    }

    /// No choice costs more than this, or less than its negative.
    pub fn magnitude(&self) -> i64 {
        self.classes().map(|class| self.members(class).map(|it| self.cost(it).abs()).fold(0, i64::max)).sum()
    }

    /// The users of `class`, grouped by their own classes.
    pub fn user_groups(&self, class: u32) -> impl Iterator<Item = &[u32]> {
        self.users[class].chunk_by(|&one, &other| self.class_of(one) == self.class_of(other))
    }

    pub fn root_marks(&self) -> Vec<bool> {
        let mut marks = vec![false; self.class_count()];
        self.roots.iter().for_each(|&root| marks[root as usize] = true);
        marks
    }

    pub fn arities(&self) -> Vec<u32> {
        self.children.iter().map(|children| children.len() as u32).collect()
    }

    /// The nodes that have a finite term of nodes that `keep` accepts, children first.
    pub fn derivable(&self, keep: impl Fn(u32) -> bool) -> Vec<u32> {
        let (mut waiting_for, mut has_term) = (self.arities(), vec![false; self.class_count()]);
        let mut ready: Vec<u32> =
            self.all_nodes().filter(|&node| waiting_for[node as usize] == 0 && keep(node)).collect();
        let mut next = 0;
        while let Some(class) = ready.get(next).map(|&node| self.class_of(node)) {
            next += 1;
            if !std::mem::replace(&mut has_term[class as usize], true) {
                for &user in &self.users[class] {
                    waiting_for[user as usize] -= 1;
                    if waiting_for[user as usize] == 0 && keep(user) {
                        ready.push(user);
                    }
                }
            }
        }
        ready
    }

    /// The useful nodes among those that `keep` accepts, or `None` if they leave a root without a term.
    pub fn keeping(&self, keep: impl Fn(u32) -> bool) -> Option<Self> {
        let mut is_live = vec![false; self.nodes.len()];
        self.derivable(keep).into_iter().for_each(|node| is_live[node as usize] = true);
        let has_terms = self.roots.iter().all(|&root| self.members(root).any(|node| is_live[node as usize]));
        has_terms.then(|| self.copy_below(&self.roots, &mut vec![NONE; self.class_count()], &is_live))
    }

    /// Copies the live nodes below `roots`, and records the classes' new `numbers`.
    fn copy_below(&self, roots: &[u32], numbers: &mut [u32], is_live: &[bool]) -> Self {
        let (mut copy, mut order) = (Self::default(), Vec::new());
        let mut number = |class: u32, order: &mut Vec<u32>| {
            if numbers[class as usize] == NONE {
                numbers[class as usize] = order.len() as u32;
                order.push(class);
            }
            numbers[class as usize]
        };
        roots.iter().for_each(|&root| _ = number(root, &mut order));
        let roots = (0..order.len() as u32).collect();
        while let Some(&class) = order.get(copy.class_count()) {
            for node in self.members(class).filter(|&node| is_live[node as usize]) {
                let Node { origin, cost, .. } = self.nodes[node as usize];
                copy.add_node(origin, cost, self.children[node].iter().map(|&it| number(it, &mut order)));
            }
            copy.end_class();
        }
        copy.finish(roots)
    }

    /// The parts that no edge joins, smallest first.
    pub fn into_parts(self) -> Vec<Self> {
        let (mut part_of, mut count, mut pending) = (vec![NONE; self.class_count()], 0, Vec::new());
        for &root in &self.roots {
            if part_of[root as usize] != NONE {
                continue;
            }
            pending.push(root);
            while let Some(class) = pending.pop() {
                if std::mem::replace(&mut part_of[class as usize], count) == NONE {
                    pending.extend(self.below(class));
                    pending.extend(self.users[class].iter().map(|&user| self.class_of(user)));
                }
            }
            count += 1;
        }
        if count == 1 {
            return vec![self];
        }
        let roots = Lists::grouped(count as usize, self.roots.iter().map(|&it| (part_of[it as usize], it)));
        let (mut numbers, is_live) = (vec![NONE; self.class_count()], vec![true; self.nodes.len()]);
        let mut parts: Vec<Self> =
            roots.iter().map(|it| self.copy_below(it, &mut numbers, &is_live)).collect();
        parts.sort_by_key(Self::size);
        parts
    }

    /// The opposite of [`Self::into_parts`].
    pub fn joined(mut parts: Vec<Self>) -> Self {
        if parts.len() <= 1 {
            return parts.pop().unwrap_or_default();
        }
        let (mut whole, mut roots) = (Self::default(), Vec::new());
        for part in parts {
            let shift = whole.class_count() as u32;
            roots.extend(part.roots.iter().map(|root| root + shift));
            for class in part.classes() {
                for node in part.members(class) {
                    let Node { origin, cost, .. } = part.nodes[node as usize];
                    whole.add_node(origin, cost, part.children[node].iter().map(|child| child + shift));
                }
                whole.end_class();
            }
        }
        whole.finish(roots)
    }

    /// Settles classes cheapest first. `total` prices a node given the sum of its children's totals.
    pub fn trees(&self, mut total: impl FnMut(u32, i64) -> i64) -> Trees {
        let (mut choices, mut totals) = (vec![NONE; self.class_count()], vec![i64::MAX; self.class_count()]);
        let (mut waiting_for, mut queue) = (self.arities(), BinaryHeap::new());
        let mut ready: Vec<u32> = self.all_nodes().filter(|&node| waiting_for[node as usize] == 0).collect();
        loop {
            for node in ready.drain(..) {
                let below =
                    self.children[node].iter().fold(0, |sum, &it| totals[it as usize].saturating_add(sum));
                let (class, total) = (self.class_of(node) as usize, total(node, below));
                if choices[class] == NONE && total <= totals[class] {
                    totals[class] = total;
                    queue.push(Reverse((total, node)));
                }
            }
            let Some(Reverse((_, node))) = queue.pop() else { return Trees { choices, totals } };
            let class = self.class_of(node);
            if choices[class as usize] == NONE {
                choices[class as usize] = node;
                for &user in &self.users[class] {
                    waiting_for[user as usize] -= 1;
                    if waiting_for[user as usize] == 0 && choices[self.class_of(user) as usize] == NONE {
                        ready.push(user);
                    }
                }
            }
        }
    }

    /// The cheapest trees, where a negative cost counts as none.
    pub fn cheapest_trees(&self) -> Trees {
        self.trees(|node, below| below.saturating_add(self.cost(node).max(0)))
    }
}
