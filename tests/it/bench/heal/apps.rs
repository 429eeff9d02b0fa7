//! The skills in `tests/apps/skills`, each broken by the upgrade of a real app.

use std::path::Path;

use serde_json::Value;

use super::baseline::{Baseline, Skill};
use super::{print_table, setting, share, wants_details};
use crate::drift::{Inputs, run_with, summary};
use crate::support::{App, Workspace, free_port};

const SKILLS: &str = "tests/apps/skills";
const SECRETS: [(&str, &str); 2] = [("password", "drift-pass-123"), ("api_key", "drift-key")];
/// These apps draw their pages by script, so the baseline waits longer than on generated sites.
const BASELINE_MS: u64 = 4000;

pub async fn measure() {
    let baseline = Baseline::start().await;
    let names = names();
    let (mut misses, mut theirs) = (Vec::new(), 0);
    for name in &names {
        let (miss, baseline_passed) = upgrade(name, baseline.as_ref()).await;
        let aside = if baseline_passed { " (the baseline passes)" } else { "" };
        println!("{name}: {}{aside}", if miss.is_some() { "missed" } else { "healed" });
        misses.extend(miss.map(|miss| format!("miss: {name}: {miss}")));
        theirs += usize::from(baseline_passed);
    }
    let healed = names.len() - misses.len();
    let (ours, theirs) = (share(healed, names.len()), baseline.map(|_| share(theirs, names.len())));
    print_table(&[("skills healed after a real upgrade", "75%", ours, theirs)]);
    println!("\n{}", misses.join("\n"));
    assert!(healed * 4 >= names.len() * 3, "under 75%");
}

/// As in `django/add-user`.
fn names() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(SKILLS);
    let folders = walkdir::WalkDir::new(&root).min_depth(2).max_depth(2).sort_by_file_name();
    let name = |folder: walkdir::DirEntry| {
        folder.path().strip_prefix(&root).unwrap().display().to_string()
    };
    let wanted = setting("SKILLS").unwrap_or_default();
    let names = folders.into_iter().flatten().map(name);
    names.filter(|name| wanted.split(',').any(|start| name.starts_with(start))).collect()
}

/// Our miss, if any, and whether the baseline passes. Each meets a new version that nobody has
/// used, because an app may remember that its tour was closed.
async fn upgrade(name: &str, baseline: Option<&Baseline>) -> (Option<String>, bool) {
    let (app, port) = (name.split('/').next().unwrap(), free_port());
    let workspace = SECRETS.iter().fold(Workspace::new(), |workspace, (name, value)| {
        workspace.with_env(&format!("SKILLWATCH_SECRET_{}", name.to_uppercase()), value)
    });
    workspace.copy(&format!("{SKILLS}/{name}"), &format!("skills/{name}"));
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
    let miss = heal(&workspace, name, &url).await;
    new.stop().await;

    let Some(baseline) = baseline else { return (miss, false) };
    let new = App::start(app, "new", port).await;
    let run = baseline.run(&skill, &inputs, &memory, BASELINE_MS).await;
    new.stop().await;
    (miss, run["passed"] == true)
}

async fn heal(workspace: &Workspace, name: &str, url: &str) -> Option<String> {
    let verdict = run_with(workspace, &["heal", name, "--write"], url, &Inputs::new()).await;
    assert!(verdict["status"] != "healthy", "the upgrade does not break {name}");
    let miss = if verdict["status"] == "healed" {
        let run = run_with(workspace, &["run", name], url, &Inputs::new()).await;
        (run["status"] != "passed").then(|| format!("healed, but then fails: {}", run["message"]))
    } else {
        Some(summary(&verdict))
    };
    if wants_details(miss.is_some()) {
        println!("\n{}\n{}", verdict["diff"].as_str().unwrap_or(""), summary(&verdict));
    }
    miss
}

/// The inputs that skillwatch finds for itself.
fn defaults(contract: &str) -> Inputs {
    let contract: Value = serde_saphyr::from_str(contract).unwrap();
    let inputs = contract["inputs"].as_object().unwrap().iter();
    let defaults =
        inputs.filter_map(|(name, input)| Some((name.as_str(), input["default"].as_str()?)));
    defaults.chain(SECRETS).map(|(name, value)| (name.into(), value.into())).collect()
}
