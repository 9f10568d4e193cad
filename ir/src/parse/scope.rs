//! The names of values and blocks.
//!
//! A value used before its definition gets a placeholder, which the definition then adopts, so no use
//! is ever rewritten.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Parsed, Parser};
use crate::origin::WrittenName;
use crate::{Attribute, BlockId, Definition, Diagnostic, Type, ValueId};

/// The use of a value whose type is still to be read.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'s> {
    name: &'s str,
    number: u32,
    start: usize,
}

/// An argument of a region's entry block, declared before the region.
#[derive(Clone, Debug)]
pub struct Argument<'s> {
    name: Operand<'s>,
    ty: Type,
    location: Option<Attribute>,
}

impl Operand<'_> {
    /// Whether both name the same value.
    pub fn is_same(self, other: Self) -> bool {
        (self.name, self.number) == (other.name, other.number)
    }
}

impl<'s> Argument<'s> {
    /// The argument written as `name`.
    pub fn new(name: Operand<'s>, ty: Type) -> Self {
        Self { name, ty, location: None }
    }

    /// Its type.
    pub fn ty(&self) -> &Type {
        &self.ty
    }
}

/// The names in scope. An isolated op hides none: it is the verifier that refuses their use.
#[derive(Default)]
pub(super) struct Values<'s> {
    defined: FxHashMap<&'s str, SmallVec<[ValueId; 4]>>,
    /// The keys of `defined`, oldest first, so that a region can take its own away.
    order: Vec<&'s str>,
    awaited: FxHashMap<(&'s str, u32), (ValueId, usize)>,
}

impl Values<'_> {
    pub(super) fn mark(&self) -> usize {
        self.order.len()
    }

    pub(super) fn forget_since(&mut self, mark: usize) {
        for name in self.order.drain(mark..) {
            self.defined.remove(name);
        }
    }
}

/// The blocks of the innermost region, each with its first use until its label is met.
pub(super) type Labels<'s> = FxHashMap<&'s str, (BlockId, Option<usize>)>;

