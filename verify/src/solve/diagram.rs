//! Binary decision diagrams, with the bits of all words interleaved.
//!
//! In that order sums, comparisons and bitwise ops take room in proportion to the width, and are
//! decided in microseconds. Products and shifts can take any amount, so the work is bounded. The
//! crates for this offer no such bound, and take longer to set up than most queries do to answer.

use egret_rules::Primitive::{Ashr, Lshr, Shl};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Answer;
use super::circuit::{Circuit, Gates, HIGH, LOW, Wire, model_of};
use crate::term::{Model, Op, Symbol, Term, Terms};

/// A node tests the input of its level. `high` is never negated, which makes each function one wire.
#[derive(Clone, Copy, PartialEq, Default)]
struct Node {
    level: u32,
    low: Wire,
    high: Wire,
}

pub(super) struct Diagram {
    nodes: Vec<Node>,
    /// Open addressing over `nodes`; 0 is free.
    slots: Vec<u32>,
    /// The operands of some earlier calls of `choose`, and their results.
    memo: Vec<[Wire; 4]>,
    /// The inputs by level. Level 0 is that of the constants, and the highest is tested first.
    inputs: Vec<(Symbol, u32)>,
    levels: FxHashMap<(Symbol, u32), u32>,
    steps_left: u64,
}

fn hash(a: u32, b: u32, c: u32) -> usize {
    let mixed = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ u64::from(c).wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
    (mixed.wrapping_mul(0x2545_f491_4f6c_dd1d) >> 36) as usize
}

/// Where the lowest bit of each word should lie, so that bits which meet in an op lie side by side.
/// Where shifts make that impossible, the first way to a word counts.
fn line_up(terms: &Terms, cone: &[Term]) -> FxHashMap<Term, i64> {
    let mut links: FxHashMap<Term, Vec<(Term, i64)>> = FxHashMap::default();
    for &term in cone {
        let (node, mut link) = (&terms[term], |a: Term, b: Term, distance: i64| {
            if [a, b].iter().all(|&word| terms.bits(word) > 1 && terms.value(word).is_none()) {
                links.entry(a).or_default().push((b, distance));
                links.entry(b).or_default().push((a, -distance));
            }
        });
        let amount = |amount| terms.small_value(amount).map(|it| it.min(node.width.into()) as i64);
        match (&node.op, &node.operands[..]) {
            (Op::Primitive(Shl), &[word, by]) => link(term, word, amount(by).unwrap_or(0)),
            (Op::Primitive(Lshr | Ashr), &[word, by]) => link(term, word, -amount(by).unwrap_or(0)),
            (&Op::Extract(low), &[word]) => link(term, word, -i64::from(low)),
            (Op::Concat, &[high, low]) => {
                [(low, 0), (high, terms.bits(low).into())].into_iter().for_each(|(it, at)| link(term, it, at))
            }
            (_, &[a, b]) if node.width == 1 => link(a, b, 0),
            (_, operands) => operands.iter().for_each(|&operand| link(term, operand, 0)),
        }
    }
    let mut places = FxHashMap::default();
    for &first in cone {
        let mut pending = std::collections::VecDeque::from([(first, 0)]);
        while let Some((word, place)) = pending.pop_front() {
            let Some(next) = links.remove(&word) else { continue };
            places.insert(word, place);
            pending.extend(next.into_iter().map(|(other, distance)| (other, place + distance)));
        }
    }
    places
}

impl Diagram {
    /// A diagram for terms below `roots`. Truth values and shift amounts are tested first.
    pub fn new(terms: &Terms, roots: &[Term], steps: u64) -> Self {
        let cone = terms.cone(roots);
        let is_shift = |term: &&Term| matches!(terms[**term].op, Op::Primitive(Shl | Lshr | Ashr));
        let amounts: Vec<Term> =
            cone.iter().filter(is_shift).map(|&shift| terms[shift].operands[1]).collect();
        let steering: FxHashSet<Term> = terms.cone(&amounts).into_iter().collect();
        let (mut inputs, places) = (Vec::new(), line_up(terms, &cone));
        for &term in &cone {
            let Some(symbol) = terms.as_unknown(term) else { continue };
            let rank = if terms.bits(term) == 1 { 2 } else { u8::from(steering.contains(&term)) };
            let start = places.get(&term).copied().unwrap_or(0);
            inputs.extend((0..terms.bits(term)).map(|bit| (rank, start + i64::from(bit), symbol, bit)));
        }
        inputs.sort_unstable();
        let inputs: Vec<_> = [(Symbol(u32::MAX), 0)]
            .into_iter()
            .chain(inputs.into_iter().map(|(_, _, symbol, bit)| (symbol, bit)))
            .collect();
        let levels = inputs.iter().copied().zip(0..).collect();
        Self {
            nodes: vec![Node::default()],
            slots: vec![0; 1 << 11],
            memo: vec![[0; 4]; 1 << 10],
            inputs,
            levels,
            steps_left: steps,
        }
    }

