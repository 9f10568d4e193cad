//! What docs/limits.md states. Each command runs under a cap on memory and CPU time, and must end by itself.

mod cache;
mod growth;
mod refusals;

use crate::common::{EGRET, Ran, Scratch};

/// Runs a line of the shell, in which `egret` has 1.5 GB of addresses.
fn capped(scratch: &Scratch, line: &str) -> Ran {
    let script = format!("ulimit -v 1500000; ulimit -t 60; egret() {{ '{EGRET}' \"$@\"; }}; {line}");
    scratch.run("sh", &["-c", &script])
}
