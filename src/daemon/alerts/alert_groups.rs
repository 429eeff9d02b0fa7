//! Monitors that fail for one reason and tell the same people make one thread. The first speaks for
//! the rest.

use std::sync::Arc;

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use crate::daemon::audience;
use crate::daemon::catalog::Catalog;
use crate::incident::{Context, Health, Party, failure_signature, page_signature, signature};
use crate::notify::Peers;
use crate::replay::Services;
use crate::run::{Cause, Failure, Report};
use crate::schedule::Monitor;
use crate::skill::steps_file;
use crate::store::Lead;

/// A run that was under way when a host died may still pass.
const STRAGGLING: TimeDelta = TimeDelta::seconds(3);

pub struct AlertGroups {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
}

impl AlertGroups {
    pub fn context(
        &self,
        monitor: &Monitor,
        run: String,
        failure: &Failure,
        report: Option<&Report>,
    ) -> Context {
        let Failure { cause, step, expected, actual, .. } = failure;
        let reason = match (cause, step) {
            (Some(Cause::Outage | Cause::Blocked), _) => self.catalog.origin(monitor),
            (Some(Cause::Drift | Cause::Auth), Some(step)) => {
                self.catalog.origin(monitor).map(|origin| format!("{origin} {step:?} {expected}"))
            }
            (Some(Cause::Infra), _) => Some(signature(actual)),
            (None, _) => Some(format!("{} {actual}", monitor.skill)),
            _ => None,
        };
        let first = if *cause == Some(Cause::Infra) { Party::Operator } else { Party::Owner };
        let second = self.catalog.alerting(monitor).escalate;
        let people =
            format!("{:?} {second:?}", audience::of(&self.services.settings, monitor, first));
        let topic = reason.map(|reason| format!("{cause:?} {reason} {people}"));
        let page = page_signature(report.and_then(|report| report.trace.page.as_ref()));
        let leftover = report.and_then(|report| report.leftover.clone());
        let signature = report.map(failure_signature).unwrap_or_default();
        Context { run, signature, page, topic, leftover, ..Context::default() }
    }

    /// The monitor whose alerts speak for this one's failure.
    pub async fn cover(
        &self,
        monitor: &str,
        health: &Health,
        topic: &str,
        lead: Option<&Lead>,
    ) -> Result<Option<String>> {
        let now = Utc::now();
        if health.speaks_for(topic, now) {
            return Ok(None);
        }
        let present = health.incident.as_ref().and_then(|it| it.context.covered_by.as_ref());
        // One that has passed since the other began to fail has a trouble of its own.
        let is_shared =
            |lead: &&Lead| health.last_passed.is_none_or(|time| time < lead.since + STRAGGLING);
        for other in
            [present, lead.filter(is_shared).map(|lead| &lead.monitor)].into_iter().flatten()
        {
            if other != monitor
                && self.catalog.loaded().monitor(other).is_some()
                && let Some(stored) = self.services.store.health(other).await?
                && stored.health.speaks_for(topic, now)
            {
                return Ok(Some(other.clone()));
            }
        }
        Ok(None)
    }

    pub fn peers(&self, monitor: &Monitor, failure: &Failure) -> Option<Peers> {
        let loaded = self.catalog.loaded();
        let others = loaded.workspace.monitors.iter().filter(|other| {
            other.name != monitor.name
                && other.owner.email == monitor.owner.email
                && other.alerting.channels == monitor.alerting.channels
        });
        let origin = self.catalog.origin(monitor)?;
        let on_the_host =
            others.filter(|other| self.catalog.origin(other).as_ref() == Some(&origin));
        let (bond, peers): (_, Vec<_>) = match (failure.cause?, &failure.step) {
            (Cause::Outage | Cause::Blocked, _) => {
                (format!("watch {origin}"), on_the_host.collect())
            }
            (Cause::Drift | Cause::Auth, Some(step)) => {
                let takes_the_step = |other: &&Monitor| {
                    let flow = loaded.workspace.flow(&other.skill);
                    flow.is_ok_and(|flow| flow.skills().any(|it| steps_file(&it.name) == step.file))
                };
                (
                    format!("take the steps of {}", step.file),
                    on_the_host.filter(takes_the_step).collect(),
                )
            }
            _ => return None,
        };
        let names: Vec<String> = peers.into_iter().map(|peer| peer.name.clone()).collect();
        (!names.is_empty()).then_some(Peers { bond, names })
    }
}
