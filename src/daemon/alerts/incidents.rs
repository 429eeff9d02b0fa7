//! Stores a monitor's new health together with the messages that it owes.

use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use tracing::Instrument;

use super::alert_groups::AlertGroups;
use super::composer::Composer;
use crate::daemon::catalog::Catalog;
use crate::daemon::disk::Disk;
use crate::daemon::errors::report;
use crate::daemon::keyed_semaphore::KeyedSemaphore;
use crate::incident::{Context, Event, Health, Policy, State, advance};
use crate::notify::Message;
use crate::replay::Services;
use crate::run::{Certificate, Failure, Report};
use crate::schedule::Monitor;
use crate::store::{Change, DueOutcome};

/// What comes with an event.
#[derive(Default)]
pub struct Entry<'a> {
    pub due: DueOutcome,
    /// The run that the event is about.
    pub report: Option<&'a Report>,
    /// Owed whatever the event changes.
    pub messages: Vec<Message>,
}

pub struct Incidents {
    services: Arc<Services>,
    catalog: Arc<Catalog>,
    disk: Arc<Disk>,
    groups: Arc<AlertGroups>,
    composer: Composer,
    topics: KeyedSemaphore,
}

impl Incidents {
    pub fn new(
        services: &Arc<Services>,
        catalog: &Arc<Catalog>,
        disk: &Arc<Disk>,
        public_url: &str,
    ) -> Self {
        let (services, catalog, disk) = (services.clone(), catalog.clone(), disk.clone());
        let groups = Arc::new(AlertGroups { services: services.clone(), catalog: catalog.clone() });
        let composer = Composer {
            services: services.clone(),
            catalog: catalog.clone(),
            groups: groups.clone(),
            public_url: public_url.into(),
        };
        Self { services, catalog, disk, groups, composer, topics: KeyedSemaphore::new(1) }
    }

    /// Where a failure happened, and who shares it. `run` is the id of the run.
    pub fn context(
        &self,
        monitor: &Monitor,
        run: String,
        failure: &Failure,
        report: Option<&Report>,
    ) -> Context {
        self.groups.context(monitor, run, failure, report)
    }

    pub async fn record(
        &self,
        monitor: &Monitor,
        event: Event,
        entry: Entry<'_>,
    ) -> Result<Health> {
        // Or else each of many that fail together would compose an alert, for all but one to lose.
        let _topic_permit = match event.topic() {
            Some(topic) => Some(self.topics.acquire(topic).await),
            None => None,
        };
        let mut has_made_room = false;
        loop {
            match self.try_record(monitor, event.clone(), &entry).await {
                Ok(Some(health)) => return Ok(health),
                Ok(None) => {}
                Err(error) if has_made_room => return Err(error),
                Err(_) => {
                    has_made_room = true;
                    report("minding the disk", self.disk.mind().await);
                }
            }
        }
    }

    /// Tells the owner of each certificate of the run that is near its end.
    pub async fn mind_certificates(&self, monitor: &Monitor, run: &Report) -> Result<()> {
        let warnings = self.catalog.alerting(monitor).certificates;
        let warnings = warnings.as_deref().unwrap_or(&Certificate::WARNINGS);
        for certificate in &run.certificates {
            if let Some(stage) = certificate.stage(warnings, Utc::now()) {
                let messages = self.composer.of_certificate(monitor, certificate);
                self.services.store.warn_of_expiry(certificate, stage, messages).await?;
            }
        }
        Ok(())
    }

    /// Says what time alone has brought: a slow heal, a reminder, an escalation.
    pub async fn wake(&self) -> Result<()> {
        let loaded = self.catalog.loaded();
        for name in self.services.store.awake(Utc::now()).await? {
            if let Some(monitor) = loaded.monitor(&name) {
                let span = tracing::info_span!("check", monitor = name);
                let woken = self.record(monitor, Event::Tick, Entry::default()).instrument(span);
                report("reminding", woken.await.map(drop));
            }
        }
        Ok(())
    }

    /// Nothing if another writer came first.
    async fn try_record(
        &self,
        monitor: &Monitor,
        mut event: Event,
        entry: &Entry<'_>,
    ) -> Result<Option<Health>> {
        let (store, name, now) = (&self.services.store, monitor.name.as_str(), Utc::now());
        let Some(mut before) = store.health(name).await? else {
            return Ok(Some(Health::default()));
        };
        let (topic, mut lead) = (event.topic().map(str::to_owned), None);
        if let (Event::Failed { context, .. }, Some(topic)) = (&mut event, &topic) {
            lead = store.lead(topic).await?;
            context.covered_by =
                self.groups.cover(name, &before.health, topic, lead.as_ref()).await?;
        }
        if let (Event::HealEnded(end), Some(incident)) = (&event, &mut before.health.incident)
            && matches!(**end, Event::NotHealed { .. })
            && let Some(cover) = &incident.context.covered_by
            && store.health(cover).await?.is_some_and(|it| it.health.state == State::Patched)
        {
            // What healed the other has not healed this one.
            incident.context.covered_by = None;
        }
        let policy = Policy::of(&self.catalog.alerting(monitor), now);
        let is_a_result = matches!(event, Event::Passed(_) | Event::Failed { .. } | Event::Offline);
        let (mut health, notifications) = advance(&before.health, event, &policy, now);
        let run = entry.report.filter(|_| is_a_result);
        let speaks_for = run.map(|run| run.started_at..monitor.next_after(now));
        let spells = health.count_time(&before.health, speaks_for, now);

        let mut messages = entry.messages.clone();
        let failed = entry.report.filter(|report| report.failure.is_some());
        for notification in &notifications {
            messages.extend(self.composer.compose(monitor, notification, &health, failed).await?);
        }
        let passed = run.filter(|run| run.failure.is_none());
        if let Some(news) = passed.and_then(|run| health.note_warnings(run, &policy)) {
            messages.extend(self.composer.of_degradation(monitor, &news));
        }
        let begins_to_speak =
            |topic: &&str| health.speaks_for(topic, now) && !before.health.speaks_for(topic, now);
        let takes = topic.as_deref().filter(begins_to_speak).map(|topic| (topic, lead));
        let quiet = Change::quiet(name, &before, &health);
        let mut change = Change { due: entry.due, takes, messages, ..quiet };
        if self.disk.has_room_for_history() {
            (change.spells, change.measured) = (spells, run);
        }
        if !store.commit(change, now).await? {
            return Ok(None);
        }
        let (from, to) = (before.health.shown_state(now), health.shown_state(now));
        if from != to {
            tracing::info!(%from, %to, "state changed");
        }
        Ok(Some(health))
    }
}
