//! Source texts and the located errors that point into them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{Diagnostic as Report, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

/// Lines longer than this are not quoted in a message.
const MAX_QUOTED_LINE: usize = 1000;

/// A longer line of a message, which quotes some huge type or name, loses its middle.
const MAX_MESSAGE_LINE: usize = 2000;

fn shortened(message: String) -> String {
    let shorten = |line: &str| match line.len() {
        ..=MAX_MESSAGE_LINE => line.to_owned(),
        length => {
            let [head, tail] =
                [MAX_MESSAGE_LINE / 4, length - MAX_MESSAGE_LINE / 4].map(|at| line.floor_char_boundary(at));
            format!("{}…{}", &line[..head], &line[tail..])
        }
    };
    if message.len() <= MAX_MESSAGE_LINE {
        message
    } else {
        message.split_inclusive('\n').map(shorten).collect()
    }
}

/// A named text, cheap to clone. Offsets into it are bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
    /// How many lines of its file come before it.
    skipped_lines: usize,
}

impl Source {
    /// Wraps `text`, without its byte-order mark.
    pub fn new(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            text: text.strip_prefix('\u{feff}').unwrap_or(text).into(),
            skipped_lines: 0,
        }
    }

    /// The same text as a part of a file, which has `count` lines before it.
    pub fn after_lines(self, count: usize) -> Self {
        Self { skipped_lines: count, ..self }
    }

    pub(crate) fn skipped_lines(&self) -> usize {
        self.skipped_lines
    }

    /// Decodes UTF-8, or says where the bytes stop being it.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        std::str::from_utf8(bytes).map(|text| Self::new(name, text)).map_err(|error| {
            let valid = Self::new(name, &String::from_utf8_lossy(&bytes[..error.valid_up_to()]));
            let end = valid.text.len();
            valid.error(end..end, "the file is not UTF-8 text; save it as UTF-8")
        })
    }

    /// The file's name, as messages show it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's content.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of `offset`, both from 1. This scans the text.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (self.skipped_lines + before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }

    /// The offset of a line and a byte column, both from 1, clamped to the text.
    pub fn offset(&self, line: usize, column: usize) -> usize {
        let start: usize = self
            .text
            .split_inclusive('\n')
            .take(line.saturating_sub(1 + self.skipped_lines))
            .map(str::len)
            .sum();
        self.text.floor_char_boundary(start.saturating_add(column.saturating_sub(1)))
    }

    /// An error at `span`.
    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.floor_char_boundary(span.end.max(start));
        Diagnostic { message: shortened(message.into()), place: Some(Box::new((self.clone(), start..end))) }
    }
}

/// An error for the user. Displayed, it shows the line that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    message: String,
    place: Option<Box<(Source, Range<usize>)>>,
}

impl Diagnostic {
    /// An error without a place in a text.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: shortened(message.into()), place: None }
    }

    /// What went wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line and column, if there is a place.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.place.as_deref().map(|(source, span)| source.line_and_column(span.start))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((source, span)) = self.place.as_deref() else {
            return write!(f, "error: {}", self.message);
        };
        let text = source.text();
        let line_start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[span.start..].find('\n').map_or(text.len(), |length| span.start + length);
        if line_end - line_start > MAX_QUOTED_LINE {
            let (line, column) = source.line_and_column(span.start);
            return write!(f, "error: {}\n  --> {}:{line}:{column}", self.message, source.name());
        }
        let skipped = source.skipped_lines;
        let label = Label::primary((), skipped + span.start..skipped + span.end.min(line_end));
        let report = Report::error().with_message(&self.message).with_label(label);
        let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
        let file = SimpleFile::new(source.name(), "\n".repeat(skipped) + &text[..line_end]);
        f.write_str(term::emit_into_string(&config, &file, &report).map_err(|_| fmt::Error)?.trim_end())
    }
}

impl std::error::Error for Diagnostic {}

/// One or more errors, in the order they were found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// `Ok` when `errors` is empty.
    pub fn check(errors: Vec<Diagnostic>) -> Result<(), Self> {
        if errors.is_empty() { Ok(()) } else { Err(Self(errors)) }
    }

    /// The errors.
    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&texts.join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}
