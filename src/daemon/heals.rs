//! A monitor's heal, from its turn to its pull request.

use std::time::Instant;

use anyhow::{Context, Result};
use chrono::{TimeDelta, Utc};
use futures::future::BoxFuture;

use super::Daemon;
use super::chronicle::Chronicle;
use super::record::Entry;
use super::running::Ran;
use crate::heal::{self, Case, HealEvent, Healing, Verified};
use crate::incident::{Event, Health, failure_signature};
use crate::propose::{Occasion, Pictures};
use crate::replay::{Attempt, Job, Mode, Plain, StepCursor, StepDriver};
use crate::run::{Halt, Report};
use crate::schedule::Monitor;
use crate::skill::Flow;
use crate::store::{HealStatus, Purpose};

/// The lease for one heal at a time: the next monitor may need only what this one finds out.
pub const HEALING: &str = "healing";
/// Shorter than the pause after a heal that failed, so that one monitor does try again.
const SHARED_FOR: TimeDelta = TimeDelta::minutes(9);
const MOST_HEALS_RECALLED: i64 = 500;

/// Takes each step as written, and keeps the last page.
struct Photographer;

impl Daemon {
    pub(super) async fn mend(
        &self,
        monitor: &Monitor,
        mut ran: Ran,
        health: &Health,
    ) -> Result<()> {
        let healing = self.stopping.run_until_cancelled(self.services.store.lease(HEALING)).await;
        // Another daemon takes the heal up again.
        let Some(_healing) = healing.transpose()? else { return Ok(()) };
        let _account = self.account_turn(monitor).await?;
        let event = loop {
            match self.seek(monitor, &mut ran, health).await {
                Ok(Some(event)) => break event,
                Ok(None) => tracing::info!("the skill changed during the heal"),
                Err(error) => {
                    break Event::NotHealed(format!(
                        "the heal could not be carried out: {error:#}"
                    ));
                }
            }
        };
        let entry = Entry { report: Some(&ran.report), ..Entry::default() };
        self.record(monitor, event, entry).await.map(drop)
    }

    /// Nothing if the skill changed meanwhile.
    async fn seek(
        &self,
        monitor: &Monitor,
        ran: &mut Ran,
        health: &Health,
    ) -> Result<Option<Event>> {
        self.catch_up().await?;
        self.proposer.refresh().await?;
        let (base, mut job) = (self.loaded().commit.clone(), self.job(monitor)?);
        // An earlier one of the monitor's browsers does not get as far.
        job.setup.browsers = ran.report.browser.iter().cloned().collect();
        let runnable = self.with_pending(monitor, &job).0.flow;
        if !is_same(&runnable, &ran.flow) && !job.flow.is_irreversible() {
            // The heal before this one may have mended a skill that both use.
            *ran = self.run_with_retries(monitor, Purpose::Trial).await?;
            if ran.report.failure.is_none() {
                let healed = |fix| Event::Healed { fix, is_in_use: true, is_new: false };
                return Ok(Some(ran.fix.take().map_or(Event::Passed(None), healed)));
            }
        }
        let unused = self.proposer.pending(&job.flow).filter(|it| !it.may_run(monitor.use_pending));
        if let Some(unused) = unused
            && heal::still_heals(&self.services, &job, unused.patches.clone(), unused.by_model)
                .await?
        {
            return Ok(Some(unused.into_event(monitor.use_pending)));
        }
        let signature = failure_signature(&ran.report);
        let place = format!("{:?} {signature}", self.services.origin(&job));
        let is_at_a_step = ran.report.failure.as_ref().is_some_and(|it| it.step.is_some());
        if is_at_a_step
            && !health.is_asked
            && let Some(reason) = self.failed_for_another(monitor, &place).await?
        {
            return Ok(Some(Event::NotHealed(reason)));
        }

        tracing::info!("healing");
        let others = self.others(monitor, &job);
        let mut chronicle = Chronicle::new("heal", &job, Some(&monitor.name), Some(&ran.report.id));
        chronicle.record.failure = Some(place);
        let (heal, progress) = (&chronicle.record.id, &|event: HealEvent| chronicle.note(event));
        let case =
            Case { job: &job, failed: &ran.report, others: &others, approvals: &[], progress };
        let began = Instant::now();
        let healing = self.chronicled(&chronicle, heal::heal(&self.services, case)).await?;
        self.metrics.healed(healing.name(), began.elapsed());
        let verified = match healing {
            Healing::Healed(verified) => verified,
            Healing::Healthy => return self.after_healthy(monitor, &job).await.map(Some),
            Healing::Unhealed { reason, .. } => {
                tracing::info!(reason, "not healed");
                return Ok(Some(Event::NotHealed(reason)));
            }
        };
        if !is_same(&self.job(monitor)?.flow, &job.flow) {
            self.note_location(heal, Err("the skill changed meanwhile".into())).await;
            return Ok(None);
        }
        let owner = self.owner(monitor);
        let occasion = Occasion {
            monitor: &monitor.name,
            asked_by: None,
            goal: &job.flow.root().contract.goal,
            incident: health.incident.as_ref(),
            failure: Some(signature),
            last_passed: health.last_passed,
            reviewer: owner.reviewer.as_deref(),
            base,
        };
        let pictures = self.pictures(&job, &verified, &ran.report);
        if let Some(declined) = self.proposer.propose(&verified, &occasion, pictures).await? {
            self.note_location(heal, Err(declined.clone())).await;
            return Ok(Some(Event::NotHealed(declined)));
        }
        let pending = self.proposer.pending(&job.flow).context("the patch is gone")?;
        self.note_location(heal, pending.fix.location.clone()).await;
        let is_in_use = pending.may_run(monitor.use_pending);
        Ok(Some(Event::Healed { is_in_use, fix: pending.fix, is_new: true }))
    }

