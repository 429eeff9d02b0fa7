//! Which wire format a model is spoken to in, and what its server wants besides.

use serde_json::{Map, Value, json};
use url::Url;

use super::message::{Message, Reply, Tool};
use super::{anthropic, openai, responses};
use crate::config::Api;

/// The fields that limit a reply's length, one of which each server reads.
pub const LIMITS: [&str; 3] = ["max_output_tokens", "max_completion_tokens", "max_tokens"];
const OPENAI_HOSTS: [&str; 4] =
    ["api.openai.com", ".openai.azure.com", ".ai.azure.com", ".cognitiveservices.azure.com"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    Anthropic,
    Chat,
    Responses,
}

/// In a chat, OpenAI's models from 5.6 on take tools only with reasoning off, which some cannot turn off.
#[derive(PartialEq)]
enum ChatTools {
    Always,
    WithoutReasoning,
    Never,
}

impl ChatTools {
    fn of(name: &str) -> Self {
        let Some(rest) = name.strip_prefix("gpt-") else { return Self::Always };
        let (version, size) = rest.split_once('-').unwrap_or((rest, ""));
        let version: f64 = version.parse().unwrap_or_default();
        match size.split('-').next() {
            // Azure writes 3.5 as 35.
            _ if !(5.6..30.0).contains(&version) => Self::Always,
            Some("luna" | "terra") => Self::WithoutReasoning,
            Some("sol" | "") if version <= 6.0 => Self::WithoutReasoning,
            _ => Self::Never,
        }
    }
}

fn is_openai(url: &str) -> bool {
    let host = Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned));
    host.is_some_and(|host| OPENAI_HOSTS.iter().any(|end| host.ends_with(end)))
}

impl Wire {
    /// With the address to post to. One that ends in a route has chosen for itself.
    pub fn choose(api: Api, base: &str, name: &str) -> (Self, String) {
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let base = base.trim_end_matches('/');
        let (wire, url) = match api {
            Api::Anthropic => {
                let root = base.trim_end_matches("/messages").trim_end_matches("/v1");
                (Self::Anthropic, format!("{root}/v1/messages"))
            }
            _ if base.ends_with("/responses") => (Self::Responses, base.into()),
            _ if base.ends_with("/chat/completions") => (Self::Chat, base.into()),
            // Azure's names for deployments say nothing of the model, and GPT-4 has no reasoning to return.
            _ if ChatTools::of(name) == ChatTools::Never
                || is_openai(base) && base.ends_with("/v1") && !name.starts_with("gpt-4") =>
            {
                (Self::Responses, format!("{base}/responses"))
            }
            _ => (Self::Chat, format!("{base}/chat/completions")),
        };
        (wire, url + query)
    }

    /// Our own fields of each request, and the operator's `extra` over them.
    pub fn fields(self, url: &str, name: &str, extra: &Map<String, Value>) -> Map<String, Value> {
        let needs_no_reasoning = ChatTools::of(name) != ChatTools::Always;
        // Thinking counts against the limit. Ollama reads only the oldest field, which OpenAI refuses.
        let (limit, tokens) = match self {
            Self::Responses => (LIMITS[0], 16_000),
            Self::Anthropic => (LIMITS[2], 16_000),
            Self::Chat if is_openai(url) || name.starts_with("gpt-5") || needs_no_reasoning => {
                (LIMITS[1], 8192)
            }
            Self::Chat => (LIMITS[2], 8192),
        };
        let mut fields = Map::from_iter([("model".to_owned(), name.into())]);
        if !LIMITS.iter().any(|limit| extra.get(*limit).is_some_and(Value::is_u64)) {
            fields.insert(limit.into(), tokens.into());
        }
        if self == Self::Chat && needs_no_reasoning {
            fields.insert("reasoning_effort".into(), "none".into());
        }
        fields.extend(extra.clone().into_iter().map(|(key, value)| match &*key {
            _ if self != Self::Responses || value.is_null() => (key, value),
            "max_tokens" | "max_completion_tokens" => (limit.into(), value),
            "reasoning_effort" => ("reasoning".into(), json!({ "effort": value })),
            _ => (key, value),
        }));
        fields
    }

    pub fn encode(self, message: &Message) -> Vec<Value> {
        match self {
            Self::Anthropic => anthropic::encode(message),
            Self::Chat => openai::encode(message),
            Self::Responses => responses::encode(message),
        }
    }

    pub fn request(self, system: &str, tools: &[Tool], history: &[Value]) -> Value {
        match self {
            Self::Anthropic => anthropic::request(system, tools, history),
            Self::Chat => openai::request(system, tools, history),
            Self::Responses => responses::request(system, tools, history),
        }
    }

    pub fn decode(self, body: &Value) -> Option<Reply> {
        match self {
            Self::Anthropic => anthropic::decode(body),
            Self::Chat => openai::decode(body),
            Self::Responses => responses::decode(body),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_model_gets_a_route_and_a_limit_that_its_server_takes() {
        let (azure, own) = ("https://acme.openai.azure.com/openai", "http://127.0.0.1:8080/v1");
        for (base, name, route, limit) in [
            ("https://api.openai.com/v1", "gpt-6-luna", "/v1/responses", "max_output_tokens"),
            (&format!("{azure}/v1/"), "our-model", "/v1/responses", "max_output_tokens"),
            (
                &format!("{azure}/deployments/a?api-version=1"),
                "a",
                "/a/chat/completions?api-version=1",
                "max_completion_tokens",
            ),
            (own, "gpt-6.2-sol", "/v1/responses", "max_output_tokens"),
            (own, "gpt-6-sol", "/v1/chat/completions", "max_completion_tokens"),
            (own, "gpt-oss:20b", "/v1/chat/completions", "max_tokens"),
            (&format!("{own}/responses"), "qwen", "/v1/responses", "max_output_tokens"),
        ] {
            let (wire, url) = Wire::choose(Api::Openai, base, name);
            let fields = wire.fields(&url, name, &Map::new());
            assert!(url.ends_with(route) && fields.contains_key(limit), "{url} {fields:?}");
        }
    }
}
