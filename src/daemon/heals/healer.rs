//! A monitor's heal, from its failure to its pull request or its question.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};

use super::heal_log::{HealLog, LiveRecord};
use super::{HEALING, pictures, shared_failures};
use crate::config::Invalid;
use crate::daemon::alerts::{Entry, Incidents};
use crate::daemon::catalog::Catalog;
use crate::daemon::metrics::Metrics;
use crate::daemon::runner::{Ran, Runner};
use crate::daemon::sync::Syncer;
use crate::daemon::tasks::Tasks;
use crate::heal::{self, Approval, Case, HealEvent, Healing, Verified};
use crate::incident::{Event, Finding, Health, Waiting, failure_signature};
use crate::propose::{PrContext, Proposer, suggestion};
use crate::replay::{Job, Services};
use crate::run::Report;
use crate::schedule::Monitor;
use crate::store::Purpose;

pub const HEAL_IS_OFF: &str = "the monitor has `heal: false`";
const ONLY_THE_REHEARSAL_PASSES: &str =
    "the skill passes as it is with its `rehearse` inputs, so there is no failure to heal there";
const COMES_AND_GOES: &str = "the skill passes as it is in a fresh context, so the failure comes \
    and goes, or depends on the saved session";

pub struct Healer {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
    pub proposer: Arc<Proposer>,
    pub tasks: Arc<Tasks>,
    pub metrics: Arc<Metrics>,
    pub syncer: Arc<Syncer>,
    pub runner: Arc<Runner>,
    pub incidents: Arc<Incidents>,
    pub log: Arc<HealLog>,
}

/// A monitor that fails, as one search for a patch sees it.
struct Failing<'a> {
    monitor: &'a Monitor,
    health: &'a Health,
    job: &'a Job,
    failed: &'a Report,
    /// The commit that the job is from.
    base: Option<String>,
}

impl Healer {
    /// For a monitor whose run has just failed.
    pub async fn heal(&self, monitor: &Monitor, ran: Ran, health: Health) -> Result<()> {
        let health = match health.unused_approval() {
            Some(_) => self.take_approval(monitor).await?,
            None => health,
        };
        self.heal_in_turn(monitor, Some(ran), &health).await
    }

    /// For one whose suggestion has been approved since it last ran.
    pub async fn heal_approved(&self, monitor: &Monitor) -> Result<()> {
        self.heal_in_turn(monitor, None, &self.take_approval(monitor).await?).await
    }

    async fn take_approval(&self, monitor: &Monitor) -> Result<Health> {
        self.incidents.record(monitor, Event::ApprovalTaken, Entry::default()).await
    }

    async fn heal_in_turn(
        &self,
        monitor: &Monitor,
        mut ran: Option<Ran>,
        health: &Health,
    ) -> Result<()> {
        let lease = self.services.store.lease(HEALING);
        // Another daemon recovers the heal.
        let Some(_alone) = self.tasks.stopping.run_until_cancelled(lease).await.transpose()? else {
            return Ok(());
        };
        let _account = self.runner.lock_account(monitor).await?;
        let event = loop {
            match self.seek(monitor, &mut ran, health).await {
                Ok(Some(event)) => break event,
                Ok(None) => tracing::info!("the skill changed during the heal"),
                Err(error) => {
                    break Event::not_tried(format!(
                        "the heal could not be carried out: {error:#}"
                    ));
                }
            }
        };
        let entry = Entry { report: ran.as_ref().map(|ran| &ran.report), ..Entry::default() };
        self.incidents.record(monitor, event, entry).await.map(drop)
    }

    /// Nothing if the skill changed meanwhile.
    async fn seek(
        &self,
        monitor: &Monitor,
        ran: &mut Option<Ran>,
        health: &Health,
    ) -> Result<Option<Event>> {
        if !monitor.heal {
            return Ok(Some(Event::not_tried(HEAL_IS_OFF)));
        }
        self.syncer.catch_up().await?;
        self.proposer.refresh().await?;
        let (base, mut job) = (self.catalog.loaded().commit.clone(), self.catalog.job(monitor)?);
        let runnable = suggestion::skill_version(&self.runner.with_pending(monitor, &job).0.flow);
        // The heal before this one may have healed a skill that both use.
        ran.take_if(|ran| {
            suggestion::skill_version(&ran.flow) != runnable && !job.flow.is_irreversible()
        });
        let ran = match ran {
            Some(ran) => ran,
            None => ran.insert(self.runner.run_harmlessly(monitor).await?),
        };
        if ran.report.failure.is_none() {
            return Ok(Some(match ran.fix.take() {
                _ if job.flow.is_irreversible() => found_nothing(ONLY_THE_REHEARSAL_PASSES),
                Some(fix) => Event::Healed { fix, is_in_use: true, is_new: false },
                None => Event::Passed(None),
            }));
        }
        // An earlier one of the monitor's browsers does not get as far.
        job.setup.browsers = ran.report.browser.iter().cloned().collect();
        let unused = self.proposer.pending(&job.flow).filter(|it| !it.may_run(monitor.use_pending));
        if let Some(unused) = unused
            && heal::still_heals(&self.services, &job, unused.patches.clone(), unused.by_model)
                .await?
        {
            return Ok(Some(unused.into_event(monitor.use_pending)));
        }
        self.search(Failing { monitor, health, job: &job, failed: &ran.report, base }).await
    }

