//! Comparisons, choices and loops on indices, which build no op for what is known.

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{Attribute, Builder, OpParts, ValueId};
pub use egret_kernels::internals::Arithmetic;

#[derive(Clone, Copy, PartialEq)]
pub enum Truth {
    Known(bool),
    Tested(ValueId),
}

pub const TRUE: Truth = Truth::Known(true);
pub const FALSE: Truth = Truth::Known(false);

pub trait Numbers {
    /// `a` is not negative, and `b` is positive.
    fn remainder(&mut self, a: Mixed, b: Mixed) -> Mixed;
    /// Likewise. It rounds up.
    fn covering(&mut self, a: Mixed, b: Mixed) -> Mixed;
    fn greatest(&mut self, a: Mixed, b: Mixed) -> Mixed;
    fn magnitude(&mut self, a: Mixed) -> Mixed;
    fn less(&mut self, a: Mixed, b: Mixed) -> Truth;
    fn equal(&mut self, a: Mixed, b: Mixed) -> Truth;
    /// `power` is a power of two, so `a` may be negative.
    fn is_multiple(&mut self, a: Mixed, power: i64) -> Truth;
    fn both(&mut self, a: Truth, b: Truth) -> Truth;
    fn either(&mut self, a: Truth, b: Truth) -> Truth;
    fn choose(&mut self, condition: Truth, a: Mixed, b: Mixed) -> Mixed;
    /// Builds `body` for each truth value that `condition` may have.
    fn branch(
        &mut self,
        condition: Truth,
        body: &mut dyn FnMut(&mut Builder, bool) -> Vec<ValueId>,
    ) -> Vec<ValueId>;
    fn when(&mut self, condition: Truth, body: impl FnOnce(&mut Builder));
    /// A loop with these bounds and step. `body` gives the next carried values.
    fn fold(
        &mut self,
        range: [Mixed; 3],
        carried: &[ValueId],
        body: impl FnOnce(&mut Builder, Mixed, &[ValueId]) -> Vec<ValueId>,
    ) -> Vec<ValueId>;
    fn each(&mut self, range: [Mixed; 3], body: impl FnOnce(&mut Builder, Mixed));
    /// The counters of loops with these positive `counts`, outermost first, at their trip `index`.
    fn digits(&mut self, index: Mixed, counts: &[Mixed]) -> Vec<Mixed>;
    fn volume(&mut self, counts: impl IntoIterator<Item = Mixed>) -> Mixed;
}

pub fn lane_of(builder: &mut Builder, vector: ValueId, lane: i64) -> ValueId {
    let parts = OpParts::grouped(&[&[vector], &[]], [builder.type_of(vector).element().clone()]);
    builder.value("vector.extract", parts.with("static_position", Attribute::i64_array([lane])))
}

fn binary(builder: &mut Builder, name: &str, operands: [Mixed; 2]) -> Mixed {
    let operands = operands.map(|it| builder.mixed(it));
    Dynamic(builder.alike(name, &operands))
}

fn test(builder: &mut Builder, predicate: &str, operands: [Mixed; 2]) -> Truth {
    let [a, b] = operands.map(|it| builder.mixed(it));
    Truth::Tested(builder.compare(predicate, a, b))
}

/// `decisive` is the value of either operand that settles the result.
fn connect(builder: &mut Builder, name: &str, decisive: bool, operands: [Truth; 2]) -> Truth {
    match operands {
        [Truth::Tested(a), Truth::Tested(b)] => Truth::Tested(builder.alike(name, &[a, b])),
        [Truth::Known(known), other] | [other, Truth::Known(known)] => {
            if known == decisive {
                Truth::Known(known)
            } else {
                other
            }
        }
    }
}

