//! The process that starts cells: one for each local job, or one for each task of a job array.
//!
//! It is not the runner itself, for two reasons. A child counts the memory of its parent as its own, and the
//! runner's grows with the grid. And when the runner is killed, somebody must be left to end the cells.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::cell::{self, Task};
use super::process::{self, Event, Events};
use crate::journal::{self, Journal};
use crate::provenance::Machine;
use crate::record::Status;
use crate::{Result, error, files};

/// Slurm ends a job by signalling its processes one by one. If the cell got its signal first, ours comes
/// within this time, and the cell's death is not taken for its result.
const GRACE_AFTER_FAILURE: Duration = Duration::from_secs(1);
const GRACE_AFTER_SUCCESS: Duration = Duration::from_millis(50);

/// Runs the cells of a file that was written for Slurm, or else those that come on standard input.
pub fn work(file: Option<&Path>) -> Result<()> {
    let (machine, events) = (Machine::this(), Events::new());
    match file {
        Some(file) => work_on_file(file, &machine, &events),
        None => serve(&machine, &events),
    }
}

fn parse(line: &str) -> Result<Task> {
    serde_json::from_str(line).map_err(|cause| error(format!("this is no cell: {cause}")))
}

fn serve(machine: &Machine, events: &Events) -> Result<()> {
    let sender = events.sender.clone();
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(io::Result::ok) {
            sender.send(Event::Task(line)).ok();
        }
        // Again and again, since a cell that is running takes some of them.
        while sender.send(Event::Abandoned).is_ok() {
            std::thread::sleep(GRACE_AFTER_SUCCESS);
        }
    });
    while let Ok(Event::Task(line)) = events.receiver.recv() {
        // A runner that was killed may have left half a line, and then listens no more.
        let reply = parse(&line).map_err(|it| it.to_string()).and_then(|it| cell::run(&it, machine, events));
        if io::stdout().write_all(journal::line(&reply).as_bytes()).is_err() {
            break;
        }
    }
    Ok(())
}

/// Each task has a file of results to itself, since appending from several machines is not atomic.
/// A requeued one goes on where it was.
fn work_on_file(file: &Path, machine: &Machine, events: &Events) -> Result<()> {
    let (tasks, results) = (files::read(file)?, file.with_extension("jsonl"));
    let done: HashSet<String> = journal::read(&results)?.records.into_iter().map(|it| it.cell).collect();
    let mut journal = Journal::open(&results)?;
    process::catch_termination();
    for line in String::from_utf8_lossy(&tasks).lines() {
        let task = parse(line)?;
        if done.contains(&task.record.cell) {
            continue;
        }
        let reply = cell::run(&task, machine, events);
        let has_failed = reply.as_ref().is_ok_and(|it| matches!(it.status, Status::Failed | Status::Crash));
        std::thread::sleep(if has_failed { GRACE_AFTER_FAILURE } else { GRACE_AFTER_SUCCESS });
        match reply {
            _ if process::is_terminated() => return Err(error("the job was ended")),
            Ok(record) => journal.append(&record).and_then(|()| journal.sync())?,
            Err(reason) => egret_ir::tell_line!("{reason}"),
        }
    }
    Ok(())
}
