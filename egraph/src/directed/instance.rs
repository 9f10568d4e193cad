//! Checks that a rule's proof covers a match: its types, its guards, its choices and its memory.

use egret_rules::{
    Concrete, Expr, Field, Input, InstKind, Library, Reference, Rule, Scalar, Sort, StepKind, Term, Type,
    ValueId, mask,
};
use smallvec::SmallVec;

use super::DirectedRule;
use super::matching::{Bound, Match};
use crate::analysis::{Facts, OpAnalysis, narrow_index};
use crate::program::Program;

/// Facts come from at most this many levels of ops.
const FACT_DEPTH: usize = 4;

/// A match at which the right side refines the left.
pub(super) struct Instance<'a> {
    pub program: &'a Program<'a>,
    pub found: &'a Match<'a>,
    pub rule: &'a Rule,
    pub types: SmallVec<[Scalar; 4]>,
    /// The positions of the matched steps in [`Program::read`], ascending; or that of the root.
    pub positions: SmallVec<[usize; 4]>,
    library: &'a Library,
    analyses: &'a [OpAnalysis<'a>],
    references: &'a [Vec<Reference>; 2],
}

impl<'a> Instance<'a> {
    pub fn new(
        program: &'a Program,
        library: &'a Library,
        analyses: &'a [OpAnalysis],
        directed: &'a DirectedRule,
        found: &'a Match,
    ) -> Option<Self> {
        let (rule, scope, references) =
            (directed.proved.rule(), directed.proved.proof().scope, &directed.references);
        let types = found.types.iter().zip(rule.type_variables());
        let types = types.map(|(ty, kinds)| ty.filter(|&ty| kinds.admits(ty) && scope.contains(ty)));
        let types = types.collect::<Option<_>>()?;
        let mut positions: SmallVec<[usize; 4]> = found.steps.iter().flatten().copied().collect();
        positions.extend(positions.is_empty().then(|| program.read().len() - 1));
        positions.sort_unstable();
        let it = Self { program, found, rule, types, positions, library, analyses, references };
        let applies = found.constants.iter().all(|&(expr, bits)| it.evaluate(expr) == Some(bits))
            && rule.guards().iter().all(|guard| it.evaluate(guard) == Some(1))
            && [rule.left(), rule.right()].iter().all(|side| side.is_well_typed(library, &it.types))
            && it.is_scalar_or_lanewise()
            && it.is_in_the_default_environment()
            && it.writes_no_new_bytes()
            && it.owns_its_choices();
        applies.then_some(it)
    }

    pub fn ty(&self, sort: Sort) -> Type {
        Type { scalar: sort.resolve(&self.types), shape: self.found.shape.unwrap_or(0) }
    }

