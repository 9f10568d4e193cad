//! Decides whether a goal can hold, trying cheap ways before dear ones.
//!
//! Each way gets a budget of work, and if none succeeds, all get a larger one. So short of the
//! deadline an answer does not depend on the machine. A model counts only once it has been
//! evaluated.

mod choices;
mod circuit;
mod diagram;
mod integers;
mod laws;
mod readable;
mod reduce;
mod sample;
mod sat;
mod smtlib;
mod soft_float;
mod split;
#[cfg(test)]
mod tests;
mod weaken;
mod z3;

use std::time::Instant;

use egret_rules::Primitive::{Sdiv, SmulOverflows, Srem};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::choices::{Choice, Problem};
pub(crate) use self::integers::LEAST_SYMBOLIC;
use self::integers::Reading;
use self::reduce::Removed;
use self::z3::Theory;
pub use self::z3::check_solver;
use crate::term::{Model, Op, Term, Terms};

/// Each level of effort allows this many times the work of the last.
const GROWTH: u64 = 6;

/// The work at the lowest level, each about a millisecond's; Z3 needs more to start.
const SAMPLES: u64 = 12;
const CONFLICTS: u64 = 150;
const Z3_STEPS: u64 = 12_000;

/// For each level. A diagram that is not small is mostly hopeless, so these grow slowly, and end.
const DIAGRAM_STEPS: [u64; 5] = [40_000, 200_000, 800_000, 3_000_000, 10_000_000];

/// A goal of more terms is first tried without those that lie deep in it.
const LARGE_GOAL: usize = 200;
const SHALLOW_DEPTHS: [u32; 4] = [4, 7, 12, 20];

/// How often a case may be split again.
const MAX_SPLITS: u32 = 6;

#[derive(Debug)]
pub(crate) enum Answer {
    Impossible,
    Found(Model),
    Unknown,
}

/// The highest level that a search may go to.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Effort(pub u32);

impl Effort {
    /// Some hundredths of a second.
    pub const QUICK: Self = Self(2);
    /// Until the deadline.
    pub const FULL: Self = Self(20);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    Diagram,
    Weakened,
    Sat,
    Alternatives,
    Integers,
    Values,
    OtherIntegers,
    Floats,
}

const METHODS: [Method; 8] = {
    use Method::*;
    [Diagram, Weakened, Sat, Values, Alternatives, Integers, OtherIntegers, Floats]
};

pub(crate) struct Solver {
    pub deadline: Instant,
    /// Whether every goal goes to Z3 as it is.
    only_z3: bool,
    /// Sets apart goals that are alike, such as one part of a rule at one width after another.
    family: (usize, usize),
    /// What last worked, and at which level, for each family and depth of splitting.
    favourites: FxHashMap<((usize, usize), u32), (Method, u32)>,
    /// Cases that need no second look at a higher level.
    impossible: FxHashSet<Term>,
}

impl Solver {
    pub fn new(deadline: Instant, only_z3: bool) -> Self {
        Self {
            deadline,
            only_z3,
            family: (0, 0),
            favourites: Default::default(),
            impossible: FxHashSet::default(),
        }
    }

    pub fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Looks for a model of `goal`.
    pub fn find(&mut self, terms: &mut Terms, goal: Term, effort: Effort) -> Answer {
        if goal == Term::FALSE {
            return Answer::Impossible;
        }
        self.impossible.clear();
        if !self.only_z3 && self.is_impossible_near_the_top(terms, goal, effort) {
            return Answer::Impossible;
        }
        if self.is_late() {
            return Answer::Unknown;
        }
        if reduce::has_too_many_uses(terms, goal) {
            return sample::find(terms, goal, SAMPLES as u32, 0).map_or(Answer::Unknown, Answer::Found);
        }
        let mut removed = Removed::default();
        let reduced = if self.only_z3 { goal } else { reduce::propagate(terms, goal, &mut removed) };
        let plain = reduce::without_functions(terms, reduced, &mut removed);
        let mut answer = Answer::Unknown;
        for level in if self.only_z3 { effort.0 } else { 0 }..=effort.0 {
            answer = self.decide(terms, plain, level, 0);
            if !matches!(answer, Answer::Unknown) || self.is_late() {
                break;
            }
        }
        let Answer::Found(mut model) = answer else { return answer };
        removed.restore(terms, &mut model);
        debug_assert!(model.satisfies(terms, goal));
        if model.satisfies(terms, goal) { Answer::Found(model) } else { Answer::Unknown }
    }

