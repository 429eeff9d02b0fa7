//! Changes steps in the text of `steps.yaml`, touching only what has to change. Comments, quoting,
//! line ends and everything else stay as their author left them.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Map, Value, json};

use super::steps::parse_steps;
use super::yaml::{self, Kind, Node};
use crate::skill::{Action, Part, Step, Steps, Target};

struct Editor<'a> {
    text: &'a str,
    newline: &'a str,
    splices: Vec<(Range<usize>, String)>,
}

/// `origins` gives, for each of `new.all()`, the place in `old.all()` of the step that it was.
pub fn rewrite_steps(
    text: &str,
    old: &Steps,
    new: &Steps,
    origins: &[Option<usize>],
) -> Result<String> {
    let read = |text: &str| {
        parse_steps("", text)
            .map_err(|problems| anyhow!("the edit leaves a problem: {}", problems[0].message))
    };
    let mut text = edit(text, old, new, origins)?;
    let edited = read(&text)?;
    if edited != *new && edited.all().count() == origins.len() {
        // A step that borrows from an edited anchor has changed too, and is written out.
        text = edit(&text, &edited, new, &(0..origins.len()).map(Some).collect::<Vec<_>>())?;
    }
    ensure!(read(&text)? == *new, "the edited file does not say what was meant");
    Ok(text)
}

/// A new `steps.yaml`.
pub fn write_steps(steps: &Steps) -> String {
    let lines = |step: &Step| format!("  - {}\n", entries(&written(step)).join("\n    "));
    let part = |key, steps: &[Step]| match steps {
        [] => String::new(),
        _ => format!("{key}:\n{}", steps.iter().map(lines).collect::<String>()),
    };
    part("steps", &steps.main) + &part("finally", &steps.finally)
}

/// On one line.
pub fn write_step(step: &Step) -> String {
    entries(&written(step)).join(", ")
}

pub fn write_target(target: &Target) -> String {
    flow(&json!(target))
}

/// A new `contract.yaml`, with a line for each input and check.
pub fn write_contract(contract: &Map<String, Value>) -> String {
    let entry = |(key, value): (&String, &Value)| match value {
        Value::Array(checks) if key == "expect" => checks
            .iter()
            .fold(format!("{key}:\n"), |text, check| format!("{text}  - {}\n", flow(check))),
        Value::Object(inputs) => format!("{key}:\n  {}\n", entries(inputs).join("\n  ")),
        _ => format!("{key}: {}\n", flow(value)),
    };
    contract.iter().map(entry).collect()
}

fn edit(text: &str, old: &Steps, new: &Steps, origins: &[Option<usize>]) -> Result<String> {
    let root = yaml::parse(text, &mut Vec::new()).ok().flatten().context("the file is not YAML")?;
    let mut editor = Editor {
        text,
        newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
        splices: Vec::new(),
    };
    for (part, key) in [(Part::Main, "steps"), (Part::Finally, "finally")] {
        let local = |origin: &Option<usize>| origin.map(|origin| origin - old.start_of(part));
        let wanted: Vec<_> = origins[new.start_of(part)..]
            .iter()
            .zip(new.part(part))
            .map(|(origin, step)| (local(origin), step))
            .collect();
        if let Some((_, list)) = root.entry(key) {
            editor.list(list, old.part(part), &wanted);
        }
    }
    let mut text = text.to_owned();
    editor.splices.sort_by_key(|(range, _)| (range.start, range.end));
    for (range, with) in editor.splices.into_iter().rev() {
        text.replace_range(range, &with);
    }
    Ok(text)
}

