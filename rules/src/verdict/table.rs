//! The table of proofs, and its text.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::fmt;

use egret_ir::{Diagnostic, Source};
use rustc_hash::FxHashMap;

use super::{Argument, Proof, ProvedRule, Relation, Scope};
use crate::fingerprint::Fingerprint;
use crate::rule::Rule;

const HEADER: &str = "egret-proofs 2";

/// Lines are longer than this on average.
const SHORT_LINE: usize = 90;

const SUM_DIGITS: usize = 8;

/// Proofs by the fingerprint of their rule. Displayed, it is the text that [`Self::parse`] reads.
#[derive(Clone, Debug, Default)]
pub struct ProofTable {
    proofs: FxHashMap<Fingerprint, (Cow<'static, str>, Proof)>,
}

impl ProofTable {
    /// Reads a table. Each line has a checksum, so damage is found and never believed.
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let mut lines = source.text().lines().zip(1..);
        match lines.next().map_or("", |(header, _)| header) {
            HEADER => {}
            other if word(other).0 == word(HEADER).0 => {
                let advice = "these proofs are from another version of Egret; prove the rules again";
                return Err(source.error(0..other.len(), advice));
            }
            _ => return Err(source.error(0..0, format!("a file of proofs starts with `{HEADER}`"))),
        }
        let (mut known, mut proofs) = (FxHashMap::default(), FxHashMap::default());
        for (line, number) in lines {
            let (fingerprint, entry) = parse_line(line, &mut known).ok_or_else(|| {
                let start = source.offset(number, 1);
                source.error(start..start + line.len(), "this proof is damaged")
            })?;
            proofs.insert(fingerprint, entry);
        }
        Ok(Self { proofs })
    }

    /// A table that is part of the program. Every run reads one, so its checksums are left to a test.
    #[doc(hidden)]
    pub fn built_in(text: &'static str) -> Self {
        let mut known = FxHashMap::default();
        let mut proofs = FxHashMap::with_capacity_and_hasher(text.len() / SHORT_LINE, Default::default());
        let mut lines = text.lines();
        if lines.next() == Some(HEADER) {
            let entries = lines.filter_map(|line| parse_entry(split_last(line, SUM_DIGITS)?.0, &mut known));
            proofs.extend(entries.map(|(fingerprint, name, proof)| (fingerprint, (name.into(), proof))));
        }
        Self { proofs }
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
    #[doc(hidden)]
    pub fn insert(&mut self, rule: &Rule, proof: Proof) {
        self.proofs.insert(rule.fingerprint, (rule.name().to_owned().into(), proof));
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

fn parse_line<'a>(
    line: &'a str,
    known: &mut FxHashMap<&'a str, Proof>,
) -> Option<(Fingerprint, (Cow<'static, str>, Proof))> {
    let (entry, sum) = split_last(line, SUM_DIGITS)?;
    (u32::from_str_radix(sum, 16).ok()? == checksum(entry)).then_some(())?;
    let (fingerprint, name, proof) = parse_entry(entry, known)?;
    Some((fingerprint, (name.to_owned().into(), proof)))
}

/// What is before the last word, which has `length` bytes, and that word.
fn split_last(text: &str, length: usize) -> Option<(&str, &str)> {
    let (rest, last) = text.split_at_checked(text.len().checked_sub(length)?)?;
    Some((rest.strip_suffix(' ')?, last))
}

/// `known` has the proofs of earlier lines by their text, since few differ.
fn parse_entry<'a>(
    entry: &'a str,
    known: &mut FxHashMap<&'a str, Proof>,
) -> Option<(Fingerprint, &'a str, Proof)> {
    let (rest, fingerprint) = split_last(entry, Fingerprint::DIGITS)?;
    let (name, text) = word(rest);
    let proof = match known.entry(text) {
        Entry::Occupied(entry) => *entry.get(),
        Entry::Vacant(entry) => *entry.insert(parse_proof(text)?),
    };
    Some((Fingerprint::parse(fingerprint)?, name, proof))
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
