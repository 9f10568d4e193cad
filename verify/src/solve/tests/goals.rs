//! Small random goals, each with its truth at every input.

use egret_rules::Primitive::{And, Eq, Not, Or};
use egret_rules::{Scalar, mask};

use crate::solve::Answer;
use crate::term::testing::{Grower, Twin, Word, seeds};
use crate::term::{Evaluator, Number, Term, plain};

/// The bits of an unknown function's table.
const TABLE: u32 = 4;

/// The widths of a function's arguments and of its result.
const SIGNATURES: [(&[u32], u32); 3] = [(&[2], 1), (&[1, 1], 1), (&[1], 2)];

#[derive(Clone, Copy, PartialEq)]
pub enum Functions {
    None,
    One,
}

/// Words over unknowns of `widths`, with an input for each of their values. The first unknown is the
/// lowest bits of an input's number. A function's table comes before them all.
pub fn small_words(seed: u64, widths: &[u32], functions: Functions) -> Grower {
    let table_bits = if functions == Functions::One { TABLE } else { 0 };
    let twin = Twin::new(1 << (widths.iter().sum::<u32>() + table_bits));
    let mut grower = Grower::new(twin, Scalar::Int(widths[0] as u16), seed);
    grower.twin.terms.is_verbatim = seed.is_multiple_of(3);
    let table = (table_bits > 0).then(|| grower.add_counted(TABLE));
    for &width in widths {
        grower.add_counted(width);
    }
    grower.unknowns.drain(..usize::from(table.is_some()));
    let signature = grower.random.choice(SIGNATURES).unwrap();
    for _ in 0..4 {
        if let Some(table) = &table {
            add_call(&mut grower, table, signature);
        }
        grower.grow();
    }
    grower
}

fn add_call(grower: &mut Grower, table: &Word, (widths, result): (&[u32], u32)) {
    let arguments: Vec<Word> = widths.iter().map(|&width| grower.pick(Some(width))).collect();
    let twin = &mut grower.twin;
    let symbol = twin.terms.symbol("f", plain(result));
    let entry = |input: usize, row: u128| table.values[input] >> (row as u32 * result) & mask(result);
    for (input, model) in twin.inputs.iter_mut().enumerate() {
        for row in 0..u128::from(TABLE / result) {
            let key =
                widths.iter().zip(0..).map(|(&width, at)| Number::from(row >> at & mask(width))).collect();
            model.entries.insert((symbol, key), entry(input, row).into());
        }
    }
    let row = |input: usize| arguments.iter().enumerate().map(|(at, word)| word.values[input] << at).sum();
    let term = twin.terms.apply_symbol(symbol, &arguments.iter().map(|word| word.term).collect::<Vec<_>>());
    let call = Word { term, values: (0..twin.inputs.len()).map(|input| entry(input, row(input))).collect() };
    grower.unknowns.push(call);
}

/// A truth about the grower's words, often an equation or a disjunction.
pub fn condition(grower: &mut Grower) -> Word {
    let word = if grower.random.bool() { grower.grow() } else { grower.pick(None) };
    let truth = match grower.random.u8(..4) {
        0 => {
            let both = [condition(grower), condition(grower)];
            grower.twin.op(Or, &both)
        }
        1 => {
            let sides = [grower.pick(Some(grower.twin.bits(&word))), word];
            grower.twin.op(Eq, &sides)
        }
        _ => grower.twin.is(&word, word.values[grower.random.usize(..word.values.len())]),
    };
    if grower.random.u8(..3) == 0 { grower.twin.op(Not, &[truth]) } else { truth }
}

/// Calls `check` with goals on both sides of the border: a conjunction grows until it has no model.
pub fn for_each_goal(count: u64, functions: Functions, mut check: impl FnMut(&mut Twin, &Goal)) {
    let mut unfolded = [0; 2];
    for seed in seeds(count) {
        let choices: &[&[u32]] = match functions {
            Functions::None => &[&[3, 3, 1, 2], &[4, 4, 1], &[2, 2, 2, 1, 1], &[1; 6], &[8, 1], &[5, 4]],
            Functions::One => &[&[2, 2, 1], &[3, 2], &[1; 4]],
        };
        let mut grower =
            small_words(seed, fastrand::Rng::with_seed(!seed).choice(choices).unwrap(), functions);
        let mut chain = vec![condition(&mut grower)];
        while chain.len() < 12 && chain[chain.len() - 1].values.contains(&1) {
            let both = [chain[chain.len() - 1].clone(), condition(&mut grower)];
            chain.push(grower.twin.op(And, &both));
        }
        for truth in chain.into_iter().rev().take(2) {
            let goal =
                Goal { term: truth.term, holds: truth.values.iter().map(|&it| it == 1).collect(), seed };
            unfolded[usize::from(goal.is_satisfiable())] += u64::from(goal.term > Term::TRUE);
            check(&mut grower.twin, &goal);
        }
    }
    assert!(unfolded.iter().all(|&it| it > count / 4), "too few goals of one kind: {unfolded:?}");
}

pub struct Goal {
    pub term: Term,
    /// For each input, according to the interpreter.
    pub holds: Vec<bool>,
    pub seed: u64,
}

impl Goal {
    pub fn is_satisfiable(&self) -> bool {
        self.holds.contains(&true)
    }

    pub fn describe(&self, twin: &Twin) -> String {
        format!("seed {}:{}", self.seed, twin.listing(self.term))
    }

    #[track_caller]
    pub fn assert_decided(&self, twin: &Twin, answer: Answer) {
        let is_right = match &answer {
            Answer::Found(model) => self.is_satisfiable() && model.satisfies(&twin.terms, self.term),
            Answer::Impossible => !self.is_satisfiable(),
            Answer::Unknown => false,
        };
        assert!(is_right, "{answer:?} for {}", self.describe(twin));
    }
}

/// Whether `truth` holds, for each input.
pub fn truth_table(twin: &Twin, truth: Term) -> Vec<bool> {
    let mut evaluator = Evaluator::new(&twin.terms, &[truth]);
    twin.inputs.iter().map(|input| evaluator.run(input).value(truth).bit(0)).collect()
}
