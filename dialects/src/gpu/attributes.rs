//! The attributes and types of the dialect.

use egret_ir::{Attribute, Op, Property, Type};

pub fn token() -> Type {
    Type::dialect("!gpu.async.token")
}

/// The memory space `global`, `workgroup` or `private`.
pub fn address_space(name: &str) -> Attribute {
    Attribute::dialect(&format!("#gpu.address_space<{name}>"))
}

/// The name of a memref's memory space, if that is one of this dialect.
pub fn space_of(ty: &Type) -> Option<&str> {
    ty.shaped()?.memory_space()?.dialect_body("#gpu.address_space")
}

/// A property such as `#gpu<dim x>`, which a custom form shows as its last word.
pub struct Keyword {
    pub property: &'static str,
    pub dialect: &'static str,
    pub kind: &'static str,
    pub names: &'static [&'static str],
}

impl Keyword {
    pub fn attribute(&self, position: usize) -> Attribute {
        Attribute::dialect(&format!("#{}<{} {}>", self.dialect, self.kind, self.names[position]))
    }

    fn position_of(&self, value: &Attribute) -> Option<usize> {
        let body = value
            .as_opaque()?
            .strip_prefix('#')?
            .strip_prefix(self.dialect)?
            .strip_prefix('<')?
            .strip_suffix('>')?;
        let (kind, name) = body.trim().split_once(char::is_whitespace)?;
        self.names.iter().position(|&known| kind == self.kind && known == name.trim())
    }

    pub fn position(&self, op: Op) -> Option<usize> {
        self.position_of(op.property(self.property)?)
    }

    pub fn of(&self, op: Op) -> Option<&'static str> {
        self.position(op).map(|position| self.names[position])
    }

    pub fn declaration(&'static self) -> Property {
        let description =
            format!("`#{}<{} …>` with one of {}", self.dialect, self.kind, self.names.join(", "));
        Property::new(description, |value| self.position_of(value).is_some())
            .syntax(
                |parser| Ok(self.attribute(parser.one_of(self.names)?)),
                |printer, value| printer.text(self.names[self.position_of(value)?]).done(),
            )
            .starting(|parser| self.names.iter().any(|name| parser.at(name)))
    }
}
