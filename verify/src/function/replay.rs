//! Runs both sides on the solver's model, and tells what happened.

use std::time::Instant;

use egret_rules::model::{Action, Function, Lane};
use egret_rules::{Scalar, Value};

use super::compare::{Failure, probe};
use super::objects::{Objects, object_of};
use super::pair::Pair;
use super::state::Logged;
use super::unrolled::Unrolled;
use crate::counterexample::{Counterexample, Line, show};
use crate::term::{Model, Term, Terms};

/// The counterexample that `model` is, or why it is none.
pub(super) fn replay(
    pair: &Pair,
    terms: &mut Terms,
    bound: u32,
    model: Model,
) -> Result<Counterexample, String> {
    terms.pinned = Some(model);
    let far = Instant::now() + std::time::Duration::from_secs(3600);
    let outcome = Unrolled::new(pair, terms, bound, far).and_then(|run| tell(pair, terms, &run));
    terms.pinned = None;
    outcome
}

fn tell(pair: &Pair, terms: &mut Terms, run: &Unrolled) -> Result<Counterexample, String> {
    let mut failures =
        run.obligations.iter().filter(|obligation| obligation.goal == Term::TRUE).map(|it| &it.failure);
    let failure = failures.clone().find(|failure| !matches!(failure, Failure::Doubt(_))).or(failures.next());
    let suspicion = run.suspicions.iter().find(|suspicion| suspicion.0 == Term::TRUE);
    let failure = match (failure, suspicion) {
        (Some(Failure::Doubt(reason)), _) | (Some(_), Some((_, reason))) => return Err(reason.clone()),
        (Some(failure), None) if run.overruns == Term::FALSE => failure,
        _ => return Err("the interpreter does not confirm the solver's counterexample".to_owned()),
    };
    let (source, target) = (pair.source.function, pair.target.function);
    let place = probe(terms);
    let mut example = Counterexample { sides: ["source", "target"], ..Counterexample::default() };
    let mut objects = Objects::new(terms);
    for label in &source.labels[..source.parameters] {
        let values: Vec<_> =
            label.lanes.iter().map(|&lane| argument(terms, &mut objects, source, lane)).collect();
        let types = label
            .lanes
            .first()
            .map(|&lane| source[lane].ty)
            .filter(|&ty| label.lanes.iter().all(|&lane| source[lane].ty == ty));
        let shown = Teller { terms, objects: &run.objects }.lanes(source, &label.lanes, &values);
        example.inputs.push(Line {
            text: label.name.clone(),
            value: types.map_or(shown.clone(), |ty| format!("{ty} {shown}")),
        });
    }
    let teller = Teller { terms, objects: &run.objects };
    let logs = [(source, &run.behaviours[0].log), (target, &run.behaviours[1].log)];
    let [theirs, ours] = logs.map(|(function, log)| {
        log.iter().filter(|it| it.label >= function.parameters || it.is_undefined).collect::<Vec<_>>()
    });
    example.source = theirs.iter().map(|logged| teller.line(source, logged)).collect();
    example.target = ours.iter().map(|logged| teller.line(target, logged)).collect();
    example.failure = teller.failure(pair, failure, place);
    example.parting = parting(pair, failure, [&theirs, &ours], &example);
    Ok(example)
}

fn argument(terms: &mut Terms, objects: &mut Objects, function: &Function, lane: Lane) -> Value<Term> {
    let position = if let Action::Parameter(position) = function[lane].action { position } else { 0 };
    super::steps::unknown(
        terms,
        objects,
        &format!("argument lane {position}"),
        function[lane].ty,
        &[],
        super::objects::foreign,
    )
}

/// The first of the target's instructions that the failure depends on and that gives new poison, or
/// another value than the source's of that name. If there is none, the one where it shows.
fn parting(
    pair: &Pair,
    failure: &Failure,
    [theirs, ours]: [&[&Logged]; 2],
    example: &Counterexample,
) -> Option<usize> {
    let (source, target) = (pair.source.function, pair.target.function);
    let shows_at = match failure {
        Failure::ExtraCall(lane)
        | Failure::OtherCallee(_, lane)
        | Failure::Argument(lane, ..)
        | Failure::Memory(Some(lane), _) => {
            ours.iter().position(|logged| Some(logged.label) == target[*lane].label)
        }
        _ => None,
    };
    let shows_at = shows_at.or(ours.len().checked_sub(1))?;
    let is_poison = |logged: &Logged| logged.values.iter().any(|value| value.poison == Term::TRUE);
    let spreads_poison = match failure {
        Failure::Result(_, values) | Failure::Argument(_, _, values) | Failure::Memory(_, values) => {
            values[1].poison == Term::TRUE
        }
        _ => matches!(failure, Failure::Undefined),
    };
    let differs = |(position, logged): (usize, &&Logged)| {
        let name = &target.labels[logged.label].name;
        let is_named = name.bytes().skip(1).any(|byte| !byte.is_ascii_digit());
        let earlier = ours[..position].iter().filter(|it| it.label == logged.label).count();
        let same = theirs
            .iter()
            .zip(&example.source)
            .filter(|(it, _)| is_named && source.labels[it.label].name == *name)
            .nth(earlier);
        match same {
            _ if example.source.contains(&example.target[position]) => false,
            _ if is_poison(logged) => spreads_poison,
            Some((theirs, line)) => {
                !spreads_poison && !is_poison(theirs) && line.value != example.target[position].value
            }
            None => false,
        }
    };
    ours[..shows_at].iter().enumerate().position(differs).or(Some(shows_at))
}

