//! Cuts the seeds into batches, runs those that the log lacks, and logs each as it ends.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use egret_hunt::Family::{self, *};
use egret_hunt::{Hunter, Result, Tally, prelude};
use serde::{Deserialize, Serialize};

use crate::{Args, finds, report};

/// That of the lines of the log.
const VERSION: u32 = 1;

/// The seeds of a batch, for functions and for programs. A seed's batch gives it its family and its options.
const FUNCTIONS: u64 = 250;
const PROGRAMS: u64 = 40;

/// The batches take these in turn. Their numbers share no factor, so each family meets all options.
const FAMILIES: [Family; 19] = [
    Shapes, Flow, Memory, Vectors, Shapes, Flow, Floats, Lanes, Shapes, Flow, Memory, Vectors, Shapes, Flow,
    Scalable, Shapes, Flow, Lanes, Shapes,
];
const OPTIONS: [&str; 13] = [
    "",
    "--target x86-64",
    "",
    "--target aarch64",
    "--disable-rules *",
    "",
    "--target riscv64 --extractor tree",
    "--no-search --seed 1",
    "--target nvptx",
    "",
    "--scheduler backoff --extractor auto",
    "--target amdgpu --scheduler greedy",
    "--node-limit 60 --iter-limit 2",
];

/// A line of the log.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    version: u32,
    pub is_of_programs: bool,
    pub seeds: Range<u64>,
    pub family: String,
    pub options: Vec<String>,
    pub build: String,
    pub tally: Tally,
}

/// A last line without its end was cut short, and its batch is run again.
fn read_log(path: &Path) -> Result<Vec<Batch>> {
    let mut log = std::fs::File::options().read(true).append(true).create(true).open(path)?;
    let text = std::io::read_to_string(&mut log)?;
    let whole = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
    log.set_len(whole.len() as u64)?;
    let batch = |(line, number): (&str, usize)| {
        let batch = serde_json::from_str::<Batch>(line).ok().filter(|batch| batch.version == VERSION);
        batch.ok_or_else(|| format!("{}:{number}: this is no line of a hunt's log", path.display()).into())
    };
    whole.lines().zip(1..).map(batch).collect()
}

/// The runs of `seeds` that lie in one batch and in nothing that is `done`.
fn pending(seeds: Range<u64>, size: u64, mut done: Vec<Range<u64>>) -> impl Iterator<Item = Range<u64>> {
    done.sort_by_key(|it| it.start);
    let mut next = seeds.start;
    std::iter::from_fn(move || {
        let start = done.iter().fold(next, |start, it| if it.contains(&start) { it.end } else { start });
        let limits = done.iter().map(|it| it.start).filter(|&it| it > start);
        next = limits.fold((start - start % size).saturating_add(size).min(seeds.end), u64::min).max(start);
        (start < next).then_some(start..next)
    })
}

/// Every other function gets a block that never runs, so that the optimiser takes it for a large one.
fn case(family: Family, seed: u64) -> String {
    let text = family.function(seed);
    match text.strip_suffix("}\n").filter(|_| seed.is_multiple_of(2)) {
        Some(open) => format!("{open}aside:\n{}  unreachable\n}}\n", "  call void (...) @use()\n".repeat(24)),
        None => text,
    }
}

fn examine(hunter: &Hunter, args: &Args, is_of_programs: bool, seeds: Range<u64>) -> Result<Batch> {
    let (number, mut hunter) =
        (seeds.start / if is_of_programs { PROGRAMS } else { FUNCTIONS }, hunter.clone());
    if hunter.options.is_empty() {
        hunter.options =
            OPTIONS[number as usize % OPTIONS.len()].split_whitespace().map(str::to_owned).collect();
    }
    let (family, tally) = if is_of_programs {
        ("Csmith".to_owned(), hunter.programs(seeds.clone())?)
    } else {
        let family = FAMILIES[number as usize % FAMILIES.len()];
        let cases: Vec<String> = seeds.clone().map(|seed| case(family, seed)).collect();
        (format!("{family:?}"), hunter.functions(&prelude(number % 3 == 2), &cases)?)
    };
    tally.finds.iter().try_for_each(|find| finds::keep(&hunter, find, &args.folder, args.reduce))?;
    let (options, build) = (hunter.options, args.build.clone());
    Ok(Batch { version: VERSION, is_of_programs, seeds, family, options, build, tally })
}

/// Says whether the log is free of finds.
pub fn run(hunter: &Hunter, args: &Args) -> Result<bool> {
    std::fs::create_dir_all(&args.folder).map_err(|error| format!("{}: {error}", args.folder.display()))?;
    let path = args.folder.join("log.jsonl");
    let (done, log) = (read_log(&path)?, Mutex::new(std::fs::File::options().append(true).open(&path)?));
    let (functions, programs) = match (args.functions.clone(), args.programs.clone()) {
        (None, None) => (0..100_000, 0..3000),
        (functions, programs) => (functions.unwrap_or_default(), programs.unwrap_or_default()),
    };
    let of_kind = |(is_of_programs, seeds, size)| {
        let done = done.iter().filter(|it| it.is_of_programs == is_of_programs).map(|it| it.seeds.clone());
        pending(seeds, size, done.collect()).map(move |seeds| (is_of_programs, seeds))
    };
    let queue =
        Mutex::new([(false, functions, FUNCTIONS), (true, programs, PROGRAMS)].into_iter().flat_map(of_kind));
    let work = || -> Result<()> {
        while let Some((is_of_programs, seeds)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            let batch = examine(hunter, args, is_of_programs, seeds)?;
            eprintln!("{}", report::line(&batch));
            let line = serde_json::to_string(&batch)? + "\n";
            log.lock().map_err(|_| "another thread failed")?.write_all(line.as_bytes())?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        // The validator recurses as deep as its terms are.
        let start = |_| std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work);
        let workers: Vec<_> = (0..args.jobs.get()).map(start).collect::<std::io::Result<_>>()?;
        workers
            .into_iter()
            .try_for_each(|it| it.join().unwrap_or_else(|_| Err("the hunt itself panicked".into())))
    })?;
    let all = read_log(&path)?;
    print!("{}", report::summary(&all));
    Ok(all.iter().all(|batch| batch.tally.finds.is_empty()))
}
