//! Who runs a patch, and who shares it.

use super::*;

async fn production_is_untouched(keys: &str) {
    let (staging, production, files) = (Desk::open().await, Desk::open().await, files());
    add_order(&files);
    production.state().traps = vec!["keep"];
    staging.watch(&files, "staging", "note", OFTEN);
    production.watch(&files, "production", "order", keys);
    let office = Office::open(&files, "", &["staging", "production"]).await;

    staging.redesign("keep");
    office.daemon.state("staging", "patched").await;
    office
        .pull_with("Not tried, as it is irreversible, and has no `rehearse` inputs: production")
        .await;
    assert_eq!(office.daemon.more_runs("production", 3).await["state"], "passing");
    assert!(office.github.pulls().len() == 1 && !office.github.pulls()[0].closed);

    office.github.merge(1);
    office.daemon.state("staging", "passing").await;
    office.daemon.more_runs("production", 2).await;
    let failed = "SELECT id FROM runs WHERE monitor = 'production' AND status <> 'passed'";
    assert_eq!((office.workspace.rows(failed).await.len(), production.state().wrong_posts), (0, 0));
}

#[tokio::test]
async fn stagings_patch_is_not_run_by_production_and_its_merge_breaks_nothing() {
    production_is_untouched(OFTEN).await;
}

#[tokio::test]
async fn production_with_a_lock_does_not_withdraw_stagings_patch() {
    production_is_untouched("every: 2s, lock: till").await;
}

#[tokio::test]
async fn second_sites_change_extends_the_patch_and_each_withdraws_only_its_own_need() {
    let (north, south, files) = (Desk::open().await, Desk::open().await, files());
    north.watch(&files, "north", "note", OFTEN);
    south.watch(&files, "south", "note", "every: 2s, lock: till");
    let office = Office::open(&files, "", &["north", "south"]).await;
    let daemon = &office.daemon;

    north.redesign("keep");
    office.pull_with("Other monitors that pass with it: south").await;
    assert!(
        office.diff().contains("any: [{ testid: save }, { testid: keep }]"),
        "{}",
        office.diff()
    );
    assert_eq!(daemon.more_runs("south", 1).await["state"], "passing");

    south.redesign("store");
    office.pull_with("it was tested on: `north`, `south`").await;
    for name in ["north", "south"] {
        daemon.state(name, "patched").await;
        assert_eq!(daemon.more_runs(name, 2).await["state"], "patched");
    }
    assert_eq!((daemon.count("patch proved"), office.github.pulls().len()), (2, 1));
}

