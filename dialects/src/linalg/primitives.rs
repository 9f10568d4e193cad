//! `linalg.map`, `reduce`, `transpose` and `broadcast`, whose results follow from their outputs.

use egret_ir::{AffineMap, Op, OpDefinition, OpParts, Parser, Printer, Property, RegionStyle, ValueId};

use super::named::imply_body;
use super::payload::{Term, is_without_flags};
use super::structured::{Nest, define, element_of, indexed, is_tensor};
use super::syntax::{parse_operands, print_attributes, print_operands};
use super::verify::distinct_axes;
use super::{IteratorKind, Structured};
use crate::support::{Checked, Parsed, SEGMENTS, require};

#[derive(Clone, Copy, PartialEq)]
enum Primitive {
    Map,
    Reduce,
    Transpose,
    Broadcast,
}

pub fn ops() -> Vec<OpDefinition> {
    let unary = |op: OpDefinition| op.operand("inputs", indexed()).operand("outputs", indexed());
    vec![
        Primitive::Map
            .define("linalg.map", "Applies its body to the elements at each position.")
            .operand("inputs", indexed().many())
            .operand("outputs", indexed()),
        Primitive::Reduce
            .define(
                "linalg.reduce",
                "Folds its inputs along some axes into as many outputs, which follow them.",
            )
            .operand("inputs_and_outputs", indexed().many()),
        unary(Primitive::Transpose.define("linalg.transpose", "Copies its input with the axes reordered.")),
        unary(Primitive::Broadcast.define("linalg.broadcast", "Repeats its input along new axes.")),
    ]
}

impl Primitive {
    fn define(self, name: &str, summary: &'static str) -> OpDefinition {
        let op = define(name, move |op| self.describe(op)).summary(summary).syntax(
            move |parser, parts| self.parse(parser, parts),
            move |printer, op| self.print(printer, op),
        );
        match self.axes_property() {
            Some(name) => op.property(name, Property::integers(64)),
            None => op,
        }
    }

