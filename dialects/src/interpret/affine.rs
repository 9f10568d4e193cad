//! The `affine` dialect.

use egret_ir::{AffineMap, Attribute, Op, Type, ValueId};
use egret_rules::mask;

use super::machine::Machine;
use super::structured::Span;
use super::value::{Array, Value};
use super::{Ran, ensure, undefined, unsupported};
use crate::affine::{self, Applied, Loop};
use crate::runner::positions;

const NO_VALUE: &str = "has an affine expression that overflows, or a divisor that is not positive";

pub fn evaluate(map: &AffineMap, inputs: &[i64]) -> Ran<Vec<i64>> {
    map.evaluate(inputs).ok_or_else(|| undefined(NO_VALUE))
}

/// What a reduction of this kind starts from.
fn neutral(kind: &str, ty: &Type) -> Option<Value> {
    let (ones, float) = (mask(ty.width().filter(|it| (1..=128).contains(it))?), |value| {
        Attribute::float(ty, value)?.as_bits()
    });
    Some(Value::of_bits(match kind {
        "addf" => float(0.0)?,
        "mulf" => float(1.0)?,
        "maximumf" => float(f64::NEG_INFINITY)?,
        "minimumf" => float(f64::INFINITY)?,
        "maxnumf" | "minnumf" => float(f64::NAN)?,
        "addi" | "ori" | "xori" | "maxu" => 0,
        "muli" => 1,
        "andi" | "minu" => ones,
        "mins" => ones >> 1,
        "maxs" => ones ^ ones >> 1,
        _ => return None,
    }))
}

/// The indices of the lane at `position` of a vector that starts at `start`.
fn shifted(start: &[i64], position: &[i64]) -> Vec<i64> {
    let mut indices = start.to_vec();
    indices
        .iter_mut()
        .rev()
        .zip(position.iter().rev())
        .for_each(|(index, &by)| *index = index.saturating_add(by));
    indices
}

impl<'m> Machine<'m> {
    fn applied(&self, applied: &Applied) -> Ran<Vec<i64>> {
        evaluate(&applied.map, &self.numbers(&applied.operands)?)
    }

    fn mapped(&self, op: Op, operands: &[ValueId]) -> Ran<Vec<i64>> {
        let map = op.property("map").and_then(Attribute::as_affine_map).ok_or_else(unsupported)?;
        evaluate(map, &self.numbers(operands)?)
    }

    pub fn is_in_set(&self, op: Op) -> Ran<bool> {
        let set = op.property("condition").and_then(Attribute::as_integer_set).ok_or_else(unsupported)?;
        set.contains(&self.numbers(op.operands())?).ok_or_else(|| undefined(NO_VALUE))
    }

    pub fn span(&self, span: &affine::Span) -> Ran<Span> {
        let (lower, upper) =
            (self.applied(&span.lower)?.into_iter().max(), self.applied(&span.upper)?.into_iter().min());
        lower.zip(upper).map(|(lower, upper)| [lower, upper, span.step]).ok_or_else(unsupported)
    }

    pub fn affine(&mut self, op: Op<'m>, name: &str) -> Ran<Vec<Value>> {
        match name {
            "apply" | "min" | "max" => {
                let all = self.mapped(op, op.operands())?.into_iter();
                Ok(Vec::from_iter((if name == "min" { all.min() } else { all.max() }).map(Value::index)))
            }
            "for" => {
                let Loop { span, initial, .. } = Loop::of(op).ok_or_else(unsupported)?;
                let mut carried = self.all(&initial)?;
                self.iterate(&[self.span(&span)?], |machine, mut arguments| {
                    arguments.append(&mut carried);
                    machine.region(op.regions()[0], arguments).map(|next| carried = next)
                })?;
                Ok(carried)
            }
            "if" => self.region(op.regions()[self.chosen_region(op)?], Vec::new()),
            "parallel" => self.affine_parallel(op),
            "load" | "store" | "vector_load" | "vector_store" => {
                self.affine_access(op, name).map(Vec::from_iter)
            }
            "linearize_index" | "delinearize_index" => self.change_of_basis(op, name),
            "dma_start" => {
                let Some((places, &[count])) = affine::transfer(op) else { return Err(unsupported()) };
                let place = |(memref, at): &(ValueId, Applied)| Ok((self.applied(at)?, self.get(*memref)?));
                let places: Vec<_> = places.iter().map(place).collect::<Ran<_>>()?;
                self.copy_run(&places[0], &places[1], self.number(count)?).map(|()| Vec::new())
            }
            "dma_wait" | "prefetch" => Ok(Vec::new()),
            _ => Err(unsupported()),
        }
    }

    fn affine_access(&mut self, op: Op, name: &str) -> Ran<Option<Value>> {
        let (mut memref, start) = (self.get(op.value("memref"))?, self.mapped(op, op.group("indices"))?);
        match name {
            "load" => self.memory.element(&memref, &start).map(Some),
            "store" => self.memory.set_element(&mut memref, &start, self.operand(op, 0)?).map(|()| None),
            "vector_load" => {
                let lane = |at: &[i64]| self.memory.element(&memref, &shifted(&start, at));
                Ok(Some(Array::tabulated(&self.sizes(op.result_type(0), &[])?, lane)?.into()))
            }
            _ => {
                let vector = self.operand(op, 0)?;
                for (at, lane) in positions(vector.sizes()).zip(&vector.array()?.elements) {
                    self.memory.set_element(&mut memref, &shifted(&start, &at), lane.clone())?;
                }
                Ok(None)
            }
        }
    }

    fn affine_parallel(&mut self, op: Op<'m>) -> Ran<Vec<Value>> {
        let spans = affine::Span::of_parallel(op).ok_or_else(unsupported)?;
        let spans: Vec<Span> = spans.iter().map(|span| self.span(span)).collect::<Ran<_>>()?;
        let kinds: Vec<_> = affine::reductions(op).zip(self.module.types_of(op.results())).collect();
        let totals: Option<Vec<Value>> = kinds.iter().map(|(kind, ty)| neutral(kind, ty)).collect();
        let mut totals = totals.ok_or_else(unsupported)?;
        self.iterate(&spans, |machine, counters| {
            let parts = machine.region(op.regions()[0], counters)?;
            for ((total, part), (kind, ty)) in totals.iter_mut().zip(parts).zip(&kinds) {
                *total = machine.combine(kind, ty, total.clone(), part)?;
            }
            Ok(())
        })?;
        Ok(totals)
    }

    fn change_of_basis(&self, op: Op, name: &str) -> Ran<Vec<Value>> {
        let (basis, digits) = (self.resolve(affine::basis(op))?, op.group("multi_index"));
        // The outermost size, if it is there, takes no part.
        let inner = basis.iter().rev().take(digits.len().saturating_sub(1));
        if name == "linearize_index" {
            let (mut sum, mut weight) = (0i64, 1i64);
            for (digit, size) in self.numbers(digits)?.into_iter().rev().zip(inner.chain(&[1])) {
                (sum, weight) = (sum.wrapping_add(digit.wrapping_mul(weight)), weight.wrapping_mul(*size));
            }
            return Ok(vec![Value::index(sum)]);
        }
        let (mut rest, mut results) = (self.number(op.operands()[0])?, Vec::new());
        for &size in inner {
            ensure(size > 0, "has a size that is not positive in its basis")?;
            results.push(rest.rem_euclid(size));
            rest = rest.div_euclid(size);
        }
        Ok(results.into_iter().chain([rest]).rev().take(digits.len()).map(Value::index).collect())
    }
}