    /// The matched steps in the program's order, or the root.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = ValueId> {
        self.positions.iter().map(|&position| self.program.read()[position])
    }

    /// What the block has from the first matched step to the last, with the positions.
    pub fn window(&self) -> impl Iterator<Item = (usize, ValueId)> {
        let all = self.program.read().iter().copied().enumerate().skip(self.positions[0]);
        all.filter(|&(_, value)| self.program.is_here(value))
    }

    /// A proof is of one lane, but memory and assumptions do not go lane by lane.
    fn is_scalar_or_lanewise(&self) -> bool {
        let mut steps = self.rule.left().steps().chain(self.rule.right().steps());
        self.found.shape.unwrap_or(0) == 0
            || steps.all(|(kind, _)| matches!(kind, StepKind::Return | StepKind::Let))
    }

    fn is_in_the_default_environment(&self) -> bool {
        let body = &self.program.body;
        let touches_memory = self.references.iter().any(|side| !side.is_empty());
        let is_float = |term: &Term| term.sort.resolve(&self.types).format().is_some();
        !(touches_memory && body.may_access_null
            || body.has_float_modes && (self.rule.left().any(&is_float) || self.rule.right().any(&is_float)))
    }

    /// A proof knows of one thread. Another may be using any byte that the left side does not write.
    fn writes_no_new_bytes(&self) -> bool {
        let [left, right] = self.references.each_ref().map(|side| side.iter().filter(|it| it.writes));
        let size = |store: &Reference| store.sort.resolve(&self.types).bytes().map_or(0, u64::from);
        let was_written = |base: usize, byte: u64| {
            left.clone().any(|old| old.base == base && byte.wrapping_sub(old.offset) < size(old))
        };
        right
            .into_iter()
            .all(|new| (0..size(new)).all(|at| was_written(new.base, new.offset.wrapping_add(at))))
    }

    /// The proof picks the left side's choices to suit the right side, so nothing else may see them.
    /// An op that chooses, and each op between it and the root or step, must have that one use, and
    /// run as often as its user. Nor may a choice reach a variable through memory.
    fn owns_its_choices(&self) -> bool {
        let (program, ops) = (self.program, &self.found.ops);
        let chooses = |value: ValueId| {
            let inst = program.meaning(value);
            matches!(inst.kind, InstKind::Op(op) if self.library.op(op).chooses(inst.flags))
        };
        let choices: Vec<&Term> = ops.iter().filter(|&&(_, value)| chooses(value)).map(|it| it.0).collect();
        let is_choice = |term: &Term| choices.iter().any(|&choice| std::ptr::eq(choice, term));
        let is_owned = |&(term, value): &(&Term, ValueId)| {
            std::ptr::eq(term, self.rule.left())
                || program.uses(value) == 1 && program.is_here(value)
                || !term.any(&is_choice)
        };
        choices.is_empty() || ops.iter().all(is_owned) && !self.has_a_variable_from_a_load()
    }

    fn has_a_variable_from_a_load(&self) -> bool {
        let loaded: Vec<usize> = self.rule.left().bound_variables().collect();
        let mut derived: Vec<ValueId> = loaded.iter().filter_map(|&name| self.found.value(name)).collect();
        for (_, value) in self.window() {
            if self.program.body.operands(value).any(|operand| derived.contains(&operand)) {
                derived.push(value);
            }
        }
        let free = (0..self.rule.variables().len()).filter(|variable| !loaded.contains(variable));
        free.filter_map(|variable| self.found.value(variable)).any(|value| derived.contains(&value))
    }

    /// The best alignment that the matched accesses promise for this step of the right side.
    pub fn alignment(&self, step: usize) -> u8 {
        let [left, right] = self.references;
        let Some(new) = right.iter().find(|new| new.step == step) else { return 0 };
        let promised = |old: &Reference| {
            let access = self.program.read()[self.found.steps[old.step].filter(|_| old.base == new.base)?];
            Some(
                self.program.body[access]
                    .alignment
                    .min(new.offset.wrapping_sub(old.offset).trailing_zeros() as u8),
            )
        };
        left.iter().filter_map(promised).max().unwrap_or(0)
    }

    /// `None` if the two widths of an index disagree.
    pub fn evaluate(&self, expr: &Expr) -> Option<u128> {
        let wide = self.evaluate_at(expr, &self.types);
        let Some(narrow) = Scalar::with_narrow_index(&self.types) else { return Some(wide) };
        (wide & mask(expr.sort.resolve(&narrow).width()) == self.evaluate_at(expr, &narrow)).then_some(wide)
    }

    fn evaluate_at(&self, expr: &Expr, types: &[Scalar]) -> u128 {
        expr.evaluate(&mut Concrete, types, Field::Bits, &|_, input, _| {
            let (Input::Variable(number) | Input::Fact(_, number)) = input else {
                unreachable!("only a definition has other inputs")
            };
            let scalar = self.rule.variables()[number].sort.resolve(types);
            match (input, self.found.variables[number]) {
                (Input::Fact(fact, _), Some(Bound::Value(value))) => {
                    let (facts, actual) = (self.facts(value, FACT_DEPTH), self.program.body[value].ty.scalar);
                    if scalar == actual { facts } else { narrow_index(&facts, actual) }
                        .read(fact, scalar.width())
                }
                (_, Some(Bound::Bits(bits))) => bits & mask(scalar.width()),
                _ => {
                    unreachable!("an expression reads constants, flags, and facts of the left side's values")
                }
            }
        })
    }

    fn facts(&self, value: ValueId, depth: usize) -> Facts {
        let (body, inst) = (&self.program.body, &self.program.body[value]);
        match inst.kind {
            InstKind::Constant(bits) => {
                Facts { never_poison: true, ..Facts::exactly(bits, inst.ty.scalar.width()) }
            }
            InstKind::Op(op) if depth > 0 && !self.library.op(op).is_float_op() => {
                let operands = body.operands(value).map(|it| (self.facts(it, depth - 1), body[it].ty.scalar));
                let (facts, scalars): (SmallVec<[Facts; 3]>, SmallVec<[Scalar; 4]>) = operands.unzip();
                self.analyses[op.index()].facts(inst.flags, &facts, &scalars, inst.ty.scalar)
            }
            _ => Facts::promised(inst),
        }
    }
}
