//! Runs the threads of a block in step.
//!
//! A stretch of ops without a barrier or another collective op is run by each thread alone. Control flow around
//! a collective op is followed by all at once: they part where their conditions differ, and join again after.
//! So each collective op knows who has come to it.

use std::collections::BTreeMap;

use egret_ir::{BlockId, Op, OpId, RegionId, Traits, ValueId};
use egret_rules::signed;
use rustc_hash::{FxHashMap, FxHashSet};

use super::collective::is_collective;
use super::coordinates;
use crate::affine::Loop;
use crate::interpret::structured::BAD_STEP;
use crate::interpret::{Fault, MAX_DEPTH, Machine, Ran, Value, ensure, stopped, unsupported};

type Frame = FxHashMap<ValueId, Value>;
/// Some threads in order, each with the values that it passes on.
pub type Passed = Vec<(usize, Vec<Value>)>;

pub struct Team {
    /// What the body of a launch sees of the host's values.
    captured: Frame,
    frames: Vec<Frame>,
    /// Whether an op is collective, or holds or calls one.
    is_joint: FxHashMap<OpId, bool>,
}

impl Team {
    pub fn new(captured: Frame) -> Self {
        Self { captured, frames: Vec::new(), is_joint: FxHashMap::default() }
    }

    pub fn start_block(&mut self, threads: usize) {
        self.frames.resize(threads, self.captured.clone());
    }

    pub fn size(&self) -> usize {
        self.frames.len()
    }
}

impl<'m> Machine<'m> {
    /// Does `job` as the thread at `rank`.
    pub(super) fn as_thread<T>(
        &mut self,
        team: &mut Team,
        rank: usize,
        job: impl FnOnce(&mut Self) -> Ran<T>,
    ) -> Ran<T> {
        let place = self.place.as_mut().ok_or_else(unsupported)?;
        place.rank = rank;
        let (size, block) = (place.block, place.block_id);
        self.memory.races.get_mut().iter_mut().for_each(|races| races.rank = rank);
        std::mem::swap(&mut self.frame, &mut team.frames[rank]);
        let outcome = job(self);
        std::mem::swap(&mut self.frame, &mut team.frames[rank]);
        outcome.map_err(|fault| Fault {
            message: format!("in thread {:?} of block {block:?} {}", coordinates(rank, size), fault.message),
            ..fault
        })
    }

    /// What each of `threads` has for `values`.
    pub(super) fn gather(&mut self, team: &mut Team, threads: &[usize], values: &[ValueId]) -> Ran<Passed> {
        threads.iter().map(|&rank| Ok((rank, self.as_thread(team, rank, |it| it.all(values))?))).collect()
    }

    fn scatter(&mut self, team: &mut Team, names: &[ValueId], passed: Passed) -> Ran<Vec<usize>> {
        let bind = |(rank, values)| self.as_thread(team, rank, |it| it.bind(names, values)).map(|()| rank);
        passed.into_iter().map(bind).collect()
    }

    fn is_joint(&mut self, team: &mut Team, op: OpId) -> bool {
        *team.is_joint.entry(op).or_insert_with(|| {
            let (module, mut pending, mut seen) = (self.module, vec![op], FxHashSet::default());
            while let Some(holder) = pending.pop() {
                for inner in module.walk(holder) {
                    if is_collective(inner) {
                        return true;
                    }
                    let callee = (inner.name() == "func.call").then(|| self.referent(inner, "callee").ok());
                    pending.extend(callee.flatten().map(Op::id).filter(|&it| seen.insert(it)));
                }
            }
            false
        })
    }

    /// Like [`Self::region`], for several threads.
    pub(super) fn region_together(
        &mut self,
        team: &mut Team,
        region: RegionId,
        entering: Passed,
    ) -> Ran<Passed> {
        let module = self.module;
        let (blocks, mut leaving) = (module.blocks(region), Passed::new());
        if blocks.is_empty() || entering.is_empty() {
            return Ok(entering);
        }
        // A level takes several times the stack that it does for one thread.
        if self.depth >= MAX_DEPTH / 8 {
            return Err(stopped("nests barriers in more calls and regions than the interpreter can"));
        }
        self.depth += 1;
        // Threads wait before a block with a collective op until the others can go no further.
        let mut waiting = BTreeMap::from([((false, 0), entering)]);
        while let Some(((_, position), mut arriving)) = waiting.pop_first() {
            arriving.sort_by_key(|it| it.0);
            let block = blocks[position as usize];
            for rank in self.block_together(team, block, arriving)? {
                let end = module.last_op(block).ok_or_else(unsupported)?;
                match self.as_thread(team, rank, |it| it.exit(end).map_err(|fault| fault.at(end.id())))? {
                    (None, values) => leaving.push((rank, values)),
                    (Some(next), values) => {
                        let is_joint = module.ops(next).iter().any(|&op| self.is_joint(team, op));
                        waiting.entry((is_joint, module.position(next))).or_default().push((rank, values));
                    }
                }
            }
        }
        self.depth -= 1;
        leaving.sort_by_key(|it| it.0);
        Ok(leaving)
    }

