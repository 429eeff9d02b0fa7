//! Takes a request's body apart into its fields.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// Stands for a body that the browser does not show, such as a stream.
pub const UNSEEN_BODY: &str = "\u{0}unseen";

/// Fields that choose what a request does, where one address does many things.
const OPERATION_FIELDS: [&str; 8] =
    ["_method", "action", "_action", "op", "operation", "intent", "do", "cmd"];
const OPERATION_HEADERS: [&str; 5] = [
    "x-http-method-override:",
    "x-http-method:",
    "x-method-override:",
    "x-amz-target:",
    "soapaction:",
];

/// Whether it may change something. GraphQL posts its reads too.
pub fn is_write(method: &str, body: &str) -> bool {
    let is_query = || {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        json["query"].as_str().is_some_and(|query| {
            let query = query.trim_start();
            (query.starts_with("query") && query.contains('{') || query.starts_with('{'))
                && !query.contains("mutation")
        })
    };
    !["GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT"].contains(&method) && !is_query()
}

/// Those of a JSON, multipart or form body, by their full paths. Any other body is one field with
/// no name.
pub fn fields(body: &str) -> Vec<(String, String)> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)form-data; name="([^"]*)".*?\r\n\r\n(.*?)\r\n--"#)
            .expect("a valid pattern")
    });
    let mut fields = Vec::new();
    match serde_json::from_str::<Value>(body) {
        Ok(json) => json_fields(String::new(), &json, &mut fields),
        Err(_) if body.starts_with("--") && PART.is_match(body) => {
            fields.extend(PART.captures_iter(body).map(|part| (part[1].into(), part[2].into())))
        }
        Err(_) if body.is_empty() => {}
        Err(_) if body.contains(char::is_whitespace) || !body.contains('=') => {
            fields.push((String::new(), body.to_owned()))
        }
        Err(_) => fields.extend(url::form_urlencoded::parse(body.as_bytes()).into_owned()),
    }
    fields
}

fn json_fields(path: String, value: &Value, fields: &mut Vec<(String, String)>) {
    match value {
        Value::Object(inner) if !inner.is_empty() || path.is_empty() => {
            let dot = if path.is_empty() { "" } else { "." };
            for (name, value) in inner {
                json_fields(format!("{path}{dot}{name}"), value, fields);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (place, item) in items.iter().enumerate() {
                json_fields(format!("{path}[{place}]"), item, fields);
            }
        }
        Value::String(text) => fields.push((path, text.clone())),
        _ => fields.push((path, value.to_string())),
    }
}

/// What it does besides its method: a `_method`, a GraphQL field, a JSON-RPC method. Empty if none.
pub fn operation(fields: &[(String, String)]) -> String {
    static GRAPHQL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*(mutation|query)?[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)").expect("a valid pattern")
    });
    let has = |wanted: &str| fields.iter().any(|(name, _)| name == wanted);
    let stated = |(name, value): &(String, String)| {
        // A batch holds several.
        match name.rsplit("].").next().unwrap_or(name) {
            "query" => GRAPHQL.captures(value).map(|found| found[2].to_owned()),
            "operationName" if !has("query") => Some(value.clone()),
            "method" if has("jsonrpc") => Some(value.clone()),
            name => (OPERATION_FIELDS.contains(&name) || OPERATION_HEADERS.contains(&name))
                .then(|| value.to_lowercase()),
        }
    };
    fields.iter().filter_map(stated).collect::<Vec<_>>().join(" ")
}
