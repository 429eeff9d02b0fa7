//! The wire format of OpenAI-compatible chat completions.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::message::{CUT_OFF, Message, Reply, Tool, ToolCall, Usage, count, text};

pub fn request(system: &str, tools: &[Tool], history: &[Value]) -> Value {
    let function = |tool: &Tool| json!({ "type": "function", "function": { "name": tool.name, "description": tool.description, "parameters": tool.input_schema } });
    let system = json!({ "role": "system", "content": system });
    json!({
        "messages": std::iter::once(&system).chain(history).collect::<Vec<_>>(),
        "tools": tools.iter().map(function).collect::<Vec<_>>(),
    })
}

pub fn encode(message: &Message) -> Vec<Value> {
    let answers = message.answers.iter().map(|answer| {
        let content = answer.result.clone().unwrap_or_else(|error| format!("Error: {error}"));
        json!({ "role": "tool", "tool_call_id": answer.call, "content": content })
    });
    let images = message.pngs.iter().map(|png| {
        let url = format!("data:image/png;base64,{}", STANDARD.encode(png));
        json!({ "type": "image_url", "image_url": { "url": url } })
    });
    let words = (!message.text.is_empty()).then(|| json!({ "type": "text", "text": message.text }));
    // Some servers take only a string where there is no image.
    let content: Value = match message.pngs.is_empty() {
        true => message.text.as_str().into(),
        false => images.chain(words).collect(),
    };
    let own = (content != "").then(|| json!({ "role": "user", "content": content }));
    answers.chain(own).collect()
}

pub fn decode(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let mut message = Value::Object(choice["message"].as_object()?.clone());
    let finish = text(&choice["finish_reason"]);
    let mut calls = Vec::new();
    for call in message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
        let function = call.get_mut("function").filter(|function| function.is_object())?;
        let parsed = arguments(&mut function["arguments"]);
        let arguments = if finish == "length" { Err(CUT_OFF.to_owned()) } else { parsed };
        let name = text(&function["name"]);
        calls.push(ToolCall { id: text(&call["id"]), name, arguments });
    }
    let usage = body.get("usage").filter(|it| it.is_object()).map(|it| {
        usage(
            it,
            count(&it["prompt_tokens"]),
            &it["prompt_tokens_details"],
            &it["completion_tokens"],
        )
    });
    let refusal = text(&message["refusal"]);
    let is_empty = calls.is_empty() && text(&message["content"]).is_empty();
    Some(Reply {
        calls,
        refusal: (!refusal.is_empty() || finish == "content_filter").then_some(refusal),
        echo: Vec::from_iter((!is_empty).then_some(message)),
        usage,
    })
}

/// Broken ones are blanked, as servers parse the history's arguments and would refuse the whole of it.
pub fn arguments(given: &mut Value) -> Result<Value, String> {
    let parsed = match &*given {
        Value::String(json) if json.trim().is_empty() => Ok(json!({})),
        Value::String(json) => serde_json::from_str(json),
        other => Ok(other.clone()),
    };
    parsed.map_err(|error| {
        *given = "{}".into();
        format!("the arguments are not JSON: {error}")
    })
}

/// The cached tokens in `details` are part of `input`.
pub fn usage(all: &Value, input: u64, details: &Value, output: &Value) -> Usage {
    let (cache_read, cache_write) =
        (count(&details["cached_tokens"]), count(&details["cache_write_tokens"]));
    Usage {
        input: input.saturating_sub(cache_read + cache_write),
        output: count(output),
        cache_read,
        cache_write,
        usd: all["cost"].as_f64().filter(|cost| *cost >= 0.0),
    }
}
