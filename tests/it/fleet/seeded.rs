//! Redesigns, outages, merges and kills in an order that `SKILLWATCH_TEST_SEED` draws.

use std::time::Duration;

use rand::Rng;
use rand::seq::IndexedRandom;
use rustix::process::Signal;

use super::*;
use crate::kills::seeded;

const DESIGNS: [&str; 3] = ["keep", "store", "file"];
const NAMES: [&str; 2] = ["north", "south"];

#[tokio::test]
async fn no_monitor_runs_a_patch_that_was_not_proved_on_it_and_all_comes_to_rest() {
    let (desks, files) = ([Desk::open().await, Desk::open().await], files());
    desks.iter().zip(NAMES).for_each(|(desk, name)| desk.watch(&files, name, "note", "every: 3s"));
    // No patch can be proved on it, and any that it ran without the old target would spring a trap.
    let production = Desk::open().await;
    production.state().traps = DESIGNS.into();
    add_order(&files);
    production.watch(&files, "production", "order", "every: 3s");
    let (mut office, mut random) = (Office::open(&files, "", &NAMES).await, seeded());

    for _ in 0..10 {
        let desk = desks.choose(&mut random).unwrap();
        let open = office.github.pulls().into_iter().find(|it| !it.closed && !it.merged);
        match (random.random_range(0..7), open) {
            (0, _) => desk.state().is_down = true,
            (1, _) => {
                office.daemon.stop(Signal::KILL).await;
                office.daemon = Daemon::start(&office.workspace).await;
            }
            (2 | 3, Some(pull)) => office.github.merge(pull.number),
            (2, None) => desk.redesign("save"),
            _ => desk.redesign(DESIGNS.choose(&mut random).unwrap()),
        }
        for _ in 0..random.random_range(4..28) {
            tokio::time::sleep(Duration::from_millis(250)).await;
            assert_only_proved_patches_ran(&office).await;
        }
        desk.state().is_down = false;
    }

    let heads = || office.github.git(&["for-each-ref", "refs/heads"]);
    let rests = async || {
        let before = heads();
        for name in NAMES {
            let state = office.daemon.more_runs(name, 3).await["state"].clone();
            // After a heal that met an outage, the next is ten minutes away.
            if state == "failing" && has_met_an_outage(&office, name).await {
                office.daemon.post(&format!("/monitors/{name}/heal")).await;
            }
            (state == "passing" || state == "patched").then_some(())?;
        }
        (heads() == before).then_some(())
    };
    eventually("everything to rest", rests).await;
    assert_only_proved_patches_ran(&office).await;
    assert!(office.github.pulls().iter().filter(|it| !it.closed && !it.merged).count() <= 1);
    let failed = "SELECT id FROM runs WHERE monitor = 'production' AND status = 'failed'";
    assert_eq!((office.workspace.rows(failed).await.len(), production.state().wrong_posts), (0, 0));
}

/// A monitor that shows as patched has had a heal of its own that ended in a proof.
async fn assert_only_proved_patches_ran(office: &Office) {
    let patched = office.workspace.rows("SELECT name FROM monitors WHERE state = 'patched'").await;
    let proved = r#"SELECT monitor FROM heals WHERE data LIKE '%"status":"healed"%'"#;
    let proved = office.workspace.rows(proved).await;
    assert!(patched.iter().all(|name| proved.contains(name)), "{patched:?}, {proved:?}");
}

async fn has_met_an_outage(office: &Office, monitor: &str) -> bool {
    let last = format!("SELECT data FROM heals WHERE monitor = '{monitor}' ORDER BY started_at");
    office
        .workspace
        .rows(&last)
        .await
        .last()
        .is_some_and(|heal| heal.contains("the site is failing"))
}
