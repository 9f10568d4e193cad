//! The two sides of a sequence as functions, so that the rule is sound if one refines the other.

use super::StepKind;
use crate::evaluation::fact_holds;
use crate::expr::{Domain, Expr, ExprKind, Fact, Field, Input};
use crate::float::{Arithmetic, REWRITE_FLAGS};
use crate::library::Library;
use crate::model::{Access, AccessKind, Action, Builder, Exit, Function, Lane};
use crate::op::{Flags, OpId, Value};
use crate::primitive::Primitive;
use crate::rule::{Rule, Term, TermKind, VariableKind};
use crate::types::Scalar;

impl Rule {
    /// The left and the right side of a sequence; `None` if it is ill typed at `types`, or no sequence.
    ///
    /// Both take the variables that no step binds, and then [`Self::facts`]. The first is undefined
    /// where the rule does not apply. Both return what `ret` does, and then the loaded values that
    /// the right side binds again. No access claims an alignment.
    #[doc(hidden)]
    pub fn functions(&self, library: &Library, types: &[Scalar]) -> Option<[Function; 2]> {
        let fits = self.is_sequence()
            && types.len() == self.type_variables().len()
            && self.type_variables().iter().zip(types).all(|(kinds, &ty)| kinds.admits(ty))
            && [self.left(), self.right()].iter().all(|side| side.is_well_typed(library, types));
        fits.then_some(())?;
        let (mut left, right) = (Side::new(self, library, types)?, Side::new(self, library, types)?);
        left.require_conditions()?;
        Some([left.finish(self.left())?, right.finish(self.right())?])
    }
}

/// Evaluates an expression by writing out its steps.
impl Domain for Builder<'_> {
    type Bits = Lane;

    fn constant(&mut self, width: u32, bits: u128) -> Lane {
        Builder::constant(self, Scalar::Int(width as u16), bits)
    }

    fn apply(&mut self, primitive: Primitive, _: u32, result_width: u32, operands: &[Lane]) -> Lane {
        self.push(Action::Primitive(primitive), operands, Scalar::Int(result_width as u16))
    }

    fn arithmetic(&mut self, operation: Arithmetic, from: Scalar, to: Scalar, operands: &[Lane]) -> Lane {
        let operands: Vec<Lane> = operands.iter().map(|&operand| retype(self, operand, from)).collect();
        self.push(Action::Arithmetic(operation), &operands, to)
    }
}

/// Primitives know only bits, but ops and [`Action::Arithmetic`] go by their operands' types.
fn retype(builder: &mut Builder, lane: Lane, ty: Scalar) -> Lane {
    if builder.ty(lane) == ty { lane } else { builder.push(Action::Primitive(Primitive::Zext), &[lane], ty) }
}

struct Side<'a> {
    rule: &'a Rule,
    library: &'a Library,
    types: &'a [Scalar],
    builder: Builder<'a>,
    /// `None` until its step has bound it.
    variables: Vec<Option<Lane>>,
    facts: Vec<((Fact, usize), Lane)>,
}

impl<'a> Side<'a> {
    fn new(rule: &'a Rule, library: &'a Library, types: &'a [Scalar]) -> Option<Self> {
        let mut builder = Builder::new(library, rule.name());
        let mut parameter = |name: String, ty: Scalar| Some(builder.parameter(name, &[ty]).ok()?[0]);
        let bound: Vec<usize> = rule.left().bound_variables().chain(rule.right().bound_variables()).collect();
        let mut variables = vec![None; rule.variables().len()];
        for (number, variable) in rule.variables().iter().enumerate().filter(|(it, _)| !bound.contains(it)) {
            variables[number] = Some(parameter(variable.name.clone(), variable.sort.resolve(types))?);
        }
        let mut facts = Vec::new();
        for (fact, number) in rule.facts() {
            let variable = &rule.variables()[number];
            let ty = fact.sort(variable.sort).resolve(types);
            facts.push(((fact, number), parameter(format!("({} {})", fact.name(), variable.name), ty)?));
        }
        Some(Self { rule, library, types, builder, variables, facts })
    }

    fn require_conditions(&mut self) -> Option<()> {
        self.builder.label(String::new(), ":when".to_owned()).ok()?;
        for (variable, &lane) in self.rule.variables().iter().zip(&self.variables) {
            if variable.kind != VariableKind::Value {
                self.builder.effect(Action::RequireDefined, &[lane?]);
            }
        }
        for &((fact, number), claim) in &self.facts {
            let (builder, lane) = (&mut self.builder, self.variables[number]?);
            builder.effect(Action::RequireDefined, &[claim]);
            let value = Value::integer(lane, builder.push(Action::IsPoison, &[lane], Scalar::BOOL));
            let holds = fact_holds(builder, fact, claim, &value, builder.ty(lane));
            builder.effect(Action::Require, &[holds]);
        }
        for guard in self.rule.guards() {
            let holds = self.expr(guard);
            self.builder.effect(Action::Require, &[holds]);
        }
        Some(())
    }

