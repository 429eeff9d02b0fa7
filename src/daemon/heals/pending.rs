//! Looks after a patch while it waits: is it still needed, and does it hold on a base that moved?

use std::sync::Arc;

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use crate::daemon::alerts::{Entry, Incidents};
use crate::daemon::catalog::Catalog;
use crate::daemon::errors::report;
use crate::daemon::runner::{Ran, Runner};
use crate::daemon::tasks::Tasks;
use crate::heal;
use crate::incident::{Event, Health};
use crate::propose::Proposer;
use crate::replay::{Job, Services};
use crate::schedule::Monitor;
use crate::store::Purpose;

/// One pass may be luck.
const REPLAYS: usize = 3;
/// On a site that is known to show two designs in turn, so may several.
const REPLAYS_IF_SPLIT: usize = 20;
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
    /// back. Another monitor may watch another site, so each speaks only for itself.
    pub async fn withdraw_if_needless(
        &self,
        monitor: &Monitor,
        ran: &Ran,
        health: &Health,
    ) -> Result<()> {
        let (Ran { job, fix, .. }, now) = (ran, Utc::now());
        let Some(pending) = self.proposer.pending(job) else { return Ok(()) };
        let replays = if pending.is_split { REPLAYS_IF_SPLIT } else { REPLAYS };
        let is_time = fix.is_none()
            || health.results.is_multiple_of(RUNS_PER_TRIAL)
            || monitor.next_after(now) - now > RARE;
        let mut job = job.clone();
        job.setup.browsers = ran.report.browser.iter().cloned().collect();
        let is_needless = match job.flow.is_irreversible() || job.flow.root().is_prose() {
            // A run that is not on the schedule would cost an order, or a model's calls.
            true => fix.is_none(),
            false => is_time && self.passes_trial(monitor, &job, replays).await?,
        };
        if is_needless {
            self.proposer.withdraw(&job).await?;
            self.incidents.record(monitor, Event::Passed(None), Entry::default()).await?;
        }
        Ok(())
    }

    async fn passes_trial(&self, monitor: &Monitor, job: &Job, replays: usize) -> Result<bool> {
        for _ in 0..replays {
            if self.tasks.stopping.is_cancelled()
                || !self.runner.run_unpatched(monitor, job, Purpose::Trial).await?.is_green()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Proves the monitor's patches on a base that has moved, beside its schedule.
    pub async fn follow_base(self: &Arc<Self>, monitor: &Monitor) -> Result<()> {
        let Some(base) = self.catalog.loaded().commit.clone() else { return Ok(()) };
        let job = self.catalog.job(monitor)?;
        let Some(proved) = self.proposer.left_behind(&job, &base) else { return Ok(()) };
        let Some(alone) = self.services.store.try_lease("rebuilding").await? else { return Ok(()) };
        let pending = self.clone();
        let rebuild = async move {
            // To prove a patch to prose again would cost a model's calls at every commit.
            let (_alone, mut holds) = (alone, !job.flow.root().is_prose());
            for _ in 0..REPLAYS {
                holds = holds && heal::still_heals(&pending.services, &job, &proved).await?;
            }
            pending.proposer.note_proof(&job, &base, holds.then_some(REPLAYS)).await
        };
        self.tasks.spawn(async { report("rebuilding", rebuild.await) });
        Ok(())
    }
}