    fn slot(&self, node: Node) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = hash(node.low, node.high, node.level) & mask;
        while self.slots[slot] != 0 && self.nodes[self.slots[slot] as usize] != node {
            slot = (slot + 1) & mask;
        }
        slot
    }

    fn node(&mut self, level: u32, low: Wire, high: Wire) -> Wire {
        if low == high {
            return low;
        }
        let negated = high & 1;
        let node = Node { level, low: low ^ negated, high: high ^ negated };
        let slot = self.slot(node);
        if self.slots[slot] == 0 {
            self.slots[slot] = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        let wire = self.slots[slot] << 1 | negated;
        if 2 * self.nodes.len() > self.slots.len() {
            self.slots = vec![0; 4 * self.slots.len()];
            self.memo = vec![[0; 4]; (self.slots.len() / 4).min(1 << 20)];
            for number in 1..self.nodes.len() {
                let slot = self.slot(self.nodes[number]);
                self.slots[slot] = number as u32;
            }
        }
        wire
    }

    fn level(&self, wire: Wire) -> u32 {
        self.nodes[wire as usize >> 1].level
    }

    fn branches(&self, wire: Wire, level: u32) -> [Wire; 2] {
        let node = self.nodes[wire as usize >> 1];
        if node.level == level { [node.low ^ wire & 1, node.high ^ wire & 1] } else { [wire; 2] }
    }

    /// The least inputs that make `wire` true, which some do.
    fn witness(&self, mut wire: Wire) -> Model {
        let mut set_bits = Vec::new();
        while wire > HIGH {
            let (level, [low, high]) = (self.level(wire), self.branches(wire, self.level(wire)));
            set_bits.extend((low == LOW).then_some(self.inputs[level as usize]));
            wire = if low == LOW { high } else { low };
        }
        model_of(set_bits.into_iter())
    }
}

impl Gates for Diagram {
    fn input(&mut self, symbol: Symbol, bit: u32) -> Wire {
        self.node(self.levels[&(symbol, bit)], LOW, HIGH)
    }

    fn choose(&mut self, mut f: Wire, mut g: Wire, mut h: Wire) -> Wire {
        if g >> 1 == f >> 1 {
            g = HIGH ^ g ^ f;
        }
        if h >> 1 == f >> 1 {
            h ^= f;
        }
        match (f, g, h) {
            (HIGH, ..) => return g,
            _ if f == LOW || g == h => return h,
            _ if g | h == HIGH => return f ^ h,
            // One order for each of `and`, `or` and `xor`, so that the memo is hit more often.
            (_, _, LOW | HIGH) if g < f => (f, g) = (g ^ h, f ^ h),
            (_, LOW | HIGH, _) if h < f => (f, h) = (h ^ g ^ 1, f ^ g ^ 1),
            _ if g == h ^ 1 && g < f => (f, g, h) = (g, f, f ^ 1),
            _ => {}
        }
        if f & 1 == 1 {
            (f, g, h) = (f ^ 1, h, g);
        }
        let negated = g & 1;
        (g, h) = (g ^ negated, h ^ negated);
        let key = hash(f, g, h);
        if let [known @ .., result] = self.memo[key & (self.memo.len() - 1)]
            && known == [f, g, h]
        {
            return result ^ negated;
        }
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return LOW };
        self.steps_left = steps_left;
        let level = self.level(f).max(self.level(g)).max(self.level(h));
        let [fs, gs, hs] = [f, g, h].map(|wire| self.branches(wire, level));
        let (low, high) = (self.choose(fs[0], gs[0], hs[0]), self.choose(fs[1], gs[1], hs[1]));
        let result = self.node(level, low, high);
        let slot = key & (self.memo.len() - 1);
        self.memo[slot] = [f, g, h, result];
        result ^ negated
    }

    fn is_exhausted(&self) -> bool {
        self.steps_left == 0
    }
}

/// A diagram is as deep as it has inputs, and `choose` recurses that deep.
const MAX_INPUTS: usize = 6000;

/// Decides `goal` in at most `steps` steps. Small conjuncts come first, as they may be enough.
pub(super) fn decide(terms: &Terms, goal: Term, steps: u64) -> Answer {
    let mut circuit = Circuit::new(Diagram::new(terms, &[goal], steps));
    if circuit.gates.inputs.len() > MAX_INPUTS {
        return Answer::Unknown;
    }
    match conjunction(&mut circuit, terms, &terms.literals(goal, true)) {
        None => Answer::Unknown,
        Some(LOW) => Answer::Impossible,
        Some(all) => Answer::Found(circuit.gates.witness(all)),
    }
}

fn conjunction(circuit: &mut Circuit<Diagram>, terms: &Terms, literals: &[(Term, bool)]) -> Option<Wire> {
    let mut all = HIGH;
    for &(term, wanted) in literals {
        let wire = circuit.word(terms, term)?[0];
        all = circuit.gates.and(all, wire ^ Wire::from(!wanted));
        if all == LOW {
            break;
        }
    }
    (!circuit.gates.is_exhausted()).then_some(all)
}

/// All values that `term` can have where `literals` hold, if they are at most `most`.
pub(super) fn values(
    terms: &Terms,
    term: Term,
    literals: &[(Term, bool)],
    most: usize,
    steps: u64,
) -> Option<Vec<u128>> {
    let roots: Vec<Term> = literals.iter().map(|literal| literal.0).chain([term]).collect();
    let mut circuit = Circuit::new(Diagram::new(terms, &roots, steps));
    if circuit.gates.inputs.len() > MAX_INPUTS || terms.bits(term) > 128 {
        return None;
    }
    let mut cases = vec![(0, conjunction(&mut circuit, terms, literals)?)];
    for wire in circuit.word(terms, term)?.into_iter().rev() {
        let halves = cases.iter().flat_map(|&(high, region)| {
            [0, 1].map(|bit| (high << 1 | u128::from(bit), region, wire ^ bit ^ 1))
        });
        cases = halves
            .map(|(value, region, half)| (value, circuit.gates.and(region, half)))
            .filter(|case| case.1 != LOW)
            .collect();
        if cases.len() > most || circuit.gates.is_exhausted() {
            return None;
        }
    }
    Some(cases.into_iter().map(|(value, _)| value).collect())
}
