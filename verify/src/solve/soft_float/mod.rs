//! Float arithmetic in integer terms, for the procedures that know only bits.
//!
//! Shifts are written as stages of choices, so that nothing here looks like a hard op but the
//! product and the quotient of significands.

use egret_rules::Primitive::*;
use egret_rules::{Arithmetic, Domain, Format, Rounding, Scalar};

use crate::term::{Op, Term, Terms};

/// Room for the exponent of any product or quotient.
const EXPONENT_BITS: u32 = 19;

/// `goal` without float arithmetic, except remainders.
pub(super) fn expand(terms: &mut Terms, goal: Term) -> Term {
    terms.rewrite(&[goal], |terms, term, operands| match terms[term].op {
        Op::Arithmetic(operation, from, to) if operation != Arithmetic::Rem => {
            Some(Soft(terms).apply(operation, from, to, operands))
        }
        _ => None,
    })[&goal]
}

/// The number `significand * 2^exponent`, where the significand has its point after the top bit.
#[derive(Clone, Copy)]
struct Finite {
    is_negative: Term,
    exponent: Term,
    significand: Term,
}

#[derive(Clone, Copy)]
struct Unpacked {
    number: Finite,
    is_nan: Term,
    is_infinite: Term,
    is_zero: Term,
}

struct Soft<'a>(&'a mut Terms);

fn bias(format: Format) -> i128 {
    (1 << (format.exponent_bits() - 1)) - 1
}

