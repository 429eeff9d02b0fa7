//! An error in background work has no caller to go to.

use anyhow::Result;

pub fn report(work: &str, result: Result<()>) {
    if let Err(error) = result {
        tracing::error!(error = format!("{error:#}"), "{work} failed");
    }
}
