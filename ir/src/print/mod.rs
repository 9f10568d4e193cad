//! Writes MLIR text.

mod maps;
mod names;
mod outline;
mod writer;

use std::fmt;

use names::Name;
pub use outline::Outline;
use writer::Writer;
pub(crate) use writer::type_list;

use crate::affine::Piece;
use crate::definition::Syntax;
use crate::{
    AffineExpr, Attribute, AttributeKind, BlockId, Module, NamedAttribute, Op, RegionId, Type, ValueId,
};

/// How to print a module. The default is the custom form where one is known, without locations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Print every op in the generic form.
    pub generic: bool,
    /// Print a `loc(...)` on each op: the one it was given, else its place in the source.
    pub locations: bool,
    /// Print affine maps and sets where they are used, unless the source has an alias for them.
    pub inline_maps: bool,
}

impl PrintOptions {
    /// The generic form, without locations.
    pub const GENERIC: Self = Self { generic: true, locations: false, inline_maps: false };

    /// Sets [`Self::generic`].
    pub fn with_generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Sets [`Self::locations`].
    pub fn with_locations(self, locations: bool) -> Self {
        Self { locations, ..self }
    }

    /// Sets [`Self::inline_maps`].
    pub fn with_inline_maps(self, inline_maps: bool) -> Self {
        Self { inline_maps, ..self }
    }
}

/// What to show of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionStyle {
    /// Whether to declare the entry block's arguments, which the op's syntax may have done already.
    pub entry_arguments: bool,
    /// Whether to show the last op of each block, which the op's syntax may imply.
    pub terminators: bool,
}

impl RegionStyle {
    /// Everything.
    pub const FULL: Self = Self { entry_arguments: true, terminators: true };
    /// Everything but the label of the entry block.
    pub const BARE: Self = Self { entry_arguments: false, terminators: true };

    /// The same, with or without the last op of each block.
    pub fn with_terminators(self, terminators: bool) -> Self {
        Self { terminators, ..self }
    }
}

/// The writer that an op's custom syntax drives. Its methods chain.
pub struct Printer<'m> {
    module: &'m Module,
    options: PrintOptions,
    writer: Writer<'m>,
    /// `None` in an outline, which has the names of the source and no regions.
    names: Option<Vec<Name>>,
    indent: usize,
    /// The dialect whose prefix may be left out here.
    default_dialect: Option<&'m str>,
    /// Where the lines of the source begin, if locations are printed.
    line_starts: Vec<usize>,
}

impl Module {
    /// The module as MLIR text. An op that its own verifier refuses is printed in the generic form.
    pub fn print(&self, options: PrintOptions) -> String {
        let text = self.source.as_ref().filter(|_| options.locations).map_or("", |source| source.text());
        let mut printer = Printer {
            module: self,
            options,
            writer: Writer::new(&self.aliases, !options.inline_maps),
            names: Some(names::assign(self)),
            indent: 0,
            default_dialect: Some("builtin"),
            line_starts: std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
        };
        // A guess, to spare copies of a growing text. What is not written takes no memory.
        let _ = printer.writer.out.try_reserve(self.ops.len() * 64);
        printer.op(self.op(self.root()));
        printer.text("\n");
        for section in &self.metadata {
            printer.text("\n").text(section).text("\n");
        }
        printer.writer.finish()
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.print(PrintOptions::default()))
    }
}

impl<'m> Printer<'m> {
    fn op(&mut self, op: Op<'m>) {
        if let Some(&first) = op.results().first() {
            match self.name(first) {
                Some(Name::Member(group, _)) => {
                    self.text("%").display(group).text(":").display(op.results().len())
                }
                _ => self.value(first),
            };
            self.text(" = ");
        }
        self.definition(op);
    }

    fn name(&self, value: ValueId) -> Option<Name> {
        self.names.as_ref().map(|names| names[value.index()])
    }

    /// All of the op but its results.
    fn definition(&mut self, op: Op<'m>) {
        let (start, outer_dialect) = (self.writer.out.len(), self.default_dialect);
        if self.options.generic || self.custom(op).is_none() {
            self.writer.out.truncate(start);
            self.default_dialect = None;
            self.generic(op);
        }
        self.default_dialect = outer_dialect;
        if self.options.locations {
            self.op_location(op);
        }
    }

    fn custom(&mut self, op: Op<'m>) -> Option<()> {
        let definition = op.definition()?;
        let syntax = definition.syntax.as_ref()?;
        // The custom form has one dictionary, which the reader splits by the definition's names.
        let splits_back = op.properties().iter().all(|(name, _)| definition.has_property(name))
            && !op.attributes().iter().any(|(name, _)| definition.has_property(name));
        if !splits_back || definition.check(op).is_err() {
            return None;
        }
        let short = op
            .name()
            .split_once('.')
            .filter(|(dialect, rest)| Some(*dialect) == self.default_dialect && !rest.contains('.'));
        self.text(short.map_or(op.name(), |(_, rest)| rest));
        self.default_dialect = definition.default_dialect.as_deref();
        match syntax {
            Syntax::Hooks(_, print) => print(self, op),
            Syntax::Format(format) => format.print(definition, self, op),
        }
    }

