//! The release workflow, and the example for a repository of skills.

use tokio::process::Command;

use super::{deployed, output_of, outside};

#[tokio::test]
#[ignore = "needs outside programs: make interop"]
async fn workflow_passes_actionlint() {
    let mut lint = Command::new(outside("actionlint").await);
    lint.args(["github/replay.yaml", "../.github/workflows/release.yaml"].map(deployed));
    assert_eq!(output_of(&mut lint).await, "");
}
