//! Which memrefs of the host's code may lie in one buffer, and where such a buffer may come from.
//!
//! Memrefs that flow into one another, through views, regions, branches and calls, are of one class.

use egret_ir::{Attribute, AttributeKind, BlockId, Module, Op, OpId, Traits, Uses, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::{is_memref, is_row_major};
use crate::stages::top_level;

/// The ops whose memref result lies in the buffer of their first operand, and has its address.
const VIEWS: [&str; 10] = [
    "assume_alignment",
    "cast",
    "collapse_shape",
    "expand_shape",
    "extract_strided_metadata",
    "memory_space_cast",
    "reinterpret_cast",
    "reshape",
    "subview",
    "transpose",
];

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct Facts: u8 {
        /// A buffer of it comes from something else than a plain `memref.alloc`.
        const FOREIGN = 1;
        /// Code outside the module sees it, so it may be the same as any other such class.
        const EXTERNAL = 1 << 1;
        /// It is used in ways that are not followed, and so may be the same as any other class that is visible.
        const ESCAPED = 1 << 2;
        /// A buffer of it comes from `gpu.alloc`.
        const DEVICE = 1 << 3;
        /// A `memref.view` may have moved its address.
        const SHIFTED = 1 << 4;
    }
}

pub struct Classes {
    parents: FxHashMap<ValueId, ValueId>,
    /// By the class's representative.
    facts: FxHashMap<ValueId, Facts>,
    /// The functions with bodies, by name.
    pub functions: FxHashMap<String, OpId>,
    /// Those that may be called from outside, or through a value.
    pub entries: FxHashSet<OpId>,
}

pub fn is_view(op: Op) -> bool {
    op.name().strip_prefix("memref.").is_some_and(|name| VIEWS.contains(&name))
}

/// What `memref` is a view of.
pub fn root(module: &Module, mut memref: ValueId) -> ValueId {
    while let Some(view) = module.defining_op(memref).filter(|&op| is_view(op)) {
        memref = view.operands()[0];
    }
    memref
}

/// Whether it only hands memrefs on, within a function.
pub fn is_flow(op: Op) -> bool {
    let is_control = op.name().starts_with("scf.")
        || op.name().starts_with("cf.")
        || op.name().starts_with("memref.alloca_scope")
        || ["affine.for", "affine.if", "affine.yield", "arith.select", "memref.distinct_objects"]
            .contains(&op.name());
    is_control && op.is_known()
}

pub fn callee(op: Op<'_>) -> Option<&str> {
    op.property("callee").filter(|_| op.name() == "func.call")?.as_symbol()
}

pub fn memrefs(module: &Module, values: &[ValueId]) -> Vec<ValueId> {
    values.iter().copied().filter(|&value| is_memref(module.type_of(value))).collect()
}

fn mentioned<'a>(attribute: &'a Attribute, names: &mut FxHashSet<&'a str>) {
    match attribute.kind() {
        AttributeKind::Array(members) => members.iter().for_each(|it| mentioned(it, names)),
        AttributeKind::Dictionary(entries) => entries.iter().for_each(|it| mentioned(&it.1, names)),
        _ => names.extend(attribute.as_symbol()),
    }
}

fn entries(module: &Module, functions: &FxHashMap<String, OpId>) -> FxHashSet<OpId> {
    let (mut called, mut named) = (FxHashSet::default(), FxHashSet::default());
    for &function in functions.values() {
        let own = module.op(function).symbol_name();
        called.extend(module.walk(function).filter_map(callee).filter(|&name| Some(name) != own));
    }
    for op in module.walk(module.root()).filter(|&op| callee(op).is_none()) {
        op.properties().iter().chain(op.attributes()).for_each(|entry| mentioned(&entry.1, &mut named));
    }
    let is_entry = |(name, &function): (&String, &OpId)| {
        let is_private =
            module.op(function).property("sym_visibility").and_then(Attribute::as_str) == Some("private");
        (!is_private || named.contains(&**name) || !called.contains(&**name)).then_some(function)
    };
    functions.iter().filter_map(is_entry).collect()
}