impl Editor<'_> {
    fn list(&mut self, list: &Node, old: &[Step], wanted: &[(Option<usize>, &Step)]) {
        let Kind::List { items, inline } = &list.kind else { return };
        // A step that comes before one that it used to follow is written anew.
        let stays = |place: usize| {
            wanted[place].0.filter(|origin| {
                wanted[place + 1..]
                    .iter()
                    .all(|(later, _)| later.is_none_or(|later| later > *origin))
            })
        };
        let kept: Vec<Option<usize>> = (0..wanted.len()).map(stays).collect();
        if (*inline || list.borrowed) && !kept.iter().copied().eq((0..old.len()).map(Some)) {
            let steps: Vec<String> =
                wanted.iter().map(|(_, step)| flow(&Value::Object(written(step)))).collect();
            return self.splices.push((list.span.clone(), format!("[{}]", steps.join(", "))));
        }
        let Some(first) = items.first().map(|item| self.dash_of(item)) else { return };
        let (mut insert_at, indent) =
            (self.line_start(first), " ".repeat(first - self.line_start(first)));
        for ((_, step), kept) in wanted.iter().zip(&kept) {
            if let Some(origin) = *kept {
                self.step(&items[origin], &old[origin], step);
                insert_at = self.line_end(items[origin].span.end);
                continue;
            }
            let (nl, lines) = (self.newline, entries(&written(step)));
            let lead =
                if insert_at == self.text.len() && !self.text.ends_with('\n') { nl } else { "" };
            self.splices.push((
                insert_at..insert_at,
                format!("{lead}{indent}- {}{nl}", lines.join(&format!("{nl}{indent}  "))),
            ));
        }
        for (_, item) in
            items.iter().enumerate().filter(|(origin, _)| !kept.contains(&Some(*origin)))
        {
            self.splices.push((
                self.line_start(self.dash_of(item))..self.line_end(item.span.end),
                String::new(),
            ));
        }
    }

    fn step(&mut self, node: &Node, old: &Step, new: &Step) {
        self.value(node, &Value::Object(written(old)), &Value::Object(written(new)));
    }

    fn value(&mut self, node: &Node, old: &Value, new: &Value) {
        match (&node.kind, old, new) {
            _ if old == new => {}
            (Kind::Map { inline, .. }, Value::Object(old), Value::Object(new))
                if !node.borrowed =>
            {
                self.map(node, *inline, old, new)
            }
            _ => self.splices.push((node.span.clone(), flow(new))),
        }
    }

    fn map(
        &mut self,
        node: &Node,
        inline: bool,
        old: &Map<String, Value>,
        new: &Map<String, Value>,
    ) {
        let all = node.entries();
        let indent = " ".repeat(
            self.text[self.line_start(all[0].0.span.start)..all[0].0.span.start].chars().count(),
        );
        let separator = if inline { ", ".to_owned() } else { format!("{}{indent}", self.newline) };
        let is_new = |(name, value): &(&String, &Value)| {
            node.entry(name).is_none() && old.get(*name) != Some(value)
        };
        let mut added = entries(
            &new.iter().filter(is_new).map(|(name, value)| (name.clone(), value.clone())).collect(),
        );
        let is_gone = |(key, _): &(Node, Node)| {
            key.text().is_some_and(|name| old.contains_key(name) && !new.contains_key(name))
        };
        let mut gone_left = all.iter().filter(|entry| is_gone(entry)).count();
        for (place, entry @ (key, value)) in all.iter().enumerate() {
            let name = key.text().unwrap_or_default();
            if !is_gone(entry) {
                if let Some((old, new)) = old.get(name).zip(new.get(name)) {
                    self.value(value, old, new);
                }
                continue;
            }
            gone_left -= 1;
            // New keys take the places of old ones, so that a comment stays on its line.
            let taking: Vec<String> = added
                .drain(..if gone_left == 0 { added.len() } else { added.len().min(1) })
                .collect();
            let own = key.span.start..value.span.end;
            let rest_of_line = &self.text[own.end..self.line_end(own.end)];
            let range = match (inline, place.checked_sub(1)) {
                _ if !taking.is_empty() => own,
                (true, Some(previous)) => all[previous].1.span.end..own.end,
                (true, None) => own.start..all.get(1).map_or(own.end, |(next, _)| next.span.start),
                (false, _) if rest_of_line.contains('#') => {
                    own.start..own.end + rest_of_line.find('#').unwrap_or_default()
                }
                (false, _) => self.line_start(own.start)..self.line_end(own.end),
            };
            self.splices.push((range, taking.join(&separator)));
        }
        if !added.is_empty() {
            let end = all[all.len() - 1].1.span.end;
            let at = if inline {
                end
            } else {
                end + self.text[end..self.line_end(end)].trim_end().len()
            };
            self.splices.push((at..at, format!("{separator}{}", added.join(&separator))));
        }
    }

    /// The `-` that starts a list's item.
    fn dash_of(&self, item: &Node) -> usize {
        let mut start = self.line_start(item.span.start);
        while start > 0 && !self.text[start..].trim_start_matches(' ').starts_with('-') {
            start = self.line_start(start - 1);
        }
        start + self.text[start..].find('-').unwrap_or_default()
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// Past the line's end.
    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |newline| at + newline + 1)
    }
}

