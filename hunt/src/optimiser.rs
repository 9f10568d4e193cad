//! The optimiser under test.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::process::{self, Ended};
use crate::{Fault, Result, Tally};

/// An optimiser, its options, and the patience for it.
#[derive(Clone)]
pub struct Hunter {
    /// The `egret` program.
    pub egret: PathBuf,
    /// For `egret opt`.
    pub options: Vec<String>,
    /// One case that takes it longer is a hang.
    pub timeout: Duration,
    /// For the validator, on one function.
    pub proof_timeout: Duration,
}

/// How the optimiser failed on a batch, and what it said.
pub(crate) type Failure = (Fault, String);

impl Hunter {
    /// Optimises the file `input` into `output`, and notes what fired.
    pub(crate) fn optimise(&self, input: &Path, output: &Path, tally: &mut Tally) -> Result<Option<Failure>> {
        let (mut command, figures) = (Command::new(&self.egret), output.with_extension("json"));
        command.arg("opt").arg(input).arg("-o").arg(output).arg("--stats-json").arg(&figures);
        match process::run(command.args(["--jobs", "1"]).args(&self.options), self.timeout)? {
            Ended { status: None, .. } => {
                return Ok(Some((Fault::Hang, format!("not done in {:?}", self.timeout))));
            }
            Ended { status: Some(status), printed } if !status.success() => {
                return Ok(Some((Fault::Crash, format!("{status}\n{printed}"))));
            }
            _ => {}
        }
        let figures: serde_json::Value = serde_json::from_slice(&std::fs::read(figures)?)?;
        let names = |key: &str| figures[key].as_object().into_iter().flat_map(|it| it.keys().cloned());
        tally.rules.extend(names("applications"));
        tally.changes.extend(names("changes"));
        for (what, key) in
            [("instructions before", "instructions_before"), ("instructions after", "instructions")]
        {
            tally.note_many(what, figures[key].as_u64().unwrap_or(0));
        }
        Ok(None)
    }
}

/// Tries `attempt` on all of `cases`. Where the optimiser fails, tries the halves, and gives `blame` the
/// fewest cases that it fails on.
pub(crate) fn isolate<T>(
    cases: &[T],
    attempt: &impl Fn(&[T]) -> Result<std::result::Result<Tally, Failure>>,
    blame: &impl Fn(&[T], Failure) -> Tally,
) -> Result<Tally> {
    let failure = match attempt(cases)? {
        Ok(tally) => return Ok(tally),
        Err(failure) if cases.len() <= 1 => return Ok(blame(cases, failure)),
        Err(failure) => failure,
    };
    let (first, second) = cases.split_at(cases.len() / 2);
    let mut tally = isolate(first, attempt, blame)?;
    tally.add(isolate(second, attempt, blame)?);
    // The time limit is for one case, but a crash may need several.
    if failure.0 != Fault::Hang && !tally.finds.iter().any(|find| find.fault == failure.0) {
        tally.finds.extend(blame(cases, failure).finds);
    }
    Ok(tally)
}
