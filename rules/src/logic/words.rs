//! Words are lists of wires, lowest bit first.

use super::{Gates, HIGH, LOW, Wire};
use crate::Primitive::{self, *};

fn inverted(word: &[Wire]) -> Vec<Wire> {
    word.iter().map(|wire| wire ^ 1).collect()
}

fn resized(word: &[Wire], width: usize, filler: Wire) -> Vec<Wire> {
    word.iter().copied().chain(std::iter::repeat(filler)).take(width).collect()
}

fn top(word: &[Wire]) -> Wire {
    word[word.len() - 1]
}

fn constant(bits: u128, width: usize) -> Vec<Wire> {
    (0..width as u32).map(|bit| bits.checked_shr(bit).unwrap_or(0) as Wire & 1).collect()
}

/// Builds circuits on words out of these gates.
pub struct Words<'a, G>(pub &'a mut G);

impl<G: Gates> Words<'_, G> {
    /// A primitive whose result has `to` bits.
    pub fn apply(&mut self, primitive: Primitive, to: usize, operands: &[&[Wire]]) -> Vec<Wire> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let width = a.len();
        let with_sign_flipped = |word: &[Wire]| [&word[..width - 1], &[top(word) ^ 1]].concat();
        let reversed = |word: &[Wire]| word.iter().rev().copied().collect::<Vec<_>>();
        match primitive {
            Not => inverted(a),
            And => self.bitwise(G::and, a, b),
            Or => self.bitwise(G::or, a, b),
            Xor => self.bitwise(G::xor, a, b),
            Add => self.add(a, b, LOW).0,
            Sub => self.add(a, &inverted(b), HIGH).0,
            Mul => self.multiply(a, b),
            Udiv => self.divide(a, b).0,
            Urem => self.divide(a, b).1,
            Sdiv | Srem => {
                let (sizes, signs_differ) =
                    ([a, b].map(|it| self.negate_if(top(it), it)), self.0.xor(top(a), top(b)));
                let (quotient, remainder) = self.divide(&sizes[0], &sizes[1]);
                if primitive == Sdiv {
                    self.negate_if(signs_differ, &quotient)
                } else {
                    self.negate_if(top(a), &remainder)
                }
            }
            Shl => reversed(&self.shift_down(&reversed(a), b, LOW)),
            Lshr => self.shift_down(a, b, LOW),
            Ashr => self.shift_down(a, b, top(a)),
            Ctpop => resized(&self.count_ones(a), width, LOW),
            Ctlz => self.count_to_first_one(&reversed(a)),
            Cttz => self.count_to_first_one(a),
            Eq => {
                let differences = self.bitwise(G::xor, a, b);
                vec![self.any(&differences) ^ 1]
            }
            Ult => vec![self.is_less(a, b)],
            Slt => vec![self.is_less(&with_sign_flipped(a), &with_sign_flipped(b))],
            UmulOverflows => {
                let product = self.multiply(&resized(a, width + 1, LOW), &resized(b, width + 1, LOW));
                let is_far = self.top_bits_multiply_beyond(a, b);
                vec![self.0.or(is_far, top(&product))]
            }
            SmulOverflows => {
                let product = self.multiply(&resized(a, width + 1, top(a)), &resized(b, width + 1, top(b)));
                let [a, b] =
                    [a, b].map(|it| self.bitwise(G::xor, &it[..width - 1], &vec![top(it); width - 1]));
                let (is_far, is_near) =
                    (self.top_bits_multiply_beyond(&a, &b), self.0.xor(top(&product), product[width - 1]));
                vec![self.0.or(is_far, is_near)]
            }
            Ite => self.choose(a[0], operands[1], b),
            Zext => resized(a, to, LOW),
            Sext => resized(a, to, top(a)),
            Neg => self.negate_if(HIGH, a),
            Abs => self.negate_if(top(a), a),
            Bswap if width.is_multiple_of(8) => a.chunks(8).rev().flatten().copied().collect(),
            Bswap => a.to_vec(),
            Bitreverse => reversed(a),
            Umin | Umax | Smin | Smax => {
                let is_less =
                    self.apply(if matches!(primitive, Umin | Umax) { Ult } else { Slt }, 1, operands)[0];
                self.choose(is_less ^ Wire::from(matches!(primitive, Umax | Smax)), a, b)
            }
            UmulHigh | SmulHigh => {
                let extension = if primitive == UmulHigh { Zext } else { Sext };
                let [a, b] = [a, b].map(|it| self.apply(extension, 2 * width, &[it]));
                self.multiply(&a, &b).split_off(width)
            }
            UaddOverflows => vec![self.add(a, b, LOW).1],
            UsubOverflows => vec![self.is_less(a, b)],
            SaddOverflows | SsubOverflows => {
                let [a, b] = [a, b].map(|it| resized(it, width + 1, top(it)));
                let exact =
                    self.apply(if primitive == SaddOverflows { Add } else { Sub }, width + 1, &[&a, &b]);
                vec![self.0.xor(top(&exact), exact[width - 1])]
            }
            UshlOverflows | SshlOverflows => {
                let shifted = self.apply(Shl, width, operands);
                let back =
                    self.apply(if primitive == UshlOverflows { Lshr } else { Ashr }, width, &[&shifted, b]);
                inverted(&self.apply(Eq, 1, &[&back, a]))
            }
        }
    }

    fn bitwise(&mut self, gate: fn(&mut G, Wire, Wire) -> Wire, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
        a.iter().zip(b).map(|(&a, &b)| gate(self.0, a, b)).collect()
    }

    fn choose(&mut self, condition: Wire, then: &[Wire], otherwise: &[Wire]) -> Vec<Wire> {
        then.iter().zip(otherwise).map(|(&a, &b)| self.0.choose(condition, a, b)).collect()
    }

    fn any(&mut self, wires: &[Wire]) -> Wire {
        wires.iter().fold(LOW, |any, &wire| self.0.or(any, wire))
    }

    /// Whether the operands differ, and the carry out.
    fn carry(&mut self, a: Wire, b: Wire, carry: Wire) -> (Wire, Wire) {
        let differs = self.0.xor(a, b);
        (differs, self.0.choose(differs, carry, a.min(b)))
    }

    fn add(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Vec<Wire>, Wire) {
        let sum = a.iter().zip(b).map(|(&a, &b)| {
            let (differs, next) = self.carry(a, b, carry);
            self.0.xor(differs, std::mem::replace(&mut carry, next))
        });
        (sum.collect(), carry)
    }

    fn is_less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        a.iter().zip(b).fold(HIGH, |carry, (&a, &b)| self.carry(a, b ^ 1, carry).1) ^ 1
    }

    fn negate_if(&mut self, condition: Wire, word: &[Wire]) -> Vec<Wire> {
        let flipped = self.bitwise(G::xor, word, &vec![condition; word.len()]);
        self.add(&flipped, &vec![LOW; word.len()], condition).0
    }

    fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
        let (width, is_constant) = (a.len(), |word: &[Wire]| word.iter().all(|&wire| wire <= HIGH));
        let (a, b) = if is_constant(a) || !is_constant(b) && a < b { (b, a) } else { (a, b) };
        let (mut product, mut owed) = (vec![LOW; width], 0);
        for row in 0..width {
            let mut digit = (b[row], false);
            // A run of ones in a constant is a subtraction and an addition.
            if is_constant(b) {
                let pending = b[row] + owed;
                let starts_run = pending == 1 && b.get(row + 1) == Some(&HIGH);
                (digit, owed) = ((pending & 1, starts_run), pending / 2 + Wire::from(starts_run));
            }
            if digit.0 != LOW && !self.0.is_exhausted() {
                let addend = self.bitwise(G::and, a, &vec![digit.0; width - row]);
                let addend = if digit.1 { inverted(&addend) } else { addend };
                let sum = self.add(&product[row..], &addend, digit.1.into()).0;
                product[row..].copy_from_slice(&sum);
            }
        }
        product
    }

    /// Whether some two set bits multiply to beyond the width.
    fn top_bits_multiply_beyond(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let (mut is_high, mut is_beyond) = (LOW, LOW);
        for (&high, &other) in a.iter().rev().zip(b.iter().skip(1)) {
            is_high = self.0.or(is_high, high);
            let both = self.0.and(is_high, other);
            is_beyond = self.0.or(is_beyond, both);
        }
        is_beyond
    }

    /// Long division, on no more bits than the remainder can have by then.
    fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Vec<Wire>, Vec<Wire>) {
        let (mut quotient, mut remainder) = (vec![LOW; a.len()], Vec::new());
        let significant = b
            .iter()
            .rposition(|&wire| wire == HIGH)
            .map(|_| b.len() - b.iter().rev().take_while(|&&it| it == LOW).count());
        for bit in (0..a.len()).rev() {
            if self.0.is_exhausted() {
                break;
            }
            remainder.insert(0, a[bit]);
            let (difference, is_enough) = self.add(&remainder, &inverted(&b[..remainder.len()]), HIGH);
            let is_longer = self.any(&b[remainder.len()..]);
            quotient[bit] = self.0.and(is_enough, is_longer ^ 1);
            remainder = self.choose(quotient[bit], &difference, &remainder);
            remainder.truncate(significant.unwrap_or(a.len()));
        }
        (quotient, resized(&remainder, a.len(), LOW))
    }

    fn shift_down(&mut self, word: &[Wire], amount: &[Wire], filler: Wire) -> Vec<Wire> {
        let (width, stages) = (word.len(), word.len().next_power_of_two().ilog2() as usize);
        let mut word = word.to_vec();
        for (stage, &bit) in amount[..stages].iter().enumerate() {
            word = self.choose(bit, &resized(&word[1 << stage..], width, filler), &word);
        }
        let is_far = self.any(&amount[stages..]);
        self.choose(is_far, &vec![filler; width], &word)
    }

    fn count_ones(&mut self, word: &[Wire]) -> Vec<Wire> {
        if word.len() == 1 {
            return word.to_vec();
        }
        let (low, high) = word.split_at(word.len() / 2);
        let [low, high] = [low, high].map(|half| self.count_ones(half));
        let width = word.len().ilog2() as usize + 1;
        self.add(&resized(&low, width, LOW), &resized(&high, width, LOW), LOW).0
    }

    fn count_to_first_one(&mut self, word: &[Wire]) -> Vec<Wire> {
        let digits = word.len().ilog2() as usize + 1;
        let mut count = constant(word.len() as u128, digits);
        for (position, &bit) in word.iter().enumerate().rev() {
            count = self.choose(bit, &constant(position as u128, digits), &count);
        }
        resized(&count, word.len(), LOW)
    }
}
