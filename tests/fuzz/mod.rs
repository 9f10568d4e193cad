//! Gives each parser damaged copies of the project's own files.
//!
//! It must not panic, overflow its stack or hang; each error must have a place; and what it accepts must print
//! and read back. `EGRET_SEEDS=N` tries N times as many, and `EGRET_FIRST_SEED=N` other ones. Start reading at [`fuzz`].

mod data;
mod finds;
mod mlir;
mod mutate;
mod rules;
mod samples;

use std::collections::BTreeMap;
use std::os::unix::fs::FileExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use egret_ir::{Diagnostics, Source};
use fastrand::Rng;

/// A case takes milliseconds.
const HANG: Duration = Duration::from_secs(60);

/// What the command has.
const STACK_SIZE: usize = 256 << 20;

/// A text to damage, and the checker of its damaged copies.
type Prepared = (String, Box<dyn Fn(&str) -> bool>);

/// How many damaged copies are made of one prepared sample.
const COPIES: u64 = 10;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |number| number.parse().unwrap())
}

/// Gives `count` damaged `samples` to `check`, which says whether it accepts one, and panics at a fault.
fn fuzz(name: &'static str, count: u64, samples: Vec<String>, check: fn(&str) -> bool) {
    fuzz_prepared(name, count, samples, move |sample| (sample.to_owned(), Box::new(check)));
}

/// A case is in `target/tmp/fuzz/NAME` while it runs, so one that ends the process can be found. The first case
/// of each fault stays beside it.
fn fuzz_prepared(
    name: &'static str,
    count: u64,
    samples: Vec<String>,
    prepare: impl Fn(&str) -> Prepared + Send + 'static,
) {
    let current = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz").join(name);
    std::fs::create_dir_all(current.parent().unwrap()).unwrap();
    let (first, rounds) = (setting("EGRET_FIRST_SEED", 0), count * setting("EGRET_SEEDS", 1) / COPIES);
    let ((sender, outcomes), file) = (mpsc::channel(), std::fs::File::create(&current).unwrap());
    let work = move || {
        for seed in first..first + rounds {
            let random = &mut Rng::with_seed(seed);
            let (sample, check) = prepare(random.choice(&samples).unwrap());
            for _ in 0..COPIES {
                let donor = random.choice(&samples).unwrap();
                let case = mutate::mutate(&sample, donor, random);
                file.write_all_at(case.as_bytes(), 0).and_then(|()| file.set_len(case.len() as u64)).unwrap();
                let outcome = catch_unwind(AssertUnwindSafe(|| check(&case)));
                sender.send(outcome.map_err(|panic| (kind_of(&*panic), seed, case))).unwrap();
            }
        }
    };
    let worker = std::thread::Builder::new().name(name.into()).stack_size(STACK_SIZE).spawn(work).unwrap();
    let (mut tally, mut faults) = ([0; 2], BTreeMap::new());
    loop {
        match outcomes.recv_timeout(HANG) {
            Ok(Ok(is_accepted)) => tally[usize::from(is_accepted)] += 1,
            Ok(Err((kind, seed, case))) => {
                let path = current.with_extension(format!("{seed}.{}", faults.len()));
                faults.entry(kind).or_insert_with(|| std::fs::write(&path, case).map(|()| path).unwrap());
            }
            Err(RecvTimeoutError::Timeout) => panic!("{} hangs", current.display()),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    worker.join().unwrap();
    println!("{name}: {} refused, {} accepted", tally[0], tally[1]);
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(tally[0] > 0 && tally[1] > 0, "the damage is too light or too heavy");
}

/// The start of a panic's message, without its numbers.
fn kind_of(panic: &(dyn std::any::Any + Send)) -> String {
    let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref().map(String::as_str));
    message
        .unwrap_or_default()
        .chars()
        .take_while(|&it| it != '\n')
        .filter(|it| !it.is_numeric())
        .take(80)
        .collect()
}

fn source(text: &str) -> Source {
    Source::new("damaged", text)
}

/// The value, or else `None` once each error has shown its place.
#[track_caller]
fn placed<T>(outcome: Result<T, impl Into<Diagnostics>>) -> Option<T> {
    let errors = match outcome {
        Ok(value) => return Some(value),
        Err(errors) => errors.into(),
    };
    for error in errors.as_slice() {
        assert!(error.line_and_column().is_some() && !error.to_string().is_empty(), "no place: {error}");
    }
    None
}
