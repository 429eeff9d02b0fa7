//! `serve`: keeps the skills up to date, runs monitors when they are due, and delivers alerts.
//!
//! Each service owns its state, and names the others that it needs. `wiring` puts them together.

mod alerts;
mod audience;
mod catalog;
mod catch_up;
mod checks;
mod claims;
mod cluster;
mod disk;
mod errors;
mod heals;
mod keyed_semaphore;
mod lifecycle;
mod metrics;
mod network;
mod recovery;
mod runner;
mod scheduler;
mod supervisor;
mod sync;
mod system_alerts;
mod tasks;
mod wiring;

pub use heals::LiveRecord;
pub use wiring::Daemon;
