//! The metrics and the example rules, against Prometheus's own checker.

use tokio::process::Command;

use super::{deployed, output_of, outside};
use crate::support::Workspace;

#[tokio::test]
#[ignore = "needs outside programs: make interop"]
async fn promtool_accepts_the_metrics_and_the_rules_that_name_them() {
    let (text, files) = (crate::metrics::scrape().await, Workspace::new());
    let scraped = std::fs::File::open(files.write("scraped", &text).path("scraped")).unwrap();
    let (promtool, rules) = (outside("promtool").await, deployed("prometheus/alerts.yaml"));
    let checked = Command::new(&promtool).args(["check", "metrics"]).stdin(scraped).status().await;
    assert!(checked.unwrap().success(), "{text}");
    output_of(Command::new(&promtool).args(["check", "rules"]).arg(&rules)).await;

    let (rules, name) =
        (std::fs::read_to_string(rules).unwrap(), regex::Regex::new(r"skillwatch_\w+"));
    for name in name.unwrap().find_iter(&rules) {
        assert!(text.contains(&format!("\n{}", name.as_str())), "{name:?}");
    }
}
