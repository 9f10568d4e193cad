//! Expressions over bit-vectors: the meanings of ops, guards, and computed constants.

use smallvec::SmallVec;

use crate::float::{Arithmetic, FloatPrimitive, FloatSignature, Floats, Format};
use crate::primitive::Primitive;
use crate::types::{Scalar, Sort};

/// What expressions are evaluated to: numbers, or formulas for a solver.
pub trait Domain {
    /// A bit-vector. Its width is known from where it is used.
    type Bits: Clone;

    /// The low `width` bits of `bits`, whose top bit is repeated if they are too few.
    fn constant(&mut self, width: u32, bits: u128) -> Self::Bits;

    /// Applies a primitive. `width` is that of the last operand.
    fn apply(
        &mut self,
        primitive: Primitive,
        width: u32,
        result_width: u32,
        operands: &[Self::Bits],
    ) -> Self::Bits;

    /// Applies a primitive to truth values.
    fn logic(&mut self, primitive: Primitive, operands: &[Self::Bits]) -> Self::Bits {
        self.apply(primitive, 1, 1, operands)
    }

    /// What a truth value plainly is, so that what it decides need not be evaluated.
    #[doc(hidden)]
    fn truth(&self, _: &Self::Bits) -> Option<bool> {
        None
    }

    /// Applies an operation on floats, from operands of one type to a result of another.
    fn arithmetic(
        &mut self,
        operation: Arithmetic,
        from: Scalar,
        to: Scalar,
        operands: &[Self::Bits],
    ) -> Self::Bits;

    /// A function such as the sine, of which only this is known: the same operands give the same
    /// result. The default is one such function, and stands in for it on numbers.
    fn approximation(&mut self, _: FloatPrimitive, _: Format, operands: &[Self::Bits]) -> Self::Bits {
        operands[0].clone()
    }

    /// The width `measured`, as a number of `width` bits.
    fn width(&mut self, width: u32, measured: u32) -> Self::Bits {
        self.constant(width, measured.into())
    }

    /// `float`, or if that is a NaN, `nan`, which is one.
    fn replace_nan(&mut self, format: Format, float: Self::Bits, nan: Self::Bits) -> Self::Bits
    where
        Self: Sized,
    {
        let mut floats = Floats(self, format);
        let is_nan = floats.is_nan(&float);
        floats.choose(is_nan, nan, float)
    }

    /// `float`, or if that is a NaN, any NaN. It lets a domain undo [`Self::replace_nan`].
    fn any_nan(&mut self, _: Format, float: &Self::Bits) -> Self::Bits {
        float.clone()
    }
}

/// A part of a value. An integer has only [`Field::Bits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// An integer, or a pointer's address.
    Bits,
    /// Which object a pointer may reach.
    Object,
    /// That object's first address.
    Start,
    /// The address past that object's last.
    End,
}

impl Field {
    /// The fields that a pointer has beside its address.
    pub const PROVENANCE: [Self; 3] = [Self::Object, Self::Start, Self::End];
}

/// What the analyses know of a value. All but the last hold unless the value is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// Bits that are 0.
    KnownZeros,
    /// Bits that are 1.
    KnownOnes,
    /// An unsigned lower bound.
    UnsignedMin,
    /// An unsigned upper bound.
    UnsignedMax,
    /// A signed lower bound.
    SignedMin,
    /// A signed upper bound.
    SignedMax,
    /// True only if at most one bit is set.
    AtMostOneBit,
    /// The classes that a float may be in, as the bits of `llvm.is.fpclass`.
    Classes,
    /// True only if the value is not poison.
    NeverPoison,
}

impl Fact {
    pub(crate) const ALL: [Self; 9] = [
        Self::KnownZeros,
        Self::KnownOnes,
        Self::UnsignedMin,
        Self::UnsignedMax,
        Self::SignedMin,
        Self::SignedMax,
        Self::AtMostOneBit,
        Self::NeverPoison,
        Self::Classes,
    ];

    /// Its name in the rule language.
    pub fn name(self) -> &'static str {
        match self {
            Self::KnownZeros => "known-zeros",
            Self::KnownOnes => "known-ones",
            Self::UnsignedMin => "unsigned-min",
            Self::UnsignedMax => "unsigned-max",
            Self::SignedMin => "signed-min",
            Self::SignedMax => "signed-max",
            Self::AtMostOneBit => "at-most-one-bit",
            Self::Classes => "classes",
            Self::NeverPoison => "never-poison",
        }
    }

    /// Its type, for a value of type `subject`.
    pub fn sort(self, subject: Sort) -> Sort {
        match self {
            Self::AtMostOneBit | Self::NeverPoison => Sort::Fixed(Scalar::BOOL),
            Self::Classes => Sort::Fixed(Scalar::Int(32)),
            _ => subject,
        }
    }
}

/// A leaf whose value comes from outside the expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// An op's operand, or a rule's constant or flag variable.
    Variable(usize),
    /// An op's flag.
    Flag(usize),
    /// A fact about a rule's variable.
    Fact(Fact, usize),
    /// An op's operand, or a free choice if it is poison.
    Frozen(usize),
    /// A truth value that an op is free to choose.
    Free,
}

/// A typed expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// Its type.
    pub sort: Sort,
    /// Its form.
    pub kind: ExprKind,
}

