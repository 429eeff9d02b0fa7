//! A page may show a change before the server has taken it, and may never take that back.

use tokio::time::Instant;

use super::attempt::Attempt;
use super::checks::RECHECK;
use super::failed_requests::{LONGEST_BACK_OFF, is_about_the_values, newly_failed};
use crate::browser::Sent;
use crate::matching::Topic;
use crate::run::{Fingerprint, Halt, Request, RequestKind, Trouble};
use crate::skill::Contract;
use crate::writes::RequestPrint;

impl Attempt<'_> {
    /// Once the checks have held.
    pub(super) async fn refuse_lost_write(
        &self,
        contract: &Contract,
        deadline: Instant,
    ) -> Result<(), Halt> {
        self.await_last_write(contract, deadline).await?;
        let end_of_retries = deadline.min(Instant::now() + LONGEST_BACK_OFF);
        loop {
            // In this order, so that a write which ends in between is seen.
            let is_open = self.awaits_an_answer();
            let lost = self.lost_write().or_else(|| self.lost_preflight());
            if lost.is_none() && !is_open || Instant::now() >= end_of_retries {
                return lost.map_or(Ok(()), |trouble| Err(trouble.into()));
            }
            tokio::time::sleep(RECHECK).await;
        }
    }

    /// A write that green runs saw unanswered too is held open on purpose.
    fn awaits_an_answer(&self) -> bool {
        let is_held_open = |write: &Sent| {
            let mut green = self.mode.baseline.values().flat_map(|it| &it.writes);
            green.any(|it| it.goes_as(&write.request) && it.status.is_none())
        };
        self.sent().iter().any(|it| it.is_deed() && it.is_pending && !is_held_open(it))
    }

    /// A script's write that passing runs saw succeed, and that has failed with nothing to show for it.
    fn lost_write(&self) -> Option<Trouble> {
        let sent = self.sent();
        let is_lost = |write: &&Sent| {
            let request = &write.request;
            let is_refused = request.status >= Some(400) && !is_about_the_values(request);
            let green = self.mode.baseline.values().flat_map(|it| &it.writes);
            let green: Vec<_> = green.filter(|it| it.goes_as(request)).collect();
            // What a tab or a menu sends is a report of its use.
            let only_opens =
                self.green_at(write.step).and_then(Fingerprint::element).is_some_and(|it| it.opens);
            (is_refused || write.error.is_some())
                && green.iter().any(|it| it.succeeded())
                && green.iter().all(|it| it.status < Some(400))
                && !only_opens
                && !sent.iter().any(|it| makes_up_for(write, it) && !self.signs_out(it))
                && !self.has_new_data_beside(write)
        };
        sent.iter()
            .filter(|it| it.is_deed() && it.kind == RequestKind::Fetch)
            .find(is_lost)
            .map(newly_failed)
    }

    fn green_at(&self, step: usize) -> Option<&Fingerprint> {
        self.mode.baseline.get(&self.performed.get(step)?.key)
    }

    fn signs_out(&self, write: &Sent) -> bool {
        self.green_at(write.step).and_then(Fingerprint::element).is_some_and(Topic::signs_out)
    }

    /// The browser asks another origin before it sends a write there, and sends none if that fails.
    fn lost_preflight(&self) -> Option<Trouble> {
        let (sent, requests) = (self.sent(), self.traffic.lock().requests());
        let is_lost = |asked: &&Request| {
            let green = self.green_at(asked.step);
            asked.method == "OPTIONS"
                && asked.is_server_failure()
                && green.is_some_and(|it| it.asked_writes().any(RequestPrint::succeeded))
                && !sent.iter().any(|it| it.step >= asked.step && it.is_deed())
        };
        let asked = requests.iter().find(is_lost)?;
        Some(Trouble::Unreachable(format!("{asked}, so the write was not sent")))
    }

    /// As a search's results are beside its log. The page's result may rest on those.
    fn has_new_data_beside(&self, write: &Sent) -> bool {
        let (masker, requests) = (self.masker(), self.traffic.lock().requests());
        let is_new =
            |it: &Request| !requests.iter().any(|old| old.step < it.step && old.url == it.url);
        requests.iter().any(|it| {
            it.step == write.step
                && it.method == "GET"
                && matches!(it.kind, RequestKind::Fetch | RequestKind::Page)
                && it.succeeded()
                && is_new(it)
                && (!write.request.carries_an_input() || masker.text(&it.url).contains("{{"))
        })
    }
}

/// As a retry does, or the message that is sent after its draft. A report that lacks the inputs says
/// nothing of a write that has them.
fn makes_up_for(write: &Sent, other: &Sent) -> bool {
    other.step >= write.step
        && other.is_deed()
        && other.request.succeeded()
        && other.error.is_none()
        && (other.request.carries_an_input() || !write.request.carries_an_input())
}
