//! Carrying rules to Cranelift, the rules that were carried, and what proofs make of traps.

use egret_rules::ProofTable;
use egret_verify::{Options, Verdict};

use crate::common::Scratch;

#[test]
fn every_rule_has_a_proof_and_a_sample_is_proved_again() {
    let (library, proofs, mut current) = (egret_clif::library(), egret_clif::proofs(), ProofTable::default());
    for rule in library.rules() {
        let proved = proofs
            .get(rule)
            .unwrap_or_else(|| panic!("`{}` has no proof; see docs/cranelift.md", rule.name()));
        current.insert(rule, proved.proof());
    }
    assert!(current.to_string() == proofs.to_string(), "some proofs are stale; see docs/cranelift.md");
    let seed =
        proofs.to_string().bytes().fold(0u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
    for rule in fastrand::Rng::with_seed(seed).choose_multiple(library.rules(), 6) {
        let verdict = egret_verify::prove(&library, rule, Options::default()).verdict;
        assert!(matches!(verdict, Verdict::Proved(_)), "{}: {verdict:?}", rule.name());
    }
}

#[test]
fn each_rule_is_carried_changed_or_refuted() {
    let scratch = Scratch::new();
    scratch.write(
        "llvm.rules",
        "(rule same (sub (:nsw ?s) (add ?x ?y) ?y) => ?x)
         (rule masked (shl (shl ?x (const ?a)) 1) :max-width 8 :when (ult ?a 7) => (shl ?x (const (add ?a 1))))
         (rule amount (mul (shl ?x (const ?n)) 3) :max-width 8 => (mul ?x (const (shl 3 ?n))))
         (rule needless (lshr (lshr 0 (const ?n)) ?x) :when (in-width ?n ?x) :max-width 8 => 0)
         (rule trap (udiv ?x ?x) :max-width 8 => 1)
         (rule truth (select ?b 1 0) :max-width 16 => (zext ?b))
         (rule wraps (sgt (add :nsw (xor ?x ?y) 1) (xor ?x ?y)) :when (ugt (width ?x) 1) => true)
         (rule foreign (uadd-sat ?x 0) => ?x)",
    );
    let ran = scratch.egret("port --to clif llvm.rules -o clif.rules");
    ran.ended(
        1,
        &[
            "carried same",
            "carried masked",
            "changed amount: added (in-width ?n ?x), as amounts are masked",
            "changed needless: dropped (in-width ?n ?x)",
            "changed trap: added (ne (unsigned-min ?x) 0), as a division by zero traps",
            "changed truth/i8: added (ule (unsigned-max ?b) 1)",
            "refuted wraps",
            "dropped foreign: Cranelift has no scalar `uadd-sat`",
        ],
    );
    scratch.write("f.clif", "function %f(i8, i8) -> i8 {\nblock0(v0: i8, v1: i8):\nv2 = iadd v1, v0\nv3 = isub v2, v1\nreturn v3\n}");
    let output = scratch.egret("opt f.clif --no-default-rules --rules clif.rules").succeeded();
    assert!(output.contains("return v0"), "{output}");
}

#[test]
fn a_rule_must_keep_traps_and_quiet_nans() {
    let rules = [
        ("refuted", "(clif.udiv ?x ?x) => 1"),
        ("refuted", "(clif.band (clif.urem ?x ?y) 0) => 0"),
        ("refuted", "(clif.ineg ?x) => (clif.sdiv ?x -1)"),
        ("refuted", "(clif.sdiv ?x -1) => (clif.ineg ?x)"),
        ("proved", "(clif.srem ?x -1) => 0"),
        ("proved", "(clif.udiv (: ?x i8) (clif.bor ?y ?y)) => (clif.udiv ?x ?y)"),
        ("refuted", "(clif.fmul (: ?x f16) 1.0) => ?x"),
        ("proved", "(fmul (: ?x f16) 1.0) => ?x"),
        ("proved", "(clif.fmul (: ?x f16) 1.0) => (clif.fadd ?x -0.0)"),
    ];
    let text = (0..).zip(rules).map(|(number, (_, rule)): (u8, _)| format!("(rule r{number} {rule})\n"));
    let scratch = Scratch::new();
    let ran = scratch.write("a.rules", text.collect::<String>()).egret("verify a.rules --no-default-rules");
    for (number, (verdict, _)) in rules.iter().enumerate() {
        assert!(
            ran.stdout.contains(&format!("{verdict:7} r{number}:")),
            "{number}: {}{}",
            ran.stdout,
            ran.stderr
        );
    }
    assert!(ran.stdout.contains("a trap"), "{}", ran.stdout);
    scratch.write("b.rules", "(rule r (udiv ?x ?y) => (clif.udiv ?x ?y))");
    scratch.egret("verify b.rules").ended(2, &["beside one that may be undefined"]);
}
