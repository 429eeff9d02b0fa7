//! Replay in real Chromium, against sites on loopback.

mod actions;
mod causes;
mod contracts;
mod fields;
mod files;
mod frames;
mod guards;
mod http;
mod jobs;
mod limits;
mod messages;
mod monitors;
mod names;
mod navigation;
mod presence;
mod reading;
mod recovery;
mod reuse;
mod secrets;
mod seen;
mod service;
mod settling;
pub mod stage;
mod suite;
mod targets;
mod templates;
mod wiring;