    async fn search(&self, failing: Failing<'_>) -> Result<Option<Event>> {
        let Failing { monitor, health, job, failed, .. } = failing;
        let (services, name) = (&self.services, &monitor.name);
        let failure = format!("{:?} {}", services.origin(job), failure_signature(failed));
        let is_at_a_step = failed.failure.as_ref().is_some_and(|it| it.step.is_some());
        if is_at_a_step
            && !health.is_asked
            && health.suggestion_basis().is_none()
            && let Some(reason) =
                shared_failures::reason_to_spare(&services.store, name, &failure).await?
        {
            return Ok(Some(Event::not_tried(reason)));
        }

        tracing::info!("healing");
        let (others, approvals) =
            (self.catalog.others(monitor, job), self.approvals(&failing).await?);
        let mut live = LiveRecord::new("heal", job, Some(name), Some(&failed.id));
        live.record.failure = Some(failure);
        let (id, progress) = (&live.record.id, &|event: HealEvent| live.note(event));
        let case = Case { job, failed, others: &others, approvals: &approvals, progress };
        let began = Instant::now();
        let healing = self.log.follow(&live, heal::heal(services, case)).await?;
        self.metrics.healed(healing.name(), began.elapsed());
        let basis = suggestion::basis(services, job);
        if suggestion::skill_version(&self.catalog.job(monitor)?.flow) != basis.skill_version {
            self.log.note_location(id, Err("the skill changed meanwhile".into())).await;
            return Ok(None);
        }
        Ok(Some(match healing {
            Healing::Healed(verified) => self.propose(failing, id, &verified).await?,
            Healing::Healthy => self.after_healthy(monitor, job).await?,
            Healing::Unhealed { reason, suggestion: Some(unsure), .. } => {
                tracing::info!(reason, suggestion = unsure.id, "patch suggested");
                let summary = suggestion::keep(services, job, Some(name), &unsure).await?;
                let waiting = Box::new(Waiting { summary, heal: id.clone(), basis });
                Event::NotHealed { reason, finding: Finding::Suggested(waiting) }
            }
            Healing::Unhealed { reason, refused, .. } => {
                tracing::info!(reason, "not healed");
                let finding = refused.map_or(Finding::Nothing, |_| Finding::Refused(id.clone()));
                Event::NotHealed { reason, finding }
            }
        }))
    }

    /// None if the approved suggestion is outdated or no longer kept. The heal then asks again.
    async fn approvals(&self, failing: &Failing<'_>) -> Result<Vec<Approval>> {
        let Some(approved) = failing.health.approved() else { return Ok(Vec::new()) };
        let (job, name) = (failing.job, Some(failing.monitor.name.as_str()));
        match suggestion::approvals(&self.services, job, name, &approved.id, &approved.by).await {
            Err(error) if error.is::<Invalid>() => {
                tracing::info!(suggestion = approved.id, "the approval has lapsed");
                Ok(Vec::new())
            }
            approvals => approvals,
        }
    }

    async fn propose(
        &self,
        failing: Failing<'_>,
        heal: &str,
        verified: &Verified,
    ) -> Result<Event> {
        let Failing { monitor, health, job, failed, base } = failing;
        let owner = self.catalog.owner(monitor);
        let pr = PrContext {
            monitor: &monitor.name,
            asked_by: None,
            goal: &job.flow.root().contract.goal,
            incident: health.incident.as_ref(),
            failure: Some(failure_signature(failed)),
            last_passed: health.last_passed,
            reviewer: owner.reviewer.as_deref(),
            base,
        };
        let pictures = pictures::take(&self.services, job, verified, failed);
        if let Some(declined) = self.proposer.propose(verified, &pr, pictures).await? {
            self.log.note_location(heal, Err(declined.clone())).await;
            return Ok(found_nothing(&declined));
        }
        let pending = self.proposer.pending(&job.flow).context("the patch is gone")?;
        self.log.note_location(heal, pending.fix.location.clone()).await;
        let is_in_use = pending.may_run(monitor.use_pending);
        Ok(Event::Healed { is_in_use, fix: pending.fix, is_new: true })
    }

    /// The heal's own run passed with no patch. That run has no saved session and is more patient,
    /// so only the monitor's own can say that all is well.
    async fn after_healthy(&self, monitor: &Monitor, job: &Job) -> Result<Event> {
        // A run that is not on the schedule could be one more order.
        if job.flow.is_irreversible() {
            return Ok(found_nothing(ONLY_THE_REHEARSAL_PASSES));
        }
        let report = self.services.run(job).await?;
        self.runner.keep_run(monitor, &report, Purpose::Retry).await;
        if report.failure.is_some() {
            return Ok(found_nothing(COMES_AND_GOES));
        }
        self.proposer.withdraw(&job.flow).await?;
        Ok(Event::Passed(None))
    }
}

fn found_nothing(reason: &str) -> Event {
    Event::NotHealed { reason: reason.into(), finding: Finding::Nothing }
}
