//! One run of a function. `undef` is poison here, on both sides.

use std::cell::RefCell;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use egret_rules::model::{Action, Call, Exit, Function, Lane, Reach, Step};
use egret_rules::{Concrete, Domain, Flags, Library, OpDef, Outcome, REWRITE_FLAGS, Scalar, Value, mask};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::inputs::Input;
use super::memory::{Memory, object_of};

/// A run is left unfinished after this many blocks.
const MAX_BLOCKS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned,
    Undefined,
    /// It took too long, or met something that has no meaning here.
    Unfinished,
}

pub struct Run {
    /// For each call that leaves a mark and for the return: the values, then the memory. `None` is poison.
    pub events: Vec<Vec<Option<u128>>>,
    pub ending: Ending,
    /// What each frozen poison became, with the greatest value that it could have.
    choices: Vec<(u128, u128)>,
    /// Whether it chose nothing else, such as the bits of a NaN.
    pub is_exact: bool,
}

impl Run {
    /// The start of the choices of the next run, if there is another.
    pub fn next_choices(&self) -> Option<Vec<u128>> {
        let last = self.choices.iter().rposition(|(taken, most)| taken < most)?;
        Some(self.choices[..last].iter().map(|it| it.0).chain([self.choices[last].0 + 1]).collect())
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for event in &self.events {
            let values: Vec<String> =
                event.iter().map(|it| it.map_or("poison".into(), |it| it.to_string())).collect();
            write!(f, "({}) ", values.join(" "))?;
        }
        write!(f, "{:?}", self.ending)
    }
}

pub struct Machine<'a> {
    library: &'a Library,
    function: &'a Function,
    /// For each op, the types of its variables.
    types: Vec<Option<Vec<Scalar>>>,
    /// The steps whose values come from the input.
    given: Vec<usize>,
    values: Vec<Value<u128>>,
    /// What the ops on narrow integers have given, by their step and operands. Most of these come up again.
    outcomes: RefCell<FxHashMap<u64, Outcome<u128>>>,
    /// Whether a fast-math flag lets it give other results than those of its ops.
    is_loose: bool,
}

/// What lasts for one run.
struct State<'a> {
    run: Run,
    memory: Memory,
    prefix: &'a [u128],
    /// What the last call's results are drawn from; `None` if they are poison.
    answer: Option<u64>,
}

fn hash(of: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(of)
}

fn require(holds: bool) -> Result<(), Ending> {
    holds.then_some(()).ok_or(Ending::Undefined)
}

impl<'a> Machine<'a> {
    pub fn new(library: &'a Library, function: &'a Function) -> Self {
        let types = |step: &Step| {
            let Action::Op(op, _) = step.action else { return None };
            let operands: Vec<Scalar> = step.operands.iter().map(|&it| function[it].ty).collect();
            let op = Some(library.op(op)).filter(|op| !op.is_approximate())?;
            op.instantiate(&operands, step.ty).map(|it| it.to_vec())
        };
        let literal = |step: &Step| {
            let (bits, poison) = if let Action::Constant(bits) = step.action { (bits, 0) } else { (0, 1) };
            Value { bits, poison, provenance: (step.ty == Scalar::Pointer).then(Box::default) }
        };
        let is_given =
            |&at: &usize| matches!(function.steps[at].action, Action::Parameter(_) | Action::Global(_));
        let (steps, given) = (&function.steps, (0..function.steps.len()).filter(is_given).collect());
        Self {
            library,
            function,
            types: steps.iter().map(types).collect(),
            given,
            values: steps.iter().map(literal).collect(),
            outcomes: RefCell::default(),
            is_loose: function
                .labels
                .iter()
                .any(|label| REWRITE_FLAGS.iter().any(|flag| label.text.contains(flag))),
        }
    }

    /// The frozen poisons become the values of `prefix`, and after those 0.
    pub fn run(&mut self, input: &Input, prefix: &[u128]) -> Run {
        for &at in &self.given {
            self.values[at] = match self.function.steps[at].action {
                Action::Parameter(position) => input.arguments[position].clone(),
                Action::Global(position) => input.memory.global(&self.function.globals[position].name),
                _ => continue,
            };
        }
        let run = Run {
            events: Vec::new(),
            ending: Ending::Returned,
            choices: Vec::new(),
            is_exact: !self.is_loose,
        };
        let mut state = State { run, memory: input.memory.clone(), prefix, answer: None };
        let ending = self.blocks(&mut state).err().unwrap_or(Ending::Returned);
        Run { ending, ..state.run }
    }

