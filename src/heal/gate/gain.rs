//! Measures an improved skill beside the old one.

use anyhow::anyhow;

use super::checks::{Gain, Gate, Stop, refuse};
use crate::heal::failure::explain;
use crate::heal::patch::Aim;
use crate::replay::{Job, Plain};

const PAIRS: usize = 5;
/// Less than this is noise.
const LEAST_GAIN: f64 = 0.15;

impl Gate<'_> {
    pub(super) async fn measure(&mut self, patched: &Job, aim: Aim) -> Result<Gain, Stop> {
        let (jobs, mut times) = ([self.job, patched], [Vec::new(), Vec::new()]);
        let mode = self.context.mode(self.baseline);
        // In turns, each going first as often, so that the site's own moods fall on both.
        for side in (0..PAIRS).flat_map(|pair| [pair % 2, 1 - pair % 2]) {
            let report = self.context.attempt(jobs[side], mode, &mut Plain).await?.report;
            if report.status() == crate::run::Status::Error {
                return Err(anyhow!("{}", explain(&report)).into());
            }
            if !report.is_green() {
                return refuse(format!("a run failed while it was measured: {}", explain(&report)));
            }
            times[side].push(report.duration_ms.max(1) as f64);
        }
        let wins = times[0].iter().zip(&times[1]).filter(|(old, new)| new < old).count();
        let [old_time, new_time] =
            times.map(|mut all| *all.select_nth_unstable_by(PAIRS / 2, f64::total_cmp).1);
        let [old_steps, new_steps] =
            jobs.map(|job| job.flow.skills().map(|skill| skill.steps.all().count()).sum::<usize>());
        let said = format!(
            "steps go from {old_steps} to {new_steps}, and the median time from {old_time} to {new_time} ms, over {PAIRS} runs each, side by side"
        );
        let (ratio, is_gain) = match aim {
            Aim::Shorter => (new_steps as f64 / old_steps as f64, new_steps < old_steps),
            _ => (
                new_time / old_time,
                new_time <= old_time * (1.0 - LEAST_GAIN) && wins >= PAIRS - 1,
            ),
        };
        if !is_gain {
            return refuse(format!("the patch gains too little: {said}"));
        }
        self.proof.push(format!("Gain: {said}."));
        Ok(Gain { ratio, said })
    }
}
