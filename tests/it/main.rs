//! Every integration test, in one binary. Each runs the `skillwatch` program as a user would.

mod alerts;
mod architecture;
mod bench;
mod channels;
mod daemon;
mod dashboard;
mod demo;
mod doctor;
mod drift;
mod files;
mod fleet;
mod heal;
mod import;
mod interop;
mod kills;
mod metrics;
mod models;
mod pr_lifecycle;
mod pull_request;
mod remote;
mod replay;
mod replicas;
mod stored;
mod suggestions;
mod support;
