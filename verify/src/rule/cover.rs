//! Finds a rule that already does all that another does.
//!
//! The general rule's left side must match the special one's, and its right side must then have the
//! special one's shape. That is syntax. The solver adds that its guards follow, that the constants
//! agree, and that it sets no fewer flags.

use std::time::{Duration, Instant};

use egret_rules::{
    Expr, Fact, Field, Input, Library, Rule, Scalar, Sort, Term as Pattern, TermKind, VariableKind,
};

use super::instance::Instance;
use crate::solve::{Answer, Effort, Solver};
use crate::term::{Term, Terms};

/// The widths at which the solver is asked.
const WIDTHS: [u16; 8] = [1, 2, 3, 4, 8, 16, 32, 64];

const TIME: Duration = Duration::from_secs(2);

/// How many ways of matching commutative ops are kept.
const MAX_MATCHES: usize = 64;

/// The first of `others` that fires wherever `rule` does, with the same result. All are of `library`,
/// or of one with the same ops. Guards and constants are compared at widths up to 64 that are powers
/// of two, and at 3.
pub fn covering_rule<'a>(
    library: &Library,
    rule: &Rule,
    others: impl IntoIterator<Item = &'a Rule>,
) -> Option<&'a Rule> {
    others.into_iter().find(|general| {
        let pair = Pair { library, general, special: rule };
        let same_root = !rule.is_sequence() && general.outline().root == rule.outline().root;
        if !same_root || general.purpose() != rule.purpose() || general.max_width() < rule.max_width() {
            return false;
        }
        let start = Match {
            types: vec![None; general.type_variables().len()],
            variables: vec![None; general.variables().len()],
            conditions: Vec::new(),
        };
        let left = pair.matches(general.left(), rule.left(), true, start);
        left.into_iter()
            .flat_map(|found| pair.matches(general.right(), rule.right(), false, found))
            .any(|found| pair.follows(&found))
    })
}

/// What a variable of the general rule is in the special one.
#[derive(Clone, Copy)]
enum Bound<'a> {
    Term(&'a Pattern),
    /// A constant or a flag.
    Number(&'a Expr),
}

/// What is left for the solver, each with the general rule's expression first.
#[derive(Clone, Copy)]
enum Condition<'a> {
    Same(&'a Expr, &'a Expr),
    /// The first flag is set if the second is.
    Keeps(Option<&'a Expr>, &'a Expr),
    /// The first flag, of a left side, is set only if the second is.
    Needs(&'a Expr, &'a Expr),
}

#[derive(Clone)]
struct Match<'a> {
    types: Vec<Option<Sort>>,
    variables: Vec<Option<Bound<'a>>>,
    conditions: Vec<Condition<'a>>,
}

struct Pair<'a> {
    library: &'a Library,
    general: &'a Rule,
    special: &'a Rule,
}

fn is_same(a: &Pattern, b: &Pattern) -> bool {
    let heads = match (&a.kind, &b.kind) {
        (TermKind::Variable(a), TermKind::Variable(b)) => a == b,
        (TermKind::Constant(a), TermKind::Constant(b)) => a == b,
        (TermKind::Poison, TermKind::Poison) => true,
        (TermKind::Op { op: a, flags: ours, .. }, TermKind::Op { op: b, flags: theirs, .. }) => {
            a == b && ours == theirs
        }
        _ => false,
    };
    heads && a.sort == b.sort && a.operands().iter().zip(b.operands()).all(|(a, b)| is_same(a, b))
}

