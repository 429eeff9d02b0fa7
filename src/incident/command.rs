//! What a person can do to a monitor.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::{Answer, Health, Pause, Refusable};

const LONGEST_PAUSE: Duration = Duration::from_secs(366 * 24 * 3600);

#[derive(Clone, PartialEq)]
pub enum Command {
    Pause(Pause),
    Resume,
    /// Somebody is on it: no more reminders, and no escalation. With an id, it is for that
    /// incident alone.
    Acknowledge(Option<String>),
    /// Heal at the next failure, whatever was tried or turned down before.
    Retry,
    /// Yes to the suggestion that waits: heal at once, with its doubts settled.
    Approve(Answer),
    Decline(Answer),
}

impl Pause {
    pub const MAINTENANCE: &str = "a maintenance window";

    pub fn new(
        lasts: Option<Duration>,
        reason: Option<String>,
        now: DateTime<Utc>,
    ) -> Result<Self, &'static str> {
        if lasts.is_some_and(|lasts| lasts > LONGEST_PAUSE) {
            return Err("a pause lasts a year at most. To pause until you resume, give no length");
        }
        if lasts.is_some_and(|lasts| lasts.is_zero()) {
            return Err("a pause has to last longer than that");
        }
        Ok(Self { until: lasts.map(|lasts| now + lasts), reason })
    }
}

impl Health {
    /// Gives the reason if there is nothing to do it to.
    pub fn obey(&mut self, command: &Command, now: DateTime<Utc>) -> Refusable {
        let incident = self.incident.as_mut().ok_or("has no open incident");
        match command {
            Command::Pause(pause) => self.pause = Some(pause.clone()),
            Command::Resume => self.pause = None,
            Command::Acknowledge(meant) => {
                let incident = incident?;
                if meant.as_ref().is_some_and(|meant| *meant != incident.id) {
                    return Err("has another incident by now: look at that one first");
                }
                incident.is_acknowledged = true;
            }
            Command::Retry => {
                let incident = incident?;
                (incident.failed_heals, incident.next_heal_at, self.is_asked) = (0, now, true);
                incident.said.forget_trouble();
            }
            Command::Approve(answer) => self.approve(answer, now)?,
            Command::Decline(answer) => self.decline(answer)?,
        }
        // The daemon knows the monitor's policy, and works out what follows.
        self.wake_at = Some(now);
        Ok(())
    }
}
