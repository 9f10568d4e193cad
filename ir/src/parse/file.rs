//! The top level of a file: ops, aliases and metadata.

use super::{MAX_NESTING, Parsed, Parser};
use crate::module::Aliased;
use crate::{Module, builtin};

/// An alias may expand to this many types and attributes. Each can double the one before it.
const MAX_ALIAS_ITEMS: usize = 1 << 24;

/// So many bytes of an alias's text count as an item too, since one item may be a long string.
const BYTES_PER_ITEM: usize = 64;

/// The size of something with its aliases expanded.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub depth: usize,
    pub items: usize,
}

/// What follows a `#` or `!`.
pub(super) enum Extended<'s> {
    Alias(Aliased),
    Dialect(&'s str),
}

impl<'s> Parser<'s> {
    pub(super) fn file(mut self) -> Parsed<Module> {
        let body = self.module.body();
        while let Some(first) = self.peek() {
            if matches!(first, b'#' | b'!') {
                self.alias_definition(first)?;
            } else if self.at("{-#") {
                self.metadata()?;
            } else {
                self.operation(body)?;
            }
        }
        self.check_labels()?;
        self.check_values()?;
        if let Some((name, at)) =
            self.awaited_locations.iter().find(|(name, _)| !self.is_location_alias(name))
        {
            return Err(self.source.error(*at..at + name.len(), format!("no location is called `{name}`")));
        }
        let mut module = self.module;
        module.source = Some(self.source.clone());
        module.end_reading();
        if let [only] = *module.ops(body)
            && module.op(only).name() == builtin::MODULE
            && matches!(module.op(only).regions(), [region] if !module.blocks(*region).is_empty())
        {
            module.set_ops(body, Vec::new());
            module.root = only;
        }
        Ok(module)
    }

    /// Accounts for something of the given size at the current depth.
    pub(super) fn include(&mut self, start: usize, inner: Extent) -> Parsed<()> {
        let depth = self.depth + inner.depth;
        if depth > MAX_NESTING {
            return Err(self.error(start, format!("this is nested past the limit of {MAX_NESTING} levels")));
        }
        self.extent.depth = self.extent.depth.max(depth);
        self.extent.items = self.extent.items.saturating_add(inner.items);
        Ok(())
    }

    fn alias_definition(&mut self, sigil: u8) -> Parsed<()> {
        let start = self.position;
        let name = self.sigil_name(sigil, "the name of an alias")?;
        if name.contains('.') {
            return Err(self.error(start, "an alias cannot have `.` in its name; that marks a dialect"));
        }
        if self.aliases.contains_key(name) {
            return Err(self.error(start, format!("the alias `{name}` is already defined")));
        }
        self.expect("=")?;
        self.extent = Extent::default();
        let value =
            if sigil == b'!' { Aliased::Type(self.ty()?) } else { Aliased::Attribute(self.attribute()?) };
        if self.extent.items > MAX_ALIAS_ITEMS {
            return Err(
                self.error(start, format!("`{name}` expands past the limit of {MAX_ALIAS_ITEMS} items"))
            );
        }
        self.extent.items += (self.position - start) / BYTES_PER_ITEM;
        self.aliases.insert(name, (self.module.aliases.len(), self.extent));
        self.module.aliases.push((name.into(), value));
        Ok(())
    }

    pub(super) fn is_location_alias(&self, name: &str) -> bool {
        self.aliases.get(name).is_some_and(|&(index, _)| match &self.module.aliases[index].1 {
            Aliased::Attribute(value) => value.as_opaque().is_some_and(|text| text.starts_with("loc(")),
            Aliased::Type(_) => false,
        })
    }

    /// Reads the use of an alias, or a dialect's attribute or type.
    pub(super) fn extended(&mut self, sigil: u8) -> Parsed<Extended<'s>> {
        let start = self.position;
        let length = self.sigil_length(sigil).ok_or_else(|| self.expected("an alias or a dialect's name"))?;
        if self.rest().get(length) == Some(&b'<') {
            return Ok(Extended::Dialect(self.advance(self.body_end(start + length)? - start)));
        }
        let name = self.advance(length);
        if name.contains('.') {
            return Ok(Extended::Dialect(name));
        }
        let undefined = || self.error(start, format!("the alias `{name}` is not defined"));
        let &(index, extent) = self.aliases.get(name).ok_or_else(undefined)?;
        self.include(start, Extent { depth: extent.depth - 1, ..extent })?;
        Ok(Extended::Alias(self.module.aliases[index].1.clone()))
    }

    fn metadata(&mut self) -> Parsed<()> {
        let start = self.position;
        self.list("{-#", "#-}", |parser| {
            if !parser.eat("dialect_resources") && !parser.eat("external_resources") {
                return Err(parser.expected("`dialect_resources` or `external_resources`"));
            }
            parser.expect(":")?;
            parser.list("{", "}", |parser| {
                parser.name()?;
                parser.expect(":")?;
                parser.list("{", "}", Self::resource)
            })
        })?;
        self.module.metadata.push(self.since(start).replace("\r\n", "\n").into());
        Ok(())
    }

    fn resource(&mut self) -> Parsed<()> {
        self.name()?;
        self.expect(":")?;
        if !self.eat("true") && !self.eat("false") {
            self.raw_string()?;
        }
        Ok(())
    }
}
