//! Takes one function through the stages.

use std::cell::OnceCell;
use std::time::Instant;

use egret_rules::{Body, Inst, ValueId};
use rustc_hash::FxHashSet;

use crate::analysis::consult;
use crate::cost::{Objective, Probes};
use crate::directed::Rewriter;
use crate::dump::dump;
use crate::edit::{Editor, Flow, Saturated, Strategy, number_values, place, remove_dead};
use crate::engine::Engine;
use crate::focus::Digests;
use crate::graph::{Changes, Graph};
use crate::import::import;
use crate::islands::Settlement;
use crate::memo::Digest;
use crate::recording::Camera;
use crate::saturate::{Limits, Scheduled, saturate};
use crate::search::{self, Effort};
use crate::stats::{Stats, Stop};
use crate::{control, demand, lanes, memory};

/// Placement can show two leaves to be one value, which opens new matches, or shrink a function
/// that was too large for its budget. It is then saturated again, up to this many times in all.
const MAX_PASSES: usize = 4;

/// A function with fewer instructions goes round again whenever it has shrunk, and as a whole, since that costs little.
const SMALL: usize = 64;

/// A pass costs in proportion to the function, and gains in proportion to what the last one did. So a hurried
/// function gets another only if it has lost one instruction in this many.
const WORTH_ANOTHER_PASS: usize = 100;

/// One function on its way through the stages.
pub(crate) struct Run<'a> {
    engine: &'a Engine<'a>,
    strategy: Strategy<'a>,
    body: Body,
    flow: Flow,
    /// See [`Engine::hurries`].
    hurries: bool,
    stats: Stats,
    /// What the last saturation has seen all of.
    seen: Option<Digests>,
    /// What tells the host from others.
    host: OnceCell<Digest>,
    /// Whether restructuring has found nothing to do, and nothing has changed since.
    is_restructured: bool,
}

impl<'a> Run<'a> {
    pub fn new(engine: &'a Engine<'a>, strategy: Strategy<'a>, body: Body, stats: Stats) -> Self {
        let (flow, hurries, host) = (Flow::new(&body), engine.hurries(&body), OnceCell::new());
        Self { engine, strategy, body, flow, hurries, stats, seen: None, host, is_restructured: false }
    }

    pub fn finish(mut self, rewriter: &mut Rewriter) -> (Body, Stats, Stop) {
        self.stage(Self::remove_dead);
        // Directed rules see the function as it was written, and again after each change.
        let mut rewrite = |run: &mut Self| {
            let changed = rewriter.run(&mut run.body, &mut run.flow, &mut run.stats);
            run.is_restructured &= !changed;
            changed
        };
        self.stage(&mut rewrite);
        self.stage(Self::number);
        self.stage(&mut rewrite);
        self.restructure();
        let mut worst_stop = Stop::Saturated;
        for pass in 0..MAX_PASSES {
            let size_before = self.body.size();
            let (settlement, size) = (self.stage(Self::settle), self.body.size());
            let (stop, found_more) = self.stage(|run| run.saturate(pass, settlement.as_ref()));
            worst_stop = worst_stop.max(stop).max(settlement.as_ref().map_or(stop, |it| it.stop));
            let is_small = size < SMALL && settlement.is_none();
            let has_more_room = (stop != Stop::Saturated || is_small) && self.body.size() < size;
            let may_gain = found_more
                | has_more_room
                | self.stage(&mut rewrite)
                | self.restructure()
                | self.search(pass);
            let loss = size_before.saturating_sub(self.body.size());
            if !may_gain || self.hurries && loss < size_before / WORTH_ANOTHER_PASS {
                break;
            }
        }
        (self.body, self.stats, worst_stop)
    }

