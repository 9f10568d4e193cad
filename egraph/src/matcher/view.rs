//! What a pattern sees in a class: its own ops, and those at the ends of its edges.

use std::ops::Range;

use egg::Id;
use egret_rules::{Flags, OpId};

use crate::graph::Graph;
use crate::node::Head;

/// A view shows at most this many classes, nearest first.
const MAX_CLASSES: usize = 12;

/// A view shows at most this many ops. Both limits bound the work of matching at one root.
pub(crate) const MAX_OPS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Seen {
    pub op: OpId,
    pub flags: Flags,
    /// Where its operands are in [`Views::classes`], each at the end of its shortcuts.
    pub operands: (u32, u8),
    pub commutes: bool,
    /// Whether it was reached, with its operands, without crossing an edge.
    pub exact: bool,
    /// Whether it is new, or an operand has been informed.
    pub fresh: bool,
    /// Whether that is so of it, or may be of something below it.
    pub is_near: bool,
}

/// What has happened to an id since the matcher last ran.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    /// The node that it was made for is new.
    pub is_new: bool,
    /// Its class looks different to all its users.
    pub is_informed: bool,
    /// Its class has changed, or is not far above one that has.
    pub is_near: bool,
}

#[derive(Clone, Default)]
pub(super) struct View {
    /// In [`Views::ops`]. The class's own come first.
    pub ops: Range<u32>,
    pub own_ops: u32,
    /// In [`Views::classes`]: the class and those that refine it.
    pub reach: Range<u32>,
}

/// The views of one round, each made when it is first needed.
pub(super) struct Views<'a> {
    graph: &'a Graph<'a>,
    marks: &'a [Marks],
    views: Vec<View>,
    pub ops: Vec<Seen>,
    pub classes: Vec<Id>,
}

impl<'a> Views<'a> {
    pub fn new(graph: &'a Graph<'a>, marks: &'a [Marks]) -> Self {
        Self {
            graph,
            marks,
            views: vec![View::default(); graph.size()],
            ops: Vec::with_capacity(graph.size()),
            classes: Vec::with_capacity(4 * graph.size()),
        }
    }

    /// `class` is canonical.
    #[inline]
    pub fn get(&mut self, class: Id) -> View {
        if self.views[usize::from(class)].reach.is_empty() {
            self.views[usize::from(class)] = self.make(class);
        }
        self.views[usize::from(class)].clone()
    }

    /// The nearest class that refines both.
    pub fn common_refinement(&mut self, a: Id, b: Id) -> Option<Id> {
        if self.graph.canonical_class(a).edges.is_empty() && self.graph.canonical_class(b).edges.is_empty() {
            return None;
        }
        let [a, b] = [self.get(a).reach, self.get(b).reach]
            .map(|it| &self.classes[it.start as usize..it.end as usize]);
        a.iter().copied().find(|class| b.contains(class))
    }

    #[inline(never)]
    fn make(&mut self, class: Id) -> View {
        let graph = self.graph;
        let start = self.classes.len();
        self.classes.push(class);
        let mut next = start;
        while let Some(&from) = self.classes.get(next) {
            for to in graph.class(from).edges.iter().map(|&to| graph.simplest(to)) {
                if self.classes.len() - start < MAX_CLASSES && !self.classes[start..].contains(&to) {
                    self.classes.push(to);
                }
            }
            next += 1;
        }
        let reach = start..self.classes.len();
        let first_op = self.ops.len();
        let mut own_ops = 0;
        for position in reach.clone() {
            for node in graph.nodes(self.classes[position]) {
                let Head::Op(op, flags, _) = node.head else { continue };
                if self.ops.len() - first_op == MAX_OPS {
                    break;
                }
                let operands = (self.classes.len() as u32, node.children.len() as u8);
                let (mut exact, mut fresh) =
                    (position == start, self.marks[usize::from(node.birth.0)].is_new);
                let mut is_near = fresh;
                for child in node.children.iter().map(|&child| graph.find(child)) {
                    let simplest = graph.simplest(child);
                    exact &= simplest == child;
                    fresh |= self.marks[usize::from(child)].is_informed;
                    is_near |= self.marks[usize::from(child)].is_near;
                    self.classes.push(simplest);
                }
                own_ops += u32::from(position == start);
                self.ops.push(Seen {
                    op,
                    flags,
                    operands,
                    commutes: graph.library.op(op).is_commutative(),
                    exact,
                    fresh,
                    is_near,
                });
            }
        }
        View {
            ops: first_op as u32..self.ops.len() as u32,
            own_ops,
            reach: reach.start as u32..reach.end as u32,
        }
    }
}
