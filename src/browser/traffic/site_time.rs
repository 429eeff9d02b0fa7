//! Tells the site's time from our own. The site has the time in which one of its requests was under
//! way, or its page was loading, handling input or not yet showing what a step needs.

use std::ops::Range;
use std::time::Duration;

use tokio::time::Instant;

use super::{Entry, Traffic};

impl Traffic {
    /// Notes that the site has kept the run waiting until now.
    pub fn site_was_busy(&mut self, since: Instant) {
        self.waits.push(since..Instant::now());
    }

    pub fn site_time(&self, window: &Range<Instant>) -> Duration {
        let requests = self.entries.iter().filter_map(Entry::waited_for);
        covered(requests.chain(self.waits.iter().cloned()).collect(), window)
    }
}

impl Entry {
    fn waited_for(&self) -> Option<Range<Instant>> {
        (self.request.matters && !self.is_poll).then_some(self.began..self.ended?)
    }
}

/// How much of the window lies in one span or more.
fn covered(mut spans: Vec<Range<Instant>>, window: &Range<Instant>) -> Duration {
    spans.sort_by_key(|span| span.start);
    let (mut total, mut reached) = (Duration::ZERO, window.start);
    for span in spans {
        let end = span.end.min(window.end);
        total += end.saturating_duration_since(span.start.max(reached));
        reached = reached.max(end);
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_count_once_and_only_inside_the_window() {
        let zero = Instant::now();
        let span = |from, to| zero + Duration::from_secs(from)..zero + Duration::from_secs(to);
        let spans = vec![span(30, 90), span(0, 12), span(11, 15), span(12, 13), span(70, 80)];
        assert_eq!(covered(spans, &span(10, 40)), Duration::from_secs(15));
    }
}
