//! Each step by itself against brute force, on graphs that no reduction has made easy.

use fastrand::Rng;

use super::bound::Bound;
use super::branch::Search;
use super::graph::{Graph, Picks};
use super::local::Local;
use super::priced;
use super::regions::Regions;
use crate::tests::{WHOLE_COSTS, graphs, optimum};
use crate::{Budget, Problem};

fn cases(count: u64) -> impl Iterator<Item = (u64, Problem, Graph, i64)> {
    graphs(count, &WHOLE_COSTS).filter_map(|(seed, problem)| {
        let mut graph = Graph::of(&problem, |_| true)?;
        graph.nodes.iter_mut().for_each(|node| node.cost = problem.cost(node.origin) as i64);
        let least = optimum(&problem).unwrap() as i64;
        Some((seed, problem, graph, least))
    })
}

fn poor_choice(graph: &Graph) -> Picks {
    Local::guided(graph, |node| 100 - graph.cost(node)).picks()
}

fn real_cost(problem: &Problem, picks: &Picks) -> i64 {
    priced(problem, picks).unwrap().1 as i64
}

#[test]
fn bounds_stay_below_the_optimum_and_rule_out_no_best_choice() {
    for (seed, problem, graph, least) in cases(800) {
        let (mut random, budget) = (Rng::with_seed(seed), &mut Budget::unlimited());
        let (mut bound, mut is_promising) = (Bound::new(&graph, &mut random), vec![true; graph.nodes.len()]);
        for parts in 2..6 {
            bound.raise(i64::MAX, budget, |_| {});
            assert!(bound.value() <= least, "seed {seed}");
            bound.rule_out(least + 1, &mut is_promising, budget);
            bound.relax(parts, &mut random);
        }
        let mut rest = Problem::default();
        problem.roots().iter().for_each(|&root| rest.add_root(root));
        for (node, _) in graph.nodes.iter().zip(is_promising).filter(|(_, is_promising)| *is_promising) {
            rest.add_node(problem.class_of(node.origin), node.cost as f64, problem.children(node.origin));
        }
        assert_eq!(optimum(&rest), Some(least as f64), "seed {seed}");
    }
}

#[test]
fn branching_finds_the_optimum_however_often_it_is_interrupted() {
    for (seed, problem, graph, least) in cases(800) {
        let mut search = Search::new(graph.clone(), poor_choice(&graph));
        for work in (0..).map(|turn| 50 * turn) {
            search.run(&mut Budget::work(work));
            assert!(search.bound() <= least, "seed {seed}");
            if search.is_closed() {
                break;
            }
        }
        assert_eq!([search.best.cost, real_cost(&problem, &search.best)], [least; 2], "seed {seed}");
    }
}

#[test]
fn annealing_and_regions_keep_a_choice_valid_and_never_understate_its_cost() {
    for (seed, problem, graph, _) in cases(400) {
        let (mut random, budget) = (Rng::with_seed(seed), &mut Budget::unlimited());
        let (poor, mut annealed) = (poor_choice(&graph), poor_choice(&graph));
        Local::near(&graph, poor.test()).anneal(8, &mut random, &mut annealed, budget);
        let revised = Regions::new().improve(&graph, poor.clone(), &mut random, budget);
        for picks in [annealed, revised] {
            assert!(real_cost(&problem, &picks) <= picks.cost && picks.cost <= poor.cost, "seed {seed}");
        }
    }
}

#[cfg(feature = "cbc")]
#[test]
fn the_solver_alone_is_exact_on_cyclic_graphs() {
    for (seed, problem, graph, least) in cases(400) {
        let mut search = Search::new(graph.clone(), poor_choice(&graph));
        let has_finished = super::solver::solve(&graph, &mut search, &mut Budget::unlimited());
        assert!(has_finished && search.is_closed(), "seed {seed}");
        assert_eq!([search.best.cost, real_cost(&problem, &search.best)], [least; 2], "seed {seed}");
    }
}
