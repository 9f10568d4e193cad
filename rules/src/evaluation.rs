//! What the two sides of a rule yield for given values of its variables.

use crate::expr::{Domain, Expr, Fact, Field, Input};
use crate::float::Floats;
use crate::library::Library;
use crate::op::{Outcome, Value};
use crate::primitive::Primitive;
use crate::rule::{Rule, Term, TermKind};
use crate::types::Scalar;

/// Values for everything that a rule leaves open.
#[derive(Clone, Debug)]
pub struct Assignment<B> {
    /// One for each of [`Rule::variables`].
    pub variables: Vec<Value<B>>,
    /// One for each of [`Rule::facts`].
    pub facts: Vec<B>,
    /// One for each of [`Rule::choices`].
    pub choices: Vec<Value<B>>,
}

/// A rule under an [`Assignment`].
#[derive(Clone, Debug)]
pub struct Evaluation<B> {
    /// Whether both sides are well typed, the facts are true of the variables, and the guards hold.
    pub applies: B,
    /// The left side.
    pub left: Outcome<B>,
    /// The right side.
    pub right: Outcome<B>,
    /// What each of [`Rule::terms`] gives.
    pub steps: Vec<Outcome<B>>,
}

impl Rule {
    /// Evaluates one lane of both sides, or gives `None` if `types` are not of the right kinds
    /// or the rule is a sequence.
    #[doc(hidden)]
    pub fn evaluate<D: Domain>(
        &self,
        library: &Library,
        domain: &mut D,
        types: &[Scalar],
        assignment: &Assignment<D::Bits>,
    ) -> Option<Evaluation<D::Bits>> {
        let facts = self.facts();
        let mut applies = domain.constant(1, 1);
        let well_typed = applies.clone();
        let mut run =
            Run { library, types, assignment, facts: &facts, choices_made: 0, well_typed, steps: Vec::new() };
        for (&(fact, variable), claim) in facts.iter().zip(&assignment.facts) {
            let scalar = self.variables()[variable].sort.resolve(types);
            let holds = fact_holds(domain, fact, claim.clone(), &assignment.variables[variable], scalar);
            applies = domain.logic(Primitive::And, &[applies, holds]);
        }
        for guard in self.guards() {
            let holds = run.expr(domain, guard);
            applies = domain.logic(Primitive::And, &[applies, holds]);
        }
        let (left, right) = (run.term(domain, self.left())?, run.term(domain, self.right())?);
        let applies = domain.logic(Primitive::And, &[run.well_typed, applies]);
        Some(Evaluation { applies, left, right, steps: run.steps })
    }
}

pub(crate) fn fact_holds<D: Domain>(
    domain: &mut D,
    fact: Fact,
    claim: D::Bits,
    value: &Value<D::Bits>,
    scalar: Scalar,
) -> D::Bits {
    use Primitive::{And, Eq, Not, Or, Slt, Ult};
    let (bits, width) = (value.bits.clone(), scalar.width());
    let (order, pair) = match fact {
        Fact::NeverPoison => {
            let broken = domain.logic(And, &[claim, value.poison.clone()]);
            return domain.logic(Not, &[broken]);
        }
        Fact::KnownZeros | Fact::KnownOnes => {
            let expected = if fact == Fact::KnownOnes { claim.clone() } else { domain.constant(width, 0) };
            let masked = domain.apply(And, width, width, &[bits, claim]);
            let holds = domain.apply(Eq, width, 1, &[masked, expected]);
            return domain.logic(Or, &[value.poison.clone(), holds]);
        }
        Fact::AtMostOneBit => {
            let (zero, minus_one) = (domain.constant(width, 0), domain.constant(width, u128::MAX));
            let less = domain.apply(Primitive::Add, width, width, &[bits.clone(), minus_one]);
            let higher_bits = domain.apply(And, width, width, &[bits, less]);
            let is_true = domain.apply(Eq, width, 1, &[higher_bits, zero]);
            let is_unclaimed = domain.logic(Not, &[claim]);
            let holds = domain.logic(Or, &[is_unclaimed, is_true]);
            return domain.logic(Or, &[value.poison.clone(), holds]);
        }
        Fact::Classes => {
            let format = scalar.format().expect("the type checker asks for a float");
            let holds = Floats(domain, format).is_among(&bits, &claim);
            return domain.logic(Or, &[value.poison.clone(), holds]);
        }
        Fact::UnsignedMin => (Ult, [bits, claim]),
        Fact::UnsignedMax => (Ult, [claim, bits]),
        Fact::SignedMin => (Slt, [bits, claim]),
        Fact::SignedMax => (Slt, [claim, bits]),
    };
    let outside = domain.apply(order, width, 1, &pair);
    let holds = domain.logic(Not, &[outside]);
    domain.logic(Or, &[value.poison.clone(), holds])
}

