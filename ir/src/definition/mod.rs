//! What is known about an operation: its shape, traits, syntax, verifier and interfaces.

mod check;
mod groups;
mod interfaces;
mod property;
mod traits;

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

pub use groups::Constraint;
pub(crate) use groups::{Count, Groups, Relation, Side};
pub use interfaces::{Canonicalizer, Effect};
pub use property::Property;
pub use traits::Traits;

use crate::format::Format;
use crate::{Attribute, Diagnostic, Op, OpParts, Parser, Printer, Symbols};

type ParseHook = dyn Fn(&mut Parser, &mut OpParts) -> Result<(), Diagnostic> + Send + Sync;
type PrintHook = dyn Fn(&mut Printer, Op) -> Option<()> + Send + Sync;
type VerifyHook = dyn Fn(Op) -> Result<(), String> + Send + Sync;
type SymbolHook = dyn Fn(Op, &Symbols) -> Result<(), String> + Send + Sync;
type BranchHook = dyn Fn(Op) -> Option<Vec<Range<usize>>> + Send + Sync;

/// A name or a text, which for a built-in op needs no allocation.
pub(crate) type Text = Cow<'static, str>;

/// An op's custom form.
#[derive(Clone)]
pub(crate) enum Syntax {
    Hooks(Arc<ParseHook>, Arc<PrintHook>),
    Format(Format),
}

/// The definition of an op, built by chaining. It starts with no operands, results, regions,
/// successors, properties or traits.
///
/// Operands and results are either counted, or declared in named groups. Only groups have their types
/// checked, and can appear in a [format](Self::format).
///
/// ```
/// use egret_ir::{Constraint, Module, OpDefinition, Property, Registry, Source, Traits, Type};
///
/// let shift = OpDefinition::new("toy.shift", Traits::PURE)
///     .summary("Shifts left by a fixed amount.")
///     .operand("input", Constraint::any())
///     .result("output", Constraint::any())
///     .property("amount", Property::number(Type::integer(32)))
///     .same_type(&["input", "output"])
///     .format("$input by $amount attr-dict : type($input)");
/// let mut registry = Registry::new();
/// registry.define(shift);
/// let text = r#"%x = "toy.any"() : () -> i8   %y = toy.shift %x by 3 : i8"#;
/// let module = Module::parse(&Source::new("shift.mlir", text), &registry)?;
/// assert!(module.to_string().contains("%1 = toy.shift %0 by 3 : i8"));
/// # Ok::<(), egret_ir::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct OpDefinition {
    pub(crate) name: Arc<str>,
    summary: Text,
    pub(crate) traits: Traits,
    /// How many operands, results, regions and successors it may have.
    counts: [Range<usize>; 4],
    /// The groups of its operands, and of its results.
    pub(crate) groups: [Groups; 2],
    pub(crate) relations: Vec<Relation>,
    /// The name of each region, and the terminator that its text may leave out.
    pub(crate) regions: Vec<(Text, Option<Text>)>,
    /// The name of each successor, and the group of operands that it is passed.
    pub(crate) successors: Vec<(Text, Option<Text>)>,
    pub(crate) properties: Vec<(Text, Property)>,
    pub(crate) default_dialect: Option<Box<str>>,
    pub(crate) syntax: Option<Syntax>,
    verify: Vec<Arc<VerifyHook>>,
    pub(crate) verify_symbols: Option<Arc<SymbolHook>>,
    successor_operands: Option<Arc<BranchHook>>,
    pub(crate) interfaces: Vec<Arc<dyn Any + Send + Sync>>,
}

impl OpDefinition {
    /// The op called `name`, such as `arith.addi`.
    pub fn new(name: &str, traits: Traits) -> Self {
        Self {
            name: name.into(),
            summary: "".into(),
            traits,
            counts: [0..1, 0..1, 0..1, 0..1],
            groups: Default::default(),
            relations: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            properties: Vec::new(),
            default_dialect: None,
            syntax: None,
            verify: Vec::new(),
            verify_symbols: None,
            successor_operands: None,
            interfaces: Vec::new(),
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does, in a sentence, for its reference page.
    pub fn summary(self, summary: impl Into<Cow<'static, str>>) -> Self {
        Self { summary: summary.into(), ..self }
    }

    fn count(mut self, slot: usize, count: impl RangeBounds<usize>) -> Self {
        let start = match count.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start + 1,
            Bound::Unbounded => 0,
        };
        let end = match count.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => usize::MAX,
        };
        self.counts[slot] = start..end;
        self
    }

    /// How many operands it takes.
    pub fn operands(self, count: impl RangeBounds<usize>) -> Self {
        self.count(0, count)
    }

    /// How many results it has.
    pub fn results(self, count: impl RangeBounds<usize>) -> Self {
        self.count(1, count)
    }

    /// How many regions it holds.
    pub fn regions(self, count: impl RangeBounds<usize>) -> Self {
        self.count(2, count)
    }

    /// One more region.
    pub fn region(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.regions.push((name.into(), None));
        let count = self.regions.len();
        self.regions(count..=count)
    }

