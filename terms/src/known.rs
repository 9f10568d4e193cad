//! The built-in analysis: constants, signs, and whether a term is sure to be defined.

use std::cmp::Ordering;
use std::sync::Arc;

use num_traits::Zero;
use smallvec::SmallVec;

use crate::number::{Number, Sort};
use crate::primitive::{Outcome, Primitive};
use crate::term::{Head, Meaning, Operator, Term};

/// A set of the three signs.
pub(crate) type Signs = u8;

pub(crate) const NEGATIVE: Signs = 1;
pub(crate) const ZERO: Signs = 2;
pub(crate) const POSITIVE: Signs = 4;
pub(crate) const ANY: Signs = NEGATIVE | ZERO | POSITIVE;

/// The guards and assumptions about signs.
pub(crate) const SIGN_TESTS: [(&str, Signs); 4] = [
    ("non-zero", NEGATIVE | POSITIVE),
    ("positive", POSITIVE),
    ("negative", NEGATIVE),
    ("non-negative", ZERO | POSITIVE),
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Known {
    pub constant: Option<Arc<Number>>,
    /// Its signs where it is defined.
    pub signs: Signs,
    pub is_defined: bool,
    pub has_symbol: bool,
    /// Whether the rest may be due to an assumption.
    pub is_assumed: bool,
}

pub(crate) fn sign_of(number: &Number) -> Signs {
    match number.numer().cmp(&Zero::zero()) {
        Ordering::Less => NEGATIVE,
        Ordering::Equal => ZERO,
        Ordering::Greater => POSITIVE,
    }
}

impl Known {
    pub fn of(operator: &Operator, operands: &[&Self]) -> Self {
        let mut known = Self {
            constant: None,
            signs: ANY,
            is_defined: operands.iter().all(|it| it.is_defined),
            has_symbol: false,
            is_assumed: operands.iter().any(|it| it.is_assumed),
        };
        match &operator.meaning {
            Meaning::None => {}
            &Meaning::Symbol(signs) => {
                (known.signs, known.has_symbol, known.is_assumed) = (signs, true, signs != ANY)
            }
            Meaning::Literal(number) => return known.exactly(number.clone()),
            _ if let Some(value) = fold(operator, operands) => return known.exactly(value),
            &Meaning::Primitive(primitive) => {
                let (last, sort) = (operands[operands.len() - 1].signs, &operator.sort);
                let is_shift = matches!(primitive, Primitive::Shl | Primitive::Shr) && *sort == Sort::Int;
                known.is_defined &=
                    !(primitive.is_division() && last & ZERO != 0 || is_shift && last & NEGATIVE != 0);
                if matches!(sort, Sort::Int | Sort::Real) {
                    known.signs = signs(primitive, sort, operands);
                } else if primitive.is_comparison() && operator.operands[0].is_interpreted() {
                    known.signs = truths(primitive, operands[0].signs, last);
                }
            }
            Meaning::Defined(definition) => {
                let run = |body: &Term| {
                    body.fold(|head, below| match head {
                        Head::Variable(number) => operands[*number].clone(),
                        Head::Operator(operator) => Self::of(operator, below),
                    })
                };
                let (value, hazard) = (run(&definition.value), definition.undefined.as_ref().map(run));
                known.signs = value.signs;
                known.is_defined &=
                    value.is_defined && hazard.as_ref().is_none_or(|it| it.is_defined && it.signs == ZERO);
                known.is_assumed |= value.is_assumed || hazard.is_some_and(|it| it.is_assumed);
            }
        }
        known
    }

    fn exactly(self, value: Number) -> Self {
        Self { signs: sign_of(&value), constant: Some(value.into()), is_defined: true, ..self }
    }

    /// What holds of a class that has both. `may_be_assumed` is about the reason that they are equal.
    pub fn meet(&self, other: &Self, may_be_assumed: bool) -> Self {
        let facts = |it: &Self| (it.constant.is_some(), it.signs, it.is_defined);
        Self {
            constant: self.constant.clone().or_else(|| other.constant.clone()),
            signs: self.signs & other.signs,
            is_defined: self.is_defined || other.is_defined,
            has_symbol: self.has_symbol || other.has_symbol,
            is_assumed: self.is_assumed || other.is_assumed || may_be_assumed && facts(self) != facts(other),
        }
    }

    /// In words, why the two cannot be equal, if that is so.
    pub fn conflict(&self, other: &Self, sort: &Sort) -> Option<String> {
        match (&self.constant, &other.constant) {
            _ if !sort.is_interpreted() => None,
            (Some(a), Some(b)) => (a != b).then(|| format!("{} equal to {}", sort.show(a), sort.show(b))),
            _ => (self.signs & other.signs == 0 && (self.is_defined || other.is_defined))
                .then(|| "two numbers of different signs equal".to_owned()),
        }
    }
}

fn fold(operator: &Operator, operands: &[&Known]) -> Option<Number> {
    let value = |(known, sort): (&&Known, &Sort)| {
        known.constant.as_ref().filter(|_| sort.is_interpreted()).map(|it| Outcome::Value((**it).clone()))
    };
    operands.iter().all(|it| it.constant.is_some()).then_some(())?;
    let values: SmallVec<[Outcome; 2]> =
        operands.iter().zip(&operator.operands).map(value).collect::<Option<_>>()?;
    let Outcome::Value(result) = operator.apply(&values.iter().collect::<SmallVec<[_; 2]>>()) else {
        return None;
    };
    Some(result)
}

fn signs(primitive: Primitive, sort: &Sort, operands: &[&Known]) -> Signs {
    use Primitive::*;
    let negated = |signs: Signs| signs & ZERO | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2;
    let sum = |a, b| {
        each_pair(a, b, |a, b| {
            if a == ZERO || a == b {
                b
            } else if b == ZERO {
                a
            } else {
                ANY
            }
        })
    };
    let product = |a, b| {
        each_pair(a, b, |a, b| {
            if a == ZERO || b == ZERO {
                ZERO
            } else if a == b {
                POSITIVE
            } else {
                NEGATIVE
            }
        })
    };
    let all: SmallVec<[Signs; 3]> = operands.iter().map(|it| it.signs).collect();
    match (primitive, &all[..]) {
        (Add, _) => all.iter().copied().fold(ZERO, sum),
        (Mul, _) => all.iter().copied().fold(POSITIVE, product),
        (Sub, &[a]) => negated(a),
        (Sub, &[a, b]) => sum(a, negated(b)),
        (Div, &[a, b]) => product(a, b & !ZERO) | if *sort == Sort::Int { ZERO } else { 0 },
        (Abs, &[a]) => (a | negated(a)) & !NEGATIVE,
        (Min, &[a, b]) => each_pair(a, b, Signs::min),
        (Max, &[a, b]) => each_pair(a, b, Signs::max),
        (Mod, _) => ZERO | POSITIVE,
        (Shl | ToReal, &[a, ..]) => a,
        (If, &[_, a, b]) => a | b,
        _ => ANY,
    }
}

/// False is zero, and true is positive.
fn truths(comparison: Primitive, a: Signs, b: Signs) -> Signs {
    use Primitive::*;
    each_pair(a, b, |a, b| {
        let holds = match comparison {
            _ if a == b && a != ZERO => return ZERO | POSITIVE,
            Eq => a == b,
            Ne => a != b,
            Lt => a < b,
            Le => a <= b,
            Gt => a > b,
            Ge => a >= b,
            _ => return ZERO | POSITIVE,
        };
        if holds { POSITIVE } else { ZERO }
    })
}

fn each_pair(a: Signs, b: Signs, combine: impl Fn(Signs, Signs) -> Signs + Copy) -> Signs {
    let members = |set: Signs| [NEGATIVE, ZERO, POSITIVE].into_iter().filter(move |sign| set & sign != 0);
    members(a).flat_map(|a| members(b).map(move |b| combine(a, b))).fold(0, |all, signs| all | signs)
}
