//! A stand-in for the model APIs. It answers by a script, and refuses what the real ones refuse.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::Site;

pub const APIS: [&str; 3] = ["anthropic", "openai", "responses"];
pub const KEY: &str = "key-of-the-stand-in-81c3";

pub struct Model {
    site: Site,
    state: Arc<Shared>,
}

struct Shared {
    script: Box<dyn Fn(&Ask) -> Say + Send + Sync>,
    asks: Mutex<Vec<Ask>>,
    /// Each conversation as its next request has to begin.
    histories: Mutex<Vec<Vec<Value>>>,
    faults: Mutex<Vec<String>>,
}

/// One request, in either API.
#[derive(Clone)]
pub struct Ask {
    /// Its first tool, which tells the role: `act`, `plan`, `answer`, `verdict` or `review`.
    pub tool: String,
    /// The replies that the conversation has had.
    pub turn: usize,
    /// All that the model was told.
    pub text: String,
    /// What it was told since its last reply.
    pub news: String,
    pub body: Value,
}

pub enum Say {
    Call(&'static str, Value),
    Text(&'static str),
    Refusal,
    /// A call that was cut off.
    Fragment,
    /// With a `Retry-After`.
    Status(u16, &'static str),
}

impl Model {
    pub async fn serve(script: impl Fn(&Ask) -> Say + Send + Sync + 'static) -> Self {
        let (asks, histories, faults) = Default::default();
        let state = Arc::new(Shared { script: Box::new(script), asks, histories, faults });
        let router = Router::new().fallback(answer).with_state(state.clone());
        Self { site: Site::serve(router).await, state }
    }

    /// A model of the settings, without its braces.
    pub fn keys(&self, api: &str) -> String {
        let keys = match api {
            "anthropic" => "api: anthropic",
            "openai" => "api: openai, name: scripted",
            _ => "api: openai, name: gpt-6.2-sol",
        };
        format!("{keys}, url: {}/v1, key: {KEY}", self.site.url)
    }

    pub fn asks(&self) -> Vec<Ask> {
        assert_eq!(*self.state.faults.lock().unwrap(), Vec::<String>::new());
        self.state.asks.lock().unwrap().clone()
    }

    pub fn asked(&self, tool: &str) -> Vec<Ask> {
        self.asks().into_iter().filter(|ask| ask.tool == tool).collect()
    }
}

impl Ask {
    /// The reference of the last element whose line begins so.
    pub fn reference(&self, line: &str) -> String {
        let pattern = Regex::new(&format!(r"\[(\w+)\] {}", regex::escape(line))).unwrap();
        pattern.captures_iter(&self.text).last().map_or("e9999".into(), |found| found[1].into())
    }
}

fn texts(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(parts) => parts.iter().map(texts).collect(),
        Value::Object(part) => ["text", "content", "output"]
            .iter()
            .filter_map(|key| part.get(*key))
            .map(texts)
            .collect(),
        _ => String::new(),
    }
}

async fn answer(
    State(state): State<Arc<Shared>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let is_anthropic = uri.path() == "/v1/messages";
    let is_responses = uri.path() == "/v1/responses";
    let (system, messages) = match is_responses {
        true => (&body["instructions"], body["input"].as_array().unwrap().clone()),
        false => (&body["system"], body["messages"].as_array().unwrap().clone()),
    };
    let is_own =
        |message: &&Value| message["role"] == "assistant" || message["type"] == "function_call";
    let since = messages.iter().rposition(|message| is_own(&message)).map_or(0, |last| last + 1);
    let tool = &body["tools"][0];
    let ask = Ask {
        tool: tool["name"].as_str().or(tool["function"]["name"].as_str()).unwrap().into(),
        turn: messages.iter().filter(is_own).count(),
        text: texts(system)
            + &messages.iter().filter(|it| !is_own(it)).map(texts).collect::<String>(),
        news: messages[since..].iter().map(texts).collect(),
        body: body.clone(),
    };
    let (history, new) =
        ([std::slice::from_ref(system), &messages[..]].concat(), &messages[since..]);
    let has_key = match is_anthropic {
        true => headers["x-api-key"] == KEY && headers.contains_key("anthropic-version"),
        false => {
            (is_responses || uri.path() == "/v1/chat/completions")
                && headers["authorization"] == format!("Bearer {KEY}")
        }
    };
    let call_id = format!("call_{}", ask.turn.wrapping_sub(1));
    let was_call = since > 0 && messages[since - 1].to_string().contains(&call_id);
    let faults = [
        (!has_key, "the key is missing"),
        (json!(new).to_string().contains(r#""text":"""#), "a text is empty"),
        (has_untyped_enum(&body["tools"]), "an enum's type is not defined"),
        (
            was_call
                && new.iter().any(|it| {
                    it["content"]
                        .as_array()
                        .is_some_and(|all| all.iter().any(|it| it["type"] == "text"))
                })
                && ask.tool == "act",
            "text follows a tool's result, so the reply would be empty",
        ),
        (body["model"] == "gpt-6.2-sol" && !is_responses, "tools need /v1/responses"),
        (
            is_responses
                && ["max_tokens", "reasoning_effort", "messages"]
                    .iter()
                    .any(|it| body.get(it).is_some()),
            "a parameter is unknown",
        ),
        (
            is_responses
                && (body["store"] != false
                    || body["include"][0] != "reasoning.encrypted_content"
                    || tool["strict"] != false),
            "the reasoning would be lost, or the schema be taken as strict",
        ),
        (
            body["model"] == "gpt-6-luna" && body["reasoning_effort"] != "none",
            "tools need reasoning_effort none",
        ),
        (
            since > 0 && !state.histories.lock().unwrap().contains(&history[..=since].to_vec()),
            "the history was edited",
        ),
        (
            was_call && !new.first().is_some_and(|first| first.to_string().contains(&call_id)),
            "a call has no answer",
        ),
        (
            new.is_empty()
                || new.iter().any(|it| it["content"] == json!([]) || it["content"] == ""),
            "a message is empty",
        ),
    ];
    if let Some((_, fault)) = faults.into_iter().find(|(is_so, _)| *is_so) {
        state.faults.lock().unwrap().push(format!("{fault}: {}", ask.news));
        return (StatusCode::BAD_REQUEST, fault).into_response();
    }
    state.asks.lock().unwrap().push(ask.clone());
    let (say, id) = ((state.script)(&ask), format!("call_{}", ask.turn));
    if let Say::Status(status, pause) = say {
        let error = Json(json!({ "error": { "message": format!("overloaded for {KEY}") } }));
        return (StatusCode::from_u16(status).unwrap(), [("retry-after", pause)], error)
            .into_response();
    }
    let (mut reply, echo) = match (is_anthropic, is_responses) {
        (true, _) => as_anthropic(say, &id),
        (_, true) => as_responses(say, &id),
        _ => as_openai(say, &id),
    };
    // A router says what it charged when it is asked to.
    if body["usage"]["include"] == true {
        reply["usage"]["cost"] = 0.5.into();
    }
    state.histories.lock().unwrap().push([history, echo].concat());
    Json(reply).into_response()
}

fn has_untyped_enum(schema: &Value) -> bool {
    match schema {
        Value::Object(fields) => {
            fields.contains_key("enum") && !fields.contains_key("type")
                || fields.values().any(has_untyped_enum)
        }
        Value::Array(items) => items.iter().any(has_untyped_enum),
        _ => false,
    }
}

fn as_responses(say: Say, id: &str) -> (Value, Vec<Value>) {
    let call = |name: &str, arguments: &str| json!({ "type": "function_call", "id": "fc_1", "call_id": id, "name": name, "arguments": arguments });
    let message =
        |part: Value| json!({ "type": "message", "role": "assistant", "content": [part] });
    let (item, echo) = match say {
        Say::Call(name, input) => (call(name, &input.to_string()), None),
        Say::Fragment => (call("act", "{\"steps\": ["), Some(call("act", "{}"))),
        Say::Text(text) => (message(json!({ "type": "output_text", "text": text })), None),
        _ => (message(json!({ "type": "refusal", "refusal": "No." })), None),
    };
    let reasoning =
        json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "THOUGHT" });
    let cut_off = echo.as_ref().map(|_| json!({ "reason": "max_output_tokens" }));
    let usage = json!({ "input_tokens": 6000, "input_tokens_details": { "cached_tokens": 5000 }, "output_tokens": 100 });
    let reply = json!({ "output": [reasoning, item], "error": null, "incomplete_details": cut_off, "usage": usage });
    (reply, vec![reasoning, echo.unwrap_or(item)])
}

/// The reply, and the messages that have to be sent back.
fn as_anthropic(say: Say, id: &str) -> (Value, Vec<Value>) {
    let call = |name, input| json!({ "type": "tool_use", "id": id, "name": name, "input": input });
    let (block, stop) = match say {
        Say::Call(name, input) => (call(name, input), "tool_use"),
        Say::Fragment => (call("act", json!({})), "max_tokens"),
        Say::Text(text) => (json!({ "type": "text", "text": text }), "end_turn"),
        _ => (json!({ "type": "text", "text": "No." }), "refusal"),
    };
    let content = json!([{ "type": "thinking", "thinking": "THOUGHT", "signature": rand::random::<u64>().to_string() }, block]);
    let usage =
        json!({ "input_tokens": 1000, "cache_read_input_tokens": 5000, "output_tokens": 100 });
    let with_a_blank = json!([content[0], { "type": "text", "text": "" }, content[1]]);
    (
        json!({ "content": with_a_blank, "stop_reason": stop, "usage": usage }),
        vec![json!({ "role": "assistant", "content": content })],
    )
}

fn as_openai(say: Say, id: &str) -> (Value, Vec<Value>) {
    let call = |name: &str, arguments: &str| {
        let call = json!({ "id": id, "type": "function", "function": { "name": name, "arguments": arguments } });
        json!({ "role": "assistant", "content": null, "reasoning_content": "THOUGHT", "tool_calls": [call] })
    };
    let (message, echo) = match say {
        Say::Call(name, input) => (call(name, &input.to_string()), None),
        Say::Fragment => (call("act", "{\"steps\": ["), Some(call("act", "{}"))),
        Say::Text(text) => (json!({ "role": "assistant", "content": text }), None),
        _ => (json!({ "role": "assistant", "content": null, "refusal": "No." }), None),
    };
    let usage = json!({ "prompt_tokens": 6000, "completion_tokens": 100 });
    let reply =
        json!({ "choices": [{ "message": message, "finish_reason": "stop" }], "usage": usage });
    (reply, vec![echo.unwrap_or(message)])
}
