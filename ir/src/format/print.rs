//! Writes an op by its format, with MLIR's spacing.

use smallvec::SmallVec;

use super::compile::flatten;
use super::{Compiled, DYNAMIC, Directive, Element, Format, Optional, Values};
use crate::definition::Side;
use crate::{Attribute, Op, OpDefinition, Printer, RegionStyle, ValueId};

struct Writing<'a, 'm> {
    printer: &'a mut Printer<'m>,
    op: Op<'a>,
    definition: &'a OpDefinition,
    compiled: &'a Compiled,
    /// False after an opening bracket.
    wants_space: bool,
    is_after_punctuation: bool,
}

impl Format {
    pub fn print(&self, definition: &OpDefinition, printer: &mut Printer, op: Op) -> Option<()> {
        let compiled = self.compiled(definition).ok()?;
        let mut writing =
            Writing { printer, op, definition, compiled, wants_space: true, is_after_punctuation: false };
        // Giving up after a region would print it twice at each level.
        writing.can_show(&compiled.elements).then_some(())?;
        writing.sequence(&compiled.elements)
    }
}

impl Printer<'_> {
    /// Writes `%a, 4`: the numbers, with an operand for each [`DYNAMIC`]. `None` if they do not pair up.
    #[doc(hidden)]
    pub fn mixed(&mut self, operands: &[ValueId], numbers: &[i64]) -> Option<&mut Self> {
        (numbers.iter().filter(|&&number| number == DYNAMIC).count() == operands.len()).then_some(())?;
        let mut operands = operands.iter();
        Some(self.each(numbers, |printer, &number| {
            match (number == DYNAMIC).then(|| operands.next()).flatten() {
                Some(&operand) => printer.value(operand),
                None => printer.display(number),
            }
        }))
    }
}

impl<'a> Writing<'a, '_> {
    fn values(&self, (side, group): Values) -> &'a [ValueId] {
        let all = side.of(self.op);
        let range = group.and_then(|group| Some(self.definition.ranges(side, self.op)?.swap_remove(group)));
        range.map_or(all, |range| &all[range])
    }

    /// The property's value, unless that goes without saying.
    fn stated(&self, at: usize) -> Option<&'a Attribute> {
        let (name, property) = &self.definition.properties[at];
        self.op.property(name).filter(|&value| Some(value) != property.default.as_ref())
    }

    fn has_content(&self, element: &Element) -> bool {
        match *element {
            Element::Operands(group) => !self.values((Side::Operands, group)).is_empty(),
            Element::Types(values) => !self.values(values).is_empty(),
            Element::Signature(_, results) => !self.values(results).is_empty(),
            Element::Property(at) | Element::Mixed { property: at, .. } => self.stated(at).is_some(),
            Element::Region(at) => !self.op.module().blocks(self.op.regions()[at]).is_empty(),
            _ => false,
        }
    }

    fn taken<'e>(&self, part: &'e Optional) -> &'e [Element] {
        if self.has_content(&part.present[part.anchor]) { &part.present } else { &part.absent }
    }

    /// Whether the parts that are left out hold nothing, and those that are written have their properties.
    fn can_show(&self, elements: &[Element]) -> bool {
        let can_show_part = |part: &Optional| {
            let mut hidden = Vec::new();
            if part.absent.is_empty() && !self.has_content(&part.present[part.anchor]) {
                flatten(&part.present, &mut hidden);
            }
            hidden.retain(|leaf| !matches!(leaf, Element::Types((Side::Operands, _))));
            !hidden.into_iter().any(|leaf| self.has_content(leaf)) && self.can_show(self.taken(part))
        };
        elements.iter().all(|element| match element {
            Element::Optional(part) => can_show_part(part),
            Element::AnyOrder(parts) => parts.iter().all(can_show_part),
            Element::Property(at) => self.value_of(*at).is_some(),
            _ => true,
        })
    }

    fn value_of(&self, at: usize) -> Option<&'a Attribute> {
        let (name, property) = &self.definition.properties[at];
        self.op.property(name).or(property.default.as_ref())
    }

    fn literal(&mut self, text: &str) {
        let tight = if self.is_after_punctuation { ">)}]," } else { "<>(){}[]," };
        if self.wants_space && !(text.len() == 1 && tight.contains(text)) {
            self.printer.text(" ");
        }
        self.printer.text(text);
        self.wants_space = !matches!(text, "<" | "(" | "{" | "[");
        self.is_after_punctuation = !text.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic());
    }

    fn begin_variable(&mut self) {
        if self.wants_space || !self.is_after_punctuation {
            self.printer.text(" ");
        }
        (self.wants_space, self.is_after_punctuation) = (true, false);
    }

    fn sequence(&mut self, elements: &[Element]) -> Option<()> {
        elements.iter().try_for_each(|element| self.element(element))
    }

    fn element(&mut self, element: &Element) -> Option<()> {
        let (op, definition) = (self.op, self.definition);
        match element {
            Element::Literal(text) => self.literal(text),
            Element::Space | Element::NoSpace => {
                self.printer.text(if matches!(element, Element::Space) { " " } else { "" });
                (self.wants_space, self.is_after_punctuation) = (false, true);
            }
            Element::Attributes { has_keyword } => self.attributes(*has_keyword),
            Element::Property(at) if definition.properties[*at].1.is_unit => {}
            Element::Custom(at) => {
                (definition.interfaces::<Directive>().nth(*at)?.print)(self.printer, op)?;
                (self.wants_space, self.is_after_punctuation) = (true, false);
            }
            Element::Optional(part) => self.sequence(self.taken(part))?,
            Element::AnyOrder(parts) => parts.iter().try_for_each(|part| self.sequence(self.taken(part)))?,
            Element::Operands(_) | Element::Types(_) if !self.has_content(element) => {
                (self.wants_space, self.is_after_punctuation) = (true, false);
            }
            variable => {
                self.begin_variable();
                self.variable(variable)?;
            }
        }
        Some(())
    }

    fn variable(&mut self, element: &Element) -> Option<()> {
        let (op, definition) = (self.op, self.definition);
        match *element {
            Element::Operands(group) => {
                let values = self.values((Side::Operands, group));
                self.printer.values(values).done()
            }
            Element::Types(values) => {
                let values = self.values(values);
                self.printer.types_of(values).done()
            }
            Element::Signature(inputs, results) => {
                let (inputs, results) = (self.values(inputs), self.values(results));
                self.printer.signature(inputs, results).done()
            }
            Element::Property(at) => {
                let value = self.value_of(at)?;
                definition.properties[at].1.print(self.printer, value)
            }
            Element::Region(at) if definition.regions[at].1.is_some() => {
                self.printer.region_implying_terminator(op.regions()[at], RegionStyle::FULL).done()
            }
            Element::Region(at) => self.printer.region(op.regions()[at], RegionStyle::FULL).done(),
            Element::Successor(at) => self.printer.successor(op.successors()[at]).done(),
            Element::Mixed { operands, property } => {
                let numbers = self.value_of(property)?.as_integer_array(64)?;
                let operands = self.values((Side::Operands, Some(operands)));
                self.printer.text("[").mixed(operands, &numbers)?.text("]").done()
            }
            _ => None,
        }
    }

    fn attributes(&mut self, has_keyword: bool) {
        let shown: SmallVec<[&str; 8]> = self.compiled.shown.iter().map(|name| &**name).collect();
        match has_keyword {
            true => self.printer.keyword_attributes(self.op, &shown),
            false => self.printer.attributes(self.op, &shown),
        };
        self.is_after_punctuation = false;
    }
}
