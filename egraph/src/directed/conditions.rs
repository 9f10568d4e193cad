//! What the branches and assumptions above an instruction say about the classes of floats.

use egret_ir::Dominators;
use egret_rules::{Body, Expr, ExprKind, FloatPrimitive, InstKind, Library, Scalar, Value, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::classes::{ALL, Classes, class_of, ends};
use crate::program::Program;

/// At most this many conditions are kept for one value.
const MAX_CONDITIONS: usize = 8;

pub(super) struct Conditions<'a> {
    dominators: &'a Dominators,
    /// How many edges lead to each block.
    entries: Vec<u32>,
    /// The block being read.
    pub block: u32,
    /// For a float, its classes in all that a block dominates and that is still to be read.
    known: FxHashMap<ValueId, SmallVec<[(u32, Classes); 2]>>,
}

impl<'a> Conditions<'a> {
    pub fn new(body: &Body, dominators: &'a Dominators) -> Self {
        let mut entries = vec![0; body.blocks.len()];
        body.edges().for_each(|(_, to)| entries[to as usize] += 1);
        Self { dominators, entries, block: 0, known: FxHashMap::default() }
    }

    pub fn classes(&self, value: ValueId) -> Classes {
        let holds = |&&(block, _): &&(u32, Classes)| self.dominators.dominates(block, self.block);
        self.known.get(&value).into_iter().flatten().filter(holds).fold(ALL, |all, it| all & it.1)
    }

    /// Takes in an instruction that has been read and stays.
    pub fn note(&mut self, program: &Program, library: &Library, value: ValueId) {
        let body = &program.body;
        if !matches!(body[value].kind, InstKind::Assume | InstKind::Branch) {
            return;
        }
        let test = body.operands(value).next().and_then(|it| outcomes(program, library, it));
        let Some((float, by_truth)) = test else { return };
        let known = self.known.entry(float).or_default();
        if body[value].kind == InstKind::Assume {
            known.push((self.block, by_truth[0]));
        } else {
            let successors = body.blocks[self.block as usize].successors.iter().copied().zip(by_truth);
            known.extend(successors.filter(|&(block, _)| self.entries[block as usize] == 1));
        }
        known.drain(..known.len().saturating_sub(MAX_CONDITIONS));
    }
}

/// If `condition` tests one float against constants: that float, and its classes where the test
/// holds and where it fails. Within a class the answer can change only at one of the constants.
fn outcomes(program: &Program, library: &Library, condition: ValueId) -> Option<(ValueId, [Classes; 2])> {
    let (body, inst) = (&program.body, &program.body[condition]);
    let InstKind::Op(op) = inst.kind else { return None };
    let op = Some(library.op(op)).filter(|op| op.is_float_op() && !program.maybe_undef(condition))?;
    let constant = |it: ValueId| if let InstKind::Constant(bits) = body[it].kind { Some(bits) } else { None };
    let float = body.operands(condition).find(|&it| constant(it).is_none())?;
    let format = body[float].ty.scalar.format().filter(|_| only_tests(op.value()))?;
    body.operands(condition).all(|it| it == float || constant(it).is_some()).then_some(())?;
    let scalars: SmallVec<[Scalar; 4]> = body.operands(condition).map(|it| body[it].ty.scalar).collect();
    let types =
        op.instantiate(&scalars, inst.ty.scalar).filter(|_| !op.sees_signs() || !op.has_float_choice())?;
    let constants: SmallVec<[u128; 2]> =
        body.operands(condition).filter(|&it| body[it].ty == body[float].ty).filter_map(constant).collect();
    let mut by_truth = [0; 2];
    for bits in ends(format).chain((constants.len() <= 1).then_some(constants)?) {
        let values: SmallVec<[_; 3]> =
            body.operands(condition).map(|it| Value::integer(constant(it).unwrap_or(bits), 0)).collect();
        by_truth[usize::from(op.fold(&types, 0, &values).value.bits == 0)] |= class_of(format, bits);
    }
    Some((float, by_truth))
}

/// Whether it chooses nothing, and does nothing with floats but to classify and compare operands.
fn only_tests(expr: &Expr) -> bool {
    use FloatPrimitive::*;
    let is_operand = |part: &Expr| matches!(part.kind, ExprKind::Input(egret_rules::Input::Variable(_)));
    match &expr.kind {
        ExprKind::Float(
            IsNan | IsSignalling | IsInf | IsZero | IsSubnormal | SignBit | Less | Equal,
            parts,
        ) => parts.iter().all(is_operand),
        ExprKind::Apply(_, parts) => parts.iter().all(only_tests),
        ExprKind::Literal(_) => true,
        _ => is_operand(expr),
    }
}
