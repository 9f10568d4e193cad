//! Hunts for what `egret opt` gets wrong. `docs/hunt.md` describes the campaign.
//!
//! The optimiser is a program of its own here, so that a crash or a hang ends only that. A [`Hunter`]
//! gives it a batch of cases at a time, and takes the batch apart only if that fails.

mod evaluate;
mod functions;
mod generate;
mod optimiser;
mod process;
mod programs;
mod tally;

pub use generate::{Family, prelude};
pub use optimiser::Hunter;
pub use tally::{Fault, Find, Tally};

/// A failure of the hunt itself, such as a missing tool. What the optimiser gets wrong is a [`Find`].
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