    fn finish(mut self, side: &Term) -> Option<Function> {
        let mut results = Vec::new();
        for (step, (kind, operands)) in side.operands().iter().zip(side.steps()) {
            let binds = matches!(kind, StepKind::Load | StepKind::Let);
            let inputs = self.terms(&operands[usize::from(binds)..])?;
            let label = self.label(step)?;
            let bound = match kind {
                StepKind::Let => inputs[0],
                StepKind::Load => {
                    let ty = operands[0].sort.resolve(self.types);
                    self.access(AccessKind::Read, inputs[0], ty)?;
                    self.builder.push(Action::Load(0), &inputs, ty)
                }
                StepKind::Store => {
                    self.access(AccessKind::Write, inputs[1], self.builder.ty(inputs[0]))?;
                    self.builder.effect(Action::Store(0), &inputs);
                    continue;
                }
                StepKind::Assume => {
                    self.builder.effect(Action::RequireDefined, &inputs);
                    self.builder.effect(Action::Require, &inputs);
                    continue;
                }
                StepKind::Return => {
                    results = inputs;
                    continue;
                }
            };
            let number = operands[0].variable()?;
            let label = &mut self.builder.function.labels[label];
            (label.name, label.lanes) = (self.rule.variables()[number].name.clone(), vec![bound]);
            self.variables[number] = Some(bound);
        }
        let rule = self.rule;
        let is_kept = |number: &usize| rule.right().bound_variables().any(|again| again == *number);
        let kept: Vec<usize> = rule.left().bound_variables().filter(is_kept).collect();
        if !kept.is_empty() || !matches!(side.steps().next_back(), Some((StepKind::Return, _))) {
            let names = kept.iter().map(|&number| format!(" {}", rule.variables()[number].name));
            self.builder.label(String::new(), format!("(end{})", names.collect::<String>())).ok()?;
        }
        results.extend(kept.iter().map(|&number| self.variables[number]).collect::<Option<Vec<_>>>()?);
        self.builder.exit(Exit::Return(results));
        Some(self.builder.function)
    }

    fn label(&mut self, term: &Term) -> Option<usize> {
        self.builder.label(String::new(), self.rule.show(self.library, term)).ok()
    }

    fn access(&mut self, kind: AccessKind, pointer: Lane, ty: Scalar) -> Option<()> {
        let size = self.builder.constant(Scalar::Int(64), ty.bytes()?.into());
        self.builder.effect(Action::Access(Access::new(kind, 1)), &[pointer, size]);
        Some(())
    }

    fn expr(&mut self, expr: &Expr) -> Lane {
        let ty = expr.sort.resolve(self.types);
        if let ExprKind::Literal(bits) = expr.kind {
            return self.builder.constant(ty, bits);
        }
        let lane = expr.evaluate(&mut self.builder, self.types, Field::Bits, &|_, input, _| {
            let lane = match input {
                Input::Variable(number) => self.variables[number],
                Input::Fact(fact, number) => {
                    self.facts.iter().find(|it| it.0 == (fact, number)).map(|it| it.1)
                }
                _ => None,
            };
            lane.expect("an expression of a rule reads only parameters")
        });
        retype(&mut self.builder, lane, ty)
    }

    fn terms(&mut self, terms: &[Term]) -> Option<Vec<Lane>> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    fn term(&mut self, term: &Term) -> Option<Lane> {
        let ty = term.sort.resolve(self.types);
        let (op, flags, operands) = match &term.kind {
            TermKind::Variable(number) => return self.variables[*number],
            TermKind::Constant(expr) => return Some(self.expr(expr)),
            TermKind::Poison => return Some(self.builder.poison(ty)),
            TermKind::Sequence(_) | TermKind::Step(..) => return None,
            TermKind::Op { op, flags, operands } => (*op, flags, self.terms(operands)?),
        };
        let label = self.label(term)?;
        let (definition, mut fixed, mut open) = (self.library.op(op), 0, Vec::new());
        for (number, set) in flags {
            let changes_nothing =
                definition.floats.fast_math && REWRITE_FLAGS.contains(&&definition.flags[*number][..]);
            match set.kind {
                ExprKind::Literal(bits) => fixed |= (bits as Flags & 1) << number,
                _ if changes_nothing => {}
                _ => open.push((1 << number, self.expr(set))),
            }
        }
        let lane = self.with_flags(op, fixed, &open, &operands, ty)?;
        self.builder.function.labels[label].lanes = vec![lane];
        Some(lane)
    }

    /// A step's flags are fixed, so this selects among a step for each setting of the `open` ones.
    /// That adds no undefined behaviour, which never depends on a flag.
    fn with_flags(
        &mut self,
        op: OpId,
        fixed: Flags,
        open: &[(Flags, Lane)],
        operands: &[Lane],
        ty: Scalar,
    ) -> Option<Lane> {
        let [(flag, is_set), rest @ ..] = open else {
            return self.builder.apply(op, fixed, operands, ty).ok();
        };
        let with = self.with_flags(op, fixed | flag, rest, operands, ty)?;
        let without = self.with_flags(op, fixed, rest, operands, ty)?;
        self.builder.select(*is_set, with, without).ok()
    }
}
