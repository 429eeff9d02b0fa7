//! No outage waits for a heal, and no heal for another site's.

use super::*;
use crate::support::Fleet;

/// Three sites, each with a skill and a monitor, whose heals never end.
async fn stalling(files: &Workspace) -> Vec<Desk> {
    let mut desks = Vec::new();
    for name in ["first", "second", "third"] {
        desks.push(Desk::open().await);
        files.skill(name, Desk::CONTRACT, Desk::STEPS);
        desks.last().unwrap().watch(files, name, name, "every: 3s");
    }
    desks
}

fn stall(desk: &Desk) {
    let mut state = desk.state();
    (state.buttons, state.stalls) = (vec!["keep"], true);
}

#[tokio::test]
async fn monitor_that_waits_for_a_heal_is_still_run_and_its_outage_told() {
    let files = Workspace::new();
    let desks = stalling(&files).await;
    let office = Office::open(&files, "heals: 1", &["first", "second", "third"]).await;
    desks[0].redesign("keep");
    office.daemon.logged("healing").await;
    desks[0].state().stalls = true;
    desks[1].redesign("keep");
    office.daemon.state("second", "healing").await;

    desks[1].state().is_down = true;
    office.workspace.mail("second is failing (outage)").await;
    assert_eq!(office.daemon.count("healing"), 1);
}

#[tokio::test]
async fn heals_of_different_sites_run_side_by_side_up_to_the_limit_of_all_replicas() {
    let workspace = Workspace::new().on_postgres();
    let desks =
        stalling(workspace.write("skillwatch.yaml", "limits: { step: 2s, heals: 2 }")).await;
    let (fleet, names) = (Fleet::start(&workspace, 2).await, ["first", "second", "third"]);
    for name in names {
        fleet.monitor(name, |it| it["state"] == "passing").await;
    }
    desks.iter().for_each(|desk| desk.redesign("keep"));
    // A run that began before the redesign would stall too.
    for name in names {
        fleet.monitor(name, |it| it["state"] != "passing").await;
    }
    desks.iter().for_each(stall);
    let open = async || workspace.rows("SELECT monitor FROM heals WHERE replica IS NOT NULL").await;
    let healing =
        eventually("two heals", async || Some(open().await).filter(|it| it.len() == 2)).await;
    let waiting = names.into_iter().find(|name| !healing.iter().any(|it| it == name)).unwrap();
    let before = crate::support::runs(&fleet.monitor(waiting, |_| true).await);
    fleet.monitor(waiting, |it| crate::support::runs(it) >= before + 2).await;
    assert_eq!(open().await.len(), 2);
}

#[tokio::test]
async fn monitor_that_waits_for_its_heals_attempt_takes_no_room_from_the_others() {
    let files = Workspace::new();
    let desks = stalling(&files).await;
    let office = Office::open(&files, "browsers: 1", &["first", "second"]).await;
    desks[0].redesign("keep");
    office.daemon.logged("healing").await;
    let saves = desks[0].state().saves;
    desks[0].state().stalls = true;
    eventually("its attempt", async || (desks[0].state().saves > saves).then_some(())).await;

    office.daemon.more_runs("second", 3).await;
    assert_eq!(desks[0].state().saves, saves + 1);
}
