//! The steps that make, check, read and write memory.

use egret_rules::Primitive::{Add, Eq, Sub, Zext};
use egret_rules::model::{Access, AccessKind, Action, Lane};
use egret_rules::{Domain, Value};

use super::execute::{Executor, Stuck};
use super::memory::{self, Byte, Change, Place, place_of};
use super::objects::{self, OBJECT_BITS, Pointer, object_of};
use super::pair::Side;
use super::state::{Local, Touch};
use crate::term::{Term, plain};

impl<'a> Executor<'a, '_, '_> {
    pub fn declare_globals(&mut self) -> Result<(), Stuck> {
        let function = self.function;
        for global in &function.globals {
            let object = self.world.objects.global(self.world.terms, global).ok_or("too many globals")?;
            if global.digest == 0
                || self.world.histories.constants.get(&object).is_some_and(|known| !known.1.is_empty())
            {
                continue;
            }
            let mut bytes = Vec::new();
            for &(offset, lane) in &global.contents {
                let value = self.get(lane)?;
                bytes.resize(offset as usize, None);
                bytes.extend(
                    memory::encode(self.world.terms, &value, function.is_big_endian).into_iter().map(Some),
                );
            }
            let start = self.start_of(object).bits;
            self.world.histories.constants.insert(object, (start, bytes));
        }
        Ok(())
    }

    pub fn start_of(&mut self, object: Term) -> Pointer {
        let pointer = self.world.objects.pointer(self.world.terms, Term::FALSE, object, Term::FALSE);
        Value { bits: pointer.provenance.as_ref().map_or(pointer.bits, |fields| fields[1]), ..pointer }
    }

    pub fn change(&mut self, change: Change) {
        self.state.memory = self.world.histories.after(self.state.memory, change);
    }

    /// Notes that others may now reach the object of `value`, if it is a pointer.
    pub fn escape(&mut self, value: &Value<Term>) {
        if value.provenance.is_some() {
            self.behaviour.escapes.push((object_of(value), self.state.reached));
            self.update_locals(object_of(value), |terms, local, is_it| {
                local.has_escaped = terms.or(local.has_escaped, is_it)
            });
        }
    }

    fn update_locals(&mut self, object: Term, update: impl Fn(&mut crate::term::Terms, &mut Local, Term)) {
        for (&known, local) in &mut self.state.locals {
            let is_it = self.world.terms.equal(object, known);
            update(self.world.terms, local, is_it);
        }
    }

    /// The source may put its stack where it likes, which the model leaves to chance.
    pub fn see_addresses(&mut self, values: &[Value<Term>]) {
        self.world.objects.are_addresses_seen = true;
        let (terms, all) = (
            &mut *self.world.terms,
            values.iter().filter(|it| it.provenance.is_some()).map(object_of).collect::<Vec<_>>(),
        );
        let locals: Vec<Term> = all.iter().map(|&object| objects::is_local(terms, object)).collect();
        let is_relative = if let [a, b] = all[..] { terms.equal(a, b) } else { Term::FALSE };
        let has_local = terms.any(locals);
        let depends_on_layout = terms.unless(has_local, is_relative);
        self.suspect(depends_on_layout, "it depends on where the stack lies");
    }