impl Numbers for Builder<'_> {
    fn remainder(&mut self, a: Mixed, b: Mixed) -> Mixed {
        match (a, b) {
            (_, Static(1)) | (Static(0), _) => Static(0),
            (Static(a), Static(b)) => Static(a % b),
            _ => binary(self, "arith.remui", [a, b]),
        }
    }

    fn covering(&mut self, a: Mixed, b: Mixed) -> Mixed {
        let slack = self.difference(b, Static(1));
        let raised = self.sum(a, slack);
        self.quotient(raised, b)
    }

    fn greatest(&mut self, a: Mixed, b: Mixed) -> Mixed {
        match (a, b) {
            (Static(a), Static(b)) => Static(a.max(b)),
            _ => binary(self, "arith.maxsi", [a, b]),
        }
    }

    fn magnitude(&mut self, a: Mixed) -> Mixed {
        let negated = self.difference(Static(0), a);
        self.greatest(a, negated)
    }

    fn less(&mut self, a: Mixed, b: Mixed) -> Truth {
        match (a, b) {
            (Static(a), Static(b)) => Truth::Known(a < b),
            _ => test(self, "slt", [a, b]),
        }
    }

    fn equal(&mut self, a: Mixed, b: Mixed) -> Truth {
        match (a, b) {
            _ if a == b => TRUE,
            (Static(_), Static(_)) => FALSE,
            _ => test(self, "eq", [a, b]),
        }
    }

    fn is_multiple(&mut self, a: Mixed, power: i64) -> Truth {
        let low = match a {
            Static(a) => Static(a & (power - 1)),
            Dynamic(_) => binary(self, "arith.andi", [a, Static(power - 1)]),
        };
        self.equal(low, Static(0))
    }

    fn both(&mut self, a: Truth, b: Truth) -> Truth {
        connect(self, "arith.andi", false, [a, b])
    }

    fn either(&mut self, a: Truth, b: Truth) -> Truth {
        connect(self, "arith.ori", true, [a, b])
    }

    fn choose(&mut self, condition: Truth, a: Mixed, b: Mixed) -> Mixed {
        match condition {
            Truth::Tested(test) if a != b => {
                let [a, b] = [a, b].map(|it| self.mixed(it));
                Dynamic(self.select(test, a, b))
            }
            FALSE => b,
            _ => a,
        }
    }

    fn branch(
        &mut self,
        condition: Truth,
        body: &mut dyn FnMut(&mut Builder, bool) -> Vec<ValueId>,
    ) -> Vec<ValueId> {
        match condition {
            Truth::Known(known) => body(self, known),
            Truth::Tested(test) => {
                let body = std::cell::RefCell::new(body);
                let side = |builder: &mut Builder, holds| body.borrow_mut()(builder, holds);
                self.if_else(test, |builder| side(builder, true), |builder| side(builder, false))
            }
        }
    }

    fn when(&mut self, condition: Truth, body: impl FnOnce(&mut Builder)) {
        let mut body = Some(body);
        self.branch(condition, &mut |builder, holds| {
            body.take_if(|_| holds).into_iter().for_each(|body| body(builder));
            Vec::new()
        });
    }

    fn fold(
        &mut self,
        range: [Mixed; 3],
        carried: &[ValueId],
        body: impl FnOnce(&mut Builder, Mixed, &[ValueId]) -> Vec<ValueId>,
    ) -> Vec<ValueId> {
        match range {
            [Static(from), Static(to), Static(step)] if from < to && to - from <= step => {
                body(self, Static(from), carried)
            }
            _ => {
                let range = range.map(|it| self.mixed(it));
                self.for_loop(range, carried, |builder, at, carried| body(builder, Dynamic(at), carried))
            }
        }
    }

    fn each(&mut self, range: [Mixed; 3], body: impl FnOnce(&mut Builder, Mixed)) {
        self.fold(range, &[], |builder, at, _| {
            body(builder, at);
            Vec::new()
        });
    }

    fn digits(&mut self, mut index: Mixed, counts: &[Mixed]) -> Vec<Mixed> {
        let mut digits = vec![Static(0); counts.len()];
        for axis in (1..counts.len()).rev() {
            let outer = self.quotient(index, counts[axis]);
            digits[axis] = match counts[axis] {
                Static(_) => self.remainder(index, counts[axis]),
                // A second division would cost a GPU dozens of instructions.
                count => {
                    let whole = self.product(outer, count);
                    self.difference(index, whole)
                }
            };
            index = outer;
        }
        digits.first_mut().into_iter().for_each(|first| *first = index);
        digits
    }

    fn volume(&mut self, counts: impl IntoIterator<Item = Mixed>) -> Mixed {
        counts.into_iter().fold(Static(1), |all, count| self.product(all, count))
    }
}
