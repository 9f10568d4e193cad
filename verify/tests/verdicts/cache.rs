//! The cache loses no proof that it was given whole, and believes no other.

use egret_rules::{Argument, Library, Proof, Relation, Scalar, Scope};
use egret_verify::ProofCache;

fn rules(count: usize) -> Library {
    let texts: Vec<String> = (0..count).map(|number| format!("(and 0 (add ?x {number})) => 0")).collect();
    crate::library(&texts.iter().map(String::as_str).collect::<Vec<_>>())
}

fn proof() -> Proof {
    let mut scope = Scope::default();
    scope.insert(Scalar::Int(8));
    Proof::new(Relation::Refines, scope, Argument::EachType)
}

fn found(cache: &ProofCache, library: &Library) -> Vec<Option<Proof>> {
    let table = cache.read();
    library.rules().iter().map(|rule| Some(table.get(rule)?.proof())).collect()
}

#[test]
fn two_writers_at_once_lose_nothing() {
    let (folder, library, start) = (tempfile::tempdir().unwrap(), rules(600), std::sync::Barrier::new(2));
    let cache = || ProofCache::new(folder.path().join("not/yet/there"));
    assert_eq!(found(&cache(), &library), [None; 600]);
    std::thread::scope(|scope| {
        for half in library.rules().chunks(300) {
            scope.spawn(|| {
                start.wait();
                half.iter().for_each(|rule| cache().add(rule, proof()).unwrap());
            });
        }
    });
    assert_eq!(found(&cache(), &library), [Some(proof()); 600]);
}

#[test]
fn damaged_lines_are_passed_over() {
    let (folder, library) = (tempfile::tempdir().unwrap(), rules(5));
    let cache = ProofCache::new(folder.path().to_owned());
    library.rules()[..4].iter().for_each(|rule| cache.add(rule, proof()).unwrap());
    let path = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let text = std::fs::read_to_string(&path).unwrap();
    let text = text.replace("r0 refines", "r0 equal").replace("r1 refines i8", "r1 refines i9");
    // Noise before the first line, and the last cut short.
    std::fs::write(&path, [b"\xff\0 \xfe", &text.as_bytes()[..text.len() - 3]].concat()).unwrap();
    cache.add(&library.rules()[4], proof()).unwrap();
    assert_eq!(found(&cache, &library), [None, None, Some(proof()), None, Some(proof())]);
}

#[test]
fn a_proof_goes_with_what_a_rule_says_and_not_with_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let cache = ProofCache::new(folder.path().to_owned());
    cache.add(&crate::library(&["(add ?x 0) => ?x"]).rules()[0], proof()).unwrap();
    let edited = crate::library(&["(add ?x 1) => ?x", "(add ?x 0) => ?x"]);
    assert_eq!(found(&cache, &edited), [None, Some(proof())]);
}
