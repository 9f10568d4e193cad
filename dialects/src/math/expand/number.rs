//! Values whose operators build ops, so that a formula reads as one.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Rem, Shl, Shr, Sub};

use egret_ir::{Attribute, Builder, FloatFormat, OpParts, RegionId, Type, ValueId};

use crate::build::Build;

/// A float, an integer or a truth. Division, remainder and `>>` read an integer as unsigned, and comparisons
/// as signed. A comparison with NaN is false.
#[derive(Clone, Copy)]
pub struct Number<'w> {
    writer: &'w RefCell<Builder<'w>>,
    pub id: ValueId,
}

/// A number, or a literal that takes the type of the number beside it.
pub trait Term<'w>: Copy {
    fn beside(self, other: Number<'w>) -> Number<'w>;
}

impl<'w> Term<'w> for Number<'w> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'w> Term<'w> for f64 {
    fn beside(self, other: Number<'w>) -> Number<'w> {
        let value = Attribute::float(&other.ty(), self).expect("it stands beside a float");
        other.build(|builder| builder.constant(value))
    }
}

impl<'w> Term<'w> for i64 {
    fn beside(self, other: Number<'w>) -> Number<'w> {
        let ty = other.ty();
        other.build(|builder| builder.integer(self, &ty))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $on_floats:literal $on_integers:literal,)*) => {$(
        impl<'w, T: Term<'w>> $name<T> for Number<'w> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(if matches!(self.ty(), Type::Float(_)) { $on_floats } else { $on_integers }, other)
            }
        }
    )*};
}

operators! {
    Add add "arith.addf" "arith.addi",
    Sub sub "arith.subf" "arith.subi",
    Mul mul "arith.mulf" "arith.muli",
    Div div "arith.divf" "arith.divui",
    Rem rem "" "arith.remui",
    BitAnd bitand "" "arith.andi",
    BitOr bitor "" "arith.ori",
    BitXor bitxor "" "arith.xori",
    Shl shl "" "arith.shli",
    Shr shr "" "arith.shrui",
}

impl Neg for Number<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if matches!(self.ty(), Type::Float(_)) { self.apply("arith.negf") } else { self.like(0) - self }
    }
}

impl<'w> Number<'w> {
    pub fn new(writer: &'w RefCell<Builder<'w>>, id: ValueId) -> Self {
        Self { writer, id }
    }

    fn build(self, build: impl FnOnce(&mut Builder) -> ValueId) -> Self {
        Self { id: build(&mut self.writer.borrow_mut()), ..self }
    }

    pub fn ty(self) -> Type {
        self.writer.borrow().type_of(self.id)
    }

    pub fn width(self) -> i64 {
        self.ty().width().unwrap_or(0).into()
    }

    /// The one that goes with its width.
    pub fn by_width<T>(self, single: T, double: T) -> T {
        if self.width() == 32 { single } else { double }
    }

    /// The bits of a float's fraction.
    pub fn fraction_bits(self) -> i64 {
        self.by_width(23, 52)
    }

    pub fn bias(self) -> i64 {
        self.by_width(127, 1023)
    }

    pub fn like(self, term: impl Term<'w>) -> Self {
        term.beside(self)
    }

    pub fn apply(self, name: &str) -> Self {
        self.build(|builder| builder.alike(name, &[self.id]))
    }

    pub fn with(self, name: &str, other: impl Term<'w>) -> Self {
        let other = self.like(other);
        self.build(|builder| builder.alike(name, &[self.id, other.id]))
    }

    pub fn convert(self, name: &str, ty: Type) -> Self {
        self.build(|builder| builder.convert(name, self.id, &ty))
    }

    pub fn is(self, predicate: &str, other: impl Term<'w>) -> Self {
        let other = self.like(other);
        self.build(|builder| builder.compare(predicate, self.id, other.id))
    }

    /// `other` where `condition` holds, and else itself.
    pub fn or_if(self, condition: Self, other: impl Term<'w>) -> Self {
        let other = self.like(other);
        self.build(|builder| builder.select(condition.id, other.id, self.id))
    }

    /// NaN stays.
    pub fn at_most(self, limit: f64) -> Self {
        self.or_if(self.is("ogt", limit), limit)
    }

    pub fn at_least(self, limit: f64) -> Self {
        self.or_if(self.is("olt", limit), limit)
    }

    pub fn abs(self) -> Self {
        self.apply("math.absf")
    }