    /// A monitor is spared its heal if another's, for the same failure, has just come to nothing.
    async fn failed_for_another(&self, monitor: &Monitor, place: &str) -> Result<Option<String>> {
        let recent = Utc::now() - SHARED_FOR;
        let since = recent - self.services.settings.limits.heal;
        let heals = self.services.store.heals("", since, MOST_HEALS_RECALLED).await?;
        let last = heals.into_iter().find(|heal| heal.failure.as_deref() == Some(place));
        Ok(last.and_then(|heal| {
            let ended_at =
                heal.started_at + TimeDelta::milliseconds(heal.duration_ms.cast_signed());
            let (other, reason) = (heal.monitor?, heal.reason?);
            (heal.status == HealStatus::Unhealed && ended_at > recent && other != monitor.name)
                .then(|| format!("as for {other}, which fails alike: {reason}"))
        }))
    }

    /// The jobs that a patch must leave no worse, besides those that need another account's turn.
    pub(super) fn others(&self, monitor: &Monitor, job: &Job) -> Vec<Job> {
        let workspace = &self.loaded().workspace;
        let others =
            workspace.monitors.iter().filter(|it| it.lock.is_none() || it.lock == monitor.lock);
        let shares_a_skill =
            |other: &Job| other.flow.skills().any(|skill| job.flow.get(&skill.name).is_some());
        others.filter_map(|other| Job::of(other, workspace)).filter(shares_a_skill).collect()
    }

    /// The heal's own run passed with no patch. That run has no saved session and is more patient,
    /// so only the monitor's own can say that all is well.
    async fn after_healthy(&self, monitor: &Monitor, job: &Job) -> Result<Event> {
        let report = self.services.run(job).await?;
        self.keep_run(monitor, &report, Purpose::Retry).await;
        if report.failure.is_some() {
            return Ok(Event::NotHealed("the skill passes as it is in a fresh context, so the failure comes and goes, or depends on the saved session".into()));
        }
        self.proposer.withdraw(&job.flow).await?;
        Ok(Event::Passed(None))
    }

    async fn pictures(&self, job: &Job, verified: &Verified, failed: &Report) -> Pictures {
        let after = async {
            let Job { flow, setup } = heal::safe_to_try(&self.services, job)?;
            let mut patches = verified.patches().iter();
            let job =
                Job { flow: patches.try_fold(flow, |it, patch| patch.apply(it).ok())?, setup };
            let flow = &job.flow;
            // A picture is not worth a model's call.
            if !flow.needs_browser() || flow.root().is_prose() || flow.needs_a_model() {
                return None;
            }
            let baseline = &self.services.baseline(&job).await.ok()?.0;
            let mode =
                Mode { baseline, takes_fingerprints: false, is_hurried: false, account: None };
            self.services.attempt(&job, mode, &mut Photographer).await.evidence?.screenshot
        };
        Pictures { before: failed.screenshot.clone(), after: after.await }
    }
}

impl StepDriver for Photographer {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move { Plain.take(attempt, cursor).await })
    }

    fn wants_evidence(&self) -> bool {
        true
    }
}

/// In all that a patch can change.
fn is_same(one: &Flow, other: &Flow) -> bool {
    one.skills().all(|skill| {
        let twin = other.get(&skill.name);
        twin.is_some_and(|twin| twin.steps_text == skill.steps_text && twin.notes == skill.notes)
    })
}
