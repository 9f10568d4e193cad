//! Values, classes and matches in words. Terms are written as in the rule language.

use egg::Id;
use egret_rules::{Body, Fact, Flags, InstKind, Library, OpId, Rule, Scalar, ValueId, VariableKind, signed};

use crate::apply::Instance;
use crate::graph::Graph;
use crate::node::Head;

/// A term is cut off below this many ops.
const MAX_DEPTH: usize = 4;

pub(crate) fn name_of(body: &Body, value: ValueId) -> String {
    let known = |value: ValueId| body.names.as_ref()?.values.get(&value);
    match (body[value].kind, known(value), body[value].origin.and_then(known)) {
        (InstKind::Constant(bits), ..) => show_bits(bits, body[value].ty.scalar),
        (InstKind::Poison, ..) => "poison".to_owned(),
        (InstKind::Null, ..) => "null".to_owned(),
        _ if let Some(lanes) = body[value].lanes() => show_lanes(lanes, body[value].ty.scalar),
        (_, Some(name), _) => name.clone(),
        (_, _, Some(origin)) => format!("{origin}'"),
        _ => "…".to_owned(),
    }
}

pub(crate) fn show_bits(bits: u128, scalar: Scalar) -> String {
    match scalar {
        Scalar::Int(1) => (bits == 1).to_string(),
        Scalar::Float(format) => format.show(bits),
        _ => signed(bits, scalar.width()).to_string(),
    }
}

fn show_lanes(lanes: &[Option<u128>], scalar: Scalar) -> String {
    let lanes = lanes.iter().map(|lane| lane.map_or("poison".to_owned(), |bits| show_bits(bits, scalar)));
    format!("<{}>", lanes.collect::<Vec<_>>().join(", "))
}

fn show_op(library: &Library, op: OpId, flags: Flags, operands: impl Iterator<Item = String>) -> String {
    let op = library.op(op);
    let flags = op.flags().iter().filter(|name| flags & op.flag(name) != 0).map(|name| format!(":{name}"));
    format!("({}{})", op.name(), flags.chain(operands).map(|part| format!(" {part}")).collect::<String>())
}

/// A function before and after one stage.
pub(super) struct Scene<'a> {
    library: &'a Library,
    before: &'a Body,
    after: &'a Body,
    /// Whether each value is in a block, before and after.
    is_listed: [Vec<bool>; 2],
}

impl<'a> Scene<'a> {
    pub fn new(library: &'a Library, before: &'a Body, after: &'a Body) -> Self {
        let is_listed = [before, after].map(|body| {
            let mut is_listed = vec![false; after.insts.len()];
            body.listed().for_each(|value| is_listed[value.index()] = true);
            is_listed
        });
        Self { library, before, after, is_listed }
    }

    /// What went is spelt out on the left, and what came on the right.
    pub fn show_change(&self, value: ValueId) -> String {
        let is_new = |it: ValueId| it.index() >= self.before.insts.len();
        let has_gone =
            |it: ValueId| is_new(it) || self.is_listed[0][it.index()] && !self.is_listed[1][it.index()];
        let old = self.show(
            if is_new(value) { self.after } else { self.before },
            value,
            &|it| it == value || has_gone(it),
            0,
        );
        let name = Some(name_of(self.after, value)).filter(|name| name != "…" && *name != old);
        let old = name.map_or(old.clone(), |name| format!("{name} = {old}"));
        match self.after[value].replacement {
            Some(new) => format!("{old}  =>  {}", self.show(self.after, new, &is_new, 0)),
            None if self.is_listed[1][value.index()] => format!("{old} changes"),
            None => format!("{old} goes"),
        }
    }

