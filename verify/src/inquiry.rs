//! One rule's or one function's time with the solver: its settings, and what it leaves behind.

use std::time::{Duration, Instant};

use crate::counterexample::Counterexample;
use crate::solve::{Answer, Problem, Solver};
use crate::term::Terms;

/// Settings for proofs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How long one rule may take over all its types, or one function.
    pub timeout: Duration,
    /// How often a loop is unrolled where induction does not apply.
    pub unroll: u32,
    /// Whether Z3 decides each query as it stands, without any help from Egret's own procedures.
    pub only_z3: bool,
    /// Whether [`Finding::queries`] is filled in.
    #[doc(hidden)]
    pub keep_queries: bool,
    /// Whether a counterexample is made small and comes with [`Counterexample::mends`].
    #[doc(hidden)]
    pub explain: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(60),
            unroll: 8,
            only_z3: false,
            keep_queries: false,
            explain: true,
        }
    }
}

/// What the verifier found.
#[derive(Clone, Debug)]
pub enum Verdict<P> {
    /// It is right, in the sense and to the extent that `P` says.
    Proved(P),
    /// It is wrong.
    Refuted(Box<Counterexample>),
    /// Neither, for this reason.
    Unknown(String),
}

/// A question that was put, for another solver to answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// What sets it apart from the others about the same rule or function, such as its types.
    pub name: String,
    /// SMT-LIB, with Egret's answer as its `:status`. Nothing in it has been simplified.
    pub script: String,
}

/// A verdict, and the queries behind it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding<P> {
    /// The verdict.
    pub verdict: Verdict<P>,
    /// Empty unless [`Options::keep_queries`] is set.
    #[doc(hidden)]
    pub queries: Vec<Query>,
}

pub(crate) struct Inquiry {
    pub options: Options,
    pub solver: Solver,
    queries: Vec<Query>,
}

/// The parts that are not empty, as the name of a query.
pub(crate) fn joined(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

impl Inquiry {
    pub fn new(options: Options) -> Self {
        let deadline = Instant::now() + options.timeout.min(Duration::from_secs(u32::MAX.into()));
        Self { options, solver: Solver::new(deadline, options.only_z3), queries: Vec::new() }
    }

    pub fn terms(&self) -> Terms {
        let mut terms = Terms::new();
        terms.is_verbatim = self.options.only_z3;
        terms
    }

    pub fn why_unknown(&self) -> String {
        if self.solver.is_late() { "timed out" } else { "the solver gave up" }.to_owned()
    }

    /// Settings for a side question, which has at most `most` of the time that is left.
    pub fn aside(&self, most: Duration) -> Options {
        let timeout = self.solver.deadline.saturating_duration_since(Instant::now()).min(most);
        Options { timeout, keep_queries: false, explain: false, ..self.options }
    }

    /// Keeps a query, if they are wanted. `pose` must state the problem that `answer` is to.
    pub fn record(&mut self, name: &str, answer: &Answer, pose: impl FnOnce(&mut Terms) -> Option<Problem>) {
        if self.options.keep_queries {
            let mut terms = Terms::new();
            terms.is_verbatim = true;
            if let Some(problem) = pose(&mut terms) {
                self.record_script(name, answer, &problem.script(&mut terms));
            }
        }
    }

    pub fn record_script(&mut self, name: &str, answer: &Answer, script: &str) {
        let status = match answer {
            Answer::Impossible => "unsat",
            Answer::Found(_) => "sat",
            Answer::Unknown => "unknown",
        };
        let script = || format!("(set-logic ALL)\n(set-info :status {status})\n{script}(check-sat)\n");
        self.queries
            .extend(self.options.keep_queries.then(|| Query { name: name.to_owned(), script: script() }));
    }

    /// Runs `ask`, and puts `prefix` before the names of its queries.
    pub fn under<T>(&mut self, prefix: &str, ask: impl FnOnce(&mut Self) -> T) -> T {
        let (first, result) = (self.queries.len(), ask(self));
        self.queries[first..].iter_mut().for_each(|query| query.name = joined(&[prefix, &query.name]));
        result
    }

    pub fn conclude<P>(self, verdict: Verdict<P>) -> Finding<P> {
        Finding { verdict, queries: self.queries }
    }
}
