//! The options of `egret opt`.

use std::path::PathBuf;

use clap::Args;
use egret_ir::PrintOptions;

use super::lit::LitArgs;
use super::watching::WatchingArgs;
use crate::cli::args::{LoopArgs, OptForm, SaturationArgs};

#[derive(Args)]
#[command(after_help = "Each pass is also a flag, as in `-canonicalize --affine-loop-tile=tile-size=8`.")]
pub struct OptArgs {
    /// The program's file, or - for standard input
    #[arg(default_value = "-")]
    pub input: PathBuf,
    /// Where to write, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The output form [default: by the output's extension, else the input's]
    #[arg(long, value_name = "FORM")]
    emit: Option<OptForm>,
    /// The pipeline, in MLIR's nested form; '' only reads, checks and prints
    #[arg(long, visible_alias = "pass-pipeline", value_name = "LIST", default_value = "saturate")]
    pub passes: Vec<String>,
    /// List the passes and their options
    #[arg(long)]
    pub list_passes: bool,
    /// Prove each changed function against its input; write nothing if one is refuted
    #[arg(long, conflicts_with_all = ["split_input_file", "verify_diagnostics"])]
    pub validate: bool,
    #[command(flatten)]
    pub loops: LoopArgs,
    #[command(flatten)]
    mlir: MlirArgs,
    #[command(flatten)]
    pub lit: LitArgs,
    #[command(flatten)]
    pub watching: WatchingArgs,
    #[command(flatten)]
    pub saturation: SaturationArgs,
}

#[derive(Args)]
#[command(next_help_heading = "As in mlir-opt")]
struct MlirArgs {
    /// The same as --emit generic
    #[arg(long, conflicts_with = "emit")]
    mlir_print_op_generic: bool,
    /// Print the location of each op
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Print affine maps and sets where they are used
    #[arg(long)]
    mlir_print_local_scope: bool,
}

impl OptArgs {
    /// The output form, if an option gives it.
    pub fn form(&self) -> Option<OptForm> {
        self.emit.or(self.mlir.mlir_print_op_generic.then_some(OptForm::Generic))
    }

    pub fn printing(&self, form: OptForm) -> PrintOptions {
        PrintOptions::default()
            .with_generic(form == OptForm::Generic)
            .with_locations(self.mlir.mlir_print_debuginfo)
            .with_inline_maps(self.mlir.mlir_print_local_scope)
    }
}
