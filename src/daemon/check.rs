//! One due time of one monitor: the run, its retry, and what follows from the result.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde_json::json;

use super::record::Entry;
use super::running::Ran;
use super::turns::Held;
use super::{Daemon, report};
use crate::config::Invalid;
use crate::heal;
use crate::incident::{Event, State, failure_signature};
use crate::notify::Message;
use crate::run::{Cause, Failure};
use crate::schedule::Monitor;
use crate::store::{Lease, Letter, Purpose, Turn};

/// Of the runs that need no browser. Each has a socket, and a process commonly gets 1,024 files.
const MOST_HTTP_RUNS: usize = 256;

/// The account's, and this replica's own for the host and the run.
type Turns = (Option<Lease>, Vec<Held>);

impl Daemon {
    /// The rare paths are boxed, as thousands of checks may wait for their turns at once.
    pub(super) async fn check(&self, name: &str, due: DateTime<Utc>) -> Result<()> {
        let (store, monitor) = (&self.services.store, self.loaded().monitor(name).cloned());
        let Some(monitor) = &monitor else { return Ok(()) };
        let Some(turns) = self.stopping.run_until_cancelled(self.take_turns(monitor)).await else {
            return Ok(());
        };
        let turns = turns?;
        self.proposer.refresh().await?;
        let now = Utc::now();
        if self.is_behind().await? || !store.claim(name, due, monitor.next_after(now)).await? {
            return Ok(());
        }
        self.metrics.started((now - due).to_std().unwrap_or_default());
        report("the check", Box::pin(self.run_due(monitor, due, turns)).await);
        self.release(name).await
    }

    /// A heal that the stop has cut short is left to be taken up.
    pub(super) async fn release(&self, monitor: &str) -> Result<()> {
        if self.stopping.is_cancelled() {
            Ok(())
        } else {
            self.services.store.release(monitor, None).await
        }
    }

    async fn run_due(&self, monitor: &Monitor, due: DateTime<Utc>, turns: Turns) -> Result<()> {
        if self.is_resting(monitor).await? {
            let entry = Entry { turn: Turn::Skipped, ..Entry::default() };
            return Box::pin(self.record(monitor, Event::Tick, entry)).await.map(drop);
        }
        let ran = Box::pin(self.run_with_retries(monitor, Purpose::Schedule(due))).await;
        drop(turns);
        let owed = ran.as_ref().map_or(Ok(Vec::new()), |ran| outputs(monitor, ran))?;
        self.conclude(monitor, ran, owed).await
    }

    /// `owed` is sent if the run has passed.
    pub(super) async fn conclude(
        &self,
        monitor: &Monitor,
        ran: Result<Ran>,
        owed: Vec<Letter>,
    ) -> Result<()> {
        match ran {
            Ok(ran) if ran.report.failure.is_none() => {
                Box::pin(self.passed(monitor, ran, owed)).await
            }
            Ok(ran) => Box::pin(self.failed(monitor, ran)).await,
            Err(error) => Box::pin(self.could_not_run(monitor, &error)).await,
        }
    }

    pub(super) async fn account_turn(&self, monitor: &Monitor) -> Result<Option<Lease>> {
        let Some(lock) = &monitor.lock else { return Ok(None) };
        self.services.store.lease(&format!("lock {lock}")).await.map(Some)
    }

    /// Always in this order, so that no two checks wait for each other.
    pub(super) async fn take_turns(&self, monitor: &Monitor) -> Result<Turns> {
        let (account, mut turns) = (Box::pin(self.account_turn(monitor)).await?, Vec::new());
        let needs =
            self.job(monitor).map(|job| (self.services.origin(&job), job.flow.needs_browser()));
        let Ok((origin, needs_browser)) = needs else { return Ok((account, turns)) };
        if let Some(origin) = origin {
            turns.push(
                self.turns.take("host", &origin, self.services.settings.limits.per_host).await,
            );
        }
        turns.push(match needs_browser {
            true => self.turns.take("runs", "browser", self.browsers).await,
            false => self.turns.take("runs", "http", MOST_HTTP_RUNS).await,
        });
        Ok((account, turns))
    }

