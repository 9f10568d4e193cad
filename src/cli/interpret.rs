//! `egret run --device interpreter`

use std::io::Write;

use egret_codegen::Returned;
use egret_passes::Spellings;

use super::args::SaturationArgs;
use super::failure::{Failure, Outcome};
use super::program::{Program, import};
use super::rule_set::RuleSet;

/// Runs the program as it is written: an optimiser may remove the undefined behaviour that is looked for.
pub fn run(
    mut program: Program,
    args: &SaturationArgs,
    entry: &str,
    arguments: &[String],
) -> Outcome<Vec<Returned>> {
    super::dialects::lower_front_ends(&mut program, false)?;
    let library = RuleSet::extend(egret_dialects::definitions(), &args.rules)?.library;
    if let Program::Mlir(module) = &program {
        let (spellings, built_in) = (Spellings::new(&library)?, egret_dialects::registry());
        let lacks_meaning = |op: egret_ir::Op| {
            op.is_known() && built_in.definition(op.name()).is_none() && spellings.meaning(op).is_none()
        };
        if module.walk(module.root()).any(lacks_meaning) {
            super::dialects::lower(&mut program, args)?;
        }
    }
    let module = match program {
        Program::Mlir(module) => *module,
        Program::Llvm(module) => import(&module)?,
    };
    let mut output = std::io::stdout();
    let outcome = egret_dialects::interpret(&module, &library, entry, arguments, &mut output);
    output.flush().map_err(|error| Failure::bad_input(format!("cannot write: {error}")))?;
    let outcome = outcome?;
    for leak in &outcome.leaks {
        egret_ir::tell_line!("{}", leak.to_string().replacen("error", "warning", 1));
    }
    Ok(outcome.results)
}
