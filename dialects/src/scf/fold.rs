//! The rules on structured control flow itself: choices that are constant, and loops that go round at most once.

use egret_ir::{BlockId, Builder, Op, OpId, Step, Type, ValueId};

use crate::build::Build;
use crate::support::segments;

/// The value of an integer that is the same at each width that its type may have.
fn number(op: Op, value: ValueId) -> Option<i64> {
    let number = op.module().constant_integer(value)?;
    (*op.module().type_of(value) != Type::Index || i32::try_from(number).is_ok()).then_some(number)
}

fn inline(builder: &mut Builder, block: Option<BlockId>, arguments: &[ValueId]) -> Step {
    Step::Replace(block.map_or_else(Vec::new, |block| builder.inline_block(block, arguments)))
}

/// What a block yields, if it does nothing else.
fn only_yields(op: Op<'_>, region: usize) -> Option<&[ValueId]> {
    let &[only] = op.module().ops(op.entry(region)?) else { return None };
    Some(op.module().op(only).operands())
}

pub fn choice(builder: &mut Builder, id: OpId) -> Step {
    let op = builder.module().op(id);
    let condition = op.operands()[0];
    if let Some(number) = number(op, condition) {
        let taken = op.entry((number == 0).into());
        return inline(builder, taken, &[]);
    }
    let is_number = |ty: &Type| {
        ty.element().width().is_some() && matches!(ty.shaped().and(Some(ty)), None | Some(Type::Vector(_)))
    };
    match only_yields(op, 0).zip(only_yields(op, 1)) {
        Some((then, otherwise)) if op.module().types_of(op.results()).all(is_number) => {
            let pairs: Vec<_> = then.iter().copied().zip(otherwise.iter().copied()).collect();
            Step::Replace(pairs.into_iter().map(|(a, b)| builder.select(condition, a, b)).collect())
        }
        _ => Step::Keep,
    }
}

pub fn switch(builder: &mut Builder, id: OpId) -> Step {
    let op = builder.module().op(id);
    let cases = op.property("cases").and_then(|cases| cases.as_integer_array(64)).unwrap_or_default();
    let fits = cases.iter().all(|&case| i32::try_from(case).is_ok());
    let Some(number) = number(op, op.operands()[0]).filter(|_| fits) else { return Step::Keep };
    let taken = op.entry(cases.iter().position(|&case| case == number).map_or(0, |position| position + 1));
    inline(builder, taken, &[])
}

pub fn region(builder: &mut Builder, id: OpId) -> Step {
    let (module, op) = (builder.module(), builder.module().op(id));
    let yields = |block| module.last_op(block).is_some_and(|last| last.name() == super::YIELD);
    match *module.blocks(op.regions()[0]) {
        [only] if yields(only) && op.property("no_inline").is_none() => inline(builder, Some(only), &[]),
        _ => Step::Keep,
    }
}

/// How often a `for` goes round, if that is 0 or 1.
fn few_trips(op: Op) -> Option<u8> {
    let &[lower, upper, step] = op.operands().first_chunk()?;
    if lower == upper {
        return Some(0);
    }
    let number = |value| {
        number(op, value).filter(|&it| it >= 0 || op.property("unsignedCmp").is_none()).map(i128::from)
    };
    let (lower, upper) = (number(lower)?, number(upper)?);
    if lower >= upper {
        return Some(0);
    }
    let width = if *op.operand_type(0) == Type::Index { 32 } else { op.operand_type(0).width()?.min(64) };
    // A counter that wraps is below its bound again.
    (upper..1 << (width - 1)).contains(&(lower + number(step)?)).then_some(1)
}

pub fn counted_loop(builder: &mut Builder, id: OpId) -> Step {
    let op = builder.module().op(id);
    let (initial, body) = (op.operands()[3..].to_vec(), op.entry(0));
    match few_trips(op) {
        Some(0) => Step::Replace(initial),
        Some(_) => inline(builder, body, &[&op.operands()[..1], &initial].concat()),
        None => drop_unchanged(builder, id),
    }
}

/// A parallel loop whose step is not positive is undefined, and MLIR would not read it.
pub fn parallel_loop(builder: &mut Builder, id: OpId) -> Step {
    let op = builder.module().op(id);
    let Ok([_, _, steps, initial]) = segments(op) else { return Step::Keep };
    match op.operands()[steps].iter().any(|&step| number(op, step).is_some_and(|step| step <= 0)) {
        true => Step::Replace(op.operands()[initial].to_vec()),
        false => Step::Keep,
    }
}

/// A carried value that each round passes on, or sets to what it started as, need not be carried.
fn drop_unchanged(builder: &mut Builder, id: OpId) -> Step {
    let (module, op) = (builder.module(), builder.module().op(id));
    let Some((body, last)) = op.entry(0).and_then(|body| Some((body, module.last_op(body)?))) else {
        return Step::Keep;
    };
    let (arguments, initial, next) =
        (module.arguments(body).to_vec(), op.operands()[3..].to_vec(), last.operands().to_vec());
    let changes = |at: &usize| ![arguments[at + 1], initial[*at]].contains(&module.resolved(next[*at]));
    let kept: Vec<usize> = (0..initial.len()).filter(changes).collect();
    if kept.len() == initial.len() {
        return Step::Keep;
    }
    let (mut parts, last) = (op.parts(), last.id());
    parts.operands.splice(3.., kept.iter().map(|&at| initial[at]));
    parts.results = kept.iter().map(|&at| parts.results[at].clone()).collect();
    let module = builder.module_mut();
    (0..initial.len())
        .filter(|at| kept.binary_search(at).is_err())
        .for_each(|at| module.replace(arguments[at + 1], initial[at]));
    module.set_arguments(
        body,
        [arguments[0]].into_iter().chain(kept.iter().map(|&at| arguments[at + 1])).collect(),
    );
    module.set_operands(last, &kept.iter().map(|&at| next[at]).collect::<Vec<_>>());
    let mut results = initial;
    kept.into_iter().zip(builder.values("scf.for", parts)).for_each(|(at, result)| results[at] = result);
    Step::Replace(results)
}

/// A `while` whose condition is false runs its first region once.
pub fn conditional_loop(builder: &mut Builder, id: OpId) -> Step {
    let op = builder.module().op(id);
    let test = op.entry(0).and_then(|block| Some((block, op.module().last_op(block)?)));
    let Some((block, _)) = test.filter(|(_, test)| number(op, test.operands()[0]) == Some(0)) else {
        return Step::Keep;
    };
    let initial = op.operands().to_vec();
    Step::Replace(builder.inline_block(block, &initial).split_off(1))
}
