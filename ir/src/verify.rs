//! The structural verifier.
//!
//! One walk in program order checks everything. Each region being walked is an open [`Frame`], so a
//! use finds the frame of its definition in constant time: there is none if the value is out of
//! scope, and it lies below the isolation floor if the use is cut off from it.

use rustc_hash::FxHashMap;

use crate::{
    BlockId, Definition, Diagnostic, Diagnostics, Dominators, Module, Op, OpId, RegionId, Traits, ValueId,
};

/// The verifier stops reporting after this many errors.
const MAX_ERRORS: usize = 20;

/// The symbols of a symbol table.
pub struct Symbols<'m>(FxHashMap<&'m str, Op<'m>>);

impl<'m> Symbols<'m> {
    /// The op that defines `name`.
    pub fn get(&self, name: &str) -> Option<Op<'m>> {
        self.0.get(name).copied()
    }
}

struct Frame {
    /// The block being walked.
    block: BlockId,
    /// Present when there are several blocks.
    dominators: Option<Dominators>,
    is_graph: bool,
}

impl Frame {
    fn is_reachable(&self, module: &Module) -> bool {
        self.dominators.as_ref().is_none_or(|tree| tree.is_reachable(module.position(self.block)))
    }
}

struct Verifier<'m> {
    module: &'m Module,
    has_all_symbols: bool,
    frames: Vec<Frame>,
    /// For each open region, its index in `frames`.
    frame_of: Vec<Option<u32>>,
    /// The first frame inside the innermost isolated op.
    floor: usize,
    /// The ops that the walk has left behind.
    passed: Vec<bool>,
    errors: Vec<Diagnostic>,
}

impl Module {
    /// Checks dominance, terminators, branches, isolation, symbols and each known op's own rules.
    pub fn verify(&self) -> Result<(), Diagnostics> {
        self.verify_with(true)
    }

    /// Like [`Self::verify`], for a [fork](Self::fork): its ops may refer to symbols that it lacks.
    #[doc(hidden)]
    pub fn verify_fork(&self) -> Result<(), Diagnostics> {
        self.verify_with(false)
    }

    fn verify_with(&self, has_all_symbols: bool) -> Result<(), Diagnostics> {
        let mut verifier = Verifier {
            has_all_symbols,
            module: self,
            frames: Vec::new(),
            frame_of: vec![None; self.region_count()],
            floor: 0,
            passed: vec![false; self.ops.len()],
            errors: Vec::new(),
        };
        verifier.op(self.op(self.root()), None);
        Diagnostics::check(verifier.errors)
    }
}

impl<'m> Verifier<'m> {
    fn report(&mut self, op: Op, outcome: Result<(), String>) {
        if let Err(message) = outcome
            && self.errors.len() < MAX_ERRORS
        {
            self.errors.push(op.error(format!("`{}` {message}", op.name())));
        }
    }

    /// `symbols` is `None` where an unknown op hides which table is the nearest.
    fn op(&mut self, op: Op<'m>, symbols: Option<&Symbols<'m>>) {
        let outcome = self.check_op(op, symbols);
        self.report(op, outcome);
        if !op.regions().is_empty() {
            let is_whole = self.has_all_symbols || op.id() != self.module.root();
            let own =
                (is_whole && op.traits().contains(Traits::SYMBOL_TABLE)).then(|| self.collect_symbols(op));
            let symbols = own.as_ref().or(symbols.filter(|_| op.is_known()));
            let outer_floor = self.floor;
            if op.traits().contains(Traits::ISOLATED_FROM_ABOVE) {
                self.floor = self.frames.len();
            }
            for &region in op.regions() {
                self.region(op, region, symbols);
            }
            self.floor = outer_floor;
        }
        self.passed[op.id().index()] = true;
    }

    fn check_op(&self, op: Op, symbols: Option<&Symbols>) -> Result<(), String> {
        for (position, &operand) in op.operands().iter().enumerate() {
            self.check_use(operand)
                .map_err(|problem| format!("uses as operand {position} a value {problem}"))?;
        }
        if let Some(definition) = op.definition() {
            definition.check(op)?;
            if let Some((verify, symbols)) = definition.verify_symbols.as_ref().zip(symbols) {
                verify(op, symbols)?;
            }
        }
        let Some(block) = op.block() else { return Ok(()) };
        let ends_block = op.traits().contains(Traits::TERMINATOR) || !op.successors().is_empty();
        if ends_block && self.module.ops(block).last() != Some(&op.id()) {
            return Err("must be the last op of its block".into());
        }
        if op.successors().is_empty() { Ok(()) } else { self.check_branch(op, block) }
    }

