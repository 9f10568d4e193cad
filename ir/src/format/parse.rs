//! Reads an op by its format.

use super::{DYNAMIC, Directive, Element, Fields, Format, Optional, Values};
use crate::definition::{Count, Side};
use crate::{Attribute, Diagnostic, OpDefinition, OpParts, Operand, Parser, Type};

type Parsed<T = ()> = Result<T, Diagnostic>;

impl Format {
    pub fn parse(&self, definition: &OpDefinition, parser: &mut Parser, parts: &mut OpParts) -> Parsed {
        let start = parser.position();
        let faulty = |flaw| {
            parser.error(start, format!("the definition of `{}` is faulty: {flaw}", definition.name()))
        };
        let compiled = self.compiled(definition).map_err(faulty)?;
        parts.regions = definition.regions.iter().map(|_| parser.module().create_region()).collect();
        let mut fields = Fields::new(definition, parts);
        fields.sequence(parser, &compiled.elements)?;
        fields.finish(parser, start)
    }
}

impl<'s> Parser<'s> {
    /// Takes `[%a, 4]`, or the same in other brackets. Each operand is a [`DYNAMIC`] among the numbers.
    #[doc(hidden)]
    pub fn mixed_list(
        &mut self,
        open: &str,
        close: &str,
    ) -> Result<(Vec<Operand<'s>>, Vec<i64>), Diagnostic> {
        let mut operands = Vec::new();
        let numbers = self.list(open, close, |parser| {
            let start = parser.position();
            if parser.at("%") {
                operands.push(parser.operand()?);
                return Ok(DYNAMIC);
            }
            Some(parser.integer()?)
                .filter(|&it| it != DYNAMIC)
                .ok_or_else(|| parser.error(start, "this is too small"))
        })?;
        Ok((operands, numbers))
    }
}

impl<'s> Fields<'_, 's> {
    fn sequence(&mut self, parser: &mut Parser<'s>, elements: &[Element]) -> Parsed {
        elements.iter().try_for_each(|element| self.element(parser, element))
    }

    fn element(&mut self, parser: &mut Parser<'s>, element: &Element) -> Parsed {
        let (definition, start) = (self.definition, parser.position());
        match element {
            Element::Literal(text) => parser.expect(text)?,
            Element::Space | Element::NoSpace => {}
            Element::Operands(Some(group)) => {
                self.operands[*group] = Some(match definition.groups[0].list[*group].constraint.count {
                    Count::Many => operand_list(parser)?,
                    Count::Optional if !parser.at("%") => Vec::new(),
                    Count::One | Count::Optional => vec![parser.operand()?],
                });
            }
            Element::Operands(None) => {
                let all = operand_list(parser)?;
                let ranges = self.divide(parser, start, Side::Operands, all.len())?;
                self.operands = ranges.into_iter().map(|range| Some(all[range].to_vec())).collect();
            }
            Element::Types(values) => {
                let types = self.type_list(parser, *values)?;
                self.assign(parser, start, *values, types)?;
            }
            Element::Signature(inputs, results) => {
                let signature = parser.function_type()?;
                self.assign(parser, start, *inputs, signature.inputs)?;
                self.assign(parser, start, *results, signature.results)?;
            }
            Element::Property(at) => {
                let (name, property) = &definition.properties[*at];
                self.parts
                    .set(name, if property.is_unit { Attribute::unit() } else { property.parse(parser)? });
            }
            Element::Region(at) => {
                self.parts.regions[*at] = match &definition.regions[*at].1 {
                    Some(terminator) => parser.region_ending_in(&[], terminator)?,
                    None => parser.region(&[])?,
                };
            }
            Element::Successor(at) => {
                let block = parser.successor()?;
                self.parts.successors.resize(definition.successors.len(), block);
                self.parts.successors[*at] = block;
            }
            Element::Attributes { has_keyword: false } => parser.attributes(self.parts)?,
            Element::Attributes { has_keyword: true } => parser.keyword_attributes(self.parts)?,
            Element::Mixed { operands, property } => {
                let (values, numbers) = parser.mixed_list("[", "]")?;
                self.operands[*operands] = Some(values);
                self.parts.set(&definition.properties[*property].0, Attribute::i64_array(numbers));
            }
            Element::Custom(at) => {
                (definition.interfaces::<Directive>().nth(*at).expect("it was found before").parse)(
                    parser, self,
                )?;
            }
            Element::Optional(part) => {
                self.sequence(
                    parser,
                    if self.comes_next(parser, part) { &part.present } else { &part.absent },
                )?;
            }
            Element::AnyOrder(parts) => {
                let mut left: Vec<&Optional> = parts.iter().collect();
                while let Some(at) = left.iter().position(|part| self.comes_next(parser, part)) {
                    self.sequence(parser, &left.remove(at).present)?;
                }
            }
        }
        Ok(())
    }

    fn comes_next(&self, parser: &Parser, part: &Optional) -> bool {
        let opens = |element: &Element| match element {
            Element::Literal(text) => Some(parser.at(text)),
            Element::Operands(_) => Some(parser.at("%")),
            Element::Types(_) => Some(parser.at_type()),
            Element::Region(_) => Some(parser.at("{")),
            Element::Mixed { .. } => Some(parser.at("[")),
            Element::Property(at) => Some(self.definition.properties[*at].1.comes_next.as_ref()?(parser)),
            _ => None,
        };
        part.present.iter().find_map(opens).unwrap_or(false)
    }

    /// As many types as there are operands, if those were read.
    fn type_list(&self, parser: &mut Parser, (side, group): Values) -> Parsed<Vec<Type>> {
        let length = |operands: &Option<Vec<_>>| operands.as_ref().map(Vec::len);
        let groups = &self.definition.groups[side as usize].list;
        let count = match (side, group) {
            (_, Some(group)) if groups[group].constraint.count == Count::One => Some(1),
            (Side::Operands, Some(group)) => length(&self.operands[group]),
            (Side::Operands, None) => self.operands.iter().map(length).sum(),
            (Side::Results, _) => None,
        };
        let after_comma = |position| {
            if position > 0 {
                parser.expect(",")?;
            }
            parser.ty()
        };
        match count {
            Some(count) => (0..count).map(after_comma).collect(),
            None if parser.at_type() => parser.separated(Parser::ty),
            None => Ok(Vec::new()),
        }
    }

    fn assign(&mut self, parser: &Parser, start: usize, (side, group): Values, types: Vec<Type>) -> Parsed {
        match group {
            Some(group) => self.types[side as usize][group] = Some(types.into()),
            None => {
                let ranges = self.divide(parser, start, side, types.len())?;
                self.types[side as usize] =
                    ranges.into_iter().map(|range| Some(types[range].into())).collect();
            }
        }
        Ok(())
    }

    fn divide(
        &self,
        parser: &Parser,
        start: usize,
        side: Side,
        total: usize,
    ) -> Parsed<Vec<std::ops::Range<usize>>> {
        let noun = if side == Side::Operands { "operands" } else { "results" };
        let ranges =
            self.definition.groups[side as usize].ranges(total, None).map(|ranges| ranges.into_vec());
        ranges.ok_or_else(|| {
            parser.error(start, format!("`{}` cannot have {total} {noun}", self.definition.name()))
        })
    }
}

/// A comma that no operand follows is left for the next element.
fn operand_list<'s>(parser: &mut Parser<'s>) -> Parsed<Vec<Operand<'s>>> {
    let mut operands = Vec::new();
    while if operands.is_empty() { parser.at("%") } else { parser.eat_before(",", "%") } {
        operands.push(parser.operand()?);
    }
    Ok(operands)
}
