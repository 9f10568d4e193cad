//! Looks for the cheapest term that agrees with a window's root on the samples. It need not be right.

use egret_rules::Primitive::{self, *};
use rustc_hash::FxHashMap;

use super::formula::Formula;
use super::menu::{Kind, Menu};
use super::pool::{Entry, Pool, TermId, Terms};
use super::samples::{Column, Samples, combine, digest, members, ones, samples_where, with_kernel};
use super::{Recipe, mutate};

/// Of the terms that could be an operand of an `and`, an `or`, a minimum or a select, this many are paired.
const MAX_PAIRED: usize = 40;

/// What a term must give, in the samples that matter.
#[derive(Clone)]
pub(super) struct Goal {
    pub bits: Column,
    pub width: u32,
    pub matters: u64,
}

impl Goal {
    /// Whether `value` gives the goal in each sample.
    pub fn is(&self, value: impl Fn(usize) -> u64) -> bool {
        members(self.matters).all(|sample| value(sample) == self.bits[sample])
    }

    pub fn is_op(&self, primitive: Primitive, width: u32, a: &Column, b: impl Fn(usize) -> u64) -> bool {
        with_kernel!(primitive, width, self.width, |kernel| self.is_kernel(kernel, a, &b))
    }

    fn is_kernel(&self, kernel: impl Fn(u64, u64) -> u64, a: &Column, b: impl Fn(usize) -> u64) -> bool {
        self.is(|sample| kernel(a[sample], b(sample)))
    }

    /// The one value that it has in `samples`, if there are any.
    pub fn only_value(&self, samples: u64) -> Option<u64> {
        let first = self.bits[members(samples).next()?];
        members(samples).all(|sample| self.bits[sample] == first).then_some(first)
    }

    fn complement(&self) -> Self {
        Self { bits: self.bits.map(|bits| !bits & ones(self.width)), ..*self }
    }
}

pub(super) fn cheapest(menu: &Menu, formula: &mut Formula, samples: &mut Samples) -> Option<Recipe> {
    let (shape, matters) = (formula.shape, samples.truth(formula, formula.matters));
    let bits = samples.signature(formula, &formula.values[shape.root]).bits;
    let goal = Goal { bits, width: shape.parts[shape.root].width.into(), matters };
    if let Some(bits) = goal.only_value(matters).or((matters == 0).then_some(0)) {
        return Some(Recipe::constant(shape, bits));
    }
    let mutant = mutate::cheapest(formula, samples, &goal);
    let limit = mutant.as_ref().map_or(shape.dying.count_ones(), |&(cost, _)| cost);
    let limit = limit.min(shape.effort.budgets().term_size);
    let Pool { mut terms, entries, given, widths, .. } = Pool::new(formula, samples, matters, limit);
    let mut solver =
        Solver { terms: &mut terms, entries: &entries, given, widths: &widths, limit, best: None };
    solver.solve(&goal, MAX_NESTING);
    solver.best.and_then(|best| terms.recipe(menu, formula, best)).or(mutant.map(|(_, recipe)| recipe))
}

/// How many outer ops may be peeled off a goal.
const MAX_NESTING: u32 = 1;

pub(super) struct Solver<'a> {
    pub terms: &'a mut Terms,
    entries: &'a [Entry],
    given: usize,
    widths: &'a [u32],
    /// Only a term that costs less is of use.
    pub limit: u32,
    best: Option<TermId>,
}

