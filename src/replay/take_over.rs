//! A run that, where it gets stuck, lends its browser to a person and waits for them.

use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use futures::future::BoxFuture;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::attempt::Attempt;
use super::driver::{StepCursor, StepDriver};
use super::services::{Job, Mode, Services};
use super::turns::Quota;
use crate::browser::{Loan, Screen};
use crate::run::{Halt, PageFacts, Report, Trouble};
use crate::skill::{Action, Part, Skill, Step};

/// Between a run and the person who stands by for it.
#[derive(Clone)]
pub struct Handover {
    /// Who they are.
    pub holder: String,
    /// While the browser is theirs.
    pub screen: watch::Sender<Option<Screen>>,
    /// They hand it back, or have gone.
    pub done: CancellationToken,
}

struct Lender<'a> {
    handover: &'a Handover,
    limit: Duration,
    help: Help,
}

/// What a person did in a run.
#[derive(Clone, Copy, PartialEq)]
pub enum Help {
    None,
    HadTheBrowser,
    Typed,
}

impl Services {
    /// It teaches the healer nothing, as a person may have done part of it. For a prose skill, the
    /// person gets the start page, and the run ends there.
    pub async fn run_with_help(&self, job: &Job, handover: &Handover) -> Result<(Report, Help)> {
        let baseline = &self.baseline(job).await?.0;
        let mode = Mode::steered(baseline, Quota::TakeOvers);
        let limit = self.settings.limits.take_over;
        let mut lender = Lender { handover, limit, help: Help::None };
        let mut report =
            self.attempt(job, mode, &mut lender, &CancellationToken::new()).await.report;
        if lender.help == Help::Typed {
            forget_pages(&mut report);
        }
        Ok((report, lender.help))
    }
}

/// A page may show what was typed in any form, which redaction would not know.
fn forget_pages(report: &mut Report) {
    const FORGOTTEN: &str = "not recorded, as a person typed in this run";
    let trace = &mut report.trace;
    (report.screenshot, report.film, trace.requests, trace.console) = Default::default();
    (report.vitals, trace.outline, trace.near) = Default::default();
    trace.steps.iter_mut().for_each(|step| step.url.clear());
    trace.checks.iter_mut().for_each(|check| check.actual = FORGOTTEN.into());
    trace.page = trace
        .page
        .take()
        .map(|page| PageFacts { password_fields: page.password_fields, ..PageFacts::default() });
    if let Some(failure) = &mut report.failure {
        (failure.actual, failure.trouble, failure.evidence) = (FORGOTTEN.into(), None, Vec::new());
    }
}

impl Lender<'_> {
    /// False if they have had their turn.
    async fn lend(&mut self, attempt: &mut Attempt<'_>, stuck: String) -> bool {
        let Handover { holder, screen, done } = self.handover;
        let Some(page) = attempt.browser.as_ref().filter(|_| !done.is_cancelled()) else {
            return false;
        };
        page.lend(Loan { holder: holder.clone(), stuck, until: Utc::now() + self.limit });
        screen.send_replace(Some(page.screen()));
        let _ = timeout(self.limit, done.cancelled()).await;
        done.cancel();
        screen.send_replace(None);
        page.end_loan();
        // What their last press set off is theirs too.
        let _ = page.settle(Instant::now() + Duration::from_secs(3)).await;
        self.help = if page.take_back() { Help::Typed } else { Help::HadTheBrowser };
        attempt.session_before = None;
        attempt.traffic.lock().refuses_repeats = attempt.job.flow.is_irreversible();
        true
    }
}

impl StepDriver for Lender<'_> {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            let trouble = match attempt.take_as_written(cursor).await {
                Err(Halt::Site(trouble)) if cursor.part == Part::Main => trouble,
                taken => return taken,
            };
            let (number, action) = (cursor.index + 1, &cursor.step.action);
            let stuck = format!("Step {number} is stuck ({action}): {trouble}.");
            // Any other trouble may have come after the step's input, which must not land twice.
            if self.lend(attempt, stuck).await && trouble.is_about_a_target() {
                if attempt.was_done_by_hand(cursor) {
                    attempt.skip(cursor.step);
                    return Ok(());
                }
                attempt.abandon();
                return attempt.take_as_written(cursor).await;
            }
            Err(trouble.into())
        })
    }

    fn before_checks<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        skill: &'a Skill,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            if skill.is_prose() {
                attempt.open_start(skill).await?;
                let stuck = "This skill has no steps, so you begin at its first page.";
                self.lend(attempt, stuck.into()).await;
                return Err(Trouble::Declined("a person had the browser".into()).into());
            }
            if attempt.broken_checks(&skill.contract).await?.is_some() {
                let stuck = "Every step ran, but a check of the contract fails.";
                self.lend(attempt, stuck.into()).await;
            }
            Ok(())
        })
    }

    fn extra_time(&self) -> Duration {
        self.limit
    }
}

impl Attempt<'_> {
    /// Whether the person has sent what the step sent when green.
    fn was_done_by_hand(&self, cursor: StepCursor) -> bool {
        let (green, traffic) = (self.mode.baseline.get(&cursor.key()), self.traffic.lock());
        green.is_some_and(|it| it.asked_writes().any(|write| traffic.was_sent_by_hand(write)))
    }

    async fn open_start(&mut self, skill: &Skill) -> Result<(), Halt> {
        let prose = skill.instructions().unwrap_or_default().1.to_lowercase();
        let first_host = skill.contract.hosts.first().map(|host| {
            let [secure, plain] = ["https", "http"].map(|scheme| format!("{scheme}://{host}"));
            if prose.contains(&plain) && !prose.contains(&secure) { plain } else { secure }
        });
        let given = self.open_inputs().into_values().find(|value| value.starts_with("http"));
        let start = skill.contract.start.clone().or(given).or(first_host).unwrap_or_default();
        let open = Step::new(Action::Open(start));
        self.take_as_written(StepCursor::after(skill, &open)).await
    }
}
