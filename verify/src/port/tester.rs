//! Tries a draft on numbers. It can miss a counterexample, so it only guides the search.

use egret_rules::Primitive::{And, Eq, Not, Or};
use egret_rules::{Domain, Library, Outcome, Scalar, Value, mask};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::draft::{Draft, Kind};
use super::formula::{Form, Point, Widths};
use super::tape::Tape;

/// Inputs for a first look at a point. Most wrong ones fail on the first few.
pub(super) const GLANCE: u32 = 64;

/// Inputs for a point that a guard lets through.
pub(super) const SCRUTINY: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Label {
    Wrong,
    /// It is ill typed, or the left side never has a value in all its parts.
    Vacuous,
    /// It holds, but the left side has only one value.
    Flat,
    Right,
}

/// A value for each variable, where `None` is poison.
pub(super) type Row = Vec<Option<u128>>;

/// A draft at one set of widths.
struct Machine {
    tape: Tape,
    /// The registers of each variable's bits and poison, and its width. Then those of free choices.
    inputs: Vec<(usize, Option<usize>, u32)>,
    /// The registers of the symbols, and then of the holes.
    constants: Vec<usize>,
    literals: Vec<u128>,
    is_live: usize,
    is_wrong: usize,
    value: usize,
    /// Inputs that showed a point to be wrong: the latest, and then the prover's.
    telling: Vec<Row>,
}

pub(super) struct Tester<'a> {
    library: &'a Library,
    draft: Draft,
    machines: FxHashMap<Widths, Option<Machine>>,
}

/// A number that is likelier than others to tell two terms apart.
pub(super) fn draw(random: &mut Rng, width: u32, hints: &[u128]) -> u128 {
    let roll = random.u64(..);
    let position = (roll >> 8) as u32 % width;
    let hint =
        |shift: u32| hints.get((roll >> shift) as u8 as usize % hints.len().max(1)).copied().unwrap_or(0);
    let near = |value: u128| value.wrapping_add(u128::from(roll >> 56) % 3).wrapping_sub(1);
    let value = match roll % 16 {
        0 => near(0),
        1 => near(1 << (width - 1)),
        2 | 3 => position.into(),
        4 => near(1 << position),
        5 => !near(1 << position),
        6 | 7 => near(hint(40)),
        8 => near([hint(40).wrapping_sub(hint(48)), hint(40) ^ hint(48), !hint(40)][position as usize % 3]),
        9 => hint(40) << position,
        _ if width <= 56 => (roll >> 8).into(),
        _ => random.u128(..),
    };
    value & mask(width)
}

