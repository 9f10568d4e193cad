//! All small expressions over a draft's symbols, one for each behaviour on a few points.

use std::hash::BuildHasher;

use egret_rules::Primitive::{self, *};
use egret_rules::{Expr, ExprKind, Library};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::classes::BOOL;
use super::draft::Draft;
use super::formula::{Form, Formula, Function, Point};

/// The most expressions of one class and size.
const MAX_LEVEL: usize = 12_000;

enum Origin {
    Leaf(Formula),
    Unary(Function, usize),
    Binary(Function, usize, usize),
}

pub(super) struct Entry {
    origin: Origin,
    pub class: usize,
    pub cost: f64,
    pub reads_symbol: bool,
    /// Its value on each probe. The first is the example.
    pub values: Vec<u128>,
}

pub(super) struct Bank {
    pub entries: Vec<Entry>,
    /// The entries by class, and then by size.
    pub levels: Vec<Vec<Vec<usize>>>,
    unary: Vec<Function>,
    binary: Vec<Function>,
    probes: Vec<Point>,
    seen: FxHashSet<u64>,
}

pub(super) fn mentions(expr: &Expr, wanted: &[Primitive]) -> bool {
    matches!(expr.kind, ExprKind::Apply(primitive, _) if wanted.contains(&primitive))
        || expr.operands().iter().any(|operand| mentions(operand, wanted))
}

/// The functions of one operand and of two. The rarer ones need an op of their family in the draft.
fn functions(library: &Library, draft: &Draft) -> [Vec<Function>; 2] {
    let mut all = vec![Not, Neg, Cttz, Ctlz, Ctpop, Add, Sub, And, Or, Xor, Shl, Lshr];
    let families: [(&[Primitive], &[Primitive]); 7] = [
        (&[Ashr, Slt, Sdiv, Sext], &[Ashr]),
        (&[Mul, Udiv, Urem, UmulOverflows], &[Mul, Udiv, Urem]),
        (&[Mul, Sdiv, Srem, SmulOverflows], &[Mul, Sdiv, Srem, Abs]),
        (&[Ult, Umin, Umax], &[Umin, Umax]),
        (&[Slt, Smin, Smax], &[Smin, Smax]),
        (&[Bswap], &[Bswap]),
        (&[Bitreverse], &[Bitreverse]),
    ];
    for (signs, members) in families {
        if draft.ops().any(|(_, op, _)| mentions(library.op(op).value(), signs)) {
            members.iter().for_each(|member| all.extend((!all.contains(member)).then_some(*member)));
        }
    }
    let of_arity = |arity| all.iter().filter(move |it| it.arity() == arity).map(|&it| Function::Plain(it));
    [of_arity(1).chain([Function::LowBits, Function::HighBits]).collect(), of_arity(2).collect()]
}

impl Bank {
    /// The expressions of up to `size` terms. Each of `extra` counts as one term.
    pub fn new(library: &Library, draft: &Draft, probes: &[Point], extra: &[Formula], size: usize) -> Self {
        let ([unary, binary], levels) =
            (functions(library, draft), vec![vec![Vec::new(); size + 1]; draft.classes.len()]);
        let (entries, seen) = Default::default();
        let mut bank = Self { entries, levels, unary, binary, probes: probes.to_vec(), seen };
        let is_used = |class: &usize| {
            draft.classes[*class].is_generic
                || draft.symbols.iter().any(|it| it.class == *class)
                || draft.holes.iter().any(|it| it.formula.class == *class)
        };
        let classes: Vec<usize> = (0..draft.classes.len()).filter(|&it| it != BOOL).filter(is_used).collect();
        for &class in &classes {
            let symbols =
                (0..draft.symbols.len()).filter(|&it| draft.symbols[it].class == class).map(Form::Symbol);
            let named = [Form::IntMin, Form::IntMax, Form::TopBit, Form::Width(class)];
            let others = draft.generic_classes().into_iter().map(Form::Width);
            for form in symbols.chain([0, 1, -1].map(Form::Literal)).chain(named).chain(others) {
                bank.add_leaf(form.of(class));
            }
        }
        extra.iter().filter(|it| it.class != BOOL).for_each(|formula| bank.add_leaf(formula.clone()));
        for size in 2..=size {
            for &class in &classes {
                let mut origins = Vec::new();
                bank.combinations(class, size, |origin, _| origins.push(origin));
                origins.into_iter().for_each(|origin| bank.add(origin, class, size));
            }
        }
        bank
    }

    fn add_leaf(&mut self, formula: Formula) {
        let class = formula.class;
        self.add(Origin::Leaf(formula), class, 1);
    }

