//! Reads the settings' `channels`.

use std::collections::BTreeMap;
use std::path::Path;

use reqwest::header::HeaderName;

use super::body_template::BodyTemplate;
use super::reader::At;
use super::settings::{Setting, setting, web_address};
use crate::incident::AlertCause;

#[derive(Clone)]
pub struct Channel {
    pub service: Service,
    /// Nothing for the service's own.
    pub url: Option<Setting>,
    /// It gets no alert about anything else.
    pub causes: Vec<AlertCause>,
}

#[derive(Clone)]
pub enum Service {
    Slack,
    Teams,
    Discord,
    Ntfy {
        token: Option<Setting>,
    },
    Telegram {
        token: Option<Setting>,
        chat_id: Option<Setting>,
    },
    Pagerduty {
        routing_key: Setting,
    },
    Webhook {
        secret: Option<Setting>,
        body: Option<BodyTemplate>,
        headers: Vec<(HeaderName, Setting)>,
    },
}

/// Each kind, with the keys that only it has.
const KINDS: [(&str, &[&str]); 7] = [
    ("slack", &[]),
    ("teams", &[]),
    ("discord", &[]),
    ("ntfy", &["token"]),
    ("telegram", &["token", "chat_id"]),
    ("pagerduty", &["routing_key"]),
    ("webhook", &["secret", "body", "headers"]),
];

pub fn channels(at: At, root: &Path) -> BTreeMap<String, Channel> {
    let named = |(name, at): (&str, At)| Some((name.to_owned(), channel(at, root)?));
    at.entries().into_iter().filter_map(named).collect()
}

fn channel(at: At, root: &Path) -> Option<Channel> {
    let (kind, keys) = at.need("kind", "slack")?.choice(&KINDS.map(|kind| (kind.0, kind)))?;
    at.with_keys(&[&["kind", "url", "causes"], keys].concat());
    let get = |key| setting(at.get(key)?, root);
    let header = |(name, value): (&str, At)| {
        if value.node.text().is_some_and(|it| it.trim().contains('\n')) {
            return value.fail("a header is one line of text", "join its lines");
        }
        Some((value.header_name(name)?, setting(value, root)?))
    };
    let service = match kind {
        "slack" => Service::Slack,
        "teams" => Service::Teams,
        "discord" => Service::Discord,
        "ntfy" => Service::Ntfy { token: get("token") },
        "telegram" => Service::Telegram { token: get("token"), chat_id: get("chat_id") },
        "pagerduty" => Service::Pagerduty {
            routing_key: setting(at.need("routing_key", "{ env: NAME }")?, root)?,
        },
        _ => Service::Webhook {
            secret: get("secret"),
            body: at.get("body").and_then(BodyTemplate::read),
            headers: at.get("headers").iter().flat_map(At::entries).filter_map(header).collect(),
        },
    };
    let written_url = at.get("url").map(|url| url.node.text());
    match (kind, written_url) {
        ("pagerduty", _) => {}
        ("ntfy", Some(Some(url))) if url::Url::parse(url).is_ok_and(|it| it.path() == "/") => {
            at.key("url").fail::<()>("the address names no topic", "end it in the topic's name");
        }
        ("telegram", None) => {
            _ = at.need("token", "{ env: NAME }").and(at.need("chat_id", "-1001234567890"))
        }
        ("telegram", Some(Some(url))) if !url.contains("chat_id=") => {
            _ = at.need("chat_id", "-1001234567890")
        }
        _ => _ = at.need("url", "{ env: NAME }")?,
    }
    let url = at.get("url").and_then(|url| web_address(url, root));
    let usual = AlertCause::ALL.map(|(_, cause)| cause).into_iter();
    let usual = usual.filter(|cause| kind != "pagerduty" || !cause.is_quiet());
    Some(Channel { service, url, causes: at.get("causes").map_or_else(|| usual.collect(), causes) })
}

fn causes(list: At) -> Vec<AlertCause> {
    let all = list.one_or_more();
    if all.is_empty() && !list.is_map() {
        list.fail::<()>("this channel would get nothing", "name a cause, as in `causes: [outage]`");
    }
    all.iter().filter_map(|cause| cause.choice(&AlertCause::ALL)).collect()
}
