//! The skills.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;

use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Position;

use super::{joined, matches, paged};
use crate::config::Workspace;
use crate::daemon::Daemon;
use crate::replay::Job;
use crate::skill::{Action, CONTRACT, INSTRUCTIONS, Prose, STEPS, STRATEGY, Skill};
use crate::text::{clip, fold, squash};
use crate::web::Served;
use crate::web::reply::{Fault, Reply};

const MOST_MONITORS_NAMED: usize = 100;
const MOST_BYTES_SHOWN: u64 = 200_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    q: String,
    page: usize,
}

pub async fn list(State(daemon): Served, Query(wanted): Query<Wanted>) -> Reply {
    Reply::view("library.html", view(&daemon, &wanted))
}

pub fn view(daemon: &Daemon, wanted: &Wanted) -> Value {
    let (loaded, search) = (daemon.catalog.loaded(), fold(&wanted.q));
    let workspace = &loaded.workspace;
    let all = loaded.addresses.get_or_init(|| addresses(daemon, workspace));
    let mut watched = HashMap::<&str, usize>::new();
    workspace.monitors.iter().for_each(|it| *watched.entry(&it.skill).or_default() += 1);
    let search = search.split(' ').map(without_scheme).collect::<Vec<_>>().join(" ");
    let is_wanted = |(name, addresses): &(&String, &BTreeSet<String>)| {
        let words = workspace.skill(name).filter(|_| !search.is_empty()).map(words);
        let texts = addresses.iter().chain([*name]).chain(&words).map(String::as_str);
        // The address of any page finds its site's skills.
        matches(&search, texts) || addresses.iter().any(|it| site(it) == site(&search))
    };
    let found: Vec<_> = all.iter().filter(is_wanted).collect();
    let (page, pages, shown) = paged(&found, wanted.page);
    let line = |(name, addresses): &(&String, &BTreeSet<String>)| {
        let count = watched.get(name.as_str()).unwrap_or(&0);
        joined(about(workspace, name, addresses), json!({ "monitor_count": count }))
    };
    json!({
        "q": wanted.q,
        "page": page,
        "pages": pages,
        "total": found.len(),
        "skills": shown.iter().map(line).collect::<Vec<_>>(),
        "can_learn": daemon.services.models.are_set_up(),
        "email": daemon.services.settings.owner.email,
    })
}

pub async fn show(State(daemon): Served, Path(name): Path<String>) -> Result<Reply, Fault> {
    let loaded = daemon.catalog.loaded();
    let workspace = &loaded.workspace;
    let all = loaded.addresses.get_or_init(|| addresses(&daemon, workspace));
    let addresses = all.get(&name).ok_or(Fault::missing("skill"))?;
    let monitors = workspace.monitors.iter().filter(|monitor| monitor.skill == name);
    let problem = workspace.problem_of(&name);
    let files = match workspace.skill(&name).filter(|_| problem.is_none()) {
        Some(skill) => files(skill),
        None => saved_files(&daemon.services.settings.served_folder().join("skills").join(&name)),
    };
    let more = json!({
        "monitors": monitors.take(MOST_MONITORS_NAMED).map(|it| &it.name).collect::<Vec<_>>(),
        "files": files,
        "problem": problem.map(|invalid| invalid.in_full()),
    });
    Ok(Reply::view("skill.html", joined(about(workspace, &name, addresses), more)))
}

/// The texts that are run, by name.
pub fn files(skill: &Skill) -> Map<String, Value> {
    let own = [(STEPS, &skill.steps_text), (CONTRACT, &skill.contract_text)].into_iter();
    let all = own.chain(skill.notes.iter().map(|(name, text)| (name.as_str(), text)));
    all.filter(|(_, text)| !text.is_empty())
        .map(|(name, text)| (name.into(), json!(text)))
        .collect()
}

/// The texts that a problem is about, which are not those that are run.
fn saved_files(folder: &std::path::Path) -> Map<String, Value> {
    let read = |name: &str| {
        let mut bytes = Vec::new();
        File::open(folder.join(name)).ok()?.take(MOST_BYTES_SHOWN).read_to_end(&mut bytes).ok()?;
        Some((name.to_owned(), json!(String::from_utf8_lossy(&bytes))))
    };
    [STEPS, CONTRACT, STRATEGY].into_iter().chain(INSTRUCTIONS).filter_map(read).collect()
}

fn about(workspace: &Workspace, name: &str, addresses: &BTreeSet<String>) -> Value {
    let skill = workspace.skill(name);
    let goal = |skill: &Skill| match &*skill.contract.goal {
        "" => description(skill),
        goal => goal.to_owned(),
    };
    json!({
        "name": name,
        "sites": addresses.iter().map(|it| site(it)).collect::<BTreeSet<_>>(),
        "goal": skill.map(|skill| clip(&squash(&goal(skill)), 300)),
        "steps": skill.map(|skill| skill.steps.all().count()),
        "has_problem": workspace.problem_of(name).is_some(),
    })
}

fn description(skill: &Skill) -> String {
    Prose::new(skill.instructions().unwrap_or_default().1).goal()
}

/// What it is for, and the pages that it opens.
fn words(skill: &Skill) -> String {
    let opened = skill.steps.all().filter_map(|step| match &step.action {
        Action::Open(address) => Some(&**address),
        Action::Http(request) => Some(&*request.url),
        _ => None,
    });
    let prose = skill.instructions().unwrap_or_default().1.split_whitespace();
    let addresses = opened.chain(prose.filter(|word| word.contains("://"))).collect::<Vec<_>>();
    format!("{} {} {}", skill.contract.goal, description(skill), addresses.join(" "))
}

fn without_scheme(address: &str) -> &str {
    address.split_once("://").map_or(address, |(_, rest)| rest).trim_end_matches('/')
}

/// The host and port of an address that has no scheme.
fn site(address: &str) -> &str {
    address.split(['/', '?', '#']).next().unwrap_or_default()
}

/// Those that each skill's contract names, and those that its monitors send it to.
fn addresses(daemon: &Daemon, workspace: &Workspace) -> BTreeMap<String, BTreeSet<String>> {
    let start = |job: &Job| {
        let url = daemon.services.start(job)?;
        Some(url[Position::BeforeHost..Position::AfterPath].to_owned())
    };
    let of_skill = |name: &str| {
        let job = workspace.flow(name).ok().map(|flow| Job::new(flow, Default::default()));
        let listed = job.iter().flat_map(|job| job.flow.root().contract.hosts.clone());
        let own = listed.filter(|host| !host.contains("{{")).chain(job.as_ref().and_then(start));
        (name.to_owned(), own.collect())
    };
    let mut all: BTreeMap<String, BTreeSet<String>> =
        workspace.skill_names().map(of_skill).collect();
    for monitor in &workspace.monitors {
        let own = Job::of(monitor, workspace).as_ref().and_then(start);
        all.entry(monitor.skill.clone()).or_default().extend(own);
    }
    all
}
