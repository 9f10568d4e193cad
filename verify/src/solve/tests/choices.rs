//! Problems with an opponent, against a search of the whole game.

use egret_rules::Domain;
use egret_rules::Primitive::{Not, Or};

use super::deadline;
use super::goals::{Functions, condition, small_words};
use crate::solve::z3::{self, Theory};
use crate::solve::{Answer, Choice, Effort, Problem, Solver};
use crate::term::testing::{Grower, Word, seeds};
use crate::term::{Model, Term};

/// Two inputs, two choices and a probe.
const WIDTHS: [u32; 5] = [2, 1, 2, 1, 1];

struct Game {
    grower: Grower,
    problem: Problem,
    /// For each value of the inputs and the function, whether it wins against all choices.
    wins: Vec<bool>,
}

fn game(seed: u64) -> Game {
    let functions = if seed % 4 == 3 { Functions::One } else { Functions::None };
    let mut grower = small_words(seed, &WIDTHS, functions);
    let goal = |_| {
        let truth = condition(&mut grower);
        if grower.random.u8(..4) == 0 { grower.twin.op(Not, &[truth]) } else { truth }
    };
    let goals: Vec<Word> = (0..1 + seed % 5 / 2).map(goal).collect();
    let any = goals.iter().cloned().reduce(|a, b| grower.twin.op(Or, &[a, b])).unwrap();
    let unknowns: Vec<Term> = grower.unknowns.iter().map(|word| word.term).collect();
    let guesses = [unknowns[0], grower.twin.terms.constant(1, 0)];
    // Without a probe, the last unknown is one more choice.
    let (has_probe, starts) = (seed % 2 == 1, any.values.len() >> WIDTHS[2..].iter().sum::<u32>());
    let choice =
        |position: usize| Choice { unknown: unknowns[position], guess: guesses[position.min(3) - 2] };
    let problem = Problem {
        goals: goals.iter().map(|goal| goal.term).collect(),
        choices: (2..if has_probe { 4 } else { 5 }).map(choice).collect(),
        probes: unknowns[4..if has_probe { 5 } else { 4 }].to_vec(),
    };
    let wins_against = |start: usize, chosen: usize| {
        let [first, second] = [0, 8].map(|last| any.values[start + starts * (chosen + last)] == 1);
        if has_probe { first || second } else { first && second }
    };
    let wins = (0..starts).map(|start| (0..8).all(|chosen| wins_against(start, chosen))).collect();
    Game { grower, problem, wins }
}

impl Game {
    fn is_won_by(&self, model: &Model) -> bool {
        let (twin, inputs) = (&self.grower.twin, &self.grower.unknowns[..2]);
        let is_meant = |start: &Model| {
            let mut early = start.entries.iter().filter(|((symbol, arguments), _)| {
                !arguments.is_empty()
                    || inputs.iter().any(|word| twin.terms.as_unknown(word.term) == Some(*symbol))
            });
            early.all(|(key, value)| model.entries.get(key).cloned().unwrap_or_default() == *value)
        };
        self.wins[twin.inputs.iter().position(is_meant).unwrap()]
    }

    fn describe(&self) -> String {
        self.problem
            .goals
            .iter()
            .map(|&goal| self.grower.twin.listing(goal))
            .collect::<Vec<_>>()
            .join("\n or")
    }
}

#[test]
fn the_solver_wins_just_the_games_that_can_be_won() {
    let mut outcomes = [0; 2];
    for seed in seeds(600) {
        let mut game = game(seed);
        let answer =
            Solver::new(deadline(), false).win(&mut game.grower.twin.terms, &game.problem, Effort(5));
        let is_right = match &answer {
            Answer::Found(model) => game.is_won_by(model),
            Answer::Impossible => !game.wins.contains(&true),
            Answer::Unknown => false,
        };
        assert!(is_right, "seed {seed}: {answer:?} for{}", game.describe());
        outcomes[usize::from(game.wins.contains(&true))] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn the_script_of_a_game_is_satisfiable_just_if_it_can_be_won() {
    let mut answered = 0;
    for seed in seeds(60) {
        let mut game = game(seed);
        let script = game.problem.script(&mut game.grower.twin.terms);
        let answer =
            z3::decide(&game.grower.twin.terms, Term::TRUE, Theory::Bits, &script, 2_000_000, deadline());
        if !matches!(answer, Answer::Unknown) {
            answered += 1;
            assert_eq!(
                matches!(answer, Answer::Found(_)),
                game.wins.contains(&true),
                "seed {seed}:\n{script}"
            );
        }
    }
    assert!(answered > 50, "{answered}");
}
