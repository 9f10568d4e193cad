//! Steps, notes and counts, as text and as JSON.

use std::time::Duration;

use egret_terms::{Admitted, Reason, Stats, Step, Stop, Term};
use serde_json::{Value, json};

/// Longer terms do not push the reasons of the others to the right.
const MAX_COLUMN: usize = 60;

/// A note names at most this many rules.
const MAX_NAMED: usize = 8;

pub fn stop_name(stop: Stop) -> &'static str {
    match stop {
        Stop::Saturated => "saturated",
        Stop::Equal => "equal",
        Stop::IterationLimit => "iteration-limit",
        Stop::NodeLimit => "node-limit",
        _ => "match-limit",
    }
}

pub fn stop_reason(stop: Stop) -> &'static str {
    match stop {
        Stop::Saturated => "no rule had anything to add",
        Stop::Equal => "the terms are equal",
        Stop::IterationLimit => "the iteration limit was met; see --iter-limit",
        Stop::NodeLimit => "the node limit was met; see --node-limit",
        _ => "a search for matches was cut short; see --node-limit",
    }
}

fn basis(rule: Admitted) -> &'static str {
    if rule.is_proved() { "proved" } else { "assumed" }
}

pub fn steps(start: &Term, steps: &[Step]) -> String {
    let lengths = steps.iter().map(|step| step.term.chars().count());
    let column = lengths.filter(|&length| length <= MAX_COLUMN).max().unwrap_or(0);
    let line = |step: &Step| {
        let direction = if step.is_reversed { " backwards" } else { "" };
        let reason = match step.reason {
            Reason::Rule { rule, has_assumed_condition, .. } => {
                let aside =
                    if has_assumed_condition && rule.is_proved() { ", on an assumed condition" } else { "" };
                format!("{}{direction} ({}, {}{aside})", rule.rule().name(), rule.rule().place(), basis(rule))
            }
            _ => format!("folding{direction}"),
        };
        format!("= {:column$}  {reason}\n", step.term)
    };
    format!("  {start}\n{}", steps.iter().map(line).collect::<String>())
}

pub fn steps_as_json(steps: &[Step]) -> Value {
    let object = |step: &Step| {
        let rule = if let Reason::Rule { rule, .. } = step.reason { Some(rule.rule()) } else { None };
        json!({
            "term": step.term, "rule": rule.map(|it| it.name()), "place": rule.map(|it| it.place()),
            "reversed": step.is_reversed, "verdict": if step.is_proved() { "proved" } else { "assumed" },
        })
    };
    steps.iter().map(object).collect()
}

/// What a user must hear even without asking.
pub fn notes(stats: &Stats, rules: &[Admitted]) -> String {
    let assumed =
        rules.iter().zip(&stats.applications).filter(|&(rule, &count)| count > 0 && !rule.is_proved());
    let names: Vec<&str> = assumed.map(|(rule, _)| rule.rule().name()).collect();
    let mut text = String::new();
    if !names.is_empty() {
        let rest = names
            .len()
            .checked_sub(MAX_NAMED + 1)
            .map_or(String::new(), |it| format!(", and {} more", it + 1));
        text +=
            &format!("note: assumed rules fired: {}{rest}\n", names[..names.len().min(MAX_NAMED)].join(", "));
    } else if stats.has_assumed {
        text += "note: a rule fired on an assumed condition\n";
    }
    if stats.stop != Stop::Saturated {
        text += &format!("note: {}\n", stop_reason(stats.stop));
    }
    text
}

pub fn stats(stats: &Stats, rules: &[Admitted], [proving, saturating, rest]: [Duration; 3]) -> String {
    let Stats { nodes, classes, iterations, matches, postponements, .. } = stats;
    let proved = rules.iter().filter(|rule| rule.is_proved()).count();
    let line = |(&rule, count): (&Admitted, &usize)| {
        format!("{count:12}  {} ({})\n", rule.rule().name(), basis(rule))
    };
    format!(
        "stopped       {}\n\
         e-graph       {nodes} nodes, {classes} classes, {iterations} rounds, {matches} matches, {postponements} postponements\n\
         time          {proving:.1?} proving, {saturating:.1?} saturating, {rest:.1?} extracting and the rest\n\
         rules         {proved} proved, {} assumed\n{}",
        stop_reason(stats.stop),
        rules.len() - proved,
        rules.iter().zip(&stats.applications).map(line).collect::<String>()
    )
}

pub fn stats_as_json(stats: &Stats) -> Value {
    let Stats { nodes, classes, iterations, matches, postponements, .. } = stats;
    json!({"nodes": nodes, "classes": classes, "iterations": iterations, "matches": matches, "postponements": postponements})
}
