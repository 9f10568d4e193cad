//! The checker and the strategies, on graphs built by hand.

use std::time::Duration;

use egg::{EGraph, Id, Language, SymbolLang};
use egret_extract::{
    Answer, Auto, Budget, EggProblem, Error, Extractor, Greedy, Problem, STRATEGIES, Serialized, Tree,
};

fn problem(nodes: &[(u32, f64, &[u32])]) -> Problem {
    let mut problem = Problem::default();
    nodes.iter().for_each(|&(class, cost, children)| _ = problem.add_node(class, cost, children));
    problem.add_root(0);
    problem
}

fn cost(extractor: &dyn Extractor, problem: &Problem) -> Result<f64, Error> {
    Ok(problem.extract(extractor, Budget::unlimited())?.dag)
}

#[test]
fn greedy_pays_once_for_what_is_shared() {
    let shared = problem(&[(0, 1.0, &[1, 2]), (0, 10.0, &[]), (1, 1.0, &[3]), (2, 1.0, &[3]), (3, 5.0, &[])]);
    assert_eq!((cost(&Greedy, &shared), cost(&Tree, &shared)), (Ok(8.0), Ok(10.0)));
}

#[test]
fn greedy_spends_its_budget_on_reusing_what_a_sibling_needs() {
    let graph = problem(&[(0, 0.0, &[1, 2]), (1, 3.0, &[]), (1, 1.0, &[2]), (2, 5.0, &[])]);
    let costs =
        [Budget::work(0), Budget::unlimited()].map(|budget| graph.extract(&Greedy, budget).unwrap().dag);
    assert_eq!(costs, [8.0, 6.0]);
}

struct Fixed(Answer);

impl Extractor for Fixed {
    fn extract(&self, _: &Problem, _: &mut Budget) -> Answer {
        self.0.clone()
    }
}

#[test]
fn the_checker_refuses_cycles_gaps_strays_and_false_bounds() {
    let ring = problem(&[(0, 0.0, &[1]), (1, 0.0, &[0]), (1, 3.0, &[])]);
    let run = |choices: &[Option<u32>], lower_bound| {
        let mut answer = Answer::new(choices.to_vec());
        answer.lower_bound = lower_bound;
        ring.extract(&Fixed(answer), Budget::unlimited()).map(|found| found.nodes)
    };
    assert_eq!(run(&[Some(0), Some(2)], 3.0), Ok(vec![2, 0]));
    assert_eq!(run(&[Some(0), Some(2)], 3.001), Err(Error::FalseBound));
    assert_eq!(run(&[Some(0), Some(2)], f64::NAN), Err(Error::FalseBound));
    assert_eq!(run(&[Some(0), Some(1)], 0.0), Err(Error::Cycle(0)));
    assert_eq!(run(&[Some(0)], 0.0), Err(Error::NoChoice(1)));
    assert_eq!(run(&[Some(2), Some(2)], 0.0), Err(Error::NoChoice(0)));
    assert_eq!(run(&[Some(9), None], 0.0), Err(Error::NoChoice(0)));
}

#[test]
fn extreme_costs_give_an_answer_or_an_error() {
    let pair = |one, other| problem(&[(0, one, &[1]), (1, other, &[]), (1, f64::MAX, &[])]);
    for strategy in STRATEGIES {
        let cost = |one, other| cost(strategy.extractor, &pair(one, other));
        assert_eq!(cost(1.0, f64::NAN), Err(Error::NonFiniteCost(1)));
        assert_eq!(cost(f64::MAX, f64::MAX), Err(Error::Overflow));
        assert_eq!(cost(f64::MAX, -f64::MAX), Ok(0.0));
        assert_eq!(cost(5e-324, -1e-310), Ok(5e-324 - 1e-310));
        assert_eq!(Problem::default().extract(strategy.extractor, Budget::unlimited()).unwrap().dag, 0.0);
    }
    assert!(pair(0.001, 2.0).extract(&Auto, Budget::unlimited()).unwrap().optimal);
}

#[test]
fn costs_that_cancel_beyond_the_precision_are_not_called_optimal() {
    let graph = problem(&[(0, 1e30, &[1, 2]), (1, -1e30, &[]), (2, 1.0, &[3]), (2, 2.0, &[]), (3, 0.5, &[])]);
    let found = graph.extract(&Auto, Budget::unlimited()).unwrap();
    assert!(!found.optimal && found.lower_bound <= 1.5, "{found:?}");
}

