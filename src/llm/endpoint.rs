//! One model on one server: its address and key, and a request with its retries.

use std::time::Duration;

use anyhow::{Result, anyhow};
use chrono::{DateTime, Utc};
use reqwest::header::HeaderMap;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Map, Value};

use super::price;
use super::wire::{LIMITS, Wire};
use crate::config::{Api, Model, Price, Role, Setting};
use crate::secret::Secrets;
use crate::text::{clip, squash};

const RETRIES: u32 = 3;
/// A server that asks for more is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const MOST_REPLY_BYTES: usize = 4 << 20;
/// What a reply is taken to have at most, where `extra` has removed the limit.
const UNLIMITED_TOKENS: u64 = 16_000;

pub struct Endpoint {
    pub wire: Wire,
    /// Nothing if it is not known.
    pub price: Option<Price>,
    pub sees_images: bool,
    name: String,
    url: String,
    key: Option<SecretString>,
    /// Of each request, besides the conversation.
    fields: Map<String, Value>,
}

/// Why a request failed.
pub struct Failed {
    pub reason: String,
    /// The server may have done the work, and charged for it.
    pub may_be_billed: bool,
    retry: Retry,
}

enum Retry {
    Never,
    Soon,
    After(Duration),
}

impl Failed {
    /// False at once if there is to be no other try.
    pub async fn waits_for_another(&self, tries: &mut u32) -> bool {
        let pause = match self.retry {
            Retry::Soon if *tries < RETRIES => Duration::from_millis(500 << *tries),
            Retry::After(pause) if *tries < RETRIES && pause <= LONGEST_PAUSE => pause,
            _ => return false,
        };
        tracing::debug!(reason = self.reason, ?pause, "asking again");
        tokio::time::sleep(pause).await;
        *tries += 1;
        true
    }
}

impl Endpoint {
    pub fn new(model: &Model, role: Role) -> Result<Self> {
        let value = |setting: &Option<Setting>| {
            let value = setting.as_ref().map(Setting::value).transpose();
            value.map_err(|invalid| anyhow!(invalid.message))
        };
        let (prefix, usual_url) = match model.api {
            Api::Anthropic => ("ANTHROPIC", "https://api.anthropic.com"),
            Api::Openai => ("OPENAI", "https://api.openai.com/v1"),
        };
        let variable = |name: &str| Setting::Env(format!("{prefix}_{name}"));
        let (base, key) = match value(&model.url)? {
            // The usual key is for the usual server alone.
            Some(url) => (url, value(&model.key)?),
            None => (
                variable("BASE_URL").value().unwrap_or_else(|_| usual_url.into()),
                value(&model.key.clone().or(Some(variable("API_KEY"))))?,
            ),
        };
        let usual_name =
            if role == Role::Teacher { "claude-opus-5-6" } else { "claude-sonnet-5-6" };
        let name = value(&model.name)?.unwrap_or_else(|| usual_name.into());
        let (wire, url) = Wire::choose(model.api, &base, &name);
        Ok(Self {
            wire,
            price: model.price.or_else(|| price::known(&name)),
            sees_images: model.images,
            key: key.map(Into::into),
            fields: wire.fields(&url, &name, &model.extra),
            name,
            url,
        })
    }

    /// Adds the model's name and the operator's fields. Gives the most tokens that a reply may have.
    pub fn complete(&self, request: &mut Value) -> u64 {
        let fields = request.as_object_mut().expect("a request is an object");
        fields.extend(self.fields.clone());
        fields.retain(|_, value| !value.is_null());
        LIMITS.iter().find_map(|limit| request[limit].as_u64()).unwrap_or(UNLIMITED_TOKENS)
    }

    /// `tries` counts the repeats of this request. One that may be billed is not repeated here, as
    /// each needs its own place in the budget.
    pub async fn post(
        &self,
        client: &reqwest::Client,
        request: &Value,
        tries: &mut u32,
    ) -> Result<Value, Failed> {
        loop {
            let failed = match self.post_once(client, request).await {
                Ok(body) => return Ok(body),
                Err(failed) => Failed { reason: self.without_key(&failed.reason), ..failed },
            };
            if failed.may_be_billed || !failed.waits_for_another(tries).await {
                return Err(failed);
            }
        }
    }

