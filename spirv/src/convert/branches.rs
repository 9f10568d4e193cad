//! Branches between blocks, of which SPIR-V has only the structured kind.
//!
//! A variable names the block that is next, and each block is a selection that tests for its turn. The blocks
//! stand in the order of their edges, and those on a cycle in a loop. Values cross between blocks in variables.

use egret_ir::{Attribute, AttributeKind, BlockId, Module, Op, Type, ValueId};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op as Core;

use super::code::{BOOL, I32};
use super::control::Cell;
use super::ops::unsupported;
use super::{Converted, Converter};

/// Stands for the next block once the region has been left.
const NO_BLOCK: u64 = u32::MAX as u64;
/// SPIR-V limits how deep control flow nests.
const MAX_LOOP_DEPTH: usize = 128;

/// The variables of one region.
struct Flow<'a> {
    owner: Op<'a>,
    next: Vec<Cell>,
    results: Vec<Cell>,
    crossing: FxHashMap<ValueId, Vec<Cell>>,
}

fn successors(module: &Module, block: BlockId) -> &[BlockId] {
    module.last_op(block).map_or(&[], Op::successors)
}

fn ops_within(module: &Module, block: BlockId) -> impl Iterator<Item = Op<'_>> {
    module.ops(block).iter().flat_map(|&op| module.walk(op))
}

/// The values that `block` uses and that the other blocks of its region define.
fn imports(module: &Module, block: BlockId) -> impl Iterator<Item = ValueId> {
    let is_beside = move |home| home != block && module.region_of(home) == module.region_of(block);
    let (used, mut seen) = (ops_within(module, block).flat_map(Op::operands).copied(), FxHashSet::default());
    used.filter(move |&it| module.defining_block(it).is_some_and(is_beside) && seen.insert(it))
}

/// The sets of `blocks` that reach each other without the edges from `last`, each after those that lead to it.
fn components(module: &Module, blocks: &[BlockId], last: Option<BlockId>) -> Vec<Vec<BlockId>> {
    let mut graph = DiGraph::<BlockId, ()>::new();
    let nodes: FxHashMap<_, _> = blocks.iter().map(|&block| (block, graph.add_node(block))).collect();
    for &from in blocks.iter().filter(|&&block| Some(block) != last) {
        for &to in successors(module, from).iter().filter_map(|to| nodes.get(to)) {
            graph.add_edge(nodes[&from], to, ());
        }
    }
    let in_order = |mut members: Vec<_>| {
        members.sort();
        members.into_iter().map(|node| graph[node]).collect()
    };
    kosaraju_scc(&graph).into_iter().rev().map(in_order).collect()
}

impl Converter<'_, '_> {
    /// Converts the one region of `owner`, which has several blocks, and gives the lanes of its results.
    pub fn branching(&mut self, owner: Op) -> Converted<Vec<ValueId>> {
        let (code, module, region) = (self.code, owner.module(), owner.regions()[0]);
        let (all, tree) = (module.blocks(region), module.dominators(region));
        let others: Vec<BlockId> = tree.preorder()[1..].iter().map(|&at| all[at as usize]).collect();
        let (next, results) = (code.empty_cells(vec![I32]), self.result_cells(owner)?);
        let mut flow = Flow { owner, next, results, crossing: FxHashMap::default() };
        for &block in &others {
            // The first block is in no selection, so its values are seen everywhere.
            let imported = imports(module, block).filter(|&it| module.defining_block(it) != Some(all[0]));
            for value in module.arguments(block).iter().copied().chain(imported) {
                match module.defining_op(value) {
                    // In a loop, a user may be converted before it.
                    Some(op) if op.name() == "memref.alloca" => self.op(op)?,
                    _ if flow.crossing.contains_key(&value) => {}
                    source => {
                        let types = self.lane_types(value, source.unwrap_or(owner))?;
                        flow.crossing.insert(value, code.empty_cells(types));
                    }
                }
            }
        }
        self.block(&flow, all[0])?;
        self.in_turn(&flow, components(module, &others, None), 0)?;
        Ok(code.read(&flow.results))
    }

    fn in_turn(&mut self, flow: &Flow, parts: Vec<Vec<BlockId>>, depth: usize) -> Converted {
        let (code, module) = (self.code, flow.owner.module());
        if depth > MAX_LOOP_DEPTH {
            let message = format!("these branches nest more than {MAX_LOOP_DEPTH} loops in SPIR-V");
            return Err(flow.owner.error(message));
        }
        for members in parts {
            // An iteration ends with a barrier if there is one, so all threads come to that in the same iteration.
            let has_barrier =
                |&&block: &&BlockId| ops_within(module, block).any(|op| op.name() == "gpu.barrier");
            let last = *members.iter().find(has_barrier).unwrap_or(&members[0]);
            let back: Vec<BlockId> =
                successors(module, last).iter().copied().filter(|to| members.contains(to)).collect();
            if back.is_empty() {
                self.if_next(flow, last)?;
                continue;
            }
            let mut before = components(module, &members, Some(last));
            before.pop();
            code.repeat(|go_on_if| {
                self.in_turn(flow, before, depth + 1)?;
                self.if_next(flow, last)?;
                go_on_if(self.is_next(flow, &back));
                Converted::Ok(())
            })?;
        }
        Ok(())
    }

