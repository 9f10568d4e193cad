//! `egret port`

use std::process::ExitCode;

use clap::Args;

use super::failure::Outcome;

#[derive(Args)]
pub struct PortArgs {}

pub fn port(_: &PortArgs) -> Outcome<ExitCode> {
    Ok(ExitCode::SUCCESS)
}
