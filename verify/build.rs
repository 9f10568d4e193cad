//! Makes the linker take the Z3 that pkg-config names.
//!
//! Debian's own, which is too old, lies in the system's folder, and other dependencies ask for that
//! folder by name. Cargo searches the folders of the build first, so a link from there wins.

use std::path::PathBuf;
use std::process::Command;

fn library() -> Option<PathBuf> {
    let output = Command::new("pkg-config").args(["--libs-only-L", "z3"]).output().ok()?;
    let folder = str::from_utf8(&output.stdout).ok()?.trim().strip_prefix("-L")?;
    Some(PathBuf::from(folder).join("libz3.so")).filter(|library| library.exists())
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-env-changed=PKG_CONFIG_PATH");
    if let (Some(library), Some(folder)) = (library(), std::env::var_os("OUT_DIR").map(PathBuf::from)) {
        // A linker script, since not every file system has symbolic links.
        std::fs::write(folder.join("libz3.so"), format!("INPUT(\"{}\")\n", library.display()))?;
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    Ok(())
}
