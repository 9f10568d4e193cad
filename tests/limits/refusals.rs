//! Input that is too large, too deep or too wide.

use super::capped;
use crate::common::Scratch;

const DEEP: usize = 100_000;

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|number| line(number, number + 1) + "\n").collect()
}

/// `command` must refuse the file `name`, for a reason with `words` in it, and in a few lines.
#[track_caller]
fn refuses(command: &str, name: &str, text: &str, words: &str) {
    let ran = capped(Scratch::new().write(name, text), &format!("egret {command} {name}"));
    ran.ended(2, &[words]);
    assert!(ran.stderr.len() < 10_000 && ran.stdout.is_empty());
}

#[test]
fn huge_and_endless_input() {
    let scratch = Scratch::new();
    std::fs::File::create(scratch.write("in.ll", "").path("huge")).unwrap().set_len(5 << 30).unwrap();
    for command in ["opt", "opt in.ll --rules", "opt in.ll --target", "extract", "experiment run"] {
        capped(&scratch, &format!("egret {command} /dev/zero")).ended(2, &["/dev/zero", "zero bytes"]);
    }
    capped(&scratch, "egret opt huge").ended(2, &["huge", "limit of 4 GiB"]);
}

#[test]
fn running_out_of_memory() {
    let scratch = Scratch::new();
    // Our own allocation fails, and then one of LLVM's.
    std::fs::write(scratch.path("large"), "module").unwrap();
    std::fs::File::options().write(true).open(scratch.path("large")).unwrap().set_len(3 << 30).unwrap();
    capped(&scratch, "egret opt large").ended(2, &["out of memory"]);
    scratch.write("in.ll", "@g = constant [3000000000 x i8] zeroinitializer");
    capped(&scratch, "ulimit -v 800000; egret compile in.ll -o out.o").ended(2, &["out of memory"]);
    assert!(!scratch.path("out.o").exists());
}

#[test]
fn running_out_of_memory_in_z3() {
    let scratch = Scratch::new();
    let function = |body| format!("define i64 @f(i64 %x, i64 %y) {{\n{body}\nret i64 %r\n}}");
    scratch.write("a.ll", function("%q = udiv i64 %x, %y\n%r = mul i64 %q, %y"));
    scratch.write("b.ll", function("%m = urem i64 %x, %y\n%r = sub i64 %x, %m"));
    let line = "egret validate a.ll b.ll --only-z3 --timeout 0.2 --jobs 1";
    let runs = (300..1500).step_by(7).map(|cap| capped(&scratch, &format!("ulimit -v {cap}000; {line}")));
    // The caps at which Egret just starts, and Z3 finds little room or none.
    let runs: Vec<_> = runs.skip_while(|ran| !ran.stderr.contains("out of memory")).take(14).collect();
    assert!(!runs.is_empty());
    for ran in runs {
        assert!(matches!(ran.status, Some(0 | 2 | 3)), "{}", ran.stderr);
    }
}

#[test]
fn many_threads_start_under_a_cap() {
    capped(Scratch::new().write("in.ll", ""), "egret opt in.ll --jobs 8").succeeded();
}

#[test]
fn deep_nesting() {
    let deep = |head: &str, opening: &str| head.to_owned() + &opening.repeat(DEEP);
    refuses("opt", "a.ll", &deep("@g = global ", "{"), "a.ll:1:1037");
    refuses("opt", "a.ll", &deep("@g = global ptr ", "getelementptr (i8, ptr "), "1024 levels");
    let named = lines(2000, |a, b| format!("%t{b} = type {{ %t{a} }}"));
    refuses("opt", "a.ll", &format!("%t0 = type {{}}\n{named}"), "1024 levels");
    let array = "!llvm.array<1 x ".repeat(2000) + "i8" + &">".repeat(2000);
    refuses("compile", "a.mlir", &format!("func.func private @f({array})"), "a.mlir:1:1");
    refuses("opt", "a.toy", &deep("def main() { var a = ", "["), "256");
    refuses("opt", "a.toy", &(deep("def main() { print(", "1+") + "1); }"), "256");
    refuses("opt", "a.mysv", &(deep("input a; output b; assign b = ", "a+") + "a;"), "256");
    refuses("opt", "a.lattice", &deep("{\"version\": 1, \"features\": ", "["), "a.lattice");
    refuses("verify", "a.rules", &deep("", "("), "64");
    refuses("extract", "a.json", &deep("{\"nodes\": {}, \"other\": ", "["), "line 1");
    refuses("experiment run", "a.toml", &deep("a = ", "["), "a.toml:1");
    refuses(&format!("opt --passes '{}'", "any(".repeat(1000)), "a.mlir", "", "the pipeline");
}

#[test]
fn huge_types() {
    refuses("opt", "a.ll", "@g = global <100000000 x i8> splat (i8 1)", "1048576 lanes");
    refuses("opt", "a.mlir", &format!("func.func private @f(tensor<{}i8>)", "1x".repeat(DEEP)), "256 axes");
    refuses("compile", "a.mlir", "llvm.func @f(vector<4294967295xi8>)", "1048576 lanes");
    for ty in ["i8000000", "<1000000 x i8>", "[1000000000 x i32]"] {
        let copy = format!(
            "define void @f(ptr %p, ptr %q) {{ %v = load {ty}, ptr %p store {ty} %v, ptr %q ret void }}"
        );
        refuses("compile --emit asm", "a.ll", &copy, "`f` has a value past the limits");
    }
    refuses("compile -o a.o", "a.ll", "@g = constant [100000000000 x i8] zeroinitializer", "4 GiB");
    refuses("compile", "a.mlir", "memref.global @g : memref<100000x100000xi8> = dense<1>", "members");
}

#[test]
fn names_that_double() {
    let doubled = lines(20, |a, b| format!("#a{b} = [#a{a}, #a{a}]"));
    refuses("opt", "a.mlir", &format!("#a0 = \"{}\"\n{doubled}", "x".repeat(DEEP)), "expands past the limit");
    let types = lines(50, |a, b| format!("%t{b} = type {{ %t{a}, %t{a} }}"));
    let function = |name, value| {
        format!("define void @{name}(ptr %p, %t50 %v) {{ store %t50 {value}, ptr %p ret void }}\n")
    };
    let text = format!("%t0 = type {{ i8 }}\n{types}{}{}", function("src", "%v"), function("tgt", "undef"));
    refuses("compile --emit asm", "a.ll", &text, "past the limits");
    capped(Scratch::new().write("a.ll", text), "egret validate a.ll").ended(3, &[]);
}

#[test]
fn a_large_array_keeps_its_values() {
    let counting: Vec<String> =
        (0..4).map(|row| format!("{:?}", Vec::from_iter(row * 512..row * 512 + 512))).collect();
    let text = format!(
        "memref.global @same : memref<3x100000xf32> = dense<1.5>
        memref.global @rising : memref<4x512xi16> = dense<[{}]>
        func.func @main(%i: index, %j: index) -> (f32, i16) {{
          %same = memref.get_global @same : memref<3x100000xf32>
          %rising = memref.get_global @rising : memref<4x512xi16>
          %a = memref.load %same[%i, %j] : memref<3x100000xf32>
          %b = memref.load %rising[%i, %j] : memref<4x512xi16>
          return %a, %b : f32, i16
        }}",
        counting.join(", ")
    );
    assert_eq!(
        capped(Scratch::new().write("a.mlir", text), "egret run a.mlir 2 7").succeeded(),
        "1.5\n1031\n"
    );
}
