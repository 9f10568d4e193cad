//! Tells a release build its commit, which the results of experiments carry.
//!
//! A debug build asks its source folder when it runs, so that a commit does not cost a rebuild. It is
//! also linked at a fixed address: the tests start it thousands of times, and it has 200,000 relocations.

use std::env::var;
use std::path::Path;
use std::process::Command;

fn output(program: &str, arguments: &str) -> Option<String> {
    let output = Command::new(program).args(arguments.split(' ')).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn commit() -> Option<String> {
    // A copy of the source may lie within somebody else's repository.
    if !Path::new(".git").exists() {
        return None;
    }
    let log = output("git", "rev-parse --git-path logs/HEAD")?;
    let tracked = output("git", "ls-files -- *.rs *.rules *.target *Cargo.* dialects/library src")?;
    for path in tracked.lines().chain([&log[..]]).filter(|path| Path::new(path).exists()) {
        println!("cargo::rerun-if-changed={path}");
    }
    output("git", "describe --always --dirty --abbrev=40 --exclude=*")
}

fn main() {
    println!("cargo::rerun-if-env-changed=EGRET_COMMIT");
    let rust = var("RUSTC").ok().and_then(|rustc| output(&rustc, "--version")).unwrap_or_default();
    println!("cargo::rustc-env=EGRET_RUST={}", rust.split(' ').nth(1).unwrap_or("unknown"));
    if var("EGRET_COMMIT").is_err() && var("PROFILE").as_deref() == Ok("release") {
        println!("cargo::rustc-env=EGRET_COMMIT={}", commit().unwrap_or("unknown".to_owned()));
    }
    if var("PROFILE").as_deref() == Ok("debug") && var("TARGET").is_ok_and(|it| it.ends_with("linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
