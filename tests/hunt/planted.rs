//! Faults that are planted in the optimiser from outside: by a wrong rule, an experiment's option or a wrapper.

use std::time::Duration;

use egret_hunt::{Family, Fault, Find, Hunter, prelude};

use super::{generated, hunter, traps};
use crate::common::{EGRET, project_file};

fn with_wrong_rule(name: &str) -> Hunter {
    let mut hunter = hunter("--trust --timeout 0.000001 --no-cache --rules");
    hunter.options.push(project_file("tests/hunt/wrong.rules"));
    let others = ["dropped-guard", "kept-flag", "eager-select"].into_iter().filter(|&other| other != name);
    hunter.options.extend(others.map(|other| format!("--disable-rules={other}")));
    hunter
}

fn faulty(fault: &str) -> Hunter {
    Hunter {
        egret: project_file("tests/hunt/faulty").into(),
        options: vec![fault.into(), EGRET.into()],
        ..hunter("")
    }
}

/// Each fault shows within a few hundred functions. The bound leaves room for a library with other rules.
#[track_caller]
fn first_find(hunter: &Hunter, family: Family) -> Find {
    let batch =
        |number: u64| hunter.functions(&prelude(false), &generated(family, 100 * number..100 * number + 100));
    let find =
        (0..50).find_map(|number| batch(number).unwrap().finds.into_iter().next()).expect("it goes unseen");
    assert_eq!(find.fault, Fault::Miscompile, "{find:#?}");
    assert!(super::hunter("").functions("", std::slice::from_ref(&find.text)).unwrap().finds.is_empty());
    println!("found in {}", find.name);
    find
}

#[test]
fn a_union_for_a_refinement_is_found() {
    first_find(&hunter("--refinements unsound-unions"), Family::Shapes);
}

#[test]
fn a_dropped_guard_is_found() {
    first_find(&with_wrong_rule("dropped-guard"), Family::Shapes);
}

#[test]
fn a_kept_flag_is_found() {
    first_find(&with_wrong_rule("kept-flag"), Family::Shapes);
}

#[test]
fn a_wrong_fact_about_poison_is_found() {
    first_find(&faulty("conditions-are-never-poison"), Family::Shapes);
}

#[test]
fn a_wrong_fact_about_aliases_is_found_without_the_validator() {
    let find = first_find(
        &Hunter { proof_timeout: Duration::ZERO, ..faulty("pointers-never-alias") },
        Family::Memory,
    );
    assert!(find.detail.starts_with("the runs differ"), "{find:#?}");
}

#[test]
fn both_oracles_see_poison_get_through() {
    let tally = with_wrong_rule("eager-select").functions("", &[traps()]).unwrap();
    assert_eq!(
        tally.finds.iter().map(|it| &it.name).collect::<Vec<_>>(),
        ["a_short_circuit_hides_poison.ll"]
    );
    assert_eq!([tally.count("refuted"), tally.count("differ on an input")], [1, 1]);
}

#[test]
fn a_wrong_checksum_is_found() {
    let tally = faulty("signed-for-unsigned").programs(0..1).unwrap();
    assert_eq!(
        tally.finds.iter().map(|it| (it.fault, &it.name[..])).next(),
        Some((Fault::Miscompile, "p0.c"))
    );
}

#[test]
fn a_crash_and_a_hang_are_traced_to_their_case() {
    for (name, fault) in [("crash", Fault::Crash), ("hang", Fault::Hang)] {
        let hunter = Hunter { timeout: Duration::from_secs(2), ..faulty(name) };
        let tally = hunter.functions(&prelude(false), &generated(Family::Shapes, 1..3)).unwrap();
        assert_eq!(
            tally.finds.iter().map(|it| (it.fault, &it.name[..])).collect::<Vec<_>>(),
            [(fault, "f2.ll")]
        );
        assert_eq!(tally.count("functions"), 2);
    }
}
