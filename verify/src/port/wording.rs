//! Writes guards and computed constants as a person would.

use egret_rules::{Primitive, Scalar};

use super::classes::{BOOL, COUNTING};
use super::formula::{Form, Formula, Function};
use super::text::{Writer, list, mirrored};
use super::tree::Bound;

/// The same function of the same operand, with a more usual literal.
fn plainer(function: Function, operands: &[Formula], class: usize) -> Option<Formula> {
    use Function::{Not, Plain, Sle, Ule};
    use Primitive::{Add, Eq, Slt, Sub, Ult};
    let [a, b] = operands else { return None };
    let [zero, one] = [0, 1].map(|number| Form::Literal(number).of(a.class));
    let (function, operands) = match (function, &a.form, &b.form) {
        (Plain(Add), _, Form::Literal(-1)) => (Plain(Sub), [a.clone(), one]),
        (Plain(Ult), Form::Literal(0), _) | (Ule, Form::Literal(1), _) => (Not(Eq), [b.clone(), zero]),
        (Plain(Ult), _, Form::Literal(-1)) => (Not(Eq), [a.clone(), b.clone()]),
        (Plain(Slt), Form::Literal(-1), _) => (Sle, [zero, b.clone()]),
        (Plain(Ult), _, Form::IntMin) | (Ule, _, Form::IntMax) => (Sle, [zero, a.clone()]),
        (Plain(Ult), Form::IntMax, _) | (Ule, Form::IntMin, _) => (Plain(Slt), [b.clone(), zero]),
        _ => return None,
    };
    Some(Formula::call(function, class, operands))
}

impl Writer<'_> {
    pub fn literal(&self, number: i128, class: usize) -> String {
        match self.draft.classes[class].example {
            Scalar::Float(_) => format!("{:?}", f64::from_bits(number as u64)).to_lowercase(),
            _ if class == BOOL => (number != 0).to_string(),
            _ => number.to_string(),
        }
    }

    /// Whether its own text says what type it has.
    fn is_typed(formula: &Formula) -> bool {
        let mut alike = formula.operands().iter().filter(|operand| operand.class == formula.class);
        formula.class == COUNTING || matches!(formula.form, Form::Symbol(_)) || alike.any(Self::is_typed)
    }

    pub fn formula(&self, formula: &Formula) -> String {
        let (function, operands) = match &formula.form {
            Form::Literal(number) => return self.literal(*number, formula.class),
            Form::IntMin => return "int-min".to_owned(),
            Form::IntMax => return "int-max".to_owned(),
            Form::TopBit => return "top-bit".to_owned(),
            Form::Width(class) => return format!("(width {})", self.type_name(*class)),
            Form::Symbol(symbol) => return self.symbols[*symbol].clone(),
            Form::Apply(function, operands) => (*function, operands),
        };
        if let Some(text) = self.abbreviation(function, operands) {
            return text;
        }
        if let Some(plainer) = plainer(function, operands, formula.class) {
            return self.formula(&plainer);
        }
        let (mut name, mut operands) =
            (self.function_name(function, formula), operands.iter().collect::<Vec<_>>());
        let reads_symbol = |formula: &Formula| formula.reads(&|_| true);
        let is_number = |formula: &Formula| matches!(formula.form, Form::Literal(_));
        if let [a, b] = operands[..]
            && (!reads_symbol(a) && reads_symbol(b) || is_number(a) && !is_number(b))
            && let Some(other) = mirrored(name).or(function.is_commutative().then_some(name))
        {
            (name, operands) = (other, vec![b, a]);
        }
        let mut texts: Vec<String> = operands.iter().map(|operand| self.formula(operand)).collect();
        if operands[0].class != formula.class && !operands.iter().any(|operand| Self::is_typed(operand)) {
            texts[0] = format!("(: {} {})", texts[0], self.type_name(operands[0].class));
        }
        match function {
            Function::Not(primitive) if primitive != Primitive::Eq => format!("(not {})", list(name, texts)),
            _ => list(name, texts),
        }
    }

    fn function_name(&self, function: Function, whole: &Formula) -> &'static str {
        let width = |formula: &Formula| self.draft.classes[formula.class].example.width();
        match function {
            Function::Plain(Primitive::Zext) if width(whole) < width(&whole.operands()[0]) => "trunc",
            Function::Not(Primitive::Eq) => "ne",
            Function::Plain(primitive) | Function::Not(primitive) => primitive.name(),
            Function::Ule => "ule",
            Function::Sle => "sle",
            Function::LowBits => "low-bits",
            Function::HighBits => "high-bits",
            Function::IsPowerOfTwo => "is-power-of-two",
            Function::IsLowMask => "is-low-mask",
            Function::IsSubset => "is-subset",
            Function::IsDisjoint => "is-disjoint",
            Function::Float(name) => name,
        }
    }

    /// A test that the library has a word for.
    fn abbreviation(&self, function: Function, operands: &[Formula]) -> Option<String> {
        use Function::{IsDisjoint, Not, Plain, Sle, Ule};
        use Primitive::{Eq, Sext, Slt, Ult, Zext};
        let [a, b] = operands else { return None };
        let fact = |formula: &Formula, wanted: Bound| match formula.form {
            Form::Symbol(symbol) => {
                self.draft.symbols[symbol].fact.filter(|it| it.0 == wanted).map(|it| &self.variables[it.1])
            }
            _ => None,
        };
        let about = |word: &str, formula, bound| Some(format!("({word} {})", fact(formula, bound)?));
        match (function, &a.form, &b.form) {
            (Sle, Form::Literal(0), _) | (Plain(Slt), Form::Literal(-1), _) => {
                about("non-negative", b, Bound::SignedMin)
            }
            (Plain(Slt), _, Form::Literal(0)) | (Sle, _, Form::Literal(-1)) => {
                about("negative", a, Bound::SignedMax)
            }
            (Plain(Ult), Form::Literal(0), _) | (Ule, Form::Literal(1), _) => {
                about("non-zero", b, Bound::UnsignedMin)
            }
            (Not(Eq), _, Form::Literal(0)) => about("non-zero", a, Bound::UnsignedMin),
            (IsDisjoint, ..) => Some(format!(
                "(no-common-bits {} {})",
                fact(a, Bound::MaybeOnes)?,
                fact(b, Bound::MaybeOnes)?
            )),
            (Plain(Ult), Form::Symbol(_), &Form::Width(class)) => {
                Some(format!("(in-width {} {})", self.formula(a), self.type_name(class)))
            }
            (Plain(Eq), Form::Symbol(_), Form::Apply(Plain(extension @ (Zext | Sext)), inner)) => {
                let is_round_trip = inner[0].form == Form::Apply(Plain(Zext), vec![a.clone()]);
                let word = if *extension == Zext { "fits-unsigned" } else { "fits-signed" };
                is_round_trip
                    .then(|| format!("({word} {} {})", self.formula(a), self.type_name(inner[0].class)))
            }
            _ => None,
        }
    }
}
