//! What an attempt waits for: room in the browser, and its account's lock.

use std::fs::{File, TryLockError};
use std::time::Duration;

use anyhow::Result;
use sha2::{Digest, Sha256};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::services::{Job, Services};
use crate::config::Limits;
use crate::store::Lease;

const PACE: Duration = Duration::from_millis(50);

/// Each kind of work has its own room, so that none holds up another.
#[derive(Clone, Copy, PartialEq)]
pub enum Quota {
    Runs,
    Heals,
    /// `learn` and `improve`
    Authoring,
    TakeOvers,
}

impl Quota {
    /// The name of its traces. A take-over has none, as its pages may show what a person typed.
    pub(super) fn traced_as(self) -> Option<&'static str> {
        match self {
            Self::Runs => Some("run"),
            Self::Heals => Some("heal"),
            Self::Authoring => Some("author"),
            Self::TakeOvers => None,
        }
    }
}

pub(super) struct Quotas([Semaphore; 4]);

pub struct AccountLock {
    _lease: Lease,
    _file: Option<File>,
}

impl Quotas {
    pub fn new(limits: &Limits) -> Self {
        Self([limits.browsers, limits.heals, limits.browsers, limits.browsers].map(Semaphore::new))
    }

    pub async fn place(&self, quota: Quota) -> SemaphorePermit<'_> {
        self.0[quota as usize].acquire().await.expect("no semaphore is ever closed")
    }
}

impl Job {
    /// For a monitor with no `lock`, whose runs a heal's attempts must not run into all the same.
    pub fn own_lock(&self) -> Option<String> {
        let is_needed =
            self.setup.lock.is_none() && self.flow.needs_browser() && !self.flow.is_irreversible();
        self.setup.label.as_ref().filter(|_| is_needed).map(|name| format!("of the monitor {name}"))
    }
}

impl Services {
    /// It holds against other tasks, replicas and commands.
    pub async fn lock(&self, name: Option<&str>) -> Result<Option<AccountLock>> {
        let Some(name) = name else { return Ok(None) };
        let lease = self.store.lease(&format!("lock {name}")).await?;
        let folder = self.settings.state.join("locks");
        let create = || {
            std::fs::create_dir_all(&folder)?;
            File::create(folder.join(hex::encode(&Sha256::digest(name)[..8])))
        };
        // On a full disk the monitors go on, and take turns within this process.
        let file = if self.store.is_shared() { None } else { create().ok() };
        while file.as_ref().is_some_and(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)))
        {
            tokio::time::sleep(PACE).await;
        }
        Ok(Some(AccountLock { _lease: lease, _file: file }))
    }
}
