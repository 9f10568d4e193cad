//! The e-nodes that egg stores.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use egg::{Id, Language};
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// Its number among the graph's operators. A class's nodes are sorted by it.
    pub operator: u32,
    pub children: SmallVec<[Id; 4]>,
    /// The id that it was added as, which names one term for good. Comparisons ignore it.
    pub id: Id,
}

impl Node {
    fn key(&self) -> (u32, &[Id]) {
        (self.operator, &self.children)
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl Language for Node {
    type Discriminant = u32;

    fn discriminant(&self) -> u32 {
        self.operator
    }

    fn matches(&self, other: &Self) -> bool {
        self.operator == other.operator
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}
