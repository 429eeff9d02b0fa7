//! The wire format of Anthropic's Messages API.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::message::{CUT_OFF, Message, Reply, Tool, ToolCall, Usage, count, text};

/// Sampling, `thinking` and `tool_choice` are left out, as current models reject most values.
pub fn request(system: &str, tools: &[Tool], history: &[Value]) -> Value {
    let cached = json!({ "type": "ephemeral" });
    json!({
        "system": [{ "type": "text", "text": system, "cache_control": cached }],
        "tools": tools,
        "messages": history,
        // This marks the last block, so no earlier message has to be edited.
        "cache_control": cached,
    })
}

pub fn encode(message: &Message) -> Vec<Value> {
    let answers = message.answers.iter().map(|answer| {
        let (Ok(content) | Err(content)) = &answer.result;
        json!({ "type": "tool_result", "tool_use_id": answer.call, "content": content, "is_error": answer.result.is_err() })
    });
    let images = message.pngs.iter().map(|png| {
        json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": STANDARD.encode(png) } })
    });
    let text = (!message.text.is_empty()).then(|| json!({ "type": "text", "text": message.text }));
    let content: Vec<Value> = answers.chain(images).chain(text).collect();
    vec![json!({ "role": "user", "content": content })]
}

pub fn decode(body: &Value) -> Option<Reply> {
    let (blocks, stop) = (body["content"].as_array()?, text(&body["stop_reason"]));
    let is_cut_off = ["max_tokens", "model_context_window_exceeded", "schema_enforcement_failed"]
        .contains(&stop.as_str());
    let call = |block: &Value| ToolCall {
        id: text(&block["id"]),
        name: text(&block["name"]),
        arguments: if is_cut_off { Err(CUT_OFF.into()) } else { Ok(block["input"].clone()) },
    };
    let usage = body.get("usage").map(|usage| Usage {
        input: count(&usage["input_tokens"]),
        output: count(&usage["output_tokens"]),
        cache_read: count(&usage["cache_read_input_tokens"]),
        cache_write: count(&usage["cache_creation_input_tokens"]),
        usd: None,
    });
    // It would refuse its own empty text, and thinking that led to nothing.
    let is_empty =
        |block: &&Value| block["type"] == "text" && text(&block["text"]).trim().is_empty();
    let mut said: Vec<&Value> = blocks.iter().filter(|block| !is_empty(block)).collect();
    while said.pop_if(|block| text(&block["type"]).ends_with("thinking")).is_some() {}
    let echo = (!said.is_empty()).then(|| json!({ "role": "assistant", "content": said }));
    Some(Reply {
        calls: blocks.iter().filter(|block| block["type"] == "tool_use").map(call).collect(),
        refusal: (stop == "refusal").then(|| text(&body["stop_details"]["explanation"])),
        echo: Vec::from_iter(echo),
        usage,
    })
}