pub fn returns(module: &Module, function: OpId) -> impl Iterator<Item = Op<'_>> {
    let ends = module.blocks(module.op(function).regions()[0]).iter().filter_map(|&it| module.last_op(it));
    ends.filter(|end| end.traits().contains(Traits::RETURN_LIKE))
}

impl Classes {
    pub fn of(module: &Module) -> Self {
        let defined =
            top_level(module, "func.func").into_iter().filter(|&it| module.op(it).entry(0).is_some());
        let defined: Vec<OpId> = defined.collect();
        let named = |&function: &OpId| Some((module.op(function).symbol_name()?.to_owned(), function));
        let functions = defined.iter().filter_map(named).collect();
        let entries = entries(module, &functions);
        let mut classes =
            Self { parents: FxHashMap::default(), facts: FxHashMap::default(), functions, entries };
        let (symbols, mut globals) = (module.symbols(), FxHashMap::default());
        for function in defined {
            if classes.entries.contains(&function) {
                classes.mark(module, parameters(module, function), Facts::FOREIGN | Facts::EXTERNAL);
                returns(module, function).for_each(|it| classes.mark(module, it.operands(), Facts::EXTERNAL));
            }
            let uses = Uses::new(module, function);
            for op in module.walk(function).skip(1) {
                let global = op.property("name").filter(|_| op.name() == "memref.get_global");
                let Some(name) = global.and_then(Attribute::as_symbol) else {
                    classes.follow(op, &uses);
                    continue;
                };
                classes.join(op.results()[0], *globals.entry(name).or_insert(op.results()[0]));
                let is_constant =
                    symbols.get(name).is_some_and(|&it| module.op(it).property("constant").is_some());
                classes.mark(
                    module,
                    op.results(),
                    if is_constant { Facts::FOREIGN } else { Facts::FOREIGN | Facts::EXTERNAL },
                );
            }
        }
        classes.flatten();
        classes
    }

    /// The representative of the class of `memref`.
    pub fn class(&self, mut memref: ValueId) -> ValueId {
        while let Some(&parent) = self.parents.get(&memref) {
            memref = parent;
        }
        memref
    }

    pub fn facts(&self, memref: ValueId) -> Facts {
        self.facts.get(&self.class(memref)).copied().unwrap_or_default()
    }

    /// Whether they surely lie in different buffers.
    pub fn are_apart(&self, module: &Module, a: ValueId, b: ValueId) -> bool {
        let is_visible = |memref| self.facts(memref).intersects(Facts::EXTERNAL | Facts::ESCAPED);
        self.class(a) != self.class(b) && !(is_visible(a) && is_visible(b))
            || egret_kernels::internals::are_apart(module, a, b, |op| {
                op.name() == "gpu.alloc" || self.returns_new(op)
            })
    }

    /// Whether it is a call whose one memref is allocated by the callee.
    fn returns_new(&self, op: Op) -> bool {
        let (module, function) = (op.module(), callee(op).and_then(|name| self.functions.get(name)));
        let is_new = |&memref: &ValueId| {
            module.defining_op(root(module, memref)).is_some_and(|it| it.name() == "memref.alloc")
        };
        let gives_new = |end: Op| matches!(&memrefs(module, end.operands())[..], [only] if is_new(only));
        function.is_some_and(|&function| returns(module, function).all(gives_new))
    }

    fn flatten(&mut self) {
        self.parents = self.parents.keys().map(|&value| (value, self.class(value))).collect();
    }

    fn join(&mut self, a: ValueId, b: ValueId) {
        let mut pair = [self.class(a), self.class(b)];
        // The older value stays the representative, which keeps the chains of views short.
        pair.sort();
        if pair[0] != pair[1] {
            self.parents.insert(pair[1], pair[0]);
            let facts = self.facts.remove(&pair[1]).unwrap_or_default();
            *self.facts.entry(pair[0]).or_default() |= facts;
        }
    }

    fn join_lists(&mut self, module: &Module, a: &[ValueId], b: &[ValueId]) {
        memrefs(module, a).into_iter().zip(memrefs(module, b)).for_each(|(a, b)| self.join(a, b));
    }

    fn mark(&mut self, module: &Module, values: &[ValueId], facts: Facts) {
        for memref in memrefs(module, values) {
            *self.facts.entry(self.class(memref)).or_default() |= facts;
        }
    }

