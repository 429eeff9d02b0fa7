//! Every integration test, in one binary. Each runs the `skillwatch` program as a user would.

mod replay;
mod support;
