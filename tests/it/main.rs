//! Every integration test, in one binary. Each runs the `skillwatch` program as a user would.

mod architecture;
mod bench;
mod daemon;
mod demo;
mod drift;
mod files;
mod heal;
mod interop;
mod models;
mod pull_request;
mod replay;
mod support;
