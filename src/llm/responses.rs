//! The wire format of OpenAI's Responses API, with nothing stored on its side.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::message::{CUT_OFF, Message, Reply, Tool, ToolCall, count, text};
use super::openai::{arguments, usage};

pub fn request(system: &str, tools: &[Tool], history: &[Value]) -> Value {
    // Strict is the default here, and would make every optional field a required one.
    let function = |tool: &Tool| json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.input_schema, "strict": false });
    json!({
        "instructions": system,
        "input": history,
        "tools": tools.iter().map(function).collect::<Vec<_>>(),
        "store": false,
        "include": ["reasoning.encrypted_content"],
    })
}

pub fn encode(message: &Message) -> Vec<Value> {
    let answers = message.answers.iter().map(|answer| {
        let output = answer.result.clone().unwrap_or_else(|error| format!("Error: {error}"));
        json!({ "type": "function_call_output", "call_id": answer.call, "output": output })
    });
    let images = message.pngs.iter().map(|png| {
        let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
        json!({ "type": "input_image", "image_url": url, "detail": "auto" })
    });
    let words = json!({ "type": "input_text", "text": message.text });
    let content: Vec<Value> = images.chain((!message.text.is_empty()).then_some(words)).collect();
    let own = (!content.is_empty()).then(|| json!({ "role": "user", "content": content }));
    answers.chain(own).collect()
}

pub fn decode(body: &Value) -> Option<Reply> {
    let (mut items, stop) =
        (body["output"].as_array()?.clone(), &body["incomplete_details"]["reason"]);
    // Reasoning is refused without the item that followed it.
    while items.pop_if(|item| item["type"] == "reasoning").is_some() {}
    let mut calls = Vec::new();
    for call in items.iter_mut().filter(|item| item["type"] == "function_call") {
        let parsed = arguments(&mut call["arguments"]);
        let arguments = if stop.is_null() { parsed } else { Err(CUT_OFF.into()) };
        calls.push(ToolCall { id: text(&call["call_id"]), name: text(&call["name"]), arguments });
    }
    let mut parts = items.iter().filter_map(|item| item["content"].as_array()).flatten();
    let refusal = parts.find(|part| part["type"] == "refusal").map(|part| text(&part["refusal"]));
    let usage = body.get("usage").filter(|it| it.is_object()).map(|it| {
        usage(it, count(&it["input_tokens"]), &it["input_tokens_details"], &it["output_tokens"])
    });
    let refusal = refusal.or((stop == "content_filter").then(String::new));
    Some(Reply { calls, refusal, echo: items, usage })
}
