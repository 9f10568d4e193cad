//! Saturates a program with the rules that the options ask for, once they are proved.

use std::ops::Range;
use std::path::Path;

use egret_egraph::{CostModel, Engine, Limits, Questions, Stats, Target};
use egret_ir::Source;
use egret_passes::Prelude;
use egret_rules::{Library, ProofTable, ProvedRule};

use super::args::SaturationArgs;
use super::extensions::installed;
use super::failure::{Failure, Outcome, UNKNOWN};
use super::program::Program;
use super::rule_set::RuleSet;
use super::schedule::RefinementsName;
use super::verdicts::Tally;
use super::{files, proving, remarks, stats};

/// The rules that may fire, and how.
#[derive(Clone)]
pub struct Optimiser<'a> {
    pub library: &'a Library,
    /// The built-in ones first.
    pub rules: Vec<ProvedRule<'a>>,
    first_users: usize,
    pub questions: Questions,
    costs: &'a dyn CostModel,
    tensors: &'a Prelude,
    args: &'a SaturationArgs,
}

/// The cost model that the options name, and the rules that go with it.
pub struct Setup {
    set: RuleSet,
    target: Target,
    tensors: Prelude,
    proofs: fn() -> ProofTable,
}

pub fn load(args: &SaturationArgs) -> Outcome<Setup> {
    load_for(args, &args.target, false)
}

/// Likewise, for a program that will be lowered, and so may get ops of other dialects.
pub fn load_to_lower(args: &SaturationArgs) -> Outcome<Setup> {
    load_for(args, &args.target, true)
}

/// Likewise, for a GPU's kernels: its cost model takes the place of the default.
pub fn load_for_kernels(args: &SaturationArgs, cost_model: &str) -> Outcome<Setup> {
    load_for(args, if args.target == Path::new("size") { cost_model.as_ref() } else { &args.target }, true)
}

fn load_for(args: &SaturationArgs, target: &Path, will_lower: bool) -> Outcome<Setup> {
    let names_rules =
        [&args.why_not, &args.rules.only_rules, &args.rules.disable_rules].iter().any(|it| !it.is_empty());
    let (library, optional) = if args.rules.no_default_rules {
        (egret_dialects::definitions(), None)
    } else if target == Path::new("size") && !names_rules {
        // It switches nothing on, so the optional rules need not be read.
        (egret_dialects::library(), None)
    } else {
        let (library, first) = egret_dialects::library_for_targets();
        let optional = first..library.rules().len();
        (library, Some(optional))
    };
    Setup::new(args, library, optional, egret_dialects::proofs, target, will_lower)
}

/// The same for CLIF, which has rules of its own.
pub fn load_for_clif(args: &SaturationArgs) -> Outcome<Setup> {
    let library = if args.rules.no_default_rules { egret_clif::definitions() } else { egret_clif::library() };
    Setup::new(args, library, None, egret_clif::proofs, &args.target, false)
}

impl Setup {
    /// `optional` are the rules of `library` that `target` may switch on.
    fn new(
        args: &SaturationArgs,
        library: Library,
        optional: Option<Range<usize>>,
        proofs: fn() -> ProofTable,
        target: &Path,
        will_lower: bool,
    ) -> Outcome<Self> {
        let mut set = RuleSet::extend(library, &args.rules)?;
        let target = Target::parse(&target_file(target)?, &set.library, egret_dialects::target)?;
        if let Some(optional) = optional {
            set.choice.switch(&set.library, optional, &target)?;
        }
        let tensors = set.tensors.prelude(args, will_lower)?;
        Ok(Self { set, target, tensors, proofs })
    }
}

fn own_cost_model(name: &Path) -> Option<&'static dyn CostModel> {
    installed().cost_models.iter().rfind(|it| name == it.0).map(|it| it.1)
}

/// A name comes before a file of that name. A model in Rust has the rules of `size`.
fn target_file(name: &Path) -> Outcome<Source> {
    let name = if own_cost_model(name).is_some() { Path::new("size") } else { name };
    if let Some(source) = name.to_str().and_then(egret_dialects::target) {
        return Ok(source);
    }
    let input = files::read(name).map_err(|failure| {
        let names = egret_dialects::target_names()
            .chain(installed().cost_models.iter().map(|it| it.0))
            .collect::<Vec<_>>()
            .join(", ");
        Failure { message: format!("{}\nThe built-in targets are {names}.", failure.message), ..failure }
    })?;
    Ok(Source::from_bytes(&input.name, &input.bytes)?)
}

impl<'a> Optimiser<'a> {
    pub fn new(Setup { set, target, tensors, proofs }: &'a Setup, args: &'a SaturationArgs) -> Outcome<Self> {
        let mut rules = built_in_rules(set, &proofs());
        let first_users = rules.len();
        rules.extend(users_rules(set, args)?);
        if let Some(seed) = args.seed {
            let (built_in, users) = rules.split_at_mut(first_users);
            let mut random = fastrand::Rng::with_seed(seed);
            random.shuffle(built_in);
            random.shuffle(users);
        }
        if args.refinements == RefinementsName::UnsoundUnions {
            egret_ir::tell_line!(
                "warning: `--refinements unsound-unions` is unsound: the output may be miscompiled"
            );
        }
        let questions = remarks::questions(set, &rules, args)?;
        let costs = own_cost_model(&args.target).unwrap_or(target);
        Ok(Self { library: &set.library, rules, first_users, questions, costs, tensors, args })
    }

