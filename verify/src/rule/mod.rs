//! Proves a rule at all its types: at once where an argument allows, else one after another.
//!
//! The narrowest types always come first, so that a counterexample is at the narrowest.

mod cover;
mod instance;
mod masks;
mod mend;
mod reals;
mod replay;
mod sequence;
mod strategy;
#[cfg(test)]
mod tests;

use egret_rules::{Argument, Format, Library, Proof, ProofTable, Purpose, Relation, Rule, Scalar, Scope};

pub use cover::covering_rule;
use instance::{Instance, Question};
use masks::{Masks, stand_ins};

use crate::inquiry::{Finding, Inquiry, Options, Verdict, joined};
use crate::solve::{Answer, Effort, LEAST_SYMBOLIC};
use crate::term::Term;

/// These come before any argument for all widths, since they take next to no time.
const NARROW: u32 = 4;

/// The effort for an argument that covers all widths. If it fails, each is still tried by itself.
const AT_ONCE: Effort = Effort(2);

/// The effort for what would only add to a proof: the widest types, and that the sides are equal.
const OPTIONAL: Effort = Effort(4);

type Stop = Verdict<Proof>;

/// Proves one rule of `library`.
pub fn prove(library: &Library, rule: &Rule, options: Options) -> Finding<Proof> {
    if rule.is_over_reals() {
        return Inquiry::new(options).conclude(reals::judge(library, rule));
    }
    let may_be_equal = rule.keeps_all_variables() && !rule.is_directed();
    prove_at_best(library, rule, if may_be_equal { Relation::Equal } else { Relation::Refines }, options)
}

/// Like [`prove`], and notes a proof in `proofs`, which then lets the rule fire.
pub fn prove_into(
    proofs: &mut ProofTable,
    library: &Library,
    rule: &Rule,
    options: Options,
) -> Finding<Proof> {
    let finding = prove(library, rule, options);
    if let Verdict::Proved(proof) = finding.verdict {
        proofs.insert(rule, proof);
    }
    finding
}

fn prove_at_best(library: &Library, rule: &Rule, relation: Relation, options: Options) -> Finding<Proof> {
    let proof = Proof::new(relation, Scope::default(), Argument::EachType);
    let mut prover =
        Prover { library, rule, inquiry: Inquiry::new(options), proof, applies: false, is_well_typed: false };
    let mut verdict = prover.run().err().unwrap_or(Verdict::Proved(prover.proof));
    if let (Verdict::Refuted(example), true) = (&mut verdict, options.explain) {
        example.mends = mend::suggest(library, rule, &prover.inquiry);
    }
    prover.inquiry.conclude(verdict)
}

/// The widths that are proved one combination at a time. The more type variables, the more
/// combinations each width adds.
fn listed_widths(type_variables: usize) -> Vec<u32> {
    match type_variables {
        1 => (1..=64).collect(),
        2 => vec![1, 2, 3, 4, 5, 6, 7, 8, 16, 24, 32, 64],
        _ => vec![1, 2, 3, 4, 8, 16, 32, 64],
    }
}

struct Prover<'a> {
    library: &'a Library,
    rule: &'a Rule,
    inquiry: Inquiry,
    proof: Proof,
    /// Whether the guards may hold at some type so far.
    applies: bool,
    /// Whether both sides are well typed at some type so far.
    is_well_typed: bool,
}

