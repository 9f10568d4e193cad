//! Egret's left sides and e-graphs, restated for egg's own matcher.
//!
//! An op's first child holds its flags and type. A constant is `(const tag)`, beside `(=n tag)` for
//! each literal `n` that it equals. A commutative op is there in both orders, as a rule for
//! commutativity would leave it.

use std::collections::BTreeSet;

use egg::{EGraph, ENodeOrVar, Id, Pattern, PatternAst, Searcher, SymbolLang, Var};
use egret_egraph::measure::{Shape, Snapshot};
use egret_rules::{Flags, Library, ProvedRule, Term, mask};

use crate::heads::Head;

/// The flags that a pattern's ops must have, by the variable for their first child.
type Demands = Vec<(Var, Flags)>;

/// A pattern for each rule.
pub struct StockRules {
    patterns: Vec<(usize, Pattern<SymbolLang>, Demands)>,
    literals: BTreeSet<u128>,
}

fn variable(name: String) -> Var {
    format!("?{name}").parse().expect("it starts with a question mark")
}

impl StockRules {
    /// The left sides of those of `rules` that an e-graph matches.
    pub fn new(library: &Library, rules: &[ProvedRule]) -> Self {
        let mut stock = Self { patterns: Vec::new(), literals: BTreeSet::new() };
        for (number, proved) in rules.iter().enumerate().filter(|(_, it)| !it.rule().is_directed()) {
            let (mut ast, mut demands) = (PatternAst::default(), Vec::new());
            stock.translate(library, proved.rule().left(), &mut ast, &mut demands);
            stock.patterns.push((number, Pattern::new(ast), demands));
        }
        stock
    }

    fn translate(
        &mut self,
        library: &Library,
        term: &Term,
        ast: &mut PatternAst<SymbolLang>,
        demands: &mut Demands,
    ) -> Id {
        let mut children: Vec<Id> =
            term.operands().iter().map(|it| self.translate(library, it, ast, demands)).collect();
        let mut tag = variable(format!("tag{}", ast.len()));
        let head = match Head::of(term) {
            Head::Variable(number) => return ast.add(ENodeOrVar::Var(variable(number.to_string()))),
            Head::Poison => "poison".to_owned(),
            Head::Literal(bits) => {
                self.literals.insert(bits);
                format!("={bits}")
            }
            Head::Constant(number) => {
                tag = variable(number.to_string());
                "const".to_owned()
            }
            Head::Op(op, flags) => {
                demands.extend(flags.into_iter().map(|flag| (tag, flag)));
                library.op(op).name().to_owned()
            }
        };
        children.insert(0, ast.add(ENodeOrVar::Var(tag)));
        ast.add(ENodeOrVar::ENode(SymbolLang::new(head, children)))
    }
}

/// A copy of one of Egret's e-graphs.
pub struct StockGraph {
    graph: EGraph<SymbolLang, ()>,
    /// By id: the flags of a tag, and Egret's number for a class.
    notes: Vec<usize>,
}

impl StockGraph {
    /// Copies `snapshot`, without its edges.
    pub fn new(library: &Library, rules: &StockRules, snapshot: &Snapshot) -> Self {
        let mut graph = EGraph::<SymbolLang, ()>::default();
        let mut notes = Vec::new();
        let mut leaf = |graph: &mut EGraph<SymbolLang, ()>, name: String, note: usize| {
            let id = graph.add(SymbolLang::leaf(name));
            notes.push((id, note));
            id
        };
        for (class, ty, shape) in snapshot.nodes() {
            let (mut nodes, anchor) = (Vec::new(), leaf(&mut graph, format!("class{class}"), class));
            match shape {
                Shape::Leaf => {}
                Shape::Poison => {
                    nodes.push(SymbolLang::new("poison", vec![leaf(&mut graph, format!("tag{class}"), 0)]))
                }
                Shape::Constant(bits) => {
                    let tag = leaf(&mut graph, format!("tag{class}"), 0);
                    let equal =
                        rules.literals.iter().filter(|&literal| literal & mask(ty.scalar.width()) == bits);
                    let heads = equal.map(|literal| format!("={literal}")).chain(["const".to_owned()]);
                    nodes.extend(heads.map(|head| SymbolLang::new(head, vec![tag])));
                }
                Shape::Op(op, flags, operands) => {
                    let mut children = vec![leaf(&mut graph, format!("tag{class}.{flags}"), flags.into())];
                    children.extend(operands.iter().map(|&it| leaf(&mut graph, format!("class{it}"), it)));
                    nodes.push(SymbolLang::new(library.op(op).name(), children.clone()));
                    if library.op(op).is_commutative() {
                        children.swap(1, 2);
                        nodes.push(SymbolLang::new(library.op(op).name(), children));
                    }
                }
            }
            for node in nodes {
                let id = graph.add(node);
                graph.union(anchor, id);
            }
        }
        graph.rebuild();
        let mut by_id = vec![0; graph.nodes().len()];
        notes.into_iter().for_each(|(id, note)| by_id[usize::from(graph.find(id))] = note);
        Self { graph, notes: by_id }
    }

    /// Searches for one pattern after another, as egg's runner does. Returns each match's rule and class.
    pub fn matches(&self, rules: &StockRules) -> Vec<(usize, usize)> {
        let mut all = Vec::new();
        for &(rule, ref pattern, ref demands) in &rules.patterns {
            for found in pattern.search(&self.graph) {
                let has_flags = |subst: &&egg::Subst| {
                    demands
                        .iter()
                        .all(|&(tag, flag)| self.notes[usize::from(subst[tag])] & usize::from(flag) != 0)
                };
                all.extend(
                    found
                        .substs
                        .iter()
                        .filter(has_flags)
                        .map(|_| (rule, self.notes[usize::from(found.eclass)])),
                );
            }
        }
        all
    }
}
