//! Constant folding, known bits and ranges, derived from each op's definition.
//!
//! No op is known by name. Its `:value` is evaluated on facts, after its operands have been
//! narrowed by what its `:poison` and `:undefined` rule out.

mod custom;
mod facts;
#[cfg(test)]
mod tests;
mod transfer;

use egret_rules::{
    Body, Expr, ExprKind, Field, Flags, Input, InstKind, Library, OpDef, Primitive, Scalar, Value, ValueId,
    mask,
};
use smallvec::SmallVec;

pub(crate) use custom::consult;
pub use custom::{Analysis, Known};
pub(crate) use facts::Facts;
use transfer::{Abstract, NoWrap, transfer};

/// Outside the graph, facts come from at most this many levels of ops.
const NEAR_DEPTH: usize = 4;

/// One way for an op to be poison or undefined.
struct Hazard<'a> {
    /// The flags that switch it on.
    flags: Flags,
    cause: &'a Expr,
    /// It strikes when all of these hold.
    conditions: Vec<&'a Expr>,
}

/// An op's definition, prepared for analysis.
pub(crate) struct OpAnalysis<'a> {
    op: &'a OpDef,
    hazards: Vec<Hazard<'a>>,
}

impl<'a> OpAnalysis<'a> {
    pub fn new(op: &'a OpDef) -> Self {
        let hazard = |cause: &'a Expr| {
            let mut hazard = Hazard { flags: 0, cause, conditions: Vec::new() };
            for condition in cause.flatten(Primitive::And) {
                match condition.kind {
                    ExprKind::Input(Input::Flag(flag)) => hazard.flags |= 1 << flag,
                    _ => hazard.conditions.push(condition),
                }
            }
            hazard
        };
        let causes = op.poison().into_iter().chain(op.undefined()).flat_map(|all| all.flatten(Primitive::Or));
        Self { op, hazards: causes.map(hazard).collect() }
    }

    /// The ways to be poison or undefined that need no flag.
    pub fn plain_hazards(&self) -> impl Iterator<Item = &'a Expr> {
        self.hazards.iter().filter(|hazard| hazard.flags == 0).map(|hazard| hazard.cause)
    }

    /// The facts of the op's result. A value that is no fixed-width integer has none, except that
    /// an index can be a constant: where its two widths agree.
    pub fn facts(&self, flags: Flags, operands: &[Facts], scalars: &[Scalar], result: Scalar) -> Facts {
        let width = result.width();
        let Some(types) = self.op.instantiate(scalars, result) else { return Facts::unknown(width) };
        // Of a pointer there is only whether it is poison, and flags all but never let that be known.
        if result == Scalar::Pointer && flags != 0 && !operands.iter().any(Facts::is_poison) {
            return Facts::unknown(width);
        }
        let wide = self.at_types(&types, flags, operands, scalars, width);
        let Some(narrow_types) = Scalar::with_narrow_index(&types) else {
            return if matches!(result, Scalar::Int(_)) || wide.is_poison() {
                wide
            } else {
                Facts { never_poison: wide.never_poison, ..Facts::unknown(width) }
            };
        };
        let narrowed: SmallVec<[Facts; 3]> =
            operands.iter().zip(scalars).map(|(a, &b)| narrow_index(a, b)).collect();
        let narrow_scalars: SmallVec<[Scalar; 4]> = scalars.iter().map(|scalar| scalar.narrow()).collect();
        let narrow = self.at_types(&narrow_types, flags, &narrowed, &narrow_scalars, result.narrow().width());
        let never_poison = wide.never_poison && narrow.never_poison;
        match (result, wide.constant()) {
            (Scalar::Int(_), _) => wide.join(&narrow),
            (Scalar::Index, Some(bits)) if narrow.constant() == Some(bits & mask(32)) => {
                Facts { never_poison, ..wide }
            }
            _ => Facts { never_poison, ..Facts::unknown(width) },
        }
    }

    fn at_types(
        &self,
        types: &[Scalar],
        flags: Flags,
        operands: &[Facts],
        scalars: &[Scalar],
        width: u32,
    ) -> Facts {
        if !self.op.is_lazy() && operands.iter().any(Facts::is_poison) {
            return Facts::poison(width);
        }
        let all_defined = operands.iter().all(|operand| operand.never_poison);
        let exact = |operand: &Facts| operand.constant().map(|bits| Value::integer(bits, 0));
        if all_defined && let Some(values) = operands.iter().map(exact).collect::<Option<SmallVec<[_; 3]>>>()
        {
            let outcome = self.op.fold(types, flags, &values);
            return match outcome.undefined | outcome.value.poison {
                0 => Facts { never_poison: true, ..Facts::exactly(outcome.value.bits, width) },
                _ => Facts::poison(width),
            };
        }
        let mut call = Call { types, flags, scalars, operands: operands.into() };
        let mut never_poison = all_defined || self.op.is_lazy() && is_frozen(self.op.value());
        let mut no_wrap = NoWrap::default();
        let active = || self.hazards.iter().filter(|hazard| hazard.flags & !flags == 0);
        for hazard in active() {
            let mut truths = hazard.conditions.iter().map(|condition| call.evaluate(condition).constant());
            let Some(doubt) = truths.find(|&truth| truth != Some(1)) else { return Facts::poison(width) };
            never_poison =
                never_poison && all_defined && (doubt == Some(0) || truths.any(|it| it == Some(0)));
        }
        for hazard in active() {
            if let [condition] = hazard.conditions[..] {
                call.assume(condition, false);
                note_no_wrap(condition, self.op.value(), &mut no_wrap);
            }
        }
        let facts = match &self.op.value().kind {
            ExprKind::Apply(primitive, parts) if no_wrap.signed || no_wrap.unsigned => transfer(
                *primitive,
                width,
                width,
                &[call.evaluate(&parts[0]), call.evaluate(&parts[1])],
                no_wrap,
            ),
            _ => call.evaluate(self.op.value()),
        };
        Facts { never_poison: never_poison && !facts.is_poison(), ..facts }
    }
}

