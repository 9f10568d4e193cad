//! Runs both sides on the solver's model, and tells what happened.

use std::time::Instant;

use egret_rules::model::{Action, Exit, Function, Lane};
use egret_rules::{Scalar, Value};

use super::compare::{Failure, probe};
use super::objects::{Objects, object_of};
use super::pair::Pair;
use super::parting::parting;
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
    let mut failures = run.obligations.iter().filter(|obligation| obligation.goal == Term::TRUE);
    let failed = failures.clone().find(|it| !matches!(it.failure, Failure::Doubt(_))).or(failures.next());
    let suspicion = run.suspicions.iter().find(|suspicion| suspicion.0 == Term::TRUE);
    let failure = match (failed.map(|it| &it.failure), suspicion) {
        (Some(Failure::Doubt(reason)), _) | (Some(_), Some((_, reason))) => return Err(reason.clone()),
        (Some(failure), None) if run.overruns == Term::FALSE => failure,
        _ => return Err("the interpreter does not confirm the solver's counterexample".to_owned()),
    };
    let (source, target) = (pair.source.function, pair.target.function);
    let place = probe(terms);
    let mut example = Counterexample { sides: ["source", "target"], ..Counterexample::default() };
    let mut objects = Objects::new(terms);
    for (position, label) in source.labels[..source.parameters].iter().enumerate() {
        let is_part = |&lane: &Lane| {
            source[lane].label == Some(position) && matches!(source[lane].action, Action::Parameter(_))
        };
        let lanes: Vec<Lane> = pair.source.lanes().filter(is_part).collect();
        let values: Vec<_> = lanes.iter().map(|&lane| argument(terms, &mut objects, source, lane)).collect();
        let ty = lanes
            .first()
            .map(|&lane| source[lane].ty)
            .filter(|&ty| lanes.iter().all(|&lane| source[lane].ty == ty));
        let shown = Teller { terms, objects: &run.objects }.lanes(source, &lanes, &values);
        example.inputs.push(Line {
            text: label.name.clone(),
            value: ty.map_or(shown.clone(), |ty| format!("{ty} {shown}")),
        });
    }
    let teller = Teller { terms, objects: &run.objects };
    let is_news = |function: &Function, logged: &Logged| {
        logged.label >= function.parameters || logged.is_undefined || logged.has_poison()
    };
    let [theirs, ours] = [(source, 0), (target, 1)].map(|(function, side)| {
        run.behaviours[side].log.iter().filter(|logged| is_news(function, logged)).collect::<Vec<_>>()
    });
    example.source = theirs.iter().map(|logged| teller.line(source, logged)).collect();
    example.target = ours.iter().map(|logged| teller.line(target, logged)).collect();
    example.failure = teller.failure(pair, failure, place);
    let at_call = failed.and_then(|it| run.behaviours[1].log.get(it.logged?));
    let shows_at = at_call
        .and_then(|call| ours.iter().position(|&logged| std::ptr::eq(logged, call)))
        .or(ours.len().checked_sub(1));
    example.parting =
        shows_at.map(|shows_at| parting(pair, failure, [&theirs, &ours[..=shows_at]], &example));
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
        let joint = if logged.label < function.parameters { " " } else { " = " };
        let text = [&label.name[..], &label.text]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(joint);
        let value = match (logged.is_undefined, logged.remark) {
            (true, Some(remark)) => format!("undefined behaviour: {remark}"),
            (true, None) => "undefined behaviour".to_owned(),
            (false, Some(remark)) => format!("({remark})"),
            (false, None) => self.lanes(function, &label.lanes, &logged.values),
        };
        Line { text, value }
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
                let returned = target
                    .blocks
                    .iter()
                    .find_map(|block| if let Exit::Return(lanes) = &block.exit { Some(lanes) } else { None });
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
            Failure::MissingCall(lane) => {
                format!("the target makes a call fewer: the source goes on to call {}", callee(source, lane))
            }
            Failure::ExtraCall(lane) => format!("the target makes a call more, of {}", callee(target, lane)),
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
