//! Ops on constants, at each kind of type that they take.

use std::fmt;

use egret_rules::{Concrete, Format, Library, OpDef, Scalar, Value, mask, signed};
use fastrand::Rng;

use crate::definitions::spellings::spellings;

const WIDTHS: [u16; 6] = [1, 4, 16, 32, 64, 112];

/// The addresses that every pointer here may reach.
pub const OBJECT: [u128; 2] = [2, 64];

#[derive(Clone)]
pub struct Case<'a> {
    pub op: &'a OpDef,
    pub flags: Vec<&'a str>,
    pub types: Vec<Scalar>,
    pub result: Scalar,
    /// `None` is poison.
    pub operands: Vec<Option<u128>>,
    /// Which of the op's spellings it has.
    variant: usize,
}

/// A pointer is passed and returned as its address.
pub fn type_name(scalar: Scalar) -> String {
    let float = |format| ["half", "bfloat", "float", "double", "fp128"][format as usize].to_owned();
    scalar.format().map_or(format!("i{}", scalar.width()), float)
}

pub fn literal(scalar: Scalar, value: Option<u128>) -> String {
    let Some(number) = value.map(|bits| signed(bits, scalar.width())) else { return "poison".to_owned() };
    match scalar {
        Scalar::Float(_) => format!("bitcast (i{} {number} to {})", scalar.width(), type_name(scalar)),
        _ => number.to_string(),
    }
}

fn corners(scalar: Scalar, random: &mut Rng) -> Vec<u128> {
    let width = scalar.width();
    let Some(format) = scalar.format() else {
        let (sign, small) = (1u128 << (width - 1), [0, 1, 2, 5, width - 1, width].map(u128::from));
        let others = [!0, !1, sign, sign - 1, sign / 3, !sign / 5, 1 << random.u32(..width), random.u128(..)];
        let all = if width <= 4 { (0..1 << width).collect() } else { [&small[..], &others].concat() };
        return all.into_iter().map(|bits| bits & mask(width)).collect();
    };
    let numbers = [0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 7.9, 8.0, 8.5, 9.0, 15.5, 16.0, 32768.0, 2f64.powi(63)];
    let (normal, infinity) = (1 << format.fraction_bits(), format.infinity());
    let edges = [1, normal - 1, normal, infinity - 1, infinity, infinity + 1, format.nan(), format.nan() + 1];
    let sizes = numbers.map(|it| format.encode(it)).into_iter().chain(edges).chain([random.u128(..infinity)]);
    sizes.flat_map(|size| [size, size | format.sign()]).collect()
}

/// The types of the operands and of the result. No op has more than two that are free.
fn signatures(op: &OpDef) -> Vec<(Vec<Scalar>, Scalar)> {
    let scalars: Vec<Scalar> =
        WIDTHS.map(Scalar::Int).into_iter().chain(Format::ALL.map(Scalar::Float)).collect();
    let pairs = scalars.iter().flat_map(|&a| scalars.iter().map(move |&b| (a, b)));
    let mut all: Vec<_> = match op.name() {
        "ptradd" => vec![(vec![Scalar::Pointer, Scalar::Int(64)], Scalar::Pointer)],
        "ptrtoint" | "is-null" | "is-not-null" => {
            scalars.iter().map(|&it| (vec![Scalar::Pointer], it)).collect()
        }
        "select" | "fselect" => scalars.iter().map(|&it| (vec![Scalar::BOOL, it, it], it)).collect(),
        "fast-math" => Format::ALL.map(Scalar::Float).map(|it| (vec![it], it)).to_vec(),
        "is-fpclass" => scalars.iter().map(|&it| (vec![it, Scalar::Int(32)], Scalar::BOOL)).collect(),
        _ => pairs.map(|(operand, result)| (vec![operand; op.arity()], result)).collect(),
    };
    all.retain(|(operands, result)| op.instantiate(operands, *result).is_some());
    all
}

