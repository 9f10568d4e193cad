//! Writes the rules that are equalities as a program for egglog.
//!
//! A term's first field is its width. A constant is kept sign-extended in an `i64`. What a rule computes is
//! part of its query, so where one of egglog's primitives overflows, the rule only fails to match.

mod expression;

use std::collections::BTreeSet;

use egret_rules::{
    Expr, ExprKind, Input, Library, OpId, ProvedRule, Relation, Rule, Scalar, Sort, Term, TermKind,
    VariableKind,
};

use expression::{number, truth};

const WIDTHS: [u16; 5] = [1, 8, 16, 32, 64];

const HEADER: &str = "\
;; Equalities on integers, which Egret has proved. Each op is taken without its flags.
;; A term's first field is its width, and a constant is sign-extended: (Const 8 -1) has all bits set.
;; Add terms such as (Var 32 \"x\"), and then (run 5).
";

/// The program, and the rules that it lacks, each with the reason.
pub fn write<'a>(library: &Library, rules: &[ProvedRule<'a>]) -> (String, Vec<(&'a Rule, String)>) {
    let (mut ops, mut text, mut omissions) = (BTreeSet::new(), String::new(), Vec::new());
    for &proved in rules {
        let mut writer = Writer { library, rule: proved.rule(), conditions: Vec::new(), ops: Vec::new() };
        match writer.rewrite(proved) {
            Ok(rewrite) => {
                text += &format!("\n;; {}\n{rewrite}\n", proved.rule().name());
                ops.extend(writer.ops);
            }
            Err(reason) => omissions.push((proved.rule(), reason)),
        }
    }
    let mut program = format!("{HEADER}(datatype Term\n  (Var i64 String)\n  (Const i64 i64)");
    for &op in &ops {
        program +=
            &format!("\n  ({} i64{})", constructor(library, op), " Term".repeat(library.op(op).arity()));
    }
    program += ")\n\n(relation Width (Term i64))\n(rule ((= t (Var w name))) ((Width t w)))\n";
    program += "(rule ((= t (Const w c))) ((Width t w)))\n";
    for &op in &ops {
        let (name, arity) = (constructor(library, op), library.op(op).arity());
        let operands: String = (0..arity).map(|it| format!(" x{it}")).collect();
        program += &format!("(rule ((= t ({name} w{operands}))) ((Width t w)))\n");
        if library.op(op).is_commutative() {
            program += &format!("(rewrite ({name} w x y) ({name} w y x))\n");
        }
    }
    // The widths that a rule's type variables may have.
    program += "\n(relation Proved (i64))\n(relation ProvedFromByte (i64))\n";
    for width in WIDTHS {
        program += &format!("(Proved {width})\n");
        program += &if width > 1 { format!("(ProvedFromByte {width})\n") } else { String::new() };
    }
    (program + &text, omissions)
}

/// As `UaddSat`. An op that is not built in also has its number, since names could coincide.
fn constructor(library: &Library, op: OpId) -> String {
    let name = library.op(op).name();
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let text: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let is_own = |it: (OpId, &egret_rules::OpDef)| it.0 == op || letters(it.1.name()) != letters(name);
    let is_free = text.starts_with(char::is_alphabetic)
        && !["Var", "Const", "Width", "Term", "Proved"].contains(&&text[..]);
    if is_free && library.ops().all(is_own) { text } else { format!("Op{}{text}", op.index()) }
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

struct Writer<'a> {
    library: &'a Library,
    rule: &'a Rule,
    conditions: Vec<String>,
    ops: Vec<OpId>,
}

/// On the width of an operand and that of the result.
type WidthTest = fn(u32, u32) -> bool;

type Written = Result<String, String>;

fn width(sort: Sort) -> Written {
    match sort {
        Sort::Variable(number) => Ok(format!("w{number}")),
        Sort::Fixed(Scalar::Int(width @ ..=64)) => Ok(width.to_string()),
        Sort::Fixed(scalar) => Err(format!("it has the type `{scalar}`")),
    }
}

impl Writer<'_> {
    fn rewrite(&mut self, proved: ProvedRule) -> Written {
        let (rule, proof) = (self.rule, proved.proof());
        if proof.relation != Relation::Equal || rule.is_directed() {
            return Err("it holds one way only, and egglog knows only equalities".to_owned());
        }
        let covers = |widths: &[u16]| widths.iter().all(|&it| proof.scope.contains(Scalar::Int(it)));
        for number in 0..rule.type_variables().len() {
            if !covers(&WIDTHS[1..]) {
                return Err("its proof does not cover 8, 16, 32 and 64 bits".to_owned());
            }
            self.require(format!(
                "({} w{number})",
                if covers(&WIDTHS) { "Proved" } else { "ProvedFromByte" }
            ));
        }
        let left = self.term(rule.left(), true)?;
        for guard in rule.guards() {
            let holds = truth(self.rule, guard)?;
            self.require(format!("(= true {holds})"));
        }
        let right = self.term(rule.right(), false)?;
        if left == right {
            return Err("without flags, its sides are one term".to_owned());
        }
        let conditions = match self.conditions.is_empty() {
            true => String::new(),
            false => format!("\n  :when ({})", self.conditions.join("\n         ")),
        };
        Ok(format!("(rewrite {left}\n  {right}{conditions})"))
    }

    fn require(&mut self, condition: String) {
        if !self.conditions.contains(&condition) {
            self.conditions.push(condition);
        }
    }

    fn term(&mut self, term: &Term, is_left: bool) -> Written {
        let own = width(term.sort)?;
        match &term.kind {
            TermKind::Variable(number) => {
                self.require(format!("(Width x{number} {own})"));
                Ok(format!("x{number}"))
            }
            TermKind::Constant(Expr { kind: ExprKind::Input(Input::Variable(number)), .. })
                if self.rule.variables()[*number].kind == VariableKind::Constant =>
            {
                Ok(format!("(Const {own} c{number})"))
            }
            TermKind::Constant(expr) => {
                let value = number(self.rule, expr)?;
                if !value.starts_with('(') {
                    return Ok(format!("(Const {own} {value})"));
                }
                let name = format!("k{}", self.conditions.len());
                self.conditions.push(format!("(= {name} {value})"));
                Ok(format!("(Const {own} {name})"))
            }
            TermKind::Op { op, flags, operands } => {
                if self.library.op(*op).has_choice() {
                    return Err("it has a free choice".to_owned());
                }
                for (_, set) in flags {
                    if truth(self.rule, set)? != "false" {
                        return Err("it needs a flag".to_owned());
                    }
                }
                self.ops.push(*op);
                if !is_left {
                    self.require_well_typed(term)?;
                }
                let operands: Vec<String> =
                    operands.iter().map(|it| self.term(it, is_left)).collect::<Result<_, _>>()?;
                Ok(format!("({} {own} {})", constructor(self.library, *op), operands.join(" ")))
            }
            _ => Err("it has poison".to_owned()),
        }
    }

    /// Rules out the widths at which the op of `term` has no meaning, where one comparison can.
    fn require_well_typed(&mut self, term: &Term) -> Result<(), String> {
        let TermKind::Op { op, operands, .. } = &term.kind else { return Ok(()) };
        let (op, from, to) = (self.library.op(*op), operands[operands.len() - 1].sort, term.sort);
        let mut pairs = Vec::new();
        for (a, b) in
            WIDTHS.iter().flat_map(|&a| WIDTHS.map(|b| (a, b))).filter(|(a, b)| from != to || a == b)
        {
            let resolve = |sort| match sort {
                Sort::Fixed(scalar) => scalar,
                _ => Scalar::Int(if sort == from { a } else { b }),
            };
            let types: Vec<Scalar> = operands.iter().map(|it| resolve(it.sort)).collect();
            pairs.push((
                resolve(from).width(),
                resolve(to).width(),
                op.instantiate(&types, resolve(to)).is_some(),
            ));
        }
        let is_exact = |test: WidthTest| pairs.iter().all(|&(a, b, is_typed)| !test(a, b) || is_typed);
        let is_useful = |test: WidthTest| is_exact(test) && pairs.iter().any(|&(a, b, _)| test(a, b));
        let (from, to) = (width(from)?, width(to)?);
        let choices: [(WidthTest, String); 7] = [
            (|_, _| true, String::new()),
            (|a, b| a < b, format!("(< {from} {to})")),
            (|a, b| a > b, format!("(> {from} {to})")),
            (|a, b| a > 1 && b > 1, format!("(> {from} 1) (> {to} 1)")),
            (|a, b| a > 1 && a < b, format!("(> {from} 1) (< {from} {to})")),
            (|a, b| b > 1 && a > b, format!("(> {to} 1) (> {from} {to})")),
            (|_, b| b > 8, format!("(> {to} 8)")),
        ];
        let found = choices.into_iter().find(|it| is_useful(it.0));
        let (_, condition) =
            found.ok_or_else(|| format!("the types that `{}` takes cannot be stated", op.name()))?;
        if !condition.is_empty() {
            self.require(condition);
        }
        Ok(())
    }
}
