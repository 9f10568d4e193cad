//! The ops that compute a value from their operands alone.

use egret_ir::{Attribute, Constraint, Op, OpDefinition, OpParts, Parser, Property, Traits, Type};
use spirv::{GlslStd450Op as Gl, Op as Core};

use super::types::Compound;
use super::{PURE, Parsed, require};

/// The interface of an op that is one instruction: its result, then its operands in order.
#[derive(Clone, Copy)]
pub enum Encoding {
    Core(Core),
    /// One of the set `GLSL.std.450`.
    Extended(Gl),
}

const BOOL: Type = Type::integer(1);

const ON_INTEGERS: [(Core, &str); 9] = [
    (Core::IAdd, "Adds, and wraps."),
    (Core::ISub, "Subtracts, and wraps."),
    (Core::IMul, "Multiplies, and wraps."),
    (Core::SDiv, "Divides signed integers, towards zero."),
    (Core::UDiv, "Divides unsigned integers."),
    (Core::UMod, "The remainder of unsigned integers."),
    (Core::BitwiseAnd, "The bits that both have."),
    (Core::BitwiseOr, "The bits that either has."),
    (Core::BitwiseXor, "The bits that just one has."),
];

const ON_FLOATS: [(Core, &str); 4] = [
    (Core::FAdd, "Adds."),
    (Core::FSub, "Subtracts."),
    (Core::FMul, "Multiplies."),
    (Core::FDiv, "Divides."),
];

const ON_BOOLEANS: [(Core, &str); 4] = [
    (Core::LogicalAnd, "Whether both hold."),
    (Core::LogicalOr, "Whether either holds."),
    (Core::LogicalEqual, "Whether both hold, or neither."),
    (Core::LogicalNotEqual, "Whether just one holds."),
];

const SHIFTS: [(Core, &str); 3] = [
    (Core::ShiftLeftLogical, "Shifts left."),
    (Core::ShiftRightLogical, "Shifts right, and fills with zeros."),
    (Core::ShiftRightArithmetic, "Shifts right, and fills with the sign."),
];

/// Each relation, with its signed, unsigned, ordered and unordered comparisons.
const ORDERS: [(&str, [Core; 4]); 4] = [
    ("<", [Core::SLessThan, Core::ULessThan, Core::FOrdLessThan, Core::FUnordLessThan]),
    (">", [Core::SGreaterThan, Core::UGreaterThan, Core::FOrdGreaterThan, Core::FUnordGreaterThan]),
    ("≤", [Core::SLessThanEqual, Core::ULessThanEqual, Core::FOrdLessThanEqual, Core::FUnordLessThanEqual]),
    (
        "≥",
        [
            Core::SGreaterThanEqual,
            Core::UGreaterThanEqual,
            Core::FOrdGreaterThanEqual,
            Core::FUnordGreaterThanEqual,
        ],
    ),
];

const EQUALITIES: [(&str, [Core; 3]); 2] = [
    ("=", [Core::IEqual, Core::FOrdEqual, Core::FUnordEqual]),
    ("≠", [Core::INotEqual, Core::FOrdNotEqual, Core::FUnordNotEqual]),
];

const FUNCTIONS: [(Gl, &str); 12] = [
    (Gl::FAbs, "The magnitude."),
    (Gl::Ceil, "Rounds up to a whole number."),
    (Gl::Floor, "Rounds down to a whole number."),
    (Gl::RoundEven, "Rounds to the nearest whole number, and halves to the even one."),
    (Gl::Sqrt, "The square root of a number that is not negative."),
    (Gl::InverseSqrt, "One over the square root of a positive number."),
    (Gl::Exp, "Raises e to a power."),
    (Gl::Exp2, "Raises 2 to a power."),
    (Gl::Log, "The natural logarithm of a positive number."),
    (Gl::Log2, "The logarithm to base 2 of a positive number."),
    (Gl::Sin, "The sine."),
    (Gl::Cos, "The cosine."),
];

const EXTREMES: [(Gl, &str); 4] = [
    (Gl::SMin, "The lesser of two signed integers."),
    (Gl::SMax, "The greater of two signed integers."),
    (Gl::UMin, "The lesser of two unsigned integers."),
    (Gl::UMax, "The greater of two unsigned integers."),
];

