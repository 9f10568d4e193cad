//! What the C library's string functions give on constant data.
//!
//! To read past the end of an object is undefined, so any answer will do where a function would.
//! Here the end of the data ends a string, as a zero would.

use egret_rules::{Answer, Given, mask};

use super::routines::{is_zero, number};

/// The bytes of the string at `given`, but no more than `limit`.
fn bounded_text(given: &Given, limit: u128) -> Option<Vec<u8>> {
    let data = given.data?.iter().copied().take(limit.try_into().unwrap_or(usize::MAX));
    data.take_while(|&byte| byte != Some(0)).collect()
}

pub(super) fn text(given: &Given) -> Option<Vec<u8>> {
    bounded_text(given, u128::MAX)
}

fn is_empty(given: &Given) -> bool {
    bounded_text(given, 1).is_some_and(|text| text.is_empty())
}

fn found(position: Option<usize>) -> Option<Answer> {
    Some(position.map_or(Answer::Null, Answer::Found))
}

pub(super) fn bounded_length(given: &[Given], _: u32) -> Option<Answer> {
    if is_zero(&given[1]) || is_empty(&given[0]) {
        return number(false);
    }
    number(bounded_text(&given[0], given[1].number?)?.len() as u64)
}

/// The zero at the end can be found too.
pub(super) fn character(given: &[Given], takes_last: bool) -> Option<Answer> {
    let (text, wanted) = (text(&given[0])?, given[1].number? as u8);
    let mut bytes = text.iter();
    found(match wanted {
        0 => Some(text.len()),
        _ if takes_last => bytes.rposition(|&byte| byte == wanted),
        _ => bytes.position(|&byte| byte == wanted),
    })
}

/// The bytes that a search may look at, and whether it is sure to reach them all.
fn searched<'a>(given: &[Given<'a>]) -> Option<(&'a [Option<u8>], bool)> {
    let data = if is_zero(&given[2]) { &[] } else { given[0].data? };
    let length = given[2].number.map(|length| length.min(data.len() as u128) as usize);
    Some((&data[..length.unwrap_or(data.len())], length.is_some()))
}

fn search(given: &[Given], takes_last: bool) -> Option<Answer> {
    let (data, is_exact) = searched(given)?;
    if data.is_empty() {
        return Some(Answer::Null);
    }
    let wanted = given[1].number? as u8;
    let may_match = |byte: &Option<u8>| byte.is_none_or(|byte| byte == wanted);
    let position =
        if takes_last { data.iter().rposition(may_match) } else { data.iter().position(may_match) };
    position.is_none_or(|position| is_exact && data[position].is_some()).then(|| found(position))?
}

pub(super) fn first_byte(given: &[Given], _: u32) -> Option<Answer> {
    search(given, false)
}

pub(super) fn last_byte(given: &[Given], _: u32) -> Option<Answer> {
    search(given, true)
}

pub(super) fn substring(given: &[Given], _: u32) -> Option<Answer> {
    if is_empty(&given[1]) || given[0].value == given[1].value {
        return Some(Answer::Argument(0));
    }
    let (whole, part) = (text(&given[0])?, text(&given[1])?);
    found(whole.windows(part.len()).position(|window| window == part))
}

pub(super) fn first_of_any(given: &[Given], _: u32) -> Option<Answer> {
    if given[..2].iter().any(is_empty) {
        return Some(Answer::Null);
    }
    let set = text(&given[1])?;
    found(text(&given[0])?.iter().position(|byte| set.contains(byte)))
}

/// The length of the start of a string whose bytes are all in a set, or all outside it.
pub(super) fn span(given: &[Given], is_inside: bool) -> Option<Answer> {
    if is_empty(&given[0]) || is_inside && is_empty(&given[1]) {
        return number(false);
    }
    let set = text(&given[1])?;
    number(text(&given[0])?.iter().take_while(|byte| set.contains(byte) == is_inside).count() as u64)
}

/// C fixes only the sign of the result. Without a `limit`, it is known only where no byte differs.
pub(super) fn compare(given: &[Given], limit: Option<u128>, stops_at_zero: bool) -> Option<Answer> {
    if limit == Some(0) || given[0].value == given[1].value {
        return number(false);
    }
    let (left, right) = (given[0].data?, given[1].data?);
    let count = if stops_at_zero { left.len().max(right.len()) } else { left.len().min(right.len()) };
    for position in 0..limit.unwrap_or(u128::MAX).min(count as u128) as usize {
        let byte = |data: &[Option<u8>]| data.get(position).copied().unwrap_or(Some(0));
        let (left, right) = (byte(left)?, byte(right)?);
        if left != right {
            return limit.and(number(if left < right { u128::MAX } else { 1 }));
        }
        if stops_at_zero && left == 0 {
            break;
        }
    }
    number(false)
}

/// Only a whole string that is a number in range, since others may set `errno` or depend on the locale.
pub(super) fn integer(given: &Given, base: u32, width: u32, is_signed: bool) -> Option<Answer> {
    let text = text(given)?;
    let (is_negative, text) = match text.trim_ascii_start() {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        plain => (false, plain),
    };
    let (base, digits) = match (base, text) {
        (0 | 16, [b'0', b'x' | b'X', rest @ ..]) => (16, rest),
        (0, [b'0', ..]) => (8, text),
        (0, _) => (10, text),
        (2..=36, _) => (base, text),
        _ => return None,
    };
    let append = |sum: u128, &digit: &u8| {
        sum.checked_mul(base.into())?.checked_add(char::from(digit).to_digit(base)?.into())
    };
    let magnitude = digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())?;
    let limit = if is_signed { mask(width - 1) + u128::from(is_negative) } else { mask(width) };
    (magnitude <= limit).then_some(Answer::Number(if is_negative {
        magnitude.wrapping_neg()
    } else {
        magnitude
    }))
}
