//! Walks a function after saturation, and replaces each instruction whose class has a better term.

use egg::Id;
use egret_rules::{Flags, InstKind, Library, ValueId};
use smallvec::SmallVec;

use super::editor::{Editor, Place};
use super::ledger::Ledger;
use super::numbering::{Merging, Numbering};
use super::plan::Plan;
use super::window::Builder;
use crate::cost::{CostModel, Host, Objective};
use crate::explain::Journal;
use crate::extract::Chooser;
use crate::graph::Graph;
use crate::islands::Standing;
use crate::node::{Head, Node};

/// A class remembers this many of the values that can stand for it.
const MAX_HOLDERS: usize = 4;

/// Everything that decides between terms.
#[derive(Clone, Copy)]
pub(crate) struct Strategy<'a> {
    pub library: &'a Library,
    pub costs: &'a dyn CostModel,
    /// That of `costs`.
    pub objective: Objective,
    /// The function's [`egret_rules::Body::shape_sizes`].
    pub shape_sizes: &'a [u64],
    pub extractor: Chooser<'a>,
    pub host: &'a dyn Host,
}

/// For each class, values of the function that refine it once they have only the given flags.
pub(super) struct Holders(Vec<SmallVec<[(ValueId, Flags); 2]>>);

impl Holders {
    pub fn of(&self, class: Id) -> impl Iterator<Item = (ValueId, Flags)> {
        self.0[usize::from(class)].iter().copied()
    }

    fn add(&mut self, editor: &Editor, class: Id, holder: (ValueId, Flags), at: Place) {
        let holders = &mut self.0[usize::from(class)];
        holders.retain(|known| *known != holder && editor.is_available(known.0, at));
        holders.truncate(MAX_HOLDERS - 1);
        holders.push(holder);
    }
}

/// A function's graph after saturation.
pub(crate) struct Saturated<'a> {
    pub graph: &'a Graph<'a>,
    /// The node of each value.
    pub classes: &'a [Option<Id>],
    /// What the rules that were asked about have added: each rule, the class that it matched, and its result.
    pub offers: &'a [(usize, Id, Id)],
    /// Empty if nothing was left out of the graph.
    pub standings: &'a [Standing],
}

/// Returns whether value numbering found something that the graph did not know.
pub(crate) fn place(
    editor: &mut Editor,
    saturated: Saturated,
    strategy: Strategy,
    journal: Option<&mut Journal>,
) -> bool {
    let Saturated { graph, classes, offers, standings } = saturated;
    let holders = Holders(vec![SmallVec::new(); graph.size()]);
    let ledger = (strategy.objective != Objective::Count).then(|| Ledger::new(editor, strategy));
    let mut placer =
        Placer { graph, classes, offers, standings, strategy, holders, ledger, journal, found_more: false };
    let mut numbering = Numbering::new(strategy.library, Merging::AnyFlags, editor.body.insts.len());
    numbering.walk(editor, |numbering, editor, value| placer.visit(numbering, editor, value));
    placer.found_more
}

pub(super) struct Placer<'a> {
    pub graph: &'a Graph<'a>,
    classes: &'a [Option<Id>],
    pub offers: &'a [(usize, Id, Id)],
    standings: &'a [Standing],
    pub strategy: Strategy<'a>,
    pub holders: Holders,
    /// `None` where instructions are only counted.
    pub ledger: Option<Ledger>,
    journal: Option<&'a mut Journal>,
    found_more: bool,
}

