//! What `doctor` checks of the models and our own network.

use std::time::Duration;

use anyhow::Context;
use serde::de::IgnoredAny;

use super::Finding;
use crate::config::{Price, Role, Settings};
use crate::llm::{ASSUMED_PRICE, Conversation, Message, Models, Tool};
use crate::store::Store;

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
        if models.as_ref().is_some_and(|models| models.lacks_a_price(role)) {
            let Price { input, output, .. } = ASSUMED_PRICE;
            findings.push(Finding::warning(
                &format!("price {name}"),
                format!("it is not known, so the budget charges ${input} and ${output} for a million tokens in and out"),
                "set the model's `price`, to 0 for one that you run yourself",
            ));
        }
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
