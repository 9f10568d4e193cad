//! Puts recordings into the page, as JSON that its scripts read.

use std::collections::BTreeMap;

use egret_egraph::Stop;
use egret_egraph::recording::{Frame, Pick, Recording};
use serde_json::{Value, json};

use crate::cli::optimise::Optimiser;
use crate::cli::stats::limit_name;

/// A page holds so many e-nodes, counted once for each iteration. That is some ten megabytes.
const MAX_WEIGHT: usize = 400_000;

/// So many of the functions that do not fit are named.
const MAX_NAMED: usize = 20;

pub fn write(title: &str, recordings: &[&Recording], optimiser: &Optimiser) -> String {
    let weight = |it: &&Recording| it.frames.iter().map(|frame| frame.classes.len()).sum::<usize>();
    let (mut kept, mut left_out, mut total) = (Vec::new(), Vec::new(), 0);
    for passes in recordings.chunk_by(|a, b| a.function == b.function) {
        let more: usize = passes.iter().map(weight).sum();
        if kept.is_empty() || total + more <= MAX_WEIGHT {
            kept.extend(passes.iter().enumerate().map(|(pass, &recording)| (pass + 1, recording)));
            total += more;
        } else {
            left_out.push(&passes[0].function);
        }
    }
    if !left_out.is_empty() {
        egret_ir::tell_line!(
            "note: {} function(s) do not fit on the page; --function picks others",
            left_out.len()
        );
    }
    let mut rules = BTreeMap::new();
    for step in kept.iter().flat_map(|(_, recording)| &recording.steps) {
        rules.entry(step.rule).or_insert_with(|| rule(optimiser, step.rule));
    }
    let data = json!({
        "title": title,
        "saturations": kept.iter().map(|&(pass, it)| saturation(pass, it)).collect::<Value>(),
        "rules": rules,
        "leftOut": {"count": left_out.len(), "names": &left_out[..left_out.len().min(MAX_NAMED)]},
    });
    let script = [include_str!("model.js"), include_str!("drawing.js"), include_str!("panels.js")].concat();
    // Without a `<`, no name can end the element that holds it. It goes in last, so that no name is replaced.
    include_str!("page.html")
        .replace("/*STYLE*/", include_str!("page.css"))
        .replace("/*SCRIPT*/", &script)
        .replace("/*DATA*/", &data.to_string().replace('<', "\\u003c"))
}

fn rule(optimiser: &Optimiser, number: usize) -> Value {
    let (proved, library) = (optimiser.rules[number], optimiser.library);
    let rule = proved.rule();
    let guards = rule.show_guards(0..rule.guards().len());
    let guards: String = guards.iter().map(|guard| format!(":when {guard}\n")).collect();
    json!({
        "name": rule.name(),
        "place": rule.place(),
        "text": format!("{}\n{guards}=> {}", rule.show(library, rule.left()), rule.show(library, rule.right())),
        "variables": rule.variables().iter().map(|variable| &variable.name[..]).collect::<Value>(),
    })
}

fn saturation(pass: usize, recording: &Recording) -> Value {
    let nodes = recording.nodes.iter().map(|it| json!([it.label, it.ty, it.cost, it.children]));
    let steps = recording
        .steps
        .iter()
        .map(|it| json!([it.rule, it.ends, it.is_union, [it.made.start, it.made.end], it.bindings]));
    json!({
        "function": recording.function,
        "pass": pass,
        "limit": (recording.stop != Stop::Saturated).then(|| limit_name(recording.stop)),
        "nodes": nodes.collect::<Value>(),
        "values": recording.values,
        "roots": recording.roots,
        "steps": steps.collect::<Value>(),
        "frames": recording.frames.iter().map(frame).collect::<Value>(),
    })
}

fn frame(frame: &Frame) -> Value {
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for &(class, pick) in &frame.picks {
        match pick {
            Pick::Node(node) => nodes.push([class, node]),
            Pick::Edge(to) => edges.push([class, to]),
        }
    }
    json!({
        "classes": frame.classes, "hidden": frame.hidden, "repeated": frame.repeated, "edges": frame.edges,
        "pickedNodes": nodes, "pickedEdges": edges, "cost": frame.cost, "steps": frame.steps,
    })
}
