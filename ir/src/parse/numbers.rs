//! Numbers, alone and in dense or sparse attributes.
//!
//! A literal comes before its type, so it is first skimmed and later given its bits. What has no
//! bits here (integers past 128 bits, decimals of tiny floats, strings, complex numbers) stays text.

use super::cursor::hex_byte;
use super::{Parsed, Parser};
use crate::elements::{from_little_endian, truncate};
use crate::{Attribute, AttributeKind, Diagnostic, Elements, FloatFormat, ShapedType, Signedness, Type};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Integer,
    Float,
    Boolean,
    String,
}

#[derive(Clone, Copy)]
struct Literal<'s> {
    /// Without the sign or quotes.
    text: &'s str,
    start: u32,
    negative: bool,
    form: Form,
}

impl Literal<'_> {
    fn magnitude(&self) -> Option<u128> {
        match self.text.strip_prefix("0x") {
            Some(digits) => u128::from_str_radix(digits, 16).ok(),
            None => self.text.parse().ok(),
        }
    }
}

/// The leaves of a nested list, and its shape, which is empty for a splat.
#[derive(Default)]
struct Nest<'s> {
    leaves: Vec<Literal<'s>>,
    shape: Vec<u64>,
}

impl<'s> Parser<'s> {
    fn number(&mut self) -> Parsed<Literal<'s>> {
        let start = self.position as u32;
        let negative = self.eat("-");
        let digits = |skip| self.run(skip, |byte| byte.is_ascii_digit());
        let (mut length, mut form) = (digits(0), Form::Integer);
        if length == 0 {
            return Err(self.expected("a number"));
        }
        if matches!(self.rest(), [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit()) {
            length = 2 + self.run(2, |byte| byte.is_ascii_hexdigit());
        } else if self.rest().get(length) == Some(&b'.') {
            form = Form::Float;
            length += 1 + digits(length + 1);
            match self.rest()[length..] {
                [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                    length += 2 + digits(length + 2);
                }
                _ => {}
            }
        }
        Ok(Literal { text: self.advance(length), start, negative, form })
    }

    /// Takes an integer that fits in 64 bits with its sign.
    pub fn integer(&mut self) -> Result<i64, Diagnostic> {
        let start = self.position;
        let literal = self.number()?;
        let magnitude = literal.magnitude().and_then(|magnitude| i128::try_from(magnitude).ok());
        let value = magnitude.map(|magnitude| if literal.negative { -magnitude } else { magnitude });
        value
            .and_then(|value| value.try_into().ok())
            .ok_or_else(|| self.error(start, "expected a 64-bit integer"))
    }

    /// Takes an integer of at most 128 bits, signed or not, and returns it in two's complement.
    #[doc(hidden)]
    pub fn integer_bits(&mut self) -> Result<u128, Diagnostic> {
        let literal = self.number()?;
        Ok(self.bits(literal, &Type::integer(128))?.unwrap_or_default())
    }

    pub(super) fn natural(&mut self) -> Parsed<u64> {
        let start = self.position;
        self.integer()?.try_into().map_err(|_| self.error(start, "this number cannot be negative"))
    }

    /// The bits of `literal` in the scalar type `ty`; `None` if it is valid but stays text.
    fn bits(&self, literal: Literal, ty: &Type) -> Parsed<Option<u128>> {
        let fail = |problem: &str| {
            let start = literal.start as usize;
            let span = start..start + usize::from(literal.negative) + literal.text.len();
            Err(self.source.error(span, format!("{problem} `{ty}`")))
        };
        let out_of_range = || fail("this number is out of range for");
        let fitting =
            |width| literal.magnitude().filter(|&magnitude| truncate(magnitude, width) == magnitude);
        match (literal.form, ty) {
            (Form::Boolean, Type::Integer(1, _)) => Ok(Some((literal.text == "true").into())),
            (Form::Float, Type::Float(format)) => {
                let value: f64 = literal.text.parse().or_else(|_| out_of_range().map(|_| 0.0))?;
                Ok(format.encode(if literal.negative { -value } else { value }))
            }
            (Form::Integer, Type::Float(format)) if literal.text.starts_with("0x") && !literal.negative => {
                fitting(format.width()).map_or_else(out_of_range, |bits| Ok(Some(bits)))
            }
            (Form::Integer, Type::Float(_)) => fail("write a decimal point, or bits in hexadecimal, for"),
            (Form::Integer, Type::Integer(_, Signedness::Unsigned)) if literal.negative => out_of_range(),
            (Form::Integer, Type::Integer(129.., _)) => Ok(None),
            (Form::Integer, Type::Integer(..) | Type::Index) => {
                let width = ty.width().unwrap_or_default();
                let Some(magnitude) = fitting(width) else { return out_of_range() };
                let bits =
                    truncate(if literal.negative { magnitude.wrapping_neg() } else { magnitude }, width);
                let has_sign =
                    literal.negative || matches!(ty, Type::Index | Type::Integer(_, Signedness::Signed));
                let keeps_sign = magnitude == 0 || (bits >> (width - 1) == 1) == literal.negative;
                if has_sign && !keeps_sign { out_of_range() } else { Ok(Some(bits)) }
            }
            _ => fail("this is not a value of type"),
        }
    }

