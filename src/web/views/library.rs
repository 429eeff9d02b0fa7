//! The skills.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{joined, matches, paged};
use crate::config::Workspace;
use crate::daemon::Daemon;
use crate::replay::Job;
use crate::skill::{CONTRACT, Skill};
use crate::text::{clip, fold, squash};
use crate::web::Served;
use crate::web::reply::{Fault, Reply};

const MOST_MONITORS_NAMED: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    q: String,
    page: usize,
}

pub async fn list(State(daemon): Served, Query(wanted): Query<Wanted>) -> Result<Reply, Fault> {
    let (loaded, search) = (daemon.catalog.loaded(), fold(&wanted.q));
    let (workspace, sites) =
        (&loaded.workspace, loaded.sites.get_or_init(|| sites(&daemon, &loaded.workspace)));
    let mut watched = HashMap::<&str, usize>::new();
    workspace.monitors.iter().for_each(|it| *watched.entry(&it.skill).or_default() += 1);
    // A whole address finds its site too.
    let site = url::Url::parse(&search).ok().and_then(|url| url.host_str().map(str::to_owned));
    let is_wanted = |(name, sites): &(&String, &BTreeSet<String>)| {
        let goal = workspace.skill(name).map(|skill| &skill.contract.goal);
        let texts = sites.iter().chain([*name]).chain(goal).map(String::as_str);
        matches(site.as_ref().unwrap_or(&search), texts)
    };
    let found: Vec<_> = sites.iter().filter(is_wanted).collect();
    let (page, pages, shown) = paged(&found, wanted.page);
    let line = |(name, sites): &(&String, &BTreeSet<String>)| {
        let count = watched.get(name.as_str()).unwrap_or(&0);
        joined(about(workspace, name, sites), json!({ "monitor_count": count }))
    };
    let data = json!({
        "q": wanted.q,
        "page": page,
        "pages": pages,
        "total": found.len(),
        "skills": shown.iter().map(line).collect::<Vec<_>>(),
        "can_learn": daemon.services.models.are_set_up(),
        "email": daemon.services.settings.owner.email,
    });
    Ok(Reply::view("library.html", data))
}

pub async fn show(State(daemon): Served, Path(name): Path<String>) -> Result<Reply, Fault> {
    let loaded = daemon.catalog.loaded();
    let (workspace, sites) =
        (&loaded.workspace, loaded.sites.get_or_init(|| sites(&daemon, &loaded.workspace)));
    let sites = sites.get(&name).ok_or(Fault::missing("skill"))?;
    let monitors = workspace.monitors.iter().filter(|monitor| monitor.skill == name);
    let more = json!({
        "monitors": monitors.take(MOST_MONITORS_NAMED).map(|it| &it.name).collect::<Vec<_>>(),
        "files": workspace.skill(&name).map(files),
        "problem": workspace.flow(&name).err().map(|invalid| invalid.in_full()),
    });
    Ok(Reply::view("skill.html", joined(about(workspace, &name, sites), more)))
}

/// Their texts, by name.
pub fn files(skill: &Skill) -> Map<String, Value> {
    let contract = std::fs::read_to_string(skill.folder.join(CONTRACT)).unwrap_or_default();
    let own = [("steps.yaml", &skill.steps_text), (CONTRACT, &contract)].into_iter();
    let all = own.chain(skill.notes.iter().map(|(name, text)| (name.as_str(), text)));
    all.filter(|(_, text)| !text.is_empty())
        .map(|(name, text)| (name.into(), json!(text)))
        .collect()
}

fn about(workspace: &Workspace, name: &str, sites: &BTreeSet<String>) -> Value {
    let skill = workspace.skill(name);
    json!({
        "name": name,
        "sites": sites,
        "goal": skill.map(|skill| clip(&squash(&skill.contract.goal), 300)),
        "steps": skill.map(|skill| skill.steps.all().count()),
    })
}

/// Those that each skill's contract names, and those that its monitors send it to.
fn sites(daemon: &Daemon, workspace: &Workspace) -> BTreeMap<String, BTreeSet<String>> {
    let host = |job: &Job| Some(daemon.services.origin(job)?.split_once("://")?.1.to_owned());
    let of_skill = |name: &str| {
        let job = workspace.flow(name).ok().map(|flow| Job::new(flow, Default::default()));
        let listed = job.iter().flat_map(|job| job.flow.root().contract.hosts.clone());
        let sites = listed.filter(|host| !host.contains("{{")).chain(job.as_ref().and_then(host));
        (name.to_owned(), sites.collect())
    };
    let mut sites: BTreeMap<String, BTreeSet<String>> =
        workspace.skill_names().map(of_skill).collect();
    for monitor in &workspace.monitors {
        let own = Job::of(monitor, workspace).as_ref().and_then(host);
        sites.entry(monitor.skill.clone()).or_default().extend(own);
    }
    sites
}
