//! The example workflow for a repository of skills.

use tokio::process::Command;

use super::{deployed, output_of, outside};

#[tokio::test]
#[ignore = "needs outside programs: make interop"]
async fn workflow_passes_actionlint() {
    let mut lint = Command::new(outside("actionlint").await);
    assert_eq!(output_of(lint.arg(deployed("github/replay.yaml"))).await, "");
}
