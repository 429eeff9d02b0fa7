//! Everything that outlives a process, in SQLite or PostgreSQL. All SQL is in this module's files.

mod attempts;
mod backup;
mod certificates;
mod heals;
mod health;
mod histogram;
mod history;
mod last_good;
mod leases;
mod monitors;
mod open;
mod outbox;
mod proposals;
mod rentals;
mod replicas;
mod requests;
mod rollups;
mod row;
mod runs;
mod sessions;
mod sign_outs;
mod space;
mod spend;
mod suggestions;

use std::sync::{Arc, RwLock};

use anyhow::{Result, ensure};
pub use attempts::OpenAttempt;
pub use backup::back_up;
use chrono::{DateTime, Utc};
pub use heals::{HealKind, HealRecord, HealStatus};
pub use health::{Change, DueOutcome, Lead};
pub use history::{RunFilter, StoredRun, Tick};
pub use leases::Lease;
pub use monitors::{Due, Holder, Left, MonitorStatus, Pass};
pub use outbox::Owed;
pub use rentals::Rental;
pub use replicas::TENURE;
pub use rollups::{Day, KEPT_DAYS, Latency};
pub use runs::Purpose;
pub use spend::Charge;
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AnyPool, Transaction};
pub use suggestions::SuggestionRecord;

#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    is_shared: bool,
    /// The id under which this process serves. A command has none.
    replica: Arc<RwLock<Option<String>>>,
    gates: Arc<leases::Gates>,
}

impl Store {
    /// It is PostgreSQL, so there may be other replicas.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// Every write goes through here: a replica that was given up for dead gets no transaction.
    async fn begin(&self) -> Result<Transaction<'static, Any>> {
        let replica = self.replica().filter(|_| self.is_shared);
        let mut transaction = self.pool.begin().await?;
        if let Some(replica) = replica {
            let fence = sqlx::query(include_str!("sql/postgres/fence.sql")).bind(replica);
            let is_alive = fence.fetch_optional(&mut *transaction).await?.is_some();
            ensure!(is_alive, "the other replicas have given this one up");
        }
        Ok(transaction)
    }

    /// Gives how many rows it changed.
    async fn write(&self, query: Query<'_, Any, AnyArguments>) -> Result<u64> {
        if !self.is_shared {
            return Ok(query.execute(&self.pool).await?.rows_affected());
        }
        let mut transaction = self.begin().await?;
        let changed = query.execute(&mut *transaction).await?.rows_affected();
        transaction.commit().await?;
        Ok(changed)
    }
}

fn time(millis: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(millis).unwrap_or_default()
}
