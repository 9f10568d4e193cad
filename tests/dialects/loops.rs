//! The affine transformations: what each refuses, and random nests that are run before and after.

use std::fmt::Write;

use egret_dialects::{definitions, interpret, passes, registry};
use egret_ir::{Module, Source};
use egret_passes::{Pipeline, Settings};
use fastrand::Rng;

const SIDE: usize = 14;
const ARRAY: &str = "memref<14x14xi32>";

fn transformed(text: &str, pipeline: &str) -> Module {
    let mut module = Module::parse(&Source::new("nest.mlir", text), registry()).unwrap();
    let outcome = Pipeline::parse(pipeline, passes()).unwrap().run(&mut module, Settings::default());
    outcome.unwrap_or_else(|errors| panic!("{pipeline}: {errors}\n{text}"));
    module
}

/// A function of `%n` that runs `body` on the arrays `%a` and `%b`, and returns them.
fn program(body: &str) -> String {
    let mut text = String::new();
    for (name, factor) in [("a", 7), ("b", 11)] {
        let row = |row| (0..SIDE).map(|column| (row * SIDE + column) * factor % 199).collect::<Vec<_>>();
        let rows: Vec<_> = (0..SIDE).map(row).collect();
        writeln!(text, "memref.global @{name} : {ARRAY} = dense<{rows:?}>").unwrap();
    }
    let tensor = ARRAY.replace("memref", "tensor");
    text + &format!(
        "func.func @main(%n: index) -> ({tensor}, {tensor}) {{
           %a = memref.get_global @a : {ARRAY}
           %b = memref.get_global @b : {ARRAY}
           %three = arith.constant 3 : i32
           {body}
           %first = bufferization.to_tensor %a : {ARRAY} to {tensor}
           %second = bufferization.to_tensor %b : {ARRAY} to {tensor}
           return %first, %second : {tensor}, {tensor}
         }}"
    )
}

/// Says for each pipeline whether it changes the program. One that does must keep its results.
fn changes(text: &str, n: &str, pipelines: &[&str]) -> Vec<bool> {
    static LIBRARY: std::sync::LazyLock<egret_rules::Library> = std::sync::LazyLock::new(definitions);
    let run = |module: &Module| match interpret(module, &LIBRARY, "main", &[n], &mut Vec::new()) {
        Ok(ran) => ran.results,
        Err(error) => panic!("{error}\n{module}\nfrom, with n = {n}:\n{text}"),
    };
    let before = transformed(text, "");
    let (printed, expected) = (before.to_string(), std::cell::LazyCell::new(|| run(&before)));
    let check = |pipeline: &&str| {
        let after = transformed(text, pipeline);
        let has_changed = after.to_string() != printed;
        assert!(!has_changed || run(&after) == *expected, "{pipeline}, n = {n}:\n{printed}\nbecame\n{after}");
        has_changed
    };
    pipelines.iter().map(check).collect()
}

fn copying(to: &str, from: &str) -> String {
    format!(
        "affine.for %i = 1 to 6 {{ affine.for %j = 1 to 6 {{
           %old = affine.load {from} : {ARRAY}
           %new = arith.muli %old, %three : i32
           affine.store %new, {to} : {ARRAY}
         }} }}"
    )
}

#[test]
fn a_nest_is_reordered_unless_a_dependence_would_run_backwards() {
    let pipelines = [
        "affine-loop-tile{tile-size=2}",
        "affine-loop-interchange{permutation-map=1,0}",
        "affine-loop-unroll-jam{unroll-jam-factor=2}",
        "affine-loop-unroll{unroll-factor=2}",
    ];
    for (from, may_reorder) in [
        ("%b[%i - 1, %j + 1]", true),
        ("%a[%i, %j]", true),
        ("%a[%i - 1, %j - 1]", true),
        ("%a[%i + 1, %j + 1]", true),
        ("%a[%i - 1, %j + 6]", true),
        ("%a[%i - 1, %j + 1]", false),
        ("%a[%i + 1, %j - 1]", false),
        ("%a[%j, %i]", false),
        ("%a[%i - 1, %j + symbol(%n)]", false),
    ] {
        let found = changes(&program(&copying("%a[%i, %j]", from)), "1", &pipelines);
        assert_eq!(found, [may_reorder, may_reorder, may_reorder, true], "{from}");
    }
}

#[test]
fn nests_are_fused_as_deeply_as_their_dependences_allow() {
    for (from, loops) in [
        ("%a[%i, %j]", 2),
        ("%a[%i - 1, %j + 1]", 2),
        ("%a[%i, %j + 1]", 3),
        ("%a[%i + 1, %j]", 4),
        ("%a[%j, %i]", 4),
    ] {
        let text = program(&(copying("%a[%i, %j]", "%a[%i, %j]") + &copying("%b[%i, %j]", from)));
        assert_eq!(changes(&text, "0", &["affine-loop-fusion"]), [loops < 4], "{from}");
        assert_eq!(transformed(&text, "affine-loop-fusion").to_string().matches("affine.for").count(), loops);
    }
}

/// Counters stay within 0 to 5, and so subscripts inside the arrays.
struct Generator {
    random: Rng,
    text: String,
    counters: Vec<String>,
    names: usize,
    /// The bounds that most loops have, so that they can be fused.
    usual: String,
}

impl Generator {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn counter(&mut self) -> String {
        self.counters[self.random.usize(..self.counters.len())].clone()
    }

