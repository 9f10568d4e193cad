//! The definition of an op, and what it yields for given operands.

use std::ops::Range;

use egret_ir::Source;
use smallvec::SmallVec;

use crate::call::Call;
use crate::concrete::Concrete;
use crate::expr::{Domain, Expr, ExprKind, Field};
use crate::fingerprint::Fingerprint;
use crate::float::{CHOICE_TYPE, FAST_MATH_FLAGS, FloatPrimitive};
use crate::types::{Kinds, Scalar, Sort};

/// An op's number in its [`crate::Library`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OpId(pub(crate) u16);

impl OpId {
    /// The position in [`crate::Library::ops`].
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Poison flags, a bit for each in the order of the definition. Clearing one is always sound.
pub type Flags = u16;

/// One lane of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value<B> {
    /// The integer or the address; meaningless if the value is poison.
    pub bits: B,
    /// Whether it is poison.
    pub poison: B,
    /// For a pointer, the fields of [`Field::PROVENANCE`].
    pub provenance: Option<Box<[B; 3]>>,
}

impl<B: Clone> Value<B> {
    /// An integer.
    pub fn integer(bits: B, poison: B) -> Self {
        Self { bits, poison, provenance: None }
    }

    pub(crate) fn field(&self, field: Field) -> B {
        match (&self.provenance, Field::PROVENANCE.iter().position(|&known| known == field)) {
            (Some(provenance), Some(position)) => provenance[position].clone(),
            _ => self.bits.clone(),
        }
    }
}

/// What evaluating an op or a term gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome<B> {
    /// The result; meaningless after undefined behaviour.
    pub value: Value<B>,
    /// Whether the behaviour is undefined.
    pub undefined: B,
}

/// An op, as a `defop` defines it.
#[derive(Clone, Debug)]
pub struct OpDef {
    pub(crate) name: String,
    pub(crate) operands: Vec<Sort>,
    pub(crate) attributes: Vec<String>,
    pub(crate) origin: (Source, Range<usize>),
    pub(crate) result: Sort,
    pub(crate) type_variables: Vec<Kinds>,
    pub(crate) constraint: Option<Expr>,
    pub(crate) flags: Vec<String>,
    pub(crate) commutative: bool,
    pub(crate) lazy: bool,
    pub(crate) has_choice: bool,
    pub(crate) floats: FloatTraits,
    pub(crate) latency: u32,
    pub(crate) value: Expr,
    pub(crate) poison: Option<Expr>,
    pub(crate) undefined: Option<Expr>,
    /// Whether `undefined` is the condition of a trap, which a rule must keep.
    pub(crate) traps: bool,
    pub(crate) ideal: Option<Expr>,
    pub(crate) immediate: Option<u32>,
    pub(crate) fingerprint: Fingerprint,
}

/// What an op leaves open about floats.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FloatTraits {
    /// A NaN result is any of those that LLVM allows.
    pub any_nan: bool,
    /// It is never a signalling one, though.
    pub quiets: bool,
    /// Its last flags are [`crate::FAST_MATH_FLAGS`].
    pub fast_math: bool,
    /// Under `nsz`, the sign of a zero operand matters beyond a zero result.
    pub sees_zero_signs: bool,
    /// Its value has an `either`.
    pub has_either: bool,
    /// Its definition has a float primitive or literal.
    pub computes: bool,
}

impl OpDef {
    /// The name that rules use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of operands.
    pub fn arity(&self) -> usize {
        self.operands.len()
    }

    /// The names of its last operands, if MLIR writes those as attributes. They are always constants.
    pub fn attributes(&self) -> &[String] {
        &self.attributes
    }

    /// Its `defop`, as it was written.
    pub fn text(&self) -> &str {
        &self.origin.0.text()[self.origin.1.clone()]
    }

    /// The names of the flags, lowest bit first.
    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    /// The bit of the flag `name`, or 0 if the op has none such.
    pub fn flag(&self, name: &str) -> Flags {
        self.flags.iter().position(|flag| flag == name).map_or(0, |position| 1 << position)
    }

    /// Whether the two operands may change places.
    pub fn is_commutative(&self) -> bool {
        self.commutative
    }

    /// Whether poison in an operand matters only if the value is taken from it.
    pub fn is_lazy(&self) -> bool {
        self.lazy
    }

    /// Whether it freezes an operand. Such an op is never created or duplicated.
    pub fn has_choice(&self) -> bool {
        self.has_choice
    }

    /// Whether one execution may differ from another in a NaN, the sign of a zero, or an `either`.
    pub fn has_float_choice(&self) -> bool {
        self.floats.any_nan || self.floats.fast_math || self.floats.has_either
    }

    /// Whether its value has an `either`.
    pub fn has_either(&self) -> bool {
        self.floats.has_either
    }

    /// Whether it looks into floats or has a float's choices. Such an op stays out of the e-graph.
    pub fn is_float_op(&self) -> bool {
        self.floats.computes || self.has_float_choice()
    }

    /// Whether an instruction with `flags` may give different results for the same operands.
    pub fn chooses(&self, flags: Flags) -> bool {
        self.has_choice
            || self.floats.any_nan
            || self.floats.has_either
            || flags & self.fast_math_flags() != 0
    }

