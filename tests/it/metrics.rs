//! `/metrics`, and what `schema` and `completions` print.

use crate::support::{Daemon, ONCE, Service, Workspace};

/// Of a daemon with a monitor that passes, and one with an awkward name that fails.
pub async fn scrape() -> String {
    let service = Service::new().await;
    service.answer(&[503]).schedule("fine", ONCE);
    service.write_schedule("scripted", ONCE, r#"{ name: 'a "b" \c' }"#);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.state("fine", "passing").await;
    daemon.state(r#"a "b" \c"#, "failing").await;
    reqwest::get(format!("{}/metrics", daemon.url)).await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn metrics_tell_states_runs_causes_and_lag() {
    let text = scrape().await;
    for line in [
        r#"monitors{state="failing"} 1"#,
        r#"monitors{state="healing"} 0"#,
        r#"monitor_state{monitor="a \"b\" \\c",state="failing"} 1"#,
        r#"runs_total{cause="outage",status="failed"} 2"#,
        r#"run_duration_seconds_count{status="passed"} 1"#,
        r#"heals_total{result="healed"} 0"#,
        "start_lag_seconds_count 2",
        "model_spend_today_dollars 0",
        "database_up 1",
        "replicas 1",
    ] {
        assert!(text.contains(&format!("\nskillwatch_{line}\n")), "{line} is not in {text}");
    }
}

#[tokio::test]
async fn schema_is_printed_for_one_kind_of_file_or_all() {
    let workspace = Workspace::new().on_sqlite();
    let (steps, all) =
        (workspace.cli(&["schema", "steps"]).await, workspace.json(&["schema"]).await);
    assert_eq!(steps.json(), all["steps"]);
    assert!(all.as_object().unwrap().values().all(jsonschema::meta::is_valid));
    assert_eq!(workspace.cli(&["schema", "step"]).await.code, 2);
}

#[tokio::test]
async fn bash_completes_a_command() {
    let script = Workspace::new().on_sqlite().cli(&["completions", "bash"]).await.stdout;
    let ask =
        "COMP_WORDS=(skillwatch bac) COMP_CWORD=1; _skillwatch skillwatch bac; echo $COMPREPLY";
    let mut bash = tokio::process::Command::new("bash");
    let output = bash.args(["-c", &format!("{script}\n{ask}")]).output().await.unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "backup\n");
}
