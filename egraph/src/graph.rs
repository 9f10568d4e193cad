//! An e-graph with one-way edges.
//!
//! A class denotes a function from the leaves to a value, poison, or undefined behaviour. All its
//! nodes denote the same one; egg keeps that closed under congruence. An edge from A to B says
//! that B refines A. Facts flow against the edges, and a class that they pin to a constant or to
//! poison gets an edge there, so those classes never hold anything else.

use egg::{Analysis, DidMerge, EGraph, Id};
use egret_rules::{Library, Scalar, Type, Value, ValueId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::analysis::{Facts, OpAnalysis};
use crate::explain::Trail;
use crate::node::{Birth, Head, Node};
use crate::recording::Step;
use crate::refinements::Refinements;

/// Around a cycle a range can shrink by one at a time, so a class's facts change only so often.
const MAX_FACT_UPDATES: u8 = 12;

/// Unions can close shortcuts into a ring, so only so many are followed.
const MAX_SHORTCUTS: usize = 16;

pub(crate) struct Class {
    pub ty: Type,
    pub facts: Facts,
    /// The constant or poison that is this class's one node.
    pub literal: Option<Head>,
    /// Classes that may stand for this one.
    pub edges: SmallVec<[Id; 2]>,
    /// Classes that this one may stand for.
    pub sources: SmallVec<[Id; 2]>,
    /// The end of an edge that is so plainly better that matching may go straight there.
    pub shortcut: Option<Id>,
    fact_updates: u8,
    /// The lowest id of its nodes.
    eldest: Id,
}

/// Records each union that egg makes, as the class kept and the class gone.
#[derive(Default)]
struct UnionLog(Vec<(Id, Id)>);

impl Analysis<Node> for UnionLog {
    type Data = Id;

    fn make(_: &mut EGraph<Node, Self>, _: &Node, id: Id) -> Id {
        id
    }

    fn merge(&mut self, kept: &mut Id, gone: Id) -> DidMerge {
        self.0.push((*kept, gone));
        DidMerge(false, false)
    }
}

/// The classes that changed since it was last taken. The ids may be stale.
#[derive(Default)]
pub(crate) struct Changes {
    /// The ids that new nodes were made for.
    pub grown: Vec<Id>,
    /// They have new edges or facts, or are the union of two that were matched before.
    pub informed: Vec<Id>,
}

impl Changes {
    pub fn everything(graph: &Graph) -> Self {
        Self { grown: (0..graph.size()).map(Id::from).collect(), informed: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.grown.is_empty() && self.informed.is_empty()
    }

    pub fn append(&mut self, later: Self) {
        self.grown.extend(later.grown);
        self.informed.extend(later.informed);
    }
}

pub(crate) struct Graph<'a> {
    pub library: &'a Library,
    pub analyses: &'a [OpAnalysis<'a>],
    egg: EGraph<Node, UnionLog>,
    /// By id. Only the entries of canonical ids are current.
    classes: Vec<Class>,
    /// Classes whose facts have yet to reach their users.
    unpropagated: Vec<Id>,
    has_unions: bool,
    /// The size at the last rebuild. No later node has been matched.
    settled: usize,
    /// The constants that are no splats, where `None` is poison.
    vectors: IndexSet<Box<[Option<u128>]>, FxBuildHasher>,
    /// Why each union and edge was made, if anyone is to be told.
    pub trail: Option<Box<Trail>>,
    /// The matches that added something, if the saturation is recorded.
    pub steps: Option<Vec<Step>>,
    pub refinements: Refinements,
    pub changes: Changes,
    pub edge_count: usize,
}

