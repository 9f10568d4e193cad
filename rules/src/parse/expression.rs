//! Checks expressions, in definitions and in rules.

use super::infer::Slots;
use super::macros::Budget;
use super::sexp::Sexp;
use super::{Result, expect_count, unknown};
use crate::expr::{Expr, ExprKind, Fact, Field, Input};
use crate::float::FloatPrimitive;
use crate::library::Library;
use crate::primitive::{Primitive, Signature};
use crate::rule::{Variable, VariableKind};
use crate::types::{Kinds, Scalar, Sort};

pub(super) const BOOL: Sort = Sort::Fixed(Scalar::BOOL);
const POINTER: Sort = Sort::Fixed(Scalar::Pointer);
const ADDRESS: Sort = Sort::Fixed(Scalar::Int(64));

/// A chain of one primitive nests as deep as it is long.
const MAX_CHAIN: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    /// The variables are an op's operands, and their values can be read.
    Definition,
    /// Only constants and flags can be read; of other variables there are facts.
    Rule,
}

/// The state of checking one `defop` or `rule`.
pub(super) struct Checker<'a> {
    pub library: &'a Library,
    pub context: Context,
    pub slots: Slots,
    pub budget: Budget,
    pub variables: Vec<Variable>,
    pub flags: Vec<String>,
}