impl Solver<'_> {
    pub fn found(&mut self, term: TermId) {
        if self.terms.cost(term) < self.limit {
            (self.limit, self.best) = (self.terms.cost(term), Some(term));
        }
    }

    pub fn found_op(&mut self, kind: Kind, width: u32, operands: &[TermId]) {
        let term = self.terms.op(kind, width, operands);
        self.found(term);
    }

    fn solve(&mut self, goal: &Goal, nesting: u32) {
        if let Some(bits) = goal.only_value(goal.matters) {
            let constant = self.terms.constant(bits, goal.width);
            return self.found(constant);
        }
        let usable: Vec<&Entry> =
            self.entries.iter().filter(|it| it.values.poison & goal.matters == 0).collect();
        let alike: Vec<&Entry> = usable.iter().copied().filter(|it| it.width == goal.width).collect();
        alike.iter().filter(|it| goal.is(|sample| it.values.bits[sample])).for_each(|it| self.found(it.term));
        for entry in &usable {
            if entry.cost + 1 < self.limit {
                self.over_one(goal, entry);
            }
        }
        if self.limit > 1 {
            self.over_two(goal, &alike);
            (goal.width == 1).then(|| self.comparisons(goal, &usable));
            self.selections(goal, &usable);
        }
        if nesting > 0 && self.limit > 2 {
            self.under_outer_op(goal, nesting - 1);
        }
    }

    /// The cheapest term for `goal` that leaves room for one more op.
    fn inner(&mut self, goal: &Goal, nesting: u32) -> Option<TermId> {
        let limit = self.limit.checked_sub(1)?;
        let mut solver = Solver { terms: self.terms, limit, best: None, ..*self };
        solver.solve(goal, nesting);
        solver.best
    }

    fn under_outer_op(&mut self, goal: &Goal, nesting: u32) {
        let width = goal.width;
        if let Some(inner) = self.inner(&goal.complement(), nesting) {
            let term = self.terms.with(Kind::Plain(Xor), width, inner, u64::MAX);
            self.found(term);
        }
        for &narrow in self.widths.iter().filter(|&&narrow| narrow < width) {
            let cut = Goal { bits: goal.bits.map(|bits| bits & ones(narrow)), width: narrow, ..*goal };
            if let Some(extension) =
                [Zext, Sext].into_iter().find(|&it| goal.is_op(it, narrow, &cut.bits, |_| 0))
                && let Some(inner) = self.inner(&cut, nesting)
            {
                self.found_op(Kind::Plain(extension), width, &[inner]);
            }
        }
        let Some(first) = members(goal.matters).next().map(|sample| goal.bits[sample]) else { return };
        let others = goal.matters & samples_where(|sample| goal.bits[sample] != first);
        if let Some(second) = goal.only_value(others).filter(|_| width > 1)
            && let Some(condition) = self
                .inner(&Goal { bits: goal.bits.map(|it| (it == first).into()), width: 1, ..*goal }, nesting)
        {
            let arms = [first, second].map(|bits| self.terms.constant(bits, width));
            self.found_op(Kind::Plain(Ite), width, &[condition, arms[0], arms[1]]);
        }
    }

    fn try_pair(&mut self, goal: &Goal, kind: Kind, a: &Entry, b: &Entry) {
        let (Kind::Plain(primitive) | Kind::Negated(primitive)) = kind;
        if a.cost.max(b.cost) + 1 < self.limit
            && goal.is_op(primitive, a.width, &a.values.bits, |sample| b.values.bits[sample])
        {
            let operands = if kind == Kind::Plain(primitive) { [a.term, b.term] } else { [b.term, a.term] };
            self.found_op(kind, goal.width, &operands);
        }
    }

    fn over_two(&mut self, goal: &Goal, alike: &[&Entry]) {
        let (width, alike): (_, Vec<&Entry>) =
            (goal.width, alike.iter().copied().filter(|it| it.cost + 1 < self.limit).collect());
        // One operand of these determines the other.
        let hash = |bits: &Column| digest(bits, goal.matters);
        let by_values: FxHashMap<u64, &Entry> =
            alike.iter().rev().map(|&it| (hash(&it.values.bits), it)).collect();
        for (primitive, inverse) in
            [(Xor, Xor), (Add, Sub), (Sub, Add)].into_iter().take(if width == 1 { 1 } else { 3 })
        {
            for b in &alike {
                if let Some(a) =
                    by_values.get(&hash(&combine(inverse, width, width, &goal.bits, &b.values.bits)))
                {
                    self.try_pair(goal, Kind::Plain(primitive), a, b);
                }
            }
        }
        // An operand of these leaves the result as it is.
        for primitive in [And, Or, Umin, Umax, Smin, Smax].into_iter().take(if width == 1 { 2 } else { 6 }) {
            let absorbs =
                |it: &&&Entry| goal.is_op(primitive, width, &it.values.bits, |sample| goal.bits[sample]);
            let operands: Vec<&&Entry> = alike.iter().filter(absorbs).take(MAX_PAIRED).collect();
            for (position, a) in operands.iter().enumerate() {
                operands[..position].iter().for_each(|b| self.try_pair(goal, Kind::Plain(primitive), b, a));
            }
        }
        for amount in alike
            .iter()
            .filter(|it| width > 1 && members(goal.matters).all(|at| it.values.bits[at] < width.into()))
            .take(MAX_PAIRED)
        {
            for primitive in [Shl, Lshr, Ashr] {
                alike.iter().for_each(|a| self.try_pair(goal, Kind::Plain(primitive), a, amount));
            }
            self.shifted_constant(goal, amount);
        }
    }

    fn comparisons(&mut self, goal: &Goal, usable: &[&Entry]) {
        let (opposite, last_given) =
            (goal.complement(), self.entries[..self.given].last().map_or(0, |it| it.term));
        for a in usable.iter().take_while(|it| it.term <= last_given) {
            for b in usable.iter().filter(|b| b.width == a.width && b.term != a.term) {
                for (primitive, first, second) in
                    [(Eq, a, b), (Ult, a, b), (Ult, b, a), (Slt, a, b), (Slt, b, a)]
                {
                    self.try_pair(goal, Kind::Plain(primitive), first, second);
                    self.try_pair(&opposite, Kind::Negated(primitive), first, second);
                }
            }
        }
    }

    fn selections(&mut self, goal: &Goal, usable: &[&Entry]) {
        let agreement =
            |it: &Entry| !it.values.poison & samples_where(|at| it.values.bits[at] == goal.bits[at]);
        let arms = self.entries.iter().filter(|it| it.width == goal.width && it.cost + 1 < self.limit);
        let mut arms: Vec<(u64, &Entry)> =
            arms.map(|it| (agreement(it), it)).filter(|it| it.0 & goal.matters != 0).collect();
        arms.sort_by_key(|(_, entry)| entry.cost);
        for condition in usable.iter().filter(|it| it.width == 1) {
            if condition.cost + 1 >= self.limit {
                continue;
            }
            let holds = samples_where(|sample| condition.values.bits[sample] == 1);
            let mut arm = |taken: u64| match goal.only_value(taken) {
                Some(bits) => Some(self.terms.constant(bits, goal.width)),
                None => {
                    arms.iter().find(|(agrees, _)| taken != 0 && taken & !agrees == 0).map(|(_, it)| it.term)
                }
            };
            if let Some(then) = arm(goal.matters & holds)
                && let Some(otherwise) = arm(goal.matters & !holds)
            {
                self.found_op(Kind::Plain(Ite), goal.width, &[condition.term, then, otherwise]);
            }
        }
    }
}
