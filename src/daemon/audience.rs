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

/// For those whose `causes` let it through. With nobody to tell, a mail is kept in the state folder.
pub fn messages(settings: &Settings, alert: &Alert, audience: &Audience) -> Vec<Message> {
    let takes_it = |to: &&Destination| match to {
        Destination::Channel(name) => {
            settings.channels.get(name).is_none_or(|it| alert.reaches(&it.causes))
        }
        Destination::Mail(_) => true,
    };
    let mut to: Vec<&Destination> = audience.iter().filter(takes_it).collect();
    if to.is_empty() {
        to.push(&Destination::Mail(None));
    }
    to.into_iter().filter_map(|to| Message::alert(to, alert)).collect()
}
