//! A `.clif` file, which Cranelift's reader and verifier have accepted.

use std::cell::Cell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use cranelift_codegen::ir::Function;
use cranelift_codegen::settings::{self, Flags};
use cranelift_codegen::verifier::VerifierErrors;
use cranelift_codegen::{isa, verify_function};
use cranelift_reader::{IsaSpec, ParseOptions, parse_test};
use egret_ir::{Diagnostic, Source};
use target_lexicon::Triple;

/// The reader makes room for every number up to the greatest, so one has at most this many digits.
const MAX_DIGITS: usize = 7;

pub(crate) struct Entry {
    pub function: Function,
    /// From its keyword to its closing brace.
    pub span: Range<usize>,
    /// The comments in it and after it.
    pub comments: Vec<String>,
}

/// The functions of a `.clif` file, and its text.
pub struct File {
    pub(crate) source: Source,
    pub(crate) functions: Vec<Entry>,
}

impl File {
    /// Whether `text` begins as CLIF does.
    pub fn recognises(text: &str) -> bool {
        let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(';'));
        first.is_some_and(|line| {
            ["function ", "test ", "set "].iter().any(|it| line.starts_with(it))
                || line.starts_with("target ") && !line.contains('"')
        })
    }

    /// Reads and verifies a file.
    pub fn parse(source: Source) -> Result<Self, Diagnostic> {
        let line = |number: usize, message: String| {
            let start = source.offset(number.max(1), 1).min(source.text().len());
            let text = source.text()[start..].lines().next().unwrap_or_default();
            source.error(start + text.len() - text.trim_start().len()..start + text.len(), message)
        };
        let spans = spans(source.text()).map_err(|span| {
            source.error(span, format!("a number in a name has at most {MAX_DIGITS} digits"))
        })?;
        let readable = for_built_in_targets(source.text());
        let parsed = guarded(|| parse_test(&readable, ParseOptions::default()))
            .map_err(|reason| line(1, format!("Cranelift's reader fails on this file: {reason}")))?
            .map_err(|error| line(error.location.line_number, error.message))?;
        if spans.len() != parsed.functions.len() {
            return Err(line(1, "cannot tell where the functions of this file start and end".to_owned()));
        }
        let mut functions = Vec::new();
        for ((function, details), span) in parsed.functions.into_iter().zip(spans) {
            let verdict = guarded(|| verify(&function, &parsed.isa_spec)).map_err(|reason| {
                line(details.location.line_number, format!("Cranelift's verifier fails: {reason}"))
            })?;
            if let Some(error) = verdict.err().and_then(|errors| errors.0.into_iter().next()) {
                let place = details.map.location(error.location).unwrap_or(details.location);
                return Err(line(place.line_number, error.message));
            }
            let comments = details.comments.iter().map(|it| it.text.to_owned()).collect();
            functions.push(Entry { function, span, comments });
        }
        Ok(Self { source, functions })
    }

    /// The whole file.
    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// The file with another function wherever `functions` has one. All other text stays, and so do
    /// the `run` and `print` lines inside a function that goes.
    pub(crate) fn with_functions(
        &self,
        functions: impl Iterator<Item = Option<Function>>,
    ) -> Result<Self, Diagnostic> {
        let (old, mut text, mut copied) = (self.text(), String::new(), 0);
        for (entry, function) in self.functions.iter().zip(functions) {
            let Some(function) = function else { continue };
            text += &old[copied..entry.span.start];
            text += crate::print::print(&function).trim_end();
            let comments = old[entry.span.clone()].lines().filter_map(|line| Some(&line[line.find(';')?..]));
            for command in comments.filter(|it| is_command(it)) {
                text += &format!("\n{command}");
            }
            copied = entry.span.end;
        }
        Self::parse(Source::new(self.source.name(), &(text + &old[copied..])))
    }
}

/// `text` without the `set` lines that are only for targets which are not built in. The reader
/// skips such a target, and would then complain that the line has no effect.
fn for_built_in_targets(text: &str) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    let is_built_in = |line: &&str| {
        let name = line.trim_start().strip_prefix("target ")?.split_whitespace().next()?;
        Some(isa::lookup(name.parse().ok()?).is_ok())
    };
    let last = lines.iter().rposition(|it| is_built_in(it).is_some()).unwrap_or(0);
    let first = lines.iter().rposition(|it| is_built_in(it) == Some(true)).unwrap_or(0);
    lines[first..last].iter_mut().filter(|it| it.trim_start().starts_with("set ")).for_each(|it| *it = "");
    lines.join("\n")
}

/// A few instructions can be checked only for a machine: the file's first that is built in, or else this one.
fn verify(function: &Function, machines: &IsaSpec) -> Result<(), VerifierErrors> {
    verify_function(function, &Flags::new(settings::builder())).or_else(|errors| {
        let isa = match machines {
            IsaSpec::Some(all) => all.first().cloned(),
            IsaSpec::None(flags) => {
                isa::lookup(Triple::host()).ok().and_then(|it| it.finish(flags.clone()).ok())
            }
        };
        isa.map_or(Err(errors), |isa| verify_function(function, &*isa))
    })
}

pub(crate) fn is_command(comment: &str) -> bool {
    let word = comment.trim_start_matches([';', ' ']).split(':').next().unwrap_or_default();
    ["run", "print"].contains(&word.trim_end())
}

/// Without a `%`.
pub(crate) fn name_of(function: &Function) -> String {
    function.name.to_string().trim_start_matches('%').to_owned()
}

/// Where the functions are; or else where a number is too long.
pub(crate) fn spans(text: &str) -> Result<Vec<Range<usize>>, Range<usize>> {
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '%';
    let (mut spans, mut start, mut depth, mut at) = (Vec::new(), None, 0usize, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = match first {
            ';' => rest.find('\n'),
            '"' => rest[1..].find('"').map(|it| it + 2),
            _ if rest.starts_with("function%") => Some("function".len()),
            _ if is_word(first) => rest.find(|it| !is_word(it)),
            _ => Some(first.len_utf8()),
        };
        let token = &rest[..length.unwrap_or(rest.len())];
        let prefix = token.trim_end_matches(|it: char| it.is_ascii_digit());
        match token {
            "function" if depth == 0 => start = Some(at),
            "{" => depth += 1,
            "}" => {
                depth = depth.saturating_sub(1);
                spans.extend(start.take_if(|_| depth == 0).map(|start| start..at + 1));
            }
            _ if token.len() - prefix.len() > MAX_DIGITS
                && ["v", "block", "ss", "dss", "dt", "gv", "fn", "sig", "region", "ret", "exn", "tag"]
                    .contains(&prefix) =>
            {
                return Err(at..at + token.len());
            }
            _ => {}
        }
        at += token.len();
    }
    Ok(spans)
}

/// Runs a part of Cranelift, which panics on some input. Gives the panic's message.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                usual(panic);
            }
        }));
    });
    let before = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(before);
    result.map_err(|panic| match panic.downcast::<String>() {
        Ok(message) => *message,
        Err(panic) => panic.downcast_ref::<&str>().unwrap_or(&"a panic").to_string(),
    })
}
