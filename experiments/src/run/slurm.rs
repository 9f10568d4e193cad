//! Runs cells as job arrays, on a cluster whose nodes share the experiment's files.
//!
//! No job id is remembered. The jobs of one folder of results share a name, and each task leaves its results
//! in a file. So a round is always the same: wait until no such job is left, collect, and submit what is
//! still open. That covers cancelled jobs, lost nodes, and a runner that was killed in between.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::ledger::Ledger;
use super::{WORK, output};
use crate::files::{self, cannot};
use crate::provenance::short_hash;
use crate::{Result, error, journal};

/// Unless the file says otherwise, cells are shared out among at most so many tasks.
const DEFAULT_TASKS: usize = 1000;

/// Slurm's own default, for a cluster that does not tell.
const DEFAULT_ARRAY_SIZE: usize = 1001;

/// So many rounds in a row may bring nothing.
const MAX_IDLE_ROUNDS: usize = 3;

/// So many questions in a row may go unanswered, as while the controller restarts.
const MAX_SILENCES: usize = 30;

/// The pause between questions grows from the one to the other.
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(15)];

/// Why jobs wait when all is well. The user is told of any other reason, which may last for ever.
const USUAL_REASONS: [&str; 6] =
    ["None", "Priority", "Resources", "JobArrayTaskLimit", "BeginTime", "Prolog"];

/// A task's share of memory and time beside its cells'.
const WORKER_MIB: f64 = 200.0;
const WORKER_MINUTES: f64 = 2.0;

/// Its parameters are the number of the array's first task, and the command that works on a file.
const SCRIPT: &str = "#!/bin/sh\nfirst=$1\nshift\nexec \"$@\" \"$((first + SLURM_ARRAY_TASK_ID)).cells\"\n";

struct Cluster {
    name: String,
    /// The files of the current round.
    folder: PathBuf,
    /// How much of each task's results has been collected.
    collected: HashMap<PathBuf, u64>,
}

/// `jobs` limits how many tasks of an array run at once.
pub fn run(ledger: &mut Ledger, jobs: Option<usize>) -> Result<()> {
    let results = ledger.plan.results.canonicalize().map_err(cannot("open", &ledger.plan.results))?;
    let name = format!("egret-{}", short_hash(results.as_os_str().as_encoded_bytes()));
    let mut cluster = Cluster { name, folder: results.join("slurm"), collected: HashMap::new() };
    let array_size = array_size(&output(Command::new("scontrol").args(["show", "config"])).map_err(error)?);
    if array_size == 0 {
        return Err(error("this cluster allows no job arrays: its MaxArraySize is 0"));
    }
    let (mut idle_rounds, mut open_before) = (0, usize::MAX);
    loop {
        cluster.wait(ledger)?;
        let open = ledger.open();
        idle_rounds = if open.len() < open_before { 0 } else { idle_rounds + 1 };
        if idle_rounds == MAX_IDLE_ROUNDS {
            return Err(error(format!(
                "{} cell(s) have no result after {MAX_IDLE_ROUNDS} more tries; the jobs' logs are in {}\n{}",
                open.len(),
                cluster.folder.display(),
                cluster.last_words()
            )));
        }
        ledger.sync()?;
        cluster.clear()?;
        if open.is_empty() {
            return Ok(());
        }
        open_before = open.len();
        cluster.submit(ledger, &open, array_size, jobs)?;
    }
}

/// The most tasks of one array, by `scontrol show config`.
fn array_size(configuration: &str) -> usize {
    let number = |key: &str| {
        let after = configuration.split_once(key)?.1.trim_start_matches([' ', '=']);
        after.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
    };
    number("MaxArraySize").unwrap_or(DEFAULT_ARRAY_SIZE).min(number("max_array_tasks").unwrap_or(usize::MAX))
}

