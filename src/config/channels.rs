//! Reads the settings' `channels`, and checks whom each monitor would tell.

use std::collections::BTreeMap;
use std::path::Path;

use reqwest::header::HeaderName;

use super::body_template::BodyTemplate;
use super::problem::{Problem, suggest};
use super::reader::At;
use super::settings::{Setting, Settings, setting, web_address};
use crate::incident::AlertCause;
use crate::schedule::Monitor;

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

/// What neither a schedule nor the settings show alone. Nobody to tell is a warning.
pub fn routing_problems(settings: &Settings, monitors: &[Monitor]) -> Vec<Problem> {
    let mut problems =
        settings.status_page.as_ref().map(|page| page.unused_tags(monitors)).unwrap_or_default();
    for monitor in monitors {
        let name = &monitor.name;
        let mut report = |message, remedy, is_warning| {
            let (file, line) = (monitor.file.to_string(), monitor.line);
            let excerpt = String::new();
            problems.push(Problem { file, line, message, excerpt, remedy, is_warning });
        };
        for channel in monitor.alerting.named_channels().chain(&monitor.deliver) {
            match settings.channels.get(channel) {
                None => report(
                    format!("`{name}` names the channel `{channel}`, which the settings lack"),
                    match settings.channels.is_empty() {
                        true => "add it under `channels` in skillwatch.yaml".into(),
                        false => suggest(channel, settings.channels.keys().map(String::as_str)),
                    },
                    false,
                ),
                Some(Channel { service: Service::Webhook { .. }, .. }) => {}
                Some(_) if monitor.deliver.contains(channel) => report(
                    format!("`{name}` delivers to `{channel}`, which is not a webhook"),
                    "name a channel of `kind: webhook`".into(),
                    false,
                ),
                Some(_) => {}
            }
        }
        for browser in
            monitor.setup.browsers.iter().filter(|it| !settings.browsers.contains_key(*it))
        {
            let remedy = suggest(browser, settings.browsers.keys().map(String::as_str));
            report(
                format!("`{name}` names the browser `{browser}`, which the settings lack"),
                remedy,
                false,
            );
        }
        let channels = monitor.alerting.or(&settings.alerts).channels.unwrap_or_default();
        if monitor.owner.or(&settings.owner).email.is_some() {
            continue;
        }
        let is_heard = |cause: &AlertCause| {
            channels
                .iter()
                .any(|it| settings.channels.get(it).is_none_or(|it| it.causes.contains(cause)))
        };
        let unheard = AlertCause::ALL.iter().filter(|(_, cause)| !is_heard(cause));
        let unheard: Vec<&str> = unheard.map(|(name, _)| *name).collect();
        if channels.is_empty() {
            let remedy = "give it an `owner` or `channels`, put a mail address in CODEOWNERS, or \
                          set `owner` in skillwatch.yaml";
            report(format!("`{name}` has nobody to tell"), remedy.into(), true);
        } else if !unheard.is_empty() {
            let message = format!("`{name}` has nobody to tell of: {}", unheard.join(", "));
            report(message, "give it an `owner`, or a channel with those `causes`".into(), true);
        }
    }
    problems
}
