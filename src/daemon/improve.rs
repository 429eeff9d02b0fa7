//! Offers a skill that passes a cheaper way: steps for its prose, or what `improve` asks for.

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use super::Daemon;
use super::chronicle::Chronicle;
use super::heals::HEALING;
use crate::author;
use crate::heal::{self, Aim, HealEvent, Healing, Verified};
use crate::propose::{Occasion, Pictures};
use crate::replay::Job;
use crate::schedule::Monitor;

/// Between two tries for one skill, as each costs money.
const PAUSE: TimeDelta = TimeDelta::days(7);

impl Daemon {
    pub(super) async fn improve(&self, monitor: &Monitor, job: &Job) -> Result<()> {
        let (services, skill) = (&self.services, job.flow.root());
        let aim = if skill.is_prose() {
            monitor.heal.then_some(Aim::Draft)
        } else {
            monitor.improve.map(Aim::from)
        };
        let Some(aim) =
            aim.filter(|_| services.models.are_set_up() && !self.proposer.has_offered(&job.flow))
        else {
            return Ok(());
        };
        // A heal comes first.
        let Some(_turn) = self.services.store.try_lease(HEALING).await? else { return Ok(()) };
        let last_try = services.store.last_spent_on(&heal::purpose(job, aim)).await?;
        if last_try.is_some_and(|time| Utc::now() - time < PAUSE) {
            return Ok(());
        }
        let (_account, base) = (self.account_turn(monitor).await?, self.loaded().commit.clone());
        let (chronicle, others) =
            (Chronicle::new("improve", job, Some(&monitor.name), None), self.others(monitor, job));
        let progress = |event: HealEvent| chronicle.note(event);
        match self
            .chronicled(&chronicle, author::improve(services, job, aim, &others, &progress))
            .await?
        {
            Healing::Healed(verified) => {
                let owner = self.owner(monitor);
                let occasion = Occasion {
                    monitor: &monitor.name,
                    asked_by: None,
                    goal: &skill.contract.goal,
                    incident: None,
                    failure: None,
                    base,
                    last_passed: None,
                    reviewer: owner.reviewer.as_deref(),
                };
                self.offer(&chronicle, &verified, &occasion).await?;
            }
            Healing::Unhealed { reason, .. } => tracing::debug!(reason, "not improved"),
            Healing::Healthy => {}
        }
        Ok(())
    }

    /// Puts a patch that mends nothing up for review.
    pub(super) async fn offer(
        &self,
        chronicle: &Chronicle,
        verified: &Verified,
        occasion: &Occasion<'_>,
    ) -> Result<()> {
        let declined =
            self.proposer.propose(verified, occasion, async { Pictures::default() }).await?;
        let location =
            declined.map(Err).or_else(|| self.proposer.location(&chronicle.record.skill));
        if let Some(location) = location {
            self.note_location(&chronicle.record.id, location).await;
        }
        self.tell_of_offers(&self.loaded()).await
    }
}