    fn add(&mut self, origin: Origin, class: usize, size: usize) {
        if self.levels[class][size].len() == MAX_LEVEL {
            return;
        }
        let values = self.column(&origin, class, &self.probes, |entry| &self.entries[entry].values);
        if !self.seen.insert(FxBuildHasher.hash_one((class, &values))) {
            return;
        }
        let (cost, reads_symbol) = match origin {
            Origin::Leaf(ref formula) => (formula.cost().min(3.0), formula.reads(&|_| true)),
            Origin::Unary(function, a) => {
                (function.cost() + self.entries[a].cost, self.entries[a].reads_symbol)
            }
            Origin::Binary(function, a, b) => {
                let (a, b) = (&self.entries[a], &self.entries[b]);
                (function.cost() + a.cost + b.cost, a.reads_symbol || b.reads_symbol)
            }
        };
        // Otherwise a constant of the example could stay, as `(add 1 1)`.
        if !reads_symbol && size > 1 && self.build(&origin, class).is_number(&self.probes[0]) {
            return;
        }
        self.levels[class][size].push(self.entries.len());
        self.entries.push(Entry { origin, class, cost, reads_symbol, values });
    }

    fn column<'a>(
        &self,
        origin: &Origin,
        class: usize,
        points: &[Point],
        earlier: impl Fn(usize) -> &'a [u128],
    ) -> Vec<u128> {
        let (function, a, b) = match *origin {
            Origin::Leaf(ref formula) => return points.iter().map(|point| formula.evaluate(point)).collect(),
            Origin::Unary(function, a) => (function, a, a),
            Origin::Binary(function, a, b) => (function, a, b),
        };
        let (from, operands) = (self.entries[a].class, earlier(a).iter().zip(earlier(b)));
        let apply =
            |(point, (&a, &b)): (&Point, _)| function.apply(point.widths[from], point.widths[class], a, b);
        points.iter().zip(operands).map(apply).collect()
    }

    /// The values of all entries on `points`.
    pub fn columns(&self, points: &[Point]) -> Vec<Vec<u128>> {
        let mut columns: Vec<Vec<u128>> = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            let column = self.column(&entry.origin, entry.class, points, |earlier| &columns[earlier]);
            columns.push(column);
        }
        columns
    }

    pub fn level(&self, class: usize, size: usize) -> &[usize] {
        self.levels[class].get(size).map_or(&[], Vec::as_slice)
    }

    /// Visits each function of entries that has `size` terms, with its value in the example.
    fn combinations(&self, class: usize, size: usize, mut visit: impl FnMut(Origin, u128)) {
        let widths = &self.probes[0].widths;
        let (width, example) = (widths[class], |entry: usize| self.entries[entry].values[0]);
        for &function in &self.binary {
            for first in (1..size - 1).rev() {
                let seconds = self.level(class, size - 1 - first);
                let is_commutative = function.is_commutative();
                for &a in self.level(class, first).iter().filter(|_| !is_commutative || 2 * first >= size - 1)
                {
                    let (left, is_even) = (example(a), is_commutative && 2 * first == size - 1);
                    for &b in seconds.iter().filter(|&&b| !is_even || a <= b) {
                        visit(Origin::Binary(function, a, b), function.apply(width, width, left, example(b)));
                    }
                }
            }
        }
        for from in 0..self.levels.len() {
            let casts = [Zext, Sext].map(Function::Plain);
            let functions =
                if from == class { &self.unary[..] } else { &casts[..1 + usize::from(widths[from] < width)] };
            for (&a, &function) in
                self.level(from, size - 1).iter().flat_map(|a| functions.iter().map(move |it| (a, it)))
            {
                visit(Origin::Unary(function, a), function.apply(widths[from], width, example(a), 0));
            }
        }
    }

    pub fn formula(&self, entry: usize) -> Formula {
        self.build(&self.entries[entry].origin, self.entries[entry].class)
    }

    fn build(&self, origin: &Origin, class: usize) -> Formula {
        match *origin {
            Origin::Leaf(ref formula) => formula.clone(),
            Origin::Unary(function, a) => Formula::call(function, class, [self.formula(a)]),
            Origin::Binary(function, a, b) => {
                Formula::call(function, class, [self.formula(a), self.formula(b)])
            }
        }
    }

    /// Up to `count` expressions of up to `size` terms that give `value` in the example and pass
    /// `filter`, smallest first.
    pub fn matches(
        &self,
        (class, value): (usize, u128),
        size: usize,
        count: usize,
        filter: &dyn Fn(&Formula) -> bool,
    ) -> Vec<Formula> {
        let fitting =
            self.levels[class].iter().flatten().filter(|&&entry| self.entries[entry].values[0] == value);
        let mut found: Vec<Formula> =
            fitting.map(|&entry| self.formula(entry)).filter(filter).take(count).collect();
        let mut seen = FxHashSet::default();
        for size in self.levels[class].len()..=size {
            if found.len() == count {
                break;
            }
            self.combinations(class, size, |origin, result| {
                if result != value || found.len() == count {
                    return;
                }
                let formula = self.build(&origin, class);
                // A large expression of one width alone would only be a way to write the number.
                let has_content = |it: &Formula| matches!(it.form, Form::Symbol(_)) || it.class != class;
                if formula.any(&has_content) && filter(&formula) && !formula.is_number(&self.probes[0]) {
                    let values =
                        self.column(&origin, class, &self.probes, |entry| &self.entries[entry].values);
                    let key = FxBuildHasher.hash_one((class, &values));
                    if !self.seen.contains(&key) && seen.insert(key) {
                        found.push(formula);
                    }
                }
            });
        }
        found
    }
}
