//! Which cells have a result, and what is handed out for the others.

use std::collections::{HashMap, HashSet};
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::process::Command;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::RunOptions;
use super::cell::Task;
use crate::files::{self, cannot};
use crate::journal::{self, EARLIER, Journal, RESULTS};
use crate::plan::{Plan, Variant};
use crate::provenance::{Build, binary_id, short_hash};
use crate::record::{self, Provenance, Record, Status};
use crate::spec::{Tool, marked, resolve};
use crate::{Result, error};

/// Of what a tool prints about its version.
const VERSION_LINES: usize = 2;

pub struct Ledger<'a> {
    pub plan: &'a Plan,
    pub egret: PathBuf,
    build: &'a Build,
    binary: String,
    /// By tool.
    versions: Vec<Option<String>>,
    positions: HashMap<&'a str, usize>,
    /// The cells that this run is for.
    wanted: Vec<usize>,
    /// By cell.
    statuses: Vec<Option<Status>>,
    journal: Journal,
    added: usize,
    failures: usize,
    pub progress: ProgressBar,
    _lock: File,
}

impl<'a> Ledger<'a> {
    pub fn new(plan: &'a Plan, options: &'a RunOptions) -> Result<Self> {
        let versions = plan.spec.tools.iter().map(|tool| version(plan, tool)).collect::<Result<_>>()?;
        let lock = lock(plan)?;
        let egret = std::env::current_exe().map_err(cannot("find", "egret".as_ref()))?;
        let mut seen = HashSet::new();
        let is_wanted = |&cell: &usize| {
            !options.is_quick || seen.insert(plan.variants[plan.cells[cell].variant].configuration)
        };
        let mut ledger = Self {
            plan,
            binary: binary_id(&egret).map_err(cannot("read", &egret))?,
            egret,
            build: &options.build,
            versions,
            positions: plan.positions(),
            wanted: (0..plan.cells.len()).filter(is_wanted).collect(),
            statuses: vec![None; plan.cells.len()],
            journal: Journal::open(&plan.results.join(RESULTS))?,
            added: 0,
            failures: 0,
            progress: ProgressBar::hidden(),
            _lock: lock,
        };
        ledger.sort_out(options.retries_failures)?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} cells{msg}, {eta} left");
        ledger.progress = ProgressBar::new(ledger.open().len() as u64)
            .with_style(style.unwrap_or(ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        Ok(ledger)
    }

    /// Leaves one result for each cell in the journal, at most. The others are put aside, and come back if the
    /// change that outdated them is undone.
    fn sort_out(&mut self, retries_failures: bool) -> Result<()> {
        let [results, earlier] = [RESULTS, EARLIER].map(|name| self.plan.results.join(name));
        let contents = journal::read(&results)?;
        let (mut kept, mut outdated) = (Vec::new(), Vec::new());
        let mut sort = |record: Record| match self.position(&record) {
            Some(cell) if record.status == Status::Ok || !retries_failures => {
                self.statuses[cell] = Some(record.status);
                kept.push(record);
                None
            }
            _ => Some(record),
        };
        let count = contents.records.len();
        outdated.extend(contents.records.into_iter().filter_map(&mut sort));
        // A failure may have been put aside to be tried again.
        let revivable =
            journal::read(&earlier)?.records.into_iter().rev().filter(|it| it.status == Status::Ok);
        revivable.for_each(|record| drop(sort(record)));
        if contents.damaged > 0 {
            // They may be another program's, or worth mending.
            let bytes = files::read(&results)?;
            let copy = self.plan.results.join(format!("damaged-{}.jsonl", short_hash(&bytes)));
            files::write(&copy, bytes)?;
            let (count, results, copy) = (contents.damaged, results.display(), copy.display());
            egret_ir::tell_line!(
                "warning: dropped {count} damaged line(s) of {results}; {copy} is the file as it was"
            );
        }
        let revived = kept.len() + outdated.len() - count;
        if revived > 0 {
            egret_ir::tell_line!("note: took {revived} result(s) back from {}", earlier.display());
        }
        if !outdated.is_empty() {
            let mut journal = Journal::open(&earlier)?;
            outdated.iter().try_for_each(|record| journal.append(record))?;
            journal.sync()?;
            let (count, earlier) = (outdated.len(), earlier.display());
            egret_ir::tell_line!(
                "note: moved {count} result(s) that no longer hold, or are to be tried again, to {earlier}"
            );
        }
        if contents.damaged > 0 || !outdated.is_empty() || kept.len() > count {
            files::write(&results, kept.iter().map(journal::line).collect::<String>())?;
            self.journal = Journal::open(&results)?;
            self.journal.sync()?;
        }
        Ok(())
    }

    /// That of the open cell which `record` is a result of, with these very programs.
    fn position(&self, record: &Record) -> Option<usize> {
        let cell = *self.positions.get(&record.cell[..])?;
        let (binary, version) = self.programs(&self.plan.variants[self.plan.cells[cell].variant]);
        let Provenance { build, .. } = &record.provenance;
        let has_same_libraries =
            binary.is_none() || (&build.llvm, &build.z3) == (&self.build.llvm, &self.build.z3);
        let is_current = record.provenance.binary == binary && record.provenance.tool_version == version;
        (is_current && has_same_libraries && self.statuses[cell].is_none()).then_some(cell)
    }

    fn programs(&self, variant: &Variant) -> (Option<String>, Option<String>) {
        let egret = marked("egret");
        let binary = variant.recipe.words().any(|word| word.contains(&egret)).then(|| self.binary.clone());
        (binary, self.versions[self.plan.configurations[variant.configuration].tool].clone())
    }

    pub fn open(&self) -> Vec<usize> {
        self.wanted.iter().copied().filter(|&cell| self.statuses[cell].is_none()).collect()
    }

    /// One that is not needed is passed over.
    pub fn add(&mut self, record: &Record) -> Result<()> {
        let Some(cell) = self.position(record) else { return Ok(()) };
        self.journal.append(record)?;
        self.statuses[cell] = Some(record.status);
        self.added += 1;
        if record.status != Status::Ok {
            self.failures += 1;
            self.progress.set_message(format!(", {} not ok", self.failures));
        }
        self.progress.inc(1);
        Ok(())
    }

    pub fn sync(&mut self) -> Result<()> {
        self.journal.sync()
    }

    pub fn task(&self, cell: usize) -> Task {
        let (plan, cell) = (self.plan, &self.plan.cells[cell]);
        let (variant, input) = (&plan.variants[cell.variant], &plan.spec.inputs[cell.input]);
        let (configuration, (binary, tool_version)) =
            (&plan.configurations[variant.configuration], self.programs(variant));
        let record = Record {
            version: record::VERSION,
            cell: cell.key.clone(),
            input: input.clone(),
            tool: plan.spec.tools[configuration.tool].name.clone(),
            grid: configuration.grid.clone(),
            seed: variant.seed,
            repetition: cell.repetition,
            status: Status::Ok,
            exit: None,
            signal: None,
            message: String::new(),
            metrics: Default::default(),
            growth: Vec::new(),
            command: variant
                .recipe
                .command
                .iter()
                .map(|it| resolve(it, |name| format!("{{{name}}}")))
                .collect(),
            limits: plan.spec.limits,
            provenance: Provenance {
                build: self.build.clone(),
                binary,
                tool_version,
                input_hash: plan.input_hashes[cell.input].clone(),
                files: variant.files.clone(),
                ..Provenance::default()
            },
        };
        Task {
            record,
            recipe: variant.recipe.clone(),
            folder: plan.spec.folder.clone(),
            egret: self.egret.clone(),
        }
    }

    pub fn summary(&self) -> String {
        let count = |status| self.wanted.iter().filter(|&&cell| self.statuses[cell] == Some(status)).count();
        let counts =
            Status::ALL.map(|status| (count(status), status.name())).into_iter().filter(|it| it.0 > 0);
        let counts: Vec<String> = counts.map(|(count, name)| format!("{count} {name}")).collect();
        format!("{} cell(s), {} run now: {}", self.wanted.len(), self.added, counts.join(", "))
    }
}

/// The system lets go of it however the process ends.
fn lock(plan: &Plan) -> Result<File> {
    let path = plan.in_results("lock")?;
    let file = File::create(&path).map_err(cannot("write", &path))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(error(format!("another run is writing to {}", plan.results.display())))
        }
        // Some clusters' file systems have no locks.
        _ => Ok(file),
    }
}

fn version(plan: &Plan, tool: &Tool) -> Result<Option<String>> {
    let Some(words) = tool.version.as_ref().map(|it| it.expand(&|_| Vec::new())) else { return Ok(None) };
    let output = super::outputs(Command::new(&words[0]).args(&words[1..]).current_dir(&plan.spec.folder))
        .map_err(|cause| error(format!("cannot get the version of `{}`: {cause}", tool.name)))?;
    // Some tools give their version on standard error.
    let bytes = if output.stdout.trim_ascii().is_empty() { output.stderr } else { output.stdout };
    let printed = String::from_utf8_lossy(&bytes);
    let lines = printed.lines().map(str::trim).filter(|line| !line.is_empty());
    Ok(Some(lines.take(VERSION_LINES).collect::<Vec<_>>().join("; ")))
}
