//! Looks for a flag whose removal makes a wrong target right.

use std::time::{Duration, Instant};

use egret_rules::model::Action;

use super::pair::Pair;
use crate::inquiry::{Inquiry, Options, Verdict};

/// The time for all candidates together.
const TIME: Duration = Duration::from_secs(3);

const MAX_MENDS: usize = 2;

/// Each is proved, and completes the sentence "it holds …".
pub(super) fn suggest(pair: &Pair, inquiry: &Inquiry) -> Vec<String> {
    let (target, options) = (pair.target.function, inquiry.aside(TIME));
    let deadline = Instant::now() + options.timeout;
    let mut candidates = Vec::new();
    for step in &target.steps {
        let (&Action::Op(op, flags), Some(label)) = (&step.action, step.label) else { continue };
        let names =
            pair.library.op(op).flags().iter().filter(|name| pair.library.op(op).flag(name) & flags != 0);
        candidates.extend(names.map(|name| (label, name)));
    }
    candidates.sort_unstable();
    candidates.dedup();
    let holds = |&(label, name): &(usize, &String)| {
        let mut mended = target.clone();
        for step in mended.steps.iter_mut().filter(|step| step.label == Some(label)) {
            if let Action::Op(op, flags) = &mut step.action {
                *flags &= !pair.library.op(*op).flag(name);
            }
        }
        let options = Options { timeout: deadline.saturating_duration_since(Instant::now()), ..options };
        matches!(
            super::validate(pair.library, pair.source.function, &mended, options).verdict,
            Verdict::Proved(_)
        )
    };
    let mends =
        candidates.into_iter().take_while(|_| Instant::now() < deadline).filter(holds).take(MAX_MENDS);
    mends
        .map(|(label, name)| format!("without `{name}` on the target's {}", target.labels[label].name))
        .collect()
}
