//! The kinds of property: which attributes each may hold, and how a format shows it.

use std::borrow::Cow;
use std::sync::Arc;

use super::Text;
use crate::{Attribute, AttributeKind, Diagnostic, Parser, Printer, Type};

type ParseHook = dyn Fn(&mut Parser) -> Result<Attribute, Diagnostic> + Send + Sync;
type PrintHook = dyn Fn(&mut Printer, &Attribute) -> Option<()> + Send + Sync;
type PeekHook = dyn Fn(&Parser) -> bool + Send + Sync;

/// What a property may hold, and how a format shows it. It starts as required.
#[derive(Clone)]
pub struct Property {
    pub(crate) description: Text,
    pub(crate) is_required: bool,
    pub(crate) is_unit: bool,
    pub(crate) default: Option<Attribute>,
    accepts: Arc<dyn Fn(&Attribute) -> bool + Send + Sync>,
    syntax: Option<(Arc<ParseHook>, Arc<PrintHook>)>,
    pub(crate) comes_next: Option<Arc<PeekHook>>,
}

fn is_plain_string(value: &Attribute) -> bool {
    matches!(value.kind(), AttributeKind::String(_, None))
}

impl Property {
    /// The attributes that `accepts` holds of, in their usual syntax. `description` is a phrase such as
    /// "a list of maps".
    pub fn new(
        description: impl Into<Cow<'static, str>>,
        accepts: impl Fn(&Attribute) -> bool + Send + Sync + 'static,
    ) -> Self {
        let (description, accepts) = (description.into(), Arc::new(accepts));
        Self {
            description,
            is_required: true,
            is_unit: false,
            default: None,
            accepts,
            syntax: None,
            comes_next: None,
        }
    }

    /// Any attribute.
    pub fn any() -> Self {
        Self::new("any attribute", |_| true)
    }

    /// A mark that is there or not. In a format it is the anchor of an optional part, and shows nothing.
    pub fn unit() -> Self {
        Self { is_unit: true, ..Self::new("a mark", |value| *value.kind() == AttributeKind::Unit).optional() }
    }

    /// `true` or `false`.
    pub fn boolean() -> Self {
        Self::new(
            "`true` or `false`",
            |value| matches!(value.kind(), AttributeKind::Number(_, ty) if *ty == Type::integer(1)),
        )
        .starting(|parser| parser.at("true") || parser.at("false"))
    }

    /// `"text"`
    pub fn string() -> Self {
        Self::new("a string", is_plain_string)
            .syntax(
                |parser| Ok(Attribute::string(parser.string()?)),
                |printer, value| printer.attribute(value).done(),
            )
            .starting(|parser| parser.at("\""))
    }

    /// A reference to a symbol, as `@name`.
    pub fn symbol() -> Self {
        Self::new("a symbol", |value| value.as_symbol().is_some()).starting(|parser| parser.at("@"))
    }

    /// The string that names a symbol, shown as `@name`.
    pub fn symbol_name() -> Self {
        Self::new("a name", is_plain_string)
            .syntax(
                |parser| Ok(Attribute::string(parser.symbol()?)),
                |printer, value| printer.symbol(value.as_str()?).done(),
            )
            .starting(|parser| parser.at("@"))
    }

    /// A type.
    pub fn ty() -> Self {
        Self::new("a type", |value| value.as_type().is_some())
            .syntax(|parser| Ok(parser.ty()?.into()), |printer, value| printer.attribute(value).done())
            .starting(|parser| parser.at_type())
    }

    /// An affine map.
    pub fn affine_map() -> Self {
        Self::new("an affine map", |value| value.as_affine_map().is_some())
    }

    /// An integer or a float of the type `ty`, shown without it.
    pub fn number(ty: Type) -> Self {
        let (description, wanted) = (format!("a number of type `{ty}`"), ty.clone());
        Self::new(
            description,
            move |value| matches!(value.kind(), AttributeKind::Number(_, ty) if *ty == wanted),
        )
        .syntax(move |parser| parser.number_of(&ty), |printer, value| printer.bare_number(value))
        .starting(|parser| parser.at_number())
    }

