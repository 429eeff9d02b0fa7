//! Reads the keys about alerts that a monitor and the settings' `alerts` share.

use chrono::{DateTime, NaiveDateTime, TimeZone, Utc};
use chrono_tz::Tz;

use super::reader::At;
use super::schedules::{cron, owner};
use crate::schedule::{Alerting, Escalation, Window};

pub const KEYS: [&str; 7] = [
    "channels",
    "alert_after",
    "recover_after",
    "remind",
    "escalate",
    "maintenance",
    "certificates",
];

/// Times with no offset are in `zone`.
pub fn alerting<'a>(get: impl Fn(&str) -> Option<At<'a>>, zone: Tz) -> Alerting {
    let is_off = |at: &At| matches!(at.node.text(), Some("never" | "false" | "no" | "off"));
    let remind = |at: At| if is_off(&at) { Some(None) } else { at.duration().map(Some) };
    let warnings = |at: At| match is_off(&at) {
        true => Vec::new(),
        false => at.one_or_more().iter().filter_map(At::duration).collect(),
    };
    let windows = |at: At<'a>| if at.is_map() { vec![at] } else { at.list() };
    let maintenance = get("maintenance").into_iter().flat_map(windows);
    Alerting {
        channels: get("channels").map(words),
        alert_after: get("alert_after").and_then(|at| at.positive()),
        recover_after: get("recover_after").and_then(|at| at.positive()),
        remind: get("remind").and_then(remind),
        escalate: get("escalate").and_then(escalation),
        maintenance: maintenance.filter_map(|at| window(at, zone)).collect(),
        certificates: get("certificates").map(warnings),
    }
}

pub fn words(at: At) -> Vec<String> {
    at.one_or_more().iter().filter_map(At::word).collect()
}

fn escalation(at: At) -> Option<Escalation> {
    at.with_keys(&["after", "email", "channels"])?;
    if at.get("email").or(at.get("channels")).is_none() {
        return at.fail("an escalation needs somebody to tell", "add `email` or `channels`");
    }
    Some(Escalation {
        email: at.get("email").and_then(|email| owner(email).email),
        channels: at.get("channels").map(words).unwrap_or_default(),
        after: at.need("after", "30m")?.duration()?,
    })
}

fn window(at: At, zone: Tz) -> Option<Window> {
    if let Some(line) = at.get("cron") {
        at.with_keys(&["cron", "for"]);
        let (starts, lasts) = (cron(line), at.need("for", "1h").and_then(|it| it.duration()));
        return Some(Window::Recurring { starts: starts?, zone, lasts: lasts? });
    }
    at.with_keys(&["from", "until", "cron"])?;
    let [from, until] = ["from", "until"].map(|key| time(at.need(key, "2026-03-01 02:00")?, zone));
    match (from?, until?) {
        (from, until) if from < until => Some(Window::Once { from, until }),
        _ => at.fail("this window ends before it begins", "make `until` later than `from`"),
    }
}

fn time(at: At, zone: Tz) -> Option<DateTime<Utc>> {
    let text = at.text()?;
    let local = || {
        let spaced = text.trim().replace('T', " ");
        let read = ["%F %T", "%F %R"].map(|form| NaiveDateTime::parse_from_str(&spaced, form));
        Some(zone.from_local_datetime(&read.into_iter().flatten().next()?).earliest()?.to_utc())
    };
    text.trim().parse().ok().or_else(local).or_else(|| {
        at.fail(format!("\"{text}\" is not a time in {zone}"), "write it as in 2026-03-01 02:00")
    })
}
