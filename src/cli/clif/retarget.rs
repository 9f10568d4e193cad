//! `egret port --to clif`

use std::collections::{BTreeMap, HashMap};
use std::process::ExitCode;

use egret_clif::{Carried, Fate};
use egret_ir::Source;
use egret_rules::{Library, Rule};
use egret_verify::{ProofCache, Verdict};
use serde_json::json;

use crate::cli::args::ProofArgs;
use crate::cli::failure::{Failure, Outcome, REFUTED, UNKNOWN};
use crate::cli::port::PortArgs;
use crate::cli::{files, proving, rule_set, verdicts};

/// For more rules than this, counterexamples are not made small, which takes longer than finding them.
const MAX_EXPLAINED: usize = 50;

const HEADER: &str =
    ";;;; Rules in Cranelift's ops, which `egret port --to clif` wrote and proved.\n(version 1)\n";

/// Each of `rules` in Cranelift's ops. One that comes out as an earlier one did is left meaningless.
pub fn carry(library: &Library, rules: &[&Rule], args: &ProofArgs) -> Outcome<Vec<Carried>> {
    let (target, mut stored, mut options) =
        (egret_clif::definitions(), proving::stored_proofs(args), args.options());
    let cache = ProofCache::of_user().filter(|_| args.uses_stored_proofs());
    if args.uses_stored_proofs() {
        stored.extend(egret_clif::proofs());
    }
    (options.explain, options.keep_queries) = (rules.len() <= MAX_EXPLAINED, false);
    let prove = |library: &Library, rule: &Rule| {
        if let Some(proved) = stored.get(rule) {
            return Verdict::Proved(proved.proof());
        }
        let verdict = egret_verify::prove(library, rule, options).verdict;
        if let (Verdict::Proved(proof), Some(cache)) = (&verdict, &cache) {
            // A proof that is lost costs only time.
            cache.add(rule, *proof).ok();
        }
        verdict
    };
    let found = verdicts::in_parallel(rules, |rule| Ok(egret_clif::carry(library, rule, &target, &prove)))?;
    let (mut all, mut first) = (found.into_iter().flat_map(|it| it.0).collect::<Vec<_>>(), HashMap::new());
    for carried in all.iter_mut().filter(|it| matches!(it.fate, Fate::Proved(..))) {
        let name = first.entry(carried.clauses.clone()).or_insert(carried.name.clone());
        if *name != carried.name {
            carried.fate = Fate::Meaningless(format!("in Cranelift it is `{name}` again"));
        }
    }
    Ok(all)
}

/// A file of those that are proved.
pub fn text(all: &[Carried]) -> String {
    let entry = |carried: &Carried| match &carried.fate {
        Fate::Proved(_, changes) => {
            format!(
                "\n{}{}",
                changes.iter().map(|it| format!(";; {it}\n")).collect::<String>(),
                carried.text()
            )
        }
        _ => String::new(),
    };
    HEADER.to_owned() + &all.iter().map(entry).collect::<String>()
}

/// Carries the rules of `sources`, or if there are none, the built-in ones.
pub fn port(args: &PortArgs, sources: &[Source]) -> Outcome<ExitCode> {
    let (output, is_json) = (args.output.as_deref(), args.json);
    let mut library =
        if sources.is_empty() { egret_dialects::library() } else { egret_dialects::definitions() };
    rule_set::load_dialects(&mut library, sources)?;
    if library.rules().is_empty() {
        return Err(Failure::bad_input("there is no rule to carry"));
    }
    let only = rule_set::patterns(&args.only_rules, &library)?;
    let is_wanted = |rule: &&Rule| only.is_empty() || only.iter().any(|it| it.matches(rule.name()));
    let all = carry(&library, &library.rules().iter().filter(is_wanted).collect::<Vec<_>>(), &args.proofs)?;
    match is_json {
        true => files::write(None, all.iter().map(as_json).collect::<String>().as_bytes())?,
        false => all.iter().for_each(|it| egret_ir::tell_line!("{}", as_text(it))),
    }
    let mut counts: BTreeMap<&str, usize> = WORDS.map(|word| (word, 0)).into();
    all.iter().for_each(|it| *counts.entry(word(&it.fate)).or_default() += 1);
    let has_place = !is_json || files::destination(output).is_some();
    if has_place && counts["carried"] + counts["changed"] > 0 {
        files::write(output, text(&all).as_bytes())?;
    }
    let [carried, changed, refuted, unknown, dropped] = WORDS.map(|word| counts[word]);
    egret_ir::tell_line!(
        "{carried} carried, {changed} carried with a change, {refuted} refuted, {unknown} unknown, \
         {dropped} dropped as meaningless"
    );
    Ok(if refuted > 0 {
        REFUTED
    } else if unknown > 0 {
        UNKNOWN
    } else {
        0
    }
    .into())
}

const WORDS: [&str; 5] = ["carried", "changed", "refuted", "unknown", "dropped"];

pub fn word(fate: &Fate) -> &'static str {
    WORDS[match fate {
        Fate::Proved(_, changes) => usize::from(!changes.is_empty()),
        Fate::Refuted(_) => 2,
        Fate::Unknown(_) => 3,
        Fate::Meaningless(_) => 4,
    }]
}

pub fn as_text(carried: &Carried) -> String {
    let detail = match &carried.fate {
        Fate::Proved(proof, changes) if changes.is_empty() => proof.relation.to_string(),
        Fate::Proved(_, changes) => changes.join("; "),
        Fate::Refuted(example) => {
            carried.clauses.replace("\n ", "").trim_start().to_owned() + &verdicts::indented(example)
        }
        Fate::Unknown(reason) | Fate::Meaningless(reason) => reason.clone(),
    };
    format!("{:7} {}: {detail}", word(&carried.fate), carried.name)
}

fn as_json(carried: &Carried) -> String {
    let verdict = match &carried.fate {
        Fate::Proved(..) => Verdict::Proved(()),
        Fate::Refuted(example) => Verdict::Refuted(example.clone()),
        Fate::Unknown(reason) | Fate::Meaningless(reason) => Verdict::Unknown(reason.clone()),
    };
    let mut object = verdicts::as_json(&carried.name, &verdict, None);
    object.as_object_mut().map(|it| it.remove("seconds"));
    object["fate"] = json!(word(&carried.fate));
    object["rule"] = json!((!carried.clauses.is_empty()).then(|| carried.text()));
    if let Fate::Proved(_, changes) = &carried.fate {
        object["changes"] = json!(changes);
    }
    format!("{object}\n")
}
