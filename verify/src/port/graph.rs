//! Two functions in one graph, where what they compute alike is one vertex.
//!
//! Whatever is no op, such as a call, a load or a phi, is a variable. The n-th of its kind in the
//! target is taken for the n-th in the source, and their operands are places where the two may differ.

use std::hash::BuildHasher;

use egret_rules::model::{Action, Exit, Function, Lane, Step};
use egret_rules::{Library, MAX_WIDTH, Scalar};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::tree::{Node, Tree};

/// The rule language allows no larger side.
const MAX_TERMS: usize = 60;

pub(super) struct Vertex {
    pub node: Node,
    pub ty: Scalar,
    pub operands: Vec<usize>,
    /// A hash of its ops alone, which the lanes of a vector have in common.
    pub skeleton: u64,
    pub has_poison: bool,
}

/// When an op of the target is one of the source.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sameness {
    EqualFlags,
    NoFewerFlags,
}

/// The operands of each step that is no op, and of each exit, by its kind and its number in that kind.
pub(super) type Uses = Vec<((String, usize), Vec<usize>)>;

pub(super) struct Graph<'a> {
    pub library: &'a Library,
    pub vertices: Vec<Vertex>,
    /// How many of the vertices are the source's, once that has been read.
    pub source_size: Option<usize>,
    pub sameness: Sameness,
    /// Variables that are never poison.
    pub defined: FxHashSet<usize>,
    /// For a variable with an attribute such as `range`, a term that is poison outside it.
    pub promises: FxHashMap<usize, usize>,
    alike: FxHashMap<(Node, Scalar, Vec<usize>), Vec<usize>>,
    variables: FxHashMap<(String, usize), usize>,
}

fn kind(function: &Function, step: &Step) -> Option<String> {
    let what = match &step.action {
        Action::Require | Action::RequireDefined | Action::Access(_) => return None,
        Action::Inexact(_) | Action::Nothing => return None,
        Action::Call(call) => call.name.clone(),
        Action::Result(lane) => format!("{lane} of {}", kind(function, &function[step.operands[0]])?),
        Action::Phi(_) => "phi".to_owned(),
        Action::Allocate { .. } => "allocate".to_owned(),
        other => format!("{other:?}"),
    };
    Some(format!("{what} {}", step.ty))
}

/// The value under an attribute: a reader writes one as a choice of poison within one instruction.
fn promised(function: &Function, step: &Step) -> Option<Lane> {
    let [condition, value, otherwise] = step.operands[..] else { return None };
    let is_attribute = function[otherwise].action == Action::Poison
        && matches!(function[condition].action, Action::Op(..))
        && function[condition].label == step.label;
    is_attribute.then_some(value)
}

impl<'a> Graph<'a> {
    pub fn new(library: &'a Library, sameness: Sameness) -> Self {
        let (vertices, defined, promises, alike, variables) = Default::default();
        Self { library, vertices, source_size: None, sameness, defined, promises, alike, variables }
    }

