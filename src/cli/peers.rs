//! The monitors that a command has to try its patch on.

use anyhow::Result;

use crate::config::Workspace;
use crate::heal::Peer;
use crate::replay::{Job, Services};

/// Does `work` with them, as one who takes turns with the daemons at their locks.
pub async fn with_peers<T>(
    services: &Services,
    workspace: &Workspace,
    job: &Job,
    work: impl AsyncFnOnce(&[Peer]) -> Result<T>,
) -> Result<T> {
    let (peers, store) = (Peer::all_of(job, workspace), &services.store);
    if !store.is_shared() {
        return work(&peers).await;
    }
    let _guest = store.join_as_guest().await?;
    let done = work(&peers).await;
    store.leave().await.and(done)
}
