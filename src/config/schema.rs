//! The JSON Schemas of the files that users write.

use anyhow::{Context, Result};
use serde_json::Value;

use super::reader::Document;

pub const FILE_KINDS: [&str; 4] = ["contract", "steps", "schedule", "settings"];

pub fn schema(kind: &str) -> Result<Value> {
    let all = Document::unparsed("schemas.yaml", include_str!("schemas.yaml").into()).parsed();
    let mut schema = all.value().and_then(|all| all.get(kind)).context("no such schema")?.json();
    // The latest draft that every YAML editor knows.
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    Ok(schema)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::Path;

    use super::super::{alerting, contract, schedules, settings, steps};
    use super::*;

    fn accepts(kind: &str, text: &str) -> Result<(), String> {
        let file = Document::unparsed(kind, text.into()).parsed();
        let value = file.value().map(|top| top.json()).unwrap_or_default();
        jsonschema::validate(&schema(kind).unwrap(), &value).map_err(|error| error.to_string())
    }

    #[test]
    fn schemas_know_the_keys_that_the_readers_know() {
        let same = |kind, pointer: &str, known: &[&[&str]]| {
            let schema = schema(kind).unwrap();
            let keys = schema.pointer(&format!("{pointer}/properties")).unwrap().as_object();
            let keys: BTreeSet<&str> = keys.unwrap().keys().map(String::as_str).collect();
            assert_eq!(keys, known.concat().into_iter().collect(), "{kind}{pointer}");
        };
        same("contract", "", &[&contract::KEYS, &["version"]]);
        same("steps", "/definitions/step/anyOf/1", &[&steps::ACTIONS, &steps::OPTIONS]);
        same("schedule", "/properties/defaults", &[&schedules::KEYS, &alerting::KEYS]);
        same("settings", "", &[&settings::KEYS, &["version"]]);
        same("settings", "/properties/repo", &[&settings::REPO_KEYS]);
    }

    #[test]
    fn every_file_of_this_repository_is_accepted() {
        let folders = ["skills", "schedules", "deploy", "tests/apps", "src/cli/starter"];
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut count = 0;
        for file in folders.iter().flat_map(|it| walkdir::WalkDir::new(root.join(it))).flatten() {
            let kind = match file.file_name().to_str().unwrap() {
                "contract.yaml" => "contract",
                "steps.yaml" => "steps",
                "skillwatch.yaml" => "settings",
                _ if file.path().parent().unwrap().ends_with("schedules") => "schedule",
                _ => continue,
            };
            let text = std::fs::read_to_string(file.path()).unwrap();
            assert_eq!(accepts(kind, &text), Ok(()), "{}", file.path().display());
            count += 1;
        }
        assert!(count > 50);
    }

    #[test]
    fn typing_errors_are_refused() {
        for (kind, text) in [
            ("steps", "steps: [clik: { text: Go }]"),
            ("steps", "steps: [click: { text: Go, within: { rol: row } }]"),
            ("steps", "steps: [fill: { label: Name }]"),
            ("contract", "{ effects: safe, expect: { page: text, contains: x } }"),
            ("contract", "effects: repeatable"),
            ("schedule", "monitors: [{ name: a, evry: 1m }]"),
            ("settings", "repo: { url: x, token: { environment: X } }"),
        ] {
            assert!(accepts(kind, text).is_err(), "{text}");
        }
    }
}
