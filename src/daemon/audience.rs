//! Who hears of what.

use std::collections::BTreeSet;

use crate::config::Settings;
use crate::incident::Party;
use crate::notify::{Alert, Destination, Message};
use crate::schedule::Monitor;

pub type Audience = BTreeSet<Destination>;

pub fn of(settings: &Settings, monitor: &Monitor, party: Party) -> Audience {
    let alerting = monitor.alerting.or(&settings.alerts);
    let (email, channels) = match (party, alerting.escalate) {
        (Party::Operator, _) if !operators(settings).is_empty() => return operators(settings),
        (Party::SecondContact, Some(second)) => (second.email, second.channels),
        _ => (monitor.owner.or(&settings.owner).email, alerting.channels.unwrap_or_default()),
    };
    Destination::all(email.as_deref(), &channels).into_iter().collect()
}

pub fn operators(settings: &Settings) -> Audience {
    let email = settings.operator.or(&settings.owner).email;
    let channels = settings.alerts.channels.as_deref().unwrap_or_default();
    Destination::all(email.as_deref(), channels).into_iter().collect()
}

/// With nobody to tell, a mail is kept in the state folder.
pub fn messages(alert: &Alert, audience: &Audience) -> Vec<Message> {
    let nobody = audience.is_empty().then_some(Destination::Mail(None));
    audience.iter().chain(&nobody).filter_map(|to| Message::alert(to, alert)).collect()
}
