//! A monitor whose runs pass with warnings. That is no incident: it is told once and quietly, and
//! nothing is healed, escalated or repeated.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::transition::{CALM_RUNS, FLAP_ONSETS, FLAP_RUNS};
use super::{Health, Policy, State};
use crate::run::Report;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Degradation {
    /// That of the run which began it.
    pub id: String,
    pub since: DateTime<Utc>,
    /// The latest run that had warnings, and those in words.
    pub run: String,
    pub warnings: Vec<String>,
    pub is_told: bool,
    /// The latest runs that all had warnings, or else those that all had none.
    warned_runs: u32,
    clean_runs: u32,
}

pub enum DegradationNews {
    Began(Degradation),
    Ended(Degradation),
}

impl Health {
    /// While the monitor passes.
    pub fn degradation(&self) -> Option<&Degradation> {
        self.degraded.as_ref().filter(|_| matches!(self.state, State::Passing | State::Patched))
    }

    /// Whether its owner is owed an all-clear.
    pub fn told_degradation(&self) -> Option<&Degradation> {
        self.degraded.as_ref().filter(|it| it.is_told)
    }

    /// For a run that has passed, and has been counted.
    pub fn note_warnings(&mut self, run: &Report, policy: &Policy) -> Option<DegradationNews> {
        self.degraded_onsets.retain(|onset| onset + FLAP_RUNS > self.results);
        if run.warnings.is_empty() {
            // A timing that hovers at its bound would otherwise send a mail with each run.
            let is_hovering = self.degraded_onsets.len() >= FLAP_ONSETS;
            let needed = policy.recover_after.max(if is_hovering { CALM_RUNS } else { 1 });
            let it = self.degraded.as_mut()?;
            (it.warned_runs, it.clean_runs) = (0, it.clean_runs + 1);
            let ended = self.degraded.take_if(|it| !it.is_told || it.clean_runs >= needed)?;
            return ended.is_told.then_some(DegradationNews::Ended(ended));
        }
        let it = self.degraded.get_or_insert_with(|| Degradation {
            id: run.id.clone(),
            since: run.started_at,
            run: String::new(),
            warnings: Vec::new(),
            is_told: false,
            warned_runs: 0,
            clean_runs: 0,
        });
        (it.run, it.warnings) =
            (run.id.clone(), run.warnings.iter().map(ToString::to_string).collect());
        (it.warned_runs, it.clean_runs) = (it.warned_runs.saturating_add(1), 0);
        if it.is_told || it.warned_runs < policy.alert_after || self.pause.is_some() {
            return None;
        }
        it.is_told = true;
        self.degraded_onsets.push(self.results);
        Some(DegradationNews::Began(it.clone()))
    }
}
