//! What was proved of a rule, and the file that keeps proofs.

use std::collections::hash_map::Entry;
use std::fmt;

use egret_ir::{Diagnostic, Source};
use rustc_hash::FxHashMap;

use crate::concrete::mask;
use crate::fingerprint::Fingerprint;
use crate::float::Format;
use crate::rule::Rule;
use crate::types::{MAX_WIDTH, Scalar};

const HEADER: &str = "egret-proofs 2";

/// Lines are longer than this on average.
const SHORT_LINE: usize = 90;

/// How a rule's right side stands to its left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relation {
    /// The same value, poison and undefined behaviour: either side may replace the other.
    Equal,
    /// The right side may replace the left, but not the reverse.
    Refines,
    /// The sides are equal as real numbers. As floats they may differ, as fast-math flags allow.
    OverReals,
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["equal", "refines", "only-over-the-reals"][*self as usize])
    }
}

/// A set of types. A proof covers every way of giving a rule's type variables types from its scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Bit `w - 1` stands for `iw`.
    widths: u128,
    /// A bit for each of [`Format::ALL`].
    formats: u8,
    pointers: bool,
}

impl Scope {
    /// Adds a type.
    #[doc(hidden)]
    pub fn insert(&mut self, scalar: Scalar) {
        match scalar {
            Scalar::Int(width) => self.widths |= 1 << (width - 1),
            Scalar::Float(format) => self.formats |= 1 << format as u8,
            Scalar::Pointer => self.pointers = true,
            Scalar::Index | Scalar::Opaque(_) => {}
        }
    }

    /// Whether the scope has `scalar`. An index needs both its widths. A rule cannot look into an
    /// opaque value, so what holds for pointers holds for those.
    pub fn contains(self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::Int(width) => self.widths.checked_shr(u32::from(width) - 1).unwrap_or(0) & 1 == 1,
            Scalar::Float(format) => self.formats >> format as u8 & 1 == 1,
            Scalar::Index => self.contains(Scalar::Int(32)) && self.contains(Scalar::Int(64)),
            Scalar::Pointer | Scalar::Opaque(_) => self.pointers,
        }
    }

    /// The integer types in the scope, narrowest first, then the floats and the pointer type.
    pub fn types(self) -> impl Iterator<Item = Scalar> {
        (1..=MAX_WIDTH)
            .filter_map(Scalar::int)
            .chain(Format::ALL.map(Scalar::Float))
            .chain([Scalar::Pointer])
            .filter(move |&scalar| self.contains(scalar))
    }

    /// The scope in words.
    #[doc(hidden)]
    pub fn describe(self) -> String {
        if self == Self::default() { "its fixed types".to_owned() } else { self.to_string() }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut scope = Self::default();
        for part in text.split(',').filter(|&part| part != "-") {
            if let Some(scalar) = Scalar::named(part) {
                scope.insert(scalar);
                continue;
            }
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let width = |text: &str| Scalar::int(text.strip_prefix('i')?.parse().ok()?).map(Scalar::width);
            scope.widths |= mask(width(last)?) & !mask(width(first)? - 1);
        }
        Some(scope)
    }
}

impl fmt::Display for Scope {
    /// For example `i1-i8,i16,ptr`. The empty scope, of a rule without type variables, is `-`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        let mut rest = self.widths;
        while rest != 0 {
            let first = rest.trailing_zeros() + 1;
            let last = first + (rest >> (first - 1)).trailing_ones() - 1;
            parts.push(if first == last { format!("i{first}") } else { format!("i{first}-i{last}") });
            rest &= !mask(last);
        }
        parts
            .extend(self.types().filter(|scalar| !matches!(scalar, Scalar::Int(_))).map(|it| it.to_string()));
        f.pad(&if parts.is_empty() { "-".to_owned() } else { parts.join(",") })
    }
}

/// How a proof covers its types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// One query for each combination of them.
    EachType,
    /// At once: the sides have one normal form, as polynomials or as bitwise terms.
    Algebra,
    /// At once: the widths were unknowns of one query on bits.
    SymbolicWidths,
    /// At once: an encoding in the integers, whose modulus was an unknown.
    Integers,
    /// It does not: the user has asked for the rule to be taken on trust.
    Trust,
}

impl Argument {
    const STORED: [Self; 4] = [Self::EachType, Self::Algebra, Self::SymbolicWidths, Self::Integers];

    fn name(self) -> &'static str {
        ["each-type", "algebra", "symbolic-widths", "integers", "trust"][self as usize]
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// That a rule is right, in which sense and for which types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proof {
    /// The sense.
    pub relation: Relation,
    /// The types.
    pub scope: Scope,
    /// How they were covered.
    pub argument: Argument,
}

/// A rule that may fire, within the scope of its proof.
#[derive(Clone, Copy, Debug)]
pub struct ProvedRule<'a> {
    rule: &'a Rule,
    proof: Proof,
}

impl<'a> ProvedRule<'a> {
    /// Takes `rule` as a refinement at every type, on the user's word alone.
    pub fn trusted(rule: &'a Rule) -> Self {
        let scope = Scope { widths: mask(rule.max_width()), formats: u8::MAX, pointers: true };
        Self { rule, proof: Proof { relation: Relation::Refines, scope, argument: Argument::Trust } }
    }

