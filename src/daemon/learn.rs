//! Learns a skill that a person has asked for, and puts it up for review.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::audience::letters;
use super::chronicle::Chronicle;
use super::heals::HEALING;
use super::{Daemon, report};
use crate::author::{self, LearnRequest};
use crate::config::Invalid;
use crate::heal::{HealEvent, Healing};
use crate::llm::ModelError;
use crate::notify::{Concern, Destination};
use crate::propose::Occasion;
use crate::replay::Job;

impl Daemon {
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
        let (daemon, chronicle) = (self.clone(), Chronicle::new("learn", &job, None, None));
        let (id, email) = (chronicle.record.id.clone(), email.or(settings.owner.email.clone()));
        job.setup.label = Some(id.clone());
        self.services.store.save_heal(&chronicle.record).await?;
        self.spawn(&self.checks, async move {
            report(
                "learning",
                daemon.carry_out(&job, explorers, &chronicle, email.as_deref()).await,
            );
        });
        Ok(id)
    }

    async fn carry_out(
        &self,
        job: &Job,
        explorers: usize,
        chronicle: &Chronicle,
        email: Option<&str>,
    ) -> Result<()> {
        let _turn = self.services.store.lease(HEALING).await?;
        let (base, progress) =
            (self.loaded().commit.clone(), |event: HealEvent| chronicle.note(event));
        let learning =
            async { Ok(author::learn(&self.services, job, explorers, &progress).await?.healing) };
        let reason = match self.chronicled(chronicle, learning).await {
            Ok(Healing::Healed(verified)) => {
                let occasion = Occasion {
                    monitor: "",
                    asked_by: email,
                    goal: &chronicle.record.goal,
                    incident: None,
                    failure: None,
                    last_passed: None,
                    reviewer: self.services.settings.owner.reviewer.as_deref(),
                    base,
                };
                return self.offer(chronicle, &verified, &occasion).await;
            }
            Ok(Healing::Unhealed { reason, .. }) => reason,
            Ok(Healing::Healthy) => "no step was taken".into(),
            Err(error) => format!("{error:#}"),
        };
        let (id, skill) = (&chronicle.record.id, chronicle.record.skill.clone());
        let mut alert = Concern::Unlearned { skill, reason }.alert(id)?;
        alert.page = Some(format!("{}/heals/{id}", self.public_url));
        let to = Destination::all(email, &[]).into_iter().collect();
        self.services.store.owe(letters(&alert, &to)?).await
    }
}
