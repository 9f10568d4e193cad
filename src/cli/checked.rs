//! `egret opt --validate`: proves each change, and finds the rule behind one that is wrong.

use egret_rules::ProvedRule;
use egret_verify::{Options, Verdict};

use super::args::OptArgs;
use super::failure::{Failure, Outcome, REFUTED};
use super::files::Input;
use super::optimise::Optimiser;
use super::program::{self, Program};
use super::subjects;
use super::verdicts::{self, Tally};

/// The search for the rule at fault optimises the module again and again, so it is made for only
/// this many functions.
const MAX_BLAMED: usize = 3;

pub struct Checked<'a> {
    pub optimiser: &'a Optimiser<'a>,
    pub args: &'a OptArgs,
    pub input: &'a Input,
    pub rounds: usize,
}

impl Checked<'_> {
    fn options(&self) -> Options {
        let mut options = self.args.saturation.rules.proofs.options();
        options.unroll = self.args.loops.unroll;
        options
    }

    /// Optimises `program`. Fails on a refutation, and otherwise returns the exit status.
    pub fn run(&self, program: &mut Program) -> Outcome<u8> {
        let (library, proofs) = (self.optimiser.library, &self.args.saturation.rules.proofs);
        let (before, mut totals) = (subjects::read(program, library), egret_egraph::Stats::default());
        for _ in 0..self.rounds {
            totals.add(&self.optimiser.run(program)?);
        }
        let (after, mut changed) = (subjects::read(program, library), totals.changed);
        changed.sort_unstable();
        changed.dedup();
        let found = verdicts::in_parallel(&changed, |&at| {
            before[at].judge(&after[at], library, self.options(), proofs)
        })?;
        let fired: Vec<ProvedRule> =
            totals.applications.keys().map(|&number| self.optimiser.rules[number]).collect();
        let (mut lines, mut blamed) = (Vec::new(), 0..MAX_BLAMED);
        for (&position, (verdict, _)) in
            changed.iter().zip(&found).filter(|(_, found)| !matches!(found.0, Verdict::Proved(_)))
        {
            lines.push(subjects::describe(&before[position].name, verdict));
            if matches!(verdict, Verdict::Refuted(_)) && blamed.next().is_some() {
                lines.push(self.blame(position, &fired)?);
            }
        }
        let tally = Tally::of(found.iter().map(|(verdict, _)| verdict));
        lines.push(format!("validated the {} changed function(s): {}", changed.len(), tally.summary("")));
        if tally.status() == REFUTED {
            return Err(Failure { status: REFUTED, message: lines.join("\n") + "; nothing was written" });
        }
        eprintln!("{}", lines.join("\n"));
        Ok(tally.status())
    }

    /// Whether the function at `position` comes out wrong under `rules` alone.
    fn goes_wrong(&self, position: usize, rules: Vec<ProvedRule>) -> Outcome<bool> {
        let (context, mut options, mut optimiser) =
            (egret_codegen::Context::create(), self.options(), self.optimiser.clone());
        (options.explain, options.keep_queries, optimiser.rules) = (false, false, rules);
        optimiser.questions = Default::default();
        let (mut program, _) = Program::parse(&context, self.input, program::extension(&self.args.input))?;
        let before = subjects::read(&program, optimiser.library).swap_remove(position);
        (0..self.rounds).try_for_each(|_| optimiser.run_quietly(&mut program).map(drop))?;
        let after = subjects::read(&program, optimiser.library).swap_remove(position);
        Ok(matches!(
            before.judge(&after, optimiser.library, options, &self.args.saturation.rules.proofs)?,
            Verdict::Refuted(_)
        ))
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
