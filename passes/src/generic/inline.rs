//! Puts the bodies of functions in the place of their calls, callees first.

use std::convert::Infallible;

use egret_ir::{BlockId, Builder, Mapping, Module, Op, OpId, OpParts, Order, Step, Traits, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{canonicalize, symbols};
use crate::{Call, Inlining, Jump, Pass, Placed, Scope, TopLevelOnly};

/// By default a module may grow by its own size and so many ops.
const FREE_GROWTH: usize = 10_000;

pub(super) fn pass() -> Pass {
    let summary =
        "Inlines calls that are not recursive, canonicalizes, and removes the private functions left unused.";
    Pass::new("inline", Scope::Module, summary, |module, context| {
        let [growth, size] = ["max-growth", "max-size"].map(|name| usize::try_from(context.number(name)));
        let budget = growth.unwrap_or_else(|_| FREE_GROWTH + module.walk(module.root()).count());
        let mut inliner = Inliner { budget, max_size: size.unwrap_or(usize::MAX), ..Inliner::default() };
        symbols::tables(module).into_iter().for_each(|table| inliner.table(module, table));
        if context.text("default-pipeline") == "canonicalize" {
            canonicalize(module);
        }
        symbols::remove_unreferenced(module, |function| inliner.inlined.contains(&function));
        Ok(())
    })
    .number("max-size", 200, "The ops of the largest function that is copied to several calls; -1 is any.")
    .number("max-growth", -1, "How many ops may be copied in all; -1 is 10,000 more than the module has.")
    .choice("default-pipeline", &["canonicalize", ""], "What to run afterwards.")
}

/// What is known of a function whose own calls are done.
#[derive(Clone, Copy)]
struct Callee {
    size: usize,
    needs_top_level: bool,
    is_straight: bool,
}

#[derive(Default)]
struct Inliner {
    budget: usize,
    max_size: usize,
    /// How many calls each function has.
    calls: FxHashMap<OpId, usize>,
    /// `None` for one that cannot be inlined.
    done: FxHashMap<OpId, Option<Callee>>,
    inlined: FxHashSet<OpId>,
    /// The names of the functions whose callers need a frame of their own.
    tying: FxHashSet<String>,
}

fn forbids(op: Op) -> bool {
    op.property("no_inline").is_some() || is_tied(op)
}

fn is_tied(op: Op) -> bool {
    op.interface::<Placed>().is_some_and(|placed| (placed.is_tied)(op))
}

fn called<'m>(call: Op<'m>) -> Option<&'m str> {
    call.property(&call.interface::<Call>()?.callee)?.as_symbol()
}

/// `tying` are the functions whose callers are not inlined.
fn describe(function: Op, tying: &FxHashSet<String>) -> Option<Callee> {
    let module = function.module();
    let ends: Vec<Op> =
        module.blocks(function.regions()[0]).iter().filter_map(|&it| module.last_op(it)).collect();
    let is_understood =
        |end: &Op| end.is_known() && (end.operands().is_empty() || !end.successors().is_empty());
    let returns = |end: &Op| end.traits().contains(Traits::RETURN_LIKE);
    let stays = |op: Op| is_tied(op) || called(op).is_some_and(|name| tying.contains(name));
    let may_move = !forbids(function) && !module.walk(function.id()).any(stays);
    (may_move && ends.iter().all(|end| returns(end) || is_understood(end))).then(|| Callee {
        size: module.walk(function.id()).count(),
        needs_top_level: module.walk(function.id()).any(|op| op.interface::<TopLevelOnly>().is_some()),
        is_straight: matches!(&ends[..], [only] if returns(only)),
    })
}

impl Inliner {
    fn table(&mut self, module: &mut Module, table: BlockId) {
        let ties = |op: &Op| op.interface::<Inlining>().is_some_and(|it| (it.ties_callers)(*op));
        let tying = module.ops(table).iter().map(|&op| module.op(op)).filter(ties);
        self.tying = tying.filter_map(|op| op.symbol_name().map(str::to_owned)).collect();
        let is_function = |op: &Op| op.traits().contains(Traits::FUNCTION_LIKE) && op.entry(0).is_some();
        let functions: Vec<Op> =
            module.ops(table).iter().map(|&op| module.op(op)).filter(is_function).collect();
        let by_name: FxHashMap<&str, OpId> =
            functions.iter().filter_map(|it| Some((it.symbol_name()?, it.id()))).collect();
        let call = |op: Op| {
            let name = called(op)?;
            // An unknown op around it may be a symbol table.
            let scope =
                op.ancestors().find(|it| !it.is_known() || it.traits().contains(Traits::SYMBOL_TABLE))?;
            (scope.entry(0) == Some(table) && !forbids(op)).then_some((op.id(), *by_name.get(name)?))
        };
        let calls_of = |function: &Op| (function.id(), module.walk(function.id()).filter_map(call).collect());
        let mut calls: FxHashMap<OpId, Vec<(OpId, OpId)>> = functions.iter().map(calls_of).collect();
        calls.values().flatten().for_each(|&(_, callee)| *self.calls.entry(callee).or_default() += 1);
        // A function is met twice: to put its callees above it, and then with its calls.
        let mut pending: Vec<(OpId, Option<Vec<_>>)> =
            functions.iter().rev().map(|it| (it.id(), None)).collect();
        while let Some((function, own)) = pending.pop() {
            if let Some(own) = own {
                self.function(module, function, own.into_iter().collect());
            } else if let Some(own) = calls.remove(&function) {
                pending.push((function, Some(own.clone())));
                pending.extend(own.into_iter().rev().map(|(_, callee)| (callee, None)));
            }
        }
    }

