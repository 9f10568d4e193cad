//! One matcher for all rules.
//!
//! The left sides are compiled into a trie of tests, so rules share their common steps and a rule
//! whose op is absent costs nothing. A search starts only near classes that changed in the last
//! round, and reports only matches that use one.

mod search;
mod trie;
mod view;

pub(crate) use search::{Match, Matches, search};
pub(crate) use trie::{CompiledRule, Matcher};
pub(crate) use view::MAX_OPS;
