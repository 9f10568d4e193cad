//! Mutates the built-in rules, and holds each verdict to a search of all inputs at small widths.

mod mutate;
mod search;

use std::collections::BTreeMap;
use std::time::Duration;

use egret_ir::Source;
use egret_rules::{Library, Relation, Rule, Scalar};
use egret_verify::{Finding, Options, Verdict, prove};
use fastrand::Rng;

use mutate::{KINDS, Kind};
use search::{Fault, Search};

/// Set `EGRET_SEEDS` to a larger number for a longer hunt.
fn seeds() -> std::ops::Range<u64> {
    0..40 * std::env::var("EGRET_SEEDS").map_or(4, |count| count.parse::<u64>().unwrap().max(4))
}

fn load(definitions: &Library, text: &str) -> Option<Library> {
    let mut library = definitions.clone();
    library.load(&Source::new("mutant.rules", text)).ok().map(|()| library)
}

/// The text of a mutated family, its library, and the position of a member that has changed.
fn mutant(definitions: &Library, texts: &[String], kind: Kind, random: &mut Rng) -> (String, Library, usize) {
    // Most are kept narrow, which is quick. Beyond 4 bits the arguments for all widths come into play.
    let limit = random.choice([" :max-width 4 =>", " :max-width 6 =>", " :max-width 9 =>", " =>"]).unwrap();
    let attempt = |_| {
        let text = random.choice(texts)?.replace(" =>", limit);
        let mutated = mutate::mutate(&text, kind, definitions, random)?;
        // A few rules use an abbreviation of their own file, and do not load alone.
        let (before, after) = (load(definitions, &text)?, load(definitions, &mutated)?);
        let position = random.usize(..after.rules().len());
        let rule = &after.rules()[position];
        let is_new = before.rules().iter().all(|old| old.fingerprint() != rule.fingerprint());
        (is_new && search::is_on_integers(rule)).then_some((mutated, after, position))
    };
    (0..10_000).find_map(attempt).unwrap()
}

/// The widest type of the query that refuted a rule.
fn refuted_width<P>(finding: &Finding<P>) -> u32 {
    let query = finding.queries.last().unwrap();
    assert!(query.script.contains(":status sat"), "{}", query.name);
    query.name.split('-').filter_map(Scalar::named).map(Scalar::width).max().unwrap_or(1)
}

/// What the verdict was, or what is wrong with it.
fn judge(library: &Library, rule: &Rule, random: &mut Rng) -> Result<&'static str, String> {
    let mut options = Options::default();
    (options.timeout, options.explain) = (Duration::from_secs(5), false);
    let (verdict, search) = (prove(library, rule, options).verdict, Search::of_all_inputs(library, rule));
    match (&verdict, &search.violation) {
        (Verdict::Refuted(_), found) => {
            options.keep_queries = true;
            let width = refuted_width(&prove(library, rule, options));
            match found {
                Some(fault) if fault.width == width => Ok("refuted"),
                None if width > search.reach => Ok("refuted beyond the search"),
                _ => Err(format!("refuted at {width} bits, and the search found {found:?}")),
            }
        }
        (_, Some(fault)) => Err(format!("{verdict:?}, but the search found {fault:?}")),
        (Verdict::Proved(proof), None) => {
            let sampled = Search::of_some_inputs(library, rule, proof.scope, random);
            let is_equal = proof.relation == Relation::Equal;
            let inequality = search.inequality.or(sampled.inequality).filter(|_| is_equal);
            let fault: Option<Fault> = sampled.violation.or(inequality);
            let words = if is_equal { "equal" } else { "refines" };
            fault.map_or(Ok(words), |fault| Err(format!("{proof:?}, but the search found {fault:?}")))
        }
        (Verdict::Unknown(reason), None) if !reason.contains("never") => Ok("unknown"),
        (Verdict::Unknown(reason), None) if search.applies => Err(format!("{reason}, but it applies")),
        (Verdict::Unknown(_), None) => Ok("vacuous"),
    }
}

#[test]
fn each_verdict_on_a_mutant_is_borne_out() {
    let (definitions, texts) = (egret_dialects::definitions(), mutate::rule_texts());
    let (mut counts, mut faults) = (BTreeMap::<_, u64>::new(), Vec::new());
    for seed in seeds() {
        let (kind, mut random) = (KINDS[seed as usize % KINDS.len()], Rng::with_seed(seed));
        let (text, library, position) = mutant(&definitions, &texts, kind, &mut random);
        let rule = &library.rules()[position];
        match judge(&library, rule, &mut random) {
            Ok(verdict) => *counts.entry((verdict, kind)).or_default() += 1,
            Err(fault) => faults.push(format!("seed {seed}: {} in {text}\n{fault}", rule.name())),
        }
    }
    println!("{counts:?}");
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    let share = |verdict| {
        100 * counts.iter().filter(|it| it.0.0 == verdict).map(|it| it.1).sum::<u64>() / seeds().end
    };
    assert!(share("refuted") >= 30 && share("equal") >= 2 && share("refines") >= 15 && share("unknown") <= 2);
    for kind in KINDS {
        // To ask more of the left side, or promise less on the right, keeps a rule right.
        let is_harmless = matches!(kind, Kind::AddLeftFlag | Kind::DropRightFlag);
        assert!(counts.contains_key(&(if is_harmless { "refines" } else { "refuted" }, kind)), "{kind:?}");
    }
}
