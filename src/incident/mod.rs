//! A monitor's health, and how runs, heals, people and time change it. Pure: the time is passed in,
//! and what has to be said comes back, to be stored together with the change.

mod cause;
mod command;
mod degradation;
mod notification;
mod open;
mod signature;
mod suggestion;
#[cfg(test)]
mod tests;
mod transition;
mod uptime;
mod verdict;

use std::collections::BTreeSet;
use std::fmt;

pub use cause::AlertCause;
use chrono::{DateTime, TimeDelta, Utc};
pub use command::Command;
pub use degradation::{Degradation, DegradationNews};
use notification::Told;
pub use notification::{Notice, Notification, Party};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
pub use signature::{failure_signature, page_signature, signature};
pub use suggestion::{
    Answer, Basis, Finding, RequestPair, SuggestionState, SuggestionSummary, Waiting,
};
use suggestion::{Declined, Review};
pub use transition::advance;
use uptime::Uncounted;
pub use uptime::{Availability, Spell};
pub use verdict::{Repair, Verdict};

use crate::run::{Cause, Failure};
use crate::schedule::Alerting;

/// The error completes a sentence that begins with the monitor's name.
pub type Refusable<T = ()> = Result<T, &'static str>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Passing,
    /// Only shown: it passes with warnings.
    Degraded,
    Failing,
    Healing,
    Patched,
    Paused,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Health {
    /// As the last run left it. `shown_state` also knows of a pause.
    pub state: State,
    pub last_passed: Option<DateTime<Utc>>,
    /// Where the patch that waits for this monitor can be reviewed.
    pub fix: Option<String>,
    /// The one that the latest run belongs to.
    pub incident: Option<Incident>,
    /// The other open incidents, each of another cause, the oldest first.
    set_aside: Vec<Incident>,
    pub pause: Option<Pause>,
    /// The last run failed while our own network was down.
    pub is_offline: bool,
    /// A person wants a fix proposed again, although one was turned down.
    pub is_asked: bool,
    /// When time alone will next change something.
    pub wake_at: Option<DateTime<Utc>>,
    /// How many runs have had a result.
    pub results: u64,
    streak: Streak,
    /// The values of `results` at which it lately began to fail.
    onsets: Vec<u64>,
    /// The newest first. They outlast an incident, as a site may show two designs in turn.
    declined: Vec<Declined>,
    degraded: Option<Degradation>,
    /// As `onsets`, for the degradations that were told.
    degraded_onsets: Vec<u64>,
    uncounted: Uncounted,
}

/// The latest runs that all passed, or all failed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Streak {
    passes: bool,
    length: u32,
    since: DateTime<Utc>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    /// Nothing if it lasts until `resume`.
    pub until: Option<DateTime<Utc>>,
    pub reason: Option<String>,
}

/// The failures of one cause, until the monitor passes again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Incident {
    /// That of the run which opened it.
    pub id: String,
    pub opened_at: DateTime<Utc>,
    /// The latest.
    pub failure: Failure,
    /// Why it is not healed.
    pub unhealed: Option<String>,
    #[serde(default)]
    pub patch: Option<ProvedPatch>,
    #[serde(default)]
    pub context: Context,
    #[serde(default)]
    pub review: Review,
    #[serde(default)]
    pub is_flapping: bool,
    #[serde(default)]
    pub is_acknowledged: bool,
    /// Its cover has just ended, perhaps during the run, so it takes one more failure to be told.
    #[serde(default)]
    pub is_in_doubt: bool,
    /// It has failed as often in a row as `alert_after` asks.
    #[serde(default)]
    is_confirmed: bool,
    /// A run has passed since its latest failure.
    #[serde(default)]
    has_subsided: bool,
    /// When it last began to fail in spite of a patch.
    #[serde(default)]
    relapsed_at: Option<DateTime<Utc>>,
    #[serde(default)]
    healing_since: Option<DateTime<Utc>>,
    /// It ends the incident itself, even if a run passes meanwhile.
    #[serde(default)]
    has_heal_under_way: bool,
    failed_heals: u32,
    next_heal_at: DateTime<Utc>,
    #[serde(default)]
    said: Told,
}

/// Where a failure happened, and who shares it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Context {
    pub run: String,
    /// The same for runs that fail alike.
    #[serde(default)]
    pub signature: String,
    /// Tells one page from another, whatever changes on it from run to run.
    pub page: String,
    /// The same for all monitors that fail for one reason and tell the same people.
    pub topic: Option<String>,
    /// The monitor whose alerts speak for this one too.
    pub covered_by: Option<String>,
    /// Of the files that were run, with any patch.
    #[serde(default)]
    pub skill_version: String,
    /// The patch that waits for its skills, if that has been proved only on other monitors.
    #[serde(default)]
    pub others_patch: Option<String>,
    /// The run's `unique` value, if its clean-up failed.
    pub leftover: Option<String>,
}

/// A proved patch, as its owner hears of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fix {
    pub diff: String,
    /// A pull request's address, a branch or a file. Or else why there is none yet.
    pub location: Result<String, String>,
    /// The incident in whose thread the same owner has heard of that pull request.
    pub thread: Option<String>,
    /// The id of the heal that proved it, which may be another monitor's.
    pub heal: Option<String>,
}

