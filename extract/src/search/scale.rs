//! Turns costs into integers, so that no proof rests on a tolerance.

use super::graph::Graph;
use crate::Problem;

/// No choice costs more than 2 to this power in units, which leaves room to add a few such sums.
pub(super) const BITS: i32 = 57;

const MAX_DECIMALS: i32 = 9;

/// An integer cost `n` stands for `n * numerator / denominator`.
pub(super) struct Scale {
    numerator: f64,
    denominator: f64,
    /// If not, some costs were rounded down, which keeps lower bounds valid.
    pub is_exact: bool,
    /// Whether all costs were whole numbers before that.
    pub is_whole: bool,
}

impl Scale {
    /// Gives the nodes of `graph` their costs, or `None` if their sum overflows.
    pub fn apply(problem: &Problem, graph: &mut Graph) -> Option<Self> {
        let costs: Vec<f64> = graph.nodes.iter().map(|node| problem.cost(node.origin)).collect();
        let dearest = |class| graph.members(class).map(|node| costs[node as usize].abs()).fold(0.0, f64::max);
        let total = Some(graph.classes().map(dearest).sum::<f64>()).filter(|total| total.is_finite())?;
        let decimal = (0..=MAX_DECIMALS).map(|decimals| 10u64.pow(decimals as u32) as f64).find(|&power| {
            total * power < 2f64.powi(52) && costs.iter().all(|&cost| (cost * power).round() / power == cost)
        });
        // The least power of two above the total, from its bits, since `log2` differs between machines.
        let unit = f64::from_bits(((total.to_bits() >> 52).saturating_sub(BITS as u64 - 1).max(1)) << 52);
        let mut is_exact = true;
        for (node, &cost) in graph.nodes.iter_mut().zip(&costs) {
            node.cost = match decimal {
                Some(power) => (cost * power).round() as i64,
                // A tiny negative quotient may underflow to zero.
                None => ((cost / unit).floor() as i64).min(if cost < 0.0 { -1 } else { i64::MAX }),
            };
            is_exact &= decimal.is_some() || node.cost as f64 * unit == cost;
        }
        let common = common_divisor(graph).max(1);
        graph.nodes.iter_mut().for_each(|node| node.cost /= common);
        let numerator = common as f64 * if decimal.is_some() { 1.0 } else { unit };
        let is_whole = costs.iter().all(|cost| cost.fract() == 0.0);
        Some(Self { numerator, denominator: decimal.unwrap_or(1.0), is_exact, is_whole })
    }

    pub fn to_real(&self, cost: i64) -> f64 {
        cost as f64 * self.numerator / self.denominator
    }
}

/// Of all costs, so also of any two choices' difference. It is 0 if all are.
pub(super) fn common_divisor(graph: &Graph) -> i64 {
    let mut divisor = 0;
    for node in &graph.nodes {
        let mut rest = node.cost.abs();
        while divisor != 0 {
            (rest, divisor) = (divisor, rest % divisor);
        }
        divisor = rest;
        if divisor == 1 {
            break;
        }
    }
    divisor
}