#[test]
fn costs_that_were_rounded_away_leave_the_bound_below_the_optimum() {
    for (small, is_whole) in [(1.0, true), (0.5, false)] {
        let mut graph = problem(&[(1, 3.0 * small, &[]), (1, small, &[2]), (2, 3.0 * small, &[])]);
        graph.add_node(0, 1e15, &(1..403).collect::<Vec<u32>>());
        for class in 3..403 {
            graph.add_node(class, 0.0, &[]);
            graph.add_node(class, 1e15, &[]);
        }
        let (found, least) = (graph.extract(&Auto, Budget::unlimited()).unwrap(), 1e15 + 4.0 * small);
        assert!(found.lower_bound <= least, "{small}: {}", found.lower_bound);
        assert!(!is_whole || !found.optimal || found.dag == least, "{}", found.dag);
    }
}

#[test]
fn many_negative_costs_add_up_to_a_true_bound() {
    let mut chain = problem(&[(100_000, 0.0, &[])]);
    (0..100_000).for_each(|class| _ = chain.add_node(class, -0.3, &[class + 1]));
    let found = chain.extract(&Auto, Budget::work(0)).unwrap();
    assert!(found.lower_bound.is_finite() && found.lower_bound <= found.dag);
}

#[test]
fn a_deep_graph_needs_no_deep_stack() {
    let mut ladder = problem(&[(30_000, 1.0, &[]), (30_001, 1.0, &[0]), (30_001, 1.0, &[])]);
    for class in 0..30_000 {
        ladder.add_node(class, 1.0, &[class + 1, class + 2]);
    }
    for strategy in STRATEGIES {
        let found = ladder.extract(strategy.extractor, Budget::work(1 << 24)).unwrap();
        assert_eq!((found.dag, found.tree), (30_002.0, f64::INFINITY), "{}", strategy.name);
    }
}

#[test]
fn a_deadline_that_has_passed_still_gets_an_answer_but_no_proof() {
    let mut cover = Problem::default();
    for element in 0..5 {
        cover.add_root(element);
        cover.add_node(5 + element, 1.0, &[]);
        [element, (element + 1) % 5].into_iter().for_each(|set| _ = cover.add_node(element, 0.0, &[5 + set]));
    }
    for strategy in STRATEGIES {
        let found = cover.extract(strategy.extractor, Budget::time(Duration::ZERO)).unwrap();
        assert!(!found.optimal && found.lower_bound < 3.0 && found.dag >= 3.0, "{}", strategy.name);
    }
}

#[test]
fn several_roots_of_egg_share_one_expression() {
    let mut egraph = EGraph::<SymbolLang, ()>::default();
    let [f, g, h, x, padded] = ["(f (s x))", "(g (s x))", "(h y)", "x", "(+ x 0)"]
        .map(|term| egraph.add_expr(&term.parse().unwrap()));
    egraph.union(g, h);
    egraph.union(x, padded);
    egraph.rebuild();
    let graph = EggProblem::new(&egraph, &[f, h], |_, _| 1.0);
    let (expression, roots) = graph.terms(&graph.problem().extract(&Auto, Budget::unlimited()).unwrap());
    let term = |&root: &Id| expression[root].build_recexpr(|id| expression[id].clone()).to_string();
    let terms: Vec<String> = roots.iter().map(term).collect();
    assert_eq!((expression.len(), terms), (4, vec!["(f (s x))".to_owned(), "(g (s x))".to_owned()]));
}

#[test]
fn written_json_reads_back_even_with_an_empty_class() {
    let graph = problem(&[(0, 0.1 + 0.2, &[1, 1]), (0, -7.0, &[2]), (1, 1e-300, &[])]);
    let json = Serialized::new(graph, |node| format!("\"op\"\n{node}")).to_json();
    let back = Serialized::from_json(json.as_bytes()).unwrap();
    let found = back.problem().extract(&Auto, Budget::unlimited()).unwrap();
    assert_eq!(found.nodes.iter().map(|&node| back.node_id(node)).collect::<Vec<_>>(), ["1.2", "0.0"]);
    assert_eq!((found.dag, back.to_json()), (0.1 + 0.2, json));
}
