//! Shows a command's heal as it goes, and keeps what a model did in it, for `tune`.

use anyhow::Result;

use super::progress;
use crate::daemon::LiveRecord;
use crate::heal::{HealEvent, Healing};
use crate::replay::{Job, Services};
use crate::store::HealKind;

pub struct Recorded(LiveRecord);

impl Recorded {
    pub fn new(kind: HealKind, job: &Job, run: Option<&str>) -> Self {
        Self(LiveRecord::new(kind, job, None, run))
    }

    pub fn note(&self, event: HealEvent) {
        progress::of_heal(event);
        self.0.note(event);
    }

    pub async fn keep(&self, services: &Services, healing: &Healing) -> Result<()> {
        match services.models.spent().calls {
            0 => Ok(()),
            _ => services.store.save_heal(&self.0.ended(healing)).await,
        }
    }
}