    pub fn users_rules(&self) -> &[ProvedRule<'a>] {
        &self.rules[self.first_users..]
    }

    /// Optimises, and tells the user what they asked to know.
    pub fn run(&self, program: &mut Program) -> Outcome<Stats> {
        let (totals, skipped) = self.run_quietly(program)?;
        self.report(&totals, skipped)?;
        Ok(totals)
    }

    /// `skipped` functions asked to be left alone.
    pub fn report(&self, totals: &Stats, skipped: usize) -> Outcome<()> {
        self.args.extraction.write_dumps(&totals.dumps)?;
        if skipped > 0 {
            egret_ir::tell_line!(
                "note: left {skipped} `optnone` function(s) alone; clang marks all so at -O0"
            );
        }
        egret_ir::tell!("{}", remarks::describe(&totals.remarks, &self.questions, &self.rules));
        if self.args.stats {
            egret_ir::tell!("{}", stats::describe(totals, &self.rules, self.first_users));
        }
        if let Some(path) = &self.args.stats_json {
            files::write(Some(path), format!("{}\n", stats::as_json(totals, &self.rules)).as_bytes())?;
        }
        Ok(())
    }

    pub fn engine(&self) -> Engine<'a> {
        let mut limits = Limits::default();
        limits.iterations = self.args.iter_limit;
        limits.nodes = self.args.node_limit;
        let engine =
            Engine::new(self.library, &self.rules).with_costs(self.costs).with_extension(self.tensors);
        let mut engine = self.args.extraction.configure(engine.with_limits(limits));
        engine = engine.with_refinements(self.args.refinements.into());
        if self.args.stats_json.is_some() {
            engine = engine.with_growth();
        }
        if let Some(named) = self.args.scheduler {
            engine = engine.with_scheduler(named.scheduler);
        }
        engine = installed().analyses.iter().fold(engine, |engine, &analysis| engine.with_analysis(analysis));
        if self.args.rules.no_default_rules || !self.args.rules.only_rules.is_empty() {
            engine = engine.with_rules_alone();
        } else if self.args.no_search {
            engine = engine.without_search();
        }
        if self.questions.explain || !self.questions.why_not.is_empty() {
            engine = engine.with_questions(self.questions.clone());
        }
        engine
    }

    /// Also returns how many functions asked to be left alone.
    pub fn run_quietly(&self, program: &mut Program) -> Outcome<(Stats, usize)> {
        Self::run_engine(&self.engine(), program)
    }

    pub fn run_engine(engine: &Engine, program: &mut Program) -> Outcome<(Stats, usize)> {
        // A fault of ours must stop here, and not reach the user's output.
        let broken = |error: String| {
            Failure::bad_input(format!(
                "the optimised module is invalid, which is a fault in Egret or in a `spell`:\n{error}"
            ))
        };
        match program {
            Program::Mlir(module) => {
                let totals = egret_passes::saturate(module, engine)?;
                module.verify().map_err(|errors| broken(errors.to_string()))?;
                Ok((totals, 0))
            }
            Program::Llvm(module) => {
                let report = egret_codegen::optimise(module, engine);
                module.verify().map_err(|error| broken(error.to_string()))?;
                Ok((report.stats, report.skipped))
            }
        }
    }
}

fn built_in_rules<'a>(set: &'a RuleSet, proofs: &ProofTable) -> Vec<ProvedRule<'a>> {
    let wanted = set.built_in();
    let proved: Vec<ProvedRule> = wanted.iter().filter_map(|rule| proofs.get(rule)).collect();
    if proved.len() < wanted.len() {
        egret_ir::tell_line!(
            "warning: {} built-in rules changed since they were proved, and do not fire",
            wanted.len() - proved.len()
        );
    }
    proved
}

fn users_rules<'a>(set: &'a RuleSet, args: &SaturationArgs) -> Outcome<Vec<ProvedRule<'a>>> {
    let judged = proving::judge(&set.library, &set.users(), &args.rules.proofs)?;
    let status = Tally::of(judged.iter().map(|judged| &judged.verdict)).status();
    if status != 0 && !(status == UNKNOWN && args.trust) {
        let mut complaints: Vec<String> = judged.iter().filter_map(|judged| judged.complaint()).collect();
        complaints.extend(
            (status == UNKNOWN)
                .then(|| "Raise --timeout, or give --trust to let it fire unproved.".to_owned()),
        );
        return Err(Failure { status, message: complaints.join("\n\n") });
    }
    let proofs = proving::proofs_of(&judged);
    let trusted = |rule: &'a egret_rules::Rule| {
        egret_ir::tell_line!("warning: trusting the rule `{}`, which is not proved", rule.name());
        ProvedRule::trusted(rule)
    };
    Ok(judged.iter().map(|judged| proofs.get(judged.rule).unwrap_or_else(|| trusted(judged.rule))).collect())
}