    fn blocks(&mut self, state: &mut State) -> Result<(), Ending> {
        let (function, mut from, mut current, mut operands) = (self.function, 0, 0, Vec::new());
        for _ in 0..MAX_BLOCKS {
            let block = &function.blocks[current as usize];
            let incoming = |&lane: &Lane| {
                let Action::Phi(edges) = &function[lane].action else { return None };
                let edge = edges.iter().position(|&it| it == from)?;
                Some((lane, self.values[function[lane].operands[edge].index()].clone()))
            };
            let moves: Vec<_> = block.steps.iter().filter_map(incoming).collect();
            moves.into_iter().for_each(|(lane, value)| self.values[lane.index()] = value);
            for &lane in &block.steps {
                operands.clear();
                operands.extend(function[lane].operands.iter().map(|it| self.values[it.index()].clone()));
                if let Some(value) = self.step(lane, &operands, state)? {
                    self.values[lane.index()] = value;
                }
            }
            let value = |lane: &Lane| &self.values[lane.index()];
            let next = match &block.exit {
                Exit::Return(lanes) => {
                    let (shown, objects) =
                        (lanes.iter().map(|it| state.memory.show(value(it))), state.memory.foreign());
                    state.run.events.push(shown.chain(state.memory.contents(&objects)).collect());
                    return Ok(());
                }
                Exit::Branch(cases, otherwise) => {
                    require(cases.iter().all(|(test, _)| value(test).poison == 0))?;
                    cases.iter().find(|(test, _)| value(test).bits == 1).map_or(*otherwise, |case| case.1)
                }
                _ => return Err(Ending::Undefined),
            };
            (from, current) = (current, next);
        }
        Err(Ending::Unfinished)
    }

    fn step(
        &self,
        lane: Lane,
        operands: &[Value<u128>],
        state: &mut State,
    ) -> Result<Option<Value<u128>>, Ending> {
        let (step, memory) = (&self.function[lane], &mut state.memory);
        let type_of = |position: usize| self.function[step.operands[position]].ty;
        let bits = || operands.iter().map(|it| it.bits).collect::<Vec<_>>();
        let number = |bits| Ok(Some(Value::integer(bits, 0)));
        match (&step.action, operands) {
            _ if step.ty.width() > u128::BITS => return Err(Ending::Unfinished),
            (&Action::Op(op, flags), _) => {
                return self.op(lane, self.library.op(op), flags, operands, state).map(Some);
            }
            (Action::Phi(_) | Action::Nothing, _) => {}
            (&Action::Primitive(primitive), _) => {
                return number(Concrete.apply(
                    primitive,
                    type_of(operands.len() - 1).width(),
                    step.ty.width(),
                    &bits(),
                ));
            }
            (&Action::Arithmetic(operation), _) => {
                return number(operation.fold(type_of(0), step.ty, &bits()));
            }
            (Action::IsPoison, [value]) => return number(value.poison),
            (Action::Require, [test]) => require(test.poison == 0 && test.bits == 1)?,
            (Action::RequireDefined, [value]) => require(value.poison == 0)?,
            (Action::Inexact(_), _) if self.is_on_heap(step) => {}
            (Action::Inexact(_), _) => {
                state.run.is_exact &= operands.first().is_some_and(|when| when.bits == 0)
            }
            (Action::Allocate { .. }, [size]) => return Ok(Some(memory.add_local(size.bits as u64))),
            (&Action::Lifetime { starts }, [pointer]) => memory.set_alive(pointer, starts),
            (Action::Access(access), [pointer, size]) => {
                require(size.poison == 0 && memory.allows(access, pointer, size.bits))?
            }
            (&Action::Load(offset), [pointer]) => {
                return memory.load(step.ty, pointer, offset).map(Some).ok_or(Ending::Unfinished);
            }
            (&Action::Store(offset), [value, pointer]) => memory.store(value, type_of(0), pointer, offset),
            (&Action::Copy { may_overlap }, [to, from, size]) => {
                require(may_overlap || !(1..size.bits).contains(&to.bits.abs_diff(from.bits)))?;
                memory.copy(to, from, size.bits);
            }
            (Action::Fill, [to, byte, size]) => memory.fill(to, byte, size.bits),
            (Action::Address, [pointer]) if !memory.is_local(pointer) => {
                return Ok(Some(Value::integer(pointer.bits, pointer.poison)));
            }
            (Action::Call(call), [size]) if call.name == "@malloc" => {
                return Ok(Some(memory.add_local(size.bits as u64)));
            }
            (Action::Call(call), [pointer]) if call.name == "@free" => memory.set_alive(pointer, false),
            (Action::Result(_), [object]) if self.is_on_heap(step) => return Ok(Some(object.clone())),
            (Action::Call(call), _) => Self::call(call, operands, state)?,
            (Action::Result(position), _) if step.ty != Scalar::Pointer => {
                let bits = u128::from(hash((state.answer, position))) & mask(step.ty.width().min(3));
                return Ok(Some(Value::integer(bits, state.answer.is_none().into())));
            }
            _ => return Err(Ending::Unfinished),
        }
        Ok(None)
    }

