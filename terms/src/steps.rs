//! The steps from one term to an equal one.
//!
//! Each id of the graph names one term. The trail joins such terms into a forest: by a rule or a fold
//! between exactly those two, or by congruence between two whose operands were joined earlier. So the
//! path between two terms is unique, and expanding its congruences comes to an end.

use egg::Id;
use egret_ir::Diagnostic;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::graph::{Graph, Node};
use crate::prove::Admitted;
use crate::term::print;

/// The terms of all steps may have this many bytes, and their paths this many links.
const MAX_WORK: usize = 1 << 24;

/// One rewrite.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The whole term after it.
    pub term: String,
    /// Why that is equal to the term before.
    pub reason: Reason<'a>,
    /// Whether the rule was used from right to left, or a constant was unfolded.
    pub is_reversed: bool,
}

/// Why a step holds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Reason<'a> {
    /// An operator on literals has this value.
    Folding,
    /// A rule says so.
    #[non_exhaustive]
    Rule {
        /// The rule.
        rule: Admitted<'a>,
        /// Whether what it needs to know of its variables may be due to an assumed rule, an `assume`,
        /// or a user's analysis.
        has_assumed_condition: bool,
    },
}

impl Step<'_> {
    /// Whether it rests on no assumption.
    pub fn is_proved(&self) -> bool {
        match self.reason {
            Reason::Folding => true,
            Reason::Rule { rule, has_assumed_condition } => rule.is_proved() && !has_assumed_condition,
        }
    }
}

/// A term on the trail.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Ref {
    Node(Id),
    Variant(usize),
}

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Folding,
    Rule { number: usize, is_reversed: bool, has_assumed_condition: bool },
}

/// A link as it is crossed. Without a cause it is a congruence.
#[derive(Clone, Copy)]
struct Link {
    from: Ref,
    to: Ref,
    cause: Option<Cause>,
    is_backwards: bool,
}

impl Link {
    fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, is_backwards: !self.is_backwards, ..self }
    }
}

#[derive(Default)]
pub(crate) struct Trail {
    /// Terms that the graph has only a congruent node for.
    variants: Vec<(u32, Vec<Ref>)>,
    links: Vec<Link>,
}

impl Trail {
    pub fn add_congruence(&mut self, a: Id, b: Id) {
        self.links.push(Link { from: Ref::Node(a), to: Ref::Node(b), cause: None, is_backwards: false });
    }

    pub fn add_step(&mut self, from: Ref, to: Ref, cause: Cause) {
        self.links.push(Link { from, to, cause: Some(cause), is_backwards: false });
    }

    /// `node` with other, equal operands.
    pub fn variant(&mut self, node: &Node, operands: Vec<Ref>) -> Ref {
        if node.children.iter().map(|&it| Ref::Node(it)).eq(operands.iter().copied()) {
            return Ref::Node(node.id);
        }
        let variant = Ref::Variant(self.variants.len());
        self.variants.push((node.operator, operands));
        self.links.push(Link { from: variant, to: Ref::Node(node.id), cause: None, is_backwards: false });
        variant
    }

    /// For each term but the roots of the forest, the link to its parent, and its depth.
    fn forest(&self) -> FxHashMap<Ref, (Option<Link>, usize)> {
        let mut around: FxHashMap<Ref, Vec<Link>> = FxHashMap::default();
        for link in self.links.iter().flat_map(|&link| [link, link.reversed()]) {
            around.entry(link.from).or_default().push(link);
        }
        let mut forest = FxHashMap::default();
        for root in self.links.iter().map(|link| link.from) {
            let mut pending = vec![(root, None, 0)];
            while let Some((term, up, depth)) = pending.pop() {
                if let Some(links) = around.remove(&term) {
                    forest.insert(term, (up, depth));
                    pending.extend(links.into_iter().map(|link| (link.to, Some(link.reversed()), depth + 1)));
                }
            }
        }
        forest
    }
}

