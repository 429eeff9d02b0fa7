//! A seeded sample of the healing benchmark.

use futures::{StreamExt, stream};

use super::breakage::Breakage;
use super::{Trial, try_breakage, try_redesign};

/// A bare icon, a wholly new name, a translation that reads like a link nearby, a row with a closed
/// menu, a selector that a like field of another form has taken, and a reworded field before a
/// patched button.
#[tokio::test]
#[ignore = "takes minutes: make bench-heal"]
async fn hard_redesigns_are_healed() {
    let seeds = [2016, 2020, 2033, 2038, 2049, 35];
    check(&stream::iter(seeds).map(try_redesign).buffered(2).collect::<Vec<_>>().await);
}

#[tokio::test]
async fn each_kind_of_breakage_is_refused_without_harm() {
    let seeds = 0..Breakage::ALL.len() as u64;
    let trials: Vec<_> = stream::iter(seeds).map(try_breakage).buffered(2).collect().await;
    check(&trials);
}

fn check(trials: &[Trial]) {
    let bad = trials.iter().filter(|trial| trial.miss.is_some() || !trial.harms.is_empty());
    let bad: Vec<_> = bad.map(Trial::details).collect();
    assert!(bad.is_empty(), "{}", bad.join("\n"));
}
