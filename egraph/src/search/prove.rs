//! Decides on a decision diagram whether a term refines a window's root, and finds telling inputs.

use egret_rules::Value;

use super::formula::{Formula, Node, NodeId};
use super::samples::{COUNT, Samples, members, ones};
use super::window::{Form, Shape};
use egret_rules::logic::{Diagram, Gates, HIGH, LOW, Wire, Words};

pub(super) enum Answer {
    Refines,
    /// The samples now have inputs that show it.
    Differs,
    Unknown,
}

/// Where a witness lies when the function leaves it free: the ends of the two orders, or anywhere.
#[derive(Clone, Copy)]
enum Leaning {
    Least,
    Most,
    LeastSigned,
    MostSigned,
    Random,
}

const LEANINGS: [Leaning; 5] =
    [Leaning::Least, Leaning::Most, Leaning::LeastSigned, Leaning::MostSigned, Leaning::Random];

pub(super) struct Prover {
    diagram: Diagram,
    /// By level, a leaf and one of its bits, or `None` for whether it is poison. Level 0 is unused.
    inputs: Vec<(usize, Option<u32>)>,
    /// By node, as far as they have been needed.
    words: Vec<Option<Vec<Wire>>>,
}

impl Prover {
    /// The bits of all words are interleaved, below the truth values and what steers a shift.
    pub fn new(formula: &Formula) -> Self {
        let (shape, steering) = (formula.shape, steering_leaves(formula));
        let mut inputs = vec![((0, 0), (0, None))];
        for leaf in shape.leaves() {
            let width = u32::from(shape.parts[leaf].width);
            let rank = if width == 1 { 3 } else { 1 + (steering >> leaf & 1) };
            inputs.extend((0..width).map(|bit| ((rank, bit), (leaf, Some(bit)))));
            inputs.push(((4, 0), (leaf, None)));
        }
        inputs.sort_unstable();
        let inputs = inputs.into_iter().map(|(_, input)| input).collect();
        Self { diagram: Diagram::new(shape.effort.budgets().steps), inputs, words: Vec::new() }
    }

    /// Adds samples that random ones would miss: each truth value both ways, and each leaf as poison.
    /// Says whether the root ever matters; `None` if that is too much work.
    pub fn seed(&mut self, formula: &Formula, samples: &mut Samples) -> Option<bool> {
        let (shape, matters) = (formula.shape, self.word(formula, formula.matters)?[0]);
        if matters == LOW {
            return Some(false);
        }
        // Samples in which the root does not matter tell nothing, so each moves to the nearest in which it does.
        let idle = !samples.truth(formula, formula.matters);
        let mut inputs = vec![(0, false); shape.parts.len()];
        for sample in members(idle) {
            shape.leaves().for_each(|leaf| inputs[leaf] = (samples.input(leaf, sample), false));
            self.follow(matters, &mut inputs);
            samples.set(shape, sample, |leaf| inputs[leaf]);
        }
        let mut room = members(u64::MAX >> (COUNT / 4));
        for (number, part) in shape.parts.iter().enumerate().take(shape.root + 1).rev() {
            let Value { bits, poison, .. } = formula.values[number];
            let (wanted, leanings) = match part.form {
                Form::Leaf { .. } => (vec![self.word(formula, poison)?[0]], &[Leaning::Random; 2][..]),
                Form::Op(..) if part.width == 1 => {
                    let truth = self.word(formula, bits)?[0];
                    (
                        vec![truth, truth ^ 1],
                        if number == shape.root { &LEANINGS[..] } else { &LEANINGS[3..] },
                    )
                }
                _ => continue,
            };
            for wire in wanted {
                let goal = self.diagram.and(matters, wire);
                for &leaning in leanings.iter().filter(|_| goal != LOW).zip(&mut room).map(|(it, _)| it) {
                    self.add_witness(shape, goal, leaning, samples);
                }
            }
        }
        (!self.diagram.is_exhausted()).then_some(true)
    }

