//! Monitors that fail alike at a step that they share need one heal and one question between them.

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use crate::incident::SuggestionState;
use crate::store::{HealStatus, Store};

/// Shorter than the pause after a heal that failed, so that one monitor does try again.
const SHARED_FOR: TimeDelta = TimeDelta::minutes(9);
/// Longer than the longest such pause, after which a suggestion that still waits is made again.
const RECALLED: TimeDelta = TimeDelta::days(2);
const MOST_HEALS_RECALLED: i64 = 500;

/// Why the monitor needs no heal of its own: another's, for the same failure, has just come to
/// nothing, or has been put to a person.
pub async fn reason_to_spare(
    store: &Store,
    monitor: &str,
    failure: &str,
) -> Result<Option<String>> {
    let now = Utc::now();
    let heals = store.heals("", now - RECALLED, MOST_HEALS_RECALLED).await?;
    let last = heals.into_iter().find(|heal| heal.failure.as_deref() == Some(failure));
    let Some(heal) = last.filter(|heal| heal.status == HealStatus::Unhealed) else {
        return Ok(None);
    };
    let Some((other, reason)) = heal.monitor.filter(|other| other != monitor).zip(heal.reason)
    else {
        return Ok(None);
    };
    let health = store.health(&other).await?.map(|stored| stored.health);
    let health = health.filter(|health| health.incident.is_some() && !health.is_paused(now));
    let ended_at = heal.started_at + TimeDelta::milliseconds(heal.duration_ms.cast_signed());
    let reason = match health.zip(heal.suggestion).map(|(health, it)| health.state_of(&it.id)) {
        Some(SuggestionState::Waiting) => "a suggested patch waits for an answer".into(),
        Some(SuggestionState::Declined { by }) => format!("{by} declined the suggested patch"),
        _ if now - ended_at < SHARED_FOR => reason,
        _ => return Ok(None),
    };
    Ok(Some(format!("the monitor {other} fails in the same way, and for that one: {reason}")))
}
