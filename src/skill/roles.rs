//! Playwright's ARIA snapshots, held against the property `roles` of an element.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{clip, squash};

/// More would be no snapshot that a person reads.
const MOST_DEPTH: usize = 40;

/// The nodes that have to be there, in this order and each inside its parent. Others may be too.
pub struct RolesPattern(Vec<Wanted>);

struct Wanted {
    /// For a text, or for the tag that begins a role.
    head: Regex,
    inner: Vec<Wanted>,
}

/// A text or a role of the page, in the document's order.
struct Node<'a> {
    head: &'a str,
    /// The place after the last node inside it.
    end: usize,
}

struct Line<'a> {
    indent: usize,
    text: &'a str,
}

type Lines<'a> = std::iter::Peekable<std::vec::IntoIter<Line<'a>>>;

impl RolesPattern {
    pub fn parse(snapshot: &str) -> Result<Self, String> {
        let lines = snapshot.lines().filter(|line| !line.trim().is_empty());
        let lines =
            lines.map(|it| Line { indent: it.len() - it.trim_start().len(), text: it.trim() });
        let (nodes, attributes) =
            children(&mut Vec::from_iter(lines).into_iter().peekable(), None, 0)?;
        match nodes.is_empty() || !attributes.is_empty() {
            true => Err("a snapshot begins with a role or a text".into()),
            false => Ok(Self(nodes)),
        }
    }

    pub fn is_in(&self, roles: &str) -> bool {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("‹[^›]*›|«[^»]*»").expect("a valid pattern"));
        let (mut nodes, mut open) = (Vec::<Node>::new(), Vec::new());
        for head in TOKEN.find_iter(roles).map(|it| it.as_str()) {
            if !head.starts_with("‹/") {
                open.extend(head.starts_with('‹').then_some(nodes.len()));
                nodes.push(Node { head, end: nodes.len() + 1 });
            } else if let Some(place) = open.pop() {
                nodes[place].end = nodes.len();
            }
        }
        are_among(&self.0, &nodes, 0..nodes.len())
    }
}

fn are_among(wanted: &[Wanted], nodes: &[Node], range: std::ops::Range<usize>) -> bool {
    let after = |start: usize, one: &Wanted| {
        let is_it = |place: &usize| {
            let Node { head, end } = nodes[*place];
            one.head.is_match(head) && are_among(&one.inner, nodes, place + 1..end)
        };
        (start..range.end).find(is_it).map(|place| nodes[place].end)
    };
    wanted.iter().try_fold(range.start, after).is_some()
}

