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
mod monitors;
mod names;
mod navigation;
mod reading;
mod recovery;
mod reuse;
mod secrets;
mod service;
pub mod stage;
mod suite;
mod targets;
mod templates;
