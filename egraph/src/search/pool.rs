//! The small terms that a proposal is put together from: the window's parts, and an op or two on those.

use egret_rules::Primitive::{self, *};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Recipe;
use super::formula::Formula;
use super::menu::{Kind, Menu};
use super::samples::{COUNT, Samples, Signature, combine, digest, ones, samples_where};
use super::window::{Form, Part};

const MAX_ENTRIES: usize = 320;

/// A term's position in [`Pool::terms`], which starts with the window's parts.
pub(super) type TermId = usize;

struct Term {
    /// `None` for a part of the window or a constant.
    kind: Option<Kind>,
    constant: u64,
    operands: SmallVec<[TermId; 3]>,
    width: u32,
    /// The dying parts that it keeps alive.
    kept: u64,
    /// The instructions that it adds, with a shared one counted at each use.
    new: u32,
}

pub(super) struct Entry {
    pub term: TermId,
    pub width: u32,
    pub cost: u32,
    pub values: Signature,
}

/// Makes terms, and knows their costs.
pub(super) struct Terms(Vec<Term>);

impl Terms {
    pub fn cost(&self, term: TermId) -> u32 {
        self.0[term].new + self.0[term].kept.count_ones()
    }

    /// That of one more op on `operands`.
    fn cost_over(&self, operands: impl Iterator<Item = TermId>) -> u32 {
        let (kept, new) = self.outlay(operands);
        1 + new + kept.count_ones()
    }

    fn outlay(&self, operands: impl Iterator<Item = TermId>) -> (u64, u32) {
        operands.fold((0, 0), |(kept, new), it| (kept | self.0[it].kept, new + self.0[it].new))
    }

    pub fn constant(&mut self, bits: u64, width: u32) -> TermId {
        let constant = bits & ones(width);
        self.0.push(Term { kind: None, constant, operands: SmallVec::new(), width, kept: 0, new: 0 });
        self.0.len() - 1
    }

    pub fn op(&mut self, kind: Kind, width: u32, operands: &[TermId]) -> TermId {
        let (kept, new) = self.outlay(operands.iter().copied());
        self.0.push(Term {
            kind: Some(kind),
            constant: 0,
            operands: operands.into(),
            width,
            kept,
            new: new + 1,
        });
        self.0.len() - 1
    }

    /// `primitive` on `term` and a constant.
    pub fn with(&mut self, kind: Kind, width: u32, term: TermId, constant: u64) -> TermId {
        let constant = self.constant(constant, self.0[term].width);
        self.op(kind, width, &[term, constant])
    }

    /// `None` if the menu lacks an op.
    pub fn recipe(&self, menu: &Menu, formula: &Formula, term: TermId) -> Option<Recipe> {
        let mut recipe = Recipe { parts: Vec::new(), result: 0 };
        recipe.result = self.emit(menu, formula, term, &mut recipe.parts)?;
        Some(recipe)
    }

    fn emit(&self, menu: &Menu, formula: &Formula, id: TermId, parts: &mut Vec<Part>) -> Option<usize> {
        let (term, first) = (&self.0[id], formula.shape.parts.len());
        let form = match term.kind {
            _ if id < first => return Some(id),
            None => Form::Constant(term.constant),
            Some(kind) => {
                let widths: SmallVec<[u8; 3]> =
                    term.operands.iter().map(|&it| self.0[it].width as u8).collect();
                let operands =
                    term.operands.iter().map(|&it| Some(self.emit(menu, formula, it, parts)? as u16));
                let operands = operands.collect::<Option<_>>()?;
                Form::Op(menu.find(formula.library, kind, &widths, term.width as u8)?, 0, operands)
            }
        };
        let part = Part { form, width: term.width as u8 };
        let position = parts.iter().position(|known| *known == part).unwrap_or(parts.len());
        parts.extend((position == parts.len()).then_some(part));
        Some(first + position)
    }
}

pub(super) struct Pool {
    pub terms: Terms,
    /// No two agree on the samples that matter, but where the later is cheaper.
    pub entries: Vec<Entry>,
    /// How many of the first entries are parts of the window.
    pub given: usize,
    /// The widths in the window.
    pub widths: Vec<u32>,
    matters: u64,
    /// An entry costs less than this.
    limit: u32,
    seen: FxHashMap<u64, u32>,
}

