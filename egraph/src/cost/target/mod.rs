//! Cost models that are read from files. `docs/targets.md` describes the format.

mod entry;
mod parse;

use egret_ir::{Diagnostic, Diagnostics, Source};
use egret_rules::{InstKind, LaneOp, Library, Rule, Scalar, Sort, Type};
use rustc_hash::FxHashMap;

use super::{CostModel, CostQuery, Objective, Size};
use entry::{Column, Entry, Key, Lane};

/// What every instruction costs beyond its entry, so that of two equally fast terms the shorter wins.
/// It is more than the error of a derived figure.
const PER_INSTRUCTION: f64 = 1.0 / 32.0;

/// Deeper loops weigh no more, which keeps sums of costs exact.
const MAX_WEIGHTED_DEPTH: u32 = 4;

/// A table of costs for one machine, and the optional rules that suit it.
#[derive(Clone, Debug)]
pub struct Target {
    column: Column,
    loop_weight: u32,
    /// In percent.
    least_gain: u32,
    /// The width of a vector register, or 0 if there is none. `None` if shapes do not count.
    vector_bits: Option<u32>,
    /// The last that matches counts.
    entries: FxHashMap<Key, Vec<Entry>>,
    /// The cost of an addition, which is the unit for what has no entry.
    unit: f64,
    /// Each pattern, with the complaint for when it names no rule.
    rules: Vec<(String, Diagnostic)>,
}

impl Target {
    /// Reads a model whose ops are those of `library`. `bases` finds the models that it may start from.
    pub fn parse(
        source: &Source,
        library: &Library,
        bases: fn(&str) -> Option<Source>,
    ) -> Result<Self, Diagnostics> {
        let (entries, rules) = Default::default();
        let mut target = Self {
            column: Column::Size,
            loop_weight: 1,
            least_gain: 0,
            vector_bits: None,
            entries,
            unit: 1.0,
            rules,
        };
        parse::Reader { library, bases, nesting: 0 }.read(source, &mut target)?;
        let add = library.op_named("add").map(InstKind::Op).and_then(|kind| {
            let query = CostQuery {
                kind,
                op: None,
                ty: Scalar::Int(32).into(),
                elements: 1,
                operands: &[],
                source: None,
            };
            target.listed_cost(&query)
        });
        Ok(Self { unit: add.unwrap_or(1.0), ..target })
    }

    /// Which of the `optional` rules it switches on. A name that stands for none of them is an error.
    #[doc(hidden)]
    pub fn switches(&self, optional: &[Rule]) -> Result<Vec<bool>, Diagnostics> {
        let idle = self.rules.iter().filter(|(pattern, _)| !optional.iter().any(|rule| names(pattern, rule)));
        Diagnostics::check(idle.map(|(_, complaint)| complaint.clone()).collect())?;
        Ok(optional.iter().map(|rule| self.rules.iter().any(|(pattern, _)| names(pattern, rule))).collect())
    }

    /// Vectors take an entry for a register if there is one, and else that of a scalar for each element.
    fn listed_cost(&self, query: &CostQuery) -> Option<f64> {
        let (entries, ty) = (self.entries.get(&Key::of(query.kind))?, subject(query));
        let find = |is_vector: bool| {
            Lane::of(ty.scalar).with_stand_in().find_map(|lane| {
                entries.iter().rfind(|entry| entry.fits(lane, is_vector) && entry.matches(query))
            })
        };
        let whole = (ty.shape != 0 && self.vector_bits != Some(0)).then(|| find(true)).flatten();
        let (entry, count) = match whole {
            Some(entry) => (entry, self.registers(query)),
            None => (find(false)?, self.vector_bits.map_or(1.0, |_| query.elements.max(1) as f64)),
        };
        let cost = match self.column {
            // The parts are independent, so they overlap.
            Column::Latency => {
                entry.figure(Column::Latency) + (count - 1.0) * entry.figure(Column::Throughput)
            }
            column => entry.figure(column) * count,
        };
        let paid = query.source.filter(|_| entry.fuses()).map_or(0.0, |(_, source)| self.bare_cost(source));
        Some((cost - paid).max(0.0))
    }

    fn bare_cost(&self, query: &CostQuery) -> f64 {
        self.listed_cost(query).unwrap_or_else(|| {
            let additions = match self.column {
                Column::Size => Size.cost(*query),
                _ => query.op.map_or(1.0, |op| op.latency().into()),
            };
            additions * self.unit * self.registers(query)
        })
    }

    /// How many registers the widest of its vectors fills.
    fn registers(&self, query: &CostQuery) -> f64 {
        let widest = query.operands.iter().map(|it| it.ty).chain([query.ty]).filter(|ty| ty.shape != 0);
        let (width, elements) = (widest.map(|ty| Lane::of(ty.scalar).bits()).max(), query.elements.max(1));
        match (self.vector_bits, width) {
            (Some(0), _) => elements as f64,
            (Some(bits), Some(width)) => (elements as f64 * f64::from(width) / f64::from(bits)).ceil(),
            _ => 1.0,
        }
    }
}

impl CostModel for Target {
    fn cost(&self, query: CostQuery) -> f64 {
        match self.objective() {
            Objective::Count => Size.cost(query),
            _ => self.bare_cost(&query) + PER_INSTRUCTION,
        }
    }

    fn objective(&self) -> Objective {
        let is_plain = self.entries.is_empty() && self.loop_weight == 1 && self.vector_bits.is_none();
        match self.column {
            Column::Size if is_plain => Objective::Count,
            Column::Size | Column::Throughput => Objective::Total,
            Column::Latency => Objective::CriticalPath,
        }
    }

    fn weight(&self, loop_depth: u32) -> f64 {
        self.loop_weight.pow(loop_depth.min(MAX_WEIGHTED_DEPTH)).into()
    }

    fn least_gain(&self) -> f64 {
        f64::from(self.least_gain) / 100.0
    }
}

/// The type that an entry names: that of the result, unless that says nothing of the work.
fn subject(query: &CostQuery) -> Type {
    let operand = match query.kind {
        InstKind::Store | InstKind::Branch | InstKind::Lanes(LaneOp::Extract) => query.operands.first(),
        InstKind::Lanes(LaneOp::Reduce(..)) => query.operands.last(),
        _ if query.op.is_some_and(|op| op.value().sort == Sort::Fixed(Scalar::BOOL)) => {
            query.operands.first()
        }
        _ => None,
    };
    operand.map_or(query.ty, |operand| operand.ty)
}

/// Whether `pattern` is the name of the rule or of its family, or the start of it and a `*`.
fn names(pattern: &str, rule: &Rule) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => rule.name().starts_with(start),
        None => {
            rule.name().strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        }
    }
}