impl<'a> Checker<'a> {
    pub fn new(library: &'a Library, context: Context) -> Self {
        let (variables, flags) = (Vec::new(), Vec::new());
        Self { library, context, slots: Slots::default(), budget: Budget::default(), variables, flags }
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    /// Checks that `form` is an expression of type `sort`.
    pub fn expr(&mut self, form: &Sexp, sort: Sort) -> Result<Expr> {
        self.budget.enter(form)?;
        let kind = match (form.atom(), form.call()) {
            (Some(name), _) => self.atom(form, name, sort),
            (_, Some((name, arguments))) => self.call(form, name, arguments, sort),
            _ => Err(form.error("expected an expression")),
        };
        self.budget.leave();
        Ok(Expr { sort, kind: kind? })
    }

    fn atom(&mut self, form: &Sexp, name: &str, sort: Sort) -> Result<ExprKind> {
        if let Some(number) = form.decimal() {
            self.slots.restrict(form, sort, Kinds::FLOAT)?;
            self.slots.need(form, sort);
            return Ok(ExprKind::Decimal(number.to_bits()));
        }
        if let Some(bits) = form.literal()? {
            match name {
                "true" | "false" => self.slots.unify(form, sort, BOOL)?,
                _ => self.slots.restrict(form, sort, Kinds::INTEGER)?,
            }
            return Ok(ExprKind::Literal(bits));
        }
        if let Some(flag) = self.flags.iter().position(|flag| flag == name) {
            self.slots.unify(form, sort, BOOL)?;
            return Ok(ExprKind::Input(Input::Flag(flag)));
        }
        let Some(number) = self.variable(name) else {
            if name.starts_with('?') {
                return Err(form.error(format!("nothing binds `{name}`")));
            }
            return self.abbreviation(form, name, &[], sort);
        };
        if self.context == Context::Rule && self.variables[number].kind == VariableKind::Value {
            return Err(form.error(format!(
                "`{name}` is not a constant; match `(const {name})`, or ask for a fact such as `(known-zeros {name})`"
            )));
        }
        self.slots.unify(form, sort, self.variables[number].sort)?;
        Ok(ExprKind::Input(Input::Variable(number)))
    }

    fn abbreviation(&mut self, form: &Sexp, name: &str, arguments: &[Sexp], sort: Sort) -> Result<ExprKind> {
        let Some(definition) = self.library.functions.get(name) else {
            let floats = FloatPrimitive::ALL.iter().map(|primitive| primitive.name());
            let built_in = Primitive::ALL
                .iter()
                .map(|primitive| primitive.name())
                .chain(floats)
                .chain(Fact::ALL.map(Fact::name));
            let defined = self.library.functions.keys().map(String::as_str);
            let what = if form.atom().is_some() { "name" } else { "function" };
            return Err(unknown(form, what, name, defined.chain(built_in.map(|name| -> &str { name }))));
        };
        let expanded = definition.expand(form, name, arguments, &mut self.budget)?;
        Ok(self.expr(&expanded, sort)?.kind)
    }

    fn call(&mut self, form: &Sexp, name: &str, arguments: &[Sexp], sort: Sort) -> Result<ExprKind> {
        if let Some(primitive) = Primitive::named(name) {
            return self.primitive(form, primitive, arguments, sort);
        }
        if let Some(primitive) = FloatPrimitive::named(name) {
            return self.float_primitive(form, primitive, arguments, sort);
        }
        let takes = |count| expect_count(form, name, count, arguments.len());
        if let Some(fact) = Fact::ALL.into_iter().find(|fact| fact.name() == name) {
            takes(1)?;
            return self.fact(form, fact, &arguments[0], sort);
        }
        let project = |checker: &mut Self, field| {
            takes(1)?;
            checker.slots.unify(form, sort, ADDRESS)?;
            Ok(ExprKind::Project(field, Box::new(checker.expr(&arguments[0], POINTER)?)))
        };
        match name {
            ":" => {
                takes(2)?;
                let stated = self.slots.parse(&arguments[1])?;
                self.slots.unify(form, sort, stated)?;
                self.slots.need(&arguments[1], stated);
                Ok(self.expr(&arguments[0], sort)?.kind)
            }
            "width" => {
                takes(1)?;
                self.slots.restrict(form, sort, Kinds::INTEGER)?;
                let measured = self.slots.parse(&arguments[0])?;
                self.slots.restrict(&arguments[0], measured, Kinds::NUMBER)?;
                self.slots.need(&arguments[0], measured);
                Ok(ExprKind::Width(measured))
            }
            "address" => project(self, Field::Bits),
            "object-start" => project(self, Field::Start),
            "object-end" => project(self, Field::End),
            "with-address" => {
                takes(2)?;
                self.slots.unify(form, sort, POINTER)?;
                let parts = [self.expr(&arguments[0], POINTER)?, self.expr(&arguments[1], ADDRESS)?];
                Ok(ExprKind::WithAddress(Box::new(parts)))
            }
            "either" if self.context == Context::Definition => {
                takes(2)?;
                let takes_second = Expr { sort: BOOL, kind: ExprKind::Input(Input::Free) };
                let (first, second) = (self.expr(&arguments[0], sort)?, self.expr(&arguments[1], sort)?);
                Ok(ExprKind::Apply(Primitive::Ite, vec![takes_second, second, first]))
            }
            "freeze" if self.context == Context::Definition => {
                takes(1)?;
                match self.expr(&arguments[0], sort)?.kind {
                    ExprKind::Input(Input::Variable(operand)) => Ok(ExprKind::Input(Input::Frozen(operand))),
                    _ => Err(arguments[0].error("only an operand can be frozen")),
                }
            }
            _ => self.abbreviation(form, name, arguments, sort),
        }
    }

    fn fact(&mut self, form: &Sexp, fact: Fact, argument: &Sexp, sort: Sort) -> Result<ExprKind> {
        let is_value = |&number: &usize| self.variables[number].kind == VariableKind::Value;
        let number = argument.atom().and_then(|name| self.variable(name)).filter(is_value);
        let Some(number) = number.filter(|_| self.context == Context::Rule) else {
            return Err(
                argument.error("a fact is about a variable of a rule's left side that is no constant")
            );
        };
        if fact != Fact::NeverPoison {
            let kinds = if fact == Fact::Classes { Kinds::FLOAT } else { Kinds::INTEGER };
            self.slots.restrict(argument, self.variables[number].sort, kinds)?;
        }
        self.slots.unify(form, sort, fact.sort(self.variables[number].sort))?;
        Ok(ExprKind::Input(Input::Fact(fact, number)))
    }

    fn primitive(
        &mut self,
        form: &Sexp,
        primitive: Primitive,
        arguments: &[Sexp],
        sort: Sort,
    ) -> Result<ExprKind> {
        let signature = primitive.signature();
        if signature != Signature::Chain || arguments.len() < 2 {
            expect_count(form, primitive.name(), primitive.arity(), arguments.len())?;
        } else if arguments.len() > MAX_CHAIN {
            return Err(form.error(format!("`{}` takes at most {MAX_CHAIN} operands", primitive.name())));
        }
        let operand_sort = match signature {
            Signature::Choice => sort,
            Signature::Unary | Signature::Binary | Signature::Chain => {
                self.slots.restrict(form, sort, Kinds::INTEGER)?;
                sort
            }
            Signature::Comparison | Signature::Test => {
                self.slots.unify(form, sort, BOOL)?;
                self.slots.fresh(
                    form,
                    if signature == Signature::Test { Kinds::INTEGER } else { Kinds::COMPARABLE },
                )?
            }
            Signature::Resize => {
                self.slots.restrict(form, sort, Kinds::INTEGER)?;
                self.slots.need(form, sort);
                self.slots.fresh(form, Kinds::INTEGER)?
            }
        };
        let mut operands = Vec::with_capacity(primitive.arity());
        for (position, argument) in arguments.iter().enumerate() {
            if signature == Signature::Chain && position >= 2 {
                operands = vec![Expr { sort, kind: ExprKind::Apply(primitive, operands) }];
            }
            let is_condition = signature == Signature::Choice && position == 0;
            operands.push(self.expr(argument, if is_condition { BOOL } else { operand_sort })?);
        }
        Ok(ExprKind::Apply(primitive, operands))
    }
}
