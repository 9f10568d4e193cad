//! The IR's types as the optimiser's, and back.

use egret_ir::{FloatFormat, Signedness, Type as IrType};
use egret_rules::{Format, Scalar, Type};
use rustc_hash::FxHashMap;

/// The types of one function.
#[derive(Default)]
pub(super) struct Types {
    /// Whether floats are taken for what they are, or are opaque.
    pub reads_floats: bool,
    /// Opaque types, and shapes, each as that shape of `i1`.
    numbered: Vec<IrType>,
    numbers: FxHashMap<IrType, u32>,
}

const FORMATS: [(FloatFormat, Format); 5] = [
    (FloatFormat::F16, Format::Half),
    (FloatFormat::BF16, Format::BFloat),
    (FloatFormat::F32, Format::Single),
    (FloatFormat::F64, Format::Double),
    (FloatFormat::F128, Format::Quad),
];

/// What rules know `ty` as, if it is a number that they can apply to.
pub fn scalar(ty: &IrType) -> Option<Scalar> {
    match ty {
        IrType::Integer(width, Signedness::Signless) => Scalar::int(*width),
        IrType::Index => Some(Scalar::Index),
        IrType::Float(format) => FORMATS.iter().find(|it| it.0 == *format).map(|it| Scalar::Float(it.1)),
        _ => None,
    }
}

impl Types {
    /// A shape counts only if a splat of it can be written, which rules out dynamic ones.
    pub fn read(&mut self, ty: &IrType) -> Type {
        let is_plain =
            |shaped: &egret_ir::ShapedType| shaped.count().is_some() && shaped.attributes.is_empty();
        match (ty, scalar(ty.element()).filter(|it| self.reads_floats || it.format().is_none())) {
            (IrType::Integer(..) | IrType::Index | IrType::Float(_), Some(scalar)) => scalar.into(),
            (IrType::Vector(shaped) | IrType::Tensor(shaped), Some(scalar)) if is_plain(shaped) => {
                Type { scalar, shape: 1 + self.number(&ty.with_element(IrType::integer(1))) }
            }
            _ => Scalar::Opaque(self.number(ty)).into(),
        }
    }

    /// The elements of each shape, in the order of their numbers.
    pub fn shape_sizes(&self) -> Vec<u64> {
        let size = |ty: &IrType| match ty {
            IrType::Vector(shaped) | IrType::Tensor(shaped) => shaped.count().unwrap_or(1),
            _ => 1,
        };
        self.numbered.iter().map(size).collect()
    }

    fn number(&mut self, ty: &IrType) -> u32 {
        *self.numbers.entry(ty.clone()).or_insert_with(|| {
            self.numbered.push(ty.clone());
            self.numbered.len() as u32 - 1
        })
    }

    pub fn write(&self, ty: Type) -> IrType {
        let lane = match ty.scalar {
            Scalar::Opaque(number) => self.numbered[number as usize].clone(),
            Scalar::Index => IrType::Index,
            number => match FORMATS.iter().find(|it| Scalar::Float(it.1) == number) {
                Some(&(format, _)) => IrType::Float(format),
                None => IrType::integer(number.width()),
            },
        };
        match ty.shape {
            0 => lane,
            shape => self.numbered[shape as usize - 1].with_element(lane),
        }
    }
}