pub fn ops() -> Vec<OpDefinition> {
    let mut ops = vec![
        unary(core((Core::Not, "Flips each bit.")), integers()),
        unary(core((Core::BitCount, "Counts the set bits.")), integers()),
        unary(core((Core::FNegate, "Flips the sign.")), floats()),
        unary(core((Core::LogicalNot, "Whether it does not hold.")), booleans()),
        unary(extended((Gl::SAbs, "The magnitude of a signed integer.")), integers()),
        unary(extended((Gl::FindUMsb, "The position of the highest set bit, or -1.")), integers()),
        binary(extended((Gl::FMin, "The lesser of two floats that are no NaNs.")), floats()),
        binary(extended((Gl::FMax, "The greater of two floats that are no NaNs.")), floats()),
        alike(
            extended((Gl::Fma, "Multiplies and adds, with one rounding or two.")),
            &["a", "b", "c"],
            floats(),
        ),
        test(core((Core::IsNan, "Whether it is a NaN.")), &["operand"], floats()),
        test(core((Core::IsInf, "Whether it is infinite.")), &["operand"], floats()),
        cast((Core::SConvert, "Truncates, or extends the sign."), integers(), integers()),
        cast((Core::UConvert, "Truncates, or extends with zeros."), integers(), integers()),
        cast((Core::FConvert, "Converts to a float of another width."), floats(), floats()),
        cast((Core::ConvertFToS, "Rounds towards zero to a signed integer."), floats(), integers()),
        cast((Core::ConvertFToU, "Rounds towards zero to an unsigned integer."), floats(), integers()),
        cast((Core::ConvertSToF, "Converts a signed integer to a float."), integers(), floats()),
        cast((Core::ConvertUToF, "Converts an unsigned integer to a float."), integers(), floats()),
        cast((Core::Bitcast, "Gives the same bits another type."), Constraint::any(), Constraint::any()),
        wide_product((Core::SMulExtended, "The low and the high half of a signed product.")),
        wide_product((Core::UMulExtended, "The low and the high half of an unsigned product.")),
    ];
    ops.extend(ON_INTEGERS.map(|it| binary(core(it), integers())));
    ops.extend(ON_FLOATS.map(|it| binary(core(it), floats())));
    ops.extend(ON_BOOLEANS.map(|it| binary(core(it), booleans())));
    ops.extend(SHIFTS.map(shift));
    ops.extend(FUNCTIONS.map(|it| unary(extended(it), floats())));
    ops.extend(EXTREMES.map(|it| binary(extended(it), integers())));
    let compare =
        |code, summary: String, domain| test(core((code, "")).summary(summary), &["lhs", "rhs"], domain);
    let on_floats = |sign, ordered, unordered| {
        [
            compare(ordered, format!("`lhs` {sign} `rhs`, and neither is a NaN."), floats()),
            compare(unordered, format!("`lhs` {sign} `rhs`, or one is a NaN."), floats()),
        ]
    };
    for (sign, [signed, unsigned, ordered, unordered]) in ORDERS {
        ops.push(compare(signed, format!("`lhs` {sign} `rhs`, with signs."), integers()));
        ops.push(compare(unsigned, format!("`lhs` {sign} `rhs`, without signs."), integers()));
        ops.extend(on_floats(sign, ordered, unordered));
    }
    for (sign, [integer, ordered, unordered]) in EQUALITIES {
        ops.push(compare(integer, format!("`lhs` {sign} `rhs`."), integers()));
        ops.extend(on_floats(sign, ordered, unordered));
    }
    ops.into_iter().chain(values()).collect()
}

/// The ops that make, pick and take apart values of any type.
fn values() -> [OpDefinition; 5] {
    let any = Constraint::any;
    let is_path = |value: &Attribute| {
        value
            .as_array()
            .is_some_and(|path| !path.is_empty() && path.iter().all(|it| it.as_integer().is_some()))
    };
    [
        OpDefinition::new("spirv.Constant", PURE | Traits::CONSTANT_LIKE)
            .summary("A constant.")
            .result("constant", any())
            .property("value", Property::any())
            .syntax(parse_constant, |printer, op| {
                let value = op.property("value").filter(|it| it.ty() == Some(op.result_type(0)))?;
                op.attributes().is_empty().then_some(())?;
                printer.text(" ").attribute(value).done()
            }),
        OpDefinition::new("spirv.Undef", PURE)
            .summary("Any value, which may differ at each use.")
            .result("result", any())
            .format("attr-dict : type($result)"),
        core((Core::Select, "Picks one of two values."))
            .operand("condition", booleans())
            .operand("true_value", any())
            .operand("false_value", any())
            .result("result", any())
            .same_type(&["true_value", "false_value", "result"])
            .format("$condition, $true_value, $false_value attr-dict : type($condition), type($result)"),
        core((Core::CompositeConstruct, "Makes a vector, array or struct of its parts."))
            .operand("constituents", any().many())
            .result("result", any())
            .format("$constituents attr-dict : functional-type($constituents, $result)"),
        core((Core::CompositeExtract, "Gives a part of a vector, array or struct."))
            .operand("composite", any())
            .result("component", any())
            .property("indices", Property::new("a list of positions", is_path))
            .format("$composite `` $indices attr-dict : type($composite)")
            .inferring(|module, parts| {
                let whole = module.type_of(*parts.operands.first()?).clone();
                Some(vec![parts.get("indices")?.as_array()?.iter().try_fold(whole, part_of)?])
            }),
    ]
}

