//! The requests of a run. Headers, cookies and bodies are never kept.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::text::clip;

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
    /// The flow depends on it: it is the site's own, or a write, and not analytics.
    pub matters: bool,
    pub carried_secret: bool,
    /// The answer says that it is a bot challenge.
    pub challenged: bool,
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

/// A request that changes something.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Write {
    pub method: String,
    /// With `*` for each segment that names a record, and the host only if it is not the site's.
    pub path: String,
    /// Each field, with the input that it carries, as `{{ name }}`, or the operation that it names.
    /// Any other value is left out.
    pub fields: BTreeMap<String, String>,
    pub status: Option<u16>,
}

/// Whether a request only reports on the visit. A page is never that, and the name of a listed host
/// says nothing: the site that is watched may itself be `stats.example`.
pub fn is_analytics(url: &Url, is_listed: bool) -> bool {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let anywhere = "analytics|telemetry|beacons?|pixel|rum|cdn-cgi|_vercel|csp-report";
        let last = "vitals|pageview|envelope|matomo|piwik|gtm|gtag";
        // Deeper down, as in `/api/parcels/42/track`, these are the site's own business.
        let shallow = r"^(?:/(?:\w|api|v\d))*/(?:collect|track|metrics)";
        Regex::new(&format!(
            r"(?i)/(?:{anywhere})(?:[/.]|$)|(?:/(?:{last})|{shallow})(?:\.\w+)?/?$"
        ))
        .expect("a valid pattern")
    });
    static HOST: LazyLock<Regex> = LazyLock::new(|| {
        let labels = "analytics|telemetry|metrics|stats|tracking|google-analytics|googletagmanager|doubleclick|\
            segment|mixpanel|amplitude|hotjar|clarity|sentry|posthog|plausible|nr-data|fullstory|heapanalytics";
        Regex::new(&format!(r"^(?:[^.]+\.)*(?:{labels})\.")).expect("a valid pattern")
    });
    PATH.is_match(url.path()) || !is_listed && url.domain().is_some_and(|host| HOST.is_match(host))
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

impl Write {
    /// The same request, whatever its answer.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.method, &self.path, &self.fields) == (&other.method, &other.path, &other.fields)
    }

    pub fn in_full(&self) -> String {
        let fields = self
            .fields
            .iter()
            .map(|(name, value)| format!(" {name}={}", if value.is_empty() { "…" } else { value }));
        let status = self.status.map(|status| format!(" ({status})")).unwrap_or_default();
        clip(&format!("{self}{}{status}", fields.collect::<String>()), 400)
    }

    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status < 400)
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

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::is_analytics;

    #[test]
    fn a_sites_own_business_is_not_analytics() {
        for (url, is_listed, expected) in [
            ("https://shop.example/g/collect?v=2", true, true),
            ("https://shop.example/api/v1/track", true, true),
            ("https://stats.shop.example/hit", false, true),
            ("https://stats.shop.example/reports", true, false),
            ("https://shop.example/api/parcels/42/tracking", true, false),
            ("https://shop.example/orders/7/collect", true, false),
        ] {
            assert_eq!(is_analytics(&url.parse().unwrap(), is_listed), expected, "{url}");
        }
    }
}