    fn follow(&mut self, op: Op, uses: &Uses) {
        let (module, operands, results) = (op.module(), op.operands(), op.results());
        let escaped = Facts::ESCAPED | Facts::FOREIGN;
        let is_compared = |&(user, _): &(OpId, usize)| is_comparison(module.op(user), uses);
        match op.name() {
            _ if is_view(op) => self.join_lists(module, operands, results),
            _ if is_flow(op) => self.follow_flow(op),
            _ if let Some(&function) = callee(op).and_then(|name| self.functions.get(name)) => {
                self.join_lists(module, operands, parameters(module, function));
                returns(module, function).for_each(|it| self.join_lists(module, it.operands(), results));
            }
            "func.call" | "func.call_indirect" => {
                self.mark(module, &[operands, results].concat(), Facts::FOREIGN | Facts::EXTERNAL)
            }
            "memref.alloc" if is_row_major(op.result_type(0)) => {}
            "memref.alloc" | "memref.realloc" => self.mark(module, results, Facts::FOREIGN),
            // Only there is it known when its address is given up.
            "memref.alloca" if is_at_top(op) => self.mark(module, results, Facts::FOREIGN),
            "memref.view" => {
                self.join_lists(module, operands, results);
                self.mark(module, results, escaped | Facts::SHIFTED);
            }
            "memref.extract_aligned_pointer_as_index" if !uses.of(results[0]).iter().all(is_compared) => {
                self.mark(module, operands, escaped)
            }
            "memref.store" | "affine.store" => self.mark(module, &operands[..1], escaped),
            "gpu.alloc" => self.mark(module, results, Facts::DEVICE | Facts::FOREIGN),
            "func.return" => {}
            name => {
                let is_plain = op.effects().is_some() || name.starts_with("gpu.") && op.is_known();
                let is_understood = is_plain && name != "builtin.unrealized_conversion_cast";
                // A result that is not followed may be a view of an operand.
                if !is_understood || !memrefs(module, results).is_empty() {
                    self.mark(module, operands, escaped);
                }
                self.mark(module, results, escaped | Facts::SHIFTED);
                let blocks = op.regions().iter().flat_map(|&region| module.blocks(region));
                blocks.for_each(|&block| self.mark(module, module.arguments(block), escaped));
            }
        }
    }

    fn follow_flow(&mut self, op: Op) {
        let (module, operands, results) = (op.module(), op.operands(), op.results());
        let passed = |block: BlockId| module.last_op(block).map_or(&[][..], Op::operands);
        for (range, &block) in op.successor_operands().into_iter().flatten().zip(op.successors()) {
            self.join_lists(module, &operands[range], module.arguments(block));
        }
        match (op.name(), op.entry(0), op.entry(1)) {
            ("arith.select", ..) => {
                operands[1..].iter().for_each(|&it| self.join_lists(module, &[it], results))
            }
            ("scf.while", Some(before), Some(after)) => {
                for list in [operands, passed(after)] {
                    self.join_lists(module, list, module.arguments(before));
                }
                for list in [results, module.arguments(after)] {
                    self.join_lists(module, list, passed(before));
                }
            }
            _ => {
                self.join_lists(module, operands, results);
                for &block in op.regions().iter().flat_map(|&region| module.blocks(region)) {
                    if module.position(block) == 0 {
                        self.join_lists(module, module.arguments(block), results);
                    }
                    if module.last_op(block).is_some_and(|end| end.successors().is_empty()) {
                        self.join_lists(module, passed(block), results);
                    }
                }
            }
        }
    }
}

pub fn parameters(module: &Module, function: OpId) -> &[ValueId] {
    module.op(function).entry(0).map_or(&[], |entry| module.arguments(entry))
}

pub fn is_at_top(op: Op) -> bool {
    op.parent().is_some_and(|parent| parent.name() == "func.func" && parent.entry(0) == op.block())
}

/// Whether it only compares an address, or one that it moves.
fn is_comparison(op: Op, uses: &Uses) -> bool {
    let compares = |&(user, _): &(OpId, usize)| op.module().op(user).name() == "arith.cmpi";
    op.name() == "arith.cmpi" || op.name() == "arith.addi" && uses.of(op.results()[0]).iter().all(compares)
}
