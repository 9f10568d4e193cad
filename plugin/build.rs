//! Compiles the part that needs LLVM's C++ interface, against the LLVM that the rest links to.

use std::error::Error;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/pass.cpp");
    let flags = Command::new(std::env::var("DEP_LLVM_22_CONFIG_PATH")?).arg("--cxxflags").output()?.stdout;
    let mut build = cc::Build::new();
    for flag in str::from_utf8(&flags)?.split_whitespace() {
        // As system headers, LLVM's raise no warnings.
        match flag.strip_prefix("-I") {
            Some(folder) => build.flag("-isystem").flag(folder),
            None => build.flag(flag),
        };
    }
    // It only hands over, and optimising what it includes would double the time to compile it.
    build.cpp(true).opt_level(0).debug(false).flag("-fvisibility-inlines-hidden");
    build.define("EGRET_VERSION", &*format!("{:?}", std::env::var("CARGO_PKG_VERSION")?));
    Ok(build.file("src/pass.cpp").try_compile("egret_pass")?)
}
