//! Regions, branches and calls.

use egret_ir::{AttributeKind, BlockId, Op, RegionId, Traits, ValueId};

use super::machine::Machine;
use super::memory::Storage;
use super::value::{Lane, Value};
use super::{MAX_DEPTH, Ran, ensure, stopped, undefined, unsupported};

impl<'m> Machine<'m> {
    pub fn bind(&mut self, names: &[ValueId], values: Vec<Value>) -> Ran {
        (names.len() == values.len())
            .then(|| self.frame.extend(names.iter().copied().zip(values)))
            .ok_or_else(unsupported)
    }

    /// Runs a region, and gives the operands of the terminator that leaves it. One without blocks gives none.
    pub fn region(&mut self, region: RegionId, arguments: Vec<Value>) -> Ran<Vec<Value>> {
        let Some(&entry) = self.module.blocks(region).first() else { return Ok(Vec::new()) };
        if self.depth == MAX_DEPTH {
            return Err(stopped(format!(
                "nests calls and regions past the interpreter's limit of {MAX_DEPTH}"
            )));
        }
        self.depth += 1;
        let mut next = (Some(entry), arguments);
        while let (Some(block), arguments) = next {
            next = self.block(block, arguments)?;
        }
        self.depth -= 1;
        Ok(next.1)
    }

    /// Runs the first region of `op`, which must give one value.
    pub fn body_value(&mut self, op: Op, arguments: Vec<Value>) -> Ran<Value> {
        self.region(op.regions()[0], arguments)?.pop().ok_or_else(unsupported)
    }

    /// Like [`Self::region`], and then frees what the region put on the stack.
    pub fn scope(&mut self, region: RegionId, arguments: Vec<Value>) -> Ran<Vec<Value>> {
        let height = self.memory.stack_height();
        let results = self.region(region, arguments);
        self.memory.unwind(height);
        results
    }

    /// Gives the next block, if there is one, and the values that are passed on.
    fn block(&mut self, block: BlockId, arguments: Vec<Value>) -> Ran<(Option<BlockId>, Vec<Value>)> {
        let module = self.module;
        self.bind(module.arguments(block), arguments)?;
        for &id in module.ops(block) {
            let op = module.op(id);
            if op.traits().contains(Traits::TERMINATOR) {
                return self.exit(op).map_err(|fault| fault.at(id));
            }
            self.run(op)?;
        }
        Ok((None, Vec::new()))
    }

    /// Runs an op that does not end its block, and keeps its results.
    pub fn run(&mut self, op: Op<'m>) -> Ran {
        self.memory.running = Some(op.id());
        self.step(op)
            .and_then(|results| self.bind(op.results(), results))
            .or_else(|fault| self.fail(op, fault.at(op.id())))
    }

    /// The block that a terminator goes on to, if any, and the values that it passes.
    pub fn exit(&mut self, op: Op) -> Ran<(Option<BlockId>, Vec<Value>)> {
        let flag = || match self.operand(op, 0)?.lane()? {
            Lane::Bits(bits) => Ok(bits),
            Lane::Poison => Err(undefined("branches on poison")),
        };
        let is_in_function = || op.parent().is_some_and(|it| it.traits().contains(Traits::FUNCTION_LIKE));
        let successor = match op.name() {
            "cf.br" | "llvm.br" => 0,
            "cf.cond_br" | "llvm.cond_br" => usize::from(flag()? == 0),
            "cf.switch" | "llvm.switch" => match (flag()?, op.property("case_values").map(|it| it.kind())) {
                (flag, Some(AttributeKind::Dense(cases, _))) => {
                    cases.iter().position(|case| case == flag).map_or(0, |case| case + 1)
                }
                (_, None) => 0,
                _ => return Err(unsupported()),
            },
            "ub.unreachable" | "llvm.unreachable" => return Err(undefined("is reached")),
            "llvm.resume" => return Err(unsupported()),
            "func.return" if !is_in_function() => return Err(unsupported()),
            _ if op.successors().is_empty() => return Ok((None, self.all(op.operands())?)),
            _ => return Err(unsupported()),
        };
        let passed =
            op.successor_operands().and_then(|all| all.get(successor).cloned()).ok_or_else(unsupported)?;
        Ok((Some(op.successors()[successor]), self.all(&op.operands()[passed])?))
    }

    /// The truth of a condition.
    pub fn holds(condition: &Value) -> Ran<bool> {
        condition.bits().map(|bits| bits != 0).map_err(|_| undefined("branches on poison"))
    }

    pub fn call(&mut self, function: Op<'m>, arguments: Vec<Value>) -> Ran<Vec<Value>> {
        ensure(function.traits().contains(Traits::FUNCTION_LIKE), "calls what is no function")?;
        let Some(entry) = function.entry(0) else {
            return self.external(function.symbol_name().unwrap_or_default(), &arguments);
        };
        let count = self.module.arguments(entry).len();
        ensure(arguments.len() >= count, "passes too few arguments")?;
        let caller = std::mem::take(&mut self.frame);
        let results = self.scope(function.regions()[0], arguments.into_iter().take(count).collect());
        self.frame = caller;
        results
    }

    /// Runs `op`, which calls its `callee`, or else the function that its first operand points to.
    pub fn call_by(&mut self, op: Op<'m>) -> Ran<Vec<Value>> {
        let (function, operands) = match op.property("callee") {
            Some(_) => (self.referent(op, "callee")?, op.operands()),
            None => match self.memory.storage(self.operand(op, 0)?.bits()? as u64)? {
                Storage::Function(function) => (self.module.op(function), &op.operands()[1..]),
                _ => return Err(undefined("calls what is no function")),
            },
        };
        let module = self.module;
        if let Some(entry) = function.entry(0).filter(|_| op.property("callee").is_none()) {
            for (given, taken) in module.types_of(operands).zip(module.types_of(module.arguments(entry))) {
                ensure(
                    given == taken || self.layout(given)? == self.layout(taken)?,
                    "passes another type than is taken",
                )?;
            }
        }
        let mut results = self.call(function, self.all(operands)?)?;
        // A C function may be declared without the result that it has, or with a narrower one.
        results.truncate(op.results().len());
        if let (None, [Value::Scalar(Lane::Bits(bits))]) = (function.entry(0), &mut results[..]) {
            *bits &= egret_rules::mask(op.result_type(0).width().unwrap_or(64).clamp(1, 128));
        }
        Ok(results)
    }

    pub fn function_address(&mut self, function: Op) -> Ran<Value> {
        let address = match self.addresses.get(&function.id()) {
            Some(&address) => address,
            None => self.memory.allocate(0, Storage::Function(function.id()))?,
        };
        self.addresses.insert(function.id(), address);
        Ok(Value::of_bits(address))
    }

    /// The ops of `func` and `cf`.
    pub fn func(&mut self, op: Op<'m>, name: &str) -> Ran<Vec<Value>> {
        match name {
            "call" | "call_indirect" => self.call_by(op),
            "constant" => {
                let function = self.referent(op, "value")?;
                Ok(vec![self.function_address(function)?])
            }
            "assert" if Self::holds(&self.operand(op, 0)?)? => Ok(Vec::new()),
            "assert" => Err(stopped(format!(
                "fails: {}",
                op.property("msg").and_then(|it| it.as_str()).unwrap_or_default()
            ))),
            _ => Err(unsupported()),
        }
    }
}
