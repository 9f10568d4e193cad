//! Writes the terms of a draft in the rule language, with the built-in abbreviations.

use egret_rules::Library;

use super::classes::BOOL;
use super::draft::{Draft, Flag, Kind, Part};
use super::formula::{Form, Formula};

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

pub(super) fn list(head: &str, parts: impl IntoIterator<Item = String>) -> String {
    format!("({head}{})", parts.into_iter().map(|part| format!(" {part}")).collect::<String>())
}

pub(super) fn mirrored(name: &str) -> Option<&'static str> {
    MIRRORED.iter().find(|pair| pair.0 == name).map(|pair| pair.1)
}

/// `stem` for the only one, and else with its number.
fn numbered(stem: &str, position: usize, count: usize) -> String {
    if count == 1 { format!("?{stem}") } else { format!("?{stem}{}", position + 1) }
}

impl<'a> Writer<'a> {
    /// Names are given in the order of reading.
    pub fn new(library: &'a Library, draft: &'a Draft) -> Self {
        let (variables, symbols) =
            (vec![String::new(); draft.variables.len()], vec![String::new(); draft.symbols.len()]);
        let mut writer = Self { library, draft, variables, symbols, bound: Vec::new() };
        let needed: Vec<Flag> = draft.passed.iter().flat_map(|passed| passed.needs.clone()).collect();
        let (mut pending, mut counts, mut constants, mut flags) =
            (vec![draft.left], [0, 0], Vec::new(), Vec::new());
        while let Some(part) = pending.pop() {
            pending.extend(writer.idiom(part).into_iter().flat_map(|(_, operands)| operands).rev());
            match draft.parts[part].kind {
                Kind::Variable(number) if writer.variables[number].is_empty() => {
                    let kind = usize::from(draft.variables[number].class == BOOL);
                    let (letters, count) =
                        ([&["x", "y", "z", "w"][..], &["p", "q", "r"]][kind], counts[kind]);
                    let name = letters
                        .get(count)
                        .map_or(format!("{}{}", letters[0], count + 1), |it| (*it).to_owned());
                    (writer.variables[number], counts[kind]) = (format!("?{name}"), count + 1);
                }
                Kind::Constant(Formula { form: Form::Symbol(it), .. }) if !constants.contains(&it) => {
                    constants.push(it)
                }
                Kind::Op(..) => flags
                    .extend((0..u16::BITS as usize).map(|it| (part, it)).filter(|it| needed.contains(it))),
                _ => {}
            }
        }
        for (number, symbol) in draft.symbols.iter().enumerate() {
            writer.symbols[number] = match symbol.fact {
                Some((bound, variable)) => format!("({} {})", bound.name(), writer.variables[variable]),
                None => {
                    numbered("c", constants.iter().take_while(|&&it| it != number).count(), constants.len())
                }
            };
        }
        for (position, &flag) in flags.iter().enumerate() {
            let name = writer.flag_name(flag);
            let count =
                |flags: &[Flag]| flags.iter().filter(|&&other| writer.flag_name(other) == name).count();
            let variable = numbered(name, count(&flags[..position]), count(&flags));
            writer.bound.push((flag, variable));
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

    pub fn type_name(&self, class: usize) -> String {
        match self.draft.classes[class] {
            fixed if !fixed.is_generic => fixed.example.to_string(),
            _ => self.member(class).cloned().unwrap_or_else(|| {
                let earlier =
                    (0..class).filter(|&it| self.draft.classes[it].is_generic && self.member(it).is_none());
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
        let Part { kind: Kind::Op(op, _), operands, class, .. } = &self.draft.parts[number] else {
            return None;
        };
        let is = |part: usize, value| {
            !self.draft.parts[part].states_type
                && self.constant(part).is_some_and(|it| it.form == Form::Literal(value))
        };
        let name = self.library.op(*op).name();
        Some(match (name, &operands[..], mirrored(name)) {
            ("xor", &[a, b], _) if is(b, -1) => ("not", vec![a]),
            ("sub", &[a, b], _) if is(a, 0) => ("neg", vec![b]),
            ("select", &[a, b, c], _) if *class == BOOL && self.is_truth(c, 0) => ("and-then", vec![a, b]),
            ("select", &[a, b, c], _) if *class == BOOL && self.is_truth(b, -1) => ("or-else", vec![a, c]),
            (_, &[a, b], Some(other)) if self.constant(a).is_some() && self.constant(b).is_none() => {
                (other, vec![b, a])
            }
            _ => (name, operands.clone()),
        })
    }

    fn is_truth(&self, part: usize, value: i128) -> bool {
        self.constant(part).is_some_and(|formula| formula.form == Form::Literal(value))
    }

    fn flags(&self, part: usize) -> Vec<String> {
        let Kind::Op(op, set) = self.draft.parts[part].kind else { return Vec::new() };
        let variable =
            |flag: Flag| self.bound.iter().find(|bound| bound.0 == flag).map(|bound| bound.1.clone());
        let flag = |(number, name): (usize, &String)| {
            if set >> number & 1 == 1 {
                return Some(format!(":{name}"));
            }
            let passed =
                self.draft.passed.iter().find(|passed| passed.flag == (part, number)).map(|passed| {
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
        let is_evident =
            ["true", "false"].contains(&&text[..]) || part.class == BOOL && self.has_truth_beside(number);
        match part.states_type && !is_evident || self.names_type(number) {
            true => format!("(: {text} {})", self.type_name(part.class)),
            false => text,
        }
    }

    /// Whether an `and-then` or an `or-else` right above says that the part is a truth value.
    fn has_truth_beside(&self, number: usize) -> bool {
        let user = self.draft.parts.iter().position(|part| part.operands.contains(&number));
        user.and_then(|user| self.idiom(user))
            .is_some_and(|(name, _)| ["and-then", "or-else"].contains(&name))
    }
}

fn all_of(mut tests: Vec<String>) -> String {
    if tests.len() == 1 { tests.remove(0) } else { list("and", tests) }
}
