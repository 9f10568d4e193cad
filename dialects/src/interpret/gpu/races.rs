//! Finds data races within a launch, whatever order its threads are run in.
//!
//! Two accesses to a byte are ordered if they are of one thread, or of one block with a barrier between them.
//! Else they race, unless both read, both are atomic, or the later writes what is there already.

use egret_ir::OpId;
use rustc_hash::FxHashMap;

use super::coordinates;
use crate::interpret::{Fault, Ran, undefined};

/// So many bytes are watched, on the stack of a block and elsewhere. Each takes about 60 here.
const MAX_WATCHED: usize = 1 << 21;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    Write,
    /// A write that changes nothing.
    Repeat,
    Atomic,
}

#[derive(Clone, Copy)]
struct Access {
    /// The number of the stretch between two barriers. It grows from block to block.
    phase: u32,
    rank: u16,
    kind: Use,
    op: Option<OpId>,
}

#[derive(Default)]
struct History {
    write: Option<Access>,
    /// Two that are not ordered, so that any write races with one if it does with any read.
    reads: [Option<Access>; 2],
}

pub struct Races {
    size: [i64; 3],
    /// The first phase of each block so far, and its position in the grid.
    blocks: Vec<(u32, [i64; 3])>,
    phase: u32,
    /// The thread that is running.
    pub rank: usize,
    /// The op that is running updates atomically.
    pub is_atomic: bool,
    /// By address: of memory that outlives a block, and of memory that does not.
    histories: [FxHashMap<u64, History>; 2],
}

impl Races {
    /// For blocks of this size.
    pub fn new(size: [i64; 3]) -> Self {
        Self { size, blocks: Vec::new(), phase: 0, rank: 0, is_atomic: false, histories: Default::default() }
    }

    pub fn start_block(&mut self, position: [i64; 3]) {
        self.pass_barrier();
        self.blocks.push((self.phase, position));
        self.histories[1].clear();
    }

    pub fn pass_barrier(&mut self) {
        self.phase += 1;
    }

    /// Notes that `op` uses `length` bytes from `address` on.
    pub fn note(
        &mut self,
        address: u64,
        length: usize,
        is_on_stack: bool,
        kind: Use,
        op: Option<OpId>,
    ) -> Ran {
        let kind = if self.is_atomic { Use::Atomic } else { kind };
        let (access, start) =
            (Access { phase: self.phase, rank: self.rank as u16, kind, op }, self.blocks.last());
        let is_unordered = |it: &Access| {
            start.is_some_and(|start| it.phase < start.0)
                || it.phase == access.phase && it.rank != access.rank
        };
        let histories = &mut self.histories[usize::from(is_on_stack)];
        for byte in address..address + length as u64 {
            if histories.len() >= MAX_WATCHED && !histories.contains_key(&byte) {
                continue;
            }
            let History { write, reads } = histories.entry(byte).or_default();
            let rival = match kind {
                Use::Read => write.filter(is_unordered),
                Use::Repeat => None,
                Use::Write | Use::Atomic => {
                    let write = write.filter(|it| kind == Use::Write || it.kind != Use::Atomic);
                    [write, reads[0], reads[1]].into_iter().flatten().find(is_unordered)
                }
            };
            if let Some(rival) = rival {
                return Err(self.race_with(rival));
            }
            match kind {
                Use::Read => reads[usize::from(reads[0].as_ref().is_some_and(is_unordered))] = Some(access),
                _ => *write = Some(access),
            }
        }
        Ok(())
    }

    fn race_with(&self, rival: Access) -> Fault {
        let (_, block) = self.blocks[self.blocks.partition_point(|it| it.0 <= rival.phase) - 1];
        let (thread, what) = (
            coordinates(rival.rank.into(), self.size),
            if rival.kind == Use::Read { "read" } else { "write" },
        );
        Fault {
            cause: rival.op,
            ..undefined(format!("races with a {what} in thread {thread:?} of block {block:?}"))
        }
    }
}