/// About `count` cases, without flags, for each op that LLVM has and each type of its operands.
pub fn cases(library: &Library, count: usize) -> Vec<Case<'_>> {
    let mut all = Vec::new();
    for (_, op) in library.ops().filter(|(_, op)| !spellings(op.name(), &[]).is_empty()) {
        let signatures = signatures(op);
        for (number, (types, result)) in signatures.iter().cloned().enumerate() {
            let mut random = Rng::with_seed(number as u64);
            let mut columns: Vec<Vec<u128>> = types.iter().map(|&it| corners(it, &mut random)).collect();
            if op.name() == "is-fpclass" {
                columns[1] = (0..10).map(|class| 1 << class).chain([0x3ff, 0x155]).collect();
            }
            let rows = columns.iter().fold(vec![Vec::new()], |rows, column| {
                let longer = |row: &Vec<_>| {
                    column.iter().map(|&last| [row, &[Some(last)][..]].concat()).collect::<Vec<_>>()
                };
                random.choose_multiple(rows.iter().flat_map(longer), count)
            });
            // The mask of `is.fpclass` is no operand in LLVM.
            let may_be_poison = if op.name() == "is-fpclass" { 1 } else { types.len() };
            let poisoned = (0..may_be_poison.min(count - 1)).map(|at| {
                let mut row = rows[random.usize(..rows.len())].clone();
                row[at] = None;
                row
            });
            for (operands, variant) in poisoned.chain(rows.clone()).zip(0..) {
                all.push(Case { op, flags: Vec::new(), types: types.clone(), result, operands, variant });
            }
        }
    }
    all
}

impl<'a> Case<'a> {
    pub fn with_flags(&self, flags: &[&'a str]) -> Self {
        Self { flags: flags.to_vec(), ..self.clone() }
    }

    pub fn without_flags(&self) -> Self {
        self.with_flags(&[])
    }

    /// What the definition gives under one choice. `None` is poison or undefined behaviour, which LLVM
    /// folds alike.
    pub fn outcome(&self, choice: u128) -> Option<u128> {
        let value = |(bits, scalar): (&Option<u128>, &Scalar)| Value {
            provenance: (*scalar == Scalar::Pointer).then(|| Box::new([1, OBJECT[0], OBJECT[1]])),
            ..Value::integer(bits.unwrap_or(0), bits.is_none().into())
        };
        let operands: Vec<_> = self.operands.iter().zip(&self.types).map(value).collect();
        let flags: Vec<u128> =
            self.op.flags().iter().map(|it| self.flags.contains(&&it[..]).into()).collect();
        let (types, choice) =
            (self.op.instantiate(&self.types, self.result).unwrap(), Value::integer(choice, 0));
        let outcome = self.op.evaluate(&mut Concrete, &types, &flags, &operands, Some(&choice));
        (outcome.undefined | outcome.value.poison == 0).then_some(outcome.value.bits)
    }

    pub fn is_poison(&self) -> bool {
        self.outcome(0).is_none()
    }

    /// Whether the definition may give `result`, or anything at all.
    pub fn allows(&self, result: Option<u128>) -> bool {
        let decisions = if self.op.has_float_choice() { 4 + 2 * self.op.arity() } else { 0 };
        let frozen = result.filter(|_| self.op.has_choice());
        (0..1 << decisions)
            .chain(frozen)
            .map(|choice| self.outcome(choice))
            .any(|it| it.is_none() || it == result)
    }

    pub fn spelling(&self) -> String {
        let mut all = spellings(self.op.name(), &self.flags);
        all.swap_remove(self.variant % all.len())
    }

    pub fn literals(&self) -> Vec<String> {
        self.types.iter().zip(&self.operands).map(|(&scalar, &value)| literal(scalar, value)).collect()
    }

    /// A text of [`spellings`], at this case's types.
    pub fn fill(&self, template: &str, operands: &[String]) -> String {
        let typed =
            self.types.iter().zip(operands).map(|(&scalar, text)| format!("{} {text}", type_name(scalar)));
        let text = template
            .replace("$*", &typed.collect::<Vec<_>>().join(", "))
            .replace("$T", &type_name(self.types[0]))
            .replace("$R", &type_name(self.result))
            .replace("$W", &self.types[0].width().to_string());
        ["$a", "$b", "$c"]
            .iter()
            .zip(operands)
            .fold(text, |text, (name, operand)| text.replace(name, operand))
    }

    pub fn body(&self) -> String {
        self.fill(&self.spelling(), &self.literals())
    }
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { op, flags, types, result, operands, .. } = self;
        write!(
            f,
            "{} {flags:?} from {} to {result} at {operands:x?}, which is {:x?}",
            op.name(),
            types[0],
            self.outcome(0)
        )
    }
}
