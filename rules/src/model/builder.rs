//! Writes a [`Function`] step by step, with the idioms that every reader needs.

use std::fmt;

use rustc_hash::FxHashMap;

use super::{Action, Block, Call, Exit, Function, Label, Lane, Step};
use crate::concrete::mask;
use crate::library::Library;
use crate::op::{Flags, OpId};
use crate::types::Scalar;

/// A function has at most this many steps.
const MAX_STEPS: usize = 2_000_000;

/// A construct that has no model. A function with one is never called proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(pub String);

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unsupported: {}", self.0)
    }
}

type Result<T> = std::result::Result<T, Unsupported>;

/// A function in the making.
pub struct Builder<'a> {
    /// What there is so far.
    pub function: Function,
    /// The block that new steps go to.
    pub block: u32,
    library: &'a Library,
    label: Option<usize>,
    parameter_lanes: usize,
    constants: FxHashMap<(Scalar, u128), Lane>,
}

impl<'a> Builder<'a> {
    /// A function with an empty entry block. `library` must have the built-in ops.
    pub fn new(library: &'a Library, name: &str) -> Self {
        let function =
            Function { name: name.to_owned(), blocks: vec![Block::default()], ..Function::default() };
        Self { function, block: 0, library, label: None, parameter_lanes: 0, constants: FxHashMap::default() }
    }

    /// Adds a block, and returns its number.
    pub fn new_block(&mut self) -> u32 {
        self.function.blocks.push(Block::default());
        self.function.blocks.len() as u32 - 1
    }

    /// Starts an instruction, which the following steps belong to. Its lanes are for filling in.
    pub fn label(&mut self, name: String, text: String) -> Result<usize> {
        if self.function.steps.len() > MAX_STEPS {
            return Err(Unsupported(format!("a function of more than {MAX_STEPS} steps")));
        }
        self.function.labels.push(Label { name, text, ..Label::default() });
        Ok(*self.label.insert(self.function.labels.len() - 1))
    }

    /// Makes the following steps belong to an instruction that was started earlier.
    pub fn resume(&mut self, label: usize) {
        self.label = Some(label);
    }

    /// The text of the instruction that the following steps belong to.
    pub fn current_text(&self) -> &str {
        self.label.map_or("", |label| &self.function.labels[label].text)
    }

    /// Changes that text.
    pub fn set_text(&mut self, text: String) {
        if let Some(label) = self.label {
            self.function.labels[label].text = text;
        }
    }

    /// Makes it undefined to get here.
    pub fn require_nothing(&mut self) {
        let never = self.constant(Scalar::BOOL, 0);
        self.effect(Action::Require, &[never]);
    }

    /// Adds a parameter. All come before the first instruction.
    pub fn parameter(&mut self, name: String, types: &[Scalar]) -> Result<Vec<Lane>> {
        let (label, first) = (self.label(name, String::new())?, self.parameter_lanes);
        let lanes: Vec<Lane> =
            (first..).zip(types).map(|(at, &ty)| self.outside(Action::Parameter(at), ty)).collect();
        self.parameter_lanes += lanes.len();
        self.function.parameters += 1;
        self.function.labels[label].lanes.clone_from(&lanes);
        Ok(lanes)
    }

    /// Adds a step that is in no block.
    pub fn outside(&mut self, action: Action, ty: Scalar) -> Lane {
        self.function.steps.push(Step { action, operands: Vec::new(), ty, label: self.label });
        Lane(self.function.steps.len() as u32 - 1)
    }

    /// Adds a step to the current block.
    pub fn push(&mut self, action: Action, operands: &[Lane], ty: Scalar) -> Lane {
        let lane = self.outside(action, ty);
        self.function.steps[lane.index()].operands = operands.to_vec();
        self.function.blocks[self.block as usize].steps.push(lane);
        lane
    }

    /// Adds a step that yields nothing.
    pub fn effect(&mut self, action: Action, operands: &[Lane]) {
        self.push(action, operands, Scalar::BOOL);
    }

    /// Adds a phi without operands; [`Self::incoming`] gives it those.
    pub fn phi(&mut self, ty: Scalar) -> Lane {
        self.push(Action::Phi(Vec::new()), &[], ty)
    }

    /// Makes `phi` yield `value` when control comes from the block `from`.
    pub fn incoming(&mut self, phi: Lane, from: u32, value: Lane) {
        let step = &mut self.function.steps[phi.index()];
        if let Action::Phi(blocks) = &mut step.action {
            blocks.push(from);
            step.operands.push(value);
        }
    }

    /// Ends the current block.
    pub fn exit(&mut self, exit: Exit) {
        let block = &mut self.function.blocks[self.block as usize];
        (block.exit, block.label) = (exit, self.label);
    }

    /// The type of `lane`.
    pub fn ty(&self, lane: Lane) -> Scalar {
        self.function[lane].ty
    }

    /// A constant. A type of more than 128 bits repeats the top one of `bits`.
    pub fn constant(&mut self, ty: Scalar, bits: u128) -> Lane {
        let bits = bits & mask(ty.width().min(128));
        let known = self.constants.get(&(ty, bits)).copied();
        let lane = known.unwrap_or_else(|| self.outside(Action::Constant(bits), ty));
        self.constants.insert((ty, bits), lane);
        lane
    }

