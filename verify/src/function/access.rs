//! The steps that make, check, read and write memory.

use egret_rules::Primitive::{Add, Eq, Ite, Sub, Ult, Zext};
use egret_rules::model::{Access, AccessKind, Action, Lane};
use egret_rules::{Domain, Scalar, Value};

use super::execute::{Executor, Stuck};
use super::memory::{self, Byte, Change, Place, place_of};
use super::objects::{self, OBJECT_BITS, Pointer, object_of};
use super::pair::Side;
use super::state::{Local, Touch, choose};
use crate::term::{Term, plain};

/// How many nested choices of a pointer a load is spread over.
const MAX_CHOICES: u32 = 3;

impl<'a> Executor<'a, '_, '_> {
    pub fn declare_globals(&mut self) -> Result<(), Stuck> {
        let function = self.function;
        for global in &function.globals {
            let object = self
                .world
                .objects
                .global(self.world.terms, global)
                .ok_or("unsupported: so many or so large globals")?;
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
        let terms = &mut *self.world.terms;
        let all: Vec<Place> = values.iter().filter(|it| it.provenance.is_some()).map(place_of).collect();
        let locals: Vec<Term> = all.iter().map(|&[object, _]| objects::is_local(terms, object)).collect();
        let is_relative = if let [a, b] = all[..] {
            // A pointer that is in no object, and is not null, may have any address.
            let are_null = [a, b].map(|fields| {
                let are_zero = fields.map(|field| terms.with(Eq, field, 0));
                terms.all(are_zero)
            });
            let is_same_object = terms.equal(a[0], b[0]);
            terms.any(are_null.into_iter().chain([is_same_object]))
        } else {
            Term::FALSE
        };
        let has_local = terms.any(locals);
        let depends_on_layout = terms.unless(has_local, is_relative);
        self.suspect(depends_on_layout, LAYOUT);
        if self.pair.has_promises_about_memory() {
            self.suspect(
                Term::TRUE,
                "it compares addresses, and promises about pointers have no exact model",
            );
        }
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
                self.change(Change::Forget { object: object_of(pointer), dies: !starts });
            }
            (Action::Access(access), [pointer, size]) => self.check(access, pointer, size),
            (&Action::Load(offset), [pointer]) => {
                return Ok(Some(self.load_either(place_of(pointer), offset, lane, MAX_CHOICES)));
            }
            (&Action::Store(offset), [value, pointer]) => {
                let place = beyond(pointer, offset);
                let mut bytes = memory::encode(terms, value, function.is_big_endian);
                let was_loaded = matches!(function[function[lane].operands[0]].action, Action::Load(_));
                if was_loaded && value.provenance.is_none() {
                    self.keep_what_is_written_back(place, &mut bytes);
                }
                self.escape(value);
                self.note_stored(value, place);
                self.change(Change::Store(place, bytes));
            }
            (&Action::Copy { may_overlap }, [to, from, length]) => {
                let distances =
                    [terms.binary(Sub, to.bits, from.bits), terms.binary(Sub, from.bits, to.bits)];
                let are_near = distances.map(|distance| terms.binary(Ult, distance, length.bits));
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
                let none = objects::numbered(terms, 0);
                self.world.objects.are_addresses_seen = true;
                return Ok(Some(self.pointer_from(address, (Term::FALSE, none))));
            }
            (action, _) => return Err(format!("unsupported: the step {action:?}")),
        }
        Ok(None)
    }

    /// A pointer to `address`. It has the object that is `known`, if the condition beside that holds.
    /// Otherwise it was an integer, and has some object that is exposed.
    fn pointer_from(&mut self, address: &Value<Term>, (is_known, known): (Term, Term)) -> Pointer {
        let (terms, mut object) = (&mut *self.world.terms, known);
        if is_known != Term::TRUE {
            let (raw, is_null) = (
                terms.unknown("object at", plain(OBJECT_BITS), &[address.bits]),
                terms.with(Eq, address.bits, 0),
            );
            let (exposed, none) = (self.state.exposure().object(terms, raw), objects::numbered(terms, 0));
            let (guessed, is_certain) = (terms.ite(is_null, none, exposed), terms.or(is_known, is_null));
            object = terms.ite(is_known, known, guessed);
            let is_guessed = terms.not(is_certain);
            self.suspect(
                is_guessed,
                "the provenance of a pointer that is made from an integer has no exact model",
            );
        }
        self.world.objects.pointer(self.world.terms, address.bits, object, address.poison)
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
        let has_marker = |side: Side, lane: Lane, is_wanted: fn(bool) -> bool| {
            pair[side].function.steps.iter().any(|step| {
                matches!(step.action, Action::Lifetime { starts } if is_wanted(starts))
                    && step.operands == [lane]
            })
        };
        let has_lifetime = |side: Side, lane: Lane| has_marker(side, lane, |_| true);
        let (fits, nothing) =
            (self.world.terms.with(Ult, size.bits, objects::MAX_SIZE), self.world.terms.int(64, 0));
        let (overflows, bytes) = (self.world.terms.not(fits), self.world.terms.ite(fits, size.bits, nothing));
        self.fault(overflows);
        self.suspect(overflows, "it goes wrong only if the stack overflows");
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
                if self.world.objects.size_of_local(self.world.terms, &their_name) == Some(bytes) {
                    own_name = their_name;
                }
            }
            _ => {}
        }
        self.fault(size.poison);
        let made = self.world.objects.local(self.world.terms, &own_name, bytes, align, is_apart);
        let (object, is_new) = made.ok_or("too many objects on the stack")?;
        self.world.shared_locals.extend((!is_new).then_some(object));
        let is_alive = if has_marker(self.side, lane, |starts| starts) { Term::FALSE } else { Term::TRUE };
        if is_alive == Term::FALSE {
            self.change(Change::Forget { object, dies: true });
        }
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
        let (is_inside, has_room) = (terms.at_most(offset, length), terms.at_most(size.bits, room));
        let (is_within, is_there, is_write) =
            (terms.and(is_inside, has_room), terms.or(is_local, outlives), access.kind == AccessKind::Write);
        let low = if access.align > 1 {
            terms.apply(Zext, 64, access.align.ilog2(), &[pointer.bits])
        } else {
            Term::FALSE
        };
        let (is_aligned, is_freed, is_empty) =
            (terms.with(Eq, low, 0), terms.not(is_there), terms.with(Eq, size.bits, 0));
        let faults = [
            (pointer.poison, "the pointer is poison"),
            (terms.not(is_within), "it reaches outside the pointer's object"),
            (terms.not(is_aligned), "the pointer is misaligned"),
            (is_freed, "a call has freed the object"),
            (
                if is_write { known.is_read_only(terms, object) } else { Term::FALSE },
                "the object is read-only",
            ),
            (if is_write { is_dead_local } else { Term::FALSE }, "the object is outside its lifetime"),
        ];
        let (any_fault, is_by_luck) =
            (terms.any(faults.map(|fault| fault.0)), known.is_less_aligned(terms, object, access.align));
        let (fails, reached) =
            (terms.unless(any_fault, is_empty), terms.unless(self.state.reached, is_empty));
        let fails = terms.or(fails, size.poison);
        faults
            .into_iter()
            .filter(|_| fails == Term::TRUE)
            .for_each(|(fault, remark)| self.remark(fault, remark));
        self.fault(fails);
        self.suspect(is_by_luck, LAYOUT);
        if self.has_vague_frees {
            self.suspect(is_freed, "what a call may free has no exact model");
        }
        self.segment().touches.push(Touch { reached, access, place: place_of(pointer), size: size.bits });
    }

    /// LLVM drops the store of an integer that was just loaded from the same place, so such bytes are
    /// still part of any pointer that they were. A target may count on that only if the source does.
    fn keep_what_is_written_back(&mut self, [object, address]: Place, bytes: &mut [Byte]) {
        let world = &mut *self.world;
        for (byte, position) in bytes.iter_mut().zip(0..) {
            let place = [object, world.terms.with(Add, address, position)];
            let old = world.histories.read(world.terms, &world.objects, self.state.memory, place);
            if old.bits == byte.bits && (self.side == Side::Source || world.writes_back) {
                (byte.is_pointer, byte.object, world.writes_back) = (old.is_pointer, old.object, true);
            }
        }
    }

    /// A load through a choice of pointers is a choice of loads, which the other side may have made.
    fn load_either(
        &mut self,
        [object, address]: Place,
        offset: u64,
        lane: Lane,
        choices: u32,
    ) -> Value<Term> {
        let terms = &mut *self.world.terms;
        let Some([condition, addresses @ ..]) = terms.operands_of::<3>(address, Ite).filter(|_| choices > 0)
        else {
            let address = terms.with(Add, address, offset.into());
            return self.load([object, address], lane);
        };
        let objects = terms
            .operands_of::<3>(object, Ite)
            .filter(|it| it[0] == condition)
            .map_or([object; 2], |it| [it[1], it[2]]);
        let reached = self.state.reached;
        let [then, otherwise] = [0, 1].map(|arm| {
            let is_taken = self.world.terms.literal((condition, arm == 0));
            self.state.reached = self.world.terms.and(reached, is_taken);
            self.load_either([objects[arm], addresses[arm]], offset, lane, choices - 1)
        });
        self.state.reached = reached;
        choose(self.world.terms, condition, &then, &otherwise)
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
        let (mut value, object) = memory::decode(world.terms, bytes, self.function.is_big_endian);
        value.poison = world.terms.or(value.poison, is_dead_local);
        if ty == Scalar::Pointer {
            value = self.pointer_from(&value, object);
        }
        self.suspect(is_vague, VAGUE);
        self.behaviour
            .intruders
            .extend(value.provenance.is_some().then(|| (object_of(&value), self.state.reached)));
        value
    }
}

const LAYOUT: &str = "it depends on where the stack lies";

pub(super) const VAGUE: &str =
    "it depends on memory that was never written, or whose contents have no exact model";
