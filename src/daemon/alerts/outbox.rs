//! Delivers what is owed until it arrives. Each queue keeps its order, and none waits for another.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use tokio::sync::Semaphore;

use crate::daemon::audience::{self, Audience};
use crate::daemon::errors::report;
use crate::daemon::system_alerts::SystemAlerts;
use crate::daemon::tasks::Tasks;
use crate::notify::{Concern, Destination, Message, Notifier, SendError};
use crate::replay::Services;
use crate::store::Owed;

/// Mail servers limit the connections from one address.
const MAILS_AT_ONCE: usize = 8;
/// For a message's first hour, and after it.
const LONGEST_PAUSES: (Duration, Duration) = (Duration::from_secs(30), Duration::from_secs(300));
/// The operator hears of a queue whose first message has waited this long.
const STUCK: TimeDelta = TimeDelta::minutes(10);

pub struct Outbox {
    services: Arc<Services>,
    tasks: Arc<Tasks>,
    system_alerts: Arc<SystemAlerts>,
    notifier: Notifier,
    mails: Semaphore,
}

impl Outbox {
    pub fn new(
        services: &Arc<Services>,
        tasks: &Arc<Tasks>,
        system_alerts: &Arc<SystemAlerts>,
        notifier: Notifier,
    ) -> Self {
        Self {
            services: services.clone(),
            tasks: tasks.clone(),
            system_alerts: system_alerts.clone(),
            notifier,
            mails: Semaphore::new(MAILS_AT_ONCE),
        }
    }

    pub async fn deliver(self: &Arc<Self>) -> Result<()> {
        for queue in self.services.store.ready_queues(Utc::now()).await? {
            let name = format!("queue {queue}");
            let Some(lease) = self.services.store.try_lease(&name).await? else { continue };
            let outbox = self.clone();
            self.tasks.spawn_delivery(async move {
                let _lease = lease;
                report("delivery", outbox.drain(&queue).await);
            });
        }
        Ok(())
    }

    async fn drain(&self, queue: &str) -> Result<()> {
        let store = &self.services.store;
        while let Some(owed) = store.first_owed(queue).await? {
            if owed.next_try_at > Utc::now() {
                return Ok(());
            }
            match self.send(&owed).await {
                Ok(()) => {
                    tracing::info!(to = queue, id = owed.id, "message sent");
                    self.system_alerts.settle(|concern| concern.queue() == Some(queue)).await?;
                }
                Err(SendError::Transient(error, wait)) => {
                    return self.postpone(queue, &owed, &error, wait).await;
                }
                // A replica with newer settings may know the channel.
                Err(SendError::NoChannel(_))
                    if store.is_shared() && Utc::now() - owed.created_at < TimeDelta::hours(1) =>
                {
                    return Ok(());
                }
                Err(SendError::Permanent(error) | SendError::NoChannel(error)) => {
                    if self.notifier.keep(&owed.id, &owed.message).is_err() {
                        return self.postpone(queue, &owed, &error, None).await;
                    }
                    let error = format!("{error:#}");
                    tracing::error!(to = queue, error, "refused, and kept in the state folder");
                    let concern = Concern::Refused { queue: queue.into(), error };
                    self.system_alerts.raise(concern, self.others_than(queue)).await?;
                }
            }
            store.forget_message(&owed.id).await?;
        }
        Ok(())
    }

    fn others_than(&self, queue: &str) -> Audience {
        audience::operators(&self.services.settings)
            .into_iter()
            .filter(|to| to.to_string() != queue)
            .collect()
    }

    async fn send(&self, owed: &Owed) -> Result<(), SendError> {
        let _permit = match owed.message {
            Message::Alert { to: Destination::Mail(_), .. } => Some(self.mails.acquire().await),
            _ => None,
        };
        self.notifier.send(&owed.id, &owed.message).await
    }

    async fn postpone(
        &self,
        queue: &str,
        owed: &Owed,
        error: &anyhow::Error,
        asked: Option<Duration>,
    ) -> Result<()> {
        let (error, now) = (format!("{error:#}"), Utc::now());
        tracing::warn!(to = queue, error, "the message could not be sent yet");
        let age = now - owed.created_at;
        self.services.store.postpone_message(&owed.id, now + pause(owed.tries, age, asked)).await?;
        let mut operators = self.others_than(queue);
        // Another mailbox on the same server would not help.
        if matches!(owed.message, Message::Alert { to: Destination::Mail(_), .. }) {
            operators.retain(|to| !matches!(to, Destination::Mail(_)));
        }
        if age > STUCK && !operators.is_empty() {
            self.system_alerts
                .raise(Concern::Stuck { queue: queue.into(), error }, operators)
                .await?;
        }
        Ok(())
    }
}

fn pause(tries: i64, age: TimeDelta, asked: Option<Duration>) -> Duration {
    let longest = if age < TimeDelta::hours(1) { LONGEST_PAUSES.0 } else { LONGEST_PAUSES.1 };
    Duration::from_secs(1 << tries.clamp(0, 9)).max(asked.unwrap_or_default()).min(longest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_and_stay_short_for_the_first_hour() {
        let seconds = |tries, minutes, asked: Option<u64>| {
            pause(tries, TimeDelta::minutes(minutes), asked.map(Duration::from_secs)).as_secs()
        };
        assert_eq!([0, 1, 4, 100].map(|tries| seconds(tries, 59, None)), [1, 2, 16, 30]);
        assert_eq!([7, 3600].map(|asked| seconds(0, 0, Some(asked))), [7, 30]);
        assert_eq!(seconds(100, 60, None), 300);
    }
}
