//! `egret completions` and `egret man`, both made from the definitions of the options.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::args::Cli;
use super::failure::{Failure, Outcome};
use super::files;

#[derive(Args)]
pub struct CompletionsArgs {
    /// The shell
    shell: Shell,
    /// Where to write, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Args)]
pub struct ManArgs {
    /// Write egret.1 and a page for each command to FOLDER [default: egret.1 alone, to standard output]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

pub fn completions(args: &CompletionsArgs) -> Outcome<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "egret", &mut script);
    files::write(args.output.as_deref(), &script)?;
    Ok(ExitCode::SUCCESS)
}

pub fn man(args: &ManArgs) -> Outcome<ExitCode> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let Some(folder) = files::destination(args.output.as_deref()) else {
        files::write(None, &page(&root)?.1)?;
        return Ok(ExitCode::SUCCESS);
    };
    files::create_folder(folder)?;
    let mut commands = vec![&root];
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().filter(|it| !it.is_hide_set()));
        let (name, text) = page(command)?;
        files::write(Some(&folder.join(name)), &text)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Its file's name, and its text.
fn page(command: &clap::Command) -> Outcome<(String, Vec<u8>)> {
    let man = Man::new(command.clone()).source(concat!("Egret ", env!("CARGO_PKG_VERSION")));
    let mut text = Vec::new();
    man.render(&mut text).map_err(Failure::bad_input)?;
    Ok((man.get_filename(), text))
}
