//! Gives the right side the flags that it can carry: always, or where the left side has some.

use egret_rules::Primitive::*;
use egret_rules::{Library, REWRITE_FLAGS};

use super::classes::BOOL;
use super::draft::{Draft, Flag, Passed};
use super::formula::{Form, Formula, Function, Point};
use super::judge::Judge;
use super::search::Search;
use super::tester::{Label, SCRUTINY, Tester};

/// The points that a flag is tried at.
const POINTS: usize = 120;

/// The flags that are not set, on the right side or on the left.
fn unset<'a>(library: &'a Library, draft: &Draft, on_right: bool) -> Vec<(Flag, &'a str)> {
    let ops = draft.ops().filter(|&(part, ..)| (part > draft.left) == on_right);
    let of_op = |(part, op, set): (usize, _, u16)| {
        let names = library.op(op).flags().iter().enumerate();
        names.filter(move |(flag, _)| set >> flag & 1 == 0).map(move |(flag, name)| ((part, flag), &name[..]))
    };
    ops.flat_map(of_op).collect()
}

fn is_in_example(draft: &Draft, (part, flag): Flag) -> bool {
    draft.parts[part].hint >> flag & 1 == 1
}

/// As few of `needs` as still satisfy `holds`.
fn fewest(mut needs: Vec<Flag>, mut holds: impl FnMut(&[Flag]) -> bool) -> Vec<Flag> {
    for need in needs.clone() {
        let others: Vec<Flag> = needs.iter().copied().filter(|&other| other != need).collect();
        if holds(&others) {
            needs = others;
        }
    }
    needs
}

/// What the constants are commonly asked, for a flag's sake.
fn conditions(draft: &Draft) -> Vec<Formula> {
    let symbols = draft.symbols.iter().enumerate().filter(|(_, symbol)| symbol.fact.is_none());
    let symbols: Vec<Formula> =
        symbols.map(|(number, symbol)| Form::Symbol(number).of(symbol.class)).collect();
    let mut all = Vec::new();
    for a in &symbols {
        let mut test = |function, b: Formula| all.push(Formula::call(function, BOOL, [a.clone(), b]));
        [Form::IntMin, Form::TopBit].into_iter().for_each(|form| test(Function::Not(Eq), form.of(a.class)));
        for b in symbols.iter().filter(|b| b.class == a.class && *b != a) {
            let overflows =
                [SaddOverflows, UaddOverflows, SsubOverflows, SmulOverflows, UmulOverflows, SshlOverflows];
            overflows.into_iter().for_each(|it| test(Function::Not(it), b.clone()));
            test(Function::Ule, b.clone());
        }
    }
    all
}

/// The draft of `search`, with the flags that samples find no fault with.
pub(super) fn by_samples(library: &Library, search: &Search) -> Draft {
    let (plain, mut points) = (&search.draft, search.accepted());
    // Flags fail most readily at the narrowest widths.
    let step = points.len().div_ceil(POINTS).max(1);
    points.sort_by_key(|point| point.widths.iter().sum::<u32>());
    let points: Vec<Point> =
        points.iter().take(POINTS / 3).chain(points.iter().step_by(step)).cloned().collect();
    let (on_left, mut draft) = (unset(library, plain, false), plain.clone());
    for (flag, name) in unset(library, plain, true) {
        let tester =
            |needs: &[Flag]| Tester::new(library, &plain.with_flags(needs.iter().copied().chain([flag])));
        let holds = |needs: &[Flag], condition: Option<&Formula>| {
            let (mut tester, mut is_of_use) = (tester(needs), false);
            let mut tried = points.iter().filter(|point| condition.is_none_or(|it| it.evaluate(point) == 1));
            let is_right = tried.all(|point| {
                let label = tester.label(plain, point, SCRUTINY / 2);
                is_of_use |= label >= search.wanted;
                label != Label::Wrong
            });
            is_right && is_of_use
        };
        // On a comparison, a flag that the example lacks is mostly in the reader's way.
        if plain.parts[flag.0].class == BOOL && !is_in_example(plain, flag) {
            continue;
        }
        if holds(&[], None) {
            draft = draft.with_flags([flag]);
            continue;
        }
        let namesakes: Vec<Flag> =
            on_left.iter().filter(|other| other.1 == name).map(|other| other.0).collect();
        let mut ways = vec![(namesakes.clone(), None)];
        if is_in_example(plain, flag) {
            let example = plain.example();
            let fitting = conditions(plain).into_iter().filter(|it| it.evaluate(&example) == 1);
            ways.extend(fitting.map(|condition| (namesakes.clone(), Some(condition))));
            ways.extend(on_left.iter().filter(|other| other.1 != name).map(|other| (vec![other.0], None)));
        }
        if let Some((needs, condition)) =
            ways.into_iter().find(|(needs, condition)| holds(needs, condition.as_ref()))
        {
            let needs = fewest(needs, |needs| holds(needs, condition.as_ref()));
            draft.passed.push(Passed { flag, needs, condition });
        }
    }
    draft
}

/// `draft` with those flags of the example's target that the prover accepts at the example's types.
pub(super) fn by_proofs(judge: &mut Judge, plain: &Draft) -> Draft {
    let (library, mut draft) = (judge.library, plain.clone());
    let on_left = unset(library, plain, false);
    for (flag, name) in unset(library, plain, true).into_iter().filter(|it| is_in_example(plain, it.0)) {
        let namesakes: Vec<Flag> =
            on_left.iter().filter(|other| other.1 == name).map(|other| other.0).collect();
        let mut holds =
            |needs: &[Flag]| judge.holds_at_example(&plain.with_flags(needs.iter().copied().chain([flag])));
        // A flag that only allows rewrites is the left side's to give.
        let needs = match REWRITE_FLAGS.contains(&name) {
            true => Some(namesakes).filter(|all| !all.is_empty()),
            false => holds(&namesakes).then(|| fewest(namesakes, &mut holds)),
        };
        match needs {
            Some(needs) if needs.is_empty() => draft = draft.with_flags([flag]),
            Some(needs) => draft.passed.push(Passed { flag, needs, condition: None }),
            None => {}
        }
    }
    draft
}
