//! Completes a draft on numbers: fills its holes, and learns its guard from labelled points.

use egret_rules::{Library, signed};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bank::Bank;
use super::draft::{Draft, Kind, Part, Symbol};
use super::formula::{Formula, Point};
use super::guard::{BATCH, Learner, RIGHT_POINTS};
use super::holes;
use super::points::Sampler;
use super::tester::{GLANCE, Label, Row, SCRUTINY, Tester};

/// How many points are drawn at first, and for each guard to put it to the test.
const POINTS: usize = 1200;
const DRAWS_AGAINST_A_GUARD: usize = 4000;

/// How many of the points that pass a guard get a closer look.
const SCRUTINISED: usize = 260;

/// How often a guard is learnt again from the wrong points that it let pass.
const MAX_ROUNDS: usize = 9;

/// How many ways to fill the holes get a guard.
const FILLINGS: usize = 2;

/// A guard of the smallest tests that lets this share of the right points pass is not improved on.
const GOOD_SHARE: f64 = 0.8;

/// A constant counts as free if it takes this many values beside 0, 1 and -1.
const LEAST_VALUES: usize = 3;

pub(super) struct Search<'a> {
    library: &'a Library,
    pub draft: Draft,
    pub tester: Tester<'a>,
    sampler: Sampler,
    /// The label that a point needs to count in a guard's favour: that of the example.
    pub wanted: Label,
    /// Each with its label so far, and the number of inputs that this rests on.
    points: Vec<(Point, Label, u32)>,
    seen: FxHashSet<Point>,
}

impl<'a> Search<'a> {
    /// `None` if no guard was found.
    pub fn new(library: &'a Library, draft: &Draft) -> Option<Self> {
        let mut tester = Tester::new(library, draft);
        let (mut sampler, bank) = Sampler::new(library, draft, &mut tester);
        let wanted = tester.label(draft, &sampler.example, SCRUTINY);
        (wanted != Label::Wrong).then_some(())?;
        let (fillings, solved) = holes::fill(draft, &bank, &mut sampler, &mut tester, wanted);
        let (points, seen) = Default::default();
        let mut search = Self { library, draft: draft.clone(), tester, sampler, wanted, points, seen };
        let is_own = |part: &Part| matches!(&part.kind, Kind::Constant(it) if draft.is_own_literal(it));
        let (keeps_literal, mut fallback) = (draft.parts.iter().any(is_own), None);
        for filling in fillings.into_iter().take(FILLINGS) {
            search.draft.holes.iter_mut().zip(filling).for_each(|(hole, formula)| hole.formula = formula);
            (search.points, search.seen) = Default::default();
            for _ in 0..POINTS {
                let point = search.sampler.point();
                search.add(point);
            }
            solved.iter().for_each(|solved| search.add(solved.point.clone()));
            if search.learn() {
                let is_free = search.is_free();
                if is_free && search.draft.has_own_literal() == keeps_literal {
                    return Some(search);
                }
                if is_free || fallback.is_none() {
                    fallback = Some((search.draft.clone(), search.points.clone(), search.seen.clone()));
                }
            }
        }
        (search.draft, search.points, search.seen) = fallback?;
        Some(search)
    }

    fn add(&mut self, point: Point) {
        if self.seen.insert(point.clone()) {
            let label = self.tester.label(&self.draft, &point, GLANCE);
            self.points.push((point, label, GLANCE));
        }
    }

    /// Makes the next guard turn `point` away.
    pub fn forbid(&mut self, point: Point) {
        self.points.retain(|other| other.0 != point);
        self.seen.insert(point.clone());
        self.points.insert(0, (point, Label::Wrong, SCRUTINY));
    }

    /// Learns from the prover that `row` may show the rule wrong at `point`, and at others like it.
    pub fn suspect(&mut self, point: Point, row: &Row) {
        self.tester.remember(&point.widths, row);
        if self.tester.label(&self.draft, &point, GLANCE) == Label::Wrong {
            for _ in 0..BATCH {
                let near = self.sampler.near(&point);
                self.add(near);
            }
            self.forbid(point);
        }
    }

    /// Whether a guard was found.
    pub fn learn(&mut self) -> bool {
        let right = self.right_points();
        let holes: Vec<Formula> = self.draft.holes.iter().map(|hole| hole.formula.clone()).collect();
        let mut best: Option<(Vec<Formula>, f64)> = None;
        for size in [3, 4].into_iter().filter(|_| !right.is_empty()) {
            let bank = Bank::new(self.library, &self.draft, &self.sampler.probes, &holes, size - 1);
            let found = self.refine(Learner::new(&self.draft, &bank, &self.sampler, &right, size));
            best = found.filter(|found| best.as_ref().is_none_or(|best| found.1 > best.1)).or(best);
            if best.as_ref().is_some_and(|best| best.1 >= GOOD_SHARE) {
                break;
            }
        }
        best.map(|(guards, _)| self.draft.guards = guards).is_some()
    }

