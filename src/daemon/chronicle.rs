//! Writes a heal's record as it goes, so that any replica can show it live.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{Daemon, report};
use crate::heal::{HealEvent, Healing, Journal, log_progress};
use crate::replay::Job;
use crate::store::{HealRecord, HealStatus};

const PACE: Duration = Duration::from_millis(500);

pub struct Chronicle {
    pub record: HealRecord,
    journal: Mutex<Journal>,
}

impl Chronicle {
    pub fn new(kind: &str, job: &Job, monitor: Option<&str>, run: Option<&str>) -> Self {
        let (skill, now) = (job.flow.root(), Utc::now());
        let record = HealRecord {
            id: format!("{}-{:08x}", now.format("%Y%m%dT%H%M%S"), rand::random::<u32>()),
            kind: kind.into(),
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
            tries: json!([]),
        };
        Self { record, journal: Mutex::default() }
    }

    pub fn note(&self, news: HealEvent) {
        log_progress(news);
        self.journal.lock().expect("no panic holds this lock").note(news);
    }

    fn so_far(&self, status: HealStatus) -> HealRecord {
        let tries = json!(*self.journal.lock().expect("no panic holds this lock"));
        let duration_ms = (Utc::now() - self.record.started_at).num_milliseconds().unsigned_abs();
        HealRecord { status, tries, duration_ms, ..self.record.clone() }
    }
}

impl Daemon {
    /// `work` tells `chronicle` of its progress.
    pub(super) async fn chronicled(
        &self,
        chronicle: &Chronicle,
        work: impl Future<Output = Result<Healing>>,
    ) -> Result<Healing> {
        let ended = CancellationToken::new();
        let writing = async {
            let mut written = None;
            while !ended.is_cancelled() {
                let record = chronicle.so_far(HealStatus::Running);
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
        let (status, reason, diff) = match &healing {
            Ok(Healing::Healed(verified)) => (HealStatus::Healed, None, Some(verified.diff())),
            Ok(Healing::Healthy) => (HealStatus::Healthy, None, None),
            Ok(Healing::Unhealed { reason, .. }) => {
                (HealStatus::Unhealed, Some(reason.clone()), None)
            }
            Err(error) => (HealStatus::Unhealed, Some(format!("{error:#}")), None),
        };
        self.keep_heal(&HealRecord { reason, diff, ..chronicle.so_far(status) }).await;
        healing
    }

    /// Adds where the patch can be reviewed, or why it cannot.
    pub(super) async fn note_location(&self, heal: &str, location: Result<String, String>) {
        if let Ok(Some(record)) = self.services.store.heal(heal).await {
            let (location, reason) = (location.clone().ok(), location.err());
            self.keep_heal(&HealRecord { location, reason, ..record }).await;
        }
    }

    async fn keep_heal(&self, record: &HealRecord) {
        if self.services.store.is_shared() || !self.disk.is_full() {
            report("keeping the heal's record", self.services.store.save_heal(record).await);
        }
    }
}
