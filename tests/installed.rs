//! What an installed program offers beside its main job.

use crate::common::{EGRET, Scratch};

#[test]
fn the_doctor_names_what_is_missing_and_how_to_get_it() {
    let scratch = Scratch::new();
    let line = |report: &str, name: &str| report.lines().find(|it| it.contains(name)).unwrap().to_owned();
    let report = scratch.egret("doctor").succeeded();
    assert!(
        ["LLVM", "Z3", "rule library", "proof cache", "clang-22"]
            .iter()
            .all(|it| line(&report, it).starts_with("ok"))
    );

    scratch.write("file", "");
    let cache = format!("XDG_CACHE_HOME={}", scratch.path("file").display());
    let report = scratch.run("env", &["PATH=", &cache, EGRET, "doctor"]).succeeded();
    assert!(line(&report, "clang-22").starts_with("missing") && report.contains("apt-get install clang-22"));
    assert!(line(&report, "proof cache").starts_with("missing") && report.contains("XDG_CACHE_HOME"));
}

#[test]
fn bash_completes_commands_options_and_values() {
    let scratch = Scratch::new();
    scratch.egret("completions bash -o egret.bash").succeeded();
    let script = r#"source egret.bash
        complete_line() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _egret egret "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"; }
        complete_line egret veri; complete_line egret opt --why; complete_line egret opt --scheduler b"#;
    assert_eq!(scratch.run("bash", &["-c", script]).succeeded(), "verify\n--why-not\nbackoff\n");
}

#[test]
fn each_command_has_a_man_page() {
    let scratch = Scratch::new();
    scratch.egret("man -o man1").succeeded();
    let page = |name: &str| String::from_utf8(scratch.read(&format!("man1/{name}.1"))).unwrap();
    assert_eq!(page("egret"), scratch.egret("man").succeeded());
    assert!(page("egret").contains("egret\\-opt(1)") && page("egret").contains("Exit status"));
    assert!(page("egret-opt").contains("\\-\\-validate") && page("egret-rules-list").contains("\\-\\-show"));
    assert!(!scratch.path("man1/egret-score-clif.1").exists());
}
