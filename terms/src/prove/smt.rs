//! Writes terms in SMT-LIB, and asks Z3.
//!
//! SMT-LIB's divisions are total, and ours are not. So each term becomes a value and the condition
//! under which it is defined, and a value counts only under its condition.

use std::sync::Arc;
use std::time::Duration;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use z3::ast::{BV, Bool, Int, Real};
use z3::{Params, SatResult};

use crate::known::{NEGATIVE, POSITIVE, Signs, ZERO};
use crate::number::{self, Number, Sort, power, truth};
use crate::primitive::Primitive;
use crate::term::{Head, Meaning, Operator, Term};

/// Powers of two up to this one are spelt out. Of a higher one it is only known that it is higher.
const EXACT_POWERS: u32 = 64;

/// Two expressions.
#[derive(Clone)]
pub(super) struct Encoded {
    pub value: String,
    pub defined: String,
}

impl Encoded {
    fn total(value: String) -> Self {
        Self { value, defined: "true".to_owned() }
    }
}

pub(super) enum Answer {
    Impossible,
    /// The values that were asked for; `None` if one is irrational.
    Found(Option<Vec<Number>>),
    Unknown(String),
}

#[derive(Default)]
pub(super) struct Script {
    text: String,
    names: usize,
    /// The operators without a meaning, and their names in the script.
    pub opaque: indexmap::IndexMap<Arc<Operator>, String>,
    /// The function that stands for the powers of two that are not spelt out.
    high_powers: Option<String>,
}

/// An uninterpreted sort needs only enough distinct values.
fn sort_name(sort: &Sort) -> String {
    match sort {
        Sort::Int | Sort::Named(_) => "Int".to_owned(),
        Sort::Real => "Real".to_owned(),
        Sort::Bool => "Bool".to_owned(),
        Sort::Bits(width) => format!("(_ BitVec {width})"),
    }
}

fn literal(value: &Number, sort: &Sort) -> String {
    match sort {
        _ if value.is_negative() => format!("(- {})", literal(&-value, sort)),
        Sort::Real => format!("(/ {}.0 {}.0)", value.numer(), value.denom()),
        Sort::Bits(width) => format!("(_ bv{value} {width})"),
        _ => sort.show(value),
    }
}

pub(super) fn has_signs(value: &str, sort: &Sort, signs: Signs) -> String {
    let zero = literal(&Number::zero(), sort);
    let excluded =
        [(NEGATIVE, "<"), (ZERO, "="), (POSITIVE, ">")].into_iter().filter(|(sign, _)| signs & sign == 0);
    format!(
        "(and true {})",
        excluded.map(|(_, test)| format!("(not ({test} {value} {zero}))")).collect::<String>()
    )
}

impl Script {
    fn add(&mut self, command: &str, rest: String) -> String {
        self.names += 1;
        self.text += &format!("({command} t{} {rest})\n", self.names);
        format!("t{}", self.names)
    }

    pub fn unknown(&mut self, sort: &Sort) -> Encoded {
        Encoded::total(self.add("declare-const", sort_name(sort)))
    }

    pub fn assert(&mut self, claim: &str) {
        self.text += &format!("(assert {claim})\n");
    }

    pub fn term(&mut self, term: &Term, variables: &[&Encoded]) -> Encoded {
        term.fold(|head, operands| match head {
            Head::Variable(number) => variables[*number].clone(),
            Head::Operator(operator) => {
                let Encoded { value, defined } = self.apply(operator, operands);
                Encoded {
                    value: self.add("define-fun", format!("() {} {value}", sort_name(&operator.sort))),
                    defined: self.add("define-fun", format!("() Bool {defined}")),
                }
            }
        })
    }

    fn apply(&mut self, operator: &Arc<Operator>, operands: &[&Encoded]) -> Encoded {
        let values: Vec<&str> = operands.iter().map(|it| &it.value[..]).collect();
        let own = match (&operator.meaning, operands) {
            (Meaning::Literal(value), _) if operator.sort.is_interpreted() => {
                Encoded::total(literal(value, &operator.sort))
            }
            (Meaning::Primitive(Primitive::If), [condition, yes, no]) => {
                let defined = format!(
                    "(and {} (ite {} {} {}))",
                    condition.defined, condition.value, yes.defined, no.defined
                );
                return Encoded { value: format!("(ite {})", values.join(" ")), defined };
            }
            (&Meaning::Primitive(primitive), _) => {
                self.primitive(primitive, &values, &operator.operands[0], &operator.sort)
            }
            (Meaning::Defined(definition), _) => {
                let mut body = self.term(&definition.value, operands);
                if let Some(Encoded { value, defined }) =
                    definition.undefined.as_ref().map(|it| self.term(it, operands))
                {
                    body.defined = format!("(and {} {defined} (not {value}))", body.defined);
                }
                body
            }
            _ => {
                if !self.opaque.contains_key(operator) {
                    let sorts: Vec<String> = operator.operands.iter().map(sort_name).collect();
                    let name = self
                        .add("declare-fun", format!("({}) {}", sorts.join(" "), sort_name(&operator.sort)));
                    self.opaque.insert(operator.clone(), name);
                }
                let name = &self.opaque[operator];
                Encoded::total(if values.is_empty() {
                    name.clone()
                } else {
                    format!("({name} {})", values.join(" "))
                })
            }
        };
        let all: String = operands.iter().map(|it| format!(" {}", it.defined)).collect();
        Encoded { value: own.value, defined: format!("(and true {}{all})", own.defined) }
    }

