//! Which time counts as up and which as down. What a run finds holds until the next is due.

use std::ops::Range;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Health, Repair, State};
use crate::run::Cause;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Availability {
    Up,
    Down,
}

pub type Spell = (Availability, Range<DateTime<Utc>>);

/// The time that the last run speaks for, less what has been counted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Uncounted {
    from: DateTime<Utc>,
    until: DateTime<Utc>,
}

impl Health {
    /// Nothing if the site may be either: the skill is out of date, the monitor is kept out or
    /// paused, or our own machinery has failed.
    pub fn availability(&self) -> Option<Availability> {
        let incident = self.incident.as_ref();
        let failure = incident.map(|it| (it.failure.cause, it.repair(self.state)));
        match (self.state, failure) {
            _ if self.pause.is_some() => None,
            (State::Passing | State::Patched, _) => Some(Availability::Up),
            (State::Failing, Some((_, Repair::Subsided))) => Some(Availability::Up),
            (State::Failing, Some((_, Repair::Proved { .. }))) => None,
            (State::Failing, Some((Some(Cause::Outage | Cause::WrongResult), _))) => {
                Some(Availability::Down)
            }
            _ => None,
        }
    }

    /// The time since the last change, which is counted only at the next.
    pub fn open_spell(&self, now: DateTime<Utc>) -> Option<Spell> {
        let time = self.uncounted.from..now.min(self.uncounted.until);
        Some((self.availability()?, time)).filter(|(_, time)| !time.is_empty())
    }

    /// Counts the time until now, over which the health has changed from `before` to this. `run` is
    /// from the start of the run that has changed it, if one has, until the next is due.
    pub fn count_time(
        &mut self,
        before: &Self,
        run: Option<Range<DateTime<Utc>>>,
        now: DateTime<Utc>,
    ) -> Vec<Spell> {
        let Uncounted { from, until } = self.uncounted;
        let turn = run.as_ref().map_or(now, |run| run.start).max(from);
        self.uncounted = Uncounted { from: now.max(from), until: run.map_or(until, |run| run.end) };
        let since = self.availability().filter(|_| turn < now).map(|state| (state, turn..now));
        before.open_spell(turn).into_iter().chain(since).collect()
    }
}
