//! What became of each example, in words and in JSON.

use egret_verify::Verdict;
use egret_verify::port::{Generality, Ported};
use serde_json::{Value, json};

use super::examples::Example;
use crate::cli::verdicts;

/// How many instructions the example has, and how many the engine leaves of its source.
#[derive(Clone, Copy, Default)]
pub struct Sizes {
    pub source: Option<usize>,
    pub target: Option<usize>,
    /// With the built-in rules.
    pub library: Option<usize>,
    /// With the new rules.
    pub alone: Option<usize>,
    pub both: Option<usize>,
}

pub struct Report {
    pub name: String,
    pub verdict: Verdict<()>,
    pub rules: Vec<Ported>,
    pub sizes: Sizes,
    seconds: f64,
}

/// As a key and in words.
fn describe(generality: Generality) -> [&'static str; 2] {
    match generality {
        Generality::General => ["general", "general in width and constants"],
        Generality::KeepsWidths => ["keeps-widths", "it is for some widths only"],
        Generality::KeepsConstants => ["keeps-constants", "it keeps constants of the example"],
        Generality::Example => ["example", "only the example as it is could be kept"],
    }
}

/// The lines above a rule in its file.
pub fn comment(function: &str, rule: &Ported) -> String {
    let limit = match rule.generality {
        Generality::General => String::new(),
        generality => format!(";; Not general: {}.\n", describe(generality)[1]),
    };
    format!(";; From @{}:  {}\n{limit}", function.escape_debug(), rule.example)
}

impl Report {
    pub fn new(example: &Example, verdict: Verdict<()>, rules: Vec<Ported>, seconds: f64) -> Self {
        let sizes =
            Sizes { source: example.source.size(), target: example.target.size(), ..Sizes::default() };
        Self { name: example.source.name.clone(), verdict, rules, sizes, seconds }
    }

    fn reaches(&self, size: Option<usize>) -> bool {
        size.zip(self.sizes.target).is_some_and(|(size, target)| size <= target)
    }

    /// A source that is no larger than its target gives the library nothing to do.
    fn is_in_library(&self) -> bool {
        self.reaches(self.sizes.library) && !self.reaches(self.sizes.source)
    }

    pub fn as_text(&self) -> String {
        let mut text = format!("{:7} @{}", verdicts::word(&self.verdict), self.name.escape_debug());
        match &self.verdict {
            Verdict::Refuted(example) => return text + &verdicts::indented(example),
            Verdict::Unknown(reason) => text += &format!(": {reason}"),
            Verdict::Proved(()) => {}
        }
        for Ported { name, proof, generality, .. } in &self.rules {
            text += &format!(
                "\n    {name}: {}; {} at {}",
                describe(*generality)[1],
                proof.relation,
                proof.scope.describe()
            );
        }
        match (self.sizes.both, self.sizes.target) {
            _ if self.is_in_library() => text + "\n    the library already does this",
            (Some(size), Some(target)) if size > target && !self.rules.is_empty() => {
                text + &format!(
                    "\n    even so `egret opt` leaves {size} instructions, where the target has {target}"
                )
            }
            _ => text,
        }
    }

    pub fn as_json(&self) -> String {
        let mut object = verdicts::as_json(&self.name, &self.verdict, Some(self.seconds));
        let rule = |rule: &Ported| {
            json!({
                "name": rule.name, "text": rule.text(), "generality": describe(rule.generality)[0],
                "relation": rule.proof.relation.to_string(), "types": rule.proof.scope.to_string(),
            })
        };
        let is_general = self.rules.iter().all(|rule| rule.generality == Generality::General);
        let Sizes { source, target, library, alone, both } = self.sizes;
        object["rules"] = self.rules.iter().map(rule).collect::<Value>();
        object["general"] = json!(is_general && matches!(self.verdict, Verdict::Proved(())));
        object["in_library"] = json!(self.is_in_library());
        object["reaches_target"] = json!(self.reaches(both));
        object["sizes"] =
            json!({"source": source, "target": target, "library": library, "alone": alone, "both": both});
        object.to_string()
    }
}
