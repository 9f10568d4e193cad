//! A rule in the making: a change whose types are classes, and whose constants are symbols and holes.

use egret_rules::{Arithmetic, Flags, Format, Library, OpId, Scalar, mask, signed};

use super::classes::{self, BOOL, Class, Typing};
use super::formula::{Form, Formula, Function, Point};
use super::tree::{Bound, Change, Node, Tree};

/// Which constants of the left side stay as they are. Each keeps those before it too.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Literals {
    None,
    /// 0 and -1
    Uniform,
    One,
    /// `int-min`, `int-max`, `top-bit` and the width
    Named,
    All,
}

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub typing: Typing,
    pub literals: Literals,
    /// One more value that stays a literal.
    pub kept: Option<u128>,
    /// Whether equal constants get a symbol each.
    pub splits_equals: bool,
}

impl Plan {
    pub const EXACT: Self = Self::new(Typing::Fixed, Literals::All);

    pub const fn new(typing: Typing, literals: Literals) -> Self {
        Self { typing, literals, kept: None, splits_equals: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Variable(usize),
    /// A symbol or a literal.
    Constant(Formula),
    Hole(usize),
    Poison,
    Op(OpId, Flags),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    pub kind: Kind,
    pub class: usize,
    pub operands: Vec<usize>,
    /// On the right, the flags that the example has.
    pub hint: Flags,
    /// Whether the text must state its type, since its neighbours do not.
    pub states_type: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Variable {
    pub class: usize,
    pub is_defined: bool,
}

/// A constant of the left side, or a bound on a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Symbol {
    pub class: usize,
    pub example: u128,
    pub fact: Option<(Bound, usize)>,
}

/// A constant of the right side.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hole {
    pub example: u128,
    pub formula: Formula,
}

/// A flag of one part, as that part's number and the flag's.
pub(super) type Flag = (usize, usize);

/// A flag of the right side that is set if the left has all it `needs`, and the condition holds.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Passed {
    pub flag: Flag,
    pub needs: Vec<Flag>,
    pub condition: Option<Formula>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Draft {
    pub classes: Vec<Class>,
    /// The left side and then the right, operands first, as in [`egret_rules::Rule::terms`].
    pub parts: Vec<Part>,
    /// The root of the left side.
    pub left: usize,
    pub variables: Vec<Variable>,
    pub symbols: Vec<Symbol>,
    pub holes: Vec<Hole>,
    pub guards: Vec<Formula>,
    pub passed: Vec<Passed>,
    pub max_width: Option<u32>,
}

fn flatten<'a>(tree: &'a Tree, all: &mut Vec<(&'a Tree, Vec<usize>)>) -> usize {
    let operands = tree.operands.iter().map(|operand| flatten(operand, all)).collect();
    all.push((tree, operands));
    all.len() - 1
}

fn intern<T: PartialEq>(all: &mut Vec<T>, item: T) -> usize {
    all.iter().position(|known| *known == item).unwrap_or_else(|| {
        all.push(item);
        all.len() - 1
    })
}

/// How a person would write `bits`, if `literals` keeps it.
fn literal(bits: u128, class: usize, ty: Scalar, literals: Literals) -> Option<Form> {
    let width = ty.width();
    let (form, needs) = match ty {
        Scalar::Float(format) => {
            let double = Arithmetic::Convert.fold(ty, Scalar::Float(Format::Double), &[bits]);
            let is_plain = [0.0, 1.0, f64::INFINITY].contains(&f64::from_bits(double as u64).abs());
            let needs = if is_plain || format.is_nan(bits) { Literals::One } else { Literals::All };
            (Form::Literal(double as i128), needs)
        }
        _ if bits == 0 || bits == mask(width) => (Form::Literal(signed(bits, width)), Literals::Uniform),
        _ if bits == 1 => (Form::Literal(1), Literals::One),
        _ if bits == 1 << (width - 1) => (Form::IntMin, Literals::Named),
        _ if bits == mask(width - 1) => (Form::IntMax, Literals::Named),
        _ if bits == (width - 1).into() && literals < Literals::All => (Form::TopBit, Literals::Named),
        _ if bits == width.into() && literals < Literals::All => (Form::Width(class), Literals::Named),
        _ => (Form::Literal(signed(bits, width)), Literals::All),
    };
    (needs <= literals || class == BOOL).then_some(form)
}

impl Draft {
    /// Each hole is the example's own constant. There is no guard yet, unless the plan keeps all literals.
    pub fn new(library: &Library, change: &Change, plan: Plan) -> Self {
        let mut flat = Vec::new();
        let left = flatten(&change.left, &mut flat);
        flatten(&change.right, &mut flat);
        let (classes, typed) = classes::infer(library, &flat, left, plan.typing);
        let (mut draft, mut names) = (Self { classes, left, ..Self::default() }, Vec::new());
        for ((tree, operands), (class, states_type)) in flat.into_iter().zip(typed) {
            let is_left = draft.parts.len() <= left;
            let (kind, hint) = match tree.node {
                Node::Variable(name) => {
                    let number = intern(&mut names, name);
                    let variable = Variable { class, is_defined: change.defined.contains(&name) };
                    draft.variables.resize(names.len(), variable);
                    (Kind::Variable(number), 0)
                }
                Node::Constant(bits) if is_left => (Kind::Constant(draft.constant(bits, class, plan)), 0),
                Node::Constant(example) => {
                    let formula = draft.exactly(example, class);
                    (Kind::Hole(intern(&mut draft.holes, Hole { example, formula })), 0)
                }
                Node::Poison => (Kind::Poison, 0),
                Node::Op(op, flags) if is_left || change.only_sets_flags => (Kind::Op(op, flags), 0),
                Node::Op(op, flags) => (Kind::Op(op, 0), flags),
            };
            draft.parts.push(Part { kind, class, operands, hint, states_type });
        }
        for known in &change.known {
            let Some(number) = names.iter().position(|&name| name == known.variable) else { continue };
            let class = draft.variables[number].class;
            draft.symbols.push(Symbol { class, example: known.value, fact: Some((known.bound, number)) });
            if plan.literals == Literals::All {
                let sides =
                    [Form::Symbol(draft.symbols.len() - 1).of(class), draft.exactly(known.value, class)];
                draft.guards.push(within(known.bound, sides));
            }
        }
        draft
    }