    fn check_use(&self, value: ValueId) -> Result<(), &'static str> {
        let module = self.module;
        let (block, defined_above) = match module.definition(value) {
            Definition::Argument(block, _) => (block, true),
            Definition::Result(op, _) => {
                (module.op(op).block().ok_or("whose definition was removed")?, self.passed[op.index()])
            }
        };
        let depth = self.frame_of[module.region_of(block).index()];
        let depth = depth.ok_or("from a region that does not enclose it")? as usize;
        if depth < self.floor {
            return Err("from outside an op that is isolated from above");
        }
        let frame = &self.frames[depth];
        let dominates = match &frame.dominators {
            Some(tree) if block != frame.block => {
                !frame.is_reachable(module)
                    || tree.dominates(module.position(block), module.position(frame.block))
            }
            _ => defined_above || frame.is_graph,
        };
        let is_dead = || self.frames.last().is_some_and(|innermost| !innermost.is_reachable(module));
        if dominates || is_dead() { Ok(()) } else { Err("whose definition does not dominate this use") }
    }

    fn check_branch(&self, op: Op, block: BlockId) -> Result<(), String> {
        let module = self.module;
        for &successor in op.successors() {
            if module.region_of(successor) != module.region_of(block) {
                return Err("branches to a block of another region".into());
            }
            if module.position(successor) == 0 {
                return Err("branches to the entry block of its region".into());
            }
        }
        if !op.is_known() {
            return Ok(());
        }
        let ranges = op.successor_operands().filter(|ranges| ranges.len() == op.successors().len());
        let malformed = "has operands that do not divide among its successors";
        for (position, (range, &successor)) in
            ranges.ok_or(malformed)?.into_iter().zip(op.successors()).enumerate()
        {
            let passed = module.types_of(op.operands().get(range).ok_or(malformed)?);
            let taken = module.types_of(module.arguments(successor));
            if !passed.clone().eq(taken.clone()) {
                let (passed, taken) = (crate::print::type_list(passed), crate::print::type_list(taken));
                return Err(format!("passes ({passed}) to successor {position}, which takes ({taken})"));
            }
        }
        Ok(())
    }

    fn collect_symbols(&mut self, table: Op<'m>) -> Symbols<'m> {
        let module = self.module;
        let mut symbols = FxHashMap::default();
        let blocks = table.regions().iter().flat_map(|&region| module.blocks(region));
        for op in blocks.flat_map(|&block| module.ops(block)).map(|&op| module.op(op)) {
            if let Some(name) = op.symbol_name()
                && symbols.entry(name).or_insert(op).id() != op.id()
            {
                self.report(op, Err(format!("redefines the symbol `@{name}`")));
            }
        }
        Symbols(symbols)
    }

    fn region(&mut self, owner: Op<'m>, region: RegionId, symbols: Option<&Symbols<'m>>) {
        let module = self.module;
        let blocks = module.blocks(region);
        let Some(&entry) = blocks.first() else { return };
        let is_single = blocks.len() == 1;
        let may_have = |wanted| !owner.is_known() || owner.traits().contains(wanted);
        if !is_single && owner.traits().contains(Traits::GRAPH_REGIONS) {
            self.report(owner, Err("has a graph region of more than one block".into()));
        }
        self.frame_of[region.index()] = Some(self.frames.len() as u32);
        self.frames.push(Frame {
            block: entry,
            dominators: (!is_single).then(|| module.dominators(region)),
            is_graph: is_single && may_have(Traits::GRAPH_REGIONS),
        });
        let depth = self.frames.len() - 1;
        for &block in blocks {
            self.frames[depth].block = block;
            for &op in module.ops(block) {
                self.member(block, op, symbols);
            }
            if !(is_single && may_have(Traits::NO_TERMINATOR)) {
                self.check_terminator(owner, block);
            }
        }
        self.frames.pop();
        self.frame_of[region.index()] = None;
    }

    fn member(&mut self, block: BlockId, id: OpId, symbols: Option<&Symbols<'m>>) {
        let op = self.module.op(id);
        if op.block() != Some(block) || self.passed[id.index()] {
            return self.report(op, Err("appears in more than one place".into()));
        }
        self.op(op, symbols);
    }

    fn check_terminator(&mut self, owner: Op, block: BlockId) {
        match self.module.last_op(block) {
            None => self.report(owner, Err("has an empty block, which needs a terminator".into())),
            Some(last) if last.is_known() && !last.traits().contains(Traits::TERMINATOR) => {
                self.report(last, Err("ends its block, but is not a terminator".into()));
            }
            Some(_) => {}
        }
    }
}
