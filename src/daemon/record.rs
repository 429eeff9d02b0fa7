//! Stores a monitor's new health together with the messages that it owes.

use std::path::Path;

use anyhow::Result;
use chrono::Utc;
use tracing::Instrument;

use super::audience::letters;
use super::{Daemon, report};
use crate::incident::{Event, Health, Incident, Policy, State, Telling, advance};
use crate::notify::{Alert, Subject};
use crate::run::Report;
use crate::schedule::Monitor;
use crate::store::{Change, Letter, Turn};
use crate::text::path_segment;

/// What comes with an event.
#[derive(Default)]
pub struct Entry<'a> {
    pub turn: Turn,
    /// The run that failed.
    pub report: Option<&'a Report>,
    /// Owed whatever the event changes.
    pub letters: Vec<Letter>,
}

impl Daemon {
    pub(super) async fn record(
        &self,
        monitor: &Monitor,
        event: Event,
        entry: Entry<'_>,
    ) -> Result<Health> {
        // Or else each of many that fail together would compose an alert, for all but one to lose.
        let _topic_turn = match event.topic() {
            Some(topic) => Some(self.turns.take("topic", topic, 1).await),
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
                    report("minding the disk", self.mind_disk().await);
                }
            }
        }
    }

    /// Says what time alone has brought: a slow heal, a reminder, an escalation.
    pub(super) async fn wake(&self) -> Result<()> {
        let loaded = self.loaded();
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
            context.covered_by = self.cover(name, &before.health, topic, lead.as_ref()).await?;
        }
        if let (Event::NotHealed(_), Some(incident)) = (&event, &mut before.health.incident)
            && let Some(cover) = &incident.context.covered_by
            && store.health(cover).await?.is_some_and(|it| it.health.state == State::Patched)
        {
            // What mended the other has not mended this one.
            incident.context.covered_by = None;
        }
        let policy = Policy::of(&self.alerting(monitor), now);
        let (health, telling) = advance(&before.health, event, &policy, now);

        let mut letters = entry.letters.clone();
        let incident = health.incident.as_ref().or(before.health.incident.as_ref());
        if let Some((telling, incident)) = telling.zip(incident) {
            let fix = health.fix.as_deref();
            letters.extend(self.compose(monitor, &telling, incident, fix, entry.report).await?);
        }
        let begins_to_speak =
            |topic: &&str| health.speaks_for(topic, now) && !before.health.speaks_for(topic, now);
        let takes = topic.as_deref().filter(begins_to_speak).map(|topic| (topic, lead));
        let change =
            Change { turn: entry.turn, takes, letters, ..Change::quiet(name, &before, &health) };
        if !store.commit(change, now).await? {
            return Ok(None);
        }
        let (from, to) = (before.health.shown_state(now), health.shown_state(now));
        if from != to {
            tracing::info!(%from, %to, "state changed");
        }
        Ok(Some(health))
    }

    async fn compose(
        &self,
        monitor: &Monitor,
        telling: &Telling,
        incident: &Incident,
        fix: Option<&str>,
        failed: Option<&Report>,
    ) -> Result<Vec<Letter>> {
        // A full disk must not stop the alert.
        let trace =
            failed.and_then(|report| self.services.export(report).ok()).map(|(trace, _)| trace);
        let screenshot = match failed {
            Some(report) => report.screenshot.clone(),
            None => self.services.store.screenshot(&incident.context.run).await?,
        };
        let peers = self.peers(monitor, &incident.failure);
        let about = Subject {
            monitor: &monitor.name,
            skill: &monitor.skill,
            incident,
            fix,
            peers: peers.as_ref(),
            screenshot: screenshot.as_deref(),
            evidence: trace.as_deref().and_then(Path::parent),
        };
        let audience = telling.to.iter().flat_map(|party| self.audience(monitor, *party)).collect();
        let mut alert = Alert::of(telling, &about)?;
        let run = self.services.store.run(&incident.context.run).await?.map(|run| run.report);
        let own_page = format!("{}/monitors/{}", self.public_url, path_segment(&monitor.name));
        if !alert.is_calm && run.as_ref().is_some_and(Report::needs_a_person) {
            let has_a_browser = self.job(monitor).is_ok_and(|job| job.flow.needs_browser());
            alert.take_over = has_a_browser.then(|| format!("{own_page}/live"));
        }
        let shown = run.filter(|_| alert.details.is_some());
        alert.page =
            Some(shown.map_or(own_page, |run| format!("{}/runs/{}", self.public_url, run.id)));
        letters(&alert, &audience)
    }
}