    async fn post_once(&self, client: &reqwest::Client, request: &Value) -> Result<Value, Failed> {
        let mut post = client.post(&self.url).json(request);
        if self.wire == Wire::Anthropic {
            post = post.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = self.key.as_ref().map(ExposeSecret::expose_secret) {
            post = match self.wire {
                Wire::Anthropic => post.header("x-api-key", key),
                Wire::Chat | Wire::Responses => post.bearer_auth(key),
            };
        }
        let broken = |error: reqwest::Error| Failed {
            may_be_billed: !error.is_connect() && !error.is_builder(),
            retry: if error.is_timeout() || error.is_builder() {
                Retry::Never
            } else {
                Retry::Soon
            },
            reason: match error.is_timeout() {
                true => format!("{} did not reply within `limits.model_reply`", self.name),
                false => format!("{:#}", anyhow!(error.without_url())),
            },
        };
        let mut response = post.send().await.map_err(broken)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            bytes.extend(chunk);
            if bytes.len() > MOST_REPLY_BYTES {
                let reason = "its reply is larger than the limit of 4 MB".into();
                return Err(Failed { reason, may_be_billed: true, retry: Retry::Never });
            }
        }
        let (status, body) =
            (response.status(), serde_json::from_slice(&bytes).unwrap_or_default());
        let body: Value = body;
        // A router may report its upstream's failure under a 200.
        if status.is_success() && body["error"].is_null() {
            return Ok(body);
        }
        let said = body["error"]["message"].as_str().or(body["error"].as_str());
        let said = said.map_or_else(|| String::from_utf8_lossy(&bytes), Into::into);
        Err(Failed {
            reason: format!("{} answered {}: {}", self.name, status.as_u16(), squash(&said)),
            may_be_billed: false,
            retry: retry(status.as_u16(), response.headers(), &body),
        })
    }

    fn without_key(&self, text: &str) -> String {
        let mut secrets = Secrets::default();
        self.key.iter().for_each(|key| secrets.add("key", key.expose_secret(), None));
        clip(&secrets.redact(text), 400)
    }
}

fn retry(status: u16, headers: &HeaderMap, body: &Value) -> Retry {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let codes = [&body["error"]["details"]["error_code"], &body["error"]["code"]];
    let is_spend_cap = codes
        .iter()
        .filter_map(|code| code.as_str())
        .any(|code| code.ends_with("spend_limit_reached") || code == "insufficient_quota");
    let is_passing = match header("x-should-retry") {
        Some(advice) => advice == "true",
        None => matches!(status, 200 | 408 | 409 | 429 | 500..) && !is_spend_cap,
    };
    let lasting = |name: &str, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let until_date = || {
        let date = DateTime::parse_from_rfc2822(header("retry-after")?).ok()?;
        Some((date.to_utc() - Utc::now()).to_std().unwrap_or_default())
    };
    match lasting("retry-after-ms", 0.001).or(lasting("retry-after", 1.0)).or_else(until_date) {
        _ if !is_passing => Retry::Never,
        Some(pause) => Retry::After(pause),
        None => Retry::Soon,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pause(status: u16, header: (&'static str, &str), body: Value) -> Option<u128> {
        let mut headers = HeaderMap::new();
        headers.insert(header.0, header.1.parse().unwrap());
        match retry(status, &headers, &body) {
            Retry::Never => None,
            Retry::Soon => Some(1),
            Retry::After(pause) => Some(pause.as_millis()),
        }
    }

    #[test]
    fn the_server_says_whether_and_when_to_ask_again() {
        let capped =
            json!({ "error": { "details": { "error_code": "enforced_spend_limit_reached" } } });
        assert_eq!(pause(429, ("retry-after", "7"), Value::Null), Some(7000));
        assert_eq!(pause(529, ("retry-after-ms", "250"), Value::Null), Some(250));
        assert_eq!(
            pause(503, ("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), Value::Null),
            Some(0)
        );
        assert_eq!(pause(500, ("retry-after", "-1"), Value::Null), Some(1));
        assert_eq!(pause(500, ("x-should-retry", "false"), Value::Null), None);
        assert_eq!(pause(401, ("retry-after", "1"), Value::Null), None);
        assert_eq!(pause(429, ("retry-after", "1"), capped), None);
    }
}
