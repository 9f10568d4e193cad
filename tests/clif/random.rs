//! Random functions give the same results and the same traps once they are optimised.

use egret_egraph::Engine;
use fastrand::Rng;

const TYPES: [&str; 3] = ["i8", "i32", "i64"];
const BINARY: &str = "iadd isub imul band bor bxor band bor bxor umin smax udiv sdiv urem srem";
const CONDITIONS: &str = "eq ne ult ule ugt uge slt sle sgt sge";

struct Maker {
    random: Rng,
    /// The values that may be used, each with the position of its type.
    values: Vec<(usize, usize)>,
    count: usize,
    text: String,
}

impl Maker {
    fn word(&mut self, words: &'static str) -> &'static str {
        self.random.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
    }

    fn define(&mut self, ty: usize, text: String) -> String {
        self.text += &format!("v{} = {text}\n", self.count);
        self.values.push((self.count, ty));
        self.count += 1;
        format!("v{}", self.count - 1)
    }

    fn value(&mut self, ty: usize) -> String {
        if self.random.u8(..4) == 0 {
            let number = self.word("0 0 1 1 -1 2 7 8 31 33 -128 127");
            return self.define(ty, format!("iconst.{} {number}", TYPES[ty]));
        }
        let recent: Vec<_> = self.values.iter().rev().filter(|it| it.1 == ty).take(3).collect();
        format!("v{}", recent[self.random.usize(..recent.len())].0)
    }

    fn instructions(&mut self, count: usize) {
        for _ in 0..count {
            let (ty, other) = (self.random.usize(..3), self.random.usize(..3));
            let (a, b, c) = (self.value(ty), self.value(ty), self.value(other));
            let (result, text) = match self.random.u8(..12) {
                0..=2 => (ty, format!("{} {a}, {b}", self.word(BINARY))),
                3 | 4 => (ty, format!("{} {a}, {c}", self.word("ishl ushr sshr rotl rotr"))),
                5 | 6 => (0, format!("icmp {} {a}, {b}", self.word(CONDITIONS))),
                7 => (ty, format!("select {c}, {a}, {b}")),
                8 if other < ty => (ty, format!("{}.{} {c}", self.word("uextend sextend bmask"), TYPES[ty])),
                8 | 9 if other > ty => (ty, format!("ireduce.{} {c}", TYPES[ty])),
                10 if self.random.u8(..3) == 0 => {
                    let trap = self.word("trapz trapnz");
                    self.text += &format!("{trap} {c}, user1\n");
                    continue;
                }
                11 => {
                    let (offset, again) = (self.word("0 1 4"), self.word("0 0 1 4"));
                    self.text += &format!("store {a}, v9+{offset}\n");
                    (other, format!("load.{} v9+{again}", TYPES[other]))
                }
                _ => (ty, format!("{} {a}", self.word("bnot ineg iabs clz popcnt"))),
            };
            self.define(result, text);
        }
    }
}

/// A triangle or two edges to one block, which has parameters.
fn function(seed: u64) -> String {
    let values = vec![(0, 0), (1, 1), (2, 2)];
    let mut maker = Maker { random: Rng::with_seed(seed), values, count: 10, text: String::new() };
    maker.instructions(6);
    let ty = maker.random.usize(..3);
    let (test, a, b) = (maker.value(ty), maker.value(1), maker.value(1));
    if maker.random.bool() {
        maker.text += &format!("brif {test}, block2({a}, {b}), block2({b}, {b})\n");
    } else {
        maker.text += &format!("brif {test}, block1, block2({a}, {b})\nblock1:\n");
        let above = maker.values.len();
        maker.instructions(3);
        let c = maker.value(1);
        maker.text += &format!("jump block2({c}, {b})\n");
        maker.values.truncate(above);
    }
    maker.text += "block2(v3: i32, v4: i32):\n";
    maker.values.extend([(3, 1), (4, 1)]);
    maker.instructions(5);
    let results = [0, 1, 2].map(|ty| maker.value(ty)).join(", ");
    format!(
        "function %f{seed}(i8, i32, i64) -> i8, i32, i64 {{\nss0 = explicit_slot 16\n\
         block0(v0: i8, v1: i32, v2: i64):\nv9 = stack_addr.i64 ss0\n{}return {results}\n}}\n",
        maker.text
    )
}

#[test]
fn optimising_keeps_results_and_traps() {
    let seeds = std::env::var("EGRET_SEEDS").map_or(50, |it| it.parse().unwrap());
    let (library, proofs) = (egret_clif::library(), egret_clif::proofs());
    let rules: Vec<_> = library.rules().iter().filter_map(|it| proofs.get(it)).collect();
    let engine = Engine::new(&library, &rules).with_costs(&egret_clif::Instructions);
    let (mut random, mut saved, mut returns) = (Rng::with_seed(0), 0, 0);
    for seed in 0..seeds {
        let before = super::parse(&function(seed));
        let (after, stats) = before.optimise(&engine, true).unwrap_or_else(|error| panic!("{seed}: {error}"));
        saved += stats.before.checked_sub(stats.after).expect("no function grows");
        for _ in 0..12 {
            let number = |_| [0, 1, -1, -128, random.i8(..)][random.usize(..5)].to_string();
            let [old, new] = {
                let arguments = [0, 1, 2].map(number);
                [&before, &after].map(|file| file.call(&format!("f{seed}"), &arguments))
            };
            // The interpreter traps on the least number modulo -1, where Cranelift's back ends give 0.
            if old.as_ref().is_err_and(|it| it.contains("int_ovf")) && before.text().contains("srem") {
                continue;
            }
            assert_eq!(old, new, "{}\n{}", before.text(), after.text());
            returns += u64::from(old.is_ok());
        }
    }
    assert!(saved as u64 > seeds && returns > 4 * seeds, "{saved} saved, and {returns} calls returned");
}
