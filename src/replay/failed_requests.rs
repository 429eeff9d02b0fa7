//! Keeps a run from passing on checks that hold though one of its requests has failed.

use std::time::Duration;

use tokio::time::Instant;

use super::attempt::Attempt;
use super::checks::StandsFor;
use super::driver::StepCursor;
use crate::browser::{Context, Sent};
use crate::run::{Halt, Request, RequestKind, Trouble};
use crate::skill::{Check, Contract, Subject, Test};
use crate::writes::RequestPrint;

pub(super) const LONGEST_BACK_OFF: Duration = Duration::from_secs(5);

impl Attempt<'_> {
    /// A page whose data has failed may try again, and show its error only when it gives up.
    pub(super) fn may_yet_show_an_error(&self, contract: &Contract) -> bool {
        let lacks_text =
            |it: &Check| matches!((&it.subject, &it.test), (Subject::Page(_), Test::Lacks(_)));
        // Many healthy pages get a 404 or a 401, so one counts only where green runs had none.
        let is_news = |it: &Request| match it.is_server_failure() {
            true => !self.harmless_failures().contains(&it.signature()),
            false => {
                !self.mode.baseline.is_empty() && !it.has_status_of_one(&self.harmless_failures())
            }
        };
        let began = self.traffic.lock().began.unwrap_or_else(Instant::now);
        let may_be_retried = |it: &&Request| {
            let ended = Duration::from_millis(it.start_ms + it.duration_ms.unwrap_or_default());
            it.kind == RequestKind::Fetch && began.elapsed() < ended + LONGEST_BACK_OFF
        };
        let failures = || self.traffic.lock().failures();
        contract.expect.iter().any(lacks_text)
            && failures().iter().filter(may_be_retried).any(is_news)
    }

    /// An error page lacks whatever it is told to lack, and may have the site's own header.
    pub(super) fn refuse_error_page(&self, contract: &Contract) -> Result<(), Halt> {
        let is_answer_checked = contract.checks_status()
            && self.last_answer.as_ref().is_some_and(|it| it.stands_for == StandsFor::Status);
        match self.browser.as_ref().and_then(Context::status) {
            Some(status @ 400..500) if is_answer_checked => Err(Trouble::Status(status).into()),
            Some(status @ (429 | 500..)) if is_answer_checked || !contract.checks_status() => {
                Err(Trouble::Unreachable(format!("the final page answered {status}")).into())
            }
            _ => Ok(()),
        }
    }

    /// A flow may walk on from the error page of a form, to a page that passes the checks. One that
    /// looks at that page, or ends on it, has judged it.
    pub(super) fn refuse_lost_form(&self, contract: &Contract) -> Result<(), Halt> {
        let sent = self.sent();
        let forms = || sent.iter().filter(|it| it.is_deed() && it.kind == RequestKind::Page);
        let is_lost = |form: &&Sent| {
            let green =
                self.performed.get(form.step).and_then(|it| self.mode.baseline.get(&it.key));
            let worked = |other: &RequestPrint| other.goes_as(&form.request) && other.succeeded();
            form.request.status >= Some(400)
                && (!is_about_the_values(&form.request) || contract.checks_status())
                && green.is_some_and(|it| it.writes.iter().any(worked))
                && self.performed.get(form.step + 1).is_some_and(|next| !next.is_passive)
                && !forms().any(|later| later.step > form.step && worked(&later.request))
        };
        forms().find(is_lost).map_or(Ok(()), |form| Err(newly_failed(form).into()))
    }

    /// As `refuse_lost_form`, for a page that was opened. A 401 or 403 may be a page to sign in on.
    pub(super) fn refuse_lost_page(&self) -> Result<(), Halt> {
        let failures = self.traffic.lock().failures();
        let is_lost = |page: &&Request| {
            let Some([step, later @ ..]) = self.performed.get(page.step..) else { return false };
            let green = self.mode.baseline.get(&step.key);
            let is_walked_on = later
                .first()
                .is_some_and(|next| !next.is_passive && next.record.result != "skipped");
            // A heal tries one step in several ways.
            let is_last_try = later.iter().all(|it| it.key != step.key);
            matches!(page.status, Some(404 | 410 | 500..))
                && page.kind == RequestKind::Page
                && page.method == "GET"
                && green.is_some_and(|it| !page.has_status_of_one(&it.harmless_failures))
                && is_walked_on
                && is_last_try
        };
        let Some(page) = failures.iter().find(is_lost) else { return Ok(()) };
        Err(Trouble::BadValue(format!("{page}, and opened in the last passing run")).into())
    }

    /// An error page also lacks the draft that an optional step of the clean-up would remove.
    pub(super) fn refuse_skip_on_error_page(&mut self, cursor: StepCursor) -> Result<(), Halt> {
        let was_skipped = self.performed.last().is_some_and(|it| it.record.result == "skipped");
        match self.browser.as_ref().and_then(Context::status) {
            Some(status @ (429 | 500..))
                if was_skipped && !cursor.skill.contract.checks_status() =>
            {
                self.end_record("failed");
                Err(Trouble::Unreachable(format!("the page answered {status}")).into())
            }
            _ => Ok(()),
        }
    }
}

/// A flow may expect these, as in "already subscribed".
pub(super) fn is_about_the_values(write: &RequestPrint) -> bool {
    matches!(write.status, Some(400 | 409 | 422))
}

pub(super) fn newly_failed(Sent { request, error, .. }: &Sent) -> Trouble {
    let fate = match error {
        Some(error) => format!("failed with {error}"),
        None => format!("answered {}", request.status.unwrap_or_default()),
    };
    Trouble::BadValue(format!("{request} {fate}, and succeeded in the last passing run"))
}
