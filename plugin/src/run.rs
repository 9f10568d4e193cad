//! Optimises one module with the rules that the options ask for.

use std::mem::ManuallyDrop;

use egret_codegen::{Module, Site};
use egret_dialects::choice::{Choice, Filter, SEE_THE_LIST};
use egret_egraph::{Engine, Questions, Target};
use egret_ir::Source;
use egret_rules::{ProofTable, ProvedRule, Rule};
use llvm_sys::prelude::LLVMModuleRef;

use crate::options::Options;

/// The compiler's own stack may be small. Untouched pages cost nothing.
const STACK_SIZE: usize = 256 << 20;

/// The built-in cost models, by how a triple starts.
const MACHINES: [(&str, &str); 6] = [
    ("x86_64", "x86-64"),
    ("aarch64", "aarch64"),
    ("arm64", "aarch64"),
    ("riscv64", "riscv64"),
    ("nvptx", "nvptx"),
    ("amdgcn", "amdgpu"),
];

pub struct Remark {
    pub site: Site,
    pub message: String,
    pub rules: Vec<String>,
}

pub struct Outcome {
    pub has_changed: bool,
    pub remarks: Vec<Remark>,
}

/// Carries LLVM's pointers between two threads, of which one waits for the other.
struct Lent<T>(T);

// SAFETY: only one thread runs at a time, and LLVM keeps nothing of a module in a thread's own storage.
unsafe impl<T> Send for Lent<T> {}

pub fn run(module: LLVMModuleRef, options: &str, wants_remarks: bool) -> Result<Outcome, String> {
    let options = Options::parse(options)?;
    // One thread by default, since a build runs many compilers at once.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.unwrap_or(1).into());
    let pool =
        pool.stack_size(STACK_SIZE).build().map_err(|error| format!("cannot start threads: {error}"))?;
    let module = Lent(module);
    let outcome = pool.install(move || {
        let lent = module;
        // SAFETY: the module is live, and stays LLVM's.
        let module = ManuallyDrop::new(unsafe { Module::new(lent.0) });
        Lent(optimise(&module, &options, wants_remarks))
    });
    outcome.0
}

fn optimise(module: &Module, options: &Options, wants_remarks: bool) -> Result<Outcome, String> {
    let (mut library, first_optional) = egret_dialects::library_for_targets();
    let first_users = library.rules().len();
    let mut registry = None;
    for file in &options.rules {
        let registry = registry.get_or_insert_with(|| egret_dialects::registry().clone());
        egret_dialects::load_dialect(&read(file)?, registry, &mut library).map_err(text)?;
    }
    let target = target_file(module, options.target.unwrap_or("size"))?;
    let target = Target::parse(&target, &library, egret_dialects::target).map_err(text)?;
    let filter = Filter::read(&[], &options.disabled, |it| it.is_used_in(&library), SEE_THE_LIST)?;
    let mut choice = Choice::new(&library, &filter);
    choice.switch(&library, first_optional..first_users, &target).map_err(text)?;
    let mut proofs = egret_dialects::proofs();
    for file in &options.proofs {
        proofs.extend(ProofTable::parse(&read(file)?).map_err(text)?);
    }
    let wanted = choice.among(&library, 0..library.rules().len()).into_iter();
    let rules: Vec<ProvedRule> =
        wanted.map(|rule| proofs.get(rule).ok_or_else(|| unproved(rule))).collect::<Result<_, _>>()?;

    let mut engine = Engine::new(&library, &rules).with_costs(&target);
    if options.no_search {
        engine = engine.without_search();
    }
    if wants_remarks {
        let mut questions = Questions::default();
        questions.explain = true;
        engine = engine.with_questions(questions);
    }

    let report = egret_codegen::optimise(module, &engine);
    let has_changed = report.stats.improved > 0;
    // clang does not verify, and a fault of ours must not reach its back end.
    if has_changed && let Err(error) = module.verify() {
        return Err(format!(
            "the optimised module is invalid, which is a fault in Egret:\n{}",
            error.to_string_lossy()
        ));
    }
    let remark = |(remark, site): (egret_egraph::Remark, Site)| Remark {
        site,
        rules: remark.rules.iter().map(|&number| rules[number].rule().name().to_owned()).collect(),
        message: remark.text,
    };
    Ok(Outcome {
        has_changed,
        remarks: report.stats.remarks.into_iter().zip(report.sites).map(remark).collect(),
    })
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

fn read(path: &str) -> Result<Source, String> {
    let bytes = std::fs::File::open(path)
        .and_then(egret_ir::read_input)
        .map_err(|error| format!("cannot read {path}: {error}"))?;
    Source::from_bytes(path, &bytes).map_err(text)
}

fn target_file(module: &Module, name: &str) -> Result<Source, String> {
    let triple = module.get_triple();
    let machine = MACHINES.iter().find(|it| triple.as_str().to_bytes().starts_with(it.0.as_bytes()));
    let name = if name == "machine" { machine.map_or("size", |it| it.1) } else { name };
    egret_dialects::target(name).map_or_else(|| read(name), Ok)
}

fn unproved(rule: &Rule) -> String {
    let advice =
        "`egret verify FILE --save-proofs PROOFS` makes one, and the option `proofs=PROOFS` reads it";
    text(rule.error(format!("the rule `{}` has no proof; {advice}", rule.name())))
}