    fn right_points(&mut self) -> Vec<Point> {
        let mut right = Vec::new();
        for at in 0..self.points.len() {
            let is_typical = self.sampler.typical.contains(&self.points[at].0.widths);
            if right.len() < RIGHT_POINTS
                && is_typical
                && self.points[at].1 >= self.wanted
                && self.scrutinise(at) >= self.wanted
            {
                right.push(self.points[at].0.clone());
            }
        }
        right
    }

    fn scrutinise(&mut self, at: usize) -> Label {
        let (point, label, count) = &mut self.points[at];
        if *count < SCRUTINY && *label != Label::Wrong {
            (*label, *count) = (self.tester.label(&self.draft, point, SCRUTINY), SCRUTINY);
        }
        *label
    }

    fn refine(&mut self, mut learner: Learner) -> Option<(Vec<Formula>, f64)> {
        for _ in 0..MAX_ROUNDS {
            let (guards, share) = learner.best()?;
            self.draft.guards = guards;
            let wrong = self.wrongly_accepted();
            if wrong.is_empty() {
                return Some((self.draft.guards.clone(), share));
            }
            learner.forbid(&wrong);
        }
        None
    }

    fn accepted_positions(&self) -> Vec<usize> {
        (0..self.points.len()).filter(|&at| self.draft.accepts(&self.points[at].0)).collect()
    }

    /// A batch of wrong points that the guard lets pass. It looks harder while it has found few.
    fn wrongly_accepted(&mut self) -> Vec<Point> {
        let known = |search: &Self| -> Vec<Point> {
            let wrong = search.points.iter().filter(|it| it.1 == Label::Wrong && search.draft.accepts(&it.0));
            wrong.take(BATCH).map(|it| it.0.clone()).collect()
        };
        if known(self).len() >= BATCH / 4 {
            return known(self);
        }
        let (accepted, most) = (self.accepted_positions(), self.points.len() + POINTS / 3);
        for turn in 0..DRAWS_AGAINST_A_GUARD {
            let point = match accepted.get(turn / 2 % accepted.len().max(1)).filter(|_| turn % 2 == 0) {
                Some(&at) => self.sampler.near(&self.points[at].0),
                None => self.sampler.point(),
            };
            if self.points.len() < most && self.draft.accepts(&point) {
                self.add(point);
            }
        }
        if known(self).is_empty() {
            self.accepted_positions().into_iter().take(SCRUTINISED).for_each(|at| _ = self.scrutinise(at));
        }
        known(self)
    }

    /// The points where the rule applies.
    pub fn accepted(&self) -> Vec<Point> {
        self.accepted_positions().into_iter().map(|at| self.points[at].0.clone()).collect()
    }

    /// The points where the rule applies and does what it does in the example.
    fn instances(&self) -> Vec<&Point> {
        let counts =
            |(point, label, _): &&(Point, Label, u32)| *label >= self.wanted && self.draft.accepts(point);
        self.points.iter().filter(counts).map(|it| &it.0).collect()
    }

    /// How many symbols are more than a function of the widths.
    pub fn varying_symbols(&self) -> usize {
        let points = self.instances();
        let varies = |&symbol: &usize| {
            let mut first = FxHashMap::default();
            points.iter().any(|point| {
                *first.entry(&point.widths).or_insert(point.values[symbol]) != point.values[symbol]
            })
        };
        (0..self.draft.symbols.len()).filter(varies).count()
    }

    /// Whether the guard leaves each width and each constant room to vary.
    pub fn is_free(&self) -> bool {
        let points = self.instances();
        let widths_vary =
            |class: usize| points.iter().any(|point| point.widths[class] != points[0].widths[class]);
        let varies = |(number, symbol): (usize, &Symbol)| {
            let values = points.iter().map(|point| signed(point.values[number], point.widths[symbol.class]));
            let values: FxHashSet<i128> = values.filter(|value| !(-1..=1).contains(value)).collect();
            values.len() >= LEAST_VALUES || symbol.fact.is_some()
        };
        self.draft.generic_classes().into_iter().all(widths_vary)
            && self.draft.symbols.iter().enumerate().all(varies)
    }
}
