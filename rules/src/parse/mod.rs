//! Reads the forms of a `.rules` file into a [`Library`], and checks their types.

mod amend;
mod defop;
mod expression;
mod family;
mod fast_math;
mod float;
mod infer;
mod lowering;
mod macros;
mod rewrite;
mod rule;
mod sequence;
mod sexp;
mod spell;
mod term;

use std::ops::Range;

use egret_ir::{Diagnostic, Diagnostics, Source};

use crate::fingerprint::Fingerprint;
use crate::library::Library;
use crate::rule::{Purpose, Rule};
pub(crate) use macros::Macro;
pub(crate) use sexp::read;
pub use sexp::{Sexp, Token, tokens};

/// The newest version of the language. A file without a `(version N)` has version 1.
const VERSION: u32 = 1;

/// A file's errors beyond this many are not looked for.
const MAX_ERRORS: usize = 20;

/// What is wrong with a form, and where.
#[derive(Debug)]
pub struct Error {
    span: Range<usize>,
    message: String,
}

impl Error {
    /// The error as the user sees it. `source` is the file that the form is of.
    pub fn locate(self, source: &Source) -> Diagnostic {
        source.error(self.span, self.message)
    }
}

/// Sees each form first, and gives `None` for one that it leaves to the rule language.
pub type Extension<'a> = dyn FnMut(&Sexp) -> Option<Result<()>> + 'a;

type Result<T> = std::result::Result<T, Error>;

pub(crate) fn load(
    library: &mut Library,
    source: &Source,
    extension: &mut Extension,
) -> std::result::Result<(), Diagnostics> {
    let locate = |error: Error| error.locate(source);
    library.history = library.history.followed_by(Fingerprint::of_text(source.text()));
    let forms = sexp::read(source.text()).map_err(locate)?;
    let mut errors = Vec::new();
    for form in &forms {
        if let Err(error) = extension(form).unwrap_or_else(|| load_form(library, source, form)) {
            errors.push(locate(error));
            if errors.len() == MAX_ERRORS || matches!(form.call(), Some(("version", _))) {
                break;
            }
        }
    }
    Diagnostics::check(errors)
}

/// The form that is at `span` of `source`.
pub(crate) fn form_at(source: &Source, span: Range<usize>) -> Option<Sexp> {
    sexp::read_from(source.text().get(..span.end)?, span.start).ok()?.pop()
}

/// The purpose, the name and the rest of a `rule` or a `lowering`.
pub(crate) fn family_of(form: &Sexp) -> Option<(Purpose, &Sexp, &[Sexp])> {
    match form.call()? {
        ("rule", [name, rest @ ..]) => Some((Purpose::Rewrite, name, rest)),
        ("lowering", [name, rest @ ..]) => Some((Purpose::Lowering, name, rest)),
        _ => None,
    }
}

/// One of the rules that `form` stands for.
pub(crate) fn member(library: &Library, source: &Source, form: &Sexp, number: usize) -> Option<Rule> {
    let ((purpose, name, rest), mut found) = (family_of(form)?, None);
    let mut check = |member, items: &[Sexp]| {
        rule::check(library, source, member, name, items, purpose).map(|rule| found = Some(rule))
    };
    family::expand(name, rest, Some(number), &mut check).ok().and(found)
}

pub(crate) fn load_form(library: &mut Library, source: &Source, form: &Sexp) -> Result<()> {
    if let Some((purpose, name, rest)) = family_of(form) {
        return family::expand(name, rest, None, &mut |member, items| {
            rule::define(library, source, member, name, items, purpose)
        });
    }
    match form.call() {
        Some(("version", [number])) => match number.expect_number(1..=u32::MAX)? {
            ..=VERSION => Ok(()),
            newer => {
                Err(number.error(format!("this file has version {newer}; this Egret reads up to {VERSION}")))
            }
        },
        Some(("rewrite", [left, right])) => rewrite::define(library, source, form, [left, right]),
        Some(("defop", items)) => defop::define(library, source, form, items),
        Some(("define", [head, body])) => macros::define(library, macros::Namespace::Function, head, body),
        Some(("define-pattern", [head, body])) => {
            macros::define(library, macros::Namespace::Pattern, head, body)
        }
        Some(("spell", [name, ops, options @ ..])) => spell::define(library, name, ops, options),
        Some(("spell-literals", [constant, poison, undef @ ..])) if undef.len() < 2 => spell::define_literals(library, constant, poison, undef.first()),
        Some((
            head
            @ ("version" | "rule" | "lowering" | "rewrite" | "define" | "define-pattern" | "spell" | "spell-literals"),
            _,
        )) => Err(form.error(format!("this `{head}` has the wrong number of parts"))),
        _ => {
            Err(form
                .error("expected `(rule …)`, `(lowering …)`, `(defop …)`, `(define …)`, `(define-pattern …)` or `(spell …)`"))
        }
    }
}

/// Splits `:key value :key value …`, where each key is one of `keys`.
pub fn options<'a>(items: &'a [Sexp], keys: &[&str]) -> Result<Vec<(&'a str, &'a Sexp)>> {
    let option = |pair: &'a [Sexp]| {
        let key = pair[0].atom().filter(|key| keys.contains(key));
        let key = key.ok_or_else(|| pair[0].error(format!("expected one of {}", keys.join(", "))))?;
        Ok((key, pair.get(1).ok_or_else(|| pair[0].error(format!("`{key}` needs a value")))?))
    };
    items.chunks(2).map(option).collect()
}

/// The error for an unknown `name`, with the nearest of `known` if one is near.
pub fn unknown<'a>(at: &Sexp, what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let nearest = known.map(|known| (strsim::damerau_levenshtein(name, known), known)).min();
    match nearest.filter(|&(distance, _)| distance <= 1 + name.len() / 5) {
        Some((_, nearest)) => at.error(format!("there is no {what} `{name}`; did you mean `{nearest}`?")),
        None => at.error(format!("there is no {what} `{name}`")),
    }
}

fn expect_count(at: &Sexp, name: &str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    let plural = if expected == 1 { "" } else { "s" };
    Err(at.error(format!("`{name}` takes {expected} operand{plural}, not {found}")))
}
