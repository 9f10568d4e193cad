//! `egret opt --validate`: proves each change, and finds the rule behind one that is wrong.

use std::collections::{HashMap, HashSet};

use egret_dialects::function_texts;
use egret_egraph::Stats;
use egret_rules::ProvedRule;
use egret_verify::{Options, Verdict};

use super::job::Job;
use crate::cli::failure::{Failure, Outcome, REFUTED};
use crate::cli::files::Input;
use crate::cli::optimise::Optimiser;
use crate::cli::program::{self, Program};
use crate::cli::subjects::{self, Subject};
use crate::cli::verdicts::{self, Tally};

/// The search for the rule at fault optimises the module again and again, so it is made for only
/// this many functions.
const MAX_BLAMED: usize = 3;

pub struct Checked<'a> {
    pub job: Job<'a>,
    pub optimiser: &'a Optimiser<'a>,
    pub input: &'a Input,
}

/// A function before and after the passes.
type Change = (Subject, Subject);

fn symbols(program: &Program) -> HashSet<String> {
    match program {
        Program::Mlir(module) => module.symbols().into_keys().collect(),
        _ => HashSet::new(),
    }
}

impl Checked<'_> {
    fn options(&self) -> Options {
        let mut options = self.job.args.saturation.rules.proofs.options();
        options.unroll = self.job.args.loops.unroll;
        options
    }

    /// The functions that `transform` changes, with their positions before it.
    fn changes(
        &self,
        program: &mut Program,
        transform: impl FnOnce(&mut Program) -> Outcome<Stats>,
    ) -> Outcome<(Vec<(usize, Change)>, Stats)> {
        let before = subjects::read(program, self.optimiser.library);
        let copy = match program {
            Program::Mlir(module)
                if !self.job.only_saturates() || self.job.args.passes.concat().contains('(') =>
            {
                Some(function_texts(module))
            }
            _ => None,
        };
        let stats = transform(program)?;
        let after = subjects::read(program, self.optimiser.library);
        let (Some(old), Program::Mlir(module)) = (copy, program) else {
            let changed: HashSet<usize> = stats.changed.iter().copied().collect();
            let pairs = before.into_iter().zip(after).enumerate();
            return Ok((pairs.filter(|(at, _)| changed.contains(at)).collect(), stats));
        };
        let named = |(subject, text): (Subject, String)| (subject.name.clone(), (subject, text));
        let mut after: HashMap<_, _> = after.into_iter().zip(function_texts(module)).map(named).collect();
        let change = |(at, (mut source, old)): (usize, (Subject, String))| {
            let (mut target, _) = after.remove(&source.name).filter(|(_, new)| *new != old)?;
            source.forget_identities();
            target.forget_identities();
            Some((at, (source, target)))
        };
        Ok((before.into_iter().zip(old).enumerate().filter_map(change).collect(), stats))
    }

    /// Runs the passes on `program`. Fails on a refutation, and otherwise returns the exit status.
    pub fn run(&self, program: &mut Program) -> Outcome<u8> {
        if self.job.pipeline.names().contains(&"inline") {
            return Err(Failure::bad_input(
                "--validate compares each function by itself, so it cannot check `inline`",
            ));
        }
        let (library, proofs) = (self.optimiser.library, &self.job.args.saturation.rules.proofs);
        let known = symbols(program);
        let (changed, totals) = self.changes(program, |program| self.job.run(program))?;
        let adds_symbols = !symbols(program).is_subset(&known);
        let found = verdicts::in_parallel(&changed, |(_, (source, target))| {
            Ok(match source.judge(target, library, self.options(), proofs)? {
                Verdict::Refuted(_) if adds_symbols => {
                    Verdict::Unknown("the passes added symbols, whose meaning it may rest on".into())
                }
                verdict => verdict,
            })
        })?;
        let fired: Vec<ProvedRule> =
            totals.applications.keys().map(|&number| self.optimiser.rules[number]).collect();
        let (mut lines, mut blamed) = (Vec::new(), 0..MAX_BLAMED);
        for ((position, (source, _)), (verdict, _)) in
            changed.iter().zip(&found).filter(|(_, found)| !matches!(found.0, Verdict::Proved(_)))
        {
            lines.push(subjects::describe(&source.name, verdict));
            if matches!(verdict, Verdict::Refuted(_)) && blamed.next().is_some() {
                lines.push(self.blame(*position, &fired)?);
            }
        }
        let tally = Tally::of(found.iter().map(|(verdict, _)| verdict));
        lines.push(format!("validated the {} changed function(s): {}", changed.len(), tally.summary("")));
        if tally.status() == REFUTED {
            return Err(Failure { status: REFUTED, message: lines.join("\n") + "; nothing was written" });
        }
        egret_ir::tell_line!("{}", lines.join("\n"));
        Ok(tally.status())
    }

    /// Whether the function at `position` comes out wrong under `rules` alone.
    fn goes_wrong(&self, position: usize, rules: Vec<ProvedRule>) -> Outcome<bool> {
        let (context, mut options, mut optimiser) =
            (egret_codegen::Context::create(), self.options(), self.optimiser.clone());
        (options.explain, options.keep_queries, optimiser.rules) = (false, false, rules);
        optimiser.questions = Default::default();
        let (args, job) = (self.job.args, Job { optimiser: Some(&optimiser), ..self.job });
        let (mut program, _) = Program::parse(&context, self.input, program::extension(&args.input))?;
        job.adapt(&mut program)?;
        let (changed, _) = self.changes(&mut program, |program| Ok(job.transform(program, false)?.0))?;
        let Some((_, (source, target))) = changed.iter().find(|change| change.0 == position) else {
            return Ok(false);
        };
        let verdict = source.judge(target, optimiser.library, options, &args.saturation.rules.proofs)?;
        Ok(matches!(verdict, Verdict::Refuted(_)))
    }

    /// Narrows the rules that fired down to some that are all needed for the fault. The unproved ones
    /// are searched first; the proved ones are suspected only if the fault shows without those.
    fn blame(&self, position: usize, fired: &[ProvedRule]) -> Outcome<String> {
        let (unproved, proved): (Vec<ProvedRule>, Vec<_>) = fired.iter().partition(|rule| rule.is_trusted());
        let (given, mut suspects) = if self.goes_wrong(position, proved.clone())? {
            (Vec::new(), proved)
        } else {
            (proved, unproved)
        };
        let mut needed: Vec<ProvedRule> = Vec::new();
        while !suspects.is_empty() && !self.goes_wrong(position, [&given[..], &needed].concat())? {
            let (mut too_few, mut enough) = (0, suspects.len());
            while enough - too_few > 1 {
                let count = too_few.midpoint(enough);
                let is_enough = self.goes_wrong(position, [&given, &suspects[..count], &needed].concat())?;
                *(if is_enough { &mut enough } else { &mut too_few }) = count;
            }
            needed.insert(0, suspects[too_few]);
            suspects.truncate(too_few);
        }
        let named = needed
            .iter()
            .map(|it| format!("`{}` ({})", it.rule().name(), it.rule().place()))
            .collect::<Vec<_>>()
            .join(", ");
        Ok(match (&needed[..], needed.iter().any(ProvedRule::is_trusted)) {
            ([], _) => "    it goes wrong without any rule, which is a fault in Egret".to_owned(),
            ([_], true) => format!("    the rule at fault is {named}, which is not proved"),
            (_, true) => {
                format!("    the rule at fault is among {named}, which are not proved; it takes them all")
            }
            (_, false) => format!(
                "    it takes only the proved {named}, so the fault is in a definition, a `spell` or Egret"
            ),
        })
    }
}
