//! Counts timings in buckets, so that a day's percentiles need little room however often it runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// From each bucket to the next, so that a percentile is off by 2.5% at most.
const GROWTH: f64 = 1.05;

#[derive(Default, Serialize, Deserialize)]
pub struct Histogram(BTreeMap<u16, u64>);

impl Histogram {
    pub fn add(&mut self, millis: u64) {
        *self.0.entry((millis as f64 + 1.0).log(GROWTH).round() as u16).or_default() += 1;
    }

    /// By the nearest rank.
    pub fn percentile(&self, percent: u64) -> u64 {
        let (rank, mut seen) = ((self.0.values().sum::<u64>() * percent).div_ceil(100), 0);
        let reached = self.0.iter().find(|(_, count)| {
            seen += **count;
            seen >= rank
        });
        reached.map_or(0, |(bucket, _)| (GROWTH.powi((*bucket).into()) - 1.0).round() as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_close_to_the_true_ones() {
        let mut histogram = Histogram::default();
        (1..=1000).for_each(|step| histogram.add(step * 10));
        for (percent, exact) in [(50, 5000), (95, 9500)] {
            assert!(histogram.percentile(percent).abs_diff(exact) <= exact / 40);
        }
        let mut zero = Histogram::default();
        zero.add(0);
        assert_eq!(zero.percentile(95), 0);
    }
}
