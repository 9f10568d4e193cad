//! Csmith's programs, against the checksums that they print without Egret.
//!
//! A batch is one C file and one executable, since starting the tools costs more than a program does.
//! Machine code is made at -O0, so that LLVM neither hides a fault nor adds one.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::optimiser::{Failure, isolate};
use crate::process::{self, Ended, tool};
use crate::{Fault, Find, Hunter, Result, Tally};

/// A shorter program has hardly a statement.
const LEAST_BYTES: usize = 5000;

/// The CPU milliseconds in which a program must end without Egret, and with it.
const PATIENCE: [u32; 2] = [40, 2000];

/// Each with the passes that lead to it.
const STAGES: [(&str, &str); 2] = [("sroa", "sroa,simplifycfg"), ("O2", "default<O2>")];

const CSMITH: &str = "csmith --no-argc --concise --max-funcs 3 --max-block-depth 4 --max-array-len-per-dim 5";
const CLANG: &str = "clang-22 -w -I/usr/include/csmith";

/// Runs the program that its first argument numbers, for as many milliseconds as the second says.
const MAIN: &str = "
#include <stdlib.h>
#include <sys/time.h>
int main(int count, char **words) {
    struct itimerval limit = {.it_value = {atoi(words[2]) / 1000, atoi(words[2]) % 1000 * 1000}};
    setitimer(ITIMER_VIRTUAL, &limit, 0);
    return programs[atoi(words[1])]();
}
";

/// A name for its file, and its C.
type Program = (String, String);

/// One file, in which each program has names of its own.
fn joined(programs: &[Program]) -> String {
    let mut text = String::new();
    for (number, (_, program)) in programs.iter().enumerate() {
        for word in program.split_inclusive(|it: char| !it.is_ascii_alphanumeric() && it != '_') {
            let is_numbered =
                |start| word.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_numeric));
            if ["g_", "func_", "S", "U"].into_iter().any(is_numbered) || word == "main " {
                text += &format!("p{number}_");
            }
            text += word;
        }
    }
    let mains: String = (0..programs.len()).map(|number| format!("p{number}_main, ")).collect();
    format!("{text}\nstatic int (*programs[])(void) = {{{mains}}};{MAIN}")
}

/// What a program prints, if it ends well and in time.
fn checksum(executable: &Path, number: usize, patience: u32) -> Result<Option<String>> {
    let mut command = Command::new(executable);
    let Ended { status, printed } =
        process::run(command.args([number.to_string(), patience.to_string()]), Duration::from_secs(60))?;
    Ok(status.filter(|status| status.success() && printed.starts_with("checksum")).map(|_| printed))
}

impl Hunter {
    /// Examines the programs that Csmith makes from `seeds`.
    pub fn programs(&self, seeds: std::ops::Range<u64>) -> Result<Tally> {
        let (folder, mut programs, mut tally) = (tempfile::tempdir()?, Vec::new(), Tally::default());
        for seed in seeds {
            // Volatile accesses hide most from the optimiser, so only some programs have them.
            let volatiles = if seed % 4 == 0 { "--volatiles" } else { "--no-volatiles" };
            let line = format!("{CSMITH} --seed {seed} {volatiles} -o program.c");
            tool(folder.path(), &line)?;
            match std::fs::read_to_string(folder.path().join("program.c"))? {
                text if text.len() < LEAST_BYTES => tally.note("left out as trivial"),
                text => programs.push((format!("p{seed}.c"), text)),
            }
        }
        tally.add(self.examine_programs(&programs)?);
        Ok(tally)
    }

    /// Examines programs of Csmith's kind, each with a name for its file.
    pub fn examine_programs(&self, programs: &[(String, String)]) -> Result<Tally> {
        let blame = |programs: &[Program], (fault, detail): Failure| {
            let find = |(name, text): &Program| Find {
                fault,
                name: name.clone(),
                text: text.clone(),
                detail: detail.clone(),
            };
            Tally { finds: programs.iter().map(find).collect(), ..Tally::default() }
        };
        isolate(programs, &|programs| self.attempt_programs(programs), &blame)
    }

    fn attempt_programs(&self, programs: &[Program]) -> Result<std::result::Result<Tally, Failure>> {
        let (folder, mut tally) = (tempfile::tempdir()?, Tally::default());
        let (folder, file) = (folder.path(), |name: &str| folder.path().join(name));
        std::fs::write(file("all.c"), joined(programs))?;
        tool(folder, &format!("{CLANG} -O2 -Xclang -disable-llvm-passes -emit-llvm -c all.c -o all.bc"))?;
        for (stage, passes) in STAGES {
            tool(folder, &format!("opt-22 -passes={passes} all.bc -o {stage}.bc"))?;
        }
        tool(folder, &format!("{CLANG} -O0 {}.bc -o plain", STAGES[0].0))?;
        let expected = (0..programs.len()).map(|number| checksum(&file("plain"), number, PATIENCE[0]));
        let expected: Vec<Option<String>> = expected.collect::<Result<_>>()?;
        expected
            .iter()
            .for_each(|it| tally.note(if it.is_some() { "programs" } else { "left out as endless" }));
        for (stage, _) in STAGES {
            if let Some(failure) =
                self.optimise(&file(&format!("{stage}.bc")), &file("out.bc"), &mut tally)?
            {
                return Ok(Err(failure));
            }
            tool(folder, &format!("{CLANG} -O0 out.bc -o optimised"))?;
            for (number, expected) in expected.iter().enumerate().filter(|(_, it)| it.is_some()) {
                let found = checksum(&file("optimised"), number, PATIENCE[1])?;
                if found == *expected {
                    tally.note(&format!("same checksum after {stage}"));
                    continue;
                }
                // LLVM's own passes may be at fault.
                tool(folder, &format!("{CLANG} -O0 {stage}.bc -o staged"))?;
                if checksum(&file("staged"), number, PATIENCE[1])? != *expected {
                    tally.note(&format!("another checksum after {stage} without Egret"));
                    continue;
                }
                let ((name, text), detail) =
                    (programs[number].clone(), format!("after {stage}, {found:?} for {expected:?}"));
                tally.finds.push(Find { fault: Fault::Miscompile, name, text, detail });
            }
        }
        Ok(Ok(tally))
    }
}
