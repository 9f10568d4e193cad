//! Picks a few tests that together fail at every wrong point and at few right ones, by beam search.

const MAX_TESTS: usize = 5;

/// A guard with one more term must let this much more through.
const PRICE_OF_A_TERM: f64 = 0.05;

/// The search goes on from the two best guards so far by each of these weights on the wrong points left.
const CAUTIONS: [f64; 4] = [0.08, 0.2, 0.45, 1.0];

/// Scores that are closer than this are equal, and the earlier test wins.
const TIE: f64 = 1e-9;

pub(super) struct Atom {
    pub cost: f64,
    /// A bit for each right point that passes.
    pub right: u128,
}

pub(super) struct Table {
    pub atoms: Vec<Atom>,
    /// All right points.
    pub right: u128,
    /// For each batch of wrong points: those that each atom lets pass, and all of them.
    pub wrong: Vec<(Vec<u64>, u64)>,
}

struct Conjunction {
    atoms: Vec<usize>,
    cost: f64,
    right: u128,
    wrong: Vec<u64>,
}

struct Beam<'a> {
    table: &'a Table,
    logarithms: Vec<f64>,
    best: Option<Conjunction>,
    to_beat: f64,
}

impl Table {
    fn conjunction(&self, atoms: Vec<usize>) -> Conjunction {
        let passing =
            |(passes, all): &(Vec<u64>, u64)| atoms.iter().fold(*all, |left, &atom| left & passes[atom]);
        Conjunction {
            cost: atoms.iter().map(|&atom| self.atoms[atom].cost).sum(),
            right: atoms.iter().fold(self.right, |left, &atom| left & self.atoms[atom].right),
            wrong: self.wrong.iter().map(passing).collect(),
            atoms,
        }
    }

    /// The atoms of the best guard, and the share of the right points that it lets pass.
    pub fn best(&self) -> Option<(Vec<usize>, f64)> {
        let most = (u128::BITS as usize).max(u64::BITS as usize * self.wrong.len());
        let logarithms = (0..=most + 1).map(|number| (number as f64).ln()).collect();
        let mut beam = Beam { table: self, logarithms, best: None, to_beat: f64::MIN };
        (0..MAX_TESTS).fold(vec![self.conjunction(Vec::new())], |partial, _| beam.step(&partial));
        // An early choice may be needless, or needlessly long, beside the later ones.
        for _ in 0..MAX_TESTS {
            let (atoms, before) = (beam.best.as_ref()?.atoms.clone(), beam.to_beat);
            let without =
                |gone: &usize| self.conjunction(atoms.iter().copied().filter(|atom| atom != gone).collect());
            beam.step(&atoms.iter().map(without).collect::<Vec<_>>());
            if beam.to_beat == before {
                break;
            }
        }
        let best = beam.best?;
        Some((best.atoms, f64::from(best.right.count_ones()) / f64::from(self.right.count_ones())))
    }
}

impl Beam<'_> {
    fn merit(&self, right: u128, cost: f64) -> f64 {
        self.logarithms[right.count_ones() as usize] - PRICE_OF_A_TERM * cost
    }

    fn offer(&mut self, atoms: Vec<usize>, score: f64) {
        if score > self.to_beat {
            (self.best, self.to_beat) = (Some(self.table.conjunction(atoms)), score + TIE);
        }
    }

    /// Adds an atom to each of `partial`. Returns the most promising of those that are still incomplete.
    fn step(&mut self, partial: &[Conjunction]) -> Vec<Conjunction> {
        let (table, mut leaders) = (self.table, [[(f64::MIN, 0, 0); 2]; CAUTIONS.len()]);
        let longer = |position: usize, atom| [&partial[position].atoms[..], &[atom]].concat();
        for (position, old) in partial.iter().enumerate() {
            let before: u32 = old.wrong.iter().map(|bits| bits.count_ones()).sum();
            if before == 0 {
                self.offer(old.atoms.clone(), self.merit(old.right, old.cost));
                continue;
            }
            for (number, atom) in table.atoms.iter().enumerate() {
                let score = self.merit(old.right & atom.right, old.cost + atom.cost);
                if score <= self.to_beat {
                    continue;
                }
                let batches = old.wrong.iter().zip(&table.wrong);
                let left: u32 = batches.map(|(wrong, batch)| (wrong & batch.0[number]).count_ones()).sum();
                if left == 0 {
                    self.offer(longer(position, number), score);
                } else if left < before {
                    for (pair, caution) in leaders.iter_mut().zip(CAUTIONS) {
                        let promise = score - caution * self.logarithms[left as usize + 1];
                        if promise > pair[0].0 + TIE {
                            *pair = [(promise, position, number), pair[0]];
                        } else if promise > pair[1].0 && promise < pair[0].0 - TIE {
                            pair[1] = (promise, position, number);
                        }
                    }
                }
            }
        }
        let mut next: Vec<Conjunction> = Vec::new();
        for &(_, position, atom) in leaders.iter().flatten().filter(|leader| leader.0 > f64::MIN) {
            let new = table.conjunction(longer(position, atom));
            if next.iter().all(|other| (other.right, &other.wrong) != (new.right, &new.wrong)) {
                next.push(new);
            }
        }
        next
    }
}
