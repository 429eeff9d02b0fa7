//! Heals, and what models have cost.

use axum::extract::{Path, State};
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::{PAGE_LENGTH, joined};
use crate::daemon::Daemon;
use crate::incident::{SuggestionState, SuggestionSummary};
use crate::store::{HealRecord, HealStatus};
use crate::web::Served;
use crate::web::reply::{Fault, Reply};

const DAYS_SHOWN: i64 = 30;

pub async fn list(State(daemon): Served) -> Result<Reply, Fault> {
    let (store, budget) = (&daemon.services.store, daemon.services.settings.budget);
    let heals = store.heals("", DateTime::UNIX_EPOCH, PAGE_LENGTH as i64).await?;
    let days = store.spent_by_day(DAYS_SHOWN, Utc::now()).await?.into_iter();
    let day = |(day, tokens, usd)| json!({ "day": day, "tokens": tokens, "usd": usd });
    let data = json!({
        "heals": heals.iter().map(summary).collect::<Vec<_>>(),
        "spend": days.map(day).collect::<Vec<_>>(),
        "usd_per_day": budget.usd_per_day,
    });
    Ok(Reply::view("heals.html", data))
}

pub async fn show(State(daemon): Served, Path(id): Path<String>) -> Result<Reply, Fault> {
    Ok(Reply::view("heal.html", view(&daemon, &id).await?))
}

pub async fn view(daemon: &Daemon, id: &str) -> Result<Value, Fault> {
    let heal = daemon.services.store.heal(id).await?.ok_or(Fault::missing("heal"))?;
    let suggested = match heal.suggestion.as_ref().zip(heal.monitor.as_ref()) {
        Some((summary, monitor)) => {
            let stored = daemon.services.store.health(monitor).await?;
            let state = stored.map_or(SuggestionState::Over, |it| it.health.state_of(&summary.id));
            Some(suggestion(daemon, monitor, id, summary, state).await?)
        }
        None => None,
    };
    let ended_ms_ago =
        (Utc::now() - heal.started_at).num_milliseconds() - heal.duration_ms.cast_signed();
    // A proved patch is about to be put up for review, and a suggestion to be asked about.
    let is_unplaced = heal.status == HealStatus::Healed
        && heal.location.is_none()
        && heal.reason.is_none()
        && ended_ms_ago < 300_000;
    let is_unasked =
        suggested.as_ref().is_some_and(|it| it["state"] == "over") && ended_ms_ago < 5000;
    let is_over = heal.status.is_over() && !is_unplaced && !is_unasked;
    let more = json!({
        "is_over": is_over,
        "diff": heal.diff,
        "suggestion": suggested,
        "refused_diff": heal.refused_diff,
        "tries": heal.tries,
    });
    Ok(joined(summary(&heal), more))
}

/// `heal` is the id of one that ended with it.
pub async fn suggestion(
    daemon: &Daemon,
    monitor: &str,
    heal: &str,
    summary: &SuggestionSummary,
    state: SuggestionState,
) -> Result<Value, Fault> {
    let has_picture = daemon.services.store.has_suggestion_picture(&summary.id, monitor).await?;
    let picture = has_picture.then(|| format!("/api/v1/heals/{heal}/suggestion.png"));
    Ok(joined(joined(json!(summary), json!(state)), json!({ "heal": heal, "picture": picture })))
}

pub fn summary(heal: &HealRecord) -> Value {
    let sum = |key: &str| {
        let tries = heal.tries.as_array().into_iter().flatten();
        tries.filter_map(|it| it["ending"]["spent"][key].as_f64()).fold(0.0, |sum, own| sum + own)
    };
    let mut summary = json!(heal);
    if let Value::Object(fields) = &mut summary {
        let left_out = ["tries", "diff", "failure", "suggestion", "refused_diff"];
        fields.retain(|name, _| !left_out.contains(&name.as_str()));
    }
    let more = json!({
        "has_suggestion": heal.suggestion.is_some(),
        "cost_usd": sum("usd"),
        "tokens": sum("tokens") as u64,
    });
    joined(summary, more)
}