    /// The bits of the flags that the trait `fast-math` gives it.
    pub fn fast_math_flags(&self) -> Flags {
        let count = if self.floats.fast_math { FAST_MATH_FLAGS.len() } else { 0 };
        ((1 << count) - 1) << (self.flags.len() - count)
    }

    /// Whether it is what LLVM calls a floating-point math operation: it may round, and leaves a NaN open.
    pub fn is_math(&self) -> bool {
        self.floats.any_nan
    }

    /// The type of the `choice` that [`Self::evaluate`] reads, given that of the result.
    pub fn choice_type(&self, result: Sort) -> Option<Sort> {
        self.has_float_choice().then_some(Sort::Fixed(CHOICE_TYPE)).or(self.has_choice.then_some(result))
    }

    /// Roughly how slow the op is, where an addition takes 1. It breaks ties in size.
    pub fn latency(&self) -> u32 {
        self.latency
    }

    /// The result, where it is neither poison nor undefined.
    pub fn value(&self) -> &Expr {
        &self.value
    }

    /// What it would compute on real numbers, if nothing were rounded.
    pub fn ideal(&self) -> &Expr {
        self.ideal.as_ref().unwrap_or(&self.value)
    }

    /// If an instruction must have a constant for its last operand, the greatest that it may be.
    pub fn immediate(&self) -> Option<u128> {
        self.immediate.map(u128::from)
    }

    /// Whether its definition leaves most results to the C library, so that it cannot be folded.
    pub fn is_approximate(&self) -> bool {
        self.value
            .any(&|part| matches!(part.kind, ExprKind::Float(primitive, _) if primitive.is_approximate()))
    }

    /// Whether the sign of a zero operand, or the bits of a NaN, can show in a result that is no float.
    pub fn sees_signs(&self) -> bool {
        let sees = |it: FloatPrimitive| it.sees_the_sign_of_zero() || it == FloatPrimitive::IsSignalling;
        self.value.any(&|part| matches!(part.kind, ExprKind::Float(primitive, _) if sees(primitive)))
    }

    /// When the result is poison though no operand is.
    pub fn poison(&self) -> Option<&Expr> {
        self.poison.as_ref()
    }

    /// When it has no result: the behaviour is undefined, or it [traps](Self::traps).
    pub fn undefined(&self) -> Option<&Expr> {
        self.undefined.as_ref()
    }

    /// Whether [`Self::undefined`] is a defined trap. A reader may make an instruction of the op only
    /// where that cannot happen, since the optimiser takes it that none does.
    pub fn traps(&self) -> bool {
        self.traps
    }

    /// The types of the op's type variables, if it is well typed with these operands and result.
    /// An index must fit at both of its widths.
    pub fn instantiate(&self, operands: &[Scalar], result: Scalar) -> Option<SmallVec<[Scalar; 4]>> {
        let holds = |types: &[Scalar]| self.admits_widths(&mut Concrete, types) == 1;
        let types = self.bind(operands, result)?;
        (holds(&types) && Scalar::with_narrow_index(&types).is_none_or(|narrow| holds(&narrow)))
            .then_some(types)
    }

    /// Whether `:where` holds.
    pub(crate) fn admits_widths<D: Domain>(&self, domain: &mut D, types: &[Scalar]) -> D::Bits {
        match &self.constraint {
            Some(test) => {
                test.evaluate(domain, types, Field::Bits, &|_, _, _| unreachable!("it reads only widths"))
            }
            None => domain.constant(1, 1),
        }
    }

    /// [`Self::instantiate`] without regard to `:where`.
    pub(crate) fn bind(&self, operands: &[Scalar], result: Scalar) -> Option<SmallVec<[Scalar; 4]>> {
        let sorts = || std::iter::once((&self.result, &result)).chain(self.operands.iter().zip(operands));
        let mut types = SmallVec::new();
        for (number, kinds) in (0..).zip(&self.type_variables) {
            let (_, &scalar) = sorts().find(|(sort, _)| **sort == Sort::Variable(number))?;
            types.push(kinds.admits(scalar).then_some(scalar)?);
        }
        let fits = operands.len() == self.operands.len()
            && sorts().all(|(sort, &scalar)| sort.resolve(&types) == scalar);
        fits.then_some(types)
    }

    /// Evaluates one lane. `types` comes from [`Self::instantiate`], and `choice`, of
    /// [`Self::choice_type`], is what a frozen poison becomes or what a float op decides.
    pub fn evaluate<D: Domain>(
        &self,
        domain: &mut D,
        types: &[Scalar],
        flags: &[D::Bits],
        operands: &[Value<D::Bits>],
        choice: Option<&Value<D::Bits>>,
    ) -> Outcome<D::Bits> {
        let call = Call { op: self, types, flags, operands, choice };
        if self.has_float_choice() { call.with_float_choice(domain) } else { call.outcome(domain) }
    }

    /// [`Self::evaluate`] on numbers, with zero for a free choice. An approximate op has no one result.
    pub fn fold(&self, types: &[Scalar], flags: Flags, operands: &[Value<u128>]) -> Outcome<u128> {
        debug_assert!(!self.is_approximate(), "`{}` cannot be folded", self.name());
        self.evaluate(&mut Concrete, types, &self.flag_bits(flags), operands, None)
    }

    pub(crate) fn flag_bits(&self, flags: Flags) -> SmallVec<[u128; 4]> {
        (0..self.flags.len()).map(|bit| u128::from(flags >> bit & 1)).collect()
    }
}
