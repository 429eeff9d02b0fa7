//! `run --all`.

use axum::Router;
use serde_json::Value;

use crate::support::{Service, Site, Workspace, commit_all, eventually, git};

const FETCH: &str = "steps: [{ http: { url: '{{ base_url }}/' } }]";

fn contract(effects: &str, text: &str) -> String {
    format!(
        "start: '{{{{ base_url }}}}'\neffects: {effects}\ninputs: {{ base_url: {{}} }}\nexpect: [{{ page: text, contains: {text} }}]\n"
    )
}

async fn suite() -> (Site, Workspace) {
    let site = Site::serve(Router::new().fallback(async || "Open <b> & ]]> \u{1}")).await;
    let workspace = Workspace::new();
    workspace
        .skill("login", &contract("repeatable", "Open"), FETCH)
        .skill("account", &contract("repeatable", "Open"), "steps: [{ use: login }]")
        .skill("twin", "extends: account", FETCH)
        .skill("closed", &contract("repeatable", "Closed"), FETCH)
        .skill("order", &contract("irreversible", "Open"), FETCH);
    let monitors = ["account", "twin", "closed", "order"]
        .map(|skill| format!("- {{ name: {skill}, skill: {skill} }}\n"));
    let schedule = format!(
        "defaults: {{ every: 1h, inputs: {{ base_url: '{}' }} }}\nmonitors:\n{}",
        site.url,
        monitors.concat()
    );
    workspace.write("schedules/all.yaml", schedule);
    (site, workspace)
}

fn results(output: &Value) -> String {
    let runs = output["runs"].as_array().unwrap_or_else(|| panic!("{output:#}"));
    runs.iter()
        .map(|run| format!("{} {}", run["name"], run["status"]).replace('"', ""))
        .collect::<Vec<_>>()
        .join(", ")
}

#[tokio::test]
async fn each_monitor_runs_once_and_the_results_are_junit() {
    let (site, workspace) = suite().await;
    let file = workspace.path("results.xml");
    let ran = workspace.cli(&["run", "--all", "--json", "--junit", file.to_str().unwrap()]).await;
    assert_eq!(
        results(&ran.json()),
        "account passed, twin passed, closed failed, order skipped, login skipped"
    );
    assert_eq!(ran.code, 1);
    let xml = workspace.read("results.xml");
    assert!(xml.contains(r#"tests="5" failures="1" errors="0" skipped="2""#), "{xml}");
    assert!(
        xml.contains(r#"<failure type="wrong_result""#)
            && xml.contains("Open &lt;b&gt; &amp; ]]&gt;"),
        "{xml}"
    );
    assert!(!xml.contains('\u{1}'));

    let input = format!("base_url={}", site.url);
    assert!(
        results(&workspace.json(&["run", "--all", "--input", &input]).await)
            .ends_with("login passed")
    );
    for wrong in [
        &["run"][..],
        &["run", "--all", "login"],
        &["run", "--all", "-i", "url=x"],
        &["run", "login", "--junit", "x"],
    ] {
        assert_eq!(workspace.cli(wrong).await.code, 2, "{wrong:?}");
    }
}

#[tokio::test]
async fn rehearsal_elsewhere_is_no_pass_for_the_address_that_was_asked_for() {
    let (site, workspace) = suite().await;
    let staging = format!("{}/staging", site.url);
    let rehearsed =
        format!("{}rehearse: {{ base_url: '{staging}' }}", contract("irreversible", "Open"));
    workspace.skill("order", &rehearsed, FETCH);
    for (url, result) in [(&staging, "order passed"), (&site.url, "order skipped")] {
        let ran = workspace.json(&["run", "--all", "--input", &format!("base_url={url}")]).await;
        assert!(results(&ran).contains(result), "{ran:#}");
    }
}

#[tokio::test]
async fn a_change_reaches_through_use_and_extends() {
    let (_site, workspace) = suite().await;
    git(workspace.root(), &["init"]);
    commit_all(&workspace);
    let changed =
        async || results(&workspace.json(&["run", "--all", "--changed-since", "HEAD"]).await);
    assert_eq!(changed().await, "");
    workspace.write("skills/login/steps.yaml", format!("{FETCH} # edited"));
    assert_eq!(changed().await, "account passed, login skipped");
    commit_all(&workspace);
    workspace.write("skills/account/contract.yaml", contract("repeatable", "Welcome"));
    assert_eq!(changed().await, "account failed, twin failed");
    let unknown = workspace.cli(&["run", "--all", "--changed-since", "--output=x"]).await;
    assert_eq!(unknown.code, 2, "{unknown:#?}");
}

#[tokio::test]
async fn tag_picks_environments_and_jobs_run_side_by_side_unless_they_share_a_lock() {
    let service = Service::new().await;
    let each = "each: { eu: { tags: preview }, us: { tags: preview }, live: }";
    let workspace = &service
        .write_schedule("held", "every: 1h", &format!("{{ name: shop, {each} }}"))
        .workspace;
    let arguments = ["run", "--all", "--tag", "preview", "--jobs", "2"];
    let both_arrive = async {
        eventually("both requests", async || (service.held() == 2).then_some(())).await;
        service.release.add_permits(2);
    };
    let (ran, ()) = tokio::join!(workspace.json(&arguments), both_arrive);
    assert_eq!(results(&ran), "shop/eu passed, shop/us passed");

    service.write_schedule("held", "every: 1h, lock: till", &format!("{{ name: shop, {each} }}"));
    let one_by_one = async {
        for arrived in [3, 4] {
            eventually("a request", async || (service.held() >= arrived).then_some(())).await;
            tokio::time::sleep(std::time::Duration::from_millis(300)).await;
            assert_eq!(service.held(), arrived);
            service.release.add_permits(1);
        }
    };
    assert_eq!(tokio::join!(workspace.cli(&arguments), one_by_one).0.code, 0);
    let unknown = workspace.cli(&["run", "--all", "--tag", "preveiw"]).await;
    assert!(unknown.code == 2 && unknown.stderr.contains("did you mean `preview`"), "{unknown:?}");
}