/// The lines below one of this indent: its nodes, and patterns for its own attributes.
fn children(
    lines: &mut Lines,
    outer: Option<usize>,
    depth: usize,
) -> Result<(Vec<Wanted>, Vec<String>), String> {
    static NODE: LazyLock<Regex> = LazyLock::new(|| {
        let head = r#"(/?\w+)(?: ("(?:\\.|[^"])*"|/(?:\\.|[^/])*/))?((?: \[[^\]]*\])*)"#;
        Regex::new(&format!(r"^{head}(?::\s*(.*))?$")).expect("a valid pattern")
    });
    let (mut nodes, mut attributes) = (Vec::new(), Vec::new());
    while let Some(Line { indent, text }) = lines.next_if(|line| Some(line.indent) > outer) {
        let unreadable = || format!("this line of the snapshot cannot be read: {}", clip(text, 60));
        let entry =
            text.strip_prefix("- ").filter(|_| depth < MOST_DEPTH).ok_or_else(unreadable)?;
        let entry = without_key_quotes(entry);
        let node = NODE.captures(&entry).ok_or_else(unreadable)?;
        let head = |pattern: String| Regex::new(&format!("^{pattern}$")).map_err(|_| unreadable());
        let a_text = |text| head(format!("«{}»", words(text, '»')));
        let content = node.get(4).map(|it| it.as_str()).filter(|it| !it.is_empty());
        match (&node[1], content) {
            // Playwright's recorder writes this for a text that only repeats the name.
            ("text", Some("\"\"")) => {}
            ("text", Some(text)) => nodes.push(Wanted { head: a_text(text)?, inner: Vec::new() }),
            (name @ ("/url" | "/placeholder"), Some(value)) => {
                attributes.push(format!("{}={}", &name[1..], words(value, ']')))
            }
            (role, _) if role.starts_with('/') || role == "iframe" => return Err(unreadable()),
            (role, _) => {
                let name = node.get(2).map(|name| format!("\"{}\"", words(name.as_str(), '"')));
                let mut states: Vec<&str> =
                    node[3].split([' ', '[', ']']).filter(|it| !it.is_empty()).collect();
                if states
                    .iter()
                    .any(|it| it.contains('=') && !it.starts_with("level=") || *it == "active")
                {
                    return Err(unreadable());
                }
                // The page lists them in this order.
                states.sort_by_key(|state| (state.starts_with("level"), *state));
                let (mut inner, own) = children(lines, Some(indent), depth + 1)?;
                let states = states.into_iter().map(regex::escape).chain(own);
                let states: String = states.map(|state| format!(r".*\[{state}\]")).collect();
                if let Some(text) = content {
                    inner.push(Wanted { head: a_text(text)?, inner: Vec::new() });
                }
                let name = name.unwrap_or_default();
                nodes.push(Wanted { head: head(format!("‹{role} {name}{states}.*"))?, inner });
            }
        }
    }
    Ok((nodes, attributes))
}

/// YAML quotes a key that has a colon in it.
fn without_key_quotes(entry: &str) -> String {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^'((?:''|[^'])*)'").expect("a valid pattern"));
    QUOTED.replace(entry, |found: &regex::Captures| found[1].replace("''", "'")).into()
}

/// A pattern for all that stands before `end`.
fn words(written: &str, end: char) -> String {
    let text: String = serde_json::from_str(written).unwrap_or_else(|_| written.to_owned());
    let source =
        text.strip_prefix('/').and_then(|it| it.strip_suffix('/')).filter(|it| !it.is_empty());
    // An address may well begin and end with a slash.
    let Some(source) = source.filter(|it| end != ']' || it.contains('\\')) else {
        return regex::escape(&squash(&text).replace(['«', '»', '‹', '›'], "'")).replace(' ', " ?");
    };
    let anything = format!("[^{}]*", regex::escape(&end.to_string()));
    let [before, after] = [source.starts_with('^'), source.ends_with('$')]
        .map(|is_anchored| if is_anchored { "" } else { &anything });
    let inner = source.strip_prefix('^').unwrap_or(source);
    format!("{before}(?:{}){after}", inner.strip_suffix('$').unwrap_or(inner))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = r#"‹list "Todo"›‹listitem ""›«Milk, 2 l»‹/listitem›‹/list›‹list "Done"›‹listitem ""›«Eggs»‹/listitem›‹/list›‹textbox "Add" [placeholder=Tea]›‹/textbox›‹link "Home" [url=/]›«Home»‹/link›"#;

    #[test]
    fn nodes_have_to_be_in_their_order_and_inside_their_parents() {
        for (snapshot, holds) in [
            ("- list \"Done\":\n  - listitem: Eggs", true),
            ("- list \"Todo\":\n  - listitem: Eggs", false),
            ("- list:\n  - listitem: /Milk, \\d+/\n- link \"Home\":\n  - /url: /", true),
            ("- link \"Home\"\n- list", false),
            ("- link:\n  - /url: /shop", false),
            ("- textbox \"Add\":\n  - /placeholder: Tea", true),
            ("- textbox [disabled]", false),
            ("- text: Egg", false),
            ("- link \"Home\":\n  - text: \"\"", true),
        ] {
            assert_eq!(RolesPattern::parse(snapshot).unwrap().is_in(PAGE), holds, "{snapshot}");
        }
        assert!(
            ["", "list", "- /children: equal"].iter().all(|it| RolesPattern::parse(it).is_err())
        );
    }
}
