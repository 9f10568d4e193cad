//! Runs a function of defined ops on scalar integers, poison included.

use smallvec::SmallVec;

use crate::body::{Body, InstKind, ValueId};
use crate::concrete::{Concrete, mask};
use crate::library::Library;
use crate::op::Value;
use crate::types::Scalar;

/// A run gives up after this many blocks.
const MAX_STEPS: usize = 10_000;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It left the function.
    Returned,
    /// Its behaviour became undefined.
    Undefined,
    /// It needed a value without a meaning here, or took too long.
    Unknown,
}

/// What a run showed to the outside. `None` is poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The integer operands of each instruction that must stay, such as a call or a return.
    pub events: Vec<Vec<Option<u128>>>,
    /// Why it ended.
    pub ending: Ending,
}

/// Runs `body` with `arguments` for its external values. Each frozen poison becomes `choice`.
pub fn interpret(
    library: &Library,
    body: &Body,
    arguments: &[(ValueId, Option<u128>)],
    choice: u128,
) -> Trace {
    let literal = |kind| match kind {
        InstKind::Constant(bits) => Some(Some(bits)),
        InstKind::Poison => Some(None),
        _ => None,
    };
    let values = body.insts.iter().map(|inst| literal(inst.kind)).collect();
    let mut machine = Machine { library, body, choice, values, events: Vec::new() };
    for &(argument, value) in arguments {
        machine.values[argument.index()] = Some(value);
    }
    let ending = machine.run().err().unwrap_or(Ending::Returned);
    Trace { events: machine.events, ending }
}

struct Machine<'a> {
    library: &'a Library,
    body: &'a Body,
    choice: u128,
    /// `None` until a value is known.
    values: Vec<Option<Option<u128>>>,
    events: Vec<Vec<Option<u128>>>,
}

impl Machine<'_> {
    fn run(&mut self) -> Result<(), Ending> {
        let body = self.body;
        let predecessors = body.predecessors();
        let mut current = 0;
        for _ in 0..MAX_STEPS {
            let block = &body.blocks[current as usize];
            let mut next = None;
            for &value in &block.insts {
                match body[value].kind {
                    InstKind::Branch => {
                        let condition =
                            body.operands(value).next().map_or(Ok(Some(1)), |test| self.get(test))?;
                        next = Some(block.successors[usize::from(condition.ok_or(Ending::Undefined)? == 0)]);
                    }
                    _ => self.execute(value)?,
                }
            }
            let Some(next) = next else {
                return if block.successors.is_empty() { Ok(()) } else { Err(Ending::Unknown) };
            };
            let edge = predecessors[next as usize].partition_point(|&from| from < current);
            let phis =
                body.blocks[next as usize].insts.iter().filter(|&&value| body[value].kind == InstKind::Phi);
            let moves: Vec<_> =
                phis.map(|&phi| (phi, self.values[body.resolve(body[phi].operands[edge]).index()])).collect();
            moves.into_iter().for_each(|(phi, value)| self.values[phi.index()] = value);
            current = next;
        }
        Err(Ending::Unknown)
    }

    fn get(&self, value: ValueId) -> Result<Option<u128>, Ending> {
        self.values[value.index()].ok_or(Ending::Unknown)
    }

    fn execute(&mut self, value: ValueId) -> Result<(), Ending> {
        let (body, inst) = (self.body, &self.body[value]);
        if !inst.kind.is_removable() {
            let integers =
                body.operands(value).filter(|&operand| matches!(body[operand].ty.scalar, Scalar::Int(_)));
            let event = integers.map(|operand| self.get(operand)).collect::<Result<_, _>>()?;
            self.events.push(event);
        }
        let InstKind::Op(op) = inst.kind else { return Ok(()) };
        let op = self.library.op(op);
        let scalars: SmallVec<[Scalar; 4]> =
            body.operands(value).map(|operand| body[operand].ty.scalar).collect();
        let types = op.instantiate(&scalars, inst.ty.scalar).ok_or(Ending::Unknown)?;
        let mut operands = SmallVec::<[Value<u128>; 3]>::new();
        for operand in body.operands(value) {
            let bits = self.get(operand)?;
            operands.push(Value::integer(bits.unwrap_or(0), bits.is_none().into()));
        }
        let choice = Value::integer(self.choice & mask(inst.ty.scalar.width()), 0);
        let outcome = op.evaluate(&mut Concrete, &types, &op.flag_bits(inst.flags), &operands, Some(&choice));
        if outcome.undefined == 1 {
            return Err(Ending::Undefined);
        }
        self.values[value.index()] = Some((outcome.value.poison == 0).then_some(outcome.value.bits));
        Ok(())
    }
}
