//! The expressions that are searched for: computed constants and guards.

use egret_rules::{Primitive, mask, signed};
use smallvec::SmallVec;

use super::classes::COUNTING;
use super::tape::apply;

/// A rule's types and constants: a width for each class of the draft, and a value for each symbol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Point {
    pub widths: Widths,
    pub values: SmallVec<[u128; 6]>,
}

pub(super) type Widths = SmallVec<[u32; 6]>;

/// A primitive, or one of the built-in abbreviations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Function {
    Plain(Primitive),
    /// The test, negated.
    Not(Primitive),
    Ule,
    Sle,
    LowBits,
    HighBits,
    IsPowerOfTwo,
    IsLowMask,
    IsSubset,
    IsDisjoint,
    /// On floats, which are only proved and never evaluated here.
    Float(&'static str),
}

impl Function {
    /// `width` is that of the operands.
    #[inline]
    pub fn apply(self, width: u32, result_width: u32, a: u128, b: u128) -> u128 {
        let run = |primitive, a, b| apply(primitive, width, result_width, [a, b, 0]);
        match self {
            Self::Plain(primitive) => run(primitive, a, b),
            Self::Not(primitive) => run(primitive, a, b) ^ 1,
            Self::Ule => (a <= b).into(),
            Self::Sle => run(Primitive::Slt, b, a) ^ 1,
            Self::LowBits => run(Primitive::Shl, mask(width), a) ^ mask(width),
            Self::HighBits => run(Primitive::Lshr, mask(width), a) ^ mask(width),
            Self::IsPowerOfTwo => a.is_power_of_two().into(),
            Self::IsLowMask => (a & a.wrapping_add(1) == 0).into(),
            Self::IsSubset => (a & !b == 0).into(),
            Self::IsDisjoint => (a & b == 0).into(),
            Self::Float(_) => a,
        }
    }

    pub fn is_commutative(self) -> bool {
        match self {
            Self::Plain(primitive) | Self::Not(primitive) => primitive.is_commutative(),
            _ => self == Self::IsDisjoint,
        }
    }

    /// How much it burdens the reader and the prover, where an addition counts 1.
    pub fn cost(self) -> f64 {
        use Primitive::*;
        match self {
            Self::Plain(Ctpop) | Self::Not(UshlOverflows | SshlOverflows) => 3.0,
            Self::Plain(Mul | Udiv | Sdiv | Urem | Srem | Abs | Ctlz | Cttz) | Self::Not(_) => 1.8,
            Self::Plain(Umin | Umax | Smin | Smax | Ashr) | Self::LowBits | Self::HighBits => 1.5,
            Self::Plain(Xor | Or | And | Shl | Lshr) | Self::IsLowMask => 1.1,
            _ => 1.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// A number, or the bits of an `f64` if the class is of floats.
    Literal(i128),
    IntMin,
    IntMax,
    TopBit,
    /// The width of this class.
    Width(usize),
    Symbol(usize),
    Apply(Function, Vec<Formula>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Formula {
    /// Its type, among the classes of the draft.
    pub class: usize,
    pub form: Form,
}

impl Form {
    pub fn of(self, class: usize) -> Formula {
        Formula { class, form: self }
    }
}

impl Formula {
    pub fn call<const N: usize>(function: Function, class: usize, operands: [Formula; N]) -> Self {
        Form::Apply(function, operands.into()).of(class)
    }

    pub fn evaluate(&self, point: &Point) -> u128 {
        let width = point.widths[self.class];
        match &self.form {
            Form::Literal(number) => *number as u128 & mask(width),
            Form::IntMin => 1 << (width - 1),
            Form::IntMax => mask(width - 1),
            Form::TopBit => (width - 1).into(),
            Form::Width(class) => u128::from(point.widths[*class]) & mask(width),
            Form::Symbol(symbol) => point.values[*symbol],
            Form::Apply(function, operands) => {
                let second = operands.get(1).map_or(0, |operand| operand.evaluate(point));
                function.apply(point.widths[operands[0].class], width, operands[0].evaluate(point), second)
            }
        }
    }

    pub fn operands(&self) -> &[Formula] {
        if let Form::Apply(_, operands) = &self.form { operands } else { &[] }
    }

    pub fn any(&self, test: &impl Fn(&Formula) -> bool) -> bool {
        test(self) || self.operands().iter().any(|operand| operand.any(test))
    }

    /// Whether it reads a symbol that is `wanted`.
    pub fn reads(&self, wanted: &impl Fn(usize) -> bool) -> bool {
        self.any(&|formula| matches!(formula.form, Form::Symbol(symbol) if wanted(symbol)))
    }

    /// Whether it reads no symbol, and is the same number whatever the widths are.
    pub fn is_number(&self, example: &Point) -> bool {
        let at = |step: u32| {
            let widths: Widths =
                (0..example.widths.len() as u32).map(|class| 48 + step * (class % 5 + 1)).collect();
            let width = widths[self.class];
            signed(self.evaluate(&Point { widths, values: SmallVec::new() }), width)
        };
        !self.reads(&|_| true) && at(0) == at(16) && at(0) == at(3)
    }

    pub fn cost(&self) -> f64 {
        match &self.form {
            Form::Apply(function, operands) => function.cost() + operands.iter().map(Self::cost).sum::<f64>(),
            // A number of the example is a last resort.
            Form::Literal(number) if !(-1..=1).contains(number) && self.class != COUNTING => 6.0,
            Form::Symbol(_) | Form::Literal(_) => 1.0,
            _ => 1.2,
        }
    }
}
