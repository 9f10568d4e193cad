//! Reads S-expressions.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Error, Result};

/// Everything that walks a form recurses, so the nesting is bounded.
pub(super) const MAX_DEPTH: usize = 64;

/// What opens and closes a text that may have quotes and several lines.
const LONG_QUOTE: &str = "\"\"\"";

/// An atom, a text or a list.
#[derive(Clone, Debug)]
pub struct Sexp {
    /// Where it is in its file.
    pub span: Range<usize>,
    pub(crate) kind: SexpKind,
}

#[derive(Clone, Debug)]
pub(crate) enum SexpKind {
    Atom(Arc<str>),
    Text(Arc<str>),
    List(Vec<Sexp>),
}

impl Sexp {
    /// The name or number, if it is one.
    pub fn atom(&self) -> Option<&str> {
        if let SexpKind::Atom(atom) = &self.kind { Some(atom) } else { None }
    }

    /// The items, if it is a list.
    pub fn list(&self) -> Option<&[Sexp]> {
        if let SexpKind::List(items) = &self.kind { Some(items) } else { None }
    }

    /// The head and the rest of a list that starts with an atom.
    pub fn call(&self) -> Option<(&str, &[Sexp])> {
        let (head, rest) = self.list()?.split_first()?;
        Some((head.atom()?, rest))
    }

    /// An error that points at it.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { span: self.span.clone(), message: message.into() }
    }

    /// The atom, or an error that asks for `what`.
    pub fn expect_atom(&self, what: &str) -> Result<&str> {
        self.atom().ok_or_else(|| self.error(format!("expected {what}")))
    }

    /// Likewise for a list.
    pub fn expect_list(&self, what: &str) -> Result<&[Sexp]> {
        self.list().ok_or_else(|| self.error(format!("expected {what} in parentheses")))
    }

    /// Likewise for a text.
    pub fn expect_text(&self, what: &str) -> Result<&str> {
        if let SexpKind::Text(text) = &self.kind {
            Ok(text)
        } else {
            Err(self.error(format!("expected {what} in quotes")))
        }
    }

    /// Likewise for a number in `range`.
    pub fn expect_number(&self, range: std::ops::RangeInclusive<u32>) -> Result<u32> {
        let number = self.atom().and_then(|atom| atom.parse().ok()).filter(|number| range.contains(number));
        number
            .ok_or_else(|| self.error(format!("expected a number from {} to {}", range.start(), range.end())))
    }

    /// The value of a literal such as `1.0`, `-2.5e3`, `inf` or `nan`.
    pub(super) fn decimal(&self) -> Option<f64> {
        let atom = self.atom()?;
        let digits = atom.strip_prefix('-').unwrap_or(atom);
        let is_float = digits.starts_with(|first: char| first.is_ascii_digit()) && digits.contains('.');
        (is_float || digits == "inf" || atom == "nan").then(|| atom.parse().ok()).flatten()
    }

    /// The bits of a decimal, hexadecimal or truth literal; `None` if this is something else.
    pub(super) fn literal(&self) -> Result<Option<u128>> {
        let Some(atom) = self.atom() else { return Ok(None) };
        let digits = atom.strip_prefix('-').unwrap_or(atom);
        if !digits.starts_with(|first: char| first.is_ascii_digit()) {
            return Ok(["false", "true"].iter().position(|&word| word == atom).map(|truth| truth as u128));
        }
        let parsed =
            digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u128::from_str_radix(hex, 16));
        let bits = parsed.map_err(|_| self.error(format!("`{atom}` is not a number of at most 128 bits")))?;
        Ok(Some(if atom.starts_with('-') { bits.wrapping_neg() } else { bits }))
    }

    /// A copy with each atom that `lookup` knows replaced. The rest gets `span`, if one is given.
    pub(super) fn substitute<'a>(
        &self,
        span: Option<&Range<usize>>,
        lookup: &impl Fn(&str) -> Option<&'a Sexp>,
    ) -> Sexp {
        if let Some(replacement) = self.atom().and_then(lookup) {
            return replacement.clone();
        }
        let kind = match &self.kind {
            SexpKind::List(items) => {
                SexpKind::List(items.iter().map(|item| item.substitute(span, lookup)).collect())
            }
            leaf => leaf.clone(),
        };
        Sexp { span: span.unwrap_or(&self.span).clone(), kind }
    }

    pub(super) fn size(&self) -> usize {
        1 + self.list().map_or(0, |items| items.iter().map(Sexp::size).sum())
    }
}