    /// Whether it has no proof after all.
    pub fn is_trusted(&self) -> bool {
        self.proof.argument == Argument::Trust
    }

    /// The rule.
    pub fn rule(&self) -> &'a Rule {
        self.rule
    }

    /// Its proof.
    pub fn proof(&self) -> Proof {
        self.proof
    }
}

/// Proofs by the fingerprint of their rule. Displayed, it is the text that [`Self::parse`] reads.
#[derive(Clone, Debug, Default)]
pub struct ProofTable {
    proofs: FxHashMap<Fingerprint, (String, Proof)>,
}

impl ProofTable {
    /// Reads a table. Each line has a checksum, so damage is found and never believed.
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let mut lines = source.text().lines().zip(1..);
        if lines.next().is_none_or(|(header, _)| header != HEADER) {
            return Err(source.error(0..0, format!("a file of proofs starts with `{HEADER}`")));
        }
        let mut known = FxHashMap::default();
        let mut proofs =
            FxHashMap::with_capacity_and_hasher(source.text().len() / SHORT_LINE, Default::default());
        for (line, number) in lines {
            let (fingerprint, entry) = parse_line(line, &mut known).ok_or_else(|| {
                let start = source.offset(number, 1);
                source.error(start..start + line.len(), "this proof is damaged")
            })?;
            proofs.insert(fingerprint, entry);
        }
        Ok(Self { proofs })
    }

    /// The proofs on those lines of `text` that are whole.
    #[doc(hidden)]
    pub fn from_intact_lines(text: &str) -> Self {
        let mut known = FxHashMap::default();
        Self { proofs: text.lines().filter_map(|line| parse_line(line, &mut known)).collect() }
    }

    /// The line that holds `proof`.
    #[doc(hidden)]
    pub fn line(rule: &Rule, proof: Proof) -> String {
        write_line(rule.fingerprint, &rule.name, proof)
    }

    /// Records what the verifier has proved.
    pub fn insert(&mut self, rule: &Rule, proof: Proof) {
        self.proofs.insert(rule.fingerprint, (rule.name().to_owned(), proof));
    }

    /// Adds the proofs of `other`.
    pub fn extend(&mut self, other: Self) {
        self.proofs.extend(other.proofs);
    }

    /// `rule` with its proof, if the table has one for the rule as it now stands.
    pub fn get<'a>(&self, rule: &'a Rule) -> Option<ProvedRule<'a>> {
        self.proofs.get(&rule.fingerprint).map(|&(_, proof)| ProvedRule { rule, proof })
    }
}

impl fmt::Display for ProofTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut entries: Vec<_> = self.proofs.iter().collect();
        entries.sort_by_key(|&(fingerprint, (name, _))| (name, fingerprint));
        writeln!(f, "{HEADER}")?;
        entries
            .into_iter()
            .try_for_each(|(key, (name, proof))| writeln!(f, "{}", write_line(*key, name, *proof)))
    }
}

fn write_line(fingerprint: Fingerprint, name: &str, proof: Proof) -> String {
    let entry = format!("{name} {} {} {} {fingerprint}", proof.relation, proof.scope, proof.argument);
    format!("{entry} {:08x}", checksum(&entry))
}

/// `known` has the proofs of earlier lines by their text, since few differ.
fn parse_line<'a>(
    line: &'a str,
    known: &mut FxHashMap<&'a str, Proof>,
) -> Option<(Fingerprint, (String, Proof))> {
    let split_last = |text: &'a str, length: usize| {
        let (rest, last) = text.split_at_checked(text.len().checked_sub(length)?)?;
        Some((rest.strip_suffix(' ')?, last))
    };
    let (entry, sum) = split_last(line, 8)?;
    if u32::from_str_radix(sum, 16).ok()? != checksum(entry) {
        return None;
    }
    let (rest, fingerprint) = split_last(entry, Fingerprint::DIGITS)?;
    let (name, text) = word(rest);
    let proof = match known.entry(text) {
        Entry::Occupied(entry) => *entry.get(),
        Entry::Vacant(entry) => *entry.insert(parse_proof(text)?),
    };
    Some((Fingerprint::parse(fingerprint)?, (name.to_owned(), proof)))
}

fn parse_proof(text: &str) -> Option<Proof> {
    let (relation, rest) = word(text);
    let (scope, argument) = word(rest);
    let relation = match relation {
        "equal" => Relation::Equal,
        "refines" => Relation::Refines,
        "only-over-the-reals" => Relation::OverReals,
        _ => return None,
    };
    let argument = Argument::STORED.into_iter().find(|it| it.name() == argument)?;
    Some(Proof { relation, scope: Scope::parse(scope)?, argument })
}

/// What is before the first space, and what is after it. On short words it is quicker than `split_once`.
pub(crate) fn word(text: &str) -> (&str, &str) {
    let mut rest = text.as_bytes();
    while let [first, after @ ..] = rest {
        if *first == b' ' {
            return (&text[..text.len() - rest.len()], &text[text.len() - after.len()..]);
        }
        rest = after;
    }
    (text, "")
}

fn checksum(text: &str) -> u32 {
    (Fingerprint::of_text(text).0 >> 96) as u32
}
