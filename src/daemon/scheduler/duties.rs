//! The recurring pieces of work, none of which ever overlaps with itself.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Mutex;
use tokio_cron_scheduler::{Job, JobScheduler};

use crate::daemon::tasks::Tasks;

/// The scheduler ticks no finer.
const SHORTEST: Duration = Duration::from_secs(1);

pub struct Duties {
    scheduler: JobScheduler,
    tasks: Arc<Tasks>,
}

impl Duties {
    pub async fn new(tasks: Arc<Tasks>) -> Result<Self> {
        Ok(Self { scheduler: JobScheduler::new().await?, tasks })
    }

    pub async fn add<S, F>(
        &self,
        name: &'static str,
        every: Duration,
        service: &Arc<S>,
        work: fn(Arc<S>) -> F,
    ) -> Result<()>
    where
        S: Send + Sync + 'static,
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (tasks, service, busy) =
            (self.tasks.clone(), service.clone(), Arc::new(Mutex::new(())));
        let job = Job::new_repeated_async(every.max(SHORTEST), move |_, _| {
            let (tasks, service, idle) =
                (tasks.clone(), service.clone(), busy.clone().try_lock_owned());
            Box::pin(async move {
                if let Ok(_busy) = idle
                    && !tasks.stopping.is_cancelled()
                {
                    tasks.attend(name, work(service)).await;
                }
            })
        })?;
        Ok(self.scheduler.add(job).await.map(drop)?)
    }

    pub async fn start(&self) -> Result<()> {
        Ok(self.scheduler.start().await?)
    }

    pub async fn shut_down(mut self) -> Result<()> {
        Ok(self.scheduler.shutdown().await?)
    }
}
