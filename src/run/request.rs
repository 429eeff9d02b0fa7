//! The requests of a run. Headers, cookies and bodies are never kept.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    /// The index in the trace of the step that was under way.
    pub step: usize,
    pub method: String,
    pub url: String,
    pub kind: RequestKind,
    pub status: Option<u16>,
    pub error: Option<String>,
    /// Our own rules stopped it.
    pub refused: bool,
    /// The flow depends on it: it is the site's own, or a write, and not background.
    pub matters: bool,
    pub carried_secret: bool,
    /// The answer says that it is a bot challenge.
    pub challenged: bool,
    /// From the start of the run.
    #[serde(default)]
    pub start_ms: u64,
    /// Nothing if it got no answer.
    #[serde(default)]
    pub duration_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestKind {
    Page,
    Frame,
    Fetch,
    Script,
    Style,
    #[default]
    Other,
}

impl Request {
    pub fn path(&self) -> String {
        Url::parse(&self.url).map(|url| url.path().to_owned()).unwrap_or_default()
    }

    /// The same for every run in which this request fares the same way.
    pub fn signature(&self) -> String {
        let status = self.status.filter(|status| *status < 500).unwrap_or(500);
        format!("{} {} {status}", self.method, self.path())
    }

    /// Whether one of these signatures has its status. A path may differ from run to run.
    pub fn has_status_of_one(&self, signatures: &[String]) -> bool {
        let own = self.signature();
        signatures.iter().any(|other| other.rsplit(' ').next() == own.rsplit(' ').next())
    }

    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status < 400)
    }

    /// Whether the page asked again, with success. Bodies are not kept, so of two posts to one
    /// address nobody can say that they asked the same.
    pub fn was_made_good(&self, all: &[Self]) -> bool {
        let last = all.iter().rfind(|other| other.method == "GET" && other.url == self.url);
        self.method == "GET" && last.is_some_and(Self::succeeded)
    }

    /// By a bot wall or a rate limit.
    pub fn is_turned_away(&self) -> bool {
        self.challenged || self.status == Some(429)
    }

    /// The site failed to answer it.
    pub fn is_server_failure(&self) -> bool {
        !self.refused && (self.error.is_some() || self.status.is_some_and(|status| status >= 500))
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.method, self.url)?;
        match (&self.error, self.status) {
            (Some(error), _) if self.refused => write!(f, " was not sent: {error}"),
            (Some(error), _) => write!(f, " failed: {error}"),
            (None, Some(status)) => write!(f, " answered {status}"),
            (None, None) => write!(f, " got no answer"),
        }
    }
}
