//! Rules of each language, terms, cost models, and what is stored about rules.

use std::panic::catch_unwind;
use std::sync::LazyLock;

use egret_egraph::Target;
use egret_rules::{Library, ProofTable, Rule};
use egret_terms::Theory;

use super::samples::{files, paragraphs, quoted, without};
use super::{fuzz, fuzz_prepared, placed, source};

static DEFINITIONS: LazyLock<Library> = LazyLock::new(egret_dialects::definitions);

/// Each form by itself, behind the abbreviations that it may use.
fn forms(paths: &str) -> Vec<String> {
    let mut all = Vec::new();
    for text in files(paths, ".rules").iter().map(|text| format!("\n{}", without(";", text))) {
        let forms: Vec<String> = text.split("\n(").skip(1).map(|rest| format!("({rest}\n")).collect();
        let name = |form: &str| Some(form.strip_prefix("(define")?.split(['(', ' ', ')']).nth(2)?.to_owned());
        let defined: Vec<_> = forms.iter().filter_map(|form| Some((name(form)?, form))).collect();
        for form in &forms {
            let used = defined.iter().filter(|it| it.1 != form && form.contains(&it.0));
            all.push(used.map(|it| &it.1[..]).chain([&form[..]]).collect());
        }
    }
    all
}

fn check_rules(text: &str) -> bool {
    let mut library = DEFINITIONS.clone();
    let is_accepted = placed(library.load(&source(text))).is_some();
    for rule in library.rules() {
        assert!([rule.left(), rule.right()].iter().all(|side| !rule.show(&library, side).is_empty()));
    }
    is_accepted
}

#[test]
fn rules() {
    fuzz("rules", 400, forms("dialects/library/rules tests/cases"), check_rules);
}

#[test]
fn definitions_of_ops() {
    fuzz("ops", 200, forms("dialects/library/ops clif/library/ops.rules"), check_rules);
}

#[test]
fn tensor_rules() {
    let heading = |form| format!("(language tensors)\n{form}");
    let samples = forms("tensors/library examples/tensors").into_iter().filter(|it| it.contains("(rule"));
    fuzz("tensors", 300, samples.map(heading).collect(), |text| {
        egret_tensors::Rule::recognises(&source(text));
        placed(egret_tensors::Rule::read(&source(text))).is_some()
    });
}

#[test]
fn theories() {
    let samples = paragraphs(files("examples/terms experiments/extractors", ".rules"), ";", |_| false);
    fuzz("theory", 300, [samples, quoted("tests/terms", "(defop")].concat(), |text| {
        Theory::recognises(&source(text));
        placed(Theory::read(&[source(text)])).is_some()
    });
}

#[test]
fn terms() {
    let samples = [files("examples/terms experiments/extractors", ".sexp"), quoted("tests/terms", "(+ ")];
    let theories = files("examples/terms experiments/extractors", ".rules");
    fuzz_prepared("term", 200, samples.concat(), move |sample| {
        let theory = Theory::read(&[source(&theories[sample.len() % theories.len()])]).unwrap();
        let check = move |text: &str| {
            let Some([term]) = placed(theory.terms([&source(text)])) else { return false };
            let again = theory.terms([&source(&term.to_string())]);
            let [again] = again.unwrap_or_else(|error| panic!("not read back: {error}"));
            assert_eq!(again.to_string(), term.to_string());
            true
        };
        (sample.to_owned(), Box::new(check))
    });
}

#[test]
fn cost_models() {
    let mut samples = quoted("tests/targets.rs docs/targets.md", "version 1");
    for text in files("dialects/targets", ".target").iter().map(|text| without("#", text)) {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let (head, entries) = lines.split_at(lines.len().min(6));
        samples.extend(entries.chunks(12).map(|part| head.concat() + &part.concat()));
    }
    fuzz("target", 400, samples, |text| {
        placed(Target::parse(&source(text), &DEFINITIONS, egret_dialects::target)).is_some()
    });
}

/// Damage may lose proofs, but never changes one or adds one.
#[test]
fn proof_tables() {
    let text = files("dialects/library/proofs.txt", ".txt").remove(0);
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let samples = lines[1..].chunks(4).map(|part| lines[0].to_owned() + &part.concat()).collect();
    let genuine: std::collections::HashSet<String> = text.lines().map(str::to_owned).collect();
    let genuine = std::sync::Arc::new(genuine);
    fuzz_prepared("proofs", 500, samples, move |sample| {
        let genuine = genuine.clone();
        let check = move |text: &str| {
            let strict = placed(ProofTable::parse(&source(text)));
            for table in strict.iter().chain([&ProofTable::from_intact_lines(text)]) {
                assert!(table.to_string().lines().all(|line| genuine.contains(line)), "believed: {text}");
            }
            strict.is_some()
        };
        (sample.to_owned(), Box::new(check))
    });
}

/// An index is part of the program, so damage to it is a panic that says so. No rule may come out changed.
#[test]
fn rule_indexes() {
    const RULES: &str = "(defop xor ((a ?t) (b ?t)) -> ?t :value (xor a b))
        (rule first (xor ?x ?x) => 0) (define-pattern (not ?x) (xor ?x -1))
        (rule family :for ($n 0 1) (xor (not ?x) $n) => (xor ?x (const (not $n))))";
    fn load(index: &str) -> Option<Vec<String>> {
        let mut library = Library::default();
        library.load_indexed(&[source(RULES)], index.to_owned().leak()).ok()?;
        let sides = |rule: &Rule| [rule.left(), rule.right()].map(|side| rule.show(&library, side));
        Some(library.rules().iter().map(|rule| format!("{} {:?}", rule.fingerprint(), sides(rule))).collect())
    }
    let index = Library::default().index(&[source(RULES)]).unwrap();
    fuzz("index", 100, vec![index], |text| match catch_unwind(|| load(text)) {
        Ok(rules) => {
            let genuine = load("").unwrap();
            rules.inspect(|rules| assert!(rules.iter().all(|rule| genuine.contains(rule)))).is_some()
        }
        Err(panic) => {
            let message = super::kind_of(&*panic);
            assert!(message.starts_with("the index of the built-in rules is faulty"), "{message}");
            false
        }
    });
}
