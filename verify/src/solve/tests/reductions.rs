//! Reductions and splits lose no model, and invent none.

use super::ask_sat;
use super::goals::{Functions, for_each_goal, truth_table};
use crate::solve::reduce::{self, Removed};
use crate::solve::{Answer, split};
use crate::term::{Term, Terms};

#[test]
fn each_model_of_a_propagated_goal_is_restored_to_one_of_the_goal() {
    let mut changed = 0;
    for functions in [Functions::None, Functions::One] {
        for_each_goal(300, functions, |twin, goal| {
            let mut removed = Removed::default();
            let reduced = reduce::propagate(&mut twin.terms, goal.term, &mut removed);
            let holds = truth_table(twin, reduced);
            changed += u32::from(reduced != goal.term);
            assert_eq!(holds.contains(&true), goal.is_satisfiable(), "{}", goal.describe(twin));
            let models: Vec<_> = twin.inputs.iter().zip(holds).filter(|it| it.1).map(|it| it.0).collect();
            for mut model in
                fastrand::Rng::with_seed(goal.seed).choose_multiple(models, 8).into_iter().cloned()
            {
                removed.restore(&twin.terms, &mut model);
                goal.assert_decided(twin, Answer::Found(model));
            }
        });
    }
    assert!(changed > 300, "{changed}");
}

#[test]
fn a_goal_without_its_functions_has_the_same_answer() {
    for_each_goal(400, Functions::One, |twin, goal| {
        let mut removed = Removed::default();
        let plain = reduce::without_functions(&mut twin.terms, goal.term, &mut removed);
        let mut answer = ask_sat(&twin.terms, plain);
        if let Answer::Found(model) = &mut answer {
            removed.restore(&twin.terms, model);
        }
        goal.assert_decided(twin, answer);
    });
}

fn assert_cases_are_the_goal(split: fn(&mut Terms, Term) -> Option<Vec<Term>>) {
    let mut splits = 0;
    for_each_goal(300, Functions::None, |twin, goal| {
        let Some(cases) = split(&mut twin.terms, goal.term) else { return };
        splits += u32::from(goal.is_satisfiable());
        let any = twin.terms.any(cases);
        assert!(truth_table(twin, any) == goal.holds, "{}", goal.describe(twin));
    });
    assert!(splits > 30, "{splits}");
}

#[test]
fn the_alternatives_cover_the_goal() {
    assert_cases_are_the_goal(split::by_alternative);
}

#[test]
fn the_values_cover_the_goal() {
    assert_cases_are_the_goal(split::by_value);
}
