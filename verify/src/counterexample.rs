//! An input that shows a rule or a function to be wrong, in words.

use std::fmt;

use egret_rules::Scalar;

use crate::term::{Number, ones, small};

/// Of a longer run, the lines before this many from its end or from the parting are left out.
const MAX_LINES: usize = 40;

/// A term or an instruction, with what it gave.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The term or the instruction.
    pub text: String,
    /// Its value; empty if it has none.
    pub value: String,
}

/// Inputs under which a target does not refine its source, as the interpreter ran them. For a rule,
/// the source is the left side.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Counterexample {
    /// What goes wrong.
    pub failure: String,
    /// Each variable or argument, and whatever else comes from outside.
    pub inputs: Vec<Line>,
    /// The steps of the source. Where it has a choice, they show one; none would do better.
    pub source: Vec<Line>,
    /// The steps of the target.
    pub target: Vec<Line>,
    /// The first of the target's steps that is to blame.
    pub parting: Option<usize>,
    /// Small changes, each of which was proved to make it right.
    pub mends: Vec<String>,
    pub(crate) sides: [&'static str; 2],
}

/// A number as its type reads it, without the type.
pub(crate) fn show(number: &Number, scalar: Scalar) -> String {
    let width = scalar.width();
    let unsigned = if number.bits() > 20 { format!("{number:#x}") } else { number.to_string() };
    match scalar {
        Scalar::Float(format) => format.show(small(number)),
        Scalar::Pointer => format!("{number:#x}"),
        _ if width > 1 && number.bit(u64::from(width) - 1) => {
            format!("{unsigned} (-{})", ones(width) - number + 1u8)
        }
        _ => unsigned,
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.failure)?;
        for Line { text, value } in &self.inputs {
            write!(f, "\n{text} = {value}")?;
        }
        for (side, lines, parting) in
            [(self.sides[0], &self.source, None), (self.sides[1], &self.target, self.parting)]
        {
            let end = parting.map_or(lines.len(), |parting| lines.len().min(parting + MAX_LINES / 2));
            let start = end.saturating_sub(MAX_LINES);
            let column = lines[start..end]
                .iter()
                .map(|line| line.text.chars().count())
                .filter(|&it| it <= 60)
                .max()
                .unwrap_or(0);
            write!(f, "\n{side}")?;
            if start > 0 {
                write!(f, "\n  ({start} earlier steps)")?;
            }
            for (position, Line { text, value }) in lines.iter().enumerate().take(end).skip(start) {
                let value = if value.is_empty() { String::new() } else { format!("  = {value}") };
                let mark = if parting == Some(position) { "  <- here they part" } else { "" };
                write!(f, "\n  {}", format!("{text:column$}{value}{mark}").trim_end())?;
            }
            if end < lines.len() {
                write!(f, "\n  ({} later steps)", lines.len() - end)?;
            }
        }
        self.mends.iter().try_for_each(|mend| write!(f, "\nit holds {mend}"))
    }
}
