//! The edits of a trial, to be made again in a real function.

use egret_rules::{Body, Flags, Inst, InstKind, Scalar, ValueId};
use smallvec::SmallVec;

use super::Part;
use crate::edit::{Editor, Place, Strategy};

/// Its values are numbered: first the parts, then what is made.
pub(super) struct Script {
    pub parts: Box<[Part]>,
    /// Literals, and ops in their order. Each op goes before its origin.
    made: Vec<Inst>,
    /// Parts that keep only these flags.
    weakened: Vec<(ValueId, Flags)>,
    merges: Vec<(ValueId, ValueId)>,
    /// Each part with what replaces it, earliest first.
    replacements: Vec<(ValueId, ValueId)>,
}

impl Script {
    /// `body` is the function of `parts` after its trial.
    pub fn new(parts: &[Part], body: &Body) -> Self {
        let (made, weakened, merges, replacements) = Default::default();
        let mut script = Self { parts: parts.into(), made, weakened, merges, replacements };
        // Only what is left in the end has a number.
        let is_leaf = |at: usize| matches!(parts.get(at), Some(Part::Leaf(..) | Part::Literal(..)));
        let mut numbers: Vec<_> =
            (0..body.insts.len()).map(|at| is_leaf(at).then_some(ValueId(at as u32))).collect();
        let literals = (parts.len() as u32..body.insts.len() as u32).map(ValueId);
        for value in literals.filter(|&it| body[it].kind.is_literal()).chain(body.listed()) {
            let inst = &body[value];
            numbers[value.index()] = Some(match parts.get(value.index()) {
                Some(&Part::Op { flags, is_itself: true, .. }) if flags != inst.flags => {
                    script.weakened.push((value, inst.flags));
                    value
                }
                Some(_) => value,
                None if inst.kind == InstKind::Effect => continue,
                None => {
                    let number = |it: ValueId| numbers[it.index()].expect("an operand comes before its use");
                    let mut copy = inst.clone();
                    copy.operands = body.operands(value).map(number).collect();
                    script.made.push(copy);
                    ValueId((parts.len() + script.made.len() - 1) as u32)
                }
            });
        }
        let merges = body.merges.iter().filter_map(|&(kept, gone)| Some((numbers[kept.index()]?, gone)));
        script.merges = merges.collect();
        let replaced = (0..parts.len() as u32).map(ValueId).filter(|&it| body[it].replacement.is_some());
        script.replacements =
            replaced.filter_map(|old| Some((old, numbers[body.resolve(old).index()]?))).collect();
        script
    }

    /// Whether the host holds all that it makes, and each value is available where it comes to be used.
    /// The trial had them all in one block.
    pub fn fits(&self, editor: &Editor, strategy: Strategy, values: &[ValueId]) -> bool {
        let made = |number: ValueId| self.made.get(number.index().checked_sub(values.len())?);
        let place = |number: ValueId| match made(number) {
            Some(inst) => place_of(editor, inst, values),
            None => editor.place(values[number.index()]),
        };
        let is_ready = |used: ValueId, at: Option<Place>| {
            at.is_some_and(|at| place(used).is_none_or(|own| editor.precedes(own, at)))
        };
        let can_make = |inst: &Inst| {
            let InstKind::Op(op) = inst.kind else { return true };
            let scalar =
                |&it: &ValueId| made(it).unwrap_or_else(|| &editor.body[values[it.index()]]).ty.scalar;
            let scalars: SmallVec<[Scalar; 4]> = inst.operands.iter().map(scalar).collect();
            strategy.host.supported_flags(op, &scalars, inst.ty).is_some_and(|held| inst.flags & !held == 0)
                && inst.operands.iter().all(|&it| is_ready(it, place_of(editor, inst, values)))
        };
        self.made.iter().all(can_make)
            && self.replacements.iter().all(|&(old, new)| is_ready(new, place(old)))
    }

    /// It must fit.
    pub fn play(&self, editor: &mut Editor, values: &[ValueId]) {
        let mut values: SmallVec<[ValueId; 32]> = values.into();
        for inst in &self.made {
            let Some((place, root)) = place_of(editor, inst, &values).zip(inst.origin) else {
                values.push(editor.literal(inst.kind, inst.ty));
                continue;
            };
            let (mut copy, root) = (inst.clone(), values[root.index()]);
            copy.operands.iter_mut().for_each(|operand| *operand = values[operand.index()]);
            copy.origin = Some(editor.body[root].origin.unwrap_or(root));
            values.push(editor.create(copy, place));
        }
        self.weakened.iter().for_each(|&(part, flags)| editor.keep_only_flags(values[part.index()], flags));
        self.merges
            .iter()
            .for_each(|&(kept, gone)| editor.body.merge(values[kept.index()], values[gone.index()]));
        self.replacements
            .iter()
            .for_each(|&(old, new)| editor.replace(values[old.index()], values[new.index()]));
    }
}

/// Right before the instruction that it is made for. A literal has none.
fn place_of(editor: &Editor, made: &Inst, values: &[ValueId]) -> Option<Place> {
    editor.place(values[made.origin?.index()]).map(|root| Place { order: root.order - 1, ..root })
}
