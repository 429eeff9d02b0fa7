//! skillwatch replays browser skills on a schedule, heals them when a site changes, and alerts when
//! a site breaks. `docs/architecture.md` maps the modules.

mod author;
mod browser;
mod cli;
mod config;
mod daemon;
mod demo;
mod diagnose;
mod forge;
mod heal;
mod incident;
mod job;
mod llm;
mod matching;
mod notify;
mod propose;
mod replay;
mod run;
mod schedule;
mod secret;
mod skill;
mod store;
mod telemetry;
mod text;
mod web;
mod writes;

pub use cli::main;
