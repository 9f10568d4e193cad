//! Type inference by unification.
//!
//! While a form is checked, every [`Sort::Variable`] is a slot here. [`Slots::settle`] then
//! renumbers those that the left side, or an op's signature, determines.

use std::ops::Range;

use super::sexp::Sexp;
use super::{Error, Result};
use crate::types::{Kinds, Scalar, Sort};

/// The type of arithmetic on widths and literals alone, as in `(ugt (width ?x) 1)`.
const COUNTING: Scalar = Scalar::Int(32);

struct Slot {
    parent: u16,
    fixed: Option<Scalar>,
    kinds: Kinds,
    /// Marked `any`: not narrowed to integers in a rule.
    general: bool,
    /// Where a term or a resize has this type, which must then be determined.
    needed_at: Option<Range<usize>>,
    number: Option<u16>,
}

#[derive(Default)]
pub(super) struct Slots {
    slots: Vec<Slot>,
    names: Vec<(String, Sort)>,
    pub variables: Vec<Kinds>,
}

impl Slots {
    pub fn fresh(&mut self, at: &Sexp, kinds: Kinds) -> Result<Sort> {
        let parent = u16::try_from(self.slots.len()).map_err(|_| at.error("this form is too large"))?;
        self.slots.push(Slot { parent, fixed: None, kinds, general: false, needed_at: None, number: None });
        Ok(Sort::Variable(parent))
    }

    /// The type that `name` has or stands for, if it has come up.
    pub fn named(&self, name: &str) -> Option<Sort> {
        self.names.iter().find(|(known, _)| known == name).map(|&(_, sort)| sort)
    }

    pub fn name(&mut self, at: &Sexp, name: &str) -> Result<Sort> {
        if let Some(sort) = self.named(name) {
            return Ok(sort);
        }
        let sort = self.fresh(at, Kinds::ANY)?;
        self.names.push((name.to_owned(), sort));
        Ok(sort)
    }

    /// Reads `i8`, `f32`, `ptr`, or a name: of a type, or of a value whose type is meant.
    pub fn parse(&mut self, form: &Sexp) -> Result<Sort> {
        let name = form.expect_atom("a type")?;
        if name.starts_with('?') || self.named(name).is_some() {
            return self.name(form, name);
        }
        Scalar::named(name)
            .map(Sort::Fixed)
            .ok_or_else(|| form.error("expected a type: `i1` to `i128`, `f16` to `f128`, `ptr`, or `?name`"))
    }

    fn root(&mut self, sort: Sort) -> Option<&mut Slot> {
        let Sort::Variable(mut slot) = sort else { return None };
        while self.slots[usize::from(slot)].parent != slot {
            slot = self.slots[usize::from(slot)].parent;
        }
        Some(&mut self.slots[usize::from(slot)])
    }

    fn current(&mut self, sort: Sort) -> Sort {
        self.root(sort).map_or(sort, |slot| slot.fixed.map_or(Sort::Variable(slot.parent), Sort::Fixed))
    }

    fn kinds(&mut self, sort: Sort) -> Kinds {
        match self.current(sort) {
            Sort::Fixed(scalar) => scalar.kind(),
            variable => self.root(variable).map_or(Kinds::ANY, |slot| slot.kinds),
        }
    }

    fn describe(&mut self, sort: Sort) -> String {
        match (self.current(sort), self.kinds(sort)) {
            (Sort::Fixed(scalar), _) => format!("`{scalar}`"),
            (_, Kinds::INTEGER) => "an integer".to_owned(),
            (_, Kinds::FLOAT) => "a float".to_owned(),
            (_, Kinds::NUMBER) => "an integer or a float".to_owned(),
            _ => "an integer or a pointer".to_owned(),
        }
    }

    pub fn unify(&mut self, at: &Sexp, expected: Sort, found: Sort) -> Result<()> {
        let (expected, found) = (self.current(expected), self.current(found));
        let kinds = Kinds(self.kinds(expected).0 & self.kinds(found).0);
        match (expected, found) {
            _ if expected == found => {}
            (Sort::Variable(slot), Sort::Fixed(scalar)) | (Sort::Fixed(scalar), Sort::Variable(slot))
                if kinds.0 != 0 =>
            {
                self.slots[usize::from(slot)].fixed = Some(scalar);
            }
            (Sort::Variable(kept), Sort::Variable(joined)) if kinds.0 != 0 => {
                let joined = &mut self.slots[usize::from(joined)];
                joined.parent = kept;
                let (general, needed_at) = (joined.general, joined.needed_at.take());
                let kept = &mut self.slots[usize::from(kept)];
                kept.kinds = kinds;
                kept.general |= general;
                kept.needed_at = kept.needed_at.take().or(needed_at);
            }
            _ => {
                let (expected, found) = (self.describe(expected), self.describe(found));
                return Err(at.error(format!("expected {expected} here, but this is {found}")));
            }
        }
        Ok(())
    }

    pub fn restrict(&mut self, at: &Sexp, sort: Sort, kinds: Kinds) -> Result<()> {
        let found = self.fresh(at, kinds)?;
        self.unify(at, sort, found)
    }

    pub fn generalise(&mut self, sort: Sort) {
        if let Some(slot) = self.root(sort) {
            slot.general = true;
        }
    }

    /// Demands that the type of `at` be determined in the end.
    pub fn need(&mut self, at: &Sexp, sort: Sort) {
        if let Some(slot) = self.root(sort) {
            slot.needed_at.get_or_insert_with(|| at.span.clone());
        }
    }

    /// Makes `sort` a type variable of the finished form, unless it is fixed.
    pub fn determine(&mut self, sort: Sort) {
        let number = self.variables.len() as u16;
        if let Some(slot) = self.root(sort).filter(|slot| slot.fixed.is_none() && slot.number.is_none()) {
            slot.number = Some(number);
            let kinds = if slot.general || slot.kinds == Kinds::FLOAT { slot.kinds } else { Kinds::INTEGER };
            self.variables.push(kinds);
        }
    }

    /// Fails if a needed type was never determined.
    pub fn check_determined(&self) -> Result<()> {
        let is_open =
            |(slot, at): &(&Slot, u16)| slot.parent == *at && slot.fixed.is_none() && slot.number.is_none();
        let open = self.slots.iter().zip(0..).filter(is_open).map(|(slot, _)| slot);
        match open.filter_map(|slot| slot.needed_at.clone()).min_by_key(|span| span.start) {
            Some(span) => {
                let message = "nothing determines this type; write `(: … ?x)` to give it the type of `?x`";
                Err(Error { span, message: message.to_owned() })
            }
            None => Ok(()),
        }
    }

    /// The sort in the finished form.
    pub fn settle(&mut self, sort: Sort) -> Sort {
        match self.root(sort) {
            Some(Slot { fixed: Some(scalar), .. }) => Sort::Fixed(*scalar),
            Some(slot) => slot.number.map_or(Sort::Fixed(COUNTING), Sort::Variable),
            None => sort,
        }
    }
}