    pub fn sqrt(self) -> Self {
        self.apply("math.sqrt")
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        self.with("math.copysign", other)
    }

    pub fn bits(self) -> Self {
        self.convert("arith.bitcast", Type::integer(self.width() as u32))
    }

    fn float_type(self) -> Type {
        Type::Float(self.by_width(FloatFormat::F32, FloatFormat::F64))
    }

    /// The float with these bits.
    pub fn reinterpreted(self) -> Self {
        self.convert("arith.bitcast", self.float_type())
    }

    /// The float nearest to a signed integer.
    pub fn to_float(self) -> Self {
        self.convert("arith.sitofp", self.float_type())
    }

    /// A small whole float as an integer. Unlike a cast, it makes no poison of NaN.
    pub fn to_integer(self) -> Self {
        let shift = self.like(1.5 * (self.fraction_bits() as f64).exp2());
        (self + shift).bits() - shift.bits()
    }

    /// 2 to an integer, which must give a normal float.
    pub fn power_of_two(self) -> Self {
        ((self + self.bias()) << self.fraction_bits()).reinterpreted()
    }

    /// Times 2 to an integer, which may be twice as large as the exponent of a float.
    pub fn scaled(self, exponent: Self) -> Self {
        let half = exponent.with("arith.shrsi", 1);
        self * half.power_of_two() * (exponent - half).power_of_two()
    }

    /// The polynomial with these coefficients, from the constant one on.
    pub fn polynomial(self, coefficients: impl DoubleEndedIterator<Item = f64>) -> Self {
        let mut coefficients = coefficients.rev();
        let last = self.like(coefficients.next().expect("a polynomial has a term"));
        coefficients.fold(last, |sum, coefficient| sum * self + coefficient)
    }

    /// The low and the high word of a product of unsigned integers.
    pub fn wide_product(self, other: Self) -> [Self; 2] {
        let parts = OpParts::new([self.id, other.id], [self.ty(), self.ty()]);
        self.results("arith.mului_extended", parts)
    }

    fn results<const N: usize>(self, name: &str, parts: OpParts) -> [Self; N] {
        let ids = self.writer.borrow_mut().values(name, parts);
        std::array::from_fn(|at| Self { id: ids[at], ..self })
    }

    /// A region that takes values like `arguments`, and passes what `fill` gives to its `terminator`.
    fn region<const N: usize>(
        self,
        arguments: [Self; N],
        terminator: &str,
        fill: impl FnOnce([Self; N]) -> Vec<Self>,
    ) -> RegionId {
        let types = arguments.map(Self::ty);
        let mut builder = self.writer.borrow_mut();
        let (outer, region) = (builder.block(), builder.module_mut().create_region());
        let block = builder.module_mut().append_block(region, &types);
        let arguments = std::array::from_fn(|at| Self { id: builder.module().arguments(block)[at], ..self });
        builder.continue_in(block);
        drop(builder);
        let passed = fill(arguments);
        let mut builder = self.writer.borrow_mut();
        builder.op(terminator, OpParts::new(passed.iter().map(|it| it.id), []));
        builder.continue_in(outer);
        region
    }

    /// What `compute` gives if this condition holds, and else `otherwise`.
    pub fn branch<const N: usize>(
        self,
        compute: impl FnOnce() -> [Self; N],
        otherwise: [Self; N],
    ) -> [Self; N] {
        let then = self.region([], "scf.yield", |_| compute().into());
        let other = self.region([], "scf.yield", |_| otherwise.into());
        self.results(
            "scf.if",
            OpParts::new([self.id], otherwise.map(Self::ty)).with_region(then).with_region(other),
        )
    }

    /// Applies `next` to `state` while `goes_on`.
    pub fn repeat<const N: usize>(
        state: [Self; N],
        goes_on: impl FnOnce([Self; N]) -> Self,
        next: impl FnOnce([Self; N]) -> [Self; N],
    ) -> [Self; N] {
        let before =
            state[0].region(state, "scf.condition", |state| [&[goes_on(state)][..], &state].concat());
        let after = state[0].region(state, "scf.yield", |state| next(state).into());
        let parts = OpParts::new(state.map(|it| it.id), state.map(Self::ty));
        state[0].results("scf.while", parts.with_region(before).with_region(after))
    }
}

pub fn factorial(count: i32) -> f64 {
    (1..=count).map(f64::from).product()
}

/// 1, -1, 1, …
pub fn alternating(position: i32) -> f64 {
    if position % 2 == 0 { 1.0 } else { -1.0 }
}