impl Machine {
    fn new(library: &Library, draft: &Draft, widths: &Widths) -> Option<Self> {
        let (mut tape, mut inputs, mut literals) = (Tape::default(), Vec::new(), Vec::new());
        let (no, mut applies) = (tape.constant(1, 0), tape.constant(1, 1));
        let constants: Vec<usize> =
            (0..draft.symbols.len() + draft.holes.len()).map(|_| tape.input()).collect();
        // Only a lazy op can hide the poison of a variable.
        let is_lazy = draft.ops().any(|(_, op, _)| library.op(op).is_lazy());
        let mut variables = Vec::new();
        for (number, variable) in draft.variables.iter().enumerate() {
            let (mut bits, width) = (tape.input(), widths[variable.class]);
            let poison = (is_lazy && !variable.is_defined).then(|| tape.input());
            inputs.push((bits, poison, width));
            let facts = draft.symbols.iter().zip(&constants).filter_map(|(symbol, &claim)| {
                symbol.fact.filter(|fact| fact.1 == number).map(|(bound, _)| (bound.clamp(), claim))
            });
            facts.clone().for_each(|(clamp, claim)| bits = tape.apply(clamp, width, width, &[bits, claim]));
            for (clamp, claim) in facts {
                let clamped = tape.apply(clamp, width, width, &[bits, claim]);
                let holds = tape.apply(Eq, width, 1, &[bits, clamped]);
                applies = tape.logic(And, &[applies, holds]);
            }
            variables.push(Value::integer(bits, poison.unwrap_or(no)));
        }
        let scalar = |part: usize| Scalar::Int(widths[draft.parts[part].class] as u16);
        let mut outcomes: Vec<Outcome<usize>> = Vec::new();
        for (number, part) in draft.parts.iter().enumerate() {
            let (width, mut undefined) = (widths[part.class], no);
            let value = match &part.kind {
                Kind::Variable(variable) => variables[*variable].clone(),
                Kind::Hole(hole) => Value::integer(constants[draft.symbols.len() + hole], no),
                Kind::Poison => Value::integer(no, tape.constant(1, 1)),
                Kind::Constant(formula) => match formula.form {
                    Form::Symbol(symbol) => Value::integer(constants[symbol], no),
                    _ => {
                        literals
                            .push(formula.evaluate(&Point { widths: widths.clone(), values: [][..].into() }));
                        Value::integer(tape.constant(width, literals[literals.len() - 1]), no)
                    }
                },
                Kind::Op(op, flags) => {
                    let (op, types) = (library.op(*op), part.operands.iter().map(|&it| scalar(it)));
                    let types = op.instantiate(&types.collect::<Vec<_>>(), scalar(number))?;
                    let flags: Vec<_> =
                        (0..op.flags().len()).map(|bit| tape.constant(1, (flags >> bit).into())).collect();
                    let operands: Vec<_> =
                        part.operands.iter().map(|&it| outcomes[it].value.clone()).collect();
                    let choice = op.has_choice().then(|| Value::integer(tape.input(), no));
                    inputs.extend(choice.as_ref().map(|choice| (choice.bits, None, width)));
                    let outcome = op.evaluate(&mut tape, &types, &flags, &operands, choice.as_ref());
                    let below = part.operands.iter().map(|&operand| outcomes[operand].undefined);
                    undefined = below.fold(outcome.undefined, |all, one| tape.logic(Or, &[all, one]));
                    outcome.value
                }
            };
            outcomes.push(Outcome { value, undefined });
        }
        let (left, right) = (&outcomes[draft.left], &outcomes[draft.right()]);
        let and_not = |tape: &mut Tape, a, b| {
            let negated = tape.logic(Not, &[b]);
            tape.logic(And, &[a, negated])
        };
        let runs = and_not(&mut tape, applies, left.undefined);
        let is_live = and_not(&mut tape, runs, left.value.poison);
        let is_same = tape.apply(Eq, scalar(draft.left).width(), 1, &[left.value.bits, right.value.bits]);
        let agrees = and_not(&mut tape, is_same, right.value.poison);
        let faults = [and_not(&mut tape, is_live, agrees), tape.logic(And, &[runs, right.undefined])];
        // A point where a part of the left side is always poison, as a shift that is too far, is of no interest.
        let parts =
            outcomes[..draft.left].iter().zip(&draft.parts).filter(|(_, part)| part.kind != Kind::Poison);
        let is_live = parts.fold(is_live, |all, (outcome, _)| and_not(&mut tape, all, outcome.value.poison));
        let (is_wrong, value) = (tape.logic(Or, &faults), left.value.bits);
        Some(Self { tape, inputs, constants, literals, is_live, is_wrong, value, telling: vec![Vec::new()] })
    }

