//! Waits for a result that may still be on its way, though the page has settled.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::grading::Grade;
use super::lessons::Guess;
use super::pass::{Progress, Search};
use super::query::Query;
use crate::replay::{Attempt, StepCursor};
use crate::run::Halt;

const RECHECK: Duration = Duration::from_millis(300);
const LATE_MS: u64 = 2500;

impl Search<'_> {
    /// For a wait or a read of what a press brought up, if the step has a `timeout` of its own or
    /// the page polls, and for any step whose element was long in coming when green.
    /// To look through menus first could take the result off the page.
    pub(super) async fn linger(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
    ) -> Result<Option<Progress>, Halt> {
        let green = self.green_of_last_press();
        let was_late = self.green(cursor).is_some_and(|it| {
            it.duration_ms > LATE_MS
                && it.element().is_some_and(|it| it.followed_press == Some(true))
        });
        let is_its_result = (cursor.step.action.is_passive() || was_late)
            && green.is_some_and(|it| it.wrote() || it.revealed_in_place());
        if !is_its_result || !self.begin_try(cursor, "linger") {
            return Ok(None);
        }
        let polls = !attempt.page()?.ticking(Instant::now()).await?.polls.is_empty();
        if !polls && !was_late && cursor.step.timeout.is_none() {
            return Ok(None);
        }
        let (deadline, mut shown) = (attempt.deadline(cursor.step), attempt.shown_text().await);
        while Instant::now() < deadline {
            sleep(RECHECK).await;
            let before = std::mem::replace(&mut shown, attempt.shown_text().await);
            if before != shown && self.shows(attempt, cursor, Grade::Likely).await? {
                return Ok(Some(Progress::LookAgain));
            }
        }
        query.forget();
        self.pass.vain_waits.push(Guess::new(cursor, "linger".into(), false));
        Ok(None)
    }
}