    fn bounds(&mut self) -> String {
        let (first, end) = (self.random.u8(..3), self.random.u8(2..7));
        let step = [1, 1, 1, 2, 3][self.random.usize(..5)];
        match self.random.u8(..if self.counters.is_empty() { 5 } else { 7 }) {
            0..=1 => format!("{first} to {end} step {step}"),
            2 => format!("{first} to %n step {step}"),
            3 => format!("%n to 6 step {step}"),
            4 => format!("0 to min affine_map<()[n] -> (n + 1, {end})>()[%n] step {step}"),
            5 => format!("affine_map<(i) -> (i)>({}) to {end} step {step}", self.counter()),
            _ => format!("{first} to affine_map<(i) -> (i + 1)>({}) step {step}", self.counter()),
        }
    }

    fn element(&mut self) -> String {
        let [row, column] = [0, 1].map(|axis| {
            let (own, other) = (self.counters[axis % self.counters.len()].clone(), self.counter());
            let offset = self.random.u8(..3);
            match self.random.u8(..14) {
                0..=4 => format!("{own} + 1"),
                5..=8 => format!("{own} + {offset}"),
                9 => format!("{own} + {other}"),
                10 => format!("6 - {other}"),
                11 => format!("{other} * 2 + {offset}"),
                12 => format!("{other} {} 2", ["floordiv", "ceildiv", "mod"][usize::from(offset)]),
                _ => format!("symbol(%n) + {offset}"),
            }
        });
        format!("%{}[{row}, {column}] : {ARRAY}", if self.random.bool() { "a" } else { "b" })
    }

    /// A value that depends on the order of the updates that led to `old`.
    fn mix(&mut self, old: &str) -> String {
        let ([loaded, scaled, sum], from) = ([(); 3].map(|()| self.name()), self.element());
        self.text += &format!(
            "{loaded} = affine.load {from}\n{scaled} = arith.muli {old}, %three : i32\n\
             {sum} = arith.addi {scaled}, {loaded} : i32\n"
        );
        sum
    }

    fn statement(&mut self) {
        let (old, to, is_guarded) = (self.name(), self.element(), self.random.u8(..6) == 0);
        if is_guarded {
            let (a, b) = (self.counter(), self.counter());
            writeln!(self.text, "affine.if affine_set<(i, j) : (i * 2 - j - 2 >= 0)>({a}, {b}) {{").unwrap();
        }
        writeln!(self.text, "{old} = affine.load {to}").unwrap();
        let new = if self.random.u8(..6) == 0 { self.carry(&old) } else { self.mix(&old) };
        writeln!(self.text, "affine.store {new}, {to}\n{}", if is_guarded { "}" } else { "" }).unwrap();
    }

    fn carry(&mut self, start: &str) -> String {
        let ([result, counter, carried], bounds) = ([(); 3].map(|()| self.name()), self.bounds());
        self.text +=
            &format!("{result} = affine.for {counter} = {bounds} iter_args({carried} = {start}) -> i32 {{\n");
        self.counters.push(counter);
        let next = self.mix(&carried);
        self.counters.pop();
        writeln!(self.text, "affine.yield {next} : i32 }}").unwrap();
        result
    }

    fn nest(&mut self, depth: u8) {
        let counter = self.name();
        let bounds = if self.random.u8(..3) == 0 { self.bounds() } else { self.usual.clone() };
        writeln!(self.text, "affine.for {counter} = {bounds} {{").unwrap();
        self.counters.push(counter);
        (self.random.u8(..6) == 0).then(|| self.statement());
        if depth > 1 {
            self.nest(depth - 1)
        } else {
            self.statement()
        }
        (self.random.u8(..8) == 0).then(|| self.statement());
        self.counters.pop();
        self.text += "}\n";
    }
}

#[test]
fn random_nests_give_the_same_results_after_each_transformation() {
    let seeds = 16 * std::env::var("EGRET_SEEDS").map_or(1, |count| count.parse().unwrap());
    let mut counts = [0; 9];
    for seed in 0..seeds {
        let (text, counters, names, usual) = Default::default();
        let mut generator = Generator { random: Rng::with_seed(seed), text, counters, names, usual };
        generator.usual = generator.bounds();
        for _ in 0..generator.random.u8(1..3) {
            let depth = [1, 2, 2, 2, 3][generator.random.usize(..5)];
            generator.nest(depth);
        }
        let [n, size, other] = [2..7, 2..5, 1..4].map(|range| generator.random.u8(range));
        let n = if seed % 8 == 7 { n - 2 } else { n };
        let pipelines = [
            &format!("affine-loop-tile{{tile-sizes={size},{other},2}}"),
            "affine-loop-interchange{permutation-map=1,0},affine-loop-interchange{permutation-map=1,2,0}",
            "affine-loop-fusion",
            &format!("affine-loop-unroll{{unroll-factor={size} cleanup-unroll={}}}", other == 1),
            &format!("affine-loop-unroll-jam{{unroll-jam-factor={}}}", other + 1),
            "affine-loop-unroll{unroll-full},affine-scalrep",
            "affine-loop-normalize,affine-loop-interchange,affine-parallelize",
            "affine-loop-fusion,affine-loop-tile{tile-size=2},affine-loop-unroll{unroll-factor=2},canonicalize",
            &format!("affine-loop-tile{{tile-size={size}}},affine-loop-normalize,lower-affine"),
        ];
        let found = changes(&program(&generator.text), &n.to_string(), &pipelines);
        counts.iter_mut().zip(found).for_each(|(count, has_changed)| *count += u64::from(has_changed));
    }
    println!("of {seeds} programs, each pipeline changed {counts:?}");
    assert!(counts.iter().all(|&count| count > 0) && counts[..3].iter().all(|&count| count < seeds));
}