/// The links from one term to another of its tree, last first.
fn path(forest: &FxHashMap<Ref, (Option<Link>, usize)>, mut from: Ref, mut to: Ref) -> Option<Vec<Link>> {
    let (mut rising, mut falling) = (Vec::new(), Vec::new());
    while from != to {
        let ((from_up, from_depth), (to_up, to_depth)) = (*forest.get(&from)?, *forest.get(&to)?);
        if from_depth >= to_depth {
            rising.push(from_up?);
            from = from_up?.to;
        } else {
            falling.push(to_up?.reversed());
            to = to_up?.to;
        }
    }
    falling.extend(rising.into_iter().rev());
    Some(falling)
}

/// A place in the term that is being rewritten.
#[derive(Clone, Copy)]
enum Cell {
    Whole(Ref),
    /// The operator of this term, on the cells from this one on.
    Open(Ref, usize),
}

/// A term's text, and its operators from the outside in.
type Shown = (String, Vec<u32>);

/// `rules` are the engine's. The two terms are equal.
pub(crate) fn between<'a, A: Analysis>(
    graph: &Graph<A>,
    trail: &Trail,
    rules: &[Admitted<'a>],
    [start, end]: [Ref; 2],
) -> Result<Vec<Step<'a>>, Diagnostic> {
    let open = |term: Ref| match term {
        Ref::Variant(number) => trail.variants[number].clone(),
        Ref::Node(id) => {
            let node = graph.egg.id_to_node(id);
            (node.operator, node.children.iter().map(|&it| Ref::Node(it)).collect())
        }
    };
    let too_long = || Diagnostic::new(format!("the steps are too long to show: over {} MiB", MAX_WORK >> 20));
    // The text has no sorts, so it takes the operators too to tell two terms apart.
    let show = |cells: &[Cell], limit: usize| {
        let mut operators: Vec<u32> = Vec::new();
        let text = print(cells[0], limit, |cell| {
            let (Cell::Whole(term) | Cell::Open(term, _)) = cell;
            let (operator, operands) = open(term);
            operators.push(operator);
            let children = match cell {
                Cell::Whole(_) => operands.into_iter().map(Cell::Whole).collect(),
                Cell::Open(_, first) => cells[first..][..operands.len()].to_vec(),
            };
            (graph.operator(operator).name(), children)
        });
        text.map(|text| (text, operators)).ok_or_else(too_long)
    };
    let (forest, mut cells, mut work) = (trail.forest(), vec![Cell::Whole(start)], MAX_WORK);
    let links = |cell: usize, from, to| {
        let links = path(&forest, from, to)
            .ok_or_else(|| Diagnostic::new("the steps are lost, which is a fault in Egret"))?;
        Ok::<_, Diagnostic>(links.into_iter().map(move |link| (cell, link)))
    };
    // A term that comes again ends a detour, which is dropped.
    let mut visited: IndexMap<Shown, Option<(Cause, bool)>> = IndexMap::from([(show(&cells, work)?, None)]);
    let mut pending: Vec<(usize, Link)> = links(0, start, end)?.collect();
    while let Some((cell, Link { from, to, cause, is_backwards })) = pending.pop() {
        work = work.checked_sub(1).ok_or_else(too_long)?;
        if let Some(cause) = cause {
            cells[cell] = Cell::Whole(to);
            let shown = show(&cells, work)?;
            work = work.saturating_sub(shown.0.len());
            match visited.get_index_of(&shown) {
                Some(earlier) => visited.truncate(earlier + 1),
                None => drop(visited.insert(shown, Some((cause, is_backwards)))),
            }
            continue;
        }
        let (first, (_, before), (_, after)) = (cells.len(), open(from), open(to));
        work = work.saturating_sub(before.len());
        cells[cell] = Cell::Open(from, first);
        cells.extend(before.iter().copied().map(Cell::Whole));
        for (position, (&from, &to)) in before.iter().zip(&after).enumerate().rev() {
            pending.extend(links(first + position, from, to)?);
        }
    }
    let step = |((term, _), link): (Shown, Option<(Cause, bool)>)| match link? {
        (Cause::Folding, is_reversed) => Some(Step { term, reason: Reason::Folding, is_reversed }),
        (Cause::Rule { number, is_reversed, has_assumed_condition }, is_backwards) => {
            let reason = Reason::Rule { rule: rules[number], has_assumed_condition };
            Some(Step { term, reason, is_reversed: is_reversed != is_backwards })
        }
    };
    Ok(visited.into_iter().filter_map(step).collect())
}
