//! Looks for inputs that tell a rule's sides apart, with the interpreter alone.

use egret_rules::{
    Assignment, Concrete, Fact, Library, Outcome, Rule, Scalar, Scope, Sort, Value, VariableKind, mask,
};
use fastrand::Rng;

/// The inputs that are tried for one more width.
const MAX_INPUTS: u128 = 6_000;
const MAX_WIDTH: u32 = 9;
const SAMPLES: usize = 300;

#[derive(Debug)]
pub struct Fault {
    /// That of the widest type.
    pub width: u32,
    #[expect(dead_code, reason = "it is for the reader of a failure")]
    input: (Vec<Scalar>, Assignment<u128>),
}

#[derive(Default)]
pub struct Search {
    /// The first input where the right side does not refine the left.
    pub violation: Option<Fault>,
    /// Likewise the other way round.
    pub inequality: Option<Fault>,
    pub applies: bool,
    /// Up to this width, no input was left out.
    pub reach: u32,
}

pub fn is_on_integers(rule: &Rule) -> bool {
    let is_integer = |sort| matches!(sort, Sort::Variable(_) | Sort::Fixed(Scalar::Int(_)));
    rule.terms().iter().all(|term| is_integer(term.sort))
        && rule.type_variables().iter().all(|kinds| kinds.admits(Scalar::BOOL))
}

fn refines(new: &Outcome<u128>, old: &Outcome<u128>) -> bool {
    let keeps_value = old.value.poison == 1 || new.value.poison == 0 && new.value.bits == old.value.bits;
    old.undefined == 1 || new.undefined == 0 && keeps_value
}

fn is_well_typed(library: &Library, rule: &Rule, types: &[Scalar]) -> bool {
    rule.left().is_well_typed(library, types) && rule.right().is_well_typed(library, types)
}

/// The width of each variable, fact and choice, and whether it may be poison.
fn slots(library: &Library, rule: &Rule, types: &[Scalar]) -> Vec<(u32, bool)> {
    let (variables, width) = (rule.variables(), |sort: Sort| sort.resolve(types).width());
    let fact = |(fact, of): (Fact, usize)| width(fact.sort(variables[of].sort));
    let others =
        rule.facts().into_iter().map(fact).chain(rule.choices(library).into_iter().map(|it| width(it.1)));
    variables
        .iter()
        .map(|it| (width(it.sort), it.kind == VariableKind::Value))
        .chain(others.map(|it| (it, false)))
        .collect()
}

fn count((width, may_be_poison): (u32, bool)) -> u128 {
    (1 << width.min(64)) + u128::from(may_be_poison)
}

impl Search {
    /// Goes through the widths, narrowest first, until there is a violation or there are too many inputs.
    pub fn of_all_inputs(library: &Library, rule: &Rule) -> Self {
        let mut search = Self::default();
        for widest in 1..=rule.max_width().min(MAX_WIDTH) {
            let digits = rule.type_variables().len() as u32;
            let types_of = |number: u32| {
                (0..digits).map(move |at| Scalar::Int((number / widest.pow(at) % widest + 1) as u16))
            };
            let mut all: Vec<Vec<Scalar>> =
                (0..widest.pow(digits)).map(|it| types_of(it).collect()).collect();
            all.retain(|types| types.iter().map(|it| it.width()).max().unwrap_or(1) == widest);
            all.retain(|types| is_well_typed(library, rule, types));
            let inputs = |types: &Vec<Scalar>| {
                slots(library, rule, types).into_iter().map(count).fold(1, u128::saturating_mul)
            };
            if search.violation.is_some() || all.iter().map(inputs).fold(0, u128::saturating_add) > MAX_INPUTS
            {
                break;
            }
            for types in &all {
                let slots = slots(library, rule, types);
                for mut number in 0..inputs(types) {
                    let value = |&slot: &(u32, bool)| {
                        let digit = number % count(slot);
                        number /= count(slot);
                        Value::integer(digit & mask(slot.0), digit >> slot.0)
                    };
                    search.run(library, rule, types, slots.iter().map(value).collect());
                }
            }
            search.reach = widest;
        }
        search
    }

    /// Tries corner values at random types of `scope`.
    pub fn of_some_inputs(library: &Library, rule: &Rule, scope: Scope, random: &mut Rng) -> Self {
        let mut search = Self::default();
        let pool: Vec<Scalar> = scope.types().filter(|it| matches!(it, Scalar::Int(_))).collect();
        for _ in 0..SAMPLES {
            let types: Vec<Scalar> =
                rule.type_variables().iter().map(|_| *random.choice(&pool).unwrap()).collect();
            let value = |(width, may_be_poison): (u32, bool)| {
                let (power, any) = (1u128 << random.u32(..width), random.u128(..));
                let near = random.choice([0, 0, power, 1 << (width - 1), width.into(), any]).unwrap();
                let bits = near.wrapping_add_signed(random.i128(-1..=1)) & mask(width);
                Value::integer(bits, (may_be_poison && random.u8(..16) == 0).into())
            };
            if is_well_typed(library, rule, &types) {
                search.run(
                    library,
                    rule,
                    &types,
                    slots(library, rule, &types).into_iter().map(value).collect(),
                );
            }
        }
        search
    }

    /// `variables` has a value for each of the [`slots`].
    fn run(&mut self, library: &Library, rule: &Rule, types: &[Scalar], mut variables: Vec<Value<u128>>) {
        let mut facts = variables.split_off(rule.variables().len());
        let choices = facts.split_off(rule.facts().len());
        let assignment = Assignment { variables, facts: facts.iter().map(|it| it.bits).collect(), choices };
        let run = rule.evaluate(library, &mut Concrete, types, &assignment).unwrap();
        self.applies |= run.applies == 1;
        for (fault, new, old) in
            [(&mut self.violation, &run.right, &run.left), (&mut self.inequality, &run.left, &run.right)]
        {
            if run.applies == 1 && !refines(new, old) {
                let width = types.iter().map(|it| it.width()).max().unwrap_or(1);
                fault.get_or_insert_with(|| Fault { width, input: (types.to_vec(), assignment.clone()) });
            }
        }
    }
}
