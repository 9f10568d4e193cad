//! Small random graphs, and their optimum by brute force. `EGRET_SEEDS=N` makes each hunt longer.

mod strategies;

use fastrand::Rng;

use crate::Problem;

/// A way to draw a cost.
pub(crate) type Costs = fn(&mut Rng) -> f64;

pub(crate) const WHOLE_COSTS: [Costs; 5] = [
    |_| 1.0,
    |random| random.u8(..3).into(),
    |random| random.u8(..100).into(),
    |random| random.i8(-1..12).into(),
    |random| random.i8(-5..5).into(),
];

/// Graphs with cycles, self-loops, repeated children and roots, and classes that have no term.
pub(crate) fn graphs(count: u64, costs: &[Costs]) -> impl Iterator<Item = (u64, Problem)> {
    let count = std::env::var("EGRET_SEEDS").map_or(count, |seeds| seeds.parse().unwrap());
    (0..count).map(move |seed| {
        let (mut random, mut problem) = (Rng::with_seed(seed), Problem::default());
        let (classes, leaves, cyclic) = (random.u32(2..=14), random.u32(1..=5), random.u8(..6));
        let cost = costs[seed as usize % costs.len()];
        for class in 0..classes {
            for _ in 0..if random.u8(..20) == 0 { 0 } else { random.u8(1..=4) } {
                let arity = if class < leaves || random.u8(..30) == 0 { 0 } else { random.u8(1..=3) };
                let mut child = |_| match random.u8(..10) < cyclic {
                    true => random.u32(..classes),
                    false => random.u32(..class),
                };
                let children: Vec<u32> = (0..arity).map(&mut child).collect();
                problem.add_node(class, cost(&mut random), &children);
            }
        }
        (0..random.u8(1..=5)).for_each(|_| problem.add_root(random.u32(classes / 2..classes)));
        (seed, problem)
    })
}

/// The least cost of any choice. It shares no code with the crate, not even the checker.
pub(crate) fn optimum(problem: &Problem) -> Option<f64> {
    complete(problem, &mut vec![None; problem.class_count()])
}

fn complete(problem: &Problem, choices: &mut [Option<u32>]) -> Option<f64> {
    let children = choices.iter().flatten().flat_map(|&node| problem.children(node));
    let Some(&class) = children.chain(problem.roots()).find(|&&class| choices[class as usize].is_none())
    else {
        return Some(choices.iter().flatten().map(|&node| problem.cost(node)).sum());
    };
    let mut least = None;
    for node in (0..problem.node_count() as u32).filter(|&node| problem.class_of(node) == class) {
        if !reaches(problem, choices, node, class) {
            choices[class as usize] = Some(node);
            least = least.into_iter().chain(complete(problem, choices)).reduce(f64::min);
            choices[class as usize] = None;
        }
    }
    least
}

fn reaches(problem: &Problem, choices: &[Option<u32>], node: u32, target: u32) -> bool {
    problem.children(node).iter().any(|&child| {
        child == target || choices[child as usize].is_some_and(|node| reaches(problem, choices, node, target))
    })
}
