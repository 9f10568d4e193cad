//! The arguments and the memory that a function is run on.

use egret_rules::model::{Action, Function, Global, Lane, PointerPromise};
use egret_rules::{Scalar, Value, mask};
use fastrand::Rng;

use super::memory::Memory;

/// A function with more inputs is run on [`SAMPLES`] of them. Two words of four bits and a condition have 867.
const MAX_INPUTS: u128 = 1000;
const SAMPLES: u64 = 40;

/// The bytes of an object that an argument points into.
const OBJECT_SIZE: u64 = 24;

pub struct Input {
    pub arguments: Vec<Value<u128>>,
    pub memory: Memory,
}

pub struct Inputs<'a> {
    source: &'a Function,
    /// The lanes of the parameters, in order.
    parameters: Vec<Lane>,
    globals: Vec<(&'a Function, &'a Global)>,
    /// Whether they are all that there are.
    pub are_all: bool,
    count: u64,
}

impl<'a> Inputs<'a> {
    pub fn new(source: &'a Function, target: &'a Function) -> Self {
        let lanes = (0..source.steps.len() as u32).map(Lane);
        let parameters: Vec<Lane> =
            lanes.filter(|&it| matches!(source[it].action, Action::Parameter(_))).collect();
        let mut globals: Vec<_> = [source, target]
            .into_iter()
            .flat_map(|side| side.globals.iter().map(move |it| (side, it)))
            .collect();
        globals.sort_by_key(|(_, global)| &global.name);
        globals.dedup_by_key(|(_, global)| &global.name);
        let values = |&lane: &Lane| mask(source[lane].ty.width()).saturating_add(2);
        let count = parameters.iter().map(values).fold(1, u128::saturating_mul);
        // What memory holds and what a call answers are inputs too.
        let asks =
            |action: &Action| matches!(action, Action::Load(_) | Action::Copy { .. } | Action::Result(_));
        let are_all = count <= MAX_INPUTS && !source.steps.iter().any(|step| asks(&step.action));
        Self { source, parameters, globals, are_all, count: if are_all { count as u64 } else { SAMPLES } }
    }

    pub fn each(&self) -> impl Iterator<Item = Input> {
        (0..self.count).map(|number| self.input(number))
    }

    fn input(&self, number: u64) -> Input {
        let (mut random, mut rest) = (Rng::with_seed(number), u128::from(number));
        let mut memory = Memory::new(self.source.is_big_endian);
        self.globals.iter().for_each(|(side, global)| memory.add_global(side, global, &mut random));
        let mut arguments: Vec<Value<u128>> = Vec::new();
        for &lane in &self.parameters {
            let (ty, all) = (self.source[lane].ty, mask(self.source[lane].ty.width()));
            arguments.push(match ty {
                _ if self.are_all => {
                    let digit = rest % (all + 2);
                    rest /= all + 2;
                    Value::integer(digit & all, (digit > all).into())
                }
                Scalar::Pointer => self.pointer(lane, &mut memory, &mut random),
                _ => {
                    let earlier = arguments.last().map_or(0, |it| it.bits);
                    Value::integer(number_of(ty, earlier, &mut random), (random.u8(..24) == 0).into())
                }
            });
        }
        Input { arguments, memory }
    }

    /// Into an object of its own, or into one that is also reached in another way.
    fn pointer(&self, lane: Lane, memory: &mut Memory, random: &mut Rng) -> Value<u128> {
        let is_exclusive = self.source.pointer_promises.contains(&(lane, PointerPromise::NoAlias));
        let shared = memory.shared_object(random).filter(|_| !is_exclusive && random.u8(..3) > 0);
        let mut pointer = shared.unwrap_or_else(|| memory.add_foreign(OBJECT_SIZE, !is_exclusive, random));
        pointer.bits += [0, 0, 0, 0, 1, 2, 4][random.usize(..7)];
        pointer
    }
}

/// Mostly a corner of its type, or the argument before it.
fn number_of(ty: Scalar, earlier: u128, random: &mut Rng) -> u128 {
    let (sign, any) = (1 << (ty.width() - 1), random.u128(..));
    let corners = match ty.format() {
        Some(format) => [0, 0, 1, format.encode(1.0), format.encode(2.5), format.infinity(), format.nan()]
            .map(|bits| bits | any & sign),
        None => [0, 1, any & 3, any & 15, u128::MAX, sign, sign - 1],
    };
    let all = [&corners[..], &[any, any, earlier]].concat();
    all[random.usize(..all.len())] & mask(ty.width())
}

impl Input {
    pub fn describe(&self, function: &Function) -> String {
        let lanes = function.steps.iter().filter(|step| matches!(step.action, Action::Parameter(_)));
        let show = |(step, value): (&egret_rules::model::Step, &Value<u128>)| {
            let name = step.label.map_or("", |label| &function.labels[label].name);
            if value.poison == 1 { format!("{name} = poison") } else { format!("{name} = {}", value.bits) }
        };
        lanes.zip(&self.arguments).map(show).collect::<Vec<_>>().join(", ")
    }
}
