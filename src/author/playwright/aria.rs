//! An ARIA snapshot as a pattern for the property `roles`: the same nodes, in the same order.

use std::sync::LazyLock;

use regex::Regex;

use super::text::{self, escaped};
use super::value::Carried;
use crate::text::squash;

struct Open {
    indent: usize,
    role: String,
}

pub fn pattern(snapshot: &str) -> Carried<String> {
    static NODE: LazyLock<Regex> = LazyLock::new(|| {
        let head = r#"(/?\w+)(?: ("(?:\\.|[^"])*"|/(?:\\.|[^/])*/))?((?: \[[^\]]*\])*)"#;
        Regex::new(&format!(r"^{head}(?::\s*(.*))?$")).expect("a valid pattern")
    });
    let (mut parts, mut open) = (Vec::<String>::new(), Vec::<Open>::new());
    for line in snapshot.lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        while let Some(closed) = open.pop_if(|outer| outer.indent >= indent) {
            parts.push(format!("‹/{}›", closed.role));
        }
        let unreadable = || {
            format!(
                "this line of the snapshot cannot be read: {}",
                crate::text::clip(line.trim(), 60)
            )
        };
        let entry = without_key_quotes(line.trim().strip_prefix("- ").ok_or_else(unreadable)?);
        let node = NODE.captures(&entry).ok_or_else(unreadable)?;
        let content = node.get(4).map(|it| it.as_str()).filter(|it| !it.is_empty());
        match (&node[1], content) {
            ("text", Some(content)) => parts.push(format!("«{}»", words(content, '»')?)),
            ("/url", Some(address)) => {
                let head =
                    parts.last_mut().filter(|it| it.ends_with("[^›]*›")).ok_or_else(unreadable)?;
                head.pop();
                *head += &format!(r"\[url={}\]›", words(address, ']')?);
            }
            (role, _) if role.starts_with('/') || role == "iframe" => return Err(unreadable()),
            (role, _) => {
                let name = node.get(2).map(|name| words(name.as_str(), '"')).transpose()?;
                let name = name.map(|name| format!("\"{name}\"")).unwrap_or_default();
                let mut states: Vec<&str> =
                    node[3].split([' ', '[', ']']).filter(|it| !it.is_empty()).collect();
                if states
                    .iter()
                    .any(|it| it.contains('=') && !it.starts_with("level=") || *it == "active")
                {
                    return Err(unreadable());
                }
                states.sort_by_key(|state| (state.starts_with("level"), *state));
                let states: String =
                    states.iter().map(|state| format!(r"[^›]*\[{}\]", escaped(state))).collect();
                parts.push(format!("‹{role} {name}{states}[^›]*›"));
                parts.extend(
                    content.map(|it| words(it, '»')).transpose()?.map(|it| format!("«{it}»")),
                );
                open.push(Open { indent, role: role.into() });
            }
        }
    }
    parts.extend(open.iter().rev().map(|closed| format!("‹/{}›", closed.role)));
    Ok(parts.join(".*"))
}

/// YAML quotes a key that has a colon in it.
fn without_key_quotes(entry: &str) -> String {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^'((?:''|[^'])*)'").expect("a valid pattern"));
    QUOTED.replace(entry, |found: &regex::Captures| found[1].replace("''", "'")).into()
}

/// A pattern for all that stands before `end`.
fn words(written: &str, end: char) -> Carried<String> {
    let text: String = serde_json::from_str(written).unwrap_or_else(|_| written.to_owned());
    let source =
        text.strip_prefix('/').and_then(|it| it.strip_suffix('/')).filter(|it| !it.is_empty());
    // An address may well begin and end with a slash.
    let Some(source) = source.filter(|it| end != ']' || it.contains('\\')) else {
        return Ok(escaped(&squash(&text).replace(['«', '»', '‹', '›'], "'")).replace(' ', " ?"));
    };
    let around = |is_anchored: bool| {
        if is_anchored { String::new() } else { format!("[^{}]*", escaped(&end.to_string())) }
    };
    let inner = text::pattern(
        &source.trim_start_matches('^').trim_end_matches('$').replace("\\{", r"\x7b"),
        "",
    )?;
    Ok(format!("{}(?:{inner}){}", around(source.starts_with('^')), around(source.ends_with('$'))))
}
