//! Inputs for a window, and what its terms give on them.

use egret_rules::{Concrete, Domain, Primitive, Value, mask};

use super::formula::{Formula, Node, NodeId};
use super::window::Shape;

/// A set of samples is a word.
pub(super) const COUNT: usize = 64;

/// A value in each sample.
pub(super) type Column = [u64; COUNT];

/// A term's values, and the samples in which it is poison.
#[derive(Clone)]
pub(super) struct Signature {
    pub bits: Column,
    pub poison: u64,
}

pub(super) fn ones(width: u32) -> u64 {
    mask(width) as u64
}

pub(super) fn signed(bits: u64, width: u32) -> i64 {
    ((bits << (64 - width)) as i64) >> (64 - width)
}

/// The samples in which `test` holds.
pub(super) fn samples_where(test: impl Fn(usize) -> bool) -> u64 {
    (0..COUNT).fold(0, |set, sample| set | u64::from(test(sample)) << sample)
}

pub(super) fn members(mut set: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let sample = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(sample)
    })
}

/// A hash of a column in some samples. It is a sum, since a chain would have to wait for each product.
pub(super) fn digest(column: &Column, samples: u64) -> u64 {
    let term = |sample: usize| {
        let product = u128::from(column[sample] ^ (sample as u64 + 1).wrapping_mul(0xc2b2_ae3d_27d4_eb4f))
            * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    members(samples).map(term).fold(0, u64::wrapping_add)
}

/// Calls `$with` on a function that applies `$primitive` to one sample, so that each loop is compiled for its primitive.
macro_rules! with_kernel {
    ($primitive:expr, $width:expr, $to:expr, $with:expr) => {{
        use egret_rules::Primitive::*;
        use $crate::search::samples::{ones, rarely, signed};
        let (primitive, width, to): (_, u32, u32) = ($primitive, $width, $to);
        let (all, far) = (ones(to), u64::from(width));
        match primitive {
            And => $with(|a: u64, b: u64| a & b),
            Or => $with(|a: u64, b: u64| a | b),
            Xor => $with(|a: u64, b: u64| a ^ b),
            Not => $with(|a: u64, _: u64| !a & all),
            Add => $with(|a: u64, b: u64| a.wrapping_add(b) & all),
            Sub => $with(|a: u64, b: u64| a.wrapping_sub(b) & all),
            Shl => $with(|a: u64, b: u64| if b < far { a << b & all } else { 0 }),
            Lshr => $with(|a: u64, b: u64| if b < far { a >> b } else { 0 }),
            Ashr => $with(|a: u64, b: u64| (signed(a, width) >> b.min(63)) as u64 & all),
            Eq => $with(|a: u64, b: u64| u64::from(a == b)),
            Ult => $with(|a: u64, b: u64| u64::from(a < b)),
            Slt => $with(|a: u64, b: u64| u64::from(signed(a, width) < signed(b, width))),
            Umin => $with(|a: u64, b: u64| a.min(b)),
            Umax => $with(|a: u64, b: u64| a.max(b)),
            Smin => $with(|a: u64, b: u64| if signed(a, width) < signed(b, width) { a } else { b }),
            Smax => $with(|a: u64, b: u64| if signed(a, width) < signed(b, width) { b } else { a }),
            Mul => $with(|a: u64, b: u64| a.wrapping_mul(b) & all),
            UaddOverflows => $with(|a: u64, b: u64| u64::from(a.wrapping_add(b) & ones(width) < a)),
            UsubOverflows => $with(|a: u64, b: u64| u64::from(a < b)),
            SaddOverflows => $with(|a: u64, b: u64| (!(a ^ b) & (a ^ a.wrapping_add(b))) >> (width - 1) & 1),
            SsubOverflows => $with(|a: u64, b: u64| ((a ^ b) & (a ^ a.wrapping_sub(b))) >> (width - 1) & 1),
            Abs => $with(|a: u64, _: u64| signed(a, width).unsigned_abs() & all),
            Ctlz => $with(|a: u64, _: u64| u64::from(a.leading_zeros()).wrapping_sub(64 - far) & all),
            Cttz => $with(|a: u64, _: u64| u64::from(a.trailing_zeros().min(width)) & all),
            Bitreverse => $with(|a: u64, _: u64| a.reverse_bits() >> (64 - width)),
            Zext => $with(|a: u64, _: u64| a & all),
            Sext => $with(|a: u64, _: u64| signed(a, width) as u64 & all),
            _ => $with(|a: u64, b: u64| rarely(primitive, width, to, a, b)),
        }
    }};
}
pub(super) use with_kernel;

pub(super) fn rarely(primitive: Primitive, width: u32, to: u32, a: u64, b: u64) -> u64 {
    Concrete.apply(primitive, width, to, &[a.into(), b.into()]) as u64
}

/// A primitive of one or two operands.
pub(super) fn combine(primitive: Primitive, width: u32, to: u32, a: &Column, b: &Column) -> Column {
    let zip = Zip(a, b);
    with_kernel!(primitive, width, to, |kernel| zip.map(kernel))
}

#[derive(Clone, Copy)]
struct Zip<'a>(&'a Column, &'a Column);

impl Zip<'_> {
    fn map(self, kernel: impl Fn(u64, u64) -> u64) -> Column {
        std::array::from_fn(|sample| kernel(self.0[sample], self.1[sample]))
    }
}

