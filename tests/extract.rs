//! `egret extract`, and extraction within `egret opt`.

use crate::common::{EGRET, Ran, Scratch};
use egret_extract::STRATEGIES;
use serde_json::{Value, json};

/// Two roots that are cheapest apart unless they share, with a cycle and a tempting subsumed node.
const GRAPH: &str = r#"{
  "nodes": {
    "a.own": {"op": "a", "eclass": "a", "cost": 4},
    "a.shared": {"op": "f", "children": ["s.old", "s.old"], "eclass": "a"},
    "b.own": {"op": "b", "eclass": "b", "cost": 4},
    "b.shared": {"op": "g", "children": ["s.leaf"], "eclass": "b", "cost": 0.5},
    "s.old": {"op": "old", "eclass": "s", "cost": 0, "subsumed": true},
    "s.back": {"op": "h", "children": ["s.leaf", "a.own"], "eclass": "s", "cost": -9},
    "s.leaf": {"op": "s", "children": [], "eclass": "s", "cost": 5}
  },
  "root_eclasses": ["a", "b"],
  "class_data": {"a": {"type": "Int"}}
}"#;

const FUNCTIONS: &str = r#"
define i32 @f(i32 %x, i32 %y) {
  %sum = add nsw i32 %x, %y
  %back = sub i32 %sum, %y
  %product = mul i32 %back, %y
  ret i32 %product
}
define i32 @"../f"(i32 %x) {
  %square = mul i32 %x, %x
  ret i32 %square
}
define i32 @___f(i32 %x) {
  %next = add i32 %x, 1
  ret i32 %next
}
define i32 @0(i32 %x) {
  %less = add i32 %x, -1
  ret i32 %less
}
define void @nothing() {
  ret void
}
"#;