    fn generic(&mut self, op: Op<'m>) {
        self.writer.string(op.name().as_bytes());
        self.text("(").values(op.operands()).text(")");
        if !op.successors().is_empty() {
            self.text("[").each(op.successors(), |printer, &block| printer.successor(block)).text("]");
        }
        if let Some(properties) = &op.data().properties {
            self.text(" <").attribute(properties).text(">");
        }
        if !op.regions().is_empty() {
            self.text(" (").each(op.regions(), |printer, &region| printer.region(region, RegionStyle::FULL));
            self.text(")");
        }
        if !op.attributes().is_empty() {
            self.writer.text(" ").dictionary(op.attributes());
        }
        self.text(" : ").signature(op.operands(), op.results());
    }

    fn op_location(&mut self, op: Op) {
        if let Some(written) = op.location().written() {
            self.writer.location(written);
        } else if let Some((source, offset)) = self.module.source.as_ref().zip(op.location().offset()) {
            let line = self.line_starts.partition_point(|&start| start <= offset);
            let column = offset - self.line_starts[line - 1] + 1;
            self.writer
                .text(" loc(")
                .string(source.name().as_bytes())
                .display(format_args!(":{}:{column})", line + source.skipped_lines()));
        } else {
            self.text(" loc(unknown)");
        }
    }