impl Soft<'_> {
    fn apply(&mut self, operation: Arithmetic, from: Scalar, to: Scalar, operands: &[Term]) -> Term {
        let (Some(from), Some(to)) = (from.format(), to.format()) else {
            return match (from.format(), to.format()) {
                (Some(from), _) => {
                    self.integer(from, operands[0], to.width(), operation == Arithmetic::ToSigned)
                }
                (_, to) => {
                    self.float(to.unwrap_or(Format::Single), operands[0], operation == Arithmetic::FromSigned)
                }
            };
        };
        let all: Vec<Unpacked> = operands.iter().map(|&bits| self.unpack(from, bits)).collect();
        let (a, b) = (all[0], all[all.len().min(2) - 1]);
        let (is_invalid, is_infinite, number) = match operation {
            Arithmetic::Round(rounding) => {
                let (whole, nan) = (
                    self.whole(from, operands[0], a.number, rounding),
                    self.0.constant(to.width(), to.nan()),
                );
                return self.0.ite(a.is_nan, nan, whole);
            }
            Arithmetic::Add => self.sum(a, b),
            Arithmetic::Mul => {
                let product = self.product(a, b);
                (product.is_nan, product.is_infinite, product.number)
            }
            Arithmetic::Fma => {
                let (mut product, mut addend) = (self.product(a, b), all[2]);
                addend.number.significand = self.pad(addend.number.significand, from.fraction_bits() + 1);
                (product.number, addend.number) =
                    (self.normalise(product.number), self.normalise(addend.number));
                let (is_invalid, is_infinite, number) = self.sum(product, addend);
                (self.0.or(is_invalid, product.is_nan), is_infinite, number)
            }
            Arithmetic::Div => {
                let invalid = [self.0.and(a.is_zero, b.is_zero), self.0.and(a.is_infinite, b.is_infinite)];
                let vanishes = self.0.or(a.is_zero, b.is_infinite);
                (
                    self.0.any(invalid),
                    self.0.or(a.is_infinite, b.is_zero),
                    self.quotient(a.number, b.number, vanishes),
                )
            }
            Arithmetic::Sqrt => {
                (self.0.unless(a.number.is_negative, a.is_zero), a.is_infinite, self.root(a.number))
            }
            _ => (Term::FALSE, a.is_infinite, a.number),
        };
        let (is_nan, nan) = (
            self.0.any(all.iter().map(|it| it.is_nan).chain([is_invalid])),
            self.0.constant(to.width(), to.nan()),
        );
        let packed = self.round(to, number, is_infinite);
        self.0.ite(is_nan, nan, packed)
    }

    fn unpack(&mut self, format: Format, bits: Term) -> Unpacked {
        let (terms, fraction_bits) = (&mut *self.0, format.fraction_bits());
        let (fraction, stored) = (
            terms.extract(bits, 0, fraction_bits),
            terms.extract(bits, fraction_bits, format.exponent_bits()),
        );
        let [is_tiny, is_special, is_whole] =
            [(stored, 0), (stored, -1), (fraction, 0)].map(|(part, value)| terms.with(Eq, part, value));
        let (one, hidden) = (terms.int(format.exponent_bits(), 1), terms.not(is_tiny));
        let stored = terms.ite(is_tiny, one, stored);
        let stored = terms.zext(stored, EXPONENT_BITS);
        let number = Finite {
            is_negative: terms.is_negative(bits),
            exponent: terms.with(Sub, stored, bias(format)),
            significand: terms.concat(hidden, fraction),
        };
        Unpacked {
            number,
            is_nan: terms.unless(is_special, is_whole),
            is_infinite: terms.and(is_special, is_whole),
            is_zero: terms.and(is_tiny, is_whole),
        }
    }

    /// `word` with zeros below it.
    fn pad(&mut self, word: Term, count: u32) -> Term {
        if count == 0 {
            return word;
        }
        let zeros = self.0.int(count, 0);
        self.0.concat(word, zeros)
    }

    fn has_any(&mut self, word: Term, low: u32, count: u32) -> Term {
        let part = self.0.extract(word, low, count);
        let is_empty = self.0.with(Eq, part, 0);
        self.0.not(is_empty)
    }

    /// The same number with the top bit set, unless it is zero.
    fn normalise(&mut self, mut number: Finite) -> Finite {
        let (width, mut places) = (self.0.bits(number.significand), self.0.int(1, 0));
        for step in (0..width.next_power_of_two().ilog2()).rev().map(|stage| 1 << stage) {
            let (stays, low) = (
                self.has_any(number.significand, width - step, step),
                self.0.extract(number.significand, 0, width - step),
            );
            let (moved, moves) = (self.pad(low, step), self.0.not(stays));
            (number.significand, places) =
                (self.0.ite(stays, number.significand, moved), self.0.concat(places, moves));
        }
        let places = self.0.zext(places, EXPONENT_BITS);
        Finite { exponent: self.0.binary(Sub, number.exponent, places), ..number }
    }

    /// `word >> amount`. If `is_sticky`, the lowest bit also says whether a set bit was lost.
    fn shift_down(&mut self, mut word: Term, amount: Term, is_sticky: bool) -> Term {
        let (width, stages) = (self.0.bits(word), self.0.bits(word).next_power_of_two().ilog2());
        for stage in 0..=stages {
            let (step, moves) = (
                width.min(1 << stage),
                self.has_any(amount, stage, if stage < stages { 1 } else { EXPONENT_BITS - stages }),
            );
            let (moved, is_lost) = (
                self.0.with(Lshr, word, step.into()),
                if is_sticky { self.has_any(word, 0, step) } else { Term::FALSE },
            );
            let is_lost = self.0.zext(is_lost, width);
            let moved = self.0.or(moved, is_lost);
            word = self.0.ite(moves, moved, word);
        }
        word
    }

    /// To nearest, ties to even. A carry out of the fraction runs into the exponent, as it should.
    fn round(&mut self, format: Format, number: Finite, is_infinite: Term) -> Term {
        let (precision, size_bits) = (format.fraction_bits() + 1, format.width() - 1);
        let (Finite { is_negative, exponent, significand }, width) =
            (self.normalise(number), self.0.bits(number.significand));
        let is_zero = self.0.with(Eq, number.significand, 0);
        let digits = match width.checked_sub(precision + 2) {
            None => self.pad(significand, precision + 2 - width),
            Some(spare) => {
                let (kept, rest) = (
                    self.0.extract(significand, spare + 1, precision + 1),
                    self.has_any(significand, 0, spare + 1),
                );
                self.0.concat(kept, rest)
            }
        };
        let (above_least, none) =
            (self.0.with(Add, exponent, bias(format) - 1), self.0.int(EXPONENT_BITS, 0));
        let (is_tiny, below_least) = (self.0.is_negative(above_least), self.0.negate(above_least));
        let tiny = self.shift_down(digits, below_least, true);
        let terms = &mut *self.0;
        let (digits, stored) = (terms.ite(is_tiny, tiny, digits), terms.ite(is_tiny, none, above_least));
        let [rest, half, odd] = [0, 1, 2].map(|bit| terms.extract(digits, bit, 1));
        let (breaks_tie, kept, field) = (
            terms.or(rest, odd),
            terms.extract(digits, 2, precision),
            terms.extract(stored, 0, format.exponent_bits()),
        );
        let (goes_up, fits) = (terms.and(half, breaks_tie), terms.with(Slt, stored, 2 * bias(format)));
        let parts =
            [self.pad(field, precision - 1), self.0.zext(kept, size_bits), self.0.zext(goes_up, size_bits)];
        let terms = &mut *self.0;
        let size = parts.into_iter().reduce(|sum, part| terms.binary(Add, sum, part)).unwrap_or(kept);
        let (zero, infinity) = (terms.int(size_bits, 0), terms.constant(size_bits, format.infinity()));
        let size = terms.ite(fits, size, infinity);
        let size = terms.ite(is_zero, zero, size);
        let size = terms.ite(is_infinite, infinity, size);
        terms.concat(is_negative, size)
    }

    /// Whether it is invalid, whether infinite, and the number. Of two with other exponents, the one
    /// with the greater must be normal.
    fn sum(&mut self, a: Unpacked, b: Unpacked) -> (Term, Term, Finite) {
        let terms = &mut *self.0;
        let (x, y, width) = (a.number, b.number, terms.bits(a.number.significand));
        let orders = [
            terms.equal(x.exponent, y.exponent),
            terms.binary(Ult, x.significand, y.significand),
            terms.binary(Slt, x.exponent, y.exponent),
        ];
        let is_less = terms.ite(orders[0], orders[1], orders[2]);
        let is_less = terms.unless(is_less, b.is_zero);
        let swaps = terms.or(is_less, a.is_zero);
        let [large, small] = [(y, x), (x, y)].map(|(then, otherwise)| Finite {
            is_negative: terms.ite(swaps, then.is_negative, otherwise.is_negative),
            exponent: terms.ite(swaps, then.exponent, otherwise.exponent),
            significand: terms.ite(swaps, then.significand, otherwise.significand),
        });
        let (distance, subtracts) = (
            terms.binary(Sub, large.exponent, small.exponent),
            terms.binary(Xor, x.is_negative, y.is_negative),
        );
        let [high, low] = [large, small].map(|number| self.pad(number.significand, 3));
        let low = self.shift_down(low, distance, true);
        let terms = &mut *self.0;
        let [high, low] = [high, low].map(|word| terms.zext(word, width + 4));
        let [difference, total] = [Sub, Add].map(|primitive| terms.binary(primitive, high, low));
        let significand = terms.ite(subtracts, difference, total);
        let (cancels, both_negative) =
            (terms.with(Eq, significand, 0), terms.and(x.is_negative, y.is_negative));
        let is_negative = terms.ite(cancels, both_negative, large.is_negative);
        let is_negative = terms.ite(b.is_infinite, y.is_negative, is_negative);
        let number = Finite {
            is_negative: terms.ite(a.is_infinite, x.is_negative, is_negative),
            exponent: terms.with(Add, large.exponent, 1),
            significand,
        };
        (terms.all([a.is_infinite, b.is_infinite, subtracts]), terms.or(a.is_infinite, b.is_infinite), number)
    }

    /// Exact. It is a NaN only where the two are not.
    fn product(&mut self, a: Unpacked, b: Unpacked) -> Unpacked {
        let (terms, x, y) = (&mut *self.0, a.number, b.number);
        let [first, second] =
            [x, y].map(|factor| terms.zext(factor.significand, 2 * terms.bits(factor.significand)));
        let (exponent, invalid) = (
            terms.binary(Add, x.exponent, y.exponent),
            [terms.and(a.is_zero, b.is_infinite), terms.and(a.is_infinite, b.is_zero)],
        );
        let number = Finite {
            is_negative: terms.binary(Xor, x.is_negative, y.is_negative),
            exponent: terms.with(Add, exponent, 1),
            significand: terms.binary(Mul, first, second),
        };
        Unpacked {
            number,
            is_nan: terms.any(invalid),
            is_infinite: terms.or(a.is_infinite, b.is_infinite),
            is_zero: terms.or(a.is_zero, b.is_zero),
        }
    }

    fn quotient(&mut self, a: Finite, b: Finite, vanishes: Term) -> Finite {
        let (a, b, width) = (self.normalise(a), self.normalise(b), self.0.bits(a.significand));
        let dividend = self.pad(a.significand, width + 2);
        let terms = &mut *self.0;
        let fraction = terms.extract(b.significand, 0, width - 1);
        let divisor = terms.concat(Term::TRUE, fraction);
        let divisor = terms.zext(divisor, 2 * width + 2);
        let [quotient, remainder] = [Udiv, Urem].map(|primitive| terms.binary(primitive, dividend, divisor));
        let (digits, rest) = (terms.extract(quotient, 0, width + 3), self.has_any(remainder, 0, width));
        let terms = &mut *self.0;
        let (digits, zero) = (terms.concat(digits, rest), terms.int(width + 4, 0));
        Finite {
            is_negative: terms.binary(Xor, a.is_negative, b.is_negative),
            exponent: terms.binary(Sub, a.exponent, b.exponent),
            significand: terms.ite(vanishes, zero, digits),
        }
    }

    /// Digit by digit.
    fn root(&mut self, number: Finite) -> Finite {
        let (number, digits) = (self.normalise(number), self.0.bits(number.significand) + 2);
        let (doubled, is_odd) =
            (self.pad(number.significand, digits + 2), self.0.extract(number.exponent, 0, 1));
        let terms = &mut *self.0;
        let halved = terms.with(Lshr, doubled, 1);
        let (square, mut root, mut rest) = (terms.ite(is_odd, doubled, halved), Term::FALSE, terms.int(2, 0));
        for place in (0..digits).rev() {
            let (pair, one) = (terms.extract(square, 2 * place, 2), terms.int(2, 1));
            let (so_far, trial) = (terms.concat(rest, pair), terms.concat(root, one));
            let trial = terms.zext(trial, terms.bits(so_far));
            let (fits, less) = (terms.at_most(trial, so_far), terms.binary(Sub, so_far, trial));
            let left = terms.ite(fits, less, so_far);
            (root, rest) = (terms.concat(root, fits), terms.extract(left, 0, terms.bits(left) - 1));
        }
        let (root, exponent) = (terms.extract(root, 0, digits), terms.with(Ashr, number.exponent, 1));
        let is_inexact = self.has_any(rest, 0, self.0.bits(rest));
        Finite { exponent, significand: self.0.concat(root, is_inexact), ..number }
    }

    /// Adds to the bits, and clears those below the point.
    fn whole(&mut self, format: Format, bits: Term, number: Finite, rounding: Rounding) -> Term {
        let (width, fraction_bits) = (format.width(), format.fraction_bits());
        let all = self.0.constant(width, egret_rules::mask(fraction_bits));
        let below = self.shift_down(all, number.exponent, false);
        let terms = &mut *self.0;
        let (size, under_half) = (terms.magnitude(format, bits), terms.with(Lshr, below, 1));
        let [zero, half, one] = [0.0, 0.5, 1.0].map(|float| terms.constant(width, format.encode(float)));
        let (is_above_zero, exactly_half) = (terms.differ(size, zero), terms.unless(below, under_half));
        let (increment, reaches_one) = match rounding {
            Rounding::Inwards => (zero, Term::FALSE),
            Rounding::Up | Rounding::Down => {
                let goes_outwards = terms.literal((number.is_negative, rounding == Rounding::Down));
                (terms.ite(goes_outwards, below, zero), terms.and(goes_outwards, is_above_zero))
            }
            Rounding::Nearest => (exactly_half, terms.at_most(half, size)),
            Rounding::NearestEven => {
                // For a number below 2 this is a bit of the exponent, which is set.
                let unit = terms.with(Add, below, 1);
                let last = terms.and(bits, unit);
                let is_even = terms.equal(last, zero);
                (terms.ite(is_even, under_half, exactly_half), terms.binary(Ult, half, size))
            }
        };
        let (raised, is_small) = (terms.binary(Add, size, increment), terms.binary(Ult, size, one));
        let (large, small) = (terms.unless(raised, below), terms.ite(reaches_one, one, zero));
        let size = terms.ite(is_small, small, large);
        let size = terms.extract(size, 0, width - 1);
        terms.concat(number.is_negative, size)
    }

    fn negate_if(&mut self, condition: Term, word: Term) -> Term {
        let negated = self.0.negate(word);
        self.0.ite(condition, negated, word)
    }

    fn float(&mut self, format: Format, integer: Term, is_signed: bool) -> Term {
        let is_negative = if is_signed { self.0.is_negative(integer) } else { Term::FALSE };
        let exponent = self.0.int(EXPONENT_BITS, (self.0.bits(integer) - 1).into());
        let number = Finite { is_negative, exponent, significand: self.negate_if(is_negative, integer) };
        self.round(format, number, Term::FALSE)
    }

    fn integer(&mut self, format: Format, bits: Term, width: u32, is_signed: bool) -> Term {
        let Unpacked { number, is_nan, is_infinite, .. } = self.unpack(format, bits);
        let (padded, top) =
            (self.pad(number.significand, width), self.0.int(EXPONENT_BITS, (width - 1).into()));
        let (digits, distance) = (
            self.0.extract(padded, format.fraction_bits() + 1, width),
            self.0.binary(Sub, top, number.exponent),
        );
        let size = self.shift_down(digits, distance, false);
        let (value, terms) = (self.negate_if(number.is_negative, size), &mut *self.0);
        let fits = terms.with(Slt, number.exponent, (width - u32::from(is_signed)).into());
        let (fits, most) = (
            terms.unless(fits, is_infinite),
            terms.constant(width, egret_rules::mask(width - u32::from(is_signed))),
        );
        let (least, zero) = (terms.not(most), terms.int(width, 0));
        let limit = terms.ite(number.is_negative, least, most);
        let fits = if is_signed { fits } else { terms.unless(fits, number.is_negative) };
        let value = terms.ite(fits, value, limit);
        terms.ite(is_nan, zero, value)
    }
}

#[cfg(test)]
mod tests;
