//! Looks after a patch while it waits: is it still needed, and does it hold on a base that moved?

use std::sync::Arc;

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use super::HEALING;
use crate::daemon::alerts::{Entry, Incidents};
use crate::daemon::catalog::Catalog;
use crate::daemon::runner::{Ran, Runner};
use crate::daemon::tasks::Tasks;
use crate::heal;
use crate::incident::{Event, Health};
use crate::propose::Proposer;
use crate::replay::{Job, Services};
use crate::schedule::Monitor;
use crate::store::Purpose;

/// One pass may be luck, as on a site that shows two designs in turn.
const REPLAYS: usize = 3;
/// The skill is tried without its patch after every so many runs, or after each if they are rare.
const RUNS_PER_TRIAL: u64 = 10;
const RARE: TimeDelta = TimeDelta::minutes(30);

pub struct PendingPatches {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
    pub proposer: Arc<Proposer>,
    pub tasks: Arc<Tasks>,
    pub runner: Arc<Runner>,
    pub incidents: Arc<Incidents>,
}

impl PendingPatches {
    /// A patch often passes on the old site too, so only a run without it shows that the site went
    /// back. Another monitor may watch another site, so it is up to the one that needed the patch.
    pub async fn withdraw_if_needless(
        &self,
        monitor: &Monitor,
        ran: &Ran,
        health: &Health,
    ) -> Result<()> {
        let (Ran { job, fix, .. }, now) = (ran, Utc::now());
        if !self.proposer.is_healed_for(&job.flow, &monitor.name) {
            return Ok(());
        }
        let is_time = fix.is_none()
            || health.results.is_multiple_of(RUNS_PER_TRIAL)
            || monitor.next_after(now) - now > RARE;
        let mut job = job.clone();
        job.setup.browsers = ran.report.browser.iter().cloned().collect();
        let is_needless = match job.flow.is_irreversible() || job.flow.root().is_prose() {
            // A run that is not on the schedule would cost an order, or a model's calls.
            true => fix.is_none(),
            false => is_time && self.passes_trial(monitor, &job).await?,
        };
        if is_needless {
            self.proposer.withdraw(&job.flow).await?;
            self.incidents.record(monitor, Event::Passed(None), Entry::default()).await?;
        }
        Ok(())
    }

    async fn passes_trial(&self, monitor: &Monitor, job: &Job) -> Result<bool> {
        let _permits = self.runner.acquire(monitor).await?;
        for _ in 0..REPLAYS {
            if self.tasks.stopping.is_cancelled() {
                return Ok(false);
            }
            let report = self.services.run(job).await?;
            self.runner.keep_run(monitor, &report, Purpose::Trial).await;
            if !report.is_green() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub async fn follow_base(&self, monitor: &Monitor) -> Result<()> {
        let Some(base) = self.catalog.loaded().commit.clone() else { return Ok(()) };
        let job = self.catalog.job(monitor)?;
        let Some((patches, by_model)) = self.proposer.left_behind(&job.flow, &monitor.name, &base)
        else {
            return Ok(());
        };
        // A heal comes first.
        let Some(_alone) = self.services.store.try_lease(HEALING).await? else { return Ok(()) };
        let _account = self.runner.lock_account(monitor).await?;
        // To prove a patch to prose again would cost a model's calls at every commit.
        let mut holds = !job.flow.root().is_prose();
        for _ in 0..REPLAYS {
            holds =
                holds && heal::still_heals(&self.services, &job, patches.clone(), by_model).await?;
        }
        self.proposer.rebuild(&job.flow, &base, holds.then_some(REPLAYS)).await
    }
}
