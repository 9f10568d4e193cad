//! The objects that pointers point into, which both sides share.
//!
//! An object is a number: 0 for none, then the globals that are named, then any others that were
//! there before the call. Those on the function's own stack have the top bit set.

use egret_rules::Primitive::{Add, Eq, Ite, Sub, Ult};
use egret_rules::model::Global;
use egret_rules::{Scalar, Value};
use rustc_hash::FxHashMap;

use crate::term::{Role, Term, Terms, plain};

pub(super) const OBJECT_BITS: u32 = 16;
pub(super) const FIRST_LOCAL: u16 = 1 << (OBJECT_BITS - 1);

/// The bits of a count of calls.
pub(super) const TIME_BITS: u32 = 44;

/// Beyond this many objects, nothing says that they lie apart.
const MAX_APART: usize = 24;

/// No object on the stack has this many bytes, and no global that has a model.
pub(super) const MAX_SIZE: i128 = 1 << 48;

pub(super) type Pointer = Value<Term>;

#[derive(Default)]
pub(super) struct Objects {
    /// What is true of the inputs.
    pub assumptions: Vec<Term>,
    /// The first address and the one past the last.
    bounds: FxHashMap<Term, [Term; 2]>,
    globals: FxHashMap<String, u16>,
    constants: Vec<Term>,
    locals: FxHashMap<String, u16>,
    /// Each object on the stack, with its alignment.
    alignments: Vec<(Term, u64)>,
    /// The objects that share no address with each other, if the condition holds.
    apart: Vec<(Term, Term)>,
    /// Whether an address is compared or read, so that it matters where objects lie.
    pub are_addresses_seen: bool,
}

pub(super) fn object_of(pointer: &Pointer) -> Term {
    pointer.provenance.as_ref().map_or(Term::FALSE, |fields| fields[0])
}

pub(super) fn numbered(terms: &mut Terms, number: u16) -> Term {
    terms.int(OBJECT_BITS, number.into())
}

pub(super) fn is_local(terms: &mut Terms, object: Term) -> Term {
    terms.extract(object, OBJECT_BITS - 1, 1)
}

/// The object that `raw` names, if that is taken to be none on the function's stack.
pub(super) fn foreign(terms: &mut Terms, raw: Term) -> Term {
    let low = terms.extract(raw, 0, OBJECT_BITS - 1);
    terms.zext(low, OBJECT_BITS)
}

impl Objects {
    pub fn new(terms: &mut Terms) -> Self {
        let (mut objects, none, zero) = (Self::default(), numbered(terms, 0), terms.int(64, 0));
        objects.bounds.insert(none, [zero; 2]);
        objects
    }

    pub fn pointer(&mut self, terms: &mut Terms, address: Term, object: Term, poison: Term) -> Pointer {
        let [start, end] = self.bounds(terms, object);
        Value { bits: address, poison, provenance: Some(Box::new([object, start, end])) }
    }

    fn bounds(&mut self, terms: &mut Terms, object: Term) -> [Term; 2] {
        if let Some(&known) = self.bounds.get(&object) {
            return known;
        }
        let bounds = match terms.operands_of(object, Ite) {
            Some([condition, then, otherwise]) => {
                let (then, otherwise) = (self.bounds(terms, then), self.bounds(terms, otherwise));
                [0, 1].map(|end| terms.ite(condition, then[end], otherwise[end]))
            }
            None => Self::unknown_bounds(terms, object),
        };
        self.bounds.insert(object, bounds);
        bounds
    }

    /// Bounds that no object can have are taken for those of none.
    fn unknown_bounds(terms: &mut Terms, object: Term) -> [Term; 2] {
        let bounds =
            ["start of", "end of"].map(|name| terms.unknown(name, Role::Value(Scalar::Pointer), &[object]));
        let (are_possible, is_none, zero) =
            (Self::are_possible(terms, bounds), terms.with(Eq, object, 0), terms.int(64, 0));
        let exists = terms.unless(are_possible, is_none);
        bounds.map(|bound| terms.ite(exists, bound, zero))
    }

