//! Reference pages, made from the definitions.

use std::collections::BTreeMap;

use egret_ir::{OpDefinition, Registry};
use egret_rules::{Library, OpId, Purpose, Rule, TermKind};

use crate::custom::{Dialect, Parametric, Template, declared, dialect_of};

const SUMMARIES: [(&str, &str); 19] = [
    ("affine", "Loops, conditions and memory accesses whose bounds and indices are affine expressions."),
    ("arith", "Arithmetic, comparisons and casts on integers and floats, element by element."),
    ("bufferization", "The ops that stand between tensors and the buffers that hold them."),
    ("builtin", "The module, and the cast that stands between two conversions."),
    ("cf", "Branches between the blocks of a region."),
    ("func", "Functions, calls and returns."),
    ("gpu", "Kernels, their launches on grids of threads, and device memory."),
    ("linalg", "Loop nests over tensors or buffers, described by indexing maps and a scalar body."),
    ("llvm", "LLVM IR, as ops."),
    ("math", "Mathematical functions and bit counts, element by element."),
    ("memref", "Buffers: their allocation, views, loads and stores."),
    ("nvvm", "The ops that kernels for NVIDIA's GPUs are lowered to, beside those of `llvm`."),
    ("pdl", "Rewrite patterns, as ops."),
    ("rocdl", "The ops that kernels for AMD's GPUs are lowered to, beside those of `llvm`."),
    ("scf", "Loops and conditions whose bodies are regions."),
    ("spirv", "Compute kernels for Vulkan, an instruction of SPIR-V for each op."),
    ("tensor", "Ops that make, read and reshape immutable arrays."),
    ("ub", "Poison and unreachable code."),
    ("vector", "Ops on vectors of any rank, and their transfers to and from memory."),
];

/// The dialects of `registry` in order, each with its summary in Markdown.
pub fn dialects(registry: &Registry) -> Vec<(&str, &str)> {
    let built_in = |name| (name, SUMMARIES.iter().find(|it| it.0 == name).map_or("", |it| it.1));
    let with_ops = registry.definitions().into_iter().map(|op| built_in(dialect_of(op.name())));
    let of_files = declared::<Dialect>(registry).map(|it| (it.name.as_str(), it.summary.as_str()));
    with_ops.chain(of_files).collect::<BTreeMap<_, _>>().into_iter().collect()
}

/// The reference page of a dialect of `registry`, in Markdown, with the meanings and lowerings of `library`.
pub fn reference(registry: &Registry, library: &Library, dialect: &str) -> Option<String> {
    let (_, summary) = dialects(registry).into_iter().find(|(name, _)| *name == dialect)?;
    let mut sections = vec![format!("# The `{dialect}` dialect\n")];
    sections.extend((!summary.is_empty()).then(|| format!("{summary}\n")));
    let own = declared::<Parametric>(registry).filter(|it| dialect_of(&it.name[1..]) == dialect);
    sections.extend(own.map(Parametric::reference));
    let mut families: Vec<(String, Vec<(&OpDefinition, String)>)> = Vec::new();
    for op in registry.definitions().into_iter().filter(|op| dialect_of(op.name()) == dialect) {
        let (summary, shape) = summary_and_shape(op);
        let has_templates = |op: &OpDefinition| op.interfaces::<Template>().next().is_some();
        match families.iter_mut().find(|it| it.0 == shape && !has_templates(op) && !has_templates(it.1[0].0))
        {
            Some((_, members)) => members.push((op, summary)),
            None => families.push((shape, vec![(op, summary)])),
        }
    }
    for (shape, members) in families {
        let first = members[0].0;
        if let [_, others @ ..] = &members[..]
            && !others.is_empty()
        {
            let line = |(op, summary): &(&OpDefinition, String)| format!("| `{}` | {summary} |\n", op.name());
            let lines: String = members.iter().map(line).collect();
            let heading = format!("## `{}` and {} more", first.name(), others.len());
            sections.push(format!("{heading}\n\n| OP | summary |\n|---|---|\n{lines}\n{shape}"));
        } else {
            sections.push(first.reference());
        }
        sections.extend(meaning(members.iter().map(|it| it.0), library));
        for (text, condition) in first.interfaces::<Template>().map(Template::describe) {
            sections.push(format!("Template, which is not proved{condition}:\n\n{}", fenced("mlir", text)));
        }
    }
    Some(sections.join("\n"))
}

/// An op's section in two: its summary, fit for a table, and the rest with `OP` for its name. Ops that
/// agree in the rest share a section.
fn summary_and_shape(op: &OpDefinition) -> (String, String) {
    let text = op.reference();
    let is_shape = |part: &&str| part.starts_with("- ") || part.starts_with("```");
    let (shape, summary): (Vec<&str>, Vec<&str>) = text.split("\n\n").skip(1).partition(is_shape);
    let summary = summary.concat().trim_end().replace("\\|", "|").replace('|', "\\|");
    (summary, shape.join("\n\n").replacen(&format!("```text\n{}", op.name()), "```text\nOP", 1))
}

/// No text can close the fence early.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_start_matches(['\r', '\n']).trim_end())
}

/// The paragraphs on the meanings of `ops`, and on their lowerings.
fn meaning<'r>(ops: impl Iterator<Item = &'r OpDefinition>, library: &Library) -> Vec<String> {
    let spellings = ops.flat_map(|op| library.spellings().iter().filter(|it| it.name == op.name()));
    let (mut lines, mut defined): (Vec<String>, Vec<OpId>) = Default::default();
    for spelling in spellings {
        let names: Vec<&str> = spelling.results.iter().map(|&it| library.op(it).name()).collect();
        if !spelling.properties.is_empty() || spelling.swapped || names != [&spelling.name] {
            let properties: String =
                spelling.properties.iter().map(|(name, value)| format!(" with {name} = {value}")).collect();
            let order = if spelling.swapped { ", with the operands swapped" } else { "" };
            lines.push(format!("; {}{properties} is {}{order}", spelling.name, names.join(" and ")));
        }
        for &result in &spelling.results {
            if !defined.contains(&result) {
                defined.push(result);
                lines.push(library.op(result).text().to_owned());
            }
        }
    }
    let is_lowering = |rule: &&Rule| {
        rule.purpose() == Purpose::Lowering
            && matches!(rule.left().kind, TermKind::Op { op, .. } if defined.contains(&op))
    };
    let lowerings = library.rules().iter().filter(is_lowering).map(|rule| lowering(rule, library)).collect();
    let paragraphs =
        [("Meaning", lines), ("Lowerings", lowerings)].into_iter().filter(|(_, lines)| !lines.is_empty());
    paragraphs.map(|(title, lines)| format!("{title}:\n\n{}", fenced("lisp", &lines.join("\n")))).collect()
}

fn lowering(rule: &Rule, library: &Library) -> String {
    let guards: String =
        rule.show_guards(0..rule.guards().len()).iter().map(|guard| format!("  :when {guard}\n")).collect();
    let [left, right] = [rule.left(), rule.right()].map(|side| rule.show(library, side));
    format!("(lowering {}\n  {left}\n{guards}  => {right})", rule.name())
}