    /// Runs `change`, and lets the journal put what it did into words.
    fn stage<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.stats.journal.is_some().then(|| self.body.clone());
        let result = change(self);
        if let (Some(journal), Some(before)) = (&mut self.stats.journal, before) {
            journal.settle(self.engine.library, &before, &self.body);
        }
        result
    }

    fn remove_dead(&mut self) {
        self.note_losses("it is unused", |run| remove_dead(&mut run.body, &run.flow), |_| true);
    }

    fn number(&mut self) {
        let number = |run: &mut Self| {
            let mut editor = Editor::new(&mut run.body, &run.flow);
            number_values(&mut editor, run.engine.library);
            editor.finish();
        };
        self.note_losses("value numbering", number, |inst| inst.replacement.is_some());
    }

    /// Runs `change`, and notes the instructions that it takes out and `is_noted` picks.
    fn note_losses(&mut self, name: &str, change: impl FnOnce(&mut Self), is_noted: fn(&Inst) -> bool) {
        let listed: Option<Vec<ValueId>> = self.stats.journal.is_some().then(|| self.body.listed().collect());
        change(self);
        if let (Some(journal), Some(listed)) = (&mut self.stats.journal, listed) {
            let staying: FxHashSet<ValueId> = self.body.listed().collect();
            let gone =
                listed.into_iter().filter(|value| !staying.contains(value) && is_noted(&self.body[*value]));
            gone.for_each(|value| journal.note(value, name));
        }
    }

    /// The changes that no rule can state, since they span lanes, objects or blocks.
    fn restructure(&mut self) -> bool {
        if !self.engine.restructures {
            return false;
        }
        let stage = |run: &mut Self, simplify: fn(&mut Body, &mut Flow, Strategy, &mut Stats) -> bool| {
            run.stage(|run| simplify(&mut run.body, &mut run.flow, run.strategy, &mut run.stats))
        };
        let mut changed = stage(self, lanes::simplify);
        if changed || !self.is_restructured {
            changed |= stage(self, memory::simplify) | stage(self, control::simplify);
        }
        self.is_restructured = !changed;
        changed
    }

    /// What holds only for some uses or places, and what the rules have left.
    fn search(&mut self, pass: usize) -> bool {
        if self.hurries && pass > 0 {
            return false;
        }
        let (Engine { library, analyses, findings: Some(findings), .. }, start) =
            (self.engine, Instant::now())
        else {
            return false;
        };
        let changed = self
            .stage(|run| demand::simplify(&mut run.body, &run.flow, library, analyses, &mut run.stats))
            | self.stage(|run| {
                let effort = if run.hurries { Effort::Quick } else { Effort::Thorough };
                search::simplify(
                    (findings, run.host()),
                    effort,
                    &mut run.body,
                    &run.flow,
                    run.strategy,
                    &mut run.stats,
                )
            });
        self.is_restructured &= !changed;
        self.stats.search_time += start.elapsed();
        changed
    }

    fn host(&self) -> Digest {
        let probes = || self.engine.probes.get_or_init(|| Probes::new(self.engine.library));
        *self.host.get_or_init(|| probes().identify(self.strategy.host))
    }

    /// Deals with the islands, unless their cost depends on their place.
    fn settle(&mut self) -> Option<Settlement> {
        let (engine, strategy, start) = (self.engine, self.strategy, Instant::now());
        (self.hurries && strategy.objective == Objective::Count).then_some(())?;
        let settlement = engine.trials.settle(
            engine,
            (strategy, self.host()),
            (&mut self.body, &self.flow),
            &mut self.stats,
        );
        self.is_restructured &= !settlement.has_changed;
        self.stats.saturation_time += start.elapsed();
        Some(settlement)
    }

    /// Also says whether placement found something that the graph did not know.
    fn saturate(&mut self, pass: usize, settlement: Option<&Settlement>) -> (Stop, bool) {
        let (engine, stats, start) = (self.engine, &mut self.stats, Instant::now());
        let standings = settlement.map_or(&[][..], |it| &it.standings);
        let inquest = engine.questions.as_ref().map(|(_, inquest)| inquest);
        let mut graph = Graph::new(engine.library, &engine.analyses);
        graph.trail = inquest.map(|_| Box::default());
        graph.refinements = engine.refinements;
        let is_recorded = engine
            .recorded
            .zip(self.body.names.as_ref())
            .is_some_and(|(is_wanted, names)| is_wanted(&names.function));
        graph.steps = is_recorded.then(Vec::new);
        let classes = import(&mut graph, &self.body, self.flow.dominators.preorder(), standings);
        consult(&engine.custom_analyses, &mut graph, &self.body, &classes);
        let examine = |graph: &Graph, stop, stats: &mut Stats| {
            inquest
                .iter()
                .zip(&mut stats.journal)
                .for_each(|(inquest, journal)| inquest.examine(graph, stop, journal))
        };
        graph.rebuild();
        let digests = (self.body.size() >= SMALL).then(|| Digests::new(&self.body));
        if let (Some(now), Some(seen)) = (&digests, &self.seen) {
            let grown = now.changed_since(seen, &self.body, &classes);
            graph.changes = Changes { informed: grown.clone(), grown };
        }
        examine(&graph, None, stats);
        let scheduled = engine.scheduler.map(|scheduler| Scheduled::new(scheduler, self.strategy));
        let mut camera = is_recorded.then(|| Camera {
            body: &self.body,
            nodes: &classes,
            strategy: self.strategy,
            frames: Vec::new(),
        });
        let limits = if settlement.is_some() { Limits::HURRIED } else { engine.limits };
        let mut growth = (engine.wants_growth && pass == 0).then(Vec::new);
        let stop = saturate(&mut graph, &engine.matchers, limits, scheduled, stats, &mut |graph| {
            camera.iter_mut().for_each(|camera| camera.shoot(graph));
            growth.iter_mut().for_each(|growth| growth.push(graph.size()));
        });
        stats.recordings.extend(camera.map(|camera| camera.finish(&mut graph, stop)));
        stats.add_growth(&growth.unwrap_or_default());
        self.seen = digests.filter(|_| stop != Stop::NodeLimit);
        examine(&graph, Some(stop), stats);
        stats.nodes += graph.size();
        stats.edges += graph.edge_count;
        stats.saturation_time += start.elapsed();
        if engine.wants_dumps && stats.dumps.is_empty() {
            stats.dumps.extend(dump(&graph, &self.body, &classes, self.strategy));
        }
        let offers = inquest.map(|inquest| inquest.offers(&graph)).unwrap_or_default();
        let mut editor = Editor::new(&mut self.body, &self.flow);
        let saturated = Saturated { graph: &graph, classes: &classes, offers: &offers, standings };
        let found_more = place(&mut editor, saturated, self.strategy, stats.journal.as_deref_mut());
        self.is_restructured &= !editor.finish();
        (stop, found_more)
    }
}
