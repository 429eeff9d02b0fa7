//! A consistent copy of SQLite, and the way from such a copy into either database.

use std::path::Path;

use anyhow::{Context, Result, bail};
use chrono::Utc;
use futures::TryStreamExt;
use sqlx::any::{AnyRow, AnyTypeInfoKind};
use sqlx::{AnyConnection, AssertSqlSafe, Column, Connection, Row, ValueRef};

use super::Store;
use super::open::{sqlite_file, sqlite_options};
use crate::config::{Invalid, Settings};

/// It migrates nothing, so that a new version can back up what an old one wrote.
pub async fn back_up(settings: &Settings, to: &Path) -> Result<()> {
    let file = sqlite_file(settings);
    let fault = match to.parent().filter(|folder| folder.is_dir()) {
        _ if settings.database.is_some() => "the state is in PostgreSQL: use pg_dump".into(),
        _ if !file.exists() => format!("there is no database yet at {}", file.display()),
        _ if to.exists() => format!("{} is already there: name a new file", to.display()),
        None => format!("the folder of {} does not exist", to.display()),
        Some(folder) => {
            // Made with mode 0600, and moved into place whole.
            let draft = tempfile::NamedTempFile::new_in(folder)?;
            let mut database = AnyConnection::connect_with(&sqlite_options(&file, "rw")?).await?;
            let copy = sqlx::query("VACUUM INTO $1");
            copy.bind(draft.path().display().to_string()).execute(&mut database).await?;
            database.close().await?;
            draft.as_file().sync_all()?;
            return Ok(draft.persist_noclobber(to).map(drop)?);
        }
    };
    bail!(Invalid::new(fault))
}

impl Store {
    /// Fills an empty database, wholly or not at all, and gives how many rows that took. `scratch`
    /// is a folder for the copy that is migrated in the backup's place.
    pub async fn restore(&self, backup: &Path, scratch: &Path) -> Result<u64> {
        let unusable = |error: anyhow::Error| {
            Invalid::new(format!("{} is no usable backup: {error:#}", backup.display()))
        };
        let folder = tempfile::tempdir_in(scratch)?;
        let source = open_copy(backup, &folder.path().join("backup.db")).await.map_err(unusable)?;
        let tables = sqlx::query_scalar(include_str!("sql/sqlite/select_tables.sql"));
        let tables: Vec<String> = tables.fetch_all(&source.pool).await?;
        let (mut transaction, mut count) = (self.begin().await?, 0);
        for table in tables.iter().map(|table| quoted(table)) {
            let all = |limit| sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table} {limit}")));
            if all("LIMIT 1").fetch_optional(&mut *transaction).await?.is_some() {
                bail!(Invalid::new(
                    "the database is not empty: stop the daemon and move skillwatch.db* away, or \
                     name a new PostgreSQL database"
                ));
            }
            let mut rows = all("").fetch(&source.pool);
            while let Some(row) = rows.try_next().await? {
                insert(&mut transaction, &table, &row).await?;
                count += 1;
            }
        }
        let mark = sqlx::query(include_str!("sql/mark_restored.sql"));
        mark.bind(Utc::now().timestamp_millis()).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(count)
    }
}

async fn open_copy(backup: &Path, copy: &Path) -> Result<Store> {
    let mut original = AnyConnection::connect_with(&sqlite_options(backup, "ro")?).await?;
    let known = sqlx::query("SELECT name, state FROM monitors");
    known.fetch_optional(&mut original).await.context("it has no table of monitors")?;
    // Not a plain copy, which would miss what is still in a write-ahead log beside it.
    let copying = sqlx::query("VACUUM INTO $1");
    copying.bind(copy.display().to_string()).execute(&mut original).await?;
    original.close().await?;
    Store::sqlite(copy).await
}

/// A null is left out, as PostgreSQL would want to know its type.
async fn insert(to: &mut AnyConnection, table: &str, row: &AnyRow) -> Result<()> {
    let mut filled = Vec::new();
    for column in row.columns() {
        let value = row.try_get_raw(column.ordinal())?;
        if !value.is_null() {
            filled.push((column.name(), value.type_info().kind()));
        }
    }
    let names: Vec<String> = filled.iter().map(|(name, _)| quoted(name)).collect();
    let places: Vec<String> = (1..=filled.len()).map(|place| format!("${place}")).collect();
    let text = format!("INSERT INTO {table} ({}) VALUES ({})", names.join(","), places.join(","));
    let mut insert = sqlx::query(AssertSqlSafe(text));
    for (name, kind) in filled {
        insert = match kind {
            AnyTypeInfoKind::Text => insert.bind(row.try_get::<String, _>(name)?),
            AnyTypeInfoKind::Blob => insert.bind(row.try_get::<Vec<u8>, _>(name)?),
            _ => insert.bind(row.try_get::<i64, _>(name)?),
        };
    }
    Ok(insert.execute(to).await.map(drop)?)
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
