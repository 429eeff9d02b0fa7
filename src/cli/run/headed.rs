//! Keeps the window open where a run has failed.

use std::time::Duration;

use futures::future::BoxFuture;

use crate::cli::{ask, progress};
use crate::replay::{Attempt, StepDriver};
use crate::run::Failure;

/// With the longest that it waits.
pub struct StaysAtAFailure(pub Duration);

impl StepDriver for StaysAtAFailure {
    fn before_clean_up<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        failure: Option<&'a Failure>,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            let (Some(failure), Ok(page)) = (failure, attempt.page()) else { return };
            progress::line(&format!(
                "{failure}\n  The window stays open. Press Enter here to go on."
            ));
            tokio::select! {
                Some(_) = ask::line("") => {}
                () = page.closed() => {}
                () = tokio::time::sleep(self.0) => {}
            }
        })
    }
}
