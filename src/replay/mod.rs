//! Runs a skill: its steps, its checks and its clean-up. Only a `judge` check calls a model.

mod attempt;
mod baseline;
mod begin;
mod checks;
mod conclude;
mod download;
mod driver;
mod film;
mod http;
mod identity;
mod inputs;
mod judge;
mod measures;
mod naming;
mod near;
mod observe;
mod outline;
mod pace;
mod perform;
mod read;
mod sequence;
mod services;
mod session;
mod take_over;
mod turns;
mod values;

pub use attempt::Attempt;
pub use conclude::Attempted;
pub use driver::{Plain, StepCursor, StepDriver};
pub use judge::Evidence;
pub use naming::{generalize, renders_as};
pub use outline::Outline;
pub use services::{Job, Mode, Services};
pub use session::KeySource;
pub use take_over::{Handover, Help};
pub use turns::{AccountLock, Quota};