/// The forms of an [`Expr`].
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A number, wrapped to the width.
    Literal(u128),
    /// The bits of an `f64`, rounded to the format.
    Decimal(u64),
    /// The width of a type, wrapped likewise.
    Width(Sort),
    /// A value from outside.
    Input(Input),
    /// A primitive and its operands.
    Apply(Primitive, Vec<Expr>),
    /// A primitive on floats, and its operands.
    Float(FloatPrimitive, Vec<Expr>),
    /// A field of a pointer.
    Project(Field, Box<Expr>),
    /// A pointer, moved to an address.
    WithAddress(Box<[Expr; 2]>),
}

impl Expr {
    /// Evaluates one field, with `types` for the type variables and `inputs` for the leaves.
    #[inline(always)]
    pub fn evaluate<D: Domain>(
        &self,
        domain: &mut D,
        types: &[Scalar],
        field: Field,
        inputs: &impl Fn(&mut D, Input, Field) -> D::Bits,
    ) -> D::Bits {
        match &self.kind {
            ExprKind::Literal(bits) => domain.constant(self.sort.resolve(types).width(), *bits),
            ExprKind::Input(input) => inputs(domain, *input, field),
            _ => self.evaluate_compound(domain, types, field, inputs),
        }
    }

    /// Half of all expressions are leaves, and those cost no call.
    #[inline(never)]
    fn evaluate_compound<D: Domain>(
        &self,
        domain: &mut D,
        types: &[Scalar],
        field: Field,
        inputs: &impl Fn(&mut D, Input, Field) -> D::Bits,
    ) -> D::Bits {
        let width = self.sort.resolve(types).width();
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Input(_) => unreachable!("a leaf is not compound"),
            ExprKind::Width(sort) => domain.width(width, sort.resolve(types).width()),
            ExprKind::Decimal(bits) => {
                let format = self.sort.resolve(types).format().expect("the type checker asks for a float");
                domain.constant(width, format.encode(f64::from_bits(*bits)))
            }
            ExprKind::Float(primitive, operands) => {
                let values: SmallVec<[D::Bits; 3]> = operands
                    .iter()
                    .map(|operand| operand.evaluate(domain, types, Field::Bits, inputs))
                    .collect();
                let to =
                    if primitive.signature() == FloatSignature::Fit { operands[1].sort } else { self.sort };
                primitive.evaluate(domain, operands[0].sort.resolve(types), to.resolve(types), &values)
            }
            ExprKind::Project(field, pointer) => pointer.evaluate(domain, types, *field, inputs),
            ExprKind::WithAddress(parts) => {
                parts[usize::from(field == Field::Bits)].evaluate(domain, types, field, inputs)
            }
            ExprKind::Apply(primitive, operands) => {
                let operand_width = operands[operands.len() - 1].sort.resolve(types).width();
                let first = operands[0].evaluate(domain, types, Field::Bits, inputs);
                let Some(second) = operands.get(1) else {
                    return domain.apply(*primitive, operand_width, width, &[first]);
                };
                match (primitive, width, domain.truth(&first)) {
                    (Primitive::And, 1, Some(false)) | (Primitive::Or, 1, Some(true)) => return first,
                    (Primitive::Ite, _, Some(false)) => {
                        return operands[2].evaluate(domain, types, field, inputs);
                    }
                    (Primitive::Ite, _, Some(true)) => return second.evaluate(domain, types, field, inputs),
                    _ => {}
                }
                let second = second.evaluate(domain, types, field, inputs);
                let Some(third) = operands.get(2) else {
                    return domain.apply(*primitive, operand_width, width, &[first, second]);
                };
                let third = third.evaluate(domain, types, field, inputs);
                domain.apply(*primitive, operand_width, width, &[first, second, third])
            }
        }
    }

    /// The expressions directly below this one.
    pub fn operands(&self) -> &[Expr] {
        match &self.kind {
            ExprKind::Apply(_, operands) | ExprKind::Float(_, operands) => operands,
            ExprKind::Project(_, pointer) => std::slice::from_ref(pointer),
            ExprKind::WithAddress(parts) => &parts[..],
            _ => &[],
        }
    }

    /// The operands of a nest of `primitive`: the conjuncts for `and`, the disjuncts for `or`.
    pub fn flatten(&self, primitive: Primitive) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Apply(found, operands) if *found == primitive => {
                operands.iter().flat_map(|operand| operand.flatten(primitive)).collect()
            }
            _ => vec![self],
        }
    }

    pub(crate) fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.operands().iter().any(|operand| operand.any(test))
    }

    pub(crate) fn reads(&self, wanted: &impl Fn(Input) -> bool) -> bool {
        self.any(&|expr| matches!(expr.kind, ExprKind::Input(input) if wanted(input)))
    }

    pub(crate) fn map_sorts(&mut self, map: &mut impl FnMut(Sort) -> Sort) {
        self.sort = map(self.sort);
        match &mut self.kind {
            ExprKind::Width(sort) => *sort = map(*sort),
            ExprKind::Apply(_, operands) | ExprKind::Float(_, operands) => {
                operands.iter_mut().for_each(|operand| operand.map_sorts(map))
            }
            ExprKind::Project(_, pointer) => pointer.map_sorts(map),
            ExprKind::WithAddress(parts) => parts.iter_mut().for_each(|part| part.map_sorts(map)),
            ExprKind::Literal(_) | ExprKind::Decimal(_) | ExprKind::Input(_) => {}
        }
    }
}
