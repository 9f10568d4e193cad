//! Terms as SMT-LIB, in bit-vectors and floats. Z3 is asked in the very text that can be exported.

use std::fmt::Write;

use egret_rules::Primitive::{self, *};
use egret_rules::{Arithmetic, Format, Rounding, Scalar};

use crate::term::{Op, Role, Symbol, Term, Terms};

pub(super) fn symbol_name(symbol: Symbol) -> String {
    format!("s{}", symbol.0)
}

fn sort(width: u32) -> String {
    format!("(_ BitVec {width})")
}

/// A script that is satisfiable if `goal` can hold whatever the `universal` unknowns are.
pub(super) fn script(terms: &Terms, goal: Term, universal: &[Term]) -> String {
    let mut writer = Writer { terms, declarations: String::new(), declared: Vec::new() };
    let cone = terms.cone(&[goal]);
    let (mut bound, mut body) = (String::new(), String::new());
    for &term in &cone {
        let expression = writer.expression(term, !universal.contains(&term));
        if universal.contains(&term) {
            write!(bound, "({expression} {})", sort(terms.bits(term))).expect("a string grows");
        }
        writeln!(body, " (let ((t{} {expression}))", term.0).expect("a string grows");
    }
    let body = format!("{body} (= t{} #b1){}", goal.0, ")".repeat(cone.len()));
    let assertion = if bound.is_empty() { body } else { format!("(forall ({bound})\n{body})") };
    format!("{}(assert\n{assertion})\n", writer.declarations)
}

struct Writer<'a> {
    terms: &'a Terms,
    declarations: String,
    declared: Vec<String>,
}

fn float_sort(format: Format) -> String {
    format!("{} {}", format.exponent_bits(), format.fraction_bits() + 1)
}

fn float(format: Format, bits: &str) -> String {
    format!("((_ to_fp {}) {bits})", float_sort(format))
}

fn bit(truth: String) -> String {
    format!("(ite {truth} #b1 #b0)")
}

fn slice(word: &str, low: u32, width: u32) -> String {
    format!("((_ extract {} {low}) {word})", low + width - 1)
}

impl Writer<'_> {
    fn declare(&mut self, name: &str, operands: &[Term], width: u32, comment: &str) {
        if !self.declared.iter().any(|known| known == name) {
            let operands: Vec<String> =
                operands.iter().map(|&operand| sort(self.terms.bits(operand))).collect();
            let comment: String = comment.chars().filter(|character| !character.is_control()).collect();
            writeln!(
                self.declarations,
                "(declare-fun {name} ({}) {}) ; {comment}",
                operands.join(" "),
                sort(width)
            )
            .expect("a string grows");
            self.declared.push(name.to_owned());
        }
    }

    fn expression(&mut self, term: Term, is_free: bool) -> String {
        let (terms, node) = (self.terms, &self.terms[term]);
        let operands: Vec<String> = node.operands.iter().map(|operand| format!("t{}", operand.0)).collect();
        let call = |name: &str| {
            if operands.is_empty() { name.to_owned() } else { format!("({name} {})", operands.join(" ")) }
        };
        match node.op {
            Op::Constant(ref number) => format!("(_ bv{number} {})", node.width),
            Op::Symbol(symbol) => {
                if is_free {
                    let is_flag = terms.role(symbol) == Role::Exception;
                    let comment = format!("{}{}", terms.name(symbol), if is_flag { " (a flag)" } else { "" });
                    self.declare(&symbol_name(symbol), &node.operands, node.width, &comment);
                }
                call(&symbol_name(symbol))
            }
            Op::Extract(low) => slice(&operands[0], low, node.width),
            Op::Concat => call("concat"),
            Op::Primitive(primitive) => {
                integer(primitive, terms.bits(node.operands[0]), node.width, &operands)
            }
            Op::ReplaceNan(format) => {
                format!("(ite (fp.isNaN {}) {} {})", float(format, &operands[0]), operands[1], operands[0])
            }
            Op::Arithmetic(Arithmetic::Rem, format, _) => {
                let name = format!("fmod-{format}");
                self.declare(
                    &name,
                    &node.operands,
                    node.width,
                    "SMT-LIB has no such remainder, so it is left open",
                );
                call(&name)
            }
            Op::Arithmetic(operation, from, to) => arithmetic(operation, from, to, &operands),
            Op::Literal(_) | Op::Width(_) => unreachable!("stand-in widths are translated first"),
        }
    }
}

