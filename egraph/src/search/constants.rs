//! Proposals of an op or two on one term, with constants that are worked out from the samples.

use egret_rules::Primitive::{self, *};

use super::menu::Kind::{self, Negated, Plain};
use super::pool::{Entry, TermId};
use super::propose::{Goal, Solver};
use super::samples::{members, ones, samples_where, signed};

impl Solver<'_> {
    pub(super) fn over_one(&mut self, goal: &Goal, entry: &Entry) {
        let (width, bits) = (entry.width, &entry.values.bits);
        let unary: &[Primitive] = match goal.width {
            to if to < width => &[Zext],
            to if to > width => &[Zext, Sext],
            1 => &[],
            _ => &[Abs, Ctpop, Ctlz, Cttz, Bitreverse, Bswap][..if width.is_multiple_of(16) { 6 } else { 5 }],
        };
        for &primitive in unary.iter().filter(|&&it| goal.is_op(it, width, bits, |_| 0)) {
            self.found_op(Plain(primitive), goal.width, &[entry.term]);
        }
        if goal.width == width {
            self.with_constant(goal, entry);
        } else if goal.width == 1 {
            self.tests(goal, entry);
        }
    }

    fn found_with(&mut self, kind: Kind, width: u32, term: TermId, constant: u64) {
        let term = self.terms.with(kind, width, term, constant);
        self.found(term);
    }

    fn with_constant(&mut self, goal: &Goal, entry: &Entry) {
        let (width, all) = (goal.width, ones(goal.width));
        let pairs = || members(goal.matters).map(|sample| (entry.values.bits[sample], goal.bits[sample]));
        let Some((given, wanted)) = pairs().find(|(given, wanted)| given != wanted) else { return };
        let (ever, always) = pairs().fold((0, all), |(ever, always), (_, it)| (ever | it, always & it));
        let mut guesses: smallvec::SmallVec<[(Primitive, u64); 12]> =
            smallvec::smallvec![(Xor, given ^ wanted)];
        if width > 1 {
            guesses.extend([(And, ever), (Or, always), (Add, wanted.wrapping_sub(given))]);
            guesses.extend([Umin, Umax, Smin, Smax].map(|primitive| (primitive, wanted)));
            let copies = |bits: u64| (signed(bits, width) ^ signed(bits, width) >> 63).leading_zeros();
            let counts: [(Primitive, &dyn Fn(u64) -> u32); 3] =
                [(Shl, &u64::trailing_zeros), (Lshr, &u64::leading_zeros), (Ashr, &copies)];
            for (shift, count) in counts {
                let telling = pairs().find(|&(_, wanted)| count(wanted) < 64);
                let amount =
                    telling.map_or(width - 1, |(given, wanted)| count(wanted).wrapping_sub(count(given)));
                guesses.extend((amount < width).then_some((shift, amount.into())));
            }
            let odd = pairs().find(|(given, _)| given & 1 == 1);
            guesses.extend(odd.map(|(given, wanted)| (Mul, wanted.wrapping_mul(inverse(given)))));
        }
        for (primitive, constant) in guesses {
            if goal.is_op(primitive, width, &entry.values.bits, |_| constant & all) {
                self.found_with(Plain(primitive), width, entry.term, constant);
            }
        }
        let minuend = wanted.wrapping_add(given);
        if width > 1 && pairs().all(|(given, wanted)| minuend.wrapping_sub(given) & all == wanted) {
            let minuend = self.terms.constant(minuend, width);
            self.found_op(Plain(Sub), width, &[minuend, entry.term]);
        }
        if width > 1 && entry.cost + 2 < self.limit {
            self.field(goal, entry, ever, always);
        }
    }

    /// Some bits of the term, moved or flipped.
    fn field(&mut self, goal: &Goal, entry: &Entry, ever: u64, always: u64) {
        let (width, bits, varying) = (goal.width, &entry.values.bits, ever & !always);
        let Some(first) = members(goal.matters).next() else { return };
        let flipped = bits[first] & varying ^ goal.bits[first];
        if goal.is(|sample| bits[sample] & varying ^ flipped) {
            let masked = self.terms.with(Plain(And), width, entry.term, varying);
            self.found_with(Plain(Xor), width, masked, flipped);
        }
        for amount in (1..width).filter(|_| always == 0 && entry.cost == 0) {
            for (shift, up, down) in [(Shl, amount, 0), (Lshr, 0, amount)] {
                if goal.is(|sample| bits[sample] << up >> down & ever) {
                    let moved = self.terms.with(Plain(shift), width, entry.term, amount.into());
                    self.found_with(Plain(And), width, moved, ever);
                }
            }
        }
    }

    /// A constant, shifted by the term.
    pub(super) fn shifted_constant(&mut self, goal: &Goal, amount: &Entry) {
        let (width, amounts) = (goal.width, &amount.values.bits);
        let Some(least) = members(goal.matters).min_by_key(|&sample| amounts[sample]) else { return };
        let (wanted, by) = (goal.bits[least], amounts[least]);
        for (shift, constant) in [(Shl, wanted >> by), (Lshr, wanted << by), (Ashr, wanted << by)] {
            if goal.is_op(shift, width, &[constant & ones(width); _], |sample| amounts[sample]) {
                let constant = self.terms.constant(constant, width);
                self.found_op(Plain(shift), width, &[constant, amount.term]);
            }
        }
    }

    /// The term is in an interval or has certain bits, or the opposite.
    fn tests(&mut self, goal: &Goal, entry: &Entry) {
        let (term, bits, all) = (entry.term, &entry.values.bits, ones(entry.width));
        let (holds, sign) = (samples_where(|sample| goal.bits[sample] == 1), 1 << (entry.width - 1));
        for (is_true, side) in [(true, holds), (false, !holds)] {
            let [inside, outside] =
                [side, !side].map(|set| members(goal.matters & set).map(|sample| bits[sample]));
            let equality = if is_true { Plain(Eq) } else { Negated(Eq) };
            for (order, bias) in [(Ult, 0), (Slt, sign)] {
                let biased = inside.clone().map(|value| value ^ bias);
                let (low, high) = biased.fold((all, 0), |(low, high), it| (low.min(it), high.max(it)));
                if low > high || outside.clone().any(|value| (low..=high).contains(&(value ^ bias))) {
                    continue;
                }
                if outside.clone().all(|value| value ^ bias > high) && low != high {
                    let bound = self.terms.constant(high.wrapping_add(is_true.into()) ^ bias, entry.width);
                    self.found_op(Plain(order), 1, &if is_true { [term, bound] } else { [bound, term] });
                } else if low == high {
                    self.found_with(equality, 1, term, low ^ bias);
                } else if entry.cost + 2 < self.limit {
                    let (start, length) = if is_true {
                        (low, (high - low).wrapping_add(1))
                    } else {
                        (high.wrapping_add(1), !(high - low))
                    };
                    let offset =
                        self.terms.with(Plain(Add), entry.width, term, (start ^ bias).wrapping_neg());
                    self.found_with(Plain(Ult), 1, offset, length);
                }
            }
            if entry.cost + 2 < self.limit {
                let (ever, always) = inside.fold((0, all), |(ever, always), it| (ever | it, always & it));
                let fixed = all & !(ever ^ always);
                if outside.clone().all(|value| value & fixed != always) {
                    let masked = self.terms.with(Plain(And), entry.width, term, fixed);
                    self.found_with(equality, 1, masked, always);
                }
            }
        }
    }
}

/// Of an odd number, modulo 2^64. Each step doubles the bits that are right.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}
