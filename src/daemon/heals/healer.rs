//! A monitor's heal, from its failure to its pull request or its question.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};

use super::heal_log::{HealLog, LiveRecord};
use super::shared_failures;
use crate::config::Invalid;
use crate::daemon::alerts::{Entry, Incidents};
use crate::daemon::catalog::Catalog;
use crate::daemon::metrics::Metrics;
use crate::daemon::runner::Runner;
use crate::daemon::sync::Syncer;
use crate::heal::{self, Approval, Case, HealEvent, Healing, Proved, Verified};
use crate::incident::{Event, Finding, Health, State, Waiting, failure_signature};
use crate::propose::{Cover, Pictures, PrContext, Proposed, Proposer, suggestion};
use crate::replay::{Job, Services};
use crate::run::Report;
use crate::schedule::Monitor;
use crate::store::{HealKind, Purpose};

/// How often a heal is begun before our own machinery's failure is told.
const MOST_STARTS: usize = 3;
pub const HEAL_IS_OFF: &str = "healing is turned off for this monitor (`heal: false`)";
const ONLY_THE_REHEARSAL_PASSES: &str =
    "the skill passes as it is with its `rehearse` inputs, so there is no failure to heal there";
const COMES_AND_GOES: &str = "the skill passes unchanged in a fresh browser, so the failure is \
    intermittent or depends on the saved session";

pub struct Healer {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
    pub proposer: Arc<Proposer>,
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
    /// What waited for its skills when the search began.
    waiting: Option<Proved>,
}

impl Healer {
    /// It ends with no result if the daemon stops, and is then begun again by the next.
    pub async fn heal(&self, monitor: &Monitor) -> Result<()> {
        let mut health = self.incidents.record(monitor, Event::HealBegun, Entry::default()).await?;
        let (mut failed, mut starts) = (None, 0);
        let event = loop {
            if health.state != State::Healing {
                break Event::Tick;
            }
            let sought = Box::pin(self.seek(monitor, &mut failed, &health)).await;
            starts += usize::from(sought.is_err());
            match sought {
                Ok(Some(event @ Event::Healed { .. })) => break event,
                _ if self.services.stopping.is_cancelled() => return Ok(()),
                Ok(Some(event)) => break event,
                Ok(None) => tracing::info!("the skill or its patch changed during the heal"),
                Err(error) if starts < MOST_STARTS && !error.is::<Invalid>() => {
                    tracing::warn!(error = format!("{error:#}"), "the heal is begun again");
                }
                Err(error) => {
                    break Event::not_tried(format!(
                        "the heal could not be carried out: {error:#}"
                    ));
                }
            }
            let stored = self.services.store.health(&monitor.name).await?;
            health = stored.map(|it| it.health).unwrap_or_default();
        };
        let entry = Entry { report: failed.as_ref(), ..Entry::default() };
        self.incidents.record(monitor, Event::HealEnded(event.into()), entry).await.map(drop)
    }

    /// Nothing if the skill or its patch changed meanwhile.
    async fn seek(
        &self,
        monitor: &Monitor,
        failed: &mut Option<Report>,
        health: &Health,
    ) -> Result<Option<Event>> {
        if !monitor.heal {
            return Ok(Some(Event::not_tried(HEAL_IS_OFF)));
        }
        self.syncer.catch_up().await?;
        self.proposer.refresh().await?;
        let (base, mut job) = (self.catalog.loaded().commit.clone(), self.catalog.job(monitor)?);
        let waiting = self.proposer.waiting(&job.flow);
        let report = match self.last_failure(monitor, &job, health).await? {
            Some(report) if job.flow.is_irreversible() => {
                let rehearsed = self.runner.run_harmlessly(monitor).await?.report;
                heal::check_machinery(&rehearsed)?;
                if let Some(reason) = why_unlike(&rehearsed, &report) {
                    return Ok(Some(found_nothing(&reason)));
                }
                report
            }
            Some(report) => report,
            None => {
                let ran = self.runner.run_harmlessly(monitor).await?;
                heal::check_machinery(&ran.report)?;
                match (&ran.report.failure, ran.fix) {
                    (Some(_), _) => ran.report,
                    (None, _) if job.flow.is_irreversible() => {
                        return Ok(Some(found_nothing(ONLY_THE_REHEARSAL_PASSES)));
                    }
                    (None, Some(fix)) => {
                        return Ok(Some(Event::Healed { fix, is_in_use: true, is_new: false }));
                    }
                    (None, None) => return Ok(Some(Event::Passed(None))),
                }
            }
        };
        // An earlier one of the monitor's browsers does not get as far.
        job.setup.browsers = report.browser.iter().cloned().collect();
        let failed = failed.insert(report);
        let unused = self.proposer.pending(&job).filter(|it| !it.may_run(monitor.use_pending));
        if let Some(unused) = unused
            && heal::still_heals(&self.services, &job, &unused.proved).await?
        {
            return Ok(Some(unused.into_event(monitor.use_pending)));
        }
        self.search(Failing { monitor, health, job: &job, failed, base, waiting }).await
    }