    pub fn memory_step(
        &mut self,
        lane: Lane,
        operands: &[Value<Term>],
    ) -> Result<Option<Value<Term>>, Stuck> {
        let (function, terms) = (self.function, &mut *self.world.terms);
        let mut beyond = |pointer: &Pointer, offset: u64| {
            [object_of(pointer), terms.with(Add, pointer.bits, offset.into())]
        };
        match (&function[lane].action, operands) {
            (&Action::Allocate { align }, [size]) => return self.allocate(lane, size, align).map(Some),
            (&Action::Lifetime { starts }, [pointer]) => {
                let is_alive = if starts { Term::TRUE } else { Term::FALSE };
                self.update_locals(object_of(pointer), |terms, local, is_it| {
                    local.is_alive = terms.ite(is_it, is_alive, local.is_alive)
                });
                self.change(Change::Forget(object_of(pointer)));
            }
            (Action::Access(access), [pointer, size]) => self.check(access, pointer, size),
            (&Action::Load(offset), [pointer]) => {
                let place = beyond(pointer, offset);
                return Ok(Some(self.load(place, lane)));
            }
            (&Action::Store(offset), [value, pointer]) => {
                let place = beyond(pointer, offset);
                let bytes = memory::encode(terms, value, function.is_big_endian);
                self.escape(value);
                self.change(Change::Store(place, bytes));
            }
            (&Action::Copy { may_overlap }, [to, from, length]) => {
                let distances =
                    [terms.binary(Sub, to.bits, from.bits), terms.binary(Sub, from.bits, to.bits)];
                let are_near = distances
                    .map(|distance| terms.binary(egret_rules::Primitive::Ult, distance, length.bits));
                let conditions = [
                    terms.any(are_near),
                    terms.equal(object_of(to), object_of(from)),
                    terms.differ(to.bits, from.bits),
                ];
                let overlaps = if may_overlap { Term::FALSE } else { terms.all(conditions) };
                self.fault(overlaps);
                self.change(Change::Copy(place_of(to), place_of(from), length.bits));
            }
            (Action::Fill, [to, byte, length]) => {
                let byte = memory::encode(terms, byte, false)[0];
                self.change(Change::Fill(place_of(to), byte, length.bits));
            }
            (Action::Address, [pointer]) => {
                self.see_addresses(operands);
                self.escape(pointer);
                return Ok(Some(Value::integer(pointer.bits, pointer.poison)));
            }
            (Action::FromAddress, [address]) => {
                let (raw, is_null) = (
                    terms.unknown("object at", plain(OBJECT_BITS), &[address.bits]),
                    terms.with(Eq, address.bits, 0),
                );
                let (object, none) = (self.state.exposure().object(terms, raw), objects::numbered(terms, 0));
                let object = terms.ite(is_null, none, object);
                self.world.objects.are_addresses_seen = true;
                self.suspect(
                    Term::TRUE,
                    "the provenance of a pointer that is made from an integer has no exact model",
                );
                return Ok(Some(self.world.objects.pointer(
                    self.world.terms,
                    address.bits,
                    object,
                    address.poison,
                )));
            }
            (action, _) => return Err(format!("unsupported: the step {action:?}")),
        }
        Ok(None)
    }

    /// The source can put its object where the target has put its own, if that is as large and as
    /// well aligned. Then they are one object.
    fn allocate(&mut self, lane: Lane, size: &Value<Term>, align: u64) -> Result<Pointer, Stuck> {
        let (pair, round) = (self.pair, self.round);
        let name = |side: Side, lane: Lane| {
            let label =
                pair[side].function[lane].label.map_or("", |label| &pair[side].function.labels[label].name);
            format!("{label} {} of the {side:?} in round {round}", lane.0)
        };
        let has_lifetime = |side: Side, lane: Lane| {
            pair[side]
                .function
                .steps
                .iter()
                .any(|step| matches!(step.action, Action::Lifetime { .. }) && step.operands == [lane])
        };
        let align_of = |side: Side, lane: Lane| {
            if let Action::Allocate { align } = pair[side].function[lane].action { align } else { 1 }
        };
        let (mut own_name, mut align, mut is_apart) =
            (name(self.side, lane), align, !has_lifetime(self.side, lane));
        match (self.side, self.code.partners[lane.index()]) {
            (Side::Source, Some(partner)) => {
                (align, is_apart) = (
                    align.max(align_of(Side::Target, partner)),
                    is_apart && !has_lifetime(Side::Target, partner),
                );
            }
            (Side::Target, Some(partner)) if align >= align_of(Side::Source, partner) => {
                let their_name = name(Side::Source, partner);
                if self.world.objects.size_of_local(self.world.terms, &their_name) == Some(size.bits) {
                    own_name = their_name;
                }
            }
            _ => {}
        }
        self.fault(size.poison);
        let made = self.world.objects.local(self.world.terms, &own_name, size.bits, align, is_apart);
        let (object, is_new) = made.ok_or("too many objects on the stack")?;
        self.world.shared_locals.extend((!is_new).then_some(object));
        let is_alive = if has_lifetime(self.side, lane) { Term::FALSE } else { Term::TRUE };
        self.state.locals.insert(object, Local { is_alive, has_escaped: Term::FALSE });
        Ok(self.start_of(object))
    }

