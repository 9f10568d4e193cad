//! Compiles with `llc` for the machine behind a built-in target, and simulates it with `llvm-mca`.

use std::io::{self, Write};
use std::process::{Command, Stdio};

/// What a built-in target is derived from.
#[derive(Clone, Copy)]
pub struct Machine {
    /// The target's name.
    pub name: &'static str,
    /// Its triple.
    pub triple: &'static str,
    /// The option that tells `llc` which instructions it has.
    pub instructions: &'static str,
    /// The processor that `llvm-mca` simulates, if LLVM has a model.
    pub processor: Option<&'static str>,
    /// The width of a vector register, or 0.
    pub vector_bits: u32,
}

/// What `llvm-mca` says of a run of instructions.
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    /// For all iterations together.
    pub cycles: f64,
    /// The cycles for one iteration, if only the machine's resources held it up.
    pub throughput: f64,
}

impl Machine {
    /// The built-in targets but `size`.
    pub const ALL: [Self; 5] = [
        Self::new("x86-64", "x86_64-linux-gnu", "-mcpu=x86-64", Some("znver3"), 128),
        Self::new("aarch64", "aarch64-linux-gnu", "-mcpu=generic", Some("neoverse-n1"), 128),
        Self::new("riscv64", "riscv64-linux-gnu", "-mattr=+m,+a,+f,+d,+c", Some("sifive-p550"), 0),
        Self::new("amdgpu", "amdgcn-amd-amdhsa", "-mcpu=gfx942", Some("gfx942"), 0),
        Self::new("nvptx", "nvptx64-nvidia-cuda", "-mcpu=sm_90", None, 0),
    ];

    const fn new(
        name: &'static str,
        triple: &'static str,
        instructions: &'static str,
        processor: Option<&'static str>,
        vector_bits: u32,
    ) -> Self {
        Self { name, triple, instructions, processor, vector_bits }
    }

    /// The instructions of each function of `module` in turn, without returns.
    pub fn compile(&self, module: &str) -> io::Result<Vec<Vec<String>>> {
        let text = pipe("llc-22", &["-O2", &format!("-mtriple={}", self.triple), self.instructions], module)?;
        let is_instruction = |line: &&str| {
            let mnemonic = line.split([' ', '\t', ';']).nth(1).unwrap_or_default();
            line.starts_with('\t')
                && mnemonic.starts_with(|first: char| first.is_ascii_lowercase() || first == '@')
                && !["ret", "retq", "s_setpc_b64", "s_waitcnt"].contains(&mnemonic)
        };
        let instructions = |function: &str| {
            function.lines().filter(is_instruction).map(|line| line.trim().replace('\t', " ")).collect()
        };
        Ok(text.split("-- Begin function").skip(1).map(instructions).collect())
    }

    /// Runs each of `runs` by itself, `iterations` times over. None may be empty.
    pub fn simulate(&self, runs: &[Vec<String>], iterations: u32) -> io::Result<Vec<Simulation>> {
        let processor =
            self.processor.ok_or_else(|| io::Error::other("LLVM has no model of this machine"))?;
        let region = |run: &Vec<String>| format!("# LLVM-MCA-BEGIN\n{}\n# LLVM-MCA-END\n", run.join("\n"));
        let options = [
            format!("-mtriple={}", self.triple),
            format!("-mcpu={processor}"),
            format!("-iterations={iterations}"),
        ];
        let views = ["-all-views=false", "-summary-view"];
        let options: Vec<&str> = options.iter().map(String::as_str).chain(views).collect();
        let report = pipe("llvm-mca-22", &options, &runs.iter().map(region).collect::<String>())?;
        let figures =
            |label| report.lines().filter_map(move |line| line.strip_prefix(label)?.trim().parse().ok());
        let pairs = figures("Total Cycles:").zip(figures("Block RThroughput:"));
        let results: Vec<_> = pairs.map(|(cycles, throughput)| Simulation { cycles, throughput }).collect();
        match results.len() == runs.len() {
            true => Ok(results),
            false => Err(io::Error::other(format!(
                "llvm-mca reported on {} of {} runs",
                results.len(),
                runs.len()
            ))),
        }
    }
}

/// Both of LLVM's tools read all their input before they write.
fn pipe(program: &str, options: &[&str], input: &str) -> io::Result<String> {
    let failed = |why: String| io::Error::other(format!("{program} failed: {why}"));
    let mut command = Command::new(program);
    command.args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| failed(error.to_string()))?;
    child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()))?;
    let output = child.wait_with_output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(failed(String::from_utf8_lossy(&output.stderr).into_owned())),
    }
}