    fn axes_property(self) -> Option<&'static str> {
        match self {
            Self::Map => None,
            Self::Transpose => Some("permutation"),
            Self::Reduce | Self::Broadcast => Some("dimensions"),
        }
    }

    fn has_body(self) -> bool {
        matches!(self, Self::Map | Self::Reduce)
    }

    fn describe(self, op: Op) -> Checked<Nest> {
        let count = op.operands().len();
        require(count > 0, "needs an output")?;
        let widest = if self == Self::Reduce { 0 } else { count - 1 };
        let rank = op.operand_type(widest).rank().unwrap_or(0);
        let axes = self.axes_property().map_or(Ok(Vec::new()), |name| distinct_axes(op, name, rank))?;
        let mut is_listed = vec![false; rank];
        axes.iter().for_each(|&axis| is_listed[axis] = true);
        let (all, others) = (AffineMap::identity(rank), (0..rank).filter(|&axis| !is_listed[axis]));
        let (mut iterators, mut inputs) = (vec![IteratorKind::Parallel; rank], count - 1);
        let maps = match self {
            Self::Map => vec![all; count],
            Self::Broadcast => vec![AffineMap::projection(rank, others), all],
            Self::Transpose => {
                require(axes.len() == rank, "needs its `permutation` to list every axis")?;
                let mut inverse = vec![0; rank];
                axes.iter().enumerate().for_each(|(position, &axis)| inverse[axis] = position);
                vec![AffineMap::projection(rank, inverse), all]
            }
            Self::Reduce => {
                require(count.is_multiple_of(2), "needs as many outputs as inputs")?;
                require(axes.is_sorted(), "needs its `dimensions` in increasing order")?;
                (iterators, inputs) =
                    (is_listed.iter().copied().map(IteratorKind::reducing).collect(), count / 2);
                [vec![all; inputs], vec![AffineMap::projection(rank, others); inputs]].concat()
            }
        };
        Ok(Nest { maps, iterators, inputs })
    }

    /// The operands of the one op that stands for the body in the short form.
    fn payload_operands(self, arguments: &[ValueId]) -> Vec<ValueId> {
        let (inputs, output) = arguments.split_at(arguments.len().saturating_sub(1));
        if self == Self::Reduce { [output, inputs].concat() } else { inputs.to_vec() }
    }

    fn parse(self, parser: &mut Parser, parts: &mut OpParts) -> Parsed {
        let (start, mut payload) = (parser.position(), None);
        if self.has_body() && parser.eat("{") {
            let (name, mut inner) = (parser.name()?, OpParts::default());
            parser.attributes(&mut inner)?;
            parser.expect("}")?;
            payload = Some((name, inner));
        }
        let [inputs, outputs] = parse_operands(parser, parts)?;
        let is_balanced = if self == Self::Reduce { inputs == outputs } else { outputs == 1 };
        if !is_balanced || outputs == 0 {
            let wanted = if self == Self::Reduce { "an output for each input" } else { "one output" };
            return Err(parser.error(start, format!("expected {wanted}")));
        }
        parts.results =
            parser.module().types_of(&parts.operands[inputs..]).filter(|ty| is_tensor(ty)).cloned().collect();
        if let Some(name) = self.axes_property() {
            parser.expect(name)?;
            parser.expect("=")?;
            parts.set(name, Property::integers(64).parse(parser)?);
        }
        parser.attributes(parts)?;
        match payload {
            Some((name, mut inner)) => imply_body(parser, parts, |builder, arguments| {
                inner.operands = self.payload_operands(arguments);
                inner.results = vec![builder.type_of(arguments[arguments.len() - 1])];
                builder.value(&name, inner)
            }),
            None if self.has_body() => {
                let arguments = parser.list("(", ")", Parser::typed_argument)?;
                parts.regions.push(parser.region(&arguments)?);
            }
            None => imply_body(parser, parts, |_, arguments| arguments[0]),
        }
        Ok(())
    }

    /// The op that the short form would build as the whole body.
    fn payload<'m>(self, op: Op<'m>, view: &Structured) -> Option<Op<'m>> {
        let module = op.module();
        let &[payload, exit] = module.ops(view.body) else { return None };
        let (payload, exit) = (module.op(payload), module.op(exit));
        let is_plain =
            payload.regions().is_empty() && (payload.is_known() || payload.all_properties().is_none());
        let is_wired = payload.operands() == self.payload_operands(module.arguments(view.body))
            && (payload.results().len() == 1 && exit.operands() == payload.results());
        let has_groups = payload.property(SEGMENTS).is_some();
        (is_plain && is_wired && !has_groups && !view.inputs.is_empty() && exit.attributes().is_empty())
            .then_some(payload)
    }

    fn print(self, printer: &mut Printer, op: Op) -> Option<()> {
        let (module, view) = (op.module(), Structured::of(op)?);
        let first = element_of(op.operand_type(0));
        (self.has_body() || Term::argument(0, first).is_all_of(module, view.body)).then_some(())?;
        let payload = self.payload(op, &view);
        if let Some(payload) = payload {
            print_attributes(printer.text(" { ").text(payload.name()), payload, is_without_flags);
            printer.text(" }");
        }
        print_operands(printer, &view.inputs, &view.outputs);
        if let Some(name) = self.axes_property() {
            Property::integers(64).print(printer.text(" ").text(name).text(" = "), op.property(name)?)?;
        }
        print_attributes(printer, op, |(name, _)| Some(&**name) == self.axes_property());
        if self.has_body() && payload.is_none() {
            printer.newline().text("  (").each(module.arguments(view.body), |printer, &argument| {
                printer.value(argument).text(": ").ty(module.type_of(argument)).argument_location(argument)
            });
            printer.text(") ").region(op.regions()[0], RegionStyle::BARE);
        }
        Some(())
    }
}
