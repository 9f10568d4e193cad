//! What the commands that prove have in common: running many proofs, and reporting them.

use std::time::Instant;

use egret_verify::{Counterexample, Line, Query, Verdict};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::args::ProofArgs;
use super::failure::{Outcome, REFUTED, UNKNOWN};
use super::files;

/// A file's name has at most this many characters of a rule's or a function's.
const MAX_FILE_STEM: usize = 120;

/// The result of `prove` for each item, with the seconds that it took. A terminal shows the progress.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    prove: impl Fn(&T) -> Outcome<R> + Sync,
) -> Outcome<Vec<(R, f64)>> {
    if items.is_empty() {
        return Ok(Vec::new());
    }
    egret_verify::check_solver()?;
    let style = ProgressStyle::with_template("proving {wide_bar} {pos}/{len} {elapsed}");
    let progress =
        ProgressBar::new(items.len() as u64).with_style(style.unwrap_or(ProgressStyle::default_bar()));
    let timed = |item| {
        let (start, result) = (Instant::now(), prove(item)?);
        progress.inc(1);
        Ok((result, start.elapsed().as_secs_f64()))
    };
    let results = items.par_iter().with_max_len(1).map(timed).collect();
    progress.finish_and_clear();
    results
}

/// Writes the queries about `subject` to the folder of `--smtlib`.
pub fn export(args: &ProofArgs, subject: &str, queries: &[Query]) -> Outcome<()> {
    let Some(folder) = &args.smtlib else { return Ok(()) };
    files::create_folder(folder)?;
    let escape = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"-_".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02x}")
        }
    };
    let mut stem: String = subject
        .split('/')
        .map(|part| part.bytes().map(escape).collect::<String>())
        .collect::<Vec<_>>()
        .join("+");
    if stem.len() > MAX_FILE_STEM {
        let hash = std::hash::BuildHasher::hash_one(
            &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(),
            subject,
        );
        stem = format!("{}~{hash:016x}", &stem[..MAX_FILE_STEM]);
    }
    queries.iter().try_for_each(|query| {
        let name = [&stem[..], &query.name, "smt2"]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(".");
        files::write(Some(&folder.join(name)), query.script.as_bytes())
    })
}

pub fn word<P>(verdict: &Verdict<P>) -> &'static str {
    match verdict {
        Verdict::Proved(_) => "proved",
        Verdict::Refuted(_) => "refuted",
        Verdict::Unknown(_) => "unknown",
    }
}

/// How many verdicts there are of each kind.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub proved: usize,
    pub refuted: usize,
    pub unknown: usize,
}

impl Tally {
    pub fn of<'a, P: 'a>(verdicts: impl IntoIterator<Item = &'a Verdict<P>>) -> Self {
        let mut tally = Self::default();
        for verdict in verdicts {
            *match verdict {
                Verdict::Proved(_) => &mut tally.proved,
                Verdict::Refuted(_) => &mut tally.refuted,
                Verdict::Unknown(_) => &mut tally.unknown,
            } += 1;
        }
        tally
    }

    /// The exit status that they call for.
    pub fn status(self) -> u8 {
        match (self.refuted, self.unknown) {
            (0, 0) => 0,
            (0, _) => UNKNOWN,
            _ => REFUTED,
        }
    }

    /// `aside` is about the proved ones.
    pub fn summary(self, aside: &str) -> String {
        format!("{} proved{aside}, {} refuted, {} unknown", self.proved, self.refuted, self.unknown)
    }
}

/// The counterexample on lines of its own.
pub fn indented(example: &Counterexample) -> String {
    format!("\n{example}").replace('\n', "\n    ")
}

/// The keys that every verdict has, and those of one that is not proved.
pub fn as_json<P>(name: &str, verdict: &Verdict<P>, seconds: Option<f64>) -> Value {
    let mut object = json!({"name": name, "verdict": word(verdict), "seconds": (seconds.unwrap_or(0.0) * 1e4).round() / 1e4});
    let steps = |lines: &[Line]| {
        lines.iter().map(|line| json!({"text": line.text, "value": line.value})).collect::<Value>()
    };
    match verdict {
        Verdict::Proved(_) => {}
        Verdict::Unknown(reason) => object["reason"] = json!(reason),
        Verdict::Refuted(example) => {
            let inputs: Value = example.inputs.iter().map(|line| (&line.text, &line.value[..])).collect();
            object["counterexample"] = json!({
                "failure": example.failure, "inputs": inputs, "source": steps(&example.source), "target": steps(&example.target),
                "parting": example.parting, "mends": example.mends,
            });
        }
    }
    object
}
