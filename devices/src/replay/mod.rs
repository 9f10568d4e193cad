//! The program `egret-gpu-check`, which repeats the recordings that `scripts/gpu-bundle` makes.

mod benchmarks;
mod compare;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::description::Choice;
use crate::device::Device;
use crate::driver::Launch;
use crate::error::{Error, Result, refuse};
use crate::recording::{Recording, Step};

const USAGE: &str = "usage: egret-gpu-check FOLDER [cuda|vulkan[:N]]

Repeats the recordings in FOLDER on a device, the first of CUDA by default.
Exit status: 0 all results are right, 1 some are not, 2 nothing could be run.";

/// Runs the program on these arguments.
pub fn replay(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    let outcome = match &arguments[..] {
        _ if arguments.iter().any(|word| word == "--help" || word == "-h") => {
            println!("{USAGE}");
            return ExitCode::SUCCESS;
        }
        [folder] => run(folder.as_ref(), "cuda"),
        [folder, device] => run(folder.as_ref(), &device.to_string_lossy()),
        _ => Err(Error::new(USAGE)),
    };
    match outcome {
        Ok(is_right) => u8::from(!is_right).into(),
        Err(error) => {
            egret_ir::tell_line!("error: {error}");
            2.into()
        }
    }
}

/// Says whether all results are right.
fn run(folder: &Path, device: &str) -> Result<bool> {
    let choice: Choice = device.parse()?;
    let listed = std::fs::read_dir(folder.join("checks")).into_iter().flatten().flatten();
    let mut checks: Vec<PathBuf> = listed.map(|entry| entry.path()).collect();
    checks.sort();
    if checks.is_empty() {
        refuse!("there are no recordings in {}", folder.join("checks").display());
    }
    let mut device = Device::open(choice)?;
    println!("{choice}  {}", device.description());
    let mut failures = 0;
    for path in &checks {
        let outcome = read(path).and_then(|recording| check(&mut device, &recording));
        failures += usize::from(!report(&path.file_stem().unwrap_or_default().to_string_lossy(), outcome));
    }
    println!("{} of {} checks passed", checks.len() - failures, checks.len());
    let size = if device.description().is_software() { "small" } else { "large" };
    for (name, measure) in benchmarks::ALL {
        let path = folder.join(format!("benchmarks/{name}-{size}.recording"));
        failures += usize::from(!report(name, read(&path).and_then(|it| measure(&mut device, &it))));
    }
    Ok(failures == 0)
}

fn report(name: &str, outcome: Result<String>) -> bool {
    match &outcome {
        Ok(text) => println!("ok      {}: {text}", name.escape_debug()),
        Err(error) => println!("FAILED  {}: {error}", name.escape_debug()),
    }
    outcome.is_ok()
}

fn read(path: &Path) -> Result<Recording> {
    let file =
        std::fs::read(path).map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())));
    Recording::read(&file?)
}

/// A device with the kernels of one recording, and no buffers of another.
struct Player<'d> {
    device: &'d mut Device,
    first_kernel: usize,
}

impl<'d> Player<'d> {
    fn new(device: &'d mut Device, recording: &Recording) -> Result<Self> {
        let first_kernel = device.start_afresh()?;
        recording.kernels.iter().try_for_each(|kernel| device.load(kernel.clone()).map(drop))?;
        Ok(Self { device, first_kernel })
    }

    /// Leaves transfers to the caller.
    fn play(&mut self, step: &Step) -> Result<()> {
        match *step {
            Step::Allocate { bytes } => self.device.allocate(bytes).map(drop),
            Step::Free { buffer } => self.device.free(buffer),
            Step::Copy { to, from } => self.device.copy(to, from),
            Step::Fill { to, word } => self.device.fill(to, word),
            Step::Launch(ref launch) => self.device.launch(&Launch {
                kernel: launch.kernel.saturating_add(self.first_kernel),
                ..launch.clone()
            }),
            Step::Upload { .. } | Step::Download { .. } => Ok(()),
        }
    }
}

fn check(device: &mut Device, recording: &Recording) -> Result<String> {
    let (mut player, mut launches, mut values, mut inexact) = (Player::new(device, recording)?, 0, 0, 0);
    for step in &recording.steps {
        match *step {
            Step::Upload { to, data } => player.device.upload(to, recording.kept(data, to)?)?,
            Step::Download { from, element, data } => {
                let expected = recording.kept(data, from)?;
                let compared = compare::compare(&player.device.read(from, element)?, expected, element);
                inexact +=
                    compared.map_err(|error| Error::new(format!("after {launches} launches, {error}")))?;
                values += from.bytes / element.bytes().max(1);
            }
            _ => player.play(step)?,
        }
        launches += usize::from(matches!(step, Step::Launch(_)));
    }
    player.device.wait()?;
    Ok(format!("{launches} launches, {values} values, {inexact} of them rounded otherwise"))
}