impl Pool {
    /// The terms that can be a part of one that costs less than `limit`.
    pub fn new(formula: &Formula, samples: &mut Samples, matters: u64, limit: u32) -> Self {
        let shape = formula.shape;
        let term = |(number, part): (usize, &Part)| Term {
            kind: None,
            constant: 0,
            operands: SmallVec::new(),
            width: part.width.into(),
            kept: shape.kept_by(number),
            new: 0,
        };
        let terms = Terms(shape.parts.iter().enumerate().map(term).collect());
        let mut widths: Vec<u32> = shape.parts.iter().map(|part| part.width.into()).chain([1]).collect();
        widths.sort_unstable();
        widths.dedup();
        let (entries, seen) = (
            Vec::with_capacity(if limit > 2 { MAX_ENTRIES } else { shape.parts.len() }),
            FxHashMap::default(),
        );
        let mut pool = Self { terms, entries, given: 0, widths, matters, limit, seen };
        let mut constants = Vec::new();
        for (number, part) in shape.parts.iter().enumerate().filter(|&(number, _)| number != shape.root) {
            match part.form {
                Form::Constant(bits) => constants.push((bits, u32::from(part.width))),
                _ => pool.offer(number, samples.signature(formula, &formula.values[number])),
            }
        }
        (pool.given, pool.limit) = (pool.entries.len(), limit.saturating_sub(1));
        if pool.limit > 1 {
            pool.grow(&constants);
        }
        pool
    }

    fn offer(&mut self, term: TermId, values: Signature) {
        let (width, cost) = (self.terms.0[term].width, self.terms.cost(term));
        if cost >= self.limit {
            return;
        }
        let hash = digest(&values.bits, self.matters & !values.poison).wrapping_add(width.into());
        // Of the window's own parts, those that look alike may still differ where no sample shows it.
        let is_new = self.given == 0 || self.seen.get(&hash).is_none_or(|&known| cost < known);
        if is_new {
            self.seen.entry(hash).and_modify(|known| *known = cost.min(*known)).or_insert(cost);
            self.entries.push(Entry { term, width, cost, values });
        }
    }

    fn has_room(&self, operands: &[usize]) -> bool {
        let terms = operands.iter().map(|&it| self.entries[it].term);
        self.entries.len() < MAX_ENTRIES && self.terms.cost_over(terms) < self.limit
    }

    fn grow(&mut self, constants: &[(u64, u32)]) {
        let given = self.given;
        let pairs = move || (0..given).flat_map(move |a| (0..given).map(move |b| (a, b)));
        (0..given).for_each(|a| self.add_unary(a));
        pairs().for_each(|(a, b)| self.add_logic(a, b));
        let first_level = self.entries.len();
        pairs().for_each(|(a, b)| self.add_arithmetic(a, b));
        for (a, &(bits, width)) in (0..given).flat_map(|a| constants.iter().map(move |it| (a, it))) {
            if width == self.entries[a].width && width > 1 {
                let shifts = [Shl, Lshr, Ashr].into_iter().filter(|_| bits < width.into());
                let others = [And, Or, Xor, Add, Umin, Umax, Smin, Smax];
                shifts.chain(others).for_each(|primitive| self.add_with_constant(primitive, a, bits));
                self.add_with_constant(And, a, !bits & ones(width));
            }
        }
        // Functions of a few bits are few, so a second level of them is affordable.
        for (a, b) in (given..first_level).flat_map(|a| (0..given).map(move |b| (a, b))) {
            self.add_logic(b, a);
            self.add_logic(a, b);
        }
    }

