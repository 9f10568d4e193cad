//! The text of `--stats`, and the object of `--stats-json`.

use std::cmp::Reverse;

use egret_egraph::{Stats, Stop};
use egret_rules::ProvedRule;
use serde_json::{Value, json};

/// That of the object of `--stats-json`.
const JSON_VERSION: u32 = 1;

/// Where the rules on tensors count their graphs that met a limit.
const TENSOR_LIMIT: &str = "tensor-graph-at-its-limit";

/// How many of the built-in rules are shown. A user's rules always are.
const BUSIEST: usize = 10;

/// The user's rules are those of `rules` from `first_users` on.
pub fn describe(stats: &Stats, rules: &[ProvedRule], first_users: usize) -> String {
    let stops = stats.stops.iter().filter(|(stop, _)| **stop != Stop::Saturated);
    let mut stops: Vec<String> =
        stops.map(|(&stop, count)| format!("{} in {count} function(s)", limit_name(stop))).collect();
    stops.extend(
        stats.built_in.get(TENSOR_LIMIT).map(|count| format!("the limits on tensors in {count} graph(s)")),
    );
    let mut lines = vec![
        format!("functions     {} ({} improved)", stats.stops.values().sum::<usize>(), stats.improved),
        format!("instructions  {} -> {}", stats.before, stats.after),
        format!(
            "stopped by    {}",
            if stops.is_empty() { "no limit: all saturated".to_owned() } else { stops.join(", ") }
        ),
        format!(
            "e-graphs      {} nodes, {} edges, {} rounds, {} matches",
            stats.nodes, stats.edges, stats.iterations, stats.matches
        ),
        format!(
            "time          {:.1?} saturating, {:.1?} searching, {:.1?} extracting, placing and the rest",
            stats.saturation_time, stats.search_time, stats.placement_time
        ),
        format!("elapsed       {:.1?} in the optimiser itself", stats.elapsed),
        format!("rules         {} ({} fired)", rules.len(), stats.applications.len()),
    ];
    let mut busiest: Vec<usize> =
        stats.applications.keys().copied().filter(|&rule| rule < first_users).collect();
    busiest.sort_by_key(|rule| Reverse(stats.applications[rule]));
    for rule in (first_users..rules.len()).chain(busiest.into_iter().take(BUSIEST)) {
        lines.push(format!(
            "{:12}  {}",
            stats.applications.get(&rule).unwrap_or(&0),
            rules[rule].rule().name()
        ));
    }
    lines.extend((!stats.tensor_rules.is_empty()).then(|| "rules on tensors".to_owned()));
    lines.extend(stats.tensor_rules.iter().map(|(name, count)| format!("{count:12}  {name}")));
    let others: Vec<_> = stats.built_in.iter().filter(|it| *it.0 != TENSOR_LIMIT).collect();
    lines.extend((!others.is_empty()).then(|| "other changes".to_owned()));
    lines.extend(others.iter().map(|(name, count)| format!("{count:12}  {name}")));
    lines.join("\n") + "\n"
}

pub fn as_json(stats: &Stats, rules: &[ProvedRule]) -> Value {
    let named = |(&rule, &count): (&usize, &usize)| (rules[rule].rule().name().to_owned(), count.into());
    let functions = stats.stops.values().sum::<usize>();
    json!({
        "version": JSON_VERSION,
        "functions": functions,
        "improved": stats.improved,
        "limited": functions - stats.stops.get(&Stop::Saturated).unwrap_or(&0),
        "instructions_before": stats.before,
        "instructions": stats.after,
        "cost_before": stats.cost_before,
        "cost": stats.cost_after,
        "nodes": stats.nodes,
        "edges": stats.edges,
        "iterations": stats.iterations,
        "matches": stats.matches,
        "rules": rules.len(),
        "rules_fired": stats.applications.len(),
        "saturation_seconds": stats.saturation_time.as_secs_f64(),
        "search_seconds": stats.search_time.as_secs_f64(),
        "placement_seconds": stats.placement_time.as_secs_f64(),
        "elapsed_seconds": stats.elapsed.as_secs_f64(),
        "applications": Value::Object(stats.applications.iter().map(named).collect()),
        "changes": stats.built_in,
        "growth": stats.growth,
    })
}

pub fn limit_name(stop: Stop) -> &'static str {
    match stop {
        Stop::IterationLimit => "the iteration limit",
        Stop::NodeLimit => "the node limit",
        _ => "the match limit",
    }
}