    fn number(&self, block: BlockId) -> ValueId {
        self.code.constant(&I32, self.source.module().position(block).into())
    }

    fn is_next(&self, flow: &Flow, blocks: &[BlockId]) -> ValueId {
        let (code, next) = (self.code, self.code.read(&flow.next)[0]);
        let tests = blocks.iter().map(|&block| code.test(Core::IEqual, &[next, self.number(block)]));
        tests.reduce(|a, b| code.test(Core::LogicalOr, &[a, b])).expect("there is a block")
    }

    fn if_next(&mut self, flow: &Flow, block: BlockId) -> Converted {
        let (code, module) = (self.code, flow.owner.module());
        code.only_if(self.is_next(flow, &[block]), || {
            for value in module.arguments(block).iter().copied().chain(imports(module, block)) {
                self.values.extend(flow.crossing.get(&value).map(|cells| (value, code.read(cells))));
            }
            self.block(flow, block)
        })
    }

    fn block(&mut self, flow: &Flow, block: BlockId) -> Converted {
        let (code, module) = (self.code, flow.owner.module());
        let (&end, others) = module.ops(block).split_last().expect("a block has a terminator");
        for op in others.iter().map(|&op| module.op(op)) {
            self.op(op)?;
            for (result, cells) in op.results().iter().filter_map(|it| flow.crossing.get_key_value(it)) {
                code.write(cells, &self.values[result]);
            }
        }
        let end = module.op(end);
        if end.successors().is_empty() {
            code.write(&flow.results, &self.passed(end)?);
            code.write(&flow.next, &[code.constant(&I32, NO_BLOCK)]);
            return Ok(());
        }
        let conditions = self.conditions(end)?;
        let passed = end.successor_operands().expect("the branch is valid");
        for ((condition, &target), range) in conditions.into_iter().zip(end.successors()).zip(passed) {
            let cells = module.arguments(target).iter().flat_map(|argument| &flow.crossing[argument]);
            let (cells, lanes): (Vec<Cell>, _) =
                (cells.cloned().collect(), self.lanes(&end.operands()[range], end)?);
            code.only_if(condition, || {
                code.write(&cells, &lanes);
                code.write(&flow.next, &[self.number(target)]);
                Converted::Ok(())
            })?;
        }
        Ok(())
    }

    /// For each successor of a branch, or each region of a switch, whether that is the one which is taken.
    pub fn conditions(&self, op: Op) -> Converted<Vec<ValueId>> {
        let code = self.code;
        let selector = || self.lanes(&op.operands()[..1], op).map(|lanes| lanes[0]);
        let cases: Vec<i64> = match (op.name(), op.property("case_values").map(Attribute::kind)) {
            ("cf.br", _) => return Ok(vec![code.constant(&BOOL, 1)]),
            ("cf.cond_br", _) => return selector().map(|holds| vec![holds, code.not(holds)]),
            ("cf.switch", Some(AttributeKind::Dense(values, _))) => {
                let values: Vec<i64> = values.iter().map(|bits| bits as i64).collect();
                values.into_iter().cycle().take(op.successors().len() - 1).collect()
            }
            ("cf.switch", None) => Vec::new(),
            ("scf.index_switch", _) => {
                op.property("cases").and_then(|it| it.as_integer_array(64)).unwrap_or_default()
            }
            _ => return Err(unsupported(op)),
        };
        let (selector, ty) = (code.unsigned(selector()?), op.operand_type(0));
        let is_narrowed = *ty == Type::Index && self.width(ty) == 32;
        // The default comes first, and of equal cases the first is taken.
        let mut conditions = vec![code.constant(&BOOL, 1)];
        for case in cases {
            let is_equal = match is_narrowed && i32::try_from(case).is_err() {
                true => code.constant(&BOOL, 0),
                false => code.test(Core::IEqual, &[selector, code.like(selector, case)]),
            };
            conditions.push(code.test(Core::LogicalAnd, &[conditions[0], is_equal]));
            conditions[0] = code.test(Core::LogicalAnd, &[conditions[0], code.not(is_equal)]);
        }
        Ok(conditions)
    }
}
