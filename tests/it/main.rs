//! Every integration test, in one binary. Each runs the `skillwatch` program as a user would.

mod bench;
mod drift;
mod interop;
mod pull_request;
mod replay;
mod support;
