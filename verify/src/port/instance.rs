//! The way back from a rule to an example: types and constants at which the rule applies.

use egret_rules::{
    Assignment, Concrete, Expr, ExprKind, Fact, Field, Format, Input, Library, Primitive, Rule, Scalar,
    Scope, Value, VariableKind, mask, signed,
};
use fastrand::Rng;

use super::tester::draw;

/// Instances are drawn until this many have passed the guards, or this many in all.
const COMPARED: usize = 30;
const MAX_DRAWS: usize = 40_000;

/// Where any instance will do, and none too.
const FEW_DRAWS: usize = 100;

/// The inputs on which the left side must show that it has a value.
const ROWS: usize = 24;

const WIDTHS: [u32; 8] = [8, 16, 32, 8, 16, 32, 64, 1];
const FLOATS: [f64; 12] = [2.0, 3.0, 0.5, -4.0, 1.0, -1.0, 0.0, -0.0, 42.0, -2.5, f64::INFINITY, f64::NAN];

/// All, no NaN, finite, no -0, no normal; positive, negative, zeros, +0 and NaNs.
const CLASSES: [u16; 10] = [0x3ff, 0x3fc, 0x1f8, 0x3df, 0x2f7, 0x3c0, 0x03c, 0x060, 0x040, 0x003];

/// What a variable stands for in an [`Instance`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Any value.
    Any,
    /// This constant or truth value.
    Exactly(u128),
    /// A value that has no bit beyond the first mask, and all of the second.
    Bits(u128, u128),
    /// A value from the first to the second, which are signed.
    Between(i128, i128),
    /// A float in one of these classes, which are the bits of `llvm.is.fpclass`.
    Classes(u16),
}

/// A rule at types and constants for which its guards hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// One for each of [`Rule::type_variables`].
    pub types: Vec<Scalar>,
    /// One for each of [`Rule::variables`].
    pub shapes: Vec<Shape>,
    widths: Vec<u32>,
}

impl Instance {
    /// The value of one of the rule's expressions. A variable that it asks about is never poison.
    pub fn evaluate(&self, expr: &Expr) -> u128 {
        expr.evaluate(&mut Concrete, &self.types, Field::Bits, &|_, input, _| match input {
            Input::Fact(fact, variable) => self.fact(fact, variable),
            Input::Variable(variable) => self.nearest(variable, 0),
            _ => 0,
        })
    }

    fn fact(&self, fact: Fact, variable: usize) -> u128 {
        let (all, sign) = (mask(self.widths[variable]), 1 << (self.widths[variable] - 1));
        let (maybe, ones) = match self.shapes[variable] {
            Shape::Bits(maybe, ones) => (maybe, ones),
            _ => (all, 0),
        };
        all & match (fact, self.shapes[variable]) {
            (Fact::SignedMin, Shape::Between(least, _)) => least as u128,
            (Fact::SignedMax, Shape::Between(_, most)) => most as u128,
            (Fact::Classes, Shape::Classes(classes)) => classes.into(),
            (Fact::Classes, _) => CLASSES[0].into(),
            (Fact::KnownZeros, _) => !maybe,
            (Fact::KnownOnes | Fact::UnsignedMin, _) => ones,
            (Fact::UnsignedMax, _) => maybe,
            (Fact::SignedMin, _) => ones | maybe & sign,
            (Fact::SignedMax, _) => maybe & !sign | ones,
            (Fact::AtMostOneBit, _) => (maybe.count_ones() <= 1).into(),
            _ => (fact == Fact::NeverPoison).into(),
        }
    }

    /// The value of a variable that is nearest to `bits`.
    fn nearest(&self, variable: usize, bits: u128) -> u128 {
        let width = self.widths[variable];
        match self.shapes[variable] {
            Shape::Any | Shape::Classes(_) => bits,
            Shape::Exactly(value) => value,
            Shape::Bits(maybe, ones) => bits & maybe | ones,
            Shape::Between(least, most) => signed(bits, width).clamp(least, most) as u128 & mask(width),
        }
    }

    /// Makes the guards that are equations true, where one side is a constant.
    fn repair(&mut self, rule: &Rule, random: &mut Rng) {
        for guard in rule.guards() {
            let ExprKind::Apply(Primitive::Eq, sides) = &guard.kind else { continue };
            let constant = |side: usize| match sides[side].kind {
                ExprKind::Input(Input::Variable(variable)) => Some((variable, &sides[1 - side])),
                _ => None,
            };
            let first = random.usize(..2);
            if let Some((variable, other)) = constant(first).or(constant(1 - first)) {
                self.shapes[variable] = Shape::Exactly(self.evaluate(other));
            }
        }
    }