/// What an incident keeps of its latest `Fix`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProvedPatch {
    pub location: Result<String, String>,
    pub heal: Option<String>,
    pub is_in_use: bool,
    /// The signatures of the failures that it or an earlier one has fixed.
    pub fixed: BTreeSet<String>,
    /// The last of those, which the monitor's verdict is about while it passes with the patch.
    #[serde(default)]
    answers: Option<Box<(Failure, Context)>>,
    digest: String,
}

#[derive(Clone)]
pub enum Event {
    /// `no_heal` says why the failure is not one to heal.
    Failed {
        failure: Box<Failure>,
        no_heal: Option<String>,
        context: Context,
        is_patch_waiting: bool,
    },
    /// With the unmerged patch that the run had, if any.
    Passed(Option<Fix>),
    /// A run failed, and so did the probe of our own network.
    Offline,
    /// It is not new if another monitor's heal found it.
    Healed {
        fix: Fix,
        is_in_use: bool,
        is_new: bool,
    },
    NotHealed {
        reason: String,
        finding: Finding,
    },
    /// It takes up any approval that a person has given.
    HealBegun,
    /// The monitor has gone on running meanwhile, so this counts only if a heal is still wanted.
    HealEnded(Box<Event>),
    /// The skill or its site is no longer what the suggestion was made for.
    BasisChanged,
    /// Only time has passed.
    Tick,
}

/// A monitor's `Alerting`, as it stands at one moment.
pub struct Policy {
    alert_after: u32,
    recover_after: u32,
    remind: Option<TimeDelta>,
    escalate_after: Option<TimeDelta>,
    maintenance_until: Option<DateTime<Utc>>,
}

impl State {
    /// Trouble first.
    pub const ALL: [Self; 7] = [
        Self::Failing,
        Self::Healing,
        Self::Unknown,
        Self::Degraded,
        Self::Patched,
        Self::Paused,
        Self::Passing,
    ];
}

impl Event {
    /// For a heal that did not get as far as looking for a patch.
    pub fn not_tried(reason: impl Into<String>) -> Self {
        Self::NotHealed { reason: reason.into(), finding: Finding::Unknown }
    }

    pub fn topic(&self) -> Option<&str> {
        if let Self::Failed { context, .. } = self { context.topic.as_deref() } else { None }
    }
}

impl Fix {
    fn digest(&self) -> String {
        hex::encode(&Sha256::digest(&self.diff)[..8])
    }
}

impl Policy {
    pub fn of(alerting: &Alerting, now: DateTime<Utc>) -> Self {
        let delta = |duration| TimeDelta::from_std(duration).ok();
        Self {
            alert_after: alerting.alert_after.unwrap_or(1),
            recover_after: alerting.recover_after.unwrap_or(1),
            remind: alerting.remind.map_or(Some(TimeDelta::days(1)), |every| delta(every?)),
            escalate_after: alerting.escalate.as_ref().and_then(|it| delta(it.after)),
            maintenance_until: alerting.maintenance_until(now),
        }
    }
}

impl Health {
    pub fn is_paused(&self, now: DateTime<Utc>) -> bool {
        self.pause.as_ref().is_some_and(|pause| pause.until.is_none_or(|until| now < until))
    }

    pub fn shown_state(&self, now: DateTime<Utc>) -> State {
        match self.state {
            _ if self.is_paused(now) => State::Paused,
            State::Passing if self.degraded.is_some() => State::Degraded,
            state => state,
        }
    }

    /// Its owner has heard of a patch that could not be put up for review.
    pub fn awaits_location(&self) -> bool {
        let is_healed = |it: &Incident| it.said.has_a_fix() && it.unhealed.is_none();
        self.fix.is_none() && self.incident.as_ref().is_some_and(is_healed)
    }

    /// Whether its owner hears of its incident, so that others with its topic need say nothing.
    pub fn speaks_for(&self, topic: &str, now: DateTime<Utc>) -> bool {
        self.incident.as_ref().is_some_and(|incident| {
            let is_over = self.state == State::Passing
                || self.state == State::Patched && !incident.is_about_drift();
            let Context { topic: own, covered_by, .. } = &incident.context;
            own.as_deref() == Some(topic)
                && covered_by.is_none()
                && incident.is_confirmed
                && !(is_over || incident.is_in_doubt || self.is_paused(now))
                && (!incident.is_flapping || incident.said.anything())
        })
    }
}

impl Incident {
    /// Those who have heard of it.
    pub fn told(&self) -> &BTreeSet<Party> {
        &self.said.parties
    }

    /// When the present trouble began.
    pub fn since(&self) -> DateTime<Utc> {
        self.relapsed_at.unwrap_or(self.opened_at)
    }

    pub fn is_healable(&self) -> bool {
        self.failure.cause.is_some_and(Cause::is_healable)
    }

    /// Whether a patch has been proved for its latest failure.
    fn is_fixed(&self) -> bool {
        self.patch.as_ref().is_some_and(|patch| patch.fixed.contains(&self.context.signature))
    }

    fn is_about_drift(&self) -> bool {
        self.failure.cause == Some(Cause::Drift)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Passing => "passing",
            Self::Degraded => "degraded",
            Self::Failing => "failing",
            Self::Healing => "healing",
            Self::Patched => "patched",
            Self::Paused => "paused",
            Self::Unknown => "unknown",
        })
    }
}
