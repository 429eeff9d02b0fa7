//! Turns what one run saw into what any run would see: its input values become `{{ name }}`.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Write;
use crate::secret::Secrets;
use crate::text::{clip, fold, map_strings};

#[derive(Clone, Default)]
pub struct InputMasker {
    /// From each value, folded, to its name.
    names: BTreeMap<String, String>,
    /// Built on first use: most runs never need it.
    values: OnceLock<Option<Regex>>,
    secrets: Secrets,
}

/// A shorter value turns up by chance, so it counts only where it is the whole text.
const DISTINCT_CHARACTERS: usize = 3;
/// Properties that say what an element is, and never hold an input.
const FIXED_PROPERTIES: [&str; 8] =
    ["tag", "role", "input_type", "autocomplete", "xpath", "field_name", "class", "icon"];
const OPERATION_FIELDS: [&str; 9] =
    ["action", "_action", "op", "operation", "operationname", "intent", "_method", "do", "cmd"];

impl InputMasker {
    pub fn new(values: impl IntoIterator<Item = (String, String)>, secrets: Secrets) -> Self {
        let usable = |(_, value): &(String, String)| {
            (1..=200).contains(&value.trim().len()) && !secrets.appear_in(value)
        };
        let names: BTreeMap<_, _> =
            values.into_iter().filter(usable).map(|(name, value)| (fold(&value), name)).collect();
        Self { names, values: OnceLock::new(), secrets }
    }

    fn pattern(&self) -> Option<Regex> {
        let mut distinct: Vec<&String> = self
            .names
            .keys()
            .filter(|value| value.chars().count() >= DISTINCT_CHARACTERS)
            .collect();
        distinct.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let whole_words =
            |value: &&String| format!(r"\b{{start-half}}{}\b{{end-half}}", regex::escape(value));
        let pattern = distinct.iter().map(whole_words).collect::<Vec<_>>().join("|");
        Regex::new(&format!("(?i){pattern}")).ok().filter(|_| !pattern.is_empty())
    }

    /// Braces that the page wrote are spaced apart, so that they never read as a template.
    pub fn text(&self, text: &str) -> String {
        let text = self.secrets.redact(text).replace("{{", "{ {").replace("{%", "{ %");
        let name =
            |found: &Captures| self.placeholder(&found[0]).unwrap_or_else(|| found[0].to_owned());
        self.values
            .get_or_init(|| self.pattern())
            .as_ref()
            .map_or_else(|| text.clone(), |values| values.replace_all(&text, name).into_owned())
    }

    fn placeholder(&self, value: &str) -> Option<String> {
        self.names.get(&fold(value)).map(|name| format!("{{{{ {name} }}}}"))
    }

    /// The same data with `text` applied to every string.
    pub fn apply<T: Serialize + DeserializeOwned>(&self, data: &T) -> T {
        map_strings(data, &|name, text| {
            if FIXED_PROPERTIES.contains(&name) {
                self.secrets.redact(text)
            } else {
                self.text(text)
            }
        })
    }

    /// With `*` for each segment that names a record.
    pub fn path(&self, url: &Url) -> String {
        static RECORD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\d+(\.\w+)?$|\d{3}|^[0-9a-f-]{16,}|\{\{|\[secret:")
                .expect("a valid pattern")
        });
        let segment =
            |segment: &str| match self.text(&percent_decode_str(segment).decode_utf8_lossy()) {
                text if RECORD.is_match(&text) => "*".to_owned(),
                text => text,
            };
        // Redacted whole, as a secret may hold a slash.
        self.secrets.redact(url.path()).split('/').map(segment).collect::<Vec<_>>().join("/")
    }

    pub fn write(&self, method: &str, url: &Url, is_first_party: bool, body: &str) -> Write {
        let host = url.host_str().filter(|_| !is_first_party).unwrap_or_default();
        let query = url.query_pairs().map(|(name, value)| (name.into_owned(), value.into_owned()));
        let field = |(name, value): (String, String)| {
            let text = self.placeholder(&value).unwrap_or_else(|| self.text(&value));
            let kept = match OPERATION_FIELDS.contains(&name.to_lowercase().as_str()) {
                true => clip(&text, 60),
                false => PLACEHOLDER.find_iter(&text).map(|found| found.as_str()).collect(),
            };
            (self.text(&name), kept)
        };
        Write {
            method: method.to_uppercase(),
            path: format!("{host}{}", self.path(url)),
            fields: query.chain(body_fields(body)).take(200).map(field).collect(),
            status: None,
        }
    }
}

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{ \w+ \}\}|\[secret:\w+\]").expect("a valid pattern"));

/// The fields of a JSON, multipart or form body. Any other body is one field with no name.
fn body_fields(body: &str) -> Vec<(String, String)> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)form-data; name="([^"]*)".*?\r\n\r\n(.*?)\r\n--"#)
            .expect("a valid pattern")
    });
    let mut fields = Vec::new();
    match serde_json::from_str::<Value>(body) {
        Ok(json) => json_fields("", &json, &mut fields),
        Err(_) if body.starts_with("--") => {
            fields.extend(PART.captures_iter(body).map(|part| (part[1].into(), part[2].into())))
        }
        Err(_) if body.contains(char::is_whitespace) => {
            fields.push((String::new(), body.to_owned()))
        }
        Err(_) => fields.extend(url::form_urlencoded::parse(body.as_bytes()).into_owned()),
    }
    fields
}

fn json_fields(name: &str, value: &Value, fields: &mut Vec<(String, String)>) {
    match value {
        Value::Object(inner) => {
            inner.iter().for_each(|(name, value)| json_fields(name, value, fields))
        }
        Value::Array(items) => items.iter().for_each(|item| json_fields(name, item, fields)),
        Value::String(text) => fields.push((name.to_owned(), text.clone())),
        _ => fields.push((name.to_owned(), value.to_string())),
    }
}
