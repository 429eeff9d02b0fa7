//! What a person can do to a monitor.

use chrono::{DateTime, Utc};

use super::{Health, Pause};

#[derive(Clone, PartialEq)]
pub enum Command {
    Pause(Pause),
    Resume,
    /// Somebody is on it: no more reminders, and no escalation.
    Acknowledge,
    /// Heal at the next failure, whatever was tried or turned down before.
    Retry,
}

impl Health {
    /// Gives the reason if there is nothing to do it to.
    pub fn obey(&mut self, command: &Command, now: DateTime<Utc>) -> Result<(), &'static str> {
        let incident = self.incident.as_mut().ok_or("has no open incident");
        match command {
            Command::Pause(pause) => self.pause = Some(pause.clone()),
            Command::Resume => self.pause = None,
            Command::Acknowledge => incident?.is_acknowledged = true,
            Command::Retry => {
                let incident = incident?;
                (incident.failed_heals, incident.next_heal_at, self.is_asked) = (0, now, true);
                incident.said.forget_trouble();
            }
        }
        // The daemon knows the monitor's policy, and works out what follows.
        self.wake_at = Some(now);
        Ok(())
    }
}