impl<'a> Placer<'a> {
    pub fn builder<'b>(&'b self, editor: &'b Editor, place: Place) -> Builder<'b, 'a> {
        let Self { graph, strategy, ref holders, ref ledger, .. } = *self;
        Builder { editor, graph, holders, strategy, ledger: ledger.as_ref(), place }
    }

    pub fn node_of(&self, value: ValueId) -> Option<Id> {
        *self.classes.get(value.index())?
    }

    pub fn class_of(&self, value: ValueId) -> Option<Id> {
        Some(self.graph.find(self.node_of(value)?))
    }

    fn visit(&mut self, numbering: &mut Numbering, editor: &mut Editor, value: ValueId) {
        let (Some(place), class) = (editor.place(value), self.class_of(value)) else { return };
        self.ledger.iter_mut().for_each(|ledger| ledger.update(editor, self.strategy, value));
        let is_op = matches!(editor.body[value].kind, InstKind::Op(_));
        // A literal or an operand beats even a repeated instruction.
        let collapses = class.is_some_and(|class| self.graph.class(class).shortcut.is_some());
        let mut replaced = collapses && self.improve(numbering, editor, value, place);
        let key = numbering.key_of(editor, value, place.block);
        if !replaced && numbering.merge(editor, value, &key, place) {
            self.found_more |= class.is_some() && class != self.class_of(editor.body.resolve(value))
                || self.standings.get(value.index()).is_some_and(|&it| it != Standing::Open);
            self.journal.iter_mut().for_each(|journal| journal.note(value, "value numbering"));
            replaced = true;
        }
        if !replaced && (collapses || !self.improve(numbering, editor, value, place)) {
            numbering.record_as(key, value);
            if is_op {
                editor.update_depth(value);
                self.offer_without_flags(editor, value, place);
            }
        }
        if let Some(class) = class {
            self.holders.add(editor, class, (editor.body.resolve(value), Flags::MAX), place);
        }
    }

    /// A rule's right side often repeats a part of its left side, but without that part's flags.
    fn offer_without_flags(&mut self, editor: &Editor, value: ValueId, place: Place) {
        let inst = &editor.body[value];
        let (InstKind::Op(op), 1..) = (inst.kind, inst.flags) else { return };
        let children =
            editor.body.operands(value).map(|operand| self.class_of(operand)).collect::<Option<_>>();
        let plain = children
            .and_then(|children| self.graph.lookup(Node::new(Head::Op(op, 0, None), inst.ty, children)));
        if let Some(class) = plain {
            self.holders.add(editor, class, (value, 0), place);
        }
    }

    fn improve(
        &mut self,
        numbering: &mut Numbering,
        editor: &mut Editor,
        value: ValueId,
        place: Place,
    ) -> bool {
        let (graph, strategy, ledger) = (self.graph, self.strategy, self.ledger.as_ref());
        let Some(class) = self.class_of(value).filter(|_| editor.uses(value) > 0) else { return false };
        if editor.body[value].kind == InstKind::Phi {
            return self.fold_phi(editor, value, class);
        }
        let is_alone = match graph.nodes(class) {
            [only] => !matches!(only.head, Head::Leaf(leaf) if leaf != value),
            _ => false,
        };
        if is_alone && graph.class(class).edges.is_empty() && self.holders.of(class).next().is_none() {
            return false;
        }
        let window = self.builder(editor, place).build(value, class);
        let Some(nodes) = strategy.extractor.choose(&window.problem) else {
            return false;
        };
        let plan = Plan::new(editor, numbering, strategy, &window, &nodes)
            .filter(|plan| plan.pays(editor, strategy, ledger, &window));
        if let Some(journal) = self.journal.take() {
            let winner = plan.as_ref().map(|plan| plan.costs(editor, strategy, ledger, &window)[1]);
            self.weigh_offers(journal, (editor, numbering), value, winner);
            journal.pending.extend(plan.is_some().then(|| (value, self.reasons(&window, &nodes))));
            self.journal = Some(journal);
        }
        let Some(plan) = plan else { return false };
        let made = plan.commit(editor, numbering);
        self.ledger.iter_mut().for_each(|ledger| ledger.enter(editor, strategy, value, &made));
        true
    }

    /// No instruction can go before a phi, so only a literal replaces one.
    fn fold_phi(&mut self, editor: &mut Editor, phi: ValueId, class: Id) -> bool {
        let simplest = self.graph.simplest(class);
        if self.graph.class(simplest).literal.is_none() {
            return false;
        }
        self.journal.iter_mut().for_each(|journal| journal.note(phi, "known bits and ranges"));
        let literal = editor.literal_of(self.graph, simplest);
        editor.replace(phi, literal);
        true
    }
}
