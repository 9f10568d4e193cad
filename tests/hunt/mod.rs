//! The short form of the campaign that `scripts/hunt` runs, and the faults that it must find.

mod islands;
mod mlir;
mod planted;

use std::ops::Range;
use std::time::Duration;

use egret_hunt::{Family, Hunter, Tally, prelude};

use crate::common::{EGRET, project_file};

fn hunter(options: &str) -> Hunter {
    Hunter {
        egret: EGRET.into(),
        options: options.split_whitespace().map(str::to_owned).collect(),
        timeout: Duration::from_secs(600),
        proof_timeout: Duration::from_millis(200),
    }
}

fn generated(family: Family, seeds: Range<u64>) -> Vec<String> {
    seeds.map(|seed| family.function(seed)).collect()
}

fn traps() -> String {
    std::fs::read_to_string(project_file("tests/programs/refinement.ll")).unwrap()
}

/// Most of the functions must change, and most of those must be judged.
#[track_caller]
fn refined(family: Family, count: u64, is_big_endian: bool, options: &str) -> Tally {
    let tally = hunter(options).functions(&prelude(is_big_endian), &generated(family, 0..count)).unwrap();
    assert!(tally.finds.is_empty(), "{:#?}", tally.finds);
    let changed = tally.count("changed");
    assert!(changed > count / 2 && tally.count("judged by neither") < changed / 4, "{:#?}", tally.counts);
    tally
}

#[track_caller]
fn assert_made(tally: &Tally, changes: &[&str]) {
    assert!(changes.iter().all(|&change| tally.changes.contains(change)), "{:#?}", tally.changes);
}

#[test]
fn no_trap_is_sprung() {
    let tally = hunter("").functions("", &[traps()]).unwrap();
    assert!(tally.finds.is_empty(), "{:#?}", tally.finds);
    assert!(tally.count("changed") >= 6 && tally.count("agree on every input") == tally.count("changed"));
}

#[test]
fn the_shapes_of_rules_are_refined() {
    let tally = refined(Family::Shapes, 400, false, "");
    assert!(tally.rules.len() > 600 && tally.count("agree on every input") > 250, "{:#?}", tally.counts);
}

#[test]
fn branches_and_loops_are_refined() {
    for options in ["", "--target x86-64"] {
        let tally = refined(Family::Flow, 200, false, options);
        assert_made(&tally, &["phi-of-one-value", "op-folded-into-phi", "op-sunk-below-phi"]);
    }
}

#[test]
fn the_search_and_demanded_bits_refine_what_the_rules_would_have_had() {
    let tally = refined(Family::Flow, 300, false, "--disable-rules *");
    assert_made(&tally, &["search", "search under conditions", "demanded bits"]);
}

#[test]
fn rules_refine_on_constants_that_differ_by_lane() {
    assert!(refined(Family::Vectors, 200, false, "--no-search").rules.len() > 200);
}

#[test]
fn memory_keeps_its_meaning() {
    let tally = refined(Family::Memory, 60, true, "");
    assert_made(
        &tally,
        &["load-of-known-value", "write-never-read", "object-never-read", "small-write-as-store"],
    );
}

#[test]
fn floats_are_refined() {
    assert!(refined(Family::Floats, 100, false, "").rules.len() > 100);
}

#[test]
fn lanes_are_refined() {
    for (family, is_big_endian) in [(Family::Lanes, false), (Family::Lanes, true), (Family::Scalable, false)]
    {
        assert!(refined(family, 300, is_big_endian, "").count("proved") > 150);
    }
}

#[test]
fn csmiths_programs_keep_their_checksums() {
    let tally = hunter("").programs(0..4).unwrap();
    assert!(tally.finds.is_empty(), "{:#?}", tally.finds);
    let counts = ["programs", "same checksum after sroa", "same checksum after O2"].map(|it| tally.count(it));
    assert!(counts[0] > 1 && counts == [counts[0]; 3] && tally.rules.len() > 20, "{:#?}", tally.counts);
}
