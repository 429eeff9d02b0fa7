//! Three real processes on one PostgreSQL, which are killed, frozen and cut off from it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::{HeaderMap, header};
use rustix::process::Signal;

use crate::support::{
    Daemon, Fleet, Github, Hook, Library, OFTEN, ONCE, Service, Site, Workspace, eventually, runs,
};

async fn service() -> Service {
    Service::of(Workspace::new().on_postgres()).await
}

fn make_irreversible(workspace: &Workspace, skill: &str) {
    let file = format!("skills/{skill}/contract.yaml");
    workspace.write(&file, workspace.read(&file).replace("repeatable", "irreversible"));
}

#[tokio::test]
async fn each_due_time_runs_once_and_replicas_share_what_one_has_no_room_for() {
    let service = service().await;
    let workspace = &service.schedule_many("held", 9, ONCE).workspace;
    workspace.write("skillwatch.yaml", "limits: { step: 2m, per_host: 3 }");
    let fleet = Fleet::start(workspace, 3).await;
    eventually("nine at once", async || (service.held() == 9).then_some(())).await;

    service.schedule_many("held", 9, OFTEN).release.add_permits(10_000);
    fleet.monitor("held-8", |monitor| runs(monitor) >= 5).await;
    let mut fleet = fleet;
    for daemon in &mut fleet.daemons {
        assert!(daemon.count("run ended") >= 3 && daemon.stop(Signal::TERM).await.success());
    }
    let dues = workspace.rows("SELECT monitor || due_at FROM runs WHERE status = 'passed'").await;
    assert_eq!(BTreeSet::from_iter(&dues).len(), service.held());
    assert_eq!(workspace.rows("SELECT id FROM replicas").await, [""; 0]);
}

