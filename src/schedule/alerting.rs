//! When a monitor's failures are told, to whom besides its owner, and when it rests.

use std::time::Duration;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;

use super::Timing;

/// What a monitor leaves open comes from the settings.
#[derive(Clone, Debug, Default)]
pub struct Alerting {
    pub channels: Option<Vec<String>>,
    pub alert_after: Option<u32>,
    pub recover_after: Option<u32>,
    /// The inner nothing is `never`.
    pub remind: Option<Option<Duration>>,
    pub escalate: Option<Escalation>,
    pub maintenance: Vec<Window>,
    /// How long before a certificate's expiry its owner is told.
    pub certificates: Option<Vec<Duration>>,
}

/// The second contact.
#[derive(Clone, Debug)]
pub struct Escalation {
    pub after: Duration,
    pub email: Option<String>,
    pub channels: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Window {
    Once { from: DateTime<Utc>, until: DateTime<Utc> },
    Recurring { starts: Timing, zone: Tz, lasts: Duration },
}

impl Alerting {
    /// The windows of both count.
    pub fn or(&self, default: &Self) -> Self {
        Self {
            channels: self.channels.as_ref().or(default.channels.as_ref()).cloned(),
            alert_after: self.alert_after.or(default.alert_after),
            recover_after: self.recover_after.or(default.recover_after),
            remind: self.remind.or(default.remind),
            escalate: self.escalate.as_ref().or(default.escalate.as_ref()).cloned(),
            maintenance: [&self.maintenance[..], &default.maintenance].concat(),
            certificates: self.certificates.as_ref().or(default.certificates.as_ref()).cloned(),
        }
    }

    /// The end of the window that is open now, if one is.
    pub fn maintenance_until(&self, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let end = |window: &Window| match window {
            Window::Once { from, until } => (*from..*until).contains(&now).then_some(*until),
            Window::Recurring { starts, zone, lasts } => {
                let start = starts.next_after(now - *lasts, *zone)?;
                (start <= now).then(|| start + *lasts)
            }
        };
        self.maintenance.iter().filter_map(end).max()
    }

    /// Every channel that it may send to.
    pub fn named_channels(&self) -> impl Iterator<Item = &String> {
        self.channels.iter().flatten().chain(self.escalate.iter().flat_map(|it| &it.channels))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recurring_window_follows_its_zone_past_midnight() {
        let starts = Timing::cron("30 23 * * sat").unwrap();
        let (zone, lasts) = (Tz::Europe__Berlin, Duration::from_secs(3600));
        let maintenance = vec![Window::Recurring { starts, zone, lasts }];
        let alerting = Alerting { maintenance, ..Alerting::default() };
        let time = |clock: &str| format!("2026-01-03T{clock}Z").parse().unwrap();
        let ends = ["22:29:59", "22:30:00", "23:29:59", "23:30:00"]
            .map(|clock| alerting.maintenance_until(time(clock)));
        let end = Some(time("23:30:00"));
        assert_eq!(ends, [None, end, end, None]);
    }
}
