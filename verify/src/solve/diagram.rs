//! Decides terms by a decision diagram, in which the bits of all words are interleaved.

use egret_rules::Primitive::{Ashr, Lshr, Shl};
use egret_rules::logic::{Diagram, Gates, HIGH, LOW, Wire};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Answer;
use super::circuit::{Circuit, Inputs, model_of};
use crate::term::{Model, Op, Symbol, Term, Terms};

/// A diagram with an order for the bits of some symbols.
struct Ordered {
    diagram: Diagram,
    /// The inputs by level. Level 0 is that of the constants, and the highest is tested first.
    inputs: Vec<(Symbol, u32)>,
    levels: FxHashMap<(Symbol, u32), u32>,
}

/// Where the lowest bit of each word should lie, so that bits which meet in an op lie side by side.
/// Where shifts make that impossible, the first way to a word counts.
fn line_up(terms: &Terms, cone: &[Term]) -> FxHashMap<Term, i64> {
    let mut links: FxHashMap<Term, Vec<(Term, i64)>> = FxHashMap::default();
    for &term in cone {
        let (node, mut link) = (&terms[term], |a: Term, b: Term, distance: i64| {
            if [a, b].iter().all(|&word| terms.bits(word) > 1 && terms.value(word).is_none()) {
                links.entry(a).or_default().push((b, distance));
                links.entry(b).or_default().push((a, -distance));
            }
        });
        let amount = |amount| terms.small_value(amount).map(|it| it.min(node.width.into()) as i64);
        match (&node.op, &node.operands[..]) {
            (Op::Primitive(Shl), &[word, by]) => link(term, word, amount(by).unwrap_or(0)),
            (Op::Primitive(Lshr | Ashr), &[word, by]) => link(term, word, -amount(by).unwrap_or(0)),
            (&Op::Extract(low), &[word]) => link(term, word, -i64::from(low)),
            (Op::Concat, &[high, low]) => {
                [(low, 0), (high, terms.bits(low).into())].into_iter().for_each(|(it, at)| link(term, it, at))
            }
            (_, &[a, b]) if node.width == 1 => link(a, b, 0),
            (_, operands) => operands.iter().for_each(|&operand| link(term, operand, 0)),
        }
    }
    let mut places = FxHashMap::default();
    for &first in cone {
        let mut pending = std::collections::VecDeque::from([(first, 0)]);
        while let Some((word, place)) = pending.pop_front() {
            let Some(next) = links.remove(&word) else { continue };
            places.insert(word, place);
            pending.extend(next.into_iter().map(|(other, distance)| (other, place + distance)));
        }
    }
    places
}

impl Ordered {
    /// A diagram for terms below `roots`. Truth values and shift amounts are tested first.
    fn new(terms: &Terms, roots: &[Term], steps: u64) -> Self {
        let cone = terms.cone(roots);
        let is_shift = |term: &&Term| matches!(terms[**term].op, Op::Primitive(Shl | Lshr | Ashr));
        let amounts: Vec<Term> =
            cone.iter().filter(is_shift).map(|&shift| terms[shift].operands[1]).collect();
        let steering: FxHashSet<Term> = terms.cone(&amounts).into_iter().collect();
        let (mut inputs, places) = (Vec::new(), line_up(terms, &cone));
        for &term in &cone {
            let Some(symbol) = terms.as_unknown(term) else { continue };
            let rank = if terms.bits(term) == 1 { 2 } else { u8::from(steering.contains(&term)) };
            let start = places.get(&term).copied().unwrap_or(0);
            inputs.extend((0..terms.bits(term)).map(|bit| (rank, start + i64::from(bit), symbol, bit)));
        }
        inputs.sort_unstable();
        let inputs: Vec<_> = [(Symbol(u32::MAX), 0)]
            .into_iter()
            .chain(inputs.into_iter().map(|(_, _, symbol, bit)| (symbol, bit)))
            .collect();
        let levels = inputs.iter().copied().zip(0..).collect();
        Self { diagram: Diagram::new(steps), inputs, levels }
    }

    /// The least inputs that make `wire` true, which some do.
    fn witness(&self, mut wire: Wire) -> Model {
        let mut set_bits = Vec::new();
        while wire > HIGH {
            let (level, [low, high]) = self.diagram.test(wire);
            set_bits.extend((low == LOW).then_some(self.inputs[level as usize]));
            wire = if low == LOW { high } else { low };
        }
        model_of(set_bits.into_iter())
    }
}

impl Inputs for Ordered {
    type Gates = Diagram;

    fn input(&mut self, symbol: Symbol, bit: u32) -> Wire {
        self.diagram.input(self.levels[&(symbol, bit)])
    }

    fn gates(&mut self) -> &mut Diagram {
        &mut self.diagram
    }
}

/// A diagram is as deep as it has inputs, and `choose` recurses that deep.
const MAX_INPUTS: usize = 6000;

/// Decides `goal` in at most `steps` steps. Small conjuncts come first, as they may be enough.
pub(super) fn decide(terms: &Terms, goal: Term, steps: u64) -> Answer {
    let mut circuit = Circuit::new(Ordered::new(terms, &[goal], steps));
    if circuit.inputs.inputs.len() > MAX_INPUTS {
        return Answer::Unknown;
    }
    match conjunction(&mut circuit, terms, &terms.literals(goal, true)) {
        None => Answer::Unknown,
        Some(LOW) => Answer::Impossible,
        Some(all) => Answer::Found(circuit.inputs.witness(all)),
    }
}

fn conjunction(circuit: &mut Circuit<Ordered>, terms: &Terms, literals: &[(Term, bool)]) -> Option<Wire> {
    let mut all = HIGH;
    for &(term, wanted) in literals {
        let wire = circuit.word(terms, term)?[0];
        all = circuit.inputs.diagram.and(all, wire ^ Wire::from(!wanted));
        if all == LOW {
            break;
        }
    }
    (!circuit.inputs.diagram.is_exhausted()).then_some(all)
}

/// All values that `term` can have where `literals` hold, if they are at most `most`.
pub(super) fn values(
    terms: &Terms,
    term: Term,
    literals: &[(Term, bool)],
    most: usize,
    steps: u64,
) -> Option<Vec<u128>> {
    let roots: Vec<Term> = literals.iter().map(|literal| literal.0).chain([term]).collect();
    let mut circuit = Circuit::new(Ordered::new(terms, &roots, steps));
    if circuit.inputs.inputs.len() > MAX_INPUTS || terms.bits(term) > 128 {
        return None;
    }
    let mut cases = vec![(0, conjunction(&mut circuit, terms, literals)?)];
    for wire in circuit.word(terms, term)?.into_iter().rev() {
        let halves = cases.iter().flat_map(|&(high, region)| {
            [0, 1].map(|bit| (high << 1 | u128::from(bit), region, wire ^ bit ^ 1))
        });
        cases = halves
            .map(|(value, region, half)| (value, circuit.inputs.diagram.and(region, half)))
            .filter(|case| case.1 != LOW)
            .collect();
        if cases.len() > most || circuit.inputs.diagram.is_exhausted() {
            return None;
        }
    }
    Some(cases.into_iter().map(|(value, _)| value).collect())
}
