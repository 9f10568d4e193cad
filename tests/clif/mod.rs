//! Cranelift's IR: its definitions, its functions, and the rules that are carried to it.

mod definitions;
mod export;
mod functions;
mod random;
mod rules;

use egret_clif::File;
use egret_ir::Source;

#[track_caller]
fn parse(text: &str) -> File {
    File::parse(Source::new("test.clif", text)).unwrap_or_else(|error| panic!("{error}"))
}
