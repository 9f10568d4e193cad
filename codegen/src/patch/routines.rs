//! The functions whose calls may be answered without making them. LLVM has checked their types.

use egret_rules::{Answer, Folder, Given, Role, Routine};

use super::strings::{self, text};

static LIBRARY: [(&str, Folder); 46] = [
    ("abs", absolute),
    ("labs", absolute),
    ("llabs", absolute),
    ("ffs", first_set),
    ("ffsl", first_set),
    ("ffsll", first_set),
    ("isascii", |given, _| number(given[0].number? < 128)),
    ("isdigit", |given, _| number((48..58).contains(&given[0].number?))),
    ("toascii", |given, _| number(given[0].number? & 127)),
    ("strlen", |given, _| number(text(&given[0])?.len() as u64)),
    ("strnlen", strings::bounded_length),
    ("strchr", |given, _| strings::character(given, false)),
    ("strrchr", |given, _| strings::character(given, true)),
    ("memchr", strings::first_byte),
    ("memrchr", strings::last_byte),
    ("strstr", strings::substring),
    ("strpbrk", strings::first_of_any),
    ("strspn", |given, _| strings::span(given, true)),
    ("strcspn", |given, _| strings::span(given, false)),
    ("strcmp", |given, _| strings::compare(given, Some(u128::MAX), true)),
    ("strncmp", |given, _| strings::compare(given, given[2].number, true)),
    ("memcmp", |given, _| strings::compare(given, given[2].number, false)),
    ("bcmp", |given, _| strings::compare(given, given[2].number, false)),
    ("atoi", |given, width| strings::integer(&given[0], 10, width, true)),
    ("atol", |given, width| strings::integer(&given[0], 10, width, true)),
    ("atoll", |given, width| strings::integer(&given[0], 10, width, true)),
    ("strtol", |given, width| parse(given, width, true)),
    ("strtoll", |given, width| parse(given, width, true)),
    ("strtoul", |given, width| parse(given, width, false)),
    ("strtoull", |given, width| parse(given, width, false)),
    ("strcpy", |given, _| first_if(given[0].value == given[1].value)),
    ("strcat", |given, _| first_if(text(&given[1])?.is_empty())),
    ("strncat", |given, _| first_if(is_zero(&given[2]) || text(&given[1])?.is_empty())),
    ("strncpy", |given, _| first_if(is_zero(&given[2]))),
    ("stpncpy", |given, _| first_if(is_zero(&given[2]))),
    ("memcpy", |given, _| first_if(is_zero(&given[2]))),
    ("mempcpy", |given, _| first_if(is_zero(&given[2]))),
    ("memmove", |given, _| first_if(is_zero(&given[2]))),
    ("memset", |given, _| first_if(is_zero(&given[2]))),
    ("memccpy", |given, _| is_zero(&given[3]).then_some(Answer::Null)),
    ("strlcpy", |given, _| number(text(&given[1]).filter(|_| is_zero(&given[2]))?.len() as u64)),
    ("snprintf", printed_length),
    ("printf", |given, _| zero_if(text(&given[0])?.is_empty())),
    // It fails on a stream that is not open for writing.
    ("fprintf", |given, _| text(&given[1])?.is_empty().then_some(Answer::Unknown)),
    ("fwrite", |given, _| zero_if(is_zero(&given[1]) || is_zero(&given[2]))),
    ("fread", |given, _| zero_if(is_zero(&given[1]) || is_zero(&given[2]))),
];

/// With no lane switched on, a masked access is none.
static INTRINSICS: [(&str, Folder); 4] = [
    ("llvm.masked.load", |given, _| is_zero(&given[1]).then_some(Answer::Argument(2))),
    ("llvm.masked.gather", |given, _| is_zero(&given[1]).then_some(Answer::Argument(2))),
    ("llvm.masked.store", |given, _| zero_if(is_zero(&given[2]))),
    ("llvm.masked.scatter", |given, _| zero_if(is_zero(&given[2]))),
];

pub(super) fn named(name: &str) -> Option<Role> {
    LIBRARY.iter().find(|routine| routine.0 == name).map(|routine| Role::Routine(Routine(routine)))
}

pub(super) fn intrinsics() -> impl Iterator<Item = (&'static str, Role)> {
    INTRINSICS.iter().map(|routine| (routine.0, Role::Routine(Routine(routine))))
}

pub(super) fn number(number: impl Into<u128>) -> Option<Answer> {
    Some(Answer::Number(number.into()))
}

pub(super) fn is_zero(given: &Given) -> bool {
    given.number == Some(0)
}

fn first_if(holds: bool) -> Option<Answer> {
    holds.then_some(Answer::Argument(0))
}

fn zero_if(holds: bool) -> Option<Answer> {
    holds.then_some(Answer::Number(0))
}

fn absolute(given: &[Given], width: u32) -> Option<Answer> {
    number(egret_rules::signed(given[0].number?, width).unsigned_abs())
}

fn first_set(given: &[Given], _: u32) -> Option<Answer> {
    number(given[0].number.map(|bits| if bits == 0 { 0 } else { bits.trailing_zeros() + 1 })?)
}

/// Only where nobody asks for the end of the number.
fn parse(given: &[Given], width: u32, is_signed: bool) -> Option<Answer> {
    let base = u32::try_from(given[2].number?).ok().filter(|_| is_zero(&given[1]))?;
    strings::integer(&given[0], base, width, is_signed)
}

/// With no room to write to, `snprintf` only counts.
fn printed_length(given: &[Given], width: u32) -> Option<Answer> {
    let format = text(&given[2]).filter(|_| is_zero(&given[1]))?;
    let length = match &format[..] {
        b"%s" => text(given.get(3)?)?.len(),
        b"%c" => 1,
        plain => (!plain.contains(&b'%')).then_some(plain.len())?,
    };
    (length as u128 <= egret_rules::mask(width - 1)).then_some(Answer::Number(length as u128))
}
