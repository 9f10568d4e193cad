//! Files the directed rules, so that an instruction meets only those that could match it.

use egret_rules::{
    Body, InstKind, Library, OpId, Piece, ProvedRule, Purpose, Reference, StepKind, Term, TermKind, ValueId,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::instruction_of;

/// A view of a view counts, and no further one.
pub(super) const VIEW_DEPTH: usize = 2;

/// A set of ops, in which two may share a bit.
type OpSet = u128;

fn only(op: OpId) -> OpSet {
    1 << (op.index() % 128)
}

pub(super) struct DirectedRule<'a> {
    pub proved: ProvedRule<'a>,
    /// Its position among the engine's rules.
    pub number: usize,
    /// The steps of its left side; none if that is a term.
    pub steps: Vec<(StepKind, &'a [Term])>,
    pub references: [Vec<Reference>; 2],
    /// The ops directly below its root, or its last step.
    below: OpSet,
    needs_floats: bool,
}

impl DirectedRule<'_> {
    pub fn writes(&self) -> bool {
        self.references.iter().flatten().any(|reference| reference.writes)
    }
}

#[derive(Default)]
pub(crate) struct Directed<'a> {
    rules: Vec<DirectedRule<'a>>,
    /// The rewrites, by the kind of the last instruction that they match.
    rewrites: FxHashMap<InstKind, Vec<usize>>,
    /// The views, by the op that they show.
    views: FxHashMap<OpId, Vec<usize>>,
    /// The spellings, by the op that they write.
    spellings: FxHashMap<OpId, Vec<usize>>,
    /// For each op, itself and all that it can be viewed as.
    guises: Vec<OpSet>,
    /// The kinds of last instruction of the rewrites that can match in a function without floats.
    ends_without_floats: Vec<InstKind>,
}

impl<'a> Directed<'a> {
    /// Each rule comes with its position among the engine's.
    pub fn new(library: &Library, rules: Vec<(usize, ProvedRule<'a>)>) -> Self {
        let mut index = Self { guises: library.ops().map(|(op, _)| only(op)).collect(), ..Self::default() };
        for (position, (number, proved)) in rules.into_iter().enumerate() {
            let (rule, outline) = (proved.rule(), proved.rule().outline());
            // Only a sequence is read here. Any other rule waits until an instruction meets it.
            let (below, steps, references) = match outline.root {
                Some(root) => {
                    let operands = rule.pieces().skip(1).take(library.op(root).arity());
                    (
                        operands.filter_map(Piece::op).fold(0, |all, op| all | only(op)),
                        Vec::new(),
                        Default::default(),
                    )
                }
                None => {
                    let steps: Vec<(StepKind, &[Term])> = rule.left().steps().collect();
                    let terms = steps.last().filter(|it| it.0 != StepKind::Load).map_or(&[][..], |it| it.1);
                    let op = |term: &Term| if let TermKind::Op { op, .. } = term.kind { only(op) } else { 0 };
                    (terms.iter().map(op).fold(0, |all, op| all | op), steps, rule.references(library))
                }
            };
            index.rules.push(DirectedRule {
                proved,
                number,
                steps,
                references,
                below,
                needs_floats: rule.has_floats(),
            });
            match (rule.purpose(), outline.root, outline.result) {
                (Purpose::View, _, Some(shown)) => index.views.entry(shown).or_default().push(position),
                (Purpose::Spelling, Some(op), _) => index.spellings.entry(op).or_default().push(position),
                _ => {}
            }
        }
        let seen_as: FxHashMap<OpId, _> = index.views.keys().map(|&op| (op, index.seen_as(op))).collect();
        for (&shown, ops) in &seen_as {
            ops.iter().for_each(|op| index.guises[op.index()] |= only(shown));
        }
        for (position, directed) in index.rules.iter().enumerate() {
            let rule = directed.proved.rule();
            let kinds: SmallVec<[InstKind; 4]> = match rule.outline().root {
                _ if rule.purpose() != Purpose::Rewrite => continue,
                Some(op) => {
                    seen_as.get(&op).map_or(&[op][..], |ops| ops).iter().map(|&it| InstKind::Op(it)).collect()
                }
                None => {
                    directed.steps.last().and_then(|&(kind, _)| instruction_of(kind)).into_iter().collect()
                }
            };
            for kind in kinds {
                index.rewrites.entry(kind).or_default().push(position);
                if !directed.needs_floats && !index.ends_without_floats.contains(&kind) {
                    index.ends_without_floats.push(kind);
                }
            }
        }
        index
    }

    /// The ops that a pattern for `shown` may match.
    fn seen_as(&self, shown: OpId) -> SmallVec<[OpId; 16]> {
        let mut ops: SmallVec<[OpId; 16]> = smallvec![shown];
        for _ in 0..VIEW_DEPTH {
            for op in ops.clone() {
                ops.extend(self.views(op).filter_map(|view| view.proved.rule().outline().root));
            }
            ops.sort_unstable();
            ops.dedup();
        }
        ops
    }

    pub fn is_empty(&self) -> bool {
        self.rewrites.is_empty()
    }

    /// The rule at this position among the engine's, if it is directed.
    pub(super) fn numbered(&self, number: usize) -> Option<&DirectedRule<'a>> {
        self.rules.iter().find(|rule| rule.number == number)
    }

    fn filed<'s>(&'s self, positions: Option<&'s Vec<usize>>) -> impl Iterator<Item = &'s DirectedRule<'a>> {
        positions.into_iter().flatten().map(|&position| &self.rules[position])
    }

    /// Whether a rewrite that needs no floats may end somewhere in `body`.
    pub(super) fn may_apply_without_floats(&self, body: &Body) -> bool {
        let needs_none = |rule: &DirectedRule| !rule.needs_floats;
        let is_end = |value: ValueId| self.ends_without_floats.contains(&body.meaning(value).kind);
        body.listed().any(|value| is_end(value) && self.rewrites(body, value).any(needs_none))
    }

    /// The rewrites that may end at `last`, in their order.
    pub(super) fn rewrites(&self, body: &Body, last: ValueId) -> impl Iterator<Item = &DirectedRule<'a>> {
        let inst = body.meaning(last);
        let positions = self.rewrites.get(&inst.kind);
        let guises = |&operand: &ValueId| match body.meaning(body.resolve(operand)).kind {
            InstKind::Op(op) => self.guises[op.index()],
            _ => 0,
        };
        let below = positions.map_or(0, |_| inst.operands.iter().map(guises).fold(0, |all, ops| all | ops));
        self.filed(positions).filter(move |rule| rule.below & !below == 0)
    }

    /// Whether an instruction of `op` may have a view as `shown`.
    pub(super) fn may_show(&self, op: OpId, shown: OpId) -> bool {
        self.guises[op.index()] & only(shown) != 0
    }

    pub(super) fn views(&self, shown: OpId) -> impl Iterator<Item = &DirectedRule<'a>> {
        self.filed(self.views.get(&shown))
    }

    pub(super) fn spellings(&self, op: OpId) -> impl Iterator<Item = &DirectedRule<'a>> {
        self.filed(self.spellings.get(&op))
    }
}
