//! Connects to the database that the settings name, and brings its tables up to date.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rustix::fs::Access;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, Connection, Executor, SqlSafeStr};
use url::Url;

use super::Store;
use crate::config::{Invalid, Settings, is_postgres};

static MIGRATIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/store/migrations");
const POSTGRES_CONNECTIONS: u32 = 10;
const CONNECT_DEADLINE: Duration = Duration::from_secs(10);

impl Store {
    /// Makes the state folder too, for its owner alone: traces show signed-in pages.
    pub async fn open(settings: &Settings) -> Result<Self> {
        let state = &settings.state;
        let prepare = || {
            DirBuilder::new().recursive(true).mode(0o700).create(state)?;
            if !state.join(".gitignore").exists() {
                std::fs::write(state.join(".gitignore"), "*\n")?;
            }
            // SQLite would open them, and say only later that some database is read-only.
            let written = [state.clone(), sqlite_file(settings)];
            for path in written.iter().filter(|it| settings.database.is_none() && it.exists()) {
                rustix::fs::access(path, Access::WRITE_OK)?;
            }
            // Two commands that start together must not both create SQLite's tables.
            let folder = File::open(state)?;
            folder.lock().map(|()| folder)
        };
        let _alone = prepare()
            .with_context(|| format!("cannot write to the state folder {}", state.display()))?;
        match &settings.database {
            Some(url) => Self::postgres(&url.value()?).await,
            None => Self::sqlite(&sqlite_file(settings)).await,
        }
    }

    pub(super) async fn sqlite(file: &Path) -> Result<Self> {
        // SQLite has one writer anyway, and a queue is fairer than its busy loop.
        let pool = AnyPoolOptions::new()
            .max_connections(1)
            // Closing the last connection would give the log's room back to the disk.
            .idle_timeout(None)
            .max_lifetime(None)
            .test_before_acquire(false);
        let pool = on_connect(pool, include_str!("sql/sqlite/connect.sql"))
            .connect_with(sqlite_options(file, "rwc")?)
            .await
            .with_context(|| format!("cannot open {}", file.display()))?;
        migrate(&mut *pool.acquire().await?, &file.display().to_string()).await?;
        Ok(Self { pool, is_shared: false, replica: Default::default(), gates: Default::default() })
    }

    async fn postgres(url: &str) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let address = Url::parse(url).ok().filter(|_| is_postgres(url)).map(without_system_roots);
        let Some(options) = address.and_then(|it| it.as_str().parse::<AnyConnectOptions>().ok())
        else {
            bail!(Invalid::new(
                "`database` is not an address as in postgres://user:password@host/name; \
                 percent-encode any @, / or # in the password"
            ));
        };
        // A pool would try again in silence, and then only say that it had timed out.
        let first = tokio::time::timeout(CONNECT_DEADLINE, AnyConnection::connect_with(&options));
        let first = async { anyhow::Ok(first.await.context("it does not answer")??) };
        let mut first = first.await.context("cannot connect to PostgreSQL")?;
        migrate(&mut first, "the database").await?;
        first.close().await?;
        let pool = AnyPoolOptions::new().max_connections(POSTGRES_CONNECTIONS);
        let pool = on_connect(pool, include_str!("sql/postgres/connect.sql"));
        let pool = pool.connect_lazy_with(options);
        Ok(Self { pool, is_shared: true, replica: Default::default(), gates: Default::default() })
    }
}

pub(super) fn sqlite_file(settings: &Settings) -> PathBuf {
    settings.state.join("skillwatch.db")
}

pub(super) fn sqlite_options(file: &Path, mode: &str) -> Result<AnyConnectOptions> {
    sqlx::any::install_default_drivers();
    let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    Ok(format!("sqlite:{path}?mode={mode}").parse()?)
}

fn on_connect(pool: AnyPoolOptions, statements: &'static str) -> AnyPoolOptions {
    pool.after_connect(move |connection, _| {
        Box::pin(async move { connection.execute(statements).await.map(drop) })
    })
}

/// Each file is named as in `0002_replicas.sql`.
fn migrations() -> Vec<Migration> {
    let migration = |file: &'static include_dir::File| {
        let (version, name) = file.path().file_stem()?.to_str()?.split_once('_')?;
        let sql = file.contents_utf8()?.into_sql_str();
        Some(Migration::new(version.parse().ok()?, name.into(), MigrationType::Simple, sql, false))
    };
    MIGRATIONS.files().map(|file| migration(file).expect("its name is sound")).collect()
}

/// libpq's `sslrootcert=system` is a full check against the system's authorities, which sqlx
/// trusts anyway. It would look for a file of that name.
fn without_system_roots(mut url: Url) -> Url {
    let pairs: Vec<_> = url.query_pairs().into_owned().collect();
    if pairs.iter().any(|(key, value)| key == "sslrootcert" && value == "system") {
        let others = pairs.iter().filter(|(key, _)| key != "sslrootcert" && key != "sslmode");
        url.query_pairs_mut().clear().extend_pairs(others).append_pair("sslmode", "verify-full");
    }
    url
}

async fn migrate(connection: &mut AnyConnection, name: &str) -> Result<()> {
    match Migrator::with_migrations(migrations()).run(connection).await {
        Err(MigrateError::VersionMissing(version)) => bail!(Invalid::new(format!(
            "{name} has format {version}, which a newer skillwatch wrote and this one cannot \
             read: upgrade skillwatch, or restore a backup from before that upgrade"
        ))),
        migrated => migrated.with_context(|| format!("cannot migrate {name}")),
    }
}
