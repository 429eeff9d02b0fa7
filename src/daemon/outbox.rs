//! Delivers the mail that is owed, in order, until it arrives.

use std::collections::HashSet;

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use super::Daemon;
use crate::notify::{Mail, SendError};

impl Daemon {
    pub(super) async fn deliver(&self) -> Result<()> {
        let _delivering = self.delivering.lock().await;
        let store = &self.runner.store;
        // "Recovered" must not overtake "failing".
        let mut waiting = HashSet::new();
        for owed in store.outbox::<Mail>().await? {
            let (id, mail) = (&owed.id, &owed.message);
            if waiting.contains(&mail.to) || owed.next_try_at > Utc::now() {
                waiting.insert(mail.to.clone());
                continue;
            }
            match self.mailer.send(id, mail).await {
                Ok(()) if mail.to.is_none() => tracing::warn!(
                    subject = mail.subject,
                    "nobody to tell: the mail is in the state folder"
                ),
                Ok(()) => tracing::info!(to = mail.to, subject = mail.subject, "mail sent"),
                Err(SendError::Permanent(error)) => {
                    tracing::error!(
                        to = mail.to,
                        error = format!("{error:#}"),
                        "the mail was refused, and is in the state folder"
                    );
                    self.mailer.keep(id, mail)?;
                }
                Err(SendError::Transient(error)) => {
                    tracing::warn!(
                        to = mail.to,
                        error = format!("{error:#}"),
                        "the mail could not be sent yet"
                    );
                    store
                        .postpone_message(
                            id,
                            Utc::now() + TimeDelta::seconds((2 << owed.tries.min(5)).min(50)),
                        )
                        .await?;
                    waiting.insert(mail.to.clone());
                    continue;
                }
            }
            store.forget_message(id).await?;
        }
        Ok(())
    }
}