    fn primitive(&mut self, primitive: Primitive, values: &[&str], sort: &Sort, result: &Sort) -> Encoded {
        use Primitive::*;
        let (a, b, zero) = (values[0], values[values.len() - 1], literal(&Number::zero(), sort));
        let call = |name: &str| format!("({name} {})", values.join(" "));
        let value = match (primitive, sort, result) {
            (Zext, Sort::Bits(from), Sort::Bits(to)) => call(&format!("(_ zero_extend {})", to - from)),
            (Sext, Sort::Bits(from), Sort::Bits(to)) => call(&format!("(_ sign_extend {})", to - from)),
            (Trunc, _, Sort::Bits(to)) => call(&format!("(_ extract {} 0)", to - 1)),
            (Eq, ..) => call("="),
            (Ne, ..) => call("distinct"),
            (Sub, Sort::Bits(_), _) if values.len() == 1 => call("bvneg"),
            // SMT-LIB's names for these are ours, after `bv`.
            (_, Sort::Bits(_), _) => call(&format!("bv{primitive:?}").to_lowercase()),
            (Div, Sort::Int, _) => format!("(ite (>= {a} 0) (div {a} {b}) (- (div (- {a}) {b})))"),
            (Rem, ..) => format!("(ite (>= {a} 0) (mod {a} {b}) (- (mod (- {a}) {b})))"),
            (Shl, ..) => format!("(* {a} {})", self.power_of_two(b)),
            (Shr, ..) => format!("(div {a} {})", self.power_of_two(b)),
            (Abs, ..) => format!("(ite (< {a} {zero}) (- {a}) {a})"),
            (Min, ..) => format!("(ite (< {a} {b}) {a} {b})"),
            (Max, ..) => format!("(ite (< {a} {b}) {b} {a})"),
            (ToReal, ..) => call("to_real"),
            (Floor, ..) => call("to_int"),
            _ => call(primitive.name()),
        };
        let defined = match (primitive, sort) {
            _ if primitive.is_division() => format!("(distinct {b} {zero})"),
            (Shl | Shr, Sort::Int) => format!("(>= {b} 0)"),
            _ => "true".to_owned(),
        };
        Encoded { value, defined }
    }

    /// This leaves more open than is true, so a proof holds, and a counterexample must be replayed.
    fn power_of_two(&mut self, exponent: &str) -> String {
        let high = match self.high_powers.take() {
            Some(name) => name,
            None => self.add("declare-fun", "(Int) Int".to_owned()),
        };
        let beyond = format!("({} {exponent})", self.high_powers.insert(high));
        self.assert(&format!("(> {beyond} {})", power(EXACT_POWERS)));
        (0..=EXACT_POWERS).fold(beyond, |rest, it| format!("(ite (= {exponent} {it}) {} {rest})", power(it)))
    }

    /// Whether `claim` can hold, and then with which values of `unknowns`. `work` is in Z3's own count, where 0 is no limit.
    pub fn ask(&self, claim: &str, unknowns: &[(&str, &Sort)], timeout: Duration, work: u32) -> Answer {
        if let Err(error) = egret_verify::check_solver() {
            return Answer::Unknown(error.message().to_owned());
        }
        // A context of its own, so that an answer does not depend on what the thread asked before.
        z3::with_z3_config(&z3::Config::new(), || {
            let (solver, mut params) = (z3::Solver::new(), Params::new());
            params.set_u32("timeout", u32::try_from(timeout.as_millis() + 1).unwrap_or(u32::MAX));
            params.set_u32("rlimit", work);
            params.set_bool("ctrl_c", false);
            solver.set_params(&params);
            solver.from_string(format!("{}(assert {claim})\n", self.text));
            debug_assert!(!solver.get_assertions().is_empty(), "Z3 cannot read\n{}{claim}", self.text);
            match solver.check() {
                SatResult::Unsat => Answer::Impossible,
                SatResult::Sat => Answer::Found(solver.get_model().and_then(|model| {
                    unknowns.iter().map(|(name, sort)| value_of(&model, name, sort)).collect()
                })),
                SatResult::Unknown => {
                    let is_late = solver
                        .get_reason_unknown()
                        .is_some_and(|it| it.contains("timeout") || it.contains("cancel"));
                    Answer::Unknown(if is_late { "timed out" } else { "the solver gave up" }.to_owned())
                }
            }
        })
    }
}

fn value_of(model: &z3::Model, name: &str, sort: &Sort) -> Option<Number> {
    let text = match sort {
        Sort::Bool => return model.eval(&Bool::new_const(name), true)?.as_bool().map(truth),
        &Sort::Bits(width) => model.eval(&BV::new_const(name, width).to_int(false), true)?.to_string(),
        Sort::Real => model.eval(&Real::new_const(name), true)?.to_string(),
        Sort::Int | Sort::Named(_) => model.eval(&Int::new_const(name), true)?.to_string(),
    };
    // It reads as `3`, `(- 3)` or `(- (/ 1.0 2.0))`.
    let words = text.split(['(', ')', '/', '-', ' ', '\n']).filter(|word| !word.is_empty());
    let magnitude = match &words.map(number::parse).collect::<Option<Vec<_>>>()?[..] {
        [whole] => whole.clone(),
        [above, below] if !below.is_zero() => above / below,
        _ => return None,
    };
    Some(magnitude * BigInt::from(if text.contains('-') { -1 } else { 1 }))
}
