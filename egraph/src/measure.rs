//! The parts of the engine on their own, for benchmarks. This is no part of the stable interface.

use std::cell::Cell;

use egg::Id;
use egret_rules::{Body, OpId, Type};

use crate::edit::Flow;
use crate::engine::Engine;
use crate::graph::{Changes, Graph};
use crate::import::import;
use crate::matcher::{MAX_OPS, search};
use crate::node::Head;
use crate::saturate::saturate;
use crate::stats::Stats;

/// An e-node, as a peer needs it.
pub enum Shape {
    Leaf,
    Constant(u128),
    Poison,
    Op(OpId, u16, Vec<usize>),
}

/// A function's e-graph.
pub struct Snapshot<'a> {
    engine: &'a Engine<'a>,
    graph: Graph<'a>,
}

impl<'a> Snapshot<'a> {
    /// The graph after saturation, without its edges, which a plain e-graph cannot hold, and without
    /// the nodes that a class has beyond those which the matcher looks at.
    pub fn saturated(engine: &'a Engine<'a>, body: &Body) -> Self {
        let mut graph = Graph::new(engine.library, &engine.analyses);
        import(&mut graph, body, Flow::new(body).dominators.preorder(), &[]);
        saturate(&mut graph, &engine.matchers, engine.limits, None, &mut Stats::default(), &mut |_| {});
        graph.forget_edges();
        for class in (0..graph.size()).map(Id::from) {
            let position = Cell::new(0);
            graph.hide(class, |_, _| position.replace(position.get() + 1) >= MAX_OPS);
        }
        Self { engine, graph }
    }

    fn classes(&self) -> impl Iterator<Item = Id> {
        (0..self.graph.size()).map(Id::from).filter(|&id| self.graph.find(id) == id)
    }

    /// Searches the whole graph for every left side. Returns each match's rule and class.
    pub fn matches(&self) -> Vec<(usize, usize)> {
        let changes = Changes::everything(&self.graph);
        let mut all = Vec::new();
        for matcher in [&self.engine.matchers.collapsing, &self.engine.matchers.growing] {
            let found = search(matcher, &self.graph, &changes, usize::MAX);
            let root = |registers: u32| usize::from(found.registers[registers as usize].0);
            all.extend(
                found.matches.iter().map(|it| (matcher.rules[it.rule as usize].number, root(it.registers))),
            );
        }
        all
    }

    /// Each node, with its class.
    pub fn nodes(&self) -> Vec<(usize, Type, Shape)> {
        let number = |id: Id| usize::from(self.graph.find(id));
        let nodes =
            self.classes().flat_map(|class| self.graph.nodes(class).iter().map(move |node| (class, node)));
        let shapes = nodes.map(|(class, node)| {
            let shape = match node.head {
                Head::Leaf(_) | Head::Lanes(_) => Shape::Leaf,
                Head::Op(op, flags, _) => {
                    Shape::Op(op, flags, node.children.iter().copied().map(number).collect())
                }
                literal => literal.bits().map_or(Shape::Poison, Shape::Constant),
            };
            (number(class), node.ty, shape)
        });
        shapes.collect()
    }
}
