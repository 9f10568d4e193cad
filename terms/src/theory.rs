//! Declarations and rules, as read from files.

use std::ops::Range;
use std::sync::Arc;

use egret_ir::{Diagnostic, Diagnostics, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::known::Signs;
use crate::number::{Number, Sort};
use crate::read;
use crate::term::{Definition, Meaning, Operator, Term};

const DEFAULT_COST: f64 = 1.0;

/// The sorts, operators, costs and rules of some files.
#[derive(Debug, Default)]
pub struct Theory {
    /// Whether anything is said about sorts. If not, no name has a meaning.
    pub(crate) has_sorts: bool,
    pub(crate) default_sort: Option<Sort>,
    pub(crate) sorts: FxHashSet<Arc<str>>,
    pub(crate) operators: FxHashMap<String, Declaration>,
    /// What users' analyses tell, with the meaning of each that has one.
    pub(crate) facts: FxHashMap<String, Option<Declaration>>,
    /// By name, `:literal` or `:symbol`.
    pub(crate) costs: FxHashMap<String, f64>,
    pub(crate) assumptions: FxHashMap<String, Signs>,
    pub(crate) rules: Vec<Rule>,
}

#[derive(Debug)]
pub(crate) struct Declaration {
    pub operands: Vec<Sort>,
    pub sort: Sort,
    pub definition: Option<Arc<Definition>>,
}

impl Theory {
    /// Reads files of rules. Their declarations hold in all of them.
    pub fn read(sources: &[Source]) -> Result<Self, Diagnostics> {
        read::theory(sources)
    }

    /// Whether `source` has a form that only rules on terms have, such as `(language terms)`.
    #[doc(hidden)]
    pub fn recognises(source: &Source) -> bool {
        read::is_about_terms(source)
    }

    /// Reads one term from each source. They get one sort, and a symbol is the same in all.
    pub fn terms<const N: usize>(&self, sources: [&Source; N]) -> Result<[Term; N], Diagnostic> {
        Ok(read::terms(self, &sources)?.try_into().expect("each source gives one term"))
    }

    /// The rules, in the order of the files.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub(crate) fn default_sort(&self) -> Sort {
        self.default_sort.clone().unwrap_or_else(Sort::universal)
    }

    pub(crate) fn operator(
        &self,
        name: &str,
        operands: Box<[Sort]>,
        sort: Sort,
        meaning: Meaning,
    ) -> Operator {
        let kind = match meaning {
            Meaning::Literal(_) => self.costs.get(":literal"),
            Meaning::Symbol(_) => self.costs.get(":symbol"),
            _ => None,
        };
        let cost = self.costs.get(name).or(kind).copied().unwrap_or(DEFAULT_COST);
        Operator { name: name.into(), operands, sort, meaning, cost }
    }

    pub(crate) fn literal(&self, value: Number, sort: Sort) -> Operator {
        self.operator(&sort.show(&value), Box::default(), sort, Meaning::Literal(value))
    }
}

/// A condition on a rule's variables.
#[derive(Debug)]
pub(crate) enum Guard {
    Signs(usize, Signs),
    Constant(usize),
    Symbol(usize),
    Different(usize, usize),
    /// Its variables are constants, and it comes to true.
    Holds(Term),
    /// What a user's analysis says, with its meaning if it has one.
    Fact(String, Vec<usize>, Option<Arc<Definition>>),
}

impl Guard {
    /// The variables whose values it says something about.
    pub fn subjects(&self) -> Vec<usize> {
        match self {
            Self::Signs(variable, _) => vec![*variable],
            Self::Holds(term) => term.parts.iter().filter_map(|it| it.head.variable()).collect(),
            Self::Fact(_, variables, _) => variables.clone(),
            Self::Constant(_) | Self::Symbol(_) | Self::Different(..) => Vec::new(),
        }
    }
}

/// An equation, to be used from left to right or both ways.
#[derive(Debug)]
pub struct Rule {
    pub(crate) name: String,
    pub(crate) source: Source,
    pub(crate) span: Range<usize>,
    pub(crate) line: usize,
    pub(crate) variables: Vec<(String, Sort)>,
    pub(crate) sides: [Term; 2],
    pub(crate) guards: Vec<Guard>,
    pub(crate) is_both_ways: bool,
    /// Whether its theory says anything about sorts.
    pub(crate) has_sorts: bool,
}

impl Rule {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its file and line, as `ring.rules:3`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.source.name(), self.line)
    }

    /// An error that points at it.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.span.clone(), message)
    }

    /// The variables that must be known to be defined. A proof is about defined ones, and any other
    /// makes both sides undefined if it is.
    pub(crate) fn fragile_variables(&self) -> Vec<usize> {
        let [left, right] = self.sides.each_ref().map(Term::strict_variables);
        (0..self.variables.len()).filter(|it| !left.contains(it) || !right.contains(it)).collect()
    }
}
