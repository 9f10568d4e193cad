//! A circuit of shared gates, decided by the SAT solver CaDiCaL.

use std::time::Instant;

use cadical_sys::{CaDiCal, Status, Terminator};
use rustc_hash::FxHashMap;

use super::Answer;
use super::circuit::{Circuit, Inputs, model_of};
use crate::term::{Symbol, Term, Terms};
use egret_rules::logic::{Gates, HIGH, LOW, Wire};

/// A larger circuit is not built.
const MAX_GATES: usize = 4_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    Low,
    Input(Symbol, u32),
    And(Wire, Wire),
    Xor(Wire, Wire),
    Choice(Wire, Wire, Wire),
}

struct Netlist {
    gates: Vec<Gate>,
    wires: FxHashMap<Gate, Wire>,
}

impl Netlist {
    fn gate(&mut self, gate: Gate) -> Wire {
        *self.wires.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            (self.gates.len() as Wire - 1) << 1
        })
    }
}

impl Inputs for Netlist {
    type Gates = Self;

    fn input(&mut self, symbol: Symbol, bit: u32) -> Wire {
        self.gate(Gate::Input(symbol, bit))
    }

    fn gates(&mut self) -> &mut Self {
        self
    }
}

impl Gates for Netlist {
    fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (HIGH, other) => other,
            (a, b) if a == LOW || a == b ^ 1 => LOW,
            (a, b) if a == b => a,
            (a, b) => self.gate(Gate::And(a, b)),
        }
    }

    fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let plain = match (a.min(b) & !1, a.max(b) & !1) {
            (a, b) if a == LOW || a == b => a ^ b,
            (a, b) => self.gate(Gate::Xor(a, b)),
        };
        plain ^ (a ^ b) & 1
    }

    fn choose(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        let (f, mut g, mut h) =
            if condition & 1 == 0 { (condition, then, otherwise) } else { (condition ^ 1, otherwise, then) };
        if g >> 1 == f >> 1 {
            g ^= f ^ HIGH;
        }
        if h >> 1 == f >> 1 {
            h ^= f;
        }
        match (g, h) {
            _ if f == LOW || g == h => h,
            (LOW | HIGH, _) => self.and(f ^ 1, h ^ g) ^ g,
            (_, LOW | HIGH) => self.and(f, g ^ h) ^ h,
            _ if g == h ^ 1 => self.xor(f, h),
            _ => self.gate(Gate::Choice(f, g & !1, h ^ g & 1)) ^ g & 1,
        }
    }

    fn is_exhausted(&self) -> bool {
        self.gates.len() > MAX_GATES
    }
}

struct Deadline(Instant);

impl Terminator for Deadline {
    fn terminated(&mut self) -> bool {
        Instant::now() >= self.0
    }
}

/// Decides `goal` within this many conflicts.
pub(super) fn decide(terms: &Terms, goal: Term, conflicts: u64, deadline: Instant) -> Answer {
    let mut circuit = Circuit::new(Netlist { gates: vec![Gate::Low], wires: FxHashMap::default() });
    let root = match circuit.word(terms, goal).map(|word| word[0]) {
        None => return Answer::Unknown,
        Some(LOW) => return Answer::Impossible,
        Some(HIGH) => return Answer::Found(Default::default()),
        Some(root) => root,
    };
    let gates = circuit.inputs.gates;
    let variables = number_used(&gates, root);
    let literal = |wire: Wire| variables[wire as usize >> 1] * if wire & 1 == 0 { 1 } else { -1 };
    let mut solver = CaDiCal::new();
    solver.declare_more_variables(variables.iter().copied().max().unwrap_or(0));
    for (&gate, &out) in gates.iter().zip(&variables).filter(|(_, variable)| **variable != 0) {
        let mut add = |clause: &[i32]| solver.clause6(clause);
        match gate {
            Gate::Low | Gate::Input(..) => {}
            Gate::And(a, b) => {
                let (a, b) = (literal(a), literal(b));
                [&[-out, a][..], &[-out, b], &[out, -a, -b]].into_iter().for_each(add);
            }
            Gate::Xor(a, b) => {
                let (a, b) = (literal(a), literal(b));
                [[-out, a, b], [-out, -a, -b], [out, -a, b], [out, a, -b]].iter().for_each(|it| add(it));
            }
            Gate::Choice(f, g, h) => {
                let (f, g, h) = (literal(f), literal(g), literal(h));
                let clauses =
                    [[-out, -f, g], [-out, f, h], [out, -f, -g], [out, f, -h], [-out, g, h], [out, -g, -h]];
                clauses.iter().for_each(|it| add(it));
            }
        }
    }
    solver.clause1(literal(root));
    solver.limit("conflicts", i32::try_from(conflicts).unwrap_or(-1));
    solver.connect_terminator(Deadline(deadline));
    match solver.solve() {
        Status::UNSATISFIABLE => Answer::Impossible,
        Status::UNKNOWN => Answer::Unknown,
        Status::SATISFIABLE => Answer::Found(model_of(gates.iter().zip(&variables).filter_map(
            |(gate, &variable)| match *gate {
                Gate::Input(symbol, bit) if variable != 0 && solver.val(variable) > 0 => Some((symbol, bit)),
                _ => None,
            },
        ))),
    }
}

/// A variable for each gate that `root` depends on, and 0 for the others.
fn number_used(gates: &[Gate], root: Wire) -> Vec<i32> {
    let mut variables = vec![0; gates.len()];
    variables[root as usize >> 1] = 1;
    for (position, gate) in gates.iter().enumerate().rev() {
        let inputs = match *gate {
            _ if variables[position] == 0 => continue,
            Gate::Low | Gate::Input(..) => continue,
            Gate::And(a, b) | Gate::Xor(a, b) => [a, b, b],
            Gate::Choice(f, g, h) => [f, g, h],
        };
        inputs.into_iter().for_each(|wire| variables[wire as usize >> 1] = 1);
    }
    variables
        .iter_mut()
        .filter(|used| **used != 0)
        .zip(1..)
        .for_each(|(variable, number)| *variable = number);
    variables
}
