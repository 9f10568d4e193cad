//! Reads MLIR text.
//!
//! There is no separate lexer, because shapes (`4x?xf32`) and the bodies of dialect attributes do not
//! split into ordinary tokens. Between calls, the cursor rests at the start of a token.

mod affine;
mod attributes;
mod cursor;
mod file;
mod location;
mod numbers;
mod operation;
mod scope;
mod types;

use std::str::FromStr;

use rustc_hash::{FxHashMap, FxHashSet};

pub use affine::MAX_AFFINE_OPERATORS;
pub(crate) use cursor::{is_identifier, is_suffix_byte};
pub use scope::{Argument, Operand};
pub(crate) use types::without_defaults;

use crate::{Attribute, Diagnostic, Module, Registry, Source, Type};

/// How deep regions, types, attributes and expressions may nest, all counted together.
pub const MAX_NESTING: usize = 256;

/// Short types and property lists are shared by their text, up to this many of each.
const MAX_SHARED: usize = 1 << 16;

type Parsed<T> = Result<T, Diagnostic>;

/// The reader that an op's custom syntax drives. The first error ends the parse.
pub struct Parser<'s> {
    source: &'s Source,
    text: &'s str,
    position: usize,
    /// Where the previous token ends.
    previous_end: usize,
    depth: usize,
    /// The greatest depth and the number of nested items met, with aliases expanded.
    extent: file::Extent,
    module: Module,
    aliases: FxHashMap<&'s str, (usize, file::Extent)>,
    /// Location aliases used before their definition, and where.
    awaited_locations: Vec<(&'s str, usize)>,
    shared_types: FxHashMap<&'s str, Type>,
    shared_attributes: FxHashMap<&'s str, Attribute>,
    /// The properties of ops in custom form, which have no text of their own to be shared by.
    shared_properties: FxHashSet<Attribute>,
    values: scope::Values<'s>,
    labels: scope::Labels<'s>,
    /// The definition of the op whose custom form is being read.
    current: Option<std::sync::Arc<crate::OpDefinition>>,
}

impl<'s> Parser<'s> {
    fn new(source: &'s Source, registry: &Registry) -> Self {
        let mut parser = Self {
            source,
            text: source.text(),
            position: 0,
            previous_end: 0,
            depth: 0,
            extent: file::Extent::default(),
            module: Module::new(registry),
            aliases: FxHashMap::default(),
            awaited_locations: Vec::new(),
            shared_types: FxHashMap::default(),
            shared_attributes: FxHashMap::default(),
            shared_properties: FxHashSet::default(),
            values: scope::Values::default(),
            labels: scope::Labels::default(),
            current: None,
        };
        parser.advance(0);
        parser
    }

    /// The module being built, for syntax that leaves out blocks or terminators.
    pub fn module(&mut self) -> &mut Module {
        &mut self.module
    }

    /// Runs `parse` one level deeper. All recursion must pass through here.
    pub fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        self.include(self.position, file::Extent { depth: 1, items: 1 })?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}

/// An earlier value with the same `text`, if there is one, so that the new one can be freed.
fn share<'s, T: Clone>(known: &mut FxHashMap<&'s str, T>, text: &'s str, value: T) -> T {
    if text.len() > 200 {
        value
    } else if known.len() < MAX_SHARED {
        known.entry(text).or_insert(value).clone()
    } else {
        known.get(text).cloned().unwrap_or(value)
    }
}

impl Module {
    /// Reads a file of ops, without verifying them. Unless the file holds just one `builtin.module`,
    /// its ops are put in a new one.
    pub fn parse(source: &Source, registry: &Registry) -> Result<Self, Diagnostic> {
        if u32::try_from(source.text().len()).is_err() {
            return Err(Diagnostic::new(format!("{} is past the limit of 4 GiB", source.name())));
        }
        let mut parser = Parser::new(source, registry);
        // Most files have an op on a line. Growing the arenas would hold them twice while they are copied.
        let lines = source.text().bytes().filter(|&byte| byte == b'\n').count();
        parser.module.reserve(lines.min(source.text().len() / 16) + 2);
        parser.file()
    }
}

impl Parser<'_> {
    /// Reads all of `text` with `parse`. It serves to take apart a dialect's type or attribute.
    #[doc(hidden)]
    pub fn whole<T>(
        text: &str,
        parse: impl FnOnce(&mut Parser) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        static BUILTIN: std::sync::LazyLock<Registry> = std::sync::LazyLock::new(Registry::new);
        let source = Source::new("<string>", text);
        let mut parser = Parser::new(&source, &BUILTIN);
        let parsed = parse(&mut parser)?;
        if parser.peek().is_some() { Err(parser.expected("the end of the text")) } else { Ok(parsed) }
    }
}

impl FromStr for Type {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Parsed<Self> {
        Parser::whole(text, |parser| parser.ty())
    }
}

impl FromStr for Attribute {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Parsed<Self> {
        Parser::whole(text, |parser| parser.attribute())
    }
}
