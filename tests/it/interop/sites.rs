//! The small sites that really break, each of which has to stay red and take no harm.

use tokio::process::Command;

use super::output_of;

#[tokio::test]
#[ignore = "needs Python"]
async fn no_breakage_is_healed_or_harmed() {
    let mut measure = Command::new("tests/sites/measure.py");
    measure.args([env!("CARGO_BIN_EXE_skillwatch"), "tests/sites/tuned/breakages", "--jobs", "2"]);
    let totals = output_of(&mut measure).await;
    assert!(totals.contains("false passes 0, false heals 0"), "{totals}");
}
