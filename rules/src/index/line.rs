//! A rule's line in an index.
//!
//! It has the fingerprint; a letter each for the purpose, for floats and for being directed; the depth;
//! the name; the op of the right side; and the pieces of the left.

use std::fmt::Write;

use crate::fingerprint::Fingerprint;
use crate::library::Library;
use crate::outline::{Outline, Piece};
use crate::rule::{Purpose, Rule};
use crate::verdict::word;

pub(super) fn write(library: &Library, rule: &Rule) -> String {
    let outline = rule.outline();
    let mut line = format!(
        "{} {}{}{} {} {} {}",
        rule.fingerprint(),
        ['r', 'v', 's', 'l'][outline.purpose as usize],
        if outline.has_floats { 'f' } else { '-' },
        if outline.is_directed { 'd' } else { '-' },
        outline.depth,
        rule.name(),
        outline.result.map_or("_", |op| library.op(op).name()),
    );
    for piece in rule.pieces() {
        _ = match piece {
            Piece::Op(op) => write!(line, " {}", library.op(op).name()),
            Piece::Variable(number) => write!(line, " ?{number}"),
            Piece::Constant(number) => write!(line, " #{number}"),
            Piece::Literal(bits) => write!(line, " ={}", bits as i128),
            Piece::Poison => write!(line, " !"),
            Piece::Other => write!(line, " _"),
        };
    }
    line
}

/// The name, and last the pieces, which are read only if their root turns up.
pub(super) fn read<'a>(library: &Library, line: &'a str) -> Option<(&'a str, Fingerprint, Outline, &'a str)> {
    let (fingerprint, rest) = line.split_at_checked(Fingerprint::DIGITS)?;
    let &[b' ', purpose, floats, directed, b' ', ..] = rest.as_bytes() else { return None };
    let (depth, rest) = word(&rest[5..]);
    let (name, rest) = word(rest);
    let (result, pieces) = word(rest);
    let outline = Outline {
        root: piece(library, word(pieces).0)?.op(),
        result: piece(library, result)?.op(),
        depth: depth.parse().ok()?,
        has_floats: floats == b'f',
        is_directed: directed == b'd',
        purpose: match purpose {
            b'r' => Purpose::Rewrite,
            b'v' => Purpose::View,
            b's' => Purpose::Spelling,
            _ => Purpose::Lowering,
        },
    };
    Some((name, Fingerprint::parse(fingerprint)?, outline, pieces))
}

pub(super) fn piece(library: &Library, word: &str) -> Option<Piece> {
    match word.as_bytes() {
        [b'?', ..] => word[1..].parse().ok().map(Piece::Variable),
        [b'#', ..] => word[1..].parse().ok().map(Piece::Constant),
        [b'=', ..] => word[1..].parse::<i128>().ok().map(|bits| Piece::Literal(bits as u128)),
        b"!" => Some(Piece::Poison),
        b"_" => Some(Piece::Other),
        _ => library.op_in_scope(word).map(Piece::Op),
    }
}
