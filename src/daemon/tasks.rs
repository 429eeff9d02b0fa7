//! The work that is under way. It ends with this replica's place in the cluster, or with the daemon.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::cluster::Cluster;
use super::errors::report;

/// How long runs that are under way get to finish. Kubernetes kills after 30 seconds.
const DRAIN: Duration = Duration::from_secs(20);
const LAST_DELIVERY: Duration = Duration::from_secs(3);

pub struct Tasks {
    cluster: Arc<Cluster>,
    work: TaskTracker,
    deliveries: TaskTracker,
    /// No more work is begun.
    pub stopping: CancellationToken,
    /// What is still under way is given up.
    stopped: CancellationToken,
}

impl Tasks {
    pub fn new(cluster: Arc<Cluster>, stopping: CancellationToken) -> Self {
        Self {
            cluster,
            work: TaskTracker::new(),
            deliveries: TaskTracker::new(),
            stopping,
            stopped: CancellationToken::new(),
        }
    }

    /// Does a piece of work for as long as this replica has its place. Nothing if it fails.
    pub async fn attend<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> Option<T> {
        let result = self.cluster.during(Box::pin(work)).await?;
        result.map_err(|error| report(name, Err(error))).ok()
    }

    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.spawn_among(&self.work, work);
    }

    /// Deliveries are waited for last, as the other work may owe messages.
    pub fn spawn_delivery(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.spawn_among(&self.deliveries, work);
    }

    /// `deliver` starts the last deliveries.
    pub async fn wind_down(&self, deliver: impl Future<Output = Result<()>>) {
        self.stopping.cancel();
        self.work.close();
        let _ = tokio::time::timeout(DRAIN, self.work.wait()).await;
        let last_delivery = async {
            self.attend("delivery", deliver).await;
            self.deliveries.close();
            self.deliveries.wait().await;
        };
        let _ = tokio::time::timeout(LAST_DELIVERY, last_delivery).await;
        self.stopped.cancel();
        self.work.wait().await;
    }

    fn spawn_among(&self, among: &TaskTracker, work: impl Future<Output = ()> + Send + 'static) {
        let work = self.cluster.during(Box::pin(work));
        among.spawn(self.stopped.clone().run_until_cancelled_owned(work));
    }
}
