//! Spaces out the runs that make up for lost time, so that they do not all start at once.

use chrono::{DateTime, TimeDelta, Utc};

/// Runs that catch up are this far apart, unless that would take longer than the window.
const CATCH_UP_APART: TimeDelta = TimeDelta::seconds(1);
const CATCH_UP_WINDOW: TimeDelta = TimeDelta::minutes(5);

pub fn spread(from: DateTime<Utc>, count: usize) -> impl Iterator<Item = DateTime<Utc>> {
    let count = i32::try_from(count).unwrap_or(i32::MAX);
    let apart = CATCH_UP_APART.min(CATCH_UP_WINDOW / count.max(1));
    (0..count).map(move |place| from + apart * place)
}
