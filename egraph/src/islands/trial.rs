//! Saturates and places an island as a function by itself.

use std::sync::OnceLock;

use egret_rules::{Block, Body, Inst, InstKind, Names, Scalar, ValueId};

use super::Part;
use super::script::Script;
use crate::edit::{Editor, Flow, Saturated, Strategy, place};
use crate::engine::Engine;
use crate::explain::{Journal, name_of};
use crate::graph::Graph;
use crate::import::import;
use crate::saturate::{Limits, saturate};
use crate::stats::{Stats, Stop};

pub(super) struct Trial<'a> {
    pub engine: &'a Engine<'a>,
    pub strategy: Strategy<'a>,
    pub flow: &'a OnceLock<Flow>,
}

pub(super) struct Outcome {
    /// `None` if nothing changed.
    pub script: Option<Box<Script>>,
    pub stop: Stop,
    /// See [`Stats::growth`].
    pub growth: Box<[usize]>,
    /// Those of [`Stats`]: nodes, edges and matches.
    figures: [usize; 3],
    applications: Box<[(usize, usize)]>,
}

impl Outcome {
    /// A trial counts at each use, so the figures do not depend on which function came first.
    pub fn count(&self, stats: &mut Stats) {
        let [nodes, edges, matches] = self.figures;
        (stats.nodes, stats.edges, stats.matches) =
            (stats.nodes + nodes, stats.edges + edges, stats.matches + matches);
        self.applications
            .iter()
            .for_each(|&(rule, count)| *stats.applications.entry(rule).or_default() += count);
    }
}

impl Trial<'_> {
    /// Runs the trial of one island again, to tell `journal` of it in the names of that island's values.
    pub fn retell(&self, parts: &[Part], (body, values): (&Body, &[ValueId]), journal: &mut Journal) {
        let names = (0..).map(ValueId).zip(values.iter().map(|&value| name_of(body, value))).collect();
        let known = journal.pending.len();
        self.run(parts, Some((Names { function: String::new(), values: names }, journal)));
        journal.pending[known..].iter_mut().for_each(|(part, _)| *part = values[part.index()]);
    }

    pub fn run(&self, parts: &[Part], audience: Option<(Names, &mut Journal)>) -> Outcome {
        let (&Self { engine, strategy, .. }, mut body) = (self, function_of(parts));
        let (names, mut journal) = audience.unzip();
        body.names = names.map(Into::into);
        let inquest = engine.questions.as_ref().map(|(_, inquest)| inquest).filter(|_| journal.is_some());
        let mut examine = |graph: &Graph, stop| {
            inquest
                .iter()
                .zip(&mut journal)
                .for_each(|(inquest, journal)| inquest.examine(graph, stop, journal))
        };
        let (flow, mut stats) = (self.flow.get_or_init(|| Flow::new(&body)), Stats::default());
        let mut graph = Graph::new(engine.library, &engine.analyses);
        graph.refinements = engine.refinements;
        graph.trail = inquest.map(|_| Box::default());
        let classes = import(&mut graph, &body, &[0], &[]);
        for (part, class) in parts.iter().zip(&classes) {
            if let (Part::Leaf(_, _, Some(facts)), &Some(class)) = (part, class) {
                graph.learn(class, **facts);
            }
        }
        graph.rebuild();
        examine(&graph, None);
        let mut growth = Vec::new();
        let watch = &mut |graph: &Graph| growth.extend(engine.wants_growth.then(|| graph.size()));
        let stop = saturate(&mut graph, &engine.matchers, Limits::HURRIED, None, &mut stats, watch);
        examine(&graph, Some(stop));
        let offers = inquest.map(|inquest| inquest.offers(&graph)).unwrap_or_default();
        let mut editor = Editor::new(&mut body, flow);
        let saturated = Saturated { graph: &graph, classes: &classes, offers: &offers, standings: &[] };
        place(&mut editor, saturated, strategy, journal);
        Outcome {
            script: editor.finish().then(|| Script::new(parts, &body).into()),
            stop,
            growth: growth.into(),
            figures: [graph.size(), graph.edge_count, stats.matches],
            applications: stats.applications.into_iter().collect(),
        }
    }
}

/// One block, whose first values are the parts. Each op may use all before it.
fn function_of(parts: &[Part]) -> Body {
    let (mut body, mut block) = (Body::default(), Block::default());
    let mut end = Inst::new(InstKind::Effect, Scalar::BOOL.into(), []);
    body.insts.reserve(parts.len() + 8);
    for (part, value) in parts.iter().zip((0..).map(ValueId)) {
        body.add(match *part {
            Part::Literal(kind, scalar) => Inst::new(kind, scalar.into(), []),
            Part::Leaf(scalar, is_defined, _) => {
                let mut leaf = Inst::new(InstKind::External, scalar.into(), []);
                is_defined.then(|| leaf.promise().defined = true);
                leaf
            }
            Part::Op { op, scalar, flags, ref operands, is_directed, is_used_outside, .. } => {
                let operands = operands.iter().map(|&part| ValueId(part.into()));
                let mut inst = Inst::new(InstKind::Op(op), scalar.into(), operands);
                (inst.flags, inst.is_directed) = (flags, is_directed);
                block.insts.push(value);
                end.operands.extend(is_used_outside.then_some(value));
                inst
            }
        });
    }
    for (part, value) in parts.iter().zip((0..).map(ValueId)) {
        if let Part::Op { is_itself: false, .. } = part {
            let plain = body.add(body[value].clone());
            (body[value].kind, body[value].flags) = (InstKind::Unique, 0);
            body[value].promise().refined_by = Some(plain);
        }
    }
    block.insts.push(body.add(end));
    body.blocks.push(block);
    body
}
