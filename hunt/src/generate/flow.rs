//! Any graph of blocks: with loops that have several entries, repeated edges, and blocks that never run.

use egret_ir::Dominators;
use egret_rules::Scalar;
use fastrand::Rng;

use super::Family;
use super::writer::{BOOL, HALF, Value, Writer};

#[derive(Default)]
struct Block {
    /// Each with its instruction up to the incoming values.
    phis: Vec<(Value, String)>,
    lines: Vec<String>,
    end: String,
    /// What is in scope at its end.
    scope: Vec<Value>,
}

struct Graph {
    successors: Vec<Vec<usize>>,
    /// With a predecessor once for each edge from it.
    predecessors: Vec<Vec<usize>>,
    dominators: Dominators,
}

/// A block that can be reached can be so by edges that go forward.
fn graph(writer: &mut Writer, count: usize) -> Graph {
    let (mut successors, has_loops) = (vec![Vec::new(); count], writer.one_in(2));
    for block in 1..count {
        if !writer.one_in(24) {
            successors[block - writer.random.usize(1..=block.min(2))].push(block);
        }
    }
    for (block, next) in successors.iter_mut().enumerate() {
        let goes_back = has_loops && block > 0 && next.len() < 2 && writer.one_in(3);
        let wants_more = if next.is_empty() { !writer.one_in(6) } else { !goes_back && writer.one_in(4) };
        if block + 1 < count && wants_more {
            next.push(writer.random.usize(block + 1..=count).min(count - 1));
        }
        if goes_back && (!next.is_empty() || writer.one_in(3)) {
            next.insert(0, writer.random.usize(1..=block));
        }
    }
    let edges =
        || successors.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |&to| (from, to)));
    let mut predecessors = vec![Vec::new(); count];
    edges().for_each(|(from, to)| predecessors[to].push(from));
    let dominators = Dominators::new(count, edges().map(|(from, to)| (from as u32, to as u32)));
    Graph { successors, predecessors, dominators }
}

pub fn function(mut writer: Writer, count: usize, seed: u64) -> String {
    let (graph, parameters) = (graph(&mut writer, count), parameters(&mut writer));
    let result = if writer.theme.family == Family::Floats { HALF } else { writer.integer_type() };
    let (outermost, mut blocks) = (writer.scope.clone(), Vec::<Block>::new());
    for number in 0..count {
        // A dominator comes later only where the one way in from before is from a block that never runs.
        let parent = graph.dominators.parent(number as u32).and_then(|parent| blocks.get(parent as usize));
        writer.scope = parent.map_or(&outermost, |parent| &parent.scope).clone();
        blocks.push(block(&mut writer, &graph, number, result));
    }
    let phis: Vec<_> = (0..count).map(|number| join(&mut writer, &graph, &mut blocks, number)).collect();
    let mut text = format!("define {} @f{seed}({parameters}) {{\n", writer.ty(result));
    for (number, (block, phis)) in blocks.into_iter().zip(phis).enumerate() {
        text += &format!("b{number}:\n");
        text.extend(phis.into_iter().chain(block.lines).chain([block.end]).map(|line| format!("  {line}\n")));
    }
    text + "}\n"
}

fn parameters(writer: &mut Writer) -> String {
    let (narrow, family) = (writer.narrow(), writer.theme.family);
    let mut all = vec![("%c", BOOL), ("%x", narrow)];
    all.extend(if family == Family::Floats {
        vec![("%y", HALF), ("%z", HALF)]
    } else {
        vec![("%y", narrow)]
    });
    let declare = |(name, ty): (&str, Scalar)| {
        writer.admit(ty, name);
        let promise = match (writer.word("||| noundef| noundef|bounds"), ty) {
            ("bounds", BOOL) => String::new(),
            ("bounds", HALF) => writer.word(" nofpclass(nan)| nofpclass(nzero inf)").to_owned(),
            ("bounds", _) => format!(" range({ty} {})", writer.word("0, -2|1, 0|-1, 1")),
            (other, _) => other.to_owned(),
        };
        format!("{}{promise} {name}", writer.ty(ty))
    };
    let mut declared: Vec<String> = all.into_iter().map(declare).collect();
    if family == Family::Memory {
        declared.push(format!("ptr{} %p, ptr{} %q", writer.word("||| noalias"), writer.word("||| nonnull")));
    }
    declared.join(", ")
}

