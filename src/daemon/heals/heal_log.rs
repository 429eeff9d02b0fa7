//! Writes a heal's record as it goes, so that any replica can show it live.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::daemon::disk::Disk;
use crate::daemon::errors::report;
use crate::daemon::tasks::Tasks;
use crate::heal::{HealEvent, Healing, Journal, log_progress};
use crate::propose::suggestion::summary;
use crate::replay::Job;
use crate::store::{HealKind, HealRecord, HealStatus, Store};

const PACE: Duration = Duration::from_millis(500);

/// The record of a heal that is under way.
pub struct LiveRecord {
    pub record: HealRecord,
    journal: Mutex<Journal>,
}

impl LiveRecord {
    pub fn new(kind: HealKind, job: &Job, monitor: Option<&str>, run: Option<&str>) -> Self {
        let (skill, now) = (job.flow.root(), Utc::now());
        let record = HealRecord {
            id: format!("{}-{:08x}", now.format("%Y%m%dT%H%M%S"), rand::random::<u32>()),
            kind,
            asked_by: None,
            monitor: monitor.map(str::to_owned),
            skill: skill.name.clone(),
            goal: skill.contract.goal.clone(),
            run: run.map(str::to_owned),
            failure: None,
            started_at: now,
            duration_ms: 0,
            status: HealStatus::Waiting,
            reason: None,
            diff: None,
            location: None,
            suggestion: None,
            refused_diff: None,
            tries: json!([]),
        };
        Self { record, journal: Mutex::default() }
    }

    pub fn note(&self, event: HealEvent) {
        log_progress(event);
        self.journal.lock().expect("no panic holds this lock").note(event);
    }

    pub fn ended(&self, healing: &Healing) -> HealRecord {
        match healing {
            Healing::Healed(verified) => {
                HealRecord { diff: Some(verified.diff()), ..self.so_far(HealStatus::Healed) }
            }
            Healing::Healthy => self.so_far(HealStatus::Healthy),
            Healing::Unhealed { reason, suggestion, refused } => HealRecord {
                reason: Some(reason.clone()),
                refused_diff: refused.clone(),
                suggestion: suggestion.as_deref().map(summary),
                ..self.so_far(HealStatus::Unhealed)
            },
        }
    }

    fn so_far(&self, status: HealStatus) -> HealRecord {
        let tries = json!(*self.journal.lock().expect("no panic holds this lock"));
        let duration_ms = (Utc::now() - self.record.started_at).num_milliseconds().unsigned_abs();
        HealRecord { status, tries, duration_ms, ..self.record.clone() }
    }
}

pub struct HealLog {
    pub store: Store,
    pub disk: Arc<Disk>,
    pub tasks: Arc<Tasks>,
}

impl HealLog {
    /// `work` tells `live` of its progress.
    pub async fn follow(
        &self,
        live: &LiveRecord,
        work: impl Future<Output = Result<Healing>>,
    ) -> Result<Healing> {
        let ended = CancellationToken::new();
        let writing = async {
            let mut written = None;
            while !ended.is_cancelled() {
                let record = live.so_far(HealStatus::Running);
                if written.as_ref() != Some(&record.tries) {
                    self.keep_heal(&record).await;
                    written = Some(record.tries);
                }
                let _ = tokio::time::timeout(PACE, ended.cancelled()).await;
            }
        };
        let working = async {
            let _ends_the_writing = ended.clone().drop_guard();
            Box::pin(work).await
        };
        let (healing, ()) = tokio::join!(working, writing);
        let record = match &healing {
            // Whoever finds its replica gone closes the record.
            Ok(Healing::Unhealed { .. }) | Err(_) if self.tasks.stopping.is_cancelled() => {
                return healing;
            }
            Ok(healing) => live.ended(healing),
            Err(error) => live.ended(&Healing::unhealed(format!("{error:#}"))),
        };
        self.keep_heal(&record).await;
        healing
    }

    /// Adds where the patch can be reviewed, or why it cannot.
    pub async fn note_location(&self, heal: &str, location: Result<String, String>) {
        if let Ok(Some(record)) = self.store.heal(heal).await {
            let (location, reason) = (location.clone().ok(), location.err());
            self.keep_heal(&HealRecord { location, reason, ..record }).await;
        }
    }

    async fn keep_heal(&self, record: &HealRecord) {
        if self.disk.has_room_for_history() {
            report("keeping the heal's record", self.store.save_heal(record).await);
        }
    }
}
