//! What the JSON answer to a write says of it.

use serde_json::Value;

/// Whether it reports a failure in spite of its status, as GraphQL, JSON-RPC, JSend and their
/// likes do. Its silence proves nothing.
pub fn reports_failure(answer: &str) -> bool {
    let says_so = |(name, value): (&String, &Value)| match (&*name.to_lowercase(), value) {
        ("ok" | "success", value) => *value == false,
        ("error" | "errors", Value::String(text)) => !text.is_empty(),
        ("error" | "errors", Value::Array(items)) => !items.is_empty(),
        ("error" | "errors", Value::Object(fields)) => !fields.is_empty(),
        ("error", value) => *value == true,
        ("status", Value::String(text)) => {
            ["error", "fail", "failed"].contains(&&*text.to_lowercase())
        }
        _ => false,
    };
    let json: Value = serde_json::from_str(answer).unwrap_or_default();
    json.as_object().is_some_and(|fields| fields.iter().any(says_so))
}
