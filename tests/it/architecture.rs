//! The rules of `docs/architecture.md` that the compiler cannot check.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

/// A module imports only from its own row and those below.
const ROWS: [&[&str]; 5] = [
    &["cli", "demo"],
    &["daemon", "web"],
    &["replay", "heal", "propose", "author", "job"],
    &["config", "browser", "llm", "forge", "notify", "store", "telemetry"],
    &["skill", "schedule", "run", "incident", "diagnose", "secret", "matching", "writes", "text"],
];

struct Source {
    /// From `src`.
    path: String,
    /// The top-level one.
    module: String,
    text: String,
}

#[test]
fn imports_point_down() {
    let upward: Vec<_> = imports().into_iter().filter(|(from, to)| row(to) < row(from)).collect();
    assert_eq!(upward, []);
}

#[test]
fn no_modules_import_each_other() {
    let mut left = imports();
    loop {
        let importers: BTreeSet<String> = left.iter().map(|(from, _)| from.clone()).collect();
        let before = left.len();
        left.retain(|(_, to)| importers.contains(to));
        if left.len() == before {
            break;
        }
    }
    assert!(left.is_empty(), "these lead into a cycle: {left:?}");
}

#[test]
fn gate_imports_no_proposer() {
    let proposer = Regex::new(r"\b(search|agent)::|heal::(search|agent)\b").unwrap();
    let is_gates =
        |path: &str| ["heal/gate", "heal/guarded_step"].iter().any(|it| path.starts_with(it));
    assert_eq!(paths(|source| is_gates(&source.path) && proposer.is_match(&source.text)), [""; 0]);
}

#[test]
fn cdp_stays_in_browser() {
    let domains = "Browser|DOM|Emulation|Fetch|Input|Network|Page|Runtime|Storage|Target";
    only_in("browser", &format!(r#""({domains})\.[a-z]\w+""#));
}

#[test]
fn sql_stays_in_store() {
    only_in("store", r"\bsqlx\b|\b(SELECT .* FROM|INSERT INTO|UPDATE \w+ SET|DELETE FROM)\b");
}

#[test]
fn bottom_row_does_no_io() {
    let io = Regex::new(r"\b(std::(fs|env|process)|tokio|reqwest|Utc::now)\b").unwrap();
    let guilty = paths(|source| {
        let is_test = source.path.ends_with("tests.rs") || source.path.ends_with("bench.rs");
        let code = source.text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        ROWS[4].contains(&source.module.as_str()) && !is_test && io.is_match(code)
    });
    assert_eq!(guilty, [""; 0]);
}

#[test]
fn every_module_starts_with_a_doc_line() {
    let bare = paths(|source| source.module != "main" && !source.text.starts_with("//! "));
    assert_eq!(bare, [""; 0]);
}

#[track_caller]
fn only_in(module: &str, pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let all = paths(|source| pattern.is_match(&source.text));
    let (inside, outside): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|path| Path::new(path).starts_with(module));
    assert!(!inside.is_empty(), "the pattern no longer matches anything in {module}");
    assert_eq!(outside, [""; 0]);
}

fn row(module: &str) -> usize {
    let row = ROWS.iter().position(|row| row.contains(&module));
    row.unwrap_or_else(|| panic!("`{module}` is in no row"))
}

/// Each pair of a module and another that it names.
fn imports() -> BTreeSet<(String, String)> {
    let import = Regex::new(r"\bcrate::(\w+|\{)").unwrap();
    let mut pairs = BTreeSet::new();
    for source in sources().filter(|source| !source.path.ends_with("tests.rs")) {
        for found in import.captures_iter(&source.text) {
            assert_ne!(&found[1], "{", "{}: write one `use` for each module", source.path);
            if found[1] != source.module {
                pairs.insert((source.module.clone(), found[1].to_owned()));
            }
        }
    }
    pairs
}

fn paths(wanted: impl Fn(&Source) -> bool) -> Vec<String> {
    sources().filter(wanted).map(|source| source.path).collect()
}

fn sources() -> impl Iterator<Item = Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    walkdir::WalkDir::new(&root).into_iter().filter_map(move |entry| {
        let file = entry.unwrap().into_path();
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        let module = path.strip_suffix(".rs")?.split('/').next()?.to_owned();
        Some(Source { path, module, text: std::fs::read_to_string(file).unwrap() })
    })
}