    fn show(&self, body: &Body, value: ValueId, is_spelt: &impl Fn(ValueId) -> bool, depth: usize) -> String {
        let operands = body.operands(value).map(|operand| self.show(body, operand, is_spelt, depth + 1));
        let word = match body[value].kind {
            _ if !is_spelt(value) || depth == MAX_DEPTH => return name_of(body, value),
            InstKind::Op(op) => return show_op(self.library, op, body[value].flags, operands),
            InstKind::Load => "load",
            InstKind::Store => "store",
            InstKind::Phi => "phi",
            InstKind::Assume => "assume",
            InstKind::Branch => "br",
            InstKind::Return => "ret",
            InstKind::Lanes(op) => op.name(),
            _ => return name_of(body, value),
        };
        format!("({word}{})", operands.map(|part| format!(" {part}")).collect::<String>())
    }
}

/// A class by the name of a value in it, or else as the term that it began as.
pub(super) fn show_class(graph: &Graph, class: Id, depth: usize) -> String {
    let (node, name) =
        (graph.original(class), graph.trail.as_ref().and_then(|trail| trail.name(graph, class)));
    match (node.head, name) {
        (Head::Poison, _) => "poison".to_owned(),
        (Head::Lanes(_), _) => show_lanes(graph.lanes(class).unwrap_or_default(), node.ty.scalar),
        (head, _) if let Some(bits) = head.bits() => show_bits(bits, node.ty.scalar),
        (_, Some(name)) => name.to_owned(),
        (Head::Op(op, flags, _), _) if depth < MAX_DEPTH => show_op(
            graph.library,
            op,
            flags,
            node.children.iter().map(|&child| show_class(graph, child, depth + 1)),
        ),
        _ => "…".to_owned(),
    }
}

pub(crate) fn show_rule(rule: &Rule) -> String {
    format!("{} ({})", rule.name(), rule.place())
}

/// What the variables stand for, and then the guards in `guards` with the facts that the rule reads.
pub(crate) fn show_bindings(
    rule: &Rule,
    (guards, verdict): (std::ops::Range<usize>, &str),
    variable: impl Fn(usize) -> String,
    fact: impl Fn(Fact, usize) -> (u128, Scalar),
) -> String {
    // Those that `:keep` binds have no name to go by.
    let variables = rule.variables().iter().enumerate().filter(|(_, it)| it.name.starts_with('?'));
    let bindings: Vec<String> =
        variables.map(|(number, it)| format!("{} = {}", it.name, variable(number))).collect();
    let fact = |(asked, number): (Fact, usize)| {
        let (bits, scalar) = fact(asked, number);
        let value = match asked {
            Fact::SignedMin | Fact::SignedMax | Fact::AtMostOneBit | Fact::NeverPoison => {
                show_bits(bits, scalar)
            }
            Fact::UnsignedMin | Fact::UnsignedMax => bits.to_string(),
            _ => format!("{bits:#x}"),
        };
        format!("({} {}) = {value}", asked.name(), rule.variables()[number].name)
    };
    let facts: Vec<String> = rule.facts().into_iter().filter(|_| !guards.is_empty()).map(fact).collect();
    let mut lines: Vec<String> = [bindings.join(", ")].into_iter().filter(|line| !line.is_empty()).collect();
    lines.extend(rule.show_guards(guards).iter().map(|guard| format!("{verdict}: {guard}")));
    lines.extend((!facts.is_empty()).then(|| format!("known: {}", facts.join(", "))));
    lines.into_iter().map(|line| format!("\n{line}")).collect()
}

/// [`show_bindings`] for a match in the graph.
pub(super) fn show_instance(
    graph: &Graph,
    instance: &Instance,
    guards: (std::ops::Range<usize>, &str),
) -> String {
    let (compiled, rule) = (instance.rule, instance.rule.proved.rule());
    let bound = |number: usize| instance.registers[usize::from(compiled.variables[number].0)];
    let variable = |number: usize| match rule.variables()[number].kind {
        VariableKind::Flag => (bound(number).1 & compiled.variables[number].1 != 0).to_string(),
        _ => show_class(graph, bound(number).0, 0),
    };
    show_bindings(rule, guards, variable, |fact, number| {
        let class = graph.class(bound(number).0);
        let scalar = fact.sort(rule.variables()[number].sort).resolve(&instance.types);
        (class.facts.read(fact, class.ty.scalar.width()), scalar)
    })
}
