//! What `doctor` checks of the repository, the models and our own network.

use std::time::Duration;

use anyhow::Context;
use serde::de::IgnoredAny;

use super::Finding;
use crate::config::{Role, Settings};
use crate::llm::{Conversation, Message, Models, Tool};
use crate::propose::Remote;
use crate::store::Store;

pub async fn repository(settings: &Settings) -> Vec<Finding> {
    let Some(repo) = &settings.repo else {
        return vec![Finding::skipped("repository", "none, so a heal is a local branch or a file")];
    };
    let fetched = async {
        // The daemon may be working in its mirror.
        let folder = tempfile::tempdir()?;
        let remote = Remote::new(repo, folder.path().into())?;
        remote.fetch().await?;
        anyhow::Ok((remote, folder))
    };
    let fetched = fetched.await;
    let Ok((remote, _folder)) = &fetched else {
        let remedy =
            "check `repo.url` and `repo.branch`, and let `repo.token` or `repo.app` read contents";
        return vec![Finding::of("repository", fetched.map(|_| ""), remedy)];
    };
    let pushed = remote.try_pushing().await.map(|()| "it can be fetched, and pushed to");
    let pulls = match remote.try_listing().await {
        Ok(false) => {
            Finding::skipped("pull requests", "no token or app, so a patch is only pushed")
        }
        listed => Finding::of(
            "pull requests",
            listed.map(|_| "they can be listed; only opening one shows the right to"),
            "check `repo.forge` and `repo.api_url`, and let the token or app write pull requests",
        ),
    };
    vec![Finding::of("repository", pushed, "let `repo.token` or `repo.app` write contents"), pulls]
}

/// One small call for each role.
pub async fn models(settings: &Settings, store: Option<Store>) -> Vec<Finding> {
    let roles = [(Role::Executor, "executor"), (Role::Teacher, "teacher"), (Role::Judge, "judge")];
    let models = store.map(|store| Models::new(settings, store));
    let mut findings = Vec::new();
    for (role, name) in roles.into_iter().filter(|(role, _)| settings.models.get(*role).is_some()) {
        let asked = async {
            let models = models.as_ref().context("the budget needs the database")?;
            let (account, prompt) = (models.account("doctor".into()), include_str!("ping.md"));
            let tools = Tool::list(include_str!("ping.json"));
            let conversation = Conversation::new(&account, role, prompt.into(), tools)?;
            let IgnoredAny = conversation.decide(Message::text(prompt)).await?;
            Ok("it answers, and calls tools")
        };
        let remedy = "check its `url`, `name` and `key`, that it can call tools, and the `budget`";
        findings.push(Finding::of(&format!("model {name}"), asked.await, remedy));
    }
    if findings.is_empty() {
        findings.push(Finding::skipped("models", "none, so heals use none"));
    }
    findings
}

/// The heartbeat is not called, as that would speak for a daemon which may not be running.
pub async fn network(settings: &Settings) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(probe) = &settings.probe {
        let asked = async {
            let client = reqwest::Client::builder().timeout(Duration::from_secs(10)).build()?;
            client.get(probe.value()?).send().await.map_err(reqwest::Error::without_url)?;
            Ok("it answers")
        };
        let remedy = "give `probe` an address that always answers: until then, no failure is told";
        findings.push(Finding::of("probe", asked.await, remedy));
    }
    if let Some(heartbeat) = &settings.heartbeat {
        let found = heartbeat.url.value().map(|_| "it has an address").map_err(Into::into);
        findings.push(Finding::of("heartbeat", found, "provide its address"));
    }
    findings
}
