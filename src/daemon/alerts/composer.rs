//! Turns a notification about an incident into messages, with its evidence and its links.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::alert_groups::AlertGroups;
use crate::daemon::audience::{self, messages};
use crate::daemon::catalog::Catalog;
use crate::incident::{DegradationNews, Health, Incident, Notification, Party};
use crate::notify::{Alert, Message, Subject};
use crate::replay::Services;
use crate::run::{Certificate, Report};
use crate::schedule::Monitor;
use crate::text::path_segment;

pub struct Composer {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
    pub groups: Arc<AlertGroups>,
    /// The dashboard's, with no slash at its end.
    pub public_url: String,
}

impl Composer {
    pub async fn compose(
        &self,
        monitor: &Monitor,
        notification: &Notification,
        health: &Health,
        failed: Option<&Report>,
    ) -> Result<Vec<Message>> {
        let (store, settings) = (&self.services.store, &self.services.settings);
        let incident = &notification.incident;
        // A full disk must not stop the alert.
        let trace =
            failed.and_then(|report| self.services.export(report).ok()).map(|(trace, _)| trace);
        let in_question = match incident.suggestion_for(&notification.notice) {
            Some(suggestion) => store.suggestion_picture(&suggestion.id, &monitor.name).await?,
            None => None,
        };
        let screenshot = match (in_question, failed) {
            (Some(picture), _) => Some(picture),
            (None, Some(report)) => report.screenshot.clone(),
            (None, None) => store.screenshot(&incident.context.run).await?,
        };
        let peers = self.groups.peers(monitor, &incident.failure);
        let about = Subject {
            monitor: &monitor.name,
            skill: &monitor.skill,
            site: self.catalog.origin(monitor),
            state: health.state,
            fix: health.fix.as_deref(),
            peers: peers.as_ref(),
            screenshot: screenshot.as_deref(),
            evidence: trace.as_deref().and_then(Path::parent),
        };
        let mut alert = Alert::of(notification, &about)?;
        self.add_links(&mut alert, monitor, incident).await?;
        let parties = notification.to.iter();
        let to = parties.flat_map(|party| audience::of(settings, monitor, *party)).collect();
        Ok(messages(settings, &alert, &to))
    }

    pub fn of_degradation(&self, monitor: &Monitor, news: &DegradationNews) -> Vec<Message> {
        let alert = Alert::of_degradation(news, &monitor.name, self.catalog.origin(monitor));
        let page = match news {
            DegradationNews::Began(it) => format!("{}/runs/{}", self.public_url, it.run),
            DegradationNews::Ended(_) => self.page_of(monitor),
        };
        self.for_the_owner(monitor, Alert { page: Some(page), ..alert })
    }

    pub fn of_certificate(&self, monitor: &Monitor, certificate: &Certificate) -> Vec<Message> {
        let alert = Alert::of_certificate(certificate, &monitor.name);
        self.for_the_owner(monitor, Alert { page: Some(self.page_of(monitor)), ..alert })
    }

    fn for_the_owner(&self, monitor: &Monitor, alert: Alert) -> Vec<Message> {
        let (settings, skill) = (&self.services.settings, Some(monitor.skill.clone()));
        let alert = Alert { monitor: Some(monitor.name.clone()), skill, ..alert };
        messages(settings, &alert, &audience::of(settings, monitor, Party::Owner))
    }

    fn page_of(&self, monitor: &Monitor) -> String {
        format!("{}/monitors/{}", self.public_url, path_segment(&monitor.name))
    }

    async fn add_links(
        &self,
        alert: &mut Alert,
        monitor: &Monitor,
        incident: &Incident,
    ) -> Result<()> {
        let (site, own_page) = (&self.public_url, self.page_of(monitor));
        let run = self.services.store.run(&incident.context.run).await?.map(|run| run.report);
        if !alert.is_calm && run.as_ref().is_some_and(Report::needs_a_person) {
            let has_a_browser = self.catalog.job(monitor).is_ok_and(|job| job.flow.needs_browser());
            alert.take_over = has_a_browser.then(|| format!("{own_page}/live"));
        }
        let shows_failure = alert.details.is_some();
        let refused_in =
            incident.review.refused_in.as_ref().filter(|_| shows_failure && incident.is_healable());
        alert.refused_page = refused_in.map(|heal| format!("{site}/heals/{heal}"));
        alert.page = Some(match run {
            Some(run) if shows_failure && alert.suggestion.is_none() => {
                format!("{site}/runs/{}", run.id)
            }
            _ => own_page,
        });
        Ok(())
    }
}