    /// One more region, of one block that ends in `terminator`. A format leaves that out if it is bare.
    pub fn region_ending_in(
        self,
        name: impl Into<Cow<'static, str>>,
        terminator: impl Into<Cow<'static, str>>,
    ) -> Self {
        let mut extended = self.region(name);
        extended.regions.last_mut().expect("one was just added").1 = Some(terminator.into());
        extended
    }

    /// How many successors it has, and the operands passed to each (`None` if the op is malformed).
    pub fn successors(
        mut self,
        count: impl RangeBounds<usize>,
        operands: impl Fn(Op) -> Option<Vec<Range<usize>>> + Send + Sync + 'static,
    ) -> Self {
        self.successor_operands = Some(Arc::new(operands));
        self.count(3, count)
    }

    /// One more successor, with the group of operands that it is passed.
    pub fn successor(mut self, name: impl Into<Cow<'static, str>>, passed: Option<&str>) -> Self {
        self.successors.push((name.into(), passed.map(|group| group.to_owned().into())));
        let count = self.successors.len();
        self.count(3, count..=count)
    }

    pub(crate) fn passed_operands(&self, op: Op) -> Option<Vec<Range<usize>>> {
        let passed =
            |(_, group): &(Text, Option<Text>)| group.as_ref().map_or(Some(0..0), |it| op.operand_range(it));
        match &self.successor_operands {
            Some(hook) => hook(op),
            None if self.successors.is_empty() => None,
            None => self.successors.iter().map(passed).collect(),
        }
    }

    /// One more property.
    pub fn property(mut self, name: impl Into<Cow<'static, str>>, property: Property) -> Self {
        self.properties.push((name.into(), property));
        self
    }

    /// A property that must be present, and the values it may have.
    pub fn required(self, name: &str, accepts: impl Fn(&Attribute) -> bool + Send + Sync + 'static) -> Self {
        self.property(name.to_owned(), Property::new("", accepts))
    }

    /// A property that may be absent, and the values it may have.
    pub fn optional(self, name: &str, accepts: impl Fn(&Attribute) -> bool + Send + Sync + 'static) -> Self {
        self.property(name.to_owned(), Property::new("", accepts).optional())
    }

    /// The dialect whose prefix the ops directly inside may omit.
    pub fn default_dialect(self, dialect: &str) -> Self {
        Self { default_dialect: Some(dialect.into()), ..self }
    }

    /// The custom form, after the op's name. `print` sees only ops that their verifier accepts. It
    /// returns `None`, before it prints any region, to ask for the generic form.
    pub fn syntax(
        self,
        parse: impl Fn(&mut Parser, &mut OpParts) -> Result<(), Diagnostic> + Send + Sync + 'static,
        print: impl Fn(&mut Printer, Op) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        Self { syntax: Some(Syntax::Hooks(Arc::new(parse), Arc::new(print))), ..self }
    }

    /// One more check, run once the counts, types and properties are right. The message follows the
    /// op's name, as in "needs a body". Other ops, nested ones included, may not have been verified.
    pub fn verifier(mut self, verify: impl Fn(Op) -> Result<(), String> + Send + Sync + 'static) -> Self {
        self.verify.push(Arc::new(verify));
        self
    }

    /// Checks of the symbols it refers to, run after the verifier. They are skipped inside an unknown
    /// op, which may be a symbol table.
    pub fn symbol_verifier(
        self,
        verify: impl Fn(Op, &Symbols) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        Self { verify_symbols: Some(Arc::new(verify)), ..self }
    }

    pub(crate) fn has_property(&self, name: &str) -> bool {
        self.properties.iter().any(|(known, _)| known == name)
    }

    /// Its section of a reference page, in Markdown.
    #[doc(hidden)]
    pub fn reference(&self) -> String {
        let mut text = format!("## `{}`\n\n", self.name);
        if !self.summary.is_empty() {
            text += &format!("{}\n\n", self.summary);
        }
        if let Some(Syntax::Format(format)) = &self.syntax {
            text += &format!("```text\n{} {}\n```\n\n", self.name, format.text());
        }
        let mut item = |kind: &str, name: &str, about: &str| {
            text += &format!("- {kind} `{name}`{}{about}\n", if about.is_empty() { "" } else { ": " });
        };
        for (kind, groups) in ["operand", "result"].into_iter().zip(&self.groups) {
            groups.list.iter().for_each(|group| item(kind, &group.name, &group.constraint.describe()));
        }
        self.properties.iter().for_each(|(name, property)| item("property", name, &property.describe()));
        self.regions.iter().for_each(|(name, _)| item("region", name, ""));
        self.successors.iter().for_each(|(name, _)| item("successor", name, ""));
        let traits: Vec<_> =
            self.traits.iter_names().map(|it| it.0.to_lowercase().replace('_', "-")).collect();
        if !traits.is_empty() {
            text += &format!("- traits: {}\n", traits.join(", "));
        }
        text.trim_end().to_owned() + "\n"
    }
}

impl fmt::Debug for OpDefinition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpDefinition").field("name", &self.name).finish_non_exhaustive()
    }
}