    /// Nothing if it says too little of today's skill and site.
    async fn last_failure(
        &self,
        monitor: &Monitor,
        job: &Job,
        health: &Health,
    ) -> Result<Option<Report>> {
        let Some(context) = health.incident.as_ref().map(|it| &it.context) else { return Ok(None) };
        let is_current = context.skill_version == self.runner.version(monitor, job);
        if !is_current && !job.flow.is_irreversible() || health.unused_approval().is_some() {
            return Ok(None);
        }
        Ok(self.services.store.run(&context.run).await?.map(|run| run.report))
    }

    async fn search(&self, failing: Failing<'_>) -> Result<Option<Event>> {
        let Failing { monitor, health, job, failed, .. } = failing;
        let (services, name) = (&self.services, &monitor.name);
        let failure = format!("{:?} {}", services.origin(job), failure_signature(failed));
        let is_at_a_step = failed.failure.as_ref().is_some_and(|it| it.step.is_some());
        let (waiting, own) = (failing.waiting.as_ref(), self.proposer.pending(job));
        let may_adopt = waiting.map(|it| &it.patches) != own.as_ref().map(|it| &it.proved.patches);
        if is_at_a_step
            && !health.is_asked
            && health.suggestion_basis().is_none()
            && let Some(reason) =
                shared_failures::reason_to_spare(&services.store, name, &failure).await?
        {
            return Ok(Some(Event::not_tried(reason)));
        }

        tracing::info!("healing");
        let (peers, approvals) = (self.runner.peers(job), self.approvals(&failing).await?);
        let precedents =
            self.proposer.precedents(&job.flow, &services.origin(job).unwrap_or_default());
        let mut live = LiveRecord::new(HealKind::Heal, job, Some(name), Some(&failed.id));
        live.record.failure = Some(failure);
        let (id, progress) = (&live.record.id, &|event: HealEvent| live.note(event));
        let case = Case {
            may_use_models: true,
            job,
            failed,
            peers: &peers,
            waiting,
            may_adopt,
            precedents: &precedents,
            approvals: &approvals,
            progress,
        };
        let began = Instant::now();
        let healing = self.log.follow(&live, heal::heal(services, case)).await?;
        self.metrics.healed(healing.name(), began.elapsed());
        self.syncer.catch_up().await?;
        let basis = suggestion::basis(services, job);
        if suggestion::skill_version(&self.catalog.job(monitor)?.flow) != basis.skill_version {
            self.log.note_location(id, Err("the skill changed meanwhile".into())).await;
            return Ok(None);
        }
        Ok(Some(match healing {
            Healing::Healed(verified) => return self.propose(failing, id, &verified).await,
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
    ) -> Result<Option<Event>> {
        let Failing { monitor, health, job, failed, base, waiting } = failing;
        let site = self.services.origin(job).unwrap_or_default();
        let pr = PrContext {
            monitor: &monitor.name,
            healed: Some((Cover::new(job, site, verified.is_split()), job)),
            heal: Some(heal),
            asked_by: None,
            goal: &job.flow.root().contract.goal,
            incident: health.incident.as_ref(),
            failure: Some(failure_signature(failed)),
            last_passed: health.last_passed,
            owner: &self.catalog.owner(monitor),
            base,
        };
        let (before, after) = (failed.screenshot.clone(), verified.picture().map(<[u8]>::to_vec));
        let pictures = Pictures { before, after };
        let is_new = match self.proposer.propose(verified, &pr, waiting.as_ref(), pictures).await? {
            Proposed::New => true,
            Proposed::Known => false,
            Proposed::Declined(reason) => {
                self.log.note_location(heal, Err(reason.clone())).await;
                return Ok(Some(found_nothing(&reason)));
            }
            Proposed::Outdated => {
                self.log.note_location(heal, Err("another patch came first".into())).await;
                return Ok(None);
            }
        };
        let pending = self.proposer.pending(job).context("the patch is gone")?;
        self.log.note_location(heal, pending.fix.location.clone()).await;
        let is_in_use = pending.may_run(monitor.use_pending);
        Ok(Some(Event::Healed { is_in_use, fix: pending.fix, is_new }))
    }

    /// The heal's own run passed with no patch. That run has no saved session and is more patient,
    /// so only the monitor's own can say that all is well.
    async fn after_healthy(&self, monitor: &Monitor, job: &Job) -> Result<Event> {
        // A run that is not on the schedule could be one more order.
        if job.flow.is_irreversible() {
            return Ok(found_nothing(ONLY_THE_REHEARSAL_PASSES));
        }
        let report = self.runner.run_unpatched(monitor, job, Purpose::Retry).await?;
        if report.failure.is_some() {
            return Ok(found_nothing(COMES_AND_GOES));
        }
        self.proposer.withdraw(job).await?;
        Ok(Event::Passed(None))
    }
}

/// A patch is proved on the rehearsal, so it says something of the live site only if both fail alike.
fn why_unlike(rehearsed: &Report, live: &Report) -> Option<String> {
    let Some(failure) = &rehearsed.failure else { return Some(ONLY_THE_REHEARSAL_PASSES.into()) };
    let is_alike = live
        .failure
        .as_ref()
        .is_some_and(|it| (it.cause, &it.step) == (failure.cause, &failure.step));
    (!is_alike).then(|| {
        format!(
            "with its `rehearse` inputs the skill fails in another way, so a patch for that would \
             prove nothing: expected {}, but {}",
            failure.expected, failure.actual
        )
    })
}

fn found_nothing(reason: &str) -> Event {
    Event::NotHealed { reason: reason.into(), finding: Finding::Nothing }
}
