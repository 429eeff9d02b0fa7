//! SIGKILL at moments drawn from a seed, which `SKILLWATCH_TEST_SEED` changes, and heals that hang.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rustix::process::Signal;
use tokio::sync::Notify;

use crate::support::{Daemon, Hook, Library, OFTEN, Service, Site, Story, eventually};

pub fn seeded() -> StdRng {
    let seed = std::env::var("SKILLWATCH_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    StdRng::seed_from_u64(seed)
}

async fn linger(random: &mut StdRng, most_ms: u64) {
    tokio::time::sleep(Duration::from_millis(random.random_range(0..most_ms))).await;
}

#[tokio::test]
async fn kills_through_the_whole_story_leave_one_incident_patch_pull_request_and_mail() {
    let (mut story, mut random, mut log) = (Story::begin().await, seeded(), String::new());
    story.redesign();
    let milestones =
        [r#""status":"failed""#, r#""message":"healing""#, "patch proved", "patch proposed"];
    for milestone in milestones {
        // A kill may come between a deed and its line in the log.
        let is_past =
            || story.daemon.log().contains(milestone) || !story.workspace.mails().is_empty();
        eventually(milestone, async || (is_past() || log.contains(milestone)).then_some(())).await;
        linger(&mut random, 400).await;
        log += &story.daemon.log();
        story.restart(Signal::KILL).await;
    }
    story.proposed(1).await;
    story.github.merge(1);
    for _ in 0..3 {
        linger(&mut random, 1500).await;
        log += &story.daemon.log();
        story.restart(Signal::KILL).await;
    }
    story.workspace.mail("recovered").await;

    assert_eq!(story.more_runs(1).await["state"], "passing");
    assert!((log + &story.daemon.log()).matches("patch proved").count() <= 1);
    assert_eq!(story.github.pulls().len(), 1);
    assert_eq!(story.workspace.rows("SELECT id FROM incidents").await.len(), 1);
    // A heal that is killed often enough is a slow one, which is a mail more in the same thread.
    let mails = story.workspace.mails();
    let count = |words| mails.iter().filter(|mail| mail.says(words)).count();
    assert_eq!(["Review and merge the fix", "recovered"].map(count), [1, 1], "{mails:#?}");
    assert_eq!(mails.iter().filter(|mail| mail.in_reply_to.is_none()).count(), 1);
}

#[tokio::test]
async fn kills_lose_no_alert_and_repeat_one_only_under_its_own_id() {
    let (service, hook, mut random) = (Service::new().await, Hook::open().await, seeded());
    let settings = format!("channels: {{ hook: {{ kind: webhook, url: '{}' }} }}", hook.url);
    let workspace = service.workspace.write("skillwatch.yaml", settings);
    service.schedule("scripted", &format!("{OFTEN}, channels: hook"));
    for (status, words) in [(503, "incident.unhealed"), (200, "incident.recovered")] {
        service.answer(&[status]);
        for life in 1.. {
            let mut daemon = Daemon::start(workspace).await;
            linger(&mut random, life * 400).await;
            daemon.stop(Signal::KILL).await;
            if hook.all("/type").iter().any(|kind| kind == words) {
                break;
            }
            assert!(life < 20, "{words} never came");
        }
    }
    Daemon::start(workspace).await.more_runs("scripted", 2).await;
    let ids: BTreeSet<_> =
        hook.posts().iter().map(|post| post.headers["webhook-id"].clone()).collect();
    assert_eq!((ids.len(), workspace.mails().len()), (2, 2));
    assert_eq!(service.incidents().await, ["scripted closed"]);
}

#[tokio::test]
async fn heal_that_hangs_starves_no_check_and_a_kill_forgets_none_of_its_spending() {
    let (library, other, asked) =
        (Library::open("Find").await, Library::open("Find").await, Arc::new(Notify::new()));
    let arrivals = asked.clone();
    let never = move || async move {
        arrivals.notify_one();
        std::future::pending::<()>().await
    };
    let (model, workspace) = (Site::serve(Router::new().fallback(never)).await, library.files());
    let settings = format!(
        "limits: {{ step: 2s, browsers: 1 }}\nmodels: {{ default: {{ api: openai, name: some, url: '{}' }} }}",
        model.url
    );
    workspace.write("skillwatch.yaml", settings);
    workspace
        .write("schedules/library.yaml", library.schedule(Library::MONITOR) + "    retries: 0\n");
    workspace.write("schedules/other.yaml", other.schedule("other"));
    let mut daemon = Daemon::start(&workspace).await;
    daemon.state(Library::MONITOR, "passing").await;
    library.set_button("delete", "Delete my account");
    tokio::time::timeout(Duration::from_secs(120), asked.notified()).await.unwrap();

    assert_eq!(daemon.more_runs("other", 2).await["state"], "passing");
    daemon.state(Library::MONITOR, "healing").await;
    daemon.stop(Signal::KILL).await;
    assert_eq!(
        workspace.rows("SELECT purpose FROM spend WHERE tokens > 0").await,
        ["heal library/search"]
    );
}
