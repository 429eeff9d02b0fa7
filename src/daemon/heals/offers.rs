//! Patches that heal nothing: a cheaper way for a skill that passes, and a skill that a person has
//! asked for.

use std::sync::Arc;

use anyhow::{Result, bail};
use chrono::{TimeDelta, Utc};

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
use crate::notify::{Concern, Destination, Message};
use crate::propose::{Pictures, PrContext, Proposed, Proposer};
use crate::replay::{Job, Services};
use crate::schedule::Monitor;
use crate::store::{HealKind, HealRecord, Lease};

/// Between two tries for one skill, as each costs money.
const PAUSE: TimeDelta = TimeDelta::days(7);
/// The lease for one at a time.
const OFFERING: &str = "offering";
/// How many skills can have one name that was made up for them, with a number after it.
const MOST_NAMESAKES: usize = 20;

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
    /// Steps for a prose skill, or what the monitor's `improve` asks for, beside its schedule.
    pub async fn start_improving(self: &Arc<Self>, monitor: &Monitor, job: &Job) -> Result<()> {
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
        let last_try = services.store.last_spent_on(&heal::purpose(job, aim)).await?;
        if last_try.is_some_and(|time| Utc::now() - time < PAUSE) {
            return Ok(());
        }
        let Some(alone) = services.store.try_lease(OFFERING).await? else { return Ok(()) };
        let (offers, monitor, job) = (self.clone(), monitor.clone(), job.clone());
        self.tasks.spawn(async move {
            report("improving", offers.improve(&monitor, &job, aim).await);
            drop(alone);
        });
        Ok(())
    }

    async fn improve(&self, monitor: &Monitor, job: &Job, aim: Aim) -> Result<()> {
        let (services, skill, base) =
            (&self.services, job.flow.root(), self.catalog.loaded().commit.clone());
        let live = LiveRecord::new(HealKind::Improve, job, Some(&monitor.name), None);
        let peers = self.runner.peers(job);
        let progress = |event: HealEvent| live.note(event);
        match self.log.follow(&live, author::improve(services, job, aim, &peers, &progress)).await?
        {
            Healing::Healed(verified) => {
                let pr = PrContext {
                    monitor: &monitor.name,
                    heal: Some(&live.record.id),
                    asked_by: None,
                    goal: &skill.contract.goal,
                    incident: None,
                    failure: None,
                    base,
                    last_passed: None,
                    owner: &self.catalog.owner(monitor),
                    healed: None,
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
        let location = match self.proposer.propose(verified, pr, None, Pictures::default()).await? {
            Proposed::Declined(reason) => Some(Err(reason)),
            Proposed::Outdated => Some(Err("a heal of the skill waits for review".into())),
            Proposed::New | Proposed::Known => self.proposer.location(&live.record.skill),
        };
        if let Some(location) = location {
            self.log.note_location(&live.record.id, location).await;
        }
        self.changes.tell_of_offers(&self.catalog.loaded()).await
    }

    /// Gives the id of its record at once. `email` hears how it ends. A name that `is_made_up` gets
    /// a number if it is taken.
    pub async fn learn(
        self: &Arc<Self>,
        request: LearnRequest<'_>,
        is_made_up: bool,
        explorers: usize,
        email: Option<String>,
    ) -> Result<String> {
        if !self.services.models.are_set_up() {
            bail!(Invalid::new(ModelError::NotSetUp.to_string()));
        }
        let mut reserved = self.reserve(&request).await;
        for number in (2..=MOST_NAMESAKES).filter(|_| is_made_up) {
            if reserved.is_err() {
                let name = &format!("{}-{number}", request.name);
                reserved = self.reserve(&LearnRequest { name, ..request }).await;
            }
        }
        let (mut job, name) = reserved?;
        self.proposer.forget_declined(&job.flow).await?;
        let (offers, mut live) = (self.clone(), LiveRecord::new(HealKind::Learn, &job, None, None));
        live.record.asked_by = email.or(self.services.settings.owner.email.clone());
        let id = live.record.id.clone();
        job.setup.label = Some(id.clone());
        self.services.store.save_heal(&live.record).await?;
        self.tasks.spawn(async move {
            report("learning", offers.carry_out(&job, explorers, &live).await);
            drop(name);
        });
        Ok(id)
    }

    /// The job, and the lease on its name.
    async fn reserve(&self, request: &LearnRequest<'_>) -> Result<(Job, Lease)> {
        let job = request.job(&self.services.settings.served_folder(), Default::default())?;
        let skill = &job.flow.root().name;
        let Some(name) = self.services.store.try_lease(&format!("learning {skill}")).await? else {
            bail!(Invalid::new(format!("`{skill}` is being learned already: give another name")));
        };
        self.proposer.refresh().await?;
        if self.proposer.location(skill).is_some() {
            bail!(Invalid::new(format!("`{skill}` already waits for review: give another name")));
        }
        Ok((job, name))
    }

    async fn carry_out(&self, job: &Job, explorers: usize, live: &LiveRecord) -> Result<()> {
        let (_alone, email) =
            (self.services.store.lease(OFFERING).await?, live.record.asked_by.as_deref());
        let (base, progress) =
            (self.catalog.loaded().commit.clone(), |event: HealEvent| live.note(event));
        let learning =
            async { Ok(author::learn(&self.services, job, explorers, &progress).await?.healing) };
        let reason = match self.log.follow(live, learning).await {
            Ok(Healing::Healed(verified)) => {
                let pr = PrContext {
                    monitor: "",
                    heal: Some(&live.record.id),
                    asked_by: email,
                    goal: &live.record.goal,
                    incident: None,
                    failure: None,
                    last_passed: None,
                    owner: &self.services.settings.owner,
                    healed: None,
                    base,
                };
                return self.offer(live, &verified, &pr).await;
            }
            _ if self.tasks.stopping.is_cancelled() => return Ok(()),
            Ok(Healing::Unhealed { reason, .. }) => reason,
            Ok(Healing::Healthy) => "no step was taken".into(),
            Err(error) => format!("{error:#}"),
        };
        self.services.store.owe(self.unlearned(&live.record, reason)?).await
    }

    /// Closes the records that a stopped daemon left open. Whoever asked for a skill is told.
    pub async fn close_cut_off(&self) -> Result<()> {
        const STOPPED: &str = "the daemon stopped before it was done, so please ask again";
        for record in self.services.store.cut_off_heals().await? {
            let is_asked_for = record.kind == HealKind::Learn;
            let owed =
                if is_asked_for { self.unlearned(&record, STOPPED.into())? } else { Vec::new() };
            self.services.store.close_heal(&record, owed).await?;
        }
        Ok(())
    }

    fn unlearned(&self, record: &HealRecord, reason: String) -> Result<Vec<Message>> {
        let mut alert =
            Concern::Unlearned { skill: record.skill.clone(), reason }.alert(&record.id)?;
        alert.page = Some(format!("{}/heals/{}", self.public_url, record.id));
        Ok(messages(
            &self.services.settings,
            &alert,
            &Destination::all(record.asked_by.as_deref(), &[]).into_iter().collect(),
        ))
    }
}