#[tokio::test]
async fn patch_stays_while_any_monitor_needs_it() {
    let (north, south, files) = (Desk::open().await, Desk::open().await, files());
    north.watch(&files, "north", "note", OFTEN);
    south.watch(&files, "south", "note", OFTEN);
    let office = Office::open(&files, "", &["north", "south"]).await;
    let both = [("north", &north), ("south", &south)];
    both.iter().for_each(|(_, desk)| desk.redesign("keep"));
    for (name, _) in both {
        office.daemon.state(name, "patched").await;
    }
    assert_eq!(office.daemon.count("patch proved"), 1);

    north.redesign("save");
    office.daemon.state("north", "passing").await;
    assert!(!office.pull_with("it was tested on: `south`.").await.closed);
    south.redesign("save");
    eventually("its closing", async || office.github.pulls()[0].closed.then_some(())).await;
    let pictures = async || office.github.git(&["for-each-ref", "refs/skillwatch"]);
    eventually("no screenshots", async || pictures().await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn site_that_shows_two_designs_in_turn_gets_one_patch_for_both() {
    let (desk, files) = (Desk::open().await, files());
    // Runs of its own would take the designs out of their order.
    desk.watch(&files, "desk", "note", "every: 365d");
    let office = Office::open(&files, "", &["desk"]).await;
    let run = async || office.daemon.post("/monitors/desk/run?wait").await.1["status"].clone();
    desk.state().buttons = vec!["keep", "save"];
    while run().await == "passed" {}
    office.daemon.state("desk", "patched").await;
    assert!(
        office.diff().contains("any: [{ testid: save }, { testid: keep }]"),
        "{}",
        office.diff()
    );
    assert_eq!([run().await, run().await], ["passed", "passed"]);
    assert_eq!(office.daemon.get("/monitors/desk").await["state"], "patched");
}

#[tokio::test]
async fn skills_that_one_release_breaks_share_a_review_unless_their_reviewers_differ() {
    let (desk, files) = (Desk::open().await, files());
    for (name, owner) in [("memo", ""), ("note", ""), ("task", "owner: other@example.com")] {
        files.skill(name, Desk::CONTRACT, Desk::STEPS);
        desk.watch(&files, name, name, &format!("every: 5s, {owner}"));
    }
    let office = Office::open(&files, "", &["memo", "note", "task"]).await;
    desk.redesign("keep");
    let mut pulls = Vec::new();
    for name in ["memo", "note", "task"] {
        pulls.push(office.daemon.state(name, "patched").await["pull_request"].clone());
    }
    assert!(pulls[0] == pulls[1] && pulls[1] != pulls[2], "{pulls:?}");
    let shared = office.github.pulls().into_iter().find(|it| pulls[0] == it.url).unwrap();
    let changed =
        || office.github.git(&["diff", "--name-only", &format!("main...{}", shared.head)]);
    assert_eq!(changed(), "skills/memo/steps.yaml\nskills/note/steps.yaml");
    // On a slow machine, a mail that a heal is being tried may come first.
    let fixes = async || {
        let mut mails = office.workspace.mails();
        mails.retain(|it| it.to == "owner@example.com" && it.text.contains(&shared.url));
        Some(mails).filter(|mails| mails.len() == 2)
    };
    let mails = eventually("mail", fixes).await;
    assert!(mails.iter().any(|it| it.in_reply_to.is_some()), "{mails:#?}");
    let searched = "SELECT id FROM heals WHERE data LIKE '%Search 1%'";
    assert_eq!(office.workspace.rows(searched).await.len(), 1);

    // One of them is fixed by hand, and the review goes on for the other.
    let fixed = Desk::STEPS.replace("testid: save", "role: button, name: Save");
    office.github.push("main", |files| _ = files.write("skills/memo/steps.yaml", &fixed));
    eventually("the rest", async || (changed() == "skills/note/steps.yaml").then_some(())).await;
    office.github.merge(shared.number);
    office.daemon.state("note", "passing").await;
    assert_eq!(office.github.pulls().len(), 2);
    let steps = "SELECT step FROM fingerprints WHERE skill = 'memo' AND site NOT LIKE '%patched'";
    assert_eq!(office.workspace.rows(steps).await.len(), 4);
}

#[tokio::test]
async fn patch_that_format_4_stored_is_run_by_the_monitor_that_needed_it_alone() {
    let (staging, production, workspace) = (Desk::open().await, Desk::open().await, files());
    add_order(workspace.write("skillwatch.yaml", "limits: { step: 2s }"));
    staging.watch(&workspace, "staging", "note", "every: 2s, heal: false");
    production.watch(&workspace, "production", "order", OFTEN);
    staging.redesign("keep");
    production.state().traps = vec!["keep"];
    let stored = serde_json::json!({
        "patch": {
            "skill": "note", "aim": "mend", "origins": [0, 1, 2, 3], "changes": [], "beside": [],
            "before": Desk::STEPS, "after": Desk::STEPS.replace("testid: save", "testid: keep"),
            "leaves": [],
        },
        "by_model": false, "monitor": "staging", "asked_by": null, "failures": [],
        "title": "Mend note", "body": "", "reviewer": null, "pictures": {}, "picture_links": {},
        "branch": "skillwatch/note", "location": { "Ok": "note.patch" }, "pull_request": null,
        "base": null, "moved_base": null, "replays_on_base": null,
        "is_declined": false, "farewell": null,
    });
    crate::stored::populate(&workspace, 4).await;
    workspace
        .rows(&format!("INSERT INTO proposals (skill, data) VALUES ('note', '{stored}')"))
        .await;

    let daemon = Daemon::start(&workspace).await;
    daemon.state("staging", "patched").await;
    assert_eq!(daemon.more_runs("production", 2).await["state"], "passing");
    assert_eq!(production.state().wrong_posts, 0);
}