fn parse_constant(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let value = parser.attribute()?;
    parts.results.push(match value.ty() {
        Some(ty) if !parser.at(":") => ty.clone(),
        _ => parser.expect(":").and_then(|()| parser.ty())?,
    });
    parts.set("value", value);
    Ok(())
}

fn part_of(whole: Type, position: &Attribute) -> Option<Type> {
    let position = u32::try_from(position.as_integer()?).ok()?;
    if let Some(lanes) = whole.lanes() {
        return (u64::from(position) < lanes).then(|| whole.element().clone());
    }
    match Compound::of(&whole)? {
        Compound::Array { length, element, .. } => (position < length?).then_some(element),
        Compound::Struct { members, .. } => Some(members.get(position as usize)?.0.clone()),
        Compound::Pointer(..) => None,
    }
}

fn domain(description: &'static str, accepts: fn(&Type) -> bool) -> Constraint {
    Constraint::new(description, move |ty| accepts(if ty.lanes().is_some() { ty.element() } else { ty }))
}

pub fn integers() -> Constraint {
    domain("integers of 8, 16, 32 or 64 bits", |ty| matches!(ty, Type::Integer(8 | 16 | 32 | 64, _)))
}

fn floats() -> Constraint {
    domain("floats", |ty| matches!(ty, Type::Float(_)))
}

fn booleans() -> Constraint {
    domain("booleans", |ty| *ty == BOOL)
}

fn core((code, summary): (Core, &'static str)) -> OpDefinition {
    let may_fail = matches!(code, Core::SDiv | Core::UDiv | Core::UMod);
    let traits = if may_fail { Traits::NO_MEMORY_EFFECT } else { PURE };
    OpDefinition::new(&format!("spirv.{code:?}"), traits).summary(summary).with(Encoding::Core(code))
}

fn extended((code, summary): (Gl, &'static str)) -> OpDefinition {
    OpDefinition::new(&format!("spirv.GL.{code:?}"), PURE).summary(summary).with(Encoding::Extended(code))
}

/// `op` with `operands` of one type, which its text shows.
fn taking(op: OpDefinition, operands: &[&'static str], domain: &Constraint) -> OpDefinition {
    let op = operands.iter().fold(op, |op, &name| op.operand(name, domain.clone())).same_type(operands);
    op.format(format!("${} attr-dict : type(${})", operands.join(", $"), operands[0]))
}

fn alike(op: OpDefinition, operands: &[&'static str], domain: Constraint) -> OpDefinition {
    taking(op, operands, &domain).result("result", domain).same_type(&[operands[0], "result"])
}

fn unary(op: OpDefinition, domain: Constraint) -> OpDefinition {
    let (is_extended, op) = (op.name().starts_with("spirv.GL."), alike(op, &["operand"], domain));
    if is_extended { op.format("$operand : type($operand) attr-dict") } else { op }
}

fn binary(op: OpDefinition, domain: Constraint) -> OpDefinition {
    alike(op, &["lhs", "rhs"], domain)
}

fn test(op: OpDefinition, operands: &[&'static str], domain: Constraint) -> OpDefinition {
    let op = taking(op, operands, &domain).result("result", booleans());
    op.derived_type("result", operands[0], |ty| Some(ty.with_element(BOOL)))
}

fn shift(entry: (Core, &'static str)) -> OpDefinition {
    core(entry)
        .operand("base", integers())
        .operand("amount", integers())
        .result("result", integers())
        .same_type(&["base", "result"])
        .format("$base, $amount attr-dict : type($base), type($amount)")
}

fn cast(entry: (Core, &'static str), from: Constraint, to: Constraint) -> OpDefinition {
    let changes = |op: Op| require(op.operand_type(0) != op.result_type(0), "needs two different types");
    core(entry)
        .operand("operand", from)
        .result("result", to)
        .format("$operand attr-dict : type($operand) to type($result)")
        .verifier(changes)
}

fn wide_product(entry: (Core, &'static str)) -> OpDefinition {
    let half = |ty: &Type| part_of(ty.clone(), &Attribute::i32(1));
    core(entry)
        .operand("lhs", integers())
        .operand("rhs", integers())
        .result("result", Constraint::any())
        .derived_type("lhs", "result", half)
        .derived_type("rhs", "result", half)
        .format("$lhs, $rhs attr-dict : type($result)")
}