struct Teller<'a> {
    terms: &'a Terms,
    objects: &'a Objects,
}

impl Teller<'_> {
    fn number(&self, term: Term) -> u128 {
        self.terms.small_value(term).unwrap_or_default()
    }

    fn value(&self, value: &Value<Term>, ty: Scalar) -> String {
        let bits = self.terms.value(value.bits).cloned().unwrap_or_default();
        match (value.provenance.as_deref(), ty) {
            _ if value.poison == Term::TRUE => "poison".to_owned(),
            (Some(&[object, start, end]), Scalar::Pointer) if self.number(end) != 0 => {
                let offset = self.number(value.bits).wrapping_sub(self.number(start)) as i64;
                let (name, size) =
                    (self.objects.name(self.number(object) as u16), self.number(end) - self.number(start));
                format!("{bits:#x} (byte {offset} of {size} in {name})")
            }
            (_, Scalar::Pointer) if bits.bits() == 0 => "null".to_owned(),
            (_, Scalar::Pointer) => format!("{bits:#x} (in no object)"),
            (Some(_), _) if self.number(object_of(value)) != 0 => format!(
                "{bits} of a pointer into {}",
                self.objects.name(self.number(object_of(value)) as u16)
            ),
            _ => show(&bits, ty),
        }
    }

    fn lanes(&self, function: &Function, lanes: &[Lane], values: &[Value<Term>]) -> String {
        let shown: Vec<String> =
            lanes.iter().zip(values).map(|(&lane, value)| self.value(value, function[lane].ty)).collect();
        if shown.len() > 1 { format!("<{}>", shown.join(", ")) } else { shown.concat() }
    }

    fn line(&self, function: &Function, logged: &Logged) -> Line {
        let label = &function.labels[logged.label];
        let text = [&label.name[..], &label.text]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" = ");
        Line {
            text,
            value: if logged.is_undefined {
                "undefined behaviour".to_owned()
            } else {
                self.lanes(function, &label.lanes, &logged.values)
            },
        }
    }

    fn failure(&self, pair: &Pair, failure: &Failure, [object, address]: [Term; 2]) -> String {
        let (source, target) = (pair.source.function, pair.target.function);
        let callee = |function: &Function, lane: &Lane| {
            if let Action::Call(call) = &function[*lane].action { call.name.clone() } else { String::new() }
        };
        let both = |values: &[Value<Term>; 2], ty| {
            format!(
                "{} in the source, and {} in the target",
                self.value(&values[0], ty),
                self.value(&values[1], ty)
            )
        };
        let part = |position: usize, count: usize| {
            if count == 1 { String::new() } else { format!("lane {position} of ") }
        };
        match failure {
            Failure::Undefined => "the target's behaviour is undefined, and the source's is not".to_owned(),
            Failure::OnlyOneReturns(is_source) => {
                format!("only the {} returns", if *is_source { "source" } else { "target" })
            }
            Failure::Result(position, values) => {
                let returned = target.blocks.iter().find_map(|block| {
                    if let egret_rules::model::Exit::Return(lanes) = &block.exit { Some(lanes) } else { None }
                });
                let (ty, count) =
                    returned.map_or((Scalar::BOOL, 1), |lanes| (target[lanes[*position]].ty, lanes.len()));
                format!("{}the result is {}", part(*position, count), both(values, ty))
            }
            Failure::Memory(call, bytes) => {
                let when = call.map_or("on leaving".to_owned(), |lane| {
                    format!("at the call of {}", callee(target, &lane))
                });
                let (name, address) = (self.objects.name(self.number(object) as u16), self.number(address));
                format!("{when}, the byte at {address:#x} in {name} is {}", both(bytes, Scalar::Int(8)))
            }
            Failure::MissingCall(lane) => format!("the target does not call {}", callee(source, lane)),
            Failure::ExtraCall(lane) => format!("only the target calls {}", callee(target, lane)),
            Failure::OtherCallee(theirs, ours) => format!(
                "the source calls {}, and the target {}",
                callee(source, theirs),
                callee(target, ours)
            ),
            Failure::Argument(lane, position, values) => {
                let lanes = &target[*lane].operands;
                format!(
                    "{}what {} gets is {}",
                    part(*position, lanes.len()),
                    callee(target, lane),
                    both(values, target[lanes[*position]].ty)
                )
            }
            Failure::Meeting(..) | Failure::Doubt(_) => String::new(),
        }
    }
}
