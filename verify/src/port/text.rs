//! Writes a draft in the rule language, with the built-in abbreviations.

use egret_rules::{Library, Primitive, Scalar};

use super::classes::{BOOL, COUNTING};
use super::draft::{Draft, Flag, Kind, Part};
use super::formula::{Form, Formula, Function};
use super::tree::Bound;

/// Each comparison, and its abbreviation with the operands swapped.
const MIRRORED: [(&str, &str); 8] = [
    ("ult", "ugt"),
    ("ule", "uge"),
    ("slt", "sgt"),
    ("sle", "sge"),
    ("folt", "fogt"),
    ("fole", "foge"),
    ("fult", "fugt"),
    ("fule", "fuge"),
];

pub(super) struct Writer<'a> {
    pub library: &'a Library,
    pub draft: &'a Draft,
    pub variables: Vec<String>,
    /// A constant's name, or how to ask for a fact.
    pub symbols: Vec<String>,
    /// The flags of the left side that the right refers to.
    bound: Vec<(Flag, String)>,
}

fn list(head: &str, parts: impl IntoIterator<Item = String>) -> String {
    format!("({head}{})", parts.into_iter().map(|part| format!(" {part}")).collect::<String>())
}

fn mirrored(name: &str) -> Option<&'static str> {
    MIRRORED.iter().find(|pair| pair.0 == name).map(|pair| pair.1)
}

/// The next of `letters`, and after them numbered ones.
fn next_name(letters: &[&str], taken: &[String]) -> String {
    let numbered = (2..).map(|number| format!("?{}{number}", letters[0]));
    let mut all = letters.iter().map(|letter| format!("?{letter}")).chain(numbered);
    all.find(|name| !taken.contains(name)).unwrap_or_default()
}

impl<'a> Writer<'a> {
    pub fn new(library: &'a Library, draft: &'a Draft) -> Self {
        let mut variables = Vec::new();
        for variable in &draft.variables {
            let letters: &[&str] = if variable.class == BOOL { &["p", "q", "r"] } else { &["x", "y", "z", "w"] };
            variables.push(next_name(letters, &variables));
        }
        let constants = draft.symbols.iter().filter(|symbol| symbol.fact.is_none()).count();
        let name = |(number, symbol): (usize, &super::draft::Symbol)| match symbol.fact {
            Some((bound, variable)) => format!("({} {})", bound.name(), variables[variable]),
            None if constants == 1 => "?c".to_owned(),
            None => format!("?c{}", number + 1),
        };
        let symbols = draft.symbols.iter().enumerate().map(name).collect();
        let mut needed: Vec<Flag> = draft.passed.iter().flat_map(|passed| passed.needs.clone()).collect();
        needed.sort_unstable();
        needed.dedup();
        let mut writer = Self { library, draft, variables, symbols, bound: Vec::new() };
        for flag in needed {
            let taken: Vec<String> = writer.bound.iter().map(|bound| bound.1.clone()).collect();
            writer.bound.push((flag, next_name(&[writer.flag_name(flag)], &taken)));
        }
        writer
    }

    /// The left side, the guard if there is one, and the right side.
    pub fn clauses(&self) -> Vec<String> {
        let draft = self.draft;
        let defined = draft.variables.iter().zip(&self.variables).filter(|(variable, _)| variable.is_defined);
        let mut guards: Vec<String> = draft.guards.iter().map(|guard| self.formula(guard)).collect();
        guards.extend(defined.map(|(_, name)| format!("(never-poison {name})")));
        let mut clauses = vec![self.term(draft.left)];
        clauses.extend((!guards.is_empty()).then(|| format!(":when {}", all_of(guards))));
        clauses.extend(draft.max_width.map(|width| format!(":max-width {width}")));
        clauses.push(format!("=> {}", self.term(draft.right())));
        clauses
    }