    fn is_dead_local(&mut self, object: Term) -> Term {
        let terms = &mut *self.world.terms;
        self.state.locals.iter().fold(Term::FALSE, |any, (&known, local)| {
            let is_it = terms.equal(object, known);
            let is_so = terms.unless(is_it, local.is_alive);
            terms.or(any, is_so)
        })
    }

    fn check(&mut self, access: &'a Access, pointer: &Pointer, size: &Value<Term>) {
        let (object, is_dead_local) = (object_of(pointer), self.is_dead_local(object_of(pointer)));
        let (terms, known) = (&mut *self.world.terms, &self.world.objects);
        let [_, start, end] = pointer.provenance.as_deref().copied().unwrap_or([pointer.bits; 3]);
        let [offset, length] = [pointer.bits, end].map(|address| terms.binary(Sub, address, start));
        let (room, is_local, outlives) = (
            terms.binary(Sub, length, offset),
            objects::is_local(terms, object),
            known.outlives(terms, object, self.state.last_free),
        );
        let mut needs = vec![
            terms.not(pointer.poison),
            terms.at_most(offset, length),
            terms.at_most(size.bits, room),
            terms.or(is_local, outlives),
        ];
        if access.align > 1 {
            let low = terms.apply(Zext, 64, access.align.ilog2(), &[pointer.bits]);
            needs.push(terms.with(Eq, low, 0));
        }
        if access.kind == AccessKind::Write {
            let is_read_only = known.is_read_only(terms, object);
            needs.extend([terms.not(is_read_only), terms.not(is_dead_local)]);
        }
        let (is_fine, is_empty) = (terms.all(needs), terms.with(Eq, size.bits, 0));
        let passes = terms.or(is_fine, is_empty);
        let (fails, reached) =
            (terms.implies(passes, size.poison), terms.unless(self.state.reached, is_empty));
        self.fault(fails);
        self.segment().touches.push(Touch { reached, access, place: place_of(pointer), size: size.bits });
    }

    /// Outside its lifetime, an object on the stack reads as poison.
    fn load(&mut self, [object, address]: Place, lane: Lane) -> Value<Term> {
        let (ty, is_dead_local) = (self.function[lane].ty, self.is_dead_local(object));
        let (world, memory) = (&mut *self.world, self.state.memory);
        let read = |position: u32| {
            let place = [object, world.terms.with(Add, address, position.into())];
            world.histories.read(world.terms, &world.objects, memory, place)
        };
        let bytes: Vec<Byte> = (0..ty.width() / 8).map(read).collect();
        let is_vague = world.terms.any(bytes.iter().map(|byte| byte.is_vague));
        let mut value =
            memory::decode(world.terms, &mut world.objects, bytes, ty, self.function.is_big_endian);
        value.poison = world.terms.or(value.poison, is_dead_local);
        self.suspect(is_vague, VAGUE);
        self.behaviour
            .intruders
            .extend(value.provenance.is_some().then(|| (object_of(&value), self.state.reached)));
        value
    }
}

pub(super) const VAGUE: &str =
    "it depends on memory that was never written, or whose contents have no exact model";
