//! Optimises functions, and has the validator and the evaluator judge each that changed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use egret_codegen::Context;
use egret_rules::Library;
use egret_rules::model::{Function, Unsupported};
use egret_verify::{Options, Verdict};

use crate::evaluate::{Evaluation, evaluate};
use crate::optimiser::{Failure, isolate};
use crate::{Fault, Find, Hunter, Result, Tally};

static DEFINITIONS: LazyLock<Library> = LazyLock::new(egret_dialects::definitions);

type Model = std::result::Result<Function, Unsupported>;

/// The name and the model of each function in `text`.
fn models(text: &str) -> Result<Vec<(String, Model)>> {
    let context = Context::create();
    let module = egret_codegen::read(&context, "the case", with_fixed_vectors(text).as_bytes());
    let mut models = egret_codegen::models(&module.map_err(|error| error.to_string())?, &DEFINITIONS);
    let labels = models.iter_mut().flat_map(|(_, model)| model).flat_map(|model| &mut model.labels);
    labels.for_each(|label| label.identity = 0);
    Ok(models)
}

/// There is no model of scalable vectors, so both sides are judged at a `vscale` of 2.
fn with_fixed_vectors(text: &str) -> String {
    let mut parts = text.split("<vscale x ");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        match part.split_once(' ').map(|(count, rest)| (count.parse::<u32>(), rest)) {
            Some((Ok(count), rest)) => format!("{}<{} {rest}", text, 2 * count),
            _ => text + part,
        }
    })
}

fn name_in(text: &str) -> &str {
    let heading = text.split_once("define ").map_or("", |it| it.1);
    heading.split_once('@').and_then(|it| it.1.split('(').next()).unwrap_or("module")
}

impl Hunter {
    /// Examines `cases`, each the text of a function or more, in a module that starts with `prelude`.
    pub fn functions(&self, prelude: &str, cases: &[String]) -> Result<Tally> {
        let blame = |cases: &[String], (fault, detail): Failure| {
            let text = prelude.to_owned() + &cases.concat();
            let find = Find { fault, name: format!("{}.ll", name_in(&text)), text, detail };
            let mut tally = Tally { finds: vec![find], ..Tally::default() };
            tally.note("functions");
            tally
        };
        isolate(cases, &|cases| self.attempt(prelude, cases), &blame)
    }

    fn attempt(&self, prelude: &str, cases: &[String]) -> Result<std::result::Result<Tally, Failure>> {
        let (folder, text, mut tally) =
            (tempfile::tempdir()?, prelude.to_owned() + &cases.concat(), Tally::default());
        let (sources, [input, output]) =
            (models(&text)?, ["in.ll", "out.ll"].map(|name| folder.path().join(name)));
        std::fs::write(&input, text)?;
        if let Some(failure) = self.optimise(&input, &output, &mut tally)? {
            return Ok(Err(failure));
        }
        let targets = match models(&std::fs::read_to_string(output)?) {
            Ok(targets) if targets.iter().map(|it| &it.0).eq(sources.iter().map(|it| &it.0)) => targets,
            Ok(_) => return Ok(Err((Fault::Miscompile, "the output has other functions".to_owned()))),
            Err(error) => return Ok(Err((Fault::Crash, format!("the output is invalid: {error}")))),
        };
        for ((name, source), (_, target)) in sources.iter().zip(&targets) {
            tally.note("functions");
            let judged = catch_unwind(AssertUnwindSafe(|| match (source, target) {
                (Ok(source), Ok(target)) if source != target => self.judge(source, target, &mut tally),
                (Ok(_), Ok(_)) => None,
                _ => {
                    tally.note("without a model");
                    None
                }
            }));
            let panicked = |_| Some((Fault::Crash, "the validator or the evaluator panicked".to_owned()));
            if let Some((fault, detail)) = judged.unwrap_or_else(panicked) {
                let own = cases.iter().find(|case| case.contains(&format!("@{name}("))).cloned();
                let text = prelude.to_owned() + &own.unwrap_or_else(|| cases.concat());
                tally.finds.push(Find { fault, name: format!("{name}.ll"), text, detail });
            }
        }
        Ok(Ok(tally))
    }

    fn judge(&self, source: &Function, target: &Function, tally: &mut Tally) -> Option<Failure> {
        let mut options = Options::default();
        (options.timeout, options.explain) = (self.proof_timeout, false);
        let verdict = egret_verify::validate(&DEFINITIONS, source, target, options).verdict;
        let evaluation = evaluate(&DEFINITIONS, source, target);
        tally.note("changed");
        tally.note(match &verdict {
            Verdict::Proved(proof) if proof.is_vacuous => "proved, being always undefined",
            Verdict::Proved(_) => "proved",
            Verdict::Refuted(_) => "refuted",
            Verdict::Unknown(reason) if reason.contains("timed out") => "unknown: timed out",
            Verdict::Unknown(reason) if reason.contains("go round") => {
                "unknown: holds up to a bound on loops"
            }
            Verdict::Unknown(_) => "unknown: no exact model",
        });
        tally.note(match &evaluation {
            Evaluation::Everywhere => "agree on every input",
            Evaluation::Somewhere => "agree on some inputs",
            Evaluation::Undecided => "evaluated to no end",
            Evaluation::Differs(_) => "differ on an input",
        });
        match (verdict, evaluation) {
            (Verdict::Proved(_), Evaluation::Differs(how)) => {
                Some((Fault::Miscompile, format!("the validator PROVES it, but the runs differ {how}")))
            }
            (Verdict::Refuted(example), Evaluation::Everywhere) => {
                Some((Fault::Miscompile, format!("all runs agree, but the validator refutes it: {example}")))
            }
            (Verdict::Refuted(example), _) => Some((Fault::Miscompile, example.to_string())),
            (_, Evaluation::Differs(how)) => Some((Fault::Miscompile, format!("the runs differ {how}"))),
            _ if self.options.is_empty() && target.labels.len() > source.labels.len() => {
                Some((Fault::Growth, format!("it grew by {}", target.labels.len() - source.labels.len())))
            }
            (Verdict::Unknown(_), Evaluation::Undecided) => {
                tally.note("judged by neither");
                None
            }
            _ => None,
        }
    }
}
