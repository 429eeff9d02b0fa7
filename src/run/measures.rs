//! How well the site worked during a run: its timings, its Web Vitals and its certificates.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

/// In milliseconds, by the names that a contract uses.
pub type Timings = BTreeMap<String, u64>;

/// Of one document. The times are in milliseconds, and absent where nothing was painted or done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vitals {
    pub url: String,
    pub ttfb: Option<u64>,
    pub fcp: Option<u64>,
    pub lcp: Option<u64>,
    pub inp: Option<u64>,
    pub cls: f64,
}

/// A listed host's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Certificate {
    pub host: String,
    pub port: u16,
    pub issued: DateTime<Utc>,
    pub expires: DateTime<Utc>,
}

impl Vitals {
    pub fn timings(&self) -> Timings {
        let all = [("ttfb", self.ttfb), ("fcp", self.fcp), ("lcp", self.lcp), ("inp", self.inp)];
        all.into_iter().filter_map(|(name, time)| Some((name.to_owned(), time?))).collect()
    }
}

impl Certificate {
    pub const WARNINGS: [Duration; 3] =
        [Duration::from_hours(14 * 24), Duration::from_hours(7 * 24), Duration::from_hours(24)];

    /// The shortest of `warnings` whose time before the expiry has come. They shrink together, so
    /// that none comes before the last quarter of its life: tools renew with a third left.
    pub fn stage(&self, warnings: &[Duration], now: DateTime<Utc>) -> Option<Duration> {
        let longest = warnings.iter().max()?.as_secs_f64();
        let scale = ((self.expires - self.issued).as_seconds_f64() / 4.0 / longest).min(1.0);
        let left = (self.expires - now).as_seconds_f64();
        warnings.iter().copied().filter(|warning| left <= warning.as_secs_f64() * scale).min()
    }

    /// As in `the certificate of shop.example expires in 6 days`.
    pub fn expiry_in_words(&self, now: DateTime<Utc>) -> String {
        // A warning at seven days is found a moment later, and should not say six.
        let left = self.expires - now + TimeDelta::minutes(30);
        let when = match left.num_hours() {
            _ if self.expires <= now => "has expired".to_owned(),
            ..2 => "expires within two hours".to_owned(),
            hours @ ..48 => format!("expires in {hours} hours"),
            _ => format!("expires in {} days", left.num_days()),
        };
        let port = if self.port == 443 { String::new() } else { format!(":{}", self.port) };
        format!("the certificate of {}{port} {when}", self.host)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stage(life_in_days: i64, hours_left: i64) -> Option<u64> {
        let expires = DateTime::UNIX_EPOCH + TimeDelta::days(life_in_days);
        let certificate =
            Certificate { host: String::new(), port: 443, issued: DateTime::UNIX_EPOCH, expires };
        let stage =
            certificate.stage(&Certificate::WARNINGS, expires - TimeDelta::hours(hours_left));
        stage.map(|stage| stage.as_secs() / 86_400)
    }

    #[test]
    fn warnings_come_at_14_7_and_1_days_and_later_in_a_short_life() {
        let long = [337, 336, 169, 168, 25, 24].map(|hours| stage(90, hours));
        assert_eq!(long, [None, Some(14), Some(14), Some(7), Some(7), Some(1)]);
        let short = [48, 36, 18, 2].map(|hours| stage(6, hours));
        assert_eq!(short, [None, Some(14), Some(7), Some(1)]);
    }
}
