//! Writes the built-in cost models into a folder, from what LLVM makes of one small function for each entry.

mod probes;
mod ptx;

use std::io;
use std::path::PathBuf;

use egret_bench::Machine;
use probes::Probe;

/// Throughput, latency and size.
type Figures = [f64; 3];

/// What a call of a library routine adds, since neither model can see into it.
const CALL: Figures = [30.0, 60.0, 0.0];

/// `llvm-mca` prints a throughput to one decimal, so it is asked about this many copies.
const COPIES: usize = 6;

fn main() -> io::Result<()> {
    let folder =
        std::env::args_os().nth(1).ok_or_else(|| io::Error::other("usage: derive-targets FOLDER"))?;
    for machine in Machine::ALL {
        let probes = probes::all(machine.vector_bits);
        let module: String =
            probes.iter().enumerate().map(|(number, probe)| probe.function(number)).collect();
        let code = machine.compile(&module)?;
        if code.len() != probes.len() {
            return Err(io::Error::other(format!("llc made {} of {} functions", code.len(), probes.len())));
        }
        let figures = match machine.processor {
            Some(_) => simulate(&machine, &code)?,
            None => code.iter().map(|function| ptx::figures(function)).collect(),
        };
        let path = PathBuf::from(&folder).join(format!("{}.target", machine.name));
        std::fs::write(&path, heading(&machine) + &table(&probes, &figures))?;
        eprintln!("wrote {}", path.display());
    }
    Ok(())
}

/// The first function is an addition, which by definition has a latency of 1.
fn simulate(machine: &Machine, code: &[Vec<String>]) -> io::Result<Vec<Figures>> {
    let chain =
        |function: &Vec<String>| function.iter().filter(|it| !is_call(it)).cloned().collect::<Vec<_>>();
    let work: Vec<Vec<String>> = code.iter().map(|function| work(function)).collect();
    let has_work = |&(number, _): &(usize, _)| !work[number].is_empty();
    let chains: Vec<_> = code.iter().map(chain).enumerate().filter(has_work).map(|it| it.1).collect();
    let repeat = |run: &Vec<String>| run.iter().cycle().take(COPIES * run.len()).cloned().collect();
    let repeated: Vec<Vec<String>> = work.iter().filter(|run| !run.is_empty()).map(repeat).collect();
    let (once, often) = (machine.simulate(&chains, 1)?, machine.simulate(&repeated, 1)?);
    let mut results = once.iter().zip(often);
    let figures = |(work, function): (&Vec<String>, &Vec<String>)| {
        let calls = function.iter().filter(|line| is_call(line)).count() as f64;
        let result = if work.is_empty() { None } else { results.next() };
        let (throughput, latency) = result.map_or((0.0, 0.0), |(chain, copies)| {
            (copies.throughput / COPIES as f64, (chain.cycles - once[0].cycles + 1.0).max(0.0))
        });
        [throughput + calls * CALL[0], latency + calls * CALL[1], work.len() as f64 + calls]
    };
    Ok(work.iter().zip(code).map(figures).collect())
}

/// The instructions that the op itself needs. A copy is the calling convention's, unless a branch guards it.
fn work(function: &[String]) -> Vec<String> {
    let has_branch = function.iter().any(|line| line.contains(".LBB"));
    let is_needed = |line: &&String| !is_call(line) && (has_branch || !is_copy(line));
    // x86 has slower encodings for an immediate with the accumulator, which only results are bound to.
    let elsewhere = |line: &String| match line.contains('$') {
        true => line
            .replace("%eax", "%r11d")
            .replace("%rax", "%r11")
            .replace("%ax", "%r11w")
            .replace("%al", "%r11b"),
        false => line.clone(),
    };
    function.iter().filter(is_needed).map(elsewhere).collect()
}

fn is_copy(line: &str) -> bool {
    let words: Vec<&str> = line.split([' ', ',']).filter(|word| !word.is_empty()).take(3).collect();
    let is_register =
        |word: &str| word.starts_with(['%', 'x', 'w', 'v', 'a', 'f']) && !word.contains(['[', '(']);
    let moves =
        ["movl", "movq", "movaps", "movapd", "movdqa", "mov", "mv", "fmv.s", "fmv.d", "v_mov_b32_e32"];
    matches!(words[..], [mnemonic, a, b] if moves.contains(&mnemonic) && is_register(a) && is_register(b))
}

fn is_call(line: &str) -> bool {
    let mnemonic = line.split(' ').next().unwrap_or_default();
    let leaves = ["jmp", "b"].contains(&mnemonic) && !line.contains(".L");
    leaves || ["callq", "bl", "call", "tail", "s_swappc_b64"].contains(&mnemonic)
}

fn heading(machine: &Machine) -> String {
    let Machine { triple, instructions, vector_bits, .. } = machine;
    let source = match machine.processor {
        Some(processor) => {
            format!("Figures: llvm-mca-22 -mcpu={processor}, in cycles, cycles and instructions.")
        }
        None => ptx::SOURCE.to_owned(),
    };
    // Only RV64GC has no conditional move. Elsewhere arithmetic for a `select` just fills the graph.
    let rules = match machine.name {
        "riscv64" => "divide-* multiply-* shifts-for-* branchless-* fuse-*",
        _ => "divide-* multiply-* shifts-for-* fuse-*",
    };
    format!(
        "# Written by scripts/derive-targets. docs/targets.md describes the format and the method.
# Code: llc-22 -O2 -mtriple={triple} {instructions}
# {source}
version 1
objective throughput
loop-weight 8
least-gain 2
vector-bits {vector_bits}
rules {rules}

# op, type and operands = throughput, latency, size
phi * = 0 0 0
freeze * = 0 0 0
"
    )
}

/// A special case is left out if it costs what the general entry and all earlier special ones do.
fn table(probes: &[Probe], figures: &[Figures]) -> String {
    let mut kept: Vec<(&Probe, String)> = Vec::new();
    for (probe, figures) in probes.iter().zip(figures) {
        let shown = figures.map(|figure| ((figure * 100.0).round() / 100.0).to_string()).join(" ");
        let earlier: Vec<_> =
            kept.iter().filter(|it| (&it.0.op, &it.0.ty) == (&probe.op, &probe.ty)).collect();
        let has_general = earlier.iter().any(|it| it.0.operands.is_empty());
        if !has_general || probe.operands.contains('[') || earlier.iter().any(|it| it.1 != shown) {
            kept.push((probe, shown));
        }
    }
    kept.sort_by_key(|(probe, _)| &probe.op);
    let line = |(probe, shown): &(&Probe, String)| {
        format!("{} = {shown}\n", format!("{} {} {}", probe.op, probe.ty, probe.operands).trim_end())
    };
    kept.iter().map(line).collect()
}
