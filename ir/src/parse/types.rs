//! Types.

use std::sync::Arc;

use super::file::Extended;
use super::{Parsed, Parser, share};
use crate::module::Aliased;
use crate::{
    Attribute, Diagnostic, Dimension, FloatFormat, FunctionType, OpaqueType, ShapedType, Signedness, Type,
};

/// MLIR's widest integer.
const MAX_WIDTH: u32 = (1 << 24) - 1;

/// Passes take time in the square of a rank, or worse.
const MAX_RANK: usize = 256;

fn integer_spelling(word: &str) -> Option<(&str, Signedness)> {
    let (prefix, digits) = word.split_once('i')?;
    let signedness = match prefix {
        "" => Signedness::Signless,
        "s" => Signedness::Signed,
        "u" => Signedness::Unsigned,
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some((digits, signedness))
}

impl Parser<'_> {
    /// Takes a type.
    pub fn ty(&mut self) -> Result<Type, Diagnostic> {
        self.type_or("a type")
    }

    /// Whether a type comes next.
    pub fn at_type(&self) -> bool {
        let word = self.peek_identifier().unwrap_or_default();
        matches!(self.peek(), Some(b'(' | b'!'))
            || matches!(word, "index" | "none" | "tuple" | "complex" | "vector" | "tensor" | "memref")
            || integer_spelling(word).is_some()
            || FloatFormat::named(word).is_some()
    }

    /// Takes a type; if none begins here, the error asks for `what`.
    pub(super) fn type_or(&mut self, what: &str) -> Parsed<Type> {
        let start = self.position;
        let ty = self.nested(|parser| match parser.peek() {
            Some(b'(') => Ok(Type::Function(Arc::new(parser.function_type()?))),
            Some(b'!') => match parser.extended(b'!')? {
                Extended::Dialect(text) => Ok(Type::Opaque(Arc::new(OpaqueType(text.into())))),
                Extended::Alias(Aliased::Type(ty)) => Ok(ty),
                Extended::Alias(Aliased::Attribute(_)) => Err(parser.error(start, "this is not a type")),
            },
            _ => parser.keyword_type(what),
        })?;
        let text = self.since(start);
        Ok(if ty.address().is_some() { share(&mut self.shared_types, text, ty) } else { ty })
    }

    /// Takes `(inputs) -> results`, or an alias for it.
    pub fn function_type(&mut self) -> Result<FunctionType, Diagnostic> {
        if self.at("!") {
            let start = self.position;
            let Type::Function(aliased) = self.ty()? else {
                return Err(self.error(start, "expected a function type"));
            };
            return Ok(Arc::unwrap_or_clone(aliased));
        }
        let inputs = self.list("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok(FunctionType { inputs, results: self.result_types()? })
    }

    /// Takes what follows an arrow: one type, or a list in parentheses.
    pub fn result_types(&mut self) -> Result<Vec<Type>, Diagnostic> {
        if self.at("(") { self.list("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    fn keyword_type(&mut self, what: &str) -> Parsed<Type> {
        let start = self.position;
        let word = self.peek_identifier().unwrap_or_default();
        if let Some((digits, signedness)) = integer_spelling(word) {
            self.advance(word.len());
            let width = digits.parse().ok().filter(|&width| width <= MAX_WIDTH);
            let too_wide = || self.error(start, format!("an integer has at most {MAX_WIDTH} bits"));
            return Ok(Type::Integer(width.ok_or_else(too_wide)?, signedness));
        }
        let parse: fn(&mut Self) -> Parsed<Type> = match word {
            "index" => |_| Ok(Type::Index),
            "none" => |_| Ok(Type::None),
            "tuple" => |parser| Ok(Type::Tuple(Arc::new(parser.list("<", ">", Self::ty)?))),
            "complex" => |parser| Ok(Type::Complex(Arc::new(parser.within("<", ">", Self::ty)?))),
            "vector" => |parser| Ok(Type::Vector(Arc::new(parser.shaped()?))),
            "tensor" => |parser| Ok(Type::Tensor(Arc::new(parser.shaped()?))),
            "memref" => |parser| Ok(Type::MemRef(Arc::new(without_defaults(parser.shaped()?)))),
            _ => {
                let format = FloatFormat::named(word).ok_or_else(|| self.expected(what))?;
                self.advance(word.len());
                return Ok(Type::Float(format));
            }
        };
        self.advance(word.len());
        let ty = parse(self)?;
        flaw(&ty).map_or(Ok(ty), |flaw| Err(self.error(start, flaw)))
    }

    fn shaped(&mut self) -> Parsed<ShapedType> {
        self.expect("<")?;
        let shape = if self.eat("*") {
            self.times()?;
            None
        } else {
            let mut dimensions = Vec::new();
            while let Some(dimension) = self.dimension()? {
                if dimensions.len() == MAX_RANK {
                    return Err(
                        self.error(self.position, format!("this shape is past the limit of {MAX_RANK} axes"))
                    );
                }
                dimensions.push(dimension);
                self.times()?;
            }
            Some(dimensions)
        };
        let element = self.ty()?;
        let attributes = if self.eat(",") { self.separated(Self::attribute)? } else { Vec::new() };
        self.expect(">")?;
        Ok(ShapedType { shape, element, attributes })
    }

    fn times(&mut self) -> Parsed<()> {
        if self.peek() != Some(b'x') {
            return Err(self.expected("`x`"));
        }
        self.advance(1);
        Ok(())
    }

    fn dimension(&mut self) -> Parsed<Option<Dimension>> {
        Ok(match self.peek() {
            Some(b'?') => self.eat("?").then_some(Dimension::Dynamic),
            Some(b'[') => Some(Dimension::Scalable(self.within("[", "]", Self::size)?)),
            Some(b'0'..=b'9') => Some(Dimension::Fixed(self.size()?)),
            _ => None,
        })
    }

    /// Decimal only: `0xf32` is no hexadecimal number here.
    fn size(&mut self) -> Parsed<u64> {
        let start = self.position;
        let size = self.advance(self.run(0, |byte| byte.is_ascii_digit())).parse::<i64>();
        size.map(|size| size as u64).map_err(|_| self.error(start, "a dimension is a number below 2^63"))
    }
}

/// An identity layout and memory space 0 mean the same as none.
pub(crate) fn without_defaults(mut memref: ShapedType) -> ShapedType {
    let rank = memref.shape.as_ref().map_or(0, Vec::len);
    let is_identity = |value: &Attribute| {
        value.as_affine_map().is_some_and(|map| map.is_identity() && map.inputs() == rank)
    };
    memref.attributes.retain(|value| value.as_bits() != Some(0) && !is_identity(value));
    memref
}

fn layout_rank(layout: &Attribute) -> Option<usize> {
    layout.as_affine_map().map(|map| map.dimensions).or(layout.as_strided().map(|it| it.strides.len()))
}

/// Why MLIR has no such type.
fn flaw(ty: &Type) -> Option<&'static str> {
    let dimensions = ty.shaped().and_then(|shaped| shaped.shape.as_deref()).unwrap_or_default();
    let is_scalar = |ty: &Type| ty.width().is_some() || matches!(ty, Type::Opaque(_));
    match ty {
        Type::Complex(part) if !matches!(**part, Type::Integer(..) | Type::Float(_)) => {
            Some("a complex number is made of integers or floats")
        }
        Type::Vector(vector) if vector.extents().is_none_or(|extents| extents.contains(&0)) => {
            Some("a vector needs static, positive dimensions")
        }
        Type::Vector(vector) if !is_scalar(&vector.element) || !vector.attributes.is_empty() => {
            Some("a vector holds scalars, and takes no attribute")
        }
        Type::Tensor(shaped) | Type::MemRef(shaped) => {
            let is_memref = matches!(ty, Type::MemRef(_));
            let holds_element = match &shaped.element {
                Type::Complex(_) | Type::Vector(_) => true,
                Type::MemRef(_) => is_memref,
                element => is_scalar(element),
            };
            if dimensions.iter().any(|dimension| matches!(dimension, Dimension::Scalable(_))) {
                Some("only a vector has scalable dimensions")
            } else if shaped.attributes.len() > usize::from(is_memref) + usize::from(shaped.shape.is_some()) {
                Some("this type has too many attributes")
            } else if is_memref
                && shaped.layout().is_some_and(|layout| layout_rank(layout) != Some(dimensions.len()))
            {
                Some("this layout is for another rank")
            } else {
                (!holds_element).then_some("this type cannot hold such elements")
            }
        }
        _ => None,
    }
}
