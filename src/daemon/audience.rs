//! Who hears of what.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Daemon;
use crate::incident::Party;
use crate::notify::{Alert, Destination, Message};
use crate::schedule::{Alerting, Monitor, Owner};
use crate::store::Letter;

pub type Audience = BTreeSet<Destination>;

impl Daemon {
    pub fn owner(&self, monitor: &Monitor) -> Owner {
        monitor.owner.or(&self.services.settings.owner)
    }

    pub(super) fn alerting(&self, monitor: &Monitor) -> Alerting {
        monitor.alerting.or(&self.services.settings.alerts)
    }

    pub(super) fn audience(&self, monitor: &Monitor, party: Party) -> Audience {
        let alerting = self.alerting(monitor);
        let (email, channels) = match (party, alerting.escalate) {
            (Party::Operator, _) if !self.operators().is_empty() => return self.operators(),
            (Party::SecondContact, Some(second)) => (second.email, second.channels),
            _ => (self.owner(monitor).email, alerting.channels.unwrap_or_default()),
        };
        Destination::all(email.as_deref(), &channels).into_iter().collect()
    }

    pub(super) fn operators(&self) -> Audience {
        let settings = &self.services.settings;
        let email = settings.operator.or(&settings.owner).email;
        let channels = settings.alerts.channels.as_deref().unwrap_or_default();
        Destination::all(email.as_deref(), channels).into_iter().collect()
    }
}

/// With nobody to tell, a mail is kept in the state folder.
pub fn letters(alert: &Alert, audience: &Audience) -> Result<Vec<Letter>> {
    let nobody = audience.is_empty().then_some(Destination::Mail(None));
    let messages = audience.iter().chain(&nobody).filter_map(|to| Message::alert(to, alert));
    messages.map(|message| Letter::new(message.queue(), &message)).collect()
}
