//! The state of a running program, and the step from one op to the next.

use std::io::Write;
use std::rc::Rc;

use egret_ir::{BlockId, Diagnostic, Module, Op, OpId, Traits, Type, ValueId};
use egret_passes::Spellings;
use egret_rules::{Library, signed};
use rustc_hash::FxHashMap;

use super::gpu::Place;
use super::layout::Layout;
use super::memory::Memory;
use super::scalar::Meaning;
use super::value::Value;
use super::{Behaviour, Fault, Ran, stopped, unsupported};
use crate::build::Mixed;

pub struct Machine<'m> {
    pub module: &'m Module,
    pub library: &'m Library,
    pub spellings: Spellings<'m>,
    pub memory: Memory,
    /// The values of the function that is running.
    pub frame: FxHashMap<ValueId, Value>,
    /// How many regions are running.
    pub depth: usize,
    /// Where the innermost op of `linalg` is in its iteration space.
    pub point: Vec<i64>,
    /// Where the running thread is, during a launch.
    pub place: Option<Place>,
    /// The addresses of the globals and functions that have been asked for.
    pub addresses: FxHashMap<OpId, u64>,
    pub meanings: FxHashMap<OpId, Option<Rc<Meaning<'m>>>>,
    /// Why a result of a pure op is missing from the frame.
    put_off: FxHashMap<ValueId, Fault>,
    layouts: FxHashMap<Type, Rc<Layout>>,
    tables: FxHashMap<BlockId, FxHashMap<&'m str, OpId>>,
    output: &'m mut (dyn Write + Send),
}

impl<'m> Machine<'m> {
    pub fn new(
        module: &'m Module,
        library: &'m Library,
        output: &'m mut (dyn Write + Send),
    ) -> Result<Self, Diagnostic> {
        let (memory, frame, depth, point, addresses, meanings, layouts, tables) = Default::default();
        let spellings = Spellings::new(library)?;
        Ok(Self {
            module,
            library,
            spellings,
            memory,
            frame,
            depth,
            point,
            place: None,
            addresses,
            meanings,
            put_off: FxHashMap::default(),
            layouts,
            tables,
            output,
        })
    }

    /// Runs an op that does not end its block, and gives its results.
    pub fn step(&mut self, op: Op<'m>) -> Ran<Vec<Value>> {
        if let Some(meaning) = self.meaning(op) {
            return self.evaluate(op, &meaning);
        }
        if let Some(Behaviour(run)) = op.interface() {
            return run(self, op);
        }
        // The accessors below rely on what the verifiers have checked.
        let (dialect, name) = op.name().split_once('.').filter(|_| op.is_known()).ok_or_else(unsupported)?;
        match dialect {
            "arith" | "ub" => self.arith(op, name),
            "math" => self.math(op, name),
            "func" | "cf" => self.func(op, name),
            "scf" => self.scf(op, name),
            "affine" => self.affine(op, name),
            "memref" => self.memref(op, name),
            "bufferization" => self.bufferization(op, name),
            "tensor" => self.tensor(op, name),
            "linalg" => self.linalg(op, name),
            "gpu" => self.gpu(op, name),
            "llvm" => self.llvm(op, name),
            "builtin" if name == "unrealized_conversion_cast" => self.unrealized_cast(op),
            _ => Err(unsupported()),
        }
    }

    pub fn get(&self, value: ValueId) -> Ran<Value> {
        let missing = || stopped("uses a value that has not been computed");
        self.frame
            .get(&value)
            .cloned()
            .ok_or_else(|| self.put_off.get(&value).cloned().unwrap_or_else(missing))
    }

    /// A pure op may have been hoisted past its guard, so its fault counts only once a result is used.
    pub fn fail(&mut self, op: Op, fault: Fault) -> Ran {
        if !fault.is_undefined || !op.traits().contains(Traits::PURE) {
            return Err(fault);
        }
        for &result in op.results() {
            self.frame.remove(&result);
            self.put_off.insert(result, fault.clone());
        }
        Ok(())
    }

    pub fn all(&self, values: &[ValueId]) -> Ran<Vec<Value>> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    pub fn operand(&self, op: Op, position: usize) -> Ran<Value> {
        self.get(*op.operands().get(position).ok_or_else(unsupported)?)
    }

    /// An integer that must not be poison, read as signed. One past 64 bits saturates.
    pub fn number(&self, value: ValueId) -> Ran<i64> {
        let number = signed(self.get(value)?.bits()?, self.module.type_of(value).width().unwrap_or(64));
        Ok(number.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }

    pub fn numbers(&self, values: &[ValueId]) -> Ran<Vec<i64>> {
        values.iter().map(|&value| self.number(value)).collect()
    }

    /// The numbers that an `array<i64>` property and a group of operands give together.
    pub fn mixed(&self, op: Op, property: &str, group: &str) -> Ran<Vec<i64>> {
        self.resolve(Mixed::list(op, property, group))
    }

    pub fn resolve(&self, list: Vec<Mixed>) -> Ran<Vec<i64>> {
        let number = |member| match member {
            Mixed::Static(number) => Ok(number),
            Mixed::Dynamic(value) => self.number(value),
        };
        list.into_iter().map(number).collect()
    }

    /// The sizes of `ty`, with `dynamic` for those that it leaves open.
    pub fn sizes(&self, ty: &Type, dynamic: &[ValueId]) -> Ran<Vec<i64>> {
        let mut dynamic = self.numbers(dynamic)?.into_iter();
        ty.sizes().into_iter().map(|size| size.or_else(|| dynamic.next()).ok_or_else(unsupported)).collect()
    }

    pub fn layout(&mut self, ty: &Type) -> Ran<Rc<Layout>> {
        if let Some(layout) = self.layouts.get(ty) {
            return Ok(layout.clone());
        }
        Ok(self.layouts.entry(ty.clone()).insert_entry(Layout::of(ty)?.into()).get().clone())
    }

    /// The op that defines the symbol `name` in the table around `user`.
    pub fn symbol(&mut self, user: Op, name: &str) -> Ran<Op<'m>> {
        let module = self.module;
        let table = user.ancestors().find(|op| op.traits().contains(Traits::SYMBOL_TABLE));
        let body = table.and_then(|table| table.entry(0)).unwrap_or(module.body());
        let named = |&op: &OpId| Some((module.op(op).symbol_name()?, op));
        let symbols =
            self.tables.entry(body).or_insert_with(|| module.ops(body).iter().filter_map(named).collect());
        let found = symbols.get(name).map(|&op| module.op(op));
        found.ok_or_else(|| stopped(format!("refers to `@{name}`, which is not in its module")))
    }

    /// The op that the property `name` of `user` refers to.
    pub fn referent(&mut self, user: Op, name: &str) -> Ran<Op<'m>> {
        self.symbol(user, user.property(name).and_then(|it| it.as_symbol()).ok_or_else(unsupported)?)
    }

    pub fn print(&mut self, text: impl AsRef<[u8]>) -> Ran {
        self.output.write_all(text.as_ref()).map_err(|error| stopped(format!("cannot write: {error}")))
    }
}
