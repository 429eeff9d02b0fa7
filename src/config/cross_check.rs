//! The problems that neither a schedule nor the settings show alone.

use super::channels::{Channel, Service};
use super::problem::{Problem, suggest};
use super::settings::Settings;
use crate::incident::AlertCause;
use crate::schedule::Monitor;

/// Nobody to tell is a warning.
pub fn cross_check(settings: &Settings, monitors: &[Monitor]) -> Vec<Problem> {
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
