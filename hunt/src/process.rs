//! Runs other programs under a time limit.

use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

/// For the tools that are not under test.
const TOOL_LIMIT: Duration = Duration::from_secs(600);

pub struct Ended {
    /// `None` if it was stopped at the limit.
    pub status: Option<ExitStatus>,
    /// Both streams.
    pub printed: String,
}

pub fn run(command: &mut Command, limit: Duration) -> Result<Ended> {
    let (mut output, start) = (tempfile::tempfile()?, Instant::now());
    let spawned =
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?).spawn();
    let mut child =
        spawned.map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    let status = loop {
        match child.try_wait()? {
            None if start.elapsed() < limit => std::thread::sleep(
                (start.elapsed() / 16).clamp(Duration::from_millis(1), Duration::from_millis(50)),
            ),
            None => break child.kill().and_then(|()| child.wait()).map(|_| None)?,
            status => break status,
        }
    };
    let mut printed = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut printed)?;
    Ok(Ended { status, printed: String::from_utf8_lossy(&printed).into_owned() })
}

/// Runs a line of words in `folder`, which must succeed.
pub fn tool(folder: &std::path::Path, line: &str) -> Result<()> {
    let words: Vec<&str> = line.split(' ').collect();
    match run(Command::new(words[0]).args(&words[1..]).current_dir(folder), TOOL_LIMIT)? {
        Ended { status: Some(status), .. } if status.success() => Ok(()),
        Ended { printed, .. } => Err(format!("`{line}` failed:\n{printed:.2000}").into()),
    }
}
