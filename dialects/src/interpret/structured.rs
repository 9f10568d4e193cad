//! The `scf` dialect. Parallel loops run their iterations in order.

use egret_ir::Op;
use egret_rules::{mask, signed};

use super::machine::Machine;
use super::value::Value;
use super::{Ran, ensure, unsupported};
use crate::build::Mixed;
use crate::runner::positions;
use crate::support::segments;

/// The lower bound, the upper bound and the step of a counter.
pub type Span = [i64; 3];

pub const BAD_STEP: &str = "has a step that is not positive";

impl<'m> Machine<'m> {
    pub fn scf(&mut self, op: Op<'m>, name: &str) -> Ran<Vec<Value>> {
        let regions = op.regions();
        match name {
            "execute_region" | "if" | "index_switch" => {
                self.region(regions[self.chosen_region(op)?], Vec::new())
            }
            "for" => self.counted_loop(op),
            "while" => {
                let mut carried = self.all(op.operands())?;
                loop {
                    let mut passed = self.region(regions[0], carried)?;
                    if !Self::holds(&passed.remove(0))? {
                        return Ok(passed);
                    }
                    carried = self.region(regions[1], passed)?;
                }
            }
            "parallel" => self.parallel(op),
            "forall" => self.forall(op),
            _ => Err(unsupported()),
        }
    }

    /// Which of its regions an op runs that runs one.
    pub fn chosen_region(&self, op: Op) -> Ran<usize> {
        Ok(match op.name() {
            "scf.if" => usize::from(!Self::holds(&self.operand(op, 0)?)?),
            "affine.if" => usize::from(!self.is_in_set(op)?),
            "scf.index_switch" => {
                let flag = self.number(op.operands()[0])?;
                let cases = op.property("cases").and_then(|it| it.as_integer_array(64)).unwrap_or_default();
                cases.into_iter().position(|case| case == flag).map_or(0, |case| case + 1)
            }
            _ => 0,
        })
    }

    fn counted_loop(&mut self, op: Op<'m>) -> Ran<Vec<Value>> {
        let width = op.operand_type(0).width().filter(|it| (1..=128).contains(it)).ok_or_else(unsupported)?;
        let is_unsigned = op.property("unsignedCmp").is_some();
        let is_less = |a, b| if is_unsigned { a < b } else { signed(a, width) < signed(b, width) };
        let bound = |position| self.operand(op, position)?.bits();
        let (mut counter, upper, step) = (bound(0)?, bound(1)?, bound(2)?);
        ensure(is_less(0, step), BAD_STEP)?;
        let mut carried = self.all(&op.operands()[3..])?;
        while is_less(counter, upper) {
            carried.insert(0, Value::of_bits(counter));
            carried = self.region(op.regions()[0], carried)?;
            counter = counter.wrapping_add(step) & mask(width);
        }
        Ok(carried)
    }

    /// Shows `visit` the counters of each iteration of a loop nest.
    pub fn iterate(&mut self, spans: &[Span], mut visit: impl FnMut(&mut Self, Vec<Value>) -> Ran) -> Ran {
        ensure(spans.iter().all(|&[_, _, step]| step > 0), BAD_STEP)?;
        let trips = |&[lower, upper, step]: &Span| match lower < upper {
            true => upper.abs_diff(lower).div_ceil(step as u64).min(i64::MAX as u64) as i64,
            false => 0,
        };
        let counter = |(trip, &[lower, _, step]): (i64, &Span)| {
            Value::index(lower.wrapping_add(trip.wrapping_mul(step)))
        };
        let trips: Vec<i64> = spans.iter().map(trips).collect();
        positions(&trips).try_for_each(|trip| visit(self, trip.into_iter().zip(spans).map(counter).collect()))
    }

    fn terminator(&self, op: Op<'m>) -> Ran<Op<'m>> {
        op.entry(0).and_then(|body| self.module.last_op(body)).ok_or_else(unsupported)
    }

    fn parallel(&mut self, op: Op<'m>) -> Ran<Vec<Value>> {
        let [lower, upper, step, initial] =
            segments(op).map_err(|_| unsupported())?.map(|it| &op.operands()[it]);
        let spans = spans([self.numbers(lower)?, self.numbers(upper)?, self.numbers(step)?]);
        let (mut totals, reducers) = (self.all(initial)?, self.terminator(op)?.regions());
        self.iterate(&spans, |machine, counters| {
            let parts = machine.region(op.regions()[0], counters)?;
            for ((total, part), &reducer) in totals.iter_mut().zip(parts).zip(reducers) {
                *total = machine.region(reducer, vec![total.clone(), part])?.pop().ok_or_else(unsupported)?;
            }
            Ok(())
        })?;
        Ok(totals)
    }

    /// Each iteration sees the shared outputs as they were before the loop.
    fn forall(&mut self, op: Op<'m>) -> Ran<Vec<Value>> {
        let [lower, upper, step, outputs] =
            segments(op).map_err(|_| unsupported())?.map(|it| &op.operands()[it]);
        let list = |name, values| {
            let numbers = op.property(name).and_then(|it| it.as_integer_array(64)).unwrap_or_default();
            self.resolve(Mixed::join(&numbers, values))
        };
        let spans = spans([
            list("staticLowerBound", lower)?,
            list("staticUpperBound", upper)?,
            list("staticStep", step)?,
        ]);
        let (module, initial) = (self.module, self.all(outputs)?);
        let shared = &module.arguments(op.entry(0).ok_or_else(unsupported)?)[spans.len()..];
        let insertions = self.terminator(op)?.entry(0).map_or(&[][..], |block| module.ops(block));
        let mut results = initial.clone();
        self.iterate(&spans, |machine, counters| {
            machine.region(op.regions()[0], [counters, initial.clone()].concat())?;
            insertions.iter().map(|&id| module.op(id)).try_for_each(|insertion| {
                let output = shared.iter().position(|it| insertion.group("dest") == [*it]);
                let output = output.filter(|_| insertion.name() == "tensor.parallel_insert_slice");
                let inserted = output
                    .ok_or_else(unsupported)
                    .and_then(|it| machine.insert_slice(insertion, &mut results[it]));
                inserted.map_err(|fault| fault.at(insertion.id()))
            })
        })?;
        Ok(results)
    }
}

fn spans([lower, upper, step]: [Vec<i64>; 3]) -> Vec<Span> {
    lower.into_iter().zip(upper).zip(step).map(|((lower, upper), step)| [lower, upper, step]).collect()
}