    /// Writes `text` as it is.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.writer.text(text);
        self
    }

    /// Ends a chain in a printer that returns an `Option`.
    pub fn done(&mut self) -> Option<()> {
        Some(())
    }

    /// Writes a part of a dialect's type or attribute, which may mention aliases.
    #[doc(hidden)]
    pub fn opaque(&mut self, text: &str) -> &mut Self {
        self.writer.opaque(text);
        self
    }

    /// Writes a number without its type. `None` if `value` is no number.
    #[doc(hidden)]
    pub fn bare_number(&mut self, value: &Attribute) -> Option<()> {
        let AttributeKind::Number(bits, ty) = value.kind() else { return None };
        self.writer.number(*bits, ty);
        Some(())
    }

    /// Writes an affine expression on values, as in `%i + symbol(%n)`.
    pub fn affine_expression(
        &mut self,
        expr: &AffineExpr,
        dimensions: &[ValueId],
        symbols: &[ValueId],
    ) -> &mut Self {
        expr.write(&mut |piece| {
            match piece {
                Piece::Text(text) => self.text(text),
                Piece::Number(value) => self.display(value),
                Piece::Dimension(position) => self.value(dimensions[position]),
                Piece::Symbol(position) => self.text("symbol(").value(symbols[position]).text(")"),
            };
        });
        self
    }

    /// Writes a number, or anything else that can be displayed.
    pub fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        self.writer.display(value);
        self
    }

    /// Starts a line at the indentation of the current op.
    pub fn newline(&mut self) -> &mut Self {
        self.writer.out.push('\n');
        self.writer.out.extend(std::iter::repeat_n("  ", self.indent));
        self
    }

    /// Writes items with commas between them.
    pub fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            write(self.text(if position == 0 { "" } else { ", " }), item);
        }
        self
    }

    /// Writes items with commas between them, each on an indented line, then starts a new line.
    pub fn each_line<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            write(self.text(if position == 0 { "" } else { "," }).newline().text("  "), item);
        }
        self.newline()
    }

    /// Writes `%0`.
    pub fn value(&mut self, value: ValueId) -> &mut Self {
        let Some(name) = self.name(value) else { return self.written_name(value) };
        match name {
            Name::Missing => self.text("%<<missing>>"),
            Name::Argument(number) => self.text("%arg").display(number),
            Name::Single(number) => self.text("%").display(number),
            Name::Member(group, member) => self.text("%").display(group).text("#").display(member),
        }
    }

    /// Writes `%0, %1`.
    pub fn values(&mut self, values: &[ValueId]) -> &mut Self {
        self.each(values.iter().copied(), Self::value)
    }

    /// Writes `%0, %1 : i32, f32`.
    pub fn typed_values(&mut self, values: &[ValueId]) -> &mut Self {
        self.values(values).text(" : ").types_of(values)
    }

    /// Writes the `loc(...)` of a block's argument, if it has one and locations are printed.
    #[doc(hidden)]
    pub fn argument_location(&mut self, argument: ValueId) -> &mut Self {
        if let Some(location) =
            self.module.argument_locations.get(&argument).filter(|_| self.options.locations)
        {
            self.writer.location(location);
        }
        self
    }

    /// Writes a type.
    pub fn ty(&mut self, ty: &Type) -> &mut Self {
        self.writer.ty(ty);
        self
    }

    /// Writes the types of `values`, with commas between them.
    pub fn types_of(&mut self, values: &[ValueId]) -> &mut Self {
        self.writer.each(self.module.types_of(values), Writer::ty);
        self
    }

    /// Writes the types of `values` as they follow an arrow: in parentheses unless there is just one.
    pub fn result_types(&mut self, values: &[ValueId]) -> &mut Self {
        self.writer.result_types(self.module.types_of(values));
        self
    }

    /// Writes the function type from the types of `inputs` to those of `results`.
    pub fn signature(&mut self, inputs: &[ValueId], results: &[ValueId]) -> &mut Self {
        self.writer.signature(self.module.types_of(inputs), self.module.types_of(results));
        self
    }

    /// Writes an attribute.
    pub fn attribute(&mut self, value: &Attribute) -> &mut Self {
        self.writer.attribute(value);
        self
    }

    /// Writes `{a = 1, b}`.
    pub fn dictionary(&mut self, entries: &[NamedAttribute]) -> &mut Self {
        self.writer.dictionary(entries);
        self
    }

    /// Writes `@name`.
    pub fn symbol(&mut self, name: &str) -> &mut Self {
        self.writer.text("@").name(name);
        self
    }

    /// Writes `^bb1`.
    pub fn successor(&mut self, block: BlockId) -> &mut Self {
        self.writer.text("^bb").display(self.module.position(block));
        self
    }

    /// Writes ` {...}` with the op's attributes and its properties other than `shown` and defaults, if there are any.
    pub fn attributes(&mut self, op: Op, shown: &[&str]) -> &mut Self {
        self.remaining(" ", op, shown)
    }

    /// Like [`Self::attributes`], after the keyword `attributes`.
    pub fn keyword_attributes(&mut self, op: Op, shown: &[&str]) -> &mut Self {
        self.remaining(" attributes ", op, shown)
    }

    fn remaining(&mut self, prefix: &str, op: Op, shown: &[&str]) -> &mut Self {
        let defaults = op.definition().map_or(&[][..], |definition| &definition.properties);
        let is_default = |(name, value): &NamedAttribute| {
            defaults
                .iter()
                .any(|(known, property)| property.default.as_ref() == Some(value) && **known == **name)
        };
        let hidden = op.properties().iter().filter(|entry| !shown.contains(&&*entry.0) && !is_default(entry));
        let mut entries: Vec<_> = hidden.chain(op.attributes()).collect();
        if !entries.is_empty() {
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            self.writer.text(prefix).dictionary(entries);
        }
        self
    }

    /// Writes a region, with its braces.
    pub fn region(&mut self, region: RegionId, style: RegionStyle) -> &mut Self {
        let module = self.module;
        if self.names.is_none() {
            return self.text("{…}");
        }
        self.text("{");
        for (position, &block) in module.blocks(region).iter().enumerate() {
            let (arguments, ops) = (module.arguments(block), module.ops(block));
            // Without its label, an empty entry block would not be read back.
            if position > 0 || style.entry_arguments && (!arguments.is_empty() || ops.is_empty()) {
                self.block_header(block);
            }
            self.indent += 1;
            for &op in &ops[..ops.len().saturating_sub(usize::from(!style.terminators))] {
                self.newline().op(module.op(op));
            }
            self.indent -= 1;
        }
        self.newline().text("}")
    }

    /// Writes a region for [`crate::Parser::region_ending_in`], without a terminator that it would put back.
    #[doc(hidden)]
    pub fn region_implying_terminator(&mut self, region: RegionId, style: RegionStyle) -> &mut Self {
        let module = self.module;
        let is_bare = |last: Op| {
            let data = last.data();
            (data.operands.is_empty() && data.regions.is_empty() && data.successors.is_empty())
                && (data.properties.is_none()
                    && data.attributes.is_none()
                    && last.location().written().is_none())
        };
        let is_implied =
            matches!(module.blocks(region), [block] if module.last_op(*block).is_some_and(is_bare));
        self.region(region, style.with_terminators(!is_implied))
    }

    fn block_header(&mut self, block: BlockId) {
        let module = self.module;
        self.newline().successor(block);
        if !module.arguments(block).is_empty() {
            self.text("(").each(module.arguments(block), |printer, &argument| {
                printer.value(argument).text(": ").ty(module.type_of(argument)).argument_location(argument)
            });
            self.text(")");
        }
        self.text(":");
    }
}