    /// Poison.
    pub fn poison(&mut self, ty: Scalar) -> Lane {
        self.outside(Action::Poison, ty)
    }

    /// Applies a defined op.
    pub fn apply(&mut self, op: OpId, flags: Flags, operands: &[Lane], ty: Scalar) -> Result<Lane> {
        let (definition, types) = (self.library.op(op), operands.iter().map(|&lane| self.ty(lane)));
        let types: Vec<Scalar> = types.collect();
        let all = || types.iter().chain([&ty]);
        let rounds_a_wide_integer = all().any(|it| it.format().is_some()) && all().any(|it| it.width() > 128);
        if rounds_a_wide_integer || definition.instantiate(&types, ty).is_none() {
            let names: Vec<String> = types.iter().map(Scalar::to_string).collect();
            return Err(Unsupported(format!("`{}` from {} to {ty}", definition.name(), names.join(", "))));
        }
        Ok(self.push(Action::Op(op, flags), operands, ty))
    }

    /// Applies the op `name`, with those of `flags` that it has.
    pub fn op(&mut self, name: &str, flags: &[&str], operands: &[Lane], ty: Scalar) -> Result<Lane> {
        let op = self.library.op_named(name).ok_or_else(|| Unsupported(format!("`{name}`")))?;
        let flags = flags.iter().fold(0, |all, flag| all | self.library.op(op).flag(flag));
        self.apply(op, flags, operands, ty)
    }

    /// An op whose result has the type of its first operand.
    pub fn binary(&mut self, name: &str, a: Lane, b: Lane) -> Result<Lane> {
        self.op(name, &[], &[a, b], self.ty(a))
    }

    /// [`Self::binary`] with a constant.
    pub fn with_constant(&mut self, name: &str, a: Lane, bits: u128) -> Result<Lane> {
        let constant = self.constant(self.ty(a), bits);
        self.binary(name, a, constant)
    }

    /// Compares `a` with a constant.
    pub fn test(&mut self, name: &str, a: Lane, bits: u128) -> Result<Lane> {
        let constant = self.constant(self.ty(a), bits);
        self.op(name, &[], &[a, constant], Scalar::BOOL)
    }

    /// `select`
    pub fn select(&mut self, condition: Lane, then: Lane, otherwise: Lane) -> Result<Lane> {
        self.op("select", &[], &[condition, then, otherwise], self.ty(then))
    }

    /// `value`, or poison unless `condition` holds.
    pub fn poison_unless(&mut self, condition: Lane, value: Lane) -> Result<Lane> {
        let poison = self.poison(self.ty(value));
        self.select(condition, value, poison)
    }

    /// An integer at another width. `extension` is `zext` or `sext`.
    pub fn resize(&mut self, extension: &str, flags: &[&str], value: Lane, to: Scalar) -> Result<Lane> {
        match self.ty(value).width().cmp(&to.width()) {
            std::cmp::Ordering::Equal => Ok(value),
            std::cmp::Ordering::Less => self.op(extension, &[], &[value], to),
            std::cmp::Ordering::Greater => self.op("trunc", flags, &[value], to),
        }
    }

    /// The same bits at another type of that width.
    pub fn reinterpret(&mut self, value: Lane, to: Scalar) -> Result<Lane> {
        if self.ty(value) == to { Ok(value) } else { self.op("bitcast", &[], &[value], to) }
    }

    /// Cuts the bits of `lanes`, lowest first, into lanes of `types`. Poison spoils each that it touches.
    pub fn regroup(&mut self, lanes: &[Lane], types: &[Scalar]) -> Result<Vec<Lane>> {
        let integer = |ty: Scalar| Scalar::Int(ty.width() as u16);
        let (mut rest, mut taken) = (lanes, 0);
        let mut regrouped = Vec::new();
        for &ty in types {
            let (mut whole, mut filled) = (self.constant(integer(ty), 0), 0);
            while let (true, Some(&lane)) = (filled < ty.width(), rest.first()) {
                let from = integer(self.ty(lane));
                let bits = self.reinterpret(lane, from)?;
                let low = self.with_constant("lshr", bits, taken.into())?;
                let part = self.resize("zext", &[], low, integer(ty))?;
                let placed = self.with_constant("shl", part, filled.into())?;
                whole = self.binary("or", whole, placed)?;
                let count = (from.width() - taken).min(ty.width() - filled);
                (taken, filled) = (taken + count, filled + count);
                if taken == from.width() {
                    (rest, taken) = (&rest[1..], 0);
                }
            }
            regrouped.push(self.reinterpret(whole, ty)?);
        }
        Ok(regrouped)
    }

    /// Makes a call, and returns the lanes of its result.
    pub fn call(&mut self, call: Call, arguments: &[Lane], results: &[Scalar]) -> Vec<Lane> {
        let call = self.push(Action::Call(Box::new(call)), arguments, Scalar::BOOL);
        results
            .iter()
            .enumerate()
            .map(|(position, &ty)| self.push(Action::Result(position), &[call], ty))
            .collect()
    }

    /// Notes that counterexamples which pass here are not to be believed.
    pub fn inexact(&mut self, reason: impl Into<String>) {
        self.effect(Action::Inexact(reason.into()), &[]);
    }
}
