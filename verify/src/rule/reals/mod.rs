//! Proves a rule with `:under` as an identity of real numbers, which is all that it claims.
//!
//! Both sides get one normal form, by the laws of a field and by these: an exponential turns sums
//! into products, its logarithm undoes it, and roots multiply where their operands are not negative.
//! Real numbers have no NaN and one zero, so the flags must also excuse what is lost with those.

mod contraction;
mod polynomial;

use std::collections::BTreeSet;

use egret_rules::{
    Argument, Expr, ExprKind, FloatPrimitive, Format, Input, Kinds, Library, Proof, Relation, Rule, Scalar,
    Scope, Term, TermKind,
};

use crate::inquiry::Verdict;
use contraction::is_contraction;
use polynomial::{Atom, Polynomial, Product};

/// Each exponential, and the logarithm that undoes it.
const INVERSES: [(FloatPrimitive, FloatPrimitive); 3] = [
    (FloatPrimitive::Exp, FloatPrimitive::Log),
    (FloatPrimitive::Exp2, FloatPrimitive::Log2),
    (FloatPrimitive::Exp10, FloatPrimitive::Log10),
];

/// Whole numbers up to this one are exact in every format.
const GREATEST_LITERAL: f64 = 256.0;

pub(super) fn judge(library: &Library, rule: &Rule) -> Verdict<Proof> {
    if let Err(reason) = check(library, rule) {
        return Verdict::Unknown(reason.to_owned());
    }
    let mut scope = Scope::default();
    let is_wanted = |scalar: &Scalar| {
        scalar.width() <= rule.max_width()
            && rule.type_variables().iter().any(|&it| Kinds::admits(it, *scalar))
    };
    Format::ALL.map(Scalar::Float).into_iter().filter(is_wanted).for_each(|scalar| scope.insert(scalar));
    Verdict::Proved(Proof::new(Relation::OverReals, scope, Argument::Algebra))
}

fn check(library: &Library, rule: &Rule) -> Result<(), &'static str> {
    let everywhere = |name: &str| {
        !rule.left().any(&|term| match &term.kind {
            TermKind::Op { op, flags, .. } => !flags.iter().any(|(flag, set)| {
                library.op(*op).flags()[*flag] == name && set.kind == ExprKind::Literal(1)
            }),
            _ => false,
        })
    };
    if rule.right().any(&|term| matches!(&term.kind, TermKind::Op { flags, .. } if !flags.is_empty())) {
        return Err("over the reals a right side names no flags; it gets those of the left");
    }
    if everywhere("contract") && is_contraction(library, rule) {
        return Ok(());
    }
    if !(everywhere("reassoc") || everywhere("arcp") && is_reciprocal(library, rule)) {
        return Err("it needs `reassoc` on each op of the left side");
    }
    let (mut left, mut right) = (Side::new(library), Side::new(library));
    let before = left.term(rule.left());
    right.known_non_negative = Some(&left.non_negative);
    let sides = before.zip(right.term(rule.right()));
    let (before, after) = sides.ok_or("over the reals there is no normal form for one of its sides")?;
    if before != after {
        return Err("its sides are not the same over the reals, by the laws that are known");
    }
    let is_constant = |atom: &&Atom| matches!(atom, Atom::Variable(it) if rule.variables()[*it].kind == egret_rules::VariableKind::Constant);
    // The optimiser takes no zero for a constant of such a rule.
    let [old, new] =
        [&left, &right].map(|it| it.divisors.iter().filter(|it| !is_constant(it)).collect::<BTreeSet<_>>());
    if !new.is_subset(&old) {
        return Err("its right side may divide by zero where the left does not");
    }
    if (old != new || !left.non_negative.is_empty()) && !everywhere("nnan") {
        return Err("it needs `nnan`, since the right side has a value where the left has none");
    }
    let is_never_zero =
        before.as_term().is_some_and(|(_, it)| it.keys().all(|it| matches!(it, Atom::Power(..))));
    // A quotient shows the sign of a zero as that of an infinity.
    let hides_signs = is_never_zero && old.is_empty();
    if (left.mixes_zeros || right.mixes_zeros) && !hides_signs && !everywhere("nsz") {
        return Err("it needs `nsz`, since the sign of a zero may change");
    }
    Ok(())
}

/// Whether it turns one division into one product of its dividend, as `arcp` alone allows.
fn is_reciprocal(library: &Library, rule: &Rule) -> bool {
    let is_one = |side: &Term, wanted| {
        let is_such =
            |op| matches!(library.op(op).ideal().kind, ExprKind::Float(found, _) if found == wanted);
        matches!(side.kind, TermKind::Op { op, .. } if is_such(op)) && side.postorder().len() == 3
    };
    is_one(rule.left(), FloatPrimitive::Div) && is_one(rule.right(), FloatPrimitive::Mul)
}

/// Puts one side into normal form, and notes where it has a value.
struct Side<'a> {
    library: &'a Library,
    /// It has a value only where these are not zero.
    divisors: BTreeSet<Atom>,
    /// And only where these variables are not negative.
    non_negative: BTreeSet<usize>,
    /// For a right side, those of the left. It may need no others.
    known_non_negative: Option<&'a BTreeSet<usize>>,
    /// Whether it has more than products, quotients and negations, which agree on the sign of a zero.
    mixes_zeros: bool,
}

