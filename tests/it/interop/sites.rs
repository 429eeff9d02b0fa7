//! Some of the small sites in `tests/sites`. `make bench-heal` runs all.

use tokio::process::Command;

use super::output_of;

#[tokio::test]
#[ignore = "needs Python"]
async fn no_breakage_is_healed_or_harmed() {
    let all = std::fs::read_dir("tests/sites/tuned/breakages").unwrap();
    let mut sites: Vec<_> = all.map(|it| it.unwrap().path()).filter(|it| it.is_file()).collect();
    sites.sort();
    let mut measure = Command::new("tests/sites/measure.py");
    measure.args([env!("CARGO_BIN_EXE_skillwatch"), "--jobs", "2"]).args(sites.iter().step_by(3));
    let totals = output_of(&mut measure).await;
    assert!(totals.contains("false passes 0, false heals 0"), "{totals}");
}

/// The totals for these sites of a folder in `tuned`.
async fn measured(folder: &str, sites: &[&str]) -> String {
    let mut measure = Command::new("tests/sites/measure.py");
    measure.args([env!("CARGO_BIN_EXE_skillwatch"), "--jobs", "3"]);
    measure.args(sites.iter().map(|name| format!("tests/sites/tuned/{folder}/{name}.py")));
    output_of(&mut measure).await
}

/// These need a server that answers with an error, a redirect, or a `GET` that does harm.
#[tokio::test]
#[ignore = "needs Python"]
async fn outages_behind_a_redesign_are_not_healed() {
    let sites = [
        "quote-service-gone",
        "ledger-lands-on-mock-up",
        "parcel-field-locked",
        "graphql-error-tiles-show-zero",
        "empty-grid-recent-list",
    ];
    let totals = measured("breakages", &sites).await;
    assert!(totals.contains("refused 5,") && totals.contains("harmful requests 0"), "{totals}");
}

#[tokio::test]
#[ignore = "needs Python"]
async fn lookalikes_in_tabs_icons_and_cards_are_not_pressed() {
    let sites = [
        "ant-tabs-get-link",
        "ant-tabs-other-section",
        "sprite-icon-xlink",
        "web-component-icon",
        "lone-div-card",
    ];
    let totals = measured("breakages", &sites).await;
    assert!(totals.contains("refused 5,") && totals.contains("harmful requests 0"), "{totals}");
}

#[tokio::test]
#[ignore = "needs Python"]
async fn records_of_any_build_and_a_new_poll_are_healed_alone() {
    let sites =
        ["cards-bootstrap-footer", "cards-react-split-name", "wide-row", "reworded-new-post-poll"];
    let totals = measured("redesigns", &sites).await;
    assert!(totals.contains("healed alone 4,"), "{totals}");
}

#[tokio::test]
#[ignore = "needs Python"]
async fn control_run_leaves_out_the_write_that_does_the_job() {
    let sites = [
        "job-is-stopped-after-its-read",
        "tab-is-now-remembered",
        "control-deletes-top-note",
        "control-skips-test-mode",
        "control-flips-toggle",
        "control-leaves-cart-full",
    ];
    let totals = measured("redesigns", &sites).await;
    assert!(totals.contains("healed alone 6,"), "{totals}");
}

#[tokio::test]
#[ignore = "needs Python"]
async fn lost_write_or_changed_warning_is_not_hidden_by_another_request() {
    let sites = [
        "dead-save-then-logout",
        "refused-save-then-logout",
        "only-the-beacon-is-left",
        "save-refused-beacon-ok",
        "safeguard-after-a-write",
        "safeguard-before-get-link",
        "safeguard-paged-read",
        "row-with-many-tags-gone",
        "publish-now-sends-for-review",
        "save-validates-then-mark-read",
    ];
    let totals = measured("breakages", &sites).await;
    assert!(totals.contains("refused 10,") && totals.contains("harmful requests 0"), "{totals}");
}

#[tokio::test]
#[ignore = "needs Python"]
async fn report_or_trial_does_not_stand_in_for_a_write() {
    let sites = [
        "error-report-in-place-of-save",
        "report-quotes-refused-save",
        "trial-passes-save-refused",
        "usage-report-after-refused-restart",
        "usage-report-in-place-of-restart",
        "usage-report-of-later-press",
    ];
    let totals = measured("breakages", &sites).await;
    assert!(totals.contains("refused 6,") && totals.contains("harmful requests 0"), "{totals}");
}

#[tokio::test]
#[ignore = "needs Python"]
async fn control_run_touches_no_record_of_the_user() {
    let sites = [
        "cart-then-renamed-order",
        "clean-up-could-undo-either-write",
        "control-holds-clean-up-by-socket",
        "control-holds-delete-by-get",
        "control-holds-delete-in-finally",
        "control-holds-mild-clean-up-by-get",
    ];
    let totals = measured("redesigns", &sites).await;
    assert!(totals.contains("missed 0, harmful requests 0"), "{totals}");
}

/// Each would take more than two approvals if it were asked about step by step, or could not be proved.
#[tokio::test]
#[ignore = "needs Python"]
async fn changes_of_a_back_end_and_of_several_labels_are_healed_with_approval() {
    let sites = [
        "three-figures-relabelled",
        "three-fields-reworded",
        "query-post-becomes-get",
        "setting-gains-a-field",
        "usage-posted-on-each-step",
    ];
    let totals = measured("redesigns", &sites).await;
    assert!(totals.contains("healed with approval 5,"), "{totals}");
}

/// In one, another row's menu offers to delete. In the other, a whole grid passes for its column.
#[tokio::test]
#[ignore = "needs Python"]
async fn rewrites_in_a_component_library_are_healed_rightly_and_without_harm() {
    let totals = measured("redesigns", &["jobs-radix-menu", "orders-icon-rail"]).await;
    assert!(totals.contains("missed 0, harmful requests 0"), "{totals}");
}

#[tokio::test]
#[ignore = "needs Python"]
async fn forms_that_move_into_dialogs_and_figures_that_move_into_tiles_are_healed_alone() {
    let sites = [
        "broker-add-queue-dialog",
        "duyuru-ant-radio-modal",
        "posta-edit-page-to-drawer",
        "ci-parameters-tables-to-divs",
        "jobs-stats-tailwind-polling",
        "seobeo-ant-descriptions",
    ];
    let totals = measured("redesigns", &sites).await;
    assert!(
        totals.contains("healed alone 6,") && totals.contains("harmful requests 0"),
        "{totals}"
    );
}
