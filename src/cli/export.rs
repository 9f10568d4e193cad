//! `egret rules export`

use std::process::ExitCode;

use clap::Args;

use super::failure::Outcome;

#[derive(Args)]
pub struct ExportArgs {}

pub fn export(_: &ExportArgs) -> Outcome<ExitCode> {
    Ok(ExitCode::SUCCESS)
}
