//! `egret rules list`

use std::process::ExitCode;

use egret_rules::Rule;

use super::args::RuleArgs;
use super::failure::Outcome;
use super::rule_set::RuleSet;
use super::{files, proving};

pub fn list(args: &RuleArgs) -> Outcome<ExitCode> {
    let set = RuleSet::load(args, !args.no_default_rules, &[])?;
    let (rules, proofs) = (set.all(), proving::stored_proofs(&args.proofs));
    let width = rules.iter().map(|rule| rule.name().chars().count()).max().unwrap_or(0);
    let line = |rule: &&Rule| {
        let proof = proofs.get(rule).map(|proved| proved.proof());
        let proof = proof
            .map_or("not proved yet".to_owned(), |proof| format!("{:7} {}", proof.relation, proof.scope));
        format!("{:width$}  {proof:36}  {}\n", rule.name(), rule.place())
    };
    files::write(None, rules.iter().map(line).collect::<String>().as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
