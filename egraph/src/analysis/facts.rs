//! What is known of a value: bits and ranges, each read as "poison, or this holds in every lane".

use egret_rules::{Fact, Inst, mask, signed};

/// Facts about a value whose width the caller knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Facts {
    pub zeros: u128,
    pub ones: u128,
    pub umin: u128,
    pub umax: u128,
    pub smin: i128,
    pub smax: i128,
    /// At most one bit is set.
    pub one_bit: bool,
    /// Unlike the others, this is not passed from a refinement to what it refines.
    pub never_poison: bool,
}

impl Facts {
    pub fn unknown(width: u32) -> Self {
        let smax = mask(width - 1) as i128;
        Self {
            zeros: 0,
            ones: 0,
            umin: 0,
            umax: mask(width),
            smin: !smax,
            smax,
            one_bit: width == 1,
            never_poison: false,
        }
    }

    /// No value satisfies these, so all that is left is poison.
    pub fn poison(width: u32) -> Self {
        let all = Self::unknown(width);
        Self {
            zeros: all.umax,
            ones: all.umax,
            umin: all.umax,
            umax: 0,
            smin: all.smax,
            smax: all.smin,
            one_bit: true,
            ..all
        }
    }

    pub fn exactly(bits: u128, width: u32) -> Self {
        let number = signed(bits, width);
        let zeros = !bits & mask(width);
        Self {
            zeros,
            ones: bits,
            umin: bits,
            umax: bits,
            smin: number,
            smax: number,
            one_bit: bits.count_ones() <= 1,
            never_poison: false,
        }
    }

    /// What the program promises of a value that cannot be seen into.
    pub fn promised(inst: &Inst) -> Self {
        let width = inst.ty.scalar.width();
        let mut facts = Self::unknown(width);
        let Some(promises) = &inst.promises else { return facts };
        if let (Some(lanes), None) = (&promises.lanes, inst.ty.scalar.format()) {
            return Self::of_lanes(lanes, width);
        }
        (facts.umin, facts.umax) = promises.range.unwrap_or((facts.umin, facts.umax));
        Self { never_poison: promises.defined, ..facts.tightened(width) }
    }

    /// What holds in each lane of a constant, where `None` is poison.
    pub fn of_lanes(lanes: &[Option<u128>], width: u32) -> Self {
        let all = lanes
            .iter()
            .flatten()
            .fold(Self::poison(width), |all, &bits| all.join(&Self::exactly(bits, width)));
        Self { never_poison: !lanes.contains(&None), ..all }
    }

    /// The least and the greatest number that have at least as many copies of the sign bit.
    pub fn sign_bit_bounds(&self) -> (i128, i128) {
        let most = mask(128 - (self.smax.max(0) | !self.smin.min(-1)).leading_zeros()) as i128;
        (!most, most)
    }

    pub fn is_poison(&self) -> bool {
        self.zeros & self.ones != 0 || self.umin > self.umax || self.smin > self.smax
    }

    pub fn constant(&self) -> Option<u128> {
        (self.umin == self.umax).then_some(self.umin)
    }

    /// The fact as a rule reads it.
    pub fn read(&self, fact: Fact, width: u32) -> u128 {
        match fact {
            Fact::KnownZeros => self.zeros,
            Fact::KnownOnes => self.ones,
            Fact::UnsignedMin => self.umin,
            Fact::UnsignedMax => self.umax,
            Fact::SignedMin => self.smin as u128 & mask(width),
            Fact::SignedMax => self.smax as u128 & mask(width),
            Fact::NeverPoison => self.never_poison.into(),
            Fact::AtMostOneBit => self.one_bit.into(),
            // Floats are not in the graph. Directed rules ask elsewhere.
            Fact::Classes => mask(width),
        }
    }

    /// What holds when both do.
    pub fn meet(&self, other: &Self, width: u32) -> Self {
        let both = Self {
            zeros: self.zeros | other.zeros,
            ones: self.ones | other.ones,
            umin: self.umin.max(other.umin),
            umax: self.umax.min(other.umax),
            smin: self.smin.max(other.smin),
            smax: self.smax.min(other.smax),
            one_bit: self.one_bit || other.one_bit,
            never_poison: self.never_poison || other.never_poison,
        };
        if both == *self { both } else { both.tightened(width) }
    }

    /// What holds when either does.
    pub fn join(&self, other: &Self) -> Self {
        Self {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            umin: self.umin.min(other.umin),
            umax: self.umax.max(other.umax),
            smin: self.smin.min(other.smin),
            smax: self.smax.max(other.smax),
            one_bit: self.one_bit && other.one_bit,
            never_poison: self.never_poison && other.never_poison,
        }
    }

    /// Lets the bits and the two ranges sharpen one another.
    pub fn tightened(mut self, width: u32) -> Self {
        let (all, sign) = (mask(width), 1 << (width - 1));
        if self.one_bit {
            self.zeros |= if self.ones == 0 { 0 } else { all & !(self.ones & self.ones.wrapping_neg()) };
            self.umax = self.umax.checked_ilog2().map_or(0, |top| 1 << top);
        }
        let possible = !self.zeros & all;
        self.umin = self.umin.max(self.ones);
        self.umax = self.umax.min(possible);
        self.smin = self.smin.max(signed(self.ones | (possible & sign), width));
        self.smax = self.smax.min(signed(possible & (!sign | self.ones), width));
        if (self.smin < 0) == (self.smax < 0) {
            self.umin = self.umin.max(self.smin as u128 & all);
            self.umax = self.umax.min(self.smax as u128 & all);
        }
        if (self.umin ^ self.umax) & sign == 0 {
            self.smin = self.smin.max(signed(self.umin, width));
            self.smax = self.smax.min(signed(self.umax, width));
        }
        let common_prefix = all & !mask(128 - (self.umin ^ self.umax).leading_zeros());
        self.ones |= self.umin & common_prefix;
        self.zeros |= !self.umin & common_prefix;
        self.one_bit |= (!self.zeros & all).count_ones() <= 1;
        if self.is_poison() { Self::poison(width) } else { self }
    }

    #[cfg(test)]
    pub fn admits(&self, bits: u128, width: u32) -> bool {
        let in_range =
            (self.umin..=self.umax).contains(&bits) && (self.smin..=self.smax).contains(&signed(bits, width));
        in_range
            && (!self.one_bit || bits.count_ones() <= 1)
            && bits & self.zeros == 0
            && bits & self.ones == self.ones
    }
}