    /// In a large goal, what two programs have in common lies deep, and how they differ lies on top.
    fn is_impossible_near_the_top(&mut self, terms: &mut Terms, goal: Term, effort: Effort) -> bool {
        if !terms.has_more_than(goal, LARGE_GOAL) {
            return false;
        }
        for depth in SHALLOW_DEPTHS {
            let (weaker, mut removed) = (weaken::forget_below(terms, goal, depth), Removed::default());
            if weaker == goal || self.is_late() || reduce::has_too_many_uses(terms, weaker) {
                break;
            }
            let weaker = reduce::propagate(terms, weaker, &mut removed);
            let weaker = reduce::without_functions(terms, weaker, &mut removed);
            let mut answers = (0..=effort.0.min(1)).map(|level| self.decide(terms, weaker, level, 0));
            if let Some(Answer::Impossible) = answers.find(|answer| !matches!(answer, Answer::Unknown)) {
                return true;
            }
        }
        false
    }

    /// Whether a problem of one stand-in width has no model at any width from [`LEAST_SYMBOLIC`] up.
    /// If so, returns the scripts that show it.
    pub fn rule_out_in_integers(
        &mut self,
        terms: &mut Terms,
        problem: &Problem,
        effort: Effort,
    ) -> Option<Vec<String>> {
        terms.cone(&problem.goals).into_iter().find(|&term| weaken::is_nonlinear(terms, term))?;
        let rule_out = |&goal: &Term| {
            (!self.is_late()).then_some(())?;
            let (reading, steps) = (likely_reading(terms, goal), Z3_STEPS * GROWTH.pow(effort.0));
            let goal = reduce::propagate(terms, goal, &mut Removed::default());
            let script = integers::script(terms, goal, reading)?;
            let answer = z3::decide(terms, goal, Theory::Integers, &script, steps, self.deadline);
            matches!(answer, Answer::Impossible).then_some(script)
        };
        problem.goals.iter().filter(|&&goal| goal != Term::FALSE).map(rule_out).collect()
    }

    /// Decides a problem without choices by diagrams alone, which is all that stays cheap on very wide
    /// words. The hard ops are tried as unknowns first.
    pub fn win_by_diagram(&mut self, terms: &mut Terms, problem: &Problem, effort: Effort) -> Answer {
        let steps = DIAGRAM_STEPS[effort.0 as usize];
        for &goal in &problem.goals {
            if self.is_late() {
                return Answer::Unknown;
            }
            let mut removed = Removed::default();
            let goal = reduce::propagate(terms, goal, &mut removed);
            let weaker = weaken::forget_hard_ops(terms, goal);
            let weaker = reduce::without_functions(terms, weaker, &mut Removed::default());
            let answer = diagram::decide(terms, weaker, steps);
            match answer {
                Answer::Impossible => {}
                Answer::Found(mut model) if model.satisfies(terms, goal) => {
                    removed.restore(terms, &mut model);
                    return Answer::Found(model);
                }
                _ => return Answer::Unknown,
            }
        }
        Answer::Impossible
    }

    fn decide(&mut self, terms: &mut Terms, goal: Term, level: u32, depth: u32) -> Answer {
        if self.only_z3 {
            let (script, steps) =
                (smtlib::script(terms, goal, &[]), Z3_STEPS.saturating_mul(GROWTH.saturating_pow(level + 2)));
            return match z3::decide(terms, goal, Theory::Bits, &script, steps, self.deadline) {
                Answer::Found(model) if !model.satisfies(terms, goal) => Answer::Unknown,
                answer => answer,
            };
        }
        if self.impossible.contains(&goal) {
            return Answer::Impossible;
        }
        let mut removed = Removed::default();
        let reduced = reduce::propagate(terms, goal, &mut removed);
        let mut answer = self.try_each_method(terms, reduced, level, depth);
        match &mut answer {
            Answer::Found(model) => removed.restore(terms, model),
            Answer::Impossible => drop(self.impossible.insert(goal)),
            Answer::Unknown => {}
        }
        answer
    }

