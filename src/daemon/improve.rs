//! Offers a skill that passes a cheaper way: steps for its prose, or what `improve` asks for.

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use super::Daemon;
use super::mend::HEALING;
use crate::heal::{self, Aim, Healing};
use crate::propose::{Occasion, Pictures};
use crate::replay::Job;
use crate::schedule::Monitor;

/// Between two tries for one skill, as each costs money.
const PAUSE: TimeDelta = TimeDelta::days(7);

impl Daemon {
    pub(super) async fn improve(&self, monitor: &Monitor, job: &Job) -> Result<()> {
        let (runner, skill) = (&self.runner, job.flow.root());
        let aim = if skill.is_prose() {
            monitor.heal.then_some(Aim::Draft)
        } else {
            monitor.improve.map(Aim::from)
        };
        let Some(aim) =
            aim.filter(|_| runner.models.are_set_up() && !self.proposer.has_offered(&job.flow))
        else {
            return Ok(());
        };
        // A heal comes first.
        let Some(_turn) = self.runner.store.try_lease(HEALING).await? else { return Ok(()) };
        let last_try = runner.store.last_spent_on(&heal::purpose(job, aim)).await?;
        if last_try.is_some_and(|time| Utc::now() - time < PAUSE) {
            return Ok(());
        }
        let (_account, base) = (self.account_turn(monitor).await?, self.loaded().commit.clone());
        match heal::improve(runner, job, aim, &self.others(monitor, job), &heal::log_progress)
            .await?
        {
            Healing::Healed(verified) => {
                let owner = self.owner(monitor);
                let occasion = Occasion {
                    monitor: &monitor.name,
                    goal: &skill.contract.goal,
                    incident: None,
                    failure: None,
                    base,
                    last_passed: None,
                    reviewer: owner.reviewer.as_deref(),
                };
                self.proposer.propose(&verified, &occasion, async { Pictures::default() }).await?;
            }
            Healing::Unhealed(reason) => tracing::debug!(reason, "not improved"),
            Healing::Healthy => {}
        }
        Ok(())
    }
}
