//! Everything that outlives a process, in SQLite. All SQL is in this module's files.

mod health;
mod last_good;
mod monitors;
mod outbox;
mod proposals;
mod runs;
mod space;
mod spend;

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
pub use health::{Change, Lead, Turn};
pub use monitors::{Claim, Fate, MonitorStatus};
pub use outbox::{Letter, Owed};
pub use runs::Purpose;
pub use spend::Charge;
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

#[derive(Clone)]
pub struct Store {
    pool: SqlitePool,
}

impl Store {
    /// Makes the state folder too, for its owner alone: traces show signed-in pages.
    pub async fn open(state: &Path) -> Result<Self> {
        let prepare = || {
            DirBuilder::new().recursive(true).mode(0o700).create(state)?;
            if !state.join(".gitignore").exists() {
                std::fs::write(state.join(".gitignore"), "*\n")?;
            }
            // Two commands that start together must not both create the tables.
            let folder = File::open(state)?;
            folder.lock().map(|()| folder)
        };
        let _alone = prepare()
            .with_context(|| format!("cannot use the state folder {}", state.display()))?;
        let file = state.join("skillwatch.db");
        let options = SqliteConnectOptions::new()
            .filename(&file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Normal)
            .busy_timeout(Duration::from_secs(30));
        // SQLite has one writer anyway, and a queue is fairer than its busy loop.
        let pool = SqlitePoolOptions::new()
            .max_connections(1)
            // Closing the last connection would give the log's room back to the disk.
            .idle_timeout(None)
            .max_lifetime(None)
            .test_before_acquire(false)
            .connect_with(options)
            .await;
        let pool = pool.with_context(|| format!("cannot open {}", file.display()))?;
        sqlx::migrate!("src/store/migrations")
            .run(&pool)
            .await
            .with_context(|| format!("cannot migrate {}", file.display()))?;
        Ok(Self { pool })
    }
}

fn time(millis: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(millis).unwrap_or_default()
}
