//! An option whose value is one of some named things.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// `describe` gives a name and a line of help. Of two things with one name the later counts.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    things: Vec<T>,
    describe: fn(&T) -> (&'static str, &'static str),
) -> impl TypedValueParser<Value = T> {
    let is_last =
        |&(at, it): &(usize, &T)| things[at + 1..].iter().all(|later| describe(later).0 != describe(it).0);
    let described = things.iter().enumerate().filter(is_last).map(|(_, it)| describe(it));
    PossibleValuesParser::new(described.map(|(name, help)| PossibleValue::new(name).help(help))).try_map(
        move |name| things.iter().rfind(|it| describe(it).0 == name).copied().ok_or("there is no such name"),
    )
}
