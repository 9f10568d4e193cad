//! Keeps a find, reduces it, and examines it again.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use egret_hunt::{Fault, Find, Hunter, Result};

/// Lines that go from C may leave a program without a meaning, which these mostly catch.
const MEANINGFUL_C: &str = "clang-22 -I/usr/include/csmith -fsyntax-only -Werror=uninitialized \
    -Werror=sometimes-uninitialized -Werror=return-type \"$1\" && ";

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Writes the case, what went wrong with the command that shows it, and the smallest form found in `patience`.
pub fn keep(hunter: &Hunter, find: &Find, folder: &Path, patience: Duration) -> Result<()> {
    let (folder, Find { fault, name, text, detail }) = (folder.join("finds"), find);
    let (file, options) =
        (folder.join(name), hunter.options.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" "));
    std::fs::create_dir_all(&folder)?;
    std::fs::write(&file, text)?;
    let again = format!("scripts/hunt --check {} -- {options}", quoted(&file.display().to_string()));
    std::fs::write(file.with_extension("txt"), format!("{fault}: {detail}\n\n{again}\n"))?;
    if patience.is_zero() {
        return Ok(());
    }
    let [hunt, egret] =
        [&std::env::current_exe()?, &hunter.egret].map(|it| quoted(&it.display().to_string()));
    let test = format!(
        "{}{hunt} --egret {egret} --timeout {} --proof-timeout {} --expect {fault} --check \"$1\" -- {options}",
        if name.ends_with(".c") { MEANINGFUL_C } else { "" },
        hunter.timeout.as_secs_f64(),
        // What was refuted just in time must be so again.
        4.0 * hunter.proof_timeout.as_secs_f64(),
    );
    // The output is always the smallest so far, so the reducer can be stopped at any time.
    let mut reduce = Command::new("timeout");
    reduce.arg(patience.as_secs_f64().to_string()).arg(&hunter.egret).arg("reduce").arg(&file);
    reduce.args(["--test", &test, "--timeout", &(3.0 * hunter.timeout.as_secs_f64()).to_string()]);
    reduce.arg("-o").arg(folder.join(format!("reduced-{name}"))).stdin(Stdio::null()).status()?;
    Ok(())
}

/// Says whether `file` shows the `expected` fault, or if none is, whether it shows none.
pub fn check(hunter: &Hunter, file: &Path, expected: Option<Fault>) -> Result<bool> {
    let text = std::fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    let tally = match file.extension().is_some_and(|it| it == "c") {
        true => hunter.examine_programs(&[(file.display().to_string(), text)])?,
        false => hunter.functions("", &[text])?,
    };
    tally.counts.iter().for_each(|(what, count)| println!("{count:8} {what}"));
    tally.finds.iter().for_each(|find| println!("{} in {}: {}", find.fault, find.name, find.detail));
    Ok(match expected {
        Some(fault) => tally.finds.iter().any(|find| find.fault == fault),
        None => tally.finds.is_empty(),
    })
}