    fn exactly(&self, bits: u128, class: usize) -> Formula {
        literal(bits, class, self.classes[class].example, Literals::All).unwrap_or(Form::Literal(0)).of(class)
    }

    fn constant(&mut self, example: u128, class: usize, plan: Plan) -> Formula {
        let literals = if plan.kept == Some(example) { Literals::All } else { plan.literals };
        let form = literal(example, class, self.classes[class].example, literals).unwrap_or_else(|| {
            let symbol = Symbol { class, example, fact: None };
            if plan.splits_equals {
                self.symbols.push(symbol);
                return Form::Symbol(self.symbols.len() - 1);
            }
            Form::Symbol(intern(&mut self.symbols, symbol))
        });
        form.of(class)
    }

    pub fn right(&self) -> usize {
        self.parts.len() - 1
    }

    pub fn example(&self) -> Point {
        Point {
            widths: self.classes.iter().map(|class| class.example.width()).collect(),
            values: self.symbols.iter().map(|symbol| symbol.example).collect(),
        }
    }

    pub fn generic_classes(&self) -> Vec<usize> {
        (0..self.classes.len()).filter(|&class| self.classes[class].is_generic).collect()
    }

    pub fn ops(&self) -> impl Iterator<Item = (usize, OpId, Flags)> {
        self.parts.iter().enumerate().filter_map(|(number, part)| match part.kind {
            Kind::Op(op, flags) => Some((number, op, flags)),
            _ => None,
        })
    }

    pub fn with_flags(&self, all: impl IntoIterator<Item = Flag>) -> Self {
        let mut draft = self.clone();
        for (part, flag) in all {
            if let Kind::Op(_, flags) = &mut draft.parts[part].kind {
                *flags |= 1 << flag;
            }
        }
        draft
    }

    pub fn accepts(&self, point: &Point) -> bool {
        self.guards.iter().all(|guard| guard.evaluate(point) == 1)
    }

    /// How much there is to read beside the two sides.
    pub fn cost(&self) -> f64 {
        self.guards.iter().chain(self.holes.iter().map(|hole| &hole.formula)).map(Formula::cost).sum()
    }

    /// Whether it is a number that is neither 0, 1 nor -1, nor only counts bits.
    pub fn is_own_literal(&self, formula: &Formula) -> bool {
        match (&formula.form, self.classes[formula.class].example) {
            (&Form::Literal(bits), Scalar::Float(_)) => {
                let number = f64::from_bits(bits as u64).abs();
                number.is_finite() && number != 0.0 && number != 1.0
            }
            (Form::Literal(number), _) => !(-1..=1).contains(number) && formula.class != classes::COUNTING,
            _ => false,
        }
    }

    pub fn has_own_literal(&self) -> bool {
        let constants = self.parts.iter().filter_map(|part| match &part.kind {
            Kind::Constant(formula) => Some(formula),
            _ => None,
        });
        let mut all = constants.chain(&self.guards).chain(self.holes.iter().map(|hole| &hole.formula));
        all.any(|formula| formula.any(&|part| self.is_own_literal(part)))
    }

    /// Whether it is tied to a width, or a format, other than that of truth values.
    pub fn has_own_type(&self) -> bool {
        let is_own =
            |class: &Class| !class.is_generic && ![Scalar::BOOL, Scalar::Pointer].contains(&class.example);
        self.parts.iter().any(|part| is_own(&self.classes[part.class]))
    }
}

/// That a fact is at least as tight as a value.
fn within(bound: Bound, [fact, value]: [Formula; 2]) -> Formula {
    let (function, operands) = match bound {
        Bound::MaybeOnes => (Function::IsSubset, [fact, value]),
        Bound::KnownOnes => (Function::IsSubset, [value, fact]),
        Bound::UnsignedMin => (Function::Ule, [value, fact]),
        Bound::UnsignedMax => (Function::Ule, [fact, value]),
        Bound::SignedMin => (Function::Sle, [value, fact]),
        Bound::SignedMax => (Function::Sle, [fact, value]),
    };
    Formula::call(function, BOOL, operands)
}
