//! Which matches are applied, and when. The engine for functions and that for bare terms share this.
//!
//! A scheduler only picks among rewrites that are right, so none can make a result wrong. It holds no
//! state: the engine keeps each rule's history and hands it over in a [`Turn`], so threads can share one.

use rustc_hash::FxHashMap;

/// A rule's turn in a round.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Turn<'a> {
    /// The rule's name.
    pub rule: &'a str,
    /// The round, from 0.
    pub round: usize,
    /// How often the rule has been put off in this saturation.
    pub postponements: u32,
}

/// What to do with a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// Add the right side, and keep the left.
    Add,
    /// Add the right side, and forget the left.
    Replace,
    /// Leave it.
    Skip,
}

/// Decides which matches are applied, and when. By default all are, at once.
pub trait Scheduler: Sync {
    /// With more new matches than this, the rule applies none and is put off. They are not lost.
    fn match_limit(&self, _turn: Turn) -> usize {
        usize::MAX
    }

    /// In how many rounds a rule that is put off has its next turn. It comes sooner if no other rule
    /// has anything to add.
    fn pause(&self, _turn: Turn) -> usize {
        1
    }

    /// What to do with one match. `saving` works out how much cheaper its right side is than its left.
    fn choose(&self, _turn: Turn, _saving: &dyn Fn() -> f64) -> Choice {
        Choice::Add
    }
}

/// Applies every match in every round.
#[derive(Clone, Copy, Debug)]
pub struct Simple;

impl Scheduler for Simple {}

/// Puts off a rule with many matches, such as associativity, so that it does not crowd out the rest.
/// Both numbers double each time.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    /// The first [`Scheduler::match_limit`].
    pub matches: usize,
    /// The first [`Scheduler::pause`].
    pub rounds: usize,
}

impl Backoff {
    /// 1000 matches and 5 rounds, as in egg.
    pub const DEFAULT: Self = Self { matches: 1000, rounds: 5 };
}

impl Scheduler for Backoff {
    fn match_limit(&self, turn: Turn) -> usize {
        self.matches.saturating_mul(2usize.saturating_pow(turn.postponements))
    }

    fn pause(&self, turn: Turn) -> usize {
        self.rounds.saturating_mul(2usize.saturating_pow(turn.postponements))
    }
}

/// Takes a rewrite only if it is cheaper, and forgets the old term. The command calls it `greedy`.
#[derive(Clone, Copy, Debug)]
pub struct Destructive;

impl Scheduler for Destructive {
    fn choose(&self, _: Turn, saving: &dyn Fn() -> f64) -> Choice {
        if saving() > 0.0 { Choice::Replace } else { Choice::Skip }
    }
}

#[derive(Clone, Copy, Default)]
struct History {
    postponements: u32,
    next_round: usize,
}

/// A scheduler and the history of one saturation, for the engines. A rule has a number and a name.
pub struct Agenda<'a> {
    /// The scheduler.
    pub scheduler: &'a dyn Scheduler,
    round: usize,
    histories: FxHashMap<usize, History>,
}

impl<'a> Agenda<'a> {
    /// Before the first round.
    pub fn new(scheduler: &'a dyn Scheduler) -> Self {
        Self { scheduler, round: 0, histories: FxHashMap::default() }
    }

    /// If the last round changed nothing, all pauses end.
    pub fn begin_round(&mut self, round: usize, is_idle: bool) {
        self.round = round;
        if is_idle {
            self.histories.values_mut().for_each(|history| history.next_round = round);
        }
    }

    /// The rule's turn in this round; `None` while it pauses.
    pub fn turn<'n>(&self, number: usize, rule: &'n str) -> Option<Turn<'n>> {
        let History { postponements, next_round } = self.histories.get(&number).copied().unwrap_or_default();
        (next_round <= self.round).then_some(Turn { rule, round: self.round, postponements })
    }

    /// Puts the rule off.
    pub fn postpone(&mut self, number: usize, turn: Turn) {
        let next_round = self.round.saturating_add(self.scheduler.pause(turn).max(1));
        self.histories
            .insert(number, History { postponements: turn.postponements.saturating_add(1), next_round });
    }
}
