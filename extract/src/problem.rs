//! The graph that a strategy is given.

use crate::lists::Lists;

/// A graph to extract from. Classes and nodes are numbered from 0. It may have cycles, several roots
/// and negative costs.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    class_count: usize,
    classes: Vec<u32>,
    costs: Vec<f64>,
    children: Lists,
    roots: Vec<u32>,
}

impl Problem {
    /// An empty problem with room for this many nodes.
    #[doc(hidden)]
    pub fn with_capacity(nodes: usize) -> Self {
        let (classes, costs) = (Vec::with_capacity(nodes), Vec::with_capacity(nodes));
        Self { classes, costs, children: Lists::with_capacity(nodes, 2 * nodes), ..Self::default() }
    }

    /// Adds an empty class, and returns its number. Naming a class elsewhere adds it too, with all
    /// the lower ones.
    pub fn add_class(&mut self) -> u32 {
        self.class_count += 1;
        self.class_count as u32 - 1
    }

    /// Adds a node to `class`, and returns its number.
    #[inline]
    pub fn add_node(&mut self, class: u32, cost: f64, children: &[u32]) -> u32 {
        self.cover(children.iter().fold(class, |highest, &child| highest.max(child)));
        self.classes.push(class);
        self.costs.push(cost);
        self.children.push(children.iter().copied());
        self.classes.len() as u32 - 1
    }

    /// Asks for a term of `class`.
    pub fn add_root(&mut self, class: u32) {
        self.cover(class);
        self.roots.push(class);
    }

    fn cover(&mut self, class: u32) {
        self.class_count = self.class_count.max(class as usize + 1);
    }

    /// The classes that need a term.
    pub fn roots(&self) -> &[u32] {
        &self.roots
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.classes.len()
    }

    /// The class that `node` is in.
    #[inline]
    pub fn class_of(&self, node: u32) -> u32 {
        self.classes[node as usize]
    }

    /// What `node` costs, without its children.
    #[inline]
    pub fn cost(&self, node: u32) -> f64 {
        self.costs[node as usize]
    }

    /// The classes that `node` needs.
    #[inline]
    pub fn children(&self, node: u32) -> &[u32] {
        &self.children[node]
    }

    pub(crate) fn nodes(&self) -> std::ops::Range<u32> {
        0..self.node_count() as u32
    }

    /// Classes, nodes and edges: the work of one pass.
    pub(crate) fn size(&self) -> usize {
        self.class_count + self.node_count() + self.children.item_count()
    }

    /// For each class, the nodes that have it as a child, once for each time.
    pub(crate) fn users(&self) -> Lists {
        self.children.inverse(self.class_count)
    }

    /// For each class, its nodes.
    pub(crate) fn members(&self) -> Lists {
        Lists::grouped(self.class_count, self.classes.iter().copied().zip(0..))
    }
}
