//! A problem whose widths are masks says, at each choice of widths, what the plain one does.

use egret_rules::{Assignment, Domain, Primitive, Scalar, Value, VariableKind, mask};

use super::instance::{Instance, Question};
use super::masks::{Masks, stand_ins};
use crate::solve::Problem;
use crate::term::testing::{Grower, Twin, Word, seeds};
use crate::term::{Evaluator, Model, Symbol, Term};

/// The widths of `count` stand-ins, and the width that carries them. Equal ones are common.
fn with_stand_ins(count: usize, seed: u64) -> (Grower, u32) {
    let mut grower = Grower::new(Twin::new(8), stand_ins(1)[0], seed);
    let carrier = grower.random.choice([3, 5, 8, 33, 64, 128, 128]).unwrap();
    for _ in 0..count {
        let any = grower.random.u32(1..=carrier);
        grower.twin.stand_ins.push(grower.random.choice([1, 2, 3, carrier, any, any]).unwrap());
    }
    (grower, carrier)
}

/// Checks those of `words` that can be carried, with noise above each mask. Returns how many they are.
fn assert_carried(grower: &mut Grower, carrier: u32, words: &[Word], context: &str) -> usize {
    let Grower { twin, random, .. } = grower;
    let before = twin.terms.len() as u32;
    let masks = Masks::new(&mut twin.terms, twin.stand_ins.len(), carrier);
    let selectors: Vec<Symbol> =
        (before..twin.terms.len() as u32).filter_map(|term| twin.terms.as_unknown(Term(term))).collect();
    let carry = |word| {
        let Word { term, .. } = word;
        let problem = Problem { goals: vec![term], ..Problem::default() };
        Some((masks.translate(&mut twin.terms, &problem)?.goals[0], word))
    };
    let carried: Vec<(Term, Word)> = words.iter().cloned().filter_map(carry).collect();
    let mut evaluator = Evaluator::new(&twin.terms, &carried.iter().map(|it| it.0).collect::<Vec<_>>());
    let symbols: Vec<Symbol> = evaluator.cone().iter().filter_map(|&it| twin.terms.as_unknown(it)).collect();
    for input in 0..twin.inputs.len() {
        let mut model = Model::default();
        for (&selector, &width) in selectors.iter().zip(&twin.stand_ins) {
            model.set(selector, (random.u128(..) & mask(width) | 1 << (width - 1)).into());
        }
        for unknown in &grower.unknowns {
            let (own, width) =
                (twin.terms.as_unknown(unknown.term).unwrap(), twin.actual(twin.bits(unknown)));
            let noisy = (unknown.values[input] | random.u128(..) & !mask(width)) & mask(carrier);
            let is_carrier =
                |it: &&Symbol| twin.terms.name(**it).split(' ').next() == Some(twin.terms.name(own));
            symbols.iter().filter(is_carrier).for_each(|&symbol| model.set(symbol, noisy.into()));
            model.set(own, unknown.values[input].into());
        }
        assert!(masks.types(&twin.terms, &model).iter().map(|it| it.width()).eq(twin.stand_ins.clone()));
        evaluator.run(&model);
        for (term, word) in &carried {
            let found = crate::term::small(evaluator.value(*term)) & mask(twin.actual(twin.bits(word)));
            let (widths, inputs) = (&twin.stand_ins, &twin.inputs[input]);
            assert!(
                found == word.values[input],
                "{context}: {found} is not {}, at {widths:?} in {carrier} and {inputs:?}:{}",
                word.values[input],
                twin.listing(word.term)
            );
        }
    }
    carried.len()
}

#[test]
fn random_terms_are_carried_faithfully() {
    let (mut all, mut carried) = (0, 0);
    for seed in seeds(800) {
        let ((mut grower, carrier), types) = (with_stand_ins(2, seed), stand_ins(2));
        grower.twin.terms.is_verbatim = seed % 4 == 0;
        let fixed = Scalar::Int([8, 32, 4][seed as usize % 3]);
        for scalar in [types[0], types[0], types[1], Scalar::BOOL, fixed] {
            grower.add_sampled(scalar);
        }
        for _ in 0..4 {
            grower.grow();
        }
        let mut words: Vec<Word> = grower.words.iter().map(|it| it.1.clone()).collect();
        let widths = [0, 1].map(|number| grower.twin.width(fixed.width(), types[number].width()));
        words.extend([Primitive::Ult, Primitive::Eq].map(|order| grower.twin.op(order, &widths)));
        all += words.len();
        carried += assert_carried(&mut grower, carrier, &words, &format!("seed {seed}"));
    }
    assert!(carried > all / 2, "{carried} of {all}");
}

#[test]
fn the_librarys_rules_are_carried_faithfully() {
    let (library, mut whole) = (egret_dialects::library(), 0);
    for seed in seeds(library.rules().len() as u64 / 3) {
        let rule = &library.rules()[seed as usize * 101 % library.rules().len()];
        let types = stand_ins(rule.type_variables().len());
        let has_pointers = rule.variables().iter().any(|it| it.sort.resolve(&types) == Scalar::Pointer);
        if types.is_empty() || has_pointers || rule.is_directed() {
            continue;
        }
        let (mut grower, carrier) = with_stand_ins(types.len(), seed);
        let mut value = |scalar, may_be_poison| {
            let poison =
                if may_be_poison { grower.add_sampled(Scalar::BOOL) } else { grower.twin.constant(1, 0) };
            Value::integer(grower.add_sampled(scalar), poison)
        };
        let type_of = |variable: usize| rule.variables()[variable].sort.resolve(&types);
        let variables =
            rule.variables().iter().map(|it| (it.sort.resolve(&types), it.kind == VariableKind::Value));
        let facts = rule
            .facts()
            .into_iter()
            .map(|(it, of)| it.sort(egret_rules::Sort::Fixed(type_of(of))).resolve(&[]));
        let assignment = Assignment {
            variables: variables.map(|(scalar, may_be_poison)| value(scalar, may_be_poison)).collect(),
            facts: facts.map(|scalar| value(scalar, false).bits).collect(),
            choices: rule.choices(&library).iter().map(|it| value(it.1.resolve(&types), false)).collect(),
        };
        let Some(run) = rule.evaluate(&library, &mut grower.twin, &types, &assignment) else { continue };
        // The goals of a right rule are always false, so the sides' own values say more.
        let mut words = vec![run.left.value.bits.clone(), run.right.value.bits.clone()];
        words.extend([&run.left, &run.right].map(|side| side.value.poison.clone()));
        for question in [Question::Violation, Question::Inequality, Question::Application] {
            words.extend(Instance { library: &library, rule, types: &types }.goals(
                &mut grower.twin,
                question,
                &run,
            ));
        }
        whole += usize::from(assert_carried(&mut grower, carrier, &words, rule.name()) == words.len());
    }
    assert!(whole > 200, "{whole}");
}
