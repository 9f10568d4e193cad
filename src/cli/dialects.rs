//! The user's dialects, and `egret dialects`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{LazyLock, OnceLock};

use clap::{Args, Subcommand};
use egret_ir::Registry;
use egret_passes::Passes;

use super::args::{Command, RuleArgs, RulesCommand, SaturationArgs};
use super::extensions::installed;
use super::failure::{Failure, Outcome};
use super::optimise::{self, Optimiser};
use super::program::Program;
use super::{files, rule_set};

#[derive(Args)]
pub struct DialectsArgs {
    #[command(subcommand)]
    command: DialectsCommand,
    /// Files of dialects
    #[arg(long, global = true, value_name = "FILE")]
    dialect: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum DialectsCommand {
    /// List the dialects, in Markdown
    List,
    /// Write the reference page of a dialect, in Markdown
    Doc {
        /// The dialect, such as `arith`
        name: String,
    },
}

/// The files of this process's options. Every module that it reads has their ops.
static FILES: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Puts the program's own dialects before the files that `command` names, and takes note of all. They are read
/// when MLIR is.
pub fn select(command: &mut Command) {
    let with_own = |files: &mut Vec<PathBuf>| {
        files.splice(0..0, (0..installed().dialects.len()).map(rule_set::own_path));
        files.clone()
    };
    let of = |args: &mut RuleArgs| [with_own(&mut args.dialect), args.rules.clone()].concat();
    FILES.get_or_init(|| match command {
        Command::Opt(args) => of(&mut args.saturation.rules),
        Command::Run(args) => of(&mut args.effort.saturation.rules),
        Command::Compile(args) => of(&mut args.effort.saturation.rules),
        Command::Verify(args) => of(&mut args.rules),
        Command::Rules(RulesCommand::List(args)) => of(&mut args.saturation.rules),
        Command::Explore(args) => of(&mut args.saturation.rules),
        Command::Rules(RulesCommand::Export(args)) => [of(&mut args.rules), args.files.clone()].concat(),
        Command::Validate(args) => with_own(&mut args.dialect),
        Command::Reduce(args) => with_own(&mut args.dialect),
        Command::Port(args) => with_own(&mut args.dialect),
        Command::Dialects(args) => with_own(&mut args.dialect),
        _ => Vec::new(),
    });
}

/// The selected files, if they or the program add any op.
fn additions() -> Option<&'static [PathBuf]> {
    FILES.get().map(Vec::as_slice).filter(|files| !files.is_empty() || !installed().ops.is_empty())
}

struct Loaded {
    registry: Registry,
    has_lowerings: bool,
}

fn loaded() -> Outcome<&'static Loaded> {
    static LOADED: OnceLock<Loaded> = OnceLock::new();
    if let Some(loaded) = LOADED.get() {
        return Ok(loaded);
    }
    let mut loaded = match additions() {
        None => Loaded { registry: egret_dialects::registry().clone(), has_lowerings: false },
        Some(files) => {
            let mut library = egret_dialects::definitions();
            let registry = rule_set::load_dialects(&mut library, &rule_set::read_files(files)?)?;
            Loaded { has_lowerings: egret_dialects::has_lowerings(&registry, &library), registry }
        }
    };
    egret_frontends::register(&mut loaded.registry);
    Ok(LOADED.get_or_init(|| loaded))
}

/// The built-in ops, and those of the selected files.
pub fn registry() -> Outcome<&'static Registry> {
    Ok(&loaded()?.registry)
}

/// The ops that reading `text` may need. A short text that names no dialect of the front ends does not wait for
/// those to be defined.
pub fn registry_for(text: &str) -> Outcome<&'static Registry> {
    const SHORT: usize = 64 << 10;
    let may_need_more = additions().is_some()
        || text.len() > SHORT
        || egret_frontends::dialects().any(|(name, _)| text.contains(name));
    if may_need_more { registry() } else { Ok(egret_dialects::registry()) }
}

/// The built-in passes, with those of the front ends.
pub fn passes() -> &'static Passes {
    static PASSES: LazyLock<Passes> = LazyLock::new(|| {
        let mut passes = egret_dialects::passes().clone();
        passes.extend(egret_frontends::passes());
        passes.extend(installed().passes.iter().cloned());
        passes
    });
    &PASSES
}

/// Lowers the dialects of the front ends, after Toy's own rules if `simplifies`.
pub fn lower_front_ends(program: &mut Program, simplifies: bool) -> Outcome<()> {
    let Program::Mlir(module) = program else { return Ok(()) };
    if simplifies {
        egret_frontends::simplify(module)?;
    }
    Ok(egret_frontends::lower(module)?)
}

/// Applies the lowerings of the selected files, once they are proved.
pub fn lower(program: &mut Program, args: &SaturationArgs) -> Outcome<()> {
    let Program::Mlir(module) = program else { return Ok(()) };
    if loaded()?.has_lowerings {
        let setup = optimise::load(args)?;
        let optimiser = Optimiser::new(&setup, args)?;
        egret_dialects::apply_lowerings(module, optimiser.library, &optimiser.rules)?;
        module.verify()?;
        egret_frontends::lower(module)?;
    }
    Ok(())
}

pub fn dialects(args: &DialectsArgs) -> Outcome<ExitCode> {
    let registry = registry()?;
    let text = match &args.command {
        DialectsCommand::List => {
            let line = |(name, summary): (&str, &str)| {
                let own = egret_frontends::dialects().find(|it| it.0 == name && summary.is_empty());
                let summary = own.map_or(summary, |it| it.1);
                format!("- `{name}`: {summary}").trim_end_matches([':', ' ']).to_owned() + "\n"
            };
            egret_dialects::dialects(registry).into_iter().map(line).collect()
        }
        DialectsCommand::Doc { name } => {
            let mut library = egret_dialects::library_for_targets().0;
            rule_set::load_files(&mut library, &args.dialect)?;
            let unknown = || {
                Failure::bad_input(format!(
                    "there is no dialect `{name}`; `egret dialects list` shows their names"
                ))
            };
            egret_dialects::reference(registry, &library, name).ok_or_else(unknown)?
        }
    };
    files::write(None, text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