impl Prover<'_> {
    fn run(&mut self) -> Result<(), Stop> {
        let (rule, variables) = (self.rule, self.rule.type_variables());
        let integers = |widths: Vec<u32>| {
            widths.into_iter().filter(|&it| it <= rule.max_width()).filter_map(Scalar::int)
        };
        let is_wanted = |scalar: &Scalar| variables.iter().any(|kinds| kinds.admits(*scalar));
        let formats = Format::ALL.map(Scalar::Float).into_iter().filter(|it| it.width() <= rule.max_width());
        // An op that its lowering does not cover cannot be compiled, so that is worth each width.
        let is_lowering = rule.purpose() == Purpose::Lowering && variables.len() == 1;
        let widest = if is_lowering { (65..=128).collect() } else { vec![128] };
        let listed = integers(listed_widths(variables.len())).chain(integers(widest)).chain(formats);
        let mut listed: Vec<Scalar> = listed.chain([Scalar::Pointer]).filter(is_wanted).collect();
        listed.sort_by_key(|scalar| scalar.width());
        if variables.is_empty() {
            self.prove_instance(&[], Effort::FULL)?;
        }
        let (narrow, wide) = listed.split_at(listed.partition_point(|scalar| scalar.width() <= NARROW));
        narrow.iter().try_for_each(|&scalar| self.extend(scalar, Effort::FULL))?;
        let suspects = self.prove_all_widths()?;
        let mut has_given_up = false;
        for &scalar in wide {
            if has_given_up && scalar.width() < 128 {
                continue;
            }
            match self.extend(scalar, if scalar.width() > 64 { OPTIONAL } else { Effort::FULL }) {
                Err(Verdict::Unknown(_)) if scalar.width() > 64 => has_given_up = true,
                outcome => outcome?,
            }
        }
        suspects.iter().try_for_each(|types| self.prove_instance(types, Effort::FULL))?;
        match (self.applies, self.is_well_typed) {
            (true, _) => Ok(()),
            (_, true) => {
                Err(Verdict::Unknown(format!("its guard can never hold, at {}", self.proof.scope.describe())))
            }
            _ => Err(Verdict::Unknown(format!(
                "its sides are never both well typed, at {}",
                self.proof.scope.describe()
            ))),
        }
    }

    /// Puts every width in the scope if one query can. Returns widths at which that query failed.
    fn prove_all_widths(&mut self) -> Result<Option<Vec<Scalar>>, Stop> {
        let (rule, variables) = (self.rule, self.rule.type_variables());
        let only_integers =
            variables.iter().all(|kinds| !kinds.admits(Scalar::Pointer)) || variables.len() == 1;
        let has_widths = !variables.is_empty() && variables.iter().all(|kinds| kinds.admits(Scalar::BOOL));
        if !has_widths || !only_integers || rule.is_directed() || self.inquiry.options.only_z3 {
            return Ok(None);
        }
        let argument = match self.ask_with_masks(Question::Violation) {
            Err(Some(types)) => return Ok(Some(types)),
            Ok(argument) => argument,
            Err(None) if self.ask_in_integers(Question::Violation) => Argument::Integers,
            Err(None) => return Ok(None),
        };
        if argument == Argument::Integers {
            let below = (1..LEAST_SYMBOLIC.min(rule.max_width() + 1)).filter_map(Scalar::int);
            below.into_iter().try_for_each(|scalar| self.extend(scalar, Effort::FULL))?;
        }
        if self.proof.relation == Relation::Equal {
            match self.ask_with_masks(Question::Inequality) {
                Ok(_) => {}
                Err(Some(_)) => self.proof.relation = Relation::Refines,
                Err(None) if argument == Argument::Integers && self.ask_in_integers(Question::Inequality) => {
                }
                Err(None) => return Ok(None),
            }
        }
        // Going through the widths settles whether it ever applies.
        if self.applies || self.ask_with_masks(Question::Application).is_err_and(|types| types.is_some()) {
            (1..=rule.max_width()).filter_map(Scalar::int).for_each(|scalar| self.proof.scope.insert(scalar));
            (self.proof.argument, self.applies) = (argument, true);
        }
        Ok(None)
    }

    /// How it was shown that no input answers `question`; or else the types of one, if one was found.
    fn ask_with_masks(&mut self, question: Question) -> Result<Argument, Option<Vec<Scalar>>> {
        let types = stand_ins(self.rule.type_variables().len());
        let instance = Instance { library: self.library, rule: self.rule, types: &types };
        let pose = |terms: &mut _| {
            let (problem, masks) =
                (instance.pose(terms, question)?, Masks::new(terms, types.len(), instance.rule.max_width()));
            Some((masks.translate(terms, &problem)?, masks))
        };
        let mut terms = self.inquiry.terms();
        let (problem, masks) = pose(&mut terms).ok_or(None)?;
        let answer = self.inquiry.solver.win_by_diagram(&mut terms, &problem, AT_ONCE);
        if let Answer::Impossible = answer {
            self.inquiry.record(&query_name("all-widths", question), &answer, |terms| Some(pose(terms)?.0));
        }
        match answer {
            Answer::Impossible if problem.goals.last() == Some(&Term::FALSE) => Ok(Argument::Algebra),
            Answer::Impossible => Ok(Argument::SymbolicWidths),
            Answer::Found(model) => Err(Some(masks.types(&terms, &model))),
            Answer::Unknown => Err(None),
        }
    }

    fn ask_in_integers(&mut self, question: Question) -> bool {
        let (types, mut terms) = (stand_ins(1), self.inquiry.terms());
        let instance = Instance { library: self.library, rule: self.rule, types: &types };
        let problem =
            (self.rule.type_variables().len() == 1).then(|| instance.pose(&mut terms, question)).flatten();
        let Some(scripts) =
            problem.and_then(|it| self.inquiry.solver.rule_out_in_integers(&mut terms, &it, AT_ONCE))
        else {
            return false;
        };
        for (script, part) in scripts.iter().zip(1..) {
            self.inquiry.record_script(
                &query_name(&format!("integers-{part}"), question),
                &Answer::Impossible,
                script,
            );
        }
        true
    }

    /// Adds `new` to the scope, by proving each combination that has it.
    fn extend(&mut self, new: Scalar, effort: Effort) -> Result<(), Stop> {
        if self.proof.scope.contains(new) {
            return Ok(());
        }
        let pool: Vec<Scalar> = self.proof.scope.types().chain([new]).collect();
        let mut combinations = vec![Vec::new()];
        for kinds in self.rule.type_variables() {
            let admitted = pool.iter().filter(|&&scalar| kinds.admits(scalar));
            let longer = admitted
                .flat_map(|&last| combinations.iter().map(move |front| [front, &[last][..]].concat()));
            combinations = longer.collect();
        }
        combinations
            .iter()
            .filter(|types| types.contains(&new))
            .try_for_each(|types| self.prove_instance(types, effort))?;
        self.proof.scope.insert(new);
        Ok(())
    }

    fn prove_instance(&mut self, types: &[Scalar], effort: Effort) -> Result<(), Stop> {
        let (library, rule) = (self.library, self.rule);
        if !rule.left().is_well_typed(library, types) || !rule.right().is_well_typed(library, types) {
            return Ok(());
        }
        self.is_well_typed = true;
        let (instance, names) =
            (Instance { library, rule, types }, types.iter().map(Scalar::to_string).collect::<Vec<_>>());
        let verdict = if rule.is_sequence() {
            self.applies = self.applies || instance.sequence_may_apply(&self.inquiry);
            instance.judge_sequence(&mut self.inquiry, &names.join("-"))
        } else {
            self.judge_terms(instance, &names.join("-"), effort)
        };
        let at = if types.is_empty() { String::new() } else { format!(" at {}", names.join(", ")) };
        let so_far = if self.proof.scope == Scope::default() {
            String::new()
        } else {
            format!("; it holds at {}", self.proof.scope)
        };
        match verdict {
            Verdict::Proved(()) => Ok(()),
            Verdict::Refuted(example) => Err(Verdict::Refuted(example)),
            Verdict::Unknown(reason) => Err(Verdict::Unknown(format!("{reason}{at}{so_far}"))),
        }
    }

    fn judge_terms(&mut self, instance: Instance, name: &str, effort: Effort) -> Verdict<()> {
        let (mut terms, inquiry) = (self.inquiry.terms(), &mut self.inquiry);
        let mut ask = |question, effort| {
            let Some(problem) = instance.pose(&mut terms, question) else { return Answer::Unknown };
            let answer = inquiry.solver.win(&mut terms, &problem, effort);
            if question != Question::Application {
                inquiry.record(&query_name(name, question), &answer, |terms| instance.pose(terms, question));
            }
            match answer {
                Answer::Found(model) if question == Question::Violation && inquiry.options.explain => {
                    Answer::Found(inquiry.solver.make_readable(&mut terms, &problem, model))
                }
                answer => answer,
            }
        };
        self.applies =
            self.applies || !matches!(ask(Question::Application, Effort::QUICK), Answer::Impossible);
        match ask(Question::Violation, effort) {
            Answer::Found(model) => instance.replay(&mut terms, &model),
            Answer::Unknown => Verdict::Unknown(self.inquiry.why_unknown()),
            Answer::Impossible => {
                if self.proof.relation == Relation::Equal
                    && !matches!(ask(Question::Inequality, OPTIONAL), Answer::Impossible)
                {
                    self.proof.relation = Relation::Refines;
                }
                Verdict::Proved(())
            }
        }
    }
}

fn query_name(types: &str, question: Question) -> String {
    joined(&[types, if question == Question::Inequality { "converse" } else { "" }])
}
