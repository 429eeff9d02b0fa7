//! What has come of one failed run: its incident, its heal and its fix. A later failure of another
//! kind changes none of them.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::incident::{Incident, Repair, failure_signature};
use crate::run::Report;
use crate::store::{HealKind, HealRecord, HealStatus, Store};

const MOST_HEALS: i64 = 500;

#[derive(Default)]
pub struct Aftermath {
    pub incident: Option<(Incident, Option<DateTime<Utc>>)>,
    /// The monitor's present verdict is this run's too.
    pub is_present: bool,
    /// The monitor has passed since the incident began.
    pub has_passed: bool,
    pub heal: Option<HealRecord>,
    pub repair: Repair,
    location: Option<Result<String, String>>,
}

impl Aftermath {
    pub async fn of(store: &Store, monitor: &str, report: &Report) -> Result<Self> {
        let Some((incident, closed_at)) = incident_of(store, monitor, report).await? else {
            return Ok(Self::default());
        };
        let (signature, health) = (failure_signature(report), store.health(monitor).await?);
        let health = health.map(|it| it.health).unwrap_or_default();
        let is_present =
            health.incident.as_ref().zip(report.failure.as_ref()).is_some_and(|(it, failure)| {
                it.id == incident.id && it.is_still_about(failure, &signature, health.state)
            });
        let has_passed = health.last_passed.is_some_and(|time| time > incident.opened_at);
        let is_its = |heal: &HealRecord| {
            heal.kind == HealKind::Heal
                && closed_at.is_none_or(|end| heal.started_at < end)
                && (heal.run.as_ref() == Some(&report.id)
                    || heal.failure.as_ref().is_some_and(|it| it.ends_with(&signature)))
        };
        let heals = store.heals(monitor, incident.opened_at, MOST_HEALS).await?;
        let mut heal = heals.into_iter().find(is_its);
        let is_proved =
            is_present && matches!(incident.repair(health.state), Repair::Proved { .. });
        let patch = incident.patch.as_ref().filter(|it| is_proved || it.fixed.contains(&signature));
        if heal.as_ref().is_none_or(|it| it.diff.is_none())
            && let Some(id) = patch.and_then(|it| it.heal.as_ref())
        {
            heal = store.heal(id).await?;
        }
        let location = patch.map(|it| it.location.clone());
        let location = location.or_else(|| heal.as_ref()?.location.clone().map(Ok));
        let is_latest = incident.context.signature == signature;
        let repair = match &heal {
            _ if is_present => incident.repair(health.state),
            _ if location.is_some() => {
                Repair::Proved { is_in_use: patch.is_none_or(|it| it.is_in_use) }
            }
            Some(heal) if heal.suggestion.is_some() => Repair::NotBegun,
            Some(heal) if !heal.status.is_over() => Repair::UnderWay,
            Some(HealRecord { status: HealStatus::Unhealed, reason: Some(reason), .. }) => {
                Repair::NotHealed(reason.clone())
            }
            _ => {
                let reason = incident.unhealed.clone().filter(|_| is_latest);
                reason.map_or(Repair::NotBegun, Repair::NotHealed)
            }
        };
        Ok(Self {
            incident: Some((incident, closed_at)),
            is_present,
            has_passed,
            heal,
            repair,
            location,
        })
    }

    /// Where it can be reviewed or why it cannot yet, and its diff.
    pub fn fix(&self) -> Option<Value> {
        let (location, heal) = (self.location.as_ref()?, self.heal.as_ref());
        Some(json!({
            "location": location.as_ref().ok(),
            "delay": location.as_ref().err(),
            "diff": heal.and_then(|it| it.diff.as_ref()),
            "heal": heal.map(|it| &it.id),
        }))
    }
}

async fn incident_of(
    store: &Store,
    monitor: &str,
    report: &Report,
) -> Result<Option<(Incident, Option<DateTime<Utc>>)>> {
    // An incident opens only after the run's retries.
    let retries = TimeDelta::milliseconds(report.duration_ms.cast_signed() * 3 + 5000);
    let incidents = store.incidents(monitor, report.started_at + retries).await?;
    Ok(incidents.into_iter().rfind(|(incident, closed_at)| {
        incident.failure.cause == report.cause()
            && closed_at.is_none_or(|end| report.started_at < end)
    }))
}
