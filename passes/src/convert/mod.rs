//! Dialect conversion: rewrites illegal ops by patterns, across a change of types.
//!
//! A pattern sees operands of the converted types, and gives results of them. Where a converted op meets one
//! that is not, a `builtin.unrealized_conversion_cast` stands between them, until the other is converted too.

mod casts;
mod target;

use egret_ir::{
    Attribute, BlockId, Builder, Diagnostic, Module, Op, OpId, OpParts, Order, Step, Type, ValueId,
};
use rustc_hash::FxHashMap;

pub(crate) use casts::reconciliation;
pub use casts::{cast, reconcile_casts};
pub use target::Legality;

type TypeRule<'a> = dyn Fn(&Type) -> Option<Type> + 'a;
type Pattern<'a> = dyn Fn(&mut Builder, &Converting) -> Result<Option<Vec<ValueId>>, Diagnostic> + 'a;

/// A target, a change of types, and the patterns that lead there. It is built by chaining.
#[derive(Default)]
pub struct Conversion<'a> {
    target: Legality<'a>,
    types: Option<Box<TypeRule<'a>>>,
    patterns: FxHashMap<String, Vec<Box<Pattern<'a>>>>,
}

/// The op that a pattern is to convert.
#[non_exhaustive]
pub struct Converting<'a> {
    /// The op, which still has its old operands.
    pub op: OpId,
    /// Its operands, in their converted types.
    pub operands: Vec<ValueId>,
    /// The converted types of its results.
    pub results: Vec<Type>,
    conversion: &'a Conversion<'a>,
}

impl<'a> Conversion<'a> {
    /// A conversion to `target`, without patterns, that keeps all types.
    pub fn new(target: Legality<'a>) -> Self {
        Self { target, ..Self::default() }
    }

    /// Changes types by `convert`, which gives a type that stays as it is, and `None` for one without a
    /// counterpart. No pattern sees an op with such a type.
    pub fn types(self, convert: impl Fn(&Type) -> Option<Type> + 'a) -> Self {
        Self { types: Some(Box::new(convert)), ..self }
    }

    /// One more way to convert the ops called `name`. It gives a value for each result, or `None` to leave
    /// the op to the pattern added before it. It declines before it builds or edits anything.
    pub fn pattern(
        mut self,
        name: &str,
        convert: impl Fn(&mut Builder, &Converting) -> Result<Option<Vec<ValueId>>, Diagnostic> + 'a,
    ) -> Self {
        self.patterns.entry(name.into()).or_default().push(Box::new(convert));
        self
    }

    /// Converts each op that is not legal and has a pattern. Fails at the first that is illegal and stays.
    pub fn apply_partial(&self, module: &mut Module) -> Result<(), Diagnostic> {
        self.apply(module, |legality| legality == Some(false))
    }

    /// Likewise, but only legal ops may stay, so all casts must cancel.
    pub fn apply_full(&self, module: &mut Module) -> Result<(), Diagnostic> {
        self.apply(module, |legality| legality != Some(true))
    }

    fn apply(&self, module: &mut Module, is_refused: fn(Option<bool>) -> bool) -> Result<(), Diagnostic> {
        if module.rewrite(module.root(), Order::OuterFirst, |builder, op| self.convert(builder, op))? {
            reconcile_casts(module);
        }
        let refused = || module.walk(module.root()).skip(1).filter(|&op| is_refused(self.target.of(op)));
        // A cast is left because of another op, which is the one to name.
        let Some(op) = refused().find(|op| op.name() != casts::CAST).or_else(|| refused().next()) else {
            return Ok(());
        };
        let mut types = module.types_of(op.operands()).chain(module.types_of(op.results()));
        Err(op.error(match types.find(|ty| self.convert_type(ty).is_none()) {
            Some(ty) => format!("`{}` cannot be lowered, because the type `{ty}` cannot", op.name()),
            None => format!("`{}` cannot be lowered", op.name()),
        }))
    }

    fn convert_type(&self, ty: &Type) -> Option<Type> {
        self.types.as_ref().map_or_else(|| Some(ty.clone()), |convert| convert(ty))
    }

    fn convert_types(&self, op: Op, values: &[ValueId]) -> Option<Vec<Type>> {
        op.module().types_of(values).map(|ty| self.convert_type(ty)).collect()
    }

    fn convert(&self, builder: &mut Builder, id: OpId) -> Result<Step, Diagnostic> {
        let op = builder.module().op(id);
        let patterns = self.patterns.get(op.name()).filter(|_| self.target.of(op) != Some(true));
        let types = patterns
            .and_then(|_| self.convert_types(op, op.operands()).zip(self.convert_types(op, op.results())));
        let Some((patterns, (operand_types, results))) = patterns.zip(types) else { return Ok(Step::Keep) };
        let operands = op.operands().to_vec().into_iter().zip(operand_types);
        let operands = operands.map(|(value, ty)| cast(builder, value, &ty)).collect();
        let converting = Converting { op: id, operands, results, conversion: self };
        for pattern in patterns.iter().rev() {
            let Some(values) = pattern(builder, &converting)? else { continue };
            let op = builder.module().op(id);
            let old: Vec<Type> = op.module().types_of(op.results()).cloned().collect();
            if values.len() != old.len() {
                return Err(op.error(format!("a pattern gave {} values for `{}`", values.len(), op.name())));
            }
            return Ok(Step::Replace(
                values.into_iter().zip(old).map(|(it, ty)| cast(builder, it, &ty)).collect(),
            ));
        }
        Ok(Step::Keep)
    }
}

impl Converting<'_> {
    /// The converted operands of the group called `name`.
    pub fn group(&self, module: &Module, name: &str) -> &[ValueId] {
        module.op(self.op).operand_range(name).map_or(&[], |range| &self.operands[range])
    }

    /// The op's property called `name`.
    pub fn property(&self, module: &Module, name: &str) -> Option<Attribute> {
        module.op(self.op).property(name).cloned()
    }

    /// All that the op is made of, with the converted operands and results.
    pub fn parts(&self, module: &Module) -> OpParts {
        let mut parts = module.op(self.op).parts();
        (parts.operands, parts.results) = (self.operands.clone(), self.results.clone());
        parts
    }

    /// What `ty` becomes, or an error at the op.
    pub fn convert_type(&self, module: &Module, ty: &Type) -> Result<Type, Diagnostic> {
        let op = module.op(self.op);
        let unknown =
            || op.error(format!("`{}` cannot be lowered, because the type `{ty}` cannot", op.name()));
        self.conversion.convert_type(ty).ok_or_else(unknown)
    }

    /// Gives `block` arguments of the converted types, and casts them back for their users. It may be any
    /// block of the op's regions, or a successor.
    pub fn convert_block(&self, builder: &mut Builder, block: BlockId) -> Result<(), Diagnostic> {
        let mut arguments = builder.module().arguments(block).to_vec();
        for argument in &mut arguments {
            let (old, old_type) = (*argument, builder.type_of(*argument));
            let ty = self.convert_type(builder.module(), &old_type)?;
            if ty != old_type {
                *argument = builder.module_mut().append_argument(block, ty);
                let back = builder.at_start(block, |builder| cast(builder, *argument, &old_type));
                builder.module_mut().replace(old, back);
            }
        }
        builder.module_mut().set_arguments(block, arguments);
        Ok(())
    }
}
