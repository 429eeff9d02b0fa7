//! Looks after a patch while it waits: is it still needed, and does it hold on a base that moved?

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use super::Daemon;
use super::heals::HEALING;
use super::record::Entry;
use super::running::Ran;
use crate::heal;
use crate::incident::{Event, Health};
use crate::replay::Job;
use crate::schedule::Monitor;
use crate::store::Purpose;

/// One pass may be luck, as on a site that shows two designs in turn.
const REPLAYS: usize = 3;
/// The skill is tried without its patch after every so many runs, or after each if they are rare.
const RUNS_PER_TRIAL: u64 = 10;
const RARE: TimeDelta = TimeDelta::minutes(30);

impl Daemon {
    /// A patch often passes on the old site too, so only a run without it shows that the site went
    /// back. Another monitor may watch another site, so it is up to the one that needed the patch.
    pub(super) async fn withdraw_if_needless(
        &self,
        monitor: &Monitor,
        ran: &Ran,
        health: &Health,
    ) -> Result<()> {
        let (Ran { job, fix, .. }, now) = (ran, Utc::now());
        if !self.proposer.is_mended_for(&job.flow, &monitor.name) {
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
            self.record(monitor, Event::Passed(None), Entry::default()).await?;
        }
        Ok(())
    }

    async fn passes_trial(&self, monitor: &Monitor, job: &Job) -> Result<bool> {
        let _turns = self.take_turns(monitor).await?;
        for _ in 0..REPLAYS {
            if self.stopping.is_cancelled() {
                return Ok(false);
            }
            let report = self.services.run(job).await?;
            self.keep_run(monitor, &report, Purpose::Trial).await;
            if !report.is_green() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) async fn follow_base(&self, monitor: &Monitor) -> Result<()> {
        let Some(base) = self.loaded().commit.clone() else { return Ok(()) };
        let job = self.job(monitor)?;
        let Some((patches, by_model)) = self.proposer.left_behind(&job.flow, &monitor.name, &base)
        else {
            return Ok(());
        };
        // A heal comes first.
        let Some(_turn) = self.services.store.try_lease(HEALING).await? else { return Ok(()) };
        let _account = self.account_turn(monitor).await?;
        // Only a model could prove a patch to prose again.
        let mut holds = !job.flow.root().is_prose();
        for _ in 0..REPLAYS {
            holds =
                holds && heal::still_heals(&self.services, &job, patches.clone(), by_model).await?;
        }
        self.proposer.rebuild(&job.flow, &base, holds.then_some(REPLAYS)).await
    }
}
