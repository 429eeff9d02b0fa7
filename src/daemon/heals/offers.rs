//! Patches that heal nothing: a cheaper way for a skill that passes, and a skill that a person has
//! asked for.

use std::sync::Arc;

use anyhow::{Result, bail};
use chrono::{TimeDelta, Utc};

use super::HEALING;
use super::heal_log::{HealLog, LiveRecord};
use crate::author::{self, LearnRequest};
use crate::config::Invalid;
use crate::daemon::audience::messages;
use crate::daemon::catalog::Catalog;
use crate::daemon::errors::report;
use crate::daemon::runner::Runner;
use crate::daemon::sync::Changes;
use crate::daemon::tasks::Tasks;
use crate::heal::{self, Aim, HealEvent, Healing, Verified};
use crate::llm::ModelError;
use crate::notify::{Concern, Destination};
use crate::propose::{Pictures, PrContext, Proposer};
use crate::replay::{Job, Services};
use crate::schedule::Monitor;

/// Between two tries for one skill, as each costs money.
const PAUSE: TimeDelta = TimeDelta::days(7);

pub struct Offers {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
    pub proposer: Arc<Proposer>,
    pub tasks: Arc<Tasks>,
    pub runner: Arc<Runner>,
    pub changes: Arc<Changes>,
    pub log: Arc<HealLog>,
    pub public_url: String,
}

impl Offers {
    /// Steps for a prose skill, or what the monitor's `improve` asks for.
    pub async fn improve(&self, monitor: &Monitor, job: &Job) -> Result<()> {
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
        let Some(_alone) = self.services.store.try_lease(HEALING).await? else { return Ok(()) };
        let last_try = services.store.last_spent_on(&heal::purpose(job, aim)).await?;
        if last_try.is_some_and(|time| Utc::now() - time < PAUSE) {
            return Ok(());
        }
        let (_account, base) =
            (self.runner.lock_account(monitor).await?, self.catalog.loaded().commit.clone());
        let (live, others) = (
            LiveRecord::new("improve", job, Some(&monitor.name), None),
            self.catalog.others(monitor, job),
        );
        let progress = |event: HealEvent| live.note(event);
        match self
            .log
            .follow(&live, author::improve(services, job, aim, &others, &progress))
            .await?
        {
            Healing::Healed(verified) => {
                let owner = self.catalog.owner(monitor);
                let pr = PrContext {
                    monitor: &monitor.name,
                    asked_by: None,
                    goal: &skill.contract.goal,
                    incident: None,
                    failure: None,
                    base,
                    last_passed: None,
                    reviewer: owner.reviewer.as_deref(),
                };
                self.offer(&live, &verified, &pr).await?;
            }
            Healing::Unhealed { reason, .. } => tracing::debug!(reason, "not improved"),
            Healing::Healthy => {}
        }
        Ok(())
    }

    /// Puts a patch that heals nothing up for review.
    async fn offer(
        &self,
        live: &LiveRecord,
        verified: &Verified,
        pr: &PrContext<'_>,
    ) -> Result<()> {
        let declined = self.proposer.propose(verified, pr, async { Pictures::default() }).await?;
        let location = declined.map(Err).or_else(|| self.proposer.location(&live.record.skill));
        if let Some(location) = location {
            self.log.note_location(&live.record.id, location).await;
        }
        self.changes.tell_of_offers(&self.catalog.loaded()).await
    }

    /// Gives the id of its record at once. `email` hears how it ends.
    pub async fn learn(
        self: &Arc<Self>,
        request: LearnRequest<'_>,
        explorers: usize,
        email: Option<String>,
    ) -> Result<String> {
        let settings = &self.services.settings;
        let mut job = request.job(&settings.served_folder(), Default::default())?;
        let skill = &job.flow.root().name;
        if !self.services.models.are_set_up() {
            bail!(Invalid::new(ModelError::NotSetUp.to_string()));
        }
        self.proposer.refresh().await?;
        if self.proposer.location(skill).is_some() {
            bail!(Invalid::new(format!("`{skill}` already waits for review: give another name")));
        }
        let (offers, live) = (self.clone(), LiveRecord::new("learn", &job, None, None));
        let (id, email) = (live.record.id.clone(), email.or(settings.owner.email.clone()));
        job.setup.label = Some(id.clone());
        self.services.store.save_heal(&live.record).await?;
        self.tasks.spawn(async move {
            report("learning", offers.carry_out(&job, explorers, &live, email.as_deref()).await);
        });
        Ok(id)
    }

    async fn carry_out(
        &self,
        job: &Job,
        explorers: usize,
        live: &LiveRecord,
        email: Option<&str>,
    ) -> Result<()> {
        let _alone = self.services.store.lease(HEALING).await?;
        let (base, progress) =
            (self.catalog.loaded().commit.clone(), |event: HealEvent| live.note(event));
        let learning =
            async { Ok(author::learn(&self.services, job, explorers, &progress).await?.healing) };
        let reason = match self.log.follow(live, learning).await {
            Ok(Healing::Healed(verified)) => {
                let pr = PrContext {
                    monitor: "",
                    asked_by: email,
                    goal: &live.record.goal,
                    incident: None,
                    failure: None,
                    last_passed: None,
                    reviewer: self.services.settings.owner.reviewer.as_deref(),
                    base,
                };
                return self.offer(live, &verified, &pr).await;
            }
            Ok(Healing::Unhealed { reason, .. }) => reason,
            Ok(Healing::Healthy) => "no step was taken".into(),
            Err(error) => format!("{error:#}"),
        };
        let (id, skill) = (&live.record.id, live.record.skill.clone());
        let mut alert = Concern::Unlearned { skill, reason }.alert(id)?;
        alert.page = Some(format!("{}/heals/{id}", self.public_url));
        let to = Destination::all(email, &[]).into_iter().collect();
        self.services.store.owe(messages(&alert, &to)).await
    }
}