    /// Higher for an example that shows more: its left side varies, and its constants are ordinary.
    fn merit(&self, library: &Library, rule: &Rule, random: &mut Rng) -> i64 {
        let mut values = Vec::new();
        let facts: Vec<u128> =
            rule.facts().into_iter().map(|(fact, variable)| self.fact(fact, variable)).collect();
        let constants: Vec<u128> = (0..self.shapes.len()).map(|variable| self.nearest(variable, 0)).collect();
        for _ in (0..ROWS).filter(|_| !rule.is_sequence()) {
            let value = |variable| {
                Value::integer(self.nearest(variable, draw(random, self.widths[variable], &constants)), 0)
            };
            let variables = (0..self.shapes.len()).map(value).collect();
            let assignment = Assignment { variables, facts: facts.clone(), choices: Vec::new() };
            let left = rule.evaluate(library, &mut Concrete, &self.types, &assignment).map(|run| run.left);
            values.extend(
                left.filter(|left| left.undefined | left.value.poison == 0).map(|left| left.value.bits),
            );
        }
        let shown = i64::from(!values.is_empty()) + i64::from(values.iter().min() != values.iter().max());
        let oddity = |(shape, &width): (&Shape, &u32)| match *shape {
            Shape::Exactly(bits) if width == 1 => i64::from(bits == 0),
            Shape::Exactly(bits) => 4 * i64::from((-1..=1).contains(&signed(bits, width))),
            _ => 0,
        };
        let awkward =
            self.types.iter().map(|ty| if ty.width() == 1 { 20 } else { i64::from(ty.width() / 16) });
        100 * shown - self.shapes.iter().zip(&self.widths).map(oddity).sum::<i64>() - awkward.sum::<i64>()
    }
}

fn draw_instance(library: &Library, rule: &Rule, scope: Scope, random: &mut Rng) -> Option<Instance> {
    let ty = |kinds: &egret_rules::Kinds| {
        let width =
            if random.u8(..8) == 0 { random.u32(2..=8) } else { WIDTHS[random.usize(..WIDTHS.len())] };
        let format = [Format::Half, Format::Single, Format::Double][random.usize(..3)];
        let options = [Scalar::Int(width as u16), Scalar::Float(format), Scalar::Pointer];
        options.into_iter().find(|&it| kinds.admits(it)).filter(|&it| scope.contains(it))
    };
    let types: Vec<Scalar> = rule.type_variables().iter().map(ty).collect::<Option<_>>()?;
    is_well_typed(library, rule, &types).then(|| draw_shapes(rule, types, &rule.facts(), random))?
}

fn is_well_typed(library: &Library, rule: &Rule, types: &[Scalar]) -> bool {
    rule.left().is_well_typed(library, types) && rule.right().is_well_typed(library, types)
}

/// `None` if the guards do not hold of what was drawn.
fn draw_shapes(
    rule: &Rule,
    types: Vec<Scalar>,
    facts: &[(Fact, usize)],
    random: &mut Rng,
) -> Option<Instance> {
    let (mut hints, mut shapes, mut widths) = (Vec::new(), Vec::new(), Vec::new());
    for (number, variable) in rule.variables().iter().enumerate() {
        let ty = variable.sort.resolve(&types);
        let (width, is_asked) =
            (ty.width(), facts.iter().any(|it| it.1 == number && it.0 != Fact::NeverPoison));
        let [a, b] = [(); 2].map(|()| draw(random, width, &hints));
        hints.extend((variable.kind == VariableKind::Constant).then_some(a));
        widths.push(width);
        shapes.push(match (variable.kind, ty.format(), random.u8(..4)) {
            (VariableKind::Value, None, 0) if is_asked => {
                let (a, b) = (signed(a, width), signed(b, width));
                Shape::Between(a.min(b), a.max(b))
            }
            (VariableKind::Value, None, 1) if is_asked => Shape::Bits(mask(width), b),
            (VariableKind::Value, None, 2) if is_asked => Shape::Bits(a, 0),
            (VariableKind::Value, None, _) if is_asked => Shape::Bits(a | b, b),
            (VariableKind::Value, ..) if is_asked => Shape::Classes(CLASSES[random.usize(..CLASSES.len())]),
            (VariableKind::Value, ..) => Shape::Any,
            (_, Some(format), _) => Shape::Exactly(format.encode(FLOATS[random.usize(..FLOATS.len())])),
            _ => Shape::Exactly(a),
        });
    }
    let mut drawn = Instance { types, shapes, widths };
    drawn.repair(rule, random);
    rule.guards().iter().all(|guard| drawn.evaluate(guard) == 1).then_some(drawn)
}

/// Any instance of `rule` at `types`, if a few draws find one.
#[doc(hidden)]
pub fn instance_at(library: &Library, rule: &Rule, types: &[Scalar], seed: u64) -> Option<Instance> {
    let (mut random, facts) =
        is_well_typed(library, rule, types).then(|| (Rng::with_seed(seed), rule.facts()))?;
    (0..FEW_DRAWS).find_map(|_| draw_shapes(rule, types.to_vec(), &facts, &mut random))
}

/// An instance of `rule` at types of `scope`, if one is found. It is always the same one.
pub fn instance(library: &Library, rule: &Rule, scope: Scope) -> Option<Instance> {
    let (mut random, mut best): (_, Option<(i64, Instance)>) = (Rng::with_seed(1), None);
    let mut weighed = 0;
    for _ in 0..MAX_DRAWS {
        if weighed == COMPARED {
            break;
        }
        let Some(drawn) = draw_instance(library, rule, scope, &mut random) else { continue };
        let merit = drawn.merit(library, rule, &mut random);
        best = best.filter(|best| best.0 >= merit).or(Some((merit, drawn)));
        weighed += 1;
    }
    best.map(|best| best.1)
}
