//! What holds between classes in every choice: which need which, and which are never shared.

use super::cycles::Components;
use super::graph::{Graph, NONE};
use crate::Budget;

/// Both relations take a bit for each pair of classes, so larger graphs go without. This is 32 MiB.
pub(super) const MAX_CLASSES: usize = 1 << 14;

/// A unit of work is this many operations on words in a row.
const WORDS_PER_UNIT: usize = 8;

/// A set of classes for each class.
pub(super) struct Relation {
    width: usize,
    words: Vec<u64>,
}

fn has(set: &[u64], class: u32) -> bool {
    set[class as usize / 64] >> (class % 64) & 1 != 0
}

fn unite(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}

impl Relation {
    fn new(rows: usize, classes: usize) -> Self {
        let width = classes.div_ceil(64);
        Self { width, words: vec![0; rows * width] }
    }

    fn row(&self, row: u32) -> &[u64] {
        &self.words[row as usize * self.width..][..self.width]
    }

    /// Sets `row` to `members` and all that is in the rows `others`.
    fn fill(&mut self, row: u32, members: &[u32], others: impl Iterator<Item = u32>) {
        let span = |row: u32| row as usize * self.width..(row as usize + 1) * self.width;
        for other in others {
            if let Ok([set, other]) = self.words.get_disjoint_mut([span(row), span(other)]) {
                unite(set, other);
            }
        }
        members.iter().for_each(|&it| self.words[span(row).start + it as usize / 64] |= 1 << (it % 64));
    }

    /// Whether `class` is in the row of one of `rows`.
    pub fn any_has(&self, rows: &[u32], class: u32) -> bool {
        rows.iter().any(|&row| has(self.row(row), class))
    }

    /// The classes in the rows of `rows`.
    pub fn union(&self, rows: &[u32]) -> Vec<u32> {
        let mut set = vec![0; self.width];
        rows.iter().for_each(|&row| unite(&mut set, self.row(row)));
        (0..64 * self.width as u32).filter(|&class| has(&set, class)).collect()
    }
}

/// For each class, those that every term of it contains, itself included.
///
/// It starts from the classes of one term, and strikes out those that some node does without. What
/// is left when nothing changes is right by induction on the height of a term.
pub(super) fn needs(graph: &Graph, budget: &mut Budget) -> Option<Relation> {
    let (mut needs, mut order) = (Relation::new(graph.class_count(), graph.class_count()), Vec::new());
    let mut is_stale = vec![false; graph.class_count()];
    for node in graph.derivable(|_| true) {
        let class = graph.class_of(node);
        if !std::mem::replace(&mut is_stale[class as usize], true) {
            needs.fill(class, &[class], graph.children[node].iter().copied());
            order.push(class);
        }
    }
    budget.spend(graph.size() + needs.words.len() / WORDS_PER_UNIT);
    while is_stale.contains(&true) {
        budget.spend(order.len());
        for &class in &order {
            if std::mem::take(&mut is_stale[class as usize]) && strike_out(graph, &mut needs, class, budget) {
                graph.users[class].iter().for_each(|&user| is_stale[graph.class_of(user) as usize] = true);
            }
            if budget.is_spent() {
                return None;
            }
        }
    }
    Some(needs)
}

fn strike_out(graph: &Graph, needs: &mut Relation, class: u32, budget: &mut Budget) -> bool {
    let (mut changed, mut work) = (false, needs.width / WORDS_PER_UNIT);
    for column in 0..needs.width {
        let place = class as usize * needs.width + column;
        let own = if column == class as usize / 64 { 1 << (class % 64) } else { 0 };
        let (mut word, mut nodes) = (needs.words[place] & !own, graph.members(class));
        while word != 0
            && let Some(node) = nodes.next()
        {
            word &= graph.children[node].iter().fold(0, |all, &child| all | needs.row(child)[column]);
            work += graph.children[node].len();
        }
        changed |= std::mem::replace(&mut needs.words[place], word | own) != word | own;
    }
    budget.spend(work);
    changed
}

/// The roots, and the children that all nodes of such a class have. A quick part of [`needs`].
pub(super) fn plainly_needed(graph: &Graph) -> Vec<u32> {
    let (mut needed, mut is_needed) = (graph.roots.clone(), graph.root_marks());
    let (mut counts, mut next) = (vec![0; graph.class_count()], 0);
    while let Some(&class) = needed.get(next) {
        graph.below(class).iter().for_each(|&child| counts[child as usize] += 1);
        for &child in graph.below(class) {
            let is_common = std::mem::take(&mut counts[child as usize]) == graph.members(class).len();
            if is_common && !std::mem::replace(&mut is_needed[child as usize], true) {
                needed.push(child);
            }
        }
        next += 1;
    }
    needed
}

/// The classes whose users are all in one class, so that no choice has two of them.
pub(super) fn plainly_unshared(graph: &Graph) -> Vec<bool> {
    graph.classes().map(|class| graph.user_groups(class).nth(1).is_none()).collect()
}

/// The classes of which no choice has two users.
///
/// Two paths to a class must part somewhere: at two roots, or at two children of one node. Paths
/// through a root are not followed, since they may as well start there.
pub(super) fn unshared(graph: &Graph, components: &Components, budget: &mut Budget) -> Vec<bool> {
    let (mut reach, is_root) =
        (Relation::new(components.members.len(), graph.class_count()), graph.root_marks());
    let component_of = |class: &u32| components.of[*class as usize];
    let mut added_to = vec![NONE; components.members.len()];
    for (members, component) in components.members.iter().zip(0..) {
        let below = members.iter().flat_map(|&class| graph.below(class)).filter(|&&it| !is_root[it as usize]);
        let is_new = |other: &u32| std::mem::replace(&mut added_to[*other as usize], component) != component;
        reach.fill(component, members, below.map(component_of).filter(is_new));
    }
    let (mut shared, mut seen) = (vec![0; reach.width], vec![0; reach.width]);
    for siblings in graph.children.iter().chain([&graph.roots[..]]).filter(|it| it.len() > 1) {
        seen.fill(0);
        for row in siblings.iter().map(|class| reach.row(component_of(class))) {
            for ((shared, seen), word) in shared.iter_mut().zip(&mut seen).zip(row) {
                *shared |= *seen & word;
                *seen |= word;
            }
        }
    }
    budget.spend(graph.size() * (1 + reach.width / WORDS_PER_UNIT));
    let mut unshared = plainly_unshared(graph);
    graph.classes().for_each(|class| unshared[class as usize] |= !has(&shared, class));
    unshared
}
