//! `egret doctor`: tries each thing that Egret uses, and says how to get what is missing.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::ExitCode;

use egret_codegen::Format;
use egret_verify::{ProofCache, Verdict};

use super::failure::{BAD_INPUT, Outcome};
use super::files;
use super::program::context;

/// What was found, or else what is lost without it and how to get it.
type Finding = Result<String, String>;

/// The programs that some uses need: the name, what for, and Debian's package.
const PROGRAMS: [(&str, &str, &str); 7] = [
    ("clang-22", "making LLVM IR from C, linking objects, and the plugin", "clang-22"),
    ("opt-22", "the plugin, and porting from LLVM's passes", "llvm-22"),
    ("FileCheck-22", "tests that Egret exports", "llvm-22-tools"),
    ("mlir-opt-22", "comparing with MLIR", "mlir-22-tools"),
    ("ld.lld-22", "linking code for AMD's GPUs", "lld-22"),
    ("git", "bundles of experiments", "git"),
    ("sbatch", "experiments on Slurm", "slurm-client"),
];

pub fn doctor() -> Outcome<ExitCode> {
    let needed = [("LLVM", llvm()), ("Z3", z3()), ("rule library", library())];
    let mut optional = vec![("CBC", cbc()), ("proof cache", cache()), ("pass plugin", plugin())];
    optional.extend(PROGRAMS.map(|(name, purpose, package)| {
        (name, on_path(name).ok_or_else(|| format!("for {purpose}; `apt-get install {package}` gets it")))
    }));
    let lines = |findings: &[(&str, Finding)], lack: &str| -> String {
        let line = |(name, finding): &(&str, Finding)| match finding {
            Ok(found) => format!("{:8} {name:13} {found}\n", "ok"),
            Err(advice) => format!("{lack:8} {name:13} {advice}\n"),
        };
        findings.iter().map(line).collect()
    };
    files::write(None, (lines(&needed, "BROKEN") + &lines(&optional, "missing")).as_bytes())?;
    Ok(if needed.iter().all(|it| it.1.is_ok()) { ExitCode::SUCCESS } else { BAD_INPUT.into() })
}

fn llvm() -> Finding {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    let compile = || {
        let module = egret_codegen::read(context(), "trial.ll", b"define i8 @f(i8 %x) { ret i8 %x }")?;
        egret_codegen::emit(&module, Format::Object, None)
    };
    match compile() {
        Ok(_) => Ok(format!("{major}.{minor}.{patch}, and it compiles for this machine")),
        Err(error) => Err(format!(
            "it cannot compile for this machine; `apt-get install llvm-22-dev` gets one that can. {error}"
        )),
    }
}

/// Only Z3 is asked, since the other procedures need nothing installed.
fn z3() -> Finding {
    egret_verify::check_solver().map_err(|error| error.to_string())?;
    let rules =
        "(rule right (sub (add (: ?x i8) ?y) ?y) => ?x) (rule wrong (sub (add (: ?x i8) ?y) ?y) => ?y)";
    let mut library = egret_dialects::definitions();
    library.load(&egret_ir::Source::new("trial.rules", rules)).map_err(|errors| errors.to_string())?;
    let mut options = egret_verify::Options::default();
    options.only_z3 = true;
    let verdicts: Vec<_> =
        library.rules().iter().map(|rule| egret_verify::prove(&library, rule, options).verdict).collect();
    let version = z3::full_version().trim_start_matches("Z3 ");
    match verdicts[..] {
        [Verdict::Proved(_), Verdict::Refuted(_)] => Ok(format!("{version}, and it proves and refutes")),
        _ => Err(format!(
            "{version} misjudges a simple rule; scripts/setup in Egret's source installs a sound one"
        )),
    }
}

fn library() -> Finding {
    let (library, proofs) = (egret_dialects::library_for_targets().0, egret_dialects::proofs());
    match library.rules().iter().filter(|rule| proofs.get(rule).is_none()).count() {
        0 => Ok(format!("{} rules, each with its proof", library.rules().len())),
        count => Err(format!(
            "{count} rules have changed since they were proved; dialects/library/README.md says how to prove them"
        )),
    }
}

fn cbc() -> Finding {
    egret_extract::Ilp::load().map(|()| "for `--extractor ilp`".to_owned()).map_err(str::to_owned)
}

fn cache() -> Finding {
    let lack = |why: String| {
        format!("{why}, so your rules are proved in each run; set XDG_CACHE_HOME to a folder of yours")
    };
    let cache = ProofCache::of_user().ok_or_else(|| lack("there is no home folder".to_owned()))?;
    let folder = cache.folder();
    let trial = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    trial.map_err(|error| lack(format!("cannot write in {}: {error}", folder.display())))?;
    Ok(folder.display().to_string())
}

fn plugin() -> Finding {
    const FILE: &str = "libegret_plugin.so";
    let program = std::env::current_exe().unwrap_or_default();
    let places =
        [Some(program.with_file_name(FILE)), program.ancestors().nth(2).map(|it| it.join("lib").join(FILE))];
    let found = places.into_iter().flatten().find(|path| path.is_file());
    found.map(|path| path.display().to_string()).ok_or_else(|| {
        format!("for Egret inside clang and opt; `cargo build --release` in Egret's source makes target/release/{FILE}")
    })
}

fn on_path(name: &str) -> Option<String> {
    let runs =
        |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    let found =
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(runs)?;
    Some(found.display().to_string())
}
