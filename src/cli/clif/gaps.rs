//! `egret rules gaps`, and the rules that it and `egret rules export --to isle` work on.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use egret_clif::{Fate, Gap};
use egret_dialects::choice::family;
use egret_ir::Source;
use egret_rules::{Library, ProvedRule, Rule, Scalar};
use rayon::prelude::*;
use serde_json::json;

use super::retarget;
use crate::cli::args::RuleArgs;
use crate::cli::failure::{Failure, Outcome, REFUTED};
use crate::cli::rule_set::RuleSet;
use crate::cli::verdicts::Tally;
use crate::cli::{files, proving};

#[derive(Args)]
pub struct GapsArgs {
    /// Files of rules, which are carried to Cranelift's ops if need be [default: the built-in ones]
    files: Vec<PathBuf>,
    /// Where to write, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write one JSON object for each gap, in place of Markdown
    #[arg(long)]
    json: bool,
    /// Fail unless there are at least this many
    #[arg(long, value_name = "N", default_value_t = 0)]
    min: usize,
    #[command(flatten)]
    rules: RuleArgs,
}

/// The rules of the files, in Cranelift's ops; without files, the built-in ones for Cranelift.
pub fn rule_set(args: &RuleArgs, files: &[PathBuf]) -> Outcome<RuleSet> {
    if [files, &args.rules, &args.dialect].iter().all(|it| it.is_empty()) && !args.no_default_rules {
        return RuleSet::extend(egret_clif::library(), args);
    }
    let set = RuleSet::load(args, false, files)?;
    if set.all().iter().all(|rule| egret_clif::is_native(&set.library, rule)) {
        return Ok(set);
    }
    let carried = retarget::carry(&set.library, &set.all(), &args.proofs)?;
    let lost = carried.iter().filter(|it| !matches!(it.fate, Fate::Proved(..)));
    lost.for_each(|it| egret_ir::tell_line!("{}", retarget::as_text(it)));
    let mut library = egret_clif::definitions();
    library.load(&Source::new("<carried>", &retarget::text(&carried)))?;
    RuleSet::whole(library)
}

/// The text for ISLE, and the rules that it lacks, each with the reason.
pub fn isle<'a>(library: &Library, rules: &[ProvedRule<'a>]) -> (String, Vec<(&'a Rule, String)>) {
    let (mut text, mut omissions) = (String::new(), Vec::new());
    for &proved in rules {
        match egret_clif::isle(library, proved) {
            Ok(rule) => text += &format!("{rule}\n"),
            Err(reason) => omissions.push((proved.rule(), reason)),
        }
    }
    let header = ";; Rules for Cranelift's mid-end, which Egret has proved on scalars of up to 64 bits.\n\n";
    (format!("{header}{}{}\n", egret_clif::isle_helpers(&text), text.trim_end()), omissions)
}

pub fn gaps(args: &GapsArgs) -> Outcome<ExitCode> {
    let set = rule_set(&args.rules, &args.files)?;
    if set.all().is_empty() {
        return Err(Failure::bad_input("there is no rule to try"));
    }
    let judged = proving::judge(&set.library, &set.all(), &args.rules.proofs)?;
    judged.iter().filter_map(|it| it.complaint()).for_each(|complaint| egret_ir::tell_line!("{complaint}"));
    let proofs = proving::proofs_of(&judged);
    let rules: Vec<ProvedRule> = judged.iter().filter_map(|it| proofs.get(it.rule)).collect();
    let results: Vec<_> = rules.par_iter().map(|&proved| egret_clif::gap(&set.library, proved)).collect();
    let (mut text, mut missed, mut families) = (String::new(), HashSet::new(), HashSet::new());
    for (proved, result) in rules.iter().zip(&results) {
        let name = proved.rule().name();
        match result {
            Ok(Some(gap)) if missed.insert(&gap.missed) => {
                families.insert(family(name));
                text += &if args.json { as_json(*proved, gap) } else { as_markdown(*proved, gap) };
            }
            Err(reason) if !args.files.is_empty() || reason.starts_with("Cranelift") => {
                egret_ir::tell_line!("note: left out `{name}`: {reason}");
            }
            _ => {}
        }
    }
    files::write(args.output.as_deref(), text.as_bytes())?;
    let tried = results.iter().filter(|it| it.is_ok()).count();
    egret_ir::tell_line!(
        "{} gaps in {} families; {tried} of {} rules could be tried",
        missed.len(),
        families.len(),
        judged.len()
    );
    if missed.len() < args.min {
        return Err(Failure { status: REFUTED, message: format!("error: that is fewer than {}", args.min) });
    }
    Ok(Tally::of(judged.iter().map(|it| &it.verdict)).status().into())
}

/// Those of Cranelift's types that the proof covers.
fn scope(proved: ProvedRule) -> Vec<String> {
    let is_cranelifts = |it: &Scalar| it.width() >= 8 && it.width().is_power_of_two();
    let names = proved.proof().scope.types().filter(is_cranelifts).map(|it| it.to_string());
    names.filter(|it| it != "ptr" && it != "bf16").collect()
}

fn as_markdown(proved: ProvedRule, gap: &Gap) -> String {
    let (rule, [theirs, ours], types) = (proved.rule(), gap.sizes, scope(proved));
    let types = if types.is_empty() { "its fixed types".to_owned() } else { types.join(", ") };
    let block = |language: &str, text: &str| format!("\n~~~{language}\n{text}~~~\n");
    format!(
        "## `{}`\n\nCranelift leaves {theirs} instructions where {ours} will do. The rule is proved at {types}.\n{}{}{}\n",
        rule.name().replace('`', "'"),
        block("lisp", &gap.rule),
        block("lisp", &(egret_clif::isle_helpers(&gap.isle) + &gap.isle)),
        block("clif", &gap.filetest),
    )
}

fn as_json(proved: ProvedRule, gap: &Gap) -> String {
    let object = json!({
        "name": proved.rule().name(), "rule": gap.rule, "types": scope(proved),
        "isle": gap.isle, "helpers": egret_clif::isle_helpers(&gap.isle), "filetest": gap.filetest,
        "cranelift": gap.sizes[0], "egret": gap.sizes[1],
    });
    format!("{object}\n")
}