/// The facts of a value of the function, from a few levels of the ops that it is made of.
pub(crate) fn facts_near(body: &Body, library: &Library, analyses: &[OpAnalysis], value: ValueId) -> Facts {
    fn within(
        depth: usize,
        body: &Body,
        library: &Library,
        analyses: &[OpAnalysis],
        value: ValueId,
    ) -> Facts {
        let inst = &body[value];
        match inst.kind {
            InstKind::Constant(bits) => {
                Facts { never_poison: true, ..Facts::exactly(bits, inst.ty.scalar.width()) }
            }
            InstKind::Op(op) if depth > 0 && !library.op(op).is_float_op() => {
                let operands = body
                    .operands(value)
                    .map(|it| (within(depth - 1, body, library, analyses, it), body[it].ty.scalar));
                let (facts, scalars): (SmallVec<[Facts; 3]>, SmallVec<[Scalar; 4]>) = operands.unzip();
                analyses[op.index()].facts(inst.flags, &facts, &scalars, inst.ty.scalar)
            }
            _ => Facts::promised(inst),
        }
    }
    within(NEAR_DEPTH, body, library, analyses, value)
}

/// The facts of a value of type `scalar`, with an index taken at 32 bits.
pub(crate) fn narrow_index(facts: &Facts, scalar: Scalar) -> Facts {
    if scalar != Scalar::Index {
        return *facts;
    }
    let narrow = facts.constant().map_or(Facts::unknown(32), |bits| Facts::exactly(bits & mask(32), 32));
    Facts { never_poison: facts.never_poison, ..narrow }
}

fn is_frozen(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Input(Input::Frozen(_)))
}

/// Notes it if `hazard` is the overflow of the very operation that gives the `value`.
fn note_no_wrap(hazard: &Expr, value: &Expr, no_wrap: &mut NoWrap) {
    use Primitive::*;
    let (ExprKind::Apply(test, tested), ExprKind::Apply(operation, operands)) = (&hazard.kind, &value.kind)
    else {
        return;
    };
    let promise = match (operation, test) {
        (Add, SaddOverflows) | (Sub, SsubOverflows) | (Mul, SmulOverflows) | (Shl, SshlOverflows) => {
            &mut no_wrap.signed
        }
        (Add, UaddOverflows) | (Sub, UsubOverflows) | (Mul, UmulOverflows) | (Shl, UshlOverflows) => {
            &mut no_wrap.unsigned
        }
        _ => return,
    };
    *promise |= tested == operands;
}

struct Call<'a> {
    types: &'a [Scalar],
    flags: Flags,
    scalars: &'a [Scalar],
    operands: SmallVec<[Facts; 3]>,
}

impl Call<'_> {
    fn evaluate(&self, expr: &Expr) -> Facts {
        expr.evaluate(&mut Abstract, self.types, Field::Bits, &|_, input, field| match input {
            Input::Flag(flag) => Facts::exactly((self.flags >> flag & 1).into(), 1),
            Input::Free => Facts::unknown(1),
            Input::Variable(operand) if field == Field::Bits => self.operands[operand],
            Input::Frozen(operand) if field == Field::Bits && self.operands[operand].never_poison => {
                self.operands[operand]
            }
            Input::Variable(operand) | Input::Frozen(operand) | Input::Fact(_, operand) => {
                Facts::unknown(self.scalars[operand].width())
            }
        })
    }

    /// Narrows an operand that `condition` compares with something, given its truth.
    fn assume(&mut self, condition: &Expr, truth: bool) {
        let ExprKind::Apply(primitive, parts) = &condition.kind else { return };
        let (operand, other, is_left) = match (primitive, &parts[..]) {
            (Primitive::Not, [inner]) => return self.assume(inner, !truth),
            (_, [Expr { kind: ExprKind::Input(Input::Variable(operand)), .. }, other]) => {
                (*operand, other, true)
            }
            (_, [other, Expr { kind: ExprKind::Input(Input::Variable(operand)), .. }]) => {
                (*operand, other, false)
            }
            _ => return,
        };
        if !matches!(primitive, Primitive::Eq | Primitive::Ult | Primitive::Slt) {
            return;
        }
        let (width, known, other) =
            (self.scalars[operand].width(), self.operands[operand], self.evaluate(other));
        let mut bound = Facts::unknown(width);
        match (primitive, truth, is_left) {
            (Primitive::Eq, true, _) => bound = Facts { never_poison: false, ..other },
            (Primitive::Eq, false, _) if other.constant() == Some(known.umin) && known.umin < known.umax => {
                bound.umin = known.umin + 1;
            }
            (Primitive::Eq, false, _)
                if other.smax == other.smin && other.smin == known.smin && known.smin < known.smax =>
            {
                bound.smin = known.smin + 1;
            }
            (Primitive::Ult, true, true) => bound.umax = other.umax.saturating_sub(1),
            (Primitive::Ult, false, true) => bound.umin = other.umin,
            (Primitive::Slt, false, true) => bound.smin = other.smin,
            _ => return,
        }
        self.operands[operand] = known.meet(&bound, width);
    }
}
