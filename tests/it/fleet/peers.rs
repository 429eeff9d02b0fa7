//! What a heal may do to another monitor's site, and what a rehearsal proves of a live one.

use super::*;

const RARELY: &str = "every: 365d";
const BOTH_TARGETS: &str = "any: [{ testid: save }, { testid: keep }]";

/// Staging's patch waits, and irreversible production rehearses on staging.
async fn rehearsed_on_staging() -> (Desk, Desk, Office) {
    let (staging, production, files) = (Desk::open().await, Desk::open().await, files());
    add_order(&files);
    let contract = files.read("skills/order/contract.yaml");
    let rehearse = format!("{contract}rehearse: {{ base_url: '{}' }}", staging.url());
    files.write("skills/order/contract.yaml", rehearse);
    staging.watch(&files, "staging", "note", RARELY);
    production.watch(&files, "production", "order", "every: 4s");
    let office = Office::open(&files, "", &["staging", "production"]).await;
    staging.redesign("keep");
    office.daemon.post("/monitors/staging/run").await;
    office.daemon.state("staging", "patched").await;
    (staging, production, office)
}

#[tokio::test]
async fn patch_that_only_a_rehearsal_has_proved_is_not_run_on_the_live_site() {
    let (_staging, production, office) = rehearsed_on_staging().await;
    production.state().traps = vec!["keep"];
    production.redesign("store");
    office.workspace.mail("Until then, the monitor keeps failing").await;
    assert_eq!(office.daemon.more_runs("production", 2).await["state"], "failing");
    assert_eq!(production.state().wrong_posts, 0);
    assert!(office.diff().contains(BOTH_TARGETS), "{}", office.diff());
}

#[tokio::test]
async fn live_failure_is_not_healed_by_a_patch_for_another_failure_of_the_rehearsal() {
    let (_staging, production, office) = rehearsed_on_staging().await;
    production.state().loses_notes = true;
    office.workspace.mail("fails in another way").await;
    assert_eq!(office.daemon.more_runs("production", 2).await["state"], "failing");
    assert_eq!(office.daemon.count("healing"), 1);
}

#[tokio::test]
async fn patch_that_cannot_keep_the_old_target_for_an_untried_monitor_is_refused() {
    let (staging, production, files) = (Desk::open().await, Desk::open().await, files());
    add_order(&files);
    staging.watch(&files, "staging", "note", RARELY);
    production.watch(&files, "production", "order", "every: 4s");
    let office = Office::open(&files, "", &["staging", "production"]).await;
    staging.state().traps = vec!["save"];
    staging.redesign("keep");
    office.daemon.post("/monitors/staging/run").await;
    office.workspace.mail("could not be tried on every site").await;
    assert_eq!((office.github.pulls().len(), staging.state().wrong_posts), (0, 0));
}

#[tokio::test]
async fn moved_page_is_refused_where_an_untried_monitor_is_on_another_site() {
    let (staging, production, files) = (Desk::open().await, Desk::open().await, files());
    add_order(&files);
    staging.watch(&files, "staging", "note", RARELY);
    production.watch(&files, "production", "order", RARELY);
    let office = Office::open(&files, "", &["staging"]).await;
    staging.state().has_moved = true;
    office.daemon.post("/monitors/staging/run").await;
    office.workspace.mail("not proved on the site of production").await;
    assert_eq!(office.github.pulls().len(), 0);
}

#[tokio::test]
async fn site_that_changes_again_before_the_proof_is_searched_again() {
    let (desk, files) = (Desk::open().await, files());
    desk.watch(&files, "desk", "note", RARELY);
    let office = Office::open(&files, "", &["desk"]).await;
    desk.redesign("keep");
    desk.state().next_design = Some("store");
    office.daemon.post("/monitors/desk/run").await;
    office.pull_with("store").await;
    assert_eq!(office.daemon.count("healing"), 1);
}

/// Gives south's desk once north is patched.
async fn heal_beside(steps: &str, change: impl AsyncFnOnce(&Desk, &Office)) -> (Desk, Office) {
    let (north, south, files) = (Desk::open().await, Desk::open().await, Workspace::new());
    files.skill("note", Desk::CONTRACT, steps);
    north.watch(&files, "north", "note", RARELY);
    south.watch(&files, "south", "note", RARELY);
    let office = Office::open(&files, "", &["north", "south"]).await;
    change(&south, &office).await;
    north.redesign("keep");
    office.daemon.post("/monitors/north/run").await;
    office.daemon.state("north", "patched").await;
    assert!(office.diff().contains(BOTH_TARGETS), "{}", office.diff());
    (south, office)
}

#[tokio::test]
async fn paused_monitors_site_is_left_alone() {
    let pause =
        async |_: &Desk, office: &Office| _ = office.daemon.post("/monitors/south/pause").await;
    let (south, office) = heal_beside(Desk::STEPS, pause).await;
    office.pull_with("Not tried, as it is paused").await;
    assert_eq!(south.state().saves, 1);
}

#[tokio::test]
async fn monitor_that_fails_its_try_either_way_keeps_its_old_target() {
    let lose = async |south: &Desk, _: &Office| south.state().loses_notes = true;
    heal_beside(Desk::STEPS, lose).await.1.pull_with("with it and without it: south").await;
}

#[tokio::test]
async fn what_a_try_leaves_on_another_site_is_told_and_left_only_once() {
    let hide = async |south: &Desk, _: &Office| south.state().hides_drafts = true;
    let (south, office) = heal_beside(&[Desk::STEPS, Desk::FINALLY].concat(), hide).await;
    let notes = south.state().notes.clone();
    assert_eq!(notes.len(), 1);
    assert!(office.workspace.mail(&notes[0]).await.says("south: something may be left"));
}
