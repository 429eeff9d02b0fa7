//! A monitor as plain data: which skill, when, with what inputs, for whom.

mod alerting;
mod timing;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use alerting::{Alerting, Escalation, Window};
use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use sha2::{Digest, Sha256};
pub use timing::Timing;

use crate::skill::Effects;

#[derive(Clone, Debug)]
pub struct Monitor {
    pub name: String,
    /// Where it is written.
    pub file: Arc<str>,
    pub line: usize,
    pub skill: String,
    pub timing: Timing,
    pub owner: Owner,
    pub alerting: Alerting,
    /// The webhooks that get the outputs of each run.
    pub deliver: Vec<String>,
    pub retries: u32,
    pub heal: bool,
    pub use_pending: UsePending,
    pub improve: Option<Gain>,
    pub tags: Vec<String>,
    pub setup: Setup,
}

/// How a skill is run, by a monitor or by hand.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub inputs: BTreeMap<String, Given>,
    /// For a prose skill with no contract.
    pub effects: Option<Effects>,
    pub timezone: Tz,
    pub timeout: Option<Duration>,
    pub session: Option<String>,
    pub viewport: (u32, u32),
    pub locale: String,
    pub headers: BTreeMap<String, Given>,
    pub basic_auth: Option<(Given, Given)>,
    pub proxy: Option<Given>,
    /// A PEM file of further certificate authorities.
    pub ca: Option<PathBuf>,
    /// A run takes the first, and with none, the local one. A monitor moves on to the others.
    pub browsers: Vec<String>,
    /// Runs with the same lock take turns, as on a shared account.
    pub lock: Option<String>,
    /// Its monitor's name, or any other under which its browser can be watched.
    pub label: Option<String>,
    /// A picture is taken of each step.
    pub films: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    /// From a schedule.
    Template(String),
    /// From the command line, and taken as typed.
    Text(String),
    /// The name of a secret.
    Secret(String),
}

/// Each may name several, with commas between.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owner {
    pub email: Option<String>,
    pub reviewer: Option<String>,
}

/// What a skill that passes is to get better at.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Gain {
    Time,
    Steps,
}

/// Which unmerged patches a monitor may run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UsePending {
    ModelFree,
    Always,
    Never,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            inputs: BTreeMap::new(),
            effects: None,
            timezone: Tz::UTC,
            timeout: None,
            session: None,
            viewport: (1280, 720),
            locale: "en-US".into(),
            headers: BTreeMap::new(),
            basic_auth: None,
            proxy: None,
            ca: None,
            browsers: Vec::new(),
            lock: None,
            label: None,
            films: false,
        }
    }
}

impl Monitor {
    /// Intervals are shifted by their monitor's name, so that a fleet does not start all at once.
    pub fn next_after(&self, time: DateTime<Utc>) -> DateTime<Utc> {
        let shift = match self.timing {
            Timing::Cron(_) => TimeDelta::zero(),
            Timing::Every(period) => {
                let hash = Sha256::digest(&self.name);
                let number = hash[..8].iter().fold(0, |sum, byte| sum << 8 | u128::from(*byte));
                let millis = (number % period.as_millis()) as i64;
                let is_long = period >= Duration::from_secs(60);
                TimeDelta::milliseconds(if is_long { millis / 1000 * 1000 } else { millis })
            }
        };
        let next = self.timing.next_after(time - shift, self.setup.timezone);
        next.map_or(DateTime::<Utc>::MAX_UTC, |next| next + shift)
    }

    /// An interval starts at once, or at its `turn` among many, unless its own time is about as
    /// near. A cron line waits for its time.
    pub fn first_due(&self, now: DateTime<Utc>, turn: DateTime<Utc>) -> DateTime<Utc> {
        let regular = self.next_after(now);
        let is_far = regular - turn > TimeDelta::seconds(2);
        if is_far && matches!(self.timing, Timing::Every(_)) { turn } else { regular }
    }
}

impl Owner {
    pub fn or(&self, default: &Self) -> Self {
        Self {
            email: self.email.clone().or_else(|| default.email.clone()),
            reviewer: self.reviewer.clone().or_else(|| default.reviewer.clone()),
        }
    }
}
