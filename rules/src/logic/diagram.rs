//! Binary decision diagrams with a bound on their work.
//!
//! With the bits of all words interleaved, sums, comparisons and bitwise ops take room in proportion
//! to the width, and are decided in microseconds. Products and shifts can take any amount. The crates
//! for this offer no such bound, and take longer to set up than most queries do to answer.

use super::{Gates, HIGH, LOW, Wire};

/// A node tests the input of its level. `high` is never negated, which makes each function one wire.
#[derive(Clone, Copy, PartialEq, Default)]
struct Node {
    level: u32,
    low: Wire,
    high: Wire,
}

/// Functions of numbered inputs, in which equal functions are equal wires.
pub struct Diagram {
    nodes: Vec<Node>,
    /// Open addressing over `nodes`; 0 is free.
    slots: Vec<u32>,
    /// The operands of some earlier calls of `choose`, and their results.
    memo: Vec<[Wire; 4]>,
    steps_left: u64,
}

fn hash(a: u32, b: u32, c: u32) -> usize {
    let mixed = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ u64::from(c).wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
    (mixed.wrapping_mul(0x2545_f491_4f6c_dd1d) >> 36) as usize
}

impl Diagram {
    /// An empty diagram that may take `steps` steps.
    pub fn new(steps: u64) -> Self {
        Self {
            nodes: vec![Node::default()],
            slots: vec![0; 1 << 11],
            memo: vec![[0; 4]; 1 << 10],
            steps_left: steps,
        }
    }

    /// The input of a level from 1 up. The highest is tested first, and calls recurse as deep as there are levels.
    pub fn input(&mut self, level: u32) -> Wire {
        self.node(level, LOW, HIGH)
    }

    /// The level that a wire which is no constant tests first, and what it is if that is false or true.
    pub fn test(&self, wire: Wire) -> (u32, [Wire; 2]) {
        (self.level(wire), self.branches(wire, self.level(wire)))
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
}

impl Gates for Diagram {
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
