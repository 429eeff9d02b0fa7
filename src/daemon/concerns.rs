//! What is told that is no monitor's incident. Each is told once, across restarts, and so is its end.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::Daemon;
use super::audience::{Audience, letters};
use crate::notify::Concern;
use crate::store::Store;

/// As in the store, by name.
pub struct Concerns(Mutex<BTreeMap<String, Raised>>);

#[derive(Serialize, Deserialize)]
struct Raised {
    concern: Concern,
    thread: String,
    to: Audience,
}

impl Concerns {
    pub async fn load(store: &Store) -> Result<Self> {
        Ok(Self(Mutex::new(store.conditions().await?.into_iter().collect())))
    }

    pub async fn has(&self, concern: &Concern) -> bool {
        self.0.lock().await.contains_key(&concern.name())
    }
}

impl Daemon {
    pub(super) async fn raise(&self, concern: Concern, to: Audience) -> Result<()> {
        let (mut known, name) = (self.concerns.0.lock().await, concern.name());
        if known.contains_key(&name) {
            return Ok(());
        }
        let thread = format!("{:016x}", rand::random::<u64>());
        let alert = concern.alert(&thread)?;
        tracing::warn!(subject = alert.subject, "concern raised");
        let (letters, raised) = (letters(&alert, &to)?, Raised { concern, thread, to });
        self.runner.store.set_condition(&name, Some(&raised), letters).await?;
        known.insert(name, raised);
        Ok(())
    }

    pub(super) async fn settle(&self, is_over: impl Fn(&Concern) -> bool) -> Result<()> {
        let mut known = self.concerns.0.lock().await;
        while let Some((name, raised)) = known.iter().find(|(_, it)| is_over(&it.concern)) {
            let (name, alert) = (name.clone(), raised.concern.all_clear(&raised.thread));
            let letters = alert.map(|alert| letters(&alert, &raised.to)).transpose()?;
            let ended = None::<&Raised>;
            self.runner.store.set_condition(&name, ended, letters.unwrap_or_default()).await?;
            known.remove(&name);
        }
        Ok(())
    }
}
