//! Runs a skill: its steps, its checks and its clean-up. No model is ever involved.

mod attempt;
mod checks;
mod conclude;
mod download;
mod http;
mod inputs;
mod observe;
mod perform;
mod pilot;
mod read;
mod runner;
mod session;

pub use attempt::Attempt;
pub use conclude::Attempted;
pub use pilot::{Pilot, Turn};
pub use runner::{Job, Mode, Runner};