    pub(super) async fn is_resting(&self, monitor: &Monitor) -> Result<bool> {
        let (stored, now) = (self.services.store.health(&monitor.name).await?, Utc::now());
        Ok(stored.is_some_and(|stored| stored.health.is_paused(now))
            || self.maintenance_until(monitor).is_some())
    }

    async fn passed(&self, monitor: &Monitor, ran: Ran, letters: Vec<Letter>) -> Result<()> {
        let entry = Entry { turn: Turn::Run, letters, report: None };
        let health = self.record(monitor, Event::Passed(ran.fix.clone()), entry).await?;
        if ran.report.is_green() {
            Box::pin(self.withdraw_if_needless(monitor, &ran, &health)).await?;
        }
        if ran.report.is_green() && ran.fix.is_none() {
            Box::pin(self.improve(monitor, &ran.job)).await?;
        }
        Box::pin(self.follow_base(monitor)).await
    }

    async fn failed(&self, monitor: &Monitor, ran: Ran) -> Result<()> {
        let Ran { job, report, .. } = &ran;
        let entry = || Entry { turn: Turn::Run, letters: Vec::new(), report: Some(report) };
        let Some(failure) = report.failure.clone() else { return Ok(()) };
        if failure.cause.is_some() && self.was_offline_since(report.started_at).await {
            return self.record(monitor, Event::Offline, entry()).await.map(drop);
        }
        let stored = self.services.store.health(&monitor.name).await?;
        if stored.is_some_and(|stored| stored.health.is_asked) {
            self.proposer.forget_declined(&job.flow).await?;
        }
        let (refusal, pending) = (heal::refusal(job, report), self.proposer.pending(&job.flow));
        let is_the_skills = refusal.is_none();
        let event = Event::Failed {
            no_heal: refusal
                .or_else(|| self.proposer.declined(&job.flow, &failure_signature(report)))
                .or((!monitor.heal).then(|| "the monitor has `heal: false`".into())),
            context: self.context(monitor, report.id.clone(), &failure, Some(report)),
            failure: Box::new(failure),
            is_patch_waiting: pending.is_some(),
        };
        let health = self.record(monitor, event, entry()).await?;
        if health.shown_state(Utc::now()) == State::Healing {
            return Box::pin(self.mend(monitor, ran, &health)).await;
        }
        // A monitor that may not run its patch learns here what became of it.
        let unused = pending.filter(|it| is_the_skills && !it.may_run(monitor.use_pending));
        let Some(unused) = unused else { return Ok(()) };
        if health.awaits_location() && unused.fix.location.is_ok() {
            self.record(monitor, unused.into_event(monitor.use_pending), Entry::default()).await?;
        }
        self.follow_base(monitor).await
    }

    async fn could_not_run(&self, monitor: &Monitor, error: &anyhow::Error) -> Result<()> {
        let (failure, reason) = match error.downcast_ref::<Invalid>() {
            Some(invalid) => (Failure::at_start(None, invalid.in_full()), invalid.message.clone()),
            None => (
                Failure::at_start(Some(Cause::Infra), format!("{error:#}")),
                format!("our own machinery failed: {error:#}"),
            ),
        };
        let run = format!("{:016x}", rand::random::<u64>());
        let event = Event::Failed {
            context: self.context(monitor, run, &failure, None),
            failure: Box::new(failure),
            no_heal: Some(reason),
            is_patch_waiting: false,
        };
        self.record(monitor, event, Entry { turn: Turn::Run, ..Entry::default() }).await.map(drop)
    }
}

/// What `deliver` owes for a scheduled run that passed.
fn outputs(monitor: &Monitor, Ran { report, fix, .. }: &Ran) -> Result<Vec<Letter>> {
    let letter = |channel: &String| {
        let run = json!({
            "type": "run.passed",
            "timestamp": report.started_at,
            "data": {
                "run": report.id,
                "monitor": monitor.name,
                "skill": monitor.skill,
                "outcome": report.outcome,
                "outputs": report.outputs,
                "patched": fix.is_some(),
                "pull_request": fix.as_ref().and_then(|fix| fix.location.as_ref().ok()),
            },
        });
        let message = Message::Outputs { channel: channel.clone(), run };
        Letter::new(message.queue(), &message)
    };
    monitor.deliver.iter().map(letter).collect()
}
