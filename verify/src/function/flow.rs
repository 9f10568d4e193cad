//! The order of a function's blocks, and its loops.

use egret_rules::model::Function;

pub(super) struct Flow {
    /// The blocks that can be reached, each before its successors except along back edges.
    pub order: Vec<u32>,
    /// The targets of back edges, in that order, each with the blocks of its loop.
    pub loops: Vec<(u32, Vec<u32>)>,
    /// Whether each loop is entered only through its header.
    pub is_reducible: bool,
    positions: Vec<usize>,
    innermost: Vec<Option<usize>>,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        // By block number, so that swapping the arms of a branch does not change the order.
        let successors = |block: u32| {
            let mut all: Vec<u32> = function.blocks[block as usize].successors().collect();
            all.sort_unstable();
            all
        };
        let (mut order, mut is_seen, mut path) = (Vec::new(), vec![false; count], vec![(0, successors(0))]);
        is_seen[0] = true;
        while let Some((block, rest)) = path.last_mut() {
            match rest.pop() {
                Some(next) if !std::mem::replace(&mut is_seen[next as usize], true) => {
                    path.push((next, successors(next)))
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        let (mut positions, mut predecessors) = (vec![usize::MAX; count], vec![Vec::new(); count]);
        for (position, &block) in order.iter().enumerate() {
            positions[block as usize] = position;
            successors(block).into_iter().for_each(|next| predecessors[next as usize].push(block));
        }
        let mut flow =
            Self { order, loops: Vec::new(), is_reducible: true, positions, innermost: vec![None; count] };
        for header in flow.order.clone() {
            let mut pending: Vec<u32> = predecessors[header as usize]
                .iter()
                .copied()
                .filter(|&from| flow.goes_back(from, header))
                .collect();
            if pending.is_empty() {
                continue;
            }
            let (number, mut body) = (Some(flow.loops.len()), vec![header]);
            flow.innermost[header as usize] = number;
            while let Some(block) = pending.pop() {
                if !flow.goes_back(block, header) {
                    flow.is_reducible = false;
                } else if std::mem::replace(&mut flow.innermost[block as usize], number) != number {
                    body.push(block);
                    pending.extend(&predecessors[block as usize]);
                }
            }
            flow.loops.push((header, body));
        }
        flow
    }

    pub fn goes_back(&self, from: u32, to: u32) -> bool {
        self.positions[to as usize] <= self.positions[from as usize]
    }

    pub fn position(&self, block: u32) -> usize {
        self.positions[block as usize]
    }

    /// The position in [`Self::loops`] of the innermost loop around `block`.
    pub fn loop_around(&self, block: u32) -> Option<usize> {
        self.innermost[block as usize]
    }

    pub fn loop_headed_by(&self, block: u32) -> Option<usize> {
        self.loop_around(block).filter(|&number| self.loops[number].0 == block)
    }
}
