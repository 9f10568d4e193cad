//! The passes that pipelines can name.

use std::collections::BTreeMap;

use crate::Pass;
use crate::pass::{Action, OptionKind};

/// Passes by name.
#[derive(Clone)]
pub struct Passes(BTreeMap<String, Pass>);

impl Passes {
    /// The passes that know no dialect.
    pub fn new() -> Self {
        let mut all = Self(BTreeMap::new());
        all.extend(crate::generic::passes());
        all.extend([crate::saturate::pass(), crate::convert::reconciliation()]);
        all
    }

    /// The pass called `name`.
    pub fn get(&self, name: &str) -> Option<&Pass> {
        self.0.get(name)
    }

    /// The name of a pass that `name` may be a slip for.
    #[doc(hidden)]
    pub fn nearest(&self, name: &str) -> Option<&str> {
        let scored = self.0.keys().map(|known| (strsim::levenshtein(known, name), known));
        scored.filter(|&(distance, _)| distance <= 1 + name.len() / 4).min().map(|(_, known)| &**known)
    }

    /// A Markdown list of all passes and their options.
    #[doc(hidden)]
    pub fn reference(&self) -> String {
        let mut text = String::new();
        for pass in self.0.values() {
            text += &format!("- `{}`: {}", pass.name, pass.summary);
            if let Action::Pipeline(passes) = &pass.action {
                text += &format!(" It is `{passes}`.");
            }
            for option in &pass.options {
                let value = match option.kind {
                    OptionKind::Choice(choices) => choices.join("|"),
                    OptionKind::Numbers => "N,…".into(),
                    _ => option.default.clone(),
                };
                text += &format!("\n  - `{}={value}`: {}", option.name, option.help);
            }
            text += "\n";
        }
        text
    }
}

impl Default for Passes {
    fn default() -> Self {
        Self::new()
    }
}

/// A pass takes the place of any of the same name.
impl Extend<Pass> for Passes {
    fn extend<T: IntoIterator<Item = Pass>>(&mut self, passes: T) {
        self.0.extend(passes.into_iter().map(|pass| (pass.name.clone(), pass)));
    }
}