    /// Runs all of a block but its terminator.
    fn block_together(&mut self, team: &mut Team, block: BlockId, arriving: Passed) -> Ran<Vec<usize>> {
        let module = self.module;
        let threads = self.scatter(team, module.arguments(block), arriving)?;
        let ends = |last: &OpId| module.op(*last).traits().contains(Traits::TERMINATOR);
        let mut rest = module.ops(block).split_last().filter(|it| ends(it.0)).ok_or_else(unsupported)?.1;
        while !rest.is_empty() {
            let length = rest.iter().take_while(|&&op| !self.is_joint(team, op)).count();
            let alone = rest.split_off(..length).unwrap_or_default();
            for &rank in threads.iter().filter(|_| length > 0) {
                self.as_thread(team, rank, |it| alone.iter().try_for_each(|&op| it.run(module.op(op))))?;
            }
            if let Some(op) = rest.split_off_first().map(|&op| module.op(op)) {
                let results = self.op_together(team, op, &threads).map_err(|fault| fault.at(op.id()))?;
                self.scatter(team, op.results(), results)?;
            }
        }
        Ok(threads)
    }

    fn op_together(&mut self, team: &mut Team, op: Op<'m>, threads: &[usize]) -> Ran<Passed> {
        let (regions, mut results) = (op.regions(), Passed::new());
        match op.name() {
            _ if is_collective(op) => return self.collective(team, op, threads),
            "scf.if" | "scf.index_switch" | "affine.if" | "scf.execute_region" | "memref.alloca_scope" => {
                let mut parties = vec![Passed::new(); regions.len()];
                for &rank in threads {
                    parties[self.as_thread(team, rank, |it| it.chosen_region(op))?].push((rank, Vec::new()));
                }
                for (&region, party) in regions.iter().zip(parties) {
                    results.extend(self.region_together(team, region, party)?);
                }
            }
            "scf.for" | "affine.for" => return self.count_together(team, op, threads),
            "scf.while" => {
                let mut carried = self.gather(team, threads, op.operands())?;
                while !carried.is_empty() {
                    let mut staying = Passed::new();
                    for (rank, mut values) in self.region_together(team, regions[0], carried)? {
                        let stays = self.as_thread(team, rank, |_| Self::holds(&values.remove(0)))?;
                        if stays { &mut staying } else { &mut results }.push((rank, values));
                    }
                    carried = self.region_together(team, regions[1], staying)?;
                }
            }
            "func.call" => {
                let (callee, arguments) =
                    (self.referent(op, "callee")?, self.gather(team, threads, op.operands())?);
                let (fresh, height) = (vec![Frame::default(); team.size()], self.memory.stack_height());
                let callers = std::mem::replace(&mut team.frames, fresh);
                results = self.region_together(team, callee.regions()[0], arguments)?;
                team.frames = callers;
                self.memory.unwind(height);
            }
            _ => return Err(stopped("cannot be interpreted with a barrier or a collective op in it")),
        }
        Ok(results)
    }

    /// The bounds and the step of a loop, and what it carries at first.
    fn start_of(&self, op: Op) -> Ran<([i128; 3], Vec<Value>)> {
        if let Some(Loop { span, initial, .. }) = Loop::of(op).filter(|_| op.name() == "affine.for") {
            return Ok((self.span(&span)?.map(i128::from), self.all(&initial)?));
        }
        let width = op.operand_type(0).width().filter(|it| (1..=64).contains(it)).ok_or_else(unsupported)?;
        let number = |at| {
            let bits = self.operand(op, at)?.bits()?;
            Ok(if op.property("unsignedCmp").is_some() { bits as i128 } else { signed(bits, width) })
        };
        let span = [number(0)?, number(1)?, number(2)?];
        ensure(span[2] > 0, BAD_STEP)?;
        Ok((span, self.all(&op.operands()[3..])?))
    }

    fn count_together(&mut self, team: &mut Team, op: Op<'m>, threads: &[usize]) -> Ran<Passed> {
        let counter = self.module.arguments(op.entry(0).ok_or_else(unsupported)?)[0];
        let width = self.module.type_of(counter).width().unwrap_or(64);
        let (mut spans, mut carried, mut results) = (vec![[0; 3]; team.size()], Passed::new(), Passed::new());
        for &rank in threads {
            let (span, initial) = self.as_thread(team, rank, |it| it.start_of(op))?;
            spans[rank] = span;
            carried.push((rank, initial));
        }
        while !carried.is_empty() {
            results.extend(carried.extract_if(.., |it| spans[it.0][0] >= spans[it.0][1]));
            for (rank, values) in &mut carried {
                let [counter, _, step] = &mut spans[*rank];
                values.insert(0, Value::integer(*counter as i64, width));
                *counter += *step;
            }
            carried = self.region_together(team, op.regions()[0], carried)?;
        }
        Ok(results)
    }
}
