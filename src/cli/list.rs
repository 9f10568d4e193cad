//! `egret rules list`

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use egret_rules::{Library, Rule, Term, TermKind};

use super::args::SaturationArgs;
use super::failure::Outcome;
use super::optimise::{self, Optimiser};
use super::program::{Program, context};
use super::rule_set::RuleSet;
use super::{files, proving};

#[derive(Args)]
pub struct ListArgs {
    /// Keep the rules that have each word in their name, in their file's name, or as an op
    #[arg(value_name = "WORD")]
    pub words: Vec<String>,
    /// Optimise FILE, and list the rules that fired, busiest first
    #[arg(long, value_name = "FILE")]
    pub on: Option<PathBuf>,
    /// Also print each rule's two sides and its guards
    #[arg(long)]
    pub show: bool,
    #[command(flatten)]
    pub saturation: SaturationArgs,
}

pub fn list(args: &ListArgs) -> Outcome<ExitCode> {
    let set = RuleSet::load(&args.saturation.rules, !args.saturation.rules.no_default_rules, &[])?;
    // This proves the user's rules, so it comes before the proofs are read.
    let counts = args.on.as_ref().map(|path| firings(args, path)).transpose()?;
    let (mut rules, proofs) = (set.all(), proving::stored_proofs(&args.saturation.rules.proofs));
    rules.retain(|rule| args.words.iter().all(|word| mentions(&set.library, rule, word)));
    let count = |rule: &Rule| counts.as_ref().map(|counts| counts.get(&identity(rule)).copied().unwrap_or(0));
    rules.retain(|rule| count(rule) != Some(0));
    rules.sort_by_key(|rule| Reverse(count(rule)));
    let on_tensors =
        set.tensors.all().into_iter().filter(|rule| args.words.iter().all(|word| rule.name().contains(word)));
    let fired = |rule: &egret_tensors::Rule| {
        counts.as_ref().map(|it| it.get(&(rule.name().to_owned(), String::new())))
    };
    let on_tensors: Vec<_> = on_tensors.filter(|rule| fired(rule) != Some(None)).collect();
    let names = rules.iter().map(|it| it.name()).chain(on_tensors.iter().map(|it| it.name()));
    let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
    let tensor_line = |rule: &&egret_tensors::Rule| {
        let count = fired(rule).flatten().map_or(String::new(), |count| format!("{count:7}  "));
        let sides = if args.show { format!("    {rule}\n") } else { String::new() };
        format!("{count}{:width$}  {:36}  {}\n{sides}", rule.name(), "on tensors", rule.place())
    };
    let line = |rule: &&Rule| {
        let proof = proofs.get(rule).map(|proved| proved.proof());
        let proof = proof
            .map_or("not proved yet".to_owned(), |proof| format!("{:7} {}", proof.relation, proof.scope));
        let count = count(rule).map_or(String::new(), |count| format!("{count:7}  "));
        let sides = if args.show { sides(&set.library, rule) } else { String::new() };
        format!("{count}{:width$}  {proof:36}  {}\n{sides}", rule.name(), rule.place())
    };
    files::write(
        None,
        rules.iter().map(line).chain(on_tensors.iter().map(tensor_line)).collect::<String>().as_bytes(),
    )?;
    if rules.is_empty() && on_tensors.is_empty() {
        egret_ir::tell_line!(
            "no rule {}",
            if counts.is_some() { "of these fired" } else { "has all of these words" }
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn mentions(library: &Library, rule: &Rule, word: &str) -> bool {
    let is_op =
        |term: &Term| matches!(term.kind, TermKind::Op { op, .. } if Some(op) == library.op_named(word));
    let place = rule.place();
    rule.name().contains(word)
        || place.rsplit('/').next().is_some_and(|file| file.starts_with(word))
        || rule.left().any(&is_op)
        || rule.right().any(&is_op)
}

/// A user's rule may have the name of a built-in one.
fn identity(rule: &Rule) -> (String, String) {
    (rule.name().to_owned(), rule.place())
}

/// How often each rule that fired added to a graph or rewrote in place.
fn firings(args: &ListArgs, path: &std::path::Path) -> Outcome<BTreeMap<(String, String), usize>> {
    let setup = optimise::load(&args.saturation)?;
    let (optimiser, (mut program, _)) =
        (Optimiser::new(&setup, &args.saturation)?, Program::read(context(), path)?);
    let stats = optimiser.run(&mut program)?;
    let fired = stats
        .applications
        .into_iter()
        .map(|(number, count)| (identity(optimiser.rules[number].rule()), count));
    Ok(fired
        .chain(stats.tensor_rules.into_iter().map(|(name, count)| ((name, String::new()), count)))
        .collect())
}

fn sides(library: &Library, rule: &Rule) -> String {
    let guards: String =
        rule.show_guards(0..rule.guards().len()).iter().map(|guard| format!("    :when {guard}\n")).collect();
    format!("    {}\n{guards}    => {}\n", rule.show(library, rule.left()), rule.show(library, rule.right()))
}