    fn flag_name(&self, (part, flag): Flag) -> &'a str {
        match self.draft.parts[part].kind {
            Kind::Op(op, _) => &self.library.op(op).flags()[flag],
            _ => "",
        }
    }

    /// A variable of the class, if the left side has one.
    fn member(&self, class: usize) -> Option<&String> {
        let variables = self.draft.variables.iter().map(|it| it.class).zip(&self.variables);
        let symbols = self.draft.symbols.iter().map(|it| it.class).zip(&self.symbols);
        variables.chain(symbols).find(|member| member.0 == class).map(|member| member.1)
    }

    fn type_name(&self, class: usize) -> String {
        match self.draft.classes[class] {
            fixed if !fixed.is_generic => fixed.example.to_string(),
            _ => self.member(class).cloned().unwrap_or_else(|| {
                let earlier = (0..class).filter(|&it| self.draft.classes[it].is_generic && self.member(it).is_none());
                format!("?{}", ["t", "u", "v", "s"][earlier.count() % 4])
            }),
        }
    }

    /// Whether the first term of a class must give it a name, for another place to refer to.
    fn names_type(&self, number: usize) -> bool {
        let (draft, class) = (self.draft, self.draft.parts[number].class);
        if !draft.classes[class].is_generic || self.member(class).is_some() {
            return false;
        }
        let constants = draft.parts.iter().filter_map(|part| match &part.kind {
            Kind::Constant(formula) => Some(formula),
            _ => None,
        });
        let mut formulas = constants.chain(&draft.guards).chain(draft.holes.iter().map(|hole| &hole.formula));
        let name = self.type_name(class);
        draft.parts.iter().position(|part| part.class == class) == Some(number)
            && (draft.parts.iter().any(|part| part.class == class && part.states_type)
                || formulas.any(|formula| self.formula(formula).contains(&name)))
    }

    pub fn constant(&self, part: usize) -> Option<&'a Formula> {
        match &self.draft.parts[part].kind {
            Kind::Constant(formula) => Some(formula),
            Kind::Hole(hole) => Some(&self.draft.holes[*hole].formula),
            _ => None,
        }
    }

    /// The op of a part as a person writes it, with the operands that this leaves.
    pub fn idiom(&self, number: usize) -> Option<(&'a str, Vec<usize>)> {
        let Part { kind: Kind::Op(op, _), operands, class, .. } = &self.draft.parts[number] else { return None };
        let is = |part: usize, value| {
            !self.draft.parts[part].states_type && self.constant(part).is_some_and(|it| it.form == Form::Literal(value))
        };
        let name = self.library.op(*op).name();
        Some(match (name, &operands[..], mirrored(name)) {
            ("xor", &[a, b], _) if is(b, -1) => ("not", vec![a]),
            ("sub", &[a, b], _) if is(a, 0) => ("neg", vec![b]),
            ("select", &[a, b, c], _) if *class == BOOL && self.is_truth(c, 0) => ("and-then", vec![a, b]),
            ("select", &[a, b, c], _) if *class == BOOL && self.is_truth(b, -1) => ("or-else", vec![a, c]),
            (_, &[a, b], Some(other)) if self.constant(a).is_some() && self.constant(b).is_none() => (other, vec![b, a]),
            _ => (name, operands.clone()),
        })
    }

    fn is_truth(&self, part: usize, value: i128) -> bool {
        self.constant(part).is_some_and(|formula| formula.form == Form::Literal(value))
    }

    fn flags(&self, part: usize) -> Vec<String> {
        let Kind::Op(op, set) = self.draft.parts[part].kind else { return Vec::new() };
        let variable = |flag: Flag| self.bound.iter().find(|bound| bound.0 == flag).map(|bound| bound.1.clone());
        let flag = |(number, name): (usize, &String)| {
            if set >> number & 1 == 1 {
                return Some(format!(":{name}"));
            }
            let passed = self.draft.passed.iter().find(|passed| passed.flag == (part, number)).map(|passed| {
                let needs = passed.needs.iter().filter_map(|&need| variable(need));
                all_of(needs.chain(passed.condition.iter().map(|it| self.formula(it))).collect())
            });
            Some(format!("(:{name} {})", passed.or_else(|| variable((part, number)))?))
        };
        self.library.op(op).flags().iter().enumerate().filter_map(flag).collect()
    }

    fn term(&self, number: usize) -> String {
        let part = &self.draft.parts[number];
        let text = match (&part.kind, self.constant(number), self.idiom(number)) {
            (Kind::Variable(variable), ..) => self.variables[*variable].clone(),
            (_, Some(formula), _) => {
                let text = self.formula(formula);
                let binds = number <= self.draft.left && matches!(formula.form, Form::Symbol(_));
                if binds || text.starts_with('(') { format!("(const {text})") } else { text }
            }
            (.., Some((name, operands))) => {
                list(name, self.flags(number).into_iter().chain(operands.into_iter().map(|it| self.term(it))))
            }
            _ => "poison".to_owned(),
        };
        let is_evident = ["true", "false"].contains(&&text[..]) || part.class == BOOL && self.has_truth_beside(number);
        match part.states_type && !is_evident || self.names_type(number) {
            true => format!("(: {text} {})", self.type_name(part.class)),
            false => text,
        }
    }

    /// Whether an `and-then` or an `or-else` right above says that the part is a truth value.
    fn has_truth_beside(&self, number: usize) -> bool {
        let user = self.draft.parts.iter().position(|part| part.operands.contains(&number));
        user.and_then(|user| self.idiom(user)).is_some_and(|(name, _)| ["and-then", "or-else"].contains(&name))
    }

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
        let (mut name, mut operands) = (self.function_name(function, formula), operands.iter().collect::<Vec<_>>());
        let reads_symbol = |formula: &Formula| formula.any(&|it| matches!(it.form, Form::Symbol(_)));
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
            Form::Symbol(symbol) => self.draft.symbols[symbol].fact.filter(|it| it.0 == wanted).map(|it| &self.variables[it.1]),
            _ => None,
        };
        let about = |word: &str, formula, bound| Some(format!("({word} {})", fact(formula, bound)?));
        match (function, &a.form, &b.form) {
            (Sle, Form::Literal(0), _) | (Plain(Slt), Form::Literal(-1), _) => about("non-negative", b, Bound::SignedMin),
            (Plain(Slt), _, Form::Literal(0)) | (Sle, _, Form::Literal(-1)) => about("negative", a, Bound::SignedMax),
            (Plain(Ult), Form::Literal(0), _) | (Ule, Form::Literal(1), _) => about("non-zero", b, Bound::UnsignedMin),
            (Not(Eq), _, Form::Literal(0)) => about("non-zero", a, Bound::UnsignedMin),
            (IsDisjoint, ..) => Some(format!("(no-common-bits {} {})", fact(a, Bound::MaybeOnes)?, fact(b, Bound::MaybeOnes)?)),
            (Plain(Ult), Form::Symbol(_), &Form::Width(class)) => Some(format!("(in-width {} {})", self.formula(a), self.type_name(class))),
            (Plain(Eq), Form::Symbol(_), Form::Apply(Plain(extension @ (Zext | Sext)), inner)) => {
                let is_round_trip = inner[0].form == Form::Apply(Plain(Zext), vec![a.clone()]);
                let word = if *extension == Zext { "fits-unsigned" } else { "fits-signed" };
                is_round_trip.then(|| format!("({word} {} {})", self.formula(a), self.type_name(inner[0].class)))
            }
            _ => None,
        }
    }
}

fn all_of(mut tests: Vec<String>) -> String {
    if tests.len() == 1 { tests.remove(0) } else { list("and", tests) }
}