pub(super) struct Samples {
    /// By part; only those of leaves mean anything.
    inputs: Vec<Signature>,
    /// By node, as far as they have been worked out for the present inputs.
    columns: Vec<Option<Box<Column>>>,
    /// The sample that is replaced next.
    next: usize,
    pub random: fastrand::Rng,
}

impl Samples {
    /// Random inputs, rich in small numbers, in the window's own constants, and in repeats.
    pub fn new(shape: &Shape) -> Self {
        let mut random = fastrand::Rng::with_seed(0);
        let mut inputs = vec![Signature { bits: [0; COUNT], poison: 0 }; shape.parts.len()];
        let leaves: smallvec::SmallVec<[usize; 8]> = shape.leaves().collect();
        for sample in 0..COUNT {
            let mut last = random.u64(..);
            for &leaf in &leaves {
                let width = u32::from(shape.parts[leaf].width);
                let near = |random: &mut fastrand::Rng, base: u64| {
                    base.wrapping_add(random.u64(..3)).wrapping_sub(1)
                };
                last = match (random.u8(..10), &shape.parts[random.usize(..shape.parts.len())].form) {
                    _ if width == 1 => random.u64(..),
                    (0 | 1, _) => random.u64(..u64::from(width)),
                    (2, _) => near(&mut random, last),
                    (3, _) => random.u64(..) >> random.u32(64 - width..64),
                    (4 | 5, &super::window::Form::Constant(bits)) => near(&mut random, bits),
                    _ => random.u64(..),
                };
                inputs[leaf].bits[sample] = last & ones(width);
            }
        }
        Self { inputs, columns: Vec::new(), next: 0, random }
    }

    /// Replaces the oldest sample. `input` gives a leaf's bits and whether it is poison.
    pub fn add(&mut self, shape: &Shape, input: impl Fn(usize) -> (u64, bool)) {
        self.set(shape, self.next, input);
        self.next = (self.next + 1) % COUNT;
    }

    pub fn set(&mut self, shape: &Shape, sample: usize, input: impl Fn(usize) -> (u64, bool)) {
        for leaf in shape.leaves() {
            let ((bits, is_poison), known) = (input(leaf), &mut self.inputs[leaf]);
            known.bits[sample] = bits;
            known.poison = known.poison & !(1 << sample) | u64::from(is_poison) << sample;
        }
        self.columns.clear();
    }

    /// The bits of a leaf in a sample.
    pub fn input(&self, leaf: usize, sample: usize) -> u64 {
        self.inputs[leaf].bits[sample]
    }

    /// The samples in which a truth value is true.
    pub fn truth(&mut self, formula: &Formula, node: NodeId) -> u64 {
        let column = self.column(formula, node);
        samples_where(|sample| column[sample] == 1)
    }

    pub fn signature(&mut self, formula: &Formula, value: &Value<NodeId>) -> Signature {
        Signature { bits: *self.column(formula, value.bits), poison: self.truth(formula, value.poison) }
    }

    /// Recurses as deep as the window, which is small.
    fn column(&mut self, formula: &Formula, node: NodeId) -> &Column {
        self.columns.resize(formula.nodes.len(), None);
        if self.columns[node as usize].is_none() {
            let column = match formula.nodes[node as usize] {
                (Node::Constant(bits), _) => [bits as u64; COUNT],
                (Node::Bits(leaf), _) => self.inputs[leaf].bits,
                (Node::Poison(leaf), _) => {
                    std::array::from_fn(|sample| self.inputs[leaf].poison >> sample & 1)
                }
                (Node::Apply(primitive, width, operands), to) => {
                    operands.iter().for_each(|&operand| _ = self.column(formula, operand));
                    let [a, b, c] =
                        operands.map(|it| self.columns[it as usize].as_deref().unwrap_or(&[0; COUNT]));
                    match primitive {
                        Primitive::Ite => std::array::from_fn(|it| if a[it] == 1 { b[it] } else { c[it] }),
                        // Only a guess is at stake, should a definition work in more bits than these.
                        _ => combine(primitive, width.min(64), to.min(64), a, b),
                    }
                }
            };
            self.columns[node as usize] = Some(Box::new(column));
        }
        self.columns[node as usize].as_deref().unwrap_or(&[0; COUNT])
    }
}
