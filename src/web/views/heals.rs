//! Heals, and what models have cost.

use axum::extract::{Path, State};
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::{PAGE_LENGTH, joined};
use crate::daemon::Daemon;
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
    // A proved patch is about to be put up for review.
    let is_unplaced = heal.status == HealStatus::Healed
        && heal.location.is_none()
        && heal.reason.is_none()
        && (Utc::now() - heal.started_at).num_milliseconds()
            < heal.duration_ms.cast_signed() + 300_000;
    let is_over = heal.status.is_over() && !is_unplaced;
    Ok(joined(
        summary(&heal),
        json!({ "is_over": is_over, "diff": heal.diff, "tries": heal.tries }),
    ))
}

pub fn summary(heal: &HealRecord) -> Value {
    let sum = |key: &str| {
        let tries = heal.tries.as_array().into_iter().flatten();
        tries.filter_map(|it| it["ending"]["spent"][key].as_f64()).fold(0.0, |sum, own| sum + own)
    };
    let mut summary = json!(heal);
    if let Value::Object(fields) = &mut summary {
        fields.retain(|name, _| !["tries", "diff", "failure"].contains(&name.as_str()));
    }
    joined(summary, json!({ "cost_usd": sum("usd"), "tokens": sum("tokens") as u64 }))
}