    fn function(&mut self, module: &mut Module, function: OpId, calls: FxHashMap<OpId, OpId>) {
        let jump = module.op(function).interface::<Jump>().map(|jump| jump.op.clone());
        let (entry, mut is_recursive) = (module.op(function).entry(0), false);
        let in_entry: FxHashSet<OpId> =
            calls.keys().copied().filter(|&call| module.op(call).block() == entry).collect();
        let own: FxHashSet<OpId> = module.walk(function).map(Op::id).collect();
        let Ok(_) = module.rewrite::<Infallible>(function, Order::OuterFirst, |builder, id| {
            let Some(&target) = calls.get(&id) else { return Ok(Step::Keep) };
            is_recursive |= !self.done.contains_key(&target);
            let Some(&Some(callee)) = self.done.get(&target) else { return Ok(Step::Keep) };
            let call = builder.module().op(id);
            let jump =
                jump.as_deref().filter(|_| call.parent().is_some_and(|parent| parent.id() == function));
            let fits =
                (callee.is_straight || jump.is_some()) && (!callee.needs_top_level || in_entry.contains(&id));
            let pair = [function, target].map(|it| builder.module().op(it));
            let allows = |op: &Op| op.interface::<Inlining>().is_none_or(|it| (it.allows)(pair[0], pair[1]));
            let pays =
                callee.size <= self.budget && (callee.size <= self.max_size || self.calls[&target] == 1);
            if !fits || !pays || !agree(call, pair[1]) || !pair.iter().all(allows) {
                return Ok(Step::Keep);
            }
            self.budget -= callee.size;
            self.inlined.insert(target);
            Ok(splice(builder, id, target, jump.filter(|_| !callee.is_straight)))
        });
        let copies = module.walk(function).filter(|op| !own.contains(&op.id()));
        let promising: Vec<_> =
            copies.filter_map(|op| Some((op.id(), op.interface::<Placed>()?.promises))).collect();
        for (op, promises) in promising {
            for name in promises {
                if module.op(op).property(name).is_some() {
                    module.set_property(op, name, None);
                }
            }
        }
        self.done.insert(function, describe(module.op(function), &self.tying).filter(|_| !is_recursive));
    }
}

/// A user's call op need not have been checked against its callee.
fn agree(call: Op, callee: Op) -> bool {
    let module = call.module();
    let alike = |a, b| module.types_of(a).eq(module.types_of(b));
    let ends = module.blocks(callee.regions()[0]).iter().filter_map(|&block| module.last_op(block));
    let mut returns = ends.filter(|end| end.traits().contains(Traits::RETURN_LIKE));
    callee.entry(0).is_some_and(|entry| alike(call.operands(), module.arguments(entry)))
        && returns.all(|end| alike(call.results(), end.operands()))
}

fn splice(builder: &mut Builder, call: OpId, callee: OpId, jump: Option<&str>) -> Step {
    let module = builder.module();
    let (arguments, body) = (module.op(call).operands().to_vec(), module.op(callee).regions()[0]);
    let Some(jump) = jump else {
        return Step::Replace(builder.copy_block(module.blocks(body)[0], &arguments));
    };
    let results: Vec<Type> = module.types_of(module.op(call).results()).cloned().collect();
    let here = module.region_of(builder.block());
    let copy = builder.module_mut().copy_region(body, &mut Mapping::default());
    let (blocks, after) = (builder.module_mut().move_blocks(copy, here), builder.new_block(&results));
    builder.op(jump, OpParts::new(arguments, []).with_successor(blocks[0]));
    for block in blocks {
        let module = builder.module_mut();
        let Some(end) = module.last_op(block).filter(|end| end.traits().contains(Traits::RETURN_LIKE)) else {
            continue;
        };
        let parts = OpParts::new(end.operands().to_vec(), []).with_successor(after);
        module.set_ops(block, module.ops(block)[..module.ops(block).len() - 1].to_vec());
        builder.within(block, |builder| builder.op(jump, parts));
    }
    builder.continue_in(after);
    Step::Replace(builder.module().arguments(after).to_vec())
}