impl fmt::Display for Sexp {
    /// On one line, without comments.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            SexpKind::Atom(atom) => f.write_str(atom),
            SexpKind::Text(text) => write!(f, "\"{text}\""),
            SexpKind::List(items) => {
                write!(f, "({})", items.iter().map(Sexp::to_string).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

/// A piece of an S-expression.
#[derive(Clone, Copy, Debug)]
pub enum Token {
    /// `(`
    Open,
    /// `)`
    Close,
    /// A name or a number.
    Atom,
    /// Text in quotes.
    Text,
}

/// The span of each token of `text`, with the token or with what is wrong there.
pub fn tokens(text: &str) -> impl Iterator<Item = (Range<usize>, std::result::Result<Token, &'static str>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            end += run_of(&text[end..], |byte| matches!(byte, b' ' | b'\n'));
            let (start, rest) = (end, &text[end..]);
            let first = rest.chars().next()?;
            end += first.len_utf8();
            let token = match first {
                ';' => {
                    end = start + rest.find(['\n', '\r']).unwrap_or(rest.len());
                    continue;
                }
                '(' => Ok(Token::Open),
                ')' => Ok(Token::Close),
                '"' if rest.starts_with(LONG_QUOTE) => match rest[LONG_QUOTE.len()..].find(LONG_QUOTE) {
                    Some(length) => {
                        end = start + length + 2 * LONG_QUOTE.len();
                        Ok(Token::Text)
                    }
                    None => Err("these three quotes are never closed"),
                },
                '"' => match rest[1..].find(['"', '\n']).filter(|&it| rest[1 + it..].starts_with('"')) {
                    Some(length) => {
                        end += length + 1;
                        Ok(Token::Text)
                    }
                    None => Err("this quote is not closed on its line"),
                },
                // Files that were joined have byte-order marks inside.
                _ if first.is_whitespace() || first == '\u{feff}' => continue,
                _ if first.is_control() => Err("an S-expression has no control characters"),
                _ => {
                    let ends_atom =
                        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '(' | ')' | ';' | '"');
                    let plain = run_of(rest, |byte| {
                        matches!(byte, b'#'..=b'~') && !matches!(byte, b'(' | b')' | b';')
                    });
                    end = start + plain + rest[plain..].find(ends_atom).unwrap_or(rest.len() - plain);
                    Ok(Token::Atom)
                }
            };
            return Some((start..end, token));
        }
    })
}

/// How many bytes at the start of `text` pass `test`. It spares most of a file the decoding of characters.
fn run_of(text: &str, test: impl Fn(u8) -> bool) -> usize {
    let mut rest = text.as_bytes();
    while let [first, after @ ..] = rest
        && test(*first)
    {
        rest = after;
    }
    text.len() - rest.len()
}

pub(crate) fn read(text: &str) -> Result<Vec<Sexp>> {
    read_from(text, 0)
}

pub(super) fn read_from(text: &str, start: usize) -> Result<Vec<Sexp>> {
    let error =
        |span: &Range<usize>, message: &str| Error { span: span.clone(), message: message.to_owned() };
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut items = Vec::new();
    for (span, token) in tokens(text.get(start..).unwrap_or_default()) {
        let span = start + span.start..start + span.end;
        match token.map_err(|message| error(&span, message))? {
            Token::Open if open.len() == MAX_DEPTH => {
                return Err(error(&span, &format!("forms may nest at most {MAX_DEPTH} deep")));
            }
            Token::Open => open.push((span.start, items.len())),
            Token::Close => {
                let (opened, first_item) =
                    open.pop().ok_or_else(|| error(&span, "this `)` closes nothing"))?;
                let kind = SexpKind::List(items.split_off(first_item));
                items.push(Sexp { span: opened..span.end, kind });
            }
            Token::Text => {
                let quote = if text[span.clone()].starts_with(LONG_QUOTE) { LONG_QUOTE.len() } else { 1 };
                items.push(Sexp {
                    kind: SexpKind::Text(text[span.start + quote..span.end - quote].into()),
                    span,
                })
            }
            Token::Atom => items.push(Sexp { kind: SexpKind::Atom(text[span.clone()].into()), span }),
        }
    }
    match open.first() {
        Some(&(opened, _)) => Err(error(&(opened..opened + 1), "this `(` is never closed")),
        None => Ok(items),
    }
}
