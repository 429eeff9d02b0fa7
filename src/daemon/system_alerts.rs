//! What is told that is no monitor's incident. Each is told once, across restarts and replicas, and
//! so is its end.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::audience::{self, Audience, messages};
use crate::notify::Concern;
use crate::replay::Services;

#[derive(Serialize, Deserialize)]
struct Raised {
    concern: Concern,
    thread: String,
    to: Audience,
    /// The replica, if the concern is its alone.
    by: Option<String>,
}

pub struct SystemAlerts {
    pub services: Arc<Services>,
}

impl SystemAlerts {
    pub async fn raise(&self, concern: Concern, to: Audience) -> Result<()> {
        let (store, name) = (&self.services.store, concern.name());
        let thread = format!("{:016x}", rand::random::<u64>());
        let (alert, by) = (concern.alert(&thread)?, store.replica());
        let by = by.filter(|_| concern.is_one_machines());
        let messages = messages(&self.services.settings, &alert, &to);
        let raised = Raised { concern, thread, to, by };
        if store.set_condition(&name, Some(&raised), messages).await? {
            tracing::warn!(subject = alert.subject, "concern raised");
        }
        Ok(())
    }

    pub async fn raise_to_operators(&self, concern: Concern) -> Result<()> {
        self.raise(concern, audience::operators(&self.services.settings)).await
    }

    pub async fn has_raised(&self, is_it: impl Fn(&Concern) -> bool) -> Result<bool> {
        Ok(!self.raised(is_it).await?.is_empty())
    }

    pub async fn settle(&self, is_over: impl Fn(&Concern) -> bool) -> Result<()> {
        for (name, raised) in self.raised(is_over).await? {
            let alert = raised.concern.all_clear(&raised.thread);
            let messages = alert.map(|alert| messages(&self.services.settings, &alert, &raised.to));
            let ended = None::<&Raised>;
            self.services.store.set_condition(&name, ended, messages.unwrap_or_default()).await?;
        }
        Ok(())
    }

    /// Without those that are another living replica's.
    async fn raised(&self, is_it: impl Fn(&Concern) -> bool) -> Result<Vec<(String, Raised)>> {
        let store = &self.services.store;
        let mut raised: Vec<(String, Raised)> = store.conditions().await?;
        raised.retain(|(_, it)| is_it(&it.concern));
        if store.is_shared() && !raised.is_empty() {
            let (alive, this) = (store.replicas().await?, store.replica());
            raised.retain(|(_, it)| it.by == this || it.by.iter().all(|by| !alive.contains(by)));
        }
        Ok(raised)
    }
}
