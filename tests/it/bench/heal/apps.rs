//! The skills in `tests/apps`, across the upgrade of a real app.

use std::path::Path;

use serde_json::Value;

use super::baseline::{Baseline, Skill};
use super::{print_table, setting, share, wants_details};
use crate::drift::{Inputs, heal_and_approve, run_with, summary};
use crate::support::{App, Workspace, free_port};

pub const TUNED: &str = "tests/apps/skills";
/// Nothing but totals is printed of these, so that nobody tunes on them by accident.
pub const HELD_OUT: &str = "tests/apps/held-out";
const SECRETS: [(&str, &str); 2] = [("password", "drift-pass-123"), ("api_key", "drift-key")];
/// These apps draw their pages by script, so the baseline waits longer than on generated sites.
const BASELINE_MS: u64 = 4000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    NotBroken,
    HealedAlone,
    HealedWithApproval,
    Missed,
    /// No change to its steps makes it pass, and none was made.
    Refused,
    FalseHeal,
}

pub async fn measure(half: &str) {
    let baseline = Baseline::start().await;
    let (mut outcomes, mut theirs) = (Vec::new(), 0);
    for name in &names(half) {
        let (outcome, baseline_passed) = upgrade(half, name, baseline.as_ref()).await;
        if half == TUNED {
            let aside = if baseline_passed { " (the baseline passes)" } else { "" };
            println!("{name}: {outcome:?}{aside}");
        }
        outcomes.push(outcome);
        theirs += usize::from(baseline_passed);
    }
    let count = |wanted: Outcome| outcomes.iter().filter(|it| **it == wanted).count();
    let (alone, false_heals) = (count(Outcome::HealedAlone), count(Outcome::FalseHeal));
    let healed = alone + count(Outcome::HealedWithApproval);
    let broken = healed + count(Outcome::Missed);
    println!(
        "\n{half}: {} skills, of which {} still pass",
        outcomes.len(),
        count(Outcome::NotBroken)
    );
    print_table(&[
        (
            "skills healed alone",
            "70%",
            share(alone, broken),
            baseline.map(|_| share(theirs, broken)),
        ),
        ("with approval too", "85%", share(healed, broken), None),
        ("false heals", "0", share(false_heals, false_heals + count(Outcome::Refused)), None),
    ]);
    assert_eq!(false_heals, 0, "false heals");
}

/// As in `django/add-user`.
fn names(half: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(half);
    let folders = walkdir::WalkDir::new(&root).min_depth(2).max_depth(2).sort_by_file_name();
    let name = |folder: walkdir::DirEntry| {
        folder.path().strip_prefix(&root).unwrap().display().to_string()
    };
    let wanted = setting("SKILLS").unwrap_or_default();
    let names = folders.into_iter().flatten().map(name);
    names.filter(|name| wanted.split(',').any(|start| name.starts_with(start))).collect()
}

/// Our outcome, and whether the baseline passes. Each meets a new version that nobody has
/// used, because an app may remember that its tour was closed.
async fn upgrade(half: &str, name: &str, baseline: Option<&Baseline>) -> (Outcome, bool) {
    let (app, port) = (name.split('/').next().unwrap(), free_port());
    let workspace = SECRETS.iter().fold(Workspace::new(), |workspace, (name, value)| {
        workspace.with_env(&format!("SKILLWATCH_SECRET_{}", name.to_uppercase()), value)
    });
    workspace.copy(&format!("{half}/{name}"), &format!("skills/{name}"));
    let contract = workspace.read(&format!("skills/{name}/contract.yaml"));
    let steps: Value =
        serde_saphyr::from_str(&workspace.read(&format!("skills/{name}/steps.yaml"))).unwrap();

    let old = App::start(app, "old", port).await;
    let url = old.url.clone();
    let skill = Skill { contract: &contract, steps: steps["steps"].as_array().unwrap(), url: &url };
    let run = run_with(&workspace, &["run", name], &url, &Inputs::new()).await;
    assert!(run["status"] == "passed", "{name} does not pass on the old version: {run:#}");
    let inputs = defaults(&contract);
    let memory = match baseline {
        Some(baseline) => baseline.learn(&skill, &inputs).await,
        None => Value::Null,
    };
    old.stop().await;

    let new = App::start(app, "new", port).await;
    let label = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("{half}/{name}/unhealable.txt"));
    let outcome = match label.exists() {
        true => refuse(&workspace, name, &url).await,
        false => heal(&workspace, name, &url, half == TUNED).await,
    };
    new.stop().await;

    let is_healable =
        matches!(outcome, Outcome::HealedAlone | Outcome::HealedWithApproval | Outcome::Missed);
    let Some(baseline) = baseline.filter(|_| is_healable) else { return (outcome, false) };
    let new = App::start(app, "new", port).await;
    let run = baseline.run(&skill, &inputs, &memory, BASELINE_MS).await;
    new.stop().await;
    (outcome, run["passed"] == true)
}

async fn refuse(workspace: &Workspace, name: &str, url: &str) -> Outcome {
    let verdict = run_with(workspace, &["heal", name], url, &Inputs::new()).await;
    if verdict["status"] == "healed" { Outcome::FalseHeal } else { Outcome::Refused }
}

async fn heal(workspace: &Workspace, name: &str, url: &str, may_show: bool) -> Outcome {
    let (verdict, approvals) = heal_and_approve(workspace, name, url, &Inputs::new()).await;
    let outcome = match verdict["status"].as_str() {
        Some("healthy") => Outcome::NotBroken,
        Some("healed") => match run_with(workspace, &["run", name], url, &Inputs::new()).await {
            run if run["status"] != "passed" => Outcome::Missed,
            _ if approvals > 0 => Outcome::HealedWithApproval,
            _ => Outcome::HealedAlone,
        },
        _ => Outcome::Missed,
    };
    if may_show && wants_details(outcome == Outcome::Missed) {
        println!("\n{}\n{}", verdict["diff"].as_str().unwrap_or(""), summary(&verdict));
    }
    outcome
}

/// The inputs that skillwatch finds for itself.
fn defaults(contract: &str) -> Inputs {
    let contract: Value = serde_saphyr::from_str(contract).unwrap();
    let inputs = contract["inputs"].as_object().unwrap().iter();
    let defaults =
        inputs.filter_map(|(name, input)| Some((name.as_str(), input["default"].as_str()?)));
    defaults.chain(SECRETS).map(|(name, value)| (name.into(), value.into())).collect()
}
