//! Turns what speaks against a draft into points that its guard must turn away.

use egret_rules::model::Function;
use egret_rules::{Library, Scalar};

use super::draft::{Draft, Kind, Symbol};
use super::formula::{Form, Point};
use super::graph::{Graph, Sameness};
use super::search::Search;
use super::tester::Row;
use super::text::Writer;
use super::tree::Node;
use crate::counterexample::Counterexample;

/// A counterexample shows the types of variables alone. A class without one is tried at these.
const WIDTHS: [u32; 13] = [1, 2, 3, 4, 5, 6, 7, 8, 16, 24, 32, 64, 128];

fn number(word: &str) -> Option<u128> {
    word.strip_prefix("0x").map_or_else(|| word.parse().ok(), |digits| u128::from_str_radix(digits, 16).ok())
}

pub(super) fn from_counterexample(library: &Library, search: &mut Search, example: &Counterexample) {
    let draft = search.draft.clone();
    let writer = Writer::new(library, &draft);
    let (mut point, mut open) = (draft.example(), draft.generic_classes());
    let mut read = |name: &str, class: usize| {
        let line = example.inputs.iter().find(|line| line.text == name)?;
        let mut words = line.value.split(' ').peekable();
        if let Some(ty) = words.next_if(|word| Scalar::named(word).is_some()).and_then(Scalar::named) {
            point.widths[class] = ty.width();
            open.retain(|&other| other != class);
        }
        number(words.next()?)
    };
    let row: Row =
        draft.variables.iter().zip(&writer.variables).map(|(it, name)| read(name, it.class)).collect();
    let value = |(symbol, name): (&Symbol, &String)| match name.strip_prefix("(maybe-ones") {
        Some(rest) => !read(&format!("(known-zeros{rest}"), symbol.class).unwrap_or(0),
        None => read(name, symbol.class).unwrap_or(0),
    };
    let values: Vec<u128> = draft.symbols.iter().zip(&writer.symbols).map(value).collect();
    let wrapped = |(value, symbol): (u128, &Symbol)| value & egret_rules::mask(point.widths[symbol.class]);
    point.values = values.into_iter().zip(&draft.symbols).map(wrapped).collect();
    let mut points = vec![point];
    for class in open {
        let at = |point: &Point, width| {
            let mut point = point.clone();
            point.widths[class] = width;
            point
        };
        points = points.iter().flat_map(|point| WIDTHS.map(|width| at(point, width))).collect();
    }
    points.into_iter().filter(|point| draft.accepts(point)).for_each(|point| search.suspect(point, &row));
}

#[derive(Clone)]
struct Match {
    point: Point,
    /// The vertex of each variable, and then of each symbol.
    vertices: Vec<Option<usize>>,
}

/// Whether the left side matches somewhere in `function`, at other types or constants than the example's.
pub(super) fn from_negative_test(library: &Library, search: &mut Search, function: &Function) -> bool {
    let (mut graph, draft) = (Graph::new(library, Sameness::EqualFlags), search.draft.clone());
    graph.read(function);
    let start =
        Match { point: draft.example(), vertices: vec![None; draft.variables.len() + draft.symbols.len()] };
    let found =
        (0..graph.vertices.len()).filter_map(|at| matches(&graph, &draft, draft.left, at, start.clone()));
    let points: Vec<Point> =
        found.map(|it| it.point).filter(|it| *it != start.point && draft.accepts(it)).collect();
    points.iter().for_each(|point| search.forbid(point.clone()));
    !points.is_empty()
}

fn matches(graph: &Graph, draft: &Draft, part: usize, at: usize, mut found: Match) -> Option<Match> {
    let (part, vertex) = (&draft.parts[part], &graph.vertices[at]);
    let class = draft.classes[part.class];
    (class.is_generic && matches!(vertex.ty, Scalar::Int(_)) || class.example == vertex.ty).then_some(())?;
    found.point.widths[part.class] = vertex.ty.width();
    let fits = match (&part.kind, vertex.node) {
        (Kind::Variable(variable), _) => *found.vertices[*variable].get_or_insert(at) == at,
        (Kind::Constant(formula), Node::Constant(bits)) => match formula.form {
            Form::Symbol(symbol) => {
                found.point.values[symbol] = bits;
                *found.vertices[draft.variables.len() + symbol].get_or_insert(at) == at
            }
            _ => formula.evaluate(&found.point) == bits,
        },
        (&Kind::Op(op, needed), Node::Op(other, flags)) if op == other && needed & !flags == 0 => {
            let in_order = |operands: &mut dyn Iterator<Item = &usize>| {
                let mut pairs = part.operands.iter().zip(operands);
                pairs.try_fold(found.clone(), |found, (&part, &at)| matches(graph, draft, part, at, found))
            };
            let swapped = || {
                graph.library.op(op).is_commutative().then(|| in_order(&mut vertex.operands.iter().rev()))?
            };
            return in_order(&mut vertex.operands.iter()).or_else(swapped);
        }
        (kind, node) => *kind == Kind::Poison && node == Node::Poison,
    };
    fits.then_some(found)
}
