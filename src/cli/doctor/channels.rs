//! What `doctor` checks of mail and the channels.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::Finding;
use crate::config::{Email, Service, Settings};
use crate::notify::{Concern, Destination, Message, Notifier, SendError};

/// Each by itself, so that one which cannot be set up hides no other.
pub async fn channels(settings: &Settings, sends: bool) -> Vec<Finding> {
    let mut findings = vec![mail(settings, sends).await];
    for (name, channel) in &settings.channels {
        let channels = [(name.clone(), channel.clone())].into();
        let alone = Settings { channels, email: Email::default(), ..settings.clone() };
        let to = Destination::Channel(name.clone());
        let tried = async {
            let notifier = Notifier::new(&alone)?;
            if !sends {
                return notifier
                    .reach(&to)
                    .await
                    .map(|()| "its server answers; --test-alert tries the rest");
            }
            // A page that nobody resolves would go on waking people.
            let is_resolved = matches!(channel.service, Service::Pagerduty { .. });
            let took = match is_resolved {
                true => "it took a test alert, as it does for a wrong key: look for the incident",
                false => "it took a test alert",
            };
            send_test(&notifier, &to, is_resolved).await.map(|()| took)
        };
        let remedy = "check its `url`, and its key, token or `chat_id`";
        findings.push(Finding::of(&to.to_string(), tried.await, remedy));
    }
    findings
}

async fn mail(settings: &Settings, sends: bool) -> Finding {
    if settings.email.smtp.is_none() {
        return Finding::skipped("mail", "no `email.smtp`, so mail is written to the state folder");
    }
    let tried = async {
        let notifier = Notifier::new(&Settings { channels: [].into(), ..settings.clone() })?;
        notifier.reach(&Destination::Mail(None)).await?;
        if !sends {
            return Ok("the server answers, and takes the login if there is one");
        }
        let people = [&settings.operator, &settings.owner].map(|person| person.email.as_deref());
        let people: BTreeSet<_> =
            people.into_iter().flat_map(|it| Destination::all(it, &[])).collect();
        ensure!(!people.is_empty(), "there is neither an `operator` nor an `owner` to send to");
        for to in &people {
            send_test(&notifier, to, false).await?;
        }
        Ok("the server took a test alert")
    };
    let remedy = "check `email.smtp` (smtps:// for port 465, smtp:// with ?tls=required for 587), its \
                  login, `email.from` and `operator`";
    Finding::of("mail", tried.await, remedy)
}

async fn send_test(notifier: &Notifier, to: &Destination, is_resolved: bool) -> Result<()> {
    let thread = format!("{:016x}", rand::random::<u64>());
    let all_clear = Concern::Test.all_clear(&thread).filter(|_| is_resolved);
    for alert in [Concern::Test.alert(&thread)?].into_iter().chain(all_clear) {
        let message = Message::Alert { to: to.clone(), alert: Box::new(alert) };
        let sent = notifier.send(&thread, &message).await;
        sent.map_err(
            |(SendError::Transient(error, _)
             | SendError::Permanent(error)
             | SendError::NoChannel(error))| error,
        )?;
    }
    Ok(())
}
