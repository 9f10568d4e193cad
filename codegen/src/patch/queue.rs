//! Jobs that the calling thread hands out and collects, and does itself while it would have to wait.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

pub(super) struct Queue<'a, Job, Done> {
    work: &'a (dyn Fn(Job) -> Done + Sync),
    new_jobs: Sender<(usize, Job)>,
    jobs: &'a Mutex<Receiver<(usize, Job)>>,
    results: Receiver<(usize, std::thread::Result<Done>)>,
    /// What was done before it was asked for.
    early: FxHashMap<usize, Done>,
}

/// Runs `lead`, while `count` other threads of rayon's current pool do the `work` that it hands out.
pub(super) fn with_helpers<Job: Send, Done: Send>(
    count: usize,
    work: impl Fn(Job) -> Done + Sync,
    lead: impl FnOnce(&mut Queue<Job, Done>),
) {
    let ((new_jobs, jobs), (new_results, results)) = (channel(), channel());
    let (jobs, work) = (&Mutex::new(jobs), &work);
    rayon::in_place_scope(|scope| {
        for new_results in std::iter::repeat_n(new_results, count) {
            scope.spawn(move |_| {
                let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).recv();
                while let Ok((number, job)) = next() {
                    _ = new_results.send((number, catch_unwind(AssertUnwindSafe(|| work(job)))));
                }
            });
        }
        lead(&mut Queue { work, new_jobs, jobs, results, early: FxHashMap::default() });
    });
}

impl<Job, Done> Queue<'_, Job, Done> {
    pub fn start(&self, number: usize, job: Job) {
        _ = self.new_jobs.send((number, job));
    }

    /// The result of a job that was started.
    pub fn finish(&mut self, wanted: usize) -> Done {
        loop {
            if let Some(done) = self.early.remove(&wanted) {
                return done;
            }
            // A helper that holds the lock is waiting for a job, or taking one.
            let spare = || self.jobs.try_lock().ok()?.try_recv().ok();
            let own = || spare().map(|(number, job)| (number, Ok((self.work)(job))));
            let (number, done) = (self.results.try_recv().ok().or_else(own))
                .unwrap_or_else(|| self.results.recv().expect("a helper has the job"));
            self.early.insert(number, done.unwrap_or_else(|panic| resume_unwind(panic)));
        }
    }
}