    fn are_possible(terms: &mut Terms, [start, end]: [Term; 2]) -> Term {
        let size = terms.binary(Sub, end, start);
        let faults = [terms.with(Eq, start, 0), terms.binary(Ult, end, start), terms.is_negative(size)];
        let fault = terms.any(faults);
        terms.not(fault)
    }

    fn place(&mut self, terms: &mut Terms, object: Term, name: &str, size: Term, align: u64) {
        let zeros = align.max(1).ilog2();
        let mut start = terms.unknown(&format!("address of {name} over {align}"), plain(64 - zeros), &[]);
        if zeros > 0 {
            let low = terms.int(zeros, 0);
            start = terms.concat(start, low);
        }
        let bounds = [start, terms.binary(Add, start, size)];
        // Where an object lies must say nothing about a size that the program computes.
        let farthest = if terms.value(size).is_some() { bounds[1] } else { terms.with(Add, start, MAX_SIZE) };
        self.assumptions.push(Self::are_possible(terms, [start, farthest]));
        self.bounds.insert(object, bounds);
    }

    /// `None` if there are too many, or it is too large.
    pub fn global(&mut self, terms: &mut Terms, global: &Global) -> Option<Term> {
        let next = u16::try_from(self.globals.len() + 1)
            .ok()
            .filter(|&next| next < FIRST_LOCAL / 2 && i128::from(global.size) < MAX_SIZE / 2)?;
        let number = *self.globals.entry(global.name.clone()).or_insert(next);
        let object = numbered(terms, number);
        if number == next {
            let (name, mut size) = (format!("@{}", global.name), terms.int(64, global.size.into()));
            if global.may_be_larger {
                let extra = terms.unknown(&format!("bytes that {name} has beyond its type"), plain(40), &[]);
                let extra = terms.zext(extra, 64);
                size = terms.binary(Add, extra, size);
            }
            self.place(terms, object, &name, size, global.align);
            self.constants.extend(global.is_constant.then_some(object));
            self.apart.extend((!global.may_overlap).then_some((object, Term::TRUE)));
        }
        Some(object)
    }

    /// The object `name` on the stack, and whether it is new. `None` if there are too many.
    pub fn local(
        &mut self,
        terms: &mut Terms,
        name: &str,
        size: Term,
        align: u64,
        is_apart: bool,
    ) -> Option<(Term, bool)> {
        let next = FIRST_LOCAL.checked_add(u16::try_from(self.locals.len()).ok()?)?;
        let number = *self.locals.entry(name.to_owned()).or_insert(next);
        let object = numbered(terms, number);
        if number == next {
            self.place(terms, object, name, size, align);
            self.apart.extend((is_apart && terms.value(size).is_some()).then_some((object, Term::TRUE)));
            self.alignments.push((object, align));
        }
        Some((object, number == next))
    }

    /// The size of the object `name` on the stack, if there is one.
    pub fn size_of_local(&self, terms: &mut Terms, name: &str) -> Option<Term> {
        let [start, end] = self.bounds[&numbered(terms, *self.locals.get(name)?)];
        Some(terms.binary(Sub, end, start))
    }

    /// Whether `object` is on the stack, and need not start at a multiple of `align`.
    pub fn is_less_aligned(&self, terms: &mut Terms, object: Term, align: u64) -> Term {
        let loose: Vec<Term> = self
            .alignments
            .iter()
            .filter(|local| local.1 < align)
            .map(|local| terms.equal(object, local.0))
            .collect();
        terms.any(loose)
    }

    /// Says that the object of an argument is not freed by any call.
    pub fn keep(&mut self, terms: &mut Terms, object: Term) {
        let is_freed = terms.unknown("is ever freed", Role::Exception, &[object]);
        self.assumptions.push(terms.not(is_freed));
    }

    /// Says that the object of an argument shares no address with another, if it is alive on entry.
    pub fn set_apart(&mut self, terms: &mut Terms, object: Term) {
        let start = terms.int(TIME_BITS, 0);
        let entry = (object, self.outlives(terms, object, start));
        self.apart.extend((!self.apart.contains(&entry)).then_some(entry));
    }