fn block(writer: &mut Writer, graph: &Graph, number: usize, result: Scalar) -> Block {
    let (start, edges, mut phis) = (writer.scope.len(), &graph.predecessors[number], Vec::new());
    let is_memory = writer.theme.family == Family::Memory;
    if number == 0 && is_memory {
        writer.objects();
    }
    let count = if edges.len() > 1 {
        writer.pick(&[0, 1, 1, 2, 2, 3])
    } else {
        edges.len() * writer.pick(&[0, 0, 0, 1])
    };
    for _ in 0..count {
        let ty = if is_memory && writer.one_in(4) { Scalar::Pointer } else { writer.any_type() };
        let (name, flags) = (writer.name(), if ty == HALF { writer.fast_math() } else { String::new() });
        writer.admit(ty, &name);
        let head = format!("{name} = phi{flags} {}", writer.ty(ty));
        phis.push((Value { name, ty, twin: None }, head));
    }
    if is_header(graph, number) {
        writer.emit(format!("%rounds{number} = add i2 %round{number}, 1"));
        writer.emit(format!("%again{number} = icmp ult i2 %rounds{number}, 2"));
    }
    let most = if is_memory { writer.pick(&[4, 6, 9]) + 3 * usize::from(writer.theme.is_plain) } else { 7 };
    let statements = writer.random.usize(most / 3..=most).div_ceil(graph.successors.len().min(4));
    (0..statements - usize::from(number > 0 && writer.one_in(3))).for_each(|_| writer.statement());
    let returned = graph.successors[number].is_empty().then(|| writer.value(result));
    let end = match returned {
        Some(_) if number > 0 && writer.one_in(10) => "unreachable".to_owned(),
        Some(value) => format!("ret {} {value}", writer.ty(result)),
        None => jump(writer, graph, number),
    };
    writer.observe(start);
    if end.starts_with("ret") && graph.dominators.is_reachable(number as u32) {
        writer.release();
    }
    Block { phis, lines: std::mem::take(&mut writer.lines), end, scope: writer.scope.clone() }
}

fn is_header(graph: &Graph, number: usize) -> bool {
    graph.predecessors[number].iter().any(|&from| from >= number)
}

fn is_back_edge(graph: &Graph, from: usize, to: usize) -> bool {
    to <= from
        && graph.dominators.is_reachable(from as u32)
        && graph.dominators.dominates(to as u32, from as u32)
}

/// Most loops count their rounds, and end after the second.
fn jump(writer: &mut Writer, graph: &Graph, number: usize) -> String {
    match graph.successors[number][..] {
        [only] => format!("br label %b{only}"),
        [back, on] if is_back_edge(graph, number, back) && !writer.one_in(5) => {
            format!("br i1 %again{back}, label %b{back}, label %b{on}")
        }
        [yes, no] if !writer.one_in(6) => {
            format!("br i1 {}, label %b{yes}, label %b{no}", writer.condition())
        }
        ref all => {
            let ty = writer.narrow();
            let mut test = if writer.one_in(2) { writer.value(ty) } else { writer.produce(ty) };
            writer.mark_used(&test);
            if writer.theme.lanes > 0 {
                test = writer.hidden(format!("extractelement {} {test}, i32 0", writer.ty(ty)));
            }
            let first = writer.random.i32(-2..=1);
            let case =
                |(next, at): (&usize, i32)| format!(" {ty} {}, label %b{next}", (first + at + 2) % 4 - 2);
            format!(
                "switch {ty} {test}, label %b{} [{} ]",
                all[0],
                all[1..].iter().zip(0..).map(case).collect::<String>()
            )
        }
    }
}

/// The phis of a block. Its predecessors often end alike, which each does by drawing the same numbers.
fn join(writer: &mut Writer, graph: &Graph, blocks: &mut [Block], number: usize) -> Vec<String> {
    let (edges, phis) = (&graph.predecessors[number], std::mem::take(&mut blocks[number].phis));
    let parent = graph.dominators.parent(number as u32).filter(|&parent| (parent as usize) < number);
    let above = parent.map(|parent| blocks[parent as usize].scope.clone());
    let mut at_each_end = |writer: &mut Writer, are_alike: bool, write: &dyn Fn(&mut Writer) -> String| {
        let (seed, mut last) = (writer.random.u64(..), None::<(usize, String)>);
        let mut incoming = Vec::new();
        for &from in edges {
            let value = last.filter(|last| last.0 == from).map(|last| last.1).unwrap_or_else(|| {
                if are_alike {
                    writer.random = Rng::with_seed(seed);
                }
                // What is in scope in all of them is drawn alike too.
                let shared = above.as_ref().filter(|_| are_alike && writer.whims.bool());
                let shared = shared.filter(|_| graph.dominators.is_reachable(from as u32));
                writer.scope = shared.filter(|_| from < number).unwrap_or(&blocks[from].scope).clone();
                let value = write(writer);
                blocks[from].lines.append(&mut writer.lines);
                value
            });
            incoming.push(format!("[{value}, %b{from}]"));
            last = Some((from, value));
        }
        incoming.join(", ")
    };
    let mut lines = Vec::new();
    for (Value { ty, .. }, head) in phis {
        let incoming = match writer.random.u8(..8) {
            0..3 => at_each_end(writer, true, &|it| it.produce(ty)),
            3 if ty != Scalar::Pointer => at_each_end(writer, false, &|it| it.constant(ty)),
            4 => at_each_end(writer, false, &|it| if it.one_in(2) { it.produce(ty) } else { it.operand(ty) }),
            _ => at_each_end(writer, false, &|it| it.operand(ty)),
        };
        lines.push(format!("{head} {incoming}"));
    }
    if writer.theme.family == Family::Memory && edges.len() > 1 && writer.one_in(3) {
        at_each_end(writer, true, &|it| {
            let address = it.value(Scalar::Pointer);
            it.store(&address);
            address
        });
    }
    if is_header(graph, number) {
        let round = |&from: &usize| match is_back_edge(graph, from, number) {
            true => format!("[%rounds{number}, %b{from}]"),
            false => format!("[0, %b{from}]"),
        };
        lines.push(format!(
            "%round{number} = phi i2 {}",
            edges.iter().map(round).collect::<Vec<_>>().join(", ")
        ));
    }
    lines
}
