//! Checks that a rule's proof covers a match: its types, its guards, its choices and its memory.

use egret_rules::{
    Concrete, Expr, ExprKind, Fact, Field, Flags, FloatPrimitive, Input, InstKind, Library, OpDef, Reference,
    Rule, Scalar, Sort, StepKind, Term, Type, ValueId, mask,
};
use smallvec::SmallVec;

use super::index::DirectedRule;
use super::matching::{Bound, Match};
use super::scene::Scene;
use crate::analysis::{facts_near, narrow_index};
use crate::program::Program;

/// Why a proof does not cover a match.
#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Types,
    Unproved(Scalar),
    Constants,
    Guard(usize),
    /// What else stands in the way, in words.
    Because(&'static str),
}

/// A match at which the right side refines the left.
pub(super) struct Instance<'a> {
    pub program: &'a Program<'a>,
    pub found: &'a Match<'a>,
    pub rule: &'a Rule,
    pub types: SmallVec<[Scalar; 4]>,
    /// The positions of the matched steps in [`Program::read`], ascending; or that of the root.
    pub positions: SmallVec<[usize; 4]>,
    pub scene: &'a Scene<'a>,
    /// How many lanes its constants have: 1 if all are splats.
    lanes: usize,
    library: &'a Library,
    references: &'a [Vec<Reference>; 2],
}

impl<'a> Instance<'a> {
    pub fn new(scene: &'a Scene<'a>, directed: &'a DirectedRule, found: &'a Match) -> Option<Self> {
        Self::typed(scene, directed, found).ok().filter(|it| it.refusal().is_none())
    }

    /// The match with its types, of which [`Self::refusal`] must still be asked.
    pub fn typed(
        scene: &'a Scene<'a>,
        directed: &'a DirectedRule,
        found: &'a Match,
    ) -> Result<Self, Refusal> {
        let (program, library) = (scene.program, scene.library);
        let (rule, scope, references) =
            (directed.proved.rule(), directed.proved.proof().scope, &directed.references);
        let types = found.types.iter().zip(rule.type_variables());
        let types = types.map(|(ty, kinds)| match ty.filter(|&ty| kinds.admits(ty)) {
            Some(ty) if scope.contains(ty) => Ok(ty),
            Some(ty) => Err(Refusal::Unproved(ty)),
            None => Err(Refusal::Types),
        });
        let types = types.collect::<Result<_, _>>()?;
        let mut positions: SmallVec<[usize; 4]> = found.steps.iter().flatten().copied().collect();
        positions.extend(positions.is_empty().then(|| program.read().len() - 1));
        positions.sort_unstable();
        let count = |bound: &Bound| {
            if let Bound::Lanes(it) = *bound { program.body[it].lanes().map(<[_]>::len) } else { None }
        };
        let lanes = found.variables.iter().flatten().find_map(count).unwrap_or(1);
        Ok(Self { program, found, rule, types, positions, scene, lanes, library, references })
    }

    pub fn refusal(&self) -> Option<Refusal> {
        let (rule, because) = (self.rule, |reason| Some(Refusal::Because(reason)));
        if self.found.constants.iter().any(|&(expr, bits)| self.evaluate(expr) != Some(bits)) {
            Some(Refusal::Constants)
        } else if let Some(guard) = rule.guards().iter().position(|it| self.evaluate(it) != Some(1)) {
            Some(Refusal::Guard(guard))
        } else if ![rule.left(), rule.right()]
            .iter()
            .all(|side| side.is_well_typed(self.library, &self.types))
        {
            Some(Refusal::Types)
        } else if !self.is_scalar_or_lanewise() {
            because("memory and assumptions do not go lane by lane")
        } else if !self.is_in_the_default_environment() {
            because("the function may access null, or has float modes of its own")
        } else if !self.writes_no_new_bytes() {
            because("it would write bytes that were not written")
        } else if !self.owns_its_choices() {
            because(
                "an op in it that is free to choose, as of a NaN, has another user or is in another block",
            )
        } else if rule.is_over_reals() && !self.has_ordinary_constants() {
            because("one of its constants is no normal number")
        } else {
            None
        }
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
        let defined = |value: ValueId| match program.meaning(value) {
            inst @ &egret_rules::Inst { kind: InstKind::Op(op), .. } => Some((self.library.op(op), inst)),
            _ => None,
        };
        // A comparison tells neither one NaN from another nor the two zeros apart.
        let is_only_compared = |term: &Term| {
            let mut users = ops.iter().filter(|it| it.0.operands().iter().any(|it| std::ptr::eq(it, term)));
            users.any(|&(_, user)| {
                defined(user).is_some_and(|(op, inst)| is_comparison(op) && inst.ty.scalar == Scalar::BOOL)
            })
        };
        let chooses = |&&(term, value): &&(&Term, ValueId)| {
            defined(value).is_some_and(|(op, inst)| {
                let nsz = inst.flags & op.fast_math_flags() != 0 && inst.flags & op.flag("nsz") != 0;
                op.has_choice()
                    || op.has_either()
                    || nsz && op.sees_signs()
                    || (op.is_math() || nsz && inst.ty.scalar.format().is_some()) && !is_only_compared(term)
            })
        };
        let choices: SmallVec<[&Term; 4]> = ops.iter().filter(chooses).map(|it| it.0).collect();
        let is_choice = |term: &Term| choices.iter().any(|&choice| std::ptr::eq(choice, term));
        let is_owned = |&(term, value): &(&Term, ValueId)| {
            std::ptr::eq(term, self.rule.left())
                || program.uses(value) == 1 && program.is_here(value)
                || !term.any(&is_choice)
        };
        choices.is_empty() || ops.iter().all(is_owned) && !self.has_a_variable_from_a_load()
    }