fn integer(primitive: Primitive, width: u32, result_width: u32, operands: &[String]) -> String {
    let (a, b) = (&operands[0], &operands[operands.len() - 1]);
    let count_to_first_one = |positions: Vec<u32>| {
        let tests = positions
            .iter()
            .zip(0..)
            .map(|(&at, count)| format!("(ite (= {} #b1) (_ bv{count} {width}) ", slice(a, at, 1)));
        format!("{}(_ bv{width} {width}){}", tests.collect::<String>(), ")".repeat(positions.len()))
    };
    match primitive {
        Not => format!("(bvnot {a})"),
        Eq => format!("(bvcomp {a} {b})"),
        Ult | Slt => bit(format!("(bv{} {a} {b})", primitive.name())),
        Ite => format!("(ite (= {a} #b1) {} {b})", operands[1]),
        Sext => format!("((_ sign_extend {}) {a})", result_width - width),
        UmulOverflows | SmulOverflows => {
            let extend =
                format!("(_ {}_extend {width})", if primitive == UmulOverflows { "zero" } else { "sign" });
            bit(format!("(distinct (bvmul ({extend} {a}) ({extend} {b})) ({extend} (bvmul {a} {b})))"))
        }
        Ctpop => {
            let bits = (0..width).map(|at| format!(" ((_ zero_extend {}) {})", width - 1, slice(a, at, 1)));
            format!("(bvadd (_ bv0 {width}){})", bits.collect::<String>())
        }
        Ctlz => count_to_first_one((0..width).rev().collect()),
        Cttz => count_to_first_one((0..width).collect()),
        _ => format!("(bv{} {a} {b})", primitive.name()),
    }
}

fn arithmetic(operation: Arithmetic, from: Scalar, to: Scalar, operands: &[String]) -> String {
    let floats: Vec<String> =
        operands.iter().map(|bits| from.format().map_or(bits.clone(), |it| float(it, bits))).collect();
    let (all, width) = (floats.join(" "), to.width());
    let Some(format) = to.format() else {
        // A float with room for every integer, so that the limits are exact.
        let (is_signed, wide) = (operation == Arithmetic::ToSigned, "(_ to_fp 15 130)");
        let most = egret_rules::mask(width - u32::from(is_signed));
        let [least, most] =
            [egret_rules::mask(width) - most, most].map(|bits| format!("(_ bv{bits} {width})"));
        let (read, convert) = if is_signed { (wide, "sbv") } else { ("(_ to_fp_unsigned 15 130)", "ubv") };
        return format!(
            "(ite (fp.isNaN {all}) (_ bv0 {width}) (ite (fp.leq ({wide} RNE {all}) ({read} RNE {least})) {least} \
             (ite (fp.geq ({wide} RNE {all}) ({read} RNE {most})) {most} ((_ fp.to_{convert} {width}) RTZ {all}))))"
        );
    };
    let function = match operation {
        Arithmetic::Add => "fp.add RNE".to_owned(),
        Arithmetic::Mul => "fp.mul RNE".to_owned(),
        Arithmetic::Div => "fp.div RNE".to_owned(),
        Arithmetic::Fma => "fp.fma RNE".to_owned(),
        Arithmetic::Sqrt => "fp.sqrt RNE".to_owned(),
        Arithmetic::Round(rounding) => {
            let mode = match rounding {
                Rounding::Down => "RTN",
                Rounding::Up => "RTP",
                Rounding::Inwards => "RTZ",
                Rounding::Nearest => "RNA",
                Rounding::NearestEven => "RNE",
            };
            format!("fp.roundToIntegral {mode}")
        }
        Arithmetic::FromUnsigned => format!("(_ to_fp_unsigned {}) RNE", float_sort(format)),
        _ => format!("(_ to_fp {}) RNE", float_sort(format)),
    };
    format!(
        "(let ((f ({function} {all}))) (ite (fp.isNaN f) (_ bv{} {width}) (fp.to_ieee_bv f)))",
        format.nan()
    )
}
