//! An alert as Slack, PagerDuty and webhooks take it, within their limits.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Alert, Kind};
use crate::config::BodyTemplate;

const SLACK_HEADER: usize = 150;
const SLACK_SECTION: usize = 3000;
const PAGERDUTY_SUMMARY: usize = 1024;
const PAGERDUTY_DETAIL: usize = 20_000;

/// Only links are in a block that Slack reads as markup.
pub fn slack(alert: &Alert) -> Value {
    let plain = |text: &str, limit| json!({ "type": "plain_text", "text": for_slack(text, limit), "emoji": false });
    let section = |text: Value| json!({ "type": "section", "text": text });
    let mut blocks = vec![json!({ "type": "header", "text": plain(&alert.subject, SLACK_HEADER) })];
    let parts = [Some(alert.summary.clone()), alert.details.clone(), alert.shown_diff()];
    blocks.extend(parts.into_iter().flatten().map(|part| section(plain(&part, SLACK_SECTION))));
    blocks.extend(alert.links().into_iter().map(|(words, link)| {
        let text = format!("<{}|{words}>", link.replace('&', "&amp;"));
        section(json!({ "type": "mrkdwn", "text": text, "verbatim": true }))
    }));
    json!({
        "text": for_slack(&alert.subject, SLACK_SECTION),
        "mrkdwn": false,
        "unfurl_links": false,
        "blocks": blocks,
    })
}

pub fn pagerduty(alert: &Alert, routing_key: &str) -> Value {
    let action = match alert.kind {
        Kind::Acknowledged => "acknowledge",
        _ if alert.is_calm => "resolve",
        _ => "trigger",
    };
    let dedup_key = format!("skillwatch-{}", alert.thread);
    let mut event =
        json!({ "routing_key": routing_key, "event_action": action, "dedup_key": dedup_key });
    if action == "trigger" {
        let severity = match alert.kind {
            Kind::Test => "info",
            _ if alert.is_quiet() => "warning",
            _ => "error",
        };
        let detail = |text: &String| fit(text, PAGERDUTY_DETAIL, String::from);
        event["payload"] = json!({
            "summary": fit(&alert.subject, PAGERDUTY_SUMMARY, String::from),
            "source": alert.monitor.as_deref().unwrap_or("skillwatch"),
            "severity": severity,
            "custom_details": {
                "summary": detail(&alert.summary),
                "details": alert.details.as_ref().map(detail),
                "pull_request": alert.link,
                "suggested_diff": alert.suggestion.as_ref().map(|it| detail(&it.diff)),
            },
        });
        let links =
            alert.pages().into_iter().map(|(text, href)| json!({ "href": href, "text": text }));
        event["links"] = links.collect();
    }
    event
}

pub fn webhook(alert: &Alert) -> Value {
    json!({
        "type": format!("incident.{}", json!(alert.kind).as_str().unwrap_or_default()),
        "timestamp": alert.at,
        "data": {
            "incident": alert.thread,
            "monitor": alert.monitor,
            "skill": alert.skill,
            "cause": alert.cause,
            "verdict": alert.verdict,
            "subject": alert.subject,
            "summary": alert.summary,
            "details": alert.details,
            "pull_request": alert.link,
            "url": alert.page,
            "take_over": alert.take_over,
            "diff": alert.diff,
            "suggestion": alert.suggestion,
            "refused_patch": alert.refused_page,
        },
    })
}

/// A webhook's own `body`, over the fields of the usual one.
pub fn templated(alert: &Alert, template: &BodyTemplate) -> Result<Value> {
    let usual = webhook(alert);
    let field = |name: &str| match usual.get(name).unwrap_or(&usual["data"][name]) {
        Value::String(text) => text.clone(),
        _ => String::new(),
    };
    template.render(field).map_err(anyhow::Error::msg)
}

fn for_slack(text: &str, limit: usize) -> String {
    fit(text, limit, |character| match character {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '@' => "@\u{200b}".into(),
        other => other.into(),
    })
}

/// Counts bytes, which is within the limit however the other side counts, and cuts no escape in two.
pub(super) fn fit(text: &str, limit: usize, escape: fn(char) -> String) -> String {
    let mut fitted = String::new();
    for piece in text.chars().map(escape) {
        if fitted.len() + piece.len() + '…'.len_utf8() > limit {
            return fitted + "…";
        }
        fitted += &piece;
    }
    fitted
}