    pub fn judge(&mut self, formula: &Formula, new: Value<NodeId>, samples: &mut Samples) -> Answer {
        let old = formula.values[formula.shape.root].bits;
        let words = [formula.matters, new.poison, new.bits, old].map(|node| self.word(formula, node));
        let [Some(matters), Some(poison), Some(new), Some(old)] = words else { return Answer::Unknown };
        // Bit by bit, since their union can be far larger than any of them.
        for position in 0..=old.len() {
            let fault = if position == old.len() {
                poison[0]
            } else {
                self.diagram.xor(new[position], old[position])
            };
            let fault = self.diagram.and(matters[0], fault);
            if self.diagram.is_exhausted() {
                return Answer::Unknown;
            }
            if fault != LOW {
                let leanings = if position == old.len() { &LEANINGS[4..] } else { &LEANINGS[..] };
                leanings.iter().for_each(|&leaning| self.add_witness(formula.shape, fault, leaning, samples));
                return Answer::Differs;
            }
        }
        Answer::Refines
    }

    fn add_witness(&self, shape: &Shape, goal: Wire, leaning: Leaning, samples: &mut Samples) {
        let mut start = |width: u32| match leaning {
            Leaning::Least => 0,
            Leaning::Most => ones(width),
            Leaning::LeastSigned => 1 << (width - 1),
            Leaning::MostSigned => ones(width - 1),
            Leaning::Random => samples.random.u64(..) & ones(width),
        };
        let mut inputs: smallvec::SmallVec<[_; 32]> =
            shape.parts.iter().map(|part| (start(part.width.into()), false)).collect();
        self.follow(goal, &mut inputs);
        samples.add(shape, |leaf| inputs[leaf]);
    }

    /// Changes `inputs` where it must to make `goal` true.
    fn follow(&self, mut goal: Wire, inputs: &mut [(u64, bool)]) {
        while goal > HIGH {
            let (level, branches) = self.diagram.test(goal);
            let ((leaf, bit), is_forced) = (self.inputs[level as usize], branches.contains(&LOW));
            let (bits, is_poison) = &mut inputs[leaf];
            let present = bit.map_or(*is_poison, |bit| *bits >> bit & 1 == 1);
            let taken = if is_forced { branches[0] == LOW } else { present };
            match bit {
                Some(bit) => *bits ^= u64::from(taken != present) << bit,
                None => *is_poison = taken,
            }
            goal = branches[usize::from(taken)];
        }
    }

    /// `None` once the work is used up. Recurses as deep as the window, which is small.
    fn word(&mut self, formula: &Formula, node: NodeId) -> Option<Vec<Wire>> {
        self.words.resize(formula.nodes.len(), None);
        if let Some(known) = &self.words[node as usize] {
            return Some(known.clone());
        }
        let mut inputs_of = |leaf: usize, is_bits: bool| {
            let levels = self
                .inputs
                .iter()
                .zip(0..)
                .skip(1)
                .filter(|(it, _)| it.0 == leaf && it.1.is_some() == is_bits);
            levels.map(|(_, level)| self.diagram.input(level)).collect()
        };
        let word: Vec<Wire> = match formula.nodes[node as usize] {
            (Node::Constant(bits), width) => (0..width).map(|bit| (bits >> bit) as Wire & 1).collect(),
            (Node::Bits(leaf), _) => inputs_of(leaf, true),
            (Node::Poison(leaf), _) => inputs_of(leaf, false),
            (Node::Apply(primitive, _, operands), width) => {
                let operands =
                    operands[..primitive.arity()].iter().map(|&operand| self.word(formula, operand));
                let operands: Vec<Vec<Wire>> = operands.collect::<Option<_>>()?;
                let operands: Vec<&[Wire]> = operands.iter().map(Vec::as_slice).collect();
                Words(&mut self.diagram).apply(primitive, width as usize, &operands)
            }
        };
        (!self.diagram.is_exhausted()).then(|| self.words[node as usize].insert(word).clone())
    }
}

/// The leaves that the amount of some shift depends on.
fn steering_leaves(formula: &Formula) -> u64 {
    use egret_rules::Primitive::{Ashr, Lshr, Shl};
    let (mut below, mut steering) = (Vec::<u64>::new(), 0);
    for (node, _) in &formula.nodes {
        below.push(match *node {
            Node::Bits(leaf) => 1 << leaf,
            Node::Apply(primitive, _, operands) => {
                steering |=
                    if matches!(primitive, Shl | Lshr | Ashr) { below[operands[1] as usize] } else { 0 };
                operands.iter().fold(0, |all, &operand| all | below[operand as usize])
            }
            _ => 0,
        });
    }
    steering
}
