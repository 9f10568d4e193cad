//! `egret explore`

use crate::common::Scratch;
use crate::experiments::browser::{ask, assert_has};
use crate::experiments::text;

const NAME: &str = "</script><img src=x>&amp;";

const RULES: &str = "(rule double (mul (: ?x i8) 2) => (shl ?x 1))
(rule undone (lshr (shl (: ?x i8) 1) 1) => (and ?x (const (lshr -1 1))))
(rule cancel (sub (add ?x ?y) ?y) => ?x)";

/// A small function with a hostile name, and a chain of a thousand instructions.
fn program() -> Scratch {
    let chain: String = (0..1000).map(|at| format!("  %v{} = xor i32 %v{at}, %y\n", at + 1)).collect();
    let scratch = Scratch::new();
    scratch.write("my.rules", RULES).write(
        "f.ll",
        format!(
            "define i8 @\"{NAME}\"(i8 %x, i8 %y) {{\n  %sum = add i8 %x, %y\n  %back = sub i8 %sum, %y\n  \
             %twice = mul i8 %back, 2\n  %r = lshr i8 %twice, 1\n  ret i8 %r\n}}\n\
             define i32 @chain(i32 %v0, i32 %y) {{\n{chain}  ret i32 %v1000\n}}\n"
        ),
    );
    scratch
}

const EXPLORE: &str = "explore f.ll --no-default-rules --rules my.rules";

#[test]
fn the_page_steps_through_a_saturation_and_says_what_it_leaves_out() {
    let scratch = program();
    scratch.egret(&format!("{EXPLORE} -o page.html")).succeeded();
    let answer = ask(
        &scratch,
        "page.html",
        "const seen = { names: text('option'), before: text('#summary, #term') };
         while (!byId('forward').disabled) byId('forward').click();
         seen.after = text('#summary, #term, #costs');
         click(all('.node').find(it => it.querySelector('text').textContent === 'and'));
         seen.node = text('#details');
         seen.edges = all('.refinement').map((_, at) => (click(all('.refinement')[at]), text('#details'))).join();
         byId('saturation').value = all('option').find(it => it.text.includes('chain')).value;
         byId('saturation').dispatchEvent(new Event('change'));
         Object.assign(seen, { omitted: text('#omitted'), drawn: all('.class').length, top: text('.class > text') });
         byId('search').value = '%v500';
         byId('search').dispatchEvent(new Event('input'));
         all('#found a')[0].click();
         return { ...seen, moved: text('.class > text'), details: text('#details') };",
    );
    assert_has(&answer["names"], &[NAME]);
    assert_has(&answer["before"], &["Iteration 0 of", "0 one-way edges", "%r = lshr %twice, 1"]);
    assert_has(&answer["after"], &["= and %x, 127", "It ended saturated"]);
    assert_has(&answer["node"], &["Rule undone (my.rules:2), in iteration 2", "?x = "]);
    assert_has(&answer["edges"], &["%x may stand for %back, but not the reverse", "Rule cancel"]);
    assert_has(&answer["omitted"], &["Showing 80 of 1002 classes"]);
    assert!(answer["drawn"] == 80 && !answer["top"].as_str().unwrap().contains("%v500"));
    assert_has(&answer["moved"], &["%v500", "%v501", "%v499"]);
    assert_has(&answer["details"], &["xor", "%v499", "there from the start"]);
}

#[test]
fn graphviz_draws_the_export() {
    let scratch = program();
    scratch.egret(&format!("{EXPLORE} --function <* -o g.dot")).succeeded();
    let svg = scratch.run("dot", &["-Tsvg", "g.dot"]);
    assert_eq!(svg.stderr, "");
    assert!(svg.stdout.contains("&lt;/script&gt;&lt;img src=x&gt;&amp;amp;") && svg.stdout.contains(">and<"));
    assert!(text(&scratch, "g.dot").contains("style=dashed") && !svg.stdout.contains("chain"));
    let first = scratch.egret(&format!("{EXPLORE} --function <* --emit dot --iteration 0")).succeeded();
    assert!(first.contains("\"lshr\"") && !first.contains("\"and\""));
    scratch.egret(&format!("{EXPLORE} --function other")).ended(2, &["none of the functions that"]);
}
