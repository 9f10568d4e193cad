//! The checker that every answer passes. It trusts nothing of a strategy but its proof of a bound.

use crate::{Answer, Budget, Error, Extractor, Problem, Tree};

/// Sums in different orders may differ by this share of their terms' magnitude.
pub(crate) const ROUNDING: f64 = 1e-12;

/// A checked answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extraction {
    /// The chosen nodes that the roots use, children first.
    pub nodes: Vec<u32>,
    /// Their cost, each paid once.
    pub dag: f64,
    /// The cost of the roots' terms as trees. It is not finite if that overflows.
    pub tree: f64,
    /// No choice has a lower `dag`. It is minus infinity if the strategy proves nothing.
    pub lower_bound: f64,
    /// Whether `dag` is proved to be the least.
    pub optimal: bool,
}

impl Problem {
    /// Runs `extractor`, and checks and prices its answer.
    pub fn extract(&self, extractor: &dyn Extractor, mut budget: Budget) -> Result<Extraction, Error> {
        if let Some(node) = self.nodes().find(|&node| !self.cost(node).is_finite()) {
            return Err(Error::NonFiniteCost(node));
        }
        let Answer { choices, lower_bound, optimal } = extractor.extract(self, &mut budget);
        let nodes =
            self.check(&choices).map_err(|fault| self.root_without_term().map_or(fault, Error::NoTerm))?;
        let dag = self.dag_cost(&nodes);
        if !dag.is_finite() {
            return Err(Error::Overflow);
        }
        if lower_bound.is_nan() || lower_bound > dag && lower_bound > dag + self.rounding(&nodes) {
            return Err(Error::FalseBound);
        }
        // A proof in rounded costs leaves room for a cheaper choice, so its own bound stands.
        let lower_bound = if optimal && lower_bound.is_infinite() { dag } else { lower_bound.min(dag) };
        Ok(Extraction { tree: self.tree_cost(&nodes), nodes, dag, lower_bound, optimal })
    }

    /// The nodes that `choices` picks below the roots, children first. It is an error if one is
    /// missing, is in another class, or is part of a cycle.
    pub fn check(&self, choices: &[Option<u32>]) -> Result<Vec<u32>, Error> {
        #[derive(Clone, Copy)]
        enum Visit {
            New,
            Entered,
            Done,
        }
        let mut visits = vec![Visit::New; self.class_count()];
        let (mut order, mut stack) = (Vec::with_capacity(16), Vec::with_capacity(16));
        stack.extend(self.roots().iter().rev().map(|&root| (root, false)));
        while let Some((class, are_children_done)) = stack.pop() {
            let is_member = |node: &u32| self.nodes().contains(node) && self.class_of(*node) == class;
            let choice = choices.get(class as usize).copied().flatten();
            let node = choice.filter(is_member).ok_or(Error::NoChoice(class))?;
            let visit = &mut visits[class as usize];
            match visit {
                Visit::New => {
                    *visit = Visit::Entered;
                    stack.push((class, true));
                    stack.extend(self.children(node).iter().rev().map(|&child| (child, false)));
                }
                Visit::Entered if are_children_done => {
                    *visit = Visit::Done;
                    order.push(node);
                }
                Visit::Entered => return Err(Error::Cycle(class)),
                Visit::Done => {}
            }
        }
        Ok(order)
    }

    fn root_without_term(&self) -> Option<u32> {
        let choices = Tree.extract(self, &mut Budget::unlimited()).choices;
        self.roots().iter().copied().find(|&root| choices[root as usize].is_none())
    }

    /// Carries the error of each addition along, so that large costs of both signs lose no small ones.
    pub(crate) fn dag_cost(&self, nodes: &[u32]) -> f64 {
        let (sum, lost) = nodes.iter().fold((0.0, 0.0), |(sum, lost): (f64, f64), &node| {
            let (cost, next) = (self.cost(node), sum + self.cost(node));
            (next, lost + if sum.abs() >= cost.abs() { sum - next + cost } else { cost - next + sum })
        });
        sum + lost
    }

    fn rounding(&self, nodes: &[u32]) -> f64 {
        nodes.iter().map(|&node| ROUNDING * self.cost(node).abs()).sum()
    }

    fn tree_cost(&self, nodes: &[u32]) -> f64 {
        let mut totals = vec![0.0; self.class_count()];
        let sum =
            |totals: &[f64], classes: &[u32]| classes.iter().fold(0.0, |sum, &it| sum + totals[it as usize]);
        for &node in nodes {
            totals[self.class_of(node) as usize] = self.cost(node) + sum(&totals, self.children(node));
        }
        sum(&totals, self.roots())
    }
}
