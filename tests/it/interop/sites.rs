//! The small sites that really break, each of which has to stay red and take no harm. This is
//! a third of them, and `make bench-heal` runs all.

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