impl<'a> Graph<'a> {
    pub fn new(library: &'a Library, analyses: &'a [OpAnalysis<'a>]) -> Self {
        let (unpropagated, vectors, changes) = Default::default();
        Self {
            library,
            analyses,
            egg: EGraph::default(),
            classes: Vec::with_capacity(16),
            unpropagated,
            has_unions: false,
            settled: 0,
            vectors,
            trail: None,
            steps: None,
            refinements: Refinements::Edges,
            changes,
            edge_count: 0,
        }
    }

    /// How many nodes were ever added. Every id is below this.
    pub fn size(&self) -> usize {
        self.classes.len()
    }

    pub fn find(&self, id: Id) -> Id {
        self.egg.find(id)
    }

    pub fn class(&self, id: Id) -> &Class {
        &self.classes[usize::from(self.find(id))]
    }

    /// [`Self::class`] of an id that is canonical.
    pub fn canonical_class(&self, id: Id) -> &Class {
        &self.classes[usize::from(id)]
    }

    pub fn ty(&self, id: Id) -> Type {
        self.classes[usize::from(id)].ty
    }

    pub fn nodes(&self, id: Id) -> &[Node] {
        &self.egg[id].nodes
    }

    /// The node that `id` was made for, with its children as they were then.
    pub fn original(&self, id: Id) -> &Node {
        self.egg.id_to_node(id)
    }

    pub fn has_vectors(&self) -> bool {
        !self.vectors.is_empty()
    }

    /// The lanes of a class that is a constant but no splat.
    pub fn lanes(&self, id: Id) -> Option<&[Option<u128>]> {
        let Some(Head::Lanes(number)) = self.class(id).literal else { return None };
        Some(&self.vectors[number as usize])
    }

    /// The classes of the nodes that have `id` as a child, with repeats.
    pub fn users(&self, id: Id) -> impl Iterator<Item = Id> {
        self.egg[id].parents().map(|parent| self.find(parent))
    }

    /// The canonical class at the end of `id`'s shortcuts.
    pub fn simplest(&self, id: Id) -> Id {
        let mut id = self.find(id);
        for _ in 0..MAX_SHORTCUTS {
            let Some(next) = self.classes[usize::from(id)].shortcut else { break };
            id = self.find(next);
        }
        id
    }

    pub fn lookup(&self, node: Node) -> Option<Id> {
        self.egg.lookup(self.normalised(node))
    }

    pub fn add_leaf(&mut self, value: ValueId, ty: Type, facts: Facts) -> Id {
        self.insert(Node::leaf(Head::Leaf(value), ty), Some(facts))
    }

    pub fn add(&mut self, node: Node) -> Id {
        if self.refinements == Refinements::UnsoundUnions
            && let Head::Op(op, 1.., identity) = node.head
        {
            let plain = self.add(Node { head: Head::Op(op, 0, identity), ..node.clone() });
            let flagged = self.insert(self.normalised(node), None);
            self.union(plain, flagged);
            return flagged;
        }
        self.insert(self.normalised(node), None)
    }

    /// The constant with these lanes, or with this one in each.
    pub fn add_constant(&mut self, lanes: &[Option<u128>], ty: Type) -> Id {
        let head = match lanes[0] {
            first if lanes.iter().all(|&lane| lane == first) => first.map_or(Head::Poison, Head::constant),
            _ => Head::Lanes(self.vectors.insert_full(lanes.into()).0 as u32),
        };
        self.insert(Node::leaf(head, ty), None)
    }

    fn normalised(&self, mut node: Node) -> Node {
        node.children.iter_mut().for_each(|child| *child = self.find(*child));
        if matches!(node.head, Head::Op(op, ..) if self.library.op(op).is_commutative()) {
            node.children.sort_unstable();
        }
        node
    }

    fn insert(&mut self, mut node: Node, facts: Option<Facts>) -> Id {
        let (head, ty) = (node.head, node.ty);
        node.birth = Birth(self.size().into());
        let id = self.egg.add_uncanonical(node);
        if usize::from(id) == self.classes.len() {
            let facts = facts.unwrap_or_else(|| self.facts_of(self.egg.id_to_node(id)));
            let literal = matches!(head, Head::Constant(..) | Head::Lanes(_) | Head::Poison).then_some(head);
            let (edges, sources) = Default::default();
            self.classes.push(Class {
                ty,
                facts,
                literal,
                edges,
                sources,
                shortcut: None,
                fact_updates: 0,
                eldest: id,
            });
            if matches!(head, Head::Op(..)) {
                self.changes.grown.push(id);
            }
            self.fold(id);
        }
        id
    }

    fn facts_of(&self, node: &Node) -> Facts {
        let width = node.ty.scalar.width();
        match (node.head, node.head.bits()) {
            (_, Some(bits)) => Facts { never_poison: true, ..Facts::exactly(bits, width) },
            (Head::Lanes(number), _) => Facts::of_lanes(&self.vectors[number as usize], width),
            (Head::Poison, _) => Facts::poison(width),
            (Head::Op(op, flags, _), _) => {
                let (mut facts, mut scalars) =
                    (SmallVec::<[Facts; 4]>::new(), SmallVec::<[Scalar; 4]>::new());
                for class in node.children.iter().map(|&child| self.class(child)) {
                    facts.push(class.facts);
                    scalars.push(class.ty.scalar);
                }
                self.analyses[op.index()].facts(flags, &facts, &scalars, node.ty.scalar)
            }
            _ => Facts::unknown(width),
        }
    }

    /// Gives the class a shortcut to the literal that its facts allow, if they allow only one.
    fn fold(&mut self, id: Id) {
        let class = self.class(id);
        let lanes: SmallVec<[Option<u128>; 1]> = match class.facts.constant() {
            _ if class.literal.is_some() => return,
            _ if self.refinements == Refinements::Ignored && !self.folds_exactly(id) => return,
            _ if class.facts.is_poison() => smallvec::smallvec![None],
            Some(bits) => smallvec::smallvec![Some(bits)],
            None if self.has_vectors()
                && let Some(lanes) = self.fold_lanes(self.original(id)) =>
            {
                lanes
            }
            None => return,
        };
        let literal = self.add_constant(&lanes, class.ty);
        let step = self.trail.is_some().then(|| Trail::folding(self, id, literal));
        if self.add_shortcut(id, literal) {
            self.trail.iter_mut().zip(step).for_each(|(trail, step)| trail.add_step(step, literal, false));
        }
    }

    /// Whether the one value that a class's facts allow is equal to it, and does not only refine it.
    fn folds_exactly(&self, id: Id) -> bool {
        let children = &self.original(id).children;
        self.class(id).facts.never_poison
            || !children.is_empty()
                && children.iter().all(|&it| self.class(self.simplest(it)).literal.is_some())
    }

    /// The lanes of an op on constants. One that is undefined is as good as poison.
    fn fold_lanes(&self, node: &Node) -> Option<SmallVec<[Option<u128>; 1]>> {
        let Head::Op(op, flags, None) = node.head else { return None };
        let children: SmallVec<[Id; 3]> = node.children.iter().map(|&child| self.simplest(child)).collect();
        let count = children.iter().find_map(|&child| self.lanes(child))?.len();
        let scalars: SmallVec<[Scalar; 4]> =
            children.iter().map(|&child| self.class(child).ty.scalar).collect();
        let (op, is_number) = (self.library.op(op), |scalar: &Scalar| matches!(scalar, Scalar::Int(_)));
        let types = op.instantiate(&scalars, node.ty.scalar).filter(|types| types.iter().all(is_number))?;
        let lane = |lane: usize| {
            let operand = |&child: &Id| {
                let bits = self.lanes(child).map_or(self.class(child).literal?.bits(), |lanes| lanes[lane]);
                Some(Value::integer(bits.unwrap_or(0), bits.is_none().into()))
            };
            let outcome =
                op.fold(&types, flags, &children.iter().map(operand).collect::<Option<SmallVec<[_; 3]>>>()?);
            Some((outcome.undefined | outcome.value.poison == 0).then_some(outcome.value.bits))
        };
        (0..count).map(lane).collect()
    }

    /// Records that the two classes are equal. Neither is a literal.
    pub fn union(&mut self, a: Id, b: Id) -> bool {
        let changed = self.egg.union(a, b);
        self.has_unions |= changed;
        changed
    }

    /// Records that `to` refines `from`.
    pub fn add_edge(&mut self, from: Id, to: Id) -> bool {
        let (from, to) = (self.find(from), self.find(to));
        if from == to || self.class(from).edges.iter().any(|&known| self.find(known) == to) {
            return false;
        }
        self.classes[usize::from(from)].edges.push(to);
        if self.class(to).literal.is_none() {
            self.classes[usize::from(to)].sources.push(from);
        }
        self.edge_count += 1;
        self.changes.informed.push(from);
        self.learn(from, Facts { never_poison: false, ..self.class(to).facts });
        true
    }

    /// Records that `to` refines `from` and is a literal or a part of it.
    pub fn add_shortcut(&mut self, from: Id, to: Id) -> bool {
        let (from, to) = (self.find(from), self.simplest(to));
        if from != to && self.class(self.simplest(from)).literal.is_none() {
            self.classes[usize::from(from)].shortcut = Some(to);
            self.changes.informed.push(from);
        }
        self.add_edge(from, to)
    }

    pub fn forget_edges(&mut self) {
        for class in &mut self.classes {
            (class.edges, class.sources, class.shortcut) = Default::default();
        }
    }

    /// Hides the nodes of a class that `redundant` picks from matching and extraction.
    pub fn hide(&mut self, id: Id, redundant: impl Fn(&Self, &Node) -> bool) {
        let mut nodes = std::mem::take(&mut self.egg[id].nodes);
        nodes.retain(|node| !redundant(self, node));
        self.egg[id].nodes = nodes;
    }

    /// Adds to what is known of a class. Its users hear of it at the next rebuild.
    pub fn learn(&mut self, id: Id, facts: Facts) {
        let id = self.find(id);
        let class = &mut self.classes[usize::from(id)];
        let sharper = class.facts.meet(&facts, class.ty.scalar.width());
        if sharper != class.facts && class.fact_updates < MAX_FACT_UPDATES {
            class.facts = sharper;
            class.fact_updates += 1;
            self.unpropagated.push(id);
            self.changes.informed.push(id);
        }
    }

    /// Restores congruence, and brings all facts up to date.
    pub fn rebuild(&mut self) {
        if std::mem::take(&mut self.has_unions) {
            // egg times each rebuild with a clock that takes milliseconds to calibrate.
            quanta::with_clock(&quanta::Clock::mock().0, || self.egg.rebuild());
        }
        for (kept, gone) in std::mem::take(&mut self.egg.analysis.0) {
            let congruence = self.trail.as_ref().and_then(|trail| trail.congruence(self, kept, gone));
            self.trail
                .iter_mut()
                .zip(congruence)
                .for_each(|(trail, (step, to))| trail.add_step(step, to, true));
            self.absorb(self.find(kept), gone);
        }
        while let Some(id) = self.unpropagated.pop() {
            let id = self.find(id);
            self.fold(id);
            let users: Vec<Id> = self.egg[id].parents().collect();
            for user in users {
                self.learn(user, self.facts_of(self.egg.id_to_node(user)));
            }
            let facts = Facts { never_poison: false, ..self.class(id).facts };
            for source in self.class(id).sources.clone() {
                self.learn(source, facts);
            }
        }
        self.settled = self.size();
    }

    fn absorb(&mut self, kept: Id, gone: Id) {
        let old = &mut self.classes[usize::from(gone)];
        let (facts, shortcut, eldest) = (old.facts, old.shortcut, old.eldest);
        let (edges, sources) = (std::mem::take(&mut old.edges), std::mem::take(&mut old.sources));
        let class = &mut self.classes[usize::from(kept)];
        class.edges.extend(edges);
        class.sources.extend(sources);
        let sides = [(class.eldest, class.facts), (eldest, facts)];
        class.eldest = class.eldest.min(eldest);
        if class.facts != facts {
            class.facts = class.facts.meet(&facts, class.ty.scalar.width());
            self.unpropagated.push(kept);
        }
        // Mostly a class only gains a new node, and what was matched in it need not be matched again.
        let mut matched = sides.iter().filter(|(eldest, _)| usize::from(*eldest) < self.settled);
        if matched.next().is_some_and(|(_, facts)| *facts != class.facts) || matched.next().is_some() {
            self.changes.informed.push(kept);
        }
        let leads_elsewhere = |target: &Id| self.find(*target) != kept;
        let shortcut = self.class(kept).shortcut.filter(leads_elsewhere).or(shortcut.filter(leads_elsewhere));
        self.classes[usize::from(kept)].shortcut = shortcut;
    }
}
