//! Terms as arithmetic on the integers, in SMT-LIB.
//!
//! Products and quotients are as easy here at 64 bits as at 8. What arithmetic cannot say, such as
//! most bitwise ops, becomes an unknown with a few facts. So only "unsatisfiable" is to be believed.
//! A stand-in width has an unknown modulus, which covers every width from [`LEAST_SYMBOLIC`] up.

use std::collections::BTreeMap;
use std::fmt::Write;

use egret_rules::Primitive::{self, *};
use rustc_hash::FxHashSet;

use super::smtlib::symbol_name;
use crate::term::{Number, Op, STAND_IN, Term, Terms, ones};

pub(crate) const LEAST_SYMBOLIC: u32 = 8;

/// Which number a word is taken for. The other reading is derived, at the price of a case split.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Unsigned,
    Signed,
}

/// `None` if the goal has something that cannot even be left open.
pub(super) fn script(terms: &Terms, goal: Term, reading: Reading) -> Option<String> {
    let exact =
        terms.literals(goal, true).into_iter().filter(|&(_, wanted)| !wanted).filter_map(|(term, _)| {
            let signed = terms.operands_of::<2>(term, SmulOverflows).map(|it| (it, Reading::Signed));
            signed.or(terms.operands_of(term, UmulOverflows).map(|it| (it, Reading::Unsigned)))
        });
    let exact = exact.map(|([a, b], reading)| ([a.min(b), a.max(b)], reading == Reading::Signed)).collect();
    let mut writer = Writer {
        terms,
        reading,
        exact,
        text: String::new(),
        stand_in: None,
        powers: Vec::new(),
        divisions: BTreeMap::new(),
        helpers: 0,
    };
    terms.cone(&[goal]).into_iter().try_for_each(|term| writer.define(term))?;
    writer.assert(&truth(goal));
    Some(writer.text)
}

struct Writer<'a> {
    terms: &'a Terms,
    reading: Reading,
    /// The factors of products that the goal says do not overflow, with whether that is as signed.
    exact: FxHashSet<([Term; 2], bool)>,
    text: String,
    stand_in: Option<u32>,
    /// Each shift amount, whose power of two is `p` and its number.
    powers: Vec<Term>,
    /// The quotient and the remainder of two numbers.
    divisions: BTreeMap<[String; 2], [String; 2]>,
    helpers: usize,
}

fn unsigned(term: Term) -> String {
    format!("u{}", term.0)
}

fn signed(term: Term) -> String {
    format!("i{}", term.0)
}

fn truth(term: Term) -> String {
    format!("b{}", term.0)
}

fn modulus(width: u32) -> String {
    if width >= STAND_IN { "(* 2 half)".to_owned() } else { (Number::from(1u8) << width).to_string() }
}

fn half(width: u32) -> String {
    if width >= STAND_IN { "half".to_owned() } else { modulus(width - 1) }
}

fn in_range(number: &str, width: u32, reading: Reading) -> String {
    match reading {
        Reading::Unsigned => format!("(and (<= 0 {number}) (< {number} {}))", modulus(width)),
        Reading::Signed => format!("(and (<= (- {0}) {number}) (< {number} {0}))", half(width)),
    }
}

/// For a number that is less than the modulus away from the range.
fn wrap_once(number: &str, width: u32, reading: Reading) -> String {
    let (modulus, fits) = (modulus(width), in_range("n", width, reading));
    format!("(let ((n {number})) (ite {fits} n (ite (< n 0) (+ n {modulus}) (- n {modulus}))))")
}

