//! A monitor as plain data: which skill, when, with what inputs, for whom.

mod timing;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
pub use timing::Timing;

use crate::skill::Effects;

#[derive(Clone, Debug)]
pub struct Monitor {
    pub name: String,
    pub skill: String,
    pub timing: Timing,
    pub owner: Owner,
    pub retries: u32,
    pub heal: bool,
    pub lock: Option<String>,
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
        }
    }
}

impl Monitor {
    /// An interval starts at once. A cron line waits for its time.
    pub fn first_due(&self, now: DateTime<Utc>) -> DateTime<Utc> {
        match self.timing {
            Timing::Every(_) => now,
            Timing::Cron(_) => {
                self.timing.next_after(now, self.setup.timezone).unwrap_or(DateTime::<Utc>::MAX_UTC)
            }
        }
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