impl Cluster {
    fn files(&self, extension: &str) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
    }

    fn clear(&mut self) -> Result<()> {
        self.collected.clear();
        let ours = ["jsonl", "cells", "log", "sh"].into_iter().flat_map(|extension| self.files(extension));
        for path in ours {
            fs::remove_file(&path).map_err(cannot("remove", &path))?;
        }
        fs::remove_dir(&self.folder).ok();
        Ok(())
    }

    fn submit(&self, ledger: &Ledger, open: &[usize], array_size: usize, jobs: Option<usize>) -> Result<()> {
        let spec = &ledger.plan.spec;
        let share = spec.cells_per_task.unwrap_or(open.len().div_ceil(DEFAULT_TASKS)).min(open.len());
        for (task, cells) in open.chunks(share).enumerate() {
            let lines: String = cells.iter().map(|&cell| journal::line(&ledger.task(cell))).collect();
            files::write(&self.folder.join(format!("{task}.cells")), lines)?;
        }
        files::write(&self.folder.join("task.sh"), SCRIPT)?;
        // Each stage of a cell has the whole limit.
        let stages = ledger
            .plan
            .variants
            .iter()
            .map(|it| 1 + it.recipe.prepare.iter().chain(&it.recipe.measure).count());
        let seconds = (share * stages.max().unwrap_or(1)) as f64 * spec.limits.seconds;
        let tasks = open.len().div_ceil(share);
        for first in (0..tasks).step_by(array_size) {
            let last = array_size.min(tasks - first) - 1;
            let mut sbatch = Command::new("sbatch");
            sbatch
                .current_dir(&self.folder)
                .arg(format!("--time={}", (seconds / 60.0 + WORKER_MINUTES).ceil()));
            sbatch.args(spec.limits.memory_mib.map(|mib| format!("--mem={}M", (mib + WORKER_MIB).ceil())));
            sbatch.arg("--requeue").args(&spec.sbatch);
            sbatch.arg(format!("--array=0-{last}{}", jobs.map_or(String::new(), |jobs| format!("%{jobs}"))));
            sbatch.args(["--job-name", &self.name, "--output=%A-%a.log", "--open-mode=append", "--chdir"]);
            sbatch.arg(&self.folder).args(["task.sh", &first.to_string()]).arg(&ledger.egret).args(WORK);
            match output(&mut sbatch) {
                Ok(_) => {}
                // The queue is full for us. The next round takes the rest.
                Err(_) if first > 0 => break,
                Err(cause) => return Err(error(cause)),
            }
        }
        let (count, name) = (open.len(), &self.name);
        let note =
            format!("submitted {count} cell(s); to stop them, end this command and `scancel --name {name}`");
        ledger.progress.suspend(|| egret_ir::tell_line!("{note}"));
        Ok(())
    }

    fn wait(&mut self, ledger: &mut Ledger) -> Result<()> {
        let (mut pause, mut silences, mut told) = (PAUSES[0], 0, HashSet::new());
        loop {
            let queue = output(Command::new("squeue").args([
                "--all",
                "--noheader",
                "--format=%r",
                "--name",
                &self.name,
            ]));
            // After the question, so that the last results of the last job are among them.
            self.files("jsonl").iter().try_for_each(|path| self.collect(path, ledger))?;
            match queue {
                Ok(jobs) if jobs.trim().is_empty() => return Ok(()),
                Ok(reasons) => {
                    silences = 0;
                    for reason in reasons
                        .lines()
                        .filter(|it| !USUAL_REASONS.contains(it) && told.insert(it.to_string()))
                    {
                        ledger
                            .progress
                            .suspend(|| egret_ir::tell_line!("note: Slurm keeps a job waiting: {reason}"));
                    }
                }
                Err(cause) if silences == MAX_SILENCES => {
                    return Err(error(format!(
                        "{cause}\nThe jobs go on; run again to collect their results."
                    )));
                }
                Err(_) => silences += 1,
            }
            std::thread::sleep(pause);
            pause = pause.mul_f64(1.1).min(PAUSES[1]);
        }
    }

    fn collect(&mut self, path: &Path, ledger: &mut Ledger) -> Result<()> {
        let (start, mut bytes) = (self.collected.entry(path.to_owned()).or_default(), Vec::new());
        let read =
            |mut file: File| file.seek(SeekFrom::Start(*start)).and_then(|_| file.read_to_end(&mut bytes));
        File::open(path).and_then(read).map_err(cannot("read", path))?;
        *start += bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1) as u64;
        journal::parse(&bytes, path)?.records.iter().try_for_each(|record| ledger.add(record))
    }

    fn last_words(&self) -> String {
        let last_line = |path| Some(fs::read_to_string(path).ok()?.lines().last()?.to_owned());
        self.files("log").into_iter().find_map(last_line).unwrap_or_default()
    }
}
