//! Abbreviations: `define` for expressions, and `define-pattern` for terms.

use std::sync::Arc;

use super::sexp::{MAX_DEPTH, Sexp};
use super::{Result, expect_count};
use crate::float::FloatPrimitive;
use crate::library::Library;
use crate::primitive::Primitive;

/// How many atoms and lists the abbreviations in one form may expand to.
const MAX_EXPANSION: usize = 20_000;

#[derive(Clone, Copy)]
pub(super) enum Namespace {
    Function,
    Pattern,
}

#[derive(Clone, Debug)]
pub(crate) struct Macro {
    parameters: Arc<[String]>,
    body: Arc<Sexp>,
    /// Whether it is built in, and gives way to a later one of its name.
    pub is_sealed: bool,
}

/// Bounds the work of checking one form, since abbreviations can recurse or double in size.
#[derive(Default)]
pub(super) struct Budget {
    expanded: usize,
    depth: usize,
}

impl Budget {
    pub(super) fn enter(&mut self, at: &Sexp) -> Result<()> {
        self.depth += 1;
        if self.depth > 2 * MAX_DEPTH {
            return Err(at.error("this expands too deeply; does an abbreviation use itself?"));
        }
        Ok(())
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// [`Sexp::substitute`], unless the result would be too large.
    pub(super) fn substitute<'a>(
        &mut self,
        at: &Sexp,
        body: &Sexp,
        span: Option<&std::ops::Range<usize>>,
        lookup: &impl Fn(&str) -> Option<&'a Sexp>,
    ) -> Result<Sexp> {
        self.expanded += expanded_size(body, &|atom| lookup(atom).map_or(1, Sexp::size));
        if self.expanded > MAX_EXPANSION {
            return Err(at.error(format!("this expands to more than {MAX_EXPANSION} parts")));
        }
        Ok(body.substitute(span, lookup))
    }
}

impl Macro {
    /// The body with `arguments` filled in. Errors in it point at the use.
    pub(super) fn expand(
        &self,
        at: &Sexp,
        name: &str,
        arguments: &[Sexp],
        budget: &mut Budget,
    ) -> Result<Sexp> {
        expect_count(at, name, self.parameters.len(), arguments.len())?;
        let lookup =
            |atom: &str| self.parameters.iter().position(|name| name == atom).map(|index| &arguments[index]);
        budget.substitute(at, &self.body, Some(&at.span), &lookup)
    }
}

fn expanded_size(body: &Sexp, size_of: &impl Fn(&str) -> usize) -> usize {
    match body.list() {
        Some(items) => 1 + items.iter().map(|item| expanded_size(item, size_of)).sum::<usize>(),
        None => body.atom().map_or(1, size_of),
    }
}

pub(super) fn define(library: &mut Library, namespace: Namespace, head: &Sexp, body: &Sexp) -> Result<()> {
    let (name, parameters) = match head.call() {
        Some(call) => call,
        None => (head.expect_atom("a name, or `(name ?parameter …)`")?, &[][..]),
    };
    let parameter = |item: &Sexp| match item.atom() {
        Some(name) if name.starts_with('?') => Ok(name.to_owned()),
        _ => Err(item.error("a parameter's name starts with `?`")),
    };
    let parameters = parameters.iter().map(parameter).collect::<Result<Vec<_>>>()?;
    check_closed(body, &parameters)?;
    let (is_taken, table) = match namespace {
        Namespace::Function => (
            Primitive::named(name).is_some() || FloatPrimitive::named(name).is_some(),
            &mut library.functions,
        ),
        Namespace::Pattern => (library.is_taken_by_term(name), &mut library.patterns),
    };
    if is_taken || table.get(name).is_some_and(|earlier| !earlier.is_sealed) {
        return Err(head.error(format!("`{name}` is already defined")));
    }
    table.insert(
        name.to_owned(),
        Macro { parameters: parameters.into(), body: body.clone().into(), is_sealed: false },
    );
    Ok(())
}

/// A free variable would capture one of the rule that uses the abbreviation.
fn check_closed(body: &Sexp, parameters: &[String]) -> Result<()> {
    match body.atom() {
        Some(name) if name.starts_with('?') && !parameters.iter().any(|parameter| parameter == name) => {
            Err(body.error(format!("`{name}` is not a parameter")))
        }
        _ => body.list().unwrap_or_default().iter().try_for_each(|item| check_closed(item, parameters)),
    }
}