impl Writer<'_> {
    fn line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.text, "{line}").expect("a string grows");
    }

    fn assert(&mut self, fact: &str) {
        self.line(format_args!("(assert {fact})"));
    }

    fn helper(&mut self) -> String {
        self.helpers += 1;
        let name = format!("h{}", self.helpers);
        self.line(format_args!("(declare-const {name} Int)"));
        name
    }

    fn open(&mut self, width: u32, reading: Reading) -> String {
        let number = self.helper();
        self.assert(&in_range(&number, width, reading));
        number
    }

    fn read(&self, term: Term) -> String {
        if self.reading == Reading::Signed { signed(term) } else { unsigned(term) }
    }

    fn wrap(&mut self, number: &str, width: u32, reading: Reading) -> String {
        let (wrapped, turns) = (self.open(width, reading), self.helper());
        self.assert(&format!("(= {number} (+ {wrapped} (* {turns} {})))", modulus(width)));
        self.assert(&format!("(=> {} (= {turns} 0))", in_range(number, width, reading)));
        wrapped
    }

    /// Towards zero. By 0, the remainder is the dividend.
    fn divide(&mut self, a: String, b: String, reading: Reading) -> [String; 2] {
        if let Some(known) = self.divisions.get(&[a.clone(), b.clone()]) {
            return known.clone();
        }
        let (quotient, remainder) = (self.helper(), self.helper());
        let bounds = match reading {
            Reading::Unsigned => {
                format!("(<= 0 {remainder}) (< {remainder} {b}) (<= 0 {quotient}) (<= {quotient} {a})")
            }
            Reading::Signed => format!(
                "(ite (< {a} 0) (<= {remainder} 0) (>= {remainder} 0)) (< (abs {remainder}) (abs {b})) (<= (abs {quotient}) (abs {a}))"
            ),
        };
        self.assert(&format!("(= {a} (+ (* {quotient} {b}) {remainder}))"));
        self.assert(&format!("(or (= {b} 0) (and {bounds}))"));
        for ([x, y], [q, r]) in self.divisions.clone() {
            self.assert(&format!("(=> (and (= {a} {x}) (= {b} {y}) (distinct {b} 0)) (and (= {quotient} {q}) (= {remainder} {r})))"));
        }
        self.divisions.entry([a, b]).or_insert([quotient, remainder]).clone()
    }

    /// Rounds down, by a positive `divisor`.
    fn floor(&mut self, number: &str, divisor: &str) -> String {
        let quotient = self.helper();
        self.assert(&format!(
            "(let ((r (- {number} (* {quotient} {divisor})))) (and (<= 0 r) (< r {divisor})))"
        ));
        quotient
    }

    /// 2 to the power of `amount`, or the modulus if that is less.
    fn power(&mut self, amount: Term) -> String {
        let (width, name, n) = (self.terms.bits(amount), format!("p{}", amount.0), unsigned(amount));
        match self.terms[amount].op {
            Op::Constant(ref number) => {
                return modulus(u32::try_from(number).map_or(width, |it| it.min(width)));
            }
            Op::Literal(number @ 0..8) => return modulus(number as u32),
            _ if self.powers.contains(&amount) => return name,
            _ => {}
        }
        let (bits, modulus, half) = (
            if width >= STAND_IN { "bits".to_owned() } else { width.to_string() },
            modulus(width),
            half(width),
        );
        self.line(format_args!("(declare-const {name} Int)"));
        self.assert(&format!(
            "(and (>= {name} 1) (= (= {n} 0) (= {name} 1)) (= (= {n} (- {bits} 1)) (= {name} {half})) \
             (ite (< {n} {bits}) (<= {name} {half}) (= {name} {modulus})))"
        ));
        for earlier in self.powers.clone().into_iter().filter(|&it| self.terms.bits(it) == width) {
            self.assert(&format!("(=> (= {n} {}) (= {name} p{}))", unsigned(earlier), earlier.0));
        }
        self.powers.push(amount);
        name
    }

    fn define(&mut self, term: Term) -> Option<()> {
        let (width, number) = (self.terms.bits(term), term.0);
        if width >= STAND_IN && self.stand_in.is_none() {
            self.stand_in = Some(width);
            self.line(format_args!(
                "(declare-const quarter Int) (declare-const bits Int) (define-fun half () Int (* 2 quarter))"
            ));
            self.assert(&format!(
                "(and (>= quarter {}) (>= bits {LEAST_SYMBOLIC}) (< bits quarter))",
                modulus(LEAST_SYMBOLIC - 2)
            ));
        }
        if width >= STAND_IN && self.stand_in != Some(width) {
            return None;
        }
        let (modulus, half) = (modulus(width), half(width));
        if let Some(condition) = self.condition(term) {
            self.line(format_args!("(define-fun b{number} () Bool {condition})"));
            self.line(format_args!("(define-fun u{number} () Int (ite b{number} 1 0)) (define-fun i{number} () Int (- u{number}))"));
            return Some(());
        }
        let (value, reading) = self.number(term)?;
        let (own, other, derived) = match reading {
            Reading::Unsigned => {
                ('u', 'i', format!("(ite (< u{number} {half}) u{number} (- u{number} {modulus}))"))
            }
            Reading::Signed => ('i', 'u', format!("(ite (< i{number} 0) (+ i{number} {modulus}) i{number})")),
        };
        self.line(format_args!(
            "(define-fun {own}{number} () Int {value}) (define-fun {other}{number} () Int {derived})"
        ));
        if width == 1 {
            self.line(format_args!("(define-fun b{number} () Bool (= u{number} 1))"));
        }
        Some(())
    }

    fn condition(&self, term: Term) -> Option<String> {
        let node = &self.terms[term];
        let (Op::Primitive(primitive), 1) = (&node.op, node.width) else { return None };
        let (a, b) = (node.operands[0], node.operands[node.operands.len() - 1]);
        let outside =
            |product: String, reading| format!("(not {})", in_range(&product, self.terms.bits(a), reading));
        Some(match primitive {
            Not | And | Or | Xor | Ite => {
                let operands: Vec<String> = node.operands.iter().map(|&it| truth(it)).collect();
                format!("({} {})", primitive.name(), operands.join(" "))
            }
            Eq => format!("(= {} {})", self.read(a), self.read(b)),
            Ult => format!("(< {} {})", unsigned(a), unsigned(b)),
            Slt => format!("(< {} {})", signed(a), signed(b)),
            UmulOverflows => outside(format!("(* {} {})", unsigned(a), unsigned(b)), Reading::Unsigned),
            SmulOverflows => outside(format!("(* {} {})", signed(a), signed(b)), Reading::Signed),
            _ => return None,
        })
    }

    fn number(&mut self, term: Term) -> Option<(String, Reading)> {
        use Reading::{Signed, Unsigned};
        let (terms, reading) = (self.terms, self.reading);
        let (node, width) = (&terms[term], terms.bits(term));
        Some(match (&node.op, &node.operands[..]) {
            (Op::Constant(number), _) => (number.to_string(), Unsigned),
            (&Op::Literal(number @ -128..128), _) => {
                (format!("(- {} {})", number.max(0), -number.min(0)), Signed)
            }
            (&Op::Width(measured), _)
                if width == measured || width == 32 && self.stand_in == Some(measured) =>
            {
                ("bits".to_owned(), Unsigned)
            }
            (&Op::Symbol(symbol), []) => {
                let name = symbol_name(symbol);
                self.line(format_args!("(declare-const {name} Int)"));
                self.assert(&in_range(&name, width, reading));
                (name, reading)
            }
            (&Op::Extract(low), &[word]) => {
                let moved =
                    if low == 0 { self.read(word) } else { self.floor(&self.read(word), &modulus(low)) };
                (
                    if low + width == terms.bits(word) { moved } else { self.wrap(&moved, width, reading) },
                    reading,
                )
            }
            (Op::Concat, &[high, low]) => (
                format!("(+ (* {} {}) {})", self.read(high), modulus(terms.bits(low)), unsigned(low)),
                reading,
            ),
            (&Op::Primitive(primitive), operands) => self.primitive(primitive, width, operands)?,
            (Op::Arithmetic(..) | Op::ReplaceNan(_), _) => (self.open(width, Signed), Signed),
            _ => return None,
        })
    }

    fn primitive(
        &mut self,
        primitive: Primitive,
        width: u32,
        operands: &[Term],
    ) -> Option<(String, Reading)> {
        use Reading::{Signed, Unsigned};
        let (a, b, reading) = (operands[0], operands[operands.len() - 1], self.reading);
        let (x, y, widens) = (
            self.read(a),
            self.read(b),
            self.terms.bits(a) == 1 || self.terms.bits(a) < width && width < STAND_IN,
        );
        let is_exact = |reading: Reading| self.exact.contains(&([a.min(b), a.max(b)], reading == Signed));
        let other = if reading == Signed { Unsigned } else { Signed };
        Some(match primitive {
            Not | Xor if primitive == Not || self.terms[b].op == Op::Literal(-1) => (
                if reading == Signed {
                    format!("(- (- 1) {x})")
                } else {
                    format!("(- {} 1 {x})", modulus(width))
                },
                reading,
            ),
            Add => (wrap_once(&format!("(+ {x} {y})"), width, reading), reading),
            Sub => (wrap_once(&format!("(- {x} {y})"), width, reading), reading),
            Mul if is_exact(reading) => (format!("(* {x} {y})"), reading),
            Mul if is_exact(other) => {
                let view = if other == Signed { signed } else { unsigned };
                (format!("(* {} {})", view(a), view(b)), other)
            }
            Mul => (self.wrap(&format!("(* {x} {y})"), width, reading), reading),
            Udiv => {
                let [quotient, _] = self.divide(unsigned(a), unsigned(b), Unsigned);
                (format!("(ite (= {y} 0) (- {} 1) {quotient})", modulus(width)), Unsigned)
            }
            Sdiv => {
                let [quotient, _] = self.divide(signed(a), signed(b), Signed);
                (
                    wrap_once(
                        &format!("(ite (= {y} 0) (ite (< {} 0) 1 (- 1)) {quotient})", signed(a)),
                        width,
                        Signed,
                    ),
                    Signed,
                )
            }
            Urem => (self.divide(unsigned(a), unsigned(b), Unsigned)[1].clone(), Unsigned),
            Srem => (self.divide(signed(a), signed(b), Signed)[1].clone(), Signed),
            Shl => {
                let power = self.power(b);
                (self.wrap(&format!("(* {x} {power})"), width, reading), reading)
            }
            Lshr | Ashr => {
                let (power, (number, reading)) = (
                    self.power(b),
                    if primitive == Lshr { (unsigned(a), Unsigned) } else { (signed(a), Signed) },
                );
                let quotient = self.floor(&number, &power);
                self.assert(&in_range(&quotient, width, reading));
                (quotient, reading)
            }
            Ite => (format!("(ite {} {} {y})", truth(a), self.read(operands[1])), reading),
            Sext if widens => (signed(a), Signed),
            Zext if widens => (unsigned(a), Unsigned),
            And | Or | Xor => {
                let both = self.conjunction(a, b, width);
                let (x, y) = (unsigned(a), unsigned(b));
                (
                    if primitive == And {
                        both
                    } else {
                        format!("(- (+ {x} {y}) (* {} {both}))", 1 + u8::from(primitive == Xor))
                    },
                    Unsigned,
                )
            }
            _ => (self.open(width, Unsigned), Unsigned),
        })
    }

    /// `a & b`: exact for a constant with few runs of ones, and otherwise bounded.
    fn conjunction(&mut self, a: Term, b: Term, width: u32) -> String {
        let (x, y) = (unsigned(a), unsigned(b));
        let edges = self
            .terms
            .value(b)
            .map(|mask| (mask ^ (mask << 1u8)) & ones(width + 1))
            .filter(|it| it.count_ones() <= 6);
        if let Some(edges) = edges {
            let mut sum = "0".to_owned();
            for (edge, position) in (0..=width).filter(|&bit| edges.bit(bit.into())).zip(0..) {
                let above = if edge == 0 { x.clone() } else { self.floor(&x, &modulus(edge)) };
                sum = format!(
                    "({} {sum} (* {above} {}))",
                    if position % 2 == 0 { '+' } else { '-' },
                    modulus(edge)
                );
            }
            return sum;
        }
        let (both, modulus, half) = (self.open(width, Reading::Unsigned), modulus(width), half(width));
        self.assert(&format!(
            "(and (<= {both} {x}) (<= {both} {y}) (< (- (+ {x} {y}) {both}) {modulus}) (=> (= {x} {y}) (= {both} {x})) \
             (= (>= {both} {half}) (and (>= {x} {half}) (>= {y} {half}))))"
        ));
        both
    }
}
