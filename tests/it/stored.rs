//! Stored data across versions, backups and databases.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::process::Signal;
use sqlx::AssertSqlSafe;
use sqlx::migrate::Migrator;

use crate::support::{Daemon, OFTEN, ONCE, Service, Workspace, runs};

/// Applies each migration up to `version` and then its sample rows, as releases would have in turn.
pub async fn populate(workspace: &Workspace, version: i64) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let migrator = Migrator::new(root.join("src/store/migrations")).await.unwrap();
    let mut database = workspace.write(".skillwatch/.gitignore", "*").database().await;
    for version in 1..=version {
        migrator.run_to(version, &mut database).await.unwrap();
        let rows = std::fs::read_to_string(root.join(format!("tests/stored/{version:04}.sql")));
        let mut rows = rows.expect("each migration has sample rows");
        if workspace.postgres().is_some() {
            rows = rows.replace(" X'", " '\\x");
        }
        sqlx::raw_sql(AssertSqlSafe(rows)).execute(&mut database).await.unwrap();
    }
}

fn latest_version() -> i64 {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/store/migrations");
    std::fs::read_dir(folder).unwrap().count() as i64
}

/// That the rows of `tests/stored/0001.sql` mean what they meant.
async fn assert_whole(service: &Service) {
    let workspace = &service.schedule("scripted", OFTEN).workspace;
    let status = workspace.json(&["status"]).await;
    let monitor = &status["monitors"][0];
    assert_eq!((&monitor["state"], &monitor["cause"]), (&"failing".into(), &"outage".into()));
    assert_eq!((runs(monitor), monitor["last_gap"].is_object()), (1, true), "{status:#}");
    let run = workspace.rows("SELECT id FROM runs WHERE screenshot IS NOT NULL").await.remove(0);
    let trace = workspace.json(&["trace", &run]).await;
    assert_eq!(std::fs::read(trace["screenshot"].as_str().unwrap()).unwrap(), b"\x89PNG");

    let _daemon = Daemon::start(workspace).await;
    let owed = workspace.mail("scripted is failing (outage)").await;
    assert!(workspace.mail("scripted passes again").await.in_reply_to == Some(owed.id));
}

#[tokio::test]
async fn populated_database_of_each_format_opens_whole() {
    for version in 1..=latest_version() {
        let service = Service::new().await;
        populate(&service.workspace, version).await;
        assert_whole(&service).await;
    }
}

#[tokio::test]
async fn newer_format_is_refused_and_left_alone() {
    let workspace = Workspace::new();
    populate(&workspace, 1).await;
    let newer =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
        SELECT 999, 'later', success, checksum, 0 FROM _sqlx_migrations";
    workspace.rows(newer).await;
    for command in [&["status"][..], &Daemon::ARGUMENTS] {
        let ran = workspace.cli(command).await;
        assert!(ran.code == 2 && ran.stderr.contains("format 999, which a newer"), "{ran:?}");
    }
    assert_eq!(workspace.rows("SELECT description FROM _sqlx_migrations").await.len(), 2);
}

#[tokio::test]
async fn backup_of_an_old_format_is_restored_into_either_store() {
    let (old, service) = (Workspace::new().on_sqlite(), Service::new().await);
    populate(&old, 1).await;
    let file = old.path("it's a backup?.db").display().to_string();
    assert_eq!(old.cli(&["backup", &file]).await.code, 0);
    assert_eq!(std::fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(old.rows("SELECT description FROM _sqlx_migrations").await.len(), 1);

    let restored = service.workspace.cli(&["restore", &file]).await;
    assert_eq!(restored.code, 0, "{restored:?}");
    assert_whole(&service).await;
    let again = service.workspace.cli(&["restore", &file]).await;
    assert!(again.code == 2 && again.stderr.contains("not empty"), "{again:?}");
}

#[tokio::test]
async fn backup_is_made_while_the_daemon_writes_and_overwrites_nothing() {
    let service = Service::of(Workspace::new().on_sqlite()).await;
    let workspace = &service.schedule_many("fine", 50, OFTEN).schedule("scripted", ONCE).workspace;
    let mut daemon = Daemon::start(workspace).await;
    daemon.more_runs("fine-0", 2).await;
    let file = workspace.path("backup.db").display().to_string();
    assert_eq!(workspace.cli(&["backup", &file]).await.code, 0);
    assert!(workspace.cli(&["backup", &file]).await.stderr.contains("is already there"));
    daemon.stop(Signal::KILL).await;

    let elsewhere = Workspace::new();
    elsewhere.write("notes.txt", "no database".repeat(99));
    for wrong in ["notes.txt", "missing.db"] {
        let ran = elsewhere.cli(&["restore", elsewhere.path(wrong).to_str().unwrap()]).await;
        assert!(ran.code == 2 && ran.stderr.contains("is no usable backup"), "{ran:?}");
    }
    assert_eq!(elsewhere.cli(&["restore", &file]).await.code, 0);
    let status = elsewhere.json(&["status"]).await;
    assert_eq!(status["monitors"].as_array().unwrap().len(), 51);
    assert!(runs(&status["monitors"][0]) >= 2);
}

#[tokio::test]
async fn database_that_cannot_be_used_is_named_without_its_password() {
    let closed = format!("postgres://me:canary-word@127.0.0.1:{}/x", crate::support::free_port());
    for (url, code, words) in [
        (closed.as_str(), 3, "cannot connect to PostgreSQL"),
        ("mysql://me:canary-word@127.0.0.1/x", 2, "postgres://"),
        ("postgres://me:canary-word#@127.0.0.1/x", 2, "percent-encode"),
    ] {
        let workspace = Workspace::new().on_sqlite();
        let ran =
            workspace.write("skillwatch.yaml", format!("database: {url}")).cli(&["status"]).await;
        assert!(ran.code == code && ran.stderr.contains(words), "{ran:?}");
        assert!(!ran.stderr.contains("canary-word"), "{ran:?}");
    }
}

#[tokio::test]
async fn restore_does_not_repeat_an_irreversible_run_that_came_after_the_backup() {
    let (service, elsewhere) = (Service::of(Workspace::new().on_sqlite()).await, Workspace::new());
    let (workspace, contract) =
        (&service.schedule("held", "cron: '@yearly'").workspace, "skills/held/contract.yaml");
    workspace.write(contract, workspace.read(contract).replace("repeatable", "irreversible"));
    Daemon::start(workspace).await.stop(Signal::TERM).await;
    workspace.rows("UPDATE monitors SET next_due = 1000").await;
    let file = workspace.path("backup.db").display().to_string();
    workspace.cli(&["backup", &file]).await;

    for name in [contract, "skills/held/steps.yaml", "schedules/held.yaml"] {
        elsewhere.write(name, workspace.read(name));
    }
    assert_eq!(elsewhere.cli(&["restore", &file]).await.code, 0);
    let daemon = Daemon::start(&elsewhere).await;
    elsewhere.mail("held: an irreversible run is skipped after a restore").await;
    daemon
        .monitor("held", |it| {
            it["next_run"].as_str().unwrap().contains("-01-01T00:00:00")
                && !it["next_run"].as_str().unwrap().starts_with("1970")
        })
        .await;
    assert_eq!(service.held(), 0);
}
