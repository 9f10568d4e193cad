//! An input that shows a rule to be wrong, in words.

use std::fmt;

use egret_rules::{Assignment, Concrete, Fact, Outcome, Scalar, Value, signed};

use crate::query::Instance;

/// Inputs under which a rule's right side does not refine its left, as the interpreter ran them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// Each variable, fact and free choice, with its value.
    pub inputs: Vec<(String, String)>,
    /// What the left side gives.
    pub left: String,
    /// What the right side gives.
    pub right: String,
}

impl Counterexample {
    pub(crate) fn new(instance: Instance, assignment: &Assignment<u128>) -> Self {
        let Instance { library, rule, types } = instance;
        let variables = rule.variables();
        let mut inputs = Vec::new();
        for (variable, value) in variables.iter().zip(&assignment.variables) {
            inputs.push((variable.name.clone(), show(value, variable.sort.resolve(types))));
        }
        for ((fact, variable), &bits) in rule.facts().into_iter().zip(&assignment.facts) {
            let scalar = if fact == Fact::NeverPoison {
                Scalar::BOOL
            } else {
                variables[variable].sort.resolve(types)
            };
            let name = format!("({} {})", fact.name(), variables[variable].name);
            inputs.push((name, show(&Value::integer(bits, 0), scalar)));
        }
        for ((_, sort), value) in rule.choices(library).into_iter().zip(&assignment.choices) {
            inputs.push(("a frozen poison".to_owned(), show(value, sort.resolve(types))));
        }
        let side = |outcome: Outcome<u128>| match outcome.undefined {
            0 => show(&outcome.value, rule.left().sort.resolve(types)),
            _ => "undefined behaviour".to_owned(),
        };
        let replayed =
            rule.evaluate(library, &mut Concrete, types, assignment).expect("an instance is well typed");
        Self { inputs, left: side(replayed.left), right: side(replayed.right) }
    }
}

fn show(value: &Value<u128>, scalar: Scalar) -> String {
    let (bits, as_signed) = (value.bits, signed(value.bits, scalar.width()));
    match value.provenance.as_deref() {
        _ if value.poison == 1 => format!("{scalar} poison"),
        Some([object, start, end]) => {
            format!("ptr {bits:#x} into object {object:#x} at {start:#x}..{end:#x}")
        }
        None if as_signed < 0 && scalar != Scalar::BOOL => format!("{scalar} {bits} ({as_signed})"),
        None => format!("{scalar} {bits}"),
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in &self.inputs {
            writeln!(f, "{name} = {value}")?;
        }
        write!(f, "the left side gives  {}\nthe right side gives {}", self.left, self.right)
    }
}
