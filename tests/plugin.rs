//! The pass plugin, inside `opt` and `clang`.

use crate::common::{Ran, Scratch, project_file};

/// Cargo builds it beside the tests.
fn plugin() -> String {
    std::env::current_exe().unwrap().with_file_name("libegret_plugin.so").display().to_string()
}

fn opt(scratch: &Scratch, arguments: &[&str], input: &str) -> Ran {
    let load = format!("-load-pass-plugin={}", plugin());
    scratch.pipe("opt-22", &[&[&load, "-S"], arguments].concat(), input.as_bytes())
}

fn clang(scratch: &Scratch, arguments: &[&str]) -> Ran {
    scratch.run("clang-22", &[&[&format!("-fpass-plugin={}", plugin())[..]], arguments].concat())
}

const THERE_AND_BACK: &str = "define i32 @f(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %back = sub i32 %sum, %y
  ret i32 %back
}";

const SQUARES: &str = "(rule squares (add (mul (add ?x ?y) (sub ?x ?y)) (mul ?y ?y)) => (mul ?x ?x))";

#[test]
fn opt_gives_what_the_command_gives_and_names_the_rules() {
    let scratch = Scratch::new();
    let input = std::fs::read_to_string(project_file("tests/cases/control.ll")).unwrap();
    let code =
        |text: String| text.lines().filter(|it| it.starts_with("  ")).map(str::to_owned).collect::<Vec<_>>();
    let by_plugin = code(opt(&scratch, &["-passes=egret"], &input).succeeded());
    assert_eq!(by_plugin, code(scratch.write("in.ll", &input).egret("opt in.ll").succeeded()));
    assert!(by_plugin.len() < code(input).len());

    let ran = opt(
        &scratch,
        &["-passes=egret", "-pass-remarks=egret", "-pass-remarks-output=r.yaml"],
        THERE_AND_BACK,
    );
    let record = String::from_utf8(scratch.read("r.yaml")).unwrap();
    let rule = record.lines().find_map(|line| line.strip_prefix("  - Rule:")).expect(&record).trim();
    ran.ended(0, &["remark:", "%back = ", rule]);
    assert!(scratch.egret(&format!("rules list {rule}")).succeeded().contains(rule));
}

#[test]
fn clang_applies_a_proved_rule_and_points_at_the_source() {
    let scratch = Scratch::new();
    let source = project_file("examples/square.c");
    scratch.write("my.rules", SQUARES);
    let unproved = clang(&scratch, &["-O2", "-mllvm", "-egret-options=rules=my.rules", &source]);
    unproved.ended(1, &["my.rules:1", "`squares` has no proof", "--save-proofs"]);
    assert!(!scratch.path("a.out").exists());

    scratch.egret("verify my.rules --save-proofs my.proofs").succeeded();
    let options = ["-Rpass=egret", "-mllvm", "-egret-options=rules=my.rules;proofs=my.proofs", &source];
    let ran = clang(&scratch, &[&["-O2"], &options[..]].concat());
    ran.ended(0, &["squares (my.rules:1)", "[-Rpass=egret]", "(x + y) * (x - y) + y * y"]);
    assert_eq!(scratch.run(scratch.path("a.out").to_str().unwrap(), &[]).succeeded(), "144\n");
    assert_eq!(clang(&scratch, &[&["-O0"], &options[..]].concat()).stderr, "");

    // A proof is of the rule as it stood.
    scratch.write("my.rules", SQUARES.replace("(sub ?x ?y)", "(sub ?y ?x)"));
    clang(&scratch, &[&["-O2"], &options[..]].concat()).ended(1, &["has no proof"]);
}

#[test]
fn rules_are_disabled_by_globs() {
    let scratch = Scratch::new();
    for (glob, stays) in [("*", true), ("shl-*", false)] {
        let passes = format!("-passes=egret<no-search;disable={glob}>");
        assert_eq!(opt(&scratch, &[&passes], THERE_AND_BACK).succeeded().contains("sub i32"), stays);
    }
}

#[test]
fn wrong_options_are_errors() {
    let scratch = Scratch::new();
    for (options, message) in [
        ("fast", "there is no option `fast`"),
        ("jobs=0", "from 1 to 1024"),
        ("target=x87", "cannot read x87"),
        ("disable=nothing", "no rule matches `nothing`"),
    ] {
        opt(&scratch, &[&format!("-passes=egret<{options}>")], THERE_AND_BACK).ended(1, &[message]);
    }
}

#[test]
fn it_behaves_like_other_passes_in_a_pipeline() {
    let scratch = Scratch::new();
    let among_others = ["-passes=function(sroa),egret,function(simplifycfg)", "-print-after=egret"];
    opt(&scratch, &among_others, THERE_AND_BACK).ended(0, &["IR Dump After egret"]);
    let repeated = ["-passes=egret", "-egret-options=bogus", "-egret-options=no-search"];
    opt(&scratch, &repeated, THERE_AND_BACK).ended(1, &["bogus"]);
}
