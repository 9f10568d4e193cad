//! Whatever stands in the place of the proof cache, a wrong rule is refuted and a right one is proved.

use super::capped;
use crate::common::Scratch;

const FILE: &str = "cache/egret/proofs-2.txt";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir_all(scratch.path("cache/egret")).unwrap();
    scratch.write("right.rules", "(rule r (sub (add ?x 77) 77) => ?x)");
    scratch.write("wrong.rules", "(rule w (sub (add ?x 77) 76) => ?x)");
    scratch
}

#[test]
fn a_line_proves_only_its_own_rule() {
    let scratch = scratch();
    scratch.egret("verify right.rules").succeeded();
    let line = String::from_utf8(scratch.read(FILE)).unwrap();
    let mut library = egret_dialects::definitions();
    library.load(&egret_ir::Source::from_bytes("", &scratch.read("wrong.rules")).unwrap()).unwrap();
    let forged =
        line.replace(line.rsplit(' ').nth(1).unwrap(), &library.rules()[0].fingerprint().to_string());
    scratch.write(FILE, line + &forged).egret("verify wrong.rules").ended(1, &["1 refuted"]);
}

#[test]
fn no_cut_and_no_flipped_bit_changes_a_proof() {
    let scratch = scratch();
    scratch.egret("verify right.rules").succeeded();
    let (whole, cache) = (scratch.read(FILE), egret_verify::ProofCache::new(scratch.path("cache/egret")));
    let (genuine, empty) = (cache.read().to_string(), egret_rules::ProofTable::default().to_string());
    let flipped = (0..whole.len() * 8).map(|bit| {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    for bytes in flipped.chain((0..whole.len()).map(|end| whole[..end].to_vec())) {
        scratch.write(FILE, bytes);
        assert!([&genuine, &empty].contains(&&cache.read().to_string()));
    }
    assert_ne!(genuine, empty);
}

#[test]
fn what_is_no_file_is_passed_over() {
    for making in ["mkdir", "mkfifo", "ln -s /dev/zero"] {
        let ran = capped(&scratch(), &format!("{making} {FILE}; egret verify right.rules wrong.rules"));
        ran.ended(1, &["1 proved, 1 refuted", "cannot write the proof cache"]);
    }
}

#[test]
fn a_huge_file_still_gives_its_newest_proofs() {
    let scratch = scratch();
    std::fs::File::create(scratch.path(FILE)).unwrap().set_len(20 << 30).unwrap();
    capped(&scratch, "egret verify right.rules && egret verify right.rules")
        .ended(0, &["1 from stored proofs"]);
}
