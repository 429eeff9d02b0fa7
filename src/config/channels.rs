//! Reads the settings' `channels`, and checks whom each monitor would tell.

use std::collections::BTreeMap;
use std::path::Path;

use super::problem::{Problem, suggest};
use super::reader::At;
use super::settings::{Setting, Settings, setting, web_address};
use crate::schedule::Monitor;

#[derive(Clone)]
pub enum Channel {
    Slack { url: Setting },
    Webhook { url: Setting, secret: Option<Setting> },
    Pagerduty { url: Option<Setting>, routing_key: Setting },
}

pub fn channels(at: At, root: &Path) -> BTreeMap<String, Channel> {
    let named = |(name, at): (&str, At)| Some((name.to_owned(), channel(at, root)?));
    at.entries().into_iter().filter_map(named).collect()
}

fn channel(at: At, root: &Path) -> Option<Channel> {
    let url = || web_address(at.need("url", "{ env: NAME }")?, root);
    let kinds = ["slack", "webhook", "pagerduty"].map(|kind| (kind, kind));
    Some(match at.need("kind", "slack")?.choice(&kinds)? {
        "slack" => {
            at.with_keys(&["kind", "url"]);
            Channel::Slack { url: url()? }
        }
        "webhook" => {
            at.with_keys(&["kind", "url", "secret"]);
            let secret = at.get("secret").and_then(|secret| setting(secret, root));
            Channel::Webhook { url: url()?, secret }
        }
        _ => {
            at.with_keys(&["kind", "url", "routing_key"]);
            Channel::Pagerduty {
                url: at.get("url").and_then(|_| url()),
                routing_key: setting(at.need("routing_key", "{ env: NAME }")?, root)?,
            }
        }
    })
}

/// What neither a schedule nor the settings show alone. Nobody to tell is a warning.
pub fn routing_problems(settings: &Settings, monitors: &[Monitor]) -> Vec<Problem> {
    let mut problems = Vec::new();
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
                    suggest(channel, settings.channels.keys().map(String::as_str)),
                    false,
                ),
                Some(Channel::Webhook { .. }) => {}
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
        if monitor.owner.or(&settings.owner).email.is_none() && channels.is_empty() {
            let remedy = "give it an `owner` or `channels`, put a mail address in CODEOWNERS, or \
                          set `owner` in skillwatch.yaml";
            report(format!("`{name}` has nobody to tell"), remedy.into(), true);
        }
    }
    problems
}