    fn try_each_method(&mut self, terms: &mut Terms, goal: Term, level: u32, depth: u32) -> Answer {
        if goal == Term::FALSE {
            return Answer::Impossible;
        }
        let rounds = if depth == 0 { SAMPLES * GROWTH.pow(level.min(3)) } else { 1 };
        if let Some(model) = sample::find(terms, goal, rounds as u32, level.into()) {
            return Answer::Found(model);
        }
        let cone = terms.cone(&[goal]);
        let has = |test: fn(&Terms, Term) -> bool| cone.iter().any(|&term| test(terms, term));
        let has_floats = has(|terms, term| matches!(terms[term].op, Op::Arithmetic(..)));
        let (is_hard, is_nonlinear) = (has(weaken::is_hard), has(weaken::is_nonlinear));
        let has_wide_product = has(weaken::is_wide_product);
        let applies = |&(method, level): &(Method, u32)| match method {
            Method::Diagram => !has_floats && !has_wide_product && (level < 3 || !is_hard),
            Method::Sat => !has_floats && (level > 0 || !has_wide_product),
            Method::Weakened => is_hard && depth < MAX_SPLITS,
            Method::Alternatives | Method::Values => is_hard && level > 0 && depth < MAX_SPLITS,
            Method::Integers => is_nonlinear && (level > 0 || has_wide_product) && !has_floats,
            Method::OtherIntegers => is_nonlinear && level > 2 && !has_floats,
            Method::Floats => has_floats && level > 0 && depth < MAX_SPLITS,
        };
        let favourite =
            self.favourites.get(&(self.family, depth)).map(|&(method, theirs)| (method, theirs.max(level)));
        let first = favourite.filter(|favourite| level == 0 || favourite.1 == level);
        let rest = METHODS.into_iter().map(|method| (method, level)).filter(|&it| Some(it) != favourite);
        for (method, level) in first.into_iter().chain(rest).filter(applies) {
            if self.is_late() {
                break;
            }
            let answer = self.attempt(terms, goal, method, level, depth);
            if !matches!(answer, Answer::Unknown) {
                self.favourites.insert((self.family, depth), (method, level));
                return answer;
            }
        }
        Answer::Unknown
    }

    fn attempt(&mut self, terms: &mut Terms, goal: Term, method: Method, level: u32, depth: u32) -> Answer {
        let scale = GROWTH.saturating_pow(level);
        let ask_z3 = |terms: &Terms, theory, script: &str| {
            z3::decide(terms, goal, theory, script, Z3_STEPS.saturating_mul(scale), self.deadline)
        };
        let answer = match method {
            Method::Diagram => DIAGRAM_STEPS
                .get(level as usize)
                .map_or(Answer::Unknown, |&steps| diagram::decide(terms, goal, steps)),
            Method::Sat => sat::decide(terms, goal, CONFLICTS.saturating_mul(scale), self.deadline),
            Method::Floats => match soft_float::expand(terms, goal) {
                expanded if expanded == goal => Answer::Unknown,
                expanded => self.decide(terms, expanded, level, depth + 1),
            },
            Method::Integers | Method::OtherIntegers => {
                let is_signed =
                    (likely_reading(terms, goal) == Reading::Signed) == (method == Method::Integers);
                let script = integers::script(
                    terms,
                    goal,
                    if is_signed { Reading::Signed } else { Reading::Unsigned },
                );
                script.map_or(Answer::Unknown, |script| ask_z3(terms, Theory::Integers, &script))
            }
            Method::Weakened => {
                let informed = laws::with_laws(terms, goal);
                let weaker = weaken::forget_hard_ops(terms, informed);
                if reduce::has_too_many_uses(terms, weaker) {
                    return Answer::Unknown;
                }
                let weaker = reduce::without_functions(terms, weaker, &mut Removed::default());
                self.decide(terms, weaker, level, MAX_SPLITS)
            }
            Method::Alternatives | Method::Values => {
                let cases = if method == Method::Values {
                    split::by_value(terms, goal)
                } else {
                    split::by_alternative(terms, goal)
                };
                cases.map_or(Answer::Unknown, |cases| self.decide_each(terms, &cases, level, depth + 1))
            }
        };
        match answer {
            Answer::Found(model) if !model.satisfies(terms, goal) => Answer::Unknown,
            answer => answer,
        }
    }

    fn decide_each(&mut self, terms: &mut Terms, cases: &[Term], level: u32, depth: u32) -> Answer {
        for &case in cases {
            let mut answers = (0..=level).map(|level| self.decide(terms, case, level, depth));
            match answers.find(|answer| !matches!(answer, Answer::Unknown)) {
                Some(Answer::Impossible) => {}
                other => return other.unwrap_or(Answer::Unknown),
            }
        }
        Answer::Impossible
    }
}

fn likely_reading(terms: &Terms, goal: Term) -> Reading {
    let is_signed = |&term: &Term| matches!(terms[term].op, Op::Primitive(Sdiv | Srem | SmulOverflows));
    if terms.cone(&[goal]).iter().any(is_signed) { Reading::Signed } else { Reading::Unsigned }
}