    /// Whether it is part of a call of `malloc` or `free`, which have a meaning here that the model lacks.
    fn is_on_heap(&self, step: &Step) -> bool {
        step.label.is_some_and(|label| {
            ["@malloc(", "@free("].iter().any(|it| self.function.labels[label].text.contains(it))
        })
    }

    fn op(
        &self,
        lane: Lane,
        op: &OpDef,
        flags: Flags,
        operands: &[Value<u128>],
        state: &mut State,
    ) -> Result<Value<u128>, Ending> {
        let (step, types) =
            (&self.function[lane], self.types[lane.index()].as_ref().ok_or(Ending::Unfinished)?);
        let pack = |key: u64, it: &Value<u128>| {
            let is_narrow = it.bits < 256 && it.provenance.is_none();
            key.checked_mul(512).filter(|_| is_narrow).map(|key| key | (it.poison << 8 | it.bits) as u64)
        };
        let fold = || op.fold(types, flags, operands);
        let mut outcome = match operands.iter().try_fold(0, pack).filter(|key| key >> 32 == 0) {
            Some(key) => {
                self.outcomes.borrow_mut().entry(key << 32 | u64::from(lane.0)).or_insert_with(fold).clone()
            }
            None => fold(),
        };
        if op.has_choice() && operands.iter().any(|it| it.poison == 1) {
            let choice = state.prefix.get(state.run.choices.len()).copied().unwrap_or(0);
            state.run.choices.push((choice, mask(step.ty.width())));
            outcome.value.bits = choice;
        } else if op.has_float_choice() && outcome.value.poison == 0 {
            let typed = step.operands.iter().map(|&it| self.function[it].ty).zip(operands);
            let is_zero = |(ty, it): (Scalar, &Value<u128>)| {
                ty.format().is_some_and(|format| it.bits & !format.sign() == 0)
            };
            let has_zero = typed.chain([(step.ty, &outcome.value)]).any(is_zero);
            let is_nan = step.ty.format().is_some_and(|format| format.is_nan(outcome.value.bits));
            state.run.is_exact &=
                !(op.has_either() || op.is_math() && is_nan || has_zero && flags & op.flag("nsz") != 0);
        }
        // Where a local object is, and so what lies below or above it, is the function's choice.
        let sees_address = || step.ty != Scalar::Pointer && !["eq", "ne"].contains(&op.name());
        state.run.is_exact &= !(operands.iter().any(|it| state.memory.is_local(it)) && sees_address());
        require(outcome.undefined == 0).map(|()| outcome.value)
    }

    /// The callee is one of those that its attributes allow: it reads and writes all that it may.
    fn call(call: &Call, arguments: &[Value<u128>], state: &mut State) -> Result<(), Ending> {
        let (memory, effects) = (&mut state.memory, call.effects);
        let pointers = arguments.iter().filter(|it| it.provenance.is_some());
        // The target may pass a real pointer in its place, and so give the callee more to reach.
        pointers.clone().all(|it| it.poison == 0).then_some(()).ok_or(Ending::Unfinished)?;
        let given: Vec<usize> = pointers.map(object_of).collect();
        if effects.writes == Reach::Anything {
            let new: Vec<usize> = given.iter().copied().filter(|it| !memory.exposed.contains(it)).collect();
            memory.exposed.extend(new);
        }
        let reached = |reach| match reach {
            Reach::Nothing => Vec::new(),
            Reach::Arguments => given.clone(),
            Reach::Anything => [&memory.exposed[..], &given].concat(),
        };
        let (read, written) = (reached(effects.reads), reached(effects.writes));
        let shown = arguments.iter().map(|it| memory.show(it)).chain(memory.contents(&read));
        let event: Vec<_> = [Some(u128::from(hash(&call.name) % 1000))].into_iter().chain(shown).collect();
        if !effects.is_observable() {
            state.answer = event.iter().all(Option::is_some).then(|| hash(&event));
            return Ok(());
        }
        state.run.events.push(event);
        state.answer = Some(state.run.events.len() as u64);
        memory.scribble(&written, &mut Rng::with_seed(state.run.events.len() as u64));
        Ok(())
    }
}