impl<'a> Pair<'a> {
    fn matches(
        &self,
        general: &'a Pattern,
        special: &'a Pattern,
        is_left: bool,
        mut found: Match<'a>,
    ) -> Vec<Match<'a>> {
        let fits = match general.sort {
            Sort::Variable(number) => {
                *found.types[usize::from(number)].get_or_insert(special.sort) == special.sort
            }
            fixed => fixed == special.sort,
        };
        let agrees = fits
            && match (&general.kind, &special.kind) {
                (TermKind::Variable(number), _) => {
                    matches!(found.variables[*number].get_or_insert(Bound::Term(special)), Bound::Term(bound) if is_same(bound, special))
                }
                (TermKind::Constant(ours), TermKind::Constant(theirs)) => {
                    bind(ours, theirs, &mut found);
                    found.conditions.push(Condition::Same(ours, theirs));
                    true
                }
                (TermKind::Poison, TermKind::Poison) => true,
                (TermKind::Op { op, flags: ours, .. }, TermKind::Op { op: other, flags: theirs, .. })
                    if op == other =>
                {
                    let flag = |flags: &'a [(usize, Expr)], wanted| {
                        flags.iter().find(|it| it.0 == wanted).map(|it| &it.1)
                    };
                    for (number, set) in if is_left { ours } else { theirs } {
                        match (is_left, flag(theirs, *number)) {
                            (true, None) if set.kind == egret_rules::ExprKind::Literal(1) => {
                                return Vec::new();
                            }
                            (true, None) => {}
                            (true, Some(other)) => {
                                bind(set, other, &mut found);
                                found.conditions.push(Condition::Needs(set, other));
                            }
                            (false, _) => found.conditions.push(Condition::Keeps(flag(ours, *number), set)),
                        }
                    }
                    return self.operands(
                        general,
                        special,
                        self.library.op(*op).is_commutative(),
                        is_left,
                        found,
                    );
                }
                _ => false,
            };
        if agrees { vec![found] } else { Vec::new() }
    }

    fn operands(
        &self,
        general: &'a Pattern,
        special: &'a Pattern,
        commutes: bool,
        is_left: bool,
        found: Match<'a>,
    ) -> Vec<Match<'a>> {
        let in_order = |theirs: Vec<&'a Pattern>| {
            general.operands().iter().zip(theirs).fold(vec![found.clone()], |so_far, (ours, theirs)| {
                so_far
                    .into_iter()
                    .flat_map(|it| self.matches(ours, theirs, is_left, it))
                    .take(MAX_MATCHES)
                    .collect()
            })
        };
        let mut all = in_order(special.operands().iter().collect());
        if commutes {
            all.extend(in_order(special.operands().iter().rev().collect()));
        }
        all
    }

    fn follows(&self, found: &Match) -> bool {
        let mut combinations = vec![Vec::new()];
        for kinds in self.special.type_variables() {
            let pool = WIDTHS
                .map(Scalar::Int)
                .into_iter()
                .chain([Scalar::Float(egret_rules::Format::Single), Scalar::Pointer]);
            let admitted =
                pool.filter(|&scalar| kinds.admits(scalar) && scalar.width() <= self.special.max_width());
            combinations = admitted
                .flat_map(|last| combinations.iter().map(move |front| [front, &[last][..]].concat()))
                .collect();
        }
        let mut solver = Solver::new(Instant::now() + TIME, false);
        combinations.iter().all(|types| {
            let mut terms = Terms::new();
            self.gap(&mut terms, found, types)
                .is_some_and(|gap| matches!(solver.find(&mut terms, gap, Effort::QUICK), Answer::Impossible))
        })
    }

    /// When the special rule fires at `types`, and the general one does not do the same.
    fn gap(&self, terms: &mut Terms, found: &Match, types: &[Scalar]) -> Option<Term> {
        let (library, special) = (self.library, self.special);
        if !special.left().is_well_typed(library, types) || !special.right().is_well_typed(library, types) {
            return Some(Term::FALSE);
        }
        let general_types: Vec<Scalar> =
            found.types.iter().map(|sort| Some((*sort)?.resolve(types))).collect::<Option<_>>()?;
        if !self
            .general
            .type_variables()
            .iter()
            .zip(&general_types)
            .all(|(kinds, &scalar)| kinds.admits(scalar))
        {
            return None;
        }
        let (unknowns, facts) = (Instance { library, rule: special, types }.unknowns(terms), special.facts());
        let fact_of =
            |fact: Fact, variable| Some(unknowns.facts[facts.iter().position(|&it| it == (fact, variable))?]);
        let theirs = |terms: &mut Terms, expr: &Expr| {
            expr.evaluate(terms, types, Field::Bits, &|_, input, _| match input {
                Input::Fact(fact, variable) => fact_of(fact, variable).unwrap_or(Term::FALSE),
                Input::Variable(variable) => unknowns.variables[variable].bits,
                _ => Term::FALSE,
            })
        };
        // Of a flag or a fact that the special rule does not ask about, nothing is known.
        let ours = |terms: &mut Terms, expr: &Expr| {
            expr.evaluate(terms, &general_types, Field::Bits, &|terms, input, _| {
                let (Input::Variable(variable) | Input::Fact(_, variable)) = input else {
                    return Term::FALSE;
                };
                let known = match (input, found.variables[variable]) {
                    (Input::Variable(_), Some(Bound::Number(expr))) => Some(theirs(terms, expr)),
                    (
                        Input::Fact(fact, _),
                        Some(Bound::Term(Pattern { kind: TermKind::Variable(other), .. })),
                    ) => fact_of(fact, *other),
                    _ => None,
                };
                let declared = &self.general.variables()[variable];
                let sort =
                    if let Input::Fact(fact, _) = input { fact.sort(declared.sort) } else { declared.sort };
                let width = if declared.kind == VariableKind::Flag {
                    1
                } else {
                    sort.resolve(&general_types).width()
                };
                known.unwrap_or_else(|| terms.unknown(&format!("{input:?}"), crate::term::plain(width), &[]))
            })
        };
        let mut required: Vec<Term> = self.general.guards().iter().map(|guard| ours(terms, guard)).collect();
        for &condition in &found.conditions {
            let (Condition::Same(_, second) | Condition::Keeps(_, second) | Condition::Needs(_, second)) =
                condition;
            let first = match condition {
                Condition::Same(first, _) | Condition::Keeps(Some(first), _) | Condition::Needs(first, _) => {
                    ours(terms, first)
                }
                Condition::Keeps(None, _) => Term::FALSE,
            };
            let second = theirs(terms, second);
            required.push(match condition {
                Condition::Same(..) => terms.equal(first, second),
                Condition::Keeps(..) => terms.implies(second, first),
                Condition::Needs(..) => terms.implies(first, second),
            });
        }
        let (applies, required) =
            (special.evaluate(library, terms, types, &unknowns)?.applies, terms.all(required));
        Some(terms.unless(applies, required))
    }
}

/// Binds `ours`, if it is a variable that is met for the first time.
fn bind<'a>(ours: &Expr, theirs: &'a Expr, found: &mut Match<'a>) {
    if let egret_rules::ExprKind::Input(Input::Variable(number)) = ours.kind {
        found.variables[number].get_or_insert(Bound::Number(theirs));
    }
}