    /// `array<iN: 1, 2>` with N = `width`, which is 32 or 64, shown as `[1, 2]`.
    pub fn integers(width: u32) -> Self {
        let parse = move |parser: &mut Parser| {
            let start = parser.position();
            let values = parser.list("[", "]", Parser::integer)?;
            if width == 64 {
                return Ok(Attribute::i64_array(values));
            }
            let narrow: Result<Vec<i32>, _> = values.into_iter().map(i32::try_from).collect();
            narrow.map(Attribute::i32_array).map_err(|_| parser.error(start, "expected 32-bit integers"))
        };
        let description = if width == 64 { "an array of `i64`" } else { "an array of `i32`" };
        Self::new(description, move |value| value.as_integer_array(width).is_some())
            .syntax(parse, move |printer, value| {
                printer.text("[").each(value.as_integer_array(width)?, Printer::display).text("]").done()
            })
            .starting(|parser| parser.at("["))
    }

    /// One of `names`, held as its position in an integer of `width` bits. An empty name is a gap.
    pub fn choice(names: &'static [&'static str], width: u32) -> Self {
        let name_of = move |value: &Attribute| {
            let position = value.as_bits().filter(|_| value.ty() == Some(&Type::integer(width)))?;
            names.get(usize::try_from(position).ok()?).copied().filter(|name| !name.is_empty())
        };
        let parse = move |parser: &mut Parser| {
            let position = parser.one_of(names)?;
            Ok(Attribute::new(AttributeKind::Number(position as u128, Type::integer(width))))
        };
        Self::new("the number of one of its keywords", move |value| name_of(value).is_some())
            .syntax(parse, move |printer, value| printer.text(name_of(value)?).done())
            .starting(move |parser| names.iter().any(|name| !name.is_empty() && parser.at(name)))
    }

    /// A dialect's attribute, such as `#vector.kind<add>` for the `prefix` `#vector.kind`, shown from its `<`
    /// on. `accepts` judges what stands between the brackets.
    pub fn dialect(
        prefix: impl Into<Cow<'static, str>>,
        accepts: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        let prefix: Text = prefix.into();
        let (checked, printed) = (prefix.clone(), prefix.clone());
        Self::new(prefix.clone(), move |value| value.dialect_body(&checked).is_some_and(&accepts))
            .syntax(
                move |parser| match parser.at("<") {
                    true => Ok(Attribute::dialect(&format!("{prefix}<{}>", parser.bracketed_text()?))),
                    false => parser.attribute(),
                },
                move |printer, value| {
                    printer.text("<").opaque(value.dialect_body(&printed)?).text(">").done()
                },
            )
            .starting(|parser| parser.at("<") || parser.at("#"))
    }

    /// It may be absent.
    pub fn optional(self) -> Self {
        Self { is_required: false, ..self }
    }

    /// It may be absent, and then means `value`. A custom form leaves that value out.
    pub fn default(self, value: Attribute) -> Self {
        Self { default: Some(value), ..self.optional() }
    }

    /// How a format reads and shows it. `print` returns `None` to ask for the generic form.
    #[doc(hidden)]
    pub fn syntax(
        self,
        parse: impl Fn(&mut Parser) -> Result<Attribute, Diagnostic> + Send + Sync + 'static,
        print: impl Fn(&mut Printer, &Attribute) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        Self { syntax: Some((Arc::new(parse), Arc::new(print))), ..self }
    }

    /// How to tell that it comes next, so that it may open an optional part of a format.
    #[doc(hidden)]
    pub fn starting(self, comes_next: impl Fn(&Parser) -> bool + Send + Sync + 'static) -> Self {
        Self { comes_next: Some(Arc::new(comes_next)), ..self }
    }

    /// Whether it may hold `value`.
    #[doc(hidden)]
    pub fn accepts(&self, value: &Attribute) -> bool {
        (self.accepts)(value)
    }

    /// Takes it, as a format would.
    #[doc(hidden)]
    pub fn parse(&self, parser: &mut Parser) -> Result<Attribute, Diagnostic> {
        match &self.syntax {
            Some((parse, _)) => parse(parser),
            None => parser.attribute(),
        }
    }

    /// Writes it, as a format would.
    #[doc(hidden)]
    pub fn print(&self, printer: &mut Printer, value: &Attribute) -> Option<()> {
        match &self.syntax {
            Some((_, print)) => print(printer, value),
            None => printer.attribute(value).done(),
        }
    }

    pub(crate) fn describe(&self) -> String {
        let presence = match &self.default {
            Some(value) => format!("`{value}` by default"),
            None if self.is_required => String::new(),
            None => "optional".into(),
        };
        let parts = [&self.description, &presence[..]];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }
}
