//! Runs a skill: its steps, its checks and its clean-up. Only a `judge` check calls a model.

mod attempt;
mod checks;
mod conclude;
mod download;
mod film;
mod http;
mod inputs;
mod judge;
mod observe;
mod perform;
mod pilot;
mod read;
mod runner;
mod session;
mod take_over;
mod values;

pub use attempt::Attempt;
pub use conclude::Attempted;
pub use judge::Evidence;
pub use pilot::{Pilot, Plain, Turn};
pub use runner::{Job, Mode, Runner};
pub use take_over::{Handover, Help};
