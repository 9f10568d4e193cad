//! What is known of a function's control flow: dominance, loops, and which memory each block sees.

use egret_ir::Dominators;
use egret_rules::Body;
use smallvec::SmallVec;

use super::loops::Loops;

/// Sweeps over the blocks before the memory analysis gives up; loops nest far less deeply.
const MAX_SWEEPS: usize = 32;

/// Loops that nest more deeply than this are not counted.
const MAX_LOOP_DEPTH: usize = 16;

/// Names the state of memory: by the write that made it, or the block where several states meet.
/// If one load dominates another with the same version, nothing writes between them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Version {
    After(u32),
    Entering(u32),
}

pub(crate) struct Flow {
    pub dominators: Dominators,
    /// See [`Body::predecessors`].
    pub predecessors: Vec<SmallVec<[u32; 2]>>,
    pub(super) loops: Loops,
    pub(super) memory_on_entry: Vec<Version>,
}

impl Flow {
    pub fn new(body: &Body) -> Self {
        let dominators = Dominators::new(body.blocks.len(), body.edges());
        let predecessors = body.predecessors();
        let memory_on_entry = memory_versions(body, dominators.preorder(), &predecessors);
        let loops = match dominators.preorder().len() == body.blocks.len() {
            true => Loops::new(dominators.preorder(), &predecessors),
            false => Loops::new(dominators.preorder(), &reachable(predecessors.clone(), &dominators)),
        };
        Self { dominators, predecessors, loops, memory_on_entry }
    }

    /// Catches up with writes that have come or gone.
    pub fn refresh_memory(&mut self, body: &Body) {
        self.memory_on_entry = memory_versions(body, self.dominators.preorder(), &self.predecessors);
    }

    /// Whether nothing writes on any way from the end of the block's immediate dominator to it.
    pub fn is_quiet_above(&self, body: &Body, block: u32) -> bool {
        self.dominators.parent(block).is_some_and(|parent| {
            let on_exit = last_write(body, parent).unwrap_or(self.memory_on_entry[parent as usize]);
            on_exit == self.memory_on_entry[block as usize]
        })
    }

    /// How many loops `block` is in.
    pub(super) fn loop_depth(&self, block: u32) -> u32 {
        self.loops.around(block).take(MAX_LOOP_DEPTH).count() as u32
    }

    /// Whether `block` is in a loop that `other` is not in.
    pub fn is_deeper(&self, block: u32, other: u32) -> bool {
        self.loops.around(block).next().is_some_and(|header| !self.loops.contains(header, other))
    }
}

fn reachable(mut predecessors: Vec<SmallVec<[u32; 2]>>, dominators: &Dominators) -> Vec<SmallVec<[u32; 2]>> {
    predecessors.iter_mut().for_each(|from| from.retain(|block| dominators.is_reachable(*block)));
    predecessors
}

fn last_write(body: &Body, block: u32) -> Option<Version> {
    let insts = &body.blocks[block as usize].insts;
    insts.iter().rfind(|&&it| body[it].kind.writes()).map(|it| Version::After(it.0))
}

/// Assumes at first that loops write nothing, and corrects that until it is stable.
fn memory_versions(body: &Body, order: &[u32], predecessors: &[SmallVec<[u32; 2]>]) -> Vec<Version> {
    // What no path reaches has no version, and so no say.
    let mut written = vec![None; body.blocks.len()];
    order.iter().for_each(|&block| written[block as usize] = last_write(body, block));
    let mut on_entry: Vec<Option<Version>> = vec![None; body.blocks.len()];
    for _ in 0..MAX_SWEEPS {
        let mut stable = true;
        for &block in order {
            let own = Version::Entering(block);
            let on_exit = |&from: &u32| written[from as usize].or(on_entry[from as usize]);
            let incoming = predecessors[block as usize].iter().filter_map(on_exit);
            let met = incoming.reduce(|a, b| if a == b { a } else { own }).unwrap_or(own);
            if on_entry[block as usize] != Some(own) {
                stable &= on_entry[block as usize].replace(met) == Some(met);
            }
        }
        if stable {
            return on_entry
                .iter()
                .zip(0..)
                .map(|(it, block)| it.unwrap_or(Version::Entering(block)))
                .collect();
        }
    }
    (0..body.blocks.len() as u32).map(Version::Entering).collect()
}
