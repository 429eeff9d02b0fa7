//! What the parts of one heal share.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use tokio::sync::RwLock;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::journal::Progress;
use super::patch::Aim;
use super::question::Approval;
use crate::llm::Account;
use crate::replay::{Attempted, Job, Mode, Quota, Services, StepDriver};
use crate::run::Baseline;

pub struct HealContext<'a> {
    pub services: &'a Services,
    pub account: Account<'a>,
    pub progress: Progress<'a>,
    quota: Quota,
    memory: Mutex<Memory>,
    /// Each attempt holds it for reading, until its clean-up has ended.
    attempts: RwLock<()>,
}

#[derive(Default)]
struct Memory {
    approvals: Vec<Approval>,
    /// The page's text where a step was first found broken, before the heal had tried anything there.
    first_looks: HashMap<(String, usize), String>,
    /// The other monitors that must not be tried again.
    spared: Vec<String>,
    cut_off: CancellationToken,
    /// The `unique` values of the attempts that were cut off, and whose clean-up then failed.
    leftovers: Vec<String>,
}

impl<'a> HealContext<'a> {
    /// With no aim, it is for a monitor's own run of a prose skill.
    pub fn new(
        services: &'a Services,
        job: &Job,
        aim: Option<Aim>,
        progress: Progress<'a>,
    ) -> Self {
        let (purpose, quota) = match aim {
            None => (format!("run {}", job.flow.root().name), Quota::Runs),
            Some(Aim::Heal) => (purpose(job, Aim::Heal), Quota::Heals),
            Some(aim) => (purpose(job, aim), Quota::Authoring),
        };
        let (account, (memory, attempts)) = (services.models.account(purpose), Default::default());
        Self { services, account, progress, quota, memory, attempts }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().expect("no panic holds this lock")
    }

    pub(super) fn approvals(&self) -> Vec<Approval> {
        self.memory().approvals.clone()
    }

    pub(super) fn approve(&self, approvals: impl IntoIterator<Item = Approval>) {
        let known = &mut self.memory().approvals;
        for approval in approvals {
            if !known.contains(&approval) {
                known.push(approval);
            }
        }
    }

    pub(super) fn first_look(&self, skill: &str, index: usize) -> Option<String> {
        self.memory().first_looks.get(&(skill.to_owned(), index)).cloned()
    }

    pub(super) fn note_first_look(&self, skill: &str, index: usize, shown: String) {
        self.memory().first_looks.entry((skill.to_owned(), index)).or_insert(shown);
    }

    pub(super) fn spare(&self, monitor: &str) {
        self.memory().spared.push(monitor.to_owned());
    }

    pub(super) fn is_spared(&self, monitor: &str) -> bool {
        self.memory().spared.iter().any(|it| it == monitor)
    }

    pub(super) fn mode(&'a self, baseline: &'a Baseline) -> Mode<'a> {
        let (account, quota) = (Some(&self.account), self.quota);
        Mode { account, ..Mode::steered(baseline, quota) }
    }

    /// The job's lock is held for this attempt alone, so that due runs get their turns in between.
    /// One that `until` cuts off never returns.
    pub(super) async fn attempt(
        &self,
        job: &Job,
        mode: Mode<'_>,
        driver: &mut dyn StepDriver,
    ) -> Result<Attempted> {
        // A monitor's own run has its lock already.
        let name = job.setup.lock.as_deref().filter(|_| self.quota != Quota::Runs);
        let (lock, cut_off) = (self.services.lock(name).await?, self.memory().cut_off.clone());
        let under_way = self.attempts.read().await;
        let attempted = Box::pin(self.services.attempt(job, mode, driver, &cut_off)).await;
        if cut_off.is_cancelled() {
            self.memory().leftovers.extend(attempted.report.leftover);
            drop((under_way, lock));
            return std::future::pending().await;
        }
        Ok(attempted)
    }

    /// Gives up the work at the deadline, or when the process stops, but only once its attempts
    /// have cleaned up. The error says so.
    pub(super) async fn until<T>(
        &self,
        deadline: Instant,
        work: impl Future<Output = T>,
    ) -> Result<T, String> {
        let cut_off = self.services.stopping.child_token();
        self.memory().cut_off = cut_off.clone();
        let ending = async {
            cut_off.run_until_cancelled(sleep_until(deadline)).await;
            cut_off.cancel();
            drop(self.attempts.write().await);
        };
        tokio::select! {
            biased;
            () = ending => Err(self.out_of_time()),
            done = Box::pin(work) => Ok(done),
        }
    }

    fn out_of_time(&self) -> String {
        let limit = humantime::format_duration(self.services.settings.limits.heal);
        let late = format!("nothing was proved within the time limit of {limit}");
        match &*self.memory().leftovers.join(" or ") {
            "" => late,
            marks => format!("{late}, and the clean-up failed: remove what has {marks} in it"),
        }
    }
}

/// What the store files the cost under.
pub fn purpose(job: &Job, aim: Aim) -> String {
    let verb = match aim {
        Aim::Heal => "heal",
        Aim::Faster | Aim::Shorter => "improve",
        Aim::Draft => "draft",
    };
    format!("{verb} {}", job.flow.root().name)
}
