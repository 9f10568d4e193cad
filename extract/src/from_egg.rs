//! From an e-graph of egg to a problem, and from an extraction back to terms.

use egg::{Analysis, EGraph, Id, Language, RecExpr};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Extraction, Problem};

/// The part of an [`egg::EGraph`] that lies below some roots, as a [`Problem`].
#[derive(Clone, Debug)]
pub struct EggProblem<'a, L> {
    problem: Problem,
    nodes: Vec<&'a L>,
}

impl<'a, L: Language> EggProblem<'a, L> {
    /// `cost` prices a node of a class, without its children. `roots` are ids of `egraph`.
    pub fn new<N: Analysis<L>>(
        egraph: &'a EGraph<L, N>,
        roots: &[Id],
        mut cost: impl FnMut(Id, &L) -> f64,
    ) -> Self {
        let (mut problem, mut nodes, mut children) = (Problem::default(), Vec::new(), Vec::new());
        let mut classes = IndexSet::<Id, FxBuildHasher>::default();
        for &root in roots {
            problem.add_root(classes.insert_full(egraph.find(root)).0 as u32);
        }
        let mut class = 0;
        while let Some(&id) = classes.get_index(class) {
            for node in &egraph[id].nodes {
                children.clear();
                children
                    .extend(node.children().iter().map(|&it| classes.insert_full(egraph.find(it)).0 as u32));
                problem.add_node(class as u32, cost(id, node), &children);
                nodes.push(node);
            }
            class += 1;
        }
        Self { problem, nodes }
    }

    /// The graph itself.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The e-node behind a node of the problem.
    pub fn node(&self, node: u32) -> &'a L {
        self.nodes[node as usize]
    }

    /// The terms of an extraction from this problem, in one expression that holds each shared
    /// subterm once, and the place of each root in it. A sole root is the expression's last node.
    pub fn terms(&self, extraction: &Extraction) -> (RecExpr<L>, Vec<Id>) {
        let mut expression = RecExpr::default();
        let mut places = vec![Id::from(0); self.problem.class_count()];
        for &node in &extraction.nodes {
            let mut term = self.node(node).clone();
            for (child, &class) in term.children_mut().iter_mut().zip(self.problem.children(node)) {
                *child = places[class as usize];
            }
            places[self.problem.class_of(node) as usize] = expression.add(term);
        }
        (expression, self.problem.roots().iter().map(|&root| places[root as usize]).collect())
    }
}