    /// Adds the source, and on the next call the target.
    pub fn read(&mut self, function: &Function) -> Uses {
        let (mut lanes, mut counts, mut opaque) = (Vec::new(), FxHashMap::default(), Vec::new());
        let mut numbered = |kind: String| {
            let count: &mut usize = counts.entry(kind.clone()).or_default();
            *count += 1;
            (kind, *count)
        };
        let is_source = self.source_size.is_none();
        for step in &function.steps {
            let operands = || step.operands.iter().map(|lane| lanes[lane.index()]).collect::<Vec<usize>>();
            let is_narrow = |ty: Scalar| ty.width() <= MAX_WIDTH;
            let fits = is_narrow(step.ty) && step.operands.iter().all(|&lane| is_narrow(function[lane].ty));
            let vertex = match step.action {
                Action::Constant(bits) if fits && step.ty != Scalar::Pointer => {
                    self.add(Node::Constant(bits), step.ty, Vec::new())
                }
                Action::Poison => self.add(Node::Poison, step.ty, Vec::new()),
                Action::Op(op, flags) if fits => {
                    let vertex = self.add(Node::Op(op, flags), step.ty, operands());
                    let value = promised(function, step).map(|lane| lanes[lane.index()]);
                    if let Some(value) = value.filter(|_| is_source) {
                        self.promises.insert(value, vertex);
                    }
                    value.unwrap_or(vertex)
                }
                Action::RequireDefined if is_source => {
                    self.defined.extend(operands());
                    usize::MAX
                }
                _ => kind(function, step).map_or(usize::MAX, |kind| {
                    let key = numbered(kind);
                    opaque.push((key.clone(), step.operands.clone()));
                    let fresh = Node::Variable(self.vertices.len());
                    let known = self.variables.get(&key).copied();
                    let vertex = known.unwrap_or_else(|| self.add(fresh, step.ty, Vec::new()));
                    self.variables.insert(key, vertex);
                    vertex
                }),
            };
            lanes.push(vertex);
        }
        for block in &function.blocks {
            match &block.exit {
                Exit::Return(results) => opaque.push((numbered("return".to_owned()), results.clone())),
                Exit::Branch(cases, _) if !cases.is_empty() => {
                    opaque.push((numbered("branch".to_owned()), cases.iter().map(|case| case.0).collect()))
                }
                _ => {}
            }
        }
        self.source_size.get_or_insert(self.vertices.len());
        let resolve = |operands: Vec<Lane>| operands.iter().map(|lane| lanes[lane.index()]).collect();
        opaque.into_iter().map(|(key, operands)| (key, resolve(operands))).collect()
    }

    pub fn add(&mut self, node: Node, ty: Scalar, mut operands: Vec<usize>) -> usize {
        let (mut shape, mut unordered, mut flags) = (node, operands.clone(), 0);
        if let Node::Op(op, set) = node {
            (shape, flags) = (Node::Op(op, 0), set);
            if self.library.op(op).is_commutative() {
                unordered.sort_unstable();
                operands
                    .sort_by_key(|&it| matches!(self.vertices[it].node, Node::Constant(_) | Node::Poison));
            }
        }
        let alike = self.alike.entry((shape, ty, unordered)).or_default();
        let may_gain = self.source_size.is_some() && self.sameness == Sameness::NoFewerFlags;
        let has_fewer = |&&other: &&usize| {
            may_gain && matches!(self.vertices[other].node, Node::Op(_, set) if set & !flags == 0)
        };
        let equal = alike.iter().find(|&&other| self.vertices[other].node == node);
        if let Some(&found) = equal.or_else(|| alike.iter().find(has_fewer)) {
            return found;
        }
        // No rule may create a `freeze`. A target mostly has one for the sake of `undef`, which the
        // engine keeps out of the rules' way.
        if let (Node::Op(op, _), Some(_), &[operand]) = (node, self.source_size, &operands[..])
            && self.library.op(op).has_choice()
        {
            return operand;
        }
        let below = || operands.iter().map(|&operand| &self.vertices[operand]);
        let skeleton = match shape {
            Node::Op(op, _) => {
                FxBuildHasher.hash_one((op, below().map(|it| it.skeleton).collect::<Vec<_>>()))
            }
            _ => matches!(node, Node::Variable(_)).into(),
        };
        let has_poison = node == Node::Poison || below().any(|it| it.has_poison);
        alike.push(self.vertices.len());
        self.vertices.push(Vertex { node, ty, operands, skeleton, has_poison });
        self.vertices.len() - 1
    }

    /// The term of `root`, with a variable where `stops` says so; `None` if it is too large for a rule.
    pub fn tree(&self, root: usize, stops: &dyn Fn(usize) -> bool) -> Option<Tree> {
        self.tree_within(root, stops, &mut { MAX_TERMS })
    }

    fn tree_within(&self, at: usize, stops: &dyn Fn(usize) -> bool, room: &mut usize) -> Option<Tree> {
        *room = room.checked_sub(1)?;
        let Vertex { node, ty, ref operands, .. } = self.vertices[at];
        if !operands.is_empty() && stops(at) {
            return Some(Tree::leaf(Node::Variable(at), ty));
        }
        let operands = operands.iter().map(|&operand| self.tree_within(operand, stops, room));
        Some(Tree { node, ty, operands: operands.collect::<Option<_>>()? })
    }
}
