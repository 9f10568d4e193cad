//! Times the programs of `bench/gpu` on random inputs, and checks samples of their results on the CPU.
//!
//! Their recordings have no data. A time is that of all work on the device between the uploads and the download.

use std::time::{Duration, Instant};

use super::Player;
use super::compare::is_close;
use crate::device::Device;
use crate::driver::Span;
use crate::error::{Result, refuse};
use crate::kernel::Element;
use crate::recording::{Recording, Step};

type Benchmark = fn(&mut Device, &Recording) -> Result<String>;

pub const ALL: [(&str, Benchmark); 2] = [("chain", chain), ("matmul", matmul)];

const SAMPLES: usize = 512;
const ROUNDS: usize = 5;
/// A round repeats the work for about this long, so that waiting for the device counts for little.
const ROUND: Duration = Duration::from_millis(50);

/// A program that has run once, and whose buffers are still there.
struct Run<'a> {
    player: Player<'a>,
    work: Vec<&'a Step>,
    inputs: Vec<(Span, Vec<u8>)>,
    output: Span,
}

impl<'a> Run<'a> {
    /// The program takes `count` inputs of the size of its result, in the order of their uploads.
    fn new(device: &'a mut Device, recording: &'a Recording, count: usize) -> Result<Self> {
        let (mut player, mut random) = (Player::new(device, recording)?, fastrand::Rng::with_seed(1));
        let (mut work, mut inputs, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for step in &recording.steps {
            match *step {
                Step::Upload { to, .. } => {
                    // Reading first checks the span, and that the host has room.
                    let mut data = player.device.read(to, Element::F32)?;
                    data.as_chunks_mut().0.fill_with(|| (random.f32() * 2.0 - 1.0).to_le_bytes());
                    player.device.upload(to, &data)?;
                    inputs.push((to, data));
                }
                Step::Download { from, .. } => outputs.push(from),
                Step::Free { .. } => {}
                Step::Allocate { .. } => player.play(step)?,
                _ => {
                    player.play(step)?;
                    work.push(step);
                }
            }
        }
        match outputs[..] {
            [output]
                if output.bytes >= 4 && inputs.iter().map(|it| it.0.bytes).eq(vec![output.bytes; count]) =>
            {
                Ok(Self { player, work, inputs, output })
            }
            _ => refuse!("the recording does not have {count} inputs and a result of one size"),
        }
    }

    fn elements(&self) -> usize {
        self.output.bytes as usize / 4
    }

    /// `expected` gives an element by its position, from the inputs.
    fn check(
        &mut self,
        tolerance: f64,
        expected: impl Fn(usize, &dyn Fn(usize, usize) -> f64) -> f64,
    ) -> Result<()> {
        let at = |data: &[u8], position: usize| f64::from(f32::from_le_bytes(data.as_chunks().0[position]));
        let (output, mut random) =
            (self.player.device.read(self.output, Element::F32)?, fastrand::Rng::with_seed(2));
        for position in (0..SAMPLES).map(|_| random.usize(..self.elements())).chain([0, self.elements() - 1])
        {
            let expected = expected(position, &|input, position| at(&self.inputs[input].1, position));
            if !is_close(at(&output, position), expected, tolerance) {
                refuse!("element {position} is {}, and not {expected}", at(&output, position));
            }
        }
        Ok(())
    }

    fn seconds(&mut self) -> Result<f64> {
        seconds(&mut self.player, |player| self.work.iter().try_for_each(|step| player.play(step)))
    }
}

/// The median time of `work`.
fn seconds(player: &mut Player, mut work: impl FnMut(&mut Player) -> Result<()>) -> Result<f64> {
    let mut time = |repeats: u32| {
        player.device.wait()?;
        let start = Instant::now();
        (0..repeats).try_for_each(|_| work(player))?;
        player.device.wait().map(|()| start.elapsed() / repeats)
    };
    let repeats = ROUND.div_duration_f64(time(1)?).clamp(1.0, 1000.0) as u32;
    let mut times = (0..ROUNDS).map(|_| time(repeats)).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[ROUNDS / 2].as_secs_f64())
}

fn against(ours: f64, theirs: f64, target: f64) -> String {
    let percent = 100.0 * ours / theirs;
    format!(
        "{percent:.1}%, which {} the target of {target}%",
        if percent >= target { "meets" } else { "MISSES" }
    )
}

fn chain(device: &mut Device, recording: &Recording) -> Result<String> {
    let mut run = Run::new(device, recording, 3)?;
    run.check(1e-5, |at, input| (input(0, at) * input(1, at) + input(2, at)).max(0.0) * 0.5 - input(0, at))?;
    let (bytes, from) = (run.output.bytes, run.inputs[0].0);
    let ours = 4.0 * bytes as f64 / run.seconds()? / 1e9;
    let to = Span::start_of(run.player.device.allocate(bytes)?, bytes);
    let copy = 2.0 * bytes as f64 / seconds(&mut run.player, |player| player.device.copy(to, from))? / 1e9;
    let (elements, share) = (run.elements(), against(ours, copy, 80.0));
    Ok(format!("{elements} floats at {ours:.1} GB/s, and a copy at {copy:.1} GB/s: {share}"))
}

fn matmul(device: &mut Device, recording: &Recording) -> Result<String> {
    let mut run = Run::new(device, recording, 2)?;
    let n = run.elements().isqrt();
    let Some(size) = u16::try_from(n).ok().filter(|_| n * n == run.elements()) else {
        refuse!("the recording's matrices are not square");
    };
    // Tight enough to tell factors that were rounded to TF32.
    let tolerance = 5e-4;
    let product = |at: usize, input: &dyn Fn(usize, usize) -> f64| {
        (0..n).map(|k| input(0, at / n * n + k) * input(1, k * n + at % n)).sum::<f64>()
    };
    run.check(tolerance, product)?;
    let rate = |seconds: f64| 2.0 * (n as f64).powi(3) / seconds / 1e9;
    let ours = rate(run.seconds()?);
    let bytes = run.output.bytes;
    run.output = Span::start_of(run.player.device.allocate(bytes)?, bytes);
    let a_b_c = [run.inputs[0].0, run.inputs[1].0, run.output].map(|span| span.buffer);
    if let Err(error) = run.player.device.makers_matmul(size, a_b_c) {
        return Ok(format!("{n} square at {ours:.1} GFLOP/s; not compared: {error}"));
    }
    if let Err(error) = run.check(tolerance, product) {
        refuse!("Egret's result is right, at {ours:.1} GFLOP/s, but in cuBLAS's, {error}");
    }
    let theirs = rate(seconds(&mut run.player, |player| player.device.makers_matmul(size, a_b_c))?);
    let share = against(ours, theirs, 50.0);
    Ok(format!(
        "{n} square at {ours:.1} GFLOP/s, and cuBLAS without tensor cores at {theirs:.1} GFLOP/s: {share}"
    ))
}
