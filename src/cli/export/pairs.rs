//! Writes each rule as a pair of LLVM functions, at types and constants for which its guards hold.

use std::collections::BTreeSet;

use egret_codegen::listing::{Listing, Operand, type_name};
use egret_rules::{Fact, Library, ProvedRule, Rule, StepKind, Term, TermKind, VariableKind, mask, signed};
use egret_verify::port::{Instance, Shape, instance};
use rayon::prelude::*;

/// The module, and the rules that are not in it with the reason.
pub fn write<'a>(library: &Library, rules: &[ProvedRule<'a>]) -> (String, Vec<(&'a Rule, String)>) {
    let pairs: Vec<_> = rules.par_iter().map(|proved| pair(library, proved)).collect();
    let (mut text, mut declarations, mut omissions) = (String::new(), BTreeSet::new(), Vec::new());
    for (proved, pair) in rules.iter().zip(pairs) {
        match pair {
            Ok(sides) => {
                text += &format!("; {}\n", proved.rule().name());
                for (function, declared) in sides {
                    text += &function;
                    declarations.extend(declared);
                }
            }
            Err(reason) => omissions.push((proved.rule(), reason)),
        }
    }
    (declarations.into_iter().fold(text, |text, line| text + &line + "\n"), omissions)
}

/// Each function, with the declarations that it needs.
fn pair(library: &Library, proved: &ProvedRule) -> Result<[(String, BTreeSet<String>); 2], String> {
    let rule = proved.rule();
    let instance = instance(library, rule, proved.proof().scope)
        .ok_or("no constants were found that its guard allows")?;
    let side = |prefix, term| {
        let variables = vec![None; rule.variables().len()];
        Side { rule, instance: &instance, listing: Listing::new(library), variables }.function(prefix, term)
    };
    Ok([side("src", rule.left())?, side("tgt", rule.right())?])
}

struct Side<'a> {
    rule: &'a Rule,
    instance: &'a Instance,
    listing: Listing<'a>,
    variables: Vec<Option<Operand>>,
}

/// A name that LLVM reads whatever is in it.
fn quoted(name: &str) -> String {
    match name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it)) {
        true => name.to_owned(),
        false => format!("\"{}\"", name.replace('\\', "\\5C").replace('"', "\\22")),
    }
}

impl Side<'_> {
    fn function(mut self, prefix: &str, side: &Term) -> Result<(String, BTreeSet<String>), String> {
        let rule = self.rule;
        let bound: Vec<usize> = rule.left().bound_variables().chain(rule.right().bound_variables()).collect();
        let is_parameter =
            |number: &usize| rule.variables()[*number].kind == VariableKind::Value && !bound.contains(number);
        let parameters: Vec<String> =
            (0..self.variables.len()).filter(is_parameter).map(|it| self.parameter(it)).collect();
        let result = if rule.is_sequence() { self.steps(side)? } else { Some(self.term(side)?) };
        let (ty, value) =
            result.map_or(("void".to_owned(), "void".to_owned()), |it| (type_name(it.ty), it.to_string()));
        let name = quoted(&format!("{prefix}_{}", rule.name()));
        let Listing { lines, declarations, .. } = self.listing;
        Ok((
            format!("define {ty} @{name}({}) {{\n{lines}  ret {value}\n}}\n\n", parameters.join(", ")),
            declarations,
        ))
    }

    /// Declares a parameter, and gives it what the guard needs to know of it.
    fn parameter(&mut self, number: usize) -> String {
        let (rule, variable) = (self.rule, &self.rule.variables()[number]);
        let ty = variable.sort.resolve(&self.instance.types);
        let digit = if variable.name[1..].starts_with(|it: char| it.is_ascii_digit()) { "v" } else { "" };
        let argument =
            Operand { ty, text: format!("%{}", quoted(&format!("{digit}{}", &variable.name[1..]))) };
        let (mut value, mut attributes) = (argument.clone(), String::new());
        // Each use of an `undef` may differ, and the engine keeps those from the rules.
        let uses =
            rule.right().postorder().into_iter().filter(|term| term.variable() == Some(number)).count();
        if uses > 1 || rule.facts().contains(&(Fact::NeverPoison, number)) {
            attributes += " noundef";
        }
        match self.instance.shapes[number] {
            Shape::Between(least, most) if most.abs_diff(least) < mask(ty.width()) => {
                attributes +=
                    &format!(" range({ty} {least}, {})", signed(most.wrapping_add(1) as u128, ty.width()));
            }
            Shape::Classes(classes) if classes != 0x3ff => {
                attributes += &format!(" nofpclass({})", !classes & 0x3ff)
            }
            Shape::Bits(maybe, ones) => {
                for (op, bits, neutral) in [("and", maybe, mask(ty.width())), ("or", ones, 0)] {
                    if bits != neutral {
                        value = self.listing.binary(op, &value, &Operand::constant(ty, bits));
                    }
                }
            }
            _ => {}
        }
        self.variables[number] = Some(value);
        format!("{}{attributes} {}", type_name(ty), argument.text)
    }

    /// Returns what the sequence does, or else the last loaded value that both sides have.
    fn steps(&mut self, side: &Term) -> Result<Option<Operand>, String> {
        for (kind, operands) in side.steps() {
            let binds = matches!(kind, StepKind::Load | StepKind::Let);
            let inputs = operands[usize::from(binds)..].iter().map(|term| self.term(term));
            let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
            match (kind, &inputs[..], operands.first().and_then(Term::variable)) {
                (StepKind::Load, [address], Some(variable)) => {
                    let ty = operands[0].sort.resolve(&self.instance.types);
                    self.variables[variable] = Some(self.listing.load(ty, address));
                }
                (StepKind::Let, [value], Some(variable)) => self.variables[variable] = Some(value.clone()),
                (StepKind::Store, [value, address], _) => {
                    self.listing.effect(&format!("store {value}, {address}, align 1"))
                }
                (StepKind::Assume, [condition], _) => self.listing.assume(condition),
                _ => return Ok(inputs.first().cloned()),
            }
        }
        let is_kept = |number: &usize| self.rule.right().bound_variables().any(|again| again == *number);
        Ok(self
            .rule
            .left()
            .bound_variables()
            .filter(is_kept)
            .last()
            .and_then(|it| self.variables[it].clone()))
    }

    fn term(&mut self, term: &Term) -> Result<Operand, String> {
        let ty = term.sort.resolve(&self.instance.types);
        match &term.kind {
            TermKind::Variable(number) => {
                self.variables[*number].clone().ok_or_else(|| "a variable has no value".to_owned())
            }
            TermKind::Constant(expr) => Ok(Operand::constant(ty, self.instance.evaluate(expr))),
            TermKind::Op { op, flags, operands } => {
                let set = flags
                    .iter()
                    .filter(|(_, set)| self.instance.evaluate(set) == 1)
                    .fold(0, |all, flag| all | 1 << flag.0);
                let operands =
                    operands.iter().map(|operand| self.term(operand)).collect::<Result<Vec<_>, _>>()?;
                self.listing.op(*op, set, &operands, ty)
            }
            _ => Ok(Operand { ty, text: "poison".to_owned() }),
        }
    }
}