    /// Runs on up to `count` inputs, or on all if they are no more, while `visit` says to go on.
    fn run(&mut self, constants: &[u128], count: u32, mut visit: impl FnMut(&Self) -> bool) {
        self.constants.iter().zip(constants).for_each(|(&at, &value)| self.tape.registers[at] = value);
        for row in 0..self.telling.len() {
            for (&(bits, poison, _), value) in self.inputs.iter().zip(&self.telling[row]) {
                self.tape.registers[bits] = value.unwrap_or(0);
                poison.inspect(|&poison| self.tape.registers[poison] = value.is_none().into());
            }
            self.tape.run();
            if !visit(self) {
                return;
            }
        }
        let all_bits: u32 =
            self.inputs.iter().map(|&(_, poison, width)| width + poison.map_or(0, |_| 1)).sum();
        let is_exhaustive = all_bits <= count.ilog2();
        let (mut random, mut hints) =
            (Rng::with_seed(count.into()), [constants, &self.literals, &[0]].concat());
        for turn in 0..if is_exhaustive { 1 << all_bits } else { count } {
            // An odd factor visits all inputs in a scattered order.
            let mut rest = u128::from(turn.wrapping_mul(0x9e37_79b1));
            let mut take = |width| {
                let low = rest & mask(width);
                rest >>= width;
                low
            };
            for &(bits, poison, width) in &self.inputs {
                let value = if is_exhaustive { take(width) } else { draw(&mut random, width, &hints) };
                self.tape.registers[bits] = value;
                hints.last_mut().into_iter().for_each(|latest| *latest = value);
                if let Some(poison) = poison {
                    self.tape.registers[poison] =
                        if is_exhaustive { take(1) } else { (random.u8(..) < 16).into() };
                }
            }
            self.tape.run();
            if !visit(self) {
                let read = |register: usize| self.tape.registers[register];
                let value = |&(bits, poison, _): &(usize, Option<usize>, u32)| {
                    poison.is_none_or(|poison| read(poison) == 0).then(|| read(bits))
                };
                self.telling[0] = self.inputs.iter().map(value).collect();
                return;
            }
        }
    }

    /// What the left side gave in the last run, if it had a value.
    fn result(&self) -> Option<u128> {
        (self.tape.registers[self.is_live] == 1).then(|| self.tape.registers[self.value])
    }
}

impl<'a> Tester<'a> {
    pub fn new(library: &'a Library, draft: &Draft) -> Self {
        Self { library, draft: draft.clone(), machines: FxHashMap::default() }
    }

    fn machine(&mut self, widths: &Widths) -> Option<&mut Machine> {
        let build = || Machine::new(self.library, &self.draft, widths);
        self.machines.entry(widths.clone()).or_insert_with(build).as_mut()
    }

    pub fn is_well_typed(&mut self, widths: &Widths) -> bool {
        self.machine(widths).is_some()
    }

    /// Tries `row` first from now on.
    pub fn remember(&mut self, widths: &Widths, row: &Row) {
        if let Some(machine) = self.machine(widths) {
            machine.telling.push(row.clone());
        }
    }

    /// The label of `point`, with the holes as `draft` computes them.
    pub fn label(&mut self, draft: &Draft, point: &Point, count: u32) -> Label {
        let holes: Vec<u128> = draft.holes.iter().map(|hole| hole.formula.evaluate(point)).collect();
        self.label_with(point, &holes, count)
    }

    pub fn label_with(&mut self, point: &Point, holes: &[u128], count: u32) -> Label {
        let (mut label, mut first) = (Label::Vacuous, None);
        let Some(machine) = self.machine(&point.widths) else { return label };
        machine.run(&[&point.values, holes].concat(), count, |machine| {
            match machine.result() {
                _ if machine.tape.registers[machine.is_wrong] == 1 => label = Label::Wrong,
                Some(value) if *first.get_or_insert(value) != value => label = Label::Right,
                Some(_) if label == Label::Vacuous => label = Label::Flat,
                _ => {}
            }
            label != Label::Wrong
        });
        label
    }

    /// Values that the left side takes.
    pub fn values(&mut self, point: &Point) -> Vec<u128> {
        let mut values = Vec::new();
        if let Some(machine) = self.machine(&point.widths) {
            machine.run(&point.values, SCRUTINY, |machine| {
                values.extend(machine.result());
                true
            });
        }
        values
    }
}
