//! Arithmetic on sizes and offsets, which builds no op for what is known.

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::{Build, Mixed, memref};
use egret_ir::Builder;

pub trait Arithmetic {
    fn sum(&mut self, a: Mixed, b: Mixed) -> Mixed;
    fn difference(&mut self, a: Mixed, b: Mixed) -> Mixed;
    fn product(&mut self, a: Mixed, b: Mixed) -> Mixed;
    /// `a` is not negative, and `b` is positive.
    fn quotient(&mut self, a: Mixed, b: Mixed) -> Mixed;
    fn least(&mut self, a: Mixed, b: Mixed) -> Mixed;
    /// `start + steps * stride`
    fn stepped(&mut self, start: Mixed, steps: Mixed, stride: Mixed) -> Mixed {
        let distance = self.product(steps, stride);
        self.sum(start, distance)
    }
}

fn apply(builder: &mut Builder, name: &str, [a, b]: [Mixed; 2], fold: fn(i64, i64) -> i64) -> Mixed {
    if let (Static(a), Static(b)) = (a, b) {
        return Static(fold(a, b));
    }
    let operands = [builder.mixed(a), builder.mixed(b)];
    Dynamic(builder.alike(name, &operands))
}

impl Arithmetic for Builder<'_> {
    fn sum(&mut self, a: Mixed, b: Mixed) -> Mixed {
        memref::sum(self, a, b)
    }

    fn difference(&mut self, a: Mixed, b: Mixed) -> Mixed {
        if b == Static(0) { a } else { apply(self, "arith.subi", [a, b], i64::wrapping_sub) }
    }

    fn product(&mut self, a: Mixed, b: Mixed) -> Mixed {
        memref::product(self, a, b)
    }

    fn quotient(&mut self, a: Mixed, b: Mixed) -> Mixed {
        if b == Static(1) { a } else { apply(self, "arith.divui", [a, b], |a, b| a / b) }
    }

    fn least(&mut self, a: Mixed, b: Mixed) -> Mixed {
        apply(self, "arith.minsi", [a, b], i64::min)
    }
}
