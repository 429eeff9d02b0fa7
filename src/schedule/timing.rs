//! When a monitor is due.

use std::fmt;
use std::time::Duration;

use chrono::{DateTime, Month, SubsecRound, Utc, Weekday};
use chrono_tz::Tz;
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};

#[derive(Clone, Debug)]
pub enum Timing {
    Cron(Box<Cron>),
    Every(Duration),
}

impl Timing {
    pub fn cron(line: &str) -> Result<Self, String> {
        let parser = CronParser::builder()
            .seconds(Seconds::Optional)
            .year(Year::Disallowed)
            .sloppy_ranges(true)
            // Without it, 01:30 comes twice on the night that the clocks go back.
            .fixed_time_rule(FixedTimeRule::NoWildcard)
            .build();
        let line = if line.trim().eq_ignore_ascii_case("@midnight") { "@daily" } else { line };
        let line = shorten_names(line);
        let timing = Self::Cron(Box::new(parser.parse(&line).map_err(|error| error.to_string())?));
        match timing.next_after(DateTime::UNIX_EPOCH, Tz::UTC) {
            Some(_) => Ok(timing),
            None => Err("that day never comes".into()),
        }
    }

    pub fn next_after(&self, time: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        match self {
            Self::Cron(cron) => {
                let next =
                    cron.find_next_occurrence(&time.trunc_subsecs(0).with_timezone(&zone), false);
                next.ok().map(|next| next.to_utc())
            }
            // Counted from the epoch, so that restarts and slow runs do not shift the rhythm.
            Self::Every(period) => {
                let period = i64::try_from(period.as_millis()).ok()?;
                DateTime::from_timestamp_millis(
                    (time.timestamp_millis().div_euclid(period) + 1).checked_mul(period)?,
                )
            }
        }
    }
}

/// The parser knows days and months by their first three letters only.
fn shorten_names(line: &str) -> String {
    let is_name = |word: &&str| word.parse::<Weekday>().is_ok() || word.parse::<Month>().is_ok();
    let names = line.split(|c: char| !c.is_ascii_alphabetic()).filter(is_name);
    names.fold(line.to_owned(), |line, name| line.replace(name, &name[..3]))
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cron(cron) => write!(f, "{}", cron.as_str()),
            Self::Every(period) => write!(f, "every {}", humantime::format_duration(*period)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(line: &str, zone: &str, after: &str, expected: [&str; 3]) {
        let (timing, zone) = (Timing::cron(line).unwrap(), zone.parse().unwrap());
        let mut time = format!("{after}:00Z").parse().unwrap();
        let times = [(); 3].map(|()| {
            time = timing.next_after(time, zone).unwrap();
            time.format("%m-%d %H:%M").to_string()
        });
        assert_eq!(times, expected);
    }

    #[test]
    fn crontab_lines_read_as_cron_reads_them() {
        let sundays = ["01-04 09:00", "01-11 09:00", "01-18 09:00"];
        for line in [
            "0 9 * * 0",
            "0 9 * * 7",
            "0 9 * jan sun",
            "0 9 * January sunday",
            "0 0 9 * * SUN",
            " 0\t9  * * 0 ",
        ] {
            check(line, "UTC", "2026-01-01T00:00", sundays);
        }
        check(
            "@midnight",
            "UTC",
            "2026-01-01T00:00",
            ["01-02 00:00", "01-03 00:00", "01-04 00:00"],
        );
        check(
            "0 0 13 * FRI",
            "UTC",
            "2026-01-05T00:00",
            ["01-09 00:00", "01-13 00:00", "01-16 00:00"],
        );
        check(
            "0 0 * * 6-7",
            "UTC",
            "2026-01-01T00:00",
            ["01-03 00:00", "01-04 00:00", "01-10 00:00"],
        );
        check(
            "5/20 * * * *",
            "UTC",
            "2026-01-01T00:00",
            ["01-01 00:05", "01-01 00:25", "01-01 00:45"],
        );
    }

    #[test]
    fn a_fixed_time_comes_once_a_day_across_both_clock_changes() {
        let zone = "America/New_York";
        check("0 9 * * *", zone, "2026-03-07T00:00", ["03-07 14:00", "03-08 13:00", "03-09 13:00"]);
        check(
            "30 2 * * *",
            zone,
            "2026-03-07T00:00",
            ["03-07 07:30", "03-08 07:00", "03-09 06:30"],
        );
        check(
            "30 1,13 * * *",
            zone,
            "2026-11-01T00:00",
            ["11-01 05:30", "11-01 18:30", "11-02 06:30"],
        );
    }

    #[test]
    fn an_interval_keeps_its_pace_through_the_repeated_hour() {
        let expected = ["11-01 05:30", "11-01 06:00", "11-01 06:30"];
        check("*/30 * * * *", "America/New_York", "2026-11-01T05:00", expected);
    }

    #[test]
    fn a_day_that_never_comes_is_refused() {
        assert_eq!(Timing::cron("0 0 30 2 *").unwrap_err(), "that day never comes");
    }
}
