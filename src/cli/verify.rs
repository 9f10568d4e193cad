//! `egret verify`

use std::process::ExitCode;

use egret_rules::{Argument, Library, Proof, ProvedRule, Rule};
use egret_terms::Theory;
use egret_verify::{Verdict, covering_rule};
use rayon::prelude::*;
use serde_json::json;

use super::args::VerifyArgs;
use super::failure::{Failure, Outcome};
use super::files;
use super::proving::{self, Judged};
use super::rule_set::{RuleSet, read_files};
use super::verdicts::{self, Tally};
use super::{tensor_rules, term_rules};

pub fn verify(args: &VerifyArgs) -> Outcome<ExitCode> {
    let sources = read_files(&[&args.rules.dialect[..], &args.rules.rules, &args.files].concat())?;
    let is_on_terms = |it: &&_| Theory::recognises(it) && !egret_tensors::Rule::recognises(it);
    if let Some(marked) = sources.iter().find(is_on_terms) {
        // As rules on terms, wrong rules for functions would pass as assumed.
        for other in sources.iter().filter(|it| !Theory::recognises(it)) {
            egret_ir::tell_line!(
                "warning: {} is read as rules on terms, since {} is; `(language terms)` in it says so",
                other.name(),
                marked.name()
            );
        }
        return term_rules::verify(&sources, args);
    }
    let has_files = !sources.is_empty();
    let set = RuleSet::of(&args.rules, !has_files && !args.rules.no_default_rules, &sources).map_err(|mut failure| {
        if failure.message.contains("there is no op") && Theory::read(&sources).is_ok() {
            failure.message += "\n\nIf these are rules for `egret saturate`, say so with `(language terms)` in the file.";
        }
        failure
    })?;
    let (rules, on_tensors) = (set.all(), set.tensors.all());
    if rules.is_empty() && on_tensors.is_empty() {
        return Err(Failure::bad_input("there is no rule to prove"));
    }
    let judged = proving::judge(&set.library, &rules, &args.rules.proofs)?;
    let (proofs, built_in_proofs) = (proving::proofs_of(&judged), egret_dialects::proofs());
    // The built-in ops come first in every library, so these rules can be compared with the user's.
    let built_in =
        (has_files && !args.rules.no_default_rules).then(egret_dialects::library).unwrap_or_default();
    let known = built_in.rules().iter().filter_map(|rule| built_in_proofs.get(rule));
    let proved: Vec<ProvedRule> = known.chain(rules.iter().filter_map(|rule| proofs.get(rule))).collect();
    let line = |judged: &Judged| {
        let cover = cover(&set.library, judged.rule, &proved);
        (if args.json { as_json(judged, cover) } else { as_text(judged, cover) }) + "\n"
    };
    let on_tensors = tensor_rules::judge(&on_tensors, &args.rules.proofs)?;
    let mut text: String = judged.par_iter().map(line).collect();
    text.extend(on_tensors.iter().map(|it| it.line(args.json)));
    files::write(None, text.as_bytes())?;
    let (mut tally, stored) = (
        Tally::of(judged.iter().map(|it| &it.verdict)),
        judged.iter().filter(|it| it.seconds.is_none()).count(),
    );
    on_tensors.iter().for_each(|it| it.count(&mut tally));
    egret_ir::tell_line!(
        "{}",
        tally.summary(&if stored == 0 { String::new() } else { format!(" ({stored} from stored proofs)") })
    );
    if let Some(path) = &args.save_proofs {
        files::write(Some(path), proofs.to_string().as_bytes())?;
    }
    Ok(tally.status().into())
}

/// Another of the `proved` rules that makes `rule` needless. Of two that are alike, the later is.
fn cover<'a>(library: &Library, rule: &Rule, proved: &[ProvedRule<'a>]) -> Option<&'a Rule> {
    let position = proved.iter().position(|it| std::ptr::eq(it.rule(), rule))?;
    let [earlier, later] =
        [&proved[..position], &proved[position + 1..]].map(|it| it.iter().map(ProvedRule::rule));
    covering_rule(library, rule, earlier).or_else(|| {
        covering_rule(library, rule, later).filter(|&it| covering_rule(library, it, [rule]).is_none())
    })
}

fn describe(proof: Proof) -> String {
    let how = match proof.argument {
        Argument::Algebra => ", all at once by algebra",
        Argument::SymbolicWidths => ", all at once with the widths as unknowns",
        Argument::Integers => ", all at once in the integers",
        _ => "",
    };
    format!("{} at {}{how}", proof.relation, proof.scope.describe())
}

fn as_text(judged: &Judged, cover: Option<&Rule>) -> String {
    let detail = match &judged.verdict {
        Verdict::Proved(proof) => describe(*proof),
        Verdict::Refuted(example) => judged.rule.place() + &verdicts::indented(example),
        Verdict::Unknown(reason) => reason.clone(),
    };
    let note = cover.map_or(String::new(), |other| {
        format!("\n    it is covered by `{}`, at {}", other.name(), other.place())
    });
    format!("{:7} {}: {detail}{note}", verdicts::word(&judged.verdict), judged.rule.name())
}

fn as_json(judged: &Judged, cover: Option<&Rule>) -> String {
    let mut object = verdicts::as_json(judged.rule.name(), &judged.verdict, judged.seconds);
    object["place"] = json!(judged.rule.place());
    if let Verdict::Proved(proof) = &judged.verdict {
        object["relation"] = json!(proof.relation.to_string());
        object["types"] = proof.scope.types().map(|scalar| scalar.to_string()).collect();
        object["argument"] = json!(proof.argument.to_string());
        object["stored"] = json!(judged.seconds.is_none());
        object["covered_by"] = json!(cover.map(Rule::name));
    }
    object.to_string()
}
