//! A monitor's health, and how runs and heals change it. Pure: the time is passed in, and what has
//! to be said comes back as notices, to be stored together with the change.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;
use std::mem::discriminant;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::run::{Cause, Failure};

/// The pause after a heal that failed. It doubles each time, up to a day.
const FIRST_PAUSE: TimeDelta = TimeDelta::minutes(10);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Passing,
    Failing,
    Healing,
    Patched,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Health {
    pub state: State,
    pub last_passed: Option<DateTime<Utc>>,
    /// Where the patch that waits for this monitor can be reviewed.
    pub fix: Option<String>,
    pub incident: Option<Incident>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Incident {
    /// That of the run which opened it.
    pub id: String,
    pub opened_at: DateTime<Utc>,
    /// The latest.
    pub failure: Failure,
    /// Why it is not healed.
    pub unhealed: Option<String>,
    failed_heals: u32,
    next_heal_at: DateTime<Utc>,
    /// What its owner has heard, so that nothing is said twice.
    told: BTreeSet<String>,
}

/// A proved patch, as its owner hears of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fix {
    pub diff: String,
    /// A pull request's address, a branch or a file. Or else why there is none yet.
    pub location: Result<String, String>,
}

pub enum Event {
    /// `no_heal` says why the failure is not one to heal.
    Failed {
        run: String,
        failure: Box<Failure>,
        no_heal: Option<String>,
    },
    /// With the unmerged patch that the run had, if any.
    Passed(Option<Fix>),
    Healed {
        fix: Fix,
        is_in_use: bool,
    },
    NotHealed(String),
    HealIsSlow,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Notice {
    /// A heal is under way.
    Failing,
    Unhealed {
        reason: String,
    },
    Fixed {
        fix: Fix,
        is_in_use: bool,
    },
    Recovered {
        is_patched: bool,
    },
}

/// A heal is due whenever this leaves the state at `Healing`.
pub fn advance(health: &Health, event: Event, now: DateTime<Utc>) -> (Health, Vec<Notice>) {
    let (mut health, mut notices) = (health.clone(), Vec::new());
    match event {
        Event::Failed { run, failure, no_heal } => {
            notices.extend(health.fail(run, *failure, no_heal, now))
        }
        Event::Passed(None) => {
            let was_told = health.incident.is_some_and(|incident| !incident.told.is_empty());
            notices.extend(was_told.then_some(Notice::Recovered { is_patched: false }));
            health =
                Health { state: State::Passing, last_passed: Some(now), fix: None, incident: None };
        }
        Event::Passed(Some(fix)) => {
            health.last_passed = Some(now);
            notices.extend(health.patch(fix, true));
        }
        Event::Healed { fix, is_in_use } => {
            health.incident.iter_mut().for_each(|incident| incident.pause(now));
            notices.extend(health.patch(fix, is_in_use));
        }
        Event::NotHealed(reason) => {
            (health.state, health.fix) = (State::Failing, None);
            if let Some(incident) = &mut health.incident {
                incident.pause(now);
                incident.unhealed = Some(reason.clone());
                notices.extend(incident.tell(Notice::Unhealed { reason }));
            }
        }
        Event::HealIsSlow => notices
            .extend(health.incident.as_mut().and_then(|incident| incident.tell(Notice::Failing))),
    }
    (health, notices)
}

impl Health {
    fn fail(
        &mut self,
        run: String,
        failure: Failure,
        no_heal: Option<String>,
        now: DateTime<Utc>,
    ) -> Option<Notice> {
        let incident = self.incident.get_or_insert_with(|| Incident {
            id: run,
            opened_at: now,
            failure: failure.clone(),
            unhealed: None,
            failed_heals: 0,
            next_heal_at: now,
            told: BTreeSet::new(),
        });
        let kind = |failure: &Failure| {
            (failure.cause, failure.step.clone(), failure.trouble.as_ref().map(discriminant))
        };
        if self.state == State::Patched || kind(&incident.failure) != kind(&failure) {
            (incident.failed_heals, incident.next_heal_at, incident.unhealed) = (0, now, None);
        }
        let cause = failure.cause;
        incident.failure = failure;
        if let Some(reason) = no_heal {
            self.state = if matches!(cause, None | Some(Cause::Infra)) {
                State::Unknown
            } else {
                State::Failing
            };
            incident.unhealed = Some(reason.clone());
            return incident.tell(Notice::Unhealed { reason });
        }
        self.state = if now >= incident.next_heal_at { State::Healing } else { State::Failing };
        // A wrong result is likely the site's fault, so its owner does not wait for the heal.
        (cause == Some(Cause::WrongResult)).then(|| incident.tell(Notice::Failing)).flatten()
    }

    fn patch(&mut self, fix: Fix, is_in_use: bool) -> Option<Notice> {
        (self.state, self.fix) =
            (if is_in_use { State::Patched } else { State::Failing }, fix.location.clone().ok());
        let incident = self.incident.as_mut()?;
        let heard = incident.told.len();
        incident.unhealed = None;
        if is_in_use {
            incident.told.retain(|told| told.starts_with("fixed"));
        }
        let was_in_trouble = incident.told.len() < heard;
        incident
            .tell(Notice::Fixed { fix, is_in_use })
            .or(was_in_trouble.then_some(Notice::Recovered { is_patched: true }))
    }
}

impl Incident {
    fn tell(&mut self, notice: Notice) -> Option<Notice> {
        let key = match &notice {
            Notice::Fixed { fix, .. } => format!(
                "fixed {} {:?}",
                hex::encode(&Sha256::digest(&fix.diff)[..8]),
                fix.location.as_ref().ok()
            ),
            Notice::Failing => format!("failing {:?}", self.failure.cause),
            Notice::Unhealed { .. } | Notice::Recovered { .. } => {
                format!("unhealed {:?}", self.failure.cause)
            }
        };
        self.told.insert(key).then_some(notice)
    }

    fn pause(&mut self, now: DateTime<Utc>) {
        self.next_heal_at =
            now + (FIRST_PAUSE * (1 << self.failed_heals.min(8))).min(TimeDelta::days(1));
        self.failed_heals += 1;
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Passing => "passing",
            Self::Failing => "failing",
            Self::Healing => "healing",
            Self::Patched => "patched",
            Self::Unknown => "unknown",
        })
    }
}
