//! The two sides of a validation, and which step of the target is which of the source.
//!
//! Partners are guesses. Any would be sound; good ones make the proof short.

use std::hash::Hash;
use std::mem::discriminant;

use egret_rules::Library;
use egret_rules::model::{Action, Function, Lane};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Flow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Source,
    Target,
}

pub(super) struct Code<'a> {
    pub function: &'a Function,
    pub flow: Flow,
    /// The block of each step that is in one.
    pub blocks: Vec<Option<u32>>,
    /// The step of the other side that each is taken for. No two have the same.
    pub partners: Vec<Option<Lane>>,
}

pub(super) struct Pair<'a> {
    pub library: &'a Library,
    pub source: Code<'a>,
    pub target: Code<'a>,
    /// The target's steps that may see `undef`, if the source has each of them too.
    pub from_undef: Option<FxHashSet<Lane>>,
}

impl<'a> std::ops::Index<Side> for Pair<'a> {
    type Output = Code<'a>;

    fn index(&self, side: Side) -> &Code<'a> {
        if side == Side::Source { &self.source } else { &self.target }
    }
}

impl<'a> Code<'a> {
    fn new(function: &'a Function) -> Self {
        let mut blocks = vec![None; function.steps.len()];
        for (block, number) in function.blocks.iter().zip(0..) {
            block.steps.iter().for_each(|lane| blocks[lane.index()] = Some(number));
        }
        Self { function, flow: Flow::new(function), blocks, partners: vec![None; function.steps.len()] }
    }

    pub fn lanes(&self) -> impl Iterator<Item = Lane> + use<> {
        (0..self.function.steps.len() as u32).map(Lane)
    }

    pub fn phis(&self, block: u32) -> impl Iterator<Item = Lane> + use<'a> {
        let function = self.function;
        function.blocks[block as usize]
            .steps
            .iter()
            .copied()
            .take_while(move |&lane| matches!(function[lane].action, Action::Phi(_)))
    }

    /// What `phi` gets from the block `from`.
    pub fn incoming(&self, phi: Lane, from: u32) -> Option<Lane> {
        let Action::Phi(blocks) = &self.function[phi].action else { return None };
        Some(self.function[phi].operands[blocks.iter().position(|&block| block == from)?])
    }

    /// The steps of each instruction, without the constants that instructions share.
    fn instructions(&self) -> Vec<Vec<Lane>> {
        let mut instructions = vec![Vec::new(); self.function.labels.len()];
        for lane in self.lanes().filter(|&lane| {
            self.blocks[lane.index()].is_some() || self.function[lane].action == Action::Undef
        }) {
            self.function[lane].label.into_iter().for_each(|label| instructions[label].push(lane));
        }
        instructions
    }

    /// What `steps` do, without regard to flags and operands.
    fn shape(&self, steps: &[Lane]) -> impl Hash + Eq + use<'a> {
        let function = self.function;
        let part = |&lane: &Lane| {
            let step = &function[lane];
            let op = if let Action::Op(op, _) = step.action { Some(op) } else { None };
            let callee = if let Action::Call(call) = &step.action { Some(&call.key) } else { None };
            (discriminant(&step.action), op, callee, step.ty, step.operands.len())
        };
        steps.iter().map(part).collect::<Vec<_>>()
    }
}

impl<'a> Pair<'a> {
    pub fn new(library: &'a Library, source: &'a Function, target: &'a Function) -> Self {
        let mut pair =
            Self { library, source: Code::new(source), target: Code::new(target), from_undef: None };
        let instructions = [pair.source.instructions(), pair.target.instructions()];
        let is_number = |name: &str| name.bytes().skip(1).all(|byte| byte.is_ascii_digit());
        pair.join(&instructions, |code, label, _| {
            Some(code.function.labels[label].identity).filter(|&it| it != 0)
        });
        let knows_identities = pair.target.partners.iter().any(Option::is_some);
        pair.join(&instructions, |code, label, _| {
            Some(&code.function.labels[label].name).filter(|name| !is_number(name))
        });
        if !knows_identities {
            pair.join(&instructions, |code, _, steps| Some(code.blocks[steps[steps.len() - 1].index()]));
            pair.join(&instructions, |_, _, _| Some(()));
        }
        pair.from_undef = pair.mirrored_uses_of_undef();
        pair
    }

    /// Makes partners, in order, of the instructions that have none yet and agree in shape and `key`.
    fn join<K: Hash + Eq>(
        &mut self,
        instructions: &[Vec<Vec<Lane>>; 2],
        key: impl Fn(&Code<'a>, usize, &[Lane]) -> Option<K>,
    ) {
        let open = |code: &Code<'a>, instructions: &[Vec<Lane>]| {
            let unpaired = instructions
                .iter()
                .enumerate()
                .filter(|(_, steps)| steps.first().is_some_and(|it| code.partners[it.index()].is_none()));
            unpaired
                .filter_map(|(label, steps)| Some(((key(code, label, steps)?, code.shape(steps)), label)))
                .collect::<Vec<_>>()
        };
        let mut waiting: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        open(&self.source, &instructions[0])
            .into_iter()
            .rev()
            .for_each(|(key, label)| waiting.entry(key).or_default().push(label));
        for (key, label) in open(&self.target, &instructions[1]) {
            let Some(theirs) = waiting.get_mut(&key).and_then(Vec::pop) else { continue };
            for (&ours, &theirs) in instructions[1][label].iter().zip(&instructions[0][theirs]) {
                (self.target.partners[ours.index()], self.source.partners[theirs.index()]) =
                    (Some(theirs), Some(ours));
            }
        }
    }

    /// Each use of a value that comes from `undef` may see other bits. So the two sides can be given
    /// the same bits only if the target uses such values in no way that the source does not.
    fn mirrored_uses_of_undef(&self) -> Option<FxHashSet<Lane>> {
        let (source, target) = (self.source.function, self.target.function);
        let mut tainted: FxHashSet<Lane> =
            self.target.lanes().filter(|&lane| target[lane].action == Action::Undef).collect();
        let (mut pending, mut users): (Vec<Lane>, FxHashMap<Lane, Vec<Lane>>) =
            (tainted.iter().copied().collect(), FxHashMap::default());
        for lane in self.target.lanes().filter(|_| !pending.is_empty()) {
            target[lane].operands.iter().for_each(|&operand| users.entry(operand).or_default().push(lane));
        }
        while let Some(lane) = pending.pop() {
            let passes_on = |user: &Lane| {
                !matches!(target[lane].action, Action::Load(_) | Action::Call(_)) && tainted.insert(*user)
            };
            pending.extend(users.remove(&lane).unwrap_or_default().into_iter().filter(passes_on));
        }
        let is_mirrored = |&lane: &Lane| {
            let is_alongside =
                |partner: &Lane| self.source.blocks[partner.index()] == self.target.blocks[lane.index()];
            let Some(partner) = self.target.partners[lane.index()].filter(is_alongside) else { return false };
            let mut operands = target[lane].operands.iter().zip(&source[partner].operands);
            operands.all(|(ours, theirs)| {
                !tainted.contains(ours) || self.target.partners[ours.index()] == Some(*theirs)
            })
        };
        tainted.iter().all(is_mirrored).then_some(tainted)
    }
}
