//! Memory as a history of writes. A read walks back through it, byte by byte.
//!
//! Both sides share the histories, so where they wrote the same, they read the same terms.

use egret_rules::Primitive::{Add, Eq, Ite, Sub, Ult};
use egret_rules::{Domain, Value};
use rustc_hash::FxHashMap;

use super::objects::{self, OBJECT_BITS, Objects, Pointer, object_of};
use crate::term::{Role, Term, Terms, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Byte {
    pub bits: Term,
    pub poison: Term,
    pub is_pointer: Term,
    /// For a part of a pointer its object.
    pub object: Term,
    /// Whether the model knows less of it than the program does, as of one that was never written.
    pub is_vague: Term,
}

/// A byte's object and address.
pub(super) type Place = [Term; 2];

pub(super) fn place_of(pointer: &Pointer) -> Place {
    [object_of(pointer), pointer.bits]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Memory(pub u32);

impl Memory {
    pub const INITIAL: Self = Self(0);
}

/// The objects that someone else can get at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Exposure {
    /// Only these, if any are listed.
    pub only: Option<Vec<Term>>,
    /// The objects on the stack that may have escaped, each with whether it has.
    pub escaped: Vec<(Term, Term)>,
}

impl Exposure {
    pub fn has_escaped(&self, terms: &mut Terms, object: Term) -> Term {
        self.escaped.iter().fold(Term::FALSE, |any, &(local, has_escaped)| {
            let is_it = terms.equal(object, local);
            let is_so = terms.and(is_it, has_escaped);
            terms.or(any, is_so)
        })
    }

    pub fn covers(&self, terms: &mut Terms, object: Term) -> Term {
        if let Some(only) = &self.only {
            let tests: Vec<Term> = only.iter().map(|&it| terms.equal(object, it)).collect();
            return terms.any(tests);
        }
        let (is_local, has_escaped) = (objects::is_local(terms, object), self.has_escaped(terms, object));
        terms.implies(is_local, has_escaped)
    }

    /// The object of a pointer that the outside made up as `raw`.
    pub fn object(&self, terms: &mut Terms, raw: Term) -> Term {
        let (has_escaped, foreign) = (self.has_escaped(terms, raw), objects::foreign(terms, raw));
        terms.ite(has_escaped, raw, foreign)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Change {
    Store(Place, Vec<Byte>),
    /// To the first place from the second, for a length.
    Copy(Place, Place, Term),
    Fill(Place, Byte, Term),
    /// An object on the stack loses its contents. A dead one holds poison.
    Forget {
        object: Term,
        dies: bool,
    },
    /// The call with this number writes anything, where it can. If it is vague, it can write less.
    Call {
        time: Term,
        exposure: Exposure,
        is_vague: bool,
    },
    /// Any number of rounds of this loop have written anything.
    Loop(usize),
    /// If the condition holds, it is this memory instead.
    Unless(Term, Memory),
}

#[derive(Default)]
pub(super) struct Histories {
    changes: Vec<(Memory, Change)>,
    numbers: FxHashMap<(Memory, Change), Memory>,
    reads: FxHashMap<(Memory, Place), Byte>,
    /// The start and the bytes of each constant.
    pub constants: FxHashMap<Term, (Term, Vec<Option<Byte>>)>,
}

fn choose(terms: &mut Terms, condition: Term, then: Byte, otherwise: Byte) -> Byte {
    Byte {
        bits: terms.ite(condition, then.bits, otherwise.bits),
        poison: terms.ite(condition, then.poison, otherwise.poison),
        is_pointer: terms.ite(condition, then.is_pointer, otherwise.is_pointer),
        object: terms.ite(condition, then.object, otherwise.object),
        is_vague: terms.ite(condition, then.is_vague, otherwise.is_vague),
    }
}

/// The bytes of a value, in the order of their addresses.
pub(super) fn encode(terms: &mut Terms, value: &Value<Term>, is_big_endian: bool) -> Vec<Byte> {
    let object = if value.provenance.is_some() { object_of(value) } else { objects::numbered(terms, 0) };
    let (count, is_null) =
        (terms.bits(value.bits) / 8, [value.bits, object].map(|it| terms.small_value(it)) == [Some(0); 2]);
    let is_pointer = if value.provenance.is_some() && !is_null { Term::TRUE } else { Term::FALSE };
    let byte = |position| Byte {
        bits: terms.extract(value.bits, 8 * position, 8),
        poison: value.poison,
        is_pointer,
        object,
        is_vague: Term::FALSE,
    };
    let mut bytes: Vec<Byte> = (0..count).map(byte).collect();
    if is_big_endian {
        bytes.reverse();
    }
    bytes
}

/// The bytes as a number. Also whether they are all of pointers into one object, and which.
pub(super) fn decode(
    terms: &mut Terms,
    mut bytes: Vec<Byte>,
    is_big_endian: bool,
) -> (Value<Term>, (Term, Term)) {
    if is_big_endian {
        bytes.reverse();
    }
    let bits = bytes[1..].iter().fold(bytes[0].bits, |low, byte| terms.concat(byte.bits, low));
    let poison = terms.any(bytes.iter().map(|byte| byte.poison));
    let agreements: Vec<Term> =
        bytes.iter().flat_map(|byte| [byte.is_pointer, terms.equal(byte.object, bytes[0].object)]).collect();
    (Value::integer(bits, poison), (terms.all(agreements), bytes[0].object))
}

impl Histories {
    pub fn after(&mut self, memory: Memory, change: Change) -> Memory {
        if matches!(change, Change::Unless(_, other) if other == memory) {
            return memory;
        }
        *self.numbers.entry((memory, change)).or_insert_with_key(|entry| {
            self.changes.push(entry.clone());
            Memory(self.changes.len() as u32)
        })
    }

    pub fn read(&mut self, terms: &mut Terms, objects: &Objects, memory: Memory, place: Place) -> Byte {
        if let Some(&known) = self.reads.get(&(memory, place)) {
            return known;
        }
        let byte = match terms.operands_of(place[0], Ite) {
            _ if objects.is_constant(place[0]) => self.read_constant(terms, place),
            // So that a choice between constants finds their contents.
            Some([condition, then, otherwise])
                if objects.is_constant(then) || objects.is_constant(otherwise) =>
            {
                let [then, otherwise] =
                    [then, otherwise].map(|object| self.read(terms, objects, memory, [object, place[1]]));
                choose(terms, condition, then, otherwise)
            }
            _ => self.read_changed(terms, objects, memory, place),
        };
        self.reads.insert((memory, place), byte);
        byte
    }

    fn read_constant(&self, terms: &mut Terms, place: Place) -> Byte {
        let unlisted = unknown(terms, "initial byte", &place, &Exposure::default(), Term::FALSE);
        let Some((start, bytes)) = self.constants.get(&place[0]) else { return unlisted };
        let (offset, unlisted) =
            (terms.binary(Sub, place[1], *start), Byte { is_vague: Term::TRUE, ..unlisted });
        pick(terms, offset, bytes.iter().copied(), unlisted)
    }

    fn read_changed(&mut self, terms: &mut Terms, objects: &Objects, memory: Memory, place: Place) -> Byte {
        let [object, address] = place;
        let may_be_constant = |terms: &mut Terms| objects.may_be_constant(terms, object);
        let Some((earlier, change)) =
            memory.0.checked_sub(1).map(|position| self.changes[position as usize].clone())
        else {
            let ways = [objects::is_local(terms, object), may_be_constant(terms)];
            let is_vague = terms.any(ways);
            return unknown(terms, "initial byte", &place, &Exposure::default(), is_vague);
        };
        let within = |terms: &mut Terms, [their_object, start]: Place, length: Term| {
            let offset = terms.distance(address, start);
            let conditions = [terms.equal(object, their_object), terms.binary(Ult, offset, length)];
            (terms.all(conditions), offset)
        };
        let (is_hit, offset) = match &change {
            Change::Store(start, bytes) => {
                let length = terms.constant(64, bytes.len() as u128);
                within(terms, *start, length)
            }
            Change::Copy(start, _, length) | Change::Fill(start, _, length) => within(terms, *start, *length),
            Change::Forget { object: local, .. } => (terms.equal(object, *local), address),
            Change::Call { exposure, .. } => {
                let (is_covered, is_read_only) =
                    (exposure.covers(terms, object), objects.is_read_only(terms, object));
                (terms.unless(is_covered, is_read_only), address)
            }
            Change::Loop(_) => (Term::TRUE, address),
            Change::Unless(condition, _) => (*condition, address),
        };
        let written = (is_hit != Term::FALSE).then(|| match change {
            Change::Store(_, bytes) => pick(terms, offset, bytes.iter().copied().map(Some), bytes[0]),
            Change::Copy(_, [their_object, start], _) => {
                let from = [their_object, terms.binary(Add, start, offset)];
                self.read(terms, objects, earlier, from)
            }
            Change::Fill(_, byte, _) => byte,
            Change::Forget { dies, .. } => {
                let unset = self.read(terms, objects, Memory::INITIAL, place);
                if dies { Byte { poison: Term::TRUE, is_vague: Term::FALSE, ..unset } } else { unset }
            }
            Change::Call { time, exposure, is_vague } => unknown(
                terms,
                "byte after call",
                &[object, address, time],
                &exposure,
                if is_vague { Term::TRUE } else { Term::FALSE },
            ),
            Change::Loop(number) => {
                let name = format!("byte in loop {number}");
                let object = terms.unknown(&format!("object of {name}"), plain(OBJECT_BITS), &place);
                Byte { object, ..unknown(terms, &name, &place, &Exposure::default(), Term::TRUE) }
            }
            Change::Unless(_, other) => self.read(terms, objects, other, place),
        });
        match written {
            Some(byte) if is_hit == Term::TRUE => byte,
            _ => {
                let kept = self.read(terms, objects, earlier, place);
                written.map_or(kept, |byte| choose(terms, is_hit, byte, kept))
            }
        }
    }
}

fn unknown(terms: &mut Terms, name: &str, arguments: &[Term], exposure: &Exposure, is_vague: Term) -> Byte {
    let raw = terms.unknown(&format!("object of {name}"), plain(OBJECT_BITS), arguments);
    Byte {
        bits: terms.unknown(name, plain(8), arguments),
        poison: terms.unknown(&format!("poison in {name}"), Role::Exception, arguments),
        is_pointer: terms.unknown(&format!("{name} is of a pointer"), Role::Exception, arguments),
        object: exposure.object(terms, raw),
        is_vague,
    }
}

fn pick(
    terms: &mut Terms,
    offset: Term,
    mut bytes: impl Iterator<Item = Option<Byte>>,
    otherwise: Byte,
) -> Byte {
    if let Some(offset) = terms.small_value(offset) {
        return usize::try_from(offset)
            .ok()
            .and_then(|offset| bytes.nth(offset))
            .flatten()
            .unwrap_or(otherwise);
    }
    bytes.zip(0..).fold(otherwise, |rest, (byte, position)| {
        let is_here = terms.with(Eq, offset, position);
        byte.map_or(rest, |byte| choose(terms, is_here, byte, rest))
    })
}