fn written(step: &Step) -> Map<String, Value> {
    let mut written = match (&step.action, step.action.written()) {
        (Action::Use { skill, with }, _) => {
            Map::from_iter([("use".into(), json!(skill)), ("with".into(), json!(with))])
        }
        (Action::Press { target: None, key }, _) => Map::from_iter([("press".into(), json!(key))]),
        (_, Value::Object(action)) => action,
        (_, word) => Map::from_iter([(word.as_str().unwrap_or_default().to_owned(), Value::Null)]),
    };
    if let Some(Value::Object(http)) = written.get_mut("http") {
        http.retain(|_, value| !value.is_null() && *value != json!({}));
    }
    written.extend(step.optional.then(|| ("optional".into(), true.into())));
    written.extend(step.drops_writes.then(|| ("drop_writes".into(), true.into())));
    written.extend(step.unless.as_ref().map(|unless| ("unless".into(), json!(unless))));
    written.extend(
        step.timeout.map(|timeout| {
            ("timeout".into(), humantime::format_duration(timeout).to_string().into())
        }),
    );
    written.extend(step.id.as_ref().map(|id| ("id".into(), json!(id))));
    written.extend((!step.hints.is_empty()).then(|| ("hints".into(), json!(step.hints))));
    written
}

fn entries(map: &Map<String, Value>) -> Vec<String> {
    map.iter().map(|(name, value)| format!("{}: {}", flow(&json!(name)), flow(value))).collect()
}

/// On one line.
fn flow(value: &Value) -> String {
    match value {
        Value::Object(map) if map.is_empty() => "{}".into(),
        Value::Object(map) => format!("{{ {} }}", entries(map).join(", ")),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => {
            let is_plain = text.starts_with(char::is_alphabetic)
                && !text.ends_with(' ')
                && text.chars().all(|c| c.is_alphanumeric() || " _-./".contains(c))
                && !["null", "true", "false", "yes", "no", "on", "off"]
                    .contains(&text.to_lowercase().as_str());
            // YAML forbids, or breaks lines at, some characters that JSON leaves as they are.
            let escape = |c: char| match c {
                '\u{7f}'..='\u{9f}'
                | '\u{2028}'
                | '\u{2029}'
                | '\u{feff}'
                | '\u{fffe}'
                | '\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
                _ => c.into(),
            };
            if is_plain { text.clone() } else { value.to_string().chars().map(escape).collect() }
        }
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::skill::{Locator, TextMatch};

    #[track_caller]
    fn check(before: &str, origins: &[Option<usize>], after: &str) {
        let steps = |text| parse_steps("", text).unwrap();
        assert_eq!(rewrite_steps(before, &steps(before), &steps(after), origins).unwrap(), after);
    }

    #[test]
    fn only_the_target_changes() {
        check(
            "\u{feff}# Café\r\nsteps:\r\n  - fill: {css: '#q', value: '{{ product }}'}  # why\r\n",
            &[Some(0)],
            "\u{feff}# Café\r\nsteps:\r\n  - fill: {role: searchbox, name: Search, value: '{{ product }}'}  # why\r\n",
        );
        check(
            "steps:\n- fill:\n    xpath: >-\n      //input\n    nth: 2 # second\n    value: 007 # agent\n",
            &[Some(0)],
            "steps:\n- fill:\n    label: \"No\"\n    # second\n    value: 007 # agent\n",
        );
    }

    #[test]
    fn steps_come_and_go_without_taking_comments() {
        check(
            "steps:\n  - back\n  # Gone soon\n  - click:\n      text: Go\n\n  # Pay\n  - click: { text: Pay }",
            &[Some(0), None, Some(2), None],
            "steps:\n  - back\n  - click: { text: No thanks }\n    optional: true\n  # Gone soon\n\n  # Pay\n  - click: { text: Pay }\n  - press: Enter\n",
        );
    }

    #[test]
    fn a_step_that_borrowed_an_edited_anchor_keeps_its_meaning() {
        check(
            "steps:\n  - click: &save { text: Save }\n  - hover: *save\n",
            &[Some(0), Some(1)],
            "steps:\n  - click: &save { text: Keep }\n  - hover: { text: Save }\n",
        );
    }

    proptest! {
        #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_from_a_page_stays_one_value(name in r#"[a-z :#,'"\\\n\[\]}&*!|>%@`é\u{85}\u{2028}-]{1,12}"#, block: bool) {
            let text = if block { "steps:\n  - click:\n      css: a\n" } else { "steps: [{ click: { css: a } }]" };
            let old = parse_steps("", text).unwrap();
            let mut new = old.clone();
            new.main[0].action.targets_mut()[0].by = Locator::Text { text: TextMatch::Whole(name) };
            let edited = rewrite_steps(text, &old, &new, &[Some(0)]).unwrap();
            prop_assert_eq!(parse_steps("", &edited).unwrap(), new);
        }
    }
}
