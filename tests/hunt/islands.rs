//! The islands of hurried functions, whose trials all functions share.

use egret_hunt::{Family, prelude};

use super::{generated, hunter, traps};
use crate::common::Scratch;

/// Gives each function a further block of dead code, so that it is hurried.
fn padded(text: &str) -> String {
    let padding: String = (0..32).map(|number| format!("  %dead{number} = add i8 {number}, 1\n")).collect();
    let (mut padded, mut lines) = (String::new(), text.lines().peekable());
    while let Some(line) = lines.next() {
        padded += &format!("{line}\n");
        if line.starts_with("define") {
            let entry = lines.next_if(|line| line.ends_with(':')).unwrap_or("start:");
            padded += &format!("padding:\n{padding}  br label %{}\n{entry}\n", entry.trim_end_matches(':'));
        }
    }
    padded
}

#[test]
fn islands_are_refined_wherever_they_stand() {
    let cases = [generated(Family::Shapes, 1000..1060), generated(Family::Flow, 1060..1120)].concat();
    let cases: Vec<String> = cases.iter().map(|case| padded(case)).collect();
    for (prelude, cases) in [(prelude(false), cases), (String::new(), vec![padded(&traps())])] {
        let tally = hunter("").functions(&prelude, &cases).unwrap();
        assert!(tally.finds.is_empty(), "{:#?}", tally.finds);
        assert!(tally.count("agree on every input") > tally.count("functions") / 3, "{:#?}", tally.counts);
    }
}

#[test]
fn an_island_reuses_only_what_is_available_at_its_own_place() {
    let start = "%s = add i3 %x, 1\n  %a = xor i3 %s, -1\n  %t = shl i3 %a, 1\n";
    let (first, second) = ("%p = and i3 %t, %y\n", "%n = add i3 %a, %a\n  %q = and i3 %n, %y\n");
    let function = |name: &str, above: &str, beside: &str| {
        format!(
            "define i3 @{name}(i3 %x, i3 %y, i1 %c) {{\n  {start}  {above}  br i1 %c, label %yes, label %no\n\
             no:\n  {second}  ret i3 %q\nyes:\n  {beside}  ret i3 %p\n}}\n"
        )
    };
    // The blocks come in both orders, so that one of the functions has the parts of the first.
    let beside = function("beside", "", first);
    let swapped = beside.replace("beside", "swapped").replace("%yes, label %no", "%no, label %yes");
    let scratch = Scratch::new();
    scratch.write("in.ll", padded(&(function("above", first, "") + &beside + &swapped)));
    let optimised = scratch.egret("opt in.ll --validate").succeeded();
    let masks: Vec<usize> = optimised.split("define").skip(1).map(|it| it.matches(" and ").count()).collect();
    assert_eq!(masks, [1, 2, 2], "{optimised}");
}

#[test]
fn shared_trials_depend_on_neither_threads_nor_questions() {
    let (scratch, text) = (Scratch::new(), generated(Family::Flow, 0..12).concat());
    let again = text.lines().map(|line| match line.starts_with("define") {
        true => line.replacen(" @f", " @again", 1) + "\n",
        false => format!("{line}\n"),
    });
    scratch.write("in.ll", padded(&(prelude(false) + &text + &again.collect::<String>())));
    let alone = scratch.egret("opt in.ll --jobs 1").succeeded();
    for options in ["--jobs 3", "--explain", "--why-not eq-as-interval"] {
        assert_eq!(scratch.egret(&format!("opt in.ll {options}")).succeeded(), alone);
    }
}

#[test]
fn a_trial_is_explained_in_the_names_of_its_island() {
    let function = |name: &str| {
        format!(
            "define i8 @{name}(i8 %{name}) {{\n%r = and i8 %{name}, -1\n%s = add i8 %r, 3\nret i8 %s\n}}\n"
        )
    };
    let scratch = Scratch::new();
    scratch.write("in.ll", padded(&(function("first") + &function("second"))));
    scratch.egret("opt in.ll --explain").ended(0, &["and-changes-nothing", "?x = %first", "?x = %second"]);
    scratch.egret("opt in.ll --why-not add-sign-bit").ended(0, &["a guard does not hold"]);
}

#[test]
fn a_trial_is_counted_only_where_it_is_used() {
    // By itself the product becomes the other branch's sum, which is not available to it.
    let function = "define i8 @f(i8 %x, i1 %c) {
        %a = mul i8 %x, %x
        br i1 %c, label %yes, label %no\nyes:
        %p = mul i8 %a, 2
        ret i8 %p\nno:
        %q = add i8 %a, %a
        %z = add i8 %q, 0
        ret i8 %z\n}";
    let scratch = Scratch::new();
    scratch.write("my.rules", "(rule zero (add ?x 0) => ?x) (rule double (mul ?x 2) => (add ?x ?x))");
    let fired = |text: &str| {
        scratch
            .write("in.ll", text)
            .egret("rules list --on in.ll --no-default-rules --rules my.rules")
            .succeeded()
    };
    assert_eq!(fired(&padded(function)), fired(function));
}

#[test]
fn a_long_block_is_hurried_unless_the_user_sets_a_limit() {
    let scratch = Scratch::new();
    scratch.write("grow.rules", "(rule grow (add ?x (const ?c)) => (add (add ?x 1) (const (sub ?c 1))))");
    for (calls, options, rounds) in [(900, "", 10), (1000, "", 3), (1000, " --iter-limit 7", 7)] {
        let body = "call void @use()\n".repeat(calls) + "%r = add i8 %x, 100\nret i8 %r";
        scratch.write("in.ll", format!("declare void @use()\ndefine i8 @f(i8 %x) {{\n{body}\n}}"));
        let ran = scratch.egret(&format!("opt in.ll --no-default-rules --rules grow.rules --stats{options}"));
        ran.ended(0, &[&format!(" {rounds} rounds")]);
    }
}
