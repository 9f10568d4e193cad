//! Proves a rule at one type after another, narrowest first.

use std::time::{Duration, Instant};

use egret_ir::Diagnostic;
use egret_rules::{Argument, Library, Proof, Relation, Rule, Scalar, Scope};
use rayon::prelude::*;

use crate::counterexample::Counterexample;
use crate::instance::Effort;
use crate::query::{Answer, Instance};

/// Older versions link without complaint, but lack functions that the bindings call.
const OLDEST_Z3: (u32, u32, u32) = (4, 13, 3);

/// Settings for proofs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How long one rule may take, over all its types.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(60) }
    }
}

/// What the verifier found.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// The rule is right at every required type, and perhaps at more.
    Proved(Proof),
    /// The rule is wrong.
    Refuted(Counterexample),
    /// Neither, for this reason.
    Unknown(String),
}

/// Fails if the Z3 that was loaded is too old.
pub fn check_solver() -> Result<(), Diagnostic> {
    let text = z3::full_version();
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).skip(usize::from(text.starts_with("Z3")) * 2);
    let mut next = || numbers.find_map(|number| number.parse().ok()).unwrap_or(0);
    if (next(), next(), next()) >= OLDEST_Z3 {
        return Ok(());
    }
    let (major, minor, patch) = OLDEST_Z3;
    let advice = "run scripts/setup, then `cargo clean -p z3-sys --release`, and build again";
    Err(Diagnostic::new(format!("proofs need Z3 {major}.{minor}.{patch} or later, not {text}; {advice}")))
}

/// Proves `rules` in parallel, and calls `finished` as each is done. The verdicts are in order.
pub fn prove_all(
    library: &Library,
    rules: &[&Rule],
    options: Options,
    finished: impl Fn() + Sync,
) -> Vec<Verdict> {
    let verdicts = rules.par_iter().with_max_len(1).map(|rule| prove(library, rule, options));
    verdicts.inspect(|_| finished()).collect()
}

/// Proves one rule of `library`.
pub fn prove(library: &Library, rule: &Rule, options: Options) -> Verdict {
    if rule.is_directed(library) {
        return Verdict::Unknown("unsupported: sequences and floats".to_owned());
    }
    let relation = if rule.keeps_all_variables() { Relation::Equal } else { Relation::Refines };
    let deadline = Instant::now() + options.timeout.min(Duration::from_secs(u32::MAX.into()));
    let proof = Proof { relation, scope: Scope::default(), argument: Argument::EachType };
    let prover = Prover { library, rule, deadline, proof, applies: false };
    // A context of its own, so that a verdict does not depend on what the thread proved before.
    z3::with_z3_config(&z3::Config::new(), || prover.run().map_or_else(|verdict| verdict, Verdict::Proved))
}

/// The widths that a proof must cover, and those that it covers too while they come cheaply.
/// The more type variables, the more combinations each width adds.
fn widths(type_variables: usize) -> (Vec<u32>, Vec<u32>) {
    match type_variables {
        1 => (
            vec![1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64],
            (9..64).filter(|width| width % 16 != 0 || *width == 48).collect(),
        ),
        2 => (vec![1, 2, 3, 4, 8, 16, 32, 64], vec![5, 6, 7, 24]),
        _ => (vec![1, 2, 4, 8, 16, 32, 64], vec![]),
    }
}

struct Prover<'a> {
    library: &'a Library,
    rule: &'a Rule,
    deadline: Instant,
    proof: Proof,
    /// Whether the guards may hold at some type so far.
    applies: bool,
}

impl Prover<'_> {
    fn run(mut self) -> Result<Proof, Verdict> {
        let (rule, variables) = (self.rule, self.rule.type_variables());
        let integers =
            |widths: Vec<u32>| widths.into_iter().filter(|&w| w <= rule.max_width()).filter_map(Scalar::int);
        let (required, optional) = widths(variables.len());
        if variables.is_empty() {
            self.prove_instance(&[], Effort::Full)?;
        } else {
            let pointers =
                variables.iter().any(|kinds| kinds.admits(Scalar::Pointer)).then_some(Scalar::Pointer);
            integers(required).chain(pointers).try_for_each(|scalar| self.extend(scalar, Effort::Full))?;
            for run in [optional, vec![128]] {
                match integers(run).try_for_each(|scalar| self.extend(scalar, Effort::Quick)) {
                    Err(refuted @ Verdict::Refuted(_)) => return Err(refuted),
                    _ => continue,
                }
            }
        }
        if !self.applies {
            let scope = self.proof.scope;
            return Err(Verdict::Unknown(format!(
                "it never applies at {scope}: a side is ill typed or a guard is false"
            )));
        }
        Ok(self.proof)
    }

    /// Adds `new` to the scope, by proving each combination that has it.
    fn extend(&mut self, new: Scalar, effort: Effort) -> Result<(), Verdict> {
        let pool: Vec<Scalar> = self.proof.scope.types().chain([new]).collect();
        let mut combinations = vec![Vec::new()];
        for kinds in self.rule.type_variables() {
            let admitted = pool.iter().filter(|&&scalar| kinds.admits(scalar));
            let longer = admitted
                .flat_map(|&last| combinations.iter().map(move |front| [front, &[last][..]].concat()));
            combinations = longer.collect();
        }
        for types in combinations.iter().filter(|types| types.contains(&new)) {
            self.prove_instance(types, effort)?;
        }
        self.proof.scope.insert(new);
        Ok(())
    }

    fn prove_instance(&mut self, types: &[Scalar], effort: Effort) -> Result<(), Verdict> {
        let (library, rule) = (self.library, self.rule);
        if !rule.left().is_well_typed(library, types) || !rule.right().is_well_typed(library, types) {
            return Ok(());
        }
        let instance = Instance { library, rule, types };
        self.applies = self.applies || instance.may_apply(self.deadline);
        loop {
            match (instance.find_violation(self.proof.relation, effort, self.deadline), self.proof.relation) {
                (Answer::None, _) => return Ok(()),
                (Answer::Found(_), Relation::Equal) => self.proof.relation = Relation::Refines,
                (Answer::Found(inputs), Relation::Refines) => {
                    return Err(Verdict::Refuted(Counterexample::new(instance, &inputs)));
                }
                (Answer::Unknown, _) => return Err(Verdict::Unknown(self.out_of_time(types))),
            }
        }
    }

    fn out_of_time(&self, types: &[Scalar]) -> String {
        let names: Vec<String> = types.iter().map(Scalar::to_string).collect();
        match self.proof.scope {
            _ if types.is_empty() => "timed out".to_owned(),
            scope if scope == Scope::default() => format!("timed out at {}", names.join(", ")),
            scope => format!("timed out at {}; it holds at {scope}", names.join(", ")),
        }
    }
}
