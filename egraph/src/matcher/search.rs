//! Runs the trie on the part of a graph that changed.

use egg::Id;
use egret_rules::{Flags, mask};

use super::trie::{Matcher, Register, State, Test};
use super::view::{Marks, Seen, Views};
use crate::graph::{Changes, Graph};
use crate::node::Head;

/// The search at one root gives up after this many steps.
const MAX_STEPS_PER_ROOT: usize = 20_000;

/// A left side that fits in shape and flags. Its types and guards have yet to be checked.
pub(crate) struct Match {
    pub rule: u32,
    /// Where its registers start in [`Matches::registers`].
    pub registers: u32,
    /// Whether the root is equal to the pattern, and not just refined by it.
    pub exact: bool,
}

#[derive(Default)]
pub(crate) struct Matches {
    pub matches: Vec<Match>,
    /// The class in each register, and the flags of the op that was matched in it.
    pub registers: Vec<(Id, Flags)>,
    /// Whether the search was cut short.
    pub truncated: bool,
}

/// Finds up to about `limit` matches that use something in `changes`.
pub(crate) fn search(matcher: &Matcher, graph: &Graph, changes: &Changes, limit: usize) -> Matches {
    let (marks, roots) = dirty_region(graph, changes, matcher.depth);
    let views = Views::new(graph, &marks);
    let mut search = Search {
        matcher,
        states: &[],
        graph,
        views,
        registers: Vec::with_capacity(32),
        steps: 0,
        found: Matches {
            matches: Vec::with_capacity(32),
            registers: Vec::with_capacity(128),
            truncated: false,
        },
    };
    for root in roots.into_iter().filter(|&root| graph.class(root).shortcut.is_none()) {
        if search.found.matches.len() >= limit {
            search.found.truncated = true;
            break;
        }
        search.start(root);
    }
    search.found
}

/// The marks of each id, and the roots within `depth` ops above what has changed.
fn dirty_region(graph: &Graph, changes: &Changes, depth: usize) -> (Vec<Marks>, Vec<Id>) {
    let mut marks = vec![Marks::default(); graph.size()];
    let (mut region, mut pending) = (Vec::with_capacity(graph.size()), changes.informed.clone());
    // Adds the pending classes, then all that have an edge into what was added.
    let add = |marks: &mut [Marks], region: &mut Vec<Id>, pending: &mut Vec<Id>| {
        while let Some(class) = pending.pop().map(|class| graph.find(class)) {
            if !std::mem::replace(&mut marks[usize::from(class)].is_near, true) {
                region.push(class);
                pending.extend(&graph.class(class).sources);
            }
        }
    };
    add(&mut marks, &mut region, &mut pending);
    region.iter().for_each(|&class| marks[usize::from(class)].is_informed = true);
    changes.grown.iter().for_each(|&node| marks[usize::from(node)].is_new = true);
    pending.extend(&changes.grown);
    add(&mut marks, &mut region, &mut pending);
    let mut level_start = 0;
    for _ in 0..depth {
        region[level_start..].iter().for_each(|&class| pending.extend(graph.users(class)));
        level_start = region.len();
        add(&mut marks, &mut region, &mut pending);
    }
    region.sort_unstable();
    (marks, region)
}

#[derive(Clone, Copy)]
struct Path {
    exact: bool,
    fresh: bool,
}

struct Search<'a> {
    matcher: &'a Matcher<'a>,
    /// The trie of the op that is being tried at the root.
    states: &'a [State],
    graph: &'a Graph<'a>,
    views: Views<'a>,
    registers: Vec<(Id, Flags)>,
    steps: usize,
    found: Matches,
}

impl Search<'_> {
    fn class(&self, register: Register) -> Id {
        self.registers[usize::from(register)].0
    }

    fn start(&mut self, root: Id) {
        self.steps = 1;
        self.registers.clear();
        self.registers.push((root, 0));
        let view = self.views.get(root);
        // What refines the root is a root in its own right.
        for position in view.ops.start..view.ops.start + view.own_ops {
            let seen = self.views.ops[position as usize];
            if let Some(states) = self.matcher.states_after(seen.op).filter(|_| seen.is_near) {
                self.states = states;
                self.enter(0, seen, 0, Path { exact: true, fresh: false });
            }
        }
    }

    fn visit(&mut self, state: u32, path: Path) {
        self.steps += 1;
        if self.steps > MAX_STEPS_PER_ROOT {
            self.found.truncated = true;
            return;
        }
        let state = &self.states[state as usize];
        if path.fresh {
            state.accepts.iter().for_each(|&rule| self.accept(rule, path.exact));
        }
        for &(test, next) in &state.tests {
            self.test(test, next, path);
        }
        for (register, cases) in &state.switches {
            let cases = &cases[..];
            for position in self.views.get(self.class(*register)).ops {
                let seen = self.views.ops[position as usize];
                if let Some(&(_, next)) = cases.iter().find(|&&(op, _)| op == seen.op) {
                    self.enter(*register, seen, next, path);
                }
            }
        }
    }

    fn enter(&mut self, register: Register, seen: Seen, next: u32, path: Path) {
        let path = Path { exact: path.exact && seen.exact, fresh: path.fresh || seen.fresh };
        let first = self.registers.len();
        let operands = &self.views.classes[seen.operands.0 as usize..][..seen.operands.1.into()];
        self.registers[usize::from(register)].1 = seen.flags;
        self.registers.extend(operands.iter().map(|&operand| (operand, 0)));
        self.visit(next, path);
        if seen.commutes && self.registers[first].0 != self.registers[first + 1].0 {
            self.registers.swap(first, first + 1);
            self.visit(next, path);
        }
        self.registers.truncate(first);
    }

    #[inline(always)]
    fn test(&mut self, test: Test, next: u32, path: Path) {
        let class = |register| self.graph.canonical_class(self.class(register));
        let passes = match test {
            Test::AnyConstant(register) => {
                matches!(class(register).literal, Some(Head::Constant(..) | Head::Lanes(_)))
            }
            Test::Poison(register) => class(register).literal == Some(Head::Poison),
            Test::Literal(register, [high, low]) => {
                let bits = u128::from(high) << 64 | u128::from(low);
                class(register).literal
                    == Some(Head::constant(bits & mask(class(register).ty.scalar.width())))
            }
            Test::Same(first, second) => {
                let (a, b) = (self.class(first), self.class(second));
                if a != b
                    && let Some(common) = self.views.common_refinement(a, b)
                {
                    self.registers[usize::from(first)].0 = common;
                    self.visit(next, Path { exact: false, ..path });
                    self.registers[usize::from(first)].0 = a;
                }
                a == b
            }
        };
        if passes {
            self.visit(next, path);
        }
    }

    fn accept(&mut self, rule: u32, mut exact: bool) {
        let compiled = &self.matcher.rules[rule as usize];
        for demand in &compiled.flags {
            let flags = self.registers[usize::from(demand.register)].1;
            if demand.required & !flags != 0 {
                return;
            }
            exact &= flags & !demand.mentioned == 0;
        }
        if exact || !compiled.needs_exact {
            self.found.matches.push(Match { rule, registers: self.found.registers.len() as u32, exact });
            self.found.registers.extend(&self.registers);
        }
    }
}
