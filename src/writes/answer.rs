//! What the JSON answer to a write says of it.

use serde_json::Value;

/// Whether it reports a failure in spite of its status, as GraphQL, JSON-RPC, JSend and their
/// likes do. Its silence proves nothing.
pub fn reports_failure(answer: &str) -> bool {
    let json: Value = serde_json::from_str(answer).unwrap_or_default();
    // GraphQL lists the errors of side fields beside a result.
    let has_result = json["data"]
        .as_object()
        .is_some_and(|it| !it.is_empty() && !it.values().any(Value::is_null));
    let says_so = |(name, value): (&String, &Value)| match &*name.to_lowercase() {
        "ok" | "success" => *value == false,
        "error" => is_filled(value),
        "errors" => is_filled(value) && !has_result,
        "status" => value
            .as_str()
            .is_some_and(|it| ["error", "fail", "failed"].contains(&&*it.to_lowercase())),
        _ => false,
    };
    json.as_object().is_some_and(|fields| fields.iter().any(says_so))
}

fn is_filled(value: &Value) -> bool {
    match value {
        Value::String(text) => !["", "0"].contains(&&**text),
        Value::Array(items) => items.iter().any(is_filled),
        Value::Object(fields) => fields.values().any(is_filled),
        other => !other.is_null() && *other != false && *other != 0,
    }
}