fn extract(graph: &str, options: &[&str]) -> Ran {
    Scratch::new().write("g.json", graph).run(EGRET, &[&["extract", "g.json"], options].concat())
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn with_nodes(nodes: &str) -> String {
    format!(r#"{{"nodes": {{{nodes}}}, "root_eclasses": ["c"]}}"#)
}

#[test]
fn the_complete_strategies_share_and_prove_it() {
    for options in [&[][..], &["--extractor", "exact"], &["--extractor", "ilp", "--timeout", "1e9"]] {
        let answer = parse(&extract(GRAPH, options).succeeded());
        assert_eq!(answer["choices"], json!({"a": "a.shared", "b": "b.shared", "s": "s.leaf"}));
        assert_eq!([&answer["dag"], &answer["tree"], &answer["lower_bound"]], [6.5, 16.5, 6.5]);
        assert!(answer["optimal"] == true && answer["micros"].is_u64(), "{answer}");
    }
}

#[test]
fn an_answer_without_a_proof_says_so() {
    let tree = parse(&extract(GRAPH, &["--extractor", "tree"]).succeeded());
    assert_eq!(
        [&tree["dag"], &tree["lower_bound"], &tree["optimal"]],
        [&json!(8.0), &Value::Null, &json!(false)]
    );
    let hurried = parse(&extract(GRAPH, &["--work-limit", "0"]).succeeded());
    assert!(hurried["optimal"] == false && hurried["lower_bound"].as_f64().unwrap() < 6.5, "{hurried}");
}

#[test]
fn it_reads_standard_input_and_writes_a_file_only_on_success() {
    let scratch = Scratch::new();
    scratch.pipe(EGRET, &["extract", "-", "-o", "out.json"], b"{").ended(2, &["<stdin>", "line 1 column 1"]);
    assert!(!scratch.path("out.json").exists());
    assert_eq!(scratch.pipe(EGRET, &["extract", "-", "-o", "out.json"], GRAPH.as_bytes()).succeeded(), "");
    assert_eq!(serde_json::from_slice::<Value>(&scratch.read("out.json")).unwrap()["dag"], 6.5);
}

#[test]
fn a_bad_graph_is_refused_with_the_name_of_the_node_or_class() {
    let cases: [(&str, &[&str]); 10] = [
        (r#""n": {"eclass": "c", "children": ["gone"]}"#, &["node `n`", "child `gone`"]),
        (r#""n": {"eclass": "other"}"#, &["root `c`"]),
        (r#""n": {"eclass": "c", "children": ["n"]}"#, &["class `c` has no finite term"]),
        (r#""n": {"eclass": "c", "subsumed": true}"#, &["class `c` has no finite term"]),
        (r#""n": {"eclass": "c"}, "n": {"eclass": "c"}"#, &["node `n` is defined twice", "line 1"]),
        (r#""n": {"op": "f"}"#, &["node `n`", "eclass", "line 1"]),
        (r#""n": {"op": "f", "cost": 1}"#, &["in node `n`: missing field `eclass`"]),
        (r#""n": {"cost": 1 "eclass": "c"}"#, &["in node `n`: expected `,`"]),
        (r#""n": {"eclass": "c", "cost": 1, "children": 3}"#, &["in node `n`", "line 1"]),
        (
            r#""n": {"eclass": "c", "cost": 1e308, "children": ["m"]}, "m": {"eclass": "d", "cost": 1e308}"#,
            &["overflows"],
        ),
    ];
    for (nodes, words) in cases {
        extract(&with_nodes(nodes), &[]).ended(2, &[&["g.json"], words].concat());
    }
    for cost in ["NaN", "Infinity", "-Infinity", "null", "1e999", "\"inf\""] {
        let graph = with_nodes(&format!(
            "\"m\": {{\"eclass\": \"c\"}},\n\"n\": {{\"eclass\": \"c\", \"cost\": {cost}}}"
        ));
        extract(&graph, &[]).ended(2, &["the cost of node `n` is not a finite number", "line 2"]);
    }
}

#[test]
fn what_is_no_graph_is_refused() {
    extract("", &[]).ended(2, &["g.json", "EOF"]);
    extract("[]", &[]).ended(2, &["an object with `nodes`"]);
    extract("{}", &[]).ended(2, &["missing field `nodes`"]);
    extract(r#"{"nodes": {"n": {"eclass": "c"}}}"#, &[]).ended(2, &["no root"]);
    extract(r#"{"root_eclasses": [], "root_eclasses": []}"#, &[]).ended(2, &["duplicate field"]);
    extract(&format!("{GRAPH} x"), &[]).ended(2, &["trailing characters"]);
    extract(&format!("{{\"class_data\": {}", "[".repeat(100_000)), &[]).ended(2, &["g.json", "EOF"]);
    Scratch::new().egret("extract missing.json").ended(2, &["cannot read missing.json"]);
}

#[test]
fn bad_options_are_refused() {
    extract(GRAPH, &["--extractor", "best"]).ended(2, &["tree, greedy, ilp, exact, auto"]);
    extract(GRAPH, &["--timeout", "0"]).ended(2, &["positive number of seconds"]);
    extract(GRAPH, &["--timeout", "1", "--work-limit", "1"]).ended(2, &["cannot be used with"]);
}

#[test]
fn opt_takes_every_strategy_and_any_number_of_threads() {
    let scratch = Scratch::new();
    let recipe = egret_bench::Recipe { seed: 1, functions: 4, size: 30, narrow: 32, wide: 64 };
    scratch.write("in.ll", egret_bench::llvm_module(recipe) + FUNCTIONS);
    for name in STRATEGIES.iter().map(|strategy| strategy.name) {
        let run = |jobs| scratch.egret(&format!("opt in.ll --extractor {name} --jobs {jobs}")).succeeded();
        let output = run(1);
        assert!(output.contains("%product = mul i32 %x, %y") && output == run(3), "{name}: {output}");
    }
}

#[test]
fn opt_writes_graphs_that_extract_reads() {
    let scratch = Scratch::new();
    let output = scratch.write("in.ll", FUNCTIONS).egret("opt in.ll --dump-egraphs graphs").succeeded();
    assert_eq!(output, scratch.egret("opt in.ll").succeeded());
    let mut files: Vec<_> =
        scratch.path("graphs").read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
    files.sort();
    assert_eq!(files, ["___f-2.json", "___f.json", "f.json", "unnamed-3.json"]);

    let graph: Value = serde_json::from_slice(&scratch.read("graphs/f.json")).unwrap();
    let answer = parse(&scratch.egret("extract graphs/f.json").succeeded());
    let chosen = answer["choices"].as_object().unwrap().values().map(|node| node.as_str().unwrap());
    let mut ops: Vec<&str> = chosen.map(|node| graph["nodes"][node]["op"].as_str().unwrap()).collect();
    ops.retain(|&op| op != "refined-by");
    ops.sort_unstable();
    assert_eq!(ops, ["%x", "%y", "mul"]);
    scratch.egret("opt in.ll --dump-egraphs in.ll").ended(2, &["cannot create in.ll"]);
}