    fn is_global(&self, terms: &Terms, object: Term) -> bool {
        terms.small_value(object).is_some_and(|number| (1..=self.globals.len() as u128).contains(&number))
    }

    pub fn is_constant(&self, object: Term) -> bool {
        self.constants.contains(&object)
    }

    pub fn may_be_constant(&self, terms: &mut Terms, object: Term) -> Term {
        let tests: Vec<Term> = self.constants.iter().map(|&constant| terms.equal(object, constant)).collect();
        terms.any(tests)
    }

    /// Whether an object that is not on the stack is still there after the call numbered `time`.
    pub fn outlives(&self, terms: &mut Terms, object: Term, time: Term) -> Term {
        if self.is_global(terms, object) {
            return Term::TRUE;
        }
        let is_freed = terms.unknown("is ever freed", Role::Exception, &[object]);
        let when = terms.unknown("call that frees", plain(TIME_BITS), &[object]);
        let is_past = terms.at_most(when, time);
        let is_dead = terms.and(is_freed, is_past);
        terms.not(is_dead)
    }

    pub fn is_read_only(&self, terms: &mut Terms, object: Term) -> Term {
        if self.is_global(terms, object) {
            return if self.is_constant(object) { Term::TRUE } else { Term::FALSE };
        }
        let (is_marked, is_local) =
            (terms.unknown("is read-only", Role::Exception, &[object]), is_local(terms, object));
        terms.unless(is_marked, is_local)
    }

    /// All that is true of the inputs. A pointer from outside can lead to a named object, so what is
    /// known of those is said of the unknown functions too.
    pub fn all_assumptions(&self, terms: &mut Terms) -> Term {
        let mut all = self.assumptions.clone();
        let has_unknown_objects =
            terms.pinned.is_none() && self.bounds.keys().any(|&object| terms.value(object).is_none());
        let named =
            (1..=self.globals.len() as u16).chain(FIRST_LOCAL..FIRST_LOCAL + self.locals.len() as u16);
        for number in named.filter(|_| has_unknown_objects) {
            let object = numbered(terms, number);
            for (name, bound) in ["start of", "end of"].into_iter().zip(self.bounds[&object]) {
                let unknown = terms.unknown(name, Role::Value(Scalar::Pointer), &[object]);
                all.push(terms.equal(unknown, bound));
            }
            for (name, is_so) in [("is ever freed", false), ("is read-only", self.is_constant(object))] {
                let unknown = terms.unknown(name, Role::Exception, &[object]);
                all.push(terms.literal((unknown, is_so)));
            }
        }
        all.extend(self.are_addresses_seen.then(|| self.lie_apart(terms, &[])));
        terms.all(all)
    }

    /// That the objects which cannot overlap do not, nor do these `others`, where their conditions hold.
    pub fn lie_apart(&self, terms: &mut Terms, others: &[(Term, Term)]) -> Term {
        let apart: Vec<(Term, Term)> = self.apart.iter().chain(others).copied().take(MAX_APART).collect();
        let mut all = Vec::new();
        for (position, &(a, a_counts)) in apart.iter().enumerate() {
            for &(b, b_counts) in &apart[..position] {
                let ([a_start, a_end], [b_start, b_end]) = (self.bounds[&a], self.bounds[&b]);
                let ways = [(a_end, b_start), (b_end, a_start), (a_end, a_start), (b_end, b_start)]
                    .map(|(x, y)| terms.at_most(x, y));
                let (is_same, both_count) = (terms.equal(a, b), terms.and(a_counts, b_counts));
                let is_fine = terms.any(ways.into_iter().chain([is_same]));
                all.push(terms.implies(both_count, is_fine));
            }
        }
        terms.all(all)
    }

    /// What to call an object in a counterexample.
    pub fn name(&self, number: u16) -> String {
        let among = |table: &FxHashMap<String, u16>| {
            table.iter().find(|entry| *entry.1 == number).map(|entry| entry.0.clone())
        };
        let local = among(&self.locals).map(|name| name.split(' ').next().unwrap_or_default().to_owned());
        among(&self.globals)
            .map(|name| format!("@{name}"))
            .or(local)
            .unwrap_or_else(|| format!("object {number}"))
    }
}
