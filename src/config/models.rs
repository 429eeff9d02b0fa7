//! Reads `models` and `budget` of the settings, and `--model`.

use std::path::Path;

use serde_json::{Map, Value};

use super::problem::Invalid;
use super::reader::At;
use super::settings::{Setting, checked, resolved, setting};

const APIS: [(&str, Api); 2] = [("anthropic", Api::Anthropic), ("openai", Api::Openai)];
const MODEL_KEYS: [&str; 7] = ["api", "url", "name", "key", "price", "images", "extra"];
/// The conversation is ours to write.
const OWN_FIELDS: [&str; 7] =
    ["model", "messages", "input", "instructions", "system", "tools", "stream"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Anthropic,
    Openai,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Executor,
    Teacher,
    Judge,
}

#[derive(Clone, Default)]
pub struct ModelChoice {
    executor: Option<Model>,
    teacher: Option<Model>,
    judge: Option<Model>,
}

#[derive(Clone)]
pub struct Model {
    pub api: Api,
    pub url: Option<Setting>,
    /// Only Anthropic's API has defaults.
    pub name: Option<Setting>,
    pub key: Option<Setting>,
    pub price: Option<Price>,
    /// It can be shown screenshots.
    pub images: bool,
    /// Further fields of each request. A null takes one of ours out.
    pub extra: Map<String, Value>,
}

/// In US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

#[derive(Clone, Copy)]
pub struct Budget {
    pub usd_per_heal: f64,
    pub usd_per_day: f64,
    pub tokens_per_heal: u64,
    /// Of the models whose price is 0.
    pub tokens_per_day: u64,
    pub rounds: usize,
    pub turns: usize,
}

impl ModelChoice {
    pub fn get(&self, role: Role) -> Option<&Model> {
        match role {
            Role::Executor => self.executor.as_ref(),
            Role::Teacher => self.teacher.as_ref(),
            Role::Judge => self.judge.as_ref(),
        }
    }

    /// `flag` is `anthropic`, `API/NAME`, or the name of another model on the configured server.
    pub fn name_by_flag(&mut self, flag: &str) -> Result<(), Invalid> {
        let (prefix, rest) = flag.split_once('/').unwrap_or((flag, ""));
        let api = APIS.iter().find(|(name, _)| *name == prefix).map(|(_, api)| *api);
        for slot in [&mut self.executor, &mut self.teacher, &mut self.judge] {
            let (server, name) = match (slot.take(), api) {
                // On a router, `vendor/` is part of the name.
                (Some(own), _) if own.url.is_some() && !rest.is_empty() => (own, flag),
                (Some(own), None) => (own, flag),
                (Some(own), Some(api)) if own.api == api => (own, rest),
                (_, Some(api)) => (Model::of(api), rest),
                (None, None) if flag.starts_with("claude-") => (Model::of(Api::Anthropic), flag),
                (None, None) => (Model::of(Api::Openai), ""),
            };
            if name.is_empty() && server.api == Api::Openai {
                return Err(Invalid::new(
                    "write --model as anthropic, anthropic/NAME or openai/NAME, or set `models` in skillwatch.yaml",
                ));
            }
            let name = (!name.is_empty()).then(|| Setting::Text(name.to_owned()));
            *slot = Some(Model { name, price: None, ..server });
        }
        Ok(())
    }
}

impl Model {
    fn of(api: Api) -> Self {
        Self { api, url: None, name: None, key: None, price: None, images: true, extra: Map::new() }
    }
}

pub fn models(at: Option<At>, root: &Path) -> ModelChoice {
    let Some(at) = at.and_then(|at| at.with_keys(&["default", "executor", "teacher", "judge"]))
    else {
        return ModelChoice::default();
    };
    let default = at.get("default").and_then(|default| model(default, None, root));
    let of = |role: &str| {
        let own = at.get(role);
        let model = match own {
            Some(own) => model(own, default.as_ref(), root),
            None if at.get("default").is_some() => default.clone(),
            None if at.entries().is_empty() => None,
            None => at.fail(format!("there is no model for the {role}"), "add `default`"),
        }?;
        if model.name.is_none() && model.api == Api::Openai {
            own.or(at.get("default"))?.need("name", "the model's name on that server")?;
        }
        Some(model)
    };
    ModelChoice { executor: of("executor"), teacher: of("teacher"), judge: of("judge") }
}

fn model(at: At, default: Option<&Model>, root: &Path) -> Option<Model> {
    at.with_keys(&MODEL_KEYS)?;
    let api = match default {
        Some(default) if at.get("api").is_none() => default.api,
        _ => resolved(at.need("api", "anthropic")?, root, |api| api.choice(&APIS))?,
    };
    let mut model = default.filter(|default| default.api == api).cloned().unwrap_or(Model::of(api));
    if let Some(url) = at.get("url") {
        let is_address = |text: &str| text.starts_with("http://") || text.starts_with("https://");
        model.url = checked(url, root, "an address, as in http://127.0.0.1:8080/v1", is_address);
        // One server's key is never sent to another.
        model.key = None;
    }
    if let Some(name) = at.get("name") {
        (model.name, model.price) = (Some(setting(name, root)?), None);
    }
    model.key = at.get("key").and_then(|key| setting(key, root)).or(model.key);
    model.price = at.get("price").and_then(price).or(model.price);
    model.images = at.get("images").and_then(|images| images.flag()).unwrap_or(model.images);
    for (field, value) in at.get("extra").iter().flat_map(At::entries) {
        if OWN_FIELDS.contains(&field) {
            value.fail::<()>(format!("`{field}` is written by skillwatch"), "remove it");
        }
        model.extra.insert(field.to_owned(), value.json_with_numbers());
    }
    Some(model)
}

fn price(at: At) -> Option<Price> {
    at.with_keys(&["input", "output", "cache_read", "cache_write"])?;
    let (input, output) = (at.need("input", "2"), at.need("output", "10"));
    let (input, output) = (dollars(input?)?, dollars(output?)?);
    let cached = |key| at.get(key).and_then(dollars).unwrap_or(input);
    Some(Price {
        input,
        output,
        cache_read: cached("cache_read"),
        cache_write: cached("cache_write"),
    })
}

fn dollars(at: At) -> Option<f64> {
    let amount = at.text()?.trim().trim_start_matches('$').parse::<f64>().ok();
    amount
        .filter(|amount| amount.is_finite() && *amount >= 0.0)
        .or_else(|| at.fail("this is not an amount of US dollars", "write it as in 2.50"))
}

pub fn budget(at: Option<At>, root: &Path) -> Budget {
    let keys =
        ["usd_per_heal", "usd_per_day", "tokens_per_heal", "tokens_per_day", "rounds", "turns"];
    let at = at.and_then(|at| at.with_keys(&keys));
    let usd = |key| at.and_then(|at| resolved(at.get(key)?, root, dollars));
    let count = |key| at.and_then(|at| resolved(at.get(key)?, root, |at| at.positive()));
    Budget {
        usd_per_heal: usd("usd_per_heal").unwrap_or(3.0),
        usd_per_day: usd("usd_per_day").unwrap_or(25.0),
        tokens_per_heal: count("tokens_per_heal").unwrap_or(1_000_000).into(),
        tokens_per_day: count("tokens_per_day").unwrap_or(10_000_000).into(),
        rounds: count("rounds").unwrap_or(5) as usize,
        turns: count("turns").unwrap_or(25) as usize,
    }
}