    fn add(&mut self, kind: Kind, to: u32, operands: &[usize]) {
        let (Kind::Plain(primitive) | Kind::Negated(primitive)) = kind;
        let (a, b) = (&self.entries[operands[0]], &self.entries[operands[operands.len() - 1]]);
        let mut values = Signature { bits: [0; COUNT], poison: a.values.poison | b.values.poison };
        values.bits = match kind {
            Kind::Plain(_) => combine(primitive, a.width, to, &a.values.bits, &b.values.bits),
            Kind::Negated(_) => {
                combine(primitive, a.width, to, &b.values.bits, &a.values.bits).map(|it| it ^ 1)
            }
        };
        if matches!(primitive, Shl | Lshr | Ashr) {
            values.poison |= samples_where(|sample| b.values.bits[sample] >= to.into());
        }
        let terms: SmallVec<[TermId; 2]> = operands.iter().map(|&it| self.entries[it].term).collect();
        let term = self.terms.op(kind, to, &terms);
        self.offer(term, values);
    }

    fn add_with_constant(&mut self, primitive: Primitive, a: usize, constant: u64) {
        if self.has_room(&[a]) {
            let Entry { term, width, ref values, .. } = self.entries[a];
            let (to, constant) = (primitive.result_width(width).unwrap_or(width), constant & ones(width));
            let bits = combine(primitive, width, to, &values.bits, &[constant; COUNT]);
            let (values, term) =
                (Signature { bits, ..*values }, self.terms.with(Kind::Plain(primitive), to, term, constant));
            self.offer(term, values);
        }
    }

    fn add_unary(&mut self, a: usize) {
        let width = self.entries[a].width;
        self.add_with_constant(Xor, a, u64::MAX);
        if !self.has_room(&[a]) {
            return;
        }
        for to in self.widths.clone().into_iter().filter(|&to| to != width) {
            self.add(Kind::Plain(Zext), to, &[a]);
            (to > width).then(|| self.add(Kind::Plain(Sext), to, &[a]));
        }
        if width > 1 {
            [(Add, 1), (Add, u64::MAX), (Eq, 0), (Slt, 0)]
                .into_iter()
                .for_each(|(op, it)| self.add_with_constant(op, a, it));
            let reversals =
                [Bitreverse, Bswap].into_iter().take(if width.is_multiple_of(16) { 2 } else { 1 });
            reversals
                .chain([Abs, Cttz, Ctlz])
                .for_each(|primitive| self.add(Kind::Plain(primitive), width, &[a]));
            let Entry { term, ref values, .. } = self.entries[a];
            let negated =
                Signature { bits: combine(Sub, width, width, &[0; COUNT], &values.bits), ..*values };
            let zero = self.terms.constant(0, width);
            let term = self.terms.op(Kind::Plain(Sub), width, &[zero, term]);
            self.offer(term, negated);
        }
    }

    fn add_logic(&mut self, a: usize, b: usize) {
        let width = self.entries[a].width;
        if a == b || width != self.entries[b].width || !self.has_room(&[a, b]) {
            return;
        }
        [And, Or, Xor].into_iter().filter(|_| a < b).for_each(|op| self.add(Kind::Plain(op), width, &[a, b]));
        if width > 1 {
            return;
        }
        self.add(Kind::Plain(Ult), 1, &[a, b]);
        for (arm, constant) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let (condition, other) = (&self.entries[a], &self.entries[b]);
            let takes_other = samples_where(|sample| condition.values.bits[sample] == arm);
            let bits = std::array::from_fn(|it| {
                if takes_other >> it & 1 == 1 { other.values.bits[it] } else { constant }
            });
            let values =
                Signature { bits, poison: condition.values.poison | other.values.poison & takes_other };
            let mut operands = [condition.term, other.term, other.term];
            operands[1 + arm as usize] = self.terms.constant(constant, 1);
            let term = self.terms.op(Kind::Plain(Ite), 1, &operands);
            self.offer(term, values);
        }
    }

    fn add_arithmetic(&mut self, a: usize, b: usize) {
        let width = self.entries[a].width;
        if a == b || width == 1 || width != self.entries[b].width || !self.has_room(&[a, b]) {
            return;
        }
        let commutative = [Add, Umin, Umax, Smin, Smax, Eq].into_iter().filter(|_| a < b);
        for primitive in commutative.chain([Sub, Shl, Lshr, Ashr, Ult, Slt]) {
            let to = primitive.result_width(width).unwrap_or(width);
            self.add(Kind::Plain(primitive), to, &[a, b]);
            (to == 1).then(|| self.add(Kind::Negated(primitive), to, &[a, b]));
        }
    }
}
