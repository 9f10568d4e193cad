//! How long a strategy may go on.

use std::time::{Duration, Instant};

/// The clock is read once for this much work, which takes some tens of microseconds.
const WORK_PER_READING: u64 = 1 << 13;

/// A deadline, or an amount of work. Only the second gives the same answer on every machine.
///
/// A strategy finds a first answer whatever its budget, and spends the budget on better ones and on
/// proofs. A unit of work is about one visit to a node or an edge.
#[derive(Clone, Debug)]
pub struct Budget {
    deadline: Option<Instant>,
    limit: u64,
    spent: u64,
    next_reading: u64,
    is_late: bool,
}

impl Budget {
    /// No limit.
    pub fn unlimited() -> Self {
        Self::work(u64::MAX)
    }

    /// So many units of work.
    pub fn work(units: u64) -> Self {
        Self { deadline: None, limit: units, spent: 0, next_reading: 0, is_late: false }
    }

    /// So much time from now.
    pub fn time(duration: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(duration), ..Self::unlimited() }
    }

    /// Records work that was done.
    #[inline]
    pub fn spend(&mut self, units: usize) {
        self.spent = self.spent.saturating_add(units as u64);
        if self.spent >= self.next_reading {
            self.next_reading = self.spent.saturating_add(WORK_PER_READING);
            self.is_late = self.time_left().is_some_and(|left| left.is_zero());
        }
    }

    /// Whether it is time to answer. A deadline is noticed by [`Self::spend`].
    pub fn is_spent(&self) -> bool {
        self.is_late || self.spent >= self.limit
    }

    /// The time until the deadline, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The work that is left, which is vast if work is not what is limited.
    pub fn work_left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }

    /// Runs `step` on at most `units` of this budget.
    pub(crate) fn share<T>(&mut self, units: u64, step: impl FnOnce(&mut Self) -> T) -> T {
        let limit = self.limit;
        self.limit = limit.min(self.spent.saturating_add(units));
        let result = step(self);
        self.limit = limit;
        result
    }
}