    /// A proof over the reals divides by constants freely, and knows of no overflow or underflow.
    fn has_ordinary_constants(&self) -> bool {
        let is_odd = |term: &Term| {
            let egret_rules::TermKind::Constant(expr) = &term.kind else { return false };
            !self.is_ordinary(expr, true)
        };
        !self.rule.left().any(&is_odd) && !self.rule.right().any(&is_odd)
    }

    /// Whether it and its parts are normal numbers. A whole sum may be zero too, which is then exact.
    fn is_ordinary(&self, expr: &Expr, is_whole: bool) -> bool {
        let Some(format) = expr.sort.resolve(&self.types).format() else { return false };
        let may_be_zero = match expr.kind {
            ExprKind::Decimal(_) => true,
            ExprKind::Float(FloatPrimitive::Add | FloatPrimitive::Sub, _) => is_whole,
            _ => false,
        };
        let normal = 1 << format.fraction_bits()..format.infinity();
        let is_fine = |size: u128| normal.contains(&size) || size == 0 && may_be_zero;
        self.evaluate_lanes(expr).all(|bits| bits.is_some_and(|bits| is_fine(bits & !format.sign())))
            && expr.operands().iter().all(|part| self.is_ordinary(part, false))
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

    /// The flags that `settings` gives an op of the right side in every lane.
    pub fn flags(&self, settings: &[(usize, Expr)]) -> Option<Flags> {
        settings.iter().try_fold(0, |all, (flag, set)| {
            let is_set = self.evaluate_lanes(set).try_fold(1, |all, bit| Some(all & bit?))?;
            Some(all | (is_set as Flags) << flag)
        })
    }

    /// `None` if the lanes disagree, or the two widths of an index.
    pub fn evaluate(&self, expr: &Expr) -> Option<u128> {
        let mut lanes = self.evaluate_lanes(expr);
        let first = lanes.next()?;
        first.filter(|_| lanes.all(|other| other == first))
    }

    /// Each is `None` if the two widths of an index disagree.
    pub fn evaluate_lanes(&self, expr: &Expr) -> impl Iterator<Item = Option<u128>> {
        (0..self.lanes).map(move |lane| {
            let wide = self.evaluate_at(expr, &self.types, lane);
            let Some(narrow) = Scalar::with_narrow_index(&self.types) else { return Some(wide) };
            let agree =
                wide & mask(expr.sort.resolve(&narrow).width()) == self.evaluate_at(expr, &narrow, lane);
            agree.then_some(wide)
        })
    }

    fn evaluate_at(&self, expr: &Expr, types: &[Scalar], lane: usize) -> u128 {
        expr.evaluate(&mut Concrete, types, Field::Bits, &|_, input, _| {
            let (Input::Variable(number) | Input::Fact(_, number)) = input else {
                unreachable!("only a definition has other inputs")
            };
            let scalar = self.rule.variables()[number].sort.resolve(types);
            match (input, self.found.variables[number]) {
                (Input::Fact(Fact::Classes, _), Some(Bound::Value(value))) => {
                    self.scene.classes(value, !self.rule.is_sequence()).into()
                }
                // Any number refines a lane that is poison.
                (_, Some(Bound::Lanes(vector))) => {
                    let lanes = self.program.body[vector].lanes().unwrap_or_default();
                    let bits = lanes.get(lane).into_iter().chain(lanes).find_map(|&bits| bits);
                    bits.unwrap_or(0) & mask(scalar.width())
                }
                (Input::Fact(fact, _), Some(Bound::Value(value))) => {
                    let facts = facts_near(self.program.body, self.library, self.scene.analyses, value);
                    let actual = self.program.body[value].ty.scalar;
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
}

fn is_comparison(op: &OpDef) -> bool {
    op.fast_math_flags() != 0 && !op.sees_signs()
}