    /// The bits of all `literals`, unless they stay text.
    fn all_bits(&self, literals: &[Literal], ty: &Type) -> Parsed<Option<Elements>> {
        let mut outcome = Ok(true);
        let width = ty.width().filter(|width| (1..=128).contains(width));
        let values = literals.iter().map_while(|&literal| match self.bits(literal, ty) {
            Ok(bits) => {
                outcome = outcome.clone().map(|complete| complete && bits.is_some());
                Some(bits.unwrap_or_default())
            }
            Err(error) => {
                outcome = Err(error);
                None
            }
        });
        let elements = Elements::new(width.unwrap_or(1), values);
        Ok((outcome? && width.is_some()).then_some(elements))
    }

    pub(super) fn number_attribute(&mut self) -> Parsed<Attribute> {
        let literal = self.number()?;
        let default =
            if literal.form == Form::Float { Type::Float(FloatFormat::F64) } else { Type::integer(64) };
        let ty = self.colon_type()?.unwrap_or(default);
        self.typed_number(literal, ty)
    }

    /// Takes a number of the type `ty`, which is not written.
    pub fn number_of(&mut self, ty: &Type) -> Result<Attribute, Diagnostic> {
        let literal = self.leaf()?;
        self.typed_number(literal, ty.clone())
    }

    fn typed_number(&self, literal: Literal, ty: Type) -> Parsed<Attribute> {
        Ok(match self.bits(literal, &ty)? {
            Some(bits) => Attribute::new(AttributeKind::Number(bits, ty)),
            None => {
                Attribute::opaque([if literal.negative { "-" } else { "" }, literal.text].concat(), Some(ty))
            }
        })
    }