impl<'a> Side<'a> {
    fn new(library: &'a Library) -> Self {
        let (divisors, non_negative) = Default::default();
        Self { library, divisors, non_negative, known_non_negative: None, mixes_zeros: false }
    }

    fn term(&mut self, term: &Term) -> Option<Polynomial> {
        match &term.kind {
            TermKind::Variable(number) => Some(Polynomial::atom(Atom::Variable(*number))),
            TermKind::Constant(expr) => self.expr(expr, None),
            TermKind::Op { op, operands, .. } => {
                let op = self.library.op(*op);
                let is_total = op.poison().is_none() && op.undefined().is_none() && op.fast_math_flags() != 0;
                let operands = operands.iter().map(|it| self.term(it)).collect::<Option<Vec<_>>>()?;
                self.expr(op.ideal(), Some(&operands)).filter(|_| is_total)
            }
            _ => None,
        }
    }

    /// `operands` are an op's, if `expr` is its definition.
    fn expr(&mut self, expr: &Expr, operands: Option<&[Polynomial]>) -> Option<Polynomial> {
        match &expr.kind {
            ExprKind::Input(Input::Variable(number)) => Some(match operands {
                Some(operands) => operands[*number].clone(),
                None => Polynomial::atom(Atom::Variable(*number)),
            }),
            ExprKind::Decimal(bits) => {
                let number = f64::from_bits(*bits);
                self.mixes_zeros |= number == 0.0;
                (number.fract() == 0.0 && number.abs() <= GREATEST_LITERAL)
                    .then(|| Polynomial::number(number as i64))
            }
            ExprKind::Float(primitive, parts) => {
                let parts = parts.iter().map(|part| self.expr(part, operands)).collect::<Option<Vec<_>>>()?;
                self.apply(*primitive, &parts)
            }
            _ => None,
        }
    }

    fn apply(&mut self, primitive: FloatPrimitive, operands: &[Polynomial]) -> Option<Polynomial> {
        use FloatPrimitive::*;
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        self.mixes_zeros |= !matches!(primitive, Mul | Div | Neg);
        match primitive {
            Neg => a.negate(),
            Add => a.clone().add(b),
            Sub => b.negate()?.add(a),
            Mul => a.multiply(b),
            Fma => a.multiply(&operands[1])?.add(b),
            Div => a.multiply(&self.reciprocal(b)?),
            Abs => variable(a).map(|it| Polynomial::atom(Atom::Magnitude(it))),
            Sqrt => self.root(a),
            Exp | Exp2 | Exp10 => {
                let power = |(product, count): (&Product, &i64)| {
                    Some((Atom::Power(primitive.name(), product.clone()), count.checked_mul(2)?))
                };
                Some(Polynomial::term(1, a.0.iter().map(power).collect::<Option<_>>()?))
            }
            Log | Log2 | Log10 => logarithm(INVERSES.iter().find(|it| it.1 == primitive)?.0.name(), a),
            Sin | Cos => Some(Polynomial::atom(Atom::Function(primitive.name(), operands.to_vec()))),
            _ => None,
        }
    }

    fn reciprocal(&mut self, divisor: &Polynomial) -> Option<Polynomial> {
        let (sign, product) = divisor.as_term().filter(|(coefficient, _)| matches!(coefficient, 1 | -1))?;
        self.divisors.extend(product.keys().filter(|it| !matches!(it, Atom::Power(..))).cloned());
        let inverse = product.iter().map(|(atom, halves)| Some((atom.clone(), halves.checked_neg()?)));
        Some(Polynomial::term(sign, inverse.collect::<Option<_>>()?))
    }

    fn root(&mut self, square: &Polynomial) -> Option<Polynomial> {
        if self.known_non_negative.is_none() {
            self.non_negative.extend(variable(square));
        }
        let non_negative = self.known_non_negative.unwrap_or(&self.non_negative);
        let halved = |(atom, &halves): (&Atom, &i64)| match atom {
            Atom::Variable(it) if halves % 8 == 0 || halves % 2 == 0 && non_negative.contains(it) => {
                Some((atom.clone(), halves / 2))
            }
            Atom::Variable(it) if halves % 4 == 0 => Some((Atom::Magnitude(*it), halves / 2)),
            Atom::Power(..) if halves % 2 == 0 => Some((atom.clone(), halves / 2)),
            _ => None,
        };
        let (1, product) = square.as_term()? else { return None };
        product.iter().try_fold(Polynomial::number(1), |root, factor| {
            root.multiply(&Polynomial::term(1, Product::from([halved(factor)?])))
        })
    }
}

fn variable(polynomial: &Polynomial) -> Option<usize> {
    let Atom::Variable(number) = *polynomial.as_term()?.1.keys().next()? else { return None };
    (*polynomial == Polynomial::atom(Atom::Variable(number))).then_some(number)
}

/// The sum that `power` is the exponential of.
fn logarithm(exponential: &str, power: &Polynomial) -> Option<Polynomial> {
    let (1, product) = power.as_term()? else { return None };
    product.iter().try_fold(Polynomial::default(), |sum, (atom, halves)| match atom {
        Atom::Power(name, exponent) if *name == exponential && halves % 2 == 0 => {
            sum.add(&Polynomial::term(halves / 2, exponent.clone()))
        }
        _ => None,
    })
}
