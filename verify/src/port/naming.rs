//! A name for a rule, and the example in infix form for its comment.

use egret_rules::Scalar;

use super::draft::Kind;
use super::formula::Form;
use super::text::Writer;

/// Each op that has a sign, and that sign.
const SIGNS: &str = "add + sub - mul * udiv /u sdiv /s urem %u srem %s and & or | xor ^ shl << lshr >>u ashr >>s \
    eq == ne != ult <u ule <=u ugt >u uge >=u slt <s sle <=s sgt >s sge >=s and-then && or-else || \
    fadd + fsub - fmul * fdiv / not ~ neg - fneg -";

fn sign(op: &str) -> Option<&'static str> {
    let words: Vec<&str> = SIGNS.split_whitespace().collect();
    words.chunks(2).find(|pair| pair[0] == op).map(|pair| pair[1])
}

impl Writer<'_> {
    /// As `add-of-and-and-lshr-to-sub`.
    pub fn name(&self) -> String {
        let draft = self.draft;
        let (root, operands) = self.idiom(draft.left).unwrap_or_default();
        let inner: Vec<&str> = operands.iter().filter_map(|&operand| Some(self.idiom(operand)?.0)).collect();
        let subject = match inner[..] {
            [] if operands.len() == 2 && draft.parts[operands[0]].kind == draft.parts[operands[1]].kind => {
                format!("{root}-of-self")
            }
            [] if operands.iter().any(|&operand| self.constant(operand).is_some()) => {
                format!("{root}-with-constant")
            }
            [] => root.to_owned(),
            [a, b, ..] if a == b => format!("{root}-of-two-{a}"),
            [a, b, ..] => format!("{root}-of-{a}-with-{b}"),
            [a] => format!("{root}-of-{a}"),
        };
        let right = draft.right();
        let outcome = match (&draft.parts[right].kind, self.constant(right), self.idiom(right)) {
            (Kind::Poison, ..) => "is-poison".to_owned(),
            (_, Some(formula), _) => match &self.formula(formula)[..] {
                truth @ ("true" | "false") => format!("is-{truth}"),
                "0" => "is-zero".to_owned(),
                _ => "is-constant".to_owned(),
            },
            (.., Some((op, _))) if op == root => "merged".to_owned(),
            (.., Some((op, _))) => format!("to-{op}"),
            _ => "cancels".to_owned(),
        };
        format!("{subject}-{outcome}").replace(['.', '_'], "-")
    }

    /// Both sides, with the example's constants.
    pub fn example(&self) -> String {
        format!("{}  =>  {}", self.infix(self.draft.left, false), self.infix(self.draft.right(), false))
    }

    fn number(&self, bits: u128, class: usize) -> String {
        match self.draft.classes[class].example {
            Scalar::Float(format) => format.show(bits),
            Scalar::BOOL => (bits == 1).to_string(),
            ty => match egret_rules::signed(bits, ty.width()) {
                number if number.unsigned_abs() < 1 << 20 => number.to_string(),
                _ => format!("{bits:#x}"),
            },
        }
    }

    fn infix(&self, number: usize, is_operand: bool) -> String {
        let (draft, class) = (self.draft, self.draft.parts[number].class);
        let Some((op, operands)) = self.idiom(number) else {
            return match &draft.parts[number].kind {
                Kind::Variable(variable) => self.variables[*variable][1..].to_owned(),
                Kind::Hole(hole) => self.number(draft.holes[*hole].example, class),
                Kind::Constant(formula) => match (&formula.form, draft.classes[class].example) {
                    (&Form::Literal(bits), Scalar::Float(_)) => self.literal(bits, class),
                    _ => self.number(formula.evaluate(&draft.example()), class),
                },
                _ => "poison".to_owned(),
            };
        };
        let show = |part| self.infix(part, true);
        let set = draft.ops().filter(|&(part, ..)| part == number).flat_map(|(_, op, set)| {
            self.library.op(op).flags().iter().enumerate().filter(move |(bit, _)| set >> bit & 1 == 1)
        });
        let flags: String = set.map(|(_, name)| format!(":{name}")).collect();
        let text = match (sign(op), &operands[..]) {
            (Some(sign), &[a]) if flags.is_empty() => return format!("{sign}{}", show(a)),
            (Some(sign), &[a, b]) => format!("{} {sign}{flags} {}", show(a), show(b)),
            (_, &[a, b, c]) if op == "select" => format!("{} ? {} : {}", show(a), show(b), show(c)),
            _ => {
                let arguments: Vec<String> = operands.iter().map(|&part| self.infix(part, false)).collect();
                return format!("{op}{flags}({})", arguments.join(", "));
            }
        };
        if is_operand { format!("({text})") } else { text }
    }
}