    fn leaf(&mut self) -> Parsed<Literal<'s>> {
        let start = self.position as u32;
        let (text, form) = if self.at("\"") {
            (self.raw_string()?, Form::String)
        } else if let Some(word) = ["true", "false"].into_iter().find(|word| self.eat(word)) {
            (word, Form::Boolean)
        } else {
            return self.number();
        };
        Ok(Literal { text, start, negative: false, form })
    }

    /// Appends the leaves of a scalar, a complex pair or a list, and returns its shape, innermost first.
    fn nest_into(&mut self, leaves: &mut Vec<Literal<'s>>) -> Parsed<Vec<u64>> {
        if self.at("(") {
            leaves.push(self.within("(", ",", Self::leaf)?);
            leaves.push(self.leaf()?);
            return self.expect(")").map(|()| Vec::new());
        }
        if !self.at("[") {
            leaves.push(self.leaf()?);
            return Ok(Vec::new());
        }
        let mut inner = None;
        let members = self.nested(|parser| {
            parser.list("[", "]", |parser| {
                let start = parser.position;
                let shape = parser.nest_into(leaves)?;
                if *inner.get_or_insert_with(|| shape.clone()) != shape {
                    return Err(parser.error(start, "this differs in shape from the elements before it"));
                }
                Ok(())
            })
        })?;
        let mut shape = inner.unwrap_or_default();
        shape.push(members.len() as u64);
        Ok(shape)
    }

    fn nest(&mut self) -> Parsed<Nest<'s>> {
        let mut leaves = Vec::new();
        let mut shape = self.nest_into(&mut leaves)?;
        shape.reverse();
        Ok(Nest { leaves, shape })
    }

    /// The `: type` of a dense or sparse attribute. A dialect's type may have a shape that we cannot see.
    fn elements_type(&mut self) -> Parsed<Type> {
        self.expect(":")?;
        let start = self.position;
        let ty = self.ty()?;
        if !matches!(ty, Type::Opaque(_)) && ty.shaped().and_then(ShapedType::count).is_none() {
            return Err(self.error(start, "elements need a type of static shape"));
        }
        Ok(ty)
    }

    /// What follows `dense`.
    pub(super) fn dense(&mut self) -> Parsed<Attribute> {
        let start = self.position;
        let nest =
            self.within("<", ">", |parser| if parser.at(">") { Ok(Nest::default()) } else { parser.nest() })?;
        let text = self.since(start);
        let ty = self.elements_type()?;
        let as_text = |ty| Attribute::opaque(format!("dense{text}"), Some(ty));
        let Some((extents, count)) = ty.shaped().and_then(|shaped| shaped.extents().zip(shaped.count()))
        else {
            return Ok(as_text(ty));
        };
        let is_splat = nest.shape.is_empty() && !nest.leaves.is_empty();
        let fits = if nest.shape.is_empty() { is_splat || count == 0 } else { nest.shape == extents };
        if !fits {
            return Err(self.error(start, format!("these elements do not have the shape of `{ty}`")));
        }
        let elements = match (ty.element(), &nest.leaves[..]) {
            (Type::Opaque(_) | Type::Vector(_), _) => None,
            (element, [blob]) if is_splat && blob.form == Form::String => self.blob(blob, element, count)?,
            (Type::Complex(part), leaves) => {
                if leaves.len() as u64 / 2 != if is_splat { 1 } else { count } {
                    return Err(self.error(start, "each complex element is a pair such as `(1.0, 0.0)`"));
                }
                self.all_bits(leaves, part)?.and(None)
            }
            (element, leaves) if leaves.len() as u64 != if is_splat { 1 } else { count } => {
                return Err(self.error(start, format!("a pair is not a value of type `{element}`")));
            }
            (element, leaves) => self.all_bits(leaves, element)?,
        };
        Ok(match elements {
            Some(elements) => Attribute::new(AttributeKind::Dense(elements.collapsed(), ty)),
            None => as_text(ty),
        })
    }

    /// Decodes `"0x..."`: the little-endian bytes of one element or of all `count`.
    fn blob(&self, blob: &Literal, element: &Type, count: u64) -> Parsed<Option<Elements>> {
        let fail = |message: &str| self.error(blob.start as usize, message);
        let digits = blob.text.strip_prefix("0x").map(str::as_bytes);
        let bytes: Option<Vec<u8>> = digits.and_then(|digits| digits.chunks(2).map(hex_byte).collect());
        let bytes = bytes.ok_or_else(|| fail("expected `0x` and pairs of hexadecimal digits"))?;
        let wrong_size = || fail("the size of this data does not match its type");
        match element.width() {
            // Booleans are packed eight to a byte.
            Some(1) => {
                let stored = if matches!(bytes[..], [0 | 0xff]) { 1 } else { count };
                if stored.div_ceil(8) != bytes.len() as u64 {
                    return Err(wrong_size());
                }
                Ok(Some(Elements::new(1, (0..stored as usize).map(|at| (bytes[at / 8] >> (at % 8)).into()))))
            }
            Some(width @ 2..=128) if *element != Type::Float(FloatFormat::TF32) => {
                let stride = width.div_ceil(8) as usize;
                if bytes.len() % stride != 0 || ![1, count].contains(&((bytes.len() / stride) as u64)) {
                    return Err(wrong_size());
                }
                Ok(Some(Elements::new(width, bytes.chunks(stride).map(from_little_endian))))
            }
            _ => Ok(None),
        }
    }

    /// What follows `sparse`.
    pub(super) fn sparse(&mut self) -> Parsed<Attribute> {
        let start = self.position;
        let lists = self.list("<", ">", Self::nest)?;
        let text = format!("sparse{}", self.since(start));
        match &lists[..] {
            [] => {}
            [indices, _values] => drop(self.all_bits(&indices.leaves, &Type::integer(64))?),
            _ => return Err(self.error(start, "a sparse attribute lists indices, then values")),
        }
        Ok(Attribute::opaque(text, Some(self.elements_type()?)))
    }

    /// What follows `array`.
    pub(super) fn dense_array(&mut self) -> Parsed<Attribute> {
        let start = self.position;
        self.expect("<")?;
        let ty = self.ty()?;
        if ty.width().is_none_or(|width| width != 1 && width % 8 != 0) {
            return Err(self.error(start, "an array holds booleans, or numbers of whole bytes"));
        }
        let literals = if self.eat(":") { self.separated(Self::leaf)? } else { Vec::new() };
        self.expect(">")?;
        Ok(match self.all_bits(&literals, &ty)? {
            Some(elements) => Attribute::new(AttributeKind::DenseArray(elements, ty)),
            None => Attribute::opaque(format!("array{}", self.since(start)), None),
        })
    }
}