#[tokio::test]
async fn lock_and_session_hold_across_replicas() {
    let (inside, most, sign_ins) =
        <(Arc<AtomicUsize>, Arc<AtomicUsize>, Arc<AtomicUsize>)>::default();
    let counters = (inside, most.clone(), sign_ins.clone());
    let visit = move |headers: HeaderMap| async move {
        let (inside, most, sign_ins) = counters;
        most.fetch_max(inside.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        sign_ins.fetch_add(usize::from(!headers.contains_key(header::COOKIE)), Ordering::SeqCst);
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        inside.fetch_sub(1, Ordering::SeqCst);
        [(header::SET_COOKIE, "visitor=known")]
    };
    let mut service = service().await;
    service.site = Site::serve(Router::new().fallback(visit)).await;
    service.schedule_many("fine", 4, &format!("{OFTEN}, lock: account, session: account"));
    let fleet = Fleet::start(&service.workspace, 3).await;
    let has_run = || fleet.daemons.iter().all(|daemon| daemon.count("run ended") >= 2);
    eventually("runs on each", async || has_run().then_some(())).await;
    assert_eq!([most, sign_ins].map(|count| count.load(Ordering::SeqCst)), [1, 1]);
}

#[tokio::test]
async fn killed_replicas_run_is_made_again_by_another_unless_it_is_irreversible() {
    let story = async |is_irreversible: bool| {
        let service = service().await;
        let workspace = &service.schedule("held", ONCE).workspace;
        is_irreversible.then(|| make_irreversible(workspace, "held"));
        let mut fleet = Fleet::start(workspace, 3).await;
        eventually("the request", async || (service.held() == 1).then_some(())).await;
        let holder = fleet.holder("held").await;
        fleet.daemons[holder].stop(Signal::KILL).await;
        service.release.add_permits(2);

        if is_irreversible {
            assert_eq!(fleet.mails(1).await, ["held: an irreversible run was cut off"]);
        } else {
            fleet.monitor("held", |monitor| monitor["state"] == "passing").await;
        }
        assert_eq!(fleet.count("interrupted work is taken up"), 1);
        service.held()
    };
    assert_eq!(tokio::join!(story(false), story(true)), (2, 1));
}

#[tokio::test]
async fn frozen_replica_that_wakes_writes_nothing_and_joins_again() {
    let service = service().await;
    let workspace = &service.schedule("held", &format!("{ONCE}, lock: account")).workspace;
    let fleet = Fleet::start(workspace, 3).await;
    eventually("the request", async || (service.held() == 1).then_some(())).await;
    let frozen = &fleet.daemons[fleet.holder("held").await];
    frozen.signal(Signal::STOP);
    service.release.add_permits(2);
    fleet.monitor("held", |monitor| monitor["state"] == "passing").await;

    // Its answer has long arrived.
    frozen.signal(Signal::CONT);
    frozen.logged("joined again").await;
    assert_eq!(frozen.count("run ended"), 0);
    assert_eq!(service.runs().await, ["schedule passed 0"]);
    assert_eq!(workspace.rows("SELECT id FROM replicas").await.len(), 3);
}

#[tokio::test]
async fn replica_that_does_not_know_it_was_given_up_is_stopped_by_the_database() {
    let service = service().await;
    let workspace = &service.schedule("held", ONCE).workspace;
    make_irreversible(workspace, "held");
    let fleet = Fleet::start(workspace, 1).await;
    eventually("the request", async || (service.held() == 1).then_some(())).await;
    workspace.rows("DELETE FROM replicas RETURNING id").await;
    service.release.add_permits(1);

    assert_eq!(fleet.mails(1).await, ["held: an irreversible run was cut off"]);
    assert_eq!(service.runs().await, [""; 0]);
}

#[tokio::test]
async fn database_that_crashes_costs_no_process_and_makes_no_alert_twice() {
    let service = service().await;
    let workspace = &service.answer(&[503]).schedule("scripted", OFTEN).workspace;
    service.schedule("fine", OFTEN);
    let (fleet, postgres) = (Fleet::start(workspace, 3).await, workspace.postgres().unwrap());
    let status = async |route| {
        reqwest::get(format!("{}/{route}", fleet.daemons[0].url)).await.unwrap().status().as_u16()
    };
    fleet.mails(1).await;
    let is_sent = async || workspace.rows("SELECT id FROM outbox").await.is_empty().then_some(());
    eventually("an empty outbox", is_sent).await;

    for outlasts_their_places in [false, true] {
        let before = runs(&fleet.monitor("fine", |_| true).await);
        assert!(postgres.halt());
        if outlasts_their_places {
            eventually("not ready", async || (status("readyz").await == 503).then_some(())).await;
            assert_eq!(status("healthz").await, 200);
        }
        postgres.resume();
        fleet.monitor("fine", |monitor| runs(monitor) >= before + 3).await;
    }
    eventually("all to be back", async || (fleet.count("joined again") == 3).then_some(())).await;
    service.answer(&[200]);
    let told = [
        "scripted is failing (outage): the site is broken",
        "scripted passes again (outage): the site works again",
    ];
    assert_eq!(fleet.mails(2).await, told);
    assert_eq!(service.incidents().await, ["scripted closed"]);
}

#[tokio::test]
async fn incident_has_one_heal_pull_request_and_alert_though_its_healer_dies() {
    let library = Library::open("Find").await;
    let github = Github::start(&library.files()).await;
    let workspace = Workspace::new().on_postgres().with_env("FORGE_TOKEN", Github::TOKEN);
    let (url, api) = (github.clone_url(), github.api_url());
    // So rare a poll that only the replicas' own catching up can keep them on one commit.
    let settings = |poll| {
        format!(
            "{{ limits: {{ step: 2s }}, repo: {{ url: {url}, api_url: {api}, poll: {poll}, token: {{ env: FORGE_TOKEN }} }} }}"
        )
    };
    let mut fleet = Fleet::start(workspace.write("skillwatch.yaml", settings("1h")), 3).await;
    fleet.monitor(Library::MONITOR, |monitor| monitor["state"] == "passing").await;

    library.set_button("submit-search", "Find");
    let is_healing = |daemon: &Daemon| daemon.count("healing") == 1;
    let healer = eventually("a heal", async || fleet.daemons.iter().position(is_healing)).await;
    fleet.daemons[healer].stop(Signal::KILL).await;
    let patched = fleet.monitor(Library::MONITOR, |it| it["state"] == "patched").await;
    fleet.monitor(Library::MONITOR, |monitor| runs(monitor) >= runs(&patched) + 4).await;
    assert_eq!((fleet.count("patch proved"), github.pulls().len()), (1, 1));

    github.merge(1);
    let newcomer = Fleet::start(workspace.write("skillwatch.yaml", settings("1s")), 1).await;
    let passing = fleet.monitor(Library::MONITOR, |it| it["state"] == "passing").await;
    fleet.monitor(Library::MONITOR, |monitor| runs(monitor) >= runs(&passing) + 4).await;
    fleet.homes.extend(newcomer.homes);
    let told = [
        "catalogue broke (drift): a fix is ready for review",
        "catalogue passes again (drift): the skill matches the site again",
    ];
    assert_eq!(fleet.mails(2).await, told);
    assert_eq!((fleet.count("patch proved"), github.pulls().len()), (1, 1));

    let failed = "SELECT id FROM runs WHERE status = 'failed' AND purpose = 'schedule'";
    let trace = workspace.json(&["trace", &workspace.rows(failed).await[0]]).await;
    assert!(workspace.read(trace["trace"].as_str().unwrap()).contains("#go"));
    assert!(std::fs::read(trace["screenshot"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
}

#[tokio::test]
async fn new_replica_runs_the_last_good_files_while_the_repository_is_away_hangs_or_is_misnamed() {
    let service = Service::new().await;
    let github = Github::start(&service.schedule("fine", OFTEN).workspace).await;
    let (workspace, url) = (Workspace::new().on_postgres(), github.clone_url());
    let repo = |keys: String| {
        let (api, token) = (github.api_url(), Github::TOKEN);
        workspace
            .write("skillwatch.yaml", format!("repo: {{ {keys}, api_url: {api}, token: {token} }}"))
    };
    Fleet::start(repo(format!("url: {url}")), 1).await.daemons[0].stop(Signal::TERM).await;

    let silent = Site::serve(Router::new().fallback(std::future::pending::<()>)).await;
    for keys in [format!("url: {url}, path: typo"), format!("url: {}/acme/checks.git", silent.url)]
    {
        let mut fleet = Fleet::start(repo(keys), 1).await;
        assert_eq!(fleet.daemons[0].more_runs("fine", 2).await["state"], "passing");
        assert!(fleet.daemons[0].stop(Signal::TERM).await.success());
    }
}

#[tokio::test]
async fn replica_with_older_files_costs_no_monitor_and_no_alert_to_a_new_channel() {
    let (service, hook) = (service().await, Hook::open().await);
    let (old, workspace) = (service.workspace.replica(), &service.workspace);
    std::fs::remove_file(old.path("skillwatch.yaml")).unwrap();
    workspace.write(
        "skillwatch.yaml",
        format!("channels: {{ new: {{ kind: webhook, url: '{}' }} }}", hook.url),
    );
    service.answer(&[503]).schedule("scripted", &format!("{OFTEN}, channels: new"));
    hook.answer(503);
    let mut new = Daemon::start(workspace).await;
    eventually("a try", async || hook.tries().pop()).await;
    new.stop(Signal::TERM).await;

    let older = Daemon::start(&old).await;
    workspace.rows("UPDATE outbox SET next_try_at = 0 RETURNING id").await;
    let new = Daemon::start(workspace).await;
    workspace.rows("DELETE FROM monitors RETURNING name").await;
    hook.answer(200);
    hook.post("incident.unhealed").await;
    new.state("scripted", "failing").await;
    assert_eq!(older.count("refused, and kept in the state folder"), 0);
}

#[tokio::test]
async fn database_is_reached_by_tls_only_under_a_trusted_certificate_for_its_name() {
    let server = crate::support::Postgres::start();
    let workspace = crate::support::Workspace::new().on_sqlite();
    let file = workspace.write("ca.pem", server.require_tls()).path("ca.pem").display().to_string();
    let url = server.url.replace("127.0.0.1", "localhost");
    let own = format!("sslmode=verify-full&sslrootcert={file}");
    for (address, roots, fault) in [
        (format!("{url}?{own}"), "", None),
        (format!("{url}?sslrootcert=system"), &*file, None),
        (format!("{url}?sslmode=require"), "", None),
        (format!("{url}?sslrootcert=system"), "", Some("UnknownIssuer")),
        (format!("{}?{own}", server.url), "", Some("not valid for name")),
        (format!("{url}?sslmode=disable"), "", Some("no encryption")),
    ] {
        let mut command = workspace.command(&["status"]);
        command
            .env("SKILLWATCH_DATABASE", &address)
            .envs(Some(("SSL_CERT_FILE", roots)).filter(|it| !it.1.is_empty()));
        let output = command.output().await.unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(fault.map_or(output.status.success(), |it| said.contains(it)), "{address}: {said}");
    }
}
