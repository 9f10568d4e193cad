//! `egret rules export`

mod egglog;
mod pairs;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use egret_rules::Scalar;

use super::args::RuleArgs;
use super::failure::{Failure, Outcome, REFUTED, UNKNOWN};
use super::rule_set::RuleSet;
use super::verdicts::Tally;
use super::{files, proving};

#[derive(Args)]
pub struct ExportArgs {
    /// Files of rules [default: the built-in library]
    pub files: Vec<PathBuf>,
    /// The form to write
    #[arg(long, value_name = "FORM")]
    pub to: Form,
    /// Where to write, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// For pdl: the types that patterns are written for
    #[arg(long, value_name = "TYPES", value_delimiter = ',', value_parser = number_type)]
    #[arg(default_value = "i1,i8,i16,i32,i64,f16,bf16,f32,f64")]
    pub types: Vec<Scalar>,
    #[command(flatten)]
    pub rules: RuleArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Form {
    /// A pair of LLVM functions, @src_NAME and @tgt_NAME, for each rule
    Tests,
    /// Patterns in MLIR's `pdl` dialect, one for each rule and type
    Pdl,
    /// `simplify` rules for Cranelift's mid-end, carried to its ops if need be
    Isle,
    /// A program for egglog, of the rules that are equalities
    Egglog,
}

fn number_type(name: &str) -> Result<Scalar, &'static str> {
    Scalar::named(name).filter(|&it| it != Scalar::Pointer).ok_or("expected `i1` to `i128`, or a float type")
}

pub fn export(args: &ExportArgs) -> Outcome<ExitCode> {
    let has_files =
        [&args.files, &args.rules.rules, &args.rules.dialect].iter().any(|files| !files.is_empty());
    let set = match args.to {
        Form::Isle => super::clif::gaps::rule_set(&args.rules, &args.files)?,
        _ => RuleSet::load(&args.rules, !has_files && !args.rules.no_default_rules, &args.files)?,
    };
    if set.all().is_empty() {
        return Err(Failure::bad_input("there is no rule to export"));
    }
    let judged = proving::judge(&set.library, &set.all(), &args.rules.proofs)?;
    judged
        .iter()
        .filter_map(|judged| judged.complaint())
        .for_each(|complaint| egret_ir::tell_line!("{complaint}"));
    if Tally::of(judged.iter().map(|judged| &judged.verdict)).status() == REFUTED {
        return Ok(REFUTED.into());
    }
    let proofs = proving::proofs_of(&judged);
    let rules: Vec<_> = judged.iter().filter_map(|judged| proofs.get(judged.rule)).collect();
    let (text, omissions) = match args.to {
        Form::Tests => pairs::write(&set.library, &rules),
        Form::Isle => super::clif::gaps::isle(&set.library, &rules),
        Form::Egglog => egglog::write(&set.library, &rules),
        Form::Pdl => {
            egret_dialects::export_pdl(super::dialects::registry()?, &set.library, &rules, &args.types)?
        }
    };
    omissions
        .iter()
        .for_each(|(rule, reason)| egret_ir::tell_line!("note: left out `{}`: {reason}", rule.name()));
    let written = rules.len() - omissions.len();
    if written > 0 {
        files::write(args.output.as_deref(), text.as_bytes())?;
    }
    egret_ir::tell_line!("{written} of {} rules exported", judged.len());
    Ok(if written == judged.len() { ExitCode::SUCCESS } else { UNKNOWN.into() })
}
