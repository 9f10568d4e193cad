//! Tokens: punctuation, keywords, names, strings and lists of things.

use super::{Parsed, Parser};
use crate::Diagnostic;

fn is_identifier_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

/// Whether `byte` may continue a name after `%`, `^`, `#` or `!`.
pub(crate) fn is_suffix_byte(byte: u8) -> bool {
    is_identifier_byte(byte) || byte == b'-'
}

/// Whether `text` can be written without quotes.
pub(crate) fn is_identifier(text: &str) -> bool {
    text.bytes().next().is_some_and(is_identifier_start) && text.bytes().all(is_identifier_byte)
}

pub(super) fn hex_byte(digits: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*digits.get(at)?).to_digit(16);
    Some((digit(0)? * 16 + digit(1)?) as u8)
}

impl<'s> Parser<'s> {
    pub(super) fn rest(&self) -> &'s [u8] {
        &self.text.as_bytes()[self.position..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    /// How many bytes satisfy `accept`, from `skip` bytes past the cursor.
    pub(super) fn run(&self, skip: usize, accept: impl Fn(u8) -> bool) -> usize {
        self.rest().iter().skip(skip).take_while(|&&byte| accept(byte)).count()
    }

    /// Takes `length` bytes, then the spaces and comments after them.
    pub(super) fn advance(&mut self, length: usize) -> &'s str {
        let token = &self.text[self.position..self.position + length];
        self.position += length;
        self.previous_end = self.position;
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\n' | b'\r', ..] => self.position += 1,
                [b'/', b'/', ..] => self.position += self.run(0, |byte| byte != b'\n' && byte != b'\r'),
                _ => return token,
            }
        }
    }

    /// The text from `start` to the end of the previous token.
    pub(super) fn since(&self, start: usize) -> &'s str {
        &self.text[start..self.previous_end.max(start)]
    }

    /// The offset of the next token, for [`Self::error`].
    pub fn position(&self) -> usize {
        self.position
    }

    /// An error about what was read since `start`.
    pub fn error(&self, start: usize, message: impl Into<String>) -> Diagnostic {
        self.source.error(start..self.previous_end, message)
    }

    /// An error saying that `what` should have come next.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let Some(first) = self.text[self.position..].chars().next() else {
            return self.error(self.previous_end, format!("expected {what}, but the text ends here"));
        };
        let is_word = first.is_ascii_alphanumeric() || "_%^#!@".contains(first);
        let length = if is_word { 1 + self.run(1, is_identifier_byte).min(40) } else { first.len_utf8() };
        let span = self.position..self.position + length;
        let found = self.text[span.clone()].replace(char::is_control, "\u{fffd}");
        self.source.error(span, format!("expected {what}, found `{found}`"))
    }

    /// Whether the punctuation or whole keyword `token` comes next.
    pub fn at(&self, token: &str) -> bool {
        let (rest, token) = (self.rest(), token.as_bytes());
        rest.starts_with(token)
            && !(token.first().copied().is_some_and(is_identifier_start)
                && rest.get(token.len()).copied().is_some_and(is_identifier_byte))
            && !(token == b"{" && rest.starts_with(b"{-#"))
    }

    /// Takes `token` if it comes next.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Takes `token` if it comes next and `following` after it.
    #[doc(hidden)]
    pub fn eat_before(&mut self, token: &str, following: &str) -> bool {
        let before = (self.position, self.previous_end);
        let found = self.eat(token) && self.at(following);
        if !found {
            (self.position, self.previous_end) = before;
        }
        found
    }

    /// Whether a number comes next.
    #[doc(hidden)]
    pub fn at_number(&self) -> bool {
        matches!(self.rest(), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..])
    }

    /// Takes one of `names`, bare or in quotes, and returns its position.
    pub fn one_of(&mut self, names: &[impl AsRef<str>]) -> Result<usize, Diagnostic> {
        let start = self.position;
        let found = self.name().ok().filter(|name| !name.is_empty());
        found.and_then(|name| names.iter().position(|known| known.as_ref() == name)).ok_or_else(|| {
            let names: Vec<_> = names.iter().map(AsRef::as_ref).filter(|name| !name.is_empty()).collect();
            self.error(start, format!("expected one of {}", names.join(", ")))
        })
    }

    /// Takes a balanced `<...>`, and returns what stands inside.
    #[doc(hidden)]
    pub fn bracketed_text(&mut self) -> Result<&'s str, Diagnostic> {
        if !self.at("<") {
            return Err(self.expected("`<`"));
        }
        let text = self.advance(self.body_end(self.position)? - self.position);
        Ok(text[1..text.len() - 1].trim())
    }

    /// Takes `token`, which must come next.
    pub fn expect(&mut self, token: &str) -> Result<(), Diagnostic> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// The bare word that comes next.
    pub fn peek_identifier(&self) -> Option<&'s str> {
        self.peek().filter(|&byte| is_identifier_start(byte))?;
        Some(&self.text[self.position..self.position + self.run(0, is_identifier_byte)])
    }

    /// Takes a bare word, if one comes next.
    pub fn identifier(&mut self) -> Option<&'s str> {
        self.peek_identifier().map(|word| self.advance(word.len()))
    }

    /// The length of the name at the cursor, if it has this sigil.
    pub(super) fn sigil_length(&self, sigil: u8) -> Option<usize> {
        let length = match self.rest() {
            [first, ..] if *first != sigil => 0,
            [_, b'0'..=b'9', ..] => self.run(1, |byte| byte.is_ascii_digit()),
            _ => self.run(1, is_suffix_byte),
        };
        (length > 0).then_some(length + 1)
    }

    /// Takes a name such as `%x`, with its sigil.
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Parsed<&'s str> {
        let length = self.sigil_length(sigil).ok_or_else(|| self.expected(what))?;
        Ok(self.advance(length))
    }

    /// The offset just past the string that opens at `start`.
    pub(super) fn string_end(&self, start: usize) -> Parsed<usize> {
        let bytes = self.text.as_bytes();
        let mut at = start + 1;
        loop {
            at += match &bytes[at..] {
                [b'"', ..] => return Ok(at + 1),
                [] | [b'\n' | 0x0b | 0x0c, ..] => {
                    return Err(self.source.error(start..at, "this string is never closed"));
                }
                [b'\\', b'"' | b'\\' | b'n' | b't', ..] => 2,
                [b'\\', digits @ ..] if hex_byte(digits).is_some() => 3,
                [b'\\', ..] => return Err(self.source.error(at..at + 1, "unknown escape in a string")),
                _ => 1,
            };
        }
    }

    /// Takes a string, and returns what stands between its quotes.
    pub(super) fn raw_string(&mut self) -> Parsed<&'s str> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a string"));
        }
        let quoted = self.advance(self.string_end(self.position)? - self.position);
        Ok(&quoted[1..quoted.len() - 1])
    }

    /// Takes a string and resolves its escapes.
    pub fn string(&mut self) -> Result<Vec<u8>, Diagnostic> {
        let mut rest = self.raw_string()?.as_bytes();
        let mut bytes = Vec::with_capacity(rest.len());
        loop {
            let (byte, length) = match rest {
                [] => return Ok(bytes),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', escaped, ..] => hex_byte(&rest[1..]).map_or((*escaped, 2), |byte| (byte, 3)),
                [byte, ..] => (*byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    /// Takes a bare word or a string.
    pub fn name(&mut self) -> Result<std::borrow::Cow<'s, str>, Diagnostic> {
        if let Some(word) = self.identifier() {
            return Ok(word.into());
        }
        if self.peek() != Some(b'"') {
            return Err(self.expected("a name"));
        }
        let start = self.position;
        let raw = self.raw_string()?;
        if !raw.contains('\\') {
            return Ok(raw.into());
        }
        self.position = start;
        let bytes = self.string()?;
        String::from_utf8(bytes).map(Into::into).map_err(|_| self.error(start, "a name must be UTF-8"))
    }

    /// Takes `@name`.
    pub fn symbol(&mut self) -> Result<String, Diagnostic> {
        if self.peek() != Some(b'@') {
            return Err(self.expected("a symbol such as `@name`"));
        }
        self.position += 1;
        Ok(self.name()?.into_owned())
    }

    /// One or more items with commas between them.
    pub fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let mut items = Vec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// Any number of items with commas between them, inside `open` and `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.separated(item)? };
        if self.eat(close) { Ok(items) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    /// One item inside `open` and `close`.
    pub fn within<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        self.expect(open)?;
        let item = item(self)?;
        self.expect(close)?;
        Ok(item)
    }

    /// The offset just past the balanced `<...>` that opens at `start`.
    pub(super) fn body_end(&self, start: usize) -> Parsed<usize> {
        let bytes = self.text.as_bytes();
        let (mut closers, mut at) = (vec![b'>'], start + 1);
        while let Some(&closer) = closers.last() {
            match &bytes[at..] {
                [] => return Err(self.source.error(start..start + 1, "this `<` is never closed")),
                [b'"', ..] => at = self.string_end(at)? - 1,
                [b'-', b'>', ..] => at += 1,
                [b'<', ..] => closers.push(b'>'),
                [b'(', ..] => closers.push(b')'),
                [b'[', ..] => closers.push(b']'),
                [b'{', ..] => closers.push(b'}'),
                [byte, ..] if *byte == closer => drop(closers.pop()),
                // The `>=` of an affine set.
                [b'>', b'=', ..] => {}
                [byte @ (b'>' | b')' | b']' | b'}'), ..] => {
                    let message = format!("expected `{}`, found `{}`", char::from(closer), char::from(*byte));
                    return Err(self.source.error(at..at + 1, message));
                }
                _ => {}
            }
            at += 1;
        }
        Ok(at)
    }
}