impl<'s> Parser<'s> {
    /// Takes `%name` or `%name#1`.
    pub fn operand(&mut self) -> Result<Operand<'s>, Diagnostic> {
        let start = self.position;
        let name = self.sigil_name(b'%', "a value such as `%x`")?;
        let mut number = 0;
        if matches!(self.rest(), [b'#', b'0'..=b'9', ..]) {
            let digits = &self.sigil_name(b'#', "a result number")?[1..];
            number = digits.parse().map_err(|_| self.error(start, "this result number is too large"))?;
        }
        Ok(Operand { name, number, start })
    }

    /// Takes any number of operands with commas between them.
    pub fn operands(&mut self) -> Result<Vec<Operand<'s>>, Diagnostic> {
        if self.at("%") { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// Takes `%a, %b : t, u`, or nothing.
    pub fn typed_operands(&mut self) -> Result<Vec<ValueId>, Diagnostic> {
        let operands = self.operands()?;
        if operands.is_empty() {
            return Ok(Vec::new());
        }
        self.expect(":")?;
        let types = self.separated(Self::ty)?;
        self.resolve_all(&operands, &types)
    }

    /// Whether the value that `operand` names is defined above.
    pub fn is_defined(&self, operand: Operand<'s>) -> bool {
        self.values.defined.contains_key(operand.name)
    }

    /// The value that `operand` names, which must have the type `ty`.
    pub fn resolve(&mut self, operand: Operand<'s>, ty: &Type) -> Result<ValueId, Diagnostic> {
        let Operand { name, number, start } = operand;
        let fail = |message| self.source.error(start..start + name.len(), message);
        let value = match self.values.defined.get(name) {
            Some(group) => {
                *group.get(number as usize).ok_or_else(|| fail(format!("`{name}` has no result {number}")))?
            }
            None => {
                let placeholder = || {
                    let unknown = Definition::Result(self.module.root(), 0);
                    (self.module.create_value(ty.clone(), unknown), start)
                };
                self.values.awaited.entry((name, number)).or_insert_with(placeholder).0
            }
        };
        match self.module.type_of(value) {
            actual if actual == ty => Ok(value),
            actual => Err(fail(format!("`{name}` has the type `{actual}`, but is used here as `{ty}`"))),
        }
    }

    /// Resolves each operand with the type at its position.
    pub fn resolve_all(
        &mut self,
        operands: &[Operand<'s>],
        types: &[Type],
    ) -> Result<Vec<ValueId>, Diagnostic> {
        if operands.len() != types.len() {
            let start = operands.first().map_or(self.previous_end, |first| first.start);
            let message =
                format!("the numbers of operands ({}) and types ({}) differ", operands.len(), types.len());
            return Err(self.error(start, message));
        }
        operands.iter().zip(types).map(|(&operand, ty)| self.resolve(operand, ty)).collect()
    }

    /// The argument written as `name`, with the `loc(...)` that may come next.
    pub fn argument(&mut self, name: Operand<'s>, ty: Type) -> Result<Argument<'s>, Diagnostic> {
        Ok(Argument { name, ty, location: self.trailing_location()? })
    }

    /// An argument written as `%name : type`.
    pub fn typed_argument(&mut self) -> Result<Argument<'s>, Diagnostic> {
        let name = self.operand()?;
        self.expect(":")?;
        let ty = self.ty()?;
        self.argument(name, ty)
    }

    /// Gives `name` to the fresh values in `group`, and returns them as adopted.
    pub(super) fn define(&mut self, name: &'s str, start: usize, group: &[ValueId]) -> Parsed<ValueId> {
        let fail = |message| Err(self.source.error(start..start + name.len(), message));
        let mut group = SmallVec::from_slice(group);
        let is_shared = group.len() > 1;
        for (value, number) in group.iter_mut().zip(0..) {
            if !self.values.awaited.is_empty()
                && let Some((placeholder, _)) = self.values.awaited.remove(&(name, number))
            {
                let (used, actual) = (self.module.type_of(placeholder), self.module.type_of(*value));
                if used != actual {
                    return fail(format!("`{name}` has the type `{actual}`, but is used above as `{used}`"));
                }
                self.module.adopt(placeholder, *value);
                *value = placeholder;
            }
            self.module.note_name(
                *value,
                WrittenName { after_sigil: start as u32 + 1, member: if is_shared { number + 1 } else { 0 } },
            );
        }
        let first = group[0];
        if self.values.defined.insert(name, group).is_some() {
            return fail(format!("`{name}` is already defined"));
        }
        self.values.order.push(name);
        Ok(first)
    }

    pub(super) fn define_argument(&mut self, block: BlockId, argument: &Argument<'s>) -> Parsed<()> {
        let Operand { name, number, start } = argument.name;
        if number != 0 {
            return Err(self.source.error(start..start + name.len(), "an argument has no result number"));
        }
        let fresh = self.module.append_argument(block, argument.ty.clone());
        let value = self.define(name, start, &[fresh])?;
        self.module.argument_locations.extend(argument.location.clone().map(|location| (value, location)));
        Ok(())
    }

    /// Takes `^name`.
    pub fn successor(&mut self) -> Result<BlockId, Diagnostic> {
        let start = self.position;
        let name = self.sigil_name(b'^', "a block such as `^bb1`")?;
        Ok(self.labels.entry(name).or_insert_with(|| (self.module.create_block(), Some(start))).0)
    }

    /// Takes the `^name` that begins a block.
    pub(super) fn label(&mut self) -> Parsed<BlockId> {
        let start = self.position;
        let block = self.successor()?;
        let name = self.since(start);
        match self.labels.insert(name, (block, None)) {
            Some((_, None)) => Err(self.error(start, format!("the block `{name}` is already defined"))),
            _ => Ok(block),
        }
    }

    pub(super) fn check_labels(&self) -> Parsed<()> {
        let undefined = self.labels.iter().filter_map(|(name, (_, used))| Some(((*used)?, name))).min();
        undefined.map_or(Ok(()), |(at, name)| {
            Err(self.source.error(at..at + name.len(), format!("this region has no block `{name}`")))
        })
    }

    pub(super) fn check_values(&self) -> Parsed<()> {
        let undefined = self.values.awaited.iter().map(|(&key, &(_, at))| (at, key)).min();
        undefined.map_or(Ok(()), |(at, (name, number))| {
            let number = if number == 0 { String::new() } else { format!("#{number}") };
            Err(self.source.error(at..at + name.len(), format!("`{name}{number}` is not defined here")))
        })
    }
}