struct Run<'a, B> {
    library: &'a Library,
    types: &'a [Scalar],
    assignment: &'a Assignment<B>,
    facts: &'a [(Fact, usize)],
    choices_made: usize,
    well_typed: B,
    steps: Vec<Outcome<B>>,
}

impl<B: Clone> Run<'_, B> {
    fn expr<D: Domain<Bits = B>>(&self, domain: &mut D, expr: &Expr) -> B {
        expr.evaluate(domain, self.types, Field::Bits, &|_, input, _| match input {
            Input::Fact(fact, variable) => {
                let position = self.facts.iter().position(|&read| read == (fact, variable));
                self.assignment.facts[position.expect("`Rule::facts` lists every fact that is read")].clone()
            }
            Input::Variable(variable) => self.assignment.variables[variable].bits.clone(),
            Input::Flag(_) | Input::Frozen(_) | Input::Free => unreachable!("only a definition has these"),
        })
    }

    fn term<D: Domain<Bits = B>>(&mut self, domain: &mut D, term: &Term) -> Option<Outcome<B>> {
        let outcome = self.outcome(domain, term)?;
        self.steps.push(outcome.clone());
        Some(outcome)
    }

    fn outcome<D: Domain<Bits = B>>(&mut self, domain: &mut D, term: &Term) -> Option<Outcome<B>> {
        let no = domain.constant(1, 0);
        let value = match &term.kind {
            TermKind::Variable(variable) => self.assignment.variables[*variable].clone(),
            TermKind::Constant(expr) => Value::integer(self.expr(domain, expr), no.clone()),
            TermKind::Sequence(_) | TermKind::Step(..) => return None,
            TermKind::Poison => Value::integer(
                domain.constant(term.sort.resolve(self.types).width(), 0),
                domain.constant(1, 1),
            ),
            TermKind::Op { op, flags, operands } => {
                let definition = self.library.op(*op);
                let mut flag_bits = vec![no.clone(); definition.flags.len()];
                for (flag, set) in flags {
                    flag_bits[*flag] = self.expr(domain, set);
                }
                let mut undefined = no;
                let mut values = Vec::new();
                for operand in operands {
                    let outcome = self.term(domain, operand)?;
                    undefined = domain.logic(Primitive::Or, &[undefined, outcome.undefined]);
                    values.push(outcome.value);
                }
                let choice = self.assignment.choices.get(self.choices_made);
                self.choices_made += usize::from(definition.choice_type(term.sort).is_some());
                let types =
                    definition.bind(&term.operand_types(self.types), term.sort.resolve(self.types))?;
                let conditions = [self.well_typed.clone(), definition.admits_widths(domain, &types)];
                self.well_typed = domain.logic(Primitive::And, &conditions);
                let outcome = definition.evaluate(domain, &types, &flag_bits, &values, choice);
                let undefined = domain.logic(Primitive::Or, &[undefined, outcome.undefined]);
                return Some(Outcome { value: outcome.value, undefined });
            }
        };
        Some(Outcome { value, undefined: no })
    }
}
