//! The result of one run, and the trace that explains it.

use std::collections::BTreeMap;
use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Certificate, Request, Timings, Trouble, Vitals};
use crate::skill::{Target, Verdict};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub id: String,
    pub skill: String,
    /// Its name in the settings, unless none was chosen.
    pub browser: Option<String>,
    pub started_at: DateTime<Utc>,
    pub duration_ms: u64,
    pub failure: Option<Failure>,
    /// The name of the contract's other honest ending, if the run came to one.
    pub outcome: Option<String>,
    pub outputs: BTreeMap<String, Value>,
    /// The run's `unique` value, if it made something that its clean-up failed to remove.
    pub leftover: Option<String>,
    pub trace: Trace,
    /// A PNG of the page at the failure.
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
    /// JPEGs, by the index in the trace of their steps. The one after the last shows the end.
    #[serde(skip)]
    pub film: BTreeMap<usize, Vec<u8>>,
    /// What it downloaded, as `OUTPUT/NAME` in the folder of its trace.
    #[serde(default)]
    pub files: Vec<String>,
    /// The checks of `warn` that did not hold.
    #[serde(default)]
    pub warnings: Vec<Verdict>,
    #[serde(default)]
    pub timings: Timings,
    /// Of each page before the clean-up. The final page is the last.
    #[serde(default)]
    pub vitals: Vec<Vitals>,
    #[serde(default)]
    pub certificates: Vec<Certificate>,
    /// OpenTelemetry's, if that is on.
    #[serde(default)]
    pub trace_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    /// The run says nothing about the site.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Drift,
    WrongResult,
    Outage,
    Blocked,
    Auth,
    Infra,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Nothing if the skill's own files or inputs are at fault.
    pub cause: Option<Cause>,
    /// Nothing if it was a check that failed.
    pub step: Option<StepPlace>,
    pub expected: String,
    pub actual: String,
    pub trouble: Option<Trouble>,
    /// What decided the cause, where the step alone does not show it.
    pub evidence: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepPlace {
    pub file: String,
    /// Counted from 1, through `steps` and on through `finally`.
    pub number: usize,
    pub line: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    pub steps: Vec<StepRecord>,
    pub checks: Vec<Verdict>,
    pub requests: Vec<Request>,
    pub console: Vec<String>,
    /// The page at the failure, with the beginning of its text.
    pub page: Option<PageFacts>,
    /// Its headings, texts and controls.
    #[serde(default)]
    pub outline: Option<String>,
    /// What a target that failed may have meant, the likeliest first.
    #[serde(default)]
    pub near: Vec<Offer>,
}

/// An element, and a target that matches it alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Offer {
    pub element: String,
    /// Nothing for an element that no lasting target tells from the others.
    pub target: Option<Target>,
    /// That, as `steps.yaml` has it.
    pub yaml: Option<String>,
    /// Why the step's own target did not take it.
    pub why: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepRecord {
    #[serde(flatten)]
    pub place: StepPlace,
    pub action: String,
    /// `done`, `skipped` or `failed`; in a heal also `abandoned`.
    pub result: String,
    pub duration_ms: u64,
    /// The site's share of the time. Nothing in a trace from before it was measured.
    #[serde(default)]
    pub site_ms: Option<u64>,
    /// The page's address afterwards.
    pub url: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PageFacts {
    pub url: String,
    pub status: Option<u16>,
    pub title: String,
    pub heading: String,
    pub text: String,
    /// The names of the password fields that show.
    pub password_fields: Vec<String>,
    pub has_challenge: bool,
    #[serde(skip)]
    pub past: PastMessages,
}

/// What came and went since the last action, as a toast does.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct PastMessages {
    pub messages: Vec<String>,
    /// These may have been overtaken, so they count only against a `lacks` check.
    pub warnings: Vec<String>,
}

impl PastMessages {
    pub fn add(&mut self, other: Self) {
        self.messages.extend(other.messages);
        self.warnings.extend(other.warnings);
    }
}

impl Report {
    pub fn status(&self) -> Status {
        match self.failure.as_ref().map(|failure| failure.cause) {
            None => Status::Passed,
            Some(None | Some(Cause::Infra)) => Status::Error,
            Some(Some(_)) => Status::Failed,
        }
    }

    pub fn cause(&self) -> Option<Cause> {
        self.failure.as_ref()?.cause
    }

    /// It met a challenge, or a page that wants a password.
    pub fn needs_a_person(&self) -> bool {
        let asks = self.trace.page.as_ref().is_some_and(|page| !page.password_fields.is_empty());
        match self.cause() {
            Some(Cause::Blocked | Cause::Auth) => true,
            cause => asks && cause.is_some_and(Cause::is_healable),
        }
    }

    /// It went all the way, so its timings can be compared with others.
    pub fn is_measured(&self) -> bool {
        self.failure.as_ref().is_none_or(Failure::is_over_a_limit)
    }

    /// It came to the contract's own `expect`, which alone can prove a heal.
    pub fn is_green(&self) -> bool {
        self.failure.is_none() && self.outcome.is_none()
    }
}

impl Failure {
    /// The site gave the right result, but too slowly or with errors on the way.
    pub fn is_over_a_limit(&self) -> bool {
        matches!(self.trouble, Some(Trouble::OverLimit(_)))
    }

    /// One that came before any step.
    pub fn at_start(cause: Option<Cause>, actual: String) -> Self {
        Self {
            cause,
            step: None,
            expected: "the run to start".into(),
            actual,
            trouble: None,
            evidence: Vec::new(),
        }
    }
}

impl Cause {
    /// Whether a change to the skill could be the answer.
    pub fn is_healable(self) -> bool {
        matches!(self, Self::Drift | Self::WrongResult)
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Offer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let why = self.why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        let yaml = self.yaml.as_deref().unwrap_or("no lasting target matches it alone");
        write!(f, "  {}{why}\n    {yaml}", self.element)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Drift => "drift",
            Self::WrongResult => "wrong_result",
            Self::Outage => "outage",
            Self::Blocked => "blocked",
            Self::Auth => "auth",
            Self::Infra => "infra",
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.step, &self.trouble) {
            (Some(step), _) => {
                writeln!(f, "{}:{}: step {} failed", step.file, step.line, step.number)
            }
            (None, Some(Trouble::BadValue(_) | Trouble::OverLimit(_))) => {
                writeln!(f, "every step ran, but a check of the contract failed")
            }
            (None, _) => writeln!(f, "the run could not be completed"),
        }?;
        write!(f, "  expected: {}\n  actual:   {}", self.expected, self.actual)?;
        self.evidence.iter().try_for_each(|evidence| write!(f, "\n  evidence: {evidence}"))
    }
}
