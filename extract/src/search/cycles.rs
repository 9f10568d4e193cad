//! Strongly connected components: the groups of classes within which a choice can form a cycle.

use super::graph::{Graph, NONE};
use crate::lists::Lists;

pub(super) struct Components {
    /// The classes of each. One comes after all that it reaches.
    pub members: Lists,
    /// The component of each class.
    pub of: Vec<u32>,
}

impl Components {
    /// Tarjan's algorithm, with a stack of its own: graphs can be deeper than the thread's.
    pub fn new(graph: &Graph) -> Self {
        let count = graph.class_count();
        let mut found = Self { members: Lists::default(), of: vec![NONE; count] };
        // A class that is entered and has no component yet is numbered by its place in `open`.
        let (mut lowest, mut open, mut path) = (vec![NONE; count], Vec::new(), Vec::new());
        for start in graph.classes() {
            let mut entering = Some(start).filter(|_| lowest[start as usize] == NONE);
            loop {
                if let Some(class) = entering.take() {
                    lowest[class as usize] = open.len() as u32;
                    path.push((class, open.len(), graph.below(class)));
                    open.push(class);
                }
                let Some((class, place, rest)) = path.last_mut() else { break };
                match rest.split_first() {
                    Some((&child, _)) if lowest[child as usize] == NONE => entering = Some(child),
                    Some((&child, others)) => {
                        if found.of[child as usize] == NONE {
                            lowest[*class as usize] = lowest[*class as usize].min(lowest[child as usize]);
                        }
                        *rest = others;
                    }
                    None => {
                        if lowest[*class as usize] as usize == *place {
                            let number = found.members.len() as u32;
                            open[*place..].iter().for_each(|&member| found.of[member as usize] = number);
                            found.members.push(open.drain(*place..).rev());
                        }
                        path.pop();
                    }
                }
            }
        }
        found
    }

    pub fn joins(&self, one: u32, other: u32) -> bool {
        self.of[one as usize] == self.of[other as usize]
    }

    pub fn is_on_cycle(&self, class: u32) -> bool {
        self.members[self.of[class as usize]].len() > 1
    }
}
