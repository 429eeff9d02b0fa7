//! The recurring pieces of work, none of which ever overlaps with itself.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use crate::daemon::tasks::Tasks;

const SHORTEST: Duration = Duration::from_secs(1);

/// Dropping it ends them.
pub struct Duties {
    tasks: Arc<Tasks>,
    running: JoinSet<()>,
}

impl Duties {
    pub fn new(tasks: Arc<Tasks>) -> Self {
        Self { tasks, running: JoinSet::new() }
    }

    pub fn add<S, F>(
        &mut self,
        name: &'static str,
        every: Duration,
        service: &Arc<S>,
        work: fn(Arc<S>) -> F,
    ) where
        S: Send + Sync + 'static,
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (tasks, service, every) = (self.tasks.clone(), service.clone(), every.max(SHORTEST));
        self.running.spawn(async move {
            let mut turns = interval_at(Instant::now() + every, every);
            turns.set_missed_tick_behavior(MissedTickBehavior::Skip);
            while tasks.stopping.run_until_cancelled(turns.tick()).await.is_some() {
                let (tasks, work) = (tasks.clone(), work(service.clone()));
                // A task of its own, so that a panic costs one turn.
                let _ = tokio::spawn(async move { tasks.attend(name, work).await }).await;
            }
        });
    }
}
